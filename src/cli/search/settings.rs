//! What makes a search the one that it is. These are both its flags and, in a log, its record, so the
//! names of the fields are part of the log's format.

use std::io::stdin;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::value_parser;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::candidates::Amount;
use crate::cli::chance;
use crate::cli::failure::{BadInput, refuse};
use crate::cli::seconds::Seconds;
use crate::formats::file;
use crate::formats::quantity::Quantity;
use crate::solver::threshold::Problem;
use crate::wire::limits;

/// The most that a file of values may hold: about 400,000 commit ids.
const VALUES_FILE_MIB: u64 = 16;

const CANDIDATES: &str = "Candidates";
const PLAN: &str = "The plan";
const NOISE: &str = "Noise";
const PROBE: &str = "The probe";

#[derive(Clone, Default, clap::Args, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Settings {
    /// The first candidate: a number, perhaps with a unit, as in 64Mi or 200ms
    #[arg(long, value_name = "A", help_heading = CANDIDATES)]
    pub from: Option<Quantity>,
    /// No candidate is above this [default: no limit]
    #[arg(long, value_name = "B", help_heading = CANDIDATES)]
    pub to: Option<Quantity>,
    /// The distance between candidates; decimals are exact [default: 1]
    #[arg(long, value_name = "S", help_heading = CANDIDATES)]
    pub step: Option<Quantity>,
    /// The candidates as a list, the likeliest to pass first
    #[arg(long, value_name = "A,B,...", value_delimiter = ',', allow_hyphen_values = true, conflicts_with_all = ["from", "to", "step"], help_heading = CANDIDATES)]
    pub values: Vec<String>,
    /// That list from a file, one a line, or from standard input for -
    #[arg(long, value_name = "FILE", conflicts_with_all = ["from", "to", "step", "values"], help_heading = CANDIDATES)]
    #[serde(skip)]
    pub values_file: Option<PathBuf>,
    /// Find the lowest value that passes: early ones fail, and later ones pass
    #[arg(long, help_heading = CANDIDATES)]
    pub lowest: bool,
    /// Stop when the answer is this close: an amount, or a percentage, which also picks round values
    #[arg(long, value_name = "AMOUNT", help_heading = CANDIDATES)]
    pub precision: Option<Amount>,
    /// Also print a value to use, this far on the safe side: an amount or a percentage
    #[arg(long, value_name = "AMOUNT", help_heading = CANDIDATES)]
    pub margin: Option<Amount>,

    /// How many probes may fail [default: any number]
    #[arg(long, value_name = "K", value_parser = value_parser!(i32).range(1..), help_heading = PLAN)]
    pub max_failures: Option<i32>,
    /// Give up after this many probes [default: 1000 with --noise or with no top]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..), help_heading = PLAN)]
    pub max_probes: Option<u32>,
    /// Where the threshold probably is; it is checked, not trusted
    #[arg(long, value_name = "VALUE", allow_hyphen_values = true, help_heading = PLAN)]
    pub guess: Option<String>,
    /// Run up to this many probes at once [default: 1]
    #[arg(long, value_name = "N", value_parser = value_parser!(i32).range(1..=i64::from(Problem::MAX_PARALLEL)), help_heading = PLAN)]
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

    /// Outcomes may not repeat
    #[arg(long, value_name = "KIND", help_heading = NOISE)]
    pub noise: Option<Noise>,
    /// How sure the answer must be, from 0.5 to 0.9999 [default: 0.95]
    #[arg(long, value_name = "CHANCE", value_parser = chance::parse, help_heading = NOISE)]
    pub confidence: Option<f64>,
    /// For flaky: how often a good value fails [default: learnt]
    #[arg(long, value_name = "CHANCE", value_parser = chance::parse, help_heading = NOISE)]
    pub false_fail_rate: Option<f64>,
    /// For flaky: how often a bad value passes [default: learnt]
    #[arg(long, value_name = "CHANCE", value_parser = chance::parse, help_heading = NOISE)]
    pub false_pass_rate: Option<f64>,

    /// A probe that runs longer fails, and its process group is ended: seconds, or as in 500ms or 2m
    #[arg(long = "timeout", value_name = "TIME", value_parser = millis, requires = "command", help_heading = PROBE)]
    pub timeout_millis: Option<u64>,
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
    /// A sharp threshold, and some wrong outcomes anywhere: a flaky test
    Flaky,
    /// Failures grow commoner over a stretch of values: a load test
    Gradual,
}

