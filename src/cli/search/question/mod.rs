//! What a search asks: its settings, checked and written as a request that has no probes yet.

mod commits;
mod identity;
mod numbers;
mod refusal;
mod request;
mod values;

use anyhow::Result;

pub(super) use self::commits::Commits;
pub(super) use self::refusal::reworded;
pub(super) use self::values::Values;
use super::ending::{Ending, Verdict};
use super::metric::{Gauge, Number};
use super::settings::{Settings, refuse_thousands};
use crate::cli::failure::refuse;
use crate::formats::amount::Amount;
use crate::formats::quantity::Quantity;
use crate::v1::{self, SearchRequest};
use crate::wire::Reason;
use crate::wire::search::{answer_here, prepare};

pub(super) struct Question {
    pub settings: Settings,
    pub values: Values,
    pub gauge: Gauge,
    /// The results that flags give, in their usual spelling and the candidates' order.
    known: Vec<(String, Verdict)>,
    /// With a shift and no unit from the flags, the first number. The others must be of its kind.
    first_number: Option<Number>,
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
        let gauge = numbers::gauge(&settings)?;
        let values = Values::new(&settings)?;
        // Half of `5,000` is seldom a candidate, but the comma is what to mend.
        let known = known(&settings, &values)
            .or_else(|error| refuse_cut_numbers(&settings, &values).and(Err(error)))?;
        Ok(Self { settings, values, gauge, known, first_number: None })
    }

    /// The checks that only new settings need. A long list is checked whole only if it `is_new`.
    pub(super) fn check(&self, is_new: bool) -> Result<()> {
        let settings = &self.settings;
        refuse_cut_numbers(settings, &self.values)?;
        settings.list.iter().try_for_each(|value| settings.setup_for(value).map(drop))?;

        let mut request = self.request();
        let part = self.values.mentioned(&request).filter(|_| !is_new);
        request.candidates = Some(self.values.on_wire(part.as_ref()));
        let checked = match self.known[..] {
            [] => prepare(&request).map(drop),
            _ => answer_here(request).map(drop),
        };
        match checked {
            Err(refusal) if refusal.reason() == Reason::ContradictoryHistory => {
                refuse!("--known-pass contradicts --known-fail: {}", refusal.naming(str::to_owned))
            }
            checked => checked.map_err(|refusal| reworded(&refusal, settings)),
        }
    }

    /// The request, with the results that were given as its first probes. The caller adds the
    /// [candidates](Values::on_wire).
    pub(super) fn request(&self) -> SearchRequest {
        let mut request = request::build(&self.settings, |value| self.values.wire_name(value));
        request.measurement_unit = self.gauge.unit().to_string();
        let trusted = self.values.commits().into_iter().flat_map(|commits| &commits.trusted);
        for (value, verdict) in self.known.iter().chain(trusted) {
            let probe = request::probe(self.values.wire_name(value), *verdict);
            request.probes.push(v1::Probe { given: true, ..probe });
        }
        request
    }

    /// For `bisect`, the ends that are meant to fail.
    pub(super) fn bad_ends(&self) -> Vec<&str> {
        let Some(commits) = self.values.commits() else { return Vec::new() };
        match self.settings.lowest {
            true => commits.history.good_ends.iter().map(|end| end.id.as_str()).collect(),
            false => {
                commits.history.suspects.last().map(|end| end.id.as_str()).into_iter().collect()
            }
        }
    }

    /// A finished probe as the RPC takes it. `None` if it is of a kind that only earlier settings took.
    pub(super) fn probe(&self, ending: &Ending) -> Option<v1::Probe> {
        Some(v1::Probe {
            measurements: self.numbers(ending).ok()?,
            migrated: ending.migrated && !self.settings.is_exact(),
            ..request::probe(self.values.wire_name(&ending.value), ending.outcome)
        })
    }
}

fn known(settings: &Settings, values: &Values) -> Result<Vec<(String, Verdict)>> {
    // A percentage picks the candidates, so the user cannot be expected to know them.
    let is_picked = matches!(settings.precision, Some(Amount::Percent(_)));
    let number = |text: &str| text.parse::<Quantity>().ok().map(|quantity| quantity.number);
    let mut known = Vec::new();
    for (text, verdict) in settings.known() {
        if let Some(range) = values.skipped_range(text, verdict)? {
            known.extend(range.into_iter().map(|commit| (commit, verdict)));
            continue;
        }
        match values.candidate(text) {
            Some(value) => known.push((value, verdict)),
            None if is_picked && number(text).is_some() => known.push((text.clone(), verdict)),
            None => {
                refuse!("--known-{} is {text}, which is not one of the candidates", verdict.word())
            }
        }
    }
    let position = |value: &String| settings.list.iter().position(|listed| listed == value);
    known.sort_by_cached_key(|(value, _)| (position(value), number(value), value.clone()));
    Ok(known)
}

fn refuse_cut_numbers(settings: &Settings, values: &Values) -> Result<()> {
    let is_candidate = |text: &str| values.candidate(text).is_some();
    let nearest = "give only the one nearer the threshold";
    refuse_thousands("--known-pass", &settings.known_pass, is_candidate, nearest)?;
    refuse_thousands("--known-fail", &settings.known_fail, is_candidate, nearest)?;
    refuse_thousands("--known-skip", &settings.known_skip, |_| false, "put a space after the comma")
}
