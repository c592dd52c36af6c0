//! Patterns in the probes that no one threshold explains. Each test is strict enough that chance
//! alone trips it in well under 1% of searches.

use std::collections::BTreeMap;

use super::evidence::Evidence;
use super::note::{Note, Reason};
use super::values::Names;
use crate::solver::eggs::Outcome;
use crate::solver::inference::{Counts, Shift, median, t_tail};
use crate::solver::threshold::Reading;

/// A trend is called a drift at so many standard deviations: one chance in a thousand.
const DRIFT_DEVIATIONS: f64 = 3.3;
/// The log of how much better a second stretch must explain its outcomes, beyond the log of their number.
/// Less names a second stretch sooner, and more often one that chance made.
const STRETCH_GAIN: f64 = 5.0;
/// At this gain, which three failures in a row reach, a stretch is worth another probe.
const SUSPECTED_GAIN: f64 = 5.0;
/// Within a second stretch, this share of the outcomes is taken to be the stretch's own.
const STRETCH_PURITY: f64 = 0.9;
/// A further step of a number is believed if chance would make it this seldom.
const STEP_CHANCE: f64 = 0.001;

/// Whether outcomes or numbers rise or fall with time, among probes of the same value.
///
/// This is a permutation test of their covariance with the order, summed over the values.
pub(super) fn drift(evidence: &Evidence<'_>) -> Option<Note> {
    let mut series: BTreeMap<u64, Vec<f64>> = BTreeMap::new();
    if evidence.readings.is_empty() {
        for entry in evidence.history.iter().filter(|entry| entry.outcome != Outcome::Skipped) {
            series
                .entry(entry.floor)
                .or_default()
                .push(f64::from(entry.outcome == Outcome::Broken));
        }
    } else {
        for reading in &evidence.readings {
            series.entry(reading.floor).or_default().push(reading.number);
        }
    }
    let mut covariance = 0.0;
    let mut variance = 0.0;
    for values in series.values().filter(|values| values.len() > 1) {
        let count = values.len() as f64;
        let ranks = centred_ranks(values);
        let times = (0..values.len()).map(|time| time as f64 - (count - 1.0) / 2.0);
        covariance += times.zip(&ranks).map(|(time, rank)| time * rank).sum::<f64>();
        variance +=
            count * (count + 1.0) / 12.0 * ranks.iter().map(|rank| rank * rank).sum::<f64>();
    }
    if covariance.abs() <= DRIFT_DEVIATIONS * variance.sqrt() {
        return None;
    }
    let trend = match (evidence.readings.is_empty(), covariance > 0.0) {
        (true, true) => "fail more often",
        (true, false) => "pass more often",
        (false, true) => "give higher numbers",
        (false, false) => "give lower numbers",
    };
    let message = format!(
        "The test drifts: later probes of the same values {trend} than earlier ones, as when a machine warms up. The answer may not hold."
    );
    Some(Note::new(Reason::Drift, message))
}

/// Each number's rank, from -1 to 1, with ties sharing theirs. Ranks keep an outlier from counting for much.
fn centred_ranks(numbers: &[f64]) -> Vec<f64> {
    let mut sorted = numbers.to_vec();
    sorted.sort_unstable_by(f64::total_cmp);
    let rank = |number: &f64| {
        let below = sorted.partition_point(|other| other < number);
        let up_to = sorted.partition_point(|other| other <= number);
        (below + up_to) as f64 / numbers.len() as f64 - 1.0
    };
    numbers.iter().map(rank).collect()
}

/// The tested floors, ascending, with their outcomes.
fn tally(evidence: &Evidence<'_>) -> Vec<(u64, Counts)> {
    let mut floors: BTreeMap<u64, Counts> = BTreeMap::new();
    for entry in evidence.history.iter().filter(|entry| entry.outcome != Outcome::Skipped) {
        let counts = floors.entry(entry.floor).or_default();
        *counts = *counts + Counts::one(entry.outcome == Outcome::Broken);
    }
    floors.into_iter().collect()
}

