//! The checked search on simulated tests, with no flag about noise. Name parts to run only those.
//!
//! `MEASUREMENTS` may name a folder with `cpython_pyperformance.csv` and `mozilla_talos.csv`, for the part `real`.

mod common;
#[allow(dead_code)]
#[path = "../tests/it/support/searches.rs"]
mod searches;
#[allow(dead_code)]
#[path = "../tests/it/support/worlds.rs"]
mod worlds;

use std::process::Command;

use common::trials::{FIRST_SEED, percent, run_parts};
use common::{ratio, row, seconds, table, time};
use eggladder::search::{Baseline, Direction, Question, Search};
use fastrand::Rng;
use searches::{ask, believed, measured, normal, up_to, verdict};
use worlds::{
    Kind, LINE, PLATEAU, QUEUE, S_CURVE, SCATTERS, SQUARE, Scatter, Score, bursts, flaky, gradual,
    limit, logistic, plain, rises, shaped, shifting, steps, with_precision,
};

const COLUMNS: &str = "Test | Runs | Probes | Right | Wrong";

fn mean(runs: u64, trial: impl FnMut(&mut Rng) -> Score) -> Score {
    Score::mean(FIRST_SEED..FIRST_SEED + runs, trial)
}

fn cells(score: Score) -> String {
    format!("{:.1} | {} | {}", score.probes, percent(score.right), percent(score.wrong))
}

fn score(name: &str, runs: u64, trial: impl FnMut(&mut Rng) -> Score) {
    row(&[name, &runs.to_string(), &cells(mean(runs, trial))]);
}

fn sharp() {
    const RUNS: u64 = 200;
    table(
        "Passes and failures on 1,024 values",
        "False failures, false passes | Probes | Right | Wrong | Bisection: probes, wrong | git_bayesect: probes, wrong",
    );
    for rates in [[0.0, 0.0], [0.05, 0.05], [0.1, 0.1], [0.0, 0.5]] {
        let [ours, plain] = [up_to(1_024), believed(up_to(1_024))]
            .map(|it| mean(RUNS, |random| flaky(&it, 1_024, rates, random)));
        let peer = Command::new("python3")
            .args(["benches/peers/with_bayesect.py", "1024"])
            .args([rates[0], rates[1], RUNS as f64, 0.95].map(|it| it.to_string()))
            .output();
        let (scores, _): (Vec<[f64; 2]>, f64) =
            serde_json::from_slice(&peer.unwrap().stdout).expect("run this with scripts/bench");
        let pair = |probes: f64, wrong| format!("{probes:.1}, {}", percent(wrong));
        row(&[
            &format!("{}, {}", rates[0], rates[1]),
            &cells(ours),
            &pair(plain.probes, plain.wrong),
            &pair(scores[0][0], (1.0 - scores[0][1]).abs()),
        ]);
    }
}

fn curves() {
    table("Gradual failures on 200 values, to a precision of 11", COLUMNS);
    let question = with_precision(200, 11);
    for scale in [0.5, 3.0, 8.0] {
        let runs = if scale > 5.0 { 30 } else { 100 };
        score(&format!("Logistic, scale {scale}"), runs, |random| {
            gradual(&question, |it| logistic(it / scale), random)
        });
    }
    score("A ramp of 20", 100, |random| {
        gradual(&question, |it| (0.5 + it / 20.0).clamp(0.0, 1.0), random)
    });
    score("Lopsided, scales 8 and 2", 60, |random| {
        gradual(&question, |it| logistic(it / if it < 0.0 { 8.0 } else { 2.0 }), random)
    });
    score("An overload spoils the next probe; 1,000 values, to one", 60, worlds::spoilt);
}

fn limits() {
    table("A limit on 200 values, to a precision of 6", COLUMNS);
    let question = with_precision(200, 6);
    for (name, curve, scatter, runs) in [
        ("A queue", QUEUE, 0.05, 100),
        ("A queue", QUEUE, 0.15, 60),
        ("A queue", QUEUE, 0.3, 20),
        ("A line", LINE, 0.05, 20),
        ("Flat and then steep", PLATEAU, 0.03, 60),
        ("An S-curve", S_CURVE, 0.1, 40),
    ] {
        let name = format!("{name}, {}% scatter", 100.0 * scatter);
        score(&name, runs, |random| limit(&question, curve, plain(scatter, random), random));
    }
    score("A queue, bursts", 100, |random| limit(&question, QUEUE, bursts(random), random));
    score("A line, 9% scatter, no precision", 100, |random| {
        limit(&up_to(200), (|x| x, 50, 150), plain(0.09, random), random)
    });

    table("A prediction within 10%, in 3% scatter. The rest have a failure", COLUMNS);
    for (name, curve) in [
        ("A line", LINE),
        ("A square", SQUARE),
        ("A queue", QUEUE),
        ("Flat and then steep", PLATEAU),
    ] {
        score(name, 200, |random| worlds::prediction(curve, plain(0.03, random), random));
    }
}

