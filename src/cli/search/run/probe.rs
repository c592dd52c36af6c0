//! Runs the user's command on one value.

use std::process::Command;
use std::time::Duration;

use anyhow::{Result, bail};
use tokio_util::sync::CancellationToken;

use crate::cli::search::Verdict;
use crate::cli::search::log::Ending;
use crate::cli::search::process::{self, End, Options};
use crate::cli::search::settings::Settings;

/// How the command ended. An error means that the value was not tested.
pub(super) async fn run(
    settings: &Settings,
    value: &str,
    slot: usize,
    stop: &CancellationToken,
) -> Result<Ending> {
    let placeholder = settings.placeholder.as_deref().unwrap_or("{}");
    let words: Vec<String> =
        settings.command.iter().map(|word| word.replace(placeholder, value)).collect();
    let mut command = Command::new(&words[0]);
    command.args(&words[1..]).env("EGGLADDER_VALUE", value).env("EGGLADDER_SLOT", slot.to_string());
    let mut options = Options {
        timeout: settings.timeout_millis.map(Duration::from_millis),
        ..Options::default()
    };
    if settings.jobs.unwrap_or(1) > 1 {
        options.heading = Some(format!("{value}, in slot {slot}"));
    }
    let finished = process::run(command, &options, stop, &CancellationToken::new()).await?;
    let millis = Some(finished.time.as_millis() as u64);
    let failure = Ending { millis, ..Ending::by_hand(Verdict::Fail) };
    Ok(match finished.end {
        End::Exited(0) => Ending { outcome: Verdict::Pass, exit: Some(0), ..failure },
        End::Exited(125) => Ending { outcome: Verdict::Skip, exit: Some(125), ..failure },
        End::Exited(code @ (126 | 127)) => bail!(
            "{} exited {code}, which means that a command could not be run; no failure is spent",
            words[0]
        ),
        End::Exited(code) => Ending { exit: Some(code), ..failure },
        End::Signalled(signal) => Ending { signal: Some(signal), ..failure },
        End::TimedOut | End::Stopped => Ending { timed_out: true, ..failure },
    })
}
