//! Probes that tell nothing about their value: outages, and a test that cannot run at all.

use serde_json::json;

use super::read;
use super::search_noise::{report, told, told_in};
use super::search_steps::{status, step};

/// Passes up to 60, but its second and third runs meet an outage.
const OUTAGE: &str = "echo >>runs; case $(($(wc -l <runs))) in 2|3) exit 255;; esac; [ $1 -le 60 ]";

#[test]
fn an_outage_is_retried_and_blames_no_value() {
    let args = "--from 1 --to 100 --noise none --max-failures 2 --retry-on 255 --retry-pause 1ms";
    let found = report(args, OUTAGE);
    let calm = report(args, "[ $1 -le 60 ]");
    for key in ["highestPass", "lowestFail", "probes", "failures"] {
        assert_eq!(found[key], calm[key], "{key}");
    }
    let history = &found["history"];
    assert_eq!([&history[1]["outcome"], &history[2]["outcome"]], ["lost"; 2]);
    assert_eq!(history[1]["value"], history[3]["value"]);
}

#[test]
fn retries_are_bounded_and_the_search_resumes_after_them() {
    let folder = tempfile::tempdir().unwrap();
    let args = "--from 1 --to 100 --retry-on 255 --retry-pause 1ms --max-retries 1 --log log";
    told_in(&folder, args, OUTAGE).fails(1, "--max-retries 1 is spent");
    assert_eq!(read(&folder, "runs").len(), 3);
    assert!(told_in(&folder, args, OUTAGE).ok().starts_with("Highest pass: 60\n"));
}

#[test]
fn exit_codes_can_skip_a_value_or_stop_the_search() {
    let script = "[ $1 = 5 ] && exit 77; [ $1 -le 5 ]";
    let skipped = report("--from 1 --to 9 --skip-on 76,77", script);
    assert_eq!([&skipped["highestPass"], &skipped["skipped"]], [&json!(4), &json!([5])]);

    let folder = tempfile::tempdir().unwrap();
    told_in(&folder, "--values 5 --stop-on 77 --log log", script).fails(1, "in --stop-on");
    assert_eq!(status(&folder)["probes"], 0);
}

#[test]
fn failures_that_end_in_different_ways_get_a_note() {
    let note = "did not all end alike";
    told("--from 1 --to 100", "[ $1 -gt 30 ] && exit 255; [ $1 -le 10 ]").tells(note);
    assert!(!told("--from 1 --to 100", "[ $1 -le 10 ]").err.contains(note));
}

#[test]
fn a_value_recorded_as_lost_is_asked_for_again() {
    let folder = tempfile::tempdir().unwrap();
    assert_eq!(step(&folder, "next --from 1 --to 9 --max-failures 1").ok(), "1\n");
    step(&folder, "record 1 lost").ok();
    assert_eq!(step(&folder, "next").ok(), "1\n");
    assert_eq!([&status(&folder)["probes"], &status(&folder)["failures"]], [0, 0]);
}

#[test]
fn a_probe_that_always_skips_is_given_up_with_its_likely_cause() {
    for (flags, most) in [("", 36), ("--to 5000", 36), ("--noise flaky", 36), ("--max-skips 3", 3)]
    {
        let found = report(&format!("--from 1 {flags}"), "exit 125");
        assert!(found["status"] == "inconclusive" && found["probes"].as_u64() <= Some(most));
        assert!(found["notes"].to_string().contains("exits 125"), "{found}");
    }
    told("--from 1 --setup false", "true").tells("--setup is probably broken");
}

#[test]
fn a_long_outage_does_not_end_the_search() {
    let folder = tempfile::tempdir().unwrap();
    let args = "--from 1 --to 100 --retry-on 77 --retry-pause 1ms --jobs 20 --log log";
    while read(&folder, "log").matches("lost").count() < 200 {
        told_in(&folder, args, "[ -e up ] || exit 77; [ $1 -le 50 ]").fails(1, "--max-retries");
    }
    super::write(&folder, "up", "");
    let ran = told_in(&folder, args, "[ -e up ] || exit 77; [ $1 -le 50 ]");
    assert!(ran.ok().starts_with("Highest pass: 50\n"));
}

#[test]
fn a_signal_matches_the_code_that_a_shell_would_give() {
    let skipped = report("--from 1 --to 9 --skip-on 137", "[ $1 = 5 ] && kill -9 $$; [ $1 -le 5 ]");
    assert_eq!(skipped["skipped"], json!([5]));
}

#[test]
fn a_few_candidates_that_are_all_skipped_name_the_cause() {
    told("--from 1 --to 5", "exit 125").tells("Every probe was skipped. The probe exits 125");
}
