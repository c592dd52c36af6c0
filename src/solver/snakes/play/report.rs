//! What the analysis of a match is asked, and what it answers.

use std::fmt;

use super::course::MOST_LISTED;
use super::{Course, Match, Warning};
use crate::solver::snakes::{Jump, chance};

/// The parts of a [`MatchAnalysis`] that cost extra. Start from the default, which asks for none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct MatchOptions {
    /// Whether to fill in [`MatchAnalysis::round_probabilities`].
    pub distribution: bool,
    /// Whether to fill in [`MatchAnalysis::jump_effects`]. It takes one more analysis for each jump.
    pub jump_effects: bool,
    /// For a simulation. The same seed gives the same answer.
    pub seed: u64,
}

/// How the figures were found.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Method {
    /// From the Markov chain: right to 1e-9.
    Exact,
    /// By playing.
    #[non_exhaustive]
    Simulated {
        /// How many games. Under 100 give no figures, and [`MatchNote::TooLong`].
        games: u64,
        /// The largest standard error of any chance of winning.
        win_standard_error: f64,
        /// The standard error of the mean rounds, if there is a mean.
        rounds_standard_error: Option<f64>,
    },
}

/// How a match goes. A game ends in round `r` when its winner wins on their `r`-th turn.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct MatchAnalysis {
    /// Each player's chance, in the order of play. Empty if they are not known.
    pub win_probabilities: Vec<f64>,
    /// The chance that the game never ends.
    pub nobody_wins_probability: Option<f64>,
    /// The mean number of rounds.
    pub expected_rounds: Option<f64>,
    /// The first round by which half of all games have ended.
    pub median_rounds: Option<u32>,
    /// The same for nine in ten.
    pub p90_rounds: Option<u32>,
    /// The same for 99 in 100.
    pub p99_rounds: Option<u32>,
    /// Entry `r` is the chance that the game ends in round `r`.
    pub round_probabilities: Vec<f64>,
    /// The chance that it ends after the last of those rounds.
    pub tail_probability: Option<f64>,
    /// One for each jump, by source.
    pub jump_effects: Vec<JumpEffect>,
    /// How the figures were found.
    pub method: Method,
    /// What is legal but suspect.
    pub warnings: Vec<Warning>,
    /// Why a figure is left out, or needs care.
    pub notes: Vec<MatchNote>,
    /// The steps that it took.
    pub(crate) work: u64,
}

/// What one jump does to a game.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct JumpEffect {
    /// The jump.
    pub jump: Jump,
    /// The mean times that any piece takes it in a game, even in a turn that is then undone.
    pub expected_uses: Option<f64>,
    /// The mean number of rounds with the jump removed.
    pub rounds_without: Option<f64>,
    /// The standard error of that, if it was simulated. A difference from the whole game's mean that
    /// is under twice this may well be noise.
    pub standard_error: Option<f64>,
}

/// Why a figure of a [`MatchAnalysis`] is left out, or needs care. Its `Display` is a sentence for people.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum MatchNote {
    /// Some games never end, so there are no means.
    MayNotEnd,
    /// Some simulated games were given up, and count as won by nobody.
    GivenUp,
    /// The game is too long to follow within the limit on work.
    TooLong,
    /// The list of rounds ends before its tail is negligible.
    ListCut,
    /// The limit on work allowed too few games for a standard error of 0.001.
    FewGames,
    /// Some jumps have no figures.
    MissingEffects,
    /// Home is the final square, and a piece that is sent there is not counted as winning.
    HomeIsFinal,
}

impl fmt::Display for MatchNote {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::MayNotEnd => "Some games never end, so there are no means, and no percentile past the share that do end.",
            Self::GivenUp => "Some simulated games were given up after 10,000 rounds or more. They count as won by nobody, though they might have ended later, and there are no means.",
            Self::TooLong => "The game is too long to follow to its end within the limit on work, so the figures that depend on that are left unset.",
            Self::ListCut => "The list of rounds is cut; some games last longer.",
            Self::FewGames => "The games are long, so the limit on work allowed too few of them for a standard error of 0.001.",
            Self::MissingEffects => "Some jumps lack a figure: the game may then never end, or is too long to follow within the limit on work.",
            Self::HomeIsFinal => "Home is the final square. A piece that is sent there has not won: only a throw that ends there wins.",
        })
    }
}

impl MatchAnalysis {
    pub(super) fn new(
        game: &Match,
        course: Course,
        options: MatchOptions,
        jump_effects: Vec<JumpEffect>,
        warnings: Vec<Warning>,
    ) -> Self {
        let is_cut = !course.is_complete || course.ends.len() > MOST_LISTED;
        let is_simulated = course.sample.is_some();
        // A full simulation's error is at most 0.001, give or take rounding.
        let is_rough = course.sample.as_ref().is_some_and(|sample| sample.win_error > 0.001001);
        let lacks_figures =
            |effect: &JumpEffect| effect.expected_uses.is_none() || effect.rounds_without.is_none();
        let sends_to_final = game.home_is_final() && game.can_send_home() && !game.is_already_won();
        let notes = [
            (MatchNote::MayNotEnd, course.may_not_end && !is_simulated),
            (MatchNote::GivenUp, course.may_not_end && is_simulated),
            (MatchNote::TooLong, !course.is_complete),
            (MatchNote::ListCut, options.distribution && is_cut),
            (MatchNote::FewGames, is_rough && course.is_complete),
            (MatchNote::MissingEffects, jump_effects.iter().any(lacks_figures)),
            (MatchNote::HomeIsFinal, sends_to_final),
        ];
        let tail = course.nobody.map(|nobody| {
            if is_cut { chance::clamped(course.outlasts(MOST_LISTED) - nobody) } else { 0.0 }
        });
        let [median_rounds, p90_rounds, p99_rounds] = course.percentiles;
        Self {
            expected_rounds: course.mean(),
            nobody_wins_probability: course.nobody.map(chance::clamped),
            tail_probability: tail.filter(|_| options.distribution),
            method: course.sample.map_or(Method::Exact, |sample| Method::Simulated {
                games: sample.games,
                win_standard_error: sample.win_error,
                rounds_standard_error: sample.rounds_error,
            }),
            notes: notes.into_iter().filter(|&(_, holds)| holds).map(|(note, _)| note).collect(),
            work: course.work,
            win_probabilities: course.wins.into_iter().map(chance::clamped).collect(),
            round_probabilities: if options.distribution { course.ends } else { Vec::new() },
            median_rounds,
            p90_rounds,
            p99_rounds,
            jump_effects,
            warnings,
        }
    }
}
