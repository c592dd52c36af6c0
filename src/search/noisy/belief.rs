//! The chance of each position of the change, together with each way in which the test may behave.

use super::entropy;
use super::space::{Cell, Layout, Region, Space};
use crate::solver::pace::Pace;

/// No weight falls below this, so that enough probes can revive any position.
const LEAST_WEIGHT: f64 = 1e-60;

/// One way in which the test may behave.
#[derive(Clone, Copy)]
pub(super) struct Row {
    pub prior: f64,
    /// The chance that a probe looks changed, far before the change and far beyond it.
    pub rates: [f64; 2],
    /// Over how many floors the one turns into the other. 0 for a sharp change.
    pub width: f64,
    /// If not, there is no change to find, and its position means nothing.
    pub has_change: bool,
}

impl Row {
    /// The chance that a probe looks changed. `is_beyond` places it for a sharp change. For a gradual one,
    /// `offsets` say how far it is beyond each edge of the cell.
    pub(super) fn chance(&self, is_beyond: bool, offsets: [f64; 2]) -> f64 {
        if self.width == 0.0 {
            return self.rates[usize::from(is_beyond)];
        }
        // The mean of x / sqrt(1 + x²) over the cell: an S-curve with long tails.
        let [near, far] = offsets;
        let length = |offset: f64| (self.width * self.width + offset * offset).sqrt();
        let rise = 0.5 + 0.5 * (near + far) / (length(near) + length(far));
        self.rates[0] + (self.rates[1] - self.rates[0]) * rise
    }
}

/// What probes should show, wherever the change is.
pub(super) trait Model {
    fn rows(&self) -> &[Row];

    /// How likely a probe was to show `seen`: for each of `cells` in turn, by each row.
    fn likelihoods(&self, space: &impl Space, cells: &[usize], place: u64, seen: f64) -> Vec<f64>;

    fn learn(&mut self, _place: u64, _seen: f64) {}
}

/// What a probe is expected to do.
#[derive(Clone, Copy)]
pub(super) struct Forecast {
    pub place: u64,
    /// The chance that it looks changed,
    pub changed: f64,
    /// and that it is beyond the change.
    pub beyond: f64,
    /// What it tells of where the change is, in nats.
    pub information: f64,
}

pub(super) struct Belief<S, M> {
    pub space: S,
    pub model: M,
    pub cells: Vec<Cell>,
    /// For each cell in turn, one for each row. They add up to 1.
    weights: Vec<f64>,
    /// The chance that there is no change.
    pub absent: f64,
}

impl<S: Space, M: Model> Belief<S, M> {
    pub(super) fn new(space: S, model: M) -> Self {
        let weights = model.rows().iter().map(|row| row.prior).collect();
        let cells = vec![Cell { chance: 1.0, agrees: false, wealth: 0.0 }];
        let mut belief = Self { space, model, cells, weights, absent: 0.0 };
        belief.normalise();
        belief
    }

    /// Takes in a probe, and gives how likely it was beforehand.
    pub(super) async fn observe(&mut self, place: u64, seen: f64, pace: &mut Pace) -> f64 {
        if self.model.rows().iter().any(|row| row.width > 0.0) {
            let layout = self.space.refine(&self.cells);
            self.rearrange(layout);
        }
        self.cut(place, pace).await;
        let cells: Vec<usize> = (0..self.cells.len()).collect();
        let likelihoods = self.model.likelihoods(&self.space, &cells, place, seen);
        for (weight, likelihood) in self.weights.iter_mut().zip(likelihoods) {
            *weight = (*weight * likelihood).max(LEAST_WEIGHT);
        }
        self.model.learn(place, seen);
        pace.spend(20 * self.weights.len()).await;
        self.normalise()
    }

    pub(super) async fn cut(&mut self, place: u64, pace: &mut Pace) {
        let layout = self.space.cut(place, pace).await;
        self.rearrange(layout);
    }

    fn rearrange(&mut self, layout: Option<Layout>) {
        let Some(layout) = layout else { return };
        let mut weights = Vec::with_capacity(layout.len() * self.model.rows().len());
        for &(old, share) in &layout {
            weights.extend(self.weights_of(old).iter().map(|weight| weight * share));
        }
        let part = |&(old, share): &(usize, f64)| Cell {
            chance: self.cells[old].chance * share,
            ..self.cells[old]
        };
        self.cells = layout.iter().map(part).collect();
        self.weights = weights;
    }

    fn weights_of(&self, cell: usize) -> &[f64] {
        let rows = self.model.rows().len();
        &self.weights[cell * rows..][..rows]
    }

