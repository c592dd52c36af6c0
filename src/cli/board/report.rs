//! An analysis as a report.

use super::estimate::decimals;
use crate::cli::output::printable;
use crate::v1::AnalyzeResponse;
use crate::words::counted;

const NAMED_TRAPS: usize = 20;
const HISTOGRAM_ROWS: usize = 20;
const HISTOGRAM_WIDTH: f64 = 44.0;
/// The histogram's bars cover this share of the listed games. One line sums up the rest.
const HISTOGRAM_COVER: f64 = 0.99;

/// `together` is the section on a game of several players, if there is one.
pub(super) fn describe(analysis: &AnalyzeResponse, together: Vec<String>) -> String {
    let notes = analysis.notes.iter().map(|note| format!("Note: {}", printable(note))).collect();
    let never = analysis
        .finish_probability
        .filter(|_| !analysis.trap_squares.is_empty())
        .map(|finishing| 1.0 - finishing);
    let turns =
        histogram("Turns", &analysis.turn_probabilities, analysis.tail_probability(), never);
    let blocks = [traps(analysis), figures(analysis), turns, squares(analysis), together, notes];
    format!("A lone player:\n{}", sections(blocks))
}

/// Blocks of lines, with an empty line between them.
pub(super) fn sections<const N: usize>(sections: [Vec<String>; N]) -> String {
    let blocks: Vec<_> =
        sections.iter().filter(|lines| !lines.is_empty()).map(|lines| lines.join("\n")).collect();
    blocks.join("\n\n")
}

fn traps(analysis: &AnalyzeResponse) -> Vec<String> {
    let traps = &analysis.trap_squares;
    if traps.is_empty() {
        return vec!["Every game ends.".into()];
    }
    let mut named: Vec<_> = traps.iter().take(NAMED_TRAPS).map(i32::to_string).collect();
    if traps.len() > NAMED_TRAPS {
        named.push(format!("and {} more", traps.len() - NAMED_TRAPS));
    }
    let warning = match analysis.finish_probability {
        Some(0.0) => "Warning: this board cannot be won.".into(),
        Some(chance) if chance < 1e-6 => {
            format!("Warning: almost no game ends. The chance of finishing is {chance:.3e}.")
        }
        Some(chance) if chance > 1.0 - 1e-6 => {
            "Warning: not every game ends, though over 99.9999% do.".into()
        }
        Some(chance) => {
            format!("Warning: not every game ends. Only {:.4}% finish.", 100.0 * chance)
        }
        None => "Warning: not every game ends.".into(),
    };
    vec![
        warning,
        format!(
            "A piece can never finish from {}: {}.",
            counted(traps.len(), "trap square"),
            named.join(", ")
        ),
    ]
}

fn figures(analysis: &AnalyzeResponse) -> Vec<String> {
    let exact =
        Some(printable(&analysis.exact_expected_throws)).filter(|fraction| !fraction.is_empty());
    let rows = [
        ("Mean throws", analysis.expected_throws.map(number)),
        ("  exactly", exact),
        ("Mean turns", analysis.expected_turns.map(number)),
        ("  standard deviation", analysis.turns_std_dev.map(number)),
        ("Median turns", analysis.median_turns.map(|turns| turns.to_string())),
        ("Likeliest turns", analysis.mode_turns.map(|turns| turns.to_string())),
    ];
    labelled(rows)
}

/// A line for each figure that is set.
pub(super) fn labelled<const N: usize>(rows: [(&str, Option<String>); N]) -> Vec<String> {
    rows.into_iter().filter_map(|(name, value)| Some(format!("{name:22}{}", value?))).collect()
}

/// A chance of winning, with only the digits that its standard `error` leaves, if it has one.
pub(super) fn wins(who: &str, chance: f64, error: Option<f64>) -> String {
    let decimals = error.map_or(3, |error| decimals(100.0 * error));
    format!("{:22}{:.decimals$}%", format!("{who} wins"), 100.0 * chance)
}

pub(super) fn seats(analysis: &AnalyzeResponse) -> Vec<String> {
    let seat = |(seat, chance): (u32, &f64)| wins(&format!("Player {seat}"), *chance, None);
    (1..).zip(&analysis.seat_win_probabilities).map(seat).collect()
}

/// Bars for the `chances` of ending after each number of `units`, then the `tail`, and games that `never` end.
pub(super) fn histogram(
    units: &str,
    chances: &[f64],
    tail: f64,
    never: Option<f64>,
) -> Vec<String> {
    let listed: f64 = chances.iter().sum();
    // Bars of games that almost never happen would mislead.
    if listed < 1e-3 {
        return Vec::new();
    }
    let is_visible = |&chance: &f64| chance > 1e-6 * listed / HISTOGRAM_ROWS as f64;
    let Some(first) = chances.iter().position(is_visible) else { return Vec::new() };
    let mut so_far = 0.0;
    let covers = |chance: &f64| {
        so_far += chance;
        so_far >= HISTOGRAM_COVER * listed
    };
    let last = chances.iter().position(covers).unwrap_or(first).max(first);
    let span = (last + 1 - first).div_ceil(HISTOGRAM_ROWS);
    let bins: Vec<f64> = chances[first..]
        .chunks(span)
        .take((last - first) / span + 1)
        .map(|bin| bin.iter().sum())
        .collect();
    let tallest = bins.iter().copied().fold(0.0, f64::max);

    let row = |label: String, chance: f64, bar: &str| {
        format!("{label:>13} {:5.1}% {bar}", 100.0 * chance).trim_end().to_string()
    };
    let mut lines = vec![format!("{units:>13}  Games")];
    for (low, &chance) in (first..).step_by(span).zip(&bins) {
        let high = (low + span).min(chances.len()) - 1;
        let label = if low == high { low.to_string() } else { format!("{low}-{high}") };
        lines.push(row(
            label,
            chance,
            &"█".repeat((chance / tallest * HISTOGRAM_WIDTH).round() as usize),
        ));
    }
    let end = chances.len().min(first + span * bins.len());
    let later = chances[end..].iter().sum::<f64>() + tail;
    if later > 0.0 {
        lines.push(row(format!("{end} or more"), later, ""));
    }
    lines.extend(never.map(|chance| row("never".into(), chance, "")));
    lines
}

fn squares(analysis: &AnalyzeResponse) -> Vec<String> {
    let row =
        |square: &str, left: &str, visits: &str| format!("{square:>6} {left:>14} {visits:>14}");
    let cell = |value: Option<f64>| value.map_or_else(|| "-".into(), number);
    let heading = analysis.squares.first().map(|_| row("Square", "Throws left", "Visits"));
    let rows = analysis.squares.iter().map(|at| {
        row(&at.square().to_string(), &cell(at.expected_throws_left), &cell(at.expected_visits))
    });
    heading.into_iter().chain(rows).collect()
}

pub(super) fn number(value: f64) -> String {
    if value == 0.0 || (1e-3..1e7).contains(&value) {
        format!("{value:.4}")
    } else {
        format!("{value:.6e}")
    }
}
