//! The Markov chain behind every analysis, whose steps are turns.
//!
//! In a *lone* chain a state is one piece, which is enough where players do not interact. In a *joint*
//! chain it is all the pieces, the mover first.
//!
//! With `third_repeat` a turn has at most three throws, and each way that it can go is one outcome.
//! Otherwise it has no limit, so an outcome is one throw, and may leave the same player to move.

use std::ops::Range;

use super::rulebook::{Rulebook, TurnEnd};
use super::{Match, Piece};
use crate::solver::pace::Pace;
use crate::solver::snakes::Game;
use crate::solver::snakes::turn::{FIRST, NOWHERE, Turn, WON};

/// The largest joint chain that is solved exactly. These allow two players on 200 squares with any
/// dice and any number of squares that cost a turn. Raising them costs memory: see `Match::demand`.
const MOST_JOINT_STATES: u64 = 170_000;
const MOST_JOINT_EDGES: u64 = 16_000_000;
const MOST_KEYS: u64 = 2_000_000;
/// The steps that playing one outcome by the rulebook takes.
const OUTCOME_STEPS: usize = 30;

/// The states that can be reached. From [`FIRST`] come the `live` ones and then the traps, each by
/// ascending square.
pub(in crate::solver::snakes) struct Chain {
    /// The pieces in a state.
    pub seats: usize,
    /// Those of each state in turn, from `FIRST`.
    pieces: Vec<Piece>,
    outcomes: Vec<Outcome>,
    pub turn: Turn,
    /// The state of each player, or the one of them all.
    pub starts: Vec<usize>,
    /// The states from which the game can still be won.
    pub live: Range<usize>,
}

/// How large a joint chain may be.
pub(super) struct JointSize {
    /// The entries of the table that finds a state from its pieces.
    pub keys: u64,
    pub states: u64,
}

/// The squares that a piece can stand on: those before the final one, and that too if it is home.
fn standing_squares(game: &Match) -> u64 {
    u64::from(game.game().board().squares()) + u64::from(game.home_is_final())
}

/// The most states of one piece.
pub(super) fn lone_states(game: &Match) -> u64 {
    let owing = game.house_rules().miss_turn_squares.len()
        + game.pieces().iter().filter(|piece| piece.misses_turn).count();
    standing_squares(game) + owing as u64
}

/// The most outcomes of one step.
pub(super) fn outcomes(game: &Match) -> u64 {
    let totals = game.game().rules().dice.totals().count() as u64;
    if game.house_rules().third_repeat.is_some() { 3 * totals } else { totals }
}

/// `None` if the players do not interact, or if their chain may be too large.
pub(super) fn joint_size(game: &Match) -> Option<JointSize> {
    if !game.players_interact() {
        return None;
    }
    let players = game.pieces().len() as u32;
    let keys = (2 * standing_squares(game)).checked_pow(players)?;
    let states = lone_states(game).checked_pow(players)?;
    if keys > MOST_KEYS || states > MOST_JOINT_STATES || states * outcomes(game) > MOST_JOINT_EDGES
    {
        return None;
    }
    Some(JointSize { keys, states })
}

impl Chain {
    /// The chain of a lone player with no house rules. Its outcomes are the totals of a throw.
    pub(in crate::solver::snakes) async fn of_game(game: &Game, pace: &mut Pace) -> Self {
        let mut chain = Self::lone(&Rulebook::new(&Match::alone(game.clone())), pace).await;
        chain.starts.resize(1, WON);
        chain
    }

    /// The chain of one piece, from where each player stands. With captures, home is one more start.
    pub(super) async fn lone(rulebook: &Rulebook<'_>, pace: &mut Pace) -> Self {
        let game = rulebook.game;
        let mut starts = game.pieces().to_vec();
        if game.is_already_won() {
            starts.clear();
        } else if game.players_interact() {
            starts.push(Piece::on(game.game().board().start()));
        }
        Self::explore(rulebook, &starts, 1, pace).await
    }

