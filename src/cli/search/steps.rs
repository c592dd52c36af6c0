//! A search made one command at a time, with the tests run by the caller.

use std::io::{Write, stdout};
use std::path::Path;

use anyhow::Result;

use super::args::{LaterStep, NextArgs, Output};
use super::client::{Answer, Client};
use super::ending::{Ending, Verdict};
use super::log::{Access, Event, Log, Pending};
use super::report::{self, Standing};
use crate::cli::backend::ServerArgs;
use crate::cli::failure::{BadInput, refuse};
use crate::cli::output::{check_overwrite, tell};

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
    let mut log = if flags.has_candidates() || !path.exists() {
        Log::open_or_start(path, Access::FirstStep, &flags).await?
    } else {
        Log::open(path, Access::Step).await?
    };
    log.adopt(log.question.settings.changed_by(&flags, &args.unset)?, args.change_settings)?;

    // This step holds the lock, so no search is running them.
    for begun in log.history.pending.iter().filter(|pending| pending.has_begun) {
        let story = Pending::warning(log.question.label(&begun.value));
        tell(format_args!("Warning: {story}. If so, record that before you test it again."));
    }
    let is_first = log.history.probes.is_empty() && log.history.pending.is_empty();
    let (answer, values) = match args.count {
        Some(count) => more_values(&mut client, &mut log, count.into()).await?,
        None => same_values(&mut client, &mut log).await?,
    };
    if !answer.is_searching() {
        let program = log.question.settings.program();
        tell(format_args!("The search has ended; `{program} status` has the result."));
    } else if is_first || args.change_settings {
        report::warnings(&answer).for_each(tell);
    }
    Ok(values.iter().try_for_each(|value| writeln!(stdout(), "{value}"))?)
}

/// The values that are out and still wanted, or else a new round.
async fn same_values(client: &mut Client, log: &mut Log) -> Result<(Answer, Vec<String>)> {
    let round = client.round(log).await?;
    let new = if round.is_new { &round.values[..] } else { &[] };
    log.record(round.withdrawals().chain(asks(new)))?;
    if !round.withdrawn.is_empty() {
        tell(format_args!("No longer needed: {}.", report::labels(log, &round.withdrawn)));
    }
    Ok((round.answer, round.values))
}

/// New values. Those that are out stay out, since their tests may still run, and fail.
async fn more_values(
    client: &mut Client,
    log: &mut Log,
    count: usize,
) -> Result<(Answer, Vec<String>)> {
    let answer = client.answer_for_more(log, count).await?;
    let values: Vec<_> = answer.response.next.iter().take(count).cloned().collect();
    log.record(asks(&values))?;
    let unwanted = answer.unwanted();
    if !unwanted.is_empty() {
        let unwanted = report::labels(log, &unwanted);
        tell(format_args!("No longer needed: {unwanted}. Record a test that you stop as lost."));
    }
    if values.is_empty() && answer.is_searching() {
        let out: Vec<_> = log.history.handed_out().map(|pending| &pending.value).collect();
        tell(format_args!(
            "Nothing new to test until more is recorded of {}.",
            report::labels(log, &out)
        ));
    }
    Ok((answer, values))
}

fn asks(values: &[String]) -> impl Iterator<Item = Event> {
    values.iter().map(|value| Event::Ask { value: value.clone() })
}

async fn record(path: &Path, text: &str, outcome: &[String]) -> Result<()> {
    let mut log = Log::open(path, Access::Step).await?;
    let question = &log.question;
    let ending = Ending::typed(outcome).map_err(BadInput)?;
    question.numbers(&ending)?;

    // Other jobs wait for the lock, so a value that was handed out is not looked for in a long list.
    let is_out = log.history.handed_out().any(|pending| pending.value == text);
    let candidate = if is_out { None } else { question.candidate(text) };
    let is_value = |logged: &str| match &candidate {
        Some(candidate) => question.means(logged, candidate),
        None => logged == text,
    };
    let pending = log.history.handed_out().find(|pending| is_value(&pending.value));
    let value = match (pending, &candidate) {
        (Some(pending), _) => pending.value.clone(),
        (None, Some(candidate)) => candidate.clone(),
        (None, None) => refuse!("{text} is not one of the candidates"),
    };
    let told = format!("{} {}", question.label(&value), ending.words());
    if pending.is_none() && is_repeat(&log, &value, &ending, &log.history.latest_endings(is_value))?
    {
        tell(format_args!("Already recorded: {told}."));
        return Ok(());
    }
    log.record([Event::end(&value, ending)])?;
    log.close();
    tell(format_args!("Recorded: {told}."));
    if let Err(error) = Client::Here.answer(&log, 1).await {
        tell(format_args!("Warning: {error}."));
    }
    Ok(())
}

/// Whether an outcome that was not asked for is there already, as when a CI job is run again.
fn is_repeat(log: &Log, value: &str, ending: &Ending, earlier: &[&Ending]) -> Result<bool> {
    let question = &log.question;
    let numbers = |ending| question.numbers(ending).ok();
    if earlier.iter().any(|it| it.outcome == ending.outcome && numbers(it) == numbers(ending)) {
        return Ok(true);
    }
    let is_verdict = |ending: &Ending| matches!(ending.outcome, Verdict::Pass | Verdict::Fail);
    let must_agree = !question.settings.is_noisy() && ending.outcome != Verdict::Lost;
    if let Some(conflict) = earlier.iter().find(|earlier| must_agree && is_verdict(earlier)) {
        let value = question.label(value);
        refuse!(
            "{value} is already recorded as {}. If that was a mistake, run `{} undo {value}`; if the test is noisy, the search needs --noise",
            conflict.words(),
            question.settings.program()
        );
    }
    Ok(false)
}

async fn undo(path: &Path, value: Option<&str>) -> Result<()> {
    let Some(told) = Log::open(path, Access::Step).await?.undo(value)? else {
        refuse!("the log has no such outcome to take back")
    };
    tell(format_args!("{told}."));
    Ok(())
}

async fn status(path: &Path, output: &Output, server: &ServerArgs) -> Result<()> {
    let log = Log::open(path, Access::Read).await?;
    if let Some(plot) = &output.plot {
        check_overwrite("--plot", plot, &server.inputs())?;
        check_overwrite("--plot", plot, &[("--log", path)])?;
        check_overwrite("--plot", plot, &log.question.settings.command_files())?;
    }
    let mut client = Client::new(server).await?;
    let round = client.round(&log).await?;
    let standing =
        Standing { log: &log, answer: &round.answer, next: &round.values, is_replay: true };
    report::print(&standing, output, &mut client).await
}
