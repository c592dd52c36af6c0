//! What an analysis is asked, and what it answers.

use std::fmt;

/// The parts of an [`Analysis`] that cost extra. Start from the default, which asks for none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct AnalysisOptions {
    /// The number of seats in [`Analysis::seat_win_probabilities`].
    pub players: u8,
    /// Whether to fill in [`Analysis::squares`].
    pub squares: bool,
    /// Whether to fill in [`Analysis::exact_expected_throws`]. It takes time cubic in the squares.
    pub exact: bool,
}

/// How a game goes, with fair throws and players who do not interact.
///
/// Expectations are right to 1e-9 relative, and probabilities to 1e-9 absolute. A figure that cannot
/// be given so is left out, and `notes` says why.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Analysis {
    /// The chance that a lone player ever finishes.
    pub finish_probability: Option<f64>,
    /// The squares that a piece can reach and never finish from, ascending.
    pub trap_squares: Vec<u32>,
    /// The mean number of throws.
    pub expected_throws: Option<f64>,
    /// The mean number of turns.
    pub expected_turns: Option<f64>,
    /// The standard deviation of the number of turns.
    pub turns_std_dev: Option<f64>,
    /// Entry `t` is the chance of finishing on turn `t`.
    pub turn_probabilities: Vec<f64>,
    /// The chance of finishing after the last of those turns.
    pub tail_probability: Option<f64>,
    /// The first turn by which half of all games have finished.
    pub median_turns: Option<u32>,
    /// The turn on which most games finish, the earliest on a tie.
    pub mode_turns: Option<u32>,
    /// Each seat's chance of finishing first, the first mover's first.
    pub seat_win_probabilities: Vec<f64>,
    /// Each reachable square but the final one, ascending.
    pub squares: Vec<SquareAnalysis>,
    /// The mean number of throws in lowest terms, as `"p/q"`.
    pub exact_expected_throws: Option<String>,
    /// Why figures are left out.
    pub notes: Vec<Note>,
}

/// The figures of one square.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SquareAnalysis {
    /// The square.
    pub square: u32,
    /// The mean number of throws from here to the end.
    pub expected_throws_left: Option<f64>,
    /// The mean number of throws made from here in a game.
    pub expected_visits: Option<f64>,
}

/// Why a figure is left out of an [`Analysis`]. Its `Display` is a sentence for people.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Note {
    /// Some games never end, so there are no expectations.
    Traps,
    /// The game lasts longer than a double can count.
    Overflow,
    /// Some squares are visited less often than a double can tell.
    RareSquares,
    /// The spread is lost to rounding.
    NoStdDev,
    /// The list of turns ends at this turn, before its tail is negligible.
    CutAt(u32),
    /// Half of all games do not finish within the list.
    NoMedian,
    /// The likeliest turn is not within the list.
    NoMode,
    /// The seats' chances depend on turns past the list.
    NoSeats,
    /// The dice have too many outcomes for exact arithmetic.
    NoExact,
    /// The work may need more memory than can be had, and was not begun.
    TooLarge,
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Traps => "Some games never end, because of trap squares, so there are no expectations.",
            Self::Overflow => {
                "From some squares the game lasts more throws than a double can hold (1.8e308), so the figures that depend on that are left unset."
            }
            Self::RareSquares => "Expected visits under 1e-300 are beyond a double's range, and are left unset.",
            Self::NoStdDev => "The standard deviation cannot be given accurately in a double.",
            Self::CutAt(turn) => return write!(f, "The list of turns is cut at turn {turn}; some games last longer."),
            Self::NoMedian => "There is no median: fewer than half of all games finish within the listed turns.",
            Self::NoMode => "There is no mode: no listed turn is certain to be the likeliest.",
            Self::NoSeats => "The seats' chances are left out: they depend on turns past the list.",
            Self::TooLarge => "The board is too large: the figures that are left out need too much memory.",
            Self::NoExact => "There is no exact fraction: a throw of these dice has more than 2^94 outcomes.",
        })
    }
}