    /// The chain of all the pieces together, unless it is too large.
    pub(super) async fn joint(rulebook: &Rulebook<'_>, pace: &mut Pace) -> Option<Self> {
        joint_size(rulebook.game)?;
        let pieces = rulebook.game.pieces();
        Some(Self::explore(rulebook, pieces, pieces.len(), pace).await)
    }

    /// Plays every outcome from every state, breadth first from the `starts`.
    async fn explore(
        rulebook: &Rulebook<'_>,
        starts: &[Piece],
        seats: usize,
        pace: &mut Pace,
    ) -> Self {
        let (outcomes, again_chance) = Outcome::all(rulebook.game);
        let mut states = States::new(rulebook.game, seats);
        let starts: Vec<_> = starts.chunks(seats).map(|start| states.number(start)).collect();
        let mut position = vec![Piece::default(); seats];
        while states.extra_throws.len() < states.count as usize {
            // With the one seat known to the compiler, it drops the loops over them.
            match seats {
                1 => states.play_next(rulebook, &outcomes, &mut [Piece::default()]),
                _ => states.play_next(rulebook, &outcomes, &mut position),
            }
            pace.spend(OUTCOME_STEPS * outcomes.len()).await;
        }

        let chances = outcomes.iter().map(|outcome| outcome.chance).collect();
        let mut turn = Turn::new(chances, states.next, again_chance, states.extra_throws);
        let found = states.numbers.into_iter().filter(|&state| state != 0);
        let mut order: Vec<_> = found.map(|state| state as usize).collect();
        let open = order.iter().rev().copied().collect();
        let can_win = turn.leading_to(WON..WON + 1, open, pace).await;
        let traps: Vec<_> = order.extract_if(.., |state| !can_win[*state]).collect();
        let live = FIRST..FIRST + order.len();
        order.extend(traps);
        let numbers = turn.renumber(&order, pace).await;
        let starts = starts.into_iter().map(|start| numbers[start as usize] as usize).collect();
        let pieces_of = |&state: &usize| &states.pieces[(state - FIRST) * seats..][..seats];
        let mut pieces = Vec::with_capacity(states.pieces.len());
        order.iter().flat_map(pieces_of).for_each(|&piece| pieces.push(piece));
        Self { seats, pieces, outcomes, turn, starts, live }
    }

    /// The number of states, those before [`FIRST`] included.
    pub(in crate::solver::snakes) fn len(&self) -> usize {
        self.turn.states()
    }

    /// The states from which the game cannot be won.
    pub(in crate::solver::snakes) fn traps(&self) -> Range<usize> {
        self.live.end..self.len()
    }

    /// In a lone chain, the square of a state.
    pub(in crate::solver::snakes) fn square(&self, state: usize) -> u32 {
        self.pieces[state - FIRST].square
    }

    /// How often each square is landed on, given how often each state is played from.
    pub(super) async fn landings(
        &self,
        rulebook: &Rulebook<'_>,
        plays: impl Fn(usize) -> f64,
        pace: &mut Pace,
    ) -> Vec<f64> {
        let mut landings = vec![0.0; rulebook.game.game().board().squares() as usize + 1];
        let mut position = vec![Piece::default(); self.seats];
        for (state, pieces) in (FIRST..).zip(self.pieces.chunks(self.seats)) {
            for outcome in &self.outcomes {
                let times = plays(state) * outcome.chance;
                position.copy_from_slice(pieces);
                outcome.play(rulebook, &mut position, |square| landings[square as usize] += times);
            }
            pace.spend(OUTCOME_STEPS * self.outcomes.len()).await;
        }
        landings
    }

    /// In a lone chain, the squares that a piece can reach and never finish from, ascending.
    pub(in crate::solver::snakes) fn trap_squares(&self) -> Vec<u32> {
        let mut squares: Vec<_> = self.traps().map(|state| self.square(state)).collect();
        squares.dedup();
        squares
    }
}

/// So many roll-again totals, and then one more throw.
struct Outcome {
    repeats: u32,
    last: u32,
    chance: f64,
}

