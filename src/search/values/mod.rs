//! The values that a search chooses among, numbered as the solvers need them.
//!
//! The solvers call that number a floor. In a range or a list, floor 1 is the likeliest to pass: the first
//! candidate, or with `lowest` the last. In a history, a floor is a commit's number in its [`History`].

mod commits;
mod list;
mod range;
mod rungs;

use std::cell::RefCell;
use std::collections::BTreeSet;

use self::commits::Commits;
use self::list::List;
use self::range::Range;
#[cfg(feature = "cli")]
pub(crate) use self::range::Steps;
#[cfg(feature = "server")]
pub(super) use self::rungs::MOST_RUNGS;
use super::error::{Error, ErrorKind};
use super::history::History;
use super::question::{Candidates, Question};
use crate::formats::amount::Amount;
use crate::formats::quantity::Quantity;
use crate::words::quoted;

/// The longest value, so that a response stays small.
pub(super) const VALUE_BYTES: usize = 1_000;

/// The most candidates, and the height of a building whose top is unknown.
pub(super) const MOST_FLOORS: u64 = i64::MAX as u64;

pub(super) struct Values {
    kind: Kind,
    /// Whether the floors run against the candidates' own order.
    is_reversed: bool,
}

enum Kind {
    Range(Range),
    List(List),
    Commits(Commits),
}

/// Where a value lies among the floors.
#[derive(Clone, Copy)]
pub(super) struct Location {
    /// The highest floor that is not past it, or 0.
    pub floor: u64,
    /// Whether it is that floor's own value.
    pub is_exact: bool,
}

impl Values {
    pub(super) fn new(
        candidates: Candidates,
        question: &Question,
        precision: Option<Amount>,
    ) -> Result<Self, Error> {
        let kind = match candidates {
            Candidates::Range { to, .. } if to.is_empty() && question.lowest => {
                let why = ", since it works down from a value that may pass";
                return Err(Error::at(ErrorKind::Missing, "lowest", "needs").then("range.to", why));
            }
            Candidates::Range { from, to, step } => Kind::Range(Range::new(
                [&from, &to, &step],
                precision,
                question.needs_fine_rungs(),
            )?),
            Candidates::List(values) => {
                Kind::List(List::new(values.len() as u64, (0..).zip(values).collect())?)
            }
            Candidates::PartOfList { length, values } => Kind::List(List::new(length, values)?),
            Candidates::Graph { commits, good, trust_ends } => {
                Kind::Commits(Commits::new(commits, good, trust_ends)?)
            }
        };
        let is_reversed = question.lowest && !matches!(kind, Kind::Commits(_));
        Ok(Self { kind, is_reversed })
    }

    /// The highest floor.
    pub(super) fn top(&self) -> u64 {
        match &self.kind {
            Kind::Range(range) => range.len(),
            Kind::List(list) => list.len(),
            Kind::Commits(commits) => commits.history.len() as u64 - 1,
        }
    }

    /// Whether the user gave no top.
    pub(super) fn is_open(&self) -> bool {
        self.range().is_some_and(|range| range.is_open)
    }

    /// Whether a range has only its first value, though its top is higher.
    pub(super) fn has_too_wide_a_step(&self) -> bool {
        self.range().is_some_and(|range| range.has_too_wide_a_step)
    }

    pub(super) fn is_reversed(&self) -> bool {
        self.is_reversed
    }

    pub(super) fn is_range(&self) -> bool {
        self.range().is_some()
    }

    pub(super) fn history(&self) -> Option<&History> {
        match &self.kind {
            Kind::Commits(commits) => Some(&commits.history),
            _ => None,
        }
    }

    #[cfg(feature = "cli")]
    pub(super) fn steps(&self) -> Option<Steps> {
        self.range().map(Range::steps)
    }

    fn range(&self) -> Option<&Range> {
        match &self.kind {
            Kind::Range(range) => Some(range),
            _ => None,
        }
    }

    /// Turns a floor into a place in the user's order, counted from 1, and back.
    fn flip(&self, floor: u64) -> u64 {
        if self.is_reversed { self.top() + 1 - floor } else { floor }
    }

    /// The same for a floor that may not be there.
    fn place(&self, floor: u64) -> Option<u64> {
        Some(floor).filter(|floor| (1..=self.top()).contains(floor)).map(|floor| self.flip(floor))
    }

    /// The candidate at a floor. `None` if there is none, or if it is in the missing part of a list.
    pub(super) fn get(&self, floor: u64) -> Option<String> {
        match &self.kind {
            Kind::Range(range) => range.get(self.place(floor)?),
            Kind::List(list) => list.get(self.place(floor)? - 1).map(String::from),
            Kind::Commits(commits) => commits.get(floor).map(String::from),
        }
    }

    /// `None` if the text is not like the candidates: no number in their units, or not in the list.
    pub(super) fn locate(&self, text: &str) -> Option<Location> {
        let exactly = |floor| Some(Location { floor, is_exact: true });
        match &self.kind {
            Kind::Range(range) => match range.locate(text)? {
                (place, true) => exactly(self.flip(place)),
                (place, false) => {
                    let floor = if self.is_reversed { self.top() - place } else { place };
                    Some(Location { floor, is_exact: false })
                }
            },
            Kind::List(list) => exactly(self.flip(list.position(text)? + 1)),
            Kind::Commits(commits) => exactly(commits.number(text)?),
        }
    }

