//! The noisy search on simulated tests, beside git_bayesect. Every run is seeded.

mod common;
#[allow(dead_code)]
#[path = "../tests/it/support/noisy.rs"]
mod noisy;
#[allow(dead_code)]
#[path = "../tests/it/support/searches.rs"]
mod searches;

use std::num::NonZeroU32;
use std::process::Command;

use common::trials::{cell, geometric_mean, means, percent, run_parts, seeded};
use common::{ratio, row, seconds, table, time};
use eggladder::search::{Candidates, Question, Reason, Search};
use eggladder::solver::threshold::NoiseKind::{self, Auto, Flaky, Gradual};
use fastrand::Rng;
use noisy::World::{self, Logistic, Lopsided, Ramp};
use searches::{Ended, ask, noisy as question, verdict, whole};

/// The values and the two rates. The first six are those of `tests/data/reference.json`.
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
/// Each is searched on 200 values, with the two sides at most 11 apart.
const GRADUAL: [World; 8] = [
    Logistic(3.0, 0.0),
    Logistic(3.0, 0.03),
    Logistic(0.5, 0.0),
    Logistic(8.0, 0.0),
    Ramp(20.0),
    Ramp(50.0),
    Lopsided(1.0, 6.0),
    Lopsided(8.0, 2.0),
];

fn main() {
    run_parts(&[
        ("flaky", flaky),
        ("gradual", gradual),
        ("auto", auto),
        ("drawn", drawn),
        ("bayesect", against_bayesect),
        ("capped", capped),
        ("guess", guess),
        ("safe", safe),
        ("none", no_threshold),
        ("step", cost_of_a_step),
    ]);
}

fn with_rates(mut question: Question, false_fail: f64, false_pass: f64) -> Question {
    let noise = question.noise.as_mut().unwrap();
    noise.false_break_rate = Some(false_fail);
    noise.false_survival_rate = Some(false_pass);
    question
}

fn search(question: &Question, world: World, truth: u64, random: &mut Rng) -> Ended {
    ask(question, |value| verdict(random.f64() < world.break_chance(value, truth)))
}

/// Means over many searches.
#[derive(Clone, Copy)]
struct Score {
    probes: f64,
    /// The share that concluded with the truth between their two sides.
    right: f64,
    /// The share that ended with the truth between their two sides, whether or not they concluded.
    held: f64,
    /// The share that claimed an answer.
    concluded: f64,
    /// The share that claimed a wrong one.
    misled: f64,
}

impl Score {
    /// The true last pass is drawn evenly from 1 to under `below`.
    fn new(question: &Question, world: World, below: u64, runs: u64) -> Self {
        Self::of(runs, |random| {
            let truth = random.u64(1..below);
            (search(question, world, truth, random), truth)
        })
    }

    fn of(runs: u64, mut trial: impl FnMut(&mut Rng) -> (Ended, u64)) -> Self {
        let [probes, right, held, concluded, misled] = means(runs, |random| {
            let (ended, truth) = trial(random);
            let is_right = ended.has_concluded() && ended.holds(truth);
            let is_misled = ended.has_concluded() && !is_right;
            [
                ended.probes.len() as f64,
                is_right.into(),
                ended.holds(truth).into(),
                ended.has_concluded().into(),
                is_misled.into(),
            ]
        });
        Self { probes, right, held, concluded, misled }
    }

    fn cell(self) -> String {
        cell(self.probes, self.right)
    }
}

/// Fano's bound on the mean probes that are right 95% of the time.
fn lower_bound(values: u64, false_fail: f64, false_pass: f64) -> f64 {
    let entropy = |p: f64| {
        [p, 1.0 - p].map(|p| if p > 0.0 { -p * p.log2() } else { 0.0 }).iter().sum::<f64>()
    };
    let information = |above: f64| {
        let noise = above * entropy(false_pass) + (1.0 - above) * entropy(false_fail);
        entropy(above * (1.0 - false_pass) + (1.0 - above) * false_fail) - noise
    };
    let capacity = (1..1_000).map(|part| information(f64::from(part) / 1e3)).fold(0.0, f64::max);
    ((values as f64).log2() - entropy(0.05) - 0.05 * (values as f64 - 1.0).log2()) / capacity
}

