//! The library's checked ways in, against the most memory that they really hold.
//! This counts the whole heap, so it is a program of its own, with one test.

use eggladder::solver::MemoryLimitError;
use eggladder::solver::eggs::{Costs, try_strategy};
use eggladder::solver::snakes::{Board, Dice, Game, Jump, Rules};
use peak_alloc::PeakAlloc;

#[global_allocator]
static HEAP: PeakAlloc = PeakAlloc;

/// What the test harness may allocate meanwhile, on its own thread.
const HARNESS_BYTES: u64 = 4 << 10;

/// Raises the limit from 0 to what each refusal asks for, and checks that every try keeps to it.
fn assert_keeps_its_limit<T>(name: &str, solve: impl Fn(u64) -> Result<T, MemoryLimitError>) {
    let mut limit = 0;
    loop {
        let before = HEAP.current_usage();
        HEAP.reset_peak_usage();
        let result = solve(limit);
        let peak = HEAP.peak_usage().saturating_sub(before) as u64;
        assert!(peak <= limit + HARNESS_BYTES, "{name}: {peak} bytes held, of {limit}");
        let Err(error) = result else { return };
        assert!(error.needed > limit && error.limit == limit, "{name}: {error}");
        limit = error.needed;
    }
}

fn game(squares: u32, snakes: u32, dice: u32) -> Game {
    let gap = squares / (snakes + 1);
    let snake = |at| Jump { source: at * gap, target: at * gap - gap + 1 };
    let jumps: Vec<_> = (1..=snakes).map(snake).collect();
    let mut rules = Rules::default();
    rules.dice = Dice::new(dice, 6).unwrap();
    Game::new(Board::new(squares, &jumps).unwrap(), rules).unwrap()
}

#[test]
fn the_checked_solvers_keep_to_their_limits() {
    for (squares, snakes, dice) in [
        (100, 10, 1),
        (200_000, 50_000, 1),
        (5_000_000, 0, 1),
        (5_000_000, 9_000, 1),
        (1_000_000, 1_000, 2),
    ] {
        let game = game(squares, snakes, dice);
        for moves in [0, 100, usize::MAX] {
            let name = format!("{squares} squares, {snakes} snakes, {dice} dice, {moves} moves");
            assert_keeps_its_limit(&name, |limit| game.try_shortest(moves, limit));
        }
    }

    // With one egg no two parts are alike, and 57,345 plans are one more than a hash table holds.
    for (eggs, floors, broken) in [(1, 0, 1), (1, 57_345, 1), (2, 50_000, 1), (30, 20_000, 9_999)] {
        let costs = Costs { broken: broken.try_into().unwrap(), ..Costs::default() };
        let name = format!("{eggs} eggs, {floors} floors");
        let solve = |limit| try_strategy(eggs.try_into().unwrap(), floors, costs, limit);
        assert_keeps_its_limit(&name, solve);
    }
}
