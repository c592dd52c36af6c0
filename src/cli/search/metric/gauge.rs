//! Takes a probe's numbers, and turns them into doubles in the search's unit.

use anyhow::{Context, Error, Result, bail};
use rust_decimal::Decimal;

use super::{Metric, MetricFile, Number, Place, Printed, Reading};
use crate::cli::failure::refuse;
use crate::cli::search::process::{Finished, Memory, Options};
use crate::formats::decimal::decimal;
use crate::formats::quantity::{Quantity, Unit};

/// Gives all of a search's numbers in one unit: the limit's if it has one, or else `--metric-unit`,
/// or else seconds, bytes or percent. The limit itself is then [`double`] of its number.
#[derive(Clone, Debug)]
pub(crate) struct Gauge {
    metric: Option<Metric>,
    /// The unit of whichever side has none.
    bare: Unit,
    limit: Option<Quantity>,
}

impl Gauge {
    /// `metric` is `None` if the numbers are only ever typed. `limit` is `None` for a shift.
    /// Units that cannot fit together are refused as bad input.
    pub(crate) fn new(
        metric: Option<&Metric>,
        metric_unit: Option<&Unit>,
        limit: Option<&Quantity>,
    ) -> Result<Self> {
        let bare = metric_unit.cloned().unwrap_or_default();
        let mut gauge = Self { metric: metric.cloned(), bare, limit: limit.cloned() };
        let (bare, unit) = (&gauge.bare, gauge.unit());
        if !fits(bare, &unit) {
            refuse!("--metric-unit {bare} and the limit's {unit} measure different things");
        }
        let Some(metric) = metric else { return Ok(gauge) };
        let (own, example) = match metric.place {
            Place::Seconds => ("s", None),
            Place::PeakMemory => ("B", Some("512Mi or 2GB")),
            Place::Printed(Printed::Tool(_)) => ("s", Some("250ms")),
            Place::Printed(_) => return Ok(gauge),
        };
        let own = parse_unit(own).map_err(Error::msg)?;
        if !fits(&unit, &own) {
            refuse!("--metric {metric} cannot be measured in {unit}{}", Unit::advice([&unit]));
        }
        // `seconds` names its unit, but "at most 500" of anything else could mean anything.
        if let Some(example) = example.filter(|_| limit.is_some() && unit.is_none()) {
            refuse!("a limit on {metric} needs a unit, as in {example}");
        }
        if bare.is_none() && !metric.is_printed() {
            gauge.bare = own;
        }
        Ok(gauge)
    }

    /// The unit of the numbers, for showing them. It is none where the flags do not tell.
    pub(crate) fn unit(&self) -> Unit {
        let of_limit = self.limit.as_ref().map(|limit| &limit.unit);
        of_limit.filter(|unit| !unit.is_none()).unwrap_or(&self.bare).clone()
    }

    /// The number in [`unit`](Self::unit). One whose unit does not fit is refused as bad input.
    pub(crate) fn value(&self, number: &Number) -> Result<f64> {
        let from = if number.is_bare() { &self.bare } else { &number.unit };
        let mut to = self.unit();
        match (&self.limit, from.is_none(), to.is_none()) {
            (Some(limit), true, false) => refuse!(
                "{number} has no unit but the limit, {limit}, has one; give the number's with \
                 --metric-unit"
            ),
            (Some(limit), false, true) => refuse!(
                "{number} has a unit but the limit, {limit}, has none; give the limit one, or use \
                 --metric-unit"
            ),
            (None, false, true) => {
                let mut bases = ["s", "B", "%"].into_iter().filter_map(Unit::named);
                to = bases.find(|base| fits(from, base)).unwrap_or_default();
            }
            _ => {}
        }
        let convert = |number| Quantity { number, unit: from.clone() }.in_unit(&to).map(double);
        let Some(factor) = convert(Decimal::ONE) else {
            refuse!("{number} cannot be measured in {to}{}", Unit::advice([from, &to]));
        };
        // Converted as doubles, 1.1s would be past a limit of 1100ms. So a double is used only for
        // a number that no decimal holds.
        let exact = decimal(&number.digits).ok().and_then(convert);
        let value = exact.unwrap_or(number.digits.parse::<f64>()? * factor);
        if !value.is_finite() {
            refuse!("{number} is too large");
        }
        Ok(value)
    }

