//! The tools that `--metric` knows by name. tests/data/metrics has what each one prints.

use anyhow::{Error, Result};

use super::json;
use super::pattern::{built_in, each_match};
use super::text::{Source, Take, quoted};

#[derive(Debug)]
pub(super) struct Tool {
    pub name: &'static str,
    /// A pattern with a group `number`. The groups `part`, `name` and `unit` describe it, in the
    /// same match or an earlier one.
    number: &'static str,
    /// A pattern for its report of errors or timeouts.
    error: &'static str,
    /// In the JSON that it can export: the number's path and unit.
    export: Option<(&'static str, &'static str)>,
    /// The paths there of what is 0 unless there were errors.
    exported_errors: &'static [&'static str],
    /// To follow "there is no number".
    pub needs: &'static str,
    /// An environment variable that makes it print the number.
    pub variable: Option<(&'static str, &'static str)>,
}

const PLAIN: Tool = Tool {
    name: "",
    number: "",
    error: "",
    export: None,
    exported_errors: &[],
    needs: "",
    variable: None,
};

pub(super) const TOOLS: [Tool; 7] = [
    Tool {
        name: "hyperfine",
        number: r"^Benchmark #?\d+: (?<name>.*)|^ +Time \(.*?\): +(?<number>\S+ \S+)",
        error: r"Ignoring non-zero exit code|^Error: Command terminated.*",
        export: Some(("results[*].mean", "s")),
        exported_errors: &["results[*].exit_codes"],
        ..PLAIN
    },
    Tool {
        name: "wrk",
        number: r"^Running .* test @ (?<name>.*)|^ +99% +(?<number>\S+)",
        error: r"^ +(Socket errors:|Non-2xx or 3xx responses:|0 requests in).*|^unable to connect.*",
        needs: " (wrk needs --latency)",
        ..PLAIN
    },
    Tool {
        name: "k6",
        number: r"█ (?<part>(GROUP|SCENARIO): .*)|^ +\W*(?<name>(http|grpc)_req_duration)\.*:.* p\(99\)=(?<number>\S+)",
        error: concat!(
            r"^ +\W*(http_req_failed|checks_failed)\.*: \S+ +(✓ )?[1-9].*",
            r"|^ +\W*checks\.+: \d\d?\.\d+% .*(out of|✗) [1-9].*|^ +dropped_iterations.*",
            r"|\b[1-9]\d* interrupted iterations|level=error.*",
        ),
        export: Some(("metrics['http_req_duration','grpc_req_duration']['p(99)']", "ms")),
        exported_errors: &[
            "metrics.http_req_failed.passes",
            "metrics.checks.fails",
            "metrics.dropped_iterations.count",
        ],
        needs: " (k6 needs p(99) in its --summary-trend-stats)",
        variable: Some(("K6_SUMMARY_TREND_STATS", "avg,min,med,max,p(90),p(95),p(99)")),
    },
    Tool {
        name: "go",
        number: r"^pkg: (?<part>\S+)|^(?<name>Benchmark\S*)|\s(?<number>[\d.]+ ns)/op",
        error: r"^(--- FAIL|FAIL\b|panic:).*",
        needs: " (go test needs -bench)",
        ..PLAIN
    },
    Tool {
        name: "criterion",
        number: r"^(?<name>\S.*?)\s+time: +\[\S+ \S+ (?<number>\S+ \S*s) ",
        error: r"^error: (bench failed|could not compile).*|^thread 'main'.* panicked.*",
        ..PLAIN
    },
    Tool {
        name: "pytest-benchmark",
        number: r"^Name \(time in (?<unit>\w+)\) +Min +Max +Mean +StdDev +Median|^(?<name>\S.*?)( +[\d,]+\.\d+( \(\S+\))?){4} +(?<number>[\d,]+\.\d+)",
        error: r"^=* ?(\d+ \w+, )*\d+ (failed|errors?)\b.* in \d.*",
        export: Some(("benchmarks[*].stats.median", "s")),
        needs: " (pytest must run a benchmark, and show the usual columns)",
        ..PLAIN
    },
    Tool {
        name: "timeit",
        number: r"^\d+ loops?, best of \d+: (?<number>\S+ \w+) per loop",
        error: r"^Traceback \(most recent call last\)",
        ..PLAIN
    },
];

impl Tool {
    /// Gives `take` the numbers of its exported JSON, or else those of its text.
    pub(super) fn scan(&self, source: &Source, take: &mut Take<'_>) -> Result<()> {
        let mut is_exported = false;
        if let Some((path, unit)) = self.export {
            json::scan(source, &path.parse().map_err(Error::msg)?, &mut |name, number| {
                is_exported = true;
                take(name, &format!("{number} {unit}"))
            })?;
        }
        if is_exported {
            return Ok(());
        }
        let regex = built_in(self.number);
        let mut latest = ["part", "name", "unit"].map(|group| (group, String::new()));
        each_match(source, &regex, |groups, _| {
            for (group, text) in &mut latest {
                if let Some(found) = groups.name(group) {
                    *text = found.as_str().into();
                }
            }
            let [(_, part), (_, name), (_, unit)] = &latest;
            let number = groups.name("number").map(|number| format!("{}{unit}", number.as_str()));
            match number.filter(|number| number.ends_with(char::is_alphabetic)) {
                Some(number) => take(format!("{part} {name}").trim(), &number),
                None => Ok(()),
            }
        })
    }

    /// Its first report of errors or timeouts.
    pub(super) fn errors(&self, source: &Source) -> Result<Option<String>> {
        let mut first = None;
        each_match(source, &built_in(self.error), |groups, _| {
            first.get_or_insert_with(|| groups[0].split_whitespace().collect::<Vec<_>>().join(" "));
            Ok(())
        })?;
        for path in self.exported_errors {
            json::scan(source, &path.parse().map_err(Error::msg)?, &mut |name, count| {
                if count.parse() != Ok(0.0) {
                    first.get_or_insert_with(|| format!("{name}: {count}"));
                }
                Ok(())
            })?;
        }
        Ok(first.map(|report| format!("{} reported {}", self.name, quoted(&report))))
    }
}
