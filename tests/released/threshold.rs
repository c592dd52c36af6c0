//! `eggladder::solver::threshold`.

use std::error::Error;
use std::fmt::Display;
use std::num::NonZeroU32;

use eggladder::solver::eggs::{Costs, Observation};
use eggladder::solver::threshold::{
    Noise, NoiseKind, Note, PlanError, Problem, Progress, Run, Step,
};

use crate::{have_fields, have_traits};

#[test]
fn threshold() {
    have_traits!([Copy + PartialEq + Default] Problem);
    have_traits!([Copy + PartialEq] Noise, Run);
    have_traits!([Copy + Eq] NoiseKind, Progress);
    have_traits!([Copy + Eq + Display] Note);
    have_traits!([Copy + Eq + Error] PlanError);
    have_traits!([Clone + PartialEq] Step);
    have_fields! {
        Problem { floors: Option<u64>, eggs: Option<NonZeroU32>, tolerance: u64, parallel: u32, guess: Option<u64>, costs: Costs, noise: Option<Noise> }
        Noise { kind: NoiseKind, false_break_rate: Option<f64>, false_survival_rate: Option<f64>, confidence: f64 }
        Step { progress: Progress, floors: Vec<u64>, low: u64, high: Option<u64>, likeliest: Option<u64>, confidence: Option<f64>, safe_floor: Option<u64> }
        Step { eggs_left: Option<u32>, worst_case_rounds: Option<u64>, worst_case_cost: Option<u128>, belief: Vec<Run>, notes: Vec<Note> }
        Run { low: u64, high: u64, probability: f64 }
    }

    let _: fn(&Problem, &[Observation]) -> Result<Step, PlanError> = Problem::plan;
    let _: fn(NoiseKind) -> Noise = Noise::new;
    assert_eq!((Problem::MAX_FLOORS, Problem::MAX_PARALLEL), (i64::MAX as u64, 64u32));
    let _ = [NoiseKind::Flaky, NoiseKind::Gradual];
    let _ = [Progress::Found, Progress::OutOfEggs, Progress::OnlySkippedLeft, Progress::Searching];
    let _ = [Note::LooksRandom, Note::LooksReversed, Note::RatesTooLow, Note::SkipsAhead];
    let _ = [
        PlanError::Floors,
        PlanError::Parallel,
        PlanError::Guess,
        PlanError::Confidence,
        PlanError::FalseBreakRate,
        PlanError::FalseSurvivalRate,
        PlanError::RatesTellNothing,
        PlanError::GradualWithRates,
        PlanError::NoSuchFloor(0usize),
        PlanError::Contradiction { survived: 0usize, broken: 0usize },
    ];
}
