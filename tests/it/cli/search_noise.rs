//! `eggladder search` with a noisy test, and its reports.

use serde_json::{Value, json};
use tempfile::TempDir;

use super::search_steps::{finish_with, status, step};
use super::{Run, eggladder_in, read, run};

/// Passes up to 60, but every seventh run gives the wrong outcome.
const FLAKY: &str = "echo >>runs; [ $(($1 <= 60)) != $(($(wc -l <runs) % 7 == 1)) ]";

/// A whole search whose probe is a script, with the value in `$1`.
pub(super) fn told_in(folder: &TempDir, args: &str, script: &str) -> Run {
    let mut command = eggladder_in(folder, &format!("search {args} -- sh -c"));
    Run::of(command.args([script, "probe", "{}"]), "")
}

pub(super) fn told(args: &str, script: &str) -> Run {
    told_in(&tempfile::tempdir().unwrap(), args, script)
}

pub(super) fn report(args: &str, script: &str) -> Value {
    serde_json::from_str(&told(&format!("{args} --report json"), script).ok()).unwrap()
}

#[test]
fn a_flaky_test_fools_only_a_search_that_is_told_to_believe_it() {
    let plain = told("--from 1 --to 100 --noise none", FLAKY);
    assert!(
        !plain.out.contains("60") && plain.err.contains("assumed repeatable outcomes"),
        "{plain:?}"
    );

    for flags in ["", "--noise flaky", "--confidence 99%"] {
        let checked = told(&format!("--from 1 --to 100 --require-found {flags}"), FLAKY);
        assert!(checked.err.contains("again, as a check") && !checked.err.contains("repeatable"));
        let summary = checked.ok();
        assert!(summary.starts_with("Highest pass: 60\nLowest fail:  61\n"), "{flags}: {summary}");
        assert!(summary.contains("Confidence:   9"), "{summary}");
    }
    let rates = "--confidence 99% --false-fail-rate 0.15 --false-pass-rate 0.15";
    let found = report(&format!("--from 1 --to 100 --noise flaky {rates}"), FLAKY);
    assert_eq!([&found["highestPass"], &found["lowestFail"]], [60, 61]);
}

#[test]
fn a_gradual_search_stops_at_its_precision() {
    // In steps, so that the order in which the two jobs end is fixed.
    let folder = tempfile::tempdir().unwrap();
    step(&folder, "next --from 0.5 --to 50 --step 0.5 --noise gradual --precision 4 --jobs 2").ok();
    finish_with(&folder, |value| {
        if value.parse::<f64>().unwrap() < 20.0 { "pass" } else { "fail" }.into()
    });
    let found = status(&folder);
    let value = |key: &str| found[key].as_f64().unwrap();
    assert!(
        value("highestPass") <= 19.5
            && value("lowestFail") >= 20.0
            && value("lowestFail") - value("highestPass") <= 4.5
    );
    assert!(
        found["safe"].as_f64().is_none_or(|safe| safe <= value("highestPass"))
            && value("confidence") >= 0.95
            && found["status"] == "found"
    );
}

#[test]
fn each_ending_has_its_status_and_only_found_is_found() {
    let coin = "echo >>runs; [ $(($(cksum <runs | cut -d' ' -f1) / 64 % 2)) = 0 ]";
    for (args, script, status, words) in [
        ("", "[ $1 -le 5 ]", "found", "Confidence"),
        ("--noise none", "[ $1 -le 5 ]", "found", "repeatable"),
        ("--max-failures 1", "[ $1 -le 5 ]", "found", "Highest pass: 5 (not checked)\n"),
        ("", "true", "all-passed", "Every probe passed"),
        ("", "false", "all-failed", "probe is not broken"),
        ("--noise flaky", "true", "all-passed", "Every probe passed"),
        ("--noise gradual", "false", "all-failed", "--lowest"),
        ("", "[ $1 = 5 ] && exit 125; [ $1 -le 5 ]", "skipped-at-threshold", "skipped values"),
        ("--noise flaky --max-probes 3", "[ $1 -le 5 ]", "inconclusive", "--max-probes"),
        ("--max-probes 60", coin, "inconclusive", "is inconclusive"),
    ] {
        let args = format!("--from 1 --to 30 {args}");
        assert_eq!(report(&args, script)["status"], status, "{args} {script}");
        let ran = told(&format!("{args} --require-found"), script);
        assert_eq!(ran.code, Some(if status == "found" { 0 } else { 3 }));
        assert!((ran.out + &ran.err).contains(words), "{args} {script}");
    }
}

