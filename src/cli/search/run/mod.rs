//! A whole search, with a command for its test or with the user.

mod by_hand;
mod meaning;
mod probe;
mod prompt;
mod slots;
mod workers;

use std::io::{IsTerminal, stdin};

use anyhow::Result;
use tokio_util::sync::CancellationToken;

use self::probe::Tester;
use super::args::{RunArgs, Unfinished};
use super::client::{Client, ends_are_alike};
use super::ending::Ending;
use super::git::Checkouts;
use super::log::{Access, Log, Pending};
use super::question::Question;
use super::report::{self, Standing};
use crate::cli::failure::{Interrupted, refuse};
use crate::cli::output::{check_overwrite, tell};
use crate::words::counted;

/// `checkouts` are for `bisect`. `interrupt` is cancelled by a signal.
pub(super) async fn search(
    args: RunArgs,
    checkouts: Option<Checkouts>,
    interrupt: CancellationToken,
) -> Result<()> {
    let is_by_hand = args.settings.command.is_empty();
    if is_by_hand && args.settings.values_file.as_ref().is_some_and(|path| path == "-") {
        refuse!(
            "--values-file - needs a command, since your answers would come from standard input too"
        );
    }
    let mut inputs = [args.settings.inputs(), args.server.inputs()].concat();
    if let Some(log) = &args.log {
        check_overwrite("--log", log, &inputs)?;
        inputs.push(("--log", log.clone()));
    }
    if let Some(file) = &args.settings.metric_file {
        check_overwrite("--metric-file", file.as_ref(), &inputs)?;
    }
    let spared = [inputs, args.settings.command_files()].concat();
    args.output.check(spared.clone())?;

    // Standard input may never end, and Ctrl-C must work meanwhile.
    let reading = tokio::task::spawn_blocking(|| args.settings.with_files_read());
    let settings = interrupt.run_until_cancelled(reading).await.ok_or(Interrupted)???;
    let mut client = Client::new(&args.server).await?;
    let mut log = match &args.log {
        None => Log::in_memory(Question::checked(settings)?),
        Some(path) => {
            let mut log = Log::open(path, Access::Run, Some(&settings)).await?;
            // A link to the log shows itself only now that the log exists.
            args.output.check(spared)?;
            log.adopt(log.question.settings.resumed_with(settings)?, args.change_settings)?;
            if let probes @ 1.. = log.history.spent() {
                let probes = counted(probes, "finished probe");
                tell(format_args!("Resuming from {}, which holds {probes}.", path.display()));
            }
            log
        }
    };
    let resumed_with = log.history.probes.len();
    settle_unfinished(&mut log, args.unfinished, &interrupt).await?;

    let tester = Tester::new(&log.question, checkouts, interrupt)?;
    let response = if is_by_hand {
        by_hand::search(&mut log, &mut client, &tester).await?
    } else {
        workers::search(&mut log, &mut client, &tester, args.pauses).await?
    };
    if !is_by_hand && ends_are_alike(&response) {
        tester.check_use(&log.question).await?;
    }
    // This clears up any checkouts, so that what it has to say comes before the result.
    drop(tester);
    let is_replay = log.history.probes.len() == resumed_with;
    report::print(Standing { log: &log, response: &response }, is_replay, &args.output, &mut client)
        .await
}

/// A probe that never ended may have taken the machine down, so it is never rerun silently.
async fn settle_unfinished(
    log: &mut Log,
    choice: Option<Unfinished>,
    interrupt: &CancellationToken,
) -> Result<()> {
    while let Some(begun) = log.history.pending.iter().find(|pending| pending.has_begun) {
        let value = begun.value.clone();
        let story = Pending::warning(log.question.values.label(&value));
        let ending = match choice {
            Some(choice) => choice.verdict().map(|verdict| Ending::new(&value, verdict)),
            None if stdin().is_terminal() || log.question.settings.command.is_empty() => {
                prompt::outcome(&value, &format!("{story}."), "retry", &log.question, interrupt)
                    .await?
            }
            None => refuse!("{story}; run again with --unfinished fail, pass, skip or retry"),
        };
        if let Some(ending) = &ending {
            log.question.numbers(ending)?;
        }
        log.conclude(&value, ending)?;
    }
    Ok(())
}
