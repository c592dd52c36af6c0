//! The commands and flags of `eggladder search`, apart from its [`Settings`].

use std::path::PathBuf;

use super::Verdict;
use super::settings::Settings;
use crate::cli::backend::ServerArgs;

const AFTER_HELP: &str = "\
It assumes one threshold: values up to it pass, and later ones fail. Without --noise it also assumes
that outcomes repeat.

The command runs with no shell. Each {} in it is replaced by the value, which is also in
EGGLADDER_VALUE. Exit 0 passes and 125 skips the value. Exit 126 or 127, or a command that cannot
start, stops the search. Anything else is a failure. With no command, it asks you.

Examples:
  eggladder search --from 100 --to 10000 --step 100 --max-failures 2 -- ./load-test --rps {}
  eggladder search --from 50 --to 500 --noise gradual --precision 30 -- ./load-test --rps {}
  eggladder search --from 1 --precision 5% --max-failures 3 --margin 10% -- ./train --batch {}
  eggladder search --from 64Mi --to 4Gi --step 64Mi --lowest --jobs 4 -- ./run --memory {}
  eggladder search --values 1.4,1.5,2.0-rc1,2.0 --noise flaky -- ./try-version {}
  eggladder search next --from 0.5 --to 2 --step 0.05 --max-failures 1 --log volts.jsonl";

#[derive(clap::Args)]
#[command(after_help = AFTER_HELP, allow_negative_numbers = true, arg_required_else_help = true)]
#[command(
    args_conflicts_with_subcommands = true,
    disable_help_subcommand = true,
    subcommand_value_name = "STEP",
    subcommand_help_heading = "One step at a time"
)]
pub(in crate::cli) struct Args {
    #[command(subcommand)]
    pub(super) step: Option<Step>,
    #[command(flatten)]
    pub(super) run: RunArgs,
}

#[derive(clap::Args)]
pub(super) struct RunArgs {
    #[command(flatten)]
    pub settings: Settings,
    /// Record each probe in this file, and resume from it
    #[arg(long, value_name = "FILE", help_heading = "The log")]
    pub log: Option<PathBuf>,
    /// What to make of a probe in the log that began and never ended
    #[arg(long, value_name = "HOW", requires = "log", help_heading = "The log")]
    pub unfinished: Option<Unfinished>,
    /// Go on with these settings in place of the log's, and keep its outcomes
    #[arg(long, requires = "log", help_heading = "The log")]
    pub change_settings: bool,
    #[command(flatten)]
    pub output: Output,
    #[command(flatten)]
    pub server: ServerArgs,
}

#[derive(clap::Subcommand)]
pub(super) enum Step {
    /// Print the values to test, or nothing once the search has ended. The first call takes its flags
    #[command(allow_negative_numbers = true)]
    Next(Box<NextArgs>),
    /// Record how the test of a value went
    Record {
        /// The value that was tested
        #[arg(allow_hyphen_values = true)]
        value: String,
        /// How it went
        outcome: Verdict,
        #[command(flatten)]
        log: LogArg,
    },
    /// Take back the last outcome
    Undo {
        /// Take back this value's last outcome instead
        #[arg(allow_hyphen_values = true)]
        value: Option<String>,
        #[command(flatten)]
        log: LogArg,
    },
    /// Print where the search stands
    Status {
        #[command(flatten)]
        log: LogArg,
        #[command(flatten)]
        output: Output,
        #[command(flatten)]
        server: ServerArgs,
    },
}

#[derive(clap::Args)]
pub(super) struct LogArg {
    /// The search's log
    #[arg(long, value_name = "FILE")]
    pub log: PathBuf,
}

#[derive(clap::Args)]
pub(super) struct NextArgs {
    #[command(flatten)]
    pub log: LogArg,
    /// Change the log's settings to the flags that are given, and keep its outcomes
    #[arg(long)]
    pub change_settings: bool,
    #[command(flatten)]
    pub settings: Settings,
    #[command(flatten)]
    pub server: ServerArgs,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Output")]
pub(super) struct Output {
    /// Print the result as one line of JSON
    #[arg(long)]
    pub json: bool,
    /// Print the full result, with every probe
    #[arg(long, value_name = "FORMAT", conflicts_with = "json")]
    pub report: Option<Format>,
    /// Draw the probes and the belief as SVG
    #[arg(long, value_name = "FILE", value_parser = crate::cli::output::svg_path)]
    pub plot: Option<PathBuf>,
    /// Exit 3 unless a threshold was found
    #[arg(long)]
    pub require_found: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub(super) enum Format {
    Json,
    Markdown,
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
