//! Where a probe's number is, and how it is read.
//!
//! Make one [`Gauge`] for a search. For each probe, take its [`Gauge::options`] and, if there is a
//! metric file, a [`MetricFile`]; run it; and if it exits 0, call [`Gauge::measure`].

mod file;
mod json;
mod number;
mod scale;
#[cfg(test)]
mod tests;
mod text;

use std::fmt;
use std::fs::File;
use std::io::Seek;
use std::str::FromStr;

use anyhow::{Context, Error, Result, bail};
use regex::bytes::{Regex, RegexBuilder};
use serde::{Deserialize, Serialize};
use serde_json_path::JsonPath;

pub(crate) use self::file::MetricFile;
pub(crate) use self::number::Number;
use self::scale::Scale;
pub(crate) use self::scale::{double, parse_unit};
use super::process::{Finished, Memory, Options};
use crate::cli::failure::refuse;
use crate::formats::quantity::{Quantity, Unit};

/// The most numbers that one probe may give, as in the `Search` RPC.
const MOST_NUMBERS: usize = 1_000;

/// The value of `--metric`. It prints, and is stored, as it was typed.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub(crate) struct Metric {
    text: String,
    place: Place,
}

#[derive(Clone, Debug)]
enum Place {
    Json(JsonPath),
    Regex(Regex),
    LastLine,
    Seconds,
    PeakMemory,
}

impl Metric {
    /// Whether the number is in text, which may then be a metric file's.
    pub(crate) fn is_printed(&self) -> bool {
        !matches!(self.place, Place::Seconds | Place::PeakMemory)
    }
}

impl FromStr for Metric {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let place = match (text, text.split_once(':')) {
            ("last-line", _) => Place::LastLine,
            ("seconds", _) => Place::Seconds,
            ("peak-memory", _) => Place::PeakMemory,
            (_, Some(("json", path))) => Place::Json(json::parse_path(path)?),
            (_, Some(("regex", pattern))) if !pattern.is_empty() => {
                let regex = RegexBuilder::new(pattern).multi_line(true).crlf(true).build();
                Place::Regex(regex.map_err(|error| error.to_string())?)
            }
            _ => {
                return Err(
                    "must be json:PATH, regex:PATTERN, last-line, seconds or peak-memory".into()
                );
            }
        };
        Ok(Self { text: text.into(), place })
    }
}

impl fmt::Display for Metric {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl PartialEq for Metric {
    fn eq(&self, other: &Self) -> bool {
        self.text == other.text
    }
}

impl From<Metric> for String {
    fn from(metric: Metric) -> Self {
        metric.text
    }
}

impl TryFrom<String> for Metric {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

/// Gives all of a search's numbers in one unit: the limit's if it has one, or else `--metric-unit`,
/// or else seconds or bytes. The limit itself is then [`double`] of its number.
#[derive(Clone, Debug)]
pub(crate) struct Gauge {
    metric: Option<Metric>,
    scale: Scale,
}

impl Gauge {
    /// `metric` is `None` if the numbers are only ever typed. `limit` is `None` for a shift.
    /// Units that cannot fit together are refused as bad input.
    pub(crate) fn new(
        metric: Option<&Metric>,
        metric_unit: Option<&Unit>,
        limit: Option<&Quantity>,
    ) -> Result<Self> {
        let own_unit = match metric.map(|metric| &metric.place) {
            Some(Place::Seconds) => Unit::named("s"),
            Some(Place::PeakMemory) => Unit::named("B"),
            _ => None,
        };
        let mut bare = metric_unit.cloned();
        if let (Some(metric), Some(own_unit)) = (metric, own_unit) {
            let stated = limit.map(|limit| &limit.unit).into_iter().chain(metric_unit);
            if let Some(unit) = stated.into_iter().find(|unit| !scale::fits(unit, &own_unit)) {
                refuse!("--metric {metric} cannot be measured in {unit}");
            }
            // `seconds` names its unit, but "at most 500" of memory could mean anything.
            let is_bare = limit.is_some_and(|limit| limit.unit.is_none()) && bare.is_none();
            if is_bare && matches!(metric.place, Place::PeakMemory) {
                refuse!("a limit on peak-memory needs a unit, as in 512Mi or 2GB");
            }
            bare.get_or_insert(own_unit);
        }
        Ok(Self { metric: metric.cloned(), scale: Scale::new(bare, limit)? })
    }

