//! What makes a search the one that it is. These are both its flags and, in a log, its record, so the
//! names of the fields are part of the log's format.

mod baseline;
mod change;
mod check;
mod list;
mod setup;
mod text;

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;
use clap::value_parser;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

pub(super) use self::list::refuse_thousands;
use super::ending::Verdict;
use super::metric::{Metric, parse_unit};
use crate::cli::chance;
use crate::cli::seconds::Seconds;
use crate::formats::amount::Amount;
use crate::formats::quantity::Quantity;
use crate::wire::limits;

pub(super) const CANDIDATES: &str = "Candidates";
const PLAN: &str = "The plan";
const NOISE: &str = "Noise";
const NUMBERS: &str = "Numbers";
const GATE: &str = "A gate";
pub(super) const PROBE: &str = "The probe";

/// What stands for the slot in `--metric-file`.
pub(super) const SLOT: &str = "{slot}";

/// The keys that say how a value is tested, and not what is asked.
pub(super) const HOW_A_PROBE_RUNS: [&str; 13] = [
    "command",
    "placeholder",
    "setup",
    "setupCost",
    "timeoutMillis",
    "jobs",
    "metric",
    "metricFile",
    "metricUnit",
    "failureMatches",
    "retryOn",
    "skipOn",
    "stopOn",
];

