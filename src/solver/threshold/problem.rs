//! What a search is asked.

use std::num::NonZeroU32;

use crate::solver::eggs::{Costs, Observation, edges};

/// A search. Start from the default and set fields.
///
/// The default has no top and no cap on eggs, and makes one repeatable drop at a time.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Problem {
    /// The height of the building, at most [`MAX_FLOORS`](Self::MAX_FLOORS). `None` if it is unknown.
    pub floors: Option<u64>,
    /// How many eggs may break. `None` for any number.
    pub eggs: Option<NonZeroU32>,
    /// The search ends when the ends of the range for C are at most this far apart.
    pub tolerance: u64,
    /// The most drops to make at once: 1 to [`MAX_PARALLEL`](Self::MAX_PARALLEL).
    pub parallel: u32,
    /// Where C probably is. It changes the order of the drops, and is never taken as a fact.
    pub guess: Option<u64>,
    /// What drops cost.
    pub costs: Costs,
    /// `None` if a floor always gives the same outcome.
    pub noise: Option<Noise>,
}

impl Default for Problem {
    fn default() -> Self {
        Self {
            floors: None,
            eggs: None,
            tolerance: 0,
            parallel: 1,
            guess: None,
            costs: Costs::default(),
            noise: None,
        }
    }
}

/// How outcomes fail to repeat.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum NoiseKind {
    /// A sharp threshold. Up to C an egg breaks at one rate, and above C at a higher one.
    Flaky,
    /// The chance of a break rises along an S-curve of unknown width, with rare flukes anywhere.
    /// C is the highest floor where it is under one half.
    Gradual,
    /// Either of those: each is weighed by how well it explains the outcomes.
    Auto,
}

/// What is known of the noise, and how sure the answer must be.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Noise {
    /// The model.
    pub kind: NoiseKind,
    /// For [`NoiseKind::Flaky`], the chance of a break up to C. It is learnt if `None`.
    pub false_break_rate: Option<f64>,
    /// For [`NoiseKind::Flaky`], the chance of a survival above C. It is learnt if `None`.
    pub false_survival_rate: Option<f64>,
    /// The search ends when C is in its range with this chance: 0.5 to 0.9999.
    pub confidence: f64,
}

impl Noise {
    /// Noise of unknown rates, and a confidence of 0.95.
    pub fn new(kind: NoiseKind) -> Self {
        Self { kind, false_break_rate: None, false_survival_rate: None, confidence: 0.95 }
    }

    pub(crate) fn check(&self) -> Result<(), PlanError> {
        let is_bad = |rate: Option<f64>| rate.is_some_and(|rate| !(0.0..1.0).contains(&rate));
        if !(0.5..=0.9999).contains(&self.confidence) {
            Err(PlanError::Confidence)
        } else if self.kind != NoiseKind::Flaky && self.has_a_rate() {
            Err(PlanError::GradualWithRates)
        } else if is_bad(self.false_break_rate) {
            Err(PlanError::FalseBreakRate)
        } else if is_bad(self.false_survival_rate) {
            Err(PlanError::FalseSurvivalRate)
        } else if self.rates().iter().flatten().sum::<f64>() >= 1.0 {
            Err(PlanError::RatesTellNothing)
        } else {
            Ok(())
        }
    }

    /// The rates of false breaks and of false survivals.
    pub(crate) fn rates(&self) -> [Option<f64>; 2] {
        [self.false_break_rate, self.false_survival_rate]
    }

    pub(crate) fn has_a_rate(&self) -> bool {
        self.rates() != [None; 2]
    }

    /// Whether an outcome can be wrong at all.
    pub(crate) fn can_err(&self) -> bool {
        self.rates() != [Some(0.0); 2]
    }
}

/// Why a search cannot be planned. Entries of the history are named by their index.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum PlanError {
    /// `floors` is past [`Problem::MAX_FLOORS`].
    #[error("the building is taller than 2^63-1 floors")]
    Floors,
    /// `parallel` is out of range.
    #[error("parallel must be from 1 to {}", Problem::MAX_PARALLEL)]
    Parallel,
    /// `guess` is above the top.
    #[error("the guess is above the top of the building")]
    Guess,
    /// `confidence` is out of range.
    #[error("the confidence must be from 0.5 to 0.9999")]
    Confidence,
    /// `false_break_rate` is out of range.
    #[error("the rate of false breaks must be at least 0 and under 1")]
    FalseBreakRate,
    /// `false_survival_rate` is out of range.
    #[error("the rate of false survivals must be at least 0 and under 1")]
    FalseSurvivalRate,
    /// The two rates add up to 1 or more.
    #[error("with these rates, eggs break no more often above the critical floor than below it")]
    RatesTellNothing,
    /// Noise that is or may be gradual was given a rate.
    #[error("gradual noise has no fixed rates")]
    GradualWithRates,
    /// This entry's floor is not in the building.
    #[error("entry {0} names a floor that the building does not have")]
    NoSuchFloor(usize),
    /// An egg survived at or above a floor that broke one, where outcomes must repeat.
    #[error("entry {survived} survived at or above the floor where entry {broken} broke")]
    Contradiction {
        /// The entry that survived.
        survived: usize,
        /// The entry that broke.
        broken: usize,
    },
}

impl Problem {
    /// The tallest building, and the most that C can be where the top is unknown.
    pub const MAX_FLOORS: u64 = i64::MAX as u64;
    /// The most drops at once.
    pub const MAX_PARALLEL: u32 = 64;

    pub(crate) fn top(&self) -> u64 {
        self.floors.unwrap_or(Self::MAX_FLOORS)
    }

    pub(crate) fn check(&self, history: &[Observation]) -> Result<(), PlanError> {
        if self.top() > Self::MAX_FLOORS {
            return Err(PlanError::Floors);
        }
        if !(1..=Self::MAX_PARALLEL).contains(&self.parallel) {
            return Err(PlanError::Parallel);
        }
        if self.guess.is_some_and(|guess| guess > self.top()) {
            return Err(PlanError::Guess);
        }
        self.noise.as_ref().map_or(Ok(()), Noise::check)?;
        if let Some(index) =
            history.iter().position(|entry| !(1..=self.top()).contains(&entry.floor))
        {
            return Err(PlanError::NoSuchFloor(index));
        }
        match edges(history) {
            [Some(survived), Some(broken)]
                if history[survived].floor >= history[broken].floor
                    && !self.noise.is_some_and(|noise| noise.can_err()) =>
            {
                Err(PlanError::Contradiction { survived, broken })
            }
            _ => Ok(()),
        }
    }
}
