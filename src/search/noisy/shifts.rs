//! The checked search for every step in a number's level.
//!
//! It looks for one step between two ends. Once that is checked, it looks in the same way on each side of it.
//! It does so too at a value whose level is unlike both ends', and in the middle of ends that differ with no one
//! step between them. What is left in the end is a drift.

use std::collections::{BTreeMap, HashSet};

use super::belief::Belief;
use super::blind::Blind;
use super::levels::{CRASH, Levels, NEARLY, difference, differences, level};
use super::part::Part;
use super::space::{Region, Space};
use super::threshold::{Lead, MIGRATED, SURE, not_checked};
use super::{Case, pick, toss};
use crate::search::answer::Status;
use crate::search::evidence::{Mark, median};
use crate::search::finding::{Finding, Step};
use crate::search::note::{Note, Reason};
use crate::search::question::{Direction, Shift};
use crate::solver::pace::Pace;
use crate::words::figure;

/// The chance beforehand of no step between the two ends, and of none more beside one that was found.
const ABSENT: f64 = 0.3;
const ABSENT_BESIDE: f64 = 0.75;
/// The search beside a step ends when it is this sure that there is no other.
const SURE_BESIDE: f64 = 0.8;
/// The ends are probed while a step is less likely than this.
const PRESENT: f64 = 0.8;
/// Each end is also probed again for every so many numbers, since its first few may have misled.
const END_EVERY: usize = 16;
/// Steps may cancel, so no stretch with more than this share of the candidates is left without a probe.
const WIDEST_UNSEEN: f64 = 0.3;
/// A value has a level of its own once so many numbers in a row are unlike those of both ends.
const ODD_REPEATS: usize = 4;
/// A search for one step that takes more probes than this may be misled by another.
const ODD_AFTER: usize = 30;
/// Ends that are called alike may differ by a step in this share of their pairs. A real step makes it at least a half.
const MOST_UNLIKE: f64 = 0.4;
/// With no `max_probes`, the search for one step gives up after so many probes: while it is not even sure that
/// there is one, and in any case.
const PATIENCE: [usize; 2] = [120, 400];

enum Verdict {
    Step(Region),
    /// There is no one step, but the numbers differ on the two sides of this place.
    Split(u64),
    Flat,
    GivenUp,
    Next(Vec<u64>),
}

struct Inquiry<'a, S> {
    case: Case<'a>,
    shift: Shift,
    /// The least change that matters, as a difference of levels.
    least: f64,
    space: S,
    blind: Blind,
    /// Each step, with the finding that names it.
    steps: Vec<(Step, Finding)>,
    notes: Vec<Note>,
}

