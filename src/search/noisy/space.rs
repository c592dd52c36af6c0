//! What a line and a graph have in common: places to probe, and cells where the change may be.
//!
//! A probe lies beyond the change or it does not. Positions of the change that the same probes lie beyond are
//! one region. A region is one cell, or on a line several, which a gradual curve can tell apart.

use crate::search::finding::Finding;
use crate::solver::pace::Pace;

/// On a line, the least and the most that the last pass is. On a graph, its first and last possible culprit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::search) struct Region {
    pub low: u64,
    pub high: u64,
}

/// The places whose probes would show that the change is in some region.
#[derive(Clone, Default)]
pub(in crate::search) struct Sides {
    /// Those just short of the change: one on a line, and each parent on a graph. An end has none.
    pub before: Vec<u64>,
    pub after: Option<u64>,
}

/// What is believed of a cell.
#[derive(Clone, Copy)]
pub(in crate::search) struct Cell {
    /// That the change is here, if there is one.
    pub chance: f64,
    /// Whether no outcome speaks against it.
    pub agrees: bool,
    /// The log of what the majority check has won against it.
    pub wealth: f64,
}

/// For each new cell, the old one that it is a part of, and its share of that.
pub(in crate::search) type Layout = Vec<(usize, f64)>;

pub(in crate::search) trait Space: Sized {
    /// The region of a cell. A region's cells are neighbours, and at first there is one cell.
    fn region(&self, cell: usize) -> Region;

    /// Parts the cells at a place that is probed. `None` if they stay as they are.
    async fn cut(&mut self, place: u64, pace: &mut Pace) -> Option<Layout>;

    /// Whether a place that the cells were cut at is beyond a change in this cell.
    fn is_beyond(&self, place: u64, cell: usize) -> bool;

    /// For any place, the share of each cell that it is beyond.
    async fn shares(&self, place: u64, pace: &mut Pace) -> Vec<f64>;

    /// Whether a search that knew the change to be in this region would end.
    async fn is_settled(&mut self, region: Region, pace: &mut Pace) -> bool;

    /// The place that the exact plan would probe in a region, if any.
    async fn inside(&self, region: Region, pace: &mut Pace) -> Option<u64>;

    fn sides(&self, region: Region) -> Sides;

    /// The share of all the candidates that a region has.
    fn size(&self, region: Region) -> f64;

    /// The finding that the change is in this region.
    fn finding(&self, region: Region) -> Finding;

    /// The finding of a search that goes on. It shows where the change is with this chance.
    fn doubting(&self, cells: &[Cell], chance: f64) -> Finding;

    /// Pairs of places that can be tested, with all others between them. There is mostly one.
    fn ends(&self) -> Vec<[u64; 2]>;

    /// The part of the space after one place, up to another. `None` if that is empty.
    fn between(&self, ends: [u64; 2]) -> Option<Self>;

    /// Whether a place is in this part of the space, or is its first end.
    fn holds(&self, place: u64) -> bool;

    /// Whether `place` is beyond a change at `first_after`.
    fn follows(&self, place: u64, first_after: u64) -> bool;

    /// The outside parent that a region consists of, if it does.
    fn outside_parent(&self, _: Region) -> Option<u64> {
        None
    }

    /// A line has distances, so its change may be gradual.
    fn as_line(&self) -> Option<&super::Line<'_>> {
        None
    }

    /// Halves the cells that have grown heavy, so that a gradual curve can tell their parts apart.
    fn refine(&mut self, _: &[Cell]) -> Option<Layout> {
        None
    }
}
