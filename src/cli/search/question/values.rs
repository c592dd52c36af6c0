//! The candidates, as users type them, as people are shown them and as requests name them.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use anyhow::Result;

use super::commits::Commits;
use super::refusal::reworded;
use super::request;
use crate::cli::failure::refuse;
use crate::cli::search::ending::Verdict;
use crate::cli::search::settings::Settings;
use crate::search::{Search, Steps};
use crate::v1::search_request::Candidates;
use crate::v1::{self, SearchRequest, SearchResponse};
use crate::wire::search::prepare;

/// Of a longer list, a request holds only the values that it mentions. Naming the answer's values then
/// takes a second request, which costs about as much as the server's checking this many bytes.
const LONG_LIST_BYTES: usize = 64 << 10;
/// The longest value that the RPC takes, and how much of a longer one its messages and plot show.
const MOST_BYTES: usize = 1_000;
const KEPT_BYTES: usize = 60;

pub(in crate::cli::search) enum Values {
    /// The search knows the spellings of a number.
    Range(v1::ValueRange, Box<Search>),
    List(Arc<[String]>),
    Commits(Box<Commits>),
}

impl Values {
    pub(super) fn new(settings: &Settings) -> Result<Self> {
        if let Some(commits) = Commits::of(settings)? {
            return Ok(Self::Commits(commits.into()));
        }
        let Some(range) = request::range(settings) else {
            return Ok(Self::List(settings.list.clone()));
        };
        let candidates = Some(Candidates::Range(range.clone()));
        let search =
            prepare(&SearchRequest { candidates, ..request::build(settings, str::to_owned) });
        Ok(Self::Range(range, search.map_err(|refusal| reworded(&refusal, settings))?.into()))
    }

    pub(in crate::cli::search) fn commits(&self) -> Option<&Commits> {
        if let Self::Commits(commits) = self { Some(commits) } else { None }
    }

    pub(in crate::cli::search) fn range(&self) -> Option<Steps> {
        if let Self::Range(_, search) = self { search.range() } else { None }
    }

    /// The usual spelling of what a user typed, if that is a candidate.
    pub(in crate::cli::search) fn candidate(&self, text: &str) -> Option<String> {
        match self {
            Self::Range(_, search) => search.candidate(text),
            Self::List(values) => values.iter().find(|value| *value == text.trim()).cloned(),
            Self::Commits(commits) => commits.candidate(text),
        }
    }

    /// The commits in `OLDER..NEWER`, if the text is such a range. Only a skip can hold for all of them.
    pub(in crate::cli::search) fn skipped_range(
        &self,
        text: &str,
        outcome: Verdict,
    ) -> Result<Option<Vec<String>>> {
        let range = self.commits().map(|commits| commits.range(text)).transpose()?.flatten();
        if range.is_some() && outcome != Verdict::Skip {
            refuse!("{text} is a range of commits, which can only be skipped");
        }
        Ok(range)
    }

    /// The candidate that a value in the log stands for, which may be from earlier settings.
    pub(in crate::cli::search) fn logged(&self, value: &str) -> Option<String> {
        let has_unit = |text: &str| text.ends_with(char::is_alphabetic);
        match self {
            Self::Commits(commits) => commits.holds(value).then(|| value.into()),
            // The log spells out every unit, so a bare number is from a range that had none.
            _ => self.candidate(value).filter(|it| has_unit(value) || !has_unit(it)),
        }
    }

    /// Whether a value in the log is this candidate.
    pub(in crate::cli::search) fn means(&self, logged: &str, candidate: &str) -> bool {
        let is_range = matches!(self, Self::Range(..));
        logged == candidate || is_range && self.logged(logged).is_some_and(|it| it == candidate)
    }

