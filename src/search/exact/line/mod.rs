//! The plan along a range or a list, where a floor always gives the same outcome.

mod fit;
mod guided;
mod predict;
mod reach;
mod refill;
mod round;
mod stretches;

use std::num::NonZeroU32;

use self::round::Round;
use crate::search::Search;
use crate::search::answer::{Status, WorstCase};
use crate::search::budget::Budget;
use crate::search::error::Error;
use crate::search::evidence::Evidence;
use crate::search::finding::{Doubt, Finding, Run};
use crate::search::note::{Note, Reason};
use crate::search::question::Question;
use crate::search::values::{MOST_FLOORS, Values};
use crate::solver::eggs::{Bracket, Outcome, edges};

/// A search on a line at one moment.
#[derive(Clone)]
pub(in crate::search) struct Situation<'a> {
    pub question: &'a Question,
    pub values: &'a Values,
    pub evidence: &'a Evidence<'a>,
    /// The height of the building, if it is known.
    floors: Option<u64>,
    /// How many floors the last pass may be in doubt by.
    tolerance: u64,
    pub guess: Option<u64>,
    eggs_left: Option<u32>,
    /// The most drops that may begin now. The eggs for them are there, even if all running ones break.
    places: u32,
    /// Floors of which the answer must say whether they pass, whatever the tolerance.
    pub landmarks: Vec<u64>,
    /// No drop is above this floor, unless all up to it were skipped.
    pub ceiling: Option<u64>,
    /// After so many skips, the rest of a stretch is taken to be untestable.
    max_skips: u64,
}

impl<'a> Situation<'a> {
    pub(in crate::search) fn new(
        search: &'a Search,
        evidence: &'a Evidence<'a>,
        budget: &Budget,
    ) -> Self {
        let Search { question, values, .. } = search;
        // A range with no top still has a last value that can be written.
        let has_top =
            !values.is_open() || evidence.history.iter().any(|it| it.floor == values.top());
        let floors = Some(values.top()).filter(|_| has_top);
        // The ends must be tested before a status may speak of them.
        let landmarks = [search.gate.as_ref().map(|gate| gate.floor), Some(1), floors];
        Self {
            question,
            values,
            evidence,
            floors,
            tolerance: values.tolerance(),
            guess: search.guess,
            eggs_left: budget.failures_left,
            places: budget.places,
            landmarks: landmarks.into_iter().flatten().collect(),
            ceiling: ceiling(search, evidence),
            max_skips: budget.max_skips.into(),
        }
    }

    /// Refuses a pass at or beyond a failure.
    pub(in crate::search) fn advise(&self) -> Result<Finding, Error> {
        let history = &self.evidence.history;
        if let [Some(pass), Some(fail)] = edges(history)
            && history[pass].floor >= history[fail].floor
        {
            let [(passed, pass_path), (failed, fail_path)] =
                [pass, fail].map(|it| self.evidence.source(it));
            let story =
                format_args!("{passed} passed but {failed} failed, so there is no one threshold");
            return Err(Error::contradiction(&[&pass_path, &fail_path], story));
        }
        let bracket = Bracket::after(history, self.top());
        let mut finding = self.finding(&bracket);
        if self.eggs_left == Some(0) && !self.is_narrow(&bracket) {
            return Ok(Finding { status: Status::OutOfFailures, notes: Vec::new(), ..finding });
        }
        if finding.status != Status::Searching {
            return Ok(finding);
        }
        let situation = self.within(&bracket);
        finding.obsolete = self.evidence.running_floors();
        finding.obsolete.retain(|&floor| !bracket.contains(floor));
        finding.unaffordable = refill::unaffordable(&situation, &bracket);
        match self.question.limit {
            Some(limit) if limit.predict => {
                predict::advise(&situation, limit, &bracket, &mut finding)
            }
            _ => situation.choose(bracket, &mut finding),
        }
        Ok(finding)
    }

    pub(in crate::search) fn top(&self) -> u64 {
        self.floors.unwrap_or(MOST_FLOORS)
    }

    /// Whether a bracket reaches the top of a building of unknown height.
    fn is_open(&self, bracket: &Bracket) -> bool {
        self.floors.is_none() && bracket.high == MOST_FLOORS
    }

    /// The same, to plan in a bracket that is not yet narrow enough. Where a precision spans fewer rungs than
    /// usual, each rung is a cut.
    fn within(&self, bracket: &Bracket) -> Self {
        let Bracket { low, high, .. } = *bracket;
        let is_short = high - low <= self.tolerance && !self.values.is_close(low, high);
        Self { tolerance: if is_short { 0 } else { self.tolerance }, ..self.clone() }
    }

    fn is_narrow(&self, bracket: &Bracket) -> bool {
        let has_open_landmark = self.landmarks.iter().any(|&floor| bracket.near(floor).is_some());
        self.values.is_close(bracket.low, bracket.high) && !has_open_landmark
    }

