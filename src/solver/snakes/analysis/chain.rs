//! A game as a Markov chain over the squares where a piece can come to rest.

use crate::solver::pace::Pace;
use crate::solver::snakes::Game;
use crate::solver::snakes::turn::{ExtraThrows, FIRST, NOWHERE, Turn, WON};

/// The states are the reachable squares from which the game can still be won, numbered in
/// ascending order. Two absorbing states follow them: won, and then trapped.
#[derive(Debug)]
pub(super) struct Chain {
    /// The square of each state.
    pub squares: Vec<u32>,
    /// The reachable squares from which the game cannot be won, ascending.
    pub traps: Vec<u32>,
    pub start: usize,
    /// The chance of each total.
    pub chances: Vec<f64>,
    /// Which total earns another throw.
    pub again: Option<usize>,
    /// For each state, the state after each total.
    successors: Vec<u32>,
}

impl Chain {
    pub(super) async fn new(game: &Game, pace: &mut Pace) -> Self {
        const NO_EDGE: u32 = u32::MAX;
        let start = game.board().start() as usize;
        let end = game.board().squares() as usize;
        let totals: Vec<u32> = game.rules().dice.totals().collect();
        let width = totals.len();

        // Search forwards from the start. An edge is one total thrown from one square. The edges into
        // each square form a linked list, from its `latest_edge` through each `earlier_edge`.
        let mut targets = vec![0; end * width];
        let mut earlier_edge = vec![NO_EDGE; end * width];
        let mut latest_edge = vec![NO_EDGE; end + 1];
        let mut reached = vec![false; end + 1];
        reached[start] = true;
        let mut pending = vec![start];
        while let Some(from) = pending.pop() {
            if from == end {
                continue;
            }
            for (edge, &roll) in (from * width..).zip(&totals) {
                targets[edge] = game.throw(from as u32, roll);
                let to = targets[edge] as usize;
                earlier_edge[edge] = std::mem::replace(&mut latest_edge[to], edge as u32);
                if !std::mem::replace(&mut reached[to], true) {
                    pending.push(to);
                }
            }
            pace.spend(8 * width).await;
        }

        // Search backwards from the final square, along those lists.
        let mut winnable = vec![false; end + 1];
        pending.push(end);
        while let Some(to) = pending.pop() {
            let mut edge = latest_edge[to];
            while edge != NO_EDGE {
                let from = (edge / width as u32) as usize;
                if !std::mem::replace(&mut winnable[from], true) {
                    pending.push(from);
                }
                edge = earlier_edge[edge as usize];
            }
            pace.spend(4 * width).await;
        }

        let (squares, traps): (Vec<u32>, Vec<u32>) = (0..end as u32)
            .filter(|&square| reached[square as usize])
            .partition(|&square| winnable[square as usize]);
        let trapped = squares.len() as u32 + 1;
        let mut states = vec![trapped; end + 1];
        for (state, &square) in (0..).zip(squares.iter().chain(&[end as u32])) {
            states[square as usize] = state;
        }
        let mut successors = Vec::with_capacity(squares.len() * width);
        for &square in &squares {
            successors.extend(
                targets[square as usize * width..][..width].iter().map(|&to| states[to as usize]),
            );
        }
        Self {
            start: states[start] as usize,
            chances: game.rules().dice.chances(),
            again: totals.iter().position(|&total| Some(total) == game.rules().roll_again_on),
            squares,
            traps,
            successors,
        }
    }

    /// The number of states that are not absorbing.
    pub(super) fn len(&self) -> usize {
        self.squares.len()
    }

    pub(super) fn won(&self) -> usize {
        self.len()
    }

    pub(super) fn edges(&self) -> usize {
        self.successors.len()
    }

    /// A value for every state, the absorbing ones included.
    pub(super) fn filled<T: Clone>(&self, value: T) -> Vec<T> {
        vec![value; self.len() + 2]
    }

    /// The state after each total.
    pub(super) fn successors(&self, state: usize) -> &[u32] {
        &self.successors[state * self.chances.len()..][..self.chances.len()]
    }

    /// Each throw from a state: where it leads, and its chance.
    pub(super) fn throws(&self, state: usize) -> impl Iterator<Item = (usize, f64)> {
        self.successors(state).iter().map(|&to| to as usize).zip(self.chances.iter().copied())
    }

    /// Whether the total at this index, leading to `to`, is followed by a throw in the same turn.
    pub(super) fn rolls_again(&self, total: usize, to: usize) -> bool {
        self.again == Some(total) && to != self.won()
    }

    /// The chain as a step of one whole turn.
    pub(super) async fn turn(&self, pace: &mut Pace) -> Turn {
        let mut next = Vec::with_capacity(self.edges());
        let mut extra_throws = vec![None; FIRST + self.len()];
        for state in 0..self.len() {
            for (total, (to, _)) in self.throws(state).enumerate() {
                let mut to = self.state_in_turn(to);
                if self.again == Some(total) && to >= FIRST {
                    extra_throws[FIRST + state] = Some(to as u32);
                    to = NOWHERE;
                }
                next.push(to as u32);
            }
            pace.spend(2 * self.chances.len()).await;
        }
        let again_chance = self.again.map_or(0.0, |total| self.chances[total]);
        Turn::new(self.chances.clone(), next, ExtraThrows::new(again_chance, extra_throws))
    }

    /// A state's number in [`turn`](Self::turn). A trapped piece is not followed there.
    pub(super) fn state_in_turn(&self, state: usize) -> usize {
        if state < self.len() {
            FIRST + state
        } else if state == self.won() {
            WON
        } else {
            NOWHERE
        }
    }

    /// The mean of `values` one throw after `state`, for several lanes of values at once.
    #[inline]
    pub(super) fn mean_after<const LANES: usize>(
        &self,
        state: usize,
        chances: &[f64],
        values: &[[f64; LANES]],
    ) -> [f64; LANES] {
        let mut mean = [0.0; LANES];
        for (&to, chance) in self.successors(state).iter().zip(chances) {
            for (sum, value) in mean.iter_mut().zip(&values[to as usize]) {
                *sum += chance * value;
            }
        }
        mean
    }
}
