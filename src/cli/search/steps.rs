//! A search made one command at a time, with the tests run by the caller.

use std::io::{Write, stdout};
use std::path::Path;

use anyhow::Result;

use super::Verdict;
use super::args::{NextArgs, Output};
use super::log::{Access, Ending, Event, Log, Probe};
use super::plan::{Planner, Search};
use super::report::{self, Standing};
use crate::cli::backend::ServerArgs;
use crate::cli::failure::refuse;
use crate::cli::output::tell;

pub(super) async fn next(args: NextArgs) -> Result<()> {
    let (path, flags) = (&args.log.log, args.settings.with_values_read()?);
    if !path.exists() {
        // Bad flags must not leave an empty log behind.
        Search::new(flags.clone())?;
    }
    let mut planner = Planner::new(&args.server).await?;
    let mut log = Log::open_or_start(
        path,
        Access::FirstStep,
        Some(&flags).filter(|flags| flags.has_candidates()),
    )
    .await?;
    log.adopt(Search::new(log.search.settings.changed_by(&flags)?)?, args.change_settings)?;

    let position = planner.position(&log.search, &log.history).await?;
    let values = log.round(&position.next);
    if log.history.pending.is_empty() {
        log.record(values.iter().map(|value| Event::Ask { value: value.clone() }))?;
    }
    if values.is_empty() {
        tell("The search has ended; `search status` has the result.");
    }
    Ok(values.iter().try_for_each(|value| writeln!(stdout(), "{value}"))?)
}

/// A value as the log spells it.
fn canonical(log: &Log, value: &str) -> Option<String> {
    let candidates = &log.search.candidates;
    candidates.get(candidates.floor_of(value)?)
}

pub(super) async fn record(path: &Path, value: &str, outcome: Verdict) -> Result<()> {
    let mut log = Log::open(path, Access::Step).await?;
    let is_pending =
        |log: &Log, value: &str| log.history.pending.iter().any(|pending| pending.value == value);
    let Some(value) =
        canonical(&log, value).or_else(|| is_pending(&log, value).then(|| value.into()))
    else {
        refuse!("{value} is not one of the candidates")
    };
    if !is_pending(&log, &value) {
        let earlier = log.history.latest_outcomes(&value);
        if earlier.contains(&outcome) {
            tell(format_args!("Already recorded: {value} {}.", outcome.word()));
            return Ok(());
        }
        let conflict = earlier.iter().find(|&&earlier| earlier != Verdict::Skip);
        if let Some(earlier) = conflict.filter(|_| log.search.settings.noise.is_none()) {
            refuse!(
                "{value} is already recorded as {}. If that was a mistake, run `search undo {value}`; if the test is noisy, the search needs --noise",
                earlier.word()
            );
        }
    }
    let told = format!("Recorded: {value} {}.", outcome.word());
    log.record([Event::End(Probe { value, ending: Ending::by_hand(outcome) })])?;
    tell(told);
    Ok(())
}

pub(super) async fn undo(path: &Path, value: Option<&str>) -> Result<()> {
    let mut log = Log::open(path, Access::Step).await?;
    let value = value.map(|value| canonical(&log, value).unwrap_or_else(|| value.into()));
    let Some(told) = log.undo(value.as_deref())? else {
        refuse!("the log has no such outcome to take back")
    };
    tell(told);
    Ok(())
}

pub(super) async fn status(path: &Path, output: &Output, server: &ServerArgs) -> Result<()> {
    let log = Log::open(path, Access::Read).await?;
    let position = Planner::new(server).await?.position(&log.search, &log.history).await?;
    report::print(&Standing { log: &log, position }, output)
}
