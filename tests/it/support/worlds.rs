//! Made-up tests whose truth is known, and how a search with default settings fares on them.

use eggladder::search::{Direction, Limit, Outcome, Question, Search, Shift, Status};
use fastrand::Rng;

use super::searches::{Ended, History, ask, measured, normal, run, up_to, verdict, whole};

/// How one search went, or the mean of many. A search that is neither right nor wrong gave no answer.
#[derive(Clone, Copy, Debug, Default)]
pub struct Score {
    pub probes: f64,
    pub right: f64,
    pub wrong: f64,
}

impl Score {
    pub fn new(ended: &Ended, is_true: bool) -> Self {
        let claims = ended.has_concluded()
            || matches!(ended.answer.status, Status::NoShift | Status::Predicted);
        Self {
            probes: ended.probes.len() as f64,
            right: f64::from(claims && is_true),
            wrong: f64::from(claims && !is_true),
        }
    }

    pub fn mean(seeds: std::ops::Range<u64>, mut trial: impl FnMut(&mut Rng) -> Self) -> Self {
        let runs = (seeds.end - seeds.start) as f64;
        seeds.map(|seed| trial(&mut Rng::with_seed(seed))).fold(Self::default(), |sum, one| Self {
            probes: sum.probes + one.probes / runs,
            right: sum.right + one.right / runs,
            wrong: sum.wrong + one.wrong / runs,
        })
    }
}

/// A sharp threshold among 1 to `top`, with these rates of false failures and false passes.
pub fn flaky(question: &Question, top: u64, [fails, passes]: [f64; 2], random: &mut Rng) -> Score {
    let truth = random.u64(1..top);
    let ended = ask(question, |value| {
        verdict(random.f64() < if value > truth { 1.0 - passes } else { fails })
    });
    Score::new(&ended, ended.holds(truth))
}

/// The same on a history.
pub fn flaky_history(
    search: &Search,
    history: &History,
    [fails, passes]: [f64; 2],
    random: &mut Rng,
) -> Score {
    let culprit = random.usize(1..history.0.len());
    let changed = history.changed_by(culprit);
    let ended = run(search, |commit| {
        verdict(random.f64() < if changed[commit as usize] { 1.0 - passes } else { fails })
    });
    Score::new(&ended, whole(&ended.answer.first_fail) == Some(culprit as u64))
}

pub fn with_precision(top: u64, precision: u64) -> Question {
    let mut question = up_to(top);
    question.precision = Some(precision.to_string());
    question
}

/// A threshold from 20 to 179. `curve` gives the chance of a failure at a distance beyond it.
pub fn gradual(question: &Question, curve: impl Fn(f64) -> f64, random: &mut Rng) -> Score {
    let truth = random.u64(20..180);
    let ended =
        ask(question, |value| verdict(random.f64() < curve(value as f64 - truth as f64 - 0.5)));
    Score::new(&ended, ended.holds(truth))
}

pub fn logistic(distance: f64) -> f64 {
    1.0 / (1.0 + (-distance).exp())
}

/// What each of a run of timings is multiplied by.
pub type Scatter = Box<dyn FnMut() -> f64>;
pub type Kind = fn(&mut Rng) -> Scatter;

pub fn plain(sigma: f64, random: &mut Rng) -> Scatter {
    let mut random = random.fork();
    Box::new(move || (sigma * normal(&mut random)).exp())
}

/// `factor` is told how many timings came before, and has 1% of plain scatter on top.
pub fn shaped(random: &mut Rng, mut factor: impl FnMut(u64, &mut Rng) -> f64 + 'static) -> Scatter {
    let (mut random, mut count) = (random.fork(), 0);
    Box::new(move || {
        count += 1;
        factor(count - 1, &mut random) * (0.01 * normal(&mut random)).exp()
    })
}

/// Five timings in a row are 30% slower, beginning at 4% of them.
pub fn bursts(random: &mut Rng) -> Scatter {
    let mut left = 0u32;
    shaped(random, move |_, random| {
        left = if random.f64() < 0.04 { 5 } else { left.saturating_sub(1) };
        (0.017 * normal(random)).exp() * if left > 0 { 1.3 } else { 1.0 }
    })
}

