//! The log of a search: resuming, recovering and refusing.

use std::fs::{File, write};

use serde_json::json;

use super::search::{gist, result, search};
use super::search_noise::told_in;
use super::search_steps::{finish_with, status, step};
use super::{Run, Served, eggladder, read};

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
    refused(
        &log,
        &ARGS.replace("20", "21"),
        PROBE,
        "different search, with other candidates: eggladder search --from 1 --to 20",
    );
    refused(&log, &format!("{ARGS} --failure-cost 2"), PROBE, "with other --failure-cost");
    refused(&log, ARGS, "true", "with other words after --");
    refused("my only notes", ARGS, PROBE, "is not a search log");
    refused(&log.replace("\"version\":4", "\"version\":5"), ARGS, PROBE, "has version 5");
    refused(&log.replacen("begin", "bogus", 1), ARGS, PROBE, "damaged at line 2");
    let holder = File::open(folder.path().join("log")).unwrap();
    holder.lock().unwrap();
    refused(&log, ARGS, PROBE, "in use");
}

#[test]
fn a_log_gives_the_settings_but_never_what_is_run() {
    let folder = tempfile::tempdir().unwrap();
    step(&folder, "next --from 10 --to 990 --step 10 --at-most 500").ok();
    step(&folder, "record 20 20").ok();
    let args = "--log log --metric last-line";
    told_in(&folder, &format!("{args} --at-most 600"), "echo $1").fails(2, "with other --at-most");
    assert!(told_in(&folder, args, "echo $1").ok().starts_with("Highest pass: 500,"));
    told_in(&folder, "--log log", "echo $1").tells("No probe was run now");
    told_in(&folder, "--log log", "echo 1").fails(2, "with other words after --");
    step(&folder, "").fails(2, "with other words after --");

    step(&folder, "next --change-settings --to 1000 --setup date").ok();
    told_in(&folder, "--log log", "echo $1").fails(2, "with other --setup");
    told_in(&folder, "--log absent", "true").fails(2, "give the candidates");
    assert!(!folder.path().join("absent").exists());
}

#[test]
fn a_changed_command_tries_skipped_values_again() {
    let folder = tempfile::tempdir().unwrap();
    let broken = "[ $1 = 5 -o $1 = 6 ] && exit 125; [ $1 -le 5 ]";
    let args = "--from 1 --to 9 --log log --change-settings";
    assert_eq!(result(&mut search(&folder, args, broken))["highestPass"], 4);
    assert_eq!(
        result(&mut search(&folder, &format!("{args} --max-probes 50"), broken))["highestPass"],
        4
    );
    let mended = Run::of(&mut search(&folder, args, "[ $1 -le 5 ]"), "").tells("Took back 2 skips");
    assert_eq!([&gist(&mended)["highestPass"], &status(&folder)["lowestFail"]], [5, 6]);
}

#[test]
fn next_warns_of_a_probe_that_never_ended() {
    let folder = tempfile::tempdir().unwrap();
    write(folder.path().join("crash"), "1").unwrap();
    assert_eq!(Run::of(&mut search(&folder, ARGS, PROBE), "").code, None);
    assert_eq!(step(&folder, "next").tells("The probe of 6 began and never ended"), "6\n");
}

#[test]
fn no_output_overwrites_an_input() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name| folder.path().join(name);
    write(path("values"), "1\n2\n").unwrap();
    told_in(&folder, "--values 1 --log new --plot ./new", "true").fails(2, "would overwrite --log");
    assert!(!path("new").exists());
    told_in(&folder, "--values-file values --log log", "true").ok();
    std::os::unix::fs::symlink("log", path("soft")).unwrap();
    std::fs::hard_link(path("log"), path("hard")).unwrap();

    let log = read(&folder, "log");
    for name in ["log", "./log", "soft", "hard"] {
        step(&folder, &format!("status --plot {name}")).fails(2, "would overwrite --log");
        told_in(&folder, &format!("--values-file values --log log --plot {name}"), "true")
            .fails(2, "would overwrite --log");
    }
    for output in ["--plot", "--log", "--at-most 1 --metric last-line --metric-file"] {
        told_in(&folder, &format!("--values-file values {output} values"), "true")
            .fails(2, "would overwrite --values-file");
    }
    assert_eq!([read(&folder, "log"), read(&folder, "values")], [&log, "1\n2\n"]);
}

#[test]
fn a_log_of_any_length_has_a_status() {
    for (flags, outcomes) in [("--noise gradual", 10_001), ("--noise none", 100_001)] {
        let folder = tempfile::tempdir().unwrap();
        step(&folder, &format!("next --from 1 --to 9 {flags}")).ok();
        let line = "{\"event\":\"end\",\"outcome\":\"pass\",\"value\":\"3\"}\n";
        write(folder.path().join("log"), read(&folder, "log") + &line.repeat(outcomes)).unwrap();
        step(&folder, "record 8 fail").ok();
        let found = step(&folder, "status --json").ok();
        assert!(found.contains(&format!(r#""probes":{},"#, outcomes + 1)), "{found}");
    }
}

#[test]
fn a_long_list_is_logged_once_and_fits_a_server() {
    // The list is twice as long as a request may be.
    let server = Served::start(&mut eggladder("serve"));
    let name = |position: usize| format!("{position:0800}");
    let list: String = (0..10_000).map(|position| name(position) + "\n").collect();
    let folder = tempfile::tempdir().unwrap();
    write(folder.path().join("values"), &list).unwrap();
    let remote = format!("--server {}", server.address);
    step(&folder, &format!("next --values-file values --noise none {remote}")).ok();
    step(&folder, &format!("next --guess {} --change-settings {remote}", name(777))).ok();
    finish_with(&folder, |value| if *value <= *name(777) { "pass" } else { "fail" }.into());

    assert!(read(&folder, "log").len() < list.len() * 11 / 10);
    let found = step(&folder, &format!("status --json {remote}")).ok();
    assert_eq!(
        gist(&found),
        json!({"highestPass": name(777), "lowestFail": name(778), "probes": 2, "failures": 1})
    );
}
