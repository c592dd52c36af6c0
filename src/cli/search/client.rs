//! Puts a log's question and probes to `EggDrop.Search`, in this process or on a server.

use std::collections::HashSet;

use anyhow::{Result, bail};

use super::ending::Verdict;
use super::log::{Event, History, Log, Pending, Probe};
use super::question::{Contradiction, Question};
use crate::cli::backend::{Backend, ServerArgs};
use crate::cli::failure::BadInput;
use crate::v1::egg_drop_client::EggDropClient;
use crate::v1::{self, ProbeOutcome, SearchRequest, SearchResponse, SearchStatus};
use crate::wire::search::answer_here;

/// The most that the RPC takes for `setup_cost`.
const MOST_SETUP_COST: f64 = 1e6;

pub(super) enum Client {
    /// The RPC's own handler, with none of a server's limits on a request's size.
    Here,
    Remote(EggDropClient<Backend>),
}

pub(super) struct Answer {
    pub response: SearchResponse,
    /// The `order` of each probe whose number is past the limit.
    past_limit: HashSet<usize>,
}

/// What someone should test who tests all of it before they ask again.
pub(super) struct Round {
    pub answer: Answer,
    /// Those that were handed out and are still wanted, or else new ones. None once the search has ended.
    pub values: Vec<String>,
    pub is_new: bool,
    /// Those that were handed out and are no longer wanted.
    pub withdrawn: Vec<String>,
}

impl Answer {
    pub(super) fn is_searching(&self) -> bool {
        self.response.status() == SearchStatus::Searching
    }

    pub(super) fn is_past_limit(&self, probe: &Probe) -> bool {
        self.past_limit.contains(&probe.order)
    }

    pub(super) fn is_failure(&self, probe: &Probe) -> bool {
        probe.ending.outcome == Verdict::Fail || self.is_past_limit(probe)
    }

    /// The running probes that can tell nothing more, or whose failure cannot be afforded.
    pub(super) fn unwanted(&self) -> Vec<&str> {
        let SearchResponse { obsolete, unaffordable, .. } = &self.response;
        let others = unaffordable.iter().filter(|value| !obsolete.contains(value));
        obsolete.iter().chain(others).map(String::as_str).collect()
    }
}

impl Round {
    pub(super) fn withdrawals(&self) -> impl Iterator<Item = Event> {
        self.withdrawn.iter().map(|value| Event::Abandon { value: value.clone() })
    }
}

impl Client {
    pub(super) async fn new(server: &ServerArgs) -> Result<Self> {
        Ok(match server.url() {
            None => Self::Here,
            Some(_) => Self::Remote(EggDropClient::new(server.backend().await?)),
        })
    }

    /// Where the search stands, if all that is pending is running and `parallel` probes may run at once.
    pub(super) async fn answer(&mut self, log: &Log, parallel: usize) -> Result<Answer> {
        self.ask(log, &log.history.pending, |request| {
            request.parallel = Question::parallel(parallel)
        })
        .await
    }

    /// The same for `count` more probes, beside every value that was handed out and may still be tested.
    pub(super) async fn answer_for_more(&mut self, log: &Log, count: usize) -> Result<Answer> {
        let out: Vec<_> = log.history.handed_out().cloned().collect();
        self.ask(log, &out, |request| request.parallel = Question::parallel(out.len() + count))
            .await
    }

    pub(super) async fn round(&mut self, log: &Log) -> Result<Round> {
        // An undo may bring back a value from earlier settings.
        let values: Vec<_> = log.history.pending.iter().map(|it| it.value.clone()).collect();
        let candidates = log.question.candidates_among(&values);
        let (mut wanted, mut withdrawn): (Vec<Pending>, Vec<Pending>) =
            log.history.pending.iter().cloned().partition(|it| candidates.contains(&&it.value));
        let answer = loop {
            let answer = self.ask(log, &wanted, |_| {}).await?;
            let before = wanted.len();
            for value in answer.unwanted() {
                if let Some(index) = wanted.iter().rposition(|pending| pending.value == value) {
                    withdrawn.push(wanted.remove(index));
                }
            }
            if wanted.len() == before {
                break answer;
            }
        };
        let is_new = wanted.is_empty();
        let values = if !answer.is_searching() {
            Vec::new()
        } else if is_new {
            answer.response.next.clone()
        } else {
            wanted.into_iter().map(|pending| pending.value).collect()
        };
        let withdrawn = withdrawn.into_iter().map(|pending| pending.value).collect();
        Ok(Round { answer, values, is_new, withdrawn })
    }

