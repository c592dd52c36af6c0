//! The checked search on passes and failures. `benches/noisy.rs` has the means.

use std::num::NonZeroU32;

use eggladder::search::NoiseKind::{Auto, Flaky, Gradual};
use eggladder::search::{Candidates, Noise, Outcome, Probe, Question, Reason, Search, Status};
use fastrand::Rng;

use crate::support::searches::{
    Ended, ask, believed, noisy, run_on_workers, up_to, verdict, whole,
};
use crate::support::worlds::{self, Score, logistic, with_precision};

#[test]
fn a_test_that_repeats_takes_the_exact_plan_and_then_six_probes() {
    let mut probes = 0;
    for truth in (1..1_024).step_by(31) {
        let [checked, plain] = [up_to(1_024), believed(up_to(1_024))]
            .map(|it| ask(&it, |value| verdict(value > truth)));
        let (plan, check) = checked.probes.split_at(plain.probes.len());
        assert_eq!((plan, whole(&checked.answer.last_pass)), (&plain.probes[..], Some(truth)));
        assert!(
            check[..6]
                .iter()
                .all(|probe| [truth, truth + 1].contains(&probe.value.parse().unwrap()))
        );
        assert_eq!([checked.answer.confidence, plain.answer.confidence], [Some(0.95), None]);
        probes += checked.probes.len();
    }
    assert!(probes as f64 / 33.0 <= 16.5, "{probes}");
}

#[test]
fn flaky_outcomes_are_seldom_wrong() {
    for rates in [[0.05, 0.05], [0.1, 0.1], [0.0, 0.5]] {
        let score = Score::mean(0..40, |random| worlds::flaky(&up_to(256), 256, rates, random));
        assert!(score.right >= 0.949, "{rates:?} {score:?}");
    }
    let spoilt = Score::mean(0..20, worlds::spoilt);
    assert!(spoilt.right >= 0.949, "{spoilt:?}");
}

#[test]
fn a_wrong_hint_costs_probes_and_not_the_truth() {
    for kind in [Auto, Flaky, Gradual] {
        let question = noisy(kind, 200, 11);
        let gradual = Score::mean(0..20, |random| {
            worlds::gradual(&question, |it| logistic(it / 3.0), random)
        });
        let flaky = Score::mean(0..20, |random| worlds::flaky(&question, 200, [0.1, 0.1], random));
        assert!(
            gradual.wrong + flaky.wrong <= 0.101 && gradual.right + flaky.right >= 1.8,
            "{kind:?} {gradual:?} {flaky:?}"
        );
    }
}

/// Here every claim is false, and the noise is of kinds that the model does not know.
#[test]
fn outcomes_that_ignore_the_value_are_seldom_called_a_threshold() {
    let noises: [fn(usize, &mut Rng) -> bool; 3] =
        [|_, random| random.bool(), |time, _| time % 2 == 0, |time, _| time / 5 % 2 == 0];
    for fails in noises {
        let score = Score::mean(0..40, |random| {
            let mut question = up_to(random.u64(2..100));
            question.max_probes = NonZeroU32::new(60);
            let mut time = random.usize(..10);
            let ended = ask(&question, |_| {
                time += 1;
                verdict(fails(time, random))
            });
            Score::new(&ended, ended.answer.status != Status::Found)
        });
        assert!(score.wrong <= 0.051, "{score:?}");
    }
}

#[test]
fn uneven_workers_keep_the_answer_right() {
    let mut question = up_to(256);
    question.parallel = 4;
    let search = Search::new(question).unwrap();
    let score = Score::mean(0..30, |random| {
        let truth = random.u64(1..256);
        let test = |value| (verdict((value > truth) != (random.f64() < 0.1)), random.f64());
        let (ended, _) = run_on_workers(&search, test);
        Score::new(&ended, ended.holds(truth))
    });
    assert!(score.right >= 0.95, "{score:?}");
}

