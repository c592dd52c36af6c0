//! The designer beside a random search, on the same briefs.

mod common;

use std::time::Instant;

use common::{row, seconds, table};
use eggladder::solver::snakes::*;
use fastrand::Rng;

/// The boards that the random search tries for each size.
const TRIES: usize = 100_000;
/// A board meets a brief if its mean is within this share of the target, as for the designer.
const TOLERANCE: f64 = 0.005;

/// A board that is a full rectangle, and those who play on it.
struct Size {
    squares: u32,
    columns: u32,
    /// The ladders, and also the snakes.
    each: u32,
    players: u32,
}

/// A board of the random search.
struct Tried {
    rounds: f64,
    crossings: usize,
}

fn main() {
    table(
        "Designs",
        "Squares | Briefs | Met | Met by random search | Met by it alone | Crossings | Its fewest crossings | Longest time",
    );
    for (squares, columns, each, players) in
        [(30, 6, 3, 2), (60, 10, 5, 3), (100, 10, 8, 2), (225, 15, 12, 4), (400, 20, 18, 1)]
    {
        compare(&Size { squares, columns, each, players });
    }
}

/// Each side enters its best board for each brief. Crossings are means over the briefs that both meet.
fn compare(size: &Size) {
    let tried = size.random_search();
    let targets = targets(&tried);
    let mut met = 0;
    let mut met_by_chance = 0;
    let mut met_by_both = 0;
    let mut our_crossings = 0;
    let mut their_crossings = 0;
    let mut longest = 0.0f64;
    for target in targets {
        let started = Instant::now();
        let design = size.design(target);
        longest = longest.max(started.elapsed().as_secs_f64());

        let meeting = tried.iter().filter(|board| (board.rounds / target - 1.0).abs() <= TOLERANCE);
        let fewest = meeting.map(|board| board.crossings).min();
        met += u32::from(design.is_met);
        met_by_chance += u32::from(fewest.is_some());
        if design.is_met
            && let Some(fewest) = fewest
        {
            met_by_both += 1;
            our_crossings += size.crossings(&design.board);
            their_crossings += fewest;
        }
    }
    let mean = |crossings: usize| format!("{:.1}", crossings as f64 / f64::from(met_by_both));
    row(&[
        &size.squares.to_string(),
        &targets.len().to_string(),
        &met.to_string(),
        &met_by_chance.to_string(),
        &(met_by_chance - met_by_both).to_string(),
        &mean(our_crossings),
        &mean(their_crossings),
        &seconds(longest),
    ]);
}

/// Six lengths of game from across those that were `tried`, and one beyond each end.
fn targets(tried: &[Tried]) -> [f64; 8] {
    let at = |part: f64| tried[(part * (tried.len() - 1) as f64) as usize].rounds;
    [0.93 * at(0.0), at(0.0), at(0.01), at(0.3), at(0.7), at(0.99), at(1.0), 1.3 * at(1.0)]
        .map(|rounds| rounds.min(1e4))
}

impl Size {
    fn game(&self, board: Board) -> Match {
        let game = Game::new(board, Rules::default()).unwrap();
        Match::new(game, HouseRules::default(), self.players).unwrap()
    }

    fn design(&self, rounds: f64) -> Design {
        let blank = self.game(Board::new(self.squares, &[]).unwrap());
        Designer::new(blank, Brief::new(self.each, self.each, rounds)).unwrap().last().unwrap()
    }

    /// The boards on which every game ends, from the shortest game to the longest.
    fn random_search(&self) -> Vec<Tried> {
        let mut random = Rng::with_seed(1);
        let mut tried = Vec::new();
        for _ in 0..TRIES {
            let board = self.random_board(&mut random);
            let crossings = self.crossings(&board);
            if let Some(rounds) = self.game(board).analyze(MatchOptions::default()).expected_rounds
            {
                tried.push(Tried { rounds, crossings });
            }
        }
        tried.sort_by(|one, other| one.rounds.total_cmp(&other.rounds));
        tried
    }

    /// Like the designer's jumps, these share no square, and leave their rows.
    fn random_board(&self, random: &mut Rng) -> Board {
        let each = self.each as usize;
        let mut jumps: Vec<Jump> = Vec::new();
        while jumps.len() < 2 * each {
            let source = random.u32(1..self.squares);
            let target = random.u32(1..self.squares);
            let mut used = jumps.iter().flat_map(|jump| [jump.source, jump.target]);
            let is_free = used.all(|square| square != source && square != target);
            let leaves_its_row = self.place(source).row != self.place(target).row;
            let wants_ladder = jumps.len() < each;
            if is_free && leaves_its_row && (source < target) == wants_ladder {
                jumps.push(Jump { source, target });
            }
        }
        Board::new(self.squares, &jumps).unwrap()
    }

    fn place(&self, square: u32) -> Place {
        let row = (square - 1) / self.columns;
        let along = (square - 1) % self.columns;
        let column = if row.is_multiple_of(2) { along } else { self.columns - 1 - along };
        Place { column: column.into(), row: row.into() }
    }

    /// The pairs of jumps that cross.
    fn crossings(&self, board: &Board) -> usize {
        let line = |jump: &Jump| [jump.source, jump.target].map(|square| self.place(square));
        let lines: Vec<_> = board.jumps().iter().map(line).collect();
        let mut count = 0;
        for (index, &one) in lines.iter().enumerate() {
            let crosses = |&&other: &&Line| straddles(one, other) && straddles(other, one);
            count += lines[..index].iter().filter(crosses).count();
        }
        count
    }
}

#[derive(Clone, Copy)]
struct Place {
    column: i64,
    row: i64,
}

type Line = [Place; 2];

/// Whether two `ends` lie on opposite sides of a line, by the signs of their cross products.
fn straddles([from, to]: Line, ends: Line) -> bool {
    let [one, other] = ends.map(|end| {
        (to.column - from.column) * (end.row - from.row)
            - (to.row - from.row) * (end.column - from.column)
    });
    one * other < 0
}