fn name_stretches(names: &Names<'_>, [first, second]: [(u64, u64); 2]) -> String {
    format!(
        "The probes show two failing stretches, with passes between them: {}, and {}",
        names.stretch(first.0, first.1),
        names.stretch(second.0, second.1)
    )
}

/// Names the first and the last failing stretch of outcomes that repeat, if passes part them.
pub(super) fn exact_stretches(evidence: &Evidence<'_>, names: &Names<'_>) -> Option<String> {
    let floors = tally(evidence);
    if floors.iter().any(|(_, counts)| counts.failures > 0.0 && counts.passes > 0.0) {
        return None;
    }
    let mut stretches = floors
        .split(|(_, counts)| counts.passes > 0.0)
        .filter_map(|run| Some((run.first()?.0, run.last()?.0)));
    Some(name_stretches(names, [stretches.next()?, stretches.next_back()?]))
}

/// Failures among the passes up to `low`, or passes among the failures above `high`.
struct Oddity {
    /// The two failing stretches that it makes.
    stretches: [(u64, u64); 2],
    /// A floor in the middle of the odd outcomes.
    middle: u64,
    /// Whether they are too many for chance.
    is_sure: bool,
}

fn oddity(evidence: &Evidence<'_>, (low, high): (u64, u64)) -> Option<Oddity> {
    let floors = tally(evidence);
    let passing = &floors[..floors.partition_point(|&(floor, _)| floor <= low)];
    let failing = &floors[floors.partition_point(|&(floor, _)| floor <= high)..];
    let failures_in = |floors: &[(u64, Counts)]| {
        let mut failed = floors.iter().filter(|(_, counts)| counts.failure_rate() > 0.5);
        let first = failed.next()?.0;
        Some((first, failed.next_back().map_or(first, |(last, _)| *last)))
    };

    let early = || {
        let towards_threshold: Vec<Counts> = passing.iter().map(|(_, counts)| *counts).collect();
        let (run, is_sure) = odd_run(&towards_threshold)?;
        let odd = &passing[run];
        let stretches = [failures_in(odd)?, failures_in(failing)?];
        Some(Oddity { stretches, middle: odd[odd.len() / 2].0, is_sure })
    };
    let late = || {
        let towards_threshold: Vec<Counts> =
            failing.iter().rev().map(|(_, it)| it.swapped()).collect();
        let (run, is_sure) = odd_run(&towards_threshold)?;
        let (before, rest) = failing.split_at(failing.len() - run.end);
        let (odd, after) = rest.split_at(run.len());
        let stretches = [failures_in(before)?, failures_in(after)?];
        Some(Oddity { stretches, middle: odd[odd.len() / 2].0, is_sure })
    };
    [early(), late()].into_iter().flatten().max_by_key(|oddity| oddity.is_sure)
}

/// Names two failing stretches of noisy outcomes, if the answer `range` leaves one unexplained.
pub(super) fn noisy_stretches(
    evidence: &Evidence<'_>,
    names: &Names<'_>,
    range: (u64, u64),
) -> Option<Note> {
    let oddity = oddity(evidence, range).filter(|oddity| oddity.is_sure)?;
    let message = name_stretches(names, oddity.stretches);
    Some(Note::new(Reason::TwoStretches, format!("{message}. Search each on its own.")))
}

/// A floor to test again, where the outcomes hint at a second stretch and do not yet show it.
pub(super) fn suspected_stretch(evidence: &Evidence<'_>, range: (u64, u64)) -> Option<u64> {
    oddity(evidence, range).filter(|oddity| !oddity.is_sure).map(|oddity| oddity.middle)
}

