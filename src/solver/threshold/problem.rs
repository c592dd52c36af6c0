//! What a search is asked.

use std::num::NonZeroU32;

use crate::solver::eggs::{Costs, Observation, Outcome};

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

    fn check(&self) -> Result<(), PlanError> {
        let is_bad = |rate: Option<f64>| rate.is_some_and(|rate| !(0.0..1.0).contains(&rate));
        let rates = [self.false_break_rate, self.false_survival_rate];
        Err(match () {
            () if !(0.5..=0.9999).contains(&self.confidence) => PlanError::Confidence,
            () if self.kind == NoiseKind::Gradual && rates != [None; 2] => {
                PlanError::GradualWithRates
            }
            () if is_bad(self.false_break_rate) => PlanError::FalseBreakRate,
            () if is_bad(self.false_survival_rate) => PlanError::FalseSurvivalRate,
            () if rates.iter().flatten().sum::<f64>() >= 1.0 => PlanError::RatesTellNothing,
            () => return Ok(()),
        })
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
    /// Gradual noise was given a rate.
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

    pub(super) fn top(&self) -> u64 {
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
        let can_err =
            |noise: Noise| [noise.false_break_rate, noise.false_survival_rate] != [Some(0.0); 2];
        match edges(history) {
            [Some(survived), Some(broken)]
                if history[survived].floor >= history[broken].floor
                    && !self.noise.is_some_and(can_err) =>
            {
                Err(PlanError::Contradiction { survived, broken })
            }
            _ => Ok(()),
        }
    }
}

/// The entries of the highest survival and of the lowest break.
pub(super) fn edges(history: &[Observation]) -> [Option<usize>; 2] {
    let with = |outcome| (0..history.len()).filter(move |&index| history[index].outcome == outcome);
    let floor = |&index: &usize| history[index].floor;
    [with(Outcome::Survived).max_by_key(floor), with(Outcome::Broken).min_by_key(floor)]
}
