//! The probes, checked and turned into floors.

use std::collections::HashMap;

use super::Search;
use super::error::{Error, ErrorKind};
use super::probe::{Outcome, Probe};
use super::values::{Location, VALUE_BYTES};
use crate::solver::eggs::{self, Observation};
use crate::solver::pace::Pace;
use crate::words::quoted;

/// The most numbers of one probe.
const MOST_MEASUREMENTS: usize = 1_000;
/// The steps that reading one probe's value takes.
const STEPS_PER_PROBE: usize = 300;

/// The number that one probe gave.
#[derive(Clone, Copy)]
pub(super) struct Reading {
    pub floor: u64,
    pub number: f64,
}

/// A probe of a floor that has run or is running, as the checked search reads it.
#[derive(Clone, Copy)]
pub(super) struct Mark {
    pub floor: u64,
    /// `None` while it runs.
    pub failed: Option<bool>,
    pub number: Option<f64>,
    /// Whether this search chose it, so that it may count towards a check.
    pub is_fresh: bool,
}

#[derive(Default)]
pub(super) struct Evidence<'a> {
    pub probes: &'a [Probe],
    /// What the probes say of the floors. With a shift, each number counts as a survival.
    pub history: Vec<Observation>,
    /// For each entry of `history`, the index of its probe.
    pub sources: Vec<usize>,
    pub readings: Vec<Reading>,
    /// In the order in which the probes began, with no skips.
    pub marks: Vec<Mark>,
    /// Each running probe's value, and its floor if it is a candidate.
    pub running: Vec<(&'a str, Option<u64>)>,
    pub past_limit: Vec<usize>,
    /// The values of probes from other settings whose outcome means nothing here.
    pub left_out: Vec<&'a str>,
    /// Of the probes that ended and were not given: how many there are, apart from lost ones,
    pub spent: u32,
    /// how many failed,
    pub failures: u32,
    /// and how many at the end were skipped, or lost.
    pub skips_in_a_row: u32,
    pub lost_in_a_row: u32,
}

impl<'a> Evidence<'a> {
    pub(super) async fn new(
        search: &Search,
        probes: &'a [Probe],
        pace: &mut Pace,
    ) -> Result<Self, Error> {
        let mut evidence = Self { probes, ..Self::default() };
        for (index, probe) in probes.iter().enumerate() {
            let location = locate(search, index, probe)?;
            evidence.add(search, index, location)?;
            pace.spend(STEPS_PER_PROBE).await;
        }
        Ok(evidence)
    }

    fn add(&mut self, search: &Search, index: usize, at: Option<Location>) -> Result<(), Error> {
        let probe = &self.probes[index];
        let exact = at.filter(|at| at.is_exact).map(|at| at.floor);
        let is_fresh = !probe.given && !probe.migrated;
        let mark = |floor, failed, number| Mark { floor, failed, number, is_fresh };
        let mut measured = None;
        let outcome = match &probe.outcome {
            Outcome::Running => {
                self.marks.extend(exact.map(|floor| mark(floor, None, None)));
                self.running.push((&probe.value, exact));
                return Ok(());
            }
            Outcome::Lost => {
                self.lost_in_a_row += 1;
                return Ok(());
            }
            Outcome::Skip => eggs::Outcome::Skipped,
            Outcome::Fail => eggs::Outcome::Broken,
            Outcome::Pass if search.question.shift.is_none() => eggs::Outcome::Survived,
            Outcome::Pass => return self.unusable(index, "is a pass, but a shift needs numbers"),
            Outcome::Measured(_)
                if search.question.limit.is_none() && search.question.shift.is_none() =>
            {
                return self.unusable(index, "is a number, which needs a limit or a shift");
            }
            Outcome::Measured(numbers) => {
                let number = typical(index, numbers)?;
                measured = Some(number);
                self.readings.extend(exact.map(|floor| Reading { floor, number }));
                if search.question.limit.is_some_and(|it| it.excess(number) > 0.0) {
                    self.past_limit.push(index);
                    eggs::Outcome::Broken
                } else {
                    eggs::Outcome::Survived
                }
            }
        };

        let has_failed = outcome == eggs::Outcome::Broken;
        if !probe.given {
            self.spent += 1;
            self.failures += u32::from(has_failed);
            self.lost_in_a_row = 0;
            self.skips_in_a_row =
                if outcome == eggs::Outcome::Skipped { self.skips_in_a_row + 1 } else { 0 };
        }
        let between = || floor_between(search, at?, outcome);
        if let Some(floor) = exact.or_else(between) {
            self.history.push(Observation { floor, outcome });
            self.sources.push(index);
            if outcome != eggs::Outcome::Skipped {
                self.marks.push(mark(floor, Some(has_failed), measured));
            }
        } else if probe.outcome != Outcome::Skip
            && (at.is_none() || search.question.shift.is_some())
        {
            self.left_out.push(&probe.value);
        }
        Ok(())
    }

    /// Refuses an outcome that means nothing in this search, unless it dates from other settings.
    fn unusable(&mut self, index: usize, fault: &str) -> Result<(), Error> {
        let probe = &self.probes[index];
        if !probe.carried_over {
            return Err(Error::at(ErrorKind::Conflict, &format!("probes[{index}].outcome"), fault));
        }
        self.spent += u32::from(!probe.given);
        self.left_out.push(&probe.value);
        Ok(())
    }

