//! The full report for people, fit to paste into a pull request.

use super::standing::Standing;
use super::{findings, gate, notes, words};
use crate::cli::output::printable;
use crate::cli::search::ending::Verdict;

pub(super) fn report(standing: &Standing<'_>) -> String {
    let settings = standing.settings();
    let mut blocks = match gate::verdict(standing) {
        Some(verdict) => {
            vec![format!("## {}", escape(verdict.trim_end_matches('.'))), comparison(standing)]
        }
        None if settings.is_bisect() => vec![format!("## Bisect: {}", standing.status())],
        None => vec![format!("## Search: {}", standing.status())],
    };
    let mut findings = findings::all(standing);
    if !standing.response().skipped.is_empty() {
        findings.push(("Skipped", words::labels(standing.log, &standing.response().skipped)));
    }
    let item = |(heading, value): &findings::Finding| format!("- **{heading}:** {}", escape(value));
    blocks.push(findings.iter().map(item).collect::<Vec<_>>().join("\n"));
    let remarks = findings::caveat(standing).into_iter().chain(notes::all(standing));
    blocks.extend(remarks.map(|remark| escape(&remark)));
    blocks.push(match standing.date() {
        Some(date) => format!("The search, as of {date}:"),
        None => "The search:".into(),
    });
    // No text can break out of an indented line, as it could out of backticks.
    blocks.push(format!("    {}", printable(settings.command_line())));
    blocks.push(probes(standing));
    blocks.join("\n\n")
}

fn comparison(standing: &Standing<'_>) -> String {
    let settings = standing.settings();
    let cells = [
        settings.baseline.clone(),
        gate::after(standing).cloned(),
        gate::change(standing),
        Some(standing.status().into()),
    ];
    let cells = cells.map(|cell| cell.unwrap_or_else(|| "none".into()));
    table(&["Before", "After", "Change", "Status"], [cells.to_vec()])
}

fn probes(standing: &Standing<'_>) -> String {
    let question = &standing.log.question;
    let mut headings = vec!["Probe", "Value", "Outcome", "Ended", "Seconds"];
    let takes_numbers = question.settings.takes_numbers();
    if takes_numbers {
        headings.push("Number");
    }
    let rows = (1..).zip(&standing.log.history.probes).map(|(number, probe): (usize, _)| {
        let ending = &probe.ending;
        let outcome = match ending.outcome {
            Verdict::Measured if standing.answer.is_past_limit(probe) => "past the limit",
            verdict => verdict.word(),
        };
        let seconds = ending.millis.map(|millis| format!("{:.3}", millis as f64 / 1e3));
        let mut row = vec![
            number.to_string(),
            question.label(&probe.value).into(),
            outcome.into(),
            ending.how(),
            seconds.unwrap_or_default(),
        ];
        if takes_numbers {
            row.push(words::typical(question, [ending]).unwrap_or_default());
        }
        row
    });
    table(&headings, rows)
}

fn table(headings: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let mut lines = vec![
        format!("| {} |", headings.join(" | ")),
        format!("{}|", "|---".repeat(headings.len())),
    ];
    for row in rows {
        let cells: Vec<_> = row.iter().map(|cell| escape(cell)).collect();
        lines.push(format!("| {} |", cells.join(" | ")));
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
