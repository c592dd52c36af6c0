//! Numbers that scatter about a rising curve, which meets the limit at C.
//!
//! A number is taken as its "excess": the log of its ratio to the limit, positive when it is past it.
//! The curves through a value of C differ in slope, shape and scatter, which are summed out over a grid.
//! The scatter has heavy tails (Student's t with 4 degrees of freedom), for outliers. It is taken to
//! grow with the excess too, since a curve of the wrong shape misses most far from the limit.

use self::Shape::{Ceiling, Floor, Power};
use super::smooth::{Curves, Node, logistic};
use crate::solver::eggs::Outcome;
use crate::solver::inference::{log_sum, median, to_shares};
use crate::solver::threshold::situation::{Limit, Situation};

/// The shapes of curve, each with its weight, in groups that are equally steep at the limit. The first
/// are a queue's delay, an exponential, a square and a line. More weight on the plateaus is right more
/// often where the limit is near one, and takes more probes elsewhere. `benches/numbers.rs` shows both.
const SHAPES: [&[(Shape, f64)]; 3] = [
    &[(Power(-1.0), 0.24), (Power(0.0), 0.16), (Power(0.5), 0.16), (Power(1.0), 0.24)],
    &[(Floor(0.2), 0.05), (Ceiling(0.2), 0.05)],
    &[(Floor(0.06), 0.05), (Ceiling(0.06), 0.05)],
];
/// The scatters, as shares of the number.
const SCATTERS: [f64; 8] = [0.004, 0.012, 0.025, 0.045, 0.08, 0.14, 0.25, 0.5];
/// The slopes are so many steps of √2 to each side of a robust estimate.
const SLOPE_STEPS: i32 = 4;
/// The share of the prior that each slope has, if any within a factor of 1,000 is as likely.
const SLOPE_WEIGHT: f64 = 0.05;
/// How far a curve may miss, as a share of its excess. More takes more probes, and is right more often
/// on curves of other shapes. `benches/numbers.rs` shows both.
const MISFIT: f64 = 0.2;
/// The likelihood is raised to this power ("tempered"), which trades the same way.
const MEASURED_TEMPERING: f64 = 0.75;
/// The density of a number that has nothing to do with the curve.
const WILD: f64 = 0.004;
/// No curve goes further from the limit than this, in logs.
const FURTHEST: f64 = 6.0;
/// The normal distribution function of `z` is close to the logistic function of this times `z`.
const PROBIT: f64 = 1.7;

/// How a curve bends away from a line through the limit.
#[derive(Clone, Copy)]
enum Shape {
    /// The numbers are a line under a Box-Cox transform of this power.
    Power(f64),
    /// They level off this far before the limit, as a share of it, like the latency of an idle server.
    Floor(f64),
    /// They level off this far past the limit, like the throughput of a busy one.
    Ceiling(f64),
}

impl Shape {
    /// The excess where the line's is `line`.
    fn excess(self, line: f64) -> f64 {
        match self {
            Power(0.0) => line,
            Power(power) => (power * line).max(-1.0).ln_1p() / power,
            // It is flatter than the line at the limit, and as many times steeper far past it.
            Floor(gap) => (gap * (line / gap.sqrt()).exp_m1()).ln_1p(),
            Ceiling(gap) => -Floor(gap).excess(-line),
        }
    }

    /// Its slope at the limit, as a share of the line's.
    fn steepness(self) -> f64 {
        match self {
            Power(_) => 1.0,
            Floor(gap) | Ceiling(gap) => gap.sqrt(),
        }
    }
}

pub(super) struct Measured<'a> {
    situation: &'a Situation<'a>,
    /// The position and the excess of each number.
    points: Vec<(f64, f64)>,
    /// The position of each drop that gave no number, and whether it broke.
    bare: Vec<(f64, bool)>,
}

impl<'a> Measured<'a> {
    pub(super) fn new(situation: &'a Situation<'a>, limit: Limit) -> Self {
        let position = |floor| situation.scale.position(floor);
        let readings = situation.readings;
        let has_logs = limit.value > 0.0 && readings.iter().all(|reading| reading.number > 0.0);
        let mut sizes: Vec<f64> = readings.iter().map(|it| limit.excess(it.number).abs()).collect();
        let unit = limit.value.abs().max(median(&mut sizes).unwrap_or(0.0)).max(f64::MIN_POSITIVE);
        let excess = |number: f64| {
            let size =
                if has_logs { (number / limit.value).ln() } else { limit.excess(number) / unit };
            size.abs().min(FURTHEST).copysign(limit.excess(number))
        };
        let points = readings.iter().map(|it| (position(it.floor), excess(it.number))).collect();

        // Each reading is in the history too, in the same order.
        let mut unmatched = readings.iter().peekable();
        let mut bare = Vec::new();
        for entry in situation.history.iter().filter(|entry| entry.outcome != Outcome::Skipped) {
            let broke = entry.outcome == Outcome::Broken;
            let reading = unmatched
                .next_if(|it| it.floor == entry.floor && (limit.excess(it.number) > 0.0) == broke);
            if reading.is_none() {
                bare.push((position(entry.floor), broke));
            }
        }
        Self { situation, points, bare }
    }

    /// The log density of the excesses' sizes if they have nothing to do with the floors: log-logistic
    /// about their median. A model of only their signs needs this, to be compared with the curves.
    pub(super) fn log_density_of_sizes(&self) -> f64 {
        let mut logs: Vec<f64> = self.points.iter().map(|(_, y)| y.abs().max(1e-4).ln()).collect();
        let centre = median(&mut logs).unwrap_or(0.0);
        let density = |log: &f64| {
            let below = logistic(((log - centre) / 0.7).clamp(-15.0, 15.0));
            (below * (1.0 - below) / 0.7).ln() - log
        };
        // The median was fitted to them, which is worth about one number's density.
        logs.iter().map(density).sum::<f64>() - 2.0
    }

