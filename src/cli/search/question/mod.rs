//! What a search asks: its settings, checked and written as a request that has no probes yet.

mod commits;
mod names;
mod refusal;
mod request;

use std::collections::{BTreeSet, HashSet};

use anyhow::Result;

pub(super) use self::commits::Commits;
pub(super) use self::refusal::Contradiction;
use super::ending::{Ending, Verdict};
use super::metric::{Gauge, Number, parse_unit};
use super::settings::{List, Settings};
use crate::cli::failure::{BadInput, refuse};
use crate::formats::amount::Amount;
use crate::formats::quantity::Quantity;
use crate::search::{Search, Steps};
use crate::v1::search_request::Candidates;
use crate::v1::{self, SearchRequest, SearchResponse};
use crate::wire::limits;
use crate::wire::search::{answer_here, prepare};

/// The most numbers that one probe may give.
const MOST_NUMBERS: usize = 1_000;

pub(super) struct Question {
    pub settings: Settings,
    pub gauge: Gauge,
    /// Only `bisect` has these.
    pub commits: Option<Commits>,
    /// The results that flags give, in their usual spelling and the candidates' order.
    pub known: Vec<(String, Verdict)>,
    /// Only a range has this. It knows the spellings of a number.
    range: Option<Search>,
    /// The list as requests have it, if some of its values are too long for them.
    renamed: Option<List>,
    /// With a shift and no unit from the flags, the first number. The others must be of its kind.
    first_number: Option<Number>,
    /// A long list is left out of it.
    request: SearchRequest,
}

impl Question {
    /// For settings that are new, and not from a log.
    pub(super) fn checked(settings: Settings) -> Result<Self> {
        let question = Self::new(settings)?;
        question.check(true)?;
        Ok(question)
    }

    /// Makes only the checks that are quick, however many candidates there are.
    pub(super) fn new(settings: Settings) -> Result<Self> {
        settings.check()?;
        let unit = settings.metric_unit.as_deref().map(parse_unit).transpose();
        let unit = unit.map_err(|fault| BadInput(format!("--metric-unit {fault}")))?;
        let gauge = Gauge::new(settings.metric.as_ref(), unit.as_ref(), settings.limit())?;
        let commits = Commits::of(&settings)?;
        let renamed = names::sendable_list(&settings.list);
        let list = renamed.as_ref().unwrap_or(&settings.list);
        let request = request::build(&settings, list, commits.as_ref());
        let mut question = Self {
            settings,
            gauge,
            commits,
            known: Vec::new(),
            range: None,
            renamed,
            first_number: None,
            request,
        };
        if question.settings.from.is_some() {
            let range =
                prepare(&question.request).map_err(|refusal| question.reworded(refusal.into()))?;
            question.range = Some(range);
        }
        question.known = question.read_known()?;
        Ok(question)
    }

    /// The slower checks: of a list or a graph, and of the known results against each other. A long list
    /// is checked whole only if it `is_new`.
    pub(super) fn check(&self, is_new: bool) -> Result<()> {
        let mut request = self.request();
        match self.mentioned(&request) {
            Some(_) if is_new => {
                request.candidates =
                    Some(Candidates::List(request::whole_list(self.list_on_wire())));
            }
            Some(positions) => request.candidates = Some(self.part_of_list(&positions)),
            None => {}
        }
        let checked = if self.known.is_empty() {
            prepare(&request).map(drop)
        } else {
            answer_here(request).map(drop)
        };
        checked.map_err(|refusal| match self.reworded(refusal.into()).downcast::<Contradiction>() {
            Ok(Contradiction(story)) => {
                BadInput(format!("--known-pass contradicts --known-fail: {story}")).into()
            }
            Err(error) => error,
        })
    }

    fn read_known(&self) -> Result<Vec<(String, Verdict)>> {
        // A percentage picks the candidates, so the user cannot be expected to know them.
        let is_picked = matches!(self.settings.precision, Some(Amount::Percent(_)));
        let mut known = Vec::new();
        for (text, verdict) in self.settings.known() {
            match self.candidate(text) {
                Some(value) => known.push((value, verdict)),
                None if is_picked && text.parse::<Quantity>().is_ok() => {
                    known.push((text.clone(), verdict));
                }
                None => {
                    refuse!(
                        "--known-{} is {text}, which is not one of the candidates",
                        verdict.word()
                    )
                }
            }
        }
        known.sort_by_cached_key(|(value, _)| {
            let number = value.parse::<Quantity>().ok().map(|quantity| quantity.number);
            (self.settings.list.position(value), number, value.clone())
        });
        Ok(known)
    }

    /// The request, with the results that were given as its first probes. A long list is left out,
    /// for the caller to send [in part](Self::part_of_list).
    pub(super) fn request(&self) -> SearchRequest {
        let mut request = self.request.clone();
        request.measurement_unit = self.gauge.unit().to_string();
        let trusted = self.commits.iter().flat_map(|commits| &commits.trusted);
        for (value, verdict) in self.known.iter().chain(trusted) {
            request.probes.push(v1::Probe {
                value: self.on_wire(value),
                outcome: request::outcome(*verdict).into(),
                given: true,
                ..v1::Probe::default()
            });
        }
        request
    }

    fn list_on_wire(&self) -> &List {
        self.renamed.as_ref().unwrap_or(&self.settings.list)
    }