fn flaky() {
    table(
        "Flaky",
        "Values | False fails | False passes | Rates learnt | Wrong | Rates given | Against the bound",
    );
    for (values, false_fail, false_pass) in FLAKY {
        let score =
            |question| Score::new(&question, World::Flaky(false_fail, false_pass), values, 1_000);
        let learnt = score(question(Flaky, values, 1));
        let given = score(with_rates(question(Flaky, values, 1), false_fail, false_pass));
        row(&[
            &values.to_string(),
            &false_fail.to_string(),
            &false_pass.to_string(),
            &learnt.cell(),
            &percent(learnt.misled),
            &given.cell(),
            &ratio(given.probes / lower_bound(values, false_fail, false_pass)),
        ]);
    }
}

fn gradual() {
    table("Gradual, 200 values, precision 11", "Curve | Probes (right) | Wrong | Held");
    let show = |name: &str, score: Score| {
        row(&[name, &score.cell(), &percent(score.misled), &percent(score.held)])
    };
    for world in GRADUAL {
        show(&format!("{world:?}"), Score::new(&question(Gradual, 200, 11), world, 200, 500));
    }
    let mut open = question(Gradual, 1, 1);
    open.candidates = Candidates::range("1", "", "");
    open.precision = Some("5%".into());
    let score = Score::of(500, |random| {
        let truth = 10f64.powf(2.0 + 3.0 * random.f64()) as u64;
        (search(&open, Logistic(0.02 * truth as f64, 0.0), truth, random), truth)
    });
    show("No top, precision 5%, a scale of 2% of the threshold", score);
    let mistaken = Score::new(&question(Flaky, 200, 11), Logistic(8.0, 0.0), 200, 500);
    println!(
        "\nLogistic(8.0, 0.0) searched as flaky is right or warned in {}",
        percent(1.0 - mistaken.misled)
    );
}

fn auto() {
    table("Auto", "Test | Probes (right) | Wrong | Held | Against the right model");
    let flaky = FLAKY.map(|(values, fail, pass)| (Flaky, World::Flaky(fail, pass), values, 1));
    let gradual = GRADUAL.map(|world| (Gradual, world, 200, 11));
    let mut ratios = Vec::new();
    for (kind, world, values, precision) in flaky.into_iter().chain(gradual) {
        let [named, auto] = [kind, Auto]
            .map(|kind| Score::new(&question(kind, values, precision), world, values, 300));
        ratios.push(auto.probes / named.probes);
        row(&[
            &format!("{world:?} on {values}"),
            &auto.cell(),
            &percent(auto.misled),
            &percent(auto.held),
            &ratio(auto.probes / named.probes),
        ]);
    }
    println!("\nThe geometric mean is {}", ratio(geometric_mean(&ratios)));
}

/// Cases that no constant was tuned on: each run draws its own size, noise and precision.
fn drawn() {
    fn draw(kind: NoiseKind, random: &mut Rng) -> (World, u64, u64) {
        let mut log_even = |low: f64, high: f64| low * (high / low).powf(random.f64());
        if kind == Flaky {
            let values = log_even(16.0, 10_000.0) as u64;
            let mut rate = |most: f64| if random.u8(..3) == 0 { 0.0 } else { most * random.f64() };
            return (World::Flaky(rate(0.25), rate(0.5)), values, 1);
        }
        let values = log_even(100.0, 10_000.0);
        let precision = values * log_even(0.02, 0.1);
        let [scale, other] = [(); 2].map(|()| precision * log_even(0.05, 0.7));
        let worlds =
            [Logistic(scale, 0.05 * random.f64()), Ramp(6.0 * scale), Lopsided(scale, other)];
        (worlds[random.usize(..3)], values as u64, precision as u64)
    }
    table("Drawn at random", "Family | Its own model | Wrong | Auto | Wrong");
    for family in [Flaky, Gradual] {
        let [named, auto] = [family, Auto].map(|kind| {
            Score::of(1_000, |random| {
                let (world, values, precision) = draw(family, random);
                let truth = random.u64(1..values);
                (search(&question(kind, values, precision), world, truth, random), truth)
            })
        });
        row(&[
            &format!("{family:?}"),
            &named.cell(),
            &percent(named.misled),
            &auto.cell(),
            &percent(auto.misled),
        ]);
    }
}

