//! How far a board is from one that a person would draw. The unit is about one slight flaw.

use super::Brief;
use crate::solver::snakes::layout::Layout;
use crate::solver::snakes::{Board, Jump};

const CROSSING: f64 = 2.5;
/// Two jumps that come within a square of each other.
const CROWDING: f64 = 0.8;
/// A jump that is much wider than it is tall.
const FLATNESS: f64 = 0.5;
/// The weights of the mean squared errors in the spread of places, and of lengths.
const SPREAD: f64 = 18.0;
const VARIETY: f64 = 12.0;
/// A jump that a game takes less often than this is hardly part of it.
const LEAST_USES: f64 = 0.15;

type Point = (f64, f64);

pub(super) struct Looks {
    layout: Layout,
    squares: f64,
    kept: Vec<Jump>,
    ladders: usize,
    /// The shortest and the longest jump that a varied set would have.
    lengths: (f64, f64),
}

/// The flaw of a jump that is taken so many times in a mean game.
pub(super) fn neglect(uses: f64) -> f64 {
    1.5 * (LEAST_USES / uses.max(1e-3)).ln().max(0.0)
}

impl Looks {
    pub(super) fn new(blank: &Board, brief: &Brief) -> Self {
        let (layout, squares) = (Layout::new(blank.squares()), f64::from(blank.squares()));
        let allowed =
            |length: f64| length.min(brief.max_length.into()).max(brief.min_length.into());
        let lengths = (allowed(0.8 * f64::from(layout.columns)), allowed(0.55 * squares));
        Self {
            layout,
            squares,
            kept: blank.jumps().to_vec(),
            ladders: brief.ladders as usize,
            lengths,
        }
    }

    pub(super) fn ugliness(&self, added: &[Jump]) -> f64 {
        let point = |square| {
            let (column, row) = self.layout.place(square);
            (f64::from(column), f64::from(row))
        };
        let lines: Vec<_> = added
            .iter()
            .chain(&self.kept)
            .map(|jump| [point(jump.source), point(jump.target)])
            .collect();
        let mut ugliness = 0.0;
        for (index, &[from, to]) in lines[..added.len()].iter().enumerate() {
            ugliness += FLATNESS * ((to.0 - from.0).abs() / (to.1 - from.1).abs() - 1.2).max(0.0);
            ugliness +=
                lines[index + 1..].iter().map(|&other| clash([from, to], other)).sum::<f64>();
        }
        let (ladders, snakes) = added.split_at(self.ladders);
        // Ladders start in the lower part of the board, and snakes in the upper.
        for (jumps, lowest) in [(ladders, 0.0), (snakes, 0.15)] {
            let across = |jump: &Jump| {
                (point(jump.source).0 + point(jump.target).0 + 1.0)
                    / (2.0 * f64::from(self.layout.columns))
            };
            ugliness += SPREAD
                * unevenness(
                    jumps.iter().map(|jump| f64::from(jump.source) / self.squares),
                    |part| lowest + 0.85 * part,
                );
            ugliness += SPREAD / 2.0 * unevenness(jumps.iter().map(across), |part| part);
            // Many short jumps and a few long ones.
            let (shortest, longest) = self.lengths;
            let lengths = jumps
                .iter()
                .map(|jump| f64::from(jump.source.abs_diff(jump.target)) / self.squares);
            ugliness += VARIETY
                * unevenness(lengths, |part| {
                    shortest * (longest / shortest).powf(part) / self.squares
                });
        }
        ugliness
    }
}

/// The sum of the squared distances of sorted `values` from the `ideal` ones at even parts from 0 to 1.
fn unevenness(values: impl Iterator<Item = f64>, ideal: impl Fn(f64) -> f64) -> f64 {
    let mut values: Vec<_> = values.collect();
    values.sort_unstable_by(f64::total_cmp);
    values
        .iter()
        .enumerate()
        .map(|(rank, value)| (value - ideal((rank as f64 + 0.5) / values.len() as f64)).powi(2))
        .sum()
}

fn clash(one: [Point; 2], other: [Point; 2]) -> f64 {
    let are_apart = |axis: fn(Point) -> f64| {
        let ([a, b], [c, d]) = (one.map(axis), other.map(axis));
        a.min(b) > c.max(d) + 1.0 || c.min(d) > a.max(b) + 1.0
    };
    if are_apart(|point| point.0) || are_apart(|point| point.1) {
        return 0.0;
    }
    let side = |[from, to]: [Point; 2], point: Point| {
        (to.0 - from.0) * (point.1 - from.1) - (to.1 - from.1) * (point.0 - from.0)
    };
    let straddles = |line, [from, to]: [Point; 2]| side(line, from) * side(line, to) < 0.0;
    if straddles(one, other) && straddles(other, one) {
        return CROSSING;
    }
    let gaps = [
        distance(one, other[0]),
        distance(one, other[1]),
        distance(other, one[0]),
        distance(other, one[1]),
    ];
    match gaps.into_iter().fold(f64::INFINITY, f64::min) {
        // An end that lies under another jump is as hard to read as a crossing.
        ..0.35 => CROSSING,
        gap => CROWDING * (1.2 - gap).max(0.0),
    }
}

fn distance([from, to]: [Point; 2], point: Point) -> f64 {
    let (line, offset) = ((to.0 - from.0, to.1 - from.1), (point.0 - from.0, point.1 - from.1));
    let along = ((offset.0 * line.0 + offset.1 * line.1) / (line.0 * line.0 + line.1 * line.1))
        .clamp(0.0, 1.0);
    ((offset.0 - along * line.0).powi(2) + (offset.1 - along * line.1).powi(2)).sqrt()
}