    /// The positions of the values that a request mentions, if the list is long enough to be sent in part.
    pub(super) fn mentioned(&self, request: &SearchRequest) -> Option<BTreeSet<usize>> {
        let list = self.list_on_wire();
        if !list.is_long() {
            return None;
        }
        let probed = request.probes.iter().map(|probe| &probe.value);
        let baseline = request.baseline.iter().map(|baseline| &baseline.value);
        Some(list.positions(probed.chain([&request.guess]).chain(baseline).map(String::as_str)))
    }

    pub(super) fn part_of_list(&self, positions: &BTreeSet<usize>) -> Candidates {
        Candidates::List(request::part_of_list(self.list_on_wire(), positions))
    }

    /// Puts the whole values in a response, where the request had shorter names.
    pub(super) fn restore_values(&self, response: &mut SearchResponse) {
        for name in names::values_of(response) {
            let value = match (&self.commits, &self.renamed) {
                (Some(commits), _) => commits.in_full(name),
                (_, Some(renamed)) => renamed.position(name).map(|at| &self.settings.list[at]),
                _ => None,
            };
            if let Some(value) = value {
                *name = value.into();
            }
        }
    }

    /// A shift has no limit to take a unit from. Unless a flag gives one, it is the first number's.
    pub(super) fn learn_unit(&mut self, first: &Number) {
        if self.settings.shift.is_none() || !self.gauge.unit().is_none() {
            return;
        }
        self.first_number = Some(first.clone());
        if let Ok(Quantity { unit, .. }) = first.to_string().parse()
            && !unit.is_none()
            && let Ok(gauge) = Gauge::new(self.settings.metric.as_ref(), Some(&unit), None)
        {
            self.gauge = gauge;
        }
    }

    /// A finished probe as the RPC takes it. `None` if it is of a kind that only earlier settings took.
    pub(super) fn probe(&self, value: &str, ending: &Ending) -> Option<v1::Probe> {
        Some(v1::Probe {
            value: self.on_wire(value),
            outcome: request::outcome(ending.outcome).into(),
            measurements: self.numbers(ending).ok()?,
            ..v1::Probe::default()
        })
    }

    /// The numbers of a probe in the search's unit, or why this search cannot use that probe.
    pub(super) fn numbers(&self, ending: &Ending) -> Result<Vec<f64>> {
        if ending.outcome == Verdict::Pass && self.settings.shift.is_some() {
            refuse!("with --shift, a probe that ran must give its numbers");
        }
        if ending.outcome == Verdict::Measured && !self.settings.takes_numbers() {
            refuse!("numbers are outcomes only with --at-most, --at-least or --shift");
        }
        if ending.measurements.len() > MOST_NUMBERS {
            refuse!("a probe may give at most {MOST_NUMBERS} numbers");
        }
        if let Some(first) = &self.first_number
            && let Some(odd) = ending.measurements.iter().find(|it| it.is_bare() != first.is_bare())
        {
            refuse!(
                "only one of {first} and {odd} has a unit; give the other's with --metric-unit"
            );
        }
        let numbers = ending.measurements.iter().map(|number| self.gauge.value(number));
        Ok(numbers.collect::<Result<_>>().map_err(|fault| BadInput(format!("{fault:#}")))?)
    }

    /// How many probes a request may have running, if so many are wanted.
    pub(super) fn parallel(wanted: usize) -> i32 {
        wanted.clamp(1, limits::SEARCH_PARALLEL as usize) as i32
    }

    /// An error of the RPC, with flags in place of its fields.
    pub(super) fn reworded(&self, status: tonic::Status) -> anyhow::Error {
        refusal::reworded(status, &self.settings)
    }

    /// A value as a request spells it.
    pub(super) fn on_wire(&self, value: &str) -> String {
        request::on_wire(value, self.commits.as_ref())
    }

    /// A value as people are shown it.
    pub(super) fn label<'a>(&self, value: &'a str) -> &'a str {
        self.commits.as_ref().map_or(value, |commits| commits.label(value))
    }

    pub(super) fn range(&self) -> Option<Steps> {
        self.range.as_ref()?.range()
    }

    /// The usual spelling of what a user typed, if that is a candidate.
    pub(super) fn candidate(&self, text: &str) -> Option<String> {
        match (&self.range, &self.commits) {
            (Some(range), _) => range.candidate(text),
            (_, Some(commits)) => commits.candidate(text),
            _ => self.settings.list.position(text).map(|_| text.trim().into()),
        }
    }

    /// Those of the values in a log that are candidates now.
    pub(super) fn candidates_among<'a>(&self, logged: &'a [String]) -> Vec<&'a String> {
        let list = &self.settings.list;
        let positions = list.positions(logged.iter().map(String::as_str));
        let listed: HashSet<&str> = positions.iter().map(|&position| &list[position]).collect();
        let is_candidate = |value: &&String| match &self.commits {
            Some(commits) => commits.holds(value),
            None => listed.contains(value.as_str()) || self.respelt(value).is_some(),
        };
        logged.iter().filter(is_candidate).collect()
    }

    /// Whether a value in the log, perhaps from earlier settings, is this candidate.
    pub(super) fn means(&self, logged: &str, candidate: &str) -> bool {
        logged == candidate || self.respelt(logged).is_some_and(|value| value == candidate)
    }

    /// The candidate of a range that a value in the log stands for.
    fn respelt(&self, logged: &str) -> Option<String> {
        // The log spells out every unit, so a bare number is from a range that had none.
        let is_bare = !logged.ends_with(char::is_alphabetic);
        let candidate = self.range.as_ref()?.candidate(logged)?;
        if is_bare && candidate.ends_with(char::is_alphabetic) {
            return None;
        }
        Some(candidate)
    }
}
