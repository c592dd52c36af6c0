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
    let report = report(&format!("--values 1 --max-probes 1 {flags}"), script);
    serde_json::from_value(report["history"][0]["measurements"].clone()).unwrap()
}

/// A search of one value, whose probe prints this.
fn print(metric: &str, flags: &str, text: impl AsRef<[u8]>) -> Run {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("text"), text).unwrap();
    let metric = shlex::try_quote(metric).unwrap();
    let flags = format!("--values 1 --max-probes 1 --report json --metric {metric} {flags}");
    Run::of(&mut search(&folder, &flags, "cat text"), "")
}

#[track_caller]
fn numbers(run: Run) -> Vec<f64> {
    let report: Value = serde_json::from_str(&run.ok()).unwrap();
    serde_json::from_value(report["history"][0]["measurements"].clone()).unwrap()
}

/// The flags and the script that give a tool's sample: text as output, and JSON as an export.
fn replay(tool: &str, sample: &str) -> (String, String) {
    let flags = format!("--metric {tool} --at-most 1000000ms");
    if sample.ends_with(".json") {
        (format!("{flags} --metric-file out"), format!("cat $DATA/{sample} >out"))
    } else {
        (flags, format!("cat $DATA/{sample}"))
    }
}

#[test]
fn each_tools_real_output_is_read_by_its_name() {
    for (tool, sample, milliseconds) in [
        ("hyperfine", "hyperfine.txt", &[52.8][..]),
        ("hyperfine", "hyperfine.json", &[52.8025112]),
        ("wrk", "wrk.txt", &[11.83]),
        ("k6", "k6.txt", &[11.59]),
        ("k6", "k6-default.txt", &[21.58]),
        ("k6", "k6-full.txt", &[24.49]),
        ("k6", "k6.json", &[11.598619900000001]),
        ("go", "go-test.txt", &[0.191424, 0.18234, 0.143263]),
        ("criterion", "criterion.txt", &[0.0028915]),
        ("pytest-benchmark", "pytest-benchmark.txt", &[2.0571]),
        ("pytest-benchmark", "pytest-benchmark.json", &[17.322922999994717]),
        ("timeit", "timeit.txt", &[7.07]),
    ] {
        let (flags, script) = replay(tool, sample);
        assert_eq!(measure(&flags, &script), milliseconds, "{sample}");
    }
}

#[test]
fn errors_that_a_tool_reports_fail_the_probe_though_it_exits_0() {
    for (tool, sample, words) in [
        ("hyperfine", "hyperfine-failed.txt", "Ignoring non-zero exit code"),
        ("hyperfine", "hyperfine-failed.json", "exit_codes: 1"),
        ("wrk", "wrk-503.txt", "Non-2xx or 3xx responses: 96"),
        ("wrk", "wrk-timeout.txt", "timeout 2"),
        ("k6", "k6-503.txt", "20 out of 20"),
        ("k6", "k6-503.json", "http_req_failed.passes: 20"),
        ("k6", "k6-timeout.txt", "1 out of 20"),
        ("k6", "k6-check.txt", "checks_failed"),
        ("k6", "k6-legacy.txt", "checks..."),
        ("k6", "k6-dropped.txt", "dropped_iterations"),
        ("k6", "k6-hung.txt", "1 interrupted iterations"),
        ("k6", "k6-thrown.txt", "cannot parse json"),
        ("go", "go-test-failed.txt", "--- FAIL: BenchmarkWrong"),
        ("criterion", "criterion-failed.txt", "panicked"),
        ("pytest-benchmark", "pytest-benchmark-failed.txt", "1 failed"),
        ("timeit", "timeit-failed.txt", "Traceback"),
    ] {
        let (flags, script) = replay(tool, sample);
        let ran = run(&format!("--values 1 --max-probes 1 --report json {flags}"), &script);
        let mut lines = ran.err.lines().filter(|line| line.contains(&format!("{tool} reported")));
        assert!(lines.any(|line| line.contains(words)), "{ran:?}");
        let report: Value = serde_json::from_str(&ran.ok()).unwrap();
        assert_eq!(report["history"][0]["outcome"], "fail", "{sample}");
    }
}

#[test]
fn k6_is_asked_for_its_p99() {
    let script = "case $K6_SUMMARY_TREND_STATS in *'p(99)'*) cat $DATA/k6.txt; esac";
    assert_eq!(measure("--metric k6 --at-most 1ms", script), [11.59]);
}

