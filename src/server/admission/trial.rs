//! Lets a short call finish while long ones hold every job slot, or all the work memory.
//!
//! No estimate tells the two apart, since the work of a game shows only as it is done. So a call
//! that has to wait is also tried: a copy of its job runs briefly, in room that is kept for this.
//! If the copy finishes, it answers the call. If not, it is dropped, and the call waits on.

use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use super::gate::{Gate, Lease};
use super::turns::{NEW_SLICES, SLICES_IN_A_ROW, Turn, go_to_back_of_queue, take_turn};
use crate::server::Config;
use crate::server::telemetry::metrics::Metrics;

/// How long a call waits before it is tried. A queue that moves faster than this wastes no work.
pub(super) const DELAY: Duration = Duration::from_millis(10);
/// Enough for the largest batch of small matches, or for several single ones.
const MEMORY_BYTES: u64 = 32 << 20;

/// The room that is kept for trials.
#[derive(Debug)]
pub(super) struct Trials {
    places: Gate,
    memory: Gate,
}

impl Trials {
    pub(super) fn new(places: u64, config: &Config, metrics: &Arc<Metrics>) -> Self {
        Self {
            places: Gate::new("trials", places, config, metrics),
            memory: Gate::new("trial_memory", MEMORY_BYTES, config, metrics),
        }
    }

    /// Waits for room to try `work`, which needs so many `bytes`. Gives the trial, to be run on
    /// the pool, and its memory.
    pub(super) async fn admit<F: Future>(
        &self,
        work: F,
        bytes: u64,
    ) -> Option<(impl Future<Output = Option<F::Output>> + use<F>, Lease)> {
        if !self.places.could_lend(1) || !self.memory.could_lend(bytes) {
            return None;
        }
        let place = self.places.wait_for(1).await?;
        let memory = self.memory.wait_for(bytes).await?;
        let queues = [self.places.clone(), self.memory.clone()];
        let trial = async move {
            let _place = place;
            run_briefly(work, || queues.iter().map(Gate::waiting).sum()).await
        };
        Some((trial, memory))
    }
}

/// Runs paced `work` for its share of [`NEW_SLICES`], which it divides with the calls that are
/// `waiting` for a trial. So a burst of long calls holds up a short one only briefly.
async fn run_briefly<F: Future>(work: F, waiting: impl Fn() -> usize) -> Option<F::Output> {
    let mut work = pin!(work);
    let mut slices = 0;
    loop {
        if let Turn::Finished(output) = take_turn(work.as_mut(), SLICES_IN_A_ROW).await {
            return Some(output);
        }
        slices += SLICES_IN_A_ROW;
        if slices >= NEW_SLICES / (1 + waiting()) {
            return None;
        }
        go_to_back_of_queue().await;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::solver::pace::Pace;

    async fn finishes(slices: usize, waiting: usize) -> bool {
        let work = async {
            for _ in 1..slices {
                Pace::default().spend(usize::MAX).await;
            }
        };
        run_briefly(work, || waiting).await.is_some()
    }

    #[tokio::test]
    async fn a_trial_is_shorter_the_more_calls_wait_for_one() {
        for (waiting, most) in [(0, NEW_SLICES), (4, NEW_SLICES / 5), (1_000, SLICES_IN_A_ROW)] {
            assert!(finishes(most, waiting).await);
            assert!(!finishes(most + 1, waiting).await);
        }
    }
}
