//! Breadth-first search over every square, for any dice.

use std::collections::HashMap;

use super::bits::{Bits, ones};
use super::{Game, Move};
use crate::solver::pace::{Demand, Pace};

/// The steps that throwing from one square takes.
const STEPS_PER_SQUARE: usize = 12;

/// A search that stands on one level: the squares first reached in exactly `throws` throws.
///
/// A level is kept as words of 64 squares, so memory is under a byte a square however wide it gets.
#[derive(Debug)]
pub(crate) struct Levels<'a> {
    game: &'a Game,
    throws: u32,
    /// The level: the index and bits of each word that is not empty, ascending.
    level: Vec<(u32, u64)>,
    /// The next level, and the indexes of its words in the order found.
    next: Bits,
    next_words: Vec<u32>,
    sources: Bits,
    /// The squares landed on so far. A second landing can lead nowhere new.
    landed: Bits,
    /// The squares of all the levels so far.
    rested: Bits,
    trail: Option<Trail>,
}

/// How each square was first reached.
#[derive(Debug)]
struct Trail {
    /// For each square, how far ahead of the thrower it was first landed on: negative after a bounce.
    distance: Vec<i8>,
    /// For each square first reached by a jump, that jump's source.
    sources: HashMap<u32, u32>,
}

impl<'a> Levels<'a> {
    /// A search that stands on level 0, the start.
    pub(crate) fn new(game: &'a Game) -> Self {
        let end = game.board().squares();
        let start = game.board().start();
        let [mut sources, mut rested, landed, next] = std::array::from_fn(|_| Bits::new(end));
        for jump in game.jumps().list() {
            sources.insert(jump.source);
        }
        rested.insert(start);
        let level = vec![(start / 64, 1 << (start % 64))];
        Self {
            game,
            throws: 0,
            level,
            next,
            next_words: Vec::new(),
            sources,
            landed,
            rested,
            trail: None,
        }
    }

    /// A search that can also tell its [moves](Self::into_moves), for a byte a square more.
    pub(super) fn with_trail(game: &'a Game) -> Self {
        let trail = Trail {
            distance: vec![0; game.board().squares() as usize + 1],
            sources: HashMap::new(),
        };
        Self { trail: Some(trail), ..Self::new(game) }
    }

    pub(crate) fn demand(game: &Game, with_trail: bool) -> Demand {
        let squares = u64::from(game.board().squares());
        let jumps = game.board().jumps().len() as u64;
        // A level is a few words near the start's progress, and a few more past each jump's target.
        let level_words = (squares / 64 + 1).min(8 * (jumps + 1));
        let trail = if with_trail { squares + 32 * jumps } else { 0 };
        Demand {
            steps: STEPS_PER_SQUARE as u64 * squares,
            bytes: squares / 2 + 40 * level_words + trail,
        }
    }

    pub(crate) fn throws(&self) -> u32 {
        self.throws
    }

    /// The level's squares, ascending.
    pub(crate) fn squares(&self) -> impl Iterator<Item = u32> {
        self.level.iter().flat_map(|&(word, bits)| ones(bits).map(move |bit| 64 * word + bit))
    }

    /// Whether this level or an earlier one holds the final square.
    pub(crate) fn has_won(&self) -> bool {
        self.rested.contains(self.game.board().squares())
    }

    /// Moves on to the next level, and says whether it holds anything.
    pub(crate) async fn advance(&mut self, pace: &mut Pace) -> bool {
        for index in 0..self.level.len() {
            let (word, bits) = self.level[index];
            for bit in ones(bits) {
                self.throw_from(64 * word + bit);
            }
            pace.spend(STEPS_PER_SQUARE * bits.count_ones() as usize + 20).await;
        }
        self.next_words.sort_unstable();
        self.level.clear();
        self.level.extend(
            self.next_words.drain(..).map(|word| (word, self.next.take_word(word as usize))),
        );
        self.throws += 1;
        !self.level.is_empty()
    }

    fn throw_from(&mut self, from: u32) {
        let game = self.game;
        let dice = &game.rules().dice;
        let end = game.board().squares();
        if from + dice.largest() <= end {
            // No throw overshoots, so the totals are a mask of the squares ahead.
            for (first, window) in
                [(from, dice.mask() as u64), (from + 64, (dice.mask() >> 64) as u64)]
            {
                if window != 0 {
                    for offset in ones(self.landed.insert_window(first, window)) {
                        self.first_landing(from, first + offset);
                    }
                }
            }
        } else if from != end {
            for landed in dice.totals().filter_map(|roll| game.land(from, roll)) {
                if self.landed.insert(landed) {
                    self.first_landing(from, landed);
                }
            }
        }
    }

    fn first_landing(&mut self, from: u32, landed: u32) {
        let square = if self.sources.contains(landed) { self.game.settle(landed) } else { landed };
        if !self.rested.insert(square) {
            return;
        }
        if self.next.words()[square as usize / 64] == 0 {
            self.next_words.push(square / 64);
        }
        self.next.insert(square);
        if let Some(trail) = &mut self.trail {
            // A throw moves at most 120 squares either way.
            trail.distance[landed as usize] = landed.wrapping_sub(from) as i8;
            if square != landed {
                trail.sources.insert(square, landed);
            }
        }
    }

    /// The first `most` moves of a shortest game, when standing on the level that wins.
    /// None without a trail.
    pub(super) async fn into_moves(self, most: usize, pace: &mut Pace) -> Vec<Move> {
        let Some(trail) = &self.trail else { return Vec::new() };
        let mut moves = vec![Move::default(); most.min(self.throws as usize)];
        // This set spares most squares the hashing. `next` is empty between levels, so it can serve.
        let mut jumped_to = self.next;
        for &square in trail.sources.keys() {
            jumped_to.insert(square);
        }
        let mut square = self.game.board().squares();
        for index in (0..self.throws as usize).rev() {
            let landed = if jumped_to.contains(square) { trail.sources[&square] } else { square };
            let from = landed.wrapping_add_signed(-i32::from(trail.distance[landed as usize]));
            if let Some(slot) = moves.get_mut(index) {
                let roll = self
                    .game
                    .rules()
                    .dice
                    .totals()
                    .find(|&roll| self.game.land(from, roll) == Some(landed));
                *slot = Move { roll: roll.expect("the trail records real throws"), landed, square };
            }
            square = from;
            pace.spend(STEPS_PER_SQUARE).await;
        }
        moves
    }
}
