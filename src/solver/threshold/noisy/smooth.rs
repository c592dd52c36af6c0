//! A chance of breaking that rises smoothly through C.
//!
//! The likelihood now varies between tested floors too. It is computed at some values of C, the nodes,
//! and taken to be linear between them: the trapezoid rule, with nodes added where the belief lies.

use super::belief::Belief;
use super::tally::Tally;
use super::{Model, prior};
use crate::solver::inference::{Forecast, Outlook};
use crate::solver::pace::Pace;
use crate::solver::threshold::Run;

/// The most tested floors that get nodes at the start, and the most nodes that are then added.
/// More nodes, and lower shares below, follow the belief more closely and slow each step.
/// `benches/noisy.rs` shows both.
const FIRST_NODES: usize = 48;
const MORE_NODES: usize = 400;
/// A run is split if it holds more than this share of the belief,
const HEAVY: f64 = 1.0 / 24.0;
/// or if its two ends disagree by more than this share.
const UNEVEN: f64 = 1.0 / 300.0;
/// Curves with a smaller share of the belief are left out of forecasts.
const NEGLIGIBLE: f64 = 1e-6;

/// A family of curves, and the drops that they are to explain.
pub(super) trait Curves: Sync {
    /// How well the curves through this value of C explain the drops.
    fn node(&self, critical: u64) -> Node;

    /// The steps that one node takes.
    fn steps(&self) -> usize;

    /// The power to raise the likelihood to.
    fn tempering(&self) -> f64;
}

/// All the curves through one value of C, each weighted by how well it explains the drops.
pub(super) struct Node {
    pub log_likelihood: f64,
    /// The share of the curves that are flat: pure chance.
    pub flat: f64,
    /// The part of the chance of a break that is the same on every floor.
    pub base: f64,
    /// The logistic curves that add to it: each one's steepness by floor, and what it adds at its top.
    pub rises: Vec<(f64, f64)>,
}

pub(super) struct Smooth {
    belief: Belief,
    log_evidence: f64,
    /// Each likely value of C, its node, and its share of the belief.
    nodes: Vec<(u64, Node, f64)>,
}

pub(super) fn logistic(z: f64) -> f64 {
    match z {
        ..-16.0 => 0.0,
        16.0.. => 1.0,
        _ => 1.0 / (1.0 + (-z).exp()),
    }
}

/// How far `floor` is above the point where the curve through C passes one half.
pub(super) fn height(floor: u64, critical: u64) -> f64 {
    (floor.cast_signed() - critical.cast_signed()) as f64 - 0.5
}

/// Nodes by their value of C, ascending.
struct Nodes(Vec<(u64, Node)>);

impl Nodes {
    fn index(&self, critical: u64) -> usize {
        self.0.partition_point(|&(at, _)| at < critical)
    }

    fn peak(&self) -> f64 {
        self.0.iter().map(|(_, node)| node.log_likelihood).fold(f64::MIN, f64::max)
    }

    /// For each run, the weight that each of its two ends gives it, relative to the peak.
    fn weights(&self, runs: &[Run], power: f64) -> Vec<[f64; 2]> {
        let peak = self.peak();
        let likelihood = |end| (power * (self.0[self.index(end)].1.log_likelihood - peak)).exp();
        let ends =
            |run: &Run| [run.low, run.high].map(|end| run.probability / 2.0 * likelihood(end));
        runs.iter().map(ends).collect()
    }
}

fn total(weights: &[[f64; 2]]) -> f64 {
    weights.as_flattened().iter().sum()
}

impl Smooth {
    pub(super) async fn new(
        curves: &impl Curves,
        tally: &Tally,
        prior: &[Run],
        pace: &mut Pace,
    ) -> Self {
        let stride = tally.floors.len().div_ceil(FIRST_NODES).max(1);
        let mut runs = prior::split(prior, tally.tested().step_by(stride));
        let most_nodes = 2 * runs.len() + MORE_NODES;
        let mut nodes = Nodes(Vec::new());
        let weights = loop {
            for end in runs.iter().flat_map(|run| [run.low, run.high]) {
                let index = nodes.index(end);
                if nodes.0.get(index).is_none_or(|&(at, _)| at != end) {
                    nodes.0.insert(index, (end, curves.node(end)));
                    pace.spend(curves.steps()).await;
                }
            }
            let weights = nodes.weights(&runs, curves.tempering());
            let middles = middles_of_coarse_runs(&runs, &weights);
            if middles.is_empty() || nodes.0.len() >= most_nodes {
                break weights;
            }
            runs = prior::split(&runs, middles.into_iter());
        };
        let log_evidence = nodes.peak() + total(&nodes.weights(&runs, 1.0)).ln();

        let total = total(&weights);
        let mut shares = vec![0.0; nodes.0.len()];
        for (run, [low, high]) in runs.iter_mut().zip(weights) {
            shares[nodes.index(run.low)] += low / total;
            shares[nodes.index(run.high)] += high / total;
            run.probability = low + high;
        }
        let mut likely = Vec::new();
        for ((at, mut node), share) in nodes.0.into_iter().zip(shares) {
            if share > NEGLIGIBLE {
                node.rises.retain(|&(_, top)| top * share > NEGLIGIBLE);
                likely.push((at, node, share));
            }
        }
        Self { belief: Belief::new(runs), log_evidence, nodes: likely }
    }
}

fn middles_of_coarse_runs(runs: &[Run], weights: &[[f64; 2]]) -> Vec<u64> {
    let total = total(weights);
    let is_coarse = |&(run, [low, high]): &(&Run, &[f64; 2])| {
        run.low < run.high && (low + high > HEAVY * total || (low - high).abs() > UNEVEN * total)
    };
    let coarse = runs.iter().zip(weights).filter(is_coarse);
    coarse.map(|(run, _)| run.low.midpoint(run.high) + 1).collect()
}

impl Model for Smooth {
    fn belief(&self) -> &Belief {
        &self.belief
    }

    fn log_evidence(&self) -> f64 {
        self.log_evidence
    }

    fn forecast(&self, floor: u64) -> Forecast {
        let mut outlook = Outlook::EMPTY;
        for (critical, node, share) in &self.nodes {
            let height = height(floor, *critical);
            let rises =
                node.rises.iter().map(|(steepness, top)| top * logistic(height * steepness));
            outlook = outlook.plus(&Outlook::failing(node.base + rises.sum::<f64>()), *share);
        }
        outlook.forecast()
    }

    fn no_threshold(&self, _testable: [u64; 2]) -> f64 {
        self.nodes.iter().map(|(_, node, share)| node.flat * share).sum()
    }
}
