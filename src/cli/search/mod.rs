//! `eggladder search`: egg drop with a real test for the egg.
//!
//! [`settings`] and [`candidates`] say what is searched, [`log`] what has happened, and [`plan`] what
//! to test next. [`run`] tests it, or [`steps`] leaves that to the caller. [`report`] tells the result.

mod args;
mod candidates;
#[allow(dead_code, unused_imports)]
mod git;
mod log;
#[allow(dead_code, unused_imports)]
mod metric;
mod plan;
#[allow(dead_code, unused_imports)]
mod process;
mod report;
mod run;
mod settings;
mod steps;

use anyhow::Result;
pub(super) use args::Args;
use args::Step;
use serde::{Deserialize, Serialize};

/// How a probe went.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
enum Verdict {
    Pass,
    Fail,
    Skip,
}

impl Verdict {
    fn word(self) -> &'static str {
        match self {
            Self::Pass => "pass",
            Self::Fail => "fail",
            Self::Skip => "skip",
        }
    }
}

pub(super) async fn run(args: Args) -> Result<()> {
    match args.step {
        None => run::search(args.run).await,
        Some(Step::Next(args)) => steps::next(*args).await,
        Some(Step::Record { value, outcome, log }) => {
            steps::record(&log.log, &value, outcome).await
        }
        Some(Step::Undo { value, log }) => steps::undo(&log.log, value.as_deref()).await,
        Some(Step::Status { log, output, server }) => {
            steps::status(&log.log, &output, &server).await
        }
    }
}
