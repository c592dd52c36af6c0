//! The mean and the spread of the number of turns.

use super::system::System;
use crate::solver::pace::Pace;
use crate::solver::snakes::play::chain::Chain;

/// Below this ratio of the variance to the squared mean, subtracting the two loses too many digits.
const LEAST_SAFE_RATIO: f64 = 1e-3;
/// Above this many turns, differences between neighbouring states are lost to rounding.
const MOST_SAFE_TURNS: f64 = 1e18;

/// The mean number of turns left from each state of a chain with no traps.
pub(super) async fn turns_left(
    chain: &Chain,
    system: &mut System<'_>,
    pace: &mut Pace,
) -> Vec<f64> {
    system.expect(|state| over_throws(chain, state, |ended, _| ended), pace).await
}

/// The standard deviation of the number of turns, if it can be given accurately.
pub(super) async fn std_dev(
    chain: &Chain,
    system: &mut System<'_>,
    turns: &[f64],
    pace: &mut Pace,
) -> Option<f64> {
    // Whole numbers that fit every throw mean that the length is certain, and the answer exactly 0.
    let misfit = |state: usize| {
        over_throws(chain, state, |ended, to| {
            (ended + turns[to].round() - turns[state].round()).abs()
        })
    };
    if chain.live.clone().all(|state| misfit(state) == 0.0) {
        return Some(0.0);
    }

    // The second moment, scaled by the squared mean so that it stays within a double's range.
    let mean = turns[chain.starts[0]];
    let scaled = |state| {
        over_throws(chain, state, |ended, to| {
            ended * (1.0 / mean + 2.0 * (turns[to] / mean)) / mean
        })
    };
    let ratio = system.expect(scaled, pace).await[chain.starts[0]] - 1.0;
    if ratio >= LEAST_SAFE_RATIO {
        return Some(mean * ratio.sqrt()).filter(|deviation| deviation.is_finite());
    }

    // A game of nearly fixed length. By the law of total variance, its variance is the sum of the
    // squared changes that each throw makes to the expected length.
    if turns.iter().any(|&left| left > MOST_SAFE_TURNS) {
        return None;
    }
    let surprise = |state: usize| {
        over_throws(chain, state, |ended, to| (ended + turns[to] - turns[state]).powi(2))
    };
    Some(system.expect(surprise, pace).await[chain.starts[0]].sqrt())
}

/// The mean, over the throws from a state, of `value(turns ended: 0 or 1, next state)`.
fn over_throws(chain: &Chain, state: usize, value: impl Fn(f64, usize) -> f64) -> f64 {
    let throw = |(to, chance, ends): (usize, f64, bool)| chance * value(ends.into(), to);
    chain.turn.outcomes(state).map(throw).sum()
}
