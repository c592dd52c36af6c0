//! A chance of breaking that rises along a logistic curve of unknown width.
//!
//! The likelihood now varies between tested floors too. It is computed at some values of C, the
//! nodes, and taken to be linear between them. Nodes are added where much of the belief lies.

use super::belief::Belief;
use super::tally::Tally;
use super::{Forecast, Model, entropy, prior};
use crate::solver::pace::Pace;
use crate::solver::threshold::{Problem, Run};

/// The chances of a fluke, with their weights before any drop.
const FLUKES: [(f64, f64); 2] = [(0.005, 0.7), (0.06, 0.3)];
/// The rates of a test that is pure chance, and the weight of each.
const FLAT_RATES: [f64; 5] = [0.2, 0.35, 0.5, 0.65, 0.8];
const FLAT_WEIGHT: f64 = 0.01;
/// The most widths of curve. They are a factor of two apart, unless that would take more.
const MOST_SCALES: usize = 24;
/// The most tested floors that get nodes at the start, and the most nodes that are then added.
const FIRST_NODES: usize = 48;
const MORE_NODES: usize = 400;
/// A run is split if it holds more than this share of the belief,
const HEAVY: f64 = 1.0 / 24.0;
/// or if its two ends disagree by more than this share.
const UNEVEN: f64 = 1.0 / 300.0;
/// Hypotheses with a smaller share are left out of forecasts.
const NEGLIGIBLE: f64 = 1e-6;

pub(super) struct Gradual {
    belief: Belief,
    points: Vec<Point>,
    flat: Flat,
}

/// A value of C as forecasts see it. Its chances include the curves that are pure chance.
struct Point {
    at: u64,
    probability: f64,
    /// The part of the chance of a break that no floor changes, given this C.
    base: f64,
    /// Each curve's steepness, and the part that it adds at its top.
    rises: Vec<(f64, f64)>,
}

/// The hypothesis that every floor has the same rate.
#[derive(Clone, Copy)]
struct Flat {
    log_likelihood: f64,
    rate: f64,
    probability: f64,
}

/// A value of C, and how well each curve through it explains the outcomes.
struct Node {
    at: u64,
    /// Summed over the curves.
    log_likelihood: f64,
    /// Each curve's share of that, by scale and fluke.
    shares: Vec<[f64; FLUKES.len()]>,
}

/// The logistic function.
fn rise(z: f64) -> f64 {
    match z {
        ..-16.0 => 0.0,
        16.0.. => 1.0,
        _ => 1.0 / (1.0 + (-z).exp()),
    }
}

/// How far `floor` is above the point where the curve through C passes one half.
fn height(floor: u64, critical: u64) -> f64 {
    (floor.cast_signed() - critical.cast_signed()) as f64 - 0.5
}

/// One over each scale, from a step that is sharp at the tolerance to a slope over the whole range.
fn steepnesses(problem: &Problem, tally: &Tally) -> Vec<f64> {
    let span = problem.floors.unwrap_or(tally.highest()) as f64;
    let least = (problem.tolerance as f64 / 24.0).max(0.125);
    let ratio = (span / 6.0 / least).max(4.0);
    let steps = (ratio.log2().ceil() as usize).min(MOST_SCALES - 1);
    (0..=steps).map(|step| ratio.powf(-(step as f64) / steps as f64) / least).collect()
}

impl Node {
    fn new(at: u64, tally: &Tally, steepnesses: &[f64], flat: Flat) -> Self {
        let curve = |&steepness: &f64| {
            // A product is far quicker than a sum of logs, so logs are taken only to avoid underflow.
            let (mut logs, mut products) = ([0.0; FLUKES.len()], FLUKES.map(|(_, weight)| weight));
            for &(floor, counts) in &tally.floors {
                let risen = rise(height(floor, at) * steepness);
                for ((log, product), (fluke, _)) in logs.iter_mut().zip(&mut products).zip(FLUKES) {
                    let chance = fluke + (1.0 - 2.0 * fluke) * risen;
                    if counts.total() > 16.0 {
                        *log += counts.log_chance_at(chance);
                    } else {
                        *product *= chance.powi(counts.breaks as i32)
                            * (1.0 - chance).powi(counts.survivals as i32);
                    }
                    if *product < 1e-200 {
                        *log += std::mem::replace(product, 1.0).ln();
                    }
                }
            }
            std::array::from_fn(|fluke| {
                logs[fluke] + (products[fluke] / steepnesses.len() as f64).ln()
            })
        };
        let mut shares: Vec<[f64; FLUKES.len()]> = steepnesses.iter().map(curve).collect();
        let peak = shares.as_flattened().iter().copied().fold(flat.log_likelihood, f64::max);
        shares.as_flattened_mut().iter_mut().for_each(|log| *log = (*log - peak).exp());
        let total = shares.as_flattened().iter().sum::<f64>() + (flat.log_likelihood - peak).exp();
        shares.as_flattened_mut().iter_mut().for_each(|share| *share /= total);
        Self { at, log_likelihood: peak + total.ln(), shares }
    }