impl Outcome {
    /// Every outcome of a step, and the chance of the roll-again total.
    fn all(game: &Match) -> (Vec<Self>, f64) {
        let rules = game.game().rules();
        let throws: Vec<_> = rules.dice.totals().zip(rules.dice.chances()).collect();
        let rolls_again = |total| Some(total) == rules.roll_again_on;
        let again = throws.iter().find(|&&(total, _)| rolls_again(total));
        let again_chance = again.map_or(0.0, |&(_, chance)| chance);

        let most_repeats = if game.house_rules().third_repeat.is_some() { 2 } else { 0 };
        let mut outcomes = Vec::new();
        for repeats in 0..=most_repeats {
            for &(last, chance) in &throws {
                if repeats == most_repeats || !rolls_again(last) {
                    let chance = again_chance.powi(repeats as i32) * chance;
                    outcomes.push(Self { repeats, last, chance });
                }
            }
        }
        (outcomes, again_chance)
    }

    /// Moves the first of `pieces` by this outcome.
    #[inline(always)]
    fn play(
        &self,
        rulebook: &Rulebook<'_>,
        pieces: &mut [Piece],
        on_landing: impl FnMut(u32),
    ) -> TurnEnd {
        let again = rulebook.game.game().rules().roll_again_on.unwrap_or(0);
        let mut rolls =
            (0..self.repeats + 1).map(|throw| if throw < self.repeats { again } else { self.last });
        rulebook.turn(pieces, 0, || rolls.next(), on_landing)
    }
}

/// Gives each position a number when it is first seen, and notes where it leads.
struct States {
    /// A position's key has a digit in this base for each piece: twice its square, plus 1 if it owes
    /// a turn.
    base: usize,
    /// The number of each key, or 0 if it has none yet.
    numbers: Vec<u32>,
    count: u32,
    pieces: Vec<Piece>,
    /// These two are as in [`Turn`], for the states that have been played from.
    next: Vec<u32>,
    extra_throws: Vec<Option<u32>>,
}

impl States {
    fn new(game: &Match, seats: usize) -> Self {
        let base = 2 * standing_squares(game) as usize;
        let numbers = vec![0; base.pow(seats as u32)];
        let most = lone_states(game).pow(seats as u32) as usize;
        Self {
            base,
            numbers,
            count: FIRST as u32,
            pieces: Vec::with_capacity(most * seats),
            next: Vec::with_capacity(most * outcomes(game) as usize),
            extra_throws: vec![None; FIRST],
        }
    }

    /// Plays every outcome from the first state that has not been played from.
    #[inline(always)]
    fn play_next(&mut self, rulebook: &Rulebook<'_>, outcomes: &[Outcome], position: &mut [Piece]) {
        let seats = position.len();
        let first_piece = (self.extra_throws.len() - FIRST) * seats;
        let mut extra_throw = None;
        for outcome in outcomes {
            position.copy_from_slice(&self.pieces[first_piece..][..seats]);
            let next = match outcome.play(rulebook, position, |_| {}) {
                TurnEnd::Won => WON as u32,
                TurnEnd::Passed => {
                    // The mover goes last. Swaps are quicker than `rotate_left` on so few.
                    for seat in 1..seats {
                        position.swap(seat - 1, seat);
                    }
                    self.number(position)
                }
                TurnEnd::Paused => {
                    extra_throw = Some(self.number(position));
                    NOWHERE as u32
                }
            };
            self.next.push(next);
        }
        self.extra_throws.push(extra_throw);
    }

    #[inline(always)]
    fn number(&mut self, position: &[Piece]) -> u32 {
        let mut key = 0;
        for piece in position {
            key = key * self.base + 2 * piece.square as usize + usize::from(piece.misses_turn);
        }
        if self.numbers[key] == 0 {
            self.numbers[key] = self.count;
            self.count += 1;
            self.pieces.extend(position);
        }
        self.numbers[key]
    }
}
