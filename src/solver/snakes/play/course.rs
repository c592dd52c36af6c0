//! How a match goes, by either method.

use super::Match;

/// The list of rounds ends here at the latest.
pub(super) const MOST_LISTED: usize = 100_000;
const PERCENTILES: [f64; 3] = [0.5, 0.9, 0.99];
/// Chances this close, relatively, are a tie that rounding has split.
const TIE: f64 = 1e-13;

#[derive(Debug, Default)]
pub(in crate::solver::snakes) struct Course {
    /// Whether it was followed until nothing that matters was left.
    pub is_complete: bool,
    /// Whether some games never end, or in a simulation did not.
    pub may_not_end: bool,
    /// Empty if they are not known.
    pub wins: Vec<f64>,
    pub nobody: Option<f64>,
    /// Entry `r` is the chance that the game ends in round `r`.
    pub ends: Vec<f64>,
    pub percentiles: [Option<u32>; 3],
    /// The rounds followed, each weighted by the chance that it is played. At most the mean.
    pub rounds_so_far: f64,
    /// The mean, where another method found it.
    pub solved_mean: Option<f64>,
    /// The mean times that each jump is taken, by source.
    pub uses: Option<Vec<f64>>,
    pub sample: Option<Sample>,
    /// The steps that it took.
    pub work: u64,
    /// The rounds noted so far, and the chance that the game ended in one of them.
    pub rounds: u32,
    pub ended: f64,
}

/// What a simulation knows of its own error.
#[derive(Clone, Copy, Debug)]
pub(in crate::solver::snakes) struct Sample {
    pub games: u64,
    pub win_error: f64,
    pub rounds_error: Option<f64>,
}

impl Course {
    /// Home is the final square.
    pub(super) fn already_won(game: &Match) -> Self {
        let wins = (0..game.pieces().len()).map(|seat| f64::from(seat == 0)).collect();
        let uses = Some(vec![0.0; game.game().board().jumps().len()]);
        let mut course =
            Self { is_complete: true, wins, nobody: Some(0.0), uses, ..Self::default() };
        course.add_round(1.0);
        course
    }

    /// Notes the chance that the game ends in the next round, from round 0.
    pub(super) fn add_round(&mut self, chance: f64) {
        if self.ends.len() <= MOST_LISTED {
            self.ends.push(chance);
        }
        self.ended += chance;
        for (round, share) in self.percentiles.iter_mut().zip(PERCENTILES) {
            if round.is_none() && self.ended >= share * (1.0 - TIE) {
                *round = Some(self.rounds);
            }
        }
        self.rounds += 1;
    }

    pub(in crate::solver::snakes) fn mean(&self) -> Option<f64> {
        self.solved_mean.or((self.is_complete && !self.may_not_end).then_some(self.rounds_so_far))
    }

    /// The chance that the game outlasts so many rounds, or never ends.
    pub(in crate::solver::snakes) fn outlasts(&self, rounds: usize) -> f64 {
        (1.0 - self.ends.iter().take(rounds + 1).sum::<f64>()).max(0.0)
    }
}
