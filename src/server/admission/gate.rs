//! A bound on a resource, with a short queue in front.

use std::sync::Arc;
use std::time::Duration;

use prometheus_client::metrics::gauge::Gauge;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::server::Config;
use crate::server::telemetry::metrics::{Counted, Metrics};
use crate::wire::{Reason, Refusal};

/// Lends units of a resource, in the order asked.
#[derive(Debug)]
pub(crate) struct Gate {
    name: &'static str,
    capacity: u32,
    /// The amount that one permit stands for.
    unit: u64,
    free: Arc<Semaphore>,
    queue_slots: Semaphore,
    queue_timeout: Duration,
    metrics: Arc<Metrics>,
    used: Gauge,
    waiting: Gauge,
}

/// A share of a resource, returned on drop.
#[derive(Debug)]
pub(crate) struct Lease {
    permit: OwnedSemaphorePermit,
    unit: u64,
    used: Gauge,
}

impl Lease {
    /// Returns all but `amount` early.
    pub(crate) fn keep(&mut self, amount: u64) {
        let spare = self.permit.num_permits().saturating_sub(amount.div_ceil(self.unit) as usize);
        drop(self.permit.split(spare));
        self.used.dec_by(spare as i64 * self.unit as i64);
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        self.keep(0);
    }
}

impl Gate {
    /// A gate for a number of things.
    pub(crate) fn counting(
        name: &'static str,
        count: u32,
        config: &Config,
        metrics: &Arc<Metrics>,
    ) -> Self {
        let (used, waiting) = metrics.resource(name);
        Self {
            name,
            capacity: count,
            unit: 1,
            free: Arc::new(Semaphore::new(count as usize)),
            queue_slots: Semaphore::new(config.queue_length as usize),
            queue_timeout: config.queue_timeout,
            metrics: Arc::clone(metrics),
            used,
            waiting,
        }
    }

    /// A gate for bytes.
    pub(crate) fn memory(
        name: &'static str,
        mib: u32,
        config: &Config,
        metrics: &Arc<Metrics>,
    ) -> Self {
        Self { unit: 1024, ..Self::counting(name, mib.saturating_mul(1024), config, metrics) }
    }

    /// Waits for `amount`, or refuses. More than the whole capacity takes all of it, and runs alone.
    pub(crate) async fn lease(&self, amount: u64) -> Result<Lease, Refusal> {
        let permits = amount.div_ceil(self.unit).min(self.capacity.into()) as u32;
        let permit = match Arc::clone(&self.free).try_acquire_many_owned(permits) {
            Ok(permit) => permit,
            Err(_) => {
                self.queue_for(permits).await.ok_or_else(|| overloaded(&self.metrics, self.name))?
            }
        };
        self.used.inc_by(i64::from(permits) * self.unit as i64);
        Ok(Lease { permit, unit: self.unit, used: self.used.clone() })
    }

    async fn queue_for(&self, permits: u32) -> Option<OwnedSemaphorePermit> {
        let _slot = self.queue_slots.try_acquire().ok()?;
        let _waiting = Counted::new(&self.waiting);
        tokio::time::timeout(self.queue_timeout, Arc::clone(&self.free).acquire_many_owned(permits))
            .await
            .ok()?
            .ok()
    }
}

/// Counts a call that a bound turns away, and words its refusal.
pub(crate) fn overloaded(metrics: &Metrics, bound: &'static str) -> Refusal {
    metrics.refused(bound);
    Refusal::new(Reason::Overloaded, format!("the server is busy (bound: {bound}); try again"))
}
