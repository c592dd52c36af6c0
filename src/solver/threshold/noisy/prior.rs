//! The chance of each value of C before any drop. A prior is runs from 0 to the top.

use crate::solver::threshold::{Problem, Run};

/// The weight of the values around a guess, where all values together have 1. More saves probes when
/// the guess is right, and costs some when it is far off. `benches/noisy.rs` shows both.
const GUESS_WEIGHT: f64 = 1.5;
/// Each doubling of the distance from the guess has this share of the weight of the one before. Less
/// saves probes when the guess is right, and is wrong more often when it is nearly right.
const GUESS_DECAY: f64 = 0.5;
/// The same with a tolerance, where the nearest runs are already as wide as an answer.
const TOLERANT_GUESS_DECAY: f64 = 0.25;

/// Every value alike, or with no top every order of magnitude, and more near a guess. `ends` is a
/// further weight for 0 and for the top: a test that always fails or always passes is far commoner
/// than any one threshold.
pub(super) fn new(problem: &Problem, ends: [f64; 2]) -> Vec<Run> {
    let top = problem.top();
    let point = |at, probability| vec![Run { low: at, high: at, probability }];
    let mut parts = vec![point(0, ends[0]), point(top, ends[1])];
    parts.push(match problem.floors {
        Some(_) => vec![Run { low: 0, high: top, probability: 1.0 }],
        None => around(0, 0, top, 1.0),
    });
    if let Some(guess) = problem.guess {
        let decay = if problem.tolerance == 0 { GUESS_DECAY } else { TOLERANT_GUESS_DECAY };
        parts.push(scaled(&around(guess, problem.tolerance / 2, top, decay), GUESS_WEIGHT));
    }
    let runs = sum(&parts);
    scaled(&runs, 1.0 / runs.iter().map(|run| run.probability).sum::<f64>())
}

/// The values within `radius` of `centre`, and on each side runs that double in width. Each has `decay`
/// times the weight of the one before. The weights add up to 1.
fn around(centre: u64, radius: u64, top: u64, decay: f64) -> Vec<Run> {
    let middle = Run {
        low: centre.saturating_sub(radius),
        high: top.min(centre + radius),
        probability: 1.0,
    };
    let mut runs = vec![middle];
    // The nearest and the furthest distance from the middle run, on a side with so much room.
    let mut add_side = |room: u64, place: &dyn Fn(u64) -> u64| {
        let mut near = 1u64;
        let mut probability = 1.0;
        while near <= room {
            let far = room.min(near.saturating_add(near.max(2 * radius + 1)) - 1);
            probability *= decay;
            let ends = [place(near), place(far)];
            runs.push(Run { low: ends[0].min(ends[1]), high: ends[0].max(ends[1]), probability });
            near = far + 1;
        }
    };
    add_side(top - middle.high, &|distance| middle.high + distance);
    add_side(middle.low, &|distance| middle.low - distance);
    scaled(&runs, 1.0 / runs.iter().map(|run| run.probability).sum::<f64>())
}

pub(super) fn scaled(runs: &[Run], factor: f64) -> Vec<Run> {
    runs.iter().map(|run| Run { probability: factor * run.probability, ..*run }).collect()
}

/// The sum of several lists of runs, one of which must reach the top.
pub(super) fn sum(lists: &[Vec<Run>]) -> Vec<Run> {
    let parts = || lists.iter().flatten();
    let mut runs = empty_runs(parts().flat_map(|run| [run.low, run.high + 1]).collect());
    for part in parts() {
        let first = runs.partition_point(|run| run.low < part.low);
        for run in runs[first..].iter_mut().take_while(|run| run.high <= part.high) {
            run.probability += part.probability * run.width() / part.width();
        }
    }
    runs
}

/// The same prior, with a run starting at each of `starts` too.
pub(super) fn split(prior: &[Run], starts: impl Iterator<Item = u64>) -> Vec<Run> {
    let borders = prior.iter().flat_map(|run| [run.low, run.high + 1]);
    let mut runs = empty_runs(starts.chain(borders).collect());
    for run in &mut runs {
        let whole = &prior[prior.partition_point(|whole| whole.high < run.low)];
        run.probability = whole.probability * run.width() / whole.width();
    }
    runs
}

/// A run from each border up to the next.
fn empty_runs(mut borders: Vec<u64>) -> Vec<Run> {
    borders.sort_unstable();
    borders.dedup();
    borders
        .windows(2)
        .map(|pair| Run { low: pair[0], high: pair[1] - 1, probability: 0.0 })
        .collect()
}
