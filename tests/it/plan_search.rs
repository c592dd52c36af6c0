//! `PlanSearch` where outcomes repeat, against exhaustive search, and its refusals.

use std::collections::HashMap;

use eggladder::solver::eggs::{Costs, Observation, Outcome, State, min_drops, next_drop};
use eggladder::solver::threshold::{Problem, Progress};
use eggladder::v1;
use fastrand::Rng;
use serde_json::json;
use tonic_types::StatusExt;

use crate::support::noisy::{Searched, outcome, search};
use crate::support::raw::RawClient;
use crate::support::server::TestServer;
use crate::support::{msg, reason, reference};

fn problem(floors: Option<u64>, eggs: u32, parallel: u32) -> Problem {
    let mut problem = Problem::default();
    (problem.floors, problem.eggs, problem.parallel) = (floors, eggs.try_into().ok(), parallel);
    problem
}

/// Searches for `critical`, and checks that it is found within the eggs.
fn find(problem: &Problem, critical: u64) -> Searched {
    let searched = search(problem, |floor| outcome(floor > critical));
    let (low, high) = (searched.last.low, searched.last.high.unwrap());
    assert_eq!(searched.last.progress, Progress::Found, "{problem:?} {critical}");
    assert!((low..=high).contains(&critical) && high - low <= problem.tolerance);
    searched
}

/// The fewest rounds, by trying every set of drops.
struct Exhaustive<'a> {
    problem: &'a Problem,
    testable: &'a [u64],
    known: HashMap<(u64, u64, u32), u64>,
}

impl Exhaustive<'_> {
    fn rounds(&mut self, low: u64, high: u64, eggs: u32) -> u64 {
        let floors: Vec<u64> =
            self.testable.iter().copied().filter(|&floor| low < floor && floor <= high).collect();
        if high - low <= self.problem.tolerance || floors.is_empty() {
            return 0;
        }
        if let Some(&rounds) = self.known.get(&(low, high, eggs)) {
            return rounds;
        }
        let mut best = u64::from(u32::MAX);
        for set in (1u32..1 << floors.len())
            .filter(|set| set.count_ones() <= eggs.min(self.problem.parallel))
        {
            let drops = floors.iter().enumerate().filter(|(index, _)| set >> index & 1 == 1);
            let (mut from, mut breaks, mut worst) = (low, set.count_ones(), 0);
            for (_, &floor) in drops {
                worst = worst.max(self.rounds(from, floor - 1, eggs - breaks));
                (from, breaks) = (floor, breaks - 1);
            }
            best = best.min(1 + worst.max(self.rounds(from, high, eggs)));
        }
        self.known.insert((low, high, eggs), best);
        best
    }
}

#[test]
fn the_rounds_are_the_fewest_possible() {
    let mut random = Rng::with_seed(1);
    for case in 0..600 {
        let (floors, eggs) = (random.u64(0..=12), random.u32(1..=6));
        let mut problem = problem(Some(floors), eggs, random.u32(1..=4));
        problem.tolerance = random.u64(0..=3);
        if problem.parallel > 1 {
            problem.costs.broken = random.u32(1..=3).try_into().unwrap();
            problem.costs.survived = 2.try_into().unwrap();
        }
        let (skipped, testable): (Vec<u64>, _) =
            (1..=floors).partition(|_| case % 2 == 1 && random.u8(..4) == 0);
        let skips: Vec<_> =
            skipped.iter().map(|&floor| Observation { floor, outcome: Outcome::Skipped }).collect();
        let fewest = Exhaustive { problem: &problem, testable: &testable, known: HashMap::new() }
            .rounds(0, floors, eggs);
        assert_eq!(
            problem.plan(&skips).unwrap().worst_case_rounds,
            Some(fewest),
            "{problem:?} {skipped:?}"
        );
        if skipped.is_empty() {
            let worst = (0..=floors).map(|critical| find(&problem, critical).rounds).max();
            assert_eq!(worst, Some(fewest as usize), "{problem:?}");
        }
    }
}