/// What git_bayesect does at each confidence: its mean probes and its share right. Then its seconds a step.
fn bayesect(values: u64, rates: [f64; 2], runs: u32, confidences: &[f64]) -> (Vec<[f64; 2]>, f64) {
    let numbers = [values as f64, rates[0], rates[1], runs.into()];
    let args = numbers.iter().chain(confidences).map(ToString::to_string);
    let output = Command::new("python3").arg("benches/peers/with_bayesect.py").args(args).output();
    serde_json::from_slice(&output.unwrap().stdout)
        .expect("git_bayesect answers; scripts/bench installs it")
}

/// Sweeps both tools' confidence over all the flaky rows, and compares them where they are wrong equally often.
fn against_bayesect() {
    const CONFIDENCES: [f64; 5] = [0.7, 0.8, 0.9, 0.95, 0.98];
    // For each tool and confidence: the mean over the rows of the log of the probes, and of the share wrong.
    let mut sweeps = [[[0.0; 2]; CONFIDENCES.len()]; 2];
    for (values, fail, pass) in FLAKY {
        let ours = CONFIDENCES.map(|confidence| {
            let mut question = question(Flaky, values, 1);
            question.noise.as_mut().unwrap().confidence = confidence;
            question.max_probes = NonZeroU32::new(3_000);
            let score = Score::new(&question, World::Flaky(fail, pass), values, 300);
            [score.probes, score.right]
        });
        let theirs = bayesect(values, [fail, pass], 300, &CONFIDENCES).0;
        for (sweep, scores) in sweeps.iter_mut().zip([&ours[..], &theirs]) {
            for (sums, [probes, right]) in sweep.iter_mut().zip(scores) {
                sums[0] += probes.ln() / FLAKY.len() as f64;
                sums[1] += (1.0 - right) / FLAKY.len() as f64;
            }
        }
    }
    table(
        "Against git_bayesect, over the flaky rows",
        "Confidence | eggladder | git_bayesect | Probes at eggladder's accuracy",
    );
    let [ours, theirs] = sweeps;
    for (index, confidence) in CONFIDENCES.iter().enumerate() {
        let [log_probes, wrong] = ours[index];
        // Between two of its confidences, the log of its probes is taken to be linear in that of its errors.
        let matched =
            theirs.windows(2).find(|pair| pair[1][1] <= wrong && wrong <= pair[0][1]).map(|pair| {
                let share = (wrong / pair[0][1]).ln() / (pair[1][1] / pair[0][1]).ln();
                ratio((log_probes - pair[0][0] - share * (pair[1][0] - pair[0][0])).exp())
            });
        let [ours, theirs] =
            [ours[index], theirs[index]].map(|[log, wrong]| cell(log.exp(), 1.0 - wrong));
        row(&[
            &confidence.to_string(),
            &ours,
            &theirs,
            matched.as_deref().unwrap_or("Outside its sweep"),
        ]);
    }
}

fn capped() {
    table(
        "A cap on failures: the share concluded (and wrongly); probes",
        "Noise | 4 | 8 | 16 | 24",
    );
    let missed_half = World::Flaky(0.0, 0.5);
    for (name, question, world, values) in [
        ("Flaky, rates given", with_rates(question(Flaky, 1_024, 1), 0.0, 0.5), missed_half, 1_024),
        ("Flaky, rates learnt", question(Flaky, 1_024, 1), missed_half, 1_024),
        (
            "Flaky, 10% wrong, rates given",
            with_rates(question(Flaky, 1_024, 1), 0.1, 0.1),
            World::Flaky(0.1, 0.1),
            1_024,
        ),
        (
            "Flaky, 10% wrong, rates learnt",
            question(Flaky, 1_024, 1),
            World::Flaky(0.1, 0.1),
            1_024,
        ),
        ("Gradual", question(Gradual, 200, 11), Logistic(3.0, 0.0), 200),
        ("Auto, 10% wrong", question(Auto, 1_024, 1), World::Flaky(0.1, 0.1), 1_024),
        ("Auto, gradual", question(Auto, 200, 11), Logistic(3.0, 0.0), 200),
    ] {
        let [few, some, more, many] = [4, 8, 16, 24].map(|cap| {
            let mut question = question.clone();
            question.max_failures = NonZeroU32::new(cap);
            let score = Score::new(&question, world, values, 200);
            format!("{} ({}); {:.0}", percent(score.concluded), percent(score.misled), score.probes)
        });
        row(&[name, &few, &some, &more, &many]);
    }
}

