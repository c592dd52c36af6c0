//! The one definition of a turn, with every rule in it.

use super::{Match, Piece, ThirdRepeat};

/// What one throw does to its piece.
enum Step {
    /// The piece stays, and sets nothing off.
    Wasted,
    /// It lands, and comes to rest after any jump.
    Moved { landed: u32, rest: u32 },
    /// It was the third repeat.
    Penalty(ThirdRepeat),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum TurnEnd {
    Won,
    /// The next player is to move.
    Passed,
    /// The player has earned another throw, but was given none.
    Paused,
}

/// The pieces that one throw sent home.
#[derive(Clone, Copy, Default)]
struct Capture {
    /// Where they stood.
    square: u32,
    /// A bit for each one's seat.
    victims: u32,
    /// The same for those that owed a turn.
    owing: u32,
}

impl Capture {
    fn undo(self, pieces: &mut [Piece]) {
        for (seat, piece) in pieces.iter_mut().enumerate() {
            if self.victims >> seat & 1 == 1 {
                *piece = Piece { square: self.square, misses_turn: self.owing >> seat & 1 == 1 };
            }
        }
    }
}

/// A match's rules, laid out to be quick to look up.
pub(super) struct Rulebook<'a> {
    pub game: &'a Match,
    home: u32,
    end: u32,
    /// Bit `t` is set if a total of `t` leaves home.
    enters: u128,
    /// The total that earns another throw, or 0 for none.
    again: u32,
    /// Where a piece that lands on each square comes to rest.
    rests: Vec<u32>,
    costs_a_turn: Vec<bool>,
}

impl<'a> Rulebook<'a> {
    pub(super) fn new(game: &'a Match) -> Self {
        let board = game.game().board();
        let house = game.house_rules();
        let mut rests: Vec<u32> = (0..=board.squares()).collect();
        for jump in board.jumps() {
            rests[jump.source as usize] = game.game().settle(jump.source);
        }
        let mut costs_a_turn = vec![false; rests.len()];
        for &square in &house.miss_turn_squares {
            costs_a_turn[square as usize] = true;
        }
        let enters = house.enter_on.iter().map(|total| 1 << total).reduce(|all, total| all | total);
        let again = game.game().rules().roll_again_on.unwrap_or(0);
        Self {
            game,
            home: board.start(),
            end: board.squares(),
            enters: enters.unwrap_or(u128::MAX),
            again,
            rests,
            costs_a_turn,
        }
    }

    /// A throw of `roll` from `square`, after so many `repeats` in this turn.
    #[inline]
    fn step(&self, square: u32, repeats: u32, roll: u32) -> Step {
        if let Some(penalty) = self.game.house_rules().third_repeat
            && repeats == 2
            && roll == self.again
        {
            return Step::Penalty(penalty);
        }
        if square == self.home && self.enters >> roll & 1 == 0 {
            return Step::Wasted;
        }
        match self.game.game().land(square, roll) {
            Some(landed) => Step::Moved { landed, rest: self.rests[landed as usize] },
            None => Step::Wasted,
        }
    }

    /// Plays the turn of `pieces[mover]` with `rolls`, and tells `on_landing` each square landed on.
    #[inline(always)]
    pub(super) fn turn(
        &self,
        pieces: &mut [Piece],
        mover: usize,
        mut rolls: impl FnMut() -> Option<u32>,
        mut on_landing: impl FnMut(u32),
    ) -> TurnEnd {
        if std::mem::take(&mut pieces[mover].misses_turn) {
            return TurnEnd::Passed;
        }
        let origin = pieces[mover].square;
        // Kept in case the turn is undone, which only its third throw can do.
        let mut captures = [Capture::default(); 2];
        for repeats in 0.. {
            let Some(roll) = rolls() else { break };
            match self.step(pieces[mover].square, repeats, roll) {
                Step::Wasted => {}
                Step::Moved { landed, rest } => {
                    on_landing(landed);
                    if rest == self.end {
                        return TurnEnd::Won;
                    }
                    if self.game.house_rules().capture && rest != self.home {
                        captures[repeats.min(1) as usize] = self.capture(pieces, mover, rest);
                    }
                    let misses_turn = self.costs_a_turn[rest as usize];
                    pieces[mover] = Piece { square: rest, misses_turn };
                    if misses_turn {
                        return TurnEnd::Passed;
                    }
                }
                Step::Penalty(penalty) => {
                    match penalty {
                        ThirdRepeat::Void => {}
                        ThirdRepeat::GoHome => pieces[mover].square = self.home,
                        ThirdRepeat::UndoTurn => {
                            pieces[mover].square = origin;
                            for capture in captures {
                                capture.undo(pieces);
                            }
                        }
                    }
                    return TurnEnd::Passed;
                }
            }
            if roll != self.again {
                return TurnEnd::Passed;
            }
        }
        TurnEnd::Paused
    }

    /// Sends the others on `square` home.
    #[inline]
    fn capture(&self, pieces: &mut [Piece], mover: usize, square: u32) -> Capture {
        let mut capture = Capture { square, victims: 0, owing: 0 };
        for (seat, piece) in pieces.iter_mut().enumerate() {
            if piece.square == square && seat != mover {
                capture.victims |= 1 << seat;
                capture.owing |= u32::from(piece.misses_turn) << seat;
                *piece = Piece::on(self.home);
            }
        }
        capture
    }

    /// How often each jump is taken, by source, given how often each square is landed on.
    pub(super) fn jump_uses(&self, landings: &[f64]) -> Vec<f64> {
        let game = self.game.game();
        let jumps = game.board().jumps();
        let mut uses = vec![0.0; jumps.len()];
        let place = |square| jumps.binary_search_by_key(&square, |jump| jump.source).ok();
        for (first, jump) in jumps.iter().enumerate() {
            // A landing takes its own jump, and with `chain_jumps` every one that follows.
            let mut taken = Some(first);
            while let Some(index) = taken {
                uses[index] += landings[jump.source as usize];
                taken = if game.rules().chain_jumps { place(jumps[index].target) } else { None };
            }
        }
        uses
    }
}
