//! `NextDrop` and `Strategy`, against a model that tries every drop.

use std::collections::HashMap;

use eggladder::v1::*;
use proptest::prelude::*;

use crate::support::server::TestServer;
use crate::support::{msg, samples};

/// The least worst-case cost, and the highest first drop that reaches it.
struct BruteForce {
    costs: Costs,
    known: HashMap<(i32, i64), (i64, i64)>,
}

impl BruteForce {
    fn new(survived: i64, broken: i64) -> Self {
        Self { costs: Costs { survived, broken }, known: HashMap::new() }
    }

    fn best(&mut self, eggs: i32, floors: i64) -> (i64, i64) {
        if floors == 0 || eggs == 0 {
            return (if floors == 0 { 0 } else { i64::MAX / 2 }, 0);
        }
        if !self.known.contains_key(&(eggs, floors)) {
            let best = (1..=floors)
                .rev()
                .map(|floor| (self.cost_from(eggs, floors, floor), floor))
                .min_by_key(|pair| pair.0)
                .unwrap();
            self.known.insert((eggs, floors), best);
        }
        self.known[&(eggs, floors)]
    }

    fn cost_from(&mut self, eggs: i32, floors: i64, floor: i64) -> i64 {
        (self.costs.broken + self.best(eggs - 1, floor - 1).0)
            .max(self.costs.survived + self.best(eggs, floors - floor).0)
    }
}

fn seen(floor: i64, critical: i64) -> Observation {
    Observation {
        floor,
        outcome: if floor > critical { Outcome::Broken } else { Outcome::Survived }.into(),
    }
}

async fn next(server: &TestServer, request: &NextDropRequest) -> NextDropResponse {
    server.eggs().next_drop(request.clone()).await.unwrap().into_inner()
}

#[tokio::test]
async fn following_it_finds_every_floor_within_the_optimum_and_strategy_is_the_same_tree() {
    let server = TestServer::start().await;
    for (survived, broken) in
        (1..=4).flat_map(|a| (1..=4).map(move |b| (a, b))).chain([(1, 1_000_000), (1_000_000, 1)])
    {
        let mut model = BruteForce::new(survived, broken);
        for (eggs, floors) in (1..=4).flat_map(|eggs| (0..=13).map(move |floors| (eggs, floors))) {
            let (optimum, highest) = model.best(eggs, floors);
            let costs = Some(model.costs);
            let tree = server
                .eggs()
                .strategy(StrategyRequest { eggs, floors: Some(floors), costs })
                .await
                .unwrap()
                .into_inner();
            let by_average = eggladder::solver::eggs::min_drops(
                (eggs as u32).try_into().unwrap(),
                floors as u64,
            )
            .first;
            assert_eq!(
                tree.first_drop,
                by_average.map(|first| if survived == broken {
                    first.floor as i64
                } else {
                    highest
                })
            );
            assert_eq!(tree.worst_case_cost, Some(optimum));
            assert!(tree.drops.iter().map(|decision| decision.floor).eq(1..=floors));

            for critical in 0..=floors {
                let mut request =
                    NextDropRequest { eggs, floors: Some(floors), costs, history: Vec::new() };
                let (mut planned, mut spent) = (tree.first_drop, 0);
                let last = loop {
                    let step = next(&server, &request).await;
                    assert_eq!(step.floor, planned, "{request:?}");
                    assert!(spent + step.worst_case_cost() <= optimum, "{request:?}");
                    let Some(floor) = step.floor else { break step };
                    let decision = tree.drops[floor as usize - 1];
                    (planned, spent) = if floor > critical {
                        (decision.if_broken, spent + broken)
                    } else {
                        (decision.if_survived, spent + survived)
                    };
                    request.history.push(seen(floor, critical));
                };
                assert_eq!(
                    (last.state(), last.critical_floor),
                    (State::Found, Some(msg!("low": critical, "high": critical)))
                );
            }
        }
    }
}

