//! Which endings of a probe count against its value.

use serde_json::Value;

use super::project::Project;
use super::search_noise::{report, told_in};
use super::{Run, eggladder_in, read};

/// Another fault fails `c` and `d`, and the bug begins at `g`.
const COMMITS: &str = "add a b c d e f g h i";

#[test]
fn with_a_pattern_only_matching_output_is_a_failure() {
    let other = "[ $1 -ge 20 -a $1 -le 50 ] && { echo no disk; exit 1; };";
    for bug in
        [r"printf 'a\n\033[1mBUG\033[0m 7\r\n'", "echo BUG 7 >&2; exit 1", "echo BUG 7; exit 127"]
    {
        let script = format!("{other} [ $1 -le 60 ] || {{ {bug}; }}");
        let found = report(r"--from 1 --to 99 --failure-matches ^BUG\s\d$", &script);
        assert_eq!([&found["highestPass"], &found["lowestFail"]], [60, 61], "{found}");
        assert!(found["skipped"][0].as_u64().is_some_and(|it| it <= 50), "{found}");
    }
}

#[test]
fn writing_to_dev_stderr_loses_no_output() {
    let script = "[ $1 -le 4 ] || echo BUG; echo done >/dev/stderr";
    let found = report("--from 1 --to 9 --failure-matches BUG", script);
    assert_eq!([&found["highestPass"], &found["lowestFail"]], [4, 5], "{found}");
}

#[test]
fn a_cooldown_follows_each_failure() {
    // An overload spoils every probe for the next 200 ms.
    let spoilt = "now=$(date +%s%3N); [ $now -lt $(cat until || echo 0) ] && exit 1;";
    let overload = "[ $1 -le 7 ] || echo $((now + 200)) >until;";
    for (flags, end) in [("", "[ $1 -le 7 ]"), ("--metric last-line --at-most 7", "echo $1")] {
        let args = format!("--from 1 --to 16 --noise none --cooldown 250ms {flags}");
        let found = report(&args, &format!("{spoilt} {overload} {end}"));
        assert_eq!([&found["highestPass"], &found["lowestFail"]], [7, 8], "{found}");
    }
}

#[test]
fn a_step_too_coarse_for_the_tolerance_does_not_pass_the_gate() {
    let folder = tempfile::tempdir().unwrap();
    let args = "--from 1000 --to 9000 --step 1000 --baseline 4000 --max-regression 5%";
    let ran = told_in(&folder, args, "[ $1 -le 3001 ]");
    assert!(ran.code == Some(3) && ran.out.contains("Undecided"), "{ran:?}");
}

#[test]
fn a_value_reaches_the_setup_whole_or_the_search_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let with = |value: &str, setup: &str| {
        let mut command = eggladder_in(&folder, "search --noise none --values");
        Run::of(command.args([value, "--setup", setup, "--", "true"]), "")
    };
    for value in ["gcc  12", "*", "$(touch ran)", "a;touch ran", "'\"`touch ran`"] {
        with(value, r#"printf '[%s]' "a b" build/{} >seen"#).ok();
        assert_eq!(read(&folder, "seen"), format!("[a b][build/{value}]"));
        for setup in [
            r#": "build/{}""#,
            ": '{}'",
            r#": "$(echo "{}")""#,
            "cat <<E\n{}\nE",
            r": \{}",
            "eval {}",
        ] {
            with(value, setup).fails(2, "might not arrive whole");
        }
    }
    assert!(!folder.path().join("ran").exists());
    with("1.2-rc3", r#"echo "build/{}" '{}' >seen"#).ok();
    assert_eq!(read(&folder, "seen"), "build/1.2-rc3 1.2-rc3\n");
}

#[test]
fn no_two_versions_of_a_python_file_have_the_same_second() {
    let project = Project::new("for n in a b c; do echo $n >m.py; add $n; done");
    let script = r#"date -r m.py +%s >>"$OUT/seconds"; [ ! -e c ]"#;
    assert_eq!(project.culprit("a..c --noise none", script), "c");
    let seconds = project.take_lines("seconds");
    assert!(seconds.windows(2).all(|pair| pair[0] != pair[1]), "{seconds:?}");
}

#[test]
fn a_crash_blames_a_commit_only_if_the_bad_end_crashes_so() {
    let project = Project::new(COMMITS);
    let other = "[ -e c -a ! -e f ] && exit 137;";
    for bug in ["exit 1", "exit 139", "kill -SEGV $$"] {
        let script = format!("ulimit -c 0; {other} [ ! -e g ] || {bug}");
        assert_eq!(project.culprit("a..i", &script), "g", "{bug}");
    }
    project.run("a..i --trust-ends", other).fails(1, "only if the bad end has failed that way");
    assert_eq!(project.culprit("a..i --fixed", "[ -e g ] || exit 139"), "g");
}

#[test]
fn nothing_runs_where_a_commit_links_the_users_folder_to_another() {
    let project = Project::new(
        r#"mkdir ../outside; echo precious >../outside/build; ln -s "$OUT/outside" app; add a
           git rm -q app; mkdir app; echo x >app/x; add b c"#,
    );
    let mut command = project.probing("a..c", "rm -rf build; [ ! -e x ]");
    Run::of(command.current_dir(project.path("repo/app")), "")
        .fails(1, "leads out of the checkout");
    assert_eq!(read(&project.folder, "outside/build"), "precious\n");
}

#[test]
fn a_culprit_that_ended_unlike_the_bad_end_is_pointed_out() {
    let project = Project::new(COMMITS);
    let summary =
        project.run("a..i", "[ -e g ] && exit 1; [ ! -e c ] || { echo no make; exit 2; }").ok();
    assert!(summary.contains("exit 2, but the bad end with exit 1"), "{summary}");
    assert!(summary.ends_with("  | no make\n"), "{summary}");
    assert!(!project.run("a..i", "[ ! -e c ]").ok().contains("bad end"));
}

#[test]
fn with_a_shift_a_crash_unlike_the_bad_end_blames_no_commit() {
    let script = "[ -e c -a ! -e f ] && exit 137; [ -e g ] && echo 20 || echo 10";
    assert_eq!(Project::new(COMMITS).culprit("a..i --metric last-line --shift up", script), "g");
}

#[test]
fn with_a_shift_a_crash_is_a_failure() {
    let folder = tempfile::tempdir().unwrap();
    let args = "--from 1 --to 30 --metric last-line --shift up --json";
    let out = told_in(&folder, args, "[ $1 -le 20 ] && echo 100").ok();
    let found: Value = serde_json::from_str(&out).unwrap();
    assert!(found["status"] == "found" && found["lowestFail"] == 21, "{found}");
}
