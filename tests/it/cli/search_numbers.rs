//! Searches on numbers: a limit, a shift and a setup.

use serde_json::{Value, json};

use super::search_noise::{report, told, told_in};
use super::search_steps::{finish_with, status, step};
use super::{Run, eggladder, eggladder_in, read, write};

/// Prints 100 up to 40, and 120 after that.
const SHIFTED: &str = "echo $(($1 <= 40 ? 100 : 120))";

#[test]
fn a_number_finds_its_limit_sooner_than_passes_and_failures_do() {
    let range = "--from 1 --to 4096 --noise none";
    let plain = report(range, "[ $1 -le 1000 ]");
    let found = report(&format!("{range} --metric last-line --at-most 3s"), "echo $((3 * $1))ms");
    assert_eq!([&found["highestPass"], &found["lowestFail"]], [1000, 1001]);
    assert!(found["probes"].as_u64() < plain["probes"].as_u64(), "{found}");
    for probe in found["history"].as_array().unwrap() {
        let value = probe["value"].as_f64().unwrap();
        assert_eq!(probe["measurements"], json!([3.0 * value / 1000.0]));
        assert_eq!(probe["pastLimit"], value > 1000.0);
    }
}

#[test]
fn the_summary_and_the_plot_show_the_numbers() {
    let args = "--from 1 --to 99 --metric last-line --metric-unit ms --at-least 250 --noise none";
    let script = "echo $((1000 - 10 * $1))";
    let folder = tempfile::tempdir().unwrap();
    let summary = told_in(&folder, &format!("{args} --plot plot.svg"), script).ok();
    let expected = "Highest pass: 75, which gave 250ms\nLowest fail:  76, which gave 240ms\n\
        Limit:        at least 250ms\n";
    assert!(summary.starts_with(expected), "{summary}");
    assert!(read(&folder, "plot.svg").contains("250"));
    let markdown = told(&format!("{args} --report markdown"), script).ok();
    assert!(
        markdown.contains("| 76 | past the limit | exit 0 |") && markdown.contains("| 240ms |")
    );
}

#[test]
fn a_crash_is_a_failure_and_a_missing_number_is_no_outcome() {
    let args = "--from 1 --to 99 --metric last-line --at-most 1000 --log log";
    assert_eq!(report(args, "[ $1 -le 30 ] && echo $1")["highestPass"], 30);
    for printed in ["done", "NaN", "5ms"] {
        let folder = tempfile::tempdir().unwrap();
        let ran = told_in(&folder, args, &format!("echo {printed}"));
        let error = ran.err.lines().last().unwrap();
        assert!(
            ran.code != Some(0) && error.contains("last-line") && error.contains(printed),
            "{ran:?}"
        );
        assert_eq!(status(&folder)["probes"], 0);
    }
}

#[test]
fn a_prediction_spends_no_failure() {
    let args = "--from 1 --to 4096 --metric last-line --at-most 3000 --predict";
    let found = report(args, "echo $((3 * $1))");
    assert_eq!([&found["status"], &found["failures"]], [&json!("predicted"), &json!(0)]);
    assert!((980..=1020).contains(&found["likeliest"].as_i64().unwrap()), "{found}");
    assert!(told(args, "echo $((3 * $1))").ok().contains("The prediction was not tested."));
}

#[test]
fn a_shift_is_told_with_its_two_levels() {
    let args = "--from 1 --to 100 --metric last-line --shift";
    let found = report(args, SHIFTED);
    assert_eq!(
        [&found["highestPass"], &found["lowestFail"], &found["suspects"][0]["value"]],
        [40, 41, 41]
    );
    assert_eq!(found["change"]["percent"].as_f64().map(f64::round), Some(20.0));
    let summary = told(&format!("{args} up"), SHIFTED).ok();
    assert!(summary.starts_with("Shift at:     41,"), "{summary}");
    assert!(summary.contains("+20.0%, from 100 to 120"), "{summary}");
    let in_units = told(args, &format!("{SHIFTED}ms")).ok();
    assert!(in_units.contains("from 100ms to 120ms"), "{in_units}");
    for flags in ["down", "--least-change 50%"] {
        assert_eq!(report(&format!("{args} {flags}"), SHIFTED)["status"], "no-shift");
    }
}

#[test]
fn every_step_is_in_the_summary_and_both_reports() {
    let folder = tempfile::tempdir().unwrap();
    let args = "--from 1 --to 100 --metric last-line --shift --report json=j --report markdown=m";
    let summary = told_in(&folder, args, "echo $(($1 < 30 ? 100 : $1 < 70 ? 120 : 180))").ok();
    for part in
        ["30, after 29", "+20.0%, from 100 to 120", "70, after 69", "+50.0%, from 120 to 180"]
    {
        assert!(summary.contains(part) && read(&folder, "m").contains(part), "{part}: {summary}");
    }
    let found: Value = serde_json::from_str(&read(&folder, "j")).unwrap();
    let first = json!({"lastBefore": 29, "firstAfter": 30, "before": 100.0, "after": 120.0, "percent": 20.0});
    assert!(found["shifts"][0] == first && found["shifts"][1]["firstAfter"] == 70, "{found}");
}