#[test]
fn parallel_rounds_settle_the_reference_floors() {
    for row in reference("parallel_floors_in_1_to_6_rounds").as_array().unwrap() {
        let number = |key: &str| row[key].as_u64().unwrap() as u32;
        for (rounds, floors) in (1..).zip(row["floors"].as_array().unwrap()) {
            let worst = |floors| {
                problem(Some(floors), number("eggs"), number("parallel"))
                    .plan(&[])
                    .unwrap()
                    .worst_case_rounds
            };
            let floors = floors.as_u64().unwrap();
            assert_eq!([worst(floors), worst(floors + 1)], [Some(rounds), Some(rounds + 1)]);
        }
    }
}

#[test]
fn single_drops_are_those_of_next_drop() {
    let mut random = Rng::with_seed(2);
    for _ in 0..300 {
        let (floors, eggs) = (random.u64(1..1 << 63) >> random.u32(..60), random.u32(1..=9));
        let mut problem = problem(Some(floors + 1), eggs, 1);
        let mut cost = || random.u32(1..=3).try_into().unwrap();
        problem.costs = Costs { survived: cost(), broken: cost() };
        let (step, search) = (
            problem.plan(&[]).unwrap(),
            next_drop(problem.eggs.unwrap(), floors + 1, problem.costs, &[]).unwrap(),
        );
        assert_eq!(
            (State::Searching(step.floors[0]), step.worst_case_cost),
            (search.state, Some(search.worst_case_cost))
        );
    }
}

#[test]
fn no_top_costs_at_most_twice_the_drops() {
    for eggs in [1, 2, 3, 5, 64] {
        let huge = [1 << 40, Problem::MAX_FLOORS - 1, Problem::MAX_FLOORS]
            .into_iter()
            .filter(|_| eggs == 64);
        for critical in (0..300).chain(huge) {
            let most = 2 * min_drops(eggs.try_into().unwrap(), critical + 1).drops;
            assert!(
                find(&problem(None, eggs, 1), critical).rounds as u64 <= most,
                "{eggs} {critical}"
            );
        }
    }
    assert_eq!(problem(None, 3, 1).plan(&[]).unwrap().high, None);
}

#[test]
fn a_guess_is_quick_when_near_and_harmless_when_wrong() {
    for (floors, guess) in [(Some(1_000), 420), (None, 420), (Some(500), 500), (Some(500), 0)] {
        for critical in 0..=500u64 {
            let drops = |eggs| {
                let mut problem = problem(floors, eggs, 1);
                problem.guess = Some(guess);
                find(&problem, critical).rounds as f64
            };
            match critical.abs_diff(guess) {
                0 => assert!(drops(0) <= 2.0 && drops(2) <= 2.0),
                off => assert!(drops(0) <= 4.0 + 2.0 * (off as f64).log2(), "{guess} {critical}"),
            }
        }
    }
}

#[test]
fn every_mix_of_fields_finds_what_can_be_found() {
    let mut random = Rng::with_seed(3);
    for _ in 0..3_000 {
        let floors = random.u64(0..200);
        let mut problem =
            problem(random.bool().then_some(floors), random.u32(0..=6), random.u32(1..=5));
        (problem.tolerance, problem.guess) =
            (random.u64(0..3) * random.u64(0..9), random.bool().then(|| random.u64(0..=floors)));
        problem.costs.broken = random.u32(1..=3).pow(3).try_into().unwrap();
        let (critical, first_skip) = (random.u64(0..=floors), random.u64(1..=floors + 1));
        let skips = first_skip..first_skip + random.u64(0..2) * random.u64(0..30);
        let Searched { last, history, .. } = search(&problem, |floor| {
            if skips.contains(&floor) { Outcome::Skipped } else { outcome(floor > critical) }
        });
        let (low, high) = (last.low, last.high.unwrap());
        assert!((low..=high).contains(&critical));
        // Eggs may run out before it is known that the last floors are all skipped, but never sooner.
        assert!(
            high - low <= problem.tolerance || (low + 1..=high).all(|floor| skips.contains(&floor)),
            "{problem:?} {history:?}"
        );
    }
}

