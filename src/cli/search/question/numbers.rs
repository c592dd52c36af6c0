//! The numbers of a search's probes, all in one unit.

use anyhow::Result;

use super::Question;
use crate::cli::failure::{BadInput, refuse};
use crate::cli::search::ending::{Ending, Verdict};
use crate::cli::search::metric::{Gauge, parse_unit};
use crate::cli::search::settings::Settings;
use crate::formats::quantity::Quantity;

/// The most numbers that one probe may give.
const MOST_NUMBERS: usize = 1_000;

pub(super) fn gauge(settings: &Settings) -> Result<Gauge> {
    let unit = settings.metric_unit.as_deref().map(parse_unit).transpose();
    let unit = unit.map_err(|fault| BadInput(format!("--metric-unit {fault}")))?;
    Gauge::new(settings.metric.as_ref(), unit.as_ref(), settings.limit())
}

impl Question {
    /// A shift has no limit to take a unit from. Unless a flag gives one, it is the first number's.
    pub(in crate::cli::search) fn learn_unit(&mut self, probes: &[Ending]) {
        if self.settings.shift.is_none() || !self.gauge.unit().is_none() {
            return;
        }
        self.first_number = probes.iter().find_map(|probe| probe.measurements.first()).cloned();
        if let Some(first) = &self.first_number
            && let Ok(Quantity { unit, .. }) = first.to_string().parse()
            && !unit.is_none()
            && let Ok(gauge) = Gauge::new(self.settings.metric.as_ref(), Some(&unit), None)
        {
            self.gauge = gauge;
        }
    }

    /// The numbers of a probe in the search's unit, or why this search cannot use that probe.
    pub(in crate::cli::search) fn numbers(&self, ending: &Ending) -> Result<Vec<f64>> {
        if ending.outcome == Verdict::Pass && self.settings.shift.is_some() {
            refuse!("with --shift, a probe that ran must give its numbers");
        }
        if ending.outcome == Verdict::Measured && !self.settings.takes_numbers() {
            refuse!("numbers are outcomes only with --at-most, --at-least or --shift");
        }
        if ending.measurements.len() > MOST_NUMBERS {
            refuse!("a probe may give at most {MOST_NUMBERS} numbers");
        }
        if let Some(first) = &self.first_number
            && let Some(odd) = ending.measurements.iter().find(|it| it.is_bare() != first.is_bare())
        {
            refuse!(
                "only one of {first} and {odd} has a unit; give the other's with --metric-unit"
            );
        }
        let numbers = ending.measurements.iter().map(|number| self.gauge.value(number));
        Ok(numbers.collect::<Result<_>>().map_err(|fault| BadInput(format!("{fault:#}")))?)
    }
}
