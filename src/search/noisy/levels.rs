//! The model of a number that has one level before a step, and another beyond it.
//!
//! The scatter has no assumed shape. The next number is expected near one of the earlier ones, moved by the
//! step if that lies between their places: a kernel estimate. So it learns two modes, bursts or outliers alike.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use super::belief::{Model, Row};
use super::space::Space;
use crate::search::evidence::median;
use crate::search::question::Direction;

/// Only so many of the latest numbers predict the next, which bounds the work and follows a drift in time.
const MEMORY: usize = 48;
/// Steps count from this share of the least change, so that one of just that size is not left undecided.
pub(super) const NEARLY: f64 = 0.8;
/// The chance that a change which does not count is none at all. The rest is small, or goes the other way.
const NONE_AT_ALL: f64 = 0.8;
/// Steps that count are weighed in so many bins each way, and the kernel in so many widths.
const BINS: usize = 16;
const KERNELS: usize = 5;

/// A number on a scale where a ratio is a difference: its logarithm, carried on through 0.
pub(super) fn level(number: f64) -> f64 {
    number.signum() * (number.abs().ln() + 750.0).max(0.0)
}

/// The level of a crash, which is past every number.
pub(super) const CRASH: f64 = 1e6;

/// Each of the latest levels of one set, less each of another's.
pub(super) fn differences(before: &[f64], after: &[f64]) -> Vec<f64> {
    let [before, after] =
        [before, after].map(|levels| &levels[levels.len().saturating_sub(MEMORY)..]);
    after.iter().flat_map(|after| before.iter().map(move |before| after - before)).collect()
}

/// Their median (Hodges and Lehmann), which two modes mislead less than a difference of medians.
pub(super) fn difference(before: &[f64], after: &[f64]) -> Option<f64> {
    median(&mut differences(before, after))
}

pub(super) struct Levels {
    rows: Vec<Row>,
    /// For each row, the least and the most that the step is, and the kernel's width.
    shapes: Vec<([f64; 2], f64)>,
    /// The end of the last bin, which also takes any larger difference between the ends.
    far: f64,
    earlier: VecDeque<(u64, f64)>,
    /// Each end, with its levels.
    ends: [(u64, Vec<f64>); 2],
    /// What they differ by.
    between_ends: Option<f64>,
}

/// So many numbers from `first` to `last`, each the same multiple of the one before.
fn geometric(first: f64, last: f64, count: usize) -> Vec<f64> {
    (0..count).map(|index| first * (last / first).powf(index as f64 / (count - 1) as f64)).collect()
}

impl Levels {
    /// `least` is the least step that matters, and `absent` the chance beforehand that there is none.
    pub(super) fn new(
        ends: [u64; 2],
        least: f64,
        direction: Option<Direction>,
        absent: f64,
    ) -> Self {
        let far = (4.0 * least).max(1.0);
        let bins = |sign: f64, edges: &[f64]| -> Vec<[f64; 2]> {
            edges
                .windows(2)
                .map(|pair| if sign > 0.0 { [pair[0], pair[1]] } else { [-pair[1], -pair[0]] })
                .collect()
        };
        let large =
            |sign, count: usize| bins(sign, &geometric(NEARLY * least, far * 1.001, count + 1));
        let mut others =
            [1.0, -1.0].map(|sign| bins(sign, &[0.0, 0.4 * least, NEARLY * least])).concat();
        let wanted = match direction {
            None => [large(1.0, BINS), large(-1.0, BINS)].concat(),
            Some(direction) => {
                let sign = if direction == Direction::Up { 1.0 } else { -1.0 };
                others.extend(large(-sign, BINS / 4));
                large(sign, BINS)
            }
        };
        let kinds = [
            (false, absent * NONE_AT_ALL, vec![[0.0; 2]]),
            (false, absent * (1.0 - NONE_AT_ALL), others),
            (true, 1.0 - absent, wanted),
        ];

        let ends = ends.map(|end| (end, Vec::new()));
        let mut levels = Self {
            rows: Vec::new(),
            shapes: Vec::new(),
            far,
            earlier: VecDeque::new(),
            ends,
            between_ends: None,
        };
        for (has_change, chance, bins) in kinds {
            for &bin in &bins {
                for kernel in geometric(least.min(0.05) / 16.0, 0.12, KERNELS) {
                    // Roughly how often a number would be taken for one of the other level.
                    let wrong = 0.05 + 0.9 / (1.0 + (0.6 * bin[0].abs() / kernel).exp());
                    let prior = chance / (bins.len() * KERNELS) as f64;
                    levels.rows.push(Row {
                        prior,
                        rates: [wrong, 1.0 - wrong],
                        width: 0.0,
                        has_change,
                    });
                    levels.shapes.push((bin, kernel));
                }
            }
        }
        levels
    }

