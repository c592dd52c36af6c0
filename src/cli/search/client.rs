//! Puts a log's question and probes to `EggDrop.Search`, in this process or on a server.
//!
//! A response from here has whole values, and its `past_limit` holds the `order` of those probes, ascending.

use anyhow::{Context, Result, bail};
use tonic::Code;

use super::ending::{Ending, Verdict};
use super::log::{Event, Log, Pending};
use super::question::{Question, reworded};
use crate::cli::backend::{Backend, ServerArgs};
use crate::v1::egg_drop_client::EggDropClient;
use crate::v1::search_request::Candidates;
use crate::v1::{self, ProbeOutcome, SearchRequest, SearchResponse, SearchStatus};
use crate::wire::limits;
use crate::wire::search::answer_here;

/// The most that the RPC takes for `setup_cost`.
const MOST_SETUP_COST: f64 = 1e6;

pub(super) enum Client {
    /// The RPC's own handler, with none of a server's limits on a request's size.
    Here,
    Remote(EggDropClient<Backend>),
}

pub(super) fn is_searching(response: &SearchResponse) -> bool {
    response.status() == SearchStatus::Searching
}

pub(super) fn ends_are_alike(response: &SearchResponse) -> bool {
    use SearchStatus::{AllFailed, AllPassed, NoShift};
    matches!(response.status(), AllPassed | AllFailed | NoShift)
}

/// The running probes that can tell nothing more, or whose failure cannot be afforded.
pub(super) fn unwanted(response: &SearchResponse) -> Vec<&str> {
    let SearchResponse { obsolete, unaffordable, .. } = response;
    let others = unaffordable.iter().filter(|value| !obsolete.contains(value));
    obsolete.iter().chain(others).map(String::as_str).collect()
}

impl Client {
    pub(super) async fn new(server: &ServerArgs) -> Result<Self> {
        Ok(match server.url() {
            None => Self::Here,
            Some(_) => Self::Remote(EggDropClient::new(server.backend().await?)),
        })
    }

    /// Where the search stands, if these are `running` and `parallel` probes may run at once.
    pub(super) async fn answer(
        &mut self,
        log: &Log,
        running: &[Pending],
        parallel: usize,
    ) -> Result<SearchResponse> {
        let parallel = parallel.clamp(1, limits::SEARCH_PARALLEL as usize) as i32;
        self.ask(log, running, SearchRequest { parallel, ..log.question.request() }).await
    }

    /// The search as an SVG picture.
    pub(super) async fn plot(&mut self, log: &Log) -> Result<String> {
        let request = SearchRequest { include_svg: true, ..log.question.request() };
        Ok(self.ask(log, &[], request).await?.svg)
    }

    /// Hands out a round, for someone who tests all of it before they ask again. Its `next` has the values
    /// that are out and still wanted, or else new ones. Those that are no longer wanted come with it.
    pub(super) async fn round(&mut self, log: &mut Log) -> Result<(SearchResponse, Vec<String>)> {
        // An undo may bring back a value from earlier settings.
        let is_candidate = |it: &Pending| log.question.values.logged(&it.value).is_some();
        let (mut wanted, mut withdrawn): (Vec<_>, Vec<_>) =
            log.history.pending.iter().cloned().partition(is_candidate);
        let mut response = loop {
            let response = self.answer(log, &wanted, log.question.settings.jobs()).await?;
            let before = wanted.len();
            for value in unwanted(&response) {
                if let Some(index) = wanted.iter().rposition(|pending| pending.value == value) {
                    withdrawn.push(wanted.remove(index));
                }
            }
            if wanted.len() == before {
                break response;
            }
        };
        let mut events: Vec<_> =
            withdrawn.iter().map(|it| Event::Abandon { value: it.value.clone() }).collect();
        if !is_searching(&response) {
            response.next.clear();
        } else if wanted.is_empty() {
            events.extend(response.next.iter().map(|value| Event::Ask { value: value.clone() }));
        } else {
            response.next = wanted.into_iter().map(|pending| pending.value).collect();
        }
        log.record(events)?;
        Ok((response, withdrawn.into_iter().map(|pending| pending.value).collect()))
    }

