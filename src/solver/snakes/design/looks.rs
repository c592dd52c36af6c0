//! How far a board is from one that a person would draw. The unit is about one slight flaw.
//!
//! The weights trade one kind of flaw against another, and all of them against meeting the brief.
//! `benches/designs.rs` shows the briefs met and the crossings left.

use super::Brief;
use crate::solver::snakes::layout::Layout;
use crate::solver::snakes::{Board, Jump};

/// Two jumps that cross.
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

/// A column and a row.
#[derive(Clone, Copy)]
struct Point {
    x: f64,
    y: f64,
}

/// A jump as it is drawn, from its source to its target.
type Line = [Point; 2];

pub(super) struct Looks {
    layout: Layout,
    squares: f64,
    /// The jumps that the board had already.
    kept: Vec<Jump>,
    /// The first so many of the added jumps are ladders.
    ladders: usize,
    /// The lengths of the shortest and the longest jump that a varied set would have.
    shortest: f64,
    longest: f64,
}

/// The flaw of a jump that is taken so many times in a mean game.
pub(super) fn neglect(uses: f64) -> f64 {
    1.5 * (LEAST_USES / uses.max(1e-3)).ln().max(0.0)
}

impl Looks {
    pub(super) fn new(blank: &Board, brief: &Brief) -> Self {
        let layout = Layout::new(blank.squares());
        let squares = f64::from(blank.squares());
        let allowed =
            |length: f64| length.min(brief.max_length.into()).max(brief.min_length.into());
        Self {
            layout,
            squares,
            kept: blank.jumps().to_vec(),
            ladders: brief.ladders as usize,
            shortest: allowed(0.8 * f64::from(layout.columns)),
            longest: allowed(0.55 * squares),
        }
    }

    /// The sum of the flaws of the `added` jumps, the ladders first.
    pub(super) fn ugliness(&self, added: &[Jump]) -> f64 {
        let lines: Vec<_> = added.iter().chain(&self.kept).map(|jump| self.line(jump)).collect();
        let mut ugliness = 0.0;
        for (index, &[from, to]) in lines[..added.len()].iter().enumerate() {
            let width_per_row = (to.x - from.x).abs() / (to.y - from.y).abs();
            ugliness += FLATNESS * (width_per_row - 1.2).max(0.0);
            ugliness +=
                lines[index + 1..].iter().map(|&other| clash([from, to], other)).sum::<f64>();
        }
        let (ladders, snakes) = added.split_at(self.ladders);
        // Ladders start in the lowest 85% of the board, and snakes in the highest.
        for (jumps, lowest) in [(ladders, 0.0), (snakes, 0.15)] {
            let heights = jumps.iter().map(|jump| f64::from(jump.source) / self.squares);
            ugliness += SPREAD * unevenness(heights, |part| lowest + 0.85 * part);

            let middles = jumps.iter().map(|jump| {
                let [from, to] = self.line(jump);
                (from.x + to.x + 1.0) / (2.0 * f64::from(self.layout.columns))
            });
            ugliness += SPREAD / 2.0 * unevenness(middles, |part| part);

            // Lengths in geometric progression: many short jumps and a few long ones.
            let lengths = jumps
                .iter()
                .map(|jump| f64::from(jump.source.abs_diff(jump.target)) / self.squares);
            let ideal =
                |part| self.shortest * (self.longest / self.shortest).powf(part) / self.squares;
            ugliness += VARIETY * unevenness(lengths, ideal);
        }
        ugliness
    }

    fn line(&self, jump: &Jump) -> Line {
        [jump.source, jump.target].map(|square| {
            let (column, row) = self.layout.place(square);
            Point { x: column.into(), y: row.into() }
        })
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

/// The flaw of two jumps that cross, or come near each other.
fn clash(one: Line, other: Line) -> f64 {
    let are_apart = |axis: fn(Point) -> f64| {
        let [a, b] = one.map(axis);
        let [c, d] = other.map(axis);
        a.min(b) > c.max(d) + 1.0 || c.min(d) > a.max(b) + 1.0
    };
    if are_apart(|point| point.x) || are_apart(|point| point.y) {
        return 0.0;
    }
    // The sign of a cross product tells on which side of a line a point lies.
    let side = |[from, to]: Line, point: Point| {
        (to.x - from.x) * (point.y - from.y) - (to.y - from.y) * (point.x - from.x)
    };
    let straddles = |line, [from, to]: Line| side(line, from) * side(line, to) < 0.0;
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

/// From a point to the nearest point of a line between its ends.
fn distance([from, to]: Line, point: Point) -> f64 {
    let line = Point { x: to.x - from.x, y: to.y - from.y };
    let offset = Point { x: point.x - from.x, y: point.y - from.y };
    let projection = (offset.x * line.x + offset.y * line.y) / (line.x * line.x + line.y * line.y);
    let along = projection.clamp(0.0, 1.0);
    ((offset.x - along * line.x).powi(2) + (offset.y - along * line.y).powi(2)).sqrt()
}
