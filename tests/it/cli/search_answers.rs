//! A result says no more than its probes show, and says all that a user needs.

use serde_json::Value;

use super::search_noise::{report, told};

/// A value of a report without its unit.
fn number(value: &Value) -> f64 {
    let text = value.to_string();
    text.trim_matches(|letter: char| !letter.is_ascii_digit()).parse().unwrap()
}

#[test]
fn an_untested_load_is_never_called_safe() {
    let args = "--from 1 --noise gradual --precision 20% --max-probes 5";
    let ran = told(args, "[ $1 -le 18 ]");
    assert!(ran.out.starts_with("Highest pass: 16\nLowest fail:  none\n"), "{ran:?}");
    let safe = &report(args, "[ $1 -le 18 ]")["safe"];
    assert!(safe.is_null() || number(safe) <= 16.0, "{safe}");
}

#[test]
fn a_noisy_search_names_the_first_value_to_fail() {
    for form in ["", "--report markdown"] {
        let args = format!("--values ant,bee,cat,dog --noise flaky {form}");
        let out = told(&args, "[ $1 = ant -o $1 = bee ]").ok();
        assert!(out.lines().any(|line| line.contains("Lowest fail:") && line.ends_with(" cat")));
    }
}

#[test]
fn a_threshold_within_the_precision_of_an_end_is_found() {
    for (threshold, status) in
        [(-1, "all-failed"), (5, "found"), (995, "found"), (1000, "all-passed")]
    {
        let found =
            report("--from 0 --to 1000 --precision 100", &format!("[ $1 -le {threshold} ]"));
        assert_eq!(found["status"], status, "{found}");
    }
}

#[test]
fn a_percentage_is_kept_even_where_whole_units_are_too_coarse() {
    for (args, threshold, share) in [
        ("--from 1Gi --to 64Gi --precision 5%", 1.3, 0.05),
        ("--from 0 --to 1 --precision 1%", 0.37, 0.01),
    ] {
        let found = report(args, &format!("awk \"BEGIN {{ exit !(${{1%Gi}} <= {threshold}) }}\""));
        let pass = number(&found["highestPass"]);
        let fail = number(&found["lowestFail"]);
        assert!(pass <= threshold && threshold < fail, "{found}");
        assert!(found["status"] == "found" && fail - pass <= share * pass + 1e-9, "{found}");
    }
}

#[test]
fn the_value_to_use_keeps_the_whole_margin_and_more_confidence_is_never_bolder() {
    let found = report("--from 1s --to 99s --margin 1900ms", "[ ${1%s} -le 50 ]");
    assert!(["48100ms", "48.1s", "48s"].iter().any(|it| found["recommended"] == *it), "{found}");

    let [usual, surer] = [0.95, 0.99].map(|confidence| {
        let args = "--from 1 --to 1000 --noise gradual --precision 150 --margin 10% --confidence";
        report(&format!("{args} {confidence}"), "[ $1 -le 400 ]")["recommended"].as_i64()
    });
    assert!(surer <= usual && usual.is_some_and(|value| value <= 360), "{usual:?} {surer:?}");
}

#[test]
fn a_stretch_that_cannot_be_tested_is_sampled_unless_max_skips_allows_more() {
    let script = "[ $1 -ge 400 -a $1 -le 560 ] && exit 125; [ $1 -le 480 ]";
    for (flags, skips) in [("", 1..=30), ("--noise flaky", 1..=30), ("--max-skips 200", 161..=161)]
    {
        let found = report(&format!("--from 1 --to 1000 {flags}"), script);
        assert_eq!(found["status"], "skipped-at-threshold", "{found}");
        assert!(number(&found["highestPass"]) < 400.0 && number(&found["lowestFail"]) > 560.0);
        assert!(skips.contains(&found["skipped"].as_array().unwrap().len()), "{found}");
        assert_eq!(found["notes"].to_string().contains("--max-skips"), *skips.start() == 1);
    }
}
