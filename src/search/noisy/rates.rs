//! The model of passes and failures: a sharp change with wrong outcomes on each side, or a gradual one.
//!
//! Its numbers are priors. They only steer the probes and the bets, so a poor one makes a search slower.

use super::Case;
use super::belief::{Model, Row};
use super::space::Space;
use crate::search::noise::NoiseKind;

/// The rates of false failures and of false passes that are weighed, each with its weight. A bug that hides is
/// commoner than a good value that fails.
const FALSE_FAILURES: [(f64, f64); 4] = [(0.0, 2.0), (0.04, 1.0), (0.12, 1.0), (0.28, 0.4)];
const FALSE_PASSES: [(f64, f64); 7] =
    [(0.0, 1.0), (0.04, 1.0), (0.12, 1.0), (0.28, 0.7), (0.5, 0.7), (0.7, 0.4), (0.88, 0.15)];
/// The same for flukes far from a gradual change.
const FLUKES: [(f64, f64); 2] = [(0.0, 0.8), (0.07, 0.2)];
/// Each width of a gradual change is so many times the last.
const WIDTH_STEP: f64 = 2.2;
/// Outcomes that have no threshold: pure chance, and those that run the other way.
const NO_THRESHOLD: [[f64; 2]; 4] = [[0.3, 0.3], [0.5, 0.5], [0.7, 0.7], [0.95, 0.05]];

pub(super) struct Rates(Vec<Row>);

impl Rates {
    pub(super) fn new(case: Case<'_>) -> Self {
        let question = &case.search.question;
        let values = &case.search.values;
        let noise = question.noise();
        let sharp = |prior, [fails, passes]: [f64; 2]| {
            let rates = if case.is_fix() { [passes, 1.0 - fails] } else { [fails, 1.0 - passes] };
            Row { prior, rates, width: 0.0, has_change: true }
        };
        if let Some(rates) = noise.rates() {
            return Self(vec![sharp(1.0, rates)]);
        }
        // The chances of a test that repeats, of a flaky one, and of a gradual change.
        let [repeats, flaky, gradual] = match noise.kind {
            _ if noise.has_a_rate() => [0.0, 1.0, 0.0],
            NoiseKind::Gradual => [0.1, 0.1, 0.8],
            _ if question.limit.is_some() => [0.2, 0.1, 0.7],
            // A precision suggests a load, and a wide step can hide the slope of a curve.
            _ if question.precision.is_some() && values.tolerance() > 0 => [0.3, 0.3, 0.4],
            NoiseKind::Flaky => [0.2, 0.72, 0.08],
            NoiseKind::Auto | NoiseKind::None => [0.35, 0.55, 0.1],
        };

        let choices = |given: Option<f64>, usual: &[(f64, f64)]| {
            given.map_or(usual.to_vec(), |rate| vec![(rate, 1.0)])
        };
        // A limit is on the typical number, so a value past it fails more often than not.
        let most_false_passes = if question.limit.is_some() { 0.49 } else { 1.0 };
        let mut rows = Vec::new();
        for (fails, weight) in choices(noise.false_break_rate, &FALSE_FAILURES) {
            for (passes, other) in choices(noise.false_survival_rate, &FALSE_PASSES) {
                if fails + passes < 1.0 && (passes < most_false_passes || noise.has_a_rate()) {
                    rows.push(sharp(weight * other, [fails, passes]));
                }
            }
        }
        let mut rows = weighed(rows, flaky);
        rows.push(sharp(repeats, [0.0; 2]));

        let mut curves = Vec::new();
        let mut width = (values.tolerance() as f64 / 16.0).max(0.3);
        while values.history().is_none() && gradual > 0.0 && width < values.top() as f64 / 4.0 {
            // A huge range has many widths, and the widest are the least likely.
            let weight = 1.0 / (curves.len() + 12) as f64;
            curves.extend(
                FLUKES.map(|(rate, prior)| Row { width, ..sharp(weight * prior, [rate; 2]) }),
            );
            width *= WIDTH_STEP;
        }
        rows.extend(weighed(curves, gradual));
        rows.extend(NO_THRESHOLD.map(|rates| Row {
            prior: 0.003,
            rates,
            width: 0.0,
            has_change: false,
        }));
        Self(rows)
    }
}

/// The same rows, with priors that add up to `chance`.
fn weighed(rows: Vec<Row>, chance: f64) -> Vec<Row> {
    let total: f64 = rows.iter().map(|row| row.prior).sum();
    rows.into_iter().map(|row| Row { prior: row.prior * chance / total, ..row }).collect()
}

impl Model for Rates {
    fn rows(&self) -> &[Row] {
        &self.0
    }

    /// `seen` is 1 if the probe looked changed, and else 0.
    fn likelihoods(&self, space: &impl Space, cells: &[usize], place: u64, seen: f64) -> Vec<f64> {
        let mut likelihoods = Vec::with_capacity(cells.len() * self.0.len());
        for &cell in cells {
            let is_beyond = space.is_beyond(place, cell);
            let offsets = space.as_line().map_or([0.0; 2], |line| line.offsets(place, cell));
            likelihoods.extend(
                self.0.iter().map(|row| (1.0 - seen - row.chance(is_beyond, offsets)).abs()),
            );
        }
        likelihoods
    }
}
