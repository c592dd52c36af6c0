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

/// A match's rules, laid out to be quick to look up.
pub(super) struct Rulebook<'a> {
    pub game: &'a Match,
    home: u32,
    end: u32,
    /// Bit `t` is set if a total of `t` leaves home.
    enters: u128,
    /// 0 for none.
    again: u32,
    /// Where a piece that lands on each square comes to rest.
    rests: Vec<u32>,
    costs_a_turn: Vec<bool>,
}

impl<'a> Rulebook<'a> {
    pub(super) fn new(game: &'a Match) -> Self {
        let (board, house) = (game.game().board(), game.house_rules());
        let mut rests: Vec<u32> = (0..=board.squares()).collect();
        for jump in board.jumps() {
            rests[jump.source as usize] = game.game().settle(jump.source);
        }
        let mut costs_a_turn = vec![false; rests.len()];
        house.miss_turn_squares.iter().for_each(|&square| costs_a_turn[square as usize] = true);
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
        match self.game.house_rules().third_repeat {
            Some(penalty) if repeats == 2 && roll == self.again => Step::Penalty(penalty),
            _ if square == self.home && self.enters >> roll & 1 == 0 => Step::Wasted,
            _ => self.game.game().land(square, roll).map_or(Step::Wasted, |landed| Step::Moved {
                landed,
                rest: self.rests[landed as usize],
            }),
        }
    }

    /// Plays the turn of `pieces[mover]` with `rolls`, and tells `on_landing` each square landed on.
    #[inline]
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
        // The pieces that this turn has captured, in case it is undone. Only two throws can be.
        let mut captured: [(u32, u32, u32); 2] = Default::default();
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
                        captured[repeats.min(1) as usize] = self.capture(pieces, mover, rest);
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
                            captured.into_iter().for_each(|capture| release(pieces, capture));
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

    /// Sends the others on `square` home. Gives that square, who they were, and who owed a turn, as
    /// bits by seat.
    #[inline]
    fn capture(&self, pieces: &mut [Piece], mover: usize, square: u32) -> (u32, u32, u32) {
        let (mut victims, mut owing) = (0, 0);
        for (seat, piece) in pieces.iter_mut().enumerate() {
            if piece.square == square && seat != mover {
                victims |= 1 << seat;
                owing |= u32::from(piece.misses_turn) << seat;
                *piece = Piece::on(self.home);
            }
        }
        (square, victims, owing)
    }

    /// How often each jump is taken, by source, given how often each square is landed on.
    pub(super) fn jump_uses(&self, landings: &[f64]) -> Vec<f64> {
        let game = self.game.game();
        let jumps = game.board().jumps();
        let mut uses = vec![0.0; jumps.len()];
        let place = |square| jumps.binary_search_by_key(&square, |jump| jump.source).ok();
        for (first, jump) in jumps.iter().enumerate() {
            let onward =
                |&index: &usize| place(jumps[index].target).filter(|_| game.rules().chain_jumps);
            std::iter::successors(Some(first), onward)
                .for_each(|index| uses[index] += landings[jump.source as usize]);
        }
        uses
    }
}

fn release(pieces: &mut [Piece], (square, victims, owing): (u32, u32, u32)) {
    for (seat, piece) in pieces.iter_mut().enumerate().filter(|(seat, _)| victims >> seat & 1 == 1)
    {
        *piece = Piece { square, misses_turn: owing >> seat & 1 == 1 };
    }
}
