//! Runs the command on what the RPC asks for, and refills each slot as its probe ends.

use std::time::Duration;

use anyhow::Result;
use futures_util::future::{LocalBoxFuture, OptionFuture};
use futures_util::stream::FuturesUnordered;
use futures_util::{FutureExt, StreamExt};
use tokio::time::{Instant, sleep_until, timeout_at};

use super::meaning;
use super::probe::{Task, Tester};
use super::slots::Slots;
use crate::cli::failure::Interrupted;
use crate::cli::search::args::Pauses;
use crate::cli::search::client::{Client, is_searching, unwanted};
use crate::cli::search::ending::Ending;
use crate::cli::search::log::{Event, Log};
use crate::cli::search::report::Progress;
use crate::v1::SearchResponse;

/// After a probe ends, how long to wait for others before its slot is refilled. Probes that take
/// equally long then share one plan, which is better than several made one by one. The price is
/// this much idle time for each probe that ends alone.
const SETTLE: Duration = Duration::from_millis(150);

type Ended = (Task, Result<Option<Ending>>);

struct Workers<'a> {
    log: &'a mut Log,
    tester: &'a Tester,
    slots: Slots,
    running: FuturesUnordered<LocalBoxFuture<'a, Ended>>,
    progress: Progress,
}

/// Gives the last answer. After any error the probes that still run are ended, and have no outcome.
pub(super) async fn search(
    log: &mut Log,
    client: &mut Client,
    tester: &Tester,
    pauses: Pauses,
) -> Result<SearchResponse> {
    // What `next` handed out is not running here.
    let handed_out = log.history.pending.iter();
    let withdrawals: Vec<_> =
        handed_out.map(|it| Event::Abandon { value: it.value.clone() }).collect();
    log.record(withdrawals)?;

    let mut workers = Workers {
        slots: Slots::new(log.question.settings.jobs(), pauses),
        running: FuturesUnordered::new(),
        progress: Progress::new(log),
        log,
        tester,
    };
    let answer = workers.work(client).await;
    workers.slots.stop_all();
    while let Some(ended) = workers.running.next().await {
        // Only an error leaves probes running, and that is the one to tell.
        workers.take(ended).ok();
    }
    answer
}

impl Workers<'_> {
    async fn work(&mut self, client: &mut Client) -> Result<SearchResponse> {
        let mut failures = None;
        loop {
            let asking = client.answer(self.log, &self.log.history.pending, self.slots.wake());
            let answer = self.tester.interrupt.run_until_cancelled(asking).await;
            let answer = answer.ok_or(Interrupted)??;
            self.progress.tell_answer(self.log, &answer);
            // Only the answer tells whether a number was past the limit.
            if failures.replace(answer.failures()).is_some_and(|before| before < answer.failures())
            {
                self.slots.cool_down();
            }
            if is_searching(&answer) {
                self.slots.stop(&unwanted(&answer));
                self.start(&answer.next)?;
            } else if self.running.is_empty() {
                return Ok(answer);
            } else {
                self.slots.stop_all();
            }
            self.wait().await?;
        }
    }

    fn start(&mut self, values: &[String]) -> Result<()> {
        let tasks = self.slots.assign(&self.log.question, values);
        if tasks.is_empty() {
            return Ok(());
        }
        let values = &values[..tasks.len()];
        self.progress.tell_start(self.log, values);
        self.log.record(values.iter().map(|value| Event::Begin { value: value.clone() }))?;
        let tester = self.tester;
        for task in tasks {
            let test = async move {
                let ending = tester.test(&task).await;
                (task, ending)
            };
            self.running.push(test.boxed_local());
        }
        Ok(())
    }

    /// Waits until a probe or a pause has ended.
    async fn wait(&mut self) -> Result<()> {
        let wake = OptionFuture::from(self.slots.next_wake().map(sleep_until));
        let first = tokio::select! {
            Some(ended) = self.running.next() => ended,
            Some(()) = wake => return Ok(()),
            () = self.tester.interrupt.cancelled() => return Err(Interrupted.into()),
        };
        self.take(first)?;
        let deadline = Instant::now() + SETTLE;
        while let Ok(Some(ended)) = timeout_at(deadline, self.running.next()).await {
            self.take(ended)?;
        }
        Ok(())
    }

    fn take(&mut self, (task, tested): Ended) -> Result<()> {
        let tested =
            tested.and_then(|it| it.map(|it| meaning::beside_bad_end(self.log, it)).transpose());
        let ending = tested.as_ref().ok().and_then(Option::as_ref);
        let released = self.slots.release(&task, ending);
        let recorded = self.log.conclude(&task.value, ending.cloned());
        if tested?.is_none() {
            self.progress.note_stopped(&task.label);
        }
        recorded.and(released)
    }
}
