//! Every method against a plain breadth-first search, whichever the board's shape would pick.

use std::collections::{BTreeMap, VecDeque};

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::solver::snakes::{Board, Dice, Jump, Overshoot, Rules};

fn plain_bfs(game: &Game) -> Option<u32> {
    let mut throws = vec![None; game.board().squares() as usize + 1];
    throws[game.board().start() as usize] = Some(0);
    let mut queue = VecDeque::from([(game.board().start(), 0)]);
    while let Some((from, so_far)) = queue.pop_front() {
        for square in game.rules().dice.totals().map(|roll| throw(game, from, roll)) {
            if throws[square as usize].is_none() {
                throws[square as usize] = Some(so_far + 1);
                queue.push_back((square, so_far + 1));
            }
        }
    }
    throws[game.board().squares() as usize]
}

prop_compose! {
    /// Walls of jumps about a throw wide, between plain stretches, aimed at each other's edges.
    fn walled_game()(sides in prop_oneof![1..8u32, 60..=120u32], squares in prop_oneof![2..60u32, 120..130u32, 60..560u32])(
        walls in prop::collection::vec((1..squares, 1..=sides + 1, any::<prop::sample::Index>(), -3..=3i32, 0..3u32), 0..8),
        start in prop_oneof![Just(0), 0..=squares],
        overshoot in prop::sample::select(vec![Overshoot::Stay, Overshoot::Bounce, Overshoot::Win]),
        sides in Just(sides),
        squares in Just(squares),
    ) -> Game {
        let mut edges = vec![0, squares];
        edges.extend(walls.iter().flat_map(|&(first, width, ..)| [first, first + width]));
        let mut jumps = BTreeMap::new();
        for (first, width, edge, offset, spread) in walls {
            for source in first..squares.min(first + width) {
                let target = edge.get(&edges).saturating_add_signed(offset) + spread * (source - first);
                jumps.insert(source, target.min(squares));
            }
        }
        let jumps: Vec<_> = jumps.into_iter().map(|(source, target)| Jump { source, target }).collect();
        let board = Board::new(squares, &jumps).unwrap().starting_on(start).unwrap();
        Game::new(board, Rules { dice: Dice::new(1, sides).unwrap(), overshoot, ..Rules::default() }).unwrap()
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 20_000, rng_seed: RngSeed::Fixed(7), ..ProptestConfig::default() })]

    #[test]
    fn methods_agree_and_their_moves_replay(game in walled_game(), cut in 0..20usize) {
        let mut methods = vec![Method::Sparse, Method::Levels];
        let index = Index::new(game.board().squares(), game.jumps().list());
        if game.rules().dice.largest() <= dense::MAX_SIDES {
            methods.push(Method::Dense(&index));
        }
        if game.board().squares() <= small::MAX_SQUARES {
            methods.push(Method::Small);
        }
        for method in methods {
            let solve = |max_moves| finish(game.shortest_by(method, max_moves, &mut Pace::default()));
            let whole = solve(usize::MAX);
            prop_assert_eq!(whole.as_ref().map(|won| won.throws), plain_bfs(&game), "{:?}", method);
            let Some(ShortestGame { throws, moves }) = whole else { continue };

            let mut at = game.board().start();
            for step in &moves {
                prop_assert!((1..=game.rules().dice.largest()).contains(&step.roll));
                prop_assert_eq!(game.land(at, step.roll), Some(step.landed));
                at = throw(&game, at, step.roll);
                prop_assert_eq!(at, step.square);
            }
            prop_assert_eq!((at, moves.len()), (game.board().squares(), throws as usize));
            prop_assert_eq!(solve(cut), Some(ShortestGame { throws, moves: moves.into_iter().take(cut).collect() }));
        }
    }
}

/// Where `roll` from `from` leaves the piece.
fn throw(game: &Game, from: u32, roll: u32) -> u32 {
    game.land(from, roll).map_or(from, |landed| game.settle(landed))
}
