//! `eggladder search`, with shell scripts for probes.

use std::process::Command;

use rustix::process::Signal;
use serde_json::{Value, json};
use tempfile::TempDir;

use super::{Run, eggladder, eggladder_in, read, run, signal};
use crate::support::eventually;

/// A search that believes each outcome, whose probe is a script with the value in `$1`.
pub(super) fn search(folder: &TempDir, args: &str, script: &str) -> Command {
    let mut command = eggladder_in(folder, &format!("search --json --noise none {args} -- sh -c"));
    command.args([script, "probe", "{}"]);
    command
}

pub(super) fn result(command: &mut Command) -> Value {
    gist(&Run::of(command, "").ok())
}

/// The two sides of a result, and what it cost.
pub(super) fn gist(result: &str) -> Value {
    let result: Value = serde_json::from_str(result).unwrap();
    let keys = ["highestPass", "lowestFail", "probes", "failures"];
    Value::Object(keys.into_iter().map(|key| (key.into(), result[key].clone())).collect())
}

fn edges(result: &Value) -> Value {
    json!(["highestPass", "lowestFail"].map(|key| result.get(key).expect(key)))
}

#[test]
fn every_threshold_is_found_within_the_guarantee() {
    let folder = tempfile::tempdir().unwrap();
    for threshold in 0..=10 {
        let script = format!("echo noise; [ $1 -le {threshold}0 ]");
        let ran = Run::of(
            &mut search(&folder, "--from 10 --to 105 --step 10 --max-failures 2", &script),
            "",
        );
        assert!(ran.err.starts_with("10 candidates left: 10 to 100. This takes 4 probes and 2 failures at most.\nProbe 1: 40\nnoise\n"), "{ran:?}");
        let found: Value = serde_json::from_str(&ran.ok()).unwrap();
        assert_eq!(
            edges(&found),
            json!([
                (threshold > 0).then_some(10 * threshold),
                (threshold < 10).then_some(10 * threshold + 10)
            ])
        );
        let count = |key: &str| found[key].as_u64().unwrap();
        assert!((1..=4).contains(&count("probes")) && count("failures") <= 2);
    }
}

