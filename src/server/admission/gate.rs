//! A bound on a resource, with a short queue in front.
//!
//! Two rules keep one kind of caller from shutting out another:
//!
//! - A request that fits may pass one that waits, as long as all who have passed it leave it room.
//!   So the waiting one starts, at the latest, when those who came before it have finished.
//! - A holder that makes no progress can [offer](Lease::offer) its share. The gate takes back the
//!   oldest offers, and only if that lets a request in.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use tokio::sync::oneshot;

use crate::server::Config;
use crate::server::telemetry::metrics::{Counted, Metrics, Publish, ResourceMetrics};
use crate::wire::{Reason, Refusal};

/// Lends units of a resource.
#[derive(Clone, Debug)]
pub(crate) struct Gate(Arc<Bound>);

#[derive(Debug)]
struct Bound {
    name: &'static str,
    /// The most that one lease takes. It leaves an eighth of the capacity, so small calls can pass.
    largest: u64,
    queue_slots: usize,
    queue_timeout: Duration,
    metrics: Arc<Metrics>,
    ledger: Mutex<Ledger>,
}

/// Who holds what, and who waits. Tickets number the requests and offers in order of arrival.
#[derive(Debug)]
struct Ledger {
    capacity: u64,
    used: u64,
    next_ticket: u64,
    queue: Vec<Waiter>,
    offers: BTreeMap<u64, Offer>,
    /// The sum of `offers`.
    offered: u64,
    /// The tickets of leases that were taken back, and so have nothing to return.
    reclaimed: BTreeSet<u64>,
    /// All that was lent since the metrics were last published.
    unpublished_lent: u64,
    /// `used` and `offered`, as they were last published.
    published_used: u64,
    published_offered: u64,
    metrics: ResourceMetrics,
}

#[derive(Debug)]
struct Waiter {
    ticket: u64,
    amount: u64,
    /// The amount held by requests that came later, and were let past this one.
    overtaken_by: u64,
    /// Dropped to wake the waiter.
    _admitted: oneshot::Sender<()>,
    _counted: Counted,
}

#[derive(Debug)]
struct Offer {
    lease_ticket: u64,
    amount: u64,
    /// Dropped to wake the holder.
    _reclaimed: oneshot::Sender<()>,
}

/// A share of a resource, returned on drop.
#[derive(Debug)]
pub(crate) struct Lease {
    gate: Gate,
    ticket: u64,
    amount: u64,
}

impl Gate {
    pub(crate) fn new(
        name: &'static str,
        capacity: u64,
        config: &Config,
        metrics: &Arc<Metrics>,
    ) -> Self {
        let ledger = Ledger {
            capacity,
            used: 0,
            next_ticket: 0,
            queue: Vec::new(),
            offers: BTreeMap::new(),
            offered: 0,
            reclaimed: BTreeSet::new(),
            unpublished_lent: 0,
            published_used: 0,
            published_offered: 0,
            metrics: metrics.resource(name),
        };
        let bound = Arc::new(Bound {
            name,
            largest: capacity - capacity / 8,
            queue_slots: config.queue_length as usize,
            queue_timeout: config.queue_timeout,
            metrics: Arc::clone(metrics),
            ledger: Mutex::new(ledger),
        });
        metrics.add_source(Arc::downgrade(&bound) as _);
        Self(bound)
    }

    /// Lends `amount` if that much is free, at no other holder's expense.
    pub(crate) fn lease_if_free(&self, amount: u64) -> Option<Lease> {
        let mut ledger = self.ledger();
        if ledger.used + amount > ledger.capacity {
            return None;
        }
        self.admit(&mut ledger, amount)
    }

    /// Lends `amount` if that needs no wait.
    pub(crate) fn try_lease(&self, amount: u64) -> Option<Lease> {
        self.admit(&mut self.ledger(), amount)
    }

    /// Waits in the queue for `amount`, or refuses.
    pub(crate) async fn lease(&self, amount: u64) -> Result<Lease, Refusal> {
        self.wait_for(amount).await.ok_or_else(|| self.refuse())
    }

    /// Waits in the queue for `amount`, unless the queue is full or too slow. A huge amount takes
    /// nearly all, and so runs alone.
    pub(crate) async fn wait_for(&self, amount: u64) -> Option<Lease> {
        let amount = amount.min(self.0.largest);
        let (sender, admitted) = oneshot::channel();
        let lease = {
            let mut ledger = self.ledger();
            if let Some(lease) = self.admit(&mut ledger, amount) {
                return Some(lease);
            }
            if ledger.queue.len() >= self.0.queue_slots {
                return None;
            }
            let ticket = ledger.ticket();
            let _counted = Counted::new(&ledger.metrics.waiting);
            let waiter = Waiter { ticket, amount, overtaken_by: 0, _admitted: sender, _counted };
            ledger.queue.push(waiter);
            // Dropping this also leaves the queue.
            Lease { gate: self.clone(), ticket, amount }
        };
        let _dropped_sender = tokio::time::timeout(self.0.queue_timeout, admitted).await.ok()?;
        Some(lease)
    }

