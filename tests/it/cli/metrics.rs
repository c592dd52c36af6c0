//! `eggladder search --metric`: from what a probe prints to the search's answer.

use std::process::{Command, Stdio};

use serde_json::{Value, json};
use tempfile::TempDir;

use super::{Run, eggladder_in, read};

/// A search whose probe is a script, with the value in `$1`. Its flags are split as a shell would.
fn search(folder: &TempDir, flags: &str, script: &str) -> Command {
    let mut command = eggladder_in(folder, "search");
    command.args(shlex::split(flags).unwrap()).args(["--", "sh", "-c", script, "probe", "{}"]);
    command.env("DATA", concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/metrics"));
    command
}

fn run(flags: &str, script: &str) -> Run {
    Run::of(&mut search(&tempfile::tempdir().unwrap(), flags, script), "")
}

#[track_caller]
fn report(flags: &str, script: &str) -> Value {
    serde_json::from_str(&run(&format!("{flags} --report json"), script).ok()).unwrap()
}

/// The numbers of one probe, in the limit's unit.
#[track_caller]
fn measure(flags: &str, script: &str) -> Vec<f64> {
    let report = report(&format!("--values 1 {flags}"), script);
    serde_json::from_value(report["history"][0]["measurements"].clone()).unwrap()
}

#[test]
fn the_flags_in_the_docs_read_each_tools_real_output() {
    let page = include_str!("../../../docs/metrics.md");
    let table = page.split("\n\n").find(|block| block.starts_with("| Tool |")).unwrap();
    let rows: Vec<_> = table.lines().skip(2).collect();
    let cases = [
        (
            "hyperfine",
            "cp $DATA/hyperfine.json out.json",
            "1s",
            &[0.05138, 0.05275, 0.05188, 0.05264, 0.05537][..],
        ),
        ("pytest-benchmark", "cp $DATA/pytest-benchmark.json out.json", "1s", &[0.01732]),
        ("Go", "cat $DATA/go-test.txt", "1us", &[191.424, 182.34, 143.263]),
        ("wrk", "cat $DATA/wrk.txt", "1ms", &[11.83]),
        ("k6", "cp $DATA/k6.json out.json", "1ms", &[11.6]),
        ("GNU time", "cat $DATA/gnu-time.txt >&2", "1B", &[57_324.0 * 1_024.0]),
    ];
    assert_eq!(rows.len(), cases.len());
    for (row, (tool, script, limit, expected)) in rows.into_iter().zip(cases) {
        assert!(row.starts_with(&format!("| {tool} |")), "{row}");
        let flags = row.rsplit('`').nth(1).unwrap();
        let numbers = measure(&format!("{flags} --at-most {limit}"), script);
        assert_eq!(numbers.len(), expected.len(), "{tool}");
        for (number, expected) in numbers.iter().zip(expected) {
            assert!((number / expected - 1.0).abs() < 1e-3, "{tool}: {numbers:?}");
        }
    }
}

#[test]
fn a_limit_is_found_in_any_unit_and_in_fewer_probes_than_by_halves() {
    for (flags, script) in [
        ("--metric last-line --at-most 2.7s", "echo warming up; echo $1ms"),
        ("--metric json:p99 --at-most 2700ms --metric-unit us", r#"echo "{\"p99\": ${1}000}""#),
        ("--metric 'regex:left=(.*)' --at-least 1396", "echo left=$((4096 - $1))"),
    ] {
        let report = report(&format!("--from 1 --to 4096 {flags}"), script);
        assert_eq!(json!([report["highestPass"], report["lowestFail"]]), json!([2700, 2701]));
        assert!(report["probes"].as_u64().unwrap() < 12, "{report:#}");
    }
}

#[test]
fn several_matches_count_as_their_median() {
    let script = "echo t=$1 t=9999 t=$1";
    let report = report(r"--from 1 --to 20 --metric 'regex:t=(\d+)' --at-most 13", script);
    assert_eq!(report["highestPass"], 13);
    assert_eq!(report["history"][0]["measurements"][1], 9999.0);
}

#[test]
fn a_crash_is_a_failure_whatever_it_printed() {
    let report =
        report("--from 1 --to 50 --metric last-line --at-most 99", "echo 1; [ $1 -le 30 ]");
    assert_eq!(report["highestPass"], 30);
}

#[test]
fn no_number_stops_the_search_and_is_no_outcome() {
    for (script, words) in [
        ("echo all done", r#"there is no number: standard output is "all done""#),
        ("true", "standard output is empty"),
        ("echo NaN", r#""NaN" is not a finite number"#),
    ] {
        let folder = tempfile::tempdir().unwrap();
        let flags = "--values 1 --metric last-line --at-most 5 --log log --json";
        let script = format!("if [ -e mended ]; then echo 4; else {script}; fi");
        let ran = Run::of(&mut search(&folder, flags, &script), "");
        assert!(ran.err.contains("cannot read --metric last-line"), "{ran:?}");
        ran.fails(1, words);
        assert!(!read(&folder, "log").contains(r#""outcome""#));

        std::fs::write(folder.path().join("mended"), "").unwrap();
        let out = Run::of(&mut search(&folder, flags, &script), "").ok();
        assert_eq!(out, "{\"highestPass\":1,\"lowestFail\":null,\"probes\":1,\"failures\":0}\n");
    }
}

#[test]
fn flags_and_units_that_do_not_fit_are_refused() {
    for (flags, words) in [
        ("--metric last-line --at-most 250", "5ms has a unit but the limit, 250, has none"),
        (r"--metric 'regex:\d' --at-most 1s", "5 has no unit but the limit, 1s, has one"),
        ("--metric last-line --at-most 1Gi", "5ms cannot be measured in Gi"),
        ("--metric peak-memory --at-most 500", "needs a unit"),
        ("--metric p99 --at-most 1", "must be json:PATH"),
        ("--metric 'regex:(' --at-most 1", "unclosed group"),
        ("--metric 'json:p(99)' --at-most 1", "is not a JSONPath"),
        ("--metric last-line --metric-unit feet --at-most 1", "must be a size"),
        ("--metric last-line --metric-file . --at-most 1", "is not a plain file"),
        ("--metric last-line --metric-file out --at-most 1 --jobs 2", "would share"),
        ("--metric last-line --metric-file log --log log --at-most 1", "--log"),
    ] {
        run(&format!("--from 1 --to 9 {flags}"), "echo 5ms").fails(2, words);
    }
}

#[test]
fn a_file_from_an_earlier_probe_is_never_read() {
    let flags = "--from 1 --to 9 --metric last-line --metric-file out --at-most 5";
    let ran = run(flags, "[ -e once ] || echo $1 >out; touch once");
    assert!(ran.err.contains("Probe 2") && !ran.err.contains("Probe 3"), "{ran:?}");
    ran.fails(1, "the probe wrote no file at out");
}

#[test]
fn probes_that_run_together_keep_their_numbers_apart() {
    for (place, script) in
        [("", "echo $1"), ("--metric-file out{slot}", "echo $1 >out$EGGLADDER_SLOT")]
    {
        let flags = format!("--from 1 --to 99 --jobs 3 --metric last-line {place} --at-most 42");
        let report = report(&flags, script);
        assert_eq!(report["highestPass"], 42);
        for probe in report["history"].as_array().unwrap() {
            assert_eq!(probe["measurements"][0].as_f64(), probe["value"].as_f64());
        }
    }
}

#[test]
fn the_user_still_sees_what_a_measured_probe_prints() {
    let ran = run("--values 1 --metric last-line --at-most 5", "echo loading >&2; echo 3.25");
    assert!(ran.err.contains("loading\n") && ran.err.contains("\n3.25\n"), "{ran:?}");
}

#[test]
fn seconds_are_the_probes_own_time() {
    let report =
        report("--values 1 --metric seconds --at-most 1000 --setup 'sleep 0.1'", "sleep 0.2");
    let probe = &report["history"][0];
    let measured = probe["measurements"][0].as_f64().unwrap();
    assert!(measured >= 0.2 && probe["setupSeconds"].as_f64().unwrap() >= 0.1, "{probe}");
    assert!((measured - probe["seconds"].as_f64().unwrap()).abs() < 0.002, "{probe}");
}

#[cfg(target_os = "linux")]
#[test]
fn peak_memory_is_that_of_the_probe_and_its_children() {
    let mebibytes = |script| measure("--metric peak-memory --at-most 999Mi", script)[0];
    let small = mebibytes("sleep 0.1");
    assert!(small < 20.0, "{small}");
    let brief = mebibytes("dd if=/dev/zero of=/dev/null bs=100M count=1; true");
    assert!((100.0..120.0).contains(&brief), "{brief}");
    // Each `dd` fills its buffer, and then holds it until the pipe closes.
    let together = mebibytes(
        "hold() { dd if=/dev/zero bs=60M count=1 | { head -c1 >/dev/null; $1; }; }
         inner() { hold 'sleep 1'; }; hold inner",
    );
    assert!((120.0..150.0).contains(&together), "{together}");
}

#[cfg(target_os = "linux")]
#[test]
fn a_flood_of_output_is_read_in_little_memory() {
    // 200 MB, half of it on one line. The second probe notes the most that the search has held.
    let script = "grep VmHWM /proc/$PPID/status >peak
        [ -e flooded ] || { yes 'a line of a log' | head -c 100000000; head -c 100000000 /dev/zero; }
        touch flooded; echo; printf $FORMAT $1";
    for (metric, format) in
        [("last-line", "%s"), ("regex:t=(.)", "t=%s"), ("json:t", r#"{"t":%s}"#)]
    {
        let folder = tempfile::tempdir().unwrap();
        let flags = format!("--from 1 --to 9 --metric '{metric}' --at-most 5");
        let mut command = search(&folder, &flags, script);
        let out = Run::of(command.env("FORMAT", format).stderr(Stdio::null()), "").ok();
        assert!(out.starts_with("Highest pass: 5, which gave 5\n"), "{metric}: {out}");
        let peak = read(&folder, "peak");
        let kibibytes: u64 = peak.split_whitespace().nth(1).unwrap().parse().unwrap();
        assert!(kibibytes < 80_000, "{metric}: {peak}");
    }
}
