//! The log of a search: resuming, recovering and refusing.

use std::fs::{File, write};

use serde_json::json;

use super::search::{result, search};
use super::{Run, read};

const ARGS: &str = "--from 1 --to 20 --max-failures 2 --log log";
/// Notes each value, and kills the search outright on the probe whose number is in `crash`.
const PROBE: &str =
    r#"echo $1 >>seen; [ "$(grep -c . seen)" = "$(cat crash)" ] && kill -9 $PPID; [ $1 -le 13 ]"#;
const PROBES: [i32; 6] = [6, 11, 15, 12, 13, 14];

fn seen(folder: &tempfile::TempDir) -> Vec<i32> {
    read(folder, "seen").lines().map(|line| line.parse().unwrap()).collect()
}

fn answer() -> serde_json::Value {
    json!({"highestPass": 13, "lowestFail": 14, "probes": 6, "failures": 2})
}

#[test]
fn it_resumes_after_kill_9_at_each_step_but_never_reruns_silently() {
    for (step, value) in PROBES.into_iter().enumerate() {
        for retry in [false, true] {
            let folder = tempfile::tempdir().unwrap();
            write(folder.path().join("crash"), (step + 1).to_string()).unwrap();
            assert_eq!(Run::of(&mut search(&folder, ARGS, PROBE), "").code, None);
            Run::of(&mut search(&folder, ARGS, PROBE), "").fails(2, "--unfinished");

            let how = if retry {
                "retry"
            } else if value <= 13 {
                "pass"
            } else {
                "fail"
            };
            assert_eq!(
                result(&mut search(&folder, &format!("{ARGS} --unfinished {how}"), PROBE)),
                answer()
            );
            assert_eq!(result(&mut search(&folder, ARGS, PROBE)), answer());
            assert_eq!(
                seen(&folder),
                [&PROBES[..step + usize::from(retry)], &PROBES[step..]].concat()
            );
        }
    }
}

#[test]
fn a_log_torn_anywhere_is_recovered() {
    let folder = tempfile::tempdir().unwrap();
    let args = format!("{ARGS} --unfinished retry");
    result(&mut search(&folder, &args, PROBE));
    let whole = read(&folder, "log");
    let line_ends = whole.match_indices('\n').flat_map(|(at, _)| [at - 1, at, at + 1]);
    for (index, length) in line_ends.chain([0, 1, 30]).enumerate() {
        let kept = &whole[..length];
        write(
            folder.path().join("log"),
            if index % 2 == 0 { kept.into() } else { format!("{kept}\0\0\0\0") },
        )
        .unwrap();
        write(folder.path().join("seen"), "").unwrap();
        assert_eq!(result(&mut search(&folder, &args, PROBE)), answer(), "{kept}");
        let finished =
            kept.lines().filter(|line| line.contains("outcome") && line.ends_with('}')).count();
        assert_eq!(seen(&folder), PROBES[finished..]);
        assert!(
            read(&folder, "log")
                .lines()
                .all(|line| serde_json::from_str::<serde_json::Value>(line).is_ok())
        );
    }
}

#[test]
fn a_foreign_damaged_or_busy_log_is_refused_and_left_untouched() {
    let folder = tempfile::tempdir().unwrap();
    result(&mut search(&folder, ARGS, PROBE));
    let log = read(&folder, "log") + "{\"torn";
    let refused = |content: &str, args: &str, script: &str, words: &str| {
        write(folder.path().join("log"), content).unwrap();
        Run::of(&mut search(&folder, args, script), "").fails(2, words);
        assert_eq!(read(&folder, "log"), content);
    };
    refused(&log, &ARGS.replace("20", "21"), PROBE, "different search: it has candidates");
    refused(
        &log,
        &format!("{ARGS} --failure-cost 2"),
        PROBE,
        "different search: it has failureCost 1",
    );
    refused(&log, ARGS, "true", "different search: it has command");
    refused("my only notes", ARGS, PROBE, "is not a search log");
    refused(&log.replace("\"version\":1", "\"version\":3"), ARGS, PROBE, "has version 3");
    refused(&log.replacen("begin", "bogus", 1), ARGS, PROBE, "damaged at line 2");
    let holder = File::open(folder.path().join("log")).unwrap();
    holder.lock().unwrap();
    refused(&log, ARGS, PROBE, "in use");
}

/// The fixture is a promise: it must open in every later release, and is never to be regenerated.
#[test]
fn a_version_1_log_opens() {
    let folder = tempfile::tempdir().unwrap();
    write(folder.path().join("log"), include_str!("../../data/search-log-v1.jsonl")).unwrap();
    let args = "--from 0.5 --to 10 --step 0.5 --max-failures 2 --failure-cost 3 --known-pass 1 --timeout 60 --log log --unfinished fail";
    let found = result(&mut search(&folder, args, ". ./probe"));
    assert_eq!(found, json!({"highestPass": 5.0, "lowestFail": 5.5, "probes": 5, "failures": 2}));
}
