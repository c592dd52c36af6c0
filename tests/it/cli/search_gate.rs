//! A search as a gate: is the answer worse than an earlier one?

use super::search_noise::{report, told, told_in};
use super::write;

const RANGE: &str = "--from 100 --to 10000 --step 100";

fn passes_up_to(threshold: i32) -> String {
    format!("[ $1 -le {threshold} ]")
}

#[test]
fn only_a_result_that_is_known_to_be_no_worse_passes() {
    for (flags, threshold, code, verdict) in [
        ("--max-regression 5%", 4200, 0, "No regression: from 4200 to between 4200 and 4300"),
        (
            "--max-regression 5%",
            3900,
            3,
            "Undecided: from 4200 to between 3900 and 4000 (-7.1% to -4.8%)",
        ),
        ("--max-regression 5%", 9000, 0, "No regression"),
        (
            "--max-regression 5%",
            3800,
            4,
            "Regression: from 4200 to between 3800 and 3900 (-9.5% to -7.1%)",
        ),
        ("--max-regression 5%", 0, 4, "Regression: from 4200 to short of 100"),
        ("--max-regression 300", 3900, 0, "No regression"),
        ("--max-regression 0", 4100, 4, "Regression"),
        ("--max-regression 5% --noise auto --max-probes 1", 4200, 3, "Undecided"),
        ("--max-regression 5% --max-failures 1 --max-probes 3", 4200, 3, "to 300 or better"),
        ("--max-regression 50% --precision 2000 --noise none", 3900, 0, "% to "),
        ("", 1000, 0, "Regression"),
    ] {
        let ran = told(&format!("{RANGE} --baseline 4200 {flags}"), &passes_up_to(threshold));
        assert!(
            ran.code == Some(code) && ran.out.contains(verdict),
            "{flags} {threshold}: {ran:?}"
        );
    }
}

#[test]
fn a_change_is_given_only_as_closely_as_the_sides_bound_it() {
    let args = format!("{RANGE} --baseline 4200");
    let sharp = report(&args, &passes_up_to(2100));
    assert_eq!([&sharp["percentChange"], &sharp["percentChangeRange"][0]], [-50.0; 2]);
    for precision in ["2000", "30%"] {
        let rough = report(&format!("{args} --precision {precision}"), &passes_up_to(2900));
        let [least, most] = [0, 1].map(|side| rough["percentChangeRange"][side].as_f64().unwrap());
        assert!(rough["percentChange"].is_null() && least < -30.9 && -31.0 < most, "{rough}");
    }
}

#[test]
fn with_lowest_a_higher_answer_is_worse() {
    let args = "--from 64Mi --to 4Gi --step 64Mi --lowest --baseline 1Gi --max-regression 10%";
    for (needed, code) in [(512, 0), (1088, 0), (1216, 4)] {
        assert_eq!(told(args, &format!("[ ${{1%Mi}} -ge {needed} ]")).code, Some(code), "{needed}");
    }
}

#[test]
fn an_earlier_report_is_a_baseline() {
    let folder = tempfile::tempdir().unwrap();
    let gate = format!("{RANGE} --baseline last.json --max-regression 5% --noise none");
    told_in(&folder, &gate, "true").fails(2, "cannot read --baseline last.json");
    for form in ["--json", "--report json"] {
        write(&folder, "last.json", told(&format!("{RANGE} {form}"), &passes_up_to(4200)).ok());
        let same = told_in(&folder, &gate, &passes_up_to(4200)).ok();
        assert!(same.contains("2 probes"), "{same}");
        assert_eq!(told_in(&folder, &gate, &passes_up_to(1000)).code, Some(4));
    }
    told_in(&folder, &format!("{gate} --lowest"), "true").fails(2, "differ in --lowest");
    told_in(&folder, &format!("{gate} --plot last.json"), "true").fails(2, "would overwrite");
    for (content, words) in [("", "is not what --json"), (r#"{"highestPass":null}"#, "no value")] {
        write(&folder, "last.json", content);
        told_in(&folder, &gate, "true").fails(2, words);
    }
}

#[test]
fn the_markdown_report_leads_with_the_verdict_and_says_when_it_is_a_replay() {
    let folder = tempfile::tempdir().unwrap();
    let args = format!("{RANGE} --baseline 4200 --max-regression 5% --report markdown --log log");
    let [fresh, replayed] = [(); 2].map(|()| told_in(&folder, &args, &passes_up_to(2100)));
    for ran in [&fresh, &replayed] {
        assert_eq!(ran.code, Some(4));
        assert!(
            ran.out.starts_with("## Regression: from 4200 to between 2100 and 2200 (-50.0% to"),
            "{ran:?}"
        );
        for part in ["- **Highest pass:** 2100", "as of 2", "    eggladder search --from 100"] {
            assert!(ran.out.contains(part), "{part}: {ran:?}");
        }
    }
    let replay = "replays the log log, whose last outcome is from 2";
    assert!(!fresh.out.contains(replay) && replayed.out.contains(replay), "{replayed:?}");
}

#[test]
fn a_list_can_be_a_gate() {
    for (passing, code) in [("3.10", 0), ("3.9", 4)] {
        let args = "--values 3.8,3.9,3.10,3.11 --baseline 3.10 --max-regression 0";
        let probe = format!("[ ${{1#3.}} -le {} ]", &passing[2..]);
        assert_eq!(told(args, &probe).code, Some(code));
    }
}

#[test]
fn a_baseline_is_the_value_that_was_shown_to_pass() {
    let folder = tempfile::tempdir().unwrap();
    let gate = format!("{RANGE} --baseline last.json --max-regression 1%");
    write(&folder, "last.json", r#"{"highestPass":4000,"likeliest":4200,"status":"found"}"#);
    assert_eq!(told_in(&folder, &gate, &passes_up_to(4100)).code, Some(0));
    write(&folder, "last.json", r#"{"highestPass":4000,"change":{"before":1,"after":2}}"#);
    told_in(&folder, &gate, "true").fails(2, "is from --shift");
}
