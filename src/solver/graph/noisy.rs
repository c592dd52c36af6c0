//! The belief where outcomes may not repeat, or where probes give numbers: Bayes' rule, cell by cell.

use super::belief::Belief;
use super::cells::Cells;
use super::choose::Planner;
use super::{Bisection, Culprit, Finding};
use crate::solver::eggs::{Observation, Outcome};
use crate::solver::inference::{Counts, Levels, Rates, log_sum, may_be_ticks, median, to_shares};
use crate::solver::pace::Pace;
use crate::solver::threshold::{Noise, Note, Progress};

/// The prior's weight for a wrong good end, and for there being no culprit, where the suspects have 1.
/// More finds a wrong end sooner, and costs other searches probes. `benches/graphs.rs` shows the cost.
const END_WEIGHT: f64 = 0.03;
/// Its weight for a guess, and for each of the guess's parents and children, who are blamed as easily.
const GUESS_WEIGHT: f64 = 0.5;
const NEIGHBOUR_WEIGHT: f64 = 0.25;

pub(super) async fn advise(bisection: &Bisection<'_>, noise: Noise, pace: &mut Pace) -> Finding {
    let tested = bisection.probes.iter().filter(|probe| probe.outcome != Outcome::Skipped);
    let tested = tested.map(|probe| probe.floor as usize).collect();
    let cells = Cells::new(bisection.history, tested, pace).await;
    match bisection.shift {
        None => flaky(bisection, noise, &cells, pace).await,
        Some(_) => shifted(bisection, noise, &cells, pace).await,
    }
}

/// The weight of each commit as the culprit before any probe, and then that of there being none.
fn prior(bisection: &Bisection<'_>, noise: Noise) -> Vec<f64> {
    let history = bisection.history;
    let each = 1.0 / history.suspects().len() as f64;
    let mut weights = vec![0.0; history.len() + 1];
    weights[history.suspects()].fill(each);
    if let Some(guess) = bisection.guess {
        let is_child = |&commit: &usize| history.parents(commit).any(|parent| parent == guess);
        let children = (guess..history.len()).filter(is_child);
        for neighbour in history
            .parents(guess)
            .chain(children)
            .filter(|commit| history.suspects().contains(commit))
        {
            weights[neighbour] += NEIGHBOUR_WEIGHT;
        }
        weights[guess] += GUESS_WEIGHT;
    }
    if bisection.shift.is_some() {
        weights[history.len()] = Levels::NO_SHIFT_WEIGHT;
        if history.good().is_empty() {
            // The first commit is at the old level by definition.
            weights[history.suspects().start] = 0.0;
        }
    } else if !bisection.trusts_ends {
        // With known rates, a few probes at an end settle whether the change is there.
        let end = if noise.has_a_rate() { each } else { END_WEIGHT };
        weights[history.good()].fill(end / history.good().len() as f64);
        weights[history.len()] = end;
    }
    weights
}

