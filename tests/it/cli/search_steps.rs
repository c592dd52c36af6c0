//! A search one command at a time, undo, and changed settings.

use std::collections::BTreeSet;
use std::fs::write;
use std::process::{Command, Stdio};

use serde_json::{Value, json};
use tempfile::TempDir;

use super::search::{gist, result, search};
use super::{Run, eggladder_in, read};

/// Runs a step, and checks that the log has only grown.
pub(super) fn step(folder: &TempDir, args: &str) -> Run {
    let before = read(folder, "log");
    let ran = Run::of(&mut eggladder_in(folder, &format!("search {args} --log log")), "");
    assert!(read(folder, "log").starts_with(&before));
    ran
}

pub(super) fn status(folder: &TempDir) -> Value {
    serde_json::from_str(&step(folder, "status --report json").ok()).unwrap()
}

/// Records whole rounds until the search ends.
pub(super) fn finish_with(folder: &TempDir, outcome: impl Fn(&str) -> String) {
    loop {
        let round = step(folder, "next").ok();
        if round.is_empty() {
            return;
        }
        for value in round.lines() {
            step(folder, &format!("record {value} {}", outcome(value))).ok();
        }
    }
}

fn finish(folder: &TempDir, passes: impl Fn(i32) -> bool) {
    finish_with(folder, |value| {
        if passes(value.parse().unwrap()) { "pass" } else { "fail" }.into()
    });
}

#[test]
fn steps_can_be_repeated_and_taken_back() {
    let folder = tempfile::tempdir().unwrap();
    step(&folder, "next").fails(2, "give the candidates");
    step(&folder, "record 4 pass").fails(2, "cannot open the log");
    let start = "next --noise none --from -10 --to -1 --max-failures 2";
    assert_eq!([start, start, "next"].map(|args| step(&folder, args).ok()), ["-7\n"; 3]);
    for _retried in 0..2 {
        step(&folder, "record -7.0 fail").ok();
        assert_eq!(step(&folder, "next").ok(), "-10\n");
    }
    step(&folder, "record -7 pass").fails(2, "already recorded as fail");
    step(&folder, "record 3 pass").fails(2, "not one of the candidates");
    assert_eq!(
        [&status(&folder)["probes"], &status(&folder)["status"]],
        [&json!(1), &json!("searching")]
    );

    step(&folder, "undo").ok();
    step(&folder, "undo").fails(2, "no such outcome");
    assert_eq!(step(&folder, "next").ok(), "-7\n");
    finish(&folder, |value| value <= -5);
    assert!(
        step(&folder, "status --require-found")
            .ok()
            .starts_with("Highest pass: -5\nLowest fail:  -4\n")
    );
}

#[test]
fn with_noise_an_outcome_counts_again_only_if_it_was_asked_for_again() {
    let folder = tempfile::tempdir().unwrap();
    for probes in 1..=3 {
        assert_eq!(step(&folder, "next --values only --noise flaky").ok(), "only\n");
        step(&folder, "record only pass").ok();
        step(&folder, "record only pass").ok();
        assert_eq!(status(&folder)["probes"], probes);
    }
}

#[test]
fn parallel_jobs_record_at_once() {
    let folder = tempfile::tempdir().unwrap();
    let round = step(&folder, "next --noise none --from 1 --to 500 --jobs 16").ok();
    let (rest, last) = round.trim_end().rsplit_once('\n').unwrap();
    let record = |value| {
        eggladder_in(&folder, &format!("search record {value} pass --log log")).spawn().unwrap()
    };
    for job in rest.lines().chain(rest.lines()).map(record).collect::<Vec<_>>() {
        Run::ending(job).ok();
    }
    assert_eq!(status(&folder)["probes"], 15);
    assert_eq!(step(&folder, "next").ok(), format!("{last}\n"));
}

#[test]
fn count_hands_out_new_values_within_the_failures_left() {
    let folder = tempfile::tempdir().unwrap();
    let first =
        step(&folder, "next --noise none --from 1 --to 1000 --max-failures 5 --count 3").ok();
    let second = step(&folder, "next --count 3").ok();
    let out: BTreeSet<_> = first.lines().chain(second.lines()).collect();
    assert_eq!([first.lines().count(), second.lines().count(), out.len()], [3, 2, 5]);
    assert_eq!(step(&folder, "next --count 1").tells("Nothing new to test"), "");

    let lowest = out.iter().min_by_key(|value| value.parse::<i32>().unwrap()).unwrap();
    step(&folder, &format!("record {lowest} pass")).ok();
    let third = step(&folder, "next --count 3").ok();
    assert!(third.lines().count() == 1 && !out.contains(third.trim()), "{third}");
}

