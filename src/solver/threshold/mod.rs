//! A real search for a threshold: with noisy outcomes, no known top, a guess, or drops in parallel.
//!
//! As in [`eggs`](super::eggs), the critical floor C is the highest that an egg survives.
//!
//! ```
//! use eggladder::solver::eggs::{Observation, Outcome};
//! use eggladder::solver::threshold::{Noise, NoiseKind, Problem, Progress};
//!
//! let mut problem = Problem::default();
//! problem.floors = Some(1_000);
//! problem.noise = Some(Noise::new(NoiseKind::Flaky));
//! let mut history = Vec::new();
//! let step = loop {
//!     let step = problem.plan(&history)?;
//!     let Some(&floor) = step.floors.first() else { break step };
//!     // C is 640, but the second drop gives the wrong outcome.
//!     let survives = (floor <= 640) != (history.len() == 1);
//!     let outcome = if survives { Outcome::Survived } else { Outcome::Broken };
//!     history.push(Observation { floor, outcome });
//! };
//! assert_eq!((step.progress, step.low, step.high), (Progress::Found, 640, Some(640)));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod noisy;
mod problem;
mod repeatable;
mod skips;
mod step;

pub use problem::{Noise, NoiseKind, PlanError, Problem};
pub use step::{Note, Progress, Run, Step};

use super::eggs::{Observation, Outcome};
use super::pace::{Demand, Pace, finish};

impl Problem {
    /// The next drops after `history`, which may be in any order and off the plan.
    ///
    /// The time follows the history, and hardly the floors.
    pub fn plan(&self, history: &[Observation]) -> Result<Step, PlanError> {
        self.check(history)?;
        Ok(finish(self.paced_plan(history, &mut Pace::default())))
    }

    /// The problem and its history must have passed [`check`](Self::check).
    pub(crate) async fn paced_plan(&self, history: &[Observation], pace: &mut Pace) -> Step {
        let breaks = history.iter().filter(|entry| entry.outcome == Outcome::Broken).count();
        let eggs_left =
            self.eggs.map(|eggs| eggs.get().saturating_sub(breaks.try_into().unwrap_or(u32::MAX)));
        match self.noise {
            None => repeatable::plan(self, history, eggs_left),
            Some(noise) => noisy::plan(self, noise, history, eggs_left, pace).await,
        }
    }

    pub(crate) fn demand(&self, history: usize) -> Demand {
        let (entries, parallel) = (history as u64, u64::from(self.parallel));
        let (steps, bytes) = match self.noise.map(|noise| noise.kind) {
            None => (60 * entries + 30_000 * (parallel - 1), 96 * entries + 512 * parallel),
            Some(NoiseKind::Flaky) => (1_500 * (entries + 50), 512 * (entries + 128)),
            Some(NoiseKind::Gradual) => (100_000 * (entries + 10), 128 * entries + (2 << 20)),
        };
        Demand { steps, bytes }
    }
}

/// The first number from `low` to under `end` for which `holds` is true, or else `end`. It must be
/// true of all later ones too.
fn first_where(mut low: u64, mut end: u64, holds: impl Fn(u64) -> bool) -> u64 {
    while low < end {
        let middle = low.midpoint(end);
        if holds(middle) { end = middle } else { low = middle + 1 }
    }
    low
}