fn guess() {
    table("A guess", "Test | No guess | A right one | A near miss | One that is far off");
    for (kind, world, values, precision) in [
        (Flaky, World::Flaky(0.0, 0.0), 1_024, 1),
        (Flaky, World::Flaky(0.1, 0.1), 1_024, 1),
        (Gradual, Logistic(0.5, 0.0), 200, 11),
        (Gradual, Logistic(3.0, 0.0), 200, 11),
    ] {
        let misses = [None, Some(0), Some((3 * precision / 4).max(1)), Some(values / 2)];
        let [none, right, near, far] = misses.map(|miss| {
            Score::of(500, |random| {
                let truth = random.u64(1..values);
                let mut question = question(kind, values, precision);
                question.guess = miss.map(|miss| ((truth + miss) % values).to_string());
                (search(&question, world, truth, random), truth)
            })
        });
        let against =
            |score: Score| format!("{}, {}", score.cell(), ratio(score.probes / none.probes));
        row(&[&format!("{world:?}"), &none.cell(), &against(right), &against(near), &against(far)]);
    }
}

fn safe() {
    table(
        "Safe to run",
        "Test | Searched as | Names a value | One that fails over 5% of the time | And without a note",
    );
    for (kind, world) in [
        (Flaky, World::Flaky(0.0, 0.5)),
        (Flaky, World::Flaky(0.1, 0.1)),
        (Auto, World::Flaky(0.1, 0.1)),
        (Gradual, Logistic(3.0, 0.0)),
        (Gradual, Logistic(3.0, 0.1)),
        (Gradual, Lopsided(8.0, 2.0)),
        (Auto, Logistic(3.0, 0.0)),
        (Auto, Logistic(3.0, 0.1)),
    ] {
        let precision = if matches!(world, World::Flaky(..)) { 1 } else { 11 };
        let shares = means(500, |random| {
            let truth = random.u64(1..200);
            let ended = search(&question(kind, 200, precision), world, truth, random);
            let safe = whole(&ended.answer.safe);
            let is_bold = safe.is_some_and(|safe| world.break_chance(safe, truth) > 0.05);
            let is_unwarned = is_bold && !ended.notes(Reason::AssumedRareFlukes);
            [safe.is_some().into(), is_bold.into(), is_unwarned.into()]
        });
        let [named, bold, unwarned] = shares.map(percent);
        row(&[&format!("{world:?}"), &format!("{kind:?}"), &named, &bold, &unwarned]);
    }
}

fn no_threshold() {
    table(
        "No threshold",
        "Noise | Probes if all pass | If all fail | If pure chance | Called chance | Claimed an answer",
    );
    for (kind, values, precision) in [(Flaky, 1_024, 1), (Gradual, 200, 11), (Auto, 200, 11)] {
        let question = question(kind, values, precision);
        let [passing, failing] =
            [false, true].map(|fails| ask(&question, |_| verdict(fails)).probes.len().to_string());
        let [probes, random, claimed] = means(100, |random| {
            let ended = ask(&question, |_| verdict(random.bool()));
            [
                ended.probes.len() as f64,
                ended.notes(Reason::LooksRandom).into(),
                ended.has_concluded().into(),
            ]
        });
        row(&[
            &format!("{kind:?}"),
            &passing,
            &failing,
            &format!("{probes:.0}"),
            &percent(random),
            &percent(claimed),
        ]);
    }
}

fn cost_of_a_step() {
    table("A step after 100 probes", "Noise | 1,024 values | 2^40 values");
    for (kind, world) in [
        (Flaky, World::Flaky(0.27, 0.27)),
        (Gradual, Logistic(3.0, 0.0)),
        (Auto, Logistic(3.0, 0.0)),
    ] {
        let [small, huge] = [1_024, 1 << 40].map(|values| {
            let question = question(kind, values, 1);
            let mut searches =
                (0..100).map(|run| search(&question, world, values / 3, &mut seeded(run)));
            let long = searches.find(|ended| ended.probes.len() > 100).expect("a long search");
            let search = Search::new(question).unwrap();
            seconds(time(|| search.answer(&long.probes[..100])))
        });
        row(&[&format!("{kind:?}"), &small, &huge]);
    }
    row(&["git_bayesect", &seconds(bayesect(1_024, [0.27, 0.27], 1, &[0.95]).1), ""]);
}
