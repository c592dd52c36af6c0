//! Searches in their users' own values: units, precision, margins, skips, baselines and running probes.

use std::num::NonZeroU32;

use eggladder::search::{
    Answer, Baseline, Candidates, Noise, NoiseKind, Outcome, Probe, Question, Reason, Search,
    Shift, Status,
};

use crate::support::searches::{History, ask, believed, up_to, verdict, whole};

fn range(from: &str, to: &str, precision: Option<&str>) -> Question {
    let mut question = Question::new(Candidates::range(from, to, ""));
    question.precision = precision.map(String::from);
    question
}

fn number(value: &str) -> f64 {
    value.trim_end_matches(char::is_alphabetic).parse().unwrap()
}

/// The end of a search in which numbers up to `truth` pass, whatever their unit.
fn find(question: Question, truth: f64) -> Answer {
    let search = Search::new(question).unwrap();
    let mut probes = Vec::new();
    loop {
        let answer = search.answer(&probes).unwrap();
        let Some(value) = answer.next.first() else { return answer };
        probes.push(Probe::new(value, verdict(number(value) > truth)));
    }
}

fn after(question: Question, probes: &[(&str, Outcome)]) -> Answer {
    let probes: Vec<_> =
        probes.iter().map(|(value, outcome)| Probe::new(*value, outcome.clone())).collect();
    Search::new(question).unwrap().answer(&probes).unwrap()
}

#[test]
fn a_percentage_takes_a_step_that_is_fine_enough() {
    for (from, to, precision, truth) in [
        ("1Gi", "64Gi", "5%", 1.3),
        ("1Gi", "64Gi", "5%", 33.3),
        ("0", "1", "1%", 0.37),
        ("0", "1", "1%", 0.0123),
        ("2s", "", "10%", 3.7),
    ] {
        let answer = find(range(from, to, Some(precision)), truth);
        let [pass, fail] = [answer.last_pass, answer.first_fail].map(|side| number(&side.unwrap()));
        assert_eq!(answer.status, Status::Found);
        assert!(pass <= truth && truth < fail, "{pass} {fail}");
        assert!(
            fail - pass <= pass * number(&precision.replace('%', "")) / 100.0 + 1e-12,
            "{pass} {fail}"
        );
    }
}

#[test]
fn whole_numbers_stay_whole_and_say_when_that_misses_the_precision() {
    let answer = find(range("1", "1000", Some("5%")), 3.0);
    assert_eq!((whole(&answer.last_pass), whole(&answer.first_fail)), (Some(3), Some(4)));
    assert!(answer.notes.iter().any(|note| note.reason == Reason::StepTooCoarse));
    let few = find(range("1", "16", Some("5%")), 10.0);
    assert_eq!((whole(&few.last_pass), whole(&few.first_fail)), (Some(10), Some(11)));
}

#[test]
fn a_margin_is_never_cut_short() {
    let mut question = range("1s", "100s", None);
    question.margin = Some("1900ms".into());
    assert_eq!(find(question, 50.0).recommended.as_deref(), Some("48s"));
}

#[test]
fn a_value_may_be_spelt_in_any_way_that_means_the_same() {
    let question = || Question::new(Candidates::range("512Mi", "2Gi", "512Mi"));
    let answer = after(believed(question()), &[("1Gi", Outcome::Pass), (" 1.5Gi ", Outcome::Fail)]);
    assert_eq!((answer.status, answer.last_pass.as_deref()), (Status::Found, Some("1024Mi")));

    let mut old = Probe::new("1024", Outcome::Fail);
    old.carried_over = true;
    let answer = Search::new(question()).unwrap().answer(&[old]).unwrap();
    assert_eq!((answer.first_fail, answer.failures), (None, 1));
}

#[test]
fn an_outcome_that_other_settings_made_useless_is_named() {
    let list = Question::new(Candidates::List(["10", "35", "45"].map(String::from).into()));
    let mut shift = up_to(50);
    shift.shift = Some(Shift::default());
    for (question, outcome, is_left_out) in [
        (list.clone(), Outcome::Fail, true),
        (list, Outcome::Skip, false),
        (range("1ms", "50ms", None), Outcome::Pass, true),
        (shift, Outcome::Pass, true),
        (up_to(50), Outcome::Fail, false),
        (up_to(30), Outcome::Fail, false),
    ] {
        let mut old = Probe::new("40", outcome);
        old.carried_over = true;
        let answer = Search::new(question).unwrap().answer(&[old]).unwrap();
        let note = answer.notes.iter().find(|note| note.reason == Reason::LeftOut);
        assert_eq!(note.is_some_and(|note| note.message.contains(" 40 ")), is_left_out);
    }
}

#[test]
fn a_plots_title_claims_no_more_than_the_probes_show() {
    let mut open = range("1", "", None);
    open.noise = Some(Noise::new(NoiseKind::Flaky));
    let mut shift = up_to(100);
    shift.shift = Some(Shift::default());
    for (mut question, probes, title) in [
        (open, &[][..], "Highest pass: unknown (searching)"),
        (shift, &[("50", Outcome::Measured(vec![1.0]))], "Shift at: unknown (searching)"),
        (
            History(vec![vec![], vec![0], vec![1]]).question(true),
            &[],
            "Culprit: unknown (searching)",
        ),
        (believed(up_to(9)), &[("5", Outcome::Fail)], "Highest pass: 4 or earlier (searching)"),
        (believed(up_to(9)), &[("1", Outcome::Fail)], "Highest pass: none (all-failed)"),
    ] {
        question.include_svg = true;
        let svg = after(question, probes).svg.unwrap();
        assert!(svg.contains(title), "{title} in {svg:.400}");
    }
}

