//! A match as a Markov chain, whose steps are turns.
//!
//! A state is one piece where players do not interact, and else all of them, the mover first. With
//! `third_repeat` a turn has at most three throws, and each way that it can go is one outcome.
//! Otherwise it has no limit, so an outcome is one throw, and may leave the same player to move.

use super::rulebook::{Rulebook, TurnEnd};
use super::{Match, Piece};
use crate::solver::pace::Pace;

/// The largest joint chain that is solved exactly. These allow two players on 200 squares with any
/// dice and any number of squares that cost a turn.
const MOST_JOINT_STATES: u64 = 170_000;
const MOST_JOINT_EDGES: u64 = 16_000_000;
const MOST_KEYS: u64 = 2_000_000;
const NONE: u32 = u32::MAX;

/// So many roll-again totals, and then one more throw.
#[derive(Clone, Copy)]
struct Outcome {
    repeats: u32,
    last: u32,
}

/// States are numbered from 2 as they are found.
pub(super) struct Chain {
    /// The pieces in a state.
    pub seats: usize,
    pieces: Vec<Piece>,
    outcomes: Vec<Outcome>,
    pub chances: Vec<f64>,
    /// For each state, the state after each outcome.
    next: Vec<u32>,
    /// For each state, where its roll-again total leads if the turn goes on. `next` then has [`PAUSED`].
    pub extra_throws: Vec<Option<u32>>,
    pub again_chance: f64,
    /// The state of each player, or the one of them all.
    pub starts: Vec<usize>,
    pub can_win: Vec<bool>,
    /// Whether a state can lead to one that cannot win.
    pub can_be_trapped: Vec<bool>,
}

/// Two states that hold no pieces.
pub(super) const WON: usize = 0;
pub(super) const PAUSED: usize = 1;
pub(super) const FIRST: usize = 2;

/// The most states of one piece.
pub(super) fn lone_states(game: &Match) -> u64 {
    let owing = game.house_rules().miss_turn_squares.len()
        + game.pieces().iter().filter(|piece| piece.misses_turn).count();
    u64::from(game.game().board().squares()) + owing as u64
}

pub(super) fn outcomes(game: &Match) -> u64 {
    game.game().rules().dice.totals().count() as u64
        * if game.house_rules().third_repeat.is_some() { 3 } else { 1 }
}

/// The keys and the most states of the joint chain, if there is to be one.
pub(super) fn joint_size(game: &Match) -> Option<(u64, u64)> {
    let players = Some(game.pieces().len() as u32).filter(|_| game.players_interact())?;
    let keys = (2 * u64::from(game.game().board().squares())).checked_pow(players)?;
    let states = lone_states(game).checked_pow(players)?;
    let fits = keys <= MOST_KEYS
        && states <= MOST_JOINT_STATES
        && states * outcomes(game) <= MOST_JOINT_EDGES;
    fits.then_some((keys, states))
}

impl Chain {
    /// The chain of one piece, from each of `pieces`. It holds home too, where a capture would lead.
    pub(super) async fn lone(rulebook: &Rulebook<'_>, pieces: &[Piece], pace: &mut Pace) -> Self {
        let board = rulebook.game.game().board();
        let home = Some(Piece::on(board.start())).filter(|_| rulebook.game.players_interact());
        let starts: Vec<_> = pieces
            .iter()
            .copied()
            .chain(home)
            .filter(|piece| piece.square < board.squares())
            .collect();
        Self::explore(rulebook, &starts, 1, pace).await
    }

    /// The chain of all the pieces together, unless it is too large.
    pub(super) async fn joint(
        rulebook: &Rulebook<'_>,
        pieces: &[Piece],
        pace: &mut Pace,
    ) -> Option<Self> {
        joint_size(rulebook.game)?;
        Some(Self::explore(rulebook, pieces, pieces.len(), pace).await)
    }

    async fn explore(
        rulebook: &Rulebook<'_>,
        starts: &[Piece],
        seats: usize,
        pace: &mut Pace,
    ) -> Self {
        let radix = 2 * rulebook.game.game().board().squares() as usize;
        let mut chain = Self::empty(rulebook.game, seats);
        let mut numbers = vec![NONE; radix.pow(seats as u32)];
        let mut number = |position: &[Piece], known: &mut Vec<Piece>| {
            let key = position.iter().fold(0, |key, piece| {
                key * radix + 2 * piece.square as usize + usize::from(piece.misses_turn)
            });
            if numbers[key] == NONE {
                numbers[key] = (known.len() / seats) as u32;
                known.extend(position);
            }
            numbers[key]
        };
        chain.starts =
            starts.chunks(seats).map(|start| number(start, &mut chain.pieces) as usize).collect();

        let (mut state, mut position) = (FIRST, vec![Piece::default(); seats]);
        while state * seats < chain.pieces.len() {
            chain.extra_throws.push(None);
            for outcome in 0..chain.outcomes.len() {
                let next = match chain.play(rulebook, state, outcome, &mut position, |_| {}) {
                    TurnEnd::Won => WON as u32,
                    TurnEnd::Passed => {
                        position.rotate_left(1);
                        number(&position, &mut chain.pieces)
                    }
                    TurnEnd::Paused => {
                        chain.extra_throws[state] = Some(number(&position, &mut chain.pieces));
                        PAUSED as u32
                    }
                };
                chain.next.push(next);
            }
            state += 1;
            pace.spend(30 * chain.outcomes.len()).await;
        }
        chain.classify();
        chain
    }

