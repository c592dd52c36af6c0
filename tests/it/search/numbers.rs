//! Searches on numbers: a limit, a prediction and a shift. `benches/numbers.rs` has the means.

use std::num::NonZeroU32;

use eggladder::search::{Direction, Limit, Outcome, Question, Reason, Search, Shift, Status};
use eggladder::solver::threshold::NoiseKind;
use fastrand::Rng;

use crate::support::searches::{ask, measured, noisy, scattered, up_to, verdict, whole};

fn with_limit(mut question: Question, limit: Limit) -> Question {
    question.limit = Some(limit);
    question
}

fn shift(values: u64, direction: Option<Direction>) -> Question {
    let mut shift = Shift::default();
    shift.direction = direction;
    let mut question = up_to(values);
    question.shift = Some(shift);
    question
}

#[test]
fn a_curve_that_misleads_costs_at_most_twice_the_plain_plan() {
    let mut random = Rng::with_seed(1);
    for case in 0..1_500 {
        let values = random.u64(2..5_000);
        let truth = random.u64(0..=values);
        let power = 8f64.powf(2.0 * random.f64() - 1.0);
        let mut question = up_to(values);
        question.max_failures = NonZeroU32::new(random.u32(0..2) * random.u32(2..6));
        let plain = Search::new(question.clone()).unwrap().answer(&[]).unwrap();
        let most = 2 * plain.worst_case.unwrap().probes.unwrap();

        let ended = ask(&with_limit(question, Limit::at_most(1.0)), |value| {
            let curve = (value as f64 / (truth as f64 + 0.5)).powf(power);
            match case % 5 {
                0 => measured(if value > truth { 1e9 } else { 0.5 }),
                1 if value > truth => Outcome::Fail,
                1 => measured(curve / 100.0),
                2 => measured(if value > truth { 1.0 + 1e6 * random.f64() } else { random.f64() }),
                3 => measured(1.0 + (curve - 1.0).powi(3).abs().max(1e-12).copysign(curve - 1.0)),
                _ => measured(curve),
            }
        });
        assert!(
            ended.has_concluded() && whole(&ended.answer.last_pass).unwrap_or(0) == truth,
            "case {case}"
        );
        assert!(ended.probes.len() as u64 <= most, "case {case}: {} of {most}", ended.probes.len());
    }
}

#[test]
fn a_smooth_curve_takes_few_probes_on_either_side_of_either_limit() {
    for truth in [300, 1_234, 4_000] {
        let edge = truth as f64 + 0.5;
        let rising = ask(&with_limit(up_to(4_096), Limit::at_most(edge * edge)), |it| {
            measured((it * it) as f64)
        });
        let falling =
            ask(&with_limit(up_to(4_096), Limit::at_least(-edge)), |it| measured(-(it as f64)));
        let mut lowest = with_limit(up_to(4_096), Limit::at_most(1.0 / (edge - 1.0)));
        lowest.lowest = true;
        let lowest = ask(&lowest, |value| measured(1.0 / value as f64));
        for ended in [rising, falling, lowest] {
            assert_eq!(whole(&ended.answer.last_pass), Some(truth));
            assert!(ended.probes.len() <= 8 && ended.answer.failures <= 3, "{:?}", ended.probes);
        }
    }
}

#[test]
fn a_prediction_avoids_failing_and_a_failure_ends_it() {
    let mut limit = Limit::at_most(9e6);
    limit.predict = true;
    let question = with_limit(up_to(4_096), limit);
    let answer = ask(&question, |value| measured((value * value) as f64)).answer;
    assert_eq!(
        (answer.status, answer.failures, whole(&answer.likeliest)),
        (Status::Predicted, 0, Some(3_000))
    );
    assert!(whole(&answer.last_pass) <= Some(3_000));

    let cliff =
        ask(&question, |value| if value > 700 { Outcome::Fail } else { measured(value as f64) });
    assert_eq!((cliff.answer.status, cliff.answer.failures), (Status::OutOfFailures, 1));
    assert!(cliff.holds(700) && cliff.notes(Reason::Prediction));
}

#[test]
fn a_noisy_prediction_follows_the_curve() {
    let predict = |limit: f64, scatter: f64| {
        let mut limit = Limit::at_most(limit);
        limit.predict = true;
        let mut random = Rng::with_seed(5);
        let line = |value| measured(scattered(3.0 * value as f64, scatter, 0.0, &mut random));
        ask(&with_limit(noisy(NoiseKind::Auto, 4_096, 1), limit), line)
    };
    for (scatter, expected) in [(0.0, 1_000..=1_000), (0.02, 950..=1_050)] {
        let ended = predict(3_001.0, scatter);
        let answer = &ended.answer;
        assert_eq!((answer.status, answer.failures), (Status::Predicted, 0));
        assert!(expected.contains(&whole(&answer.likeliest).unwrap()), "{answer:?}");
        let tested = ended.probes.iter().map(|probe| probe.value.parse().unwrap());
        assert_eq!(whole(&answer.last_pass), tested.max());
    }
    assert_eq!(predict(30_000.0, 0.02).answer.status, Status::AllPassed);
}

