//! The chance that a lone player finishes on each turn, and the figures read off it.
//!
//! The walk runs backwards: after `t` steps, each state holds its chances of finishing on exactly
//! turn `t`, and later. The largest of the first bounds every turn still to come, which settles the
//! mode and the seats even where the list is cut. Once the walk is [steady](super::super::tail), the
//! rest of the list is a geometric series.

use crate::solver::pace::Pace;
use crate::solver::snakes::chance::{self, TIE};
use crate::solver::snakes::play::chain::Chain;
use crate::solver::snakes::tail::Growth;
use crate::solver::snakes::turn::WON;

/// The list ends when the chance of finishing later is under this.
pub(super) const NEGLIGIBLE_TAIL: f64 = 1e-12;
const MAX_TURNS: usize = 100_000;
/// The most steps over all turns: a few seconds.
const MAX_STEPS: usize = 3_000_000_000;
/// The lanes of the walk: the chances of finishing on the turn in hand, and later.
const NOW: usize = 0;
const LATER: usize = 1;
/// More than rounding can add up to, relatively, over the longest list.
const DRIFT: f64 = 1e-9;
/// The most that the series may be off, relatively.
const SERIES_TOLERANCE: f64 = 1e-10;
/// The turns between tests for steadiness. A test costs about half a turn.
const TEST_EVERY: usize = 16;
/// The most that a seat's chance may be off because the list of turns is cut.
const SEAT_TOLERANCE: f64 = 1e-10;

/// When a lone player finishes.
#[derive(Debug)]
pub(super) struct Distribution {
    /// Entry `t` is the chance of finishing on turn `t`.
    pub chances: Vec<f64>,
    /// The chance of finishing later.
    pub tail: f64,
    /// No later turn has a greater chance than this.
    pub later_peak: f64,
}

impl Distribution {
    /// Follows the game turn by turn, given each state's chance of ever `finishing`.
    pub(super) async fn new(chain: &Chain, finishing: &[f64], pace: &mut Pace) -> Self {
        let start = chain.starts[0];
        let mut states = vec![[0.0; 2]; chain.len()];
        let mut before = states.clone();
        states[WON][NOW] = 1.0;
        for state in chain.live.clone() {
            states[state][LATER] = finishing[state];
        }

        let steps = chain.len() * (chain.turn.chances().len() + 5);
        let last_turn = MAX_TURNS.min(MAX_STEPS / steps);
        let mut chances = vec![states[start][NOW]];
        let mut is_steady = false;
        while states[start][LATER] >= NEGLIGIBLE_TAIL && chances.len() <= last_turn && !is_steady {
            std::mem::swap(&mut states, &mut before);
            chain.turn.backwards(&before, &mut states);
            chances.push(chance::clamped(states[start][NOW]));
            if chances.len() % TEST_EVERY == 0 && before[start][NOW] > 0.0 {
                let negligible = 1e-4 * SERIES_TOLERANCE * before[start][NOW];
                let state = |state: usize| [before[state][NOW], states[state][NOW], negligible];
                let growth = Growth::of(chain.live.clone().map(state));
                is_steady =
                    growth.greatest > 0.0 && growth.is_steady(SERIES_TOLERANCE, MAX_TURNS as f64);
            }
            pace.spend(steps).await;
        }

        let [mut now, mut tail] = states[start];
        let mut later_peak = states.iter().map(|state| state[NOW]).fold(0.0, f64::max);
        let factor = now / before[start][NOW];
        while is_steady && tail >= NEGLIGIBLE_TAIL && chances.len() <= MAX_TURNS {
            [now, tail, later_peak] = [now, tail, later_peak].map(|chance| chance * factor);
            chances.push(now);
        }
        let tail = chance::clamped(tail);
        Self { chances, tail, later_peak: later_peak.min(tail) }
    }

    /// The first turn by which half of all games have finished, if the list holds it.
    pub(super) fn median(&self) -> Option<u32> {
        let mut finished = 0.0;
        let turn = self.chances.iter().position(|chance| {
            finished += chance;
            chance::reaches(finished, 0.5)
        })?;
        Some(turn as u32)
    }

    /// The earliest of the likeliest turns, if no turn past the list can beat it.
    pub(super) fn mode(&self) -> Option<u32> {
        let peak = self.chances.iter().copied().fold(0.0, f64::max);
        if self.later_peak >= peak * (1.0 - DRIFT) {
            return None;
        }
        Some(self.chances.iter().position(|&chance| chance >= peak * (1.0 - TIE))? as u32)
    }

    /// Each seat's chance of finishing first, if the list is long enough to tell.
    pub(super) fn seats(&self, players: u32) -> Option<Vec<f64>> {
        let players = players as i32;
        let mut seats = vec![0.0; players as usize];
        let mut playing = 1.0f64;
        for &chance in &self.chances {
            // Earlier seats must not have finished by this turn, and later ones by the turn before.
            let still_playing = (playing - chance).max(0.0);
            for (earlier, seat) in (0..).zip(&mut seats) {
                *seat += chance * still_playing.powi(earlier) * playing.powi(players - 1 - earlier);
            }
            playing = still_playing;
        }
        // Later games are shared evenly. Seats differ only by ties, which `later_peak` bounds.
        if self.later_peak * playing.powi(players - 1) > SEAT_TOLERANCE {
            return None;
        }
        let later = playing.powi(players) - (playing - self.tail).max(0.0).powi(players);
        let share = later / f64::from(players);
        Some(seats.into_iter().map(|seat| chance::clamped(seat + share)).collect())
    }
}