const SHIFT_COLUMNS: &str =
    "Scatter | A rise: probes | Right | Wrong | None: probes | Right | Wrong";

fn shift_row(name: &str, scatter: impl Fn(&mut Rng) -> Scatter) {
    let mut question = shifting(256, Some(Direction::Up));
    question.parallel = if name.contains("slots") { 2 } else { 1 };
    let [rise, none] = [1, 0].map(|count| {
        mean(100, |random| rises(&question, 256, count, 1.1, scatter(random), random))
    });
    row(&[name, &cells(rise), &cells(none)]);
}

fn shifts() {
    table("A rise of 10% on 256 values, or none", SHIFT_COLUMNS);
    SCATTERS.into_iter().for_each(|(name, kind)| shift_row(name, kind));
    table("Several steps", COLUMNS);
    let question = shifting(256, Some(Direction::Up));
    score("Three rises of 10%, in 3% scatter", 40, |random| {
        rises(&question, 256, 3, 1.1, plain(0.03, random), random)
    });
}

/// Kinds of noise that were written after the constants were set.
fn unseen() {
    let kinds: [(&str, Kind); 4] = [
        ("A slow tail", |random| {
            shaped(random, |_, random| 1.0 - 0.04 * (1.0 - random.f64()).ln())
        }),
        ("One in ten up to 5x", |random| {
            shaped(
                random,
                |_, random| if random.u8(..10) == 0 { 1.0 + 4.0 * random.f64() } else { 1.0 },
            )
        }),
        ("A wave of 5%, every 12 probes", |random| {
            shaped(random, |count, _| 1.0 + 0.05 * (count as f64 * 0.52).sin())
        }),
        ("A random walk of 1% a probe", |random| {
            let mut level = 1.0;
            shaped(random, move |_, random| {
                level *= (0.01 * normal(random)).exp();
                level
            })
        }),
    ];
    table("Unseen noise: a rise of 10% on 256 values, or none", SHIFT_COLUMNS);
    kinds.into_iter().for_each(|(name, kind)| shift_row(name, kind));

    table("Unseen noise: other searches", COLUMNS);
    for (name, kind) in kinds {
        score(&format!("A queue's limit; {name}"), 60, |random| {
            limit(&with_precision(200, 6), QUEUE, kind(random), random)
        });
    }
    score("Outages fail 4 probes in a row, from 3% of them", 100, |random| {
        let (truth, mut left) = (random.u64(1..1_024), 0u32);
        let ended = ask(&up_to(1_024), |value| {
            left = if random.f64() < 0.03 { 4 } else { left.saturating_sub(1) };
            verdict(value > truth || left > 0)
        });
        Score::new(&ended, ended.holds(truth))
    });
    score("Rates drawn up to 15% and 40%, on 16 to 5,000 values", 100, |random| {
        let top = random.u64(16..5_000);
        flaky(&up_to(top), top, [0.15 * random.f64(), 0.4 * random.f64()], random)
    });
}

/// Other people's timings, each played from a random start.
fn real() {
    let Ok(folder) = std::env::var("MEASUREMENTS") else {
        return println!("\nSet MEASUREMENTS for the rows on real timings.");
    };
    let read = |name| std::fs::read_to_string(format!("{folder}/{name}.csv")).unwrap();
    let series = |text: String| -> Vec<(String, Vec<f64>)> {
        let numbers = |line: &str| {
            line.rsplit(',').next().unwrap().split(' ').map(|it| it.parse().unwrap()).collect()
        };
        text.lines()
            .skip(1)
            .map(|line| (line.split(',').next().unwrap().into(), numbers(line)))
            .collect()
    };
    let [python, talos] = ["cpython_pyperformance", "mozilla_talos"].map(|name| series(read(name)));
    let named = |rows: &[(String, Vec<f64>)], name: &str| -> Vec<Vec<f64>> {
        rows.iter().filter(|row| row.0 == name).map(|row| row.1.clone()).collect()
    };
    let replay = |numbers: &[f64], random: &mut Rng| -> Scatter {
        let mut numbers =
            Vec::from(numbers).into_iter().cycle().skip(random.usize(..numbers.len()));
        Box::new(move || numbers.next().unwrap())
    };
    table("Real noise: a rise of 10% on 256 values, or none", SHIFT_COLUMNS);
    shift_row("CPython", |random| replay(&python[random.usize(..python.len())].1, random));
    shift_row("Talos, quiet", |random| replay(&named(&talos, "runs1").concat()[..110], random));
    shift_row("Talos, two modes", |random| replay(&named(&talos, "runs5").concat(), random));

    table(
        "CPython's 39 commits, with a least change of 10%. Right is every step of over 10%",
        "Benchmark | Probes | Right | Other steps listed",
    );
    let mut question = shifting(39, None);
    question.shift.iter_mut().for_each(|shift| shift.least_change = 0.1);
    for (name, truth) in [
        ("pickle", &[18, 31][..]),
        ("call_method", &[35]),
        ("float", &[25]),
        ("chaos", &[25]),
        ("telco", &[36]),
    ] {
        let score = mean(30, |random| {
            let mut commits: Vec<Scatter> =
                named(&python, name).iter().map(|it| replay(it, random)).collect();
            let ended = ask(&question, |value| measured(commits[value as usize - 1]()));
            let others = steps(&ended).iter().filter(|step| !truth.contains(step)).count();
            Score {
                wrong: others as f64,
                ..Score::new(&ended, truth.iter().all(|step| steps(&ended).contains(step)))
            }
        });
        row(&[
            name,
            &format!("{:.1}", score.probes),
            &percent(score.right),
            &format!("{:.1}", score.wrong),
        ]);
    }
}