#[derive(Clone, Default, clap::Args, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Settings {
    /// The first candidate: a number, perhaps with a unit, as in 64Mi or 200ms
    #[arg(long, value_name = "A", help_heading = CANDIDATES)]
    #[serde(with = "text")]
    pub from: Option<Quantity>,
    /// No candidate is above this [default: no limit]
    #[arg(long, value_name = "B", help_heading = CANDIDATES)]
    #[serde(with = "text")]
    pub to: Option<Quantity>,
    /// The distance between candidates; decimals are exact [default: 1]
    #[arg(long, value_name = "S", help_heading = CANDIDATES)]
    #[serde(with = "text")]
    pub step: Option<Quantity>,
    /// The candidates as a list, the likeliest to pass first
    #[arg(long, value_name = "A,B,...", value_delimiter = ',', allow_hyphen_values = true, conflicts_with_all = ["from", "to", "step"], help_heading = CANDIDATES)]
    #[serde(skip)]
    values: Vec<String>,
    /// That list from a file, one a line, or from standard input for -
    #[arg(long, value_name = "FILE", conflicts_with_all = ["from", "to", "step", "values"], help_heading = CANDIDATES)]
    #[serde(skip)]
    pub values_file: Option<PathBuf>,
    /// What either of those gave. It is shared, since it may hold a million values.
    #[arg(skip)]
    #[serde(skip)]
    pub list: Arc<[String]>,
    /// Find the lowest value that passes: early ones fail, and later ones pass
    #[arg(long, help_heading = CANDIDATES)]
    pub lowest: bool,
    /// Stop when the answer is this close: an amount, or a percentage, which also picks round values
    #[arg(long, value_name = "AMOUNT", help_heading = CANDIDATES)]
    #[serde(with = "text")]
    pub precision: Option<Amount>,
    /// Also print a value to use, this far on the safe side: an amount or a percentage
    #[arg(long, value_name = "AMOUNT", help_heading = CANDIDATES)]
    #[serde(with = "text")]
    pub margin: Option<Amount>,

    /// For `bisect`, the full hashes of the older ends.
    #[arg(skip)]
    pub old_ends: Vec<String>,
    /// For `bisect`, the full hash of the newer end.
    #[arg(skip)]
    pub new_end: Option<String>,
    #[arg(skip)]
    pub first_parent: bool,
    #[arg(skip)]
    pub path: Vec<String>,
    /// The folder of the repository that the paths are relative to.
    #[arg(skip)]
    pub path_base: Option<PathBuf>,
    #[arg(skip)]
    pub trust_ends: bool,

    /// How many probes may fail [default: any number]
    #[arg(long, value_name = "K", value_parser = value_parser!(i32).range(1..), help_heading = PLAN)]
    pub max_failures: Option<i32>,
    /// Give up after this many probes [default: 1000, or no limit with --noise none and a top]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..), help_heading = PLAN)]
    pub max_probes: Option<u32>,
    /// Give up after this many skips in a row [default: 24]
    #[arg(long, value_name = "N", value_parser = value_parser!(i32).range(1..), help_heading = PLAN)]
    pub max_skips: Option<i32>,
    /// Never test more than twice the highest pass, even with --to
    #[arg(long, help_heading = PLAN)]
    pub climb: bool,
    /// Where the threshold probably is; it is checked, not trusted
    #[arg(long, value_name = "VALUE", allow_hyphen_values = true, help_heading = PLAN)]
    pub guess: Option<String>,
    /// Run up to this many probes at once [default: 1]
    #[arg(long, value_name = "N", value_parser = value_parser!(i32).range(1..=limits::SEARCH_PARALLEL as i64), help_heading = PLAN)]
    pub jobs: Option<i32>,
    /// What a probe costs if it fails [default: 1]
    #[arg(long, value_name = "N", value_parser = value_parser!(i64).range(1..=limits::COST as i64), help_heading = PLAN)]
    pub failure_cost: Option<i64>,
    /// What a probe costs if it passes [default: 1]
    #[arg(long, value_name = "N", value_parser = value_parser!(i64).range(1..=limits::COST as i64), help_heading = PLAN)]
    pub pass_cost: Option<i64>,
    /// Candidates already known to pass
    #[arg(long, value_name = "VALUE,...", value_delimiter = ',', allow_hyphen_values = true, help_heading = PLAN)]
    pub known_pass: Vec<String>,
    /// Candidates already known to fail; they do not count against --max-failures
    #[arg(long, value_name = "VALUE,...", value_delimiter = ',', allow_hyphen_values = true, help_heading = PLAN)]
    pub known_fail: Vec<String>,
    /// Candidates that cannot be tested
    #[arg(long, value_name = "VALUE,...", value_delimiter = ',', allow_hyphen_values = true, help_heading = PLAN)]
    pub known_skip: Vec<String>,

    /// What to expect of the outcomes; none takes the fewest probes, for a test that always repeats [default: auto]
    #[arg(long, value_name = "KIND", help_heading = NOISE)]
    pub noise: Option<Noise>,
    /// How sure the answer must be, from 0.5 to 0.9999 [default: 0.95]
    #[arg(long, value_name = "CHANCE", value_parser = chance::parse, help_heading = NOISE)]
    pub confidence: Option<f64>,
    /// How often a good value fails. With both rates, they are believed [default: learnt]
    #[arg(long, value_name = "CHANCE", value_parser = chance::parse, help_heading = NOISE)]
    pub false_fail_rate: Option<f64>,
    /// How often a bad value passes [default: learnt]
    #[arg(long, value_name = "CHANCE", value_parser = chance::parse, help_heading = NOISE)]
    pub false_pass_rate: Option<f64>,

    /// Where the probe's number is: a tool (hyperfine, wrk, k6, go, criterion, pytest-benchmark, timeit), json:PATH, regex:PATTERN, last-line, seconds or peak-memory
    #[arg(long, value_name = "WHERE", help_heading = NUMBERS)]
    pub metric: Option<Metric>,
    /// Read it from this file, which each probe must write or add to. {} is the value, and {slot} the slot
    #[arg(long, value_name = "FILE", help_heading = NUMBERS)]
    pub metric_file: Option<String>,
    /// The unit of a number or a limit that has none
    #[arg(long, value_name = "UNIT", value_parser = unit, help_heading = NUMBERS)]
    pub metric_unit: Option<String>,
    /// A value passes if its typical number is at most this, as in 250ms
    #[arg(long, value_name = "LIMIT", allow_hyphen_values = true, help_heading = NUMBERS)]
    #[serde(with = "text")]
    pub at_most: Option<Quantity>,
    /// A value passes if its typical number is at least this
    #[arg(long, value_name = "LIMIT", allow_hyphen_values = true, help_heading = NUMBERS)]
    #[serde(with = "text")]
    pub at_least: Option<Quantity>,
    /// Stay short of the limit, and predict where it is met. This is a best effort
    #[arg(long, help_heading = NUMBERS)]
    pub predict: bool,
    /// Find where the number's level changed
    #[arg(long, value_name = "WAY", num_args = 0..=1, default_missing_value = "either", help_heading = NUMBERS)]
    pub shift: Option<Direction>,
    /// The smallest shift that matters [default: 5%]
    #[arg(long, value_name = "SHARE", value_parser = chance::share, help_heading = NUMBERS)]
    pub least_change: Option<f64>,

    /// Compare with an earlier answer: a value, or the file of a JSON report
    #[arg(long, value_name = "VALUE|FILE", allow_hyphen_values = true, help_heading = GATE)]
    pub baseline: Option<String>,
    /// Exit 4 if the answer is worse by more than this amount or percentage, and 3 if that is unknown
    #[arg(long, value_name = "AMOUNT", help_heading = GATE)]
    pub max_regression: Option<String>,

    /// A probe that runs longer fails, and its process group is ended: seconds, or as in 500ms or 2m
    #[arg(long = "timeout", value_name = "TIME", value_parser = millis, requires = "command", help_heading = PROBE)]
    pub timeout_millis: Option<u64>,
    /// A probe fails only if a line of its output matches this. One that errs otherwise is a skip
    #[arg(long, value_name = "REGEX", value_parser = pattern, allow_hyphen_values = true, help_heading = PROBE)]
    pub failure_matches: Option<String>,
    /// Exit codes that tell nothing, as in an outage: pause, and try again
    #[arg(long, value_name = "CODE,...", value_delimiter = ',', value_parser = value_parser!(i32).range(1..), help_heading = PROBE)]
    pub retry_on: Vec<i32>,
    /// Exit codes that skip the value, as 125 does
    #[arg(long, value_name = "CODE,...", value_delimiter = ',', value_parser = value_parser!(i32).range(1..), help_heading = PROBE)]
    pub skip_on: Vec<i32>,
    /// Exit codes that stop the search, as 126 and 127 do
    #[arg(long, value_name = "CODE,...", value_delimiter = ',', value_parser = value_parser!(i32).range(1..), help_heading = PROBE)]
    pub stop_on: Vec<i32>,
    /// Run this shell command first whenever the value changes, as for a build. Its failure is a skip
    #[arg(long, value_name = "COMMAND", help_heading = PROBE)]
    pub setup: Option<String>,
    /// What that costs, as a multiple of one probe [default: learnt from the clock]
    #[arg(long, value_name = "N", value_parser = chance::share, help_heading = PROBE)]
    pub setup_cost: Option<f64>,
    /// What stands for the value in the command, so that it can hold a literal {} [default: {}]
    #[arg(long, value_name = "TEXT", value_parser = clap::builder::NonEmptyStringValueParser::new(), help_heading = PROBE)]
    pub placeholder: Option<String>,
    /// The probe, with {} for the value
    #[arg(last = true)]
    pub command: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Noise {
    /// Nothing is assumed, and the answer is checked
    Auto,
    /// Each outcome is believed, and nothing is checked
    None,
    /// A hint: a sharp threshold, and some wrong outcomes anywhere, as in a flaky test
    Flaky,
    /// A hint: failures grow commoner over a stretch of values, as in a load test
    Gradual,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Direction {
    Up,
    Down,
    Either,
}

fn unit(name: &str) -> Result<String, &'static str> {
    parse_unit(name).map(|unit| unit.to_string())
}

