//! Searches on numbers, beside the search that cuts each number to a pass or a failure. Every run is seeded.

mod common;
#[allow(dead_code)]
#[path = "../tests/it/support/searches.rs"]
mod searches;

use common::trials::{cell, means, percent, run_parts};
use common::{ratio, row, table};
use eggladder::search::{Limit, Outcome, Question, Reason, Shift, Status};
use eggladder::solver::threshold::NoiseKind::{Auto, Flaky, Gradual};
use fastrand::Rng;
use searches::{Ended, ask, measured, noisy, scattered, up_to, verdict, whole};

const VALUES: u64 = 4_096;

/// A number that rises with a load from 0 to 1.
type Curve = fn(f64) -> f64;

const LINE: Curve = |load| 20.0 + 300.0 * load;
const SQUARE: Curve = |load| 20.0 + 300.0 * load * load;
const QUEUE: Curve = |load| 1.0 / (1.0 - 0.99 * load);

fn main() {
    run_parts(&[
        ("repeatable", repeatable),
        ("misleading", misleading),
        ("predict", predict),
        ("limit", noisy_limit),
        ("shift", shift),
        ("rounded", rounded),
        ("drawn", drawn),
        ("none", no_shift),
        ("setup", setup),
    ]);
}

fn with_limit(mut question: Question, limit: f64) -> Question {
    question.limit = Some(Limit::at_most(limit));
    question
}

fn with_shift(values: u64) -> Question {
    let mut question = up_to(values);
    question.shift = Some(Shift::default());
    question
}

fn repeatable() {
    table(
        "A number that repeats, on 4,096 values",
        "Curve | Probes | Failures | The most probes | Pass or fail: probes | Failures",
    );
    let curves: [(&str, Curve); 7] = [
        ("A line", LINE),
        ("A square", SQUARE),
        ("Stairs of 4 values", |load| LINE((load * 1_024.0).floor() / 1_024.0)),
        ("Stairs of 64 values", |load| LINE((load * 64.0).floor() / 64.0)),
        ("A queue", QUEUE),
        ("A square root", f64::sqrt),
        ("An exponential", |load| (8.0 * load).exp()),
    ];
    for (name, curve) in curves {
        let number = |value: u64| curve(value as f64 / VALUES as f64);
        let mut most = 0;
        let [probes, failures, plain_probes, plain_failures] = means(1_000, |random| {
            let limit = curve((1.0 + random.f64() * (VALUES - 2) as f64) / VALUES as f64)
                * (1.0 + 1e-7 * random.f64());
            let guided = ask(&with_limit(up_to(VALUES), limit), |value| measured(number(value)));
            let plain = ask(&up_to(VALUES), |value| verdict(number(value) > limit));
            assert_eq!(guided.answer.last_pass, plain.answer.last_pass);
            most = most.max(guided.probes.len());
            let failures = [&guided, &plain].map(|ended| f64::from(ended.answer.failures));
            [guided.probes.len() as f64, failures[0], plain.probes.len() as f64, failures[1]]
        });
        let [a, b, c, d] =
            [probes, failures, plain_probes, plain_failures].map(|it| format!("{it:.1}"));
        row(&[name, &a, &b, &most.to_string(), &c, &d]);
    }
}