/// With these few runs, a true 90% passes and 70% does not.
#[test]
fn ties_among_rounded_numbers_are_not_taken_for_a_number_that_repeats() {
    let mut random = Rng::with_seed(6);
    let is_right = |_: &u32| {
        let ended = ask(&shift(1_000, None), |value| {
            let level = if value > 400 { 11.0 } else { 10.0 };
            measured(10.0 * scattered(level, 0.04, 0.0, &mut random).round())
        });
        whole(&ended.answer.first_fail) == Some(401)
    };
    let right = (0..40).filter(is_right).count();
    assert!(right >= 33, "{right}");
}

/// With these few runs, a true 95% passes and 70% does not.
#[test]
fn noisy_numbers_are_mostly_right_and_take_fewer_probes_than_their_signs() {
    let mut random = Rng::with_seed(2);
    let mut right = 0;
    let mut probes = [0; 2];
    for _ in 0..25 {
        let truth = random.u64(170..195);
        let delay = |value: f64| 1.0 / (210.0 - value);
        let limit = delay(truth as f64 + 0.5);
        let mut number = |value: u64| scattered(delay(value as f64), 0.05, 0.05, &mut random);
        let question = noisy(NoiseKind::Auto, 200, 6);
        let numbers = ask(&with_limit(question.clone(), Limit::at_most(limit)), |value| {
            measured(number(value))
        });
        right += u32::from(numbers.answer.status == Status::Found && numbers.holds(truth));
        probes[0] += numbers.probes.len();
        probes[1] += ask(&question, |value| verdict(number(value) > limit)).probes.len();
    }
    assert!(right >= 22 && probes[0] < probes[1], "{right} {probes:?}");
}

/// A slope from far below would make the flat top look much easier to search than it is.
#[test]
fn a_limit_near_a_plateau_is_mostly_placed() {
    let curve = |value: f64| 1.0 + 9.0 / (1.0 + (0.06 * (140.0 - value)).exp());
    let mut random = Rng::with_seed(5);
    let mut right = 0;
    for truth in 165..195 {
        let limit = Limit::at_most(curve(truth as f64 + 0.5));
        let ended = ask(&with_limit(noisy(NoiseKind::Auto, 200, 6), limit), |value| {
            measured(scattered(curve(value as f64), 0.03, 0.0, &mut random))
        });
        right += u32::from(ended.holds(truth));
    }
    assert!(right >= 25, "{right} of 30");
}

#[test]
fn a_shift_in_a_number_that_repeats_takes_little_more_than_bisection() {
    for truth in [1, 2, 333, 700, 1_023] {
        for after in [1_200.0, 800.0] {
            let ended = ask(&shift(1_024, None), |value| {
                measured(if value > truth { after } else { 1_000.0 })
            });
            let answer = &ended.answer;
            assert_eq!(
                (answer.status, whole(&answer.first_fail)),
                (Status::Found, Some(truth + 1))
            );
            assert_eq!(
                answer.change.map(|change| (change.before, change.after)),
                Some((1_000.0, after))
            );
            assert_eq!(answer.suspects[0].value, (truth + 1).to_string());
            assert!(
                ended.probes.len() <= 14 && answer.notes.is_empty(),
                "{truth}: {:?}",
                ended.probes
            );
        }
    }
}

/// With these few runs, a true 95% passes and 80% does not.
#[test]
fn a_noisy_shift_is_mostly_placed_and_none_is_seldom_invented() {
    let mut random = Rng::with_seed(3);
    let mut counts = [0; 2];
    for _ in 0..60 {
        let truth = random.u64(1..300);
        let mut search = |after: f64| {
            let level = |value| if value > truth { after } else { 100.0 };
            ask(&shift(300, None), |value| {
                measured(scattered(level(value), 0.03, 0.05, &mut random))
            })
        };
        counts[0] += u32::from(whole(&search(110.0).answer.first_fail) == Some(truth + 1));
        counts[1] += u32::from(search(100.0).answer.status == Status::NoShift);
    }
    assert!(counts.iter().all(|&count| count >= 54), "{counts:?}");
}

#[test]
fn a_change_that_is_small_or_goes_the_other_way_is_no_shift() {
    for (direction, after) in
        [(None, 1_010.0), (Some(Direction::Up), 500.0), (Some(Direction::Down), 2_000.0)]
    {
        let ended =
            ask(&shift(100, direction), |value| measured(if value > 40 { after } else { 1_000.0 }));
        assert_eq!(
            (ended.answer.status, ended.answer.first_fail),
            (Status::NoShift, None),
            "{after}"
        );
    }
}

#[test]
fn several_steps_and_a_drift_are_noted() {
    let curves: [fn(u64) -> f64; 2] =
        [|value| 100.0 + 10.0 * (value / 334) as f64, |value| 100.0 + 0.02 * value as f64];
    for curve in curves {
        let ended = ask(&shift(1_000, None), |value| measured(curve(value)));
        assert!(
            ended.notes(Reason::SeveralSteps) && ended.probes.len() < 200,
            "{:?}",
            ended.probes
        );
    }
}

#[test]
fn a_costly_setup_is_used_again() {
    let builds = |cost| {
        let mut random = Rng::with_seed(4);
        let mut question = shift(1_000, None);
        question.setup_cost = cost;
        let searches = (0..10).map(|_| {
            let level = |value| if value > 600 { 108.0 } else { 100.0 };
            ask(&question, |value| measured(scattered(level(value), 0.05, 0.0, &mut random)))
        });
        searches
            .map(|ended| ended.probes.chunk_by(|a, b| a.value == b.value).count())
            .sum::<usize>()
    };
    assert!(2 * builds(Some(20.0)) < builds(None));
}