    fn flat_share(&self, flat: Flat) -> f64 {
        (flat.log_likelihood - self.log_likelihood).exp()
    }

    fn point(&self, probability: f64, steepnesses: &[f64], flat: Flat) -> Point {
        let (mut base, mut rises) = (self.flat_share(flat) * flat.rate, Vec::new());
        for (shares, &steepness) in self.shares.iter().zip(steepnesses) {
            let flukes: f64 =
                shares.iter().zip(FLUKES).map(|(share, (fluke, _))| share * fluke).sum();
            let top = shares.iter().sum::<f64>() - 2.0 * flukes;
            base += flukes;
            if top * probability > NEGLIGIBLE {
                rises.push((steepness, top));
            }
        }
        Point { at: self.at, probability, base, rises }
    }
}

impl Flat {
    fn new(tally: &Tally) -> Self {
        let logs = FLAT_RATES.map(|rate| tally.all.log_chance_at(rate));
        let peak = logs.into_iter().fold(f64::MIN, f64::max);
        let weights = logs.map(|log| (log - peak).exp());
        let total: f64 = weights.iter().sum();
        let rate =
            weights.iter().zip(FLAT_RATES).map(|(weight, rate)| weight * rate).sum::<f64>() / total;
        Self { log_likelihood: peak + (FLAT_WEIGHT * total).ln(), rate, probability: 0.0 }
    }
}

impl Gradual {
    pub(super) async fn new(
        problem: &Problem,
        tally: &Tally,
        prior: &[Run],
        pace: &mut Pace,
    ) -> Self {
        let (steepnesses, mut flat) = (steepnesses(problem, tally), Flat::new(tally));
        let stride = tally.floors.len().div_ceil(FIRST_NODES).max(1);
        let mut runs =
            prior::split(prior, tally.floors.iter().step_by(stride).map(|&(floor, _)| floor));
        let mut nodes: Vec<Node> = Vec::new();
        let trust = tally.trust(0.4, 50.0);
        let most_nodes = 2 * runs.len() + MORE_NODES;
        // Gives the nodes at a run's ends, and each one's part of the run's weight.
        let ends = |nodes: &[Node], run: &Run, peak: f64| {
            [run.low, run.high].map(|end| {
                let index = nodes.partition_point(|node| node.at < end);
                (
                    index,
                    run.probability / 2.0 * (trust * (nodes[index].log_likelihood - peak)).exp(),
                )
            })
        };
        let (peak, total) = loop {
            for at in runs.iter().flat_map(|run| [run.low, run.high]) {
                if let Err(place) = nodes.binary_search_by_key(&at, |node| node.at) {
                    nodes.insert(place, Node::new(at, tally, &steepnesses, flat));
                    pace.spend(10 * steepnesses.len() * (tally.floors.len() + 4)).await;
                }
            }
            let peak = nodes.iter().map(|node| node.log_likelihood).fold(f64::MIN, f64::max);
            let weights: Vec<_> =
                runs.iter().map(|run| ends(&nodes, run, peak).map(|end| end.1)).collect();
            let total: f64 = weights.as_flattened().iter().sum();
            let is_coarse = |&(run, [low, high]): &(&Run, &[f64; 2])| {
                run.low < run.high
                    && (low + high > HEAVY * total || (low - high).abs() > UNEVEN * total)
            };
            let middles: Vec<_> = runs
                .iter()
                .zip(&weights)
                .filter(is_coarse)
                .map(|(run, _)| run.low.midpoint(run.high) + 1)
                .collect();
            if middles.is_empty() || nodes.len() >= most_nodes {
                break (peak, total);
            }
            runs = prior::split(&runs, middles.into_iter());
        };

        let mut masses = vec![0.0; nodes.len()];
        for run in &mut runs {
            let parts = ends(&nodes, run, peak);
            parts.iter().for_each(|&(index, weight)| masses[index] += weight / total);
            run.probability = parts[0].1 + parts[1].1;
        }
        let weighted = || nodes.iter().zip(masses.iter().copied());
        flat.probability = weighted().map(|(node, mass)| mass * node.flat_share(flat)).sum();
        let points = weighted()
            .filter(|&(_, mass)| mass > NEGLIGIBLE)
            .map(|(node, mass)| node.point(mass, &steepnesses, flat));
        Self { belief: Belief::new(runs), points: points.collect(), flat }
    }
}

impl Model for Gradual {
    fn belief(&self) -> &Belief {
        &self.belief
    }

    fn forecast(&self, floor: u64) -> Forecast {
        self.points.iter().fold(Forecast::default(), |sum, point| {
            let height = height(floor, point.at);
            let chance = point.base
                + point
                    .rises
                    .iter()
                    .map(|(steepness, top)| top * rise(height * steepness))
                    .sum::<f64>();
            sum.plus(Forecast { chance, noise: entropy(chance) }, point.probability)
        })
    }

    fn no_threshold(&self, _testable: [u64; 2]) -> f64 {
        self.flat.probability
    }
}