    /// Whether a search that knew the last pass to be in this bracket would end.
    pub(in crate::search) fn is_settled(&self, bracket: &Bracket) -> bool {
        self.is_narrow(bracket) || !stretches::can_test(bracket, self.max_skips)
    }

    /// The floor that parts a bracket best, unless the bracket is settled.
    pub(in crate::search) fn cut(&self, bracket: Bracket) -> Option<u64> {
        if self.is_settled(&bracket) {
            return None;
        }
        let situation = Self { guess: None, ..self.within(&bracket) };
        let round = Round::single(&situation, bracket, self.eggs());
        round.made_safe(round.floors()).first().copied()
    }

    fn eggs(&self) -> NonZeroU32 {
        self.eggs_left.and_then(NonZeroU32::new).unwrap_or(NonZeroU32::MAX)
    }

    /// The finding that the last pass is in this bracket, with no drops chosen.
    pub(in crate::search) fn finding(&self, bracket: &Bracket) -> Finding {
        let Bracket { low, high, .. } = *bracket;
        let top = self.values.top();
        let known_high = Some(high).filter(|&high| high <= top);
        let mut finding = Finding {
            last_pass: Some(low).filter(|&low| low > 0),
            first_fail: Some(high.saturating_add(1)).filter(|&fail| fail <= top),
            doubt: Some(Doubt { first: low + 1, last: known_high, count: high - low })
                .filter(|_| low < high.min(top)),
            ..Finding::default()
        };
        for (low, end, chance) in
            [(0, low, 0.0), (low, high.min(top) + 1, 1.0), (high + 1, top + 1, 0.0)]
        {
            finding.belief.extend(
                Some(Run { low, high: end.saturating_sub(1), chance }).filter(|_| low < end),
            );
        }
        finding.status = match () {
            () if !self.is_settled(bracket) => return finding,
            () if high == 0 => Status::AllFailed,
            () if low >= top => Status::AllPassed,
            () if self.is_narrow(bracket) && low > 0 && high < top => Status::Found,
            () => Status::SkippedAtThreshold,
        };
        if finding.status == Status::SkippedAtThreshold {
            finding.notes.extend(Note::not_all_tried(bracket.testable(), bracket.skipped()));
        }
        finding.worst_case = Some(self.worst_case(bracket, Some(0), Some(0)));
        finding
    }

    /// Fills in the next drops, and their worst case where it is known.
    fn choose(&self, bracket: Bracket, finding: &mut Finding) {
        let eggs = self.eggs();
        if self.places == 0 {
            return;
        }
        if !self.evidence.running_floors().is_empty() {
            finding.next = refill::refill(self, &bracket, eggs, Vec::new());
            return;
        }

        let round = Round::new(self, bracket, eggs, self.places);
        let guided = self.question.limit.and_then(|limit| guided::floor(self, limit, &round));
        let planned = guided.map_or_else(|| round.floors(), |floor| vec![floor]);
        let floors = round.made_safe(planned.clone());
        let is_held_back = self.ceiling.is_some_and(|ceiling| ceiling < round.bracket.high);
        // Numbers give one floor, and a ceiling may merge several. Either leaves places to fill.
        finding.next = if guided.is_some() || (is_held_back && floors != planned) {
            refill::refill(self, &round.bracket, eggs, floors)
        } else {
            floors
        };

        if self.guess.is_none()
            && !round.is_open()
            && !is_held_back
            && self.question.limit.is_none()
        {
            let best = round.optimal();
            finding.worst_case = Some(self.worst_case(&round.bracket, best.cost, best.rounds));
            if eggs.get() > 1 && !stretches::stretches(&round.bracket).is_empty() {
                let message =
                    "The plan steps away from what was skipped, which may add to the worst case.";
                finding.notes.push(Note::new(Reason::Plan, message));
            }
        }
    }

    fn worst_case(&self, bracket: &Bracket, cost: Option<u128>, rounds: Option<u64>) -> WorstCase {
        let costs = self.question.costs;
        let count = |each: NonZeroU32| {
            cost.map(|cost| u64::try_from(cost / u128::from(each.get())).unwrap_or(u64::MAX))
        };
        let probes =
            count(costs.survived.min(costs.broken)).map(|it| it.min(bracket.high - bracket.low));
        let eggs_left = self.eggs_left.map_or(u64::MAX, u64::from);
        let failures =
            count(costs.broken).zip(probes).map(|(most, probes)| most.min(probes).min(eggs_left));
        WorstCase { probes, failures, cost, rounds }
    }
}

/// The highest floor of a gentle climb. With no top and no `climb`, it may also start from a skip, or go
/// to the guess at once.
fn ceiling(search: &Search, evidence: &Evidence<'_>) -> Option<u64> {
    let past = |outcome| search.values.doubled(evidence.floors(outcome).max().unwrap_or(0));
    if search.question.climb || search.question.predicts() {
        Some(past(Outcome::Survived))
    } else if search.values.is_open() {
        Some(past(Outcome::Survived).max(past(Outcome::Skipped)).max(search.guess.unwrap_or(0)))
    } else {
        None
    }
}
