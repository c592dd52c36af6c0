//! A sharp change: of a flaky test's rate of failure, or of a number's level.
//!
//! Every value of C between two tested floors explains the drops equally well. So the belief has one
//! run for each such gap, and its cost does not grow with the building.

use super::belief::Belief;
use super::tally::Tally;
use super::{Model, prior};
use crate::solver::inference::{
    Counts, Fit, Forecast, Levels, NUMBER_BINS, Outlook, Rates, Shift, log_sum, to_shares,
};
use crate::solver::pace::Pace;
use crate::solver::threshold::situation::Reading;
use crate::solver::threshold::{Noise, Run};

pub(super) struct Sharp<const OUTCOMES: usize> {
    belief: Belief,
    log_evidence: f64,
    /// For each run, if C is in it: what a drop up to C would show, and one above C.
    outlooks: Vec<[Outlook<OUTCOMES>; 2]>,
    /// The sums of those over the earlier runs, weighted by their chances.
    earlier: Vec<[Outlook<OUTCOMES>; 2]>,
}

impl<const OUTCOMES: usize> Sharp<OUTCOMES> {
    /// Bayes' rule, with the likelihood raised to `power`. There is a fit for each run of the prior.
    fn new(mut runs: Vec<Run>, fits: &[Fit<OUTCOMES>], power: f64) -> Self {
        let logs = |power: f64| {
            let pairs = runs.iter().zip(fits);
            pairs.map(move |(run, fit)| run.probability.ln() + power * fit.log_likelihood)
        };
        let log_evidence = log_sum(logs(1.0));
        let mut shares: Vec<f64> = logs(power).collect();
        to_shares(&mut shares);
        runs.iter_mut().zip(shares).for_each(|(run, share)| run.probability = share);

        let belief = Belief::new(runs);
        let outlooks: Vec<_> = fits.iter().map(|fit| fit.outlooks).collect();
        let mut earlier = vec![[Outlook::EMPTY; 2]];
        for (run, outlook) in belief.runs.iter().zip(&outlooks) {
            let sums = earlier[earlier.len() - 1];
            earlier.push([0, 1].map(|side| sums[side].plus(&outlook[side], run.probability)));
        }
        Self { belief, log_evidence, outlooks, earlier }
    }
}

pub(super) async fn flaky(noise: Noise, tally: &Tally, prior: &[Run], pace: &mut Pace) -> Sharp<2> {
    let rates = Rates::new(noise.rates());
    let runs = prior::split(prior, tally.tested());
    let mut fits = Vec::with_capacity(runs.len());
    let mut lower = Counts::default();
    for run in &runs {
        lower = lower + tally.at(run.low);
        fits.push(rates.fit(lower, tally.all - lower));
        pace.spend(500).await;
    }
    Sharp::new(runs, &fits, rates.tempering(tally.all.total()))
}

/// The model of a shift, in which C is the top if there is none. With it comes the chance of a change
/// that is at least the least that matters.
pub(super) async fn shift(
    shift: Shift,
    readings: &[Reading],
    prior: &[Run],
    pace: &mut Pace,
) -> (Sharp<NUMBER_BINS>, f64) {
    let numbers: Vec<f64> = readings.iter().map(|reading| reading.number).collect();
    let floors: Vec<u64> = readings.iter().map(|reading| reading.floor).collect();
    let levels = Levels::new(shift, &floors, &numbers);
    let mut runs = prior::split(prior, floors.iter().copied().chain([1]));
    // The first floor is at the old level by definition.
    if runs.len() > 1 {
        runs[0].probability = 0.0;
    }
    let Some((no_shift, places)) = runs.split_last() else { unreachable!("a prior has a run") };

    let mut level = levels.level();
    let mut logs_without = vec![level.log_likelihood];
    let mut fits = Vec::new();
    let mut large_shares = Vec::new();
    for run in places {
        let fit = levels.fit(|index| readings[index].floor > run.low);
        logs_without.push(fit.log_no_shift + (run.probability / no_shift.probability).ln());
        large_shares.push(fit.large_share);
        fits.push(fit.fit);
        pace.spend(Levels::steps(readings.len())).await;
    }
    level.log_likelihood = log_sum(logs_without.into_iter());
    fits.push(level);

    let model = Sharp::new(runs, &fits, Levels::tempering(readings.len()));
    let large =
        model.belief.runs.iter().zip(large_shares).map(|(run, share)| run.probability * share);
    let large = large.sum();
    (model, large)
}

impl<const OUTCOMES: usize> Model for Sharp<OUTCOMES> {
    fn belief(&self) -> &Belief {
        &self.belief
    }

    fn log_evidence(&self) -> f64 {
        self.log_evidence
    }

    fn forecast(&self, floor: u64) -> Forecast {
        let runs = &self.belief.runs;
        let index = runs.partition_point(|run| run.high < floor);
        let run = &runs[index];
        let [up_to_c, above_c] = &self.outlooks[index];
        let c_is_lower = run.probability * (floor - run.low) as f64 / run.width();
        let higher_runs = self.earlier[runs.len()][0].plus(&self.earlier[index + 1][0], -1.0);
        self.earlier[index][1]
            .plus(above_c, c_is_lower)
            .plus(up_to_c, run.probability - c_is_lower)
            .plus(&higher_runs, 1.0)
            .forecast()
    }

    fn no_threshold(&self, [lowest, highest]: [u64; 2]) -> f64 {
        self.belief.below(lowest) + 1.0 - self.belief.below(highest)
    }
}
