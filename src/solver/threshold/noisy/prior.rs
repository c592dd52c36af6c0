//! The chance of each value of C before any drop. Each prior is runs from 0 to the top.

use crate::solver::threshold::{Problem, Run};

/// Every value alike, or with no top every order of magnitude. `ends` is a further share for 0 and
/// for the top: a test that always fails or always passes is far commoner than any one threshold.
pub(super) fn plain(problem: &Problem, ends: [f64; 2]) -> Vec<Run> {
    let top = problem.top();
    let point = |at, probability| vec![Run { low: at, high: at, probability }];
    let spread = match problem.floors {
        Some(_) => vec![Run { low: 0, high: top, probability: 1.0 }],
        None => doubling(0, top),
    };
    mix(top, &[spread, point(0, ends[0]), point(top, ends[1])])
}

/// `plain`, with as much again near `guess`: half of that on the guess itself.
pub(super) fn guessing(plain: Vec<Run>, guess: u64, top: u64) -> Vec<Run> {
    let exact = vec![Run { low: guess, high: guess, probability: 1.0 }];
    let twice = plain.into_iter().map(|run| Run { probability: 2.0 * run.probability, ..run });
    mix(top, &[twice.collect(), exact, doubling(guess, top)])
}

/// Equally likely runs that double in width on both sides of `centre`.
fn doubling(centre: u64, top: u64) -> Vec<Run> {
    let run = |low, high| Run { low, high, probability: 0.0 };
    let distances = |most: u64| {
        (0..63)
            .map(|power| 1u64 << power)
            .take_while(move |&near| near <= most)
            .map(move |near| (near, most.min(2 * near - 1)))
    };
    let mut runs = vec![run(centre, centre)];
    runs.extend(distances(top - centre).map(|(near, far)| run(centre + near, centre + far)));
    runs.extend(distances(centre).map(|(near, far)| run(centre - far, centre - near)));
    let probability = 1.0 / runs.len() as f64;
    runs.into_iter().map(|run| Run { probability, ..run }).collect()
}

/// The sum of several priors, not scaled to 1.
fn mix(top: u64, priors: &[Vec<Run>]) -> Vec<Run> {
    let parts = || priors.iter().flatten();
    let starts = parts().flat_map(|run| [run.low, run.high + 1]).collect();
    let mut runs = runs_from(starts, top);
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
    let top = prior.last().map_or(0, |run| run.high);
    let mut runs = runs_from(starts.chain(prior.iter().map(|run| run.low)).collect(), top);
    for run in &mut runs {
        let whole = &prior[prior.partition_point(|whole| whole.high < run.low)];
        run.probability = whole.probability * run.width() / whole.width();
    }
    runs
}

fn runs_from(mut starts: Vec<u64>, top: u64) -> Vec<Run> {
    starts.extend([0, top + 1]);
    starts.sort_unstable();
    starts.dedup();
    starts
        .windows(2)
        .map(|pair| Run { low: pair[0], high: pair[1] - 1, probability: 0.0 })
        .collect()
}