#[test]
fn values_that_are_settled_or_cannot_be_afforded_are_no_longer_asked_for() {
    let folder = tempfile::tempdir().unwrap();
    let start = "next --noise none --from 1 --to 100 --max-failures 2 --jobs 2";
    assert_eq!(step(&folder, start).ok().lines().count(), 2);
    step(&folder, "record 90 fail").ok();
    assert_eq!(step(&folder, "next").tells("No longer needed"), "1\n");

    let folder = tempfile::tempdir().unwrap();
    step(&folder, "next --noise none --from 1 --to 100 --jobs 2").ok();
    step(&folder, "record 90 pass").ok();
    let round = step(&folder, "next").ok();
    assert!(round.lines().count() == 2 && round.lines().all(|it| it.parse::<i32>().unwrap() > 90));
}

#[test]
fn a_contradiction_is_told_at_once_with_the_ways_out() {
    for way_out in ["undo 70", "next --noise auto --change-settings"] {
        let folder = tempfile::tempdir().unwrap();
        step(&folder, "next --noise none --from 1 --to 100").ok();
        step(&folder, "record 50 fail").ok();
        let recorded = step(&folder, "record 70 pass");
        assert!(recorded.err.contains("undo") && recorded.err.contains("--noise"), "{recorded:?}");
        recorded.tells("70 passed but 50 failed");
        step(&folder, "status").fails(2, "70 passed but 50 failed");
        step(&folder, way_out).ok();
        assert_eq!(status(&folder)["status"], "searching");
    }
}

#[test]
fn gits_words_are_outcomes() {
    for (flags, old, new) in [("", "pass", "fail"), ("--lowest", "fail", "pass")] {
        let folder = tempfile::tempdir().unwrap();
        step(&folder, &format!("next --from 1 --to 10 {flags}")).ok();
        step(&folder, "record 2 old").tells(&format!("Recorded: 2 {old}"));
        step(&folder, "record 9 new").tells(&format!("Recorded: 9 {new}"));
    }
    let folder = tempfile::tempdir().unwrap();
    step(&folder, "next --noise none --from 1 --to 10").ok();
    step(&folder, "record 5 good").tells("Recorded: 5 pass");
    step(&folder, "record 6 bad").tells("Recorded: 6 fail");
    step(&folder, "record 6 worse").fails(2, "worse is no outcome");
    let mut asking = eggladder_in(&folder, "search --noise none --from 1 --to 10 --max-failures 2");
    let found = Run::of(&mut asking, "good\nbad\ng\nb\n").ok();
    assert!(found.starts_with("Highest pass: 5\nLowest fail:  6\n"), "{found}");
}

#[test]
fn a_flag_can_be_taken_away() {
    let folder = tempfile::tempdir().unwrap();
    step(&folder, "next --noise none --from 1 --to 100 --max-failures 1").ok();
    step(&folder, "record 50 fail").ok();
    assert_eq!(step(&folder, "next").tells("has ended"), "");
    step(&folder, "next --change-settings --unset colour").fails(2, "--unset is colour");
    step(&folder, "next --change-settings --unset max-failures").ok();
    finish(&folder, |value| value <= 17);
    assert_eq!(status(&folder)["highestPass"], 17);
}

#[test]
fn an_outcome_keeps_the_unit_that_it_had() {
    let folder = tempfile::tempdir().unwrap();
    step(&folder, "next --noise none --from 0 --to 5000").ok();
    step(&folder, "record 2500 pass").ok();
    step(&folder, "next --to 5000k --change-settings").ok();
    assert_ne!(status(&folder)["highestPass"], "2500k");
    step(&folder, "record 2500 fail").tells("Recorded: 2500k fail");
    assert_eq!(status(&folder)["lowestFail"], "2500k");
}

#[test]
fn an_outcome_is_found_again_in_another_spelling() {
    let folder = tempfile::tempdir().unwrap();
    step(&folder, "next --noise none --from 1Gi --to 8Gi").ok();
    step(&folder, "record 2Gi pass").ok();
    step(&folder, "next --from 1024Mi --step 1024Mi --change-settings").ok();
    step(&folder, "record 2048Mi pass").tells("Already recorded");
    step(&folder, "record 2Gi fail").fails(2, "already recorded as pass");
    step(&folder, "undo 2048Mi").tells("Took back: 2Gi pass");
    assert_eq!(status(&folder)["probes"], 0);
}