#[test]
fn typed_numbers_are_not_cut_in_two() {
    let folder = tempfile::tempdir().unwrap();
    let step = |words: &str| Run::of(&mut eggladder_in(&folder, words), "");
    step("search next --log log --from 1 --to 9 --at-most 250ms --metric-unit ms").ok();
    for (typed, words) in [
        ("1 200 ms", "write 1200ms"),
        ("1m 30s", "write 90s"),
        ("5 000", "write 5000"),
        ("5,000", "5000 or 5.000"),
    ] {
        step(&format!("search record --log log 5 {typed}")).fails(2, words);
    }
    step("search record --log log 5 1 s 900 ms 1m30s").ok();
    assert!(read(&folder, "log").contains(r#"["1s","900ms","90s"]"#));
}

#[test]
fn the_pattern_in_the_docs_reads_gnu_time() {
    let page = include_str!("../../../docs/metrics.md");
    let flags = page.split('`').find(|code| code.contains("Maximum resident")).unwrap();
    assert_eq!(
        measure(&format!("{flags} --at-most 1KiB"), "cat $DATA/gnu-time.txt >&2"),
        [57_324.0]
    );
}

#[test]
fn numbers_of_different_things_are_refused_with_their_names() {
    for (tool, sample, names) in [
        ("hyperfine", "hyperfine-two.txt", r#""sleep 0.01", "sleep 0.02""#),
        ("hyperfine", "hyperfine-two.json", r#""results.sleep 0.01.mean", "results.sleep 0.02"#),
        ("go", "go-test-two.txt", r#""sorting BenchmarkSort-2", "sorting BenchmarkSortSmall-2""#),
        (r"'regex:([\d.]+ ns)/op'", "go-test-two.txt", r#""BenchmarkSort-2", "BenchmarkSortSm"#),
        ("criterion", "criterion-two.txt", r#""add", "sort/a hundred numbers in reverse""#),
        ("pytest-benchmark", "pytest-benchmark-two.txt", r#""test_sort", "test_wait""#),
        (r#"'json:$..["p(99)"]'"#, "k6.json", r#""metrics.http_req_blocked.p(99)", "metrics."#),
    ] {
        let (flags, script) = replay(tool, sample);
        run(&format!("--values 1 {flags}"), &script).fails(1, names);
    }
    let runs = "run1: 5\nrun2: 7\n";
    print(r"regex:: (\d+)", "--at-most 9", runs).fails(1, r#"things, "run1", "run2""#);
    assert_eq!(numbers(print(r"regex:^.*?: (\d+)", "--at-most 9", runs)), [5.0, 7.0]);
}

#[test]
fn numbers_are_read_whole_and_converted_exactly() {
    for (metric, printed, flags, expected) in [
        ("last-line", "1.1s", "--at-most 1100ms", 1_100.0),
        ("last-line", "830 \u{3bc}s", "--at-most 250ms", 0.83),
        ("last-line", "0.25", "--at-most 250ms --metric-unit s", 250.0),
        ("last-line", "1.2s", "--at-most 250 --metric-unit ms", 1_200.0),
        ("last-line", "2048", "--at-most 1Mi --metric-unit KiB", 2.0),
        ("last-line", "-1.5e3", "--at-most 7", -1_500.0),
        ("last-line", "1e40s", "--at-most 1s", 1e40),
        ("last-line", "6.75 msec", "--at-most 1ms", 6.75),
        ("last-line", "310 ps", "--at-most 1ns", 0.31),
        ("last-line", "1m2.5s", "--at-most 1s", 62.5),
        ("last-line", "0.5%", "--at-most 1%", 0.5),
        ("last-line", "1\r\n\x1b[1;32m7\x1b[0m\r\n\r\n  \n", "--at-most 1", 7.0),
        ("last-line", "\x1b]binary\x1b\n57\n", "--at-most 1", 57.0),
        ("last-line", "10%\r7\n", "--at-most 1", 7.0),
        (r"regex:(\d+Mi)", "web 250m 512Mi", "--at-most 1Mi", 512.0),
        (r"regex:(\d+s)", "built in 1m 30s", "--at-most 1s", 90.0),
        (r"regex:(\d{1,4}\.\d+ ns)", "took 1,234.56 ns", "--at-most 1ns", 1_234.56),
        (r"regex:(\d+ ms)", "10/10\x1b[2K\x1b[1G5 ms", "--at-most 1ms", 5.0),
        (r"regex:([\d.]+ ns)", "took 1,234.56 ns", "--at-most 1ns", 1_234.56),
        (r"regex:([\d.]+) ns", "took 1,234.56 ns", "--at-most 1", 1_234.56),
        (r"regex:took (\d+)", "took 1,234.56 ns", "--at-most 1", 1_234.56),
        (r"regex:([\d.]+s)", "real 1m2.5s", "--at-most 1s", 62.5),
        (r"regex:([\d.]+ s)$", "took 1.5e-05 s", "--at-most 1us", 15.0),
        (r"regex:([\d.]+)%", "change -2.5%", "--at-most 1", -2.5),
        (r"regex:(?-u)t=(\S+)", "t=5", "--at-most 1", 5.0),
        (r"regex:(\d+)$", "step-25", "--at-most 1", 25.0),
        (r"regex:^\w+,([\d.]+)", "sort,100,250.5", "--at-most 1", 100.0),
        (r"regex:t=(\S+)", "t=\x1b[31m12ms\x1b[0m", "--at-most 1ms", 12.0),
    ] {
        assert_eq!(numbers(print(metric, flags, printed)), [expected], "{metric} of {printed:?}");
    }
}

#[test]
fn json_is_found_among_other_text() {
    for (printed, expected) in [
        ("{\"t\": 1}\n{\"t\": [2, \"3\"]}\n", &[1.0, 2.0, 3.0][..]),
        ("[INFO] go\n[1] done\n{\n  \"t\": 4\n}\nbye\n", &[4.0]),
        ("{ not json\n{\"t\": 5}", &[5.0]),
        ("{\"cut\": 1\n{\"t\": 6}\n", &[6.0]),
        ("\u{feff}{\"t\": 7}\r\n", &[7.0]),
        ("10%\r100%\r\x1b[K{\"t\": 8}\n", &[8.0]),
    ] {
        assert_eq!(numbers(print("json:t", "--at-most 9", printed)), expected, "{printed:?}");
    }
    let in_utf16 = r"printf '\377\376[\000\071\000]\000' >out";
    assert_eq!(measure("--metric 'json:$' --metric-file out --at-most 9", in_utf16), [9.0]);
    assert_eq!(numbers(print("json:$..a..t", "--at-most 9", r#"{"a":{"a":{"t":2}}}"#)), [2.0]);
}

#[test]
fn a_missing_or_unusable_number_is_explained() {
    let nested = format!("{}1{}", "[".repeat(100), "]".repeat(100));
    let doubling = format!("json:${}", "[0,0]".repeat(60));
    for (metric, printed, words) in [
        ("last-line", "", "standard output is empty, and standard error is empty"),
        ("last-line", "-inf", "\"-inf\" is not a finite number"),
        ("last-line", "1e999", "not a finite number"),
        ("last-line", "1 200 ms", "no space: 1200ms"),
        (r"regex:t=(\S+)", "t=1,234", "1234 or 1.234"),
        (r"regex:([\d.]+ ms)", "12,5 ms", "with a point: 12.5ms"),
        (r"regex:([\d.]+)$", "100,250.5", "put its comma in the pattern"),
        (r"regex:t=(\S+)", "t=1 t=nan", "not a finite number"),
        (r"regex:\d", &"1 ".repeat(1_001), "more than 1000 numbers"),
        ("json:t", "{\"t\": null}", "\"null\" must be a number"),
        ("json:t", "{\"t\": 1}\n{\"t\": NaN}", "has NaN or Infinity"),
        ("json:t", "{\"t\": 1}\n{\"t\": -Infinity}", "has NaN or Infinity"),
        ("json:t", "{\"t\": 1", "a JSON document is broken"),
        ("json:t", "{\n \"a\": oops,\n \"b\": [\n  {\"t\": 1}\n ]\n}", "is broken"),
        ("json:t", &format!("{{\"t\": \"{}\"}}", "x".repeat(17 << 20)), "at most 16 MiB"),
        ("json:$..*..*..*..*..*..*", &nested, "could match too much"),
        (&doubling, &nested, "could match too much"),
    ] {
        print(metric, "--at-most 1", printed).fails(1, words);
    }
    print("wrk", "--at-most 1s", "Requests/sec: 95.72").fails(1, "wrk needs --latency");
}

#[test]
fn standard_error_is_read_only_if_standard_output_has_no_number() {
    let flags = "--metric last-line --at-most 9";
    assert_eq!(measure(flags, "echo 1; echo 2 >&2"), [1.0]);
    assert_eq!(measure(flags, "echo 3 tests passed; echo 2 >&2"), [2.0]);
    run(&format!("--values 1 {flags}"), "echo 1,234; echo 2 >&2").fails(1, "1234 or 1.234");
}

#[test]
fn a_match_across_two_windows_of_long_output_is_read_once() {
    // Windows meet at each 16 MiB. A line lies across each of the first two seams.
    let mut text = String::new();
    for seam in [16 << 20, 32 << 20, 40 << 20] {
        text += &" ".repeat(seam - 9 - text.len());
        text += &format!("\n{{\"t\": {seam}}}\n");
    }
    for metric in ["json:t", r"regex:\d+"] {
        let read = numbers(print(metric, "--at-most 1", &text));
        assert_eq!(read, [16 << 20, 32 << 20, 40 << 20].map(f64::from), "{metric}");
    }
}

#[test]
fn a_limit_is_found_in_any_unit_and_in_fewer_probes_than_by_halves() {
    for (flags, script) in [
        ("--metric last-line --at-most 2.7s", "echo warming up; echo $1ms"),
        ("--metric json:p99 --at-most 2700ms --metric-unit us", r#"echo "{\"p99\": ${1}000}""#),
        ("--metric 'regex:left=(.*)' --at-least 1396", "echo left=$((4096 - $1))"),
    ] {
        let report = report(&format!("--from 1 --to 4096 --noise none {flags}"), script);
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
        assert_eq!(serde_json::from_str::<Value>(&out).unwrap()["highestPass"], 1);
    }
}

#[test]
fn flags_and_units_that_do_not_fit_are_refused() {
    for (flags, words) in [
        ("--metric last-line --at-most 250", "5ms has a unit but the limit, 250, has none"),
        (r"--metric 'regex:\d' --at-most 1s", "5 has no unit but the limit, 1s, has one"),
        ("--metric last-line --at-most 1Gi", "5ms cannot be measured in Gi"),
        ("--metric peak-memory --at-most 500", "needs a unit"),
        ("--metric peak-memory --at-most 512m", "write 512M for megabytes"),
        ("--metric seconds --at-most 1Gi", "--metric seconds cannot be measured in Gi"),
        ("--metric wrk --at-most 250", "a limit on wrk needs a unit"),
        ("--metric last-line --metric-unit MB --at-most 1s", "measure different things"),
        ("--metric regex: --at-most 1", "must be json:PATH"),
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
    print("last-line", "--at-most 1ns", "1e308s").fails(2, "too large");
}

#[test]
fn a_metric_file_gives_only_this_probes_numbers_and_keeps_all_else() {
    let (pattern, lines) = (r"'regex:t=(\d+)'", "time\nt=1\nt=2\n");
    for (metric, before, script, after, expected) in [
        (pattern, lines, "echo t=3 >out", "t=3\n", Ok(&[3.0][..])),
        (pattern, lines, "echo t=2 >>out", "time\nt=1\nt=2\nt=2\n", Ok(&[2.0])),
        (pattern, "t=oops t=1", "printf t=3 >>out", "t=oops t=1t=3", Ok(&[3.0])),
        (pattern, lines, "cp out new; cat new >out; rm new", lines, Ok(&[1.0, 2.0])),
        (pattern, "t=1\n", "echo t=3 | cat - out >new; mv new out", "t=3\nt=1\n", Ok(&[3.0])),
        ("last-line", "5", "printf 57 >out", "57", Ok(&[57.0])),
        ("'json:$'", "[1,2]", "printf [1,2,3] >out", "[1,2,3]", Ok(&[3.0])),
        (pattern, lines, "echo t=3", lines, Err("the probe wrote nothing to out")),
        (pattern, lines, ": >>out; chmod 600 out", lines, Err("the probe wrote nothing to out")),
        (pattern, "t=1\n", "echo no >>out", "t=1\nno\n", Err(r#"added to out is "no""#)),
        ("last-line", "5\n", "echo >>out", "5\n\n", Err("added to out is empty")),
    ] {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("out"), before).unwrap();
        let flags = "--values 1 --max-probes 1 --report json --at-most 99 --metric-file out";
        let ran = Run::of(&mut search(&folder, &format!("{flags} --metric {metric}"), script), "");
        match expected {
            Ok(expected) => assert_eq!(numbers(ran), expected, "{script}"),
            Err(words) => ran.fails(1, words),
        }
        assert_eq!(read(&folder, "out"), after);
        assert_eq!(folder.path().read_dir().unwrap().count(), 1);
    }
    run("--values 1 --metric last-line --metric-file out --at-most 5", "echo 1")
        .fails(1, "the probe wrote no file at out");
}

#[test]
fn quick_probes_that_write_the_same_bytes_each_count() {
    let flags = "--from 1 --to 999 --metric last-line --metric-file out --at-most 5";
    assert_eq!(report(flags, "echo $(($1 > 700 ? 9 : 1)) >out")["highestPass"], 700);
}

#[test]
fn a_metric_file_stays_in_place_when_the_search_is_killed() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("out"), "1\n").unwrap();
    let flags = "--values 1 --metric last-line --metric-file out --at-most 5";
    let ended = search(&folder, flags, "echo 2 >>out; kill -9 $PPID").output().unwrap();
    assert_eq!(ended.status.code(), None);
    assert_eq!(read(&folder, "out"), "1\n2\n");
    assert_eq!(folder.path().read_dir().unwrap().count(), 1);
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