fn millis(text: &str) -> Result<u64, String> {
    Seconds::positive(text).map(|limit| limit.0.as_millis() as u64)
}

impl Settings {
    /// The flags as they were meant: with the file of values read, and lines split.
    pub(super) fn with_values_read(mut self) -> Result<Self> {
        let lines = |text: &str| {
            text.lines()
                .map(str::trim)
                .filter(|line| !line.is_empty())
                .map(String::from)
                .collect::<Vec<_>>()
        };
        if let Some(path) = self.values_file.take() {
            self.values = lines(read_text(&path)?.trim_start_matches('\u{feff}'));
            if self.values.is_empty() {
                refuse!("--values-file {} holds no values", path.display());
            }
        }
        let split =
            |value: &String| if value.contains('\n') { lines(value) } else { vec![value.clone()] };
        self.values = self.values.iter().flat_map(split).collect();
        Ok(self)
    }

    pub(super) fn has_candidates(&self) -> bool {
        self.from.is_some() || !self.values.is_empty()
    }

    /// As JSON, with only what is set.
    pub(super) fn to_json(&self) -> serde_json::Map<String, Value> {
        let Ok(Value::Object(mut fields)) = serde_json::to_value(self) else {
            unreachable!("a struct is an object")
        };
        fields.retain(|_, value| {
            !(value.is_null() || *value == false || value.as_array().is_some_and(Vec::is_empty))
        });
        fields
    }

    /// These settings, with those that `changes` sets in their place.
    pub(super) fn changed_by(&self, changes: &Self) -> Result<Self> {
        let mut fields = self.to_json();
        if !changes.values.is_empty() {
            fields.retain(|key, _| !["from", "to", "step"].contains(&key.as_str()));
        } else if changes.from.is_some() {
            fields.remove("values");
        }
        fields.extend(changes.to_json());
        Ok(serde_json::from_value(fields.into())?)
    }

    pub(super) fn check_noise(&self) -> Result<()> {
        let rates = [self.false_fail_rate, self.false_pass_rate];
        match self.noise {
            None if self.confidence.is_some() => {
                refuse!("--confidence needs --noise flaky or gradual")
            }
            None | Some(Noise::Gradual) if rates != [None; 2] => {
                refuse!("--false-fail-rate and --false-pass-rate need --noise flaky")
            }
            _ if rates.iter().flatten().sum::<f64>() >= 1.0 => {
                refuse!(
                    "--false-fail-rate and --false-pass-rate must add up to less than 1, or bad values would fail no more often than good ones"
                )
            }
            _ => {}
        }
        match self.confidence {
            Some(confidence) if !(0.5..=0.9999).contains(&confidence) => {
                refuse!("--confidence is {confidence}, but must be from 0.5 to 0.9999")
            }
            _ => Ok(()),
        }
    }
}

fn read_text(path: &Path) -> Result<String> {
    let bytes = if path == "-" {
        file::read_from(stdin(), VALUES_FILE_MIB)
    } else {
        file::read(path, VALUES_FILE_MIB)
    };
    let text = bytes.and_then(|bytes| {
        String::from_utf8(bytes).map_err(|_| std::io::Error::other("it is not UTF-8 text"))
    });
    text.with_context(|| BadInput(format!("cannot read --values-file {}", path.display())))
}