    /// Whether the text is a number that would have to borrow the range's unit.
    pub(super) fn lacks_unit(&self, text: &str) -> bool {
        self.range().is_some_and(|range| range.lacks_unit(text))
    }

    /// The refusal of a value that [`locate`](Self::locate) cannot place.
    pub(super) fn unlike(&self, path: &str, text: &str) -> Error {
        if let (true, Err(fault)) = (self.is_range(), text.trim().parse::<Quantity>()) {
            return Error::invalid(path, quoted(text), format_args!("but {fault}"));
        }
        let fault = if self.is_range() { "like" } else { "one of" };
        Error::invalid(path, quoted(text), format_args!("which is not {fault} the candidates"))
    }

    pub(super) fn guess(&self, path: &str, text: &str) -> Result<u64, Error> {
        let is_suspect = |floor: &u64| {
            self.history().is_none_or(|history| history.suspects().contains(&(*floor as usize)))
        };
        let floor = self.locate(text).map(|location| location.floor).filter(is_suspect);
        floor.ok_or_else(|| Error::invalid(path, quoted(text), "which is not like the candidates"))
    }

    /// How many floors the last pass may be in doubt by.
    pub(super) fn tolerance(&self) -> u64 {
        self.range().map_or(0, |range| range.tolerance)
    }

    /// Whether the values of two floors are further apart than the precision, if there is one.
    pub(super) fn is_coarse(&self, passing: u64, failing: u64) -> bool {
        let is_within =
            || self.range()?.is_within_precision(self.place(passing)?, self.place(failing)?);
        is_within() == Some(false)
    }

    /// The highest floor that a gentle climb may test once `floor` has passed. Its value is at most twice
    /// as far from 0, or with `lowest` at least half. Where that means nothing, the floor doubles.
    pub(super) fn doubled(&self, floor: u64) -> u64 {
        let by_value = || {
            let (range, place) = self.range().zip(self.place(floor))?;
            if self.is_reversed { range.halved(place) } else { range.doubled(place) }
        };
        let doubled = by_value().map_or(floor.saturating_mul(2), |place| self.flip(place));
        doubled.max(floor + 1).min(self.top())
    }

    /// The value that lies `margin` to the safe side of a floor's, if there is one.
    pub(super) fn with_margin(&self, floor: u64, margin: &Amount) -> Result<Option<String>, Error> {
        match self.range().zip(self.place(floor)) {
            Some((range, place)) => range.with_margin(place, margin, self.is_reversed),
            None => Ok(None),
        }
    }

    /// Where the value lies that is `tolerance` worse than `text`. A range that is spaced by a percentage
    /// makes that value a candidate, so that a probe can settle it.
    pub(super) fn add_bound(
        &mut self,
        text: &str,
        tolerance: Option<&Amount>,
    ) -> Result<Location, Error> {
        let bound = match &mut self.kind {
            Kind::Range(range) => range.add_bound(text, tolerance, self.is_reversed)?,
            _ => Some(text.into()),
        };
        let location = bound.and_then(|bound| self.locate(&bound));
        location.ok_or_else(|| self.unlike("baseline.value", text))
    }

    /// Where a floor lies, in any unit that rises with the floors. Curves are fitted against this.
    pub(super) fn position(&self, floor: u64) -> f64 {
        let Some(range) = self.range() else { return floor as f64 };
        let inside = floor.clamp(1, self.top());
        let number = range.number(self.flip(inside));
        // Floors outside the range still need an order.
        let outside = floor as f64 - inside as f64;
        outside + if self.is_reversed { -number } else { number }
    }

    /// Whether a last pass from `low` to `high` is known to the precision.
    pub(super) fn is_close(&self, low: u64, high: u64) -> bool {
        let Some(range) = self.range().filter(|range| range.has_fine_rungs()) else {
            return high - low <= self.tolerance();
        };
        let failing = self.place(high.saturating_add(1).min(self.top()));
        let sides = self.place(low).zip(failing);
        low == high
            || sides.and_then(|(pass, fail)| range.is_within_precision(pass, fail)) == Some(true)
    }
}

/// Writes floors as values, and remembers the positions that a part of a list lacked.
pub(super) struct Names<'a> {
    values: &'a Values,
    unnamed: RefCell<BTreeSet<u64>>,
}

impl<'a> Names<'a> {
    pub(super) fn new(values: &'a Values) -> Self {
        Self { values, unnamed: RefCell::default() }
    }

    /// `None` if there is no such floor.
    pub(super) fn get(&self, floor: u64) -> Option<String> {
        let value = self.values.get(floor);
        if value.is_some() || !matches!(self.values.kind, Kind::List(_)) {
            return value;
        }
        let position = self.values.place(floor)? - 1;
        self.unnamed.borrow_mut().insert(position);
        Some(format!("#{position}"))
    }

    /// A floor that is known to be there.
    pub(super) fn of(&self, floor: u64) -> String {
        self.get(floor).unwrap_or_else(|| "none".into())
    }

    /// The values of the floors from `low` to `high`, in the user's order.
    pub(super) fn stretch(&self, low: u64, high: u64) -> String {
        let mut ends = [low, high].map(|floor| quoted(&self.of(floor)));
        if self.values.is_reversed {
            ends.reverse();
        }
        if low == high { std::mem::take(&mut ends[0]) } else { ends.join(" to ") }
    }

    pub(super) fn into_unnamed(self) -> Vec<u64> {
        self.unnamed.into_inner().into_iter().collect()
    }
}