    async fn ask(
        &mut self,
        log: &Log,
        running: &[Pending],
        mut request: SearchRequest,
    ) -> Result<SearchResponse> {
        let Log { question, history, .. } = log;
        let given = request.probes.len();
        let (orders, probes): (Vec<_>, Vec<_>) = probes(log, running).into_iter().unzip();
        request.probes.extend(probes);
        if question.settings.setup.is_some() {
            request.setup_cost = request.setup_cost.or_else(|| clocked_setup_cost(&history.probes));
        }
        let mut response = self.call_until_named(log, request).await?;
        question.values.restore(&mut response);
        let order = |&index: &i32| Some(*orders.get((index as usize).checked_sub(given)?)? as i32);
        response.past_limit = response.past_limit.iter().filter_map(order).collect();
        response.past_limit.sort_unstable();
        if is_searching(&response) && response.next.is_empty() && running.is_empty() {
            bail!("the search has not ended, but the server names no value to test");
        }
        Ok(response)
    }

    /// A long list is sent in part, so the response may need values that the request lacked.
    async fn call_until_named(
        &mut self,
        log: &Log,
        request: SearchRequest,
    ) -> Result<SearchResponse> {
        let Log { question, history, .. } = log;
        let is_old =
            !history.probes.is_empty() && history.probes.iter().all(|probe| probe.migrated);
        let mut part = question.values.mentioned(&request);
        loop {
            let mut candidates = Some(question.values.on_wire(part.as_ref()));
            // Version 0.1 did not test these, and a search that it finished stays finished.
            if is_old && let Some(Candidates::Graph(graph)) = &mut candidates {
                graph.commits.iter_mut().for_each(|commit| commit.outside_parents.clear());
            }
            let response =
                self.call(question, SearchRequest { candidates, ..request.clone() }).await?;
            let Some(part) = part.as_mut().filter(|_| !response.unnamed.is_empty()) else {
                return Ok(response);
            };
            if response.unnamed.iter().all(|position| part.contains(position)) {
                bail!("the server asks for values that it was given, or that the list lacks");
            }
            part.extend(response.unnamed);
        }
    }

    async fn call(
        &mut self,
        question: &Question,
        request: SearchRequest,
    ) -> Result<SearchResponse> {
        let mut refused = None;
        if let Self::Remote(client) = self {
            match client.search(request.clone()).await {
                Ok(response) => return Ok(response.into_inner()),
                Err(status) if is_declined(status.code()) => refused = Some(status),
                Err(status) => return Err(status.into()),
            }
        }
        // A fault that a server found is found here too, with its fields apart from its words.
        // This runs on another thread, so that Ctrl-C need not wait for it.
        let here = tokio::task::spawn_blocking(|| answer_here(request)).await?;
        let response = here.map_err(|refusal| reworded(&refusal, &question.settings))?;
        let Some(status) = refused else { return Ok(response) };
        Err(anyhow::anyhow!("{}", status.message()))
            .context("the server is too old or too small for this search, so leave out --server")
    }
}

fn is_declined(code: Code) -> bool {
    use Code::{InvalidArgument, OutOfRange, ResourceExhausted, Unimplemented};
    matches!(code, InvalidArgument | OutOfRange | ResourceExhausted | Unimplemented)
}

/// The finished and the running probes, each with its `order`, and sorted by that. Lost ones are left out:
/// the RPC gives up after many, and an outage that is over must not end a search.
fn probes(log: &Log, running: &[Pending]) -> Vec<(usize, v1::Probe)> {
    let Log { question, history, .. } = log;
    let finished = history.probes.iter().filter(|probe| probe.outcome != Verdict::Lost);
    let finished = finished.filter_map(|probe| Some((probe.order, question.probe(probe)?)));
    let running = running.iter().map(|pending| {
        let value = question.values.wire_name(&pending.value);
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
fn clocked_setup_cost(probes: &[Ending]) -> Option<f64> {
    let mean = |millis: fn(&Ending) -> Option<u64>| {
        let times: Vec<_> = probes.iter().filter_map(millis).map(|time| time as f64).collect();
        (!times.is_empty()).then(|| times.iter().sum::<f64>() / times.len() as f64)
    };
    Some((mean(|it| it.setup_millis)? / mean(|it| it.millis)?.max(1.0)).min(MOST_SETUP_COST))
}
