//! The full report for people, fit to paste into a pull request.

use super::standing::Standing;
use super::{findings, gate};
use crate::cli::output::printable;

pub(super) fn report(standing: Standing<'_>, notes: &[String]) -> String {
    let settings = standing.settings();
    let title = match gate::verdict(standing) {
        Some(verdict) => escape(verdict.trim_end_matches('.')),
        None if settings.is_bisect() => format!("Bisect: {}", standing.status()),
        None => format!("Search: {}", standing.status()),
    };
    let mut findings = findings::all(standing);
    if !standing.response.skipped.is_empty() {
        findings.push(("Skipped", standing.values().labels(&standing.response.skipped)));
    }
    let item = |(heading, value): &findings::Finding| format!("- **{heading}:** {}", escape(value));
    let mut blocks =
        vec![format!("## {title}"), findings.iter().map(item).collect::<Vec<_>>().join("\n")];
    blocks.extend(findings::caveat(standing).iter().chain(notes).map(|remark| escape(remark)));
    let date = standing.date().map(|date| format!(", as of {date}")).unwrap_or_default();
    // No text can break out of an indented line, as it could out of backticks.
    blocks.push(format!("The search{date}:\n\n    {}", printable(settings.command_line())));
    blocks.push(probes(standing));
    blocks.join("\n\n")
}

fn probes(standing: Standing<'_>) -> String {
    let headings = ["Probe", "Value", "Outcome", "Ended", "Seconds", "Number"];
    let columns = headings.len() - usize::from(!standing.settings().takes_numbers());
    let row = |cells: [&str; 6]| format!("| {} |", cells.map(escape)[..columns].join(" | "));
    let mut lines = vec![row(headings), "|---".repeat(columns) + "|"];
    for (index, probe) in standing.probes().iter().enumerate() {
        let seconds = probe.millis.map(|millis| format!("{:.3}", millis as f64 / 1e3));
        lines.push(row([
            &(index + 1).to_string(),
            standing.values().label(&probe.value),
            if standing.is_past_limit(probe) { "past the limit" } else { probe.outcome.word() },
            &probe.reported.clone().unwrap_or(probe.how()),
            &seconds.unwrap_or_default(),
            &standing.typical([probe]).unwrap_or_default(),
        ]));
    }
    lines.join("\n")
}

/// Text that Markdown shows as it is.
fn escape(text: &str) -> String {
    let mut escaped = String::new();
    for letter in printable(text).chars() {
        if r"\`*_[]<>|&~#!@$".contains(letter) {
            escaped.push('\\');
        }
        escaped.push(letter);
    }
    escaped
}