    /// A slope that is near the best for curves through `crossing`, whatever the outliers.
    fn typical_slope(&self, crossing: f64, spacing: f64) -> f64 {
        let mut slopes: Vec<(f64, f64)> = (self.points.iter())
            .map(|&(x, y)| ((y / (x - crossing)).abs(), (x - crossing).abs().sqrt()))
            .filter(|&(slope, _)| slope.is_normal())
            .collect();
        slopes.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        // A weighted median: far numbers say more of the slope.
        let mut half = slopes.iter().map(|&(_, weight)| weight).sum::<f64>() / 2.0;
        let middle = slopes.iter().find(|&&(_, weight)| {
            half -= weight;
            half <= 0.0
        });
        middle.map_or(0.01 / spacing, |&(slope, _)| slope)
    }

    /// The log likelihood of one curve, for each scatter.
    fn curve(&self, crossing: f64, slope: f64, shape: Shape) -> [f64; SCATTERS.len()] {
        let expected = |x: f64| shape.excess(slope * (x - crossing)).clamp(-FURTHEST, FURTHEST);
        // Most of a step's time is spent here. Products are quicker than sums of logs, and a few terms
        // fit in an f32, of which the processor takes several at once.
        let variances = SCATTERS.map(|scatter| scatter.powi(2) as f32);
        let mut logs = [0.0; SCATTERS.len()];
        for points in self.points.chunks(96) {
            let mut products = [1.0; SCATTERS.len()];
            for points in points.chunks(12) {
                let mut part = [1f32; SCATTERS.len()];
                for &(x, y) in points {
                    let expected = expected(x);
                    let misfit = (MISFIT * expected).powi(2) as f32;
                    let miss = ((y - expected).powi(2) / 4.0) as f32;
                    for (part, variance) in part.iter_mut().zip(variances) {
                        let inverse = 1.0 / (variance + misfit + miss);
                        *part *= WILD as f32
                            + 0.375 * ((variance + misfit) * inverse).powi(2) * inverse.sqrt();
                    }
                }
                products
                    .iter_mut()
                    .zip(part)
                    .for_each(|(product, part)| *product *= f64::from(part));
            }
            logs.iter_mut().zip(products).for_each(|(log, product)| *log += product.ln());
        }
        for &(x, broke) in &self.bare {
            let expected = expected(x);
            for (log, scatter) in logs.iter_mut().zip(SCATTERS) {
                let chance = 0.02 + 0.96 * logistic(PROBIT * expected / scatter);
                *log += if broke { chance } else { 1.0 - chance }.ln();
            }
        }
        logs
    }
}

impl Curves for Measured<'_> {
    fn node(&self, critical: u64) -> Node {
        let position = |floor| self.situation.scale.position(floor);
        let top = self.situation.problem.top();
        let inner = critical.min(top.saturating_sub(1)).max(1);
        let spacing =
            (position(top.min(inner + 1)) - position(inner)).max(1e-15 * position(inner).abs());
        let spacing = if spacing > 0.0 { spacing } else { 1.0 };
        let crossing = match critical {
            0 => position(1) - spacing / 2.0,
            _ => position(critical) + spacing / 2.0,
        };
        // At an end, the curve may meet the limit anywhere beyond the building.
        let mut crossings = vec![crossing];
        if critical == 0 || critical == top {
            let outwards =
                (position(top) - position(1) + spacing) * if critical == 0 { -1.0 } else { 1.0 };
            crossings.extend([0.02, 0.08, 0.3, 1.0, 4.0].map(|share| crossing + share * outwards));
        }

        let weight = SLOPE_WEIGHT / (SCATTERS.len() * crossings.len()) as f64;
        let mut shares = Vec::new();
        let mut steepnesses = Vec::new();
        for (index, &crossing) in crossings.iter().enumerate() {
            let typical = self.typical_slope(crossing, spacing);
            for step in -SLOPE_STEPS..=SLOPE_STEPS {
                let slope = typical * std::f64::consts::SQRT_2.powi(step);
                for group in SHAPES {
                    let fit = |&(shape, weight): &(Shape, f64)| {
                        self.curve(crossing, slope, shape).map(|log| log + weight.ln())
                    };
                    let by_shape: Vec<_> = group.iter().map(fit).collect();
                    let rise = slope * group[0].0.steepness() * spacing;
                    for (column, scatter) in SCATTERS.iter().enumerate() {
                        shares
                            .push(weight.ln() + log_sum(by_shape.iter().map(|logs| logs[column])));
                        // Seen from inside the building, a curve that crosses far outside is a step at its end.
                        steepnesses.push(if index == 0 { PROBIT * rise / scatter } else { 32.0 });
                    }
                }
            }
        }
        let log_likelihood = to_shares(&mut shares);
        let rises = steepnesses.into_iter().zip(shares).filter(|&(_, share)| share > 1e-3);
        let mut rises: Vec<(f64, f64)> = rises.collect();
        let kept: f64 = rises.iter().map(|&(_, share)| share).sum();
        rises.iter_mut().for_each(|(_, share)| *share *= (1.0 - 2.0 * WILD) / kept);
        Node { log_likelihood, flat: 0.0, base: WILD, rises }
    }

    fn steps(&self) -> usize {
        1_600 * (self.points.len() + 4 * self.bare.len() + 10)
    }

    fn tempering(&self) -> f64 {
        MEASURED_TEMPERING
    }
}