#[tokio::test]
async fn any_history_gets_the_optimal_step_among_testable_floors() {
    let server = TestServer::start().await;
    let cases = (1..150i64).prop_flat_map(|floors| {
        let history = prop::collection::vec((1..=floors, prop::bool::weighted(0.75)), 0..12);
        (Just(floors), 0..=floors, history, 0..8i32, 1..40i64, 1..40i64)
    });
    let mut states = std::collections::HashSet::new();
    for (floors, critical, drops, spare_eggs, survived, broken) in samples(1_500, cases) {
        let entry = |&(floor, skip): &(i64, bool)| {
            if skip {
                Observation { floor, outcome: Outcome::Skipped.into() }
            } else {
                seen(floor, critical)
            }
        };
        let history: Vec<_> = drops.iter().map(entry).collect();
        let floors_of = |outcome| {
            history.iter().filter(move |entry| entry.outcome() == outcome).map(|entry| entry.floor)
        };
        let eggs = (floors_of(Outcome::Broken).count() as i32 + spare_eggs).max(1);
        let left = eggs - floors_of(Outcome::Broken).count() as i32;
        let low = floors_of(Outcome::Survived).max().unwrap_or(0);
        let high = floors_of(Outcome::Broken).min().map_or(floors, |floor| floor - 1);
        let testable: Vec<_> = (low + 1..=high)
            .filter(|&floor| floors_of(Outcome::Skipped).all(|skip| skip != floor))
            .collect();

        let mut model = BruteForce::new(survived, broken);
        let request = NextDropRequest {
            eggs,
            floors: Some(floors),
            costs: Some(model.costs),
            history: history.clone(),
        };
        let step = next(&server, &request).await;
        let stops = [
            (low == high, State::Found),
            (left == 0, State::OutOfEggs),
            (testable.is_empty(), State::OnlySkippedLeft),
        ];
        let state = stops.iter().find(|stop| stop.0).map_or(State::Searching, |stop| stop.1);
        states.insert(state);
        assert_eq!((step.state(), step.eggs_left), (state, Some(left)), "{request:?}");
        assert_eq!(step.critical_floor, Some(msg!("low": low, "high": high)));
        if state != State::Searching {
            assert_eq!((step.floor, step.worst_case_cost), (None, Some(0)));
            continue;
        }
        let (optimum, highest) = model.best(left, testable.len() as i64);
        let rank =
            testable.iter().position(|&floor| floor == step.floor()).expect("a testable floor")
                as i64
                + 1;
        assert_eq!(
            (step.worst_case_cost(), model.cost_from(left, testable.len() as i64, rank)),
            (optimum, optimum),
            "{request:?}"
        );
        assert!(survived == broken || rank == highest, "{request:?}");
    }
    assert_eq!(states.len(), 4);
}

#[tokio::test]
async fn the_tallest_building_matches_the_recurrence_over_budgets() {
    let server = TestServer::start().await;
    for (eggs, survived, broken) in [(12, 1, 7), (40, 3, 2), (64, 1, 2), (700, 40, 1), (30, 5, 90)]
    {
        // Entry [budget][eggs] is how many values of C can be told apart.
        let mut reach: Vec<Vec<u128>> = Vec::new();
        while reach.last().is_none_or(|row| row[eggs] <= i64::MAX as u128) {
            let budget = reach.len();
            let cell = |eggs| {
                if eggs == 0 || budget < broken.max(survived) {
                    1
                } else {
                    reach[budget - broken][eggs - 1] + reach[budget - survived][eggs]
                }
            };
            reach.push((0..=eggs).map(cell).collect());
        }
        let step = next(&server, &msg!("eggs": eggs, "floors": i64::MAX, "costs": {"survived": survived, "broken": broken})).await;
        let budget = reach.len() - 1;
        assert_eq!(
            (step.worst_case_cost() as usize, step.floor() as u128),
            (budget, reach[budget - broken][eggs - 1])
        );
    }
    let climb = next(&server, &msg!("eggs": 1, "floors": i64::MAX)).await;
    assert_eq!((climb.floor, climb.worst_case_cost), (Some(1), Some(i64::MAX)));
}

#[tokio::test]
async fn the_limits_work() {
    let server = TestServer::start().await;
    for (eggs, survived, broken, cost) in [(1, 1, 1, 100_000), (i32::MAX, 1_000_000, 1, 1_099_999)]
    {
        let request: StrategyRequest = msg!("eggs": eggs, "floors": 100_000, "costs": {"survived": survived, "broken": broken});
        let tree = server.eggs().strategy(request).await.unwrap().into_inner();
        assert_eq!((tree.drops.len(), tree.worst_case_cost()), (100_000, cost));
    }
    let mut request: NextDropRequest = msg!("eggs": 1, "floors": 200_000);
    request.history = (1..=100_000)
        .rev()
        .map(|floor| Observation { floor, outcome: Outcome::Skipped.into() })
        .collect();
    assert_eq!(next(&server, &request).await.floor, Some(100_001));
}
