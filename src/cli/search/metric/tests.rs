use std::io::{self, Read, Write};
use std::time::Duration;

use proptest::prelude::*;

use super::super::process::{End, Output};
use super::*;
use crate::cli::failure::BadInput;

/// A probe that printed this.
fn probe(stdout: &str, stderr: &str) -> Finished {
    let file = |text: &str| {
        let mut file = tempfile::tempfile().unwrap();
        file.write_all(text.as_bytes()).unwrap();
        file
    };
    Finished {
        end: End::Exited(0),
        time: Duration::from_millis(1_500),
        output: Some(Output { stdout: file(stdout), stderr: file(stderr) }),
        peak_memory: Some(Memory::Measured(3 << 20)),
    }
}

/// An empty unit or limit is none.
fn gauge(metric: &str, unit: &str, limit: &str) -> Result<Gauge> {
    Gauge::new(
        Some(&metric.parse().unwrap()),
        parse_unit(unit).ok().as_ref(),
        limit.parse().ok().as_ref(),
    )
}

fn values(gauge: &Gauge, probe: &Finished, file: Option<&MetricFile>) -> Result<Vec<f64>> {
    gauge.measure(probe, file)?.iter().map(|number| gauge.value(number)).collect()
}

fn read(metric: &str, stdout: &str) -> Result<Vec<f64>> {
    values(&gauge(metric, "", "")?, &probe(stdout, ""), None)
}

#[track_caller]
fn assert_fails<T: fmt::Debug>(result: Result<T>, words: &str) {
    let message = format!("{:#}", result.unwrap_err());
    assert!(message.contains(words), "{message:?} lacks {words:?}");
}

#[test]
fn the_text_that_tools_print_is_read_with_its_units() {
    let hyperfine = include_str!("../../../../tests/data/metrics/hyperfine.txt");
    assert_eq!(read(r"regex:Time \(mean ± σ\): +(\S+ \S+)", hyperfine).unwrap(), [0.0528]);
    let k6 = include_str!("../../../../tests/data/metrics/k6.txt");
    assert_eq!(read(r"regex:http_req_duration.*p\(99\)=(\S+)", k6).unwrap(), [0.01159]);
    assert_eq!(read(r"regex:data_received\.+: (\S+ \S+)", k6).unwrap(), [19_000.0]);
}

#[test]
fn numbers_are_converted_exactly_to_the_limits_unit() {
    for (printed, unit, limit, expected) in [
        ("1.1s", "", "1100ms", 1_100.0),
        ("830.00us", "", "250ms", 0.83),
        ("830 \u{3bc}s", "", "250ms", 0.83),
        ("0.25", "s", "250ms", 250.0),
        ("1.2s", "ms", "250", 1_200.0),
        ("2048", "KiB", "1Mi", 2.0),
        ("-1.5e3", "", "7", -1_500.0),
        ("1e40ms", "", "1s", 1e37),
        ("3ms", "", "", 0.003),
    ] {
        let gauge = gauge("last-line", unit, limit).unwrap();
        let value = values(&gauge, &probe(printed, ""), None).unwrap()[0];
        assert!((value - expected).abs() <= expected.abs() * f64::EPSILON, "{printed}: {value}");
    }
    let gauge = gauge("last-line", "", "1100ms").unwrap();
    assert_eq!(values(&gauge, &probe("1.1s", ""), None).unwrap(), [1_100.0]);
}

#[test]
fn units_that_do_not_fit_are_bad_input() {
    for (metric, printed, unit, limit, words) in [
        ("last-line", "5", "", "1s", "5 has no unit but the limit, 1s, has one"),
        ("last-line", "5s", "", "1", "5s has a unit but the limit, 1, has none"),
        ("last-line", "5MB", "", "1s", "5MB cannot be measured in s"),
        ("last-line", "1e308s", "", "1ns", "too large"),
        ("last-line", "5", "MB", "1s", "measure different things"),
        ("seconds", "", "", "1Gi", "--metric seconds cannot be measured in Gi"),
        ("peak-memory", "", "", "500", "needs a unit"),
    ] {
        let result =
            gauge(metric, unit, limit).and_then(|it| values(&it, &probe(printed, ""), None));
        assert!(result.as_ref().is_err_and(Error::is::<BadInput>), "{result:?}");
        assert_fails(result, words);
    }
}

#[test]
fn time_and_memory_have_units_of_their_own() {
    for (metric, limit, expected) in
        [("seconds", "2", 1.5), ("seconds", "1ms", 1_500.0), ("peak-memory", "1Mi", 3.0)]
    {
        let gauge = gauge(metric, "", limit).unwrap();
        assert_eq!(values(&gauge, &probe("9", ""), None).unwrap(), [expected]);
    }
}