    fn empty(game: &Match, seats: usize) -> Self {
        let rules = game.game().rules();
        let throws: Vec<_> = rules.dice.totals().zip(rules.dice.chances()).collect();
        let again_chance = throws
            .iter()
            .find(|throw| Some(throw.0) == rules.roll_again_on)
            .map_or(0.0, |throw| throw.1);
        let most_repeats = if game.house_rules().third_repeat.is_some() { 2 } else { 0 };
        let ways = (0..=most_repeats).flat_map(|repeats| {
            let ending = throws.iter().filter(move |throw| {
                repeats == most_repeats || Some(throw.0) != rules.roll_again_on
            });
            ending.map(move |&(last, chance)| {
                (Outcome { repeats, last }, again_chance.powi(repeats as i32) * chance)
            })
        });
        let (outcomes, chances): (Vec<_>, _) = ways.unzip();
        Self {
            seats,
            pieces: vec![Piece::default(); FIRST * seats],
            next: vec![PAUSED as u32; FIRST * outcomes.len()],
            extra_throws: vec![None; FIRST],
            outcomes,
            chances,
            again_chance,
            starts: Vec::new(),
            can_win: Vec::new(),
            can_be_trapped: Vec::new(),
        }
    }

    /// Plays one outcome from a state, and leaves the pieces in `position`.
    #[inline]
    fn play(
        &self,
        rulebook: &Rulebook<'_>,
        state: usize,
        outcome: usize,
        position: &mut [Piece],
        on_landing: impl FnMut(u32),
    ) -> TurnEnd {
        position.copy_from_slice(&self.pieces[state * self.seats..][..self.seats]);
        let Outcome { repeats, last } = self.outcomes[outcome];
        let again = rulebook.game.game().rules().roll_again_on.unwrap_or(0);
        let mut rolls = (0..=repeats).map(|throw| if throw < repeats { again } else { last });
        rulebook.turn(position, 0, || rolls.next(), on_landing)
    }

    /// Searches backwards from the win, and then from the states that this did not reach.
    fn classify(&mut self) {
        let successors = |state| {
            self.next(state).iter().copied().chain(self.extra_throws[state]).map(|to| to as usize)
        };
        let mut ends = vec![0u32; self.len() + 1];
        (FIRST..self.len()).flat_map(successors).for_each(|to| ends[to] += 1);
        for state in 1..ends.len() {
            ends[state] += ends[state - 1];
        }
        // Filling each state's stretch from its end leaves `ends` at the starts.
        let mut sources = vec![0; ends[self.len()] as usize];
        for from in FIRST..self.len() {
            for to in successors(from) {
                ends[to] -= 1;
                sources[ends[to] as usize] = from as u32;
            }
        }
        let leading_to = |mut pending: Vec<usize>| {
            let mut leads = vec![false; self.len()];
            pending.iter().for_each(|&state| leads[state] = true);
            while let Some(to) = pending.pop() {
                let before = sources[ends[to] as usize..ends[to + 1] as usize]
                    .iter()
                    .map(|&from| from as usize);
                pending.extend(before.filter(|&from| !std::mem::replace(&mut leads[from], true)));
            }
            leads
        };
        let can_win = leading_to(vec![WON]);
        let can_be_trapped =
            leading_to((FIRST..self.len()).filter(|&state| !can_win[state]).collect());
        (self.can_win, self.can_be_trapped) = (can_win, can_be_trapped);
    }

    pub(super) fn len(&self) -> usize {
        self.extra_throws.len()
    }

    pub(super) fn next(&self, state: usize) -> &[u32] {
        &self.next[state * self.chances.len()..][..self.chances.len()]
    }

    /// How often each square is landed on, given how often each state is played from.
    pub(super) fn landings(
        &self,
        rulebook: &Rulebook<'_>,
        plays: impl Fn(usize) -> f64,
    ) -> Vec<f64> {
        let mut landings = vec![0.0; rulebook.game.game().board().squares() as usize + 1];
        let mut position = vec![Piece::default(); self.seats];
        for state in FIRST..self.len() {
            for (outcome, chance) in self.chances.iter().enumerate() {
                let weight = plays(state) * chance;
                self.play(rulebook, state, outcome, &mut position, |square| {
                    landings[square as usize] += weight
                });
            }
        }
        landings
    }

    /// In a lone chain, the squares that a piece can reach and never finish from, ascending.
    pub(super) fn trap_squares(&self) -> Vec<u32> {
        let mut squares: Vec<_> = (FIRST..self.len())
            .filter(|&state| !self.can_win[state])
            .map(|state| self.pieces[state].square)
            .collect();
        squares.sort_unstable();
        squares.dedup();
        squares
    }
}