    /// The rows that have a change, each with its weight in a cell.
    fn changes(&self, cell: usize) -> impl Iterator<Item = (&Row, f64)> {
        let rows = self.model.rows().iter().zip(self.weights_of(cell).iter().copied());
        rows.filter(|(row, _)| row.has_change)
    }

    /// Gives the sum that the weights had.
    fn normalise(&mut self) -> f64 {
        let total: f64 = self.weights.iter().sum();
        self.weights.iter_mut().for_each(|weight| *weight /= total);
        for cell in 0..self.cells.len() {
            self.cells[cell].chance = self.changes(cell).map(|(_, weight)| weight).sum();
        }
        let present: f64 = self.cells.iter().map(|cell| cell.chance).sum();
        self.cells.iter_mut().for_each(|cell| cell.chance /= present);
        self.absent = 1.0 - present;
        total
    }

    /// Each region with its chance.
    pub(super) fn regions(&self) -> Vec<(Region, f64)> {
        let mut regions: Vec<(Region, f64)> = Vec::new();
        for (index, cell) in self.cells.iter().enumerate() {
            let region = self.space.region(index);
            match regions.last_mut() {
                Some((last, chance)) if *last == region => *chance += cell.chance,
                _ => regions.push((region, cell.chance)),
            }
        }
        regions
    }

    pub(super) fn chance(&self, region: Region) -> f64 {
        self.regions().iter().find(|(it, _)| *it == region).map_or(0.0, |(_, chance)| *chance)
    }

    /// The region that no outcome speaks against, if there is one.
    pub(super) fn agreed(&self) -> Option<Region> {
        self.cells.iter().position(|cell| cell.agrees).map(|cell| self.space.region(cell))
    }

    /// That region, or else the likeliest.
    pub(super) fn suspect(&self) -> Region {
        let likeliest = || self.regions().into_iter().max_by(|a, b| a.1.total_cmp(&b.1));
        self.agreed().or_else(|| Some(likeliest()?.0)).expect("there is always a cell")
    }

    /// The chance of each row.
    pub(super) fn row_chances(&self) -> impl Iterator<Item = (&Row, f64)> {
        let rows = self.model.rows();
        let sum = |row: usize| self.weights[row..].iter().step_by(rows.len()).sum();
        rows.iter().enumerate().map(move |(index, row)| (row, sum(index)))
    }

    /// The width that the change is no wider than with this chance. The rows must ascend in width.
    pub(super) fn width(&self, chance: f64) -> f64 {
        let mut left = chance * (1.0 - self.absent);
        let mut rows = self.row_chances().filter(|(row, _)| row.has_change);
        let found = rows.find(|(_, weight)| {
            left -= weight;
            left <= 0.0
        });
        found.map_or(0.0, |(row, _)| row.width)
    }

    /// Whether the change is probably as good as sharp, for the precision.
    pub(super) fn is_sharp(&self) -> bool {
        self.space.as_line().is_none_or(|line| self.width(0.5) <= line.precision() / 4.0)
    }

    /// How likely a probe was to show `seen` if the change is in a region, up to a factor.
    pub(super) fn likelihood(&self, region: Region, place: u64, seen: f64) -> f64 {
        let cells: Vec<usize> =
            (0..self.cells.len()).filter(|&cell| self.space.region(cell) == region).collect();
        let likelihoods = self.model.likelihoods(&self.space, &cells, place, seen);
        let weights =
            cells.iter().flat_map(|&cell| self.model.rows().iter().zip(self.weights_of(cell)));
        weights
            .zip(likelihoods)
            .filter(|((row, _), _)| row.has_change)
            .map(|((_, weight), likelihood)| weight * likelihood)
            .sum()
    }

    /// `shares` are those of the cells that the place is beyond.
    pub(super) fn forecast(&self, place: u64, shares: &[f64]) -> Forecast {
        let mut forecast = Forecast { place, changed: 0.0, beyond: 0.0, information: 0.0 };
        for (cell, &share) in
            shares.iter().enumerate().filter(|(cell, _)| self.cells[*cell].chance > 1e-7)
        {
            let offsets = self.space.as_line().map_or([0.0; 2], |line| line.offsets(place, cell));
            let total: f64 = self.changes(cell).map(|(_, weight)| weight).sum();
            for (is_beyond, part) in [(false, 1.0 - share), (true, share)] {
                if part > 0.0 {
                    let changed = self
                        .changes(cell)
                        .map(|(row, weight)| weight * row.chance(is_beyond, offsets))
                        .sum::<f64>()
                        / total;
                    forecast.changed += self.cells[cell].chance * part * changed;
                    forecast.information -= self.cells[cell].chance * part * entropy(changed);
                }
            }
            forecast.beyond += self.cells[cell].chance * share;
        }
        forecast.information += entropy(forecast.changed);
        forecast
    }
}