/// A first night sets the baseline, and a second is judged against it with a tolerance of 10%.
fn gate() {
    table(
        "Nights of a gate: a latency that grows as a square, near a load of 100",
        "Scatter | Precision | Real loss | Probes | Regressed | Undecided",
    );
    for ((scatter, precision), loss) in
        [(0.03, ""), (0.1, ""), (0.1, "5%")].into_iter().flat_map(|it| [(it, 0.0), (it, 0.2)])
    {
        let score = mean(if precision.is_empty() { 60 } else { 20 }, |random| {
            let mut question = worlds::limited(up_to(200), 1.0, false);
            question.precision = Some(precision.into()).filter(|_| !precision.is_empty());
            let capacity = 90.0 + 20.0 * random.f64();
            let mut scatter = plain(scatter, random);
            let mut night = |question: &Question, capacity: f64| {
                ask(question, |load| measured((load as f64 / capacity).powi(2) * scatter()))
            };
            let mut baseline = Baseline::new(night(&question, capacity).answer.last_pass.unwrap());
            baseline.tolerance = Some("10%".into());
            question.baseline = Some(baseline);
            let ended = night(&question, capacity * (1.0 - loss));
            let regressed = ended.answer.regressed;
            Score {
                probes: ended.probes.len() as f64,
                right: f64::from(regressed == Some(true)),
                wrong: f64::from(regressed.is_none()),
            }
        });
        row(&[&percent(scatter), precision, &percent(loss), &cells(score)]);
    }
}

fn setup() {
    table(
        "A build that costs 20 probes, on 1,000 values: the total cost",
        "Test | With the cost | Right | Without it | Against that",
    );
    for (name, rise, scatter) in [
        ("A rise of 8% in 5%", 1.08, 0.05),
        ("A rise of 10% in 3%", 1.1, 0.03),
        ("20% of outcomes wrong", 1.0, 0.0),
    ] {
        let [with, without] = [Some(20.0), None].map(|cost| {
            let mut question =
                if rise > 1.0 { shifting(1_000, Some(Direction::Up)) } else { up_to(1_000) };
            question.setup_cost = cost;
            mean(30, |random| {
                let truth = random.u64(1..1_000);
                let ended = ask(&question, |value| match rise > 1.0 {
                    true => measured(
                        if value > truth { rise } else { 1.0 } * (scatter * normal(random)).exp(),
                    ),
                    false => verdict((value > truth) != (random.f64() < 0.2)),
                });
                let builds = ended.probes.chunk_by(|a, b| a.value == b.value).count();
                let score =
                    Score::new(&ended, ended.answer.first_fail == Some((truth + 1).to_string()));
                Score { probes: score.probes + 20.0 * builds as f64, ..score }
            })
        });
        row(&[
            name,
            &format!("{:.0}", with.probes),
            &percent(with.right),
            &format!("{:.0}", without.probes),
            &ratio(with.probes / without.probes),
        ]);
    }
}

fn step() {
    table("One step after 100 probes", "Search | Time");
    for (name, mut question, top) in [
        ("Passes and failures, 1,024 values", up_to(1_024), 1_024),
        ("The same, 2^40 values", up_to(1 << 40), 1 << 40),
        ("A shift, 1,024 values", shifting(1_024, None), 1_024u64),
    ] {
        question.max_probes = 100.try_into().ok();
        let mut random = Rng::with_seed(FIRST_SEED);
        let ended = ask(&question, |value| match question.shift {
            Some(_) => measured(
                if value > top / 3 { 1.1 } else { 1.0 } * (0.15 * normal(&mut random)).exp(),
            ),
            None => verdict((value > top / 3) != (random.f64() < 0.3)),
        });
        assert_eq!(ended.probes.len(), 100);
        question.max_probes = None;
        let search = Search::new(question).unwrap();
        row(&[name, &seconds(time(|| search.answer(&ended.probes).unwrap()))]);
    }
}

fn main() {
    run_parts(&[
        ("sharp", sharp),
        ("curves", curves),
        ("limits", limits),
        ("shifts", shifts),
        ("unseen", unseen),
        ("real", real),
        ("gate", gate),
        ("setup", setup),
        ("step", step),
    ]);
}