async fn flaky(bisection: &Bisection<'_>, noise: Noise, cells: &Cells, pace: &mut Pace) -> Finding {
    let mut tally = std::collections::BTreeMap::<usize, Counts>::new();
    for probe in bisection.probes.iter().filter(|probe| probe.outcome != Outcome::Skipped) {
        let counts = tally.entry(cells.bit(probe.floor)).or_default();
        *counts = *counts + Counts::one(probe.outcome == Outcome::Broken);
    }
    let all: Counts = tally.values().copied().sum();
    let rates = Rates::new(noise.rates());
    let mut fits = Vec::new();
    for cell in 0..cells.len() {
        let failing = tally.iter().filter(|&(&bit, _)| cells.sees(cell, bit) != bisection.is_fix);
        let failing: Counts = failing.map(|(_, &counts)| counts).sum();
        let mut fit = rates.fit(all - failing, failing);
        if bisection.is_fix {
            fit.outlooks.reverse();
        }
        fits.push(fit);
        pace.spend(500 + tally.len()).await;
    }
    let power = rates.tempering(all.total());
    let logs: Vec<f64> = fits.iter().map(|fit| power * fit.log_likelihood).collect();
    let belief = posterior(prior(bisection, noise), cells, logs);

    let mut finding = belief.finding(bisection.history, least_chance(bisection));
    // A verdict on an end needs an outcome to show for it, whatever the prior says.
    let is_found = finding.chance >= noise.confidence && all.total() > 0.0;
    if is_found && let Some(culprit) = unproven_culprit(bisection, cells, &finding) {
        return with_one_more_probe(bisection, finding, culprit);
    }
    let no_change = belief.0[bisection.history.good()].iter().sum::<f64>()
        + belief.0[bisection.history.len()]
        + if bisection.history.good().is_empty() {
            belief.0[bisection.history.suspects().start]
        } else {
            0.0
        };
    if !is_found && no_change >= 0.99 && all.failures > 0.0 && all.passes > 0.0 {
        finding.notes.push(Note::LooksRandom);
    }
    Planner { bisection, noise, cells, fits: &fits, belief: &belief }
        .go_on(&mut finding, is_found, pace)
        .await;
    finding
}

async fn shifted(
    bisection: &Bisection<'_>,
    noise: Noise,
    cells: &Cells,
    pace: &mut Pace,
) -> Finding {
    let readings = bisection.readings;
    let nobody = bisection.history.len();
    let numbers: Vec<f64> = readings.iter().map(|reading| reading.number).collect();
    let bits: Vec<usize> = readings.iter().map(|reading| cells.bit(reading.floor)).collect();
    let commits: Vec<u64> = readings.iter().map(|reading| reading.floor).collect();
    let levels = Levels::new(bisection.shift.unwrap_or_default(), &commits, &numbers);
    let mut weights = prior(bisection, noise);
    let mut cell_weights = vec![0.0; cells.len()];
    (0..nobody).for_each(|commit| cell_weights[cells.of[commit] as usize] += weights[commit]);

    let mut level = levels.level();
    let mut logs_without = vec![level.log_likelihood];
    let mut fits = Vec::new();
    let mut large_shares = Vec::new();
    for (cell, weight) in cell_weights.iter().enumerate() {
        let fit = levels.fit(|index| cells.sees(cell, bits[index]));
        logs_without.push(fit.log_no_shift + (weight / weights[nobody]).ln());
        large_shares.push(fit.large_share);
        fits.push(fit.fit);
        pace.spend(Levels::steps(readings.len())).await;
    }
    // No shift has a likelihood of its own, so it gets a cell of its own.
    level.log_likelihood = log_sum(logs_without.into_iter());
    fits.push(level);
    let cells = &cells.with_nobody_apart();
    let power = Levels::tempering(readings.len());
    let logs = fits.iter().map(|fit| power * fit.log_likelihood).collect();
    let belief = posterior(std::mem::take(&mut weights), cells, logs);

    let mut finding = belief.finding(bisection.history, least_chance(bisection));
    let large = |commit: usize| belief.0[commit] * large_shares[cells.of[commit] as usize];
    let shifted: f64 = (0..nobody).map(large).sum();
    let is_placed = finding.likeliest != Culprit::Nobody && finding.chance >= noise.confidence;
    let has_no_shift = !is_placed && Levels::rules_out(shifted, noise.confidence);
    if has_no_shift {
        finding.likeliest = Culprit::Nobody;
        finding.chance = 1.0 - shifted;
    }
    if let Some(&(culprit, _)) = finding.suspects.first() {
        let level = |is_after| {
            let is_on_side =
                |&index: &usize| cells.sees(cells.of[culprit] as usize, bits[index]) == is_after;
            median(
                &mut (0..numbers.len())
                    .filter(is_on_side)
                    .map(|index| numbers[index])
                    .collect::<Vec<_>>(),
            )
        };
        finding.levels = level(false).zip(level(true)).map(<[f64; 2]>::from);
    }
    let is_found = (is_placed || has_no_shift) && !readings.is_empty();
    if is_found && let Some(end) = doubtful_end(bisection, &finding) {
        return with_one_more_probe(bisection, finding, end);
    }
    if is_found
        && may_be_ticks(&numbers)
        && let Culprit::Commit(culprit) = finding.likeliest
    {
        let is_doubtful = |&side: &usize| {
            let times = commits.iter().filter(|&&commit| commit == side as u64).count();
            times == 1 && !bisection.has_skipped(side)
        };
        if let Some(side) = bisection.history.parents(culprit).chain([culprit]).find(is_doubtful) {
            return with_one_more_probe(bisection, finding, side);
        }
    }
    Planner { bisection, noise, cells, fits: &fits, belief: &belief }
        .go_on(&mut finding, is_found, pace)
        .await;
    finding
}