#[test]
fn a_stretch_of_skips_is_stepped_over() {
    for (critical, most) in [(29, 16), (190, 16), (90, 20), (150, 20)] {
        let test = |floor| {
            if (100..140).contains(&floor) { Outcome::Skipped } else { outcome(floor > critical) }
        };
        let Searched { last, history, .. } = search(&problem(Some(200), 0, 1), test);
        assert!(last.low == critical && history.len() <= most, "{history:?}");
    }
}

#[tokio::test]
async fn the_rpc_plans_and_more_breaks_than_eggs_are_no_error() {
    let server = TestServer::start().await;
    let plan = async |request: v1::PlanSearchRequest| {
        server.eggs().plan_search(request).await.unwrap().into_inner()
    };
    assert_eq!(
        plan(msg!("floors": 14, "eggs": 4, "parallel": 4)).await,
        msg!("state": "STATE_SEARCHING", "floors": [1, 3, 6, 10], "criticalFloor": {"low": 0, "high": 14}, "eggsLeft": 4, "worstCaseRounds": 2)
    );
    let history = json!([{"floor": 9, "outcome": "OUTCOME_BROKEN"}, {"floor": 5, "outcome": "OUTCOME_BROKEN"}]);
    assert_eq!(
        plan(msg!("floors": 9, "eggs": 1, "history": history, "includeBelief": true)).await,
        msg!(
            "state": "STATE_OUT_OF_EGGS", "criticalFloor": {"low": 0, "high": 4}, "eggsLeft": 0, "worstCaseRounds": 0, "worstCaseCost": 0,
            "belief": [{"low": 0, "high": 4, "probability": 1}, {"low": 5, "high": 9, "probability": 0}]
        )
    );
    assert_eq!(
        plan(msg!()).await,
        msg!("state": "STATE_SEARCHING", "floors": [1], "criticalFloor": {"low": 0})
    );
}

#[tokio::test]
async fn refusals_name_their_field() {
    let server = TestServer::start().await;
    let client = RawClient::connect(server.address).await;
    let clash = json!([{"floor": 5, "outcome": "OUTCOME_SURVIVED"}, {"floor": 5, "outcome": "OUTCOME_BROKEN"}]);
    let long = vec![json!({"floor": 1, "outcome": 1}); 10_001];
    for (request, expected, field) in [
        (json!({"floors": -1}), "INVALID_VALUE", "floors"),
        (json!({"eggs": 0}), "INVALID_VALUE", "eggs"),
        (json!({"tolerance": -1}), "INVALID_VALUE", "tolerance"),
        (json!({"parallel": 65}), "LIMIT_EXCEEDED", "parallel"),
        (json!({"floors": 5, "guess": 6}), "INVALID_VALUE", "guess"),
        (json!({"history": [{"floor": -3, "outcome": 1}]}), "INVALID_VALUE", "history[0].floor"),
        (json!({"history": clash}), "CONTRADICTORY_HISTORY", "history[0]"),
        (
            json!({"history": clash, "noise": {"kind": 1, "falseBreakRate": 0, "falseSurvivalRate": 0}}),
            "CONTRADICTORY_HISTORY",
            "history[0]",
        ),
        (json!({"noise": {}}), "MISSING_FIELD", "noise.kind"),
        (json!({"noise": {"kind": 1, "confidence": "NaN"}}), "INVALID_VALUE", "noise.confidence"),
        (
            json!({"noise": {"kind": 1, "falseSurvivalRate": 1}}),
            "INVALID_VALUE",
            "noise.false_survival_rate",
        ),
        (
            json!({"noise": {"kind": 1, "falseBreakRate": 0.5, "falseSurvivalRate": 0.5}}),
            "CONFLICTING_FIELDS",
            "noise.false_break_rate",
        ),
        (
            json!({"noise": {"kind": 2, "falseBreakRate": 0}}),
            "CONFLICTING_FIELDS",
            "noise.false_break_rate",
        ),
        (json!({"noise": {"kind": 2}, "history": long}), "LIMIT_EXCEEDED", "history"),
    ] {
        let status = client.status_of("EggDrop/PlanSearch", &request).await;
        let violations = status.get_details_bad_request().unwrap().field_violations;
        assert_eq!((reason(&status).as_str(), violations[0].field.as_str()), (expected, field));
        assert!(expected != "CONTRADICTORY_HISTORY" || status.message().contains("noise"));
    }
}
