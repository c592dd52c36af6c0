//! Figures read off the distribution of a game's length.

/// Chances this close, relatively, are a tie that rounding has split.
const TIE: f64 = 1e-13;
/// More than rounding can add up to, relatively, over the longest list.
const DRIFT: f64 = 1e-9;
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
    /// The first turn by which half of all games have finished, if the list holds it.
    pub(super) fn median(&self) -> Option<u32> {
        let mut finished = 0.0;
        let turn = self.chances.iter().position(|chance| {
            finished += chance;
            finished >= 0.5 * (1.0 - TIE)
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
        Some(seats.into_iter().map(|seat| seat + later / f64::from(players)).collect())
    }
}