    /// What a probe must keep for [`read`](Self::read). The other options are the defaults.
    pub(crate) fn options(&self, has_metric_file: bool) -> Options {
        let place = self.metric.as_ref().map(|metric| &metric.place);
        let keep_output = matches!(place, Some(Place::Printed(_))) && !has_metric_file;
        let watch_memory = matches!(place, Some(Place::PeakMemory));
        Options { keep_output, watch_memory, ..Options::default() }
    }

    /// The variable that makes a tool print its number, unless the user has set it.
    pub(crate) fn environment(&self) -> Option<(&'static str, &'static str)> {
        let Place::Printed(Printed::Tool(tool)) = self.metric.as_ref()?.place else { return None };
        tool.variable.filter(|(name, _)| std::env::var_os(name).is_none())
    }

    /// Each number has a [`value`](Self::value). An error says what was looked for and what was
    /// there, and is no verdict on the probe's value.
    pub(crate) fn read(&self, probe: &Finished, file: Option<&MetricFile>) -> Result<Reading> {
        let metric = self.metric.as_ref().context("there is no --metric")?;
        let failure = || format!("cannot read --metric {metric}");
        let reading = match &metric.place {
            Place::Printed(printed) => printed.read(probe.output.as_ref(), file),
            Place::Seconds => Number::list(&format!("{:.6}s", probe.time.as_secs_f64()))
                .map(Reading::Numbers)
                .map_err(Error::msg),
            Place::PeakMemory => self.peak_memory(probe.peak_memory.as_ref()),
        };
        let reading = reading.with_context(failure)?;
        if let Reading::Numbers(numbers) = &reading {
            numbers.iter().try_for_each(|it| self.value(it).map(drop)).with_context(failure)?;
        }
        Ok(reading)
    }

    fn peak_memory(&self, peak: Option<&Memory>) -> Result<Reading> {
        let Some(Memory::Measured(bytes @ 1..) | Memory::AtMost(bytes @ 1..)) = peak else {
            bail!("this system does not tell a probe's peak memory");
        };
        let number: Number = format!("{bytes}B").try_into().map_err(Error::msg)?;
        let value = self.value(&number)?;
        // A bound serves only where it shows on which side of the limit the probe is.
        if matches!(peak, Some(Memory::AtMost(_)))
            && self.limit.as_ref().is_none_or(|limit| value > double(limit.number))
        {
            bail!(
                "the probe was too brief to sample, and used at most {bytes} bytes; run it under \
                 GNU time, and read that with --metric regex:"
            );
        }
        Ok(Reading::Numbers(vec![number]))
    }
}

/// Parses the value of `--metric-unit`.
pub(crate) fn parse_unit(name: &str) -> Result<Unit, &'static str> {
    let unit = Unit::named(name).filter(|unit| !unit.is_none());
    unit.ok_or("must be a size, such as kB or Mi, a time, such as ms or s, or %")
}

/// The nearest double, so that a number that equals the limit is never past it.
pub(crate) fn double(number: Decimal) -> f64 {
    number.to_string().parse().expect("a decimal prints as digits")
}

/// Whether one unit can be converted to the other. No unit fits any.
fn fits(unit: &Unit, other: &Unit) -> bool {
    Quantity { number: Decimal::ONE, unit: unit.clone() }.in_unit(other).is_some()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bound_on_memory_serves_only_under_the_limit() {
        let serves = |limit: &str| {
            let gauge =
                Gauge::new("peak-memory".parse().ok().as_ref(), None, limit.parse().ok().as_ref());
            gauge.unwrap().peak_memory(Some(&Memory::AtMost(15 << 20))).is_ok()
        };
        assert_eq!(["20Mi", "8Mi", ""].map(serves), [true, false, false]);
    }
}