#[test]
fn a_cap_keeps_the_exact_plan_and_says_when_it_leaves_no_check() {
    for (cap, is_checked) in [(2, false), (20, true)] {
        let mut question = up_to(100);
        question.max_failures = NonZeroU32::new(cap);
        let ended = ask(&question, |value| verdict(value > 33));
        assert!(
            ended.probes.starts_with(&ask(&believed(question), |value| verdict(value > 33)).probes)
        );
        assert_eq!(
            (ended.answer.status, whole(&ended.answer.last_pass)),
            (Status::Found, Some(33))
        );
        assert_eq!(
            (ended.answer.confidence.is_some(), ended.notes(Reason::NotChecked)),
            (is_checked, !is_checked)
        );
    }
}

#[test]
fn given_rates_are_believed_with_no_check() {
    let mut noise = Noise::default();
    (noise.false_break_rate, noise.false_survival_rate) = (Some(0.05), Some(0.05));
    let mut question = up_to(1_024);
    question.noise = Some(noise);
    let score = Score::mean(0..100, |random| worlds::flaky(&question, 1_024, [0.05; 2], random));
    assert!(score.right >= 0.949 && score.probes < 17.0, "{score:?}");
}

#[test]
fn a_search_that_the_first_release_finished_stays_finished() {
    let values = [512, 768, 640, 704, 672, 656, 648, 644, 642, 641, 640, 641, 640, 641, 640];
    let ended = |count: usize| {
        let probe = |&value: &u64| {
            let mut probe = Probe::new(value.to_string(), verdict(value > 640));
            probe.migrated = true;
            probe
        };
        let probes: Vec<_> = values[..count].iter().map(probe).collect();
        Ended { answer: Search::new(up_to(1_024)).unwrap().answer(&probes).unwrap(), probes }
    };
    assert_eq!(ended(6).answer.status, Status::Searching);
    let finished = ended(values.len());
    assert_eq!((whole(&finished.answer.last_pass), finished.answer.confidence), (Some(640), None));
    assert!(finished.has_concluded() && finished.notes(Reason::NotChecked));
}

#[test]
fn a_safe_value_rests_on_probes_of_it_or_of_worse_ones() {
    let answer = |passes: usize| {
        let mut probes = vec![Probe::new("50", Outcome::Pass); passes];
        probes.iter_mut().for_each(|probe| probe.given = true);
        let search = Search::new(up_to(100)).unwrap();
        loop {
            let answer = search.answer(&probes).unwrap();
            let Some(value) = answer.next.first() else { break answer };
            probes.push(Probe::new(value, verdict(value.parse::<u64>().unwrap() > 70)));
        }
    };
    assert_eq!([whole(&answer(10).safe), whole(&answer(59).safe)], [None, Some(50)]);

    let mut random = Rng::with_seed(1);
    let flukes = |value| verdict(random.f64() < 0.1 + 0.9 * logistic((value as f64 - 120.0) / 3.0));
    assert_eq!(ask(&noisy(Gradual, 200, 11), flukes).answer.safe, None);
}

#[test]
fn a_precision_that_is_out_of_reach_ends_early_on_a_wider_range() {
    let mut random = Rng::with_seed(2);
    let ended = ask(&with_precision(1_000, 1), |value| {
        verdict(random.f64() < logistic((value as f64 - 500.5) / 40.0))
    });
    assert!(ended.answer.status == Status::Inconclusive && ended.holds(500), "{:?}", ended.answer);
    assert!(ended.notes(Reason::Plan) && ended.probes.len() < 200, "{}", ended.probes.len());
}

#[test]
fn a_right_guess_saves_probes() {
    let mut question = up_to(1_000);
    question.guess = Some("640".into());
    let guided = ask(&question, |value| verdict(value > 640));
    assert!(guided.holds(640) && guided.probes.len() <= 9, "{:?}", guided.probes);
}

#[test]
fn a_second_failing_stretch_is_named() {
    let probe = |value: u64| {
        Probe::new(value.to_string(), verdict((200..=300).contains(&value) || value >= 800))
    };
    let mut probes: Vec<_> = (1..=50).map(|step| probe(20 * step)).collect();
    let search = Search::new(up_to(1_000)).unwrap();
    let answer = loop {
        let answer = search.answer(&probes).unwrap();
        let Some(value) = answer.next.first() else { break answer };
        probes.push(probe(value.parse().unwrap()));
    };
    assert_eq!((answer.status, whole(&answer.first_fail)), (Status::Found, Some(800)));
    let note = answer.notes.iter().find(|note| note.reason == Reason::TwoStretches);
    assert!(note.is_some_and(|note| note.message.contains("200 to 300")), "{answer:?}");
}

