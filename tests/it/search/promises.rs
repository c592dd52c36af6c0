//! The contract's promises, on random searches. The model is a plain list of every candidate.

use std::num::NonZeroU32;

use eggladder::search::{
    Answer, Baseline, Candidates, Limit, Noise, NoiseKind, Outcome, Probe, Question, Reason,
    Search, Status,
};
use fastrand::Rng;

use crate::support::searches::{measured, run_on_workers, verdict};

/// A search on whole numbers, and the truth about them.
#[derive(Debug)]
struct Case {
    question: Question,
    /// From the passing side to the failing side.
    values: Vec<i64>,
    /// So many of them pass.
    passing: usize,
    skipped: Vec<i64>,
    precision: i64,
    margin: i64,
}

impl Case {
    fn new(random: &mut Rng) -> Self {
        let from = random.i64(0..40);
        let step = random.i64(1..5);
        let count = 1 + random.i64(0..300) / random.i64(1..40);
        let mut values: Vec<i64> = (0..count).map(|index| from + index * step).collect();
        let to = from + (count - 1) * step + random.i64(0..step);
        let mut question =
            Question::new(Candidates::range(from.to_string(), to.to_string(), step.to_string()));
        question.lowest = random.u8(..4) == 0;
        if question.lowest {
            values.reverse();
        }
        let precision = if random.bool() { step } else { random.i64(step..30 * step) };
        let margin = random.i64(1..10);
        question.precision = Some(precision.to_string());
        question.margin = Some(margin.to_string());
        question.parallel = [1, 1, 2, 5][random.usize(..4)];
        question.max_failures = NonZeroU32::new(random.u32(0..2) * random.u32(1..6));
        question.climb = random.u8(..5) == 0;
        question.costs.broken = NonZeroU32::new([1, 1, 7][random.usize(..3)]).unwrap();
        let any = |random: &mut Rng| values[random.usize(..values.len())];
        question.guess = Some(any(random).to_string()).filter(|_| random.u8(..4) == 0);
        question.baseline =
            Some(Baseline::new(any(random).to_string())).filter(|_| random.u8(..4) == 0);
        let passing =
            [0, values.len(), random.usize(..=values.len()), random.usize(..=values.len())];
        let stretch = values
            .iter()
            .skip(random.usize(..values.len()))
            .take(random.usize(..2) * random.usize(..12));
        let skipped = stretch.copied().collect();
        Self { question, passing: passing[random.usize(..4)], skipped, precision, margin, values }
    }

    /// How many candidates come before a value.
    fn place(&self, value: &str) -> usize {
        self.values.iter().position(|it| it.to_string() == value).expect("a candidate")
    }

    fn places(&self, probes: &[Probe], holds: impl Fn(&Outcome) -> bool) -> Vec<usize> {
        probes
            .iter()
            .filter(|probe| holds(&probe.outcome))
            .map(|probe| self.place(&probe.value))
            .collect()
    }

    /// What holds with or without noise. `fails` says whether an outcome is a failure.
    fn check(&self, answer: &Answer, probes: &[Probe], fails: impl Fn(&Outcome) -> bool) {
        let is_tested = |outcome: &Outcome| {
            !matches!(outcome, Outcome::Skip | Outcome::Lost | Outcome::Running)
        };
        let passed = self.places(probes, |outcome| is_tested(outcome) && !fails(outcome));
        let failed = self.places(probes, &fails);
        let furthest = passed.iter().max().copied();
        let place = |value: &Option<String>| value.as_deref().map(|value| self.place(value));
        assert!(place(&answer.last_pass) <= furthest && place(&answer.safe) <= furthest);
        assert_eq!(answer.failures as usize, failed.len());
        assert!(self.question.max_failures.is_none_or(|most| answer.failures <= most.get()));
        for side in [&answer.last_pass, &answer.first_fail].into_iter().flatten() {
            assert!(!probes.contains(&Probe::new(side, Outcome::Skip)));
        }

        let number = |value: &Option<String>| value.as_ref().unwrap().parse::<i64>().unwrap();
        match answer.status {
            Status::AllFailed => assert!(failed.contains(&0)),
            Status::AllPassed => assert!(passed.contains(&(self.values.len() - 1))),
            Status::Found => assert!(
                (number(&answer.first_fail) - number(&answer.last_pass)).abs() <= self.precision
            ),
            _ => {}
        }
        if answer.recommended.is_some() {
            let gap = number(&answer.last_pass) - number(&answer.recommended);
            assert!(self.margin <= if self.question.lowest { -gap } else { gap });
        }
    }

    /// No probe is more than twice the highest pass before it, unless the values between were skipped.
    fn check_climb(&self, probes: &[Probe]) {
        let mut highest: Option<i64> = None;
        for probe in probes {
            let value: i64 = probe.value.parse().unwrap();
            let next = self.values.iter().find(|&&it| Some(it) > highest);
            assert!(
                value <= 2 * highest.unwrap_or(0) || Some(&value) == next || Some(value) <= highest,
                "{value} after {highest:?}"
            );
            if self.place(&probe.value) < self.passing {
                highest = highest.max(Some(value));
            }
        }
    }
}

