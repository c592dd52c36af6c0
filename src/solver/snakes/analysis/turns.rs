//! The chance of finishing on each turn.
//!
//! The recurrence runs backwards: after `t` rounds, each state holds its chances of finishing on
//! exactly turn `t`, and later. Nothing is subtracted, and the largest of the first bounds every
//! turn still to come, which settles the mode and the seats even where the list is cut.

use super::chain::Chain;
use super::distribution::Distribution;
use crate::solver::pace::Pace;

/// The list ends when the chance of finishing later is under this.
pub(super) const NEGLIGIBLE_TAIL: f64 = 1e-12;
const MAX_TURNS: usize = 100_000;
/// The most throws followed over all turns: a few seconds.
const MAX_EDGES: usize = 3_000_000_000;
/// Smaller chances become 0, since subnormal numbers are very slow on some processors.
const FLUSH_BELOW: f64 = 1e-250;

/// The chances of finishing on this turn, and later.
type Chances = [f64; 2];

/// Follows the game turn by turn, given each state's chance of ever finishing.
pub(super) async fn distribution(
    chain: &Chain,
    finishing: &[f64],
    pace: &mut Pace,
) -> Distribution {
    let mut now = chain.filled([0.0; 2]);
    for (state, &chance) in now.iter_mut().zip(&finishing[..chain.len()]) {
        *state = [0.0, chance];
    }
    now[chain.won()] = [1.0, 0.0];
    let mut next = chain.filled([0.0; 2]);

    let extra = chain.again.map(|total| ExtraThrows::new(chain, total));
    let mut turn_ending = chain.chances.clone();
    if let Some(total) = chain.again {
        turn_ending[total] = 0.0;
    }
    let steps = chain.edges() + chain.len() * if extra.is_some() { 8 } else { 2 };
    let last_turn = MAX_TURNS.min(MAX_EDGES / steps.max(1));

    let mut chances = vec![now[chain.start][0]];
    while now[chain.start][1] >= NEGLIGIBLE_TAIL && chances.len() <= last_turn {
        for (state, slot) in next[..chain.len()].iter_mut().enumerate() {
            *slot = chain
                .mean_after(state, &turn_ending, &now)
                .map(|chance| if chance < FLUSH_BELOW { 0.0 } else { chance });
        }
        if let Some(extra) = &extra {
            next[chain.won()] = now[chain.won()];
            extra.follow(&mut next);
        }
        std::mem::swap(&mut now, &mut next);
        now[chain.won()] = [0.0; 2];
        chances.push(now[chain.start][0]);
        pace.spend(steps).await;
    }
    let tail = now[chain.start][1];
    let later_peak = now.iter().map(|state| state[0]).fold(0.0, f64::max).min(tail);
    Distribution { chances, tail, later_peak }
}

/// The throws that do not end a turn. Each state has one, so they form trees that hang off cycles
/// or off the absorbing states.
struct ExtraThrows {
    chance: f64,
    /// The states of each cycle, in the order thrown.
    cycles: Vec<Vec<usize>>,
    /// Every state but the first of each cycle, with its successor, which comes earlier.
    order: Vec<(usize, usize)>,
}

impl ExtraThrows {
    fn new(chain: &Chain, total: usize) -> Self {
        let successor = |state| chain.successors(state)[total] as usize;
        let mut extra =
            Self { chance: chain.chances[total], cycles: Vec::new(), order: Vec::new() };
        let mut seen = vec![false; chain.len()];
        for first in 0..chain.len() {
            let (mut path, mut at) = (Vec::new(), first);
            while at < chain.len() && !std::mem::replace(&mut seen[at], true) {
                path.push(at);
                at = successor(at);
            }
            if let Some(entry) = path.iter().position(|&state| state == at) {
                extra.cycles.push(path[entry..].to_vec());
                path.remove(entry);
            }
            extra.order.extend(path.into_iter().rev().map(|state| (state, successor(state))));
        }
        extra
    }

    /// Adds, to the chances by way of throws that end the turn, those by way of extra throws.
    fn follow(&self, values: &mut [Chances]) {
        let prepend =
            |own: Chances, rest: Chances| [0, 1].map(|lane| own[lane] + self.chance * rest[lane]);
        for cycle in &self.cycles {
            // Going round any number of times is a geometric series.
            let once =
                cycle.iter().rev().fold([0.0; 2], |rest, &state| prepend(values[state], rest));
            let leaving = -(cycle.len() as f64 * self.chance.ln()).exp_m1();
            values[cycle[0]] = once.map(|chance| chance / leaving);
        }
        for &(state, successor) in &self.order {
            values[state] = prepend(values[state], values[successor]);
        }
    }
}