    /// The unit of the numbers, for showing them. It is none where the flags do not tell.
    pub(crate) fn unit(&self) -> Unit {
        self.scale.unit()
    }

    /// The number in [`unit`](Self::unit). One whose unit does not fit is refused as bad input.
    pub(crate) fn value(&self, number: &Number) -> Result<f64> {
        self.scale.value(number)
    }

    /// What a probe must keep for [`measure`](Self::measure). The other options are the defaults.
    pub(crate) fn options(&self, has_metric_file: bool) -> Options {
        let Some(metric) = &self.metric else { return Options::default() };
        Options {
            keep_output: metric.is_printed() && !has_metric_file,
            watch_memory: matches!(metric.place, Place::PeakMemory),
            ..Options::default()
        }
    }

    /// The 1 to 1,000 numbers that a probe gave, each of which has a [`value`](Self::value). An error
    /// says what was looked for and what was there, and is no verdict on the probe's value.
    pub(crate) fn measure(
        &self,
        probe: &Finished,
        file: Option<&MetricFile>,
    ) -> Result<Vec<Number>> {
        let metric = self.metric.as_ref().context("there is no --metric")?;
        let failure = || format!("cannot read --metric {metric}");
        let numbers = metric.place.numbers(probe, file).with_context(failure)?;
        for number in &numbers {
            let value = self.value(number).with_context(failure)?;
            // A bound serves only where it shows on which side of the limit the probe is.
            if let Some(Memory::AtMost(bytes)) = probe.peak_memory
                && self.scale.limit().is_none_or(|limit| value > limit)
            {
                bail!(
                    "the probe was too brief to sample, and used at most {bytes} bytes; run it under GNU time, and read that with --metric regex:"
                );
            }
        }
        Ok(numbers)
    }
}

impl Place {
    fn numbers(&self, probe: &Finished, file: Option<&MetricFile>) -> Result<Vec<Number>> {
        let only = |text: String| Ok(vec![text.parse().map_err(Error::msg)?]);
        match (self, file) {
            (Self::Seconds, _) => only(format!("{:.6}s", probe.time.as_secs_f64())),
            (Self::PeakMemory, _) => match probe.peak_memory {
                Some(Memory::Measured(bytes @ 1..) | Memory::AtMost(bytes @ 1..)) => {
                    only(format!("{bytes}B"))
                }
                _ => bail!("this system does not tell a probe's peak memory"),
            },
            (_, Some(file)) => self.search(&[(&file.name(), &file.open()?)]),
            (_, None) => {
                let output = probe.output.as_ref().context("the probe's output was not kept")?;
                self.search(&[
                    ("standard output", &output.stdout),
                    ("standard error", &output.stderr),
                ])
            }
        }
    }

    /// The numbers of the first source that has any.
    fn search(&self, sources: &[(&str, &File)]) -> Result<Vec<Number>> {
        let mut misses = Vec::new();
        for &(name, mut file) in sources {
            let mut numbers = Vec::new();
            let mut take = |text: &str| {
                if numbers.len() == MOST_NUMBERS {
                    bail!("more than {MOST_NUMBERS} numbers match, so narrow it down");
                }
                numbers.push(text.parse().map_err(Error::msg)?);
                Ok(())
            };
            file.rewind()?;
            let scanned = match self {
                Self::Json(path) => json::scan(file, path, &mut take),
                Self::Regex(regex) => text::scan(file, regex, &mut take).map(|()| None),
                _ => match text::last_line(file)? {
                    Some(line) if Number::is_meant_by(&line) => take(&line).map(|()| None),
                    _ => Ok(None),
                },
            };
            let story = format!("{name} {}", text::excerpt(file)?);
            match scanned {
                Err(error) => bail!("{error:#}; {story}"),
                Ok(_) if !numbers.is_empty() => return Ok(numbers),
                Ok(Some(flaw)) => misses.push(format!("{story} ({flaw})")),
                Ok(None) => misses.push(story),
            }
        }
        bail!("there is no number: {}", misses.join(", and "))
    }
}