/// Runs `check`, and names the case if it fails.
fn on_case(case: &Case, check: impl FnOnce()) {
    let checked = std::panic::catch_unwind(std::panic::AssertUnwindSafe(check));
    assert!(
        checked.is_ok(),
        "{:?}, {} pass, skipping {:?}",
        case.question,
        case.passing,
        case.skipped
    );
}

#[test]
fn outcomes_that_repeat_are_always_placed_within_the_caps() {
    let mut random = Rng::with_seed(1);
    for round in 0..4_000 {
        let mut case = Case::new(&mut random);
        // The default follows the same plan, and then checks it.
        case.question.noise = Some(Noise::new(NoiseKind::None)).filter(|_| round % 8 != 0);
        // Numbers rise, in steps of any size, and may give way to a crash.
        let has_numbers = random.u8(..3) == 0;
        let mut numbers = vec![0.0];
        (0..case.values.len())
            .for_each(|at| numbers.push(numbers[at] + 0.01 + random.f64().powi(9) * 50.0));
        let limit = numbers[case.passing];
        case.question.limit = Some(Limit::at_most(limit)).filter(|_| has_numbers);
        let fails = |outcome: &Outcome| match outcome {
            Outcome::Measured(numbers) => numbers[0] > limit,
            outcome => *outcome == Outcome::Fail,
        };

        on_case(&case, || {
            let search = Search::new(case.question.clone()).unwrap();
            let (ended, _) = run_on_workers(&search, |value| {
                let place = case.place(&value.to_string());
                let outcome = match place {
                    _ if case.skipped.contains(&(value as i64)) => Outcome::Skip,
                    _ if has_numbers && place < case.passing + 5 => measured(numbers[place + 1]),
                    _ => verdict(place >= case.passing),
                };
                (outcome, random.f64())
            });
            let answer = &ended.answer;
            case.check(answer, &ended.probes, fails);
            assert!(answer.last_pass.as_ref().is_none_or(|pass| case.place(pass) < case.passing));
            assert!(answer.first_fail.as_ref().is_none_or(|fail| case.place(fail) >= case.passing));
            if let Some((baseline, regressed)) =
                case.question.baseline.as_ref().zip(answer.regressed)
            {
                assert_eq!(regressed, case.place(&baseline.value) >= case.passing);
            }
            if matches!(answer.status, Status::SkippedAtThreshold | Status::OutOfFailures) {
                let doubt = answer.doubt.as_ref().unwrap();
                let doubt = case.place(&doubt.first)..=case.place(doubt.last.as_ref().unwrap());
                assert!(
                    case.values[doubt].iter().all(|value| case.skipped.contains(value)),
                    "{answer:?} after {:?}",
                    ended.probes
                );
                return;
            }
            assert!(ended.has_concluded(), "{answer:?} after {:?}", ended.probes);
            if case.skipped.is_empty() {
                assert_eq!(answer.status == Status::AllFailed, case.passing == 0);
                assert_eq!(answer.status == Status::AllPassed, case.passing == case.values.len());
                assert_eq!(answer.regressed.is_some(), case.question.baseline.is_some());
                if case.question.climb && !case.question.lowest {
                    case.check_climb(&ended.probes);
                }
            }
        });
    }
}

#[test]
fn a_noisy_answer_never_says_more_than_its_probes_show() {
    let mut random = Rng::with_seed(2);
    for _ in 0..250 {
        let mut case = Case::new(&mut random);
        let kinds = [NoiseKind::Flaky, NoiseKind::Flaky, NoiseKind::Gradual, NoiseKind::Auto];
        case.question.noise = Some(Noise::new(kinds[random.usize(..4)]));
        case.question.max_failures = NonZeroU32::new(random.u32(0..2) * random.u32(1..30));
        case.question.max_probes = NonZeroU32::new(random.u32(1..80));
        on_case(&case, || {
            let search = Search::new(case.question.clone()).unwrap();
            let (ended, _) = run_on_workers(&search, |value| {
                let is_skipped = case.skipped.contains(&(value as i64));
                let fails =
                    (case.place(&value.to_string()) >= case.passing) != (random.u8(..20) == 0);
                (if is_skipped { Outcome::Skip } else { verdict(fails) }, random.f64())
            });
            case.check(&ended.answer, &ended.probes, |outcome| *outcome == Outcome::Fail);
            let spent = ended.probes.len() - ended.count(&Outcome::Lost);
            assert!(spent as u32 <= case.question.max_probes.unwrap().get());
            assert!(ended.answer.status != Status::Inconclusive || !ended.answer.notes.is_empty());
            let is_checked = ended.answer.confidence.is_some();
            assert!(!ended.has_concluded() || is_checked != ended.notes(Reason::NotChecked));
        });
    }
}
