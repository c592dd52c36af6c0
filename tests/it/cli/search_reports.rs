//! One result, in each of its forms.

use serde_json::Value;

use super::read;
use super::search_noise::{report, told, told_in};

fn keys(object: &Value) -> String {
    object.as_object().unwrap().keys().cloned().collect::<Vec<_>>().join(" ")
}

#[test]
fn every_search_has_the_same_keys() {
    let all = "baseline change confidence culprit date failures firstFail highestFail highestPass \
        history lastPass likeliest likeliestFail lowestFail lowestPass next noiseSeen notes \
        percentChange percentChangeRange probes recommended regressed safe shifts skipped status \
        suspects unit";
    let of_probe = "exit measurements outcome pastLimit seconds setupSeconds signal timedOut value";
    for flags in ["", "--noise none --lowest", "--baseline 3", "--metric last-line --shift"] {
        let found = report(&format!("--from 1 --to 4 {flags}"), "echo 1");
        assert_eq!([keys(&found), keys(&found["history"][0])], [all, of_probe], "{flags}");
    }
}

#[test]
fn one_run_gives_every_form() {
    let folder = tempfile::tempdir().unwrap();
    let args = "--from 1 --to 9 --report json=out.json --report markdown=out.md";
    let line = told_in(&folder, &format!("{args} --json"), "[ $1 -le 5 ]").ok();
    let [printed, written] = [&line, &read(&folder, "out.json")]
        .map(|text| serde_json::from_str::<Value>(text).unwrap());
    assert!(
        line.lines().count() == 1 && printed == written && printed["highestPass"] == 5,
        "{line}"
    );
    assert!(read(&folder, "out.md").contains("- **Highest pass:** 5\n"));
    assert!(told_in(&folder, args, "[ $1 -le 6 ]").ok().starts_with("Highest pass: 6\n"));

    let ran = told_in(&folder, "--values 7 --report json=no/file --report markdown=out.md", "true");
    assert!(ran.code == Some(1) && ran.err.contains("cannot write no/file"), "{ran:?}");
    assert!(read(&folder, "out.md").contains("- **Highest pass:** 7\n"));
}

#[test]
fn the_summary_alone_shows_what_the_first_failure_printed_last() {
    let script = r"seq 9; printf '\033[31mno room for %s\033[0m\n' $1 >&2; [ $1 -le 5 ]";
    let summary = told("--from 1 --to 9", script).ok();
    let lines = "The last lines from 6:\n  | 6\n  | 7\n  | 8\n  | 9\n  | no room for 6\n";
    assert!(summary.ends_with(lines), "{summary}");
    let folder = tempfile::tempdir().unwrap();
    told_in(&folder, "--from 1 --to 9 --log log --report json=j --report markdown=m", script).ok();
    assert!(["log", "j", "m"].iter().all(|name| !read(&folder, name).contains("room for 6")));
}

#[test]
fn no_form_holds_a_values_control_characters() {
    for form in ["", "--json", "--report json", "--report markdown"] {
        let ran = told(&format!("--values a\x1b[2J\u{9b}\x7f {form}"), "true");
        let is_plain = |text: &str| text.chars().all(|it| it == '\n' || !it.is_control());
        assert!(is_plain(&ran.out) && is_plain(&ran.err) && ran.out.contains("2J"), "{ran:?}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn next_escapes_control_characters_only_for_a_terminal() {
    use std::process::{Command, Stdio};

    let folder = tempfile::tempdir().unwrap();
    assert_eq!(super::search_steps::step(&folder, "next --values a\x1b[2J").ok(), "a\x1b[2J\n");
    let line = format!("'{}' search next --log log", env!("CARGO_BIN_EXE_eggladder"));
    let mut script = Command::new("script");
    script.args(["-qec", &line, "/dev/null"]).current_dir(&folder);
    let shown = super::Run::of(script.stdin(Stdio::piped()).stdout(Stdio::piped()), "").ok();
    assert!(shown.contains(r"a\u{1b}[2J") && !shown.contains('\x1b'), "{shown:?}");
}
