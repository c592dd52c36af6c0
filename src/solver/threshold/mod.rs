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
mod situation;
mod step;
mod stretches;

pub use problem::{Noise, NoiseKind, PlanError, Problem};
pub(crate) use situation::{Advice, Limit, Numbers, Reading, Safety, Scale, Situation};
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
        let breaks = u32::try_from(breaks).unwrap_or(u32::MAX);
        let eggs_left = self.eggs.map(|eggs| eggs.get().saturating_sub(breaks));
        Situation::new(*self, history, eggs_left).advise(pace).await.step
    }

    pub(crate) fn demand(&self, history: usize) -> Demand {
        let entries = history as u64;
        let parallel = u64::from(self.parallel);
        let flaky = Demand { steps: 1_500 * (entries + 50), bytes: 512 * (entries + 128) };
        let gradual = |entries: u64| Demand {
            steps: 100_000 * (entries + 10),
            bytes: 128 * entries + (2 << 20),
        };
        match self.noise {
            None => Demand {
                steps: 60 * entries + 30_000 * (parallel - 1),
                bytes: 96 * entries + 512 * parallel,
            },
            Some(noise) if noise.has_a_rate() => flaky,
            Some(noise) if noise.kind == NoiseKind::Flaky => {
                flaky.and(gradual(entries.min(noisy::MOST_FLOORS_FOR_A_RIVAL as u64)))
            }
            Some(_) => flaky.and(gradual(entries)),
        }
    }
}

impl Situation<'_> {
    /// What is known, and what to do next.
    pub(crate) async fn advise(&self, pace: &mut Pace) -> Advice {
        match self.problem.noise {
            None => repeatable::advise(self),
            Some(noise) => noisy::advise(self, noise, pace).await,
        }
    }
}