    /// Whether every probe of the search's own was made by a version that did not check its answers.
    pub(super) fn is_migrated(&self) -> bool {
        self.spent > 0 && self.probes.iter().all(|probe| probe.given || probe.migrated)
    }

    /// Forgets the outcomes of a value that has been skipped again and again since, so that no check waits for it.
    pub(super) fn forget_what_now_skips(&mut self) {
        const SKIPS: u32 = 3;
        let mut skips: HashMap<u64, u32> = HashMap::new();
        for entry in &self.history {
            if entry.outcome == eggs::Outcome::Skipped {
                *skips.entry(entry.floor).or_default() += 1;
            } else {
                skips.remove(&entry.floor);
            }
        }
        self.forget(|floor| skips.get(&floor).is_some_and(|&skips| skips >= SKIPS));
    }

    /// Forgets the outcomes of some floors, but for skips.
    pub(super) fn forget(&mut self, is_void: impl Fn(u64) -> bool) {
        let entries = self.history.iter().zip(&self.sources);
        (self.history, self.sources) = entries
            .filter(|(entry, _)| entry.outcome == eggs::Outcome::Skipped || !is_void(entry.floor))
            .unzip();
        self.readings.retain(|reading| !is_void(reading.floor));
        self.marks.retain(|mark| !is_void(mark.floor));
    }

    /// The floors of the running probes.
    pub(super) fn running_floors(&self) -> Vec<u64> {
        self.running.iter().filter_map(|(_, floor)| *floor).collect()
    }

    /// The values of the running probes whose floor, if they have one, meets a condition.
    pub(super) fn running_values(&self, mut holds: impl FnMut(Option<u64>) -> bool) -> Vec<String> {
        self.running
            .iter()
            .filter(|(_, floor)| holds(*floor))
            .map(|(value, _)| (*value).into())
            .collect()
    }

    /// The floors with an outcome.
    pub(super) fn floors(&self, outcome: eggs::Outcome) -> impl Iterator<Item = u64> {
        self.history.iter().filter(move |entry| entry.outcome == outcome).map(|entry| entry.floor)
    }

    /// The floors that were last tested, the latest first. Idle workers are still set up for them.
    pub(super) fn latest_floors(&self, count: u32) -> Vec<u64> {
        let entries = self.history.iter().zip(&self.sources).rev();
        let latest = entries.filter(|&(_, &index)| !self.probes[index].given).take(count as usize);
        let tested = latest.filter(|(entry, _)| entry.outcome != eggs::Outcome::Skipped);
        tested.map(|(entry, _)| entry.floor).collect()
    }

    /// The value of an entry of `history` as the caller spelt it, and the path of its probe.
    pub(super) fn source(&self, entry: usize) -> (String, String) {
        let index = self.sources[entry];
        (quoted(self.probes[index].value.trim()), format!("probes[{index}]"))
    }
}

/// `None` for a probe from other settings whose value means nothing here.
fn locate(search: &Search, index: usize, probe: &Probe) -> Result<Option<Location>, Error> {
    let values = &search.values;
    let path = || format!("probes[{index}].value");
    if probe.value.len() > VALUE_BYTES {
        let fault = format_args!("is longer than {VALUE_BYTES} bytes");
        return Err(Error::at(ErrorKind::TooLarge, &path(), fault));
    }
    let location = values.locate(&probe.value);
    if probe.carried_over {
        return Ok(location.filter(|_| !values.lacks_unit(&probe.value)));
    }
    match location {
        None => Err(values.unlike(&path(), &probe.value)),
        Some(at) if !at.is_exact && search.question.shift.is_some() => {
            Err(Error::invalid(&path(), quoted(&probe.value), "which is not one of the candidates"))
        }
        Some(_) => Ok(location),
    }
}

/// The floor that an outcome between two candidates speaks for, if there is one.
fn floor_between(search: &Search, at: Location, outcome: eggs::Outcome) -> Option<u64> {
    let floor = match outcome {
        _ if search.question.shift.is_some() => return None,
        eggs::Outcome::Survived => at.floor,
        eggs::Outcome::Broken => at.floor + 1,
        _ => return None,
    };
    Some(floor).filter(|floor| (1..=search.values.top()).contains(floor))
}

/// The median of a probe's numbers.
fn typical(index: usize, numbers: &[f64]) -> Result<f64, Error> {
    let refuse = |kind, fault| Error::at(kind, &format!("probes[{index}].measurements"), fault);
    if let Some(number) = numbers.iter().find(|number| !number.is_finite()) {
        return Err(refuse(ErrorKind::Invalid, format!("has {number}, but each must be finite")));
    }
    if numbers.len() > MOST_MEASUREMENTS {
        let fault = format!("has {} entries, but the limit is {MOST_MEASUREMENTS}", numbers.len());
        return Err(refuse(ErrorKind::TooLarge, fault));
    }
    median(&mut numbers.to_vec())
        .ok_or_else(|| refuse(ErrorKind::Missing, "is empty, but needs a number".into()))
}

pub(super) fn median(numbers: &mut [f64]) -> Option<f64> {
    numbers.sort_unstable_by(f64::total_cmp);
    let upper = *numbers.get(numbers.len() / 2)?;
    Some(upper.midpoint(numbers[(numbers.len() - 1) / 2]))
}