    /// The search as an SVG picture.
    pub(super) async fn plot(&mut self, log: &Log) -> Result<String> {
        Ok(self.ask(log, &[], |request| request.include_svg = true).await?.response.svg)
    }

    async fn ask(
        &mut self,
        log: &Log,
        running: &[Pending],
        adjust: impl FnOnce(&mut SearchRequest),
    ) -> Result<Answer> {
        let Log { question, history, .. } = log;
        let mut request = question.request();
        let given = request.probes.len();
        let (orders, probes): (Vec<_>, Vec<_>) = probes(log, running).into_iter().unzip();
        request.probes.extend(probes);
        request.setup_cost = request
            .setup_cost
            .or_else(|| question.settings.setup.as_ref().and_then(|_| clocked_setup_cost(history)));
        adjust(&mut request);

        let mut response = self.call_until_named(question, request).await?;
        question.restore_values(&mut response);
        let order = |&index: &i32| orders.get((index as usize).checked_sub(given)?).copied();
        let past_limit = response.past_limit.iter().filter_map(order).collect();
        let answer = Answer { response, past_limit };
        if answer.is_searching() && answer.response.next.is_empty() && running.is_empty() {
            bail!("the search has not ended, but the server names no value to test");
        }
        Ok(answer)
    }

    /// A long list is sent in part, so the response may need values that the request lacked.
    async fn call_until_named(
        &mut self,
        question: &Question,
        mut request: SearchRequest,
    ) -> Result<SearchResponse> {
        let Some(mut positions) = question.mentioned(&request) else {
            return self.call(question, request).await;
        };
        loop {
            request.candidates = Some(question.part_of_list(&positions));
            let response = self.call(question, request.clone()).await?;
            if response.unnamed.is_empty() {
                return Ok(response);
            }
            let before = positions.len();
            let unnamed = response.unnamed.iter().map(|&position| position as usize);
            positions.extend(unnamed.filter(|&position| position < question.settings.list.len()));
            if positions.len() == before {
                bail!("the server asks for values that it was given, or that the list lacks");
            }
        }
    }

    async fn call(
        &mut self,
        question: &Question,
        request: SearchRequest,
    ) -> Result<SearchResponse> {
        let reply = match self {
            // On another thread, so that Ctrl-C need not wait for it.
            Self::Here => {
                tokio::task::spawn_blocking(|| answer_here(request)).await?.map_err(Into::into)
            }
            Self::Remote(client) => client.search(request).await.map(tonic::Response::into_inner),
        };
        reply.map_err(|status| advised(question, status))
    }
}

fn advised(question: &Question, status: tonic::Status) -> anyhow::Error {
    match question.reworded(status).downcast::<Contradiction>() {
        Ok(contradiction) => BadInput(contradiction.advice(question.settings.program())).into(),
        Err(error) => error,
    }
}

/// The finished and the running probes, each with its `order`, and sorted by that. Lost ones are left out:
/// the RPC gives up after many, and an outage that is over must not end a search.
fn probes(log: &Log, running: &[Pending]) -> Vec<(usize, v1::Probe)> {
    let Log { question, history, .. } = log;
    let finished = history
        .probes
        .iter()
        .filter(|probe| probe.ending.outcome != Verdict::Lost)
        .filter_map(|probe| Some((probe.order, question.probe(&probe.value, &probe.ending)?)));
    let running = running.iter().map(|pending| {
        let value = question.on_wire(&pending.value);
        let outcome = ProbeOutcome::Running.into();
        (pending.order, v1::Probe { value, outcome, ..v1::Probe::default() })
    });
    let mut probes: Vec<_> = finished.chain(running).collect();
    probes.sort_by_key(|&(order, _)| order);
    for (order, probe) in &mut probes {
        probe.carried_over = *order < history.settings_since;
    }
    probes
}

/// The mean time of a setup over the mean time of a probe, once there has been one of each.
fn clocked_setup_cost(history: &History) -> Option<f64> {
    let mean = |millis: fn(&Probe) -> Option<u64>| {
        let times: Vec<_> = history.probes.iter().filter_map(millis).collect();
        if times.is_empty() {
            return None;
        }
        Some(times.iter().map(|&time| time as f64).sum::<f64>() / times.len() as f64)
    };
    let setup = mean(|probe| probe.ending.setup_millis)?;
    let probe = mean(|probe| probe.ending.millis)?;
    Some((setup / probe.max(1.0)).min(MOST_SETUP_COST))
}
