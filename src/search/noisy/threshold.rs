//! The checked search for a threshold, on passes and failures or on numbers against a limit.

use std::collections::{BTreeMap, BTreeSet};

use super::belief::{Belief, Row};
use super::blind::Blind;
use super::majority::Majority;
use super::rates::Rates;
use super::space::{Region, Sides, Space};
use super::{Case, pick};
use crate::search::answer::Status;
use crate::search::finding::Finding;
use crate::search::noise::NoiseKind;
use crate::search::note::{Note, Reason};
use crate::search::values::Names;
use crate::solver::pace::Pace;

/// The belief is acted on with no check, where acting costs only probes, once it is this sure.
pub(super) const SURE: f64 = 0.99;
/// A search that version 0.1 finished stays finished if today's belief gives its answer this chance.
pub(super) const MIGRATED: f64 = 0.7;
/// An end of the range, or the gate's floor, that is near a gradual change is given up after so many probes.
const LANDMARK_PROBES: usize = 60;
/// With no precision, the sides of a gradual change are so many of its widths apart: about where one probe in
/// ten goes the other way. After the probes below, that grows with the probes.
const SENSIBLE_WIDTHS: f64 = 2.8;
const SENSIBLE_PROBES: f64 = 35.0;

/// At most twice so many probes are played again.
pub(in crate::search) const BLOCK: usize = 1_000;

/// What the probes lead to.
pub(in crate::search) enum Lead {
    Finding(Box<Finding>),
    /// This outside parent has the change already, so the search must start again without its branch.
    OlderFault(u64),
}

impl From<Finding> for Lead {
    fn from(finding: Finding) -> Self {
        Self::Finding(Box::new(finding))
    }
}

struct Inquiry<'a, S> {
    case: Case<'a>,
    belief: Belief<S, Rates>,
    blind: Blind,
    majority: Majority,
}

pub(in crate::search) async fn advise(case: Case<'_>, space: impl Space, pace: &mut Pace) -> Lead {
    let question = &case.search.question;
    let noise = question.noise();
    // The two checks share the search's start of 1. A limit is on the median, which only one can speak of.
    let majority_stake = match noise.kind {
        _ if question.limit.is_some() => 1.0,
        NoiseKind::Gradual => 0.8,
        _ => 0.1,
    };
    // A very long search forgets its early probes, in blocks, which bounds the work. Each new start stakes less.
    let blocks = (case.evidence.marks.len() / BLOCK).saturating_sub(1);
    let start = 1.0 / ((blocks + 1) as f64).powi(3);
    let pot = if noise.rates().is_some() { 0.0 } else { start * (1.0 - majority_stake) };
    let mut belief = Belief::new(space, Rates::new(case));
    belief.cells[0].agrees = noise.rates().is_none();
    let mut blind = Blind::new(case, pot);

    for mark in &case.evidence.marks[blocks * BLOCK..] {
        let seen = mark.failed.map(|failed| f64::from(failed != case.is_fix()));
        for (place, seen) in blind.play(&belief, mark, seen) {
            let chance = belief.observe(place, seen, pace).await;
            if mark.is_fresh {
                Majority::settle(&mut belief, place, seen == 1.0, chance);
            }
            for (index, cell) in belief.cells.iter_mut().enumerate() {
                cell.agrees &= belief.space.is_beyond(place, index) == (seen == 1.0);
            }
        }
        let suspect = belief.suspect();
        if let Some(parent) =
            belief.space.outside_parent(suspect).filter(|_| belief.chance(suspect) >= SURE)
        {
            return Lead::OlderFault(parent);
        }
        blind.review(&mut belief, pace).await;
    }
    let mut inquiry =
        Inquiry { case, belief, blind, majority: Majority::new(case, start * majority_stake) };
    let mut finding = inquiry.finding(pace).await;
    let is_sharp = inquiry.belief.is_sharp();
    let kind = if is_sharp { NoiseKind::Flaky } else { NoiseKind::Gradual };
    finding.noise_seen =
        Some(kind).filter(|_| finding.confidence.is_some() && inquiry.belief.agreed().is_none());
    match finding
        .first_fail
        .and_then(|low| inquiry.belief.space.outside_parent(Region { low, high: low }))
    {
        Some(parent) => Lead::OlderFault(parent),
        None => finding.into(),
    }
}