    /// The step by one row. That is `measured`, unless the two are far apart.
    pub(super) fn step(&self, row: usize, measured: f64) -> f64 {
        let (step, _) = self.across(&self.shapes[row]);
        if (measured - step).abs() <= step.abs() / 3.0 { measured } else { step }
    }

    /// A row's step, and its kernel's width across that. A step that may be anywhere in its bin blurs the kernel.
    /// So the bin that holds the difference between the ends takes just that, which a quiet number needs.
    fn across(&self, &([least, most], width): &([f64; 2], f64)) -> (f64, f64) {
        match self
            .between_ends
            .filter(|step| (least..=most).contains(&step.clamp(-self.far, self.far)))
        {
            Some(step) => (step, width),
            None => (least.midpoint(most), width.hypot((most - least) / 2.5)),
        }
    }
}

/// The density of Student's t with four degrees of freedom.
fn kernel(distance: f64, width: f64) -> f64 {
    let square = width * width + 0.25 * distance * distance;
    0.375 * width.powi(4) / (square * square * square.sqrt())
}

impl Model for Levels {
    fn rows(&self) -> &[Row] {
        &self.rows
    }

    /// `seen` is the number's [`level`].
    fn likelihoods(&self, space: &impl Space, cells: &[usize], place: u64, seen: f64) -> Vec<f64> {
        /// The density that is kept for a number unlike any earlier one.
        const SURPRISE: f64 = 0.1;
        let rows = self.rows.len();
        let across: Vec<(f64, f64)> = self.shapes.iter().map(|shape| self.across(shape)).collect();
        // By each row, the density around the numbers of one earlier place, which is so many steps before this one.
        let density = |other: u64, steps: i8| {
            let mut sums = vec![0.0; rows];
            for (_, level) in self.earlier.iter().filter(|(place, _)| *place == other) {
                let gap = seen - level;
                if steps == 0 {
                    let level: [f64; KERNELS] =
                        std::array::from_fn(|row| kernel(gap, self.shapes[row].1));
                    sums.iter_mut()
                        .zip(level.iter().cycle())
                        .for_each(|(sum, density)| *sum += density);
                } else {
                    for (sum, (step, width)) in sums.iter_mut().zip(&across) {
                        *sum += kernel(gap - f64::from(steps) * step, *width);
                    }
                }
            }
            sums
        };
        let places: BTreeSet<u64> = self.earlier.iter().map(|&(place, _)| place).collect();
        let mut densities = BTreeMap::new();
        let mut likelihoods = vec![SURPRISE; cells.len() * rows];
        for (&cell, sums) in cells.iter().zip(likelihoods.chunks_mut(rows)) {
            for &other in &places {
                let steps =
                    i8::from(space.is_beyond(place, cell)) - i8::from(space.is_beyond(other, cell));
                let density =
                    densities.entry((other, steps)).or_insert_with(|| density(other, steps));
                sums.iter_mut().zip(density).for_each(|(sum, density)| *sum += *density);
            }
        }
        likelihoods
    }

    fn learn(&mut self, place: u64, seen: f64) {
        self.earlier.push_front((place, seen));
        self.earlier.truncate(MEMORY);
        if let Some((_, levels)) = self.ends.iter_mut().find(|(end, _)| *end == place) {
            levels.push(seen);
            self.between_ends = difference(&self.ends[0].1, &self.ends[1].1);
        }
    }
}
