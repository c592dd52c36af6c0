//! Searches of histories with merges, against trying every commit as the culprit.

use std::num::NonZeroU32;

use eggladder::search::{
    Candidates, Commit, ErrorKind, Noise, NoiseKind, Outcome, Probe, Question, Reason, Search,
    Shift, Status,
};
use fastrand::Rng;

use crate::support::searches::{
    History, ask, believed, measured, run, run_on_workers, scattered, verdict, whole,
};
use crate::support::worlds::{Score, flaky_history};

#[test]
fn the_suspects_are_the_commits_that_explain_every_outcome() {
    let mut random = Rng::with_seed(1);
    for case in 0..1_500 {
        let history = History::random(random.u32(1..70), &mut random);
        let commits = history.0.len();
        let culprit = random.usize(..commits);
        let changed = history.changed_by(culprit);
        let skipped: Vec<bool> =
            (0..commits).map(|_| case % 3 == 0 && random.u8(..4) == 0).collect();
        let mut question = history.question(true);
        question.noise = Some(Noise::new(NoiseKind::None)).filter(|_| case % 5 != 0);
        question.lowest = random.u8(..4) == 0;
        question.parallel = random.u32(1..4);
        question.max_failures = NonZeroU32::new(random.u32(0..2) * random.u32(1..5));
        question.guess = Some(random.usize(..commits).to_string()).filter(|_| random.u8(..4) == 0);
        let outcome = |changed: &[bool], commit: usize| match skipped[commit] {
            true => Outcome::Skip,
            false => verdict(changed[commit] != question.lowest),
        };

        let search = Search::new(question.clone()).unwrap();
        let (ended, _) =
            run_on_workers(&search, |commit| (outcome(&changed, commit as usize), random.f64()));
        let context = format!("case {case}, culprit {culprit}: {question:?} {:?}", ended.probes);
        // Those that no probe at all could tell from the culprit.
        let is_alike = |&other: &usize| {
            let theirs = history.changed_by(other);
            (0..commits).all(|commit| outcome(&theirs, commit) == outcome(&changed, commit))
        };
        let alike: Vec<usize> = (0..commits).filter(is_alike).collect();
        let mut suspects: Vec<usize> =
            ended.answer.suspects.iter().map(|it| it.value.parse().unwrap()).collect();
        if question.noise.is_none() && ended.answer.status == Status::Found {
            // A checked search never quite rules out the others.
            suspects = vec![whole(&ended.answer.first_fail).unwrap() as usize];
        }
        suspects.sort_unstable();
        assert!(
            question.max_failures.is_none_or(|most| ended.answer.failures <= most.get()),
            "{context}"
        );
        if ended.answer.status == Status::OutOfFailures {
            // The last failure needs a probe that fails for one culprit alone. Skips can take that away,
            // and a search for a fix has none where two branches merge.
            assert!(
                (skipped.contains(&true) || question.lowest) && suspects.contains(&culprit),
                "{context}"
            );
            continue;
        }
        assert_eq!(suspects, alike, "{context}");
        let status = if alike.len() == 1 { Status::Found } else { Status::SkippedAtThreshold };
        assert_eq!(ended.answer.status, status, "{context}");
        assert_eq!(
            whole(&ended.answer.first_fail),
            Some(culprit as u64).filter(|_| alike.len() == 1)
        );
    }
}

