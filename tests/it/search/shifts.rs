//! The search for every step in a number's level. `benches/noisy.rs` has the means.

use eggladder::search::{Candidates, Direction, Outcome, Reason, Status};
use fastrand::Rng;

use crate::support::searches::{History, ask, measured, scattered, whole};
use crate::support::worlds::{SCATTERS, Score, plain, rises, shifting, steps};

#[test]
fn a_step_in_a_number_that_repeats_is_exact() {
    for truth in [1, 2, 333, 700, 1_023] {
        for (before, after) in [(1_000.0, 1_200.0), (1_000.0, 800.0), (0.0, 5.0), (-10.0, 1e9)] {
            let ended = ask(&shifting(1_024, None), |value| {
                measured(if value > truth { after } else { before })
            });
            let answer = &ended.answer;
            assert_eq!(
                (answer.status, steps(&ended)),
                (Status::Found, vec![truth + 1]),
                "{:?}",
                ended.probes
            );
            assert_eq!(
                answer.change.map(|it| (it.before, it.after)),
                Some((Some(before), Some(after)))
            );
            assert_eq!(
                (&answer.suspects[0].value, answer.confidence),
                (&(truth + 1).to_string(), Some(0.95))
            );
            assert!(
                ended.probes.len() <= 28 && answer.notes.is_empty(),
                "{truth}: {:?}",
                ended.probes
            );
        }
    }
}

#[test]
fn every_kind_of_scatter_places_a_rise_and_invents_none() {
    for count in [0, 1] {
        let mut all = Score::default();
        for (name, kind) in SCATTERS {
            let mut question = shifting(256, Some(Direction::Up));
            question.parallel = if name.contains("slots") { 2 } else { 1 };
            let score = Score::mean(0..10, |random| {
                rises(&question, 256, count, 1.1, kind(random), random)
            });
            all.right += score.right / SCATTERS.len() as f64;
        }
        assert!(all.right >= 0.949, "{count} {all:?}");
    }
}

#[test]
fn rounded_numbers_are_not_taken_for_a_number_that_repeats() {
    let score = Score::mean(0..20, |random| {
        let level = |value| if value > 40 { 11.0 } else { 10.0 };
        let ended = ask(&shifting(100, Some(Direction::Up)), |value| {
            measured(scattered(level(value), 0.04, 0.0, random).round())
        });
        Score::new(&ended, steps(&ended) == [41])
    });
    assert!(score.wrong <= 0.051 && score.right >= 0.85, "{score:?}");
}

#[test]
fn a_change_that_is_small_or_goes_the_other_way_is_no_shift() {
    for (direction, after) in
        [(None, 1_010.0), (Some(Direction::Up), 500.0), (Some(Direction::Down), 2_000.0)]
    {
        let answer = ask(&shifting(100, direction), |value| {
            measured(if value > 40 { after } else { 1_000.0 })
        })
        .answer;
        assert_eq!(
            (answer.status, answer.first_fail, answer.change),
            (Status::NoShift, None, None),
            "{after}"
        );
    }
}

#[test]
fn every_step_is_listed_and_the_largest_is_the_answer() {
    let level = |value| {
        [100.0, 110.0, 143.0, 114.4][[20, 50, 80].iter().filter(|&&step| step <= value).count()]
    };
    let ended = ask(&shifting(100, None), |value| measured(level(value)));
    assert_eq!((steps(&ended), whole(&ended.answer.first_fail)), (vec![20, 50, 80], Some(50)));
    assert_eq!(ended.answer.shifts[2].change.after, Some(114.4));

    let question = shifting(64, Some(Direction::Up));
    let score =
        Score::mean(0..10, |random| rises(&question, 64, 3, 1.15, plain(0.02, random), random));
    assert!(score.right >= 0.89 && score.wrong == 0.0, "{score:?}");
}

#[test]
fn every_step_is_found_on_a_graph() {
    let mut random = Rng::with_seed(1);
    for _ in 0..15 {
        let history = History::random(60, &mut random);
        let mut culprits = random.choose_multiple(1..60u64, 3);
        culprits.sort_unstable();
        let changed: Vec<_> =
            culprits.iter().map(|&culprit| history.changed_by(culprit as usize)).collect();
        let level = |commit: u64| {
            1.2f64.powi(changed.iter().filter(|it| it[commit as usize]).count() as i32)
        };
        let mut question = history.question(false);
        question.shift = shifting(1, Some(Direction::Up)).shift;
        let ended = ask(&question, |commit| measured(level(commit)));
        assert_eq!(steps(&ended), culprits, "{:?} {:?}", history.0, ended.probes);
    }
}

