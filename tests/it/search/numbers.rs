//! Searches on numbers against a limit. `benches/noisy.rs` has the means.

use std::num::NonZeroU32;

use eggladder::search::{Limit, Outcome, Probe, Question, Reason, Search, Status};
use fastrand::Rng;

use crate::support::searches::{ask, believed, measured, normal, scattered, up_to, whole};
use crate::support::worlds::{
    self, LINE, PLATEAU, QUEUE, S_CURVE, SQUARE, Score, plain, with_precision,
};

fn with_limit(mut question: Question, limit: Limit) -> Question {
    question.limit = Some(limit);
    question
}

#[test]
fn a_curve_that_misleads_costs_at_most_twice_the_plain_plan() {
    let mut random = Rng::with_seed(1);
    for case in 0..1_500 {
        let values = random.u64(2..5_000);
        let truth = random.u64(0..=values);
        let power = 8f64.powf(2.0 * random.f64() - 1.0);
        let mut question = believed(up_to(values));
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
        let rising = ask(&with_limit(believed(up_to(4_096)), Limit::at_most(edge * edge)), |it| {
            measured((it * it) as f64)
        });
        let falling = ask(&with_limit(believed(up_to(4_096)), Limit::at_least(-edge)), |it| {
            measured(-(it as f64))
        });
        let mut lowest = with_limit(believed(up_to(4_096)), Limit::at_most(1.0 / (edge - 1.0)));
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
    let question = with_limit(believed(up_to(4_096)), limit);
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
        ask(&with_limit(up_to(4_096), limit), line)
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

#[test]
fn a_prediction_keeps_climbing_while_the_numbers_are_far_from_the_limit() {
    let question = worlds::limited(up_to(1_000), 50.0, true);
    let curve = |value: u64| 10.0 + 40.0 * (value as f64 / 120.0).powi(3);
    let ended = ask(&question, |value| {
        measured([10.0, 10.1, 10.6].get(value as usize - 1).copied().unwrap_or(curve(value)))
    });
    assert!((108..=132).contains(&whole(&ended.answer.likeliest).unwrap()), "{:?}", ended.probes);

    for curve in [LINE, SQUARE, QUEUE] {
        let score =
            Score::mean(0..40, |random| worlds::prediction(curve, plain(0.03, random), random));
        assert!(score.right >= 0.9, "{score:?}");
    }
}

#[test]
fn a_number_that_repeats_exactly_takes_four_more_probes() {
    for truth in [7, 300, 4_000] {
        let question = with_limit(up_to(4_096), Limit::at_most(3.0 * truth as f64));
        let [checked, plain] = [question.clone(), believed(question)]
            .map(|it| ask(&it, |value| measured(3.0 * value as f64)));
        assert_eq!(
            (whole(&checked.answer.last_pass), checked.answer.confidence),
            (Some(truth), Some(0.95))
        );
        assert_eq!(checked.probes.len(), plain.probes.len() + 4);
    }
}

#[test]
fn a_limit_on_noisy_numbers_is_seldom_wrong() {
    for (curve, scatter) in [(QUEUE, 0.1), (PLATEAU, 0.03), (S_CURVE, 0.05)] {
        let score = Score::mean(0..20, |random| {
            worlds::limit(&with_precision(200, 6), curve, plain(scatter, random), random)
        });
        assert!(score.wrong <= 0.051 && score.right >= 0.85, "{score:?}");
    }
}

#[test]
fn with_no_precision_scatter_ends_on_a_range() {
    let score = Score::mean(0..20, |random| {
        worlds::limit(&up_to(200), (|x| x, 50, 150), plain(0.09, random), random)
    });
    assert!(score.right >= 0.949 && score.probes <= 80.0, "{score:?}");
}

#[test]
fn a_prediction_stays_short_of_a_known_failure() {
    let search = Search::new(worlds::limited(up_to(1_000), 500.0, true)).unwrap();
    let mut probes = vec![Probe::new("50", Outcome::Fail)];
    probes[0].given = true;
    while let Some(value) = search.answer(&probes).unwrap().next.pop() {
        let number = value.parse().unwrap();
        assert!(number < 50.0);
        probes.push(Probe::new(value, measured(number)));
    }
    assert_eq!(whole(&search.answer(&probes).unwrap().likeliest), Some(49));
}

#[test]
fn rounding_is_not_taken_for_a_number_that_repeats() {
    let mut question = worlds::limited(up_to(64), 10.0, false);
    question.max_probes = NonZeroU32::new(22);
    let score = Score::mean(0..300, |random| {
        let truth = random.u64(10..54);
        let level = |value| 10.5 + 0.04 * (value as f64 - truth as f64 - 0.5);
        let ended = ask(&question, |value| measured((level(value) + 0.3 * normal(random)).round()));
        Score::new(&ended, ended.holds(truth))
    });
    assert!(score.wrong <= 0.02, "{score:?}");
}