/// Puts a finding off until a commit has been tested.
fn with_one_more_probe(bisection: &Bisection<'_>, mut finding: Finding, commit: usize) -> Finding {
    if bisection.places > 0 && !bisection.running.contains(&(commit as u64)) {
        finding.next.push(commit);
    }
    finding.progress =
        Progress::new(false, bisection.failures_left, !bisection.has_skipped(commit));
    if finding.progress != Progress::Searching {
        finding.next.clear();
    }
    finding
}

/// The likeliest culprit, if only the prior says that it or any descendant shows the change.
fn unproven_culprit(bisection: &Bisection<'_>, cells: &Cells, finding: &Finding) -> Option<usize> {
    let Culprit::Commit(culprit) = finding.likeliest else { return None };
    let is_proof = |probe: &Observation| {
        bisection.saw_change(probe) == Some(true)
            && cells.sees(cells.of[culprit] as usize, cells.bit(probe.floor))
    };
    let is_proven = bisection.trusts_ends || bisection.probes.iter().any(is_proof);
    if is_proven { None } else { Some(culprit) }
}

/// An end whose numbers do not bear out a finding that there is no shift.
fn doubtful_end(bisection: &Bisection<'_>, finding: &Finding) -> Option<usize> {
    let shift = bisection.shift.filter(|_| finding.likeliest == Culprit::Nobody)?;
    let history = bisection.history;
    let numbers = |holds: &dyn Fn(usize) -> bool| -> Vec<f64> {
        let readings = bisection.readings.iter().filter(|reading| holds(reading.floor as usize));
        readings.map(|reading| reading.number).collect()
    };
    let level = median(&mut numbers(&|_| true))?;
    let first = history.good().next().unwrap_or(history.suspects().start);
    [first, history.len() - 1].into_iter().find(|&end| {
        let mut own = numbers(&|commit| commit == end);
        !bisection.has_skipped(end) && (own.is_empty() || shift.doubts_an_end(&mut own, level))
    })
}

/// Bayes' rule, from the log likelihood of each cell.
fn posterior(mut prior: Vec<f64>, cells: &Cells, mut logs: Vec<f64>) -> Belief {
    let mut is_possible = vec![false; logs.len()];
    for (weight, &cell) in prior.iter().zip(&cells.of) {
        is_possible[cell as usize] |= *weight > 0.0;
    }
    // A cell that cannot hold the culprit must not set the scale, or the others could underflow.
    logs.iter_mut()
        .zip(is_possible)
        .filter(|(_, is)| !is)
        .for_each(|(log, _)| *log = f64::NEG_INFINITY);
    to_shares(&mut logs);
    let weights = prior.iter().zip(&cells.of).map(|(weight, &cell)| weight * logs[cell as usize]);
    // With a rate of 0, the outcomes may rule out every culprit. The prior is then all that is left.
    Belief::new(weights.collect()).unwrap_or_else(|| {
        let total: f64 = prior.iter().sum();
        prior.iter_mut().for_each(|weight| *weight /= total);
        Belief(prior)
    })
}

/// A suspect counts as left while it is likelier than half of an even share.
fn least_chance(bisection: &Bisection<'_>) -> f64 {
    0.5 / bisection.history.suspects().len() as f64
}
