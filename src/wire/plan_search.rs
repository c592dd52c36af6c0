//! The `PlanSearch` RPC: one step of a real search, in floors.

use super::drops::{costs, most_drops, noise, observation};
use super::{Answer, Job, Reason, Refusal, check};
use crate::solver::eggs::Observation;
use crate::solver::pace::Pace;
use crate::solver::threshold::{Noise, NoiseKind, Note, PlanError, Problem, Progress, Run, Step};
use crate::v1;

pub(crate) fn plan_search(
    request: v1::PlanSearchRequest,
) -> Result<Job<impl Answer<v1::PlanSearchResponse>>, Refusal> {
    let count = |path, value: Option<i64>| value.map(|_| check::count(path, value)).transpose();
    let problem = Problem {
        floors: count("floors", request.floors)?,
        eggs: request.eggs.map(check::eggs).transpose()?,
        costs: costs(request.costs)?,
        tolerance: check::count("tolerance", Some(request.tolerance))?,
        parallel: check::positive_or("parallel", request.parallel.into(), 1)? as u32,
        guess: count("guess", request.guess)?,
        noise: request.noise.map(noise).transpose()?,
    };
    let (limit, scope) = most_drops(problem.noise);
    check::entries("history", request.history.len(), limit, scope)?;
    let history: Vec<_> =
        request.history.iter().enumerate().map(observation).collect::<Result<_, _>>()?;
    problem.check(&history).map_err(|error| refuse(error, &problem, &history))?;

    let demand = problem.demand(history.len());
    let include_belief = request.include_belief;
    let work = async move {
        Ok(response(problem.paced_plan(&history, &mut Pace::default()).await, include_belief))
    };
    Ok(Job { demand, work })
}

fn refuse(error: PlanError, problem: &Problem, history: &[Observation]) -> Refusal {
    const BREAKS: &str = "noise.false_break_rate";
    const SURVIVALS: &str = "noise.false_survival_rate";
    const RATE: &str = "must be at least 0 and under 1";
    let noise = problem.noise.unwrap_or(Noise::new(NoiseKind::Flaky));
    let [breaks, survivals] =
        [noise.false_break_rate, noise.false_survival_rate].map(Option::unwrap_or_default);
    let top = problem.floors.map_or("2^63-1".into(), |floors| format!("floors, which is {floors}"));
    let floor = |index: usize| history[index].floor.cast_signed();
    match error {
        PlanError::Floors => check::invalid("floors", problem.floors.unwrap_or_default(), error),
        PlanError::Parallel => {
            let fault =
                format_args!("is {}, but the limit is {}", problem.parallel, Problem::MAX_PARALLEL);
            Refusal::field(Reason::LimitExceeded, "parallel", fault)
        }
        PlanError::Guess => check::invalid(
            "guess",
            problem.guess.unwrap_or_default(),
            format_args!("must be from 0 to {top}"),
        ),
        PlanError::Confidence => {
            check::invalid("noise.confidence", noise.confidence, "must be from 0.5 to 0.9999")
        }
        PlanError::FalseBreakRate => check::invalid(BREAKS, breaks, RATE),
        PlanError::FalseSurvivalRate => check::invalid(SURVIVALS, survivals, RATE),
        PlanError::RatesTellNothing => {
            let fault = format_args!(
                "is {breaks} and {SURVIVALS} is {survivals}, but they must add up to less than 1, or breaks would be no commoner above C"
            );
            Refusal::field(Reason::ConflictingFields, BREAKS, fault).also(SURVIVALS)
        }
        PlanError::GradualWithRates => {
            let path = if noise.false_break_rate.is_some() { BREAKS } else { SURVIVALS };
            let kind = if noise.kind == NoiseKind::Auto { "AUTO" } else { "GRADUAL" };
            let fault =
                format_args!("is set, but NOISE_KIND_{kind} has no fixed rates; leave it unset");
            Refusal::field(Reason::ConflictingFields, path, fault).also("noise.kind")
        }
        PlanError::NoSuchFloor(index) => check::invalid(
            &format!("history[{index}].floor"),
            floor(index),
            format_args!("must be from 1 to {top}"),
        ),
        PlanError::Contradiction { survived, broken } => {
            let other = format!("history[{broken}]");
            let advice = if problem.noise.is_some() {
                "leave the rates in noise unset"
            } else {
                "set noise"
            };
            let fault = format_args!(
                "survived floor {}, but {other} broke at floor {}; if outcomes do not repeat, {advice}",
                floor(survived),
                floor(broken)
            );
            Refusal::field(Reason::ContradictoryHistory, &format!("history[{survived}]"), fault)
                .also(other)
        }
    }
}

/// No floor is past 2^63-1, so each fits.
fn response(step: Step, include_belief: bool) -> v1::PlanSearchResponse {
    let state = match step.progress {
        Progress::Found => v1::State::Found,
        Progress::OutOfEggs => v1::State::OutOfEggs,
        Progress::OnlySkippedLeft => v1::State::OnlySkippedLeft,
        Progress::Searching => v1::State::Searching,
    };
    let run = |run: &Run| v1::BeliefRun {
        low: Some(run.low.cast_signed()),
        high: Some(run.high.cast_signed()),
        probability: Some(run.probability),
    };
    v1::PlanSearchResponse {
        state: state.into(),
        floors: step.floors.into_iter().map(u64::cast_signed).collect(),
        critical_floor: Some(v1::CriticalFloor {
            low: Some(step.low.cast_signed()),
            high: step.high.map(u64::cast_signed),
        }),
        likeliest: step.likeliest.map(u64::cast_signed),
        confidence: step.confidence,
        safe_floor: step.safe_floor.map(u64::cast_signed),
        eggs_left: step.eggs_left.map(u32::cast_signed),
        worst_case_rounds: step.worst_case_rounds.map(u64::cast_signed),
        worst_case_cost: step.worst_case_cost.and_then(|cost| cost.try_into().ok()),
        belief: step.belief.iter().filter(|_| include_belief).map(run).collect(),
        looks_random: step.notes.contains(&Note::LooksRandom),
        notes: step.notes.iter().map(ToString::to_string).collect(),
    }
}
