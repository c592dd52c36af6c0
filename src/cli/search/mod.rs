//! `eggladder search` and `eggladder bisect`: clients of `EggDrop.Search` that run the probes, keep a
//! log and tell the result. The RPC decides what to test, and what is known.
//!
//! Each module imports only from those below it:
//!
//! | Module | Job |
//! |---|---|
//! | [`bisect`] | Turns revisions into settings |
//! | [`run`], [`steps`] | Tests the values, or leaves that to the caller |
//! | [`report`] | Tells the result |
//! | [`client`] | Puts the question and the probes so far to the RPC |
//! | [`log`] | Keeps what has happened |
//! | [`question`] | Checks the settings, and writes them as a request |
//! | [`args`], [`settings`], [`ending`] | The flags, and how a probe ended |
//! | [`metric`], [`process`], [`git`] | A probe's number, its processes and its checkout |

mod args;
pub(super) mod bisect;
mod client;
mod ending;
mod git;
mod log;
mod metric;
mod process;
mod question;
mod report;
mod run;
mod settings;
mod steps;

use anyhow::Result;
use args::Step;
pub(super) use args::{Args, shorten_help};

use super::signals::cancel_on_signal;

pub(super) async fn run(args: Args) -> Result<()> {
    match args.step {
        None => run::search(args.run, None, cancel_on_signal()?).await,
        Some(Step::Next(args)) => steps::next(*args).await,
        Some(Step::Later(step)) => steps::later(step).await,
    }
}
