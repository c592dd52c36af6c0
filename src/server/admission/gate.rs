//! A limit on places or bytes, with a short queue in front.
//!
//! The least busy connection is first in the queue. Others may pass it, as long as they leave it
//! room. When nothing is free, room is taken from those who are idle, and then from a connection that
//! is over twice as busy, but only if that lets the newcomer in.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use tokio::sync::oneshot;
use tokio::time::{Instant, timeout};

use super::caller::{Holder, LONG_WEIGHT};
use crate::server::lock;
use crate::server::telemetry::metrics::{Metrics, Usage};
use crate::wire::{Reason, Refusal};

/// A call waits this long before it takes from a busier one, so a queue that moves drops no work.
const PATIENCE: Duration = Duration::from_millis(25);
/// It then looks again, less and less often, but at least once in this time.
const LONGEST_PAUSE: Duration = Duration::from_millis(500);

/// How a gate lends.
pub(super) struct Terms {
    pub name: &'static str,
    pub capacity: u64,
    /// The oldest leases, up to this much, never give way to a less busy connection. So however many
    /// newcomers there are, long work still finishes.
    pub safe: u64,
    /// A holder who has been idle this long gives way to anyone, and is counted under `idle_name`.
    pub idle_time: Duration,
    pub idle_name: &'static str,
    pub queue_length: usize,
    pub queue_timeout: Duration,
    pub metrics: Arc<Metrics>,
}

pub(crate) struct Gate {
    terms: Terms,
    ledger: Mutex<Ledger>,
}

/// Who holds what, and who waits. Each is under its ticket, which gives the order of arrival.
#[derive(Default)]
struct Ledger {
    tickets: u64,
    used: u64,
    /// All that was ever lent.
    lent: u64,
    shares: BTreeMap<u64, Share>,
    queue: BTreeMap<u64, Waiter>,
}

struct Share {
    holder: Arc<Holder>,
    amount: u64,
}

struct Waiter {
    share: Share,
    /// How far past the capacity it may go.
    reserve: u64,
    /// Dropped unsent to refuse it.
    admitted: oneshot::Sender<()>,
}

/// Whose room a newcomer may take.
#[derive(Clone, Copy, PartialEq)]
enum Take {
    Free,
    Idle,
    IdleOrBusier,
}

/// Why a holder may have to give way, in the order in which they do.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Cause {
    IdleSince(Instant),
    /// Its connection's load, and its ticket.
    Busier(Reverse<(i32, u64)>),
}

/// A share of a gate, or a place in its queue. It is returned on drop.
pub(crate) struct Lease {
    gate: Arc<Gate>,
    ticket: u64,
}

/// The part of a capacity that is not kept for newcomers.
pub(super) fn three_quarters(capacity: u64) -> u64 {
    (capacity - capacity.div_ceil(4)).max(1)
}

impl Gate {
    pub(super) fn new(terms: Terms) -> Arc<Self> {
        Arc::new(Self { terms, ledger: Mutex::default() })
    }

    /// Lends one place, with no wait.
    pub(crate) fn place(self: &Arc<Self>, holder: &Arc<Holder>) -> Result<Lease, Refusal> {
        let share = Share { holder: Arc::clone(holder), amount: 1 };
        let ledger = &mut *lock(&self.ledger);
        let losers = self.losers(ledger, &share, self.terms.capacity, Take::Idle);
        let losers = losers.ok_or_else(|| self.refuse())?;
        let lease = self.next_lease(ledger);
        self.lend(ledger, lease.ticket, share, losers);
        Ok(lease)
    }

    /// Waits in the queue for `amount`, and may go past the capacity by `reserve`.
    pub(crate) async fn lease(
        self: &Arc<Self>,
        call: &Arc<Holder>,
        amount: u64,
        reserve: u64,
    ) -> Result<Lease, Refusal> {
        let share = Share { holder: Arc::clone(call), amount: amount.min(self.largest()) };
        let (admitted, mut answer) = oneshot::channel();
        let lease = self.enqueue(Waiter { share, reserve, admitted });
        let started = Instant::now();
        loop {
            let left = self.terms.queue_timeout.saturating_sub(started.elapsed());
            let pause = (started.elapsed() / 4).clamp(PATIENCE, LONGEST_PAUSE);
            match timeout(pause.min(left), &mut answer).await {
                Ok(Ok(())) => return Ok(lease),
                Err(_waiting) if pause < left => {
                    self.admit(&mut lock(&self.ledger), lease.ticket, Take::IdleOrBusier);
                }
                _ => return Err(self.refuse()),
            }
        }
    }

