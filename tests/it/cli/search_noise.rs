//! `eggladder search` with a noisy test, and its reports.

use serde_json::{Value, json};

use super::search::{result, search};
use super::{Run, eggladder_in, read, run};

/// Passes up to 60, but every seventh run gives the wrong outcome.
const FLAKY: &str = "echo >>runs; [ $(($1 <= 60)) != $(($(wc -l <runs) % 7 == 1)) ]";

fn told(args: &str, script: &str) -> Run {
    let folder = tempfile::tempdir().unwrap();
    Run::of(
        eggladder_in(&folder, &format!("search {args} -- sh -c")).args([script, "probe", "{}"]),
        "",
    )
}

pub(super) fn report(args: &str, script: &str) -> Value {
    serde_json::from_str(&told(&format!("{args} --report json"), script).ok()).unwrap()
}

#[test]
fn a_flaky_test_fools_a_plain_search_but_not_a_noisy_one() {
    let plain = told("--from 1 --to 100", FLAKY);
    assert!(
        !plain.out.contains("60") && plain.err.contains("assumed repeatable outcomes"),
        "{plain:?}"
    );

    let noisy = told("--from 1 --to 100 --noise flaky --require-found", FLAKY);
    assert!(noisy.err.contains("the threshold is ") && !noisy.err.contains("repeatable"));
    assert!(noisy.ok().starts_with("Highest pass: 60, with 9"));
    let found = result(&mut search(
        &tempfile::tempdir().unwrap(),
        "--from 1 --to 100 --noise flaky --confidence 99% --false-fail-rate 0.15 --false-pass-rate 0.15",
        FLAKY,
    ));
    assert!(found.as_object().unwrap().keys().eq([
        "failures",
        "highestPass",
        "lowestFail",
        "probes"
    ]));
    assert_eq!([&found["highestPass"], &found["lowestFail"]], [60, 61]);
}

#[test]
fn a_gradual_search_stops_at_its_precision_and_names_a_safe_value() {
    let found = report(
        "--from 0.5 --to 50 --step 0.5 --noise gradual --precision 4 --jobs 2",
        "[ ${1%.*} -lt 20 ]",
    );
    let value = |key: &str| found[key].as_f64().unwrap();
    assert!(
        value("highestPass") <= 19.5
            && value("lowestFail") >= 20.0
            && value("lowestFail") - value("highestPass") <= 4.5
    );
    assert!(
        value("safe") < value("likeliest")
            && value("confidence") >= 0.95
            && found["status"] == "found"
    );
}

#[test]
fn each_ending_has_its_status_and_only_found_is_found() {
    let coin = "echo >>runs; [ $(($(cksum <runs | cut -d' ' -f1) / 64 % 2)) = 0 ]";
    for (args, script, status, words) in [
        ("", "[ $1 -le 5 ]", "found", "repeatable"),
        ("", "true", "all-passed", "Every probe passed"),
        ("", "false", "all-failed", "probe is not broken"),
        ("--noise flaky", "true", "all-passed", "Every probe passed"),
        ("--noise gradual", "false", "all-failed", "--lowest"),
        ("", "[ $1 = 5 ] && exit 125; [ $1 -le 5 ]", "skipped-at-threshold", "skipped values"),
        ("--noise flaky --max-failures 1", "[ $1 -le 5 ]", "out-of-failures", "failures are spent"),
        ("--noise flaky --max-probes 3", "[ $1 -le 5 ]", "inconclusive", "--max-probes"),
        ("--noise flaky", coin, "inconclusive", "pure chance"),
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
    let args = "--values a,<b>|,c,d,e,f,g,h,i --timeout 500ms";
    let mut found = report(args, script);
    assert_eq!([&found["skipped"], &found["confidence"]], [&json!(["<b>|"]), &Value::Null]);
    let history = found["history"].as_array_mut().unwrap();
    assert!(history.iter_mut().all(|probe| probe["seconds"].take().is_f64()));
    for (value, signal, timed_out) in [("c", None, true), ("d", Some(9), false)] {
        let expected = json!({"value": value, "outcome": "fail", "exit": null, "signal": signal, "timedOut": timed_out, "seconds": null});
        assert!(history.contains(&expected), "{history:?}");
    }
    let markdown = told(&format!("{args} --report markdown"), script).ok();
    assert!(
        markdown.starts_with("## Search: skipped-at-threshold")
            && markdown.contains(r"| \<b\>\| | skip | exit 125 |"),
        "{markdown}"
    );
}

#[test]
fn a_plot_shows_each_probe_and_the_belief() {
    let folder = tempfile::tempdir().unwrap();
    let found = result(&mut search(
        &folder,
        "--values a,<b>&,c,d --noise flaky --plot plot.svg",
        "[ $1 != d ]",
    ));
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
fn flags_that_make_no_sense_together_are_refused() {
    for (args, words) in [
        ("--from 1 --confidence 0.9", "needs --noise"),
        ("--from 1 --noise gradual --false-pass-rate 0.1", "need --noise flaky"),
        ("--from 1 --noise flaky --false-pass-rate 0.6 --false-fail-rate 0.4", "less than 1"),
        ("--from 1 --noise flaky --confidence 0.2", "from 0.5"),
        ("--values a,b --precision 2", "no distances"),
        ("--from 1 --lowest", "needs --to"),
        ("--from 1Mi --to 2s", "needs a unit"),
        ("--from 1Mi --to 2000", "needs a unit"),
        ("--from 1O", "its unit"),
        ("--from 1 --guess soon", "not like the candidates"),
        ("--from 1 --plot a.png", "rsvg-convert"),
        ("--to 5", "give the candidates"),
        ("--values-file /dev/zero", "at most 16 MiB"),
    ] {
        run(&format!("search {args} -- true")).fails(2, words);
    }
}
