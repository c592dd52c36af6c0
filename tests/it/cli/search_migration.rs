//! Logs that released versions wrote. The fixtures are a promise, and are never to be regenerated.

use std::fs::{read_to_string, write};
use std::path::Path;

use serde_json::{Value, json};
use tempfile::TempDir;

use super::project::Project;
use super::search::gist;
use super::search_noise::told_in;
use super::search_steps::status;
use super::{Run, eggladder_in, read};

const PROBE: &str = "[ $1 -le 60 ]";
/// What the unfinished ones ran. It stopped them after two probes.
const STOPPED: &str = "[ -e stop ] && [ $(grep -c outcome stop) -ge 3 ] && exit 127; [ $1 -le 60 ]";

fn fixture(name: &str) -> String {
    read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/data/{name}.jsonl")))
        .unwrap()
}

/// Runs the command line that made a log, and gives the result and the lines that this added.
fn resume(folder: &TempDir, name: &str, flags: &str, script: &str) -> (Value, String) {
    let old = fixture(&format!("search-logs/{name}"));
    write(folder.path().join("log"), &old).unwrap();
    let out = told_in(folder, &format!("--from 1 --to 100 {flags} --log log --json"), script).ok();
    (serde_json::from_str(&out).unwrap(), read(folder, "log").strip_prefix(&old).unwrap().into())
}

#[test]
fn a_finished_search_stays_finished() {
    for (name, flags, script, probes) in [
        ("exact", "--climb", PROBE, 12),
        ("exact", "--climb --change-settings", PROBE, 12),
        ("noisy", "--noise auto", PROBE, 14),
        ("shift", "--metric last-line --shift up", "echo $(($1 <= 60 ? 100 : 120))", 10),
    ] {
        let (found, added) = resume(&tempfile::tempdir().unwrap(), name, flags, script);
        assert_eq!(
            [&found["highestPass"], &found["lowestFail"], &found["probes"]],
            [60, 61, probes]
        );
        assert!(found["status"] == "found" && added.is_empty(), "{name}: {found} {added}");
    }
}

#[test]
fn an_unfinished_search_goes_on_as_it_began() {
    for (name, flags) in [("exact-unfinished", "--climb"), ("noisy-unfinished", "--noise auto")] {
        let folder = tempfile::tempdir().unwrap();
        let (found, added) = resume(&folder, name, flags, STOPPED);
        assert!(added.starts_with(r#"{"event":"upgrade","version":4"#), "{added}");
        assert_eq!([&found["highestPass"], &found["lowestFail"]], [60, 61]);
        let is_exact = flags == "--climb";
        assert_eq!(
            [found["probes"] == 12, found["confidence"].is_null()],
            [is_exact; 2],
            "{found}"
        );
        assert_eq!(status(&folder)["history"], found["history"]);
    }
}

#[test]
fn a_search_that_was_cut_short_just_before_its_end_is_checked() {
    let folder = tempfile::tempdir().unwrap();
    let stopped =
        ["begin", "abandon"].map(|event| format!("{}\n", json!({"event": event, "value": "60"})));
    write(folder.path().join("log"), fixture("search-logs/noisy") + &stopped.concat()).unwrap();
    let summary = told_in(&folder, "--log log", PROBE).ok();
    assert!(summary.starts_with("Highest pass: 60\nLowest fail:  61\nConfidence:"), "{summary}");
}

#[test]
fn an_old_answer_can_be_checked() {
    let flags = "--climb --noise auto --change-settings";
    let (found, _) = resume(&tempfile::tempdir().unwrap(), "exact", flags, PROBE);
    assert!(found["highestPass"] == 60 && found["confidence"].as_f64() >= Some(0.95), "{found}");
}

#[test]
fn a_finished_bisect_stays_finished() {
    let project = Project::new("add a b c d e f g h");
    let old = fixture("search-logs/bisect");
    write(project.path("log"), &old).unwrap();
    assert_eq!(project.culprit("a..h --log ../log", "[ ! -e e ]"), "e");
    assert_eq!(read(&project.folder, "log"), old);
}

#[test]
fn a_finished_bisect_does_not_test_where_the_culprits_branch_forked() {
    let project = Project::with_branch();
    let search = json!({"oldEnds": [project.hash("c")], "newEnd": project.hash("d")});
    let mut log =
        json!({"format": "eggladder-search-log", "version": 3, "search": search}).to_string();
    for (commit, outcome) in [("c", "pass"), ("d", "fail"), ("s", "fail")] {
        log += &format!(
            "\n{}",
            json!({"event": "end", "value": project.hash(commit), "outcome": outcome})
        );
    }
    write(project.path("log"), log).unwrap();
    let summary = Run::of(&mut project.bisect("status --require-found --log ../log"), "").ok();
    assert!(summary.contains(" s (2020"), "{summary}");
}

#[test]
fn a_version_1_log_opens() {
    let folder = tempfile::tempdir().unwrap();
    write(folder.path().join("log"), fixture("search-log-v1")).unwrap();
    let args = "--from 0.5 --to 10 --step 0.5 --max-failures 2 --failure-cost 3 --known-pass 1 --timeout 60 --log log --unfinished fail --json";
    let found = gist(&told_in(&folder, args, ". ./probe").ok());
    assert_eq!(found, json!({"highestPass": 5.0, "lowestFail": 5.5, "probes": 5, "failures": 2}));
}

#[test]
fn a_version_2_log_opens_whole_or_torn_anywhere() {
    let (folder, whole) = (tempfile::tempdir().unwrap(), &fixture("search-log-v2"));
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

#[test]
fn a_version_3_log_opens_whole_or_torn_anywhere() {
    let folder = tempfile::tempdir().unwrap();
    let whole = &fixture("search-log-v3");
    write(folder.path().join("log"), whole).unwrap();
    let found = status(&folder);
    assert_eq!([&found["highestPass"], &found["lowestFail"], &found["probes"]], [400, 500, 5]);
    let history = found["history"].as_array().unwrap();
    let outcomes: Vec<_> = history.iter().map(|probe| &probe["outcome"]).collect();
    assert_eq!(outcomes, ["measured", "lost", "fail", "skip", "measured", "measured"]);
    assert_eq!(history[4]["measurements"], json!([0.21, 0.24, 1.2]));

    for (end, _) in whole.match_indices('\n').skip(1) {
        write(folder.path().join("log"), &whole[..end - 9]).unwrap();
        assert_eq!(status(&folder)["unit"].as_str().map(|unit| unit.ends_with('s')), Some(true));
    }
}