#[test]
fn a_step_that_is_wider_than_the_range_gets_a_note() {
    for (from, to, is_noted) in [("0.1", "0.9", true), ("0.1", "1.1", false), ("5", "5", false)] {
        let notes = find(range(from, to, None), 9.0).notes;
        assert_eq!(notes.iter().any(|note| note.reason == Reason::StepTooCoarse), is_noted);
    }
}

#[test]
fn a_stretch_that_cannot_be_tested_is_bracketed_in_few_skips() {
    for noise in [None, Some(NoiseKind::Flaky), Some(NoiseKind::None)] {
        let mut question = up_to(1_000);
        question.noise = noise.map(Noise::new);
        let search = |question: &Question, truth: u64| {
            ask(question, |value| {
                if (400..=560).contains(&value) { Outcome::Skip } else { verdict(value > truth) }
            })
        };
        let inside = search(&question, 480);
        let answer = &inside.answer;
        assert_eq!(answer.status, Status::SkippedAtThreshold, "{noise:?} {:?}", inside.probes);
        assert_eq!((whole(&answer.last_pass), whole(&answer.first_fail)), (Some(399), Some(561)));
        assert!(
            inside.count(&Outcome::Skip) <= 30 && inside.notes(Reason::NotAllTried),
            "{noise:?} {:?}",
            inside.probes
        );

        let beside = search(&question, 390);
        assert_eq!(
            (beside.answer.status, whole(&beside.answer.last_pass)),
            (Status::Found, Some(390))
        );
        assert!(beside.count(&Outcome::Skip) <= 12, "{noise:?} {:?}", beside.probes);

        question.max_skips = NonZeroU32::new(200);
        let thorough = search(&question, 480);
        assert!(thorough.count(&Outcome::Skip) == 161 && !thorough.notes(Reason::NotAllTried));
    }
}

#[test]
fn a_probe_that_never_tells_anything_is_given_up() {
    for (outcome, reason, probes) in
        [(Outcome::Skip, Reason::TooManySkips, 24), (Outcome::Lost, Reason::TooManyLost, 200)]
    {
        for question in [up_to(1_000_000), range("1", "", None)] {
            let ended = ask(&question, |_| outcome.clone());
            assert_eq!((ended.answer.status, ended.probes.len()), (Status::Inconclusive, probes));
            assert!(ended.notes(reason));
        }
    }
}

#[test]
fn running_probes_hold_failures_and_say_when_they_are_no_longer_wanted() {
    let mut question = up_to(100);
    question.parallel = 3;
    question.max_failures = NonZeroU32::new(2);
    let running = |value| (value, Outcome::Running);
    let answer = after(question.clone(), &[running("14"), running("27"), ("90", Outcome::Fail)]);
    assert!(answer.next.is_empty() && answer.obsolete.is_empty());
    assert_eq!(answer.unaffordable, ["14", "27"]);

    question.max_failures = None;
    let answer = after(question, &[running("25.0"), ("50", Outcome::Pass), running("75")]);
    assert_eq!((answer.obsolete, answer.next.len()), (vec!["25.0".to_string()], 1));
}

#[test]
fn a_baseline_is_judged_at_its_tolerance() {
    for (precision, truth, regressed) in [
        (None, 3_990.0, Some(false)),
        (None, 3_989.0, Some(true)),
        (Some("500"), 3_990.0, Some(false)),
        (Some("500"), 3_989.0, Some(true)),
        (Some("10%"), 3_990.0, Some(false)),
        (Some("10%"), 3_989.0, Some(true)),
        (Some("0.5"), 3_990.2, Some(false)),
        (None, 0.0, Some(true)),
        (None, 1e6, Some(false)),
    ] {
        let mut question = range("100", "10000", precision);
        let mut baseline = Baseline::new("4200");
        baseline.tolerance = Some("5%".into());
        question.baseline = Some(baseline);
        assert_eq!(find(question, truth).regressed, regressed, "{precision:?} {truth}");
    }
    // 3,990 is no candidate, and a failure of 4,000 would not show that much of a loss.
    for (truth, regressed) in [(4_050.0, Some(false)), (3_950.0, None), (3_850.0, Some(true))] {
        let mut question = Question::new(Candidates::range("100", "10000", "100"));
        let mut baseline = Baseline::new("4200");
        baseline.tolerance = Some("5%".into());
        question.baseline = Some(baseline);
        assert_eq!(find(question, truth).regressed, regressed);
    }
    let mut short = up_to(100);
    short.baseline = Some(Baseline::new("200"));
    let answer = find(short, 1e6);
    assert!(answer.regressed.is_none() && answer.notes[0].reason == Reason::BaselineUndecided);
}

#[test]
fn a_part_of_a_list_says_which_values_it_lacks() {
    let part = |values: &[(u64, &str)]| {
        let values = values.iter().map(|&(position, value)| (position, value.into())).collect();
        Question::new(Candidates::part_of_list(3, values))
    };
    let answer = after(part(&[(0, "a")]), &[]);
    assert_eq!((answer.next, answer.unnamed), (vec!["#1".to_string()], vec![1, 2]));
    let answer = after(part(&[(0, "a"), (2, "c"), (1, "b")]), &[]);
    assert_eq!((answer.next, answer.unnamed), (vec!["b".to_string()], vec![]));
}
