//! A history as a [`Space`]. A position of the change is its culprit, or the number past the last commit if
//! there is none.

use std::collections::HashMap;

use super::space::{Cell, Layout, Region, Sides, Space};
use crate::search::exact::graph::{Bisection, cells};
use crate::search::finding::Finding;
use crate::solver::eggs::Outcome;
use crate::solver::pace::Pace;

/// The weight beforehand that there is no culprit, and that it is before the good ends. The suspects have 1.
const END_PRIOR: f64 = 0.04;
/// Real histories have a few cells for each probed commit. One that is made up to have more is not cut further.
pub(in crate::search) const SPARE_CELLS: usize = 512;
pub(in crate::search) const CELLS_PER_PLACE: usize = 4;
/// The cell of a commit that cannot be the culprit.
const NONE: u32 = u32::MAX;

pub(in crate::search) struct Graph<'a> {
    bisection: &'a Bisection<'a>,
    /// The weight beforehand of each position.
    priors: Vec<f64>,
    cell_of: Vec<u32>,
    /// Each cell's region and prior.
    cells: Vec<(Region, f64)>,
    /// A bit for each ancestor of each place that the cells were cut at.
    ancestors: HashMap<u64, Vec<u64>>,
    /// The commits that cannot be tested.
    closed: Vec<u64>,
    settled: HashMap<Region, bool>,
    /// For a part of the history, the commit that it comes after.
    start: Option<u64>,
}

impl<'a> Graph<'a> {
    pub(in crate::search) fn new(bisection: &'a Bisection<'a>) -> Self {
        Self::over(bisection, |_| true).expect("a history has a suspect")
    }

    fn over(bisection: &'a Bisection<'a>, holds: impl Fn(usize) -> bool) -> Option<Self> {
        let history = bisection.history;
        let prior = |commit: usize| match commit {
            _ if !holds(commit) || !bisection.may_be_culprit(commit) => 0.0,
            _ if commit == history.len() => END_PRIOR,
            _ if history.good().contains(&commit) => END_PRIOR / history.good().len() as f64,
            _ if bisection.search.guess == Some(commit as u64) => 0.5,
            _ => 1.0 / history.suspects().len() as f64,
        };
        let priors: Vec<f64> = (0..=history.len()).map(prior).collect();
        let cell_of = priors.iter().map(|&prior| if prior > 0.0 { 0 } else { NONE }).collect();
        let untestable = (0..history.len()).filter(|&commit| bisection.untestable[commit]);
        let mut closed: Vec<u64> = bisection
            .evidence
            .floors(Outcome::Skipped)
            .chain(untestable.map(|it| it as u64))
            .collect();
        closed.sort_unstable();
        let mut graph = Self {
            bisection,
            priors,
            cell_of,
            cells: Vec::new(),
            ancestors: HashMap::new(),
            closed,
            settled: HashMap::new(),
            start: None,
        };
        graph.survey();
        Some(graph).filter(|graph| !graph.cells.is_empty())
    }

    /// Finds each cell's region and prior. The cells are numbered in the order of their first commits.
    fn survey(&mut self) {
        self.cells.clear();
        for (commit, (&cell, &prior)) in (0..).zip(self.cell_of.iter().zip(&self.priors)) {
            match self.cells.get_mut(cell as usize) {
                _ if cell == NONE => {}
                Some((region, sum)) => (region.high, *sum) = (commit, *sum + prior),
                None => self.cells.push((Region { low: commit, high: commit }, prior)),
            }
        }
    }

    fn can_probe(&self, commit: usize) -> bool {
        commit < self.bisection.history.len()
            && self.closed.binary_search(&(commit as u64)).is_err()
    }

    fn members(&self, region: Region) -> impl Iterator<Item = usize> {
        let cell = self.cell_of[region.low as usize];
        (region.low as usize..=region.high as usize)
            .filter(move |&commit| self.cell_of[commit] == cell)
    }

