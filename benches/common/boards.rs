//! Seeded boards, and the ways to solve them. Each way starts from the list of jumps.

use std::collections::HashSet;

use eggladder::solver::snakes::{Board, Game, Jump, Rules};
use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};

/// The most moves that the server returns.
const MAX_MOVES: usize = 65_536;

pub struct Case {
    pub name: String,
    pub squares: u32,
    /// In no order.
    pub jumps: Vec<Jump>,
    pub with_moves: bool,
}

impl Case {
    pub fn preset() -> Self {
        let jumps = Board::chutes_and_ladders().jumps().to_vec();
        Self { name: "100 squares (the preset)".into(), squares: 100, jumps, with_moves: true }
    }

    /// Jumps from distinct random squares, to anywhere or to `within` squares either way.
    pub fn random(squares: u32, count: usize, within: Option<u32>) -> Self {
        let mut random = TestRng::deterministic_rng(RngAlgorithm::ChaCha);
        let mut sources = HashSet::new();
        let mut jumps = Vec::new();
        while jumps.len() < count {
            let source = 1 + random.next_u32() % (squares - 1);
            let reach = within.unwrap_or(squares);
            let low = source.saturating_sub(reach);
            let high = (source + reach).min(squares - 1);
            let target = low + random.next_u32() % (high - low + 1);
            if target != source && sources.insert(source) {
                jumps.push(Jump { source, target });
            }
        }
        let spread = within
            .map_or_else(|| "far".into(), |within| format!("within {}", short(within as usize)));
        let name = format!("{} squares, {} jumps {spread}", short(squares as usize), short(count));
        Self { name, squares, jumps, with_moves: true }
    }

    pub fn without_moves(self) -> Self {
        Self { name: self.name + ", no moves", with_moves: false, ..self }
    }

    /// The boards that the peers can solve too: each size, and ten times it.
    pub fn compared() -> Vec<Self> {
        vec![
            Self::preset(),
            Self::random(100, 19, None),
            Self::random(1_000, 190, None),
            Self::random(1_000_000, 100_000, None),
            Self::random(10_000_000, 1_000_000, None),
            Self::random(1_000_000, 100_000, Some(50)),
            Self::random(10_000_000, 1_000_000, Some(50)),
            Self::random(10_000_000, 1_000, Some(1_000)).without_moves(),
            Self::random(100_000_000, 10_000, Some(1_000)).without_moves(),
        ]
    }

    /// The same jumps on a thousand times the squares, and then ten times the jumps.
    pub fn scaled() -> Vec<Self> {
        let sizes = [(2_000_000, 1_000), (2_000_000_000, 1_000), (2_000_000_000, 10_000)];
        let case = |(squares, jumps)| Self::random(squares, jumps, Some(1_000));
        sizes.map(case).into_iter().chain(sizes.map(case).map(Self::without_moves)).collect()
    }

    pub fn game(&self, rules: Rules) -> Game {
        Game::new(Board::new(self.squares, &self.jumps).unwrap(), rules).unwrap()
    }

    pub fn ours(&self) -> Option<usize> {
        let shortest =
            self.game(Rules::default()).shortest(if self.with_moves { MAX_MOVES } else { 0 });
        Some(std::hint::black_box(shortest)?.throws as usize)
    }

    /// Where a piece that lands on each square comes to rest.
    fn destinations(&self) -> Vec<u32> {
        let mut destinations: Vec<u32> = (0..=self.squares).collect();
        for jump in &self.jumps {
            destinations[jump.source as usize] = jump.target;
        }
        destinations
    }

    pub fn by_pathfinding(&self) -> Option<usize> {
        let destinations = self.destinations();
        let throws = |&from: &u32| destinations[from as usize + 1..].iter().take(6).copied();
        Some(pathfinding::prelude::bfs(&0, throws, |&square| square == self.squares)?.len() - 1)
    }

    /// An array and a queue. The array holds parents if the moves are wanted, and else distances.
    pub fn by_plain_bfs(&self) -> Option<usize> {
        const UNSEEN: u32 = u32::MAX;
        let destinations = self.destinations();
        let end = self.squares as usize;
        let mut marks = vec![UNSEEN; end + 1];
        let mut queue = std::collections::VecDeque::with_capacity(64);
        marks[0] = 0;
        queue.push_back(0);
        while marks[end] == UNSEEN {
            let from = queue.pop_front()?;
            let mark = if self.with_moves { from } else { marks[from as usize] + 1 };
            for &to in destinations[from as usize + 1..].iter().take(6) {
                if marks[to as usize] == UNSEEN {
                    marks[to as usize] = mark;
                    queue.push_back(to);
                }
            }
        }
        if !self.with_moves {
            return Some(marks[end] as usize);
        }
        let back = |&square: &u32| Some(marks[square as usize]).filter(|&parent| parent != 0);
        let mut path: Vec<u32> = std::iter::successors(Some(self.squares), back).collect();
        path.reverse();
        Some(std::hint::black_box(path).len())
    }
}

fn short(number: usize) -> String {
    let units = [(1_000_000_000, "G"), (1_000_000, "M"), (1_000, "k")];
    let (size, unit) =
        units.into_iter().find(|unit| number.is_multiple_of(unit.0)).unwrap_or((1, ""));
    format!("{}{unit}", number / size)
}
