//! A match as a Markov chain, whose steps are turns.
//!
//! In a *lone* chain a state is one piece, which is enough where players do not interact. In a *joint*
//! chain it is all the pieces, the mover first.
//!
//! With `third_repeat` a turn has at most three throws, and each way that it can go is one outcome.
//! Otherwise it has no limit, so an outcome is one throw, and may leave the same player to move.

use super::rulebook::{Rulebook, TurnEnd};
use super::{Match, Piece};
use crate::solver::pace::Pace;
use crate::solver::snakes::turn::{ExtraThrows, FIRST, NOWHERE, Turn, WON};

/// The largest joint chain that is solved exactly. These allow two players on 200 squares with any
/// dice and any number of squares that cost a turn. Raising them costs memory: see `Match::demand`.
const MOST_JOINT_STATES: u64 = 170_000;
const MOST_JOINT_EDGES: u64 = 16_000_000;
const MOST_KEYS: u64 = 2_000_000;
/// The steps that playing one outcome by the rulebook takes.
const OUTCOME_STEPS: usize = 30;

/// The states that can be reached, numbered from [`FIRST`] as they are found.
pub(super) struct Chain {
    /// The pieces in a state.
    pub seats: usize,
    /// Those of each state in turn, from `FIRST`.
    pieces: Vec<Piece>,
    outcomes: Vec<Outcome>,
    pub turn: Turn,
    /// The state of each player, or the one of them all.
    pub starts: Vec<usize>,
    pub can_win: Vec<bool>,
    /// Whether a state can lead to one that cannot win.
    pub can_be_trapped: Vec<bool>,
    /// Whether any state cannot win.
    pub has_traps: bool,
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
        let starts = starts.chunks(seats).map(|start| states.number(start) as usize).collect();

        let mut next = Vec::new();
        let mut extra_throws = vec![None; FIRST];
        let mut position = vec![Piece::default(); seats];
        let mut first_piece = 0;
        while first_piece < states.pieces.len() {
            let mut extra_throw = None;
            for outcome in &outcomes {
                position.copy_from_slice(&states.pieces[first_piece..][..seats]);
                next.push(match outcome.play(rulebook, &mut position, |_| {}) {
                    TurnEnd::Won => WON as u32,
                    TurnEnd::Passed => {
                        // The mover goes last. Swaps are quicker than `rotate_left` on so few.
                        for seat in 1..seats {
                            position.swap(seat - 1, seat);
                        }
                        states.number(&position)
                    }
                    TurnEnd::Paused => {
                        extra_throw = Some(states.number(&position));
                        NOWHERE as u32
                    }
                });
            }
            extra_throws.push(extra_throw);
            first_piece += seats;
            pace.spend(OUTCOME_STEPS * outcomes.len()).await;
        }

        let chances = outcomes.iter().map(|outcome| outcome.chance).collect();
        let turn = Turn::new(chances, next, ExtraThrows::new(again_chance, extra_throws));
        let predecessors = Predecessors::new(&turn, pace).await;
        let can_win = predecessors.leading_to(vec![WON], pace).await;
        let traps: Vec<_> = (FIRST..turn.states()).filter(|&state| !can_win[state]).collect();
        let has_traps = !traps.is_empty();
        let can_be_trapped = predecessors.leading_to(traps, pace).await;
        let pieces = states.pieces;
        Self { seats, pieces, outcomes, turn, starts, can_win, can_be_trapped, has_traps }
    }

    /// The number of states, those before [`FIRST`] included.
    pub(super) fn len(&self) -> usize {
        self.turn.states()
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
    pub(super) fn trap_squares(&self) -> Vec<u32> {
        let mut squares: Vec<_> = (FIRST..self.len())
            .filter(|&state| !self.can_win[state])
            .map(|state| self.pieces[state - FIRST].square)
            .collect();
        squares.sort_unstable();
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
    #[inline]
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

/// Gives each position a number when it is first seen.
struct States {
    /// A position's key has a digit in this base for each piece: twice its square, plus 1 if it owes
    /// a turn.
    base: usize,
    /// The number of each key, or 0 if it has none yet.
    numbers: Vec<u32>,
    count: u32,
    pieces: Vec<Piece>,
}

impl States {
    fn new(game: &Match, seats: usize) -> Self {
        let base = 2 * standing_squares(game) as usize;
        let numbers = vec![0; base.pow(seats as u32)];
        Self { base, numbers, count: FIRST as u32, pieces: Vec::new() }
    }

    #[inline]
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

/// The chain's edges reversed, in compressed sparse rows.
struct Predecessors {
    /// The states that lead to `state` are `sources[starts[state]..starts[state + 1]]`.
    starts: Vec<u32>,
    sources: Vec<u32>,
}

impl Predecessors {
    /// A counting sort of the edges, by where they lead.
    async fn new(turn: &Turn, pace: &mut Pace) -> Self {
        let steps = 3 * turn.chances().len();
        let mut starts = vec![0u32; turn.states() + 1];
        for from in FIRST..turn.states() {
            turn.successors(from).for_each(|to| starts[to] += 1);
            pace.spend(steps).await;
        }
        for state in 1..starts.len() {
            starts[state] += starts[state - 1];
        }
        // Each entry is now the end of its row. Filling the row from there leaves it at the start.
        let mut sources = vec![0; starts[turn.states()] as usize];
        for from in FIRST..turn.states() {
            turn.successors(from).for_each(|to| {
                starts[to] -= 1;
                sources[starts[to] as usize] = from as u32;
            });
            pace.spend(steps).await;
        }
        Self { starts, sources }
    }

    /// For each state, whether it is one of `goals` or can lead to one.
    async fn leading_to(&self, goals: Vec<usize>, pace: &mut Pace) -> Vec<bool> {
        let mut leads = vec![false; self.starts.len() - 1];
        for &goal in &goals {
            leads[goal] = true;
        }
        let mut pending = goals;
        while let Some(to) = pending.pop() {
            let row = &self.sources[self.starts[to] as usize..self.starts[to + 1] as usize];
            for &from in row {
                if !leads[from as usize] {
                    leads[from as usize] = true;
                    pending.push(from as usize);
                }
            }
            pace.spend(2 * row.len()).await;
        }
        leads
    }
}
