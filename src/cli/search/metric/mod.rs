//! Where a probe's number is, and how it is read.
//!
//! Make one [`Gauge`] for a search. For each probe, take its options, its environment and any
//! [`MetricFile`]; run it; and if it exits 0, call [`Gauge::read`].

mod file;
mod gauge;
mod json;
mod number;
mod pattern;
mod printed;
mod text;
mod tools;

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

pub(crate) use self::file::MetricFile;
pub(crate) use self::gauge::{Gauge, double, parse_unit};
pub(crate) use self::number::Number;
use self::printed::Printed;
use self::tools::TOOLS;

/// What a probe that exited 0 gave.
pub(crate) enum Reading {
    /// From 1 to 1,000 measurements of one thing.
    Numbers(Vec<Number>),
    /// What the tool said of errors or timeouts. They fail the probe.
    Failed(String),
}

/// The value of `--metric`. It prints, and is stored, as it was typed.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub(crate) struct Metric {
    text: String,
    place: Place,
}

#[derive(Clone, Debug)]
enum Place {
    Printed(Printed),
    Seconds,
    PeakMemory,
}

impl Metric {
    /// Whether the number is in text, which may then be a metric file's.
    pub(crate) fn is_printed(&self) -> bool {
        matches!(self.place, Place::Printed(_))
    }
}

impl FromStr for Metric {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let place = match (text, text.split_once(':')) {
            ("seconds", _) => Place::Seconds,
            ("peak-memory", _) => Place::PeakMemory,
            ("last-line", _) => Place::Printed(Printed::LastLine),
            (_, Some(("json", path))) => Place::Printed(Printed::Json(path.parse()?)),
            (_, Some(("regex", regex))) if !regex.is_empty() => {
                let regex = pattern::compile(regex).map_err(|error| error.to_string())?;
                Place::Printed(Printed::Regex(regex))
            }
            _ => Place::Printed(Printed::Tool(
                TOOLS.iter().find(|tool| tool.name == text).ok_or_else(|| {
                    let tools = TOOLS.map(|tool| tool.name).join(", ");
                    format!("must be json:PATH, regex:PATTERN, last-line, seconds, peak-memory or a tool: {tools}")
                })?,
            )),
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
