//! `eggladder search` on real jobs: no top, a guess, units, long lists and probes in parallel.

use std::process::{Command, Stdio};

use rustix::process::Signal;
use serde_json::Value;

use super::search::{result, search};
use super::search_noise::report;
use super::{Run, eggladder_in, read, signal};
use crate::support::eventually;

fn values(report: &Value) -> Vec<u64> {
    report["history"]
        .as_array()
        .unwrap()
        .iter()
        .map(|probe| probe["value"].as_u64().unwrap())
        .collect()
}

#[test]
fn with_no_top_it_climbs_gently_on_round_values() {
    let found = report(
        "--from 1 --precision 5% --max-failures 3 --margin 10% --noise none",
        "[ $1 -le 700 ]",
    );
    assert_eq!(
        [&found["highestPass"], &found["lowestFail"], &found["recommended"]],
        [700, 720, 630]
    );
    let values = values(&found);
    assert!(
        values.len() <= 20 && values.iter().all(|value| *value < 100 || value % 5 == 0),
        "{values:?}"
    );
    assert!(values.windows(2).all(|pair| pair[1] <= 2 * pair[0]), "{values:?}");

    assert_eq!(
        report("--from 1 --precision 5% --noise flaky --jobs 3", "[ $1 -le 700 ]")["highestPass"],
        700
    );
    assert_eq!(report("--from 1 --precision 5%", "true")["status"], "all-passed");
    assert_eq!(
        report("--from 1 --max-failures 1 --max-probes 9", "true")["status"],
        "inconclusive"
    );
}

#[test]
fn a_guess_is_checked_and_not_trusted() {
    let args = "--from 100 --to 10000 --step 100 --max-failures 3 --guess 4200 --noise none";
    assert_eq!(values(&report(args, "[ $1 -le 4200 ]")), [4_200, 4_300]);
    assert_eq!(report(args, "[ $1 -le 3100 ]")["highestPass"], 3_100);
    assert_eq!(values(&report(&format!("{args} --lowest"), "[ $1 -ge 4200 ]")), [4_200, 4_100]);
}

#[test]
fn the_lowest_pass_keeps_its_unit() {
    let folder = tempfile::tempdir().unwrap();
    let args = "--from 64Mi --to 4Gi --step 64Mi --lowest --known-pass 2Gi --margin 10%";
    let found = report(args, "[ ${1%Mi} -ge 300 ]");
    assert_eq!([&found["lowestPass"], &found["highestFail"]], ["320Mi", "256Mi"]);
    assert!(found["highestPass"].is_null() && found["lastPass"] == "320Mi", "{found}");
    let words = Run::of(
        &mut eggladder_in(
            &folder,
            "search --noise none --from 500ms --to 2s --step 0.5s --lowest --margin 10%",
        ),
        "p\nf\n",
    )
    .ok();
    assert!(
        words.starts_with("Lowest pass:  1000ms\nHighest fail: 500ms\nUse:          1500ms"),
        "{words}"
    );
}

#[test]
fn a_fixed_precision_ends_the_search_early() {
    let found =
        report("--from 0 --to 1 --precision 0.05 --noise none", "[ $(echo $1 | tr -d .) -le 37 ]");
    let [pass, fail] = ["highestPass", "lowestFail"].map(|key| found[key].as_f64().unwrap());
    assert!(
        pass <= 0.37
            && fail > 0.37
            && fail - pass < 0.0501
            && found["probes"].as_u64().unwrap() <= 5,
        "{found}"
    );
}

#[test]
fn lists_come_from_files_or_lines_and_keep_their_text() {
    let folder = tempfile::tempdir().unwrap();
    let ids: String = (0..5_000).map(|id| format!("c{id:040}\r\n")).collect();
    let found = Run::of(
        &mut search(&folder, "--values-file - --log log", "[ ${1#c} -le 77 ]"),
        format!("\u{feff}{ids}\n"),
    )
    .ok();
    assert!(found.contains(&format!("\"highestPass\":\"c{:040}\"", 77)), "{found}");

    let mut lines = eggladder_in(&folder, "search --json --values");
    let found = result(lines.args(["3.10\n3.11\n3.12\n", "--", "test", "{}", "=", "3.10"]));
    assert_eq!([&found["highestPass"], &found["lowestFail"]], ["3.10", "3.11"]);
    assert_eq!(report("--values 1,9007199254740993", "true")["highestPass"], "9007199254740993");
    assert_eq!(
        report("--from -5 --to 0 --known-pass -3,-2 --noise none", "false")["highestPass"],
        -2
    );
    let literal =
        Run::of(&mut eggladder_in(&folder, "search --values 7 --placeholder @ -- echo {}@"), "");
    assert!(literal.err.contains("{}7\n"));
}

