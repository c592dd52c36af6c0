//! The analysis of a match as a report.

use super::{estimate, report};
use crate::cli::output::printable;
use crate::v1::{self, AnalyzeMatchResponse, JumpEffect};

/// The decimals of a jump's figures, unless their error leaves fewer.
const DECIMALS: usize = 2;

pub(super) fn describe(analysis: &AnalyzeMatchResponse, pieces: &[v1::Piece]) -> String {
    let never = analysis.nobody_wins_probability.filter(|&chance| chance > 0.0);
    let histogram = report::histogram(
        "Rounds",
        &analysis.round_probabilities,
        analysis.tail_probability(),
        never,
    );
    let warnings =
        analysis.warnings.iter().map(|warning| format!("Warning: {}", printable(&warning.message)));
    let notes = analysis.notes.iter().map(|note| format!("Note: {}", printable(note)));
    let remarks = warnings.chain(notes).collect();
    report::sections([
        rounds(analysis),
        seats(analysis, pieces),
        histogram,
        effects(analysis),
        remarks,
    ])
}

pub(super) fn rounds(analysis: &AnalyzeMatchResponse) -> Vec<String> {
    let mean = |mean| match analysis.rounds_standard_error {
        Some(error) => estimate::with_error(mean, error),
        None => report::number(mean),
    };
    report::labelled([
        ("Mean rounds", analysis.expected_rounds.map(mean)),
        ("Half end by round", analysis.median_rounds.map(|round| round.to_string())),
        ("90% by round", analysis.p90_rounds.map(|round| round.to_string())),
        ("99% by round", analysis.p99_rounds.map(|round| round.to_string())),
    ])
}

pub(super) fn nobody(analysis: &AnalyzeMatchResponse) -> Option<String> {
    Some(report::wins("Nobody", analysis.nobody_wins_probability?, analysis.win_standard_error))
}

fn seats(analysis: &AnalyzeMatchResponse, pieces: &[v1::Piece]) -> Vec<String> {
    let mut lines = Vec::new();
    for (seat, &chance) in analysis.win_probabilities.iter().enumerate() {
        let mut line =
            report::wins(&format!("Player {}", seat + 1), chance, analysis.win_standard_error);
        if let Some(piece) = pieces.get(seat) {
            line += &format!("  (on {})", piece.square);
        }
        lines.push(line);
    }
    lines.extend(nobody(analysis));
    if let Some(error) = analysis.win_standard_error
        && !lines.is_empty()
    {
        let error = estimate::rounded(100.0 * error, 100.0 * error);
        lines.push(format!("These are simulated, with a standard error of {error}%."));
    }
    lines
}

/// The jumps, from the one that changes the game's length most.
fn effects(analysis: &AnalyzeMatchResponse) -> Vec<String> {
    let change = |effect: &JumpEffect| Some(analysis.expected_rounds? - effect.rounds_without?);
    let size = |effect: &JumpEffect| change(effect).map_or(f64::INFINITY, f64::abs);
    let has_figures =
        |effect: &&JumpEffect| effect.expected_uses.or(effect.rounds_without).is_some();
    let mut effects: Vec<_> = analysis.jump_effects.iter().filter(has_figures).collect();
    if effects.is_empty() {
        return Vec::new();
    }
    effects.sort_by(|one, other| size(other).total_cmp(&size(one)));

    let row = |jump: &str, uses: &str, without: &str, change: &str| {
        format!("{jump:22}{uses:>11}{without:>16}{change:>15}")
    };
    let games = simulated_games(analysis);
    let mut lines = vec![row("Jump", "Uses a game", "Rounds without", "Its effect")];
    for effect in effects {
        let v1::Jump { source, target } = effect.jump.unwrap_or_default();
        let kind = if target > source { "Ladder" } else { "Snake" };
        let error = effect.rounds_without_standard_error;
        let without = effect.rounds_without.map(|rounds| match error {
            Some(error) => estimate::rounded(rounds, error),
            None => format!("{rounds:.DECIMALS$}"),
        });
        let uses = effect.expected_uses.map(|mean| uses(mean, games));
        let change = change(effect).map(|change| estimate::difference(change, error));
        let [uses, without, change] =
            [uses, without, change].map(|cell| cell.unwrap_or("-".into()));
        lines.push(row(&format!("{kind} {source} to {target}"), &uses, &without, &change));
    }
    lines
}

/// The mean uses of a jump, in so many `games` if they were simulated.
fn uses(mean: f64, games: Option<f64>) -> String {
    let Some(games) = games else {
        return if mean == 0.0 { "never".into() } else { estimate::count(mean, DECIMALS) };
    };
    // The response has no error for this. Uses are about geometric, which gives their variance.
    let error = (mean * (1.0 + mean) / games).sqrt();
    estimate::count(mean, estimate::decimals(error).min(DECIMALS))
}

/// How many games were simulated. The response does not say, but it is the variance of their lengths
/// divided by the square of the mean's standard error.
fn simulated_games(analysis: &AnalyzeMatchResponse) -> Option<f64> {
    let error = analysis.rounds_standard_error?;
    if error == 0.0 {
        // All the games were of one length, which tells nothing of their number.
        return Some(f64::INFINITY);
    }
    let mean = analysis.expected_rounds?;
    let chances = (0..).map(f64::from).zip(&analysis.round_probabilities);
    let variance: f64 = chances.map(|(round, chance)| (round - mean).powi(2) * chance).sum();
    Some(variance / error.powi(2))
}