fn misleading() {
    table("A number that misleads, on 4,096 values", "Curve | Probes | Failures | The most probes");
    let curves: [(&str, Test<'_>); 3] = [
        ("Flat, and then a cliff", &|value, truth, _| {
            measured(if value > truth { 1e9 } else { 0.5 })
        }),
        ("A crash, far short of the limit", &|value, truth, _| {
            if value > truth { Outcome::Fail } else { measured(value as f64 / 1e5) }
        }),
        ("Wild numbers on each side", &|value, truth, random| {
            measured(if value > truth { 2.0 + 1e6 * random.f64() } else { random.f64() })
        }),
    ];
    for (name, test) in curves {
        let mut most = 0;
        let [probes, failures] = means(1_000, |random| {
            let truth = random.u64(1..VALUES);
            let ended = ask(&with_limit(up_to(VALUES), 1.0), |value| test(value, truth, random));
            assert_eq!(whole(&ended.answer.last_pass), Some(truth));
            most = most.max(ended.probes.len());
            [ended.probes.len() as f64, ended.answer.failures.into()]
        });
        row(&[name, &format!("{probes:.1}"), &format!("{failures:.1}"), &most.to_string()]);
    }
}

fn predict() {
    table(
        "Predicting, on 4,096 values",
        "Curve | Scatter | Probes | With a failure | Within 2% | Within 10%",
    );
    for (name, curve, scatter) in [
        ("A line", LINE, 0.0),
        ("A square", SQUARE, 0.0),
        ("A queue", QUEUE, 0.0),
        ("A line", LINE, 0.02),
        ("A square", SQUARE, 0.02),
        ("A queue", QUEUE, 0.02),
    ] {
        let [probes, failed, near, roughly] =
            means(if scatter > 0.0 { 100 } else { 1_000 }, |random| {
                let truth = random.u64(100..VALUES);
                let number = |value: f64| curve(value / VALUES as f64);
                let base = if scatter > 0.0 { noisy(Auto, VALUES, 1) } else { up_to(VALUES) };
                let mut question = with_limit(base, number(truth as f64 + 0.5));
                question.limit.as_mut().unwrap().predict = true;
                let ended = ask(&question, |value| {
                    measured(scattered(number(value as f64), scatter, 0.0, random))
                });
                let answer =
                    whole(&ended.answer.likeliest).or(whole(&ended.answer.last_pass)).unwrap_or(0);
                let [near, roughly] =
                    [0.02, 0.1].map(|share| answer.abs_diff(truth) as f64 <= share * truth as f64);
                let has_failed = ended.answer.failures > 0;
                [ended.probes.len() as f64, has_failed.into(), near.into(), roughly.into()]
            });
        let [scatter, failed, near, roughly] = [scatter, failed, near, roughly].map(percent);
        row(&[name, &scatter, &format!("{probes:.1}"), &failed, &near, &roughly]);
    }
}

/// The mean probes, and the share of searches that concluded with the truth between their two sides.
fn score(runs: u64, mut trial: impl FnMut(&mut Rng) -> (Ended, u64)) -> [f64; 2] {
    means(runs, |random| {
        let (ended, truth) = trial(random);
        let is_right = ended.has_concluded() && ended.holds(truth);
        [ended.probes.len() as f64, is_right.into()]
    })
}

fn comparison(name: &str, [plain, wild, cut]: [[f64; 2]; 3]) {
    let [numbers, outliers, signs] = [plain, wild, cut].map(|[probes, right]| cell(probes, right));
    row(&[name, &numbers, &outliers, &signs, &ratio(plain[0] / cut[0])]);
}

fn noisy_limit() {
    table(
        "A noisy number: 200 values, precision 6",
        "Curve, scatter, the truth | Numbers | With 5% outliers | Cut, as gradual | Against that",
    );
    // This queue is full at 210, so the delay grows twentyfold over the range.
    let queue: Curve = |load| 1.0 / (1.0 - load / 1.05);
    let s_curve: Curve = |load| 1.0 + 9.0 / (1.0 + (12.0 * (0.7 - load)).exp());
    for (name, curve, scatter, lowest) in [
        ("A queue", queue, 0.05, 170),
        ("A queue", queue, 0.15, 170),
        ("A queue", queue, 0.3, 170),
        ("A line", LINE, 0.05, 170),
        ("Flat, and then steep", |load| 20.0 + 300.0 * load.powi(6), 0.03, 75),
        ("The flat top of an S-curve", s_curve, 0.03, 170),
    ] {
        let trial = |wild_share: f64, is_cut: bool| {
            score(200, |random| {
                let truth = random.u64(lowest..lowest + 25);
                let limit = curve((truth as f64 + 0.5) / 200.0);
                let mut number =
                    |value| scattered(curve(value as f64 / 200.0), scatter, wild_share, random);
                let ended = if is_cut {
                    ask(&noisy(Gradual, 200, 6), |value| verdict(number(value) > limit))
                } else {
                    ask(&with_limit(noisy(Auto, 200, 6), limit), |value| measured(number(value)))
                };
                (ended, truth)
            })
        };
        let name = format!("{name}, {:.0}%, {lowest} to {}", 100.0 * scatter, lowest + 24);
        comparison(&name, [trial(0.0, false), trial(0.05, false), trial(0.0, true)]);
    }
}

/// A number that steps up by `change` after the value `truth`.
fn stepped(value: u64, truth: u64, change: f64) -> f64 {
    if value > truth { 100.0 * (1.0 + change) } else { 100.0 }
}

fn shift() {
    table(
        "A shift",
        "Change, scatter, values | Numbers | With 5% outliers | Best cut, as flaky | Against that",
    );
    for (change, scatter, values) in
        [(0.08, 0.05, 1_000), (0.1, 0.03, 1_000), (0.2, 0.03, 300), (0.06, 0.03, 1_000)]
    {
        let trial = |wild_share: f64, is_cut: bool| {
            score(400, |random| {
                let truth = random.u64(1..values);
                let mut number =
                    |value| scattered(stepped(value, truth, change), scatter, wild_share, random);
                let ended = if is_cut {
                    let cut = 100.0 * (1.0 + change).sqrt();
                    ask(&noisy(Flaky, values, 1), |value| verdict(number(value) > cut))
                } else {
                    ask(&with_shift(values), |value| measured(number(value)))
                };
                (ended, truth)
            })
        };
        let name = format!("{:.0}% in {:.0}% on {values}", 100.0 * change, 100.0 * scatter);
        comparison(&name, [trial(0.0, false), trial(0.05, false), trial(0.0, true)]);
    }
}

fn rounded() {
    table("A shift in whole numbers, on 1,024 values", "Levels | Scatter | Probes (right)");
    for (before, after, scatter) in [
        (104_857.0, 115_343.0, 0.0),
        (10.0, 11.0, 0.0),
        (10.0, 11.0, 0.02),
        (10.0, 11.0, 0.04),
        (10.3, 11.6, 0.03),
        (30.0, 33.0, 0.02),
    ] {
        let [probes, right] = score(400, |random| {
            let truth = random.u64(1..1_024);
            let level = |value| if value > truth { after } else { before };
            let number = |value| measured(scattered(level(value), scatter, 0.0, random).round());
            (ask(&with_shift(1_024), number), truth)
        });
        row(&[&format!("{before} and {after}"), &percent(scatter), &cell(probes, right)]);
    }
}

/// Cases that no constant was tuned on: each run draws its own size, curve and scatter. One run in two
/// has 5% outliers.
fn drawn() {
    fn log_even(low: f64, high: f64, random: &mut Rng) -> f64 {
        low * (high / low).powf(random.f64())
    }
    table("Drawn at random", "Family | Probes (right)");
    let [probes, right] = score(400, |random| {
        let values = log_even(50.0, 5_000.0, random) as u64;
        let truth = random.u64(values / 4..values);
        let power = log_even(1.0, 3.0, random);
        let base = 0.1 * random.f64();
        let curve = |value: f64| base + (value / values as f64).powf(power);
        let scatter = log_even(0.01, 0.1, random);
        let wild_share = if random.bool() { 0.05 } else { 0.0 };
        let question = with_limit(noisy(Auto, values, values / 16), curve(truth as f64 + 0.5));
        let number = |value| measured(scattered(curve(value as f64), scatter, wild_share, random));
        (ask(&question, number), truth)
    });
    row(&["A limit", &cell(probes, right)]);
    let [probes, right] = score(400, |random| {
        let values = log_even(20.0, 5_000.0, random) as u64;
        let truth = random.u64(1..values);
        let change = log_even(0.07, 1.0, random);
        let scatter = change * log_even(0.05, 0.5, random);
        let wild_share = if random.bool() { 0.05 } else { 0.0 };
        let level = |value| stepped(value, truth, change);
        let number = |value| measured(scattered(level(value), scatter, wild_share, random));
        (ask(&with_shift(values), number), truth)
    });
    row(&["A shift", &cell(probes, right)]);
}

fn no_shift() {
    table(
        "No one shift, on 1,000 values",
        "The number | Scatter | Outliers | Probes | Ruled one out | Found a shift | Noted several steps",
    );
    let flat: Curve = |_| 100.0;
    for (name, curve, scatter, wild_share) in [
        ("Flat", flat, 0.0, 0.0),
        ("Flat", flat, 0.03, 0.0),
        ("Flat", flat, 0.05, 0.0),
        ("Flat", flat, 0.03, 0.05),
        ("Two steps of 10%", |load| 100.0 + 10.0 * (3.0 * load - 0.01).floor().max(0.0), 0.01, 0.0),
        ("A drift of 20%", |load| 100.0 + 20.0 * load, 0.01, 0.0),
    ] {
        let [probes, ruled_out, found, noted] = means(200, |random| {
            let number =
                |value| measured(scattered(curve(value as f64 / 1e3), scatter, wild_share, random));
            let ended = ask(&with_shift(1_000), number);
            let [ruled_out, found] =
                [Status::NoShift, Status::Found].map(|it| (ended.answer.status == it).into());
            [ended.probes.len() as f64, ruled_out, found, ended.notes(Reason::SeveralSteps).into()]
        });
        let cells = [scatter, wild_share, ruled_out, found, noted].map(percent);
        row(&[
            name,
            &cells[0],
            &cells[1],
            &format!("{probes:.1}"),
            &cells[2],
            &cells[3],
            &cells[4],
        ]);
    }
}

/// The outcome of a value, given the true last pass.
type Test<'a> = &'a dyn Fn(u64, u64, &mut Rng) -> Outcome;

fn setup() {
    const COST: f64 = 20.0;
    table(
        "A build that costs 20 probes: the total cost (right)",
        "Test | Told the cost | Not told | Against that",
    );
    let shifted = |change: f64, scatter: f64| {
        move |value, truth, random: &mut Rng| {
            measured(scattered(stepped(value, truth, change), scatter, 0.0, random))
        }
    };
    let flaky =
        |value: u64, truth: u64, random: &mut Rng| verdict((value > truth) != (random.f64() < 0.2));
    let tests: [(&str, Question, Test<'_>); 3] = [
        ("A shift of 8% in 5%", with_shift(1_000), &shifted(0.08, 0.05)),
        ("A shift of 10% in 3%", with_shift(1_000), &shifted(0.1, 0.03)),
        ("Flaky, 20% wrong", noisy(Flaky, 1_000, 1), &flaky),
    ];
    for (name, mut question, test) in tests {
        let [told, untold] = [Some(COST), None].map(|cost| {
            question.setup_cost = cost;
            means(200, |random| {
                let truth = random.u64(1..1_000);
                let ended = ask(&question, |value| test(value, truth, random));
                let builds = ended.probes.chunk_by(|a, b| a.value == b.value).count();
                let is_right = ended.has_concluded() && ended.holds(truth);
                [ended.probes.len() as f64 + COST * builds as f64, is_right.into()]
            })
        });
        row(&[
            name,
            &cell(told[0], told[1]),
            &cell(untold[0], untold[1]),
            &ratio(told[0] / untold[0]),
        ]);
    }
}