#[test]
fn with_given_rates_each_chance_follows_from_bayes_rule() {
    let mut random = Rng::with_seed(2);
    for _ in 0..200 {
        let history = History::random(random.u32(2..60), &mut random);
        let commits = history.0.len();
        let outcomes: Vec<_> =
            (0..random.usize(..90)).map(|_| (random.usize(..commits), random.bool())).collect();
        let likelihood = |culprit| {
            let changed = history.changed_by(culprit);
            let chance = |&(commit, failed): &(usize, bool)| {
                let failing = if changed[commit] { 0.7 } else { 0.2 };
                if failed { failing } else { 1.0 - failing }
            };
            outcomes.iter().map(chance).product::<f64>()
        };
        let total: f64 = (0..commits).map(likelihood).sum();

        let mut noise = Noise::new(NoiseKind::Flaky);
        noise.false_break_rate = Some(0.2);
        noise.false_survival_rate = Some(0.3);
        let mut question = history.question(true);
        question.noise = Some(noise);
        let probes: Vec<_> = outcomes
            .iter()
            .map(|&(it, failed)| Probe::new(it.to_string(), verdict(failed)))
            .collect();
        let suspects = Search::new(question).unwrap().answer(&probes).unwrap().suspects;
        assert!(
            !suspects.is_empty() && suspects.is_sorted_by(|a, b| a.probability >= b.probability)
        );
        for suspect in suspects {
            assert!(
                (suspect.probability - likelihood(suspect.value.parse().unwrap()) / total).abs()
                    < 1e-9
            );
        }
    }
}

#[test]
fn a_real_history_takes_about_as_many_probes_as_its_size_has_bits() {
    let history = History::parse(include_str!("../../data/histories/regex.txt"));
    let search = Search::new(believed(history.question(true))).unwrap();
    let mut probes = 0;
    for culprit in (0..history.0.len()).step_by(16) {
        let changed = history.changed_by(culprit);
        let ended = run(&search, |commit| verdict(changed[commit as usize]));
        assert_eq!(whole(&ended.answer.first_fail), Some(culprit as u64));
        probes += ended.probes.len();
    }
    assert!(probes as f64 / 102.0 < 1_624f64.log2() + 0.3, "{probes}");
}

#[test]
fn flaky_outcomes_and_shifts_mostly_find_the_culprit() {
    let mut random = Rng::with_seed(3);
    let mut right = [0; 2];
    for _ in 0..60 {
        let history = History::random(200, &mut random);
        let culprit = random.usize(1..200);
        let changed = history.changed_by(culprit);
        let mut question = history.question(false);
        question.parallel = random.u32(1..4);
        let flaky =
            ask(&question, |commit| verdict(changed[commit as usize] != (random.u8(..10) == 0)));
        question.shift = Some(Shift::default());
        let level = |commit: u64| if changed[commit as usize] { 115.0 } else { 100.0 };
        let shifted =
            ask(&question, |commit| measured(scattered(level(commit), 0.03, 0.0, &mut random)));
        for (right, ended) in right.iter_mut().zip([flaky, shifted]) {
            *right += u32::from(
                ended.has_concluded() && whole(&ended.answer.first_fail) == Some(culprit as u64),
            );
        }
    }
    assert!(right.iter().all(|&right| right >= 57), "{right:?}");
}

#[test]
fn a_bug_that_shows_half_the_time_is_found_in_a_real_history() {
    let history = History::parse(include_str!("../../data/histories/regex.txt"));
    let search = Search::new(history.question(false)).unwrap();
    let score = Score::mean(0..20, |random| flaky_history(&search, &history, [0.0, 0.5], random));
    assert!(score.right >= 0.949, "{score:?}");
}

/// Commits 1 to 8 in a line, after the good commit 0.
fn line_with_ends(noise: Option<NoiseKind>) -> Question {
    let commit =
        |index: u32| Commit::new((index + 1).to_string(), Vec::from_iter(index.checked_sub(1)));
    let mut question =
        Question::new(Candidates::graph((0..8).map(commit).collect(), vec!["0".into()], false));
    question.noise = noise.map(Noise::new);
    question
}

#[test]
fn both_ends_are_tested_before_they_are_believed() {
    for noise in [None, Some(NoiseKind::None)] {
        for (first_failing, status) in
            [(0, Status::AllFailed), (1, Status::Found), (8, Status::Found), (9, Status::AllPassed)]
        {
            let ended = ask(&line_with_ends(noise), |commit| verdict(commit >= first_failing));
            assert_eq!((ended.answer.status, ended.probes[0].value.as_str()), (status, "0"));
            assert_eq!(
                whole(&ended.answer.first_fail),
                Some(first_failing).filter(|_| status == Status::Found)
            );
        }
    }
}