    /// Whether one lease can ever be this large.
    pub(crate) fn could_lend(&self, amount: u64) -> bool {
        amount <= self.0.largest
    }

    /// The length of the queue.
    pub(crate) fn waiting(&self) -> usize {
        self.ledger().queue.len()
    }

    /// Counts a caller whom this bound turns away, and words the refusal.
    pub(crate) fn refuse(&self) -> Refusal {
        let name = self.0.name;
        self.0.metrics.refused(name);
        Refusal::new(Reason::Overloaded, format!("the server is busy (bound: {name}); try again"))
    }

    fn admit(&self, ledger: &mut Ledger, amount: u64) -> Option<Lease> {
        if !ledger.lend(amount, ledger.queue.len()) {
            return None;
        }
        Some(Lease { gate: self.clone(), ticket: ledger.ticket(), amount })
    }

    fn ledger(&self) -> MutexGuard<'_, Ledger> {
        self.0.ledger.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Publish for Bound {
    fn publish(&self) {
        let ledger = &mut *self.ledger.lock().unwrap_or_else(PoisonError::into_inner);
        ledger.metrics.lent.inc_by(std::mem::take(&mut ledger.unpublished_lent));
        // The change and not the value, since two gates may share a series.
        let change = |now: u64, before: u64| now.cast_signed() - before.cast_signed();
        ledger.metrics.used.inc_by(change(ledger.used, ledger.published_used));
        ledger.metrics.offered.inc_by(change(ledger.offered, ledger.published_offered));
        ledger.published_used = ledger.used;
        ledger.published_offered = ledger.offered;
    }
}

impl Ledger {
    fn ticket(&mut self) -> u64 {
        self.next_ticket += 1;
        self.next_ticket
    }

    /// Lends `amount`, if the rules allow, to a request that has so many waiters `ahead` of it.
    fn lend(&mut self, amount: u64, ahead: usize) -> bool {
        let leaves_room =
            |waiter: &Waiter| waiter.amount + waiter.overtaken_by + amount <= self.capacity;
        if self.used - self.offered + amount > self.capacity
            || !self.queue[..ahead].iter().all(leaves_room)
        {
            return false;
        }
        while self.used + amount > self.capacity
            && let Some((_, offer)) = self.offers.pop_first()
        {
            self.offered -= offer.amount;
            self.take_back(offer.lease_ticket, offer.amount);
            self.reclaimed.insert(offer.lease_ticket);
        }
        self.hand_out(amount, ahead);
        true
    }

    /// Counts `amount` as used, by a holder who has passed so many waiters `ahead` of it.
    fn hand_out(&mut self, amount: u64, ahead: usize) {
        for waiter in &mut self.queue[..ahead] {
            waiter.overtaken_by += amount;
        }
        self.used += amount;
        self.unpublished_lent += amount;
    }

    /// Frees `amount` of the lease with this `ticket`, which the waiters before it had let pass.
    fn take_back(&mut self, ticket: u64, amount: u64) {
        for waiter in self.queue.iter_mut().take_while(|waiter| waiter.ticket < ticket) {
            waiter.overtaken_by -= amount;
        }
        self.used -= amount;
    }

    fn admit_waiters(&mut self) {
        let mut place = 0;
        while let Some(waiter) = self.queue.get(place) {
            if self.lend(waiter.amount, place) {
                self.queue.remove(place);
            } else {
                place += 1;
            }
        }
    }
}

impl Lease {
    /// Returns all but `amount` early.
    pub(crate) fn keep(&mut self, amount: u64) {
        let spare = self.amount.saturating_sub(amount);
        self.amount -= spare;
        let mut ledger = self.gate.ledger();
        if !ledger.reclaimed.contains(&self.ticket) {
            ledger.take_back(self.ticket, spare);
            ledger.admit_waiters();
        }
    }

    /// Takes more at once, up to `amount` in all, even past the capacity. Others then wait until
    /// that is paid back. This is for finished work, which it would be wasteful to refuse.
    pub(crate) fn grow_to(&mut self, amount: u64) {
        let extra = amount.min(self.gate.0.largest).saturating_sub(self.amount);
        self.amount += extra;
        let mut ledger = self.gate.ledger();
        if !ledger.reclaimed.contains(&self.ticket) {
            let ahead = ledger.queue.partition_point(|waiter| waiter.ticket < self.ticket);
            ledger.hand_out(extra, ahead);
        }
    }