#[test]
fn settings_change_only_on_purpose_and_keep_the_outcomes() {
    let folder = tempfile::tempdir().unwrap();
    let (narrow, probe) =
        ("--from 10 --to 50 --step 10 --max-failures 2 --log log", "[ $1 -le 73 ]");
    let probes = result(&mut search(&folder, narrow, probe))["probes"].as_u64().unwrap();
    step(&folder, "next --to 100").fails(2, "--change-settings");
    assert_eq!(step(&folder, "next --to 100 --change-settings").ok(), "80\n");
    finish(&folder, |value| value <= 73);
    assert_eq!([&status(&folder)["highestPass"], &status(&folder)["probes"]], [70, probes + 3]);

    // None of the tested values is a candidate now, but they still bound the search.
    let found = result(&mut search(
        &folder,
        "--from 1 --to 99 --step 2 --max-failures 2 --log log --change-settings",
        probe,
    ));
    assert_eq!(
        found,
        json!({"highestPass": 73, "lowestFail": 75, "probes": probes + 6, "failures": 2})
    );
}

#[test]
fn an_answer_at_the_prompt_can_be_taken_back() {
    let folder = tempfile::tempdir().unwrap();
    let mut command = eggladder_in(
        &folder,
        "search --noise none --from 1 --to 10 --max-failures 2 --json --log log",
    );
    let asked = Run::of(&mut command, "undo\nfail\nundo\npass\nf\np\nf\n");
    assert!(asked.err.contains("nothing to take back") && asked.err.contains("Took back: 4 fail"));
    assert_eq!(
        gist(&asked.ok()),
        json!({"highestPass": 5, "lowestFail": 6, "probes": 4, "failures": 2})
    );
    assert_eq!(result(&mut command)["probes"], 4);
}

#[test]
fn a_full_disk_loses_nothing_that_was_recorded() {
    let folder = tempfile::tempdir().unwrap();
    step(&folder, "next --noise none --from 1 --to 99 --max-failures 1").ok();
    let mut recorded = 0;
    let refused = loop {
        let script = format!(
            "trap '' XFSZ; ulimit -f 1; exec \"$0\" search record {} pass --log log",
            recorded + 1
        );
        let mut command = Command::new("sh");
        command.args(["-c", &script, env!("CARGO_BIN_EXE_eggladder")]).current_dir(&folder);
        match Run::of(command.stdin(Stdio::piped()).stderr(Stdio::piped()), "") {
            Run { code: Some(0), .. } => recorded += 1,
            refused => break refused,
        }
    };
    refused.fails(1, "cannot write the log");
    assert!(recorded > 0 && read(&folder, "log").ends_with("}\n"));
    assert_eq!(step(&folder, "next").ok(), format!("{}\n", recorded + 1));
}

#[test]
fn a_huge_unrelated_file_is_refused_from_its_start() {
    for start in ["id,name\n", "{\"other\":1}\n", ""] {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("log");
        write(&path, start).unwrap();
        std::fs::File::options().write(true).open(&path).unwrap().set_len(1 << 40).unwrap();
        Run::of(&mut search(&folder, "--from 1 --log log", "true"), "")
            .fails(2, "not a search log");
    }
}

#[test]
fn values_that_are_out_still_count_after_a_change_of_settings() {
    let folder = tempfile::tempdir().unwrap();
    let out = step(&folder, "next --noise none --from 1 --to 1000 --max-failures 2 --count 2").ok();
    let more = step(&folder, "next --from 1k --to 2000k --change-settings --count 2");
    assert_eq!(more.tells("Nothing new to test"), "");
    for value in out.lines() {
        step(&folder, &format!("record {value} pass")).tells(&format!("Recorded: {value} pass"));
    }
    assert_eq!(step(&folder, "next --count 2").ok().lines().count(), 2);
}

#[test]
fn values_that_are_out_still_count_after_an_undo() {
    let folder = tempfile::tempdir().unwrap();
    let first =
        step(&folder, "next --noise none --from 1 --to 1000 --max-failures 3 --count 1").ok();
    step(&folder, &format!("record {} pass", first.trim())).ok();
    assert_eq!(step(&folder, "next --count 3").ok().lines().count(), 3);
    step(&folder, "undo").ok();
    assert_eq!(step(&folder, "next --count 3").ok(), "");
}