pub(in crate::search) async fn advise(
    case: Case<'_>,
    shift: Shift,
    space: impl Space,
    pace: &mut Pace,
) -> Lead {
    let wholes = space.ends();
    let Some(&(mut ends)) = wholes.first() else { return Finding::default().into() };
    let least = shift.least_change.ln_1p();
    let mut inquiry = Inquiry {
        case,
        shift,
        least,
        space,
        blind: Blind::new(case, 1.0),
        steps: Vec::new(),
        notes: Vec::new(),
    };
    let marks = &case.evidence.marks;
    let mut played = marks.iter().take_while(|mark| !mark.is_fresh).count();
    let mut to_do: Vec<[u64; 2]> = wholes.iter().rev().copied().collect();
    let mut done = HashSet::new();
    let mut is_open = false;
    while let Some(part_ends) = to_do.pop() {
        let is_whole = wholes.contains(&part_ends);
        if is_whole && case.search.values.is_open() && !inquiry.steps.is_empty() {
            break;
        }
        if is_whole && case.search.values.history().is_none() {
            ends[1] = part_ends[1];
        }
        let Some(space) = inquiry.space.between(part_ends).filter(|_| done.insert(part_ends))
        else {
            continue;
        };
        let mut part = inquiry.begin(space, part_ends, is_whole, played, pace).await;
        let verdict = loop {
            inquiry.blind.review(&mut part.belief, pace).await;
            let suspect = part.belief.suspect();
            if let Some(parent) =
                part.belief.space.outside_parent(suspect).filter(|_| part.chance(suspect) >= SURE)
            {
                return Lead::OlderFault(parent);
            }
            match (inquiry.verdict(&mut part, played, pace).await, marks.get(played)) {
                (Verdict::Next(_), Some(mark)) => {
                    let seen = inquiry.level(&mut part, mark, pace).await;
                    for (place, seen) in inquiry.blind.play(&part.belief, mark, seen) {
                        part.observe(place, seen, pace).await;
                    }
                    played += 1;
                }
                (verdict, _) => break verdict,
            }
        };
        let [first, last] = part_ends;
        match verdict {
            Verdict::Step(region) => {
                let sides = part.belief.space.sides(region);
                if inquiry.add_step(&part, region) && !case.evidence.is_migrated() {
                    to_do.extend(sides.after.map(|after| [after, last]));
                    to_do.extend(sides.before.into_iter().map(|before| [first, before]));
                }
            }
            Verdict::Split(place) => to_do.extend([[place, last], [first, place]]),
            Verdict::Flat => {}
            Verdict::GivenUp => {
                inquiry.notes.extend(inquiry.scatter_note(&part));
                is_open = true;
            }
            Verdict::Next(_)
                if !inquiry.steps.is_empty()
                    && case.budget.places == 0
                    && case.evidence.running.is_empty() =>
            {
                is_open = true
            }
            Verdict::Next(next) => return inquiry.go_on(&part, next, pace).await.into(),
        }
        inquiry.blind.end();
    }
    inquiry.conclude(ends, is_open).into()
}

/// The share of the pairs of levels whose difference meets a condition.
fn share_of_pairs(before: &[f64], after: &[f64], holds: impl Fn(f64) -> bool) -> f64 {
    let differences = differences(before, after);
    differences.iter().filter(|&&size| holds(size)).count() as f64 / differences.len() as f64
}

