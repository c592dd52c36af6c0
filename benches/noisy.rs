//! The noisy search on simulated tests, beside git_bayesect. Every run is seeded.

mod common;
#[allow(dead_code)]
#[path = "../tests/it/support/noisy.rs"]
mod noisy;

use std::process::Command;

use common::{ratio, row, seconds, table, time};
use eggladder::solver::eggs::Observation;
use eggladder::solver::threshold::NoiseKind::{Flaky, Gradual};
use eggladder::solver::threshold::Problem;
use noisy::{Score, World, outcome, problem, score, search, with_eggs, with_rates};

/// The floors and the two rates. The first six are those of `tests/data/reference.json`.
const FLAKY: [(u64, f64, f64); 12] = [
    (128, 0.2, 0.2),
    (1_024, 0.0, 0.0),
    (1_024, 0.05, 0.05),
    (1_024, 0.1, 0.1),
    (1_024, 0.0, 0.5),
    (1_024, 0.0, 0.9),
    (16, 0.1, 0.1),
    (500, 0.3, 0.0),
    (5_000, 0.03, 0.25),
    (256, 0.3, 0.3),
    (500, 0.1, 0.5),
    (64, 0.02, 0.7),
];

fn main() {
    flaky();
    gradual();
    capped();
    no_threshold();
    cost_of_a_step();
}

fn percent(share: f64) -> String {
    format!("{:.1}%", 100.0 * share)
}

/// "Mean probes (the share right)".
fn cell(score: &Score) -> String {
    format!("{:.1} ({})", score.drops, percent(score.right))
}

/// Its mean probes, its share right, and its seconds a step.
fn bayesect(floors: u64, false_break: f64, false_survival: f64, runs: u32) -> [f64; 3] {
    let args =
        [floors.to_string(), false_break.to_string(), false_survival.to_string(), runs.to_string()];
    let output =
        Command::new("python3").arg("benches/peers/with_bayesect.py").args(args).output().unwrap();
    serde_json::from_slice(&output.stdout).expect("git_bayesect answers; scripts/bench installs it")
}

/// Fano's bound on the mean drops that are right 95% of the time.
fn lower_bound(floors: u64, false_break: f64, false_survival: f64) -> f64 {
    let entropy = |p: f64| {
        [p, 1.0 - p].map(|p| if p > 0.0 { -p * p.log2() } else { 0.0 }).iter().sum::<f64>()
    };
    let information = |above: f64| {
        let noise = above * entropy(false_survival) + (1.0 - above) * entropy(false_break);
        entropy(above * (1.0 - false_survival) + (1.0 - above) * false_break) - noise
    };
    let capacity = (1..1_000).map(|part| information(f64::from(part) / 1e3)).fold(0.0, f64::max);
    ((floors as f64).log2() - entropy(0.05) - 0.05 * (floors as f64 - 1.0).log2()) / capacity
}

fn flaky() {
    table(
        "Flaky",
        "Floors | False breaks | False survivals | Rates learnt | git_bayesect | Rates given | Against the bound",
    );
    let mut logs = Vec::new();
    for (floors, false_break, false_survival) in FLAKY {
        let (learnt, world) =
            (problem(Flaky, floors, 0), World::Flaky(false_break, false_survival));
        let [learnt, given] = [learnt, with_rates(learnt, false_break, false_survival)]
            .map(|problem| score(&problem, world, floors, 2_000));
        let [drops, right, _] = bayesect(floors, false_break, false_survival, 300);
        logs.push((learnt.drops / drops).ln());
        let bound = lower_bound(floors, false_break, false_survival);
        row(&[
            &floors.to_string(),
            &false_break.to_string(),
            &false_survival.to_string(),
            &cell(&learnt),
            &cell(&Score { drops, right, ..Score::default() }),
            &cell(&given),
            &ratio(given.drops / bound),
        ]);
    }
    let mean = |logs: &[f64]| ratio((logs.iter().sum::<f64>() / logs.len() as f64).exp());
    println!(
        "\nProbes against git_bayesect, as a geometric mean: {} on the first six, {} on all",
        mean(&logs[..6]),
        mean(&logs)
    );
}

fn gradual() {
    use World::{Logistic, Lopsided, Ramp};
    table("Gradual, 200 floors, tolerance 10", "Curve | Probes (right)");
    for world in [
        Logistic(3.0, 0.0),
        Logistic(3.0, 0.03),
        Logistic(0.5, 0.0),
        Logistic(8.0, 0.0),
        Ramp(20.0),
        Ramp(50.0),
        Lopsided(1.0, 6.0),
        Lopsided(8.0, 2.0),
    ] {
        row(&[&format!("{world:?}"), &cell(&score(&problem(Gradual, 200, 10), world, 200, 1_000))]);
    }
    let mistaken = score(&problem(Flaky, 200, 10), Logistic(8.0, 0.0), 200, 1_000);
    row(&["Logistic(8.0, 0.0), taken for flaky", &cell(&mistaken)]);
}

fn capped() {
    table(
        "A cap on eggs: the share concluded; probes (right)",
        "Noise | 4 eggs | 8 eggs | 16 eggs",
    );
    let (learnt, world) = (problem(Flaky, 1_024, 0), World::Flaky(0.0, 0.5));
    for (name, problem, world) in [
        ("Flaky, rates given", with_rates(learnt, 0.0, 0.5), world),
        ("Flaky, rates learnt", learnt, world),
        ("Gradual", problem(Gradual, 200, 10), World::Logistic(3.0, 0.0)),
    ] {
        let [few, some, many] = [4, 8, 16].map(|eggs| {
            let score = score(&with_eggs(problem, eggs), world, problem.floors.unwrap(), 1_000);
            format!("{}; {}", percent(score.concluded), cell(&score))
        });
        row(&[name, &few, &some, &many]);
    }
}

fn no_threshold() {
    table(
        "No threshold",
        "Noise | Probes if all pass | If all fail | If pure chance | Called chance",
    );
    for (name, problem) in
        [("Flaky", problem(Flaky, 1_024, 0)), ("Gradual", problem(Gradual, 200, 10))]
    {
        let [passing, failing] = [false, true]
            .map(|breaks| search(&problem, |_| outcome(breaks)).history.len().to_string());
        let chance = score(&problem, World::Flaky(0.5, 0.5), 2, 300);
        row(&[name, &passing, &failing, &format!("{:.0}", chance.drops), &percent(chance.random)]);
    }
}

/// The first 100 drops of a search that is too hard to end sooner.
fn hundred_drops(problem: &Problem, world: World) -> Vec<Observation> {
    let attempt = |seed| {
        let mut random = fastrand::Rng::with_seed(seed);
        let critical = problem.floors.unwrap() / 3;
        search(problem, |floor| outcome(random.f64() < world.break_chance(floor, critical))).history
    };
    (0..100).map(attempt).find(|history| history.len() > 100).expect("a long search")[..100]
        .to_vec()
}

fn cost_of_a_step() {
    table("A step after 100 probes", "Planner | 1,024 floors | 2^40 floors");
    for (name, kind, world) in [
        ("Flaky", Flaky, World::Flaky(0.27, 0.27)),
        ("Gradual", Gradual, World::Logistic(3.0, 0.0)),
    ] {
        let [small, huge] = [1_024, 1 << 40].map(|floors| {
            let problem = problem(kind, floors, 0);
            let history = hundred_drops(&problem, world);
            seconds(time(|| problem.plan(&history)))
        });
        row(&[name, &small, &huge]);
    }
    row(&["git_bayesect", &seconds(bayesect(1_024, 0.27, 0.27, 1)[2]), ""]);
}
