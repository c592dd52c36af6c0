//! Simulated noisy tests, and whole searches of them.

use eggladder::solver::eggs::{Observation, Outcome};
use eggladder::solver::threshold::{Noise, NoiseKind, Note, Problem, Progress, Step};
use fastrand::Rng;

/// A search is given up after this many drops.
pub const MOST_DROPS: usize = 3_000;

/// How the chance of a break depends on the height above the critical floor.
#[derive(Clone, Copy, Debug)]
pub enum World {
    /// The rates of false breaks and of false survivals.
    Flaky(f64, f64),
    /// A logistic curve of this scale, with this chance of a fluke.
    Logistic(f64, f64),
    /// A straight line from 0 to 1 over so many floors.
    Ramp(f64),
    /// A logistic curve with one scale below the critical floor and another above it.
    Lopsided(f64, f64),
}

impl World {
    pub fn break_chance(self, floor: u64, critical: u64) -> f64 {
        let height = (floor as i64 - critical as i64) as f64 - 0.5;
        let logistic = |scale: f64| 1.0 / (1.0 + (-height / scale).exp());
        match self {
            Self::Flaky(false_break, _) if height < 0.0 => false_break,
            Self::Flaky(_, false_survival) => 1.0 - false_survival,
            Self::Logistic(scale, fluke) => fluke + (1.0 - 2.0 * fluke) * logistic(scale),
            Self::Ramp(width) => (0.5 + height / width).clamp(0.0, 1.0),
            Self::Lopsided(below, above) => logistic(if height < 0.0 { below } else { above }),
        }
    }
}

/// A search with noise of this kind, whose rates are to be learnt.
pub fn problem(kind: NoiseKind, floors: u64, tolerance: u64) -> Problem {
    let mut problem = Problem::default();
    (problem.floors, problem.tolerance, problem.noise) =
        (Some(floors), tolerance, Some(Noise::new(kind)));
    problem
}

pub fn with_rates(mut problem: Problem, false_break: f64, false_survival: f64) -> Problem {
    let noise = problem.noise.as_mut().unwrap();
    (noise.false_break_rate, noise.false_survival_rate) = (Some(false_break), Some(false_survival));
    problem
}

pub fn with_eggs(mut problem: Problem, eggs: u32) -> Problem {
    problem.eggs = eggs.try_into().ok();
    problem
}

pub struct Searched {
    pub last: Step,
    pub history: Vec<Observation>,
    pub rounds: usize,
}

/// Follows the plan until it ends, or says that the test is pure chance.
pub fn search(problem: &Problem, mut test: impl FnMut(u64) -> Outcome) -> Searched {
    let mut history = Vec::new();
    for rounds in 0.. {
        let last = problem.plan(&history).unwrap();
        assert_eq!(last.floors.is_empty(), last.progress != Progress::Searching);
        assert!(
            last.floors.len() as u32 <= last.eggs_left.unwrap_or(u32::MAX).min(problem.parallel)
        );
        assert!(last.floors.is_sorted());
        if last.floors.is_empty()
            || last.notes.contains(&Note::LooksRandom)
            || history.len() >= MOST_DROPS
        {
            return Searched { last, history, rounds };
        }
        history
            .extend(last.floors.iter().map(|&floor| Observation { floor, outcome: test(floor) }));
    }
    unreachable!()
}

pub fn outcome(breaks: bool) -> Outcome {
    if breaks { Outcome::Broken } else { Outcome::Survived }
}

/// Means over many searches.
#[derive(Debug, Default)]
pub struct Score {
    pub drops: f64,
    pub rounds: f64,
    pub breaks: f64,
    /// The share whose last range held the truth.
    pub right: f64,
    /// The share that ended within the tolerance.
    pub concluded: f64,
    /// The share that called the test pure chance.
    pub random: f64,
}

/// Searches with critical floors drawn evenly from 1 to under `below`.
pub fn score(problem: &Problem, world: World, below: u64, runs: u64) -> Score {
    let mut score = Score::default();
    for seed in 0..runs {
        let mut random = Rng::with_seed(seed);
        let critical = random.u64(1..below);
        let Searched { last, history, rounds } =
            search(problem, |floor| outcome(random.f64() < world.break_chance(floor, critical)));
        let share = |count: usize| count as f64 / runs as f64;
        score.drops += share(history.len());
        score.rounds += share(rounds);
        score.breaks +=
            share(history.iter().filter(|entry| entry.outcome == Outcome::Broken).count());
        score.right += share((last.low..=last.high.unwrap_or(u64::MAX)).contains(&critical).into());
        score.concluded += share((last.progress == Progress::Found).into());
        score.random += share(last.notes.contains(&Note::LooksRandom).into());
    }
    score
}
