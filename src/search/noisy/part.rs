//! A stretch in which [`shifts`](super::shifts) looks for one step, and what its numbers say with no model.

use std::collections::BTreeMap;

use super::belief::Belief;
use super::levels::{Levels, NEARLY, difference};
use super::space::{Region, Space};
use crate::solver::pace::Pace;

/// How many numbers each end needs before the two are called alike.
const END_PROBES: usize = 8;

/// The search for one step between two ends.
pub(super) struct Part<S> {
    pub ends: [u64; 2],
    pub is_whole: bool,
    pub belief: Belief<S, Levels>,
    /// The levels that each place gave, less the steps that were found.
    pub levels: BTreeMap<u64, Vec<f64>>,
    /// How many probes had been played when it began.
    pub start: usize,
}

impl<S: Space> Part<S> {
    pub(super) async fn observe(&mut self, place: u64, seen: f64, pace: &mut Pace) {
        self.belief.observe(place, seen, pace).await;
        self.levels.entry(place).or_default().push(seen);
    }

    /// The chance that there is a step, and that it is in this region.
    pub(super) fn chance(&self, region: Region) -> f64 {
        self.belief.chance(region) * (1.0 - self.belief.absent)
    }

    /// Whether the ends have enough numbers to be called alike. A few that scatter may each be of another mode.
    /// Beside a step, fewer will do if they look alike.
    pub(super) fn knows_its_ends(&self, least: f64) -> bool {
        let ends = self.ends.map(|end| self.at(end));
        let is_known = |levels: &&[f64]| {
            levels.len() >= END_PROBES
                || (levels.len() > 3 && levels.iter().all(|&it| it == levels[0]))
        };
        ends.iter().all(is_known)
            || (!self.is_whole && difference(ends[0], ends[1]).is_some_and(|it| it.abs() < least))
    }

    /// A place whose numbers are all unlike both ends', which is more than one step can explain. One that is not
    /// between theirs is more likely to be noise, and counts only with `any`.
    pub(super) fn odd_place(&self, least: f64, any: bool) -> Option<u64> {
        let [first, last] = Some(self.ends.map(|end| self.at(end)))
            .filter(|ends| ends.iter().all(|it| it.len() > 1))?;
        let size = difference(first, last)?;
        let [lower, upper] = if size > 0.0 { [first, last] } else { [last, first] };
        let is_odd = |levels: &[f64]| {
            let between = clearance(lower, levels).min(clearance(levels, upper));
            let outside = clearance(&[first, last].concat(), levels)
                .max(clearance(levels, &[first, last].concat()));
            (size.abs() >= NEARLY * least && between >= (size.abs() / 4.0).min(NEARLY * least))
                || (any && outside >= NEARLY * least)
        };
        self.levels.iter().find(|(_, levels)| is_odd(levels)).map(|(&place, _)| place)
    }

    pub(super) fn at(&self, place: u64) -> &[f64] {
        self.levels.get(&place).map_or(&[], Vec::as_slice)
    }
}

/// How far the lowest of `upper` is above the highest of `lower`.
fn clearance(lower: &[f64], upper: &[f64]) -> f64 {
    upper.iter().copied().fold(f64::INFINITY, f64::min)
        - lower.iter().copied().fold(f64::NEG_INFINITY, f64::max)
}