pub const SCATTERS: [(&str, Kind); 6] = [
    ("3% scatter", |random| plain(0.03, random)),
    ("Two modes", |random| shaped(random, |_, random| if random.f64() < 0.3 { 1.2 } else { 1.0 })),
    ("Three modes", |random| shaped(random, |_, random| [1.0, 1.0, 1.15, 1.4][random.usize(..4)])),
    ("Bursts", bursts),
    ("A drift of 0.2% a probe", |random| shaped(random, |count, _| 1.0 + 0.002 * count as f64)),
    ("Two slots, 15% apart", |random| shaped(random, |count, _| [1.0, 1.15][count as usize % 2])),
];

pub fn shifting(top: u64, direction: Option<Direction>) -> Question {
    let mut question = up_to(top);
    let mut shift = Shift::default();
    shift.direction = direction;
    question.shift = Some(shift);
    question
}

/// The first value after each step that a search lists.
pub fn steps(ended: &Ended) -> Vec<u64> {
    ended.answer.shifts.iter().map(|shift| shift.first_after.parse().unwrap()).collect()
}

/// So many rises by `factor` among 1 to `top`. It is right if it lists just those.
pub fn rises(
    question: &Question,
    top: u64,
    count: usize,
    factor: f64,
    mut scatter: Scatter,
    random: &mut Rng,
) -> Score {
    let mut truth = random.choose_multiple(2..=top, count);
    truth.sort_unstable();
    let level = |value: u64| {
        100.0 * factor.powi(truth.iter().filter(|&&step| step <= value).count() as i32)
    };
    let ended = ask(question, |value| measured(level(value) * scatter()));
    let score = Score::new(&ended, steps(&ended) == truth);
    // A list that only lacks a step makes no false claim, unless it says that there is none.
    let is_false =
        steps(&ended).iter().any(|step| !truth.contains(step)) || steps(&ended).is_empty();
    Score { wrong: score.wrong * f64::from(is_false), ..score }
}

/// A curve over the values 1 to 200, and the range that its threshold is drawn from.
pub type Curve = (fn(f64) -> f64, u64, u64);
pub const QUEUE: Curve = (|x| 1.0 / (205.0 - x), 170, 195);
pub const LINE: Curve = (|x| x, 170, 195);
pub const SQUARE: Curve = (|x| x * x, 100, 195);
pub const PLATEAU: Curve = (|x| 10.0 + (x - 70.0).max(0.0).powi(2) / 100.0, 75, 100);
pub const S_CURVE: Curve = (|x| 1.0 + 9.0 * logistic((x - 100.0) / 20.0), 90, 140);

pub fn limited(mut question: Question, limit: f64, predict: bool) -> Question {
    let mut limit = Limit::at_most(limit);
    limit.predict = predict;
    question.limit = Some(limit);
    question
}

/// A limit on a curve's noisy numbers.
pub fn limit(
    question: &Question,
    (curve, first, end): Curve,
    mut scatter: Scatter,
    random: &mut Rng,
) -> Score {
    let truth = random.u64(first..end);
    let question = limited(question.clone(), curve(truth as f64 + 0.5), false);
    let ended = ask(&question, |value| measured(curve(value as f64) * scatter()));
    Score::new(&ended, ended.holds(truth))
}

/// A prediction among 4,000 values. It is right if it is within 10%, and gives no answer if a probe fails.
pub fn prediction((curve, first, end): Curve, mut scatter: Scatter, random: &mut Rng) -> Score {
    let truth = random.u64(20 * first..20 * end) as f64;
    let question = limited(up_to(4_000), curve(truth / 20.0), true);
    let ended = ask(&question, |value| measured(curve(value as f64 / 20.0) * scatter()));
    Score::new(
        &ended,
        whole(&ended.answer.likeliest).is_some_and(|it| (it as f64 / truth - 1.0).abs() <= 0.1),
    )
}

/// A threshold among 1,000 values, where each real overload makes the next probe fail too.
pub fn spoilt(random: &mut Rng) -> Score {
    let truth = random.u64(1..1_000);
    let mut is_spoilt = false;
    let ended = ask(&up_to(1_000), |value| -> Outcome {
        verdict(std::mem::replace(&mut is_spoilt, value > truth) || value > truth)
    });
    Score::new(&ended, ended.holds(truth))
}