#[test]
fn jobs_run_together_within_the_failures_left_and_keep_their_output_apart() {
    let folder = tempfile::tempdir().unwrap();
    // No probe ends until all four slots have begun.
    let script = "echo begin $1; touch slot$EGGLADDER_SLOT; until [ $(ls slot? | wc -l) = 4 ]; do sleep 0.01; done; echo end $1 >&2; [ $1 -le 30 ]";
    let ran = Run::of(
        &mut search(
            &folder,
            "--from 1 --to 69 --jobs 4 --max-failures 4 --timeout 60 --log log",
            script,
        ),
        "",
    );
    assert!(ran.err.starts_with("69 candidates left: 1 to 69. This takes 4 rounds at most.\nProbes 1 to 4: 1, 5, 15, 35\n"), "{ran:?}");
    // A pass of 15 may stop 1 and 5, but nothing can settle 15 or 35 this early.
    assert!(
        ["15", "35"].iter().all(|value| ran.err.contains(&format!("begin {value}\nend {value}\n")))
    );
    assert!(ran.ok().contains("\"highestPass\":30,"));
    let mut running = 0;
    let mut failed = 0;
    for line in read(&folder, "log").lines().skip(1) {
        let entry: Value = serde_json::from_str(line).unwrap();
        running += if entry["event"] == "begin" { 1 } else { -1 };
        failed += i32::from(entry["outcome"] == "fail");
        assert!(running + failed <= 4, "{line}");
    }

    // By hand, since a command's failure at 1 may stop its probe of 2.
    Run::of(
        &mut eggladder_in(&folder, "search --noise none --from 1 --to 2 --jobs 2"),
        "fail\npass\n",
    )
    .fails(2, "2 passed but 1 failed");
}

#[test]
fn a_slot_is_refilled_while_another_runs_and_an_obsolete_probe_is_stopped() {
    // The lowest of the first probes never ends, so a search in whole rounds would not either.
    let script = "[ $EGGLADDER_SLOT = 0 ] && mkdir hung 2>&- && exec sleep 1000; \
        until [ -e hung ]; do sleep 0.01; done; [ $1 -le 900 ]";
    let folder = tempfile::tempdir().unwrap();
    let found = Run::of(&mut search(&folder, "--from 1 --to 1000 --jobs 3 --log log", script), "")
        .tells("was stopped as no longer needed");
    assert!(found.starts_with(r#"{"highestPass":900,"lowestFail":901,"#), "{found}");
    assert!(read(&folder, "log").contains("abandon"));
}

#[test]
fn with_climb_a_ceiling_keeps_the_probes_gentle() {
    let found = report("--from 1 --to 100000 --climb", "[ $1 -le 700 ]");
    assert_eq!(found["highestPass"], 700);
    let mut highest_pass = 1;
    for value in values(&found) {
        assert!(value <= 2 * highest_pass, "{found}");
        if value <= 700 {
            highest_pass = highest_pass.max(value);
        }
    }
}

#[test]
fn a_value_may_be_longer_than_the_rpc_takes() {
    let long = |last: char| format!("{}{last}", "é".repeat(1_000));
    let [a, b, c] = ['a', 'b', 'c'].map(long);
    let args = format!("--values short,{a},{b},{c} --guess {a} --known-fail {c} --noise none");
    let found = report(&args, "case $1 in *b) exit 1;; esac");
    assert_eq!([&found["highestPass"], &found["lowestFail"]], [a.as_str(), b.as_str()]);
    assert_eq!(found["probes"], 2);
}

#[test]
fn a_file_of_values_may_have_any_line_ending() {
    for ending in ["\n", "\r\n", "\r"] {
        let folder = tempfile::tempdir().unwrap();
        let mut command = search(&folder, "--values-file -", "[ $1 != c ]");
        let found = Run::of(&mut command, ["a", "b", "c", ""].join(ending)).ok();
        assert!(found.starts_with(r#"{"highestPass":"b","lowestFail":"c","#), "{found}");
    }
}

#[tokio::test]
async fn a_signal_ends_every_probe() {
    for which in [Signal::TERM, Signal::HUP] {
        let folder = tempfile::tempdir().unwrap();
        let script = "exec 3>held; echo $1 >>started; sleep 1000";
        assert!(Command::new("mkfifo").arg(folder.path().join("held")).status().unwrap().success());
        let mut command = search(&folder, "--from 1 --to 50 --jobs 3 --log log", script);
        // The test itself may run under nohup.
        let mut unmasked = Command::new("env");
        unmasked.arg("--default-signal=HUP").arg(command.get_program()).args(command.get_args());
        command = unmasked;
        let child = command
            .current_dir(&folder)
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let held = std::fs::File::open(folder.path().join("held")).unwrap();
        eventually("the probes start", async || read(&folder, "started").lines().count() == 3)
            .await;
        signal(&child, which);
        Run::ending(child).fails(130, "interrupted");
        // This returns only once every holder of the pipe is gone.
        assert_eq!(std::io::read_to_string(held).unwrap(), "");
        assert_eq!(read(&folder, "log").matches("abandon").count(), 3);
    }
}

#[test]
fn under_nohup_a_hangup_is_ignored() {
    let mut command = Command::new("nohup");
    command.args([
        env!("CARGO_BIN_EXE_eggladder"),
        "search",
        "--from",
        "1",
        "--to",
        "9",
        "--",
        "sh",
        "-c",
        "kill -HUP $PPID",
    ]);
    assert!(command.output().unwrap().status.success());
}

#[cfg(target_os = "linux")]
#[test]
fn a_probe_may_read_the_terminal() {
    let in_terminal = |flags: &str| {
        let probe = r#"sh -c 'read answer </dev/tty; [ $answer = yes ]'"#;
        let line = format!(
            "'{}' search --json --noise none --values a,b,c {flags} -- {probe}",
            env!("CARGO_BIN_EXE_eggladder")
        );
        let mut script = Command::new("script");
        script.args(["-qec", &line, "/dev/null"]).stdin(Stdio::piped()).stdout(Stdio::piped());
        Run::of(&mut script, "yes\nno\n")
    };
    assert!(in_terminal("").ok().contains(r#"{"highestPass":"b","lowestFail":"c","#));
    let refused = in_terminal("--jobs 2");
    assert!(refused.code == Some(1) && refused.out.contains("no failure is spent"), "{refused:?}");
}
