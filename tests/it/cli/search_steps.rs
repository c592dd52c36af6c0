//! A search one command at a time, undo, and changed settings.

use std::fs::write;
use std::process::{Command, Stdio};

use serde_json::{Value, json};
use tempfile::TempDir;

use super::search::{result, search};
use super::{Run, eggladder_in, read};

/// Runs a step, and checks that the log has only grown.
fn step(folder: &TempDir, args: &str) -> Run {
    let before = read(folder, "log");
    let ran = Run::of(&mut eggladder_in(folder, &format!("search {args} --log log")), "");
    assert!(read(folder, "log").starts_with(&before));
    ran
}

fn status(folder: &TempDir) -> Value {
    serde_json::from_str(&step(folder, "status --report json").ok()).unwrap()
}

/// Records whole rounds until the search ends.
fn finish(folder: &TempDir, passes: impl Fn(i32) -> bool) {
    while let Some(round) = Some(step(folder, "next").ok()).filter(|round| !round.is_empty()) {
        for value in round.lines() {
            let outcome = if passes(value.parse().unwrap()) { "pass" } else { "fail" };
            step(folder, &format!("record {value} {outcome}")).ok();
        }
    }
}

#[test]
fn steps_can_be_repeated_and_taken_back() {
    let folder = tempfile::tempdir().unwrap();
    step(&folder, "next").fails(2, "give the candidates");
    step(&folder, "record 4 pass").fails(2, "cannot open the log");
    let start = "next --from -10 --to -1 --max-failures 2";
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
    let round = step(&folder, "next --from 1 --to 500 --jobs 16").ok();
    let (first, rest) = round.split_once('\n').unwrap();
    let record = |value| {
        eggladder_in(&folder, &format!("search record {value} pass --log log")).spawn().unwrap()
    };
    for job in rest.lines().chain(rest.lines()).map(record).collect::<Vec<_>>() {
        Run::ending(job).ok();
    }
    assert_eq!(status(&folder)["probes"], 15);
    assert_eq!(step(&folder, "next").ok(), format!("{first}\n"));
}

#[test]
fn settings_change_only_on_purpose_and_keep_the_outcomes() {
    let folder = tempfile::tempdir().unwrap();
    let (narrow, probe) =
        ("--from 10 --to 50 --step 10 --max-failures 2 --log log", "[ $1 -le 73 ]");
    let probes = result(&mut search(&folder, narrow, probe))["probes"].as_u64().unwrap();
    assert!(read(&folder, "log").contains("\"version\":1"));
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
    let mut command =
        eggladder_in(&folder, "search --from 1 --to 10 --max-failures 2 --json --log log");
    let asked = Run::of(&mut command, "undo\nfail\nundo\npass\nf\np\nf\n");
    assert!(asked.err.contains("nothing to take back") && asked.err.contains("Took back: 4 fail"));
    assert_eq!(asked.ok(), "{\"highestPass\":5,\"lowestFail\":6,\"probes\":4,\"failures\":2}\n");
    assert_eq!(result(&mut command)["probes"], 4);
}

#[test]
fn a_full_disk_loses_nothing_that_was_recorded() {
    let folder = tempfile::tempdir().unwrap();
    step(&folder, "next --from 1 --to 99 --max-failures 1").ok();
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

/// The fixture is a promise: it must open in every later release, and is never to be regenerated.
#[test]
fn a_version_2_log_opens_whole_or_torn_anywhere() {
    let (folder, whole) =
        (tempfile::tempdir().unwrap(), include_str!("../../data/search-log-v2.jsonl"));
    write(folder.path().join("log"), whole).unwrap();
    let found = status(&folder);
    assert_eq!(
        [&found["lowestPass"], &found["highestFail"], &found["status"]],
        ["512Mi", "448Mi", "found"]
    );
    assert_eq!([&found["probes"], &found["history"][3]["timedOut"]], [&json!(4), &json!(true)]);

    for (end, _) in whole.match_indices('\n').skip(1) {
        write(folder.path().join("log"), &whole[..end - 9]).unwrap();
        Run::of(&mut eggladder_in(&folder, "search next --log log"), "").ok();
        assert!(
            read(&folder, "log").lines().all(|line| serde_json::from_str::<Value>(line).is_ok())
        );
    }
}