impl<S: Space> Inquiry<'_, S> {
    async fn finding(&mut self, pace: &mut Pace) -> Finding {
        let search = self.case.search;
        if let Some(region) = self.shown(pace).await {
            return Finding { confidence: Some(self.case.confidence()), ..self.naming(region) };
        }
        if let Some((region, note)) = self.unchecked(pace).await {
            let mut finding = self.naming(region);
            if finding.status == Status::Searching {
                finding.status = Status::Found;
            }
            finding.notes.push(note);
            return finding;
        }

        let mut finding = self.belief.space.doubting(&self.belief.cells, self.case.confidence());
        if let Some(region) = self.belief.agreed() {
            let Finding { last_pass, first_fail, doubt, .. } = self.belief.space.finding(region);
            if search.values.history().is_none() {
                finding = Finding { last_pass, first_fail, doubt, ..finding };
            }
        }
        // The belief's edges need not be values whose own probes went that way.
        let went = |place: u64, failed| {
            self.case.evidence.marks.iter().any(|it| it.floor == place && it.failed == Some(failed))
        };
        finding.last_pass = finding.last_pass.filter(|&place| went(place, false));
        finding.first_fail = finding.first_fail.filter(|&place| went(place, true));
        if self.belief.absent >= SURE {
            return Finding {
                status: Status::Inconclusive,
                notes: vec![self.no_threshold()],
                ..Finding::default()
            };
        }
        self.go_on(&mut finding, pace).await;
        finding
    }

    /// The settled region that a check has shown, or that follows from given rates.
    async fn shown(&mut self, pace: &mut Pace) -> Option<Region> {
        let confidence = self.case.confidence();
        if self.case.search.question.noise().rates().is_some() {
            return self.believed(confidence, pace).await;
        }
        if let Some(region) =
            self.blind.won().filter(|&region| self.belief.chance(region) >= confidence)
        {
            return Some(region);
        }
        if let Some(region) = self.belief.agreed().filter(|&region| self.numbers_repeat(region))
            && self.belief.space.is_settled(region, pace).await
        {
            return Some(region);
        }
        // Skips on a graph can leave a suspect that no probe lies beyond. Its other sides are all that can be shown.
        if let Some(region) = self.believed(confidence, pace).await
            && let sides @ Sides { after: None, .. } = self.belief.space.sides(region)
            && self.majority.has_shown(&self.belief, sides, pace).await
        {
            return Some(region);
        }
        let region = self.majority.span(&self.belief)?;
        if !self.belief.space.is_settled(region, pace).await {
            return None;
        }
        // A last value that mostly passes may still hide a rare bug, so there the belief must agree.
        let is_an_end = self.belief.space.sides(region).after.is_none()
            && self.case.search.question.limit.is_none();
        Some(region).filter(|&region| !is_an_end || self.belief.chance(region) >= confidence)
    }

    /// The region that a search ends on where no check can be made, and the note that says why.
    async fn unchecked(&mut self, pace: &mut Pace) -> Option<(Region, Note)> {
        let Case { search, evidence, budget } = self.case;
        if budget.failures_left == Some(0) && evidence.running.is_empty() {
            let region =
                self.belief.agreed().or(self.believed(self.case.confidence(), pace).await)?;
            return self
                .belief
                .space
                .is_settled(region, pace)
                .await
                .then(|| (region, not_checked(self.case)));
        }
        if !evidence.is_migrated() {
            return None;
        }
        let mut region = self.believed(MIGRATED, pace).await;
        // That version placed a gradual change by its model alone, so the two sides may never have been probed.
        if let Some(line) =
            self.belief.space.as_line().filter(|_| search.question.precision.is_some())
        {
            let shown = Some(line.credible(&self.belief.cells, 0.5))
                .filter(|it| it.low > 0 && it.high < search.values.top());
            region = region.or(shown.filter(|_| line.is_narrow(&self.belief.cells, 0.5)));
        }
        Some((region?, not_checked(self.case)))
    }

    /// Whether each side has given the very same number again and again. Such a number has no scatter to bet
    /// against, so this stands in for half of the bets. Rounding can hide scatter, and shows as a tie between two
    /// values whose neighbours are one small step apart.
    fn numbers_repeat(&self, region: Region) -> bool {
        let evidence = self.case.evidence;
        let repeats = (-(1.0 - self.case.confidence()).log2() / 2.0).round() as usize;
        let steady_number = |&place: &u64| {
            let marks =
                || evidence.marks.iter().filter(move |it| it.floor == place && it.failed.is_some());
            let number = marks().next()?.number?;
            let is_steady = marks().all(|mark| mark.number == Some(number));
            Some(number).filter(|_| {
                is_steady && marks().skip(1).filter(|it| it.is_fresh).count() >= repeats.max(1)
            })
        };
        let sides = self.belief.space.sides(region);
        let numbers: Option<Vec<f64>> =
            sides.before.iter().chain(&sides.after).map(steady_number).collect();
        let Some(&[first, .., last]) = numbers.as_deref() else { return numbers.is_some() };
        let tied = |number: f64| {
            evidence
                .readings
                .iter()
                .filter(|it| it.number == number)
                .map(|it| it.floor)
                .collect::<BTreeSet<_>>()
                .len()
                > 1
        };
        (last - first).abs() > (first.abs() / 4.0).max(1.0) || !(tied(first) || tied(last))
    }

    /// The settled region that the belief gives this chance.
    async fn believed(&mut self, chance: f64, pace: &mut Pace) -> Option<Region> {
        let belief = &mut self.belief;
        let suspect = Some(belief.suspect()).filter(|&it| belief.chance(it) >= chance);
        let region =
            suspect.or_else(|| Some(belief.space.as_line()?.credible(&belief.cells, chance)))?;
        belief.space.is_settled(region, pace).await.then_some(region)
    }

    /// The finding that the change is in this region.
    fn naming(&self, region: Region) -> Finding {
        let Belief { space, cells, .. } = &self.belief;
        let mut finding = space.finding(region);
        if finding.status != Status::SkippedAtThreshold {
            let Finding { likeliest, belief, .. } = space.doubting(cells, self.case.confidence());
            finding.likeliest = likeliest
                .map(|it| it.clamp(region.low, region.high))
                .filter(|_| finding.first_fail.is_some());
            finding.belief = belief;
        }
        finding.notes.extend(
            self.second_stretch(region)
                .filter(|_| self.belief.is_sharp() && self.belief.chance(region) > 0.5),
        );
        finding
    }

    /// Fills in the next probes. A gradual change may instead end on a span that is wider than the precision.
    async fn go_on(&mut self, finding: &mut Finding, pace: &mut Pace) {
        let case = self.case;
        let suspect = self.belief.suspect();
        let is_likely = self.belief.agreed().is_some() || self.belief.chance(suspect) >= 0.6;
        let is_settled = is_likely && self.belief.space.is_settled(suspect, pace).await;
        let mut choices =
            Vec::from_iter(Some(self.belief.space.sides(suspect)).filter(|_| is_settled));

        let belief = &self.belief;
        let line = belief.space.as_line().filter(|_| belief.agreed().is_none());
        let has_rates = case.search.question.noise().rates().is_some();
        let mut is_wide = false;
        if let Some(line) = line.filter(|_| !has_rates) {
            let (width, too_fine) = self.width();
            is_wide = width > 1;
            if let Some(span) = self.majority.span(belief).filter(|&span| line.spans(span, width)) {
                let probes =
                    |place| case.evidence.marks.iter().filter(|mark| mark.floor == place).count();
                match line
                    .open_landmarks(span)
                    .into_iter()
                    .find(|&place| probes(place) < LANDMARK_PROBES)
                {
                    Some(place) => finding.next = vec![place; case.budget.places as usize],
                    None if span.high < case.search.values.top() || span.low < span.high => {
                        *finding = self.spanning(span, too_fine)
                    }
                    None => finding.next = pick::informative(case, belief, pace).await,
                }
                return;
            }
            finding.notes.extend(too_fine);
            if case.search.question.limit.is_some() || !belief.is_sharp() || is_wide {
                choices.extend(line.windows(&belief.cells, width));
            }
        }
        // A sharp change with two sides is the blind check's, unless there is a limit.
        let is_blinds = belief.is_sharp() && case.search.question.limit.is_none() && !is_wide;
        choices.retain(|sides| {
            !has_rates && (!is_blinds || sides.after.is_none() || sides.before.is_empty())
        });
        finding.next = match self.blind.next(case.budget.places) {
            Some(next) => next,
            None => match self.majority.next(case, belief, choices, pace).await {
                Some(next) => next,
                None => pick::informative(case, belief, pace).await,
            },
        };
    }

    /// How many positions an answer on a line may span beyond the precision: none, unless the change is gradual
    /// and there is no precision, or one that the probes left cannot reach. The note then says so.
    fn width(&self) -> (u64, Option<Note>) {
        let Case { search, evidence, budget } = self.case;
        let effort = (self.case.effort(evidence.spent as usize) / SENSIBLE_PROBES).max(1.0);
        // At first the change must be surely gradual. Later it is enough that it may be.
        let least = self.belief.width((0.1 * effort * effort).min(0.7));
        let sensible =
            (SENSIBLE_WIDTHS * effort.min(4.0) * self.belief.width(0.5).max(least)).round() as u64;
        if least == 0.0 || search.question.precision.is_none() {
            return (if least == 0.0 { 0 } else { sensible }, None);
        }
        let half = (search.values.tolerance() + 1) as f64 / 2.0;
        let curve =
            Row { prior: 1.0, rates: [0.0, 1.0], width: self.belief.width(0.1), has_change: true };
        let cost = self.majority.cost(curve.chance(true, [half; 2]));
        if cost <= f64::from(budget.probes_left.unwrap_or(u32::MAX) + evidence.spent) {
            return (0, None);
        }
        let message = "Failures grow commoner so gradually that the precision would take more probes than are allowed, so the search ends on a wider range. Ask for a coarser precision.";
        (sensible, Some(Note::new(Reason::Plan, message)))
    }

    /// The finding that a gradual change lies in a span whose two sides are shown.
    fn spanning(&self, span: Region, too_fine: Option<Note>) -> Finding {
        let mut finding = self.naming(span);
        let at_an_end = "The threshold is so near an end of the range that the probes cannot tell whether that end passes. Widen the range.";
        let has_both_sides = finding.last_pass.is_some() && finding.first_fail.is_some();
        let obstacle = if has_both_sides {
            too_fine
        } else {
            Some(Note::new(Reason::EndUndecided, at_an_end))
        };
        finding.status = if obstacle.is_some() { Status::Inconclusive } else { Status::Found };
        finding.notes.extend(obstacle);
        Finding { confidence: Some(self.case.confidence()), ..finding }
    }

    fn no_threshold(&self) -> Note {
        let is_reversed = self
            .belief
            .row_chances()
            .any(|(row, chance)| row.rates[0] > row.rates[1] && chance > 0.5);
        if is_reversed {
            Note::new(
                Reason::PoorFit,
                "The outcomes run the other way: what should pass fails, and what should fail passes.",
            )
        } else {
            Note::new(
                Reason::LooksRandom,
                "The outcomes look like pure chance: failures are about as common everywhere, so there may be no threshold.",
            )
        }
    }

    /// Names neighbouring values that went against the answer every time, though its own side never did.
    fn second_stretch(&self, region: Region) -> Option<Note> {
        const FEWEST: usize = 4;
        let Case { search, evidence, .. } = self.case;
        let space = &self.belief.space;
        let cell =
            (0..self.belief.cells.len()).find(|&cell| space.region(cell).low == region.low)?;
        let sides = space.sides(region);
        // For each place: how often it went with the answer, and against it.
        let mut counts: BTreeMap<u64, [usize; 2]> = BTreeMap::new();
        for mark in evidence.marks.iter().rev().take(BLOCK).filter(|mark| mark.failed.is_some()) {
            let should_fail = space.is_beyond(mark.floor, cell) != self.case.is_fix();
            counts.entry(mark.floor).or_default()[usize::from(mark.failed != Some(should_fail))] +=
                1;
        }
        let is_steady = sides
            .before
            .iter()
            .chain(&sides.after)
            .all(|side| counts.get(side).is_none_or(|it| it[1] == 0));
        let counts: Vec<_> = counts.into_iter().collect();
        let is_many =
            |run: &&[(u64, [usize; 2])]| run.iter().map(|(_, it)| it[1]).sum::<usize>() >= FEWEST;
        let odd = counts.split(|(_, it)| it[0] > 0).find(is_many).filter(|_| is_steady)?;
        let values = Names::new(&search.values).stretch(odd[0].0, odd[odd.len() - 1].0);
        let message =
            format!("This is not the only change: every probe of {values} went the other way.");
        Some(Note::new(Reason::TwoStretches, message))
    }
}

pub(in crate::search) fn not_checked(case: Case<'_>) -> Note {
    let why = if case.evidence.is_migrated() {
        "the version that made this search had no check"
    } else {
        "too few failures were left"
    };
    Note::new(
        Reason::NotChecked,
        format!("The answer was not checked, since {why}. One wrong outcome may have misled it."),
    )
}