    /// A value as people are shown it.
    pub(in crate::cli::search) fn label<'a>(&self, value: &'a str) -> &'a str {
        self.commits().map_or(value, |commits| commits.label(value))
    }

    pub(in crate::cli::search) fn labels(&self, values: &[impl AsRef<str>]) -> String {
        values.iter().map(|value| self.label(value.as_ref())).collect::<Vec<_>>().join(", ")
    }

    /// The same, with a commit's subject and date.
    pub(in crate::cli::search) fn describe(&self, value: &str) -> String {
        self.commits().map_or_else(|| value.into(), |commits| commits.describe(value))
    }

    /// A value as a request names it. Hashes are shortened, since they are many.
    pub(in crate::cli::search) fn wire_name(&self, value: &str) -> String {
        sendable(self.commits().map_or(value, |commits| commits.on_wire(value)).trim()).into()
    }

    /// The positions of the values that a request mentions, if the list is long enough to be sent in part.
    pub(in crate::cli::search) fn mentioned(
        &self,
        request: &SearchRequest,
    ) -> Option<BTreeSet<i64>> {
        let Self::List(values) = self else { return None };
        if values.iter().map(String::len).sum::<usize>() <= LONG_LIST_BYTES {
            return None;
        }
        let probed = request.probes.iter().map(|probe| &probe.value);
        let baseline = request.baseline.iter().map(|baseline| &baseline.value);
        let wanted: BTreeSet<_> =
            probed.chain([&request.guess]).chain(baseline).map(String::as_str).collect();
        let found =
            (0..).zip(values.iter()).filter(|(_, value)| wanted.contains(&*sendable(value)));
        Some(found.map(|(position, _)| position).collect())
    }

    /// The candidates of a request, or of a list only those at some positions.
    pub(in crate::cli::search) fn on_wire(&self, part: Option<&BTreeSet<i64>>) -> Candidates {
        match (self, part) {
            (Self::Range(range, _), _) => Candidates::Range(range.clone()),
            (Self::Commits(commits), _) => Candidates::Graph(commits.graph()),
            (Self::List(list), None) => {
                let values = list.iter().map(|value| sendable(value).into()).collect();
                Candidates::List(v1::ValueList { values, ..Default::default() })
            }
            (Self::List(list), Some(part)) => {
                let entry = |&at: &i64| Some((at, self.wire_name(list.get(at as usize)?)));
                let (positions, values) = part.iter().filter_map(entry).unzip();
                Candidates::List(v1::ValueList {
                    values,
                    positions,
                    length: Some(list.len() as i64),
                })
            }
        }
    }

    /// Puts whole values in place of their [names](Self::wire_name), wherever they are acted on or reported.
    pub(in crate::cli::search) fn restore(&self, response: &mut SearchResponse) {
        let SearchResponse { next, obsolete, unaffordable, skipped, suspects, shifts, .. } =
            response;
        let SearchResponse { last_pass, first_fail, likeliest, likeliest_fail, safe, .. } =
            response;
        let names = [next, obsolete, unaffordable, skipped]
            .into_iter()
            .flatten()
            .chain([last_pass, first_fail, likeliest, likeliest_fail, safe].into_iter().flatten())
            .chain(suspects.iter_mut().map(|suspect| &mut suspect.value))
            .chain(shifts.iter_mut().flat_map(|it| [&mut it.last_before, &mut it.first_after]));
        for name in names {
            let value = match self {
                Self::Commits(commits) => commits.in_full(name),
                Self::List(values) if name.contains('…') => {
                    values.iter().map(String::as_str).find(|value| sendable(value) == *name)
                }
                _ => None,
            };
            if let Some(value) = value {
                *name = value.into();
            }
        }
    }
}

/// The value itself if it can be sent, and else its start with a hash of the whole.
fn sendable(value: &str) -> Cow<'_, str> {
    if value.len() <= MOST_BYTES {
        return value.into();
    }
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    format!("{}… ({:016x})", &value[..value.floor_char_boundary(KEPT_BYTES)], hasher.finish())
        .into()
}