    /// 1 for each commit of a region, and 0 for the others.
    fn weights(&self, region: Region) -> Vec<f64> {
        let mut weights = vec![0.0; self.priors.len()];
        self.members(region).for_each(|commit| weights[commit] = 1.0);
        weights
    }

    fn ancestors(&self, place: u64) -> Vec<u64> {
        self.bisection.history.ancestors(&[place as usize])
    }

    fn is_ancestor(&self, commit: u64, place: u64) -> bool {
        self.ancestors[&place]
            .get(commit as usize / 64)
            .is_some_and(|word| word >> (commit % 64) & 1 == 1)
    }
}

impl Space for Graph<'_> {
    fn region(&self, cell: usize) -> Region {
        self.cells[cell].0
    }

    async fn cut(&mut self, place: u64, pace: &mut Pace) -> Option<Layout> {
        if self.ancestors.contains_key(&place) {
            return None;
        }
        let mut marks = self.ancestors(place);
        let word = |marks: &[u64]| marks.iter().rev().fold(0, |word, mark| word << 1 | mark);
        self.ancestors.insert(place, marks.chunks(64).map(word).collect());
        pace.spend(3 * self.bisection.history.steps()).await;
        if self.cells.len() > SPARE_CELLS + CELLS_PER_PLACE * self.ancestors.len() {
            return None;
        }
        marks.push(0);
        let (mut of, marks): (Vec<u32>, Vec<u64>) =
            self.cell_of.iter().zip(marks).filter(|(cell, _)| **cell != NONE).unzip();
        let parts = cells::split(&mut of, &marks);
        self.cell_of
            .iter_mut()
            .filter(|cell| **cell != NONE)
            .zip(of)
            .for_each(|(cell, new)| *cell = new);
        self.settled.clear();
        let old = std::mem::take(&mut self.cells);
        self.survey();
        let part = |((cell, _), (_, prior)): ((u32, u64), &(Region, f64))| {
            (cell as usize, prior / old[cell as usize].1)
        };
        Some(parts.into_iter().zip(&self.cells).map(part).collect())
    }

    fn is_beyond(&self, place: u64, cell: usize) -> bool {
        self.is_ancestor(self.cells[cell].0.low, place)
    }

    async fn shares(&self, place: u64, pace: &mut Pace) -> Vec<f64> {
        if self.ancestors.contains_key(&place) {
            return (0..self.cells.len())
                .map(|cell| f64::from(self.is_beyond(place, cell)))
                .collect();
        }
        pace.spend(self.bisection.history.steps()).await;
        let mut sums = vec![0.0; self.cells.len()];
        for ((mark, &cell), prior) in
            self.ancestors(place).into_iter().zip(&self.cell_of).zip(&self.priors)
        {
            if mark != 0 && cell != NONE {
                sums[cell as usize] += prior;
            }
        }
        sums.into_iter().zip(&self.cells).map(|(sum, (_, prior))| sum / prior).collect()
    }

    async fn is_settled(&mut self, region: Region, pace: &mut Pace) -> bool {
        let is_a_cell = self.cells.iter().any(|(it, _)| *it == region);
        if region.low == region.high || !is_a_cell || self.closed.is_empty() {
            return region.low == region.high;
        }
        if !self.settled.contains_key(&region) {
            self.settled.insert(region, self.inside(region, pace).await.is_none());
        }
        self.settled[&region]
    }

    async fn inside(&self, region: Region, pace: &mut Pace) -> Option<u64> {
        if region.low == region.high {
            return None;
        }
        self.bisection.cut(&self.weights(region), pace).await
    }

    fn sides(&self, region: Region) -> Sides {
        let history = self.bisection.history;
        let cell = self.cell_of[region.low as usize];
        let mut before = Vec::new();
        for commit in self.members(region) {
            if commit < history.len() {
                before.extend(history.real_parents(commit));
            } else {
                // There is no culprit if the last commit is unchanged, and all that it does not descend from.
                let marks = self.ancestors(commit as u64 - 1);
                before.extend((0..commit).filter(|&it| {
                    it + 1 == commit || (marks[it] == 0 && self.cell_of[it] != NONE)
                }));
            }
        }
        // For a parent that cannot be tested, a descendant of it that was will do.
        let stand_in = |parent: usize| {
            let is_fit = |&place: &u64| {
                self.is_ancestor(parent as u64, place) && !self.is_beyond(place, cell as usize)
            };
            let tested =
                || self.ancestors.keys().copied().filter(is_fit).min().map(|place| place as usize);
            Some(parent).filter(|&it| self.can_probe(it)).or_else(tested)
        };
        before = before
            .into_iter()
            .filter(|&commit| self.cell_of[commit] != cell)
            .filter_map(stand_in)
            .collect();
        before.sort_unstable_by(|a, b| b.cmp(a));
        before.dedup();
        if before.is_empty() {
            // A commit with no parent is compared with the first end.
            before.extend(self.start.map(|start| start as usize));
        }
        let itself = Some(region.low)
            .filter(|&commit| commit == region.high && self.can_probe(commit as usize));
        let beyond =
            self.ancestors.keys().copied().filter(|&place| self.is_beyond(place, cell as usize));
        Sides {
            before: before.into_iter().map(|commit| commit as u64).collect(),
            after: itself.or(beyond.min()),
        }
    }

    fn size(&self, region: Region) -> f64 {
        self.members(region).count() as f64 / self.bisection.history.suspects().len() as f64
    }

    fn finding(&self, region: Region) -> Finding {
        if region.low == region.high {
            return self.bisection.naming(region.low as usize);
        }
        let mut finding = self.bisection.doubting(&self.weights(region), 0.0);
        self.bisection.end_on_skips(&mut finding);
        finding
    }

    fn doubting(&self, cells: &[Cell], chance: f64) -> Finding {
        let weight = |(&cell, prior): (&u32, &f64)| match cells.get(cell as usize) {
            Some(believed) => believed.chance * prior / self.cells[cell as usize].1,
            None => 0.0,
        };
        let weights: Vec<f64> = self.cell_of.iter().zip(&self.priors).map(weight).collect();
        let finding = self.bisection.doubting(&weights, (1.0 - chance) / weights.len() as f64);
        Finding { likeliest: finding.belief.first().map(|run| run.low), ..finding }
    }

    fn ends(&self) -> Vec<[u64; 2]> {
        let history = self.bisection.history;
        let mut all = history.good().chain(history.suspects());
        let Some(first) = all.find(|&commit| self.can_probe(commit)) else { return Vec::new() };
        // Each commit that can be tested, and has no such descendant: the last, unless that was skipped.
        let mut is_covered = vec![false; history.len()];
        let mut ends = Vec::new();
        for commit in history.suspects().rev() {
            if self.can_probe(commit) && !is_covered[commit] && commit != first {
                ends.push([first as u64, commit as u64]);
            }
            if self.can_probe(commit) || is_covered[commit] {
                history.parents(commit).for_each(|parent| is_covered[parent] = true);
            }
        }
        ends
    }

    fn between(&self, ends: [u64; 2]) -> Option<Self> {
        let history = self.bisection.history;
        let marks = history.ancestors(&ends.map(|end| end as usize));
        let holds = |commit| marks.get(commit) == Some(&0b10) && !history.good().contains(&commit);
        Some(Self { start: Some(ends[0]), ..Self::over(self.bisection, holds)? })
    }

    fn holds(&self, place: u64) -> bool {
        self.start.is_none_or(|start| {
            start == place
                || self.cell_of[place as usize] != NONE
                || self.ancestors.contains_key(&place)
        })
    }

    fn follows(&self, place: u64, first_after: u64) -> bool {
        self.is_ancestor(first_after, place)
    }

    fn outside_parent(&self, region: Region) -> Option<u64> {
        Some(region.low).filter(|&low| {
            low == region.high && self.bisection.history.outside().contains(&(low as usize))
        })
    }
}