#[test]
fn a_shift_right_at_an_end_is_no_outlier() {
    let history =
        History((0..500u32).map(|commit| Vec::from_iter(commit.checked_sub(1))).collect());
    let mut question = history.question(false);
    question.shift = Some(Shift::default());
    for culprit in [1, 499] {
        let ended = ask(&question, |commit| measured(if commit < culprit { 100.0 } else { 120.0 }));
        assert_eq!(whole(&ended.answer.first_fail), Some(culprit), "{:?}", ended.probes);
    }
}

#[test]
fn a_pass_after_a_failing_ancestor_is_refused_by_name() {
    let probes = [Probe::new("3", Outcome::Fail), Probe::new("6", Outcome::Pass)];
    let error =
        Search::new(line_with_ends(Some(NoiseKind::None))).unwrap().answer(&probes).unwrap_err();
    assert_eq!(error.kind, ErrorKind::Contradiction);
    assert!(error.to_string().starts_with("6 passed but its ancestor 3 failed"), "{error}");
}

/// Commits 1 to 10 follow the good commit 0. Commits 11 to 40 fork from the older 99, and 41 merges the two
/// lines. Commits 42 to 45 follow it.
fn with_an_old_branch() -> Question {
    let commit = |id: u32| {
        let (parents, outside) = match id {
            1 => (vec![], vec!["0".to_string()]),
            11 => (vec![], vec!["99".to_string()]),
            41 => (vec![9, 39], vec![]),
            _ => (vec![id - 2], vec![]),
        };
        let mut commit = Commit::new(id.to_string(), parents);
        commit.outside_parents = outside;
        commit
    };
    Question::new(Candidates::graph((1..=45).map(commit).collect(), vec!["0".into()], false))
}

#[test]
fn a_branch_with_an_older_fault_is_not_blamed() {
    let has_old_fault = |commit| commit == 99 || (11..=40).contains(&commit);
    for (culprit, is_fix) in [(5, false), (43, false), (5, true), (43, true)] {
        let is_changed = |commit| has_old_fault(commit) || commit >= culprit;
        let mut question = with_an_old_branch();
        question.lowest = is_fix;
        let test = |commit| verdict(is_changed(commit) != is_fix);
        let mut shift = with_an_old_branch();
        shift.shift = Some(Shift::default());
        let shifted =
            ask(&shift, |commit| measured(if is_changed(commit) { 120.0 } else { 100.0 }));
        for ended in [ask(&question, test), ask(&believed(question), test), shifted] {
            assert_eq!(whole(&ended.answer.first_fail), Some(culprit), "{:?}", ended.probes);
            assert!(ended.notes(Reason::OlderFault));
        }
    }
    // If the branch's first commit is the culprit, its parent is shown to pass.
    let ended = ask(&believed(with_an_old_branch()), |commit| verdict((11..99).contains(&commit)));
    assert_eq!(
        (whole(&ended.answer.last_pass), whole(&ended.answer.first_fail)),
        (Some(99), Some(11))
    );
    assert!(ended.probes.contains(&Probe::new("99", Outcome::Pass)));
}

#[test]
fn a_merge_is_checked_against_each_parent() {
    let ended = ask(&with_an_old_branch(), |commit| verdict((41..99).contains(&commit)));
    assert_eq!((whole(&ended.answer.first_fail), ended.answer.confidence), (Some(41), Some(0.95)));
    let probes = |value: &str| ended.probes.iter().filter(|probe| probe.value == value).count();
    assert!(probes("10") + probes("40") + probes("41") >= 3 + 2 * 5, "{:?}", ended.probes);
}