    /// Offers this share to others, and completes when the gate has taken it. The holder must then
    /// free what the share stood for. Dropping the future withdraws the offer.
    pub(crate) async fn offer(&self) {
        struct Withdraw<'a>(&'a Gate, u64);
        impl Drop for Withdraw<'_> {
            fn drop(&mut self) {
                let mut ledger = self.0.ledger();
                ledger.offered -= ledger.offers.remove(&self.1).map_or(0, |offer| offer.amount);
            }
        }

        let (sender, reclaimed) = oneshot::channel();
        let _withdraw = {
            let mut ledger = self.gate.ledger();
            if ledger.reclaimed.contains(&self.ticket) {
                return;
            }
            let ticket = ledger.ticket();
            let offer =
                Offer { lease_ticket: self.ticket, amount: self.amount, _reclaimed: sender };
            ledger.offers.insert(ticket, offer);
            ledger.offered += self.amount;
            ledger.admit_waiters();
            Withdraw(&self.gate, ticket)
        };
        reclaimed.await.ok();
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        let mut ledger = self.gate.ledger();
        if let Ok(place) = ledger.queue.binary_search_by_key(&self.ticket, |waiter| waiter.ticket) {
            ledger.queue.remove(place);
        } else if !ledger.reclaimed.remove(&self.ticket) {
            ledger.take_back(self.ticket, self.amount);
        }
        ledger.admit_waiters();
    }
}

#[cfg(test)]
mod tests {
    use std::pin::pin;

    use futures_util::FutureExt;

    use super::*;

    fn gate(capacity: u64) -> Gate {
        let config = Config { queue_timeout: Duration::MAX, ..Config::default() };
        Gate::new("test", capacity, &config, &Arc::default())
    }

    #[tokio::test]
    async fn small_requests_pass_a_large_one_but_cannot_starve_it() {
        let gate = gate(100);
        let first = gate.try_lease(50);
        let mut large = pin!(gate.lease(70));
        assert!(large.as_mut().now_or_never().is_none());
        let mut small: Vec<_> = std::iter::from_fn(|| gate.try_lease(10)).collect();
        assert_eq!(small.len(), 3);
        small.pop();
        small.push(gate.try_lease(10).unwrap());
        drop(first);
        assert!(large.now_or_never().unwrap().is_ok());
    }

    #[tokio::test]
    async fn only_the_oldest_offers_are_taken_and_only_to_let_a_request_in() {
        let gate = gate(100);
        let leases = [30, 30, 30].map(|amount| gate.try_lease(amount).unwrap());
        let mut offers = [2, 0].map(|index| Box::pin(leases[index].offer().fuse()));
        let mut taken = || offers.each_mut().map(|offer| offer.now_or_never().is_some());
        assert_eq!(taken(), [false, false]);
        assert!(gate.try_lease(71).is_none() && gate.lease_if_free(11).is_none());
        assert_eq!(taken(), [false, false]);
        let newcomer = gate.try_lease(40);
        assert!(newcomer.is_some());
        assert_eq!(taken(), [true, false]);

        drop(offers);
        assert!(gate.try_lease(1).is_none(), "a withdrawn offer is not taken");
        drop((leases, newcomer));
        assert_eq!(gate.ledger().used, 0);
    }

    #[tokio::test]
    async fn a_lease_that_grows_past_the_capacity_keeps_others_out_until_it_ends() {
        let gate = gate(100);
        let first = gate.try_lease(50);
        let mut large = pin!(gate.lease(70));
        assert!(large.as_mut().now_or_never().is_none());
        let mut growing = gate.try_lease(10).unwrap();
        growing.grow_to(80);
        assert_eq!(gate.ledger().used, 130);
        drop(first);
        assert!(large.as_mut().now_or_never().is_none() && gate.try_lease(1).is_none());
        drop(growing);
        assert!(large.now_or_never().unwrap().is_ok());
        assert_eq!(gate.ledger().used, 0);
    }

    #[tokio::test]
    async fn a_waiter_who_leaves_lets_the_next_in() {
        let gate = gate(100);
        let _first = gate.try_lease(50);
        let mut large = Box::pin(gate.lease(80));
        let mut next = pin!(gate.lease(40));
        assert!(large.as_mut().now_or_never().is_none() && next.as_mut().now_or_never().is_none());
        drop(large);
        assert!(next.now_or_never().unwrap().is_ok());
    }
}