    pub(crate) fn usage(&self) -> Usage {
        let Ledger { used, lent, ref shares, ref queue, .. } = *lock(&self.ledger);
        let idle = shares.values().filter(|share| self.idle_since(share, Instant::now()).is_some());
        let offered = idle.map(|share| share.amount).sum();
        Usage { name: self.terms.name, used, offered, lent, waiting: queue.len() }
    }

    /// The most that one lease takes. A larger call runs nearly alone, and small ones still pass.
    fn largest(&self) -> u64 {
        self.terms.capacity - self.terms.capacity / 8
    }

    fn refuse(&self) -> Refusal {
        let name = self.terms.name;
        self.terms.metrics.refused(name);
        Refusal::new(Reason::Overloaded, format!("the server is busy (bound: {name}); try again"))
    }

    fn next_lease(self: &Arc<Self>, ledger: &mut Ledger) -> Lease {
        ledger.tickets += 1;
        Lease { gate: Arc::clone(self), ticket: ledger.tickets }
    }

    /// If the queue is then too long, whoever is last in it is refused.
    fn enqueue(self: &Arc<Self>, waiter: Waiter) -> Lease {
        let ledger = &mut *lock(&self.ledger);
        let lease = self.next_lease(ledger);
        ledger.queue.insert(lease.ticket, waiter);
        self.admit(ledger, lease.ticket, Take::Idle);
        if ledger.queue.len() > self.terms.queue_length
            && let Some((_, last)) = ledger.line().max()
        {
            ledger.queue.remove(&last);
        }
        lease
    }

    /// Lets a waiter in, if the rules allow.
    fn admit(&self, ledger: &mut Ledger, ticket: u64, take: Take) -> Option<()> {
        let Waiter { share, reserve, .. } = ledger.queue.get(&ticket)?;
        let mut limit = self.terms.capacity + reserve;
        if share.is_retry() {
            limit = three_quarters(limit).max(share.amount);
        }
        let losers = self.losers(ledger, share, limit, take)?;
        let (_, first) = ledger.line().min()?;
        if first != ticket {
            let passed: u64 = ledger.shares.range(first..).map(|(_, share)| share.amount).sum();
            if ledger.queue[&first].share.amount + passed + share.amount > limit {
                return None;
            }
        }
        let waiter = ledger.queue.remove(&ticket)?;
        self.lend(ledger, ticket, waiter.share, losers);
        waiter.admitted.send(()).ok()
    }

    fn admit_waiters(&self, ledger: &mut Ledger) {
        let mut line: Vec<_> = ledger.line().collect();
        line.sort_unstable();
        for (_, ticket) in line {
            self.admit(ledger, ticket, Take::Free);
        }
    }

    fn idle_since(&self, share: &Share, now: Instant) -> Option<Instant> {
        share.holder.idle_since().filter(|&since| now - since >= self.terms.idle_time)
    }

    /// Who must give way for `wanted` to fit within `limit`, or `None` if too few can be made to.
    fn losers(
        &self,
        ledger: &Ledger,
        wanted: &Share,
        limit: u64,
        take: Take,
    ) -> Option<Vec<(Cause, u64)>> {
        let lacking = (ledger.used + wanted.amount).saturating_sub(limit);
        if lacking == 0 || take == Take::Free {
            return (lacking == 0).then(Vec::new);
        }
        let now = Instant::now();
        let mut losers = Vec::new();
        let (safe, mut older) = (self.terms.safe, 0);
        // One who wants more than is kept for newcomers is likely as long as those it would end.
        let is_modest = wanted.amount <= self.terms.capacity - safe;
        for (&ticket, share) in ledger.shares.iter().filter(|(_, share)| share.amount > 0) {
            // The very oldest is safe whatever its size.
            let is_safe = if older == 0 { safe > 0 } else { older + share.amount <= safe };
            older += share.amount;
            let caller = &share.holder.caller;
            if let Some(since) = self.idle_since(share, now) {
                losers.push((Cause::IdleSince(since), ticket));
            } else if take == Take::IdleOrBusier
                && !is_safe
                && is_modest
                && !share.holder.is_decoding.load(Relaxed)
                && !Arc::ptr_eq(caller, &wanted.holder.caller)
                && caller.load() > 2 * wanted.load()
            {
                losers.push((Cause::Busier(Reverse((caller.load(), ticket))), ticket));
            }
        }
        losers.sort_unstable();
        let mut freed = 0;
        let last = losers.iter().position(|(_, ticket)| {
            freed += ledger.shares[ticket].amount;
            freed >= lacking
        })?;
        losers.truncate(last + 1);
        Some(losers)
    }

