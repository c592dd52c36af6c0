//! `eggladder search`: egg drop with a real test for the egg.

mod args;
mod candidates;
mod log;
mod probe;
mod prompt;
mod status;

use std::io::{IsTerminal, Write, stdin, stdout};

use anyhow::{Context, Result};
pub(super) use args::Args;
use candidates::Candidates;
use log::{Event, Log};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use status::Status;

use super::backend::Backend;
use super::failure::{Interrupted, refuse};
use super::output::tell;
use super::signals::StopSignals;
use crate::v1::egg_drop_client::EggDropClient;
use crate::v1::{self, Outcome};
use crate::words::counted;

/// How a probe went.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Verdict {
    Pass,
    Fail,
    Skip,
}

struct Search<'a> {
    args: &'a Args,
    candidates: Candidates,
    /// The results given by flags, and those of probes, by floor.
    known: Vec<(i64, Verdict)>,
    probes: Vec<(i64, Verdict)>,
    log: Option<Log>,
    client: EggDropClient<Backend>,
    signals: StopSignals,
}

pub(super) async fn run(args: Args) -> Result<()> {
    let candidates = match args.from.zip(args.to) {
        Some((from, to)) => Candidates::range(from, to, args.step)?,
        None => Candidates::list(&args.values)?,
    };
    let known = known_results(&args, &candidates)?;
    let client = EggDropClient::new(args.server.backend().await?);
    let mut search = Search {
        args: &args,
        candidates,
        known,
        probes: Vec::new(),
        log: None,
        client,
        signals: StopSignals::new()?,
    };
    search.resume().await?;

    let mut status = search.status().await?;
    if status.next.floor.is_some() {
        tell(format_args!("{}. This takes {}.", status.doubt(), status.guarantee(&args)));
    }
    while let Some(floor) = status.next.floor {
        let outcome = search.probe(floor).await?;
        status = search.status().await?;
        tell(format_args!("  {outcome}; {}.", status.doubt()));
    }
    Ok(writeln!(stdout(), "{}", if args.json { status.json() } else { status.result() })?)
}

fn known_results(args: &Args, candidates: &Candidates) -> Result<Vec<(i64, Verdict)>> {
    let mut known = Vec::new();
    let flags = [
        ("pass", &args.known_pass, Verdict::Pass),
        ("fail", &args.known_fail, Verdict::Fail),
        ("skip", &args.known_skip, Verdict::Skip),
    ];
    for (flag, values, verdict) in flags {
        for value in values {
            let Some(floor) = candidates.floor_of(value) else {
                refuse!("--known-{flag} is {value}, which is not one of the candidates")
            };
            known.push((floor, verdict));
        }
    }
    let highest_pass = args.known_pass.iter().max_by_key(|value| candidates.floor_of(value));
    let lowest_fail = args.known_fail.iter().min_by_key(|value| candidates.floor_of(value));
    if let Some((pass, fail)) = highest_pass
        .zip(lowest_fail)
        .filter(|(pass, fail)| candidates.floor_of(pass) >= candidates.floor_of(fail))
    {
        refuse!(
            "--known-pass {pass} contradicts --known-fail {fail}: every pass must come before every failure"
        );
    }
    known.sort_by_key(|&(floor, _)| floor);
    Ok(known)
}

impl Search<'_> {
    /// Takes up the log, if there is one.
    async fn resume(&mut self) -> Result<()> {
        let Some(path) = &self.args.log else { return Ok(()) };
        let (log, past) = Log::open(path, self.identity(), &self.candidates)?;
        (self.log, self.probes) = (Some(log), past.finished);
        if !self.probes.is_empty() {
            tell(format_args!(
                "Resuming from {}, which holds {}.",
                path.display(),
                counted(self.probes.len(), "finished probe")
            ));
        }
        let Some(floor) = past.unfinished else { return Ok(()) };
        let story = format!(
            "The probe of {} began and never ended, and may have taken the machine down",
            self.value(floor)?
        );
        let verdict = match self.args.unfinished {
            Some(choice) => choice.verdict(),
            None if stdin().is_terminal() || self.args.command.is_empty() => {
                prompt::unfinished(&story, &mut self.signals).await?
            }
            None => refuse!("{story}; run again with --unfinished fail, pass, skip or retry"),
        };
        self.conclude(floor, verdict)
    }

    /// What a log must agree on. These keys are part of the log's format.
    fn identity(&self) -> Value {
        let known = self.known.iter().map(
            |&(floor, outcome)| json!({"value": self.candidates.get(floor), "outcome": outcome}),
        );
        json!({
            "candidates": self.candidates.identity(),
            "maxFailures": self.args.max_failures,
            "passCost": self.args.pass_cost,
            "failureCost": self.args.failure_cost,
            "known": known.collect::<Value>(),
            "timeoutMillis": self.args.timeout.map(|timeout| timeout.0.as_millis() as u64),
            "command": self.args.command,
        })
    }

    async fn status(&mut self) -> Result<Status<'_>> {
        let observation = |&(floor, verdict): &(i64, Verdict)| {
            let outcome = match verdict {
                Verdict::Pass => Outcome::Survived,
                Verdict::Fail => Outcome::Broken,
                Verdict::Skip => Outcome::Skipped,
            };
            v1::Observation { floor, outcome: outcome.into() }
        };
        let request = v1::NextDropRequest {
            // Known failures were not this search's doing.
            eggs: self.args.max_failures.saturating_add(self.args.known_fail.len() as i32),
            floors: Some(self.candidates.len()),
            costs: Some(v1::Costs {
                survived: self.args.pass_cost,
                broken: self.args.failure_cost,
            }),
            history: self.known.iter().chain(&self.probes).map(observation).collect(),
        };
        let next = tokio::select! {
            biased;
            () = self.signals.next() => return Err(Interrupted.into()),
            next = self.client.next_drop(request) => next?.into_inner(),
        };
        Ok(Status { candidates: &self.candidates, next, probes: &self.probes })
    }

    /// Tests one candidate, and says how it went.
    async fn probe(&mut self, floor: i64) -> Result<String> {
        let value = self.value(floor)?;
        tell(format_args!("Probe {}: {value}", self.probes.len() + 1));
        self.record(Event::Begin, floor)?;
        let tested = if self.args.command.is_empty() {
            prompt::verdict(&value, &mut self.signals)
                .await
                .map(|verdict| (verdict, "by hand".into()))
        } else {
            probe::run(
                &self.args.command,
                &value,
                self.args.timeout.map(|timeout| timeout.0),
                &mut self.signals,
            )
            .await
        };
        self.conclude(floor, tested.as_ref().ok().map(|&(verdict, _)| verdict))?;
        Ok(match tested? {
            (Verdict::Pass, _) => format!("{value} passed"),
            (Verdict::Fail, how) => format!("{value} failed ({how})"),
            (Verdict::Skip, _) => format!("{value} was skipped"),
        })
    }

    /// Ends a probe that has begun, with an outcome or with none.
    fn conclude(&mut self, floor: i64, verdict: Option<Verdict>) -> Result<()> {
        self.probes.extend(verdict.map(|verdict| (floor, verdict)));
        self.record(verdict.map_or(Event::Abandon, |outcome| Event::End { outcome }), floor)
    }

    fn record(&mut self, event: Event, floor: i64) -> Result<()> {
        let value = self.value(floor)?;
        self.log.as_mut().map_or(Ok(()), |log| log.record(event, &value))
    }

    fn value(&self, floor: i64) -> Result<String> {
        self.candidates.get(floor).context("the server proposed a floor outside the building")
    }
}