/// A run of floors with suspiciously many failures, among floors that should pass, and whether they are
/// too many for chance. The floors are in order towards the threshold. Kadane's algorithm finds the run
/// with the greatest likelihood ratio.
fn odd_run(floors: &[Counts]) -> Option<(std::ops::Range<usize>, bool)> {
    let all: Counts = floors.iter().copied().sum();
    let mut best = (0.0, 0..0);
    let mut current = (0.0, 0);
    for (index, counts) in floors.iter().enumerate() {
        current.0 += counts.failures - 2.0 * counts.passes;
        if current.0 <= 0.0 {
            current = (0.0, index + 1);
        } else if current.0 > best.0 {
            best = (current.0, current.1..index + 1);
        }
    }
    let run = best.1;
    let inside: Counts = floors[run.clone()].iter().copied().sum();
    let outside = all - inside;
    // Outside the run, failures are taken to be at least as common as in a mildly flaky test.
    let rate = ((outside.failures + 1.0) / (outside.total() + 2.0)).max(0.15);
    let gain = inside.log_chance_at(STRETCH_PURITY) - inside.log_chance_at(rate);
    // Failures that reach the threshold with few passes between are a gradual rise, and no second stretch.
    let between: Counts = floors[run.end..].iter().copied().sum();
    let is_apart = between.passes >= 3.0 && between.failure_rate() < 0.25;
    if !is_apart || gain <= SUSPECTED_GAIN {
        return None;
    }
    Some((run, gain > STRETCH_GAIN + all.total().ln()))
}

/// Whether the number changes on both sides of the floor `last_old` too, after so many readings that one
/// clear step would have been placed. More probes would then place nothing.
pub(super) fn is_all_steps(readings: &[Reading], last_old: u64, shift: Shift) -> bool {
    const PATIENCE: usize = 60;
    readings.len() >= PATIENCE && sides_with_steps(readings, last_old, shift) == 2
}

fn sides_with_steps(readings: &[Reading], last_old: u64, shift: Shift) -> usize {
    let mut readings = readings.to_vec();
    readings.sort_by_key(|reading| reading.floor);
    let (old, new) = readings.split_at(readings.partition_point(|it| it.floor <= last_old));
    [old, new].into_iter().filter(|side| has_a_step(side, shift)).count()
}

/// Whether the number also changes within one side of a shift that comes after the floor `last_old`.
pub(super) fn several_steps(readings: &[Reading], last_old: u64, shift: Shift) -> Option<Note> {
    if sides_with_steps(readings, last_old, shift) == 0 {
        return None;
    }
    let message = "The number changes in more than one place, as in a drift or in several steps. No one value explains it all.";
    Some(Note::new(Reason::SeveralSteps, message))
}

/// Whether the number changes at all, where it has no shift of the size and direction asked.
pub(super) fn other_change(readings: &[Reading], shift: Shift) -> Option<Note> {
    if sides_with_steps(readings, u64::MAX, shift) == 0 {
        return None;
    }
    let message = "The number is not level: it changes the other way, or by less than the least change, or as a drift.";
    Some(Note::new(Reason::SeveralSteps, message))
}

/// Whether some floor parts the readings, which are in the floors' order, into two that clearly differ.
/// That is Student's t-test at each floor, with Bonferroni's correction for their number.
fn has_a_step(readings: &[Reading], shift: Shift) -> bool {
    let count = readings.len() as f64;
    let mut numbers: Vec<f64> = readings.iter().map(|reading| reading.number).collect();
    let Some(level) = median(&mut numbers).map(f64::abs).filter(|&level| level > 0.0) else {
        return false;
    };
    let shares: Vec<f64> = readings.iter().map(|reading| reading.number / level).collect();
    let mean = shares.iter().sum::<f64>() / count;
    let spread: f64 = shares.iter().map(|share| (share - mean).powi(2)).sum();
    let mut lower_excess = 0.0;
    (1..readings.len()).any(|lower| {
        lower_excess += shares[lower - 1] - mean;
        let weight = count / (lower as f64 * (count - lower as f64));
        let step = (lower_excess * weight).abs();
        let explained = lower_excess * lower_excess * weight;
        let t = (explained * (count - 2.0) / (spread - explained).max(1e-18)).sqrt();
        (2..readings.len() - 1).contains(&lower)
            && readings[lower - 1].floor < readings[lower].floor
            && step >= shift.least_change / 2.0
            && 2.0 * count * t_tail(t, count - 2.0) < STEP_CHANCE
    })
}
