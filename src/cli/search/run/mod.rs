//! A whole search: plans a round, tests it, and repeats.

mod probe;
mod prompt;

use std::io::{IsTerminal, stdin};

use anyhow::{Context, Result};
use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use tokio_util::sync::CancellationToken;

use super::Verdict;
use super::args::{RunArgs, Unfinished};
use super::log::{Access, Ending, Event, Log, Probe};
use super::plan::{Planner, Search};
use super::report::{self, Standing};
use crate::cli::failure::{Interrupted, refuse};
use crate::cli::output::tell;
use crate::cli::signals::cancel_on_signal;
use crate::words::counted;

struct Run {
    log: Log,
    /// Cancelled by a signal.
    stop: CancellationToken,
}

pub(super) async fn search(args: RunArgs) -> Result<()> {
    if args.settings.command.is_empty()
        && args.settings.values_file.as_ref().is_some_and(|path| path == "-")
    {
        refuse!(
            "--values-file - needs a command, since your answers would come from standard input too"
        );
    }
    let search = Search::new(args.settings.with_values_read()?)?;
    let mut planner = Planner::new(&args.server).await?;
    let stop = cancel_on_signal()?;
    let log = match &args.log {
        None => Log::in_memory(search),
        Some(path) => {
            let mut log = Log::open_or_start(path, Access::Run, Some(&search.settings)).await?;
            log.adopt(search, args.change_settings)?;
            if let probes @ 1.. = log.history.probes.len() {
                tell(format_args!(
                    "Resuming from {}, which holds {}.",
                    path.display(),
                    counted(probes, "finished probe")
                ));
            }
            log
        }
    };
    let mut run = Run { log, stop };
    run.settle_unfinished(args.unfinished).await?;

    let mut last_round: Option<String> = None;
    loop {
        let planning =
            run.stop.run_until_cancelled(planner.position(&run.log.search, &run.log.history));
        let standing = Standing { log: &run.log, position: planning.await.ok_or(Interrupted)?? };
        let values = run.log.round(&standing.position.next);
        match last_round {
            Some(outcome) => tell(format_args!("  {outcome}; {}.", standing.doubt())),
            None if !values.is_empty() => tell(standing.opening()),
            None => {}
        }
        if values.is_empty() {
            return report::print(&standing, &args.output);
        }
        let is_by_hand = run.log.search.settings.command.is_empty();
        last_round =
            Some(if is_by_hand { run.ask(&values).await? } else { run.probe(&values).await? });
    }
}

impl Run {
    /// A probe that never ended may have taken the machine down, so it is never rerun silently.
    async fn settle_unfinished(&mut self, choice: Option<Unfinished>) -> Result<()> {
        while let Some(begun) = self.log.history.pending.iter().find(|pending| pending.has_begun) {
            let value = begun.value.clone();
            let story = format!(
                "The probe of {value} began and never ended, and may have taken the machine down"
            );
            let verdict = match choice {
                Some(choice) => choice.verdict(),
                None if stdin().is_terminal() || self.log.search.settings.command.is_empty() => {
                    prompt::unfinished(&story, &self.stop).await?
                }
                None => refuse!("{story}; run again with --unfinished fail, pass, skip or retry"),
            };
            self.conclude(&value, verdict.map(Ending::by_hand))?;
        }
        Ok(())
    }

    fn announce(&self, values: &[String]) {
        let first = self.log.history.probes.len() + 1;
        match values {
            [value] => tell(format_args!("Probe {first}: {value}")),
            _ => tell(format_args!(
                "Probes {first} to {}: {}",
                first + values.len() - 1,
                values.join(", ")
            )),
        }
    }

    /// Asks the user about each value, and says how the last went.
    async fn ask(&mut self, values: &[String]) -> Result<String> {
        self.announce(values);
        let mut outcomes = Vec::new();
        for value in values {
            self.log.record([Event::Begin { value: value.clone() }])?;
            let answer = prompt::verdict(value, &self.stop).await;
            let ending = answer.as_ref().ok().copied().flatten().map(Ending::by_hand);
            self.conclude(value, ending)?;
            let Some(verdict) = answer? else {
                let told =
                    self.log.undo(None)?.unwrap_or_else(|| "There is nothing to take back.".into());
                return Ok(told.trim_end_matches('.').into());
            };
            outcomes.push(describe(value, &Ending::by_hand(verdict)));
        }
        Ok(outcomes.join(", "))
    }

    /// Runs the command on all the values at once, and says how they went. After any error the other
    /// probes are ended, and have no outcome.
    async fn probe(&mut self, values: &[String]) -> Result<String> {
        self.announce(values);
        self.log.record(values.iter().map(|value| Event::Begin { value: value.clone() }))?;
        let (settings, stop) = (self.log.search.settings.clone(), self.stop.child_token());
        let run = async |(slot, value)| (slot, probe::run(&settings, value, slot, &stop).await);
        let mut running: FuturesUnordered<_> =
            values.iter().map(String::as_str).enumerate().map(run).collect();
        let (mut outcomes, mut first_error) = (vec![String::new(); values.len()], None);
        while let Some((slot, ended)) = running.next().await {
            let recorded = self.conclude(&values[slot], ended.as_ref().ok().copied());
            match ended.and_then(|ending| recorded.map(|()| ending)) {
                Ok(ending) => outcomes[slot] = describe(&values[slot], &ending),
                Err(error) => {
                    first_error.get_or_insert(error);
                    stop.cancel();
                }
            }
        }
        first_error.map_or(Ok(outcomes.join(", ")), Err)
    }

    /// Ends a probe that has begun, with an outcome or with none.
    fn conclude(&mut self, value: &str, ending: Option<Ending>) -> Result<()> {
        let Some(ending) = ending else {
            return self.log.record([Event::Abandon { value: value.into() }]);
        };
        let recorded = self.log.record([Event::End(Probe { value: value.into(), ending })]);
        recorded.with_context(|| format!("{}, but that is not recorded", describe(value, &ending)))
    }
}

fn describe(value: &str, ending: &Ending) -> String {
    match ending.outcome {
        Verdict::Pass => format!("{value} passed"),
        Verdict::Fail => format!("{value} failed ({})", ending.how()),
        Verdict::Skip => format!("{value} was skipped"),
    }
}
