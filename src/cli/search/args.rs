//! The flags of `eggladder search`.

use std::path::PathBuf;

use clap::value_parser;
use rust_decimal::Decimal;

use super::Verdict;
use crate::cli::backend::ServerArgs;
use crate::cli::seconds::Seconds;
use crate::formats::decimal::decimal;
use crate::wire::limits;

const AFTER_HELP: &str = "\
It assumes one threshold (values up to it pass, and later ones fail) and repeatable outcomes.

The command runs with no shell. Each {} in it is replaced by the value, which is also in
EGGLADDER_VALUE. Exit 0 passes and 125 skips the value. Exit 126 or 127, or a command that cannot
start, stops the search. Anything else is a failure. With no command, it asks you.

Examples:
  eggladder search --from 100 --to 10000 --step 100 --max-failures 2 -- ./load-test --rps {}
  eggladder search --from 0.5 --to 2 --step 0.05 --max-failures 1 --log volts.jsonl
  eggladder search --values 1.4,1.5,2.0-rc1,2.0 --max-failures 2 -- ./try-version {}";

#[derive(clap::Args)]
#[command(after_help = AFTER_HELP, allow_negative_numbers = true, arg_required_else_help = true)]
pub(in crate::cli) struct Args {
    /// The first candidate
    #[arg(long, value_name = "A", value_parser = decimal, required_unless_present = "values")]
    pub(super) from: Option<Decimal>,
    /// No candidate is above this
    #[arg(long, value_name = "B", value_parser = decimal, required_unless_present = "values")]
    pub(super) to: Option<Decimal>,
    /// The distance between candidates; decimals are exact
    #[arg(long, value_name = "S", value_parser = decimal, default_value = "1")]
    pub(super) step: Decimal,
    /// The candidates as a list, the likeliest to pass first
    #[arg(long, value_name = "A,B,...", value_delimiter = ',', allow_hyphen_values = true, conflicts_with_all = ["from", "to", "step"])]
    pub(super) values: Vec<String>,
    /// How many probes may fail
    #[arg(long, value_name = "K", value_parser = value_parser!(i32).range(1..))]
    pub(super) max_failures: i32,
    /// What a probe costs if it fails
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = value_parser!(i64).range(1..=limits::COST as i64))]
    pub(super) failure_cost: i64,
    /// What a probe costs if it passes
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = value_parser!(i64).range(1..=limits::COST as i64))]
    pub(super) pass_cost: i64,
    /// Candidates already known to pass
    #[arg(long, value_name = "VALUE,...", value_delimiter = ',')]
    pub(super) known_pass: Vec<String>,
    /// Candidates already known to fail; they do not count against --max-failures
    #[arg(long, value_name = "VALUE,...", value_delimiter = ',')]
    pub(super) known_fail: Vec<String>,
    /// Candidates that cannot be tested
    #[arg(long, value_name = "VALUE,...", value_delimiter = ',')]
    pub(super) known_skip: Vec<String>,
    /// A probe that runs longer fails, and its process group is ended
    #[arg(long, value_name = "SECONDS", value_parser = Seconds::positive, requires = "command")]
    pub(super) timeout: Option<Seconds>,
    /// Record each probe in this file, and resume from it
    #[arg(long, value_name = "FILE")]
    pub(super) log: Option<PathBuf>,
    /// What to make of a probe in the log that began and never ended
    #[arg(long, value_name = "HOW", requires = "log")]
    pub(super) unfinished: Option<Unfinished>,
    /// Print the result as JSON
    #[arg(long)]
    pub(super) json: bool,
    /// The probe, with {} for the value
    #[arg(last = true)]
    pub(super) command: Vec<String>,
    #[command(flatten)]
    pub(super) server: ServerArgs,
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub(super) enum Unfinished {
    Fail,
    Pass,
    Skip,
    Retry,
}

impl Unfinished {
    /// `None` to run the probe again.
    pub(super) fn verdict(self) -> Option<Verdict> {
        match self {
            Self::Fail => Some(Verdict::Fail),
            Self::Pass => Some(Verdict::Pass),
            Self::Skip => Some(Verdict::Skip),
            Self::Retry => None,
        }
    }
}