#[test]
fn numbers_are_recorded_by_steps_and_outlive_a_change_of_limit() {
    let folder = tempfile::tempdir().unwrap();
    step(&folder, "next --from 1 --to 99 --at-most 250ms --noise none").ok();
    step(&folder, "record 9 90").fails(2, "unit");
    step(&folder, "record 9 nan").fails(2, "no outcome");
    step(&folder, "record 9 0.08s 90ms 5s").tells("Recorded: 9 0.08s 90ms 5s");
    step(&folder, "record 9 80ms 90ms 5s").tells("Already recorded");
    finish_with(&folder, |value| format!("{value}0ms"));
    assert_eq!(status(&folder)["highestPass"], 25);

    step(&folder, "next --at-most 0.5s --change-settings").ok();
    finish_with(&folder, |value| format!("{value}0ms"));
    assert_eq!(status(&folder)["highestPass"], 50);
    assert_eq!(status(&folder)["history"][0]["measurements"], json!([0.08, 0.09, 5.0]));

    step(&folder, "next --change-settings --unset at-most").ok();
    step(&folder, "record 7 70ms").fails(2, "only with --at-most");
    step(&folder, "status").tells("Left out, since these settings cannot read them");
}

#[test]
fn numbers_can_be_typed_at_the_prompt() {
    let asked = Run::of(
        &mut eggladder("search --values a --at-most 1s --noise none"),
        "5\n900ms 0.95s 3s\n",
    );
    assert!(asked.tells("unit").starts_with("Highest pass: a, which gave 0.95s\n"));
}

#[test]
fn a_setup_runs_when_the_value_changes_and_its_failure_is_a_skip() {
    let folder = tempfile::tempdir().unwrap();
    let mut command = eggladder_in(&folder, "search --from 1 --to 9 --noise flaky --report json");
    command.args([
        "--setup",
        "echo {} >>built; [ {} != 5 ]",
        "--setup-cost",
        "20",
        "--",
        "sh",
        "-c",
    ]);
    command.args([r#"[ "$(tail -1 built)" = $0 ] || exit 127; [ $0 -le 5 ]"#, "{}"]);
    let found: Value = serde_json::from_str(&Run::of(&mut command, "").ok()).unwrap();
    assert_eq!(found["skipped"], json!([5]));

    let history = found["history"].as_array().unwrap();
    let mut changes: Vec<_> = history.iter().map(|probe| probe["value"].to_string()).collect();
    changes.dedup();
    assert!(
        changes.len() < history.len() && read(&folder, "built").lines().eq(&changes),
        "{found}"
    );
}

#[test]
fn a_setups_cost_is_learnt_from_the_clock_unless_it_is_given() {
    let [clocked, dear, free] = ["", "--setup-cost 100", "--setup-cost 0"].map(|flags| {
        let folder = tempfile::tempdir().unwrap();
        let first = step(&folder, &format!("next --from 1 --to 99 --noise flaky --setup make {flags}"));
        let end = json!({"event": "end", "outcome": "fail", "value": first.ok().trim(), "millis": 10, "setupMillis": 1000});
        write(&folder, "log", format!("{}{end}\n", read(&folder, "log")));
        step(&folder, "next").ok()
    });
    assert!(clocked == dear && clocked != free, "{clocked} {dear} {free}");
}

#[test]
fn a_shift_stops_at_a_number_of_another_kind() {
    for (low, high, words) in
        [("900ms", "1.1kB", "cannot be measured in"), ("900", "1.1s", "has a unit")]
    {
        let script = format!("[ $1 -le 2 ] && echo {low} || echo {high}");
        told("--from 1 --to 4 --metric last-line --shift", &script).fails(2, words);
    }
}

#[test]
fn no_shift_names_the_direction_that_was_asked() {
    let ran = told("--from 1 --to 100 --metric last-line --shift down", SHIFTED);
    let summary = ran.ok();
    assert!(summary.contains("no fall of 5% or more") && !summary.contains("+20"), "{summary}");
}

#[test]
fn a_plot_never_overwrites_the_probe() {
    let folder = tempfile::tempdir().unwrap();
    write(&folder, "probe.sh", "true");
    let search = "search --from 1 --to 8 --plot probe.sh -- sh probe.sh";
    Run::of(&mut eggladder_in(&folder, search), "").fails(2, "would overwrite");
}