#[test]
fn a_report_has_every_probe_and_keeps_values_as_text() {
    let script =
        "case $1 in a) exit 0;; '<b>|') exit 125;; c) sleep 100;; d) kill -9 $$;; *) exit 7;; esac";
    // Only the probe that hangs has a time limit, so that a slow machine changes no outcome.
    let folder = tempfile::tempdir().unwrap();
    told_in(&folder, "--values d --noise none --log log", script).ok();
    told_in(&folder, "--values c --timeout 100ms --log log --change-settings", script).ok();
    let args = "--values a,<b>|,c,d,e,f,g,h,i --log log --change-settings";
    let found = told_in(&folder, &format!("{args} --report json"), script).ok();
    let mut found: Value = serde_json::from_str(&found).unwrap();
    assert_eq!([&found["skipped"], &found["confidence"]], [&json!(["<b>|"]), &Value::Null]);
    let history = found["history"].as_array_mut().unwrap();
    assert!(history.iter_mut().all(|probe| probe["seconds"].take().is_f64()));
    for (value, signal, timed_out) in [("c", None, true), ("d", Some(9), false)] {
        let expected = json!({"value": value, "outcome": "fail", "exit": null, "signal": signal, "timedOut": timed_out, "seconds": null, "setupSeconds": null, "measurements": [], "pastLimit": false});
        assert!(history.contains(&expected), "{history:?}");
    }
    let markdown = told_in(&folder, &format!("{args} --report markdown"), script).ok();
    assert!(
        markdown.starts_with("## Search: skipped-at-threshold")
            && markdown.contains(r"| \<b\>\| | skip | exit 125 |"),
        "{markdown}"
    );
}

#[test]
fn a_plot_shows_each_probe_and_the_belief() {
    let folder = tempfile::tempdir().unwrap();
    let out = told_in(&folder, "--values a,<b>&,c,d --plot plot.svg --json", "[ $1 != d ]").ok();
    let found: Value = serde_json::from_str(&out).unwrap();
    let svg = read(&folder, "plot.svg");
    let picture = roxmltree::Document::parse(&svg).unwrap();
    let count =
        |class| picture.descendants().filter(|node| node.attribute("class") == Some(class)).count();
    assert!(found["probes"] == count("probe") && count("belief") > 0);
    assert!(
        picture.descendants().any(|node| node.text().is_some_and(|text| text.trim() == "<b>&"))
    );
}

#[test]
fn a_plot_is_titled_with_the_confidence_of_the_summary() {
    for (args, script) in [
        ("--precision 20", "[ $1 -le 60 ]"),
        ("--precision 20 --lowest", "[ $1 -ge 60 ]"),
        ("--metric last-line --shift up", "echo $(($1 < 60 ? 100 : 200))"),
    ] {
        let folder = tempfile::tempdir().unwrap();
        let summary =
            told_in(&folder, &format!("--from 1 --to 200 --plot plot.svg {args}"), script).ok();
        let confidence = summary.lines().find_map(|line| line.strip_prefix("Confidence:")).unwrap();
        let title = format!("(found, {} confidence)", confidence.trim());
        assert!(read(&folder, "plot.svg").contains(&title), "{args}: no {title:?}");
    }
}

#[test]
fn flags_that_make_no_sense_together_are_refused() {
    for (args, words) in [
        (
            "--from 1 --noise gradual --false-pass-rate 0.1",
            "--false-pass-rate cannot go with --noise",
        ),
        ("--from 1 --noise flaky --false-pass-rate 0.6 --false-fail-rate 0.4", "less than 1"),
        ("--from 1 --noise flaky --confidence 0.2", "from 0.5"),
        ("--values a,b --precision 2", "no distances"),
        ("--from 1 --lowest", "needs --to"),
        ("--from 1Mi --to 2s", "needs a unit"),
        ("--from 1Mi --to 2000", "needs a unit"),
        ("--from 1O", "a unit of size"),
        ("--from 1 --guess soon", "not like the candidates"),
        ("--from 1 --plot a.png", "rsvg-convert"),
        ("--to 5", "give the candidates"),
        ("--values-file /dev/zero", "at most 16 MiB"),
        ("--from 1 --retry-on 3,255 --skip-on 255", "both --retry-on and --skip-on"),
        ("--from 1 --guess=", "--guess is blank"),
        ("--from 1 --baseline 5 --max-regression=", "--max-regression is blank"),
        ("--from 1 --retry-on 0", "--retry-on"),
        ("--from 1 --max-regression 5%", "needs --baseline"),
        ("--from 1 --baseline soon", "--baseline is soon"),
        ("--from 1 --baseline 5 --max-regression lots", "--max-regression is lots"),
        ("--from 1 --metric seconds", "need --at-most, --at-least or --shift"),
        ("--from 1 --at-most 5", "say where the probe's number is"),
        ("--from 1 --metric seconds --at-most 5 --at-least 1", "only one of"),
        ("--from 1 --to 9 --metric seconds --at-most 5 --shift up", "--shift"),
        ("--from 1 --metric seconds --at-most 5Mi", "cannot be measured in Mi"),
        ("--from 1 --predict", "--predict needs"),
        ("--from 1 --least-change 5%", "needs --shift"),
        ("--from 1 --to 9 --metric seconds --shift --least-change 0", "--least-change"),
        ("--from 1 --metric last-line --at-most 5 --metric-file out --jobs 2", "would share"),
    ] {
        run(&format!("search {args} -- true")).fails(2, words);
    }
}