#[test]
fn a_number_is_stored_as_it_was_printed() {
    let number: Number = " 830.00 us\n".parse().unwrap();
    let stored = serde_json::to_string(&number).unwrap();
    assert_eq!(stored, r#""830.00us""#);
    assert_eq!(serde_json::from_str::<Number>(&stored).unwrap(), number);
}

#[test]
fn the_last_line_is_the_last_that_is_not_blank() {
    for printed in ["7", "1\n7\n\n  \n", "1\r\n7\r\n", "10%\r7\n", "\u{feff}7\n"] {
        assert_eq!(read("last-line", printed).unwrap(), [7.0], "{printed:?}");
    }
}

#[test]
fn standard_error_is_read_only_if_standard_output_has_no_number() {
    let gauge = gauge("last-line", "", "").unwrap();
    assert_eq!(values(&gauge, &probe("1", "2"), None).unwrap(), [1.0]);
    assert_eq!(values(&gauge, &probe("done", "2"), None).unwrap(), [2.0]);
    assert_fails(values(&gauge, &probe("NaN", "2"), None), "not a finite number");
}

#[test]
fn json_is_found_among_other_text() {
    for (printed, expected) in [
        ("{\"t\": 1}\n{\"t\": [2, \"3\"]}\n", &[1.0, 2.0, 3.0][..]),
        ("[INFO] go\n[1] done\n{\n  \"t\": 4\n}\nbye\n", &[4.0]),
        ("{ not json\n{\"t\": 5}", &[5.0]),
        ("{\"cut\": 1\n{\"t\": 6}\n", &[6.0]),
        ("\u{feff}{\"t\": 7}\r\n", &[7.0]),
    ] {
        assert_eq!(read("json:t", printed).unwrap(), expected, "{printed:?}");
    }
}

#[test]
fn a_missing_or_unusable_number_is_explained() {
    for (metric, printed, words) in [
        ("last-line", "", "standard output is empty, and standard error is empty"),
        (
            "last-line",
            "took 5",
            "--metric last-line: there is no number: standard output is \"took 5\"",
        ),
        ("last-line", "-inf", "\"-inf\" is not a finite number"),
        (r"regex:t=(\S+)", "t=1,234", "\"1,234\" is not a number"),
        (r"regex:t=(\S+)", "t=1 t=nan", "not a finite number"),
        (r"regex:\d", &"1".repeat(1_001), "more than 1000 numbers"),
        ("json:t", "{\"t\": null}", "\"null\" is not a number"),
        ("json:t", "{\"t\": 1}\n{\"t\": NaN}", "line 2 has NaN"),
        ("json:t", "{\"t\": 1", "the JSON at line 1 is broken"),
        ("json:t", "{\n \"a\": oops,\n \"b\": [\n  {\"t\": 1}\n ]\n}", "is broken"),
    ] {
        assert_fails(read(metric, printed), words);
    }
}

#[test]
fn a_metric_that_makes_no_sense_is_refused() {
    for (text, words) in [
        ("p99", "must be json:PATH"),
        ("regex:", "must be json:PATH"),
        ("regex:(", "unclosed group"),
        ("json:p(99)", "is not a JSONPath"),
    ] {
        assert_fails(text.parse::<Metric>().map_err(Error::msg), words);
    }
}

#[test]
fn a_document_that_is_too_large_is_passed_over_and_named() {
    let endless = b"{\"t\": \"".chain(io::repeat(b'x').take(17 << 20));
    let path = json::parse_path("t").unwrap();
    let flaw = json::scan(endless, &path, &mut |text| panic!("{text}")).unwrap();
    assert_eq!(flaw.unwrap(), "a JSON document may be at most 16 MiB");
}

#[test]
fn an_earlier_file_is_never_read_and_never_lost() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("out");
    let gauge = gauge("last-line", "", "").unwrap();
    std::fs::write(&path, "1").unwrap();

    let file = MetricFile::clear(&path).unwrap();
    assert_fails(values(&gauge, &probe("3", ""), Some(&file)), "the probe wrote no file at");
    drop(file);
    assert_eq!(std::fs::read_to_string(&path).unwrap(), "1");

    let file = MetricFile::clear(&path).unwrap();
    std::fs::write(&path, "2").unwrap();
    assert_eq!(values(&gauge, &probe("3", ""), Some(&file)).unwrap(), [2.0]);
    drop(file);
    assert_eq!(std::fs::read_to_string(&path).unwrap(), "2");
    assert_eq!(folder.path().read_dir().unwrap().count(), 1);

    assert_fails(MetricFile::clear(folder.path()), "is not a plain file");
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 24,
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        ..ProptestConfig::default()
    })]

    #[test]
    fn reading_in_windows_finds_what_reading_at_once_does(
        edges in prop::collection::vec("[t=0-9\n ]{24}|( t=123456\nt=7){2}", 3),
        pattern in prop::sample::select(&[r"t=(\d+)", r"(?m)^t=(\d+)", r"\b(\d+)\b"][..]),
        before_edge in 0..24usize,
    ) {
        let mut printed = String::new();
        for (edge, text) in (1..).zip(edges) {
            printed += &".".repeat(edge * text::LONGEST_MATCH - before_edge - printed.len());
            printed += &text;
        }
        let regex = Regex::new(pattern).unwrap();
        let mut found = Vec::new();
        let mut take = |text: &str| {
            found.push(text.as_bytes().to_vec());
            Ok(())
        };
        text::scan(printed.as_bytes(), &regex, &mut take).unwrap();
        let at_once = regex.captures_iter(printed.as_bytes()).map(|groups| groups[1].to_vec());
        prop_assert_eq!(found, at_once.collect::<Vec<_>>());
    }
}

#[test]
fn a_bound_on_memory_serves_only_under_the_limit() {
    let brief = Finished { peak_memory: Some(Memory::AtMost(15 << 20)), ..probe("", "") };
    let read = |limit| values(&gauge("peak-memory", "", limit)?, &brief, None);
    assert_eq!(read("20Mi").unwrap(), [15.0]);
    assert_fails(read("8Mi"), "too brief");
    assert_fails(read(""), "too brief");
}
