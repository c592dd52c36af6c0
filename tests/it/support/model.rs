//! Snakes and ladders as the protos describe it, written for plainness and sharing no code with
//! the solver.

use std::collections::{BTreeMap, HashMap};

use eggladder::v1::{Board, Dice, Jump, Move, Overshoot, Rules};
use proptest::prelude::*;

#[derive(Clone, Debug)]
pub struct Model {
    pub board: Board,
    pub rules: Rules,
    jumps: HashMap<i32, i32>,
    /// The number of ways to throw each total.
    pub ways: BTreeMap<i32, u64>,
}

impl Model {
    pub fn new(board: Board, rules: Rules) -> Self {
        let Dice { count, sides, mut faces } = rules.dice.clone().unwrap_or_default();
        if faces.is_empty() {
            faces.extend(1..=if sides == 0 { 6 } else { sides });
        }
        let mut totals = vec![0];
        for _ in 0..count.max(1) {
            totals = totals
                .iter()
                .flat_map(|total| faces.iter().map(move |face| total + face))
                .collect();
        }
        let mut ways = BTreeMap::new();
        for total in totals {
            *ways.entry(total).or_default() += 1;
        }
        let jumps = board
            .jumps
            .iter()
            .filter(|jump| jump.source != jump.target)
            .map(|jump| (jump.source, jump.target))
            .collect();
        Self { board, rules, jumps, ways }
    }

    fn is_legal(&self) -> bool {
        let ends = |source: &i32| {
            std::iter::successors(Some(source), |at| self.jumps.get(*at))
                .nth(self.jumps.len() + 1)
                .is_none()
        };
        let again = self.rules.roll_again_on;
        (!self.rules.chain_jumps || self.jumps.keys().all(ends))
            && (again == 0 || (self.ways.contains_key(&again) && self.ways.len() > 1))
    }

    pub fn play(&self, from: i32, roll: i32) -> Move {
        let (end, reach) = (i64::from(self.board.squares), i64::from(from) + i64::from(roll));
        let landed = match self.rules.overshoot() {
            _ if reach <= end => reach,
            Overshoot::Win => end,
            Overshoot::Bounce => (2 * end - reach).max(0),
            _ => return Move { roll, landed: Some(from), square: Some(from) },
        } as i32;
        let mut square = landed;
        while let Some(&target) = self.jumps.get(&square) {
            square = target;
            if !self.rules.chain_jumps {
                break;
            }
        }
        Move { roll, landed: Some(landed), square: Some(square) }
    }

    /// The fewest throws from `start` to each square that can be reached, by Dijkstra's algorithm.
    pub fn distances_from(&self, start: i32) -> BTreeMap<i32, i32> {
        let throws = |&from: &i32| {
            let rolls = self.ways.keys().filter(move |_| from != self.board.squares);
            rolls.map(move |&roll| (self.play(from, roll).square(), 1))
        };
        let reached = pathfinding::prelude::dijkstra_all(&start, throws);
        reached
            .into_iter()
            .map(|(square, (_, throws))| (square, throws))
            .chain([(start, 0)])
            .collect()
    }

    /// Checks that each move is legal, and gives the square where they end.
    pub fn replay(&self, moves: &[Move]) -> i32 {
        moves.iter().fold(self.board.start, |from, step| {
            assert!(
                from != self.board.squares && self.ways.contains_key(&step.roll),
                "{step:?} in {self:?}"
            );
            assert_eq!(*step, self.play(from, step.roll), "from {from} in {self:?}");
            step.square()
        })
    }
}

fn dice() -> impl Strategy<Value = Dice> {
    let plain = |count, sides| Dice { count, sides, faces: Vec::new() };
    let faces = |count, faces| Dice { count, sides: 0, faces };
    prop_oneof![
        4 => (0..8).prop_map(move |sides| plain(0, sides)),
        1 => (1..=120).prop_map(move |sides| plain(1, sides)),
        2 => (2..4, 1..7).prop_map(move |(count, sides)| plain(count, sides)),
        3 => (0..3, prop::collection::vec(1..9, 1..5)).prop_map(move |(count, list)| faces(count, list)),
        1 => prop::collection::vec(1..=120, 1..6).prop_map(move |list| faces(1, list)),
    ]
}

/// Legal games under every rule, with repeated jumps and jumps to their own square.
pub fn games(max_squares: i32, max_jumps: usize) -> impl Strategy<Value = Model> {
    let board = (1..=max_squares).prop_flat_map(move |squares| {
        let jumps =
            prop::collection::vec((1..=squares, 0..=squares), 0..=max_jumps.min(squares as usize));
        (jumps, prop_oneof![3 => 0..=1, 1 => 0..=squares]).prop_map(move |(pairs, start)| {
            let targets: HashMap<_, _> = pairs.iter().copied().collect();
            let jumps = pairs
                .iter()
                .filter(|pair| pair.0 < squares)
                .map(|&(source, _)| Jump { source, target: targets[&source] });
            Board { squares, jumps: jumps.collect(), start, preset: 0 }
        })
    });
    let rules = (dice(), 0..4, any::<bool>(), prop_oneof![Just(0), 1..7, 1..7]).prop_map(
        |(dice, overshoot, chain_jumps, roll_again_on)| Rules {
            dice: Some(dice),
            overshoot,
            chain_jumps,
            roll_again_on,
        },
    );
    (board, rules)
        .prop_map(|(board, rules)| Model::new(board, rules))
        .prop_filter("legal", Model::is_legal)
}
