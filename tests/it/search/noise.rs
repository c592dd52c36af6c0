//! What a noisy search claims, and what it warns of. `benches/noisy.rs` has the shares that are right.

use std::num::NonZeroU32;

use eggladder::search::{Candidates, Outcome, Probe, Reason, Search, Status};
use eggladder::solver::threshold::NoiseKind::{Auto, Flaky, Gradual};
use fastrand::Rng;

use crate::support::noisy::{self as floors, World};
use crate::support::searches::{Ended, ask, noisy, up_to, verdict, whole};

fn many(runs: u64, mut search: impl FnMut(&mut Rng) -> bool) -> u64 {
    (0..runs).filter(|&seed| search(&mut Rng::with_seed(seed))).count() as u64
}

#[test]
fn an_untested_load_is_never_called_safe() {
    let mut question = noisy(Gradual, 1, 1);
    question.candidates = Candidates::range("1", "", "");
    question.precision = Some("20%".into());
    question.max_probes = NonZeroU32::new(5);
    let Ended { answer, .. } = ask(&question, |value| verdict(value > 18));
    assert_eq!(
        (answer.status, whole(&answer.last_pass), answer.first_fail),
        (Status::Inconclusive, Some(16), None)
    );
    assert!(whole(&answer.safe) <= Some(16));
}

#[test]
fn auto_says_which_noise_it_saw() {
    for (world, precision, kind) in
        [(World::Flaky(0.2, 0.2), 1, Flaky), (World::Logistic(8.0, 0.0), 11, Gradual)]
    {
        let seen = many(10, |random| {
            let ended = ask(&noisy(Auto, 200, precision), |value| {
                verdict(random.f64() < world.break_chance(value, 80))
            });
            ended.answer.noise_seen == Some(kind)
        });
        assert!(seen >= 7, "{world:?} {seen}");
    }
}

/// Unwarned, a third of these are wrong.
#[test]
fn a_wide_curve_searched_as_flaky_is_seldom_wrong_without_a_warning() {
    let misled = many(40, |random| {
        let truth = random.u64(20..180);
        let test =
            |value| verdict(random.f64() < World::Logistic(8.0, 0.0).break_chance(value, truth));
        let ended = ask(&noisy(Flaky, 200, 11), test);
        assert!(
            !ended.notes(Reason::WrongNoise)
                || (ended.answer.confidence.is_none() && !ended.has_concluded())
        );
        ended.has_concluded() && !ended.holds(truth)
    });
    assert!(misled <= 6, "{misled}");
}

#[test]
fn a_test_that_often_fails_everywhere_has_no_safe_value() {
    for kind in [Flaky, Auto] {
        let named = many(30, |random| {
            let ended =
                ask(&noisy(kind, 200, 1), |value| verdict(value > 120 || random.f64() < 0.1));
            ended.answer.safe.is_some()
        });
        assert!(named <= 2, "{kind:?} {named}");
    }
}

#[test]
fn auto_takes_no_safe_value_from_a_curve() {
    let world = World::Logistic(3.0, 0.1);
    let named = many(40, |random| {
        let test = |value| verdict(random.f64() < world.break_chance(value, 120));
        ask(&noisy(Auto, 200, 11), test).answer.safe.is_some()
    });
    assert_eq!(named, 0);
}

#[test]
fn a_safe_value_allows_for_a_long_tail_and_says_what_it_assumes() {
    let world = World::Lopsided(8.0, 2.0);
    let mut named = 0;
    let too_bold = many(40, |random| {
        let test = |value| verdict(random.f64() < world.break_chance(value, 120));
        let ended = ask(&noisy(Gradual, 200, 11), test);
        let Some(safe) = whole(&ended.answer.safe) else { return false };
        named += 1;
        assert!(ended.notes(Reason::AssumedRareFlukes) || ended.count(&Outcome::Pass) >= 59);
        world.break_chance(safe, 120) > 0.05
    });
    assert!(named >= 15 && too_bold <= 4, "{too_bold} of {named}");
}

#[test]
fn a_right_guess_saves_probes() {
    for mut question in [noisy(Flaky, 1_000, 1), noisy(Gradual, 1_000, 11)] {
        let unguided = ask(&question, |value| verdict(value > 640));
        question.guess = Some("640".into());
        let guided = ask(&question, |value| verdict(value > 640));
        assert!(guided.holds(640) && 10 * guided.probes.len() <= 7 * unguided.probes.len());
    }
}