#[test]
fn pure_chance_and_reversed_outcomes_end_inconclusive() {
    let mut random = Rng::with_seed(3);
    let ended = ask(&up_to(100), |_| verdict(random.bool()));
    assert!(ended.answer.status == Status::Inconclusive && !ended.answer.notes.is_empty());

    let probes: Vec<_> =
        (1..=20).map(|step| Probe::new((5 * step).to_string(), verdict(step <= 10))).collect();
    let answer =
        Search::new(up_to(100)).unwrap().answer(&[&probes[..], &probes[..]].concat()).unwrap();
    assert_eq!((answer.status, answer.notes[0].reason), (Status::Inconclusive, Reason::PoorFit));
}

#[test]
fn outcomes_that_repeat_suit_every_hint() {
    for kind in [Flaky, Gradual, Auto] {
        for (truth, status) in [(0, Status::AllFailed), (9, Status::Found), (30, Status::AllPassed)]
        {
            let ended = ask(&noisy(kind, 30, 1), |value| verdict(value > truth));
            assert!(
                ended.answer.status == status && ended.holds(truth),
                "{kind:?} {:?}",
                ended.answer
            );
            assert!(ended.probes.len() <= 40, "{kind:?} {:?}", ended.probes);
        }
    }
}

#[test]
fn a_huge_or_open_range_recovers_from_a_wrong_outcome() {
    for (top, truth) in [(i64::MAX.to_string(), 1u64 << 61), (String::new(), 5_000)] {
        let mut count = 0;
        let ended = ask(&Question::new(Candidates::range("1", top, "")), |value| {
            count += 1;
            verdict((value > truth) != (count == 4))
        });
        assert!(ended.has_concluded() && ended.holds(truth), "{:?}", ended.answer);
    }
}

#[test]
fn a_climb_under_a_ceiling_is_gentle() {
    let mut question = with_precision(100_000, 10);
    question.climb = true;
    let mut random = Rng::with_seed(4);
    let ended = ask(&question, |value| verdict(value > 300 || random.f64() < 0.1));
    assert!(
        ended.holds(300)
            && ended.probes.iter().all(|probe| probe.value.parse::<u64>().unwrap() <= 600)
    );
}

#[test]
fn probes_that_ignore_the_coin_win_no_check() {
    let is_fooled = |&truth: &u64| {
        let mut probes = ask(&believed(up_to(1_024)), |value| verdict(value > truth)).probes;
        probes.extend(vec![Probe::new((truth + 1).to_string(), Outcome::Fail); 30]);
        Search::new(up_to(1_024)).unwrap().answer(&probes).unwrap().confidence.is_some()
    };
    // The coin itself picks that side six times running for 1 pair in 64.
    assert!((480..520).filter(is_fooled).count() <= 2);
}

#[test]
fn the_default_cap_on_probes_leaves_room_for_the_exact_plan() {
    let mut question = up_to(5_000);
    question.max_failures = NonZeroU32::new(1);
    let ended = ask(&question, |value| verdict(value > 1_100));
    assert!(ended.has_concluded() && ended.holds(1_100) && ended.notes(Reason::NotChecked));
}

#[test]
fn a_test_that_always_passes_ends_even_with_no_top() {
    let ended = ask(&Question::new(Candidates::range("1", "", "")), |_| Outcome::Pass);
    assert!(
        ended.answer.status == Status::AllPassed && ended.probes.len() < 100,
        "{:?}",
        ended.answer
    );
}

#[test]
fn a_side_that_begins_to_skip_is_left() {
    let mut times = 0;
    let ended = ask(&up_to(1_000), |value| {
        times += u32::from(value == 500);
        if value == 500 && times > 1 { Outcome::Skip } else { verdict(value > 500) }
    });
    assert_eq!(
        (ended.answer.status, whole(&ended.answer.last_pass)),
        (Status::SkippedAtThreshold, Some(499))
    );
}
