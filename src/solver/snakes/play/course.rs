//! How a match goes, by either method.

use super::Match;
use crate::solver::snakes::chance;

/// The list of rounds ends here at the latest.
pub(super) const MOST_LISTED: usize = 100_000;
const PERCENTILES: [f64; 3] = [0.5, 0.9, 0.99];

#[derive(Debug, Default)]
pub(in crate::solver::snakes) struct Course {
    /// Whether it was followed until nothing that matters was left.
    pub is_complete: bool,
    /// Whether some games never end, or in a simulation did not.
    pub may_not_end: bool,
    /// Each player's chance of winning. Empty if they are not known.
    pub wins: Vec<f64>,
    /// The chance that the game never ends, if it is known.
    pub nobody: Option<f64>,
    /// Entry `r` is the chance that the game ends in round `r`.
    pub ends: Vec<f64>,
    /// The round that reaches each of [`PERCENTILES`].
    pub percentiles: [Option<u32>; 3],
    /// The rounds followed, each weighted by the chance that it is played. At most the mean.
    pub rounds_so_far: f64,
    /// The mean, where the game's equations gave it.
    pub solved_mean: Option<f64>,
    /// The mean times that each jump is taken, by source.
    pub uses: Option<Vec<f64>>,
    /// `None` unless it was simulated.
    pub sample: Option<Sample>,
    /// The steps that it took.
    pub work: u64,
    /// The rounds added so far.
    pub rounds: u32,
    /// The chance that the game ended in one of them.
    pub ended: f64,
}

/// What a simulation knows of its own error.
#[derive(Debug)]
pub(in crate::solver::snakes) struct Sample {
    pub games: u64,
    /// The largest standard error of any chance of winning.
    pub win_error: f64,
    /// The standard error of the mean, if there is a mean.
    pub rounds_error: Option<f64>,
    /// The rounds of each of the first games.
    pub lengths: Vec<u32>,
}

impl Course {
    /// The pieces begin on the final square, so the first player wins in round 0.
    pub(super) fn already_won(game: &Match) -> Self {
        let wins = (0..game.pieces().len()).map(|seat| f64::from(seat == 0)).collect();
        let uses = Some(vec![0.0; game.game().board().jumps().len()]);
        let mut course =
            Self { is_complete: true, wins, nobody: Some(0.0), uses, ..Self::default() };
        course.add_round(1.0);
        course
    }

    /// No piece can reach the final square.
    pub(super) fn never_won(game: &Match) -> Self {
        let mut course = Self {
            is_complete: true,
            may_not_end: true,
            wins: vec![0.0; game.pieces().len()],
            nobody: Some(1.0),
            ..Self::default()
        };
        course.add_round(0.0);
        course
    }

    /// Adds the chance that the game ends in the next round, from round 0.
    pub(super) fn add_round(&mut self, ending: f64) {
        if self.ends.len() <= MOST_LISTED {
            self.ends.push(chance::clamped(ending));
        }
        self.ended += ending;
        for (round, share) in self.percentiles.iter_mut().zip(PERCENTILES) {
            if round.is_none() && chance::reaches(self.ended, share) {
                *round = Some(self.rounds);
            }
        }
        self.rounds += 1;
    }

    /// The mean number of rounds, if it is finite and known.
    pub(in crate::solver::snakes) fn mean(&self) -> Option<f64> {
        if self.is_complete && !self.may_not_end {
            return Some(self.rounds_so_far);
        }
        self.solved_mean
    }

    /// The chance that the game outlasts so many rounds, or never ends.
    pub(in crate::solver::snakes) fn outlasts(&self, rounds: usize) -> f64 {
        chance::clamped(1.0 - self.ends.iter().take(rounds + 1).sum::<f64>())
    }
}