#[test]
fn a_second_failing_stretch_is_named() {
    let probe = |value: u64| {
        Probe::new(value.to_string(), verdict((200..=300).contains(&value) || value >= 800))
    };
    let probes: Vec<_> =
        (1..=50).map(|step| 20 * step).chain([799; 6]).chain([800; 6]).map(probe).collect();
    let refusal = Search::new(up_to(1_000)).unwrap().answer(&probes).unwrap_err().to_string();
    assert!(refusal.contains("200 to 300, and 800 to 1000"), "{refusal}");

    let answer = Search::new(noisy(Flaky, 1_000, 1)).unwrap().answer(&probes).unwrap();
    let note =
        answer.notes.iter().find(|note| note.reason == Reason::TwoStretches).expect("a note");
    assert!(note.message.contains("200 to 300, and 800 to 1000"), "{note:?}");
    assert_eq!((answer.status, answer.confidence), (Status::Inconclusive, None));
}

#[test]
fn a_test_that_drifts_is_noted_and_a_steady_one_is_not() {
    let drifts = |fails: fn(usize) -> bool| {
        let probes: Vec<_> = (0..40)
            .map(|time| Probe::new((50 + time % 2).to_string(), verdict(fails(time))))
            .collect();
        let answer = Search::new(noisy(Flaky, 100, 1)).unwrap().answer(&probes).unwrap();
        answer.notes.iter().any(|note| note.reason == Reason::Drift)
    };
    assert!(drifts(|time| time < 16));
    assert!(!drifts(|time| time % 5 < 2));
}

#[test]
fn pure_chance_ends_inconclusive() {
    let noted = many(10, |random| {
        let ended = ask(&noisy(Flaky, 1_000, 1), |_| verdict(random.bool()));
        ended.answer.status == Status::Inconclusive && ended.notes(Reason::LooksRandom)
    });
    assert!(noted >= 8, "{noted}");
}

#[test]
fn outcomes_that_repeat_suit_every_kind_of_noise() {
    for kind in [Flaky, Gradual, Auto] {
        for (truth, status) in [(0, Status::AllFailed), (9, Status::Found), (30, Status::AllPassed)]
        {
            let ended = ask(&noisy(kind, 30, 1), |value| verdict(value > truth));
            assert!(
                ended.answer.status == status && ended.holds(truth),
                "{kind:?} {:?}",
                ended.answer
            );
        }
    }
}

#[test]
fn a_cap_that_is_too_low_is_told_at_the_start() {
    let warns = |cap| {
        let mut question = noisy(Auto, 1_000, 1);
        question.max_failures = NonZeroU32::new(cap);
        let answer = Search::new(question).unwrap().answer(&[]).unwrap();
        answer.notes.iter().any(|note| note.reason == Reason::FewFailures)
    };
    assert!(warns(3) && !warns(30));
}

#[test]
fn a_guess_of_0_in_a_huge_building_is_left_behind() {
    for floors in [1 << 57, i64::MAX as u64] {
        let mut problem = floors::problem(Flaky, floors, 0);
        problem.guess = Some(0);
        let searched = floors::search(&problem, |floor| floors::outcome(floor > floors / 3));
        assert_eq!((searched.last.low, searched.last.high), (floors / 3, Some(floors / 3)));
    }
}

#[test]
fn a_climb_under_a_ceiling_is_gentle() {
    let mut question = noisy(Auto, 100_000, 10);
    question.climb = true;
    let ended = ask(&question, |value| verdict(value > 300));
    let mut failed = ended.probes.iter().filter(|probe| probe.outcome == Outcome::Fail);
    assert!(ended.holds(300) && failed.all(|probe| probe.value.parse::<u64>().unwrap() <= 600));
}

#[test]
fn a_hint_of_a_second_stretch_is_tested_again() {
    let fails = |value: u64| verdict((200..=300).contains(&value) || value >= 800);
    let search = Search::new(noisy(Auto, 1_000, 1)).unwrap();
    let mut next = [210, 230, 250, 290, 400, 500, 600, 700, 900].map(|it| it.to_string()).to_vec();
    let mut probes = Vec::new();
    let answer = loop {
        probes.extend(next.iter().map(|value| Probe::new(value, fails(value.parse().unwrap()))));
        let answer = search.answer(&probes).unwrap();
        if answer.next.is_empty() {
            break answer;
        }
        next = answer.next;
    };
    assert_eq!(answer.status, Status::Inconclusive);
    assert!(answer.notes.iter().any(|note| note.reason == Reason::TwoStretches), "{answer:?}");
}

#[test]
fn the_best_guess_and_the_safe_value_need_probes_behind_them() {
    for kind in [Flaky, Gradual, Auto] {
        let mut question = noisy(kind, 1_000_000, 1);
        question.climb = true;
        question.max_probes = NonZeroU32::new(3);
        let unasked = Search::new(question.clone()).unwrap().answer(&[]).unwrap();
        for answer in [unasked, ask(&question, |_| Outcome::Pass).answer] {
            assert_eq!([answer.likeliest, answer.likeliest_fail, answer.safe], [None, None, None]);
        }
    }
    let test = |value| if (40..=42).contains(&value) { Outcome::Skip } else { verdict(value > 41) };
    assert_eq!(ask(&noisy(Flaky, 100, 1), test).answer.likeliest, None);
}
