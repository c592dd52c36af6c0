//! A search along a range or a list: the solver's advice in floors, told in the user's values.

use super::answer::{Answer, BeliefRun, Change, Span, Status, Suspect, WorstCase};
use super::budget::Budget;
use super::caveats;
use super::error::Error;
use super::evidence::Evidence;
use super::note::{Note, Reason};
use super::values::Names;
use super::{Search, patterns, plot};
use crate::solver::eggs::{Bracket, Outcome, edges};
use crate::solver::inference::Setup;
use crate::solver::pace::Pace;
use crate::solver::threshold::{self, Advice, Numbers, Problem, Progress, Run, Safety, Situation};

/// An answer names at most so many suspects, and none that is less likely than this.
const MOST_SUSPECTS: usize = 100;
const LEAST_CHANCE: f64 = 1e-4;

pub(super) async fn answer(
    search: &Search,
    evidence: &Evidence<'_>,
    pace: &mut Pace,
) -> Result<Answer, Error> {
    check_outcomes(search, evidence)?;
    let budget = Budget::new(search, evidence);
    let advice = advise(search, evidence, &budget, pace).await;
    let names = Names::new(&search.values);
    let mut answer =
        Line { search, evidence, budget: &budget, advice: &advice, names: &names }.answer();
    answer.unnamed = names.into_unnamed();
    Ok(answer)
}

/// Refuses a pass at or beyond a failure, where outcomes must repeat.
fn check_outcomes(search: &Search, evidence: &Evidence<'_>) -> Result<(), Error> {
    let history = &evidence.history;
    let [Some(pass), Some(fail)] = edges(history) else { return Ok(()) };
    if history[pass].floor < history[fail].floor || search.question.can_err() {
        return Ok(());
    }
    let (passed, pass_path) = evidence.source(pass);
    let (failed, fail_path) = evidence.source(fail);
    let mut message = format!("{passed} passed but {failed} failed, so there is no one threshold");
    if let Some(stretches) = patterns::exact_stretches(evidence, &Names::new(&search.values)) {
        message = format!("{message}. {stretches}");
    }
    Err(Error::contradiction(&[&pass_path, &fail_path], message))
}

async fn advise(
    search: &Search,
    evidence: &Evidence<'_>,
    budget: &Budget,
    pace: &mut Pace,
) -> Advice {
    let Search { question, values, .. } = search;
    let top = values.top();
    // A range with no top still has a last value that can be written.
    let has_top = !values.is_open() || evidence.history.iter().any(|entry| entry.floor == top);
    let problem = Problem {
        floors: Some(top).filter(|_| has_top),
        eggs: question.max_failures,
        tolerance: values.tolerance(),
        parallel: question.parallel,
        guess: search.guess,
        costs: question.costs,
        noise: question.planned_noise(),
    };
    // The gate's floor comes first, where `regressed` looks for it. The ends must be tested before a
    // status may speak of them.
    let gate = search.gate.as_ref().map(|gate| gate.floor);
    let ends = [Some(1), problem.floors].into_iter().filter(|_| question.shift.is_none());
    let landmarks: Vec<u64> = gate.into_iter().chain(ends.flatten()).collect();
    let ready = evidence.latest_floors(budget.places);
    let situation = Situation {
        problem,
        history: &evidence.history,
        eggs_left: budget.failures_left,
        running: &evidence.running_floors(),
        places: budget.places,
        landmarks: &landmarks,
        ceiling: ceiling(search, evidence),
        max_skips: Some(budget.max_skips.into()),
        needs_proof: true,
        scale: values,
        numbers: match (question.limit, question.shift) {
            (Some(limit), _) => Numbers::Limit(limit.for_solver()),
            (_, Some(shift)) => Numbers::Shift(shift),
            _ => Numbers::Unused,
        },
        readings: &evidence.readings,
        setup: question.setup_cost.map(|cost| Setup { cost, ready: &ready }),
    };
    situation.advise(pace).await
}

