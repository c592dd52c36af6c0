//! The commands and flags of `eggladder search`, apart from its [`Settings`]. `bisect` shares most.

use std::path::PathBuf;

use anyhow::Result;
use clap::{ValueEnum, value_parser};

use super::ending::Verdict;
use super::settings::{PROBE, Settings};
use crate::cli::backend::ServerArgs;
use crate::cli::failure::refuse;
use crate::cli::output::check_overwrite;
use crate::cli::seconds::Seconds;
use crate::wire::limits;

const AFTER_HELP: &str = "\
It finds one threshold: values up to it pass, and later ones fail. It repeats probes of the
two sides until the answer is sure, so a noisy test needs no flag.

The command runs with no shell, and each {} in it is replaced by the value. Exit 0 passes, 125 skips
the value, 126 and 127 stop the search, and anything else fails. With no command, it asks you.

Examples:
  eggladder search --from 100 --to 10000 --step 100 --max-failures 2 -- ./load-test --rps {}
  eggladder search --from 1 --precision 5% -- ./train --batch {}
  eggladder search --from 64Mi --to 4Gi --step 64Mi --lowest --jobs 4 -- ./run --memory {}
  eggladder search --from 100 --to 5000 --metric json:$.p99 --at-most 250 -- ./load-test --rps {}
  eggladder search --values 1.4,1.5,2.0-rc1,2.0 --metric seconds --shift up -- ./benchmark {}
  eggladder search next --from 0.5 --to 2 --step 0.05 --max-failures 1 --log volts.jsonl";

/// The arguments that `-h` shows, of `search` and of `bisect`. `--help` has the rest.
const COMMON: &str = "from to step values lowest precision max_failures jobs metric at_most shift \
    setup timeout_millis log json command range paths fixed in_place since count";

pub(in crate::cli) fn shorten_help(command: clap::Command) -> clap::Command {
    let is_common = |arg: &clap::Arg| COMMON.split(' ').any(|id| arg.get_id() == id);
    command.mut_args(|arg| if is_common(&arg) { arg } else { arg.hide_short_help(true) })
}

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
    #[command(flatten)]
    pub pauses: Pauses,
    /// Record each probe in this file, and resume from it. With no candidates, take the flags from it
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

/// These may differ from run to run of one search.
#[derive(Clone, Copy, clap::Args)]
pub(super) struct Pauses {
    /// Rest this long after each failure, so that an overload does not spoil the next probe
    #[arg(long, value_name = "TIME", help_heading = PROBE)]
    pub cooldown: Option<Seconds>,
    /// The first pause after --retry-on. It doubles each time, to at most 64 times this
    #[arg(long, value_name = "TIME", default_value = "1s", help_heading = PROBE)]
    pub retry_pause: Seconds,
    /// Stop when so many retries in a row have not helped
    #[arg(long, value_name = "N", default_value_t = 10, value_parser = value_parser!(u32).range(..=100), help_heading = PROBE)]
    pub max_retries: u32,
}

#[derive(clap::Subcommand)]
pub(super) enum Step {
    /// Print the values to test, or nothing once the search has ended. The first call takes its flags
    #[command(allow_negative_numbers = true)]
    Next(Box<NextArgs>),
    #[command(flatten)]
    Later(LaterStep),
}

/// The steps that take the whole search from its log.
#[derive(clap::Subcommand)]
pub(super) enum LaterStep {
    /// Record how the test of a value went
    #[command(allow_negative_numbers = true)]
    Record {
        /// The value that was tested
        #[arg(allow_hyphen_values = true)]
        value: String,
        /// How it went: pass or good, fail or bad, old or new, skip, lost if it told nothing, or the numbers that it gave
        #[arg(required = true)]
        outcome: Vec<String>,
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
    /// Hand out up to this many new values, while those from before are still being tested
    #[arg(long, value_name = "N", value_parser = value_parser!(u8).range(1..=limits::SEARCH_PARALLEL as i64))]
    pub count: Option<u8>,
    /// Change the log's settings to the flags that are given, and keep its outcomes
    #[arg(long)]
    pub change_settings: bool,
    /// With --change-settings, take these flags away, as in max-failures
    #[arg(
        long,
        value_name = "FLAG,...",
        value_delimiter = ',',
        allow_hyphen_values = true,
        requires = "change_settings"
    )]
    pub unset: Vec<String>,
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
    /// Print the result as json or markdown, or write it to a file, as in json=last.json; this may be repeated
    #[arg(long, value_name = "FORMAT[=FILE]", value_parser = report)]
    pub report: Vec<(Format, PathBuf)>,
    /// Draw the probes, any numbers and the belief as SVG
    #[arg(long, value_name = "FILE", value_parser = crate::cli::output::svg_path)]
    pub plot: Option<PathBuf>,
    /// Exit 3 unless a threshold was found
    #[arg(long)]
    pub require_found: bool,
}

fn report(text: &str) -> Result<(Format, PathBuf), &'static str> {
    let (format, file) = text.split_once('=').unwrap_or((text, "-"));
    match Format::from_str(format, false) {
        Ok(format) if !file.is_empty() => Ok((format, file.into())),
        _ => Err("must be json or markdown, perhaps with a file, as in json=last.json"),
    }
}

impl Output {
    /// Refuses to overwrite one of `inputs`, or one output with another.
    pub(super) fn check(&self, mut inputs: Vec<(&'static str, PathBuf)>) -> Result<()> {
        let printed = self.report.iter().filter(|(_, path)| path == "-").count();
        if printed + usize::from(self.json) > 1 {
            refuse!(
                "only one result can be printed; give the others files, as in --report json=FILE"
            );
        }
        let reports = self.report.iter().map(|(_, path)| ("--report", path));
        for (flag, path) in reports.chain(self.plot.iter().map(|path| ("--plot", path))) {
            check_overwrite(flag, path, &inputs)?;
            inputs.push((flag, path.clone()));
        }
        Ok(())
    }
}

#[derive(Clone, Copy, ValueEnum)]
pub(super) enum Format {
    Json,
    Markdown,
}

#[derive(Clone, Copy, ValueEnum)]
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