#[test]
fn steps_that_cancel_are_not_taken_for_one_or_for_none() {
    for flips in [&[30, 70][..], &[20, 45, 90]] {
        let level = |value| [100.0, 120.0][flips.iter().filter(|&&flip| flip <= value).count() % 2];
        assert_eq!(steps(&ask(&shifting(100, None), |value| measured(level(value)))), flips);
    }
}

#[test]
fn a_drift_is_no_step() {
    let ended = ask(&shifting(1_000, None), |value| measured(100.0 + 0.02 * value as f64));
    assert_eq!((ended.answer.status, steps(&ended)), (Status::Inconclusive, vec![]));
    assert!(ended.notes(Reason::SeveralSteps) && ended.probes.len() < 150, "{:?}", ended.probes);
}

#[test]
fn a_timeout_is_past_every_number() {
    let ended = ask(&shifting(100, Some(Direction::Up)), |value| {
        if value > 60 { Outcome::Fail } else { measured(1.0) }
    });
    assert_eq!((ended.answer.status, steps(&ended)), (Status::Found, vec![61]));
    assert_eq!(ended.answer.change.map(|it| (it.before, it.after)), Some((Some(1.0), None)));
    assert_eq!(ask(&shifting(100, None), |_| Outcome::Fail).answer.status, Status::AllFailed);
}

#[test]
fn skips_that_hide_a_step_are_bracketed() {
    let test = |value| {
        if (40..=44).contains(&value) || value < 3 {
            Outcome::Skip
        } else {
            measured(if value > 42 { 2.0 } else { 1.0 })
        }
    };
    let answer = ask(&shifting(100, None), test).answer;
    assert_eq!(
        (answer.status, whole(&answer.last_pass), whole(&answer.first_fail)),
        (Status::SkippedAtThreshold, Some(39), Some(45))
    );
}

#[test]
fn scatter_that_is_too_large_is_told_and_ends_in_good_time() {
    let mut random = Rng::with_seed(2);
    let ended = ask(&shifting(100, Some(Direction::Up)), |_| {
        measured(scattered(100.0, 0.25, 0.0, &mut random))
    });
    assert_eq!((ended.answer.status, ended.probes.len()), (Status::Inconclusive, 120));
    assert!(ended.answer.notes.iter().any(|note| note.message.contains("may take about")));
}

#[test]
fn a_costly_setup_is_used_again() {
    let builds = |cost| {
        let mut random = Rng::with_seed(4);
        let mut question = shifting(1_000, Some(Direction::Up));
        question.setup_cost = cost;
        let level = |value| if value > 600 { 108.0 } else { 100.0 };
        let searches = (0..4).map(|_| {
            ask(&question, |value| measured(scattered(level(value), 0.04, 0.0, &mut random)))
        });
        searches
            .map(|ended| ended.probes.chunk_by(|a, b| a.value == b.value).count())
            .sum::<usize>()
    };
    assert!(3 * builds(Some(20.0)) < 2 * builds(None));
}

#[test]
fn a_step_beside_a_skipped_end_is_found() {
    let test = |value| {
        if value > 92 { Outcome::Skip } else { measured(if value >= 90 { 2.0 } else { 1.0 }) }
    };
    assert_eq!(steps(&ask(&shifting(100, None), test)), [90]);

    let mut question = History(vec![vec![], vec![0], vec![1], vec![0], vec![2, 3]]).question(false);
    question.shift = shifting(1, None).shift;
    let test = |commit| {
        if commit == 4 { Outcome::Skip } else { measured(if commit == 2 { 2.0 } else { 1.0 }) }
    };
    assert_eq!(steps(&ask(&question, test)), [2]);
}

#[test]
fn with_no_top_it_climbs_gently_to_the_first_step() {
    let mut question = shifting(1, None);
    question.candidates = Candidates::range("1", "", "");
    let ended = ask(&question, |value| measured(if value >= 90 { 2.0 } else { 1.0 }));
    assert_eq!(steps(&ended), [90]);
    assert!(ended.probes.iter().all(|probe| probe.value.parse::<u64>().unwrap() <= 128));
}