/// The highest floor of a gentle climb. With no top and no `climb`, it may also start from a skip, or go
/// to the guess at once.
fn ceiling(search: &Search, evidence: &Evidence<'_>) -> Option<u64> {
    let values = &search.values;
    let gentle = values.doubled(evidence.floors(Outcome::Survived).max().unwrap_or(0));
    if search.question.climb || search.question.predicts() {
        Some(gentle)
    } else if values.is_open() {
        let past_skips = values.doubled(evidence.floors(Outcome::Skipped).max().unwrap_or(0));
        Some(gentle.max(past_skips).max(search.guess.unwrap_or(0)))
    } else {
        None
    }
}

struct Line<'a> {
    search: &'a Search,
    evidence: &'a Evidence<'a>,
    budget: &'a Budget,
    advice: &'a Advice,
    names: &'a Names<'a>,
}

impl Line<'_> {
    fn answer(&self) -> Answer {
        let Self { search, evidence, budget, advice, names } = *self;
        let question = &search.question;
        let mut answer = budget.answer(search, evidence, names);
        answer.notes = advice.step.notes.iter().copied().map(Note::from_solver).collect();
        self.add_findings(&mut answer);
        self.add_plan(&mut answer);
        self.add_status(&mut answer);
        self.check_for_a_second_stretch(&mut answer);
        self.add_notes(&mut answer);
        caveats::conclude(search, evidence, &mut answer);
        if question.include_belief {
            answer.belief = self.belief().map(|run| self.belief_run(run)).collect();
        }
        if question.include_svg {
            let belief: Vec<Run> = self.belief().collect();
            let low = advice.step.low;
            let range = match advice.step.likeliest.filter(|_| advice.is_predicted) {
                Some(predicted) => (predicted, predicted),
                None => (low, self.high().unwrap_or(search.values.doubled(low))),
            };
            answer.svg = Some(plot::draw(search, evidence, names, &answer, &belief, range));
        }
        answer
    }

    /// The most that the last pass can be. `None` while there is no top.
    fn high(&self) -> Option<u64> {
        let top = self.search.values.top();
        self.advice.step.high.filter(|&high| high <= top)
    }

    /// Whether the likeliest last pass comes from the probes, and not from the prior or from skips alone.
    fn has_grounds_for(&self, likeliest: u64) -> bool {
        let Self { search, evidence, advice, .. } = *self;
        if search.question.predicts() {
            return true;
        }
        let has_seen = |outcome| evidence.floors(outcome).next().is_some();
        let has_both_sides = match search.question.shift {
            Some(_) => evidence.readings.len() > 1,
            None => has_seen(Outcome::Survived) && has_seen(Outcome::Broken),
        };
        let is_a_side = |floor| floor == likeliest || floor == likeliest + 1;
        let names_a_skip = evidence.floors(Outcome::Skipped).any(is_a_side);
        (has_both_sides || advice.step.progress == Progress::Found) && !names_a_skip
    }

    fn add_findings(&self, answer: &mut Answer) {
        let Self { search, advice, names, .. } = *self;
        let step = &advice.step;
        let top = search.values.top();
        let span = |first, last: Option<u64>| Span {
            first: names.of(first),
            last: last.map(|last| names.of(last)),
            count: last.map(|last| last - first + 1),
        };
        answer.candidates = span(1, Some(top).filter(|_| !search.values.is_open()));
        answer.confidence = step.confidence;
        answer.change = advice.levels.map(|[before, after]| Change { before, after });
        if advice.has_no_shift {
            return;
        }

        answer.last_pass = names.get(step.low);
        answer.first_fail = self.high().and_then(|high| names.get(high + 1));
        if step.low < self.high().unwrap_or(top) {
            answer.doubt = Some(span(step.low + 1, self.high()));
        }
        if let Some(floor) = step.likeliest.filter(|&floor| self.has_grounds_for(floor)) {
            answer.likeliest = names.get(floor);
            answer.likeliest_fail = names.get(floor + 1);
        }
        answer.safe = names.get(advice.cautious).filter(|_| advice.safety != Safety::Unknown);
        let base = if search.question.shift.is_some() { step.low } else { advice.cautious };
        let with_margin = |margin| search.values.with_margin(base, margin).ok().flatten();
        answer.recommended = search.margin.as_ref().and_then(with_margin);
        let passes = advice.survives.first().copied().flatten();
        answer.regressed = search.gate.as_ref().and_then(|gate| gate.has_regressed(passes));
        answer.noise_seen = step.notes.iter().find_map(|note| match note {
            threshold::Note::NoiseSeen(kind) => Some(*kind),
            _ => None,
        });
        if search.question.shift.is_some() {
            answer.suspects = self.suspects();
        }
    }

    fn add_plan(&self, answer: &mut Answer) {
        let Self { search, evidence, advice, names, .. } = *self;
        let step = &advice.step;
        let floors = step.floors.iter().map(|&floor| floor.min(search.values.top()));
        answer.next = floors.map(|floor| names.of(floor)).collect();
        let is_in =
            |floors: &[u64], floor: Option<u64>| floor.is_some_and(|it| floors.contains(&it));
        answer.obsolete = evidence.running_values(|floor| is_in(&advice.obsolete, floor));
        answer.unaffordable = evidence.running_values(|floor| is_in(&advice.unaffordable, floor));
        if step.worst_case_rounds.is_none() && step.worst_case_cost.is_none() {
            return;
        }

        let costs = search.question.costs;
        let count =
            |cost: u128, each: u32| u64::try_from(cost / u128::from(each)).unwrap_or(u64::MAX);
        let in_doubt = self.high().map_or(u64::MAX, |high| high - step.low);
        let cheaper = costs.survived.min(costs.broken).get();
        let probes = step.worst_case_cost.map(|cost| count(cost, cheaper).min(in_doubt));
        let failures_left = answer.failures_left.map_or(u64::MAX, u64::from);
        let failures = step
            .worst_case_cost
            .zip(probes)
            .map(|(cost, probes)| count(cost, costs.broken.get()).min(failures_left).min(probes));
        answer.worst_case = Some(WorstCase {
            probes,
            failures,
            cost: step.worst_case_cost,
            rounds: step.worst_case_rounds,
        });
    }

    fn add_status(&self, answer: &mut Answer) {
        let Self { search, evidence, budget, advice, .. } = *self;
        let step = &advice.step;
        let top = search.values.top();
        let is_skipped = |floor| evidence.floors(Outcome::Skipped).any(|skipped| skipped == floor);
        let undecided_end =
            if step.low == 0 { Some(1) } else { self.high().filter(|&it| it == top) };
        let last_old = step.likeliest.unwrap_or(step.low);
        let is_all_steps = |shift| patterns::is_all_steps(&evidence.readings, last_old, shift);
        answer.status = match step.progress {
            _ if advice.has_no_shift => Status::NoShift,
            Progress::Found if self.high() == Some(0) => Status::AllFailed,
            Progress::Found if step.low >= top => Status::AllPassed,
            Progress::Found if undecided_end.is_some_and(is_skipped) => Status::SkippedAtThreshold,
            Progress::Found if undecided_end.is_some() => {
                let message = "The threshold is so near an end of the range that the probes cannot tell whether that end passes. Widen the range.";
                answer.notes.push(Note::new(Reason::EndUndecided, message));
                Status::Inconclusive
            }
            Progress::Found => Status::Found,
            _ if search.question.predicts() && evidence.failures > 0 => {
                let message = "A probe failed, which a prediction is meant to avoid, so the search ended at once.";
                answer.notes.push(Note::new(Reason::Prediction, message));
                Status::OutOfFailures
            }
            _ if advice.is_predicted => {
                let message = "This is where the fitted curve meets the limit. It was not tested, and a curve that bends further on would move it.";
                answer.notes.push(Note::new(Reason::Prediction, message));
                Status::Predicted
            }
            _ if search.question.shift.is_some_and(is_all_steps) => Status::Inconclusive,
            progress => return budget.go_on(progress, evidence, answer),
        };
    }

    /// Goes back to a few failures that may be a second stretch, before it claims an answer.
    fn check_for_a_second_stretch(&self, answer: &mut Answer) {
        let Self { search, evidence, budget, advice, names } = *self;
        let question = &search.question;
        let is_noisy = question.can_err() && question.shift.is_none();
        if answer.status != Status::Found || !is_noisy || budget.places == 0 {
            return;
        }
        let range = (advice.step.low, self.high().unwrap_or(search.values.top()));
        if let Some(floor) = patterns::suspected_stretch(evidence, range) {
            answer.status = Status::Searching;
            if !evidence.running_floors().contains(&floor) {
                answer.next = vec![names.of(floor)];
            }
        }
    }

    fn add_notes(&self, answer: &mut Answer) {
        let Self { search, evidence, advice, names, .. } = *self;
        let Search { question, values, .. } = search;
        let low = advice.step.low;
        let high = self.high().unwrap_or(values.top());
        if question.can_err() {
            answer.notes.extend(patterns::drift(evidence));
        }
        if answer.status == Status::Searching {
            return;
        }
        if let Some(shift) = question.shift.filter(|_| advice.has_no_shift) {
            answer.notes.extend(patterns::other_change(&evidence.readings, shift));
        } else if let Some(shift) = question.shift {
            let last_old = advice.step.likeliest.unwrap_or(low);
            answer.notes.extend(patterns::several_steps(&evidence.readings, last_old, shift));
        } else if question.can_err() {
            answer.notes.extend(patterns::noisy_stretches(evidence, names, (low, high)));
        }

        if answer.status == Status::SkippedAtThreshold {
            let doubt = Bracket::new(&evidence.history, low, high);
            answer.notes.extend(caveats::not_all_tried(doubt.testable(), doubt.skipped()));
        }
        if answer.status == Status::Found && values.is_coarse(low, high + 1) {
            let message = "The two sides are neighbours, and further apart than the precision. For a closer answer, give a finer step.";
            answer.notes.push(Note::new(Reason::StepTooCoarse, message));
        }
        if self.high().is_none() && answer.status != Status::Predicted {
            let message =
                "No top was found, so the threshold may be any higher than the last pass.";
            answer.notes.push(Note::new(Reason::NoTopFound, message));
        }
        if answer.safe.is_some() && advice.safety == Safety::ByTheCurve {
            let message = "The safe value follows from the fitted curve. It assumes that flukes far from the threshold are rare, which these probes are too few to show.";
            answer.notes.push(Note::new(Reason::AssumedRareFlukes, message));
        }
        if answer.recommended.is_some() && answer.safe.is_none() && question.shift.is_none() {
            let message =
                "The recommended value is not shown to pass as often as the confidence says.";
            answer.notes.push(Note::new(Reason::NoSafeValue, message));
        }
    }

    /// The solver's belief, with all that is past the last candidate gathered there.
    fn belief(&self) -> impl Iterator<Item = Run> {
        let top = self.search.values.top();
        let runs = &self.advice.step.belief;
        let beyond: f64 = runs.iter().filter(|run| run.low > top).map(|run| run.probability).sum();
        runs.iter().filter(move |run| run.low <= top).map(move |&run| match run.high {
            high if high >= top => Run { high: top, probability: run.probability + beyond, ..run },
            _ => run,
        })
    }

    fn belief_run(&self, run: Run) -> BeliefRun {
        let first = self.names.get(run.low);
        BeliefRun { first, last: self.names.get(run.high), probability: run.probability }
    }

    /// The likeliest first values of a new level.
    fn suspects(&self) -> Vec<Suspect> {
        let top = self.search.values.top();
        let each = |run: &Run| run.probability / (run.high - run.low + 1) as f64;
        let mut runs: Vec<Run> = self.belief().filter(|run| each(run) >= LEAST_CHANCE).collect();
        runs.sort_by(|a, b| each(b).total_cmp(&each(a)));
        let floors =
            runs.iter().flat_map(|run| (run.low..=run.high).map(|floor| (floor, each(run))));
        let suspect =
            |(floor, probability)| Suspect { value: self.names.of(floor + 1), probability };
        floors.filter(|&(floor, _)| floor < top).take(MOST_SUSPECTS).map(suspect).collect()
    }
}