fn pattern(text: &str) -> Result<String, String> {
    match regex::bytes::Regex::new(text).map_err(|error| error.to_string())? {
        regex if regex.is_match(b"") => {
            Err("it matches an empty line, so any probe could fail".into())
        }
        _ => Ok(text.into()),
    }
}

fn millis(text: &str) -> Result<u64, String> {
    Seconds::positive(text).map(|limit| limit.0.as_millis() as u64)
}

impl Settings {
    /// The flags as they were meant: with what the files that they name hold.
    pub(super) fn with_files_read(mut self) -> Result<Self> {
        self.list = match self.values_file.take() {
            Some(path) => list::read(&path)?.into(),
            None => list::from_flag(&self.values)?.into(),
        };
        self.with_baseline_read()
    }

    /// The files that the flags name as inputs, each with its flag. Ask before they are read.
    pub(super) fn inputs(&self) -> Vec<(&'static str, PathBuf)> {
        let values = self.values_file.clone().map(|path| ("--values-file", path));
        let baseline = self.baseline.as_ref().map(|name| ("--baseline", name.into()));
        let program = self.command.first().map(|name| ("the command", name.into()));
        [values, baseline, program].into_iter().flatten().collect()
    }

    /// The words of the command, any of which may name a file that it reads.
    pub(super) fn command_files(&self) -> Vec<(&'static str, PathBuf)> {
        self.command.iter().map(|word| ("a file of the command", word.into())).collect()
    }

    pub(super) fn has_candidates(&self) -> bool {
        self.from.is_some() || !self.list.is_empty() || self.is_bisect()
    }

    pub(super) fn is_bisect(&self) -> bool {
        self.new_end.is_some()
    }

    /// The command that this search belongs to.
    pub(super) fn program(&self) -> &'static str {
        if self.is_bisect() { "bisect" } else { "search" }
    }

    /// The results that flags give, in the order of the flags.
    pub(super) fn known(&self) -> impl Iterator<Item = (&String, Verdict)> {
        let passes = self.known_pass.iter().map(|value| (value, Verdict::Pass));
        let failures = self.known_fail.iter().map(|value| (value, Verdict::Fail));
        let skips = self.known_skip.iter().map(|value| (value, Verdict::Skip));
        passes.chain(failures).chain(skips)
    }

    pub(super) fn jobs(&self) -> usize {
        self.jobs.unwrap_or(1) as usize
    }

    pub(super) fn placeholder(&self) -> &str {
        self.placeholder.as_deref().unwrap_or("{}")
    }

    pub(super) fn limit(&self) -> Option<&Quantity> {
        self.at_most.as_ref().or(self.at_least.as_ref())
    }

    pub(super) fn takes_numbers(&self) -> bool {
        self.limit().is_some() || self.shift.is_some()
    }

    /// Whether each outcome is believed.
    pub(super) fn is_exact(&self) -> bool {
        self.noise == Some(Noise::None)
    }

    /// As JSON, with only what is set, and without the list, which may be huge.
    pub(super) fn to_json(&self) -> Map<String, Value> {
        let mut fields = self.every_field();
        fields.retain(|_, value| {
            !(value.is_null() || *value == false || value.as_array().is_some_and(Vec::is_empty))
        });
        fields
    }

    pub(super) fn to_json_with_list(&self) -> Map<String, Value> {
        let mut fields = self.to_json();
        if !self.list.is_empty() {
            fields.insert("values".into(), json!(*self.list));
        }
        fields
    }

    fn every_field(&self) -> Map<String, Value> {
        let Ok(Value::Object(fields)) = serde_json::to_value(self) else {
            unreachable!("a struct is an object")
        };
        fields
    }
}
