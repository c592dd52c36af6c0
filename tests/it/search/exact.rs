//! The plan on a line where outcomes repeat, against exhaustive search.

use std::collections::HashMap;

use eggladder::search::{Candidates, Outcome, Probe, Question, Search, WorstCase};
use eggladder::solver::eggs::{Costs, State, min_drops, next_drop};
use fastrand::Rng;

use crate::support::reference;
use crate::support::searches::{Ended, ask, believed, up_to, verdict, whole};

/// 0 eggs is any number.
fn question(floors: Option<u64>, eggs: u32, parallel: u32) -> Question {
    let top = floors.map(|floors| floors.to_string()).unwrap_or_default();
    let mut question = believed(Question::new(Candidates::range("1", top, "")));
    (question.max_failures, question.parallel) = (eggs.try_into().ok(), parallel);
    question
}

fn worst_case(question: &Question, probes: &[Probe]) -> WorstCase {
    Search::new(question.clone()).unwrap().answer(probes).unwrap().worst_case.unwrap()
}

/// The rounds that a search for `critical` takes. It must find it.
fn rounds(question: &Question, critical: u64) -> u64 {
    let search = Search::new(question.clone()).unwrap();
    let mut probes = Vec::new();
    for round in 0.. {
        let answer = search.answer(&probes).unwrap();
        if answer.next.is_empty() {
            let ended = Ended { answer, probes };
            assert!(ended.has_concluded() && ended.holds(critical), "{question:?} {critical}");
            return round;
        }
        let probe =
            |value: &String| Probe::new(value, verdict(value.parse::<u64>().unwrap() > critical));
        probes.extend(answer.next.iter().map(probe));
    }
    unreachable!()
}

/// The fewest rounds, by trying every set of drops.
struct Exhaustive<'a> {
    floors: u64,
    precision: u64,
    parallel: u32,
    testable: &'a [u64],
    known: HashMap<(u64, u64, u32), u64>,
}

impl Exhaustive<'_> {
    fn rounds(&mut self, low: u64, high: u64, eggs: u32) -> u64 {
        let floors: Vec<u64> =
            self.testable.iter().copied().filter(|&floor| low < floor && floor <= high).collect();
        // An answer must say whether each end passes.
        let has_ends = low > 0 && high < self.floors;
        if (high - low < self.precision && has_ends) || floors.is_empty() {
            return 0;
        }
        if let Some(&rounds) = self.known.get(&(low, high, eggs)) {
            return rounds;
        }
        let mut best = u64::from(u32::MAX);
        let most = eggs.min(self.parallel);
        for set in (1u32..1 << floors.len()).filter(|set| set.count_ones() <= most) {
            let drops = floors.iter().enumerate().filter(|(index, _)| set >> index & 1 == 1);
            let (mut from, mut breaks, mut worst) = (low, set.count_ones(), 0);
            for (_, &floor) in drops {
                worst = worst.max(self.rounds(from, floor - 1, eggs - breaks));
                (from, breaks) = (floor, breaks - 1);
            }
            best = best.min(1 + worst.max(self.rounds(from, high, eggs)));
        }
        self.known.insert((low, high, eggs), best);
        best
    }
}

#[test]
fn the_rounds_are_the_fewest_possible() {
    let mut random = Rng::with_seed(1);
    for case in 0..600 {
        let (floors, eggs, parallel) = (random.u64(1..=12), random.u32(1..=6), random.u32(1..=4));
        let precision = random.u64(1..=4);
        let mut question = question(Some(floors), eggs, parallel);
        question.precision = Some(precision.to_string());
        if parallel > 1 {
            question.costs.broken = random.u32(1..=3).try_into().unwrap();
            question.costs.survived = 2.try_into().unwrap();
        }
        let (skipped, testable): (Vec<u64>, _) =
            (1..=floors).partition(|_| case % 2 == 1 && random.u8(..4) == 0);
        let skips: Vec<_> =
            skipped.iter().map(|floor| Probe::new(floor.to_string(), Outcome::Skip)).collect();
        let mut exhaustive =
            Exhaustive { floors, precision, parallel, testable: &testable, known: HashMap::new() };
        let fewest = exhaustive.rounds(0, floors, eggs);
        assert_eq!(worst_case(&question, &skips).rounds, Some(fewest), "{question:?} {skipped:?}");
        if skipped.is_empty() {
            let worst = (0..=floors).map(|critical| rounds(&question, critical)).max();
            assert_eq!(worst, Some(fewest), "{question:?}");
        }
    }
}

#[test]
fn parallel_rounds_settle_the_reference_floors() {
    for row in reference("parallel_floors_in_1_to_6_rounds").as_array().unwrap() {
        let number = |key: &str| row[key].as_u64().unwrap() as u32;
        for (rounds, floors) in (1..).zip(row["floors"].as_array().unwrap()) {
            let worst = |floors| {
                worst_case(&question(Some(floors), number("eggs"), number("parallel")), &[]).rounds
            };
            let floors = floors.as_u64().unwrap();
            assert_eq!([worst(floors), worst(floors + 1)], [Some(rounds), Some(rounds + 1)]);
        }
    }
}

#[test]
fn single_probes_are_the_drops_of_next_drop() {
    let mut random = Rng::with_seed(2);
    for _ in 0..300 {
        let (floors, eggs) = (1 + (random.u64(1..1 << 62) >> random.u32(..60)), random.u32(1..=9));
        let mut question = question(Some(floors), eggs, 1);
        let mut cost = || random.u32(1..=3).try_into().unwrap();
        question.costs = Costs { survived: cost(), broken: cost() };
        let puzzle =
            next_drop(question.max_failures.unwrap(), floors, question.costs, &[]).unwrap();
        let answer = Search::new(question).unwrap().answer(&[]).unwrap();
        assert_eq!(State::Searching(answer.next[0].parse().unwrap()), puzzle.state);
        assert_eq!(answer.worst_case.unwrap().cost, Some(puzzle.worst_case_cost));
    }
}

#[test]
fn no_top_costs_at_most_twice_the_drops_and_a_gentle_start() {
    for eggs in [1, 2, 3, 5, 64] {
        for critical in (0..300).chain([1 << 40, 10u64.pow(18)].into_iter().filter(|_| eggs == 64))
        {
            let most = 2 * min_drops(eggs.try_into().unwrap(), critical + 1).drops + 2;
            assert!(rounds(&question(None, eggs, 1), critical) <= most, "{eggs} {critical}");
        }
    }
}

#[test]
fn a_guess_is_quick_when_near_and_harmless_when_wrong() {
    for (floors, guess) in [(Some(1_000), 420), (None, 420), (Some(500), 500), (Some(500), 0)] {
        for critical in 0..=500u64 {
            let drops = |eggs| {
                let mut question = question(floors, eggs, 1);
                question.guess = Some(guess.to_string());
                rounds(&question, critical) as f64
            };
            match critical.abs_diff(guess) {
                0 => assert!(drops(0) <= 2.0 && drops(2) <= 2.0),
                off => assert!(drops(0) <= 4.0 + 2.0 * (off as f64).log2(), "{guess} {critical}"),
            }
        }
    }
}

#[test]
fn a_stretch_of_skips_is_stepped_over() {
    for (critical, most) in [(29, 16), (190, 16), (90, 20), (150, 20)] {
        let test = |floor| {
            if (100..140).contains(&floor) { Outcome::Skip } else { verdict(floor > critical) }
        };
        let ended = ask(&believed(up_to(200)), test);
        assert!(
            whole(&ended.answer.last_pass) == Some(critical) && ended.probes.len() <= most,
            "{:?}",
            ended.probes
        );
    }
}