#[test]
fn decimals_are_exact_and_values_stay_text() {
    let folder = tempfile::tempdir().unwrap();
    let out = Run::of(
        &mut search(
            &folder,
            "--from -0.1 --to 0.3 --step 0.1 --max-failures 1",
            "echo $1 $EGGLADDER_VALUE >>seen",
        ),
        "",
    )
    .ok();
    assert_eq!(read(&folder, "seen"), "-0.1 -0.1\n0.0 0.0\n0.1 0.1\n0.2 0.2\n0.3 0.3\n");
    assert!(out.starts_with(r#"{"highestPass":0.3,"lowestFail":null,"#), "{out}");

    assert_eq!(
        edges(&result(&mut search(&folder, "--values 1.9,1.10 --max-failures 1", "[ $1 = 1.9 ]"))),
        json!(["1.9", "1.10"])
    );
    assert_eq!(
        edges(&result(&mut search(&folder, "--values 8,16 --max-failures 1", "[ $1 = 8 ]"))),
        json!([8, 16])
    );
    let echoed = run("search --values $(id);\"x --max-failures 1 -- echo <{}|{}>");
    assert!(
        echoed.err.contains("<$(id);\"x|$(id);\"x>\n")
            && echoed.out.contains("Highest pass: $(id);\"x\nLowest fail:  none"),
        "{echoed:?}"
    );
}

#[test]
fn exits_signals_and_skips_have_their_meanings() {
    let folder = tempfile::tempdir().unwrap();
    let range = "--from 1 --to 9 --max-failures 2";
    assert_eq!(
        edges(&result(&mut search(&folder, range, "[ $1 -le 5 ] || kill -9 $$"))),
        json!([5, 6])
    );
    assert_eq!(
        edges(&result(&mut search(
            &folder,
            range,
            "case $1 in 5|6) exit 125;; esac; [ $1 -le 5 ]"
        ))),
        json!([4, 7])
    );
    for code in [126, 127] {
        Run::of(&mut search(&folder, range, &format!("exit {code}")), "")
            .fails(1, "no failure is spent");
    }
    run(&format!("search {range} -- ./absent")).fails(1, "cannot start ./absent");
}

#[test]
fn costs_and_known_results_shape_the_plan() {
    let folder = tempfile::tempdir().unwrap();
    let cautious = Run::of(
        &mut search(&folder, "--from 1 --to 5 --max-failures 3 --failure-cost 100", "true"),
        "",
    );
    assert!(
        cautious.err.contains("1 failure at most, and a cost of 104 at most")
            && cautious.err.contains("Probe 1: 1\n"),
        "{cautious:?}"
    );
    let known = "--from 1 --to 1000 --max-failures 1 --known-pass 497 --known-fail 501,900 --known-skip 498";
    assert_eq!(
        result(&mut search(&folder, known, "[ $1 -lt 500 ]")),
        json!({"highestPass": 499, "lowestFail": 500, "probes": 2, "failures": 1})
    );
}

#[test]
fn bad_flags_are_refused_before_any_probe() {
    for (args, words) in [
        ("--from 5 --to 1", "above --to"),
        ("--from 1 --to 5 --step 0", "more than 0"),
        ("--from 0 --to 1e20", "larger --step"),
        ("--values a,b,a", "a twice"),
        ("--from 1 --to 9 --step 2 --known-pass 4", "not one of the candidates"),
        ("--from 1 --to 9 --known-pass 4 --known-fail 3 --noise none", "contradicts"),
        ("--values 1,000,2,000", "write 1000"),
        ("--values 1,250,2,500", "write 1250"),
        ("--from 0 --to 9000 --known-fail 5,000", "write 5000"),
        ("--from 100 --to 9000 --step 100 --known-fail 5,000", "write 5000"),
        ("--from 0 --to 9000 --known-pass 2,500", "write 2500"),
        ("--from 0 --to 9000 --known-skip 1,050", "write 1050"),
        ("--from 1 --confidence 95", "as in 95%"),
        ("--from 1 --confidence 100%", "try 99%"),
        ("--from 1 --failure-matches x*", "matches an empty line"),
        ("--from 1 --failure-matches (", "unclosed group"),
        ("--from 1 --json --report markdown", "only one result can be printed"),
        ("--from 1 --report json=a --report markdown=./a", "would overwrite"),
        ("--from 1 --report yaml", "json or markdown"),
    ] {
        run(&format!("search --max-failures 1 {args} -- true")).fails(2, words);
    }
}

#[test]
fn lists_of_round_numbers_are_still_lists() {
    for values in ["100,200,300", "1,200,300", "300,200,1", "098,099,100"] {
        let last = values.rsplit(',').next().unwrap();
        let out = run(&format!("search --values {values} -- true")).ok();
        assert!(out.starts_with(&format!("Highest pass: {last}\n")), "{out}");
    }
}

#[test]
fn short_help_shows_a_few_flags_and_long_help_all() {
    for command in ["search", "search next", "bisect"] {
        let [short, long] = ["-h", "--help"].map(|flag| run(&format!("{command} {flag}")).ok());
        let flags = short.lines().filter(|line| line.starts_with("      --")).count();
        assert!((8..=15).contains(&flags) && short.contains("--max-failures <K>"), "{short}");
        assert!(!short.contains("--retry-on") && long.contains("--retry-on"), "{long}");
    }
}

#[test]
fn a_long_plan_mentions_climb() {
    for (flags, is_long) in [("--to 4096", true), ("--to 4096 --climb", false), ("--to 100", false)]
    {
        let ran = run(&format!("search --from 1 --max-failures 2 {flags} -- false"));
        assert_eq!(ran.err.lines().next().unwrap().contains("--climb"), is_long, "{ran:?}");
    }
}

/// A probe that never ends, with a child that ignores SIGTERM and keeps the output open.
const HANG: &str = "(trap '' TERM; echo $1 >started; exec sleep 1000) & wait";

#[test]
fn a_timeout_fails_and_ends_the_whole_group() {
    let folder = tempfile::tempdir().unwrap();
    // This returns only once every holder of the output pipe is gone.
    let found = result(&mut search(&folder, "--values 1 --max-failures 1 --timeout 0.3", HANG));
    assert_eq!(found, json!({"highestPass": null, "lowestFail": 1, "probes": 1, "failures": 1}));
}

#[tokio::test]
async fn ctrl_c_ends_the_probe_and_records_no_outcome() {
    let folder = tempfile::tempdir().unwrap();
    let mut command = search(
        &folder,
        "--values 7 --max-failures 1 --log log",
        &format!("[ -e started ] || {{ {HANG}; }}"),
    );
    let child = command.spawn().unwrap();
    eventually("the probe starts", async || read(&folder, "started") == "7\n").await;
    signal(&child, Signal::INT);
    Run::ending(child).fails(130, "interrupted");
    assert!(!read(&folder, "log").contains("outcome"));
    assert_eq!(
        result(&mut command),
        json!({"highestPass": 7, "lowestFail": null, "probes": 1, "failures": 0})
    );
}

#[test]
fn with_no_command_it_asks() {
    let mut command = eggladder("search --from 1 --to 10 --max-failures 2 --noise none");
    let asked = Run::of(&mut command, "pass\nwhat\n\nF\np\nfail\n");
    assert_eq!(asked.err.matches("Test 7 now.").count(), 3);
    assert_eq!(
        asked.ok(),
        "Highest pass: 5\nLowest fail:  6\nSpent:        4 probes, 2 failures\n"
    );
    Run::of(&mut command, "pass\n").fails(1, "the input ended");
    Run::of(&mut command, "q\n").fails(130, "interrupted");
}
