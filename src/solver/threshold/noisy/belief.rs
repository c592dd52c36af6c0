//! The chance of each value of C, given the drops so far.

use super::prior;
use crate::solver::threshold::Run;

/// Rounding must not make a range that has just the asked chance look too short.
const SLACK: f64 = 1e-12;
/// A plot gets no more runs than this.
const MOST_RUNS: usize = 1_000;

/// Runs from 0 to the top. Within a run, every value is taken to be equally likely.
pub(super) struct Belief {
    pub runs: Vec<Run>,
    /// The chance that C is below each run, and then 1.
    before: Vec<f64>,
}

impl Belief {
    /// Scales the chances of `runs` so that they add up to 1.
    pub(super) fn new(mut runs: Vec<Run>) -> Self {
        let total: f64 = runs.iter().map(|run| run.probability).sum();
        let mut before = vec![0.0];
        for run in &mut runs {
            run.probability /= total;
            before.push(before[before.len() - 1] + run.probability);
        }
        Self { runs, before }
    }

    /// The mean of several beliefs, with weights that add up to 1.
    pub(super) fn mixed(parts: &[(f64, &Self)]) -> Self {
        let weighted = |&(weight, belief): &(f64, &Self)| prior::scaled(&belief.runs, weight);
        Self::new(prior::sum(&parts.iter().map(weighted).collect::<Vec<_>>()))
    }

    /// The chance that C is under `floor`, which is the chance that a drop from there is too high.
    pub(super) fn below(&self, floor: u64) -> f64 {
        let index = self.runs.partition_point(|run| run.high < floor);
        let part = |run: &Run| run.probability * (floor - run.low) as f64 / run.width();
        self.before[index] + self.runs.get(index).map_or(0.0, part)
    }

    pub(super) fn within(&self, low: u64, high: u64) -> f64 {
        (self.below(high + 1) - self.below(low)).clamp(0.0, 1.0)
    }

    /// The least value that C is at or under with this chance.
    pub(super) fn quantile(&self, chance: f64) -> u64 {
        let index =
            self.before[1..].partition_point(|&after| after < chance).min(self.runs.len() - 1);
        let run = &self.runs[index];
        let values = ((chance - self.before[index]) / run.probability * run.width()).ceil() as u64;
        run.low + values.saturating_sub(1).min(run.high - run.low)
    }

    /// The greatest value that C is at or above with this chance.
    pub(super) fn lower_bound(&self, chance: f64) -> u64 {
        self.quantile(1.0 - chance + SLACK)
    }

    /// The shortest range that holds C with this chance, and of those the likeliest.
    pub(super) fn shortest_range(&self, chance: f64) -> (u64, u64) {
        // Sliding a range within two runs changes its chance evenly, so one end is at a run's edge.
        let edges = || self.runs.iter().zip(self.before.windows(2));
        let upwards = (edges().take_while(|(_, around)| around[0] + chance <= 1.0 + SLACK))
            .map(|(run, around)| (run.low, self.quantile(around[0] + chance - SLACK)));
        let downwards = (edges().skip_while(|(_, around)| around[1] < chance - SLACK))
            .map(|(run, around)| (self.quantile((around[1] - chance).max(0.0) + SLACK), run.high));
        let order = |&(low, high): &(u64, u64)| (high - low, -self.within(low, high));
        let ranges = upwards.chain(downwards).map(|range| (order(&range), range));
        ranges
            .min_by(|(a, _), (b, _)| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)))
            .map_or((0, 0), |(_, range)| range)
    }

    /// The likeliest value from `low` to `high`. Of equally likely ones, it is that nearest the median.
    pub(super) fn likeliest(&self, low: u64, high: u64) -> u64 {
        let median = self.quantile(0.5);
        let inside = || self.runs.iter().filter(|run| run.high >= low && run.low <= high);
        let density = |run: &Run| run.probability / run.width();
        let peak = inside().map(density).fold(0.0, f64::max);
        let best = inside().filter(|run| density(run) >= peak * (1.0 - 1e-9));
        let values = best.map(|run| median.clamp(run.low.max(low), run.high.min(high)));
        values.min_by_key(|value| value.abs_diff(median)).unwrap_or(low)
    }

    /// The uncertainty about C, in bits.
    pub(super) fn entropy(&self) -> f64 {
        let possible = self.runs.iter().filter(|run| run.probability > 0.0);
        possible.map(|run| run.probability * (run.width().log2() - run.probability.log2())).sum()
    }

    /// The runs, with unlikely neighbours merged if there are too many.
    pub(super) fn for_plot(&self) -> Vec<Run> {
        let mut runs = self.runs.clone();
        if runs.len() > MOST_RUNS {
            // Any two neighbours that stay apart hold more than this, which bounds their number.
            let light = 2.1 / MOST_RUNS as f64;
            runs.dedup_by(|next, kept| {
                let merges = kept.probability + next.probability <= light;
                if merges {
                    kept.high = next.high;
                    kept.probability += next.probability;
                }
                merges
            });
        }
        runs
    }
}