    fn lend(&self, ledger: &mut Ledger, ticket: u64, share: Share, losers: Vec<(Cause, u64)>) {
        for (cause, loser) in losers {
            let Some(Share { holder, amount }) = ledger.take_back(loser) else { continue };
            let mut name = self.terms.idle_name;
            if matches!(cause, Cause::Busier(_)) {
                holder.caller.hold_back(amount);
                name = self.terms.name;
            }
            if holder.evicted.set(()).is_ok() {
                self.terms.metrics.refused(name);
            }
        }
        ledger.used += share.amount;
        ledger.lent += share.amount;
        ledger.shares.insert(ticket, share);
    }
}

impl Share {
    fn is_retry(&self) -> bool {
        self.holder.caller.holds_back(self.amount)
    }

    /// How busy the asker's connection is. A retry counts as the long call that it will be.
    fn load(&self) -> i32 {
        self.holder.caller.load() + LONG_WEIGHT * i32::from(self.is_retry())
    }
}

impl Ledger {
    /// The load and the ticket of each waiter. The least of these is first in the queue.
    fn line(&self) -> impl Iterator<Item = (i32, u64)> {
        self.queue.iter().map(|(&ticket, waiter)| (waiter.share.load(), ticket))
    }

    fn take_back(&mut self, ticket: u64) -> Option<Share> {
        self.shares.remove(&ticket).inspect(|share| self.used -= share.amount)
    }
}

impl Lease {
    /// Changes the amount at once, even past the capacity. Others then wait until that is paid back.
    pub(crate) fn resize(&self, change: impl FnOnce(u64) -> u64) {
        let ledger = &mut *lock(&self.gate.ledger);
        let Some(Share { amount, .. }) = ledger.shares.get_mut(&self.ticket) else { return };
        let before = std::mem::replace(amount, change(*amount).min(self.gate.largest()));
        ledger.used = ledger.used + *amount - before;
        ledger.lent += amount.saturating_sub(before);
        self.gate.admit_waiters(ledger);
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        let ledger = &mut *lock(&self.gate.ledger);
        ledger.take_back(self.ticket);
        ledger.queue.remove(&self.ticket);
        self.gate.admit_waiters(ledger);
    }
}

#[cfg(test)]
mod tests {
    use futures_util::FutureExt;
    use futures_util::future::BoxFuture;

    use super::*;
    use crate::server::Config;

    fn gate() -> Arc<Gate> {
        Gate::new(Terms {
            name: "test",
            capacity: 100,
            safe: 75,
            idle_time: Duration::MAX,
            idle_name: "idle",
            queue_length: 2,
            queue_timeout: Duration::MAX,
            metrics: Arc::default(),
        })
    }

    type Asked = BoxFuture<'static, Result<Lease, Refusal>>;

    /// Asks for `amount` from a new connection, and gives the lease, or else the wait for it.
    fn ask(gate: &Arc<Gate>, amount: u64) -> Result<Lease, Asked> {
        let (gate, call) = (Arc::clone(gate), Holder::connection(&Config::default()).call(false));
        let mut asked = async move { gate.lease(&call, amount, 0).await }.boxed();
        asked.as_mut().now_or_never().map(Result::unwrap).ok_or(asked)
    }

    #[tokio::test]
    async fn small_requests_pass_a_large_one_but_cannot_starve_it() {
        let gate = gate();
        let first = ask(&gate, 50);
        let large = ask(&gate, 70).err().unwrap();
        let small: Vec<_> = std::iter::from_fn(|| ask(&gate, 10).ok()).collect();
        assert_eq!(small.len(), 3);
        drop(first);
        let large = large.now_or_never().unwrap();
        assert!(large.is_ok());

        drop(small);
        let (largest, behind) = (ask(&gate, 80), ask(&gate, 25).err().unwrap());
        drop(largest);
        assert!(behind.now_or_never().unwrap().is_ok(), "a waiter who leaves lets the next in");
    }

    #[tokio::test]
    async fn a_lease_that_grows_past_the_capacity_keeps_others_out_until_it_ends() {
        let gate = gate();
        let (_first, growing) = (ask(&gate, 50), ask(&gate, 10).ok().unwrap());
        growing.resize(|_| 80);
        let next = ask(&gate, 1).err().unwrap();
        drop(growing);
        assert!(next.now_or_never().unwrap().is_ok());
    }
}
