//! A search made one command at a time, with the tests run by the caller.

use std::io::{IsTerminal, Write, stdout};
use std::path::Path;

use anyhow::Result;

use super::args::{LaterStep, NextArgs, Output};
use super::client::{Client, is_searching, unwanted};
use super::ending::{Ending, Verdict};
use super::log::{Access, Event, Log, Pending};
use super::report::{self, Standing};
use crate::cli::backend::ServerArgs;
use crate::cli::failure::refuse;
use crate::cli::output::{check_overwrite, printable, tell};
use crate::v1::SearchResponse;

pub(super) async fn later(step: LaterStep) -> Result<()> {
    match step {
        LaterStep::Record { value, outcome, log } => record(&log.log, &value, &outcome).await,
        LaterStep::Undo { value, log } => undo(&log.log, value.as_deref()).await,
        LaterStep::Status { log, output, server } => status(&log.log, &output, &server).await,
    }
}

pub(super) async fn next(args: NextArgs) -> Result<()> {
    let path = &args.log.log;
    check_overwrite("--log", path, &args.settings.inputs())?;
    let flags = args.settings.with_files_read()?;
    let mut client = Client::new(&args.server).await?;
    let mut log = Log::open(path, Access::Step, Some(&flags)).await?;
    log.adopt(log.question.settings.changed_by(&flags, &args.unset)?, args.change_settings)?;

    // This step holds the lock, so no search is running them.
    for begun in log.history.pending.iter().filter(|pending| pending.has_begun) {
        let story = Pending::warning(log.question.values.label(&begun.value));
        tell(format_args!("Warning: {story}. If so, record that before you test it again."));
    }
    let is_first = log.history.probes.is_empty() && log.history.pending.is_empty();
    let (response, withdrawn) = match args.count {
        Some(count) => (more_values(&mut client, &mut log, count.into()).await?, Vec::new()),
        None => client.round(&mut log).await?,
    };
    if !withdrawn.is_empty() {
        tell(format_args!("No longer needed: {}.", log.question.values.labels(&withdrawn)));
    }
    if !is_searching(&response) {
        let program = log.question.settings.program();
        tell(format_args!("The search has ended; `{program} status` has the result."));
    } else if is_first || args.change_settings {
        report::warnings(&response).for_each(tell);
    }
    // A script needs each value as it is.
    let shown =
        |value: &String| if stdout().is_terminal() { printable(value) } else { value.clone() };
    Ok(response.next.iter().try_for_each(|value| writeln!(stdout(), "{}", shown(value)))?)
}

/// Hands out new values. Those that are out stay out, since their tests may still run, and fail.
async fn more_values(client: &mut Client, log: &mut Log, count: usize) -> Result<SearchResponse> {
    let out: Vec<_> = log.history.handed_out().cloned().collect();
    let mut response = client.answer(log, &out, out.len() + count).await?;
    response.next.truncate(count);
    log.record(response.next.iter().map(|value| Event::Ask { value: value.clone() }))?;
    let values = &log.question.values;
    if let unwanted @ [_, ..] = &unwanted(&response)[..] {
        let unwanted = values.labels(unwanted);
        tell(format_args!("No longer needed: {unwanted}. Record a test that you stop as lost."));
    }
    if response.next.is_empty() && is_searching(&response) {
        let out = values.labels(&out.iter().map(|pending| &pending.value).collect::<Vec<_>>());
        tell(format_args!("Nothing new to test until more is recorded of {out}."));
    }
    Ok(response)
}

async fn record(path: &Path, text: &str, outcome: &[String]) -> Result<()> {
    let mut log = Log::open(path, Access::Step, None).await?;
    let ending = Ending::typed(text, outcome, log.question.settings.lowest)?;
    log.question.numbers(&ending)?;
    let range = log.question.values.skipped_range(text, ending.outcome)?;
    for text in range.unwrap_or_else(|| vec![text.into()]) {
        record_one(&mut log, &text, ending.clone())?;
    }
    log.close();
    if let Err(error) = Client::Here.answer(&log, &log.history.pending, 1).await {
        tell(format_args!("Warning: {error}."));
    }
    Ok(())
}

fn record_one(log: &mut Log, text: &str, ending: Ending) -> Result<()> {
    let values = &log.question.values;
    let candidate = values.candidate(text);
    // What was handed out under earlier settings need not be a candidate now.
    let pending = log.history.handed_out().find(|it| it.value == text).or_else(|| {
        log.history
            .handed_out()
            .find(|it| candidate.as_ref().is_some_and(|value| values.means(&it.value, value)))
    });
    let Some(value) = pending.map(|pending| &pending.value).or(candidate.as_ref()) else {
        refuse!("{text} is not one of the candidates")
    };
    let ending = Ending { value: value.clone(), ..ending };
    let told = format!("{} {}", values.label(value), ending.words());
    if pending.is_none() && is_repeat(log, &ending)? {
        tell(format_args!("Already recorded: {told}."));
    } else {
        log.record([Event::End(ending)])?;
        tell(format_args!("Recorded: {told}."));
    }
    Ok(())
}

/// Whether an outcome that was not asked for is there already, as when a CI job is run again.
fn is_repeat(log: &Log, ending: &Ending) -> Result<bool> {
    let question = &log.question;
    let of_value =
        log.history.probes.iter().filter(|it| question.values.means(&it.value, &ending.value));
    let mut earlier: Vec<_> = of_value.collect();
    // Only the outcomes since the value was last asked for can be repeated.
    earlier.drain(..earlier.iter().rposition(|probe| probe.basis.is_some()).unwrap_or(0));
    let numbers = |ending| question.numbers(ending).ok();
    if earlier.iter().any(|it| it.outcome == ending.outcome && numbers(it) == numbers(ending)) {
        return Ok(true);
    }
    let must_agree = question.settings.is_exact() && ending.outcome != Verdict::Lost;
    let conflict = earlier.iter().find(|it| matches!(it.outcome, Verdict::Pass | Verdict::Fail));
    if let Some(conflict) = conflict.filter(|_| must_agree) {
        let value = question.values.label(&ending.value);
        refuse!(
            "{value} is already recorded as {}. If that was a mistake, run `{} undo {value}`; if the test is noisy, the search needs --noise auto",
            conflict.words(),
            question.settings.program()
        );
    }
    Ok(false)
}

async fn undo(path: &Path, value: Option<&str>) -> Result<()> {
    let Some(told) = Log::open(path, Access::Step, None).await?.undo(value)? else {
        refuse!("the log has no such outcome to take back")
    };
    tell(format_args!("{told}."));
    Ok(())
}

async fn status(path: &Path, output: &Output, server: &ServerArgs) -> Result<()> {
    let mut log = Log::open(path, Access::Read, None).await?;
    let own = vec![("--log", path.into())];
    output.check([own, server.inputs(), log.question.settings.command_files()].concat())?;
    let mut client = Client::new(server).await?;
    let (response, _) = client.round(&mut log).await?;
    report::print(Standing { log: &log, response: &response }, true, output, &mut client).await
}