impl<S: Space> Inquiry<'_, S> {
    /// A part that has seen the probes that were played, with no bets on them.
    async fn begin(
        &self,
        space: S,
        ends: [u64; 2],
        is_whole: bool,
        start: usize,
        pace: &mut Pace,
    ) -> Part<S> {
        let marks = &self.case.evidence.marks[..start];
        // After values that crash, the next step is the one back to numbers.
        let has_crashed = !is_whole
            && marks.iter().filter(|it| it.floor == ends[0]).all(|it| it.number.is_none());
        let direction = self.shift.direction.filter(|_| !has_crashed);
        let model =
            Levels::new(ends, self.least, direction, if is_whole { ABSENT } else { ABSENT_BESIDE });
        let mut part = Part {
            ends,
            is_whole,
            belief: Belief::new(space, model),
            levels: BTreeMap::new(),
            start,
        };
        for mark in marks {
            if let Some(seen) = self.level(&mut part, mark, pace).await {
                part.observe(mark.floor, seen, pace).await;
            }
        }
        part
    }

    /// A probe's level, less the steps that were found before its place. `None` if the part has no use for it.
    async fn level(&self, part: &mut Part<S>, mark: &Mark, pace: &mut Pace) -> Option<f64> {
        mark.failed.filter(|_| part.belief.space.holds(mark.floor))?;
        let Some(number) = mark.number else {
            return Some(if self.shift.direction == Some(Direction::Down) {
                -CRASH
            } else {
                CRASH
            });
        };
        part.belief.cut(mark.floor, pace).await;
        let steps =
            self.steps.iter().map(|(step, _)| step).filter(|step| !step.levels.contains(&None));
        let passed = steps.filter(|step| part.belief.space.follows(mark.floor, step.first_after));
        Some(level(number) - passed.map(|step| step.size).sum::<f64>())
    }

    /// With `Next`, an empty list leaves the choice to the check or the belief.
    async fn verdict(&self, part: &mut Part<S>, played: usize, pace: &mut Pace) -> Verdict {
        let Case { search, evidence, budget } = self.case;
        let confidence = self.case.confidence();
        let suspect = part.belief.suspect();
        let is_last = played == evidence.marks.len();
        let needed = match () {
            () if self.blind.won().is_some() => confidence,
            () if is_last && evidence.is_migrated() => 0.5,
            () if is_last && budget.failures_left == Some(0) => confidence,
            () => f64::INFINITY,
        };
        if part.chance(suspect) >= needed && part.belief.space.is_settled(suspect, pace).await {
            return Verdict::Step(suspect);
        }
        let absent = part.belief.absent;
        if is_last && evidence.is_migrated() && absent >= MIGRATED {
            return Verdict::Flat;
        }
        let probes = self.case.effort(played - part.start) as usize;
        if search.question.max_probes.is_none()
            && probes >= PATIENCE[usize::from(absent < 1.0 - PRESENT)]
        {
            return Verdict::GivenUp;
        }
        let sure = if part.is_whole { 1.0 - (1.0 - confidence) / 5.0 } else { SURE_BESIDE };
        let is_flat = absent >= sure && part.knows_its_ends(self.least);
        if let Some(odd) = part
            .odd_place(self.least, is_flat || probes > ODD_AFTER)
            .filter(|_| self.blind.next(1).is_none())
        {
            // Its probes alternate with the ends', so that a burst of noise shows there too.
            return match evidence.marks[..played].last() {
                _ if part.at(odd).len() >= ODD_REPEATS => Verdict::Split(odd),
                Some(latest) if latest.floor == odd && part.at(odd).len() > 1 => {
                    Verdict::Next(self.of_the_ends(part))
                }
                _ => Verdict::Next(vec![odd]),
            };
        }
        if !is_flat {
            return Verdict::Next(Vec::new());
        }

        // No one step explains the numbers. Smaller ones may add up, or larger ones cancel.
        let [first, last] = part.ends.map(|end| part.at(end));
        let inner: Vec<u64> =
            part.levels.keys().copied().filter(|place| !part.ends.contains(place)).collect();
        if let Some(&middle) = inner.get(inner.len() / 2).filter(|_| self.differ(first, last)) {
            return Verdict::Split(middle);
        }
        // The model alone does not clear the ends: few of their pairs may show a step.
        let is_a_step = |size: f64| size.abs() >= NEARLY * self.least && self.counts(size);
        let shares = [1.0, -1.0]
            .map(|sign| share_of_pairs(first, last, |size| size * sign > 0.0 && is_a_step(size)));
        if part.is_whole && shares.iter().any(|&share| share > MOST_UNLIKE) {
            return Verdict::Next(self.of_the_ends(part));
        }
        for (region, _) in part.belief.regions() {
            if part.belief.space.size(region) > WIDEST_UNSEEN
                && let Some(place) = part.belief.space.inside(region, pace).await
            {
                return Verdict::Next(vec![place]);
            }
        }
        Verdict::Flat
    }

    /// Whether two sets of levels are plainly the least change apart, in the way that counts.
    fn differ(&self, before: &[f64], after: &[f64]) -> bool {
        let Some(size) = difference(before, after).filter(|&size| self.counts(size)) else {
            return false;
        };
        size.abs() >= self.least
            && before.len().min(after.len()) > 1
            && share_of_pairs(before, after, |it| it * size > 0.0) >= 0.9
    }

    fn counts(&self, size: f64) -> bool {
        self.shift.direction.is_none_or(|direction| (direction == Direction::Up) == (size > 0.0))
    }

    /// Gives whether the step is a new one.
    fn add_step(&mut self, part: &Part<S>, region: Region) -> bool {
        let space = &part.belief.space;
        let sides = space.sides(region);
        let Some((&last_before, first_after)) = sides.before.last().zip(sides.after) else {
            return false;
        };
        if self.steps.iter().any(|(step, _)| step.first_after == first_after) {
            return false;
        }
        // The model knows the scatter's modes, and the numbers themselves are exact where there are none.
        let rows = part.belief.row_chances().enumerate().filter(|(_, (row, _))| row.has_change);
        let likeliest = rows.max_by(|a, b| a.1.1.total_cmp(&b.1.1)).map_or(0, |(index, _)| index);
        let size = part
            .belief
            .model
            .step(likeliest, difference(part.at(last_before), part.at(first_after)).unwrap_or(0.0));
        // A side has a level if most of its probes gave a number.
        let numbers = |place: u64| {
            let marks = self
                .case
                .evidence
                .marks
                .iter()
                .filter(|mark| mark.floor == place && mark.failed.is_some());
            let numbers: Vec<f64> = marks.clone().filter_map(|mark| mark.number).collect();
            if 2 * numbers.len() > marks.count() { numbers } else { Vec::new() }
        };
        let before = median(&mut numbers(last_before));
        // With two modes the medians may be of different ones, so this is the number that fits the step best.
        let miss = |number: &f64| {
            before.map_or(0.0, |before| (level(*number) - level(before) - size).abs())
        };
        let after = numbers(first_after).into_iter().min_by(|a, b| miss(a).total_cmp(&miss(b)));

        let mut finding = space.finding(region);
        if finding.status == Status::Found {
            let Finding { likeliest, belief, .. } =
                space.doubting(&part.belief.cells, self.case.confidence());
            finding = Finding { likeliest, belief, ..finding };
        }
        match self.blind.won() {
            Some(_) => finding.confidence = Some(self.case.confidence()),
            None => finding.notes.push(not_checked(self.case)),
        }
        self.steps
            .push((Step { last_before, first_after, levels: [before, after], size }, finding));
        true
    }

    async fn go_on(self, part: &Part<S>, mut next: Vec<u64>, pace: &mut Pace) -> Finding {
        let Case { evidence, budget, .. } = self.case;
        let numbers = self.case.effort(part.levels.values().map(Vec::len).sum()) as usize;
        if !next.is_empty() {
            // Each of these decides what comes next, so it waits for the others.
            next.truncate(usize::from(evidence.running.is_empty()));
        } else if let Some(check) = self.blind.next(budget.places) {
            next = check;
        } else if part.belief.absent > 1.0 - PRESENT
            || part.ends.iter().any(|&end| part.at(end).len() < 2 + numbers / END_EVERY)
        {
            next = self.of_the_ends(part);
        } else {
            next = pick::informative(self.case, &part.belief, pace).await;
        }
        let mut finding = part.belief.space.doubting(&part.belief.cells, self.case.confidence());
        if part.belief.absent > 1.0 - PRESENT {
            finding =
                Finding { doubt: finding.doubt, belief: finding.belief, ..Finding::default() };
        }
        finding
            .notes
            .extend(self.scatter_note(part).filter(|_| part.belief.absent > 1.0 - PRESENT));
        Finding { next, steps: self.listed_steps(), ..finding }
    }

    /// The end with fewer probes goes next. A coin breaks a tie, so that neither always gets the same machine.
    fn of_the_ends(&self, part: &Part<S>) -> Vec<u64> {
        let Case { search, evidence, budget } = self.case;
        let mut begun: Vec<u64> = evidence.marks.iter().map(|mark| mark.floor).collect();
        // With a costly setup, an end keeps its turn until it is so many probes ahead.
        let lead = search.question.setup_cost.map_or(0, |cost| (cost / 3.0).min(8.0) as usize);
        for _ in 0..budget.places.max(1) {
            let count = |end: u64| {
                begun.iter().filter(|&&place| place == end).count()
                    + lead * usize::from(begun.last() != Some(&end))
            };
            let [first, last] = part.ends;
            let is_heads = !begun.is_empty() && toss(&[last, begun.len() as u64]) < 0.5;
            begun.push(if count(first) + usize::from(is_heads) <= count(last) {
                first
            } else {
                last
            });
        }
        begun.split_off(evidence.marks.len())
    }

    /// Says when the scatter is so large that the least change would take long to rule out.
    fn scatter_note(&self, part: &Part<S>) -> Option<Note> {
        let mut gaps: Vec<f64> = part
            .levels
            .values()
            .flat_map(|levels| levels.windows(2).map(|pair| (pair[1] - pair[0]).abs()))
            .collect();
        gaps.sort_unstable_by(f64::total_cmp);
        // The lower third of the gaps is within one mode, if there are several. For normal scatter it ends at 0.6.
        let scatter = gaps.get(gaps.len() / 3).filter(|_| gaps.len() >= 16)? / 0.6;
        let probes = (70.0 * (scatter / self.least).powi(2)).min(1e9);
        let message = format!(
            "The numbers scatter by about {:.0}%, so ruling out a change of {}% may take about {} probes. Ask for a larger least change, or allow that many.",
            100.0 * scatter,
            figure(100.0 * self.shift.least_change),
            figure((probes / 50.0).ceil() * 50.0)
        );
        Some(Note::new(Reason::Plan, message)).filter(|_| probes > PATIENCE[0] as f64)
    }

    fn listed_steps(&self) -> Vec<Step> {
        let mut steps: Vec<Step> = self
            .steps
            .iter()
            .map(|(step, _)| *step)
            .filter(|step| self.counts(step.size))
            .collect();
        steps.sort_by_key(|step| step.first_after);
        steps
    }

    /// `is_open` says that the search for some step was given up.
    fn conclude(mut self, ends: [u64; 2], is_open: bool) -> Finding {
        let marks = &self.case.evidence.marks;
        let steps = self.listed_steps();
        // What the ends differ by, once the steps are taken off the later one.
        let taken_off: f64 = self.steps.iter().map(|(step, _)| step.size).sum();
        let levels = |end: u64, less: f64| {
            marks
                .iter()
                .filter(|it| it.floor == end)
                .filter_map(|it| Some(level(it.number?) - less))
                .collect::<Vec<_>>()
        };
        let has_drift = taken_off.abs() < CRASH / 2.0
            && self.differ(&levels(ends[0], 0.0), &levels(ends[1], taken_off));
        let mut notes = std::mem::take(&mut self.notes);
        let message = match () {
            () if is_open && steps.is_empty() => {
                Some("It gave up with neither a step shown, nor the ends shown to be alike.")
            }
            () if is_open => Some("There may be more steps, which it gave up on."),
            () if has_drift && steps.is_empty() => Some(
                "The two ends differ, but by a drift: no one step is as large as the least change.",
            ),
            () if has_drift => Some(
                "The rest of the difference between the ends is a drift: no other step is as large as the least change.",
            ),
            () => None,
        };
        notes.extend(message.map(|message| Note::new(Reason::SeveralSteps, message)));

        let status = match () {
            () if message.is_some() => Status::Inconclusive,
            () if marks.is_empty() => Status::Searching,
            () if self.case.evidence.readings.is_empty() => Status::AllFailed,
            () => Status::NoShift,
        };
        let counted =
            std::mem::take(&mut self.steps).into_iter().filter(|(step, _)| self.counts(step.size));
        let largest = counted.max_by(|a, b| a.0.size.abs().total_cmp(&b.0.size.abs()));
        let mut finding =
            largest.map_or(Finding { status, ..Finding::default() }, |(_, finding)| finding);
        finding.notes.extend(notes);
        Finding { steps, ..finding }
    }
}
