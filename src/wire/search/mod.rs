//! The `Search` RPC: a whole search, in its caller's own values.

mod readings;
mod request;
mod response;

use super::{Answer, Job, Reason, Refusal, check, limits};
use crate::search::{Candidates, Error, ErrorKind, Outcome, Probe, Question, Search};
use crate::solver::pace::Pace;
use crate::v1;

pub(crate) fn search(
    mut request: v1::SearchRequest,
) -> Result<Job<impl Answer<v1::SearchResponse>>, Refusal> {
    let measurement_unit = readings::convert(&mut request)?;
    let probes = request::probes(std::mem::take(&mut request.probes))?;
    let question = request::question(request)?;
    check_size(&question, &probes)?;
    let demand = question.demand(probes.len());
    let work = async move {
        let search = Search::new(question)?;
        let answer = search.paced_answer(&probes, &mut Pace::default()).await?;
        Ok(v1::SearchResponse { measurement_unit, ..response::response(answer) })
    };
    Ok(Job { demand, work })
}

/// The same answer on this thread, for a caller in this process. No limit on its size guards a server here.
#[cfg(feature = "cli")]
pub(crate) fn answer_here(mut request: v1::SearchRequest) -> Result<v1::SearchResponse, Refusal> {
    let probes = request::probes(std::mem::take(&mut request.probes))?;
    let search = Search::new(request::question(request)?)?;
    Ok(response::response(search.answer(&probes)?))
}

/// Checks a request's settings alone.
#[cfg(feature = "cli")]
pub(crate) fn prepare(request: &v1::SearchRequest) -> Result<Search, Refusal> {
    Ok(Search::new(request::question(request.clone())?)?)
}

/// The limits that depend on the kind of search. The others were checked before decoding.
fn check_size(question: &Question, probes: &[Probe]) -> Result<(), Refusal> {
    let (limit, scope) = match question {
        Question { candidates: Candidates::Graph { .. }, .. } => {
            (limits::FITTED_PROBES, " for a graph")
        }
        Question { shift: Some(_), .. } => (limits::FITTED_PROBES, " for a shift"),
        _ => (limits::SEARCH_PROBES, ""),
    };
    check::entries("probes", probes.len(), limit, scope)?;
    let running = probes.iter().filter(|probe| probe.outcome == Outcome::Running).count();
    let fact = format_args!("has {running} that are running");
    check::within(running as u128, limits::RUNNING_PROBES, "", "probes", fact)
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        let reason = match error.kind {
            ErrorKind::Missing => Reason::MissingField,
            ErrorKind::Invalid => Reason::InvalidValue,
            ErrorKind::Conflict => Reason::ConflictingFields,
            ErrorKind::TooLarge => Reason::LimitExceeded,
            ErrorKind::Contradiction => Reason::ContradictoryHistory,
        };
        Self::worded(reason, error.message, error.fields)
    }
}
