//! Matches beside numpy and scipy, and designs beside random search.

mod common;

use std::io::Write;
use std::process::{Command, Stdio};
use std::time::Instant;

use common::{ratio, row, seconds, table, time};
use eggladder::solver::snakes::*;
use fastrand::Rng;

/// Random search is allowed so many boards for each brief.
const TRIES: usize = 100_000;

fn main() {
    analyses();
    designs();
}

fn game(board: Board, players: u32, capture: bool) -> Match {
    let mut house = HouseRules::default();
    house.capture = capture;
    Match::new(Game::new(board, Rules::default()).unwrap(), house, players).unwrap()
}

/// The first player's chance, and the seconds that it takes.
fn scipy(task: &str, game: &Match) -> (f64, f64) {
    let mut command = Command::new("python3");
    // These variables pin OpenBLAS to a slow kernel on some machines.
    command
        .args(["benches/peers/match_with_scipy.py", task])
        .env_remove("OPENBLAS_CORETYPE")
        .env_remove("OPENBLAS_L2_SIZE");
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let jumps: Vec<_> =
        game.game().board().jumps().iter().map(|jump| [jump.source, jump.target]).collect();
    let pieces: Vec<_> = game.pieces().iter().map(|piece| piece.square).collect();
    write!(child.stdin.take().unwrap(), "[{jumps:?}, {pieces:?}]").unwrap();
    serde_json::from_slice(&child.wait_with_output().unwrap().stdout)
        .expect("scipy answers; scripts/bench installs it")
}

fn analyze_the_preset() -> f64 {
    let lone = game(Board::chutes_and_ladders(), 1, false);
    time(|| lone.game().analyze(AnalysisOptions::default()))
}

fn analyses() {
    table("Matches on the preset", "Question | Ours | Compared");
    let (preset, plain) = (
        |players, capture| game(Board::chutes_and_ladders(), players, capture),
        MatchOptions::default(),
    );
    let live = preset(4, false).from_position([42, 67, 14, 0].map(Piece::on).into()).unwrap();
    for (name, task, game) in [
        ("Live chances of four players", "live", live),
        ("Two players who capture", "capture", preset(2, true)),
    ] {
        let (ours, (chance, theirs)) = (time(|| game.analyze(plain)), scipy(task, &game));
        assert!((game.analyze(plain).win_probabilities[0] - chance).abs() < 1e-9);
        row(&[name, &seconds(ours), &format!("{}, numpy and scipy", ratio(theirs / ours))]);
    }
    row(&["`Analyze`", &seconds(analyze_the_preset()), ""]);

    let four = preset(4, true);
    let (took, analysis) = (time(|| four.analyze(plain)), four.analyze(plain));
    let Method::Simulated { games, .. } = analysis.method else { panic!("it is simulated") };
    let unplayed: f64 = analysis
        .win_probabilities
        .iter()
        .zip([3.0, 2.0, 1.0, 0.0])
        .map(|(chance, turns)| chance * turns)
        .sum();
    let throws = games as f64 * (4.0 * analysis.expected_rounds.unwrap() - unplayed);
    row(&[
        "Four players who capture",
        &seconds(took),
        &format!("{:.0} million throws a second", throws / took / 1e6),
    ]);

    let (two, mut effects) = (preset(2, false), plain);
    effects.jump_effects = true;
    let all = time(|| two.analyze(effects));
    row(&[
        "All 19 jumps' effects",
        &seconds(all),
        &format!("{} one analysis", ratio(all / time(|| two.analyze(plain)))),
    ]);
}

/// The column and the row of a square. Each board here is a full rectangle.
fn place(square: u32, columns: u32) -> (i32, i32) {
    let (row, along) = ((square - 1) / columns, (square - 1) % columns);
    (if row % 2 == 0 { along } else { columns - 1 - along } as i32, row as i32)
}

fn crossings(board: &Board, columns: u32) -> f64 {
    let lines: Vec<_> = board
        .jumps()
        .iter()
        .map(|jump| [jump.source, jump.target].map(|square| place(square, columns)))
        .collect();
    let side = |[a, b]: [(i32, i32); 2], c: (i32, i32)| {
        ((b.0 - a.0) * (c.1 - a.1) - (b.1 - a.1) * (c.0 - a.0)).signum()
    };
    let straddles = |line, ends: [_; 2]| side(line, ends[0]) * side(line, ends[1]) < 0;
    let pairs = lines
        .iter()
        .enumerate()
        .flat_map(|(index, &one)| lines[..index].iter().map(move |&other| (one, other)));
    pairs.filter(|&(one, other)| straddles(one, other) && straddles(other, one)).count() as f64
}

fn random_board(squares: u32, columns: u32, each: usize, random: &mut Rng) -> Board {
    let mut jumps: Vec<Jump> = Vec::new();
    while jumps.len() < 2 * each {
        let (one, other) = (random.u32(1..squares), random.u32(1..squares));
        let is_free = jumps
            .iter()
            .all(|jump| [jump.source, jump.target].iter().all(|end| ![one, other].contains(end)));
        if is_free
            && place(one, columns).1 != place(other, columns).1
            && (one < other) == (jumps.len() < each)
        {
            jumps.push(Jump { source: one, target: other });
        }
    }
    Board::new(squares, &jumps).unwrap()
}

fn designs() {
    table(
        "Designs",
        "Squares | Briefs | Met | Met by random search | Met by it alone | Crossings | Its crossings | Longest time",
    );
    for (squares, columns, each, players) in
        [(30, 6, 3, 2), (60, 10, 5, 3), (100, 10, 8, 2), (225, 15, 12, 4), (400, 20, 18, 1)]
    {
        let mut random = Rng::with_seed(1);
        let mean = |board: &Board| {
            game(board.clone(), players, false).analyze(MatchOptions::default()).expected_rounds
        };
        // One run of random search serves all the briefs of a size.
        let boards = std::iter::repeat_with(|| random_board(squares, columns, each, &mut random))
            .take(TRIES);
        let mut tried: Vec<_> =
            boards.filter_map(|board| Some((mean(&board)?, crossings(&board, columns)))).collect();
        tried.sort_by(|one, other| one.0.total_cmp(&other.0));
        let at = |part: f64| tried[(part * (tried.len() - 1) as f64) as usize].0;
        let targets =
            [0.93 * at(0.0), at(0.0), at(0.01), at(0.3), at(0.7), at(0.99), at(1.0), 1.3 * at(1.0)]
                .map(|rounds| rounds.min(1e4));

        let (mut met, mut by_chance, mut only_by_chance, mut longest, mut both) =
            (0, 0, 0, 0.0f64, Vec::new());
        for target in targets {
            let (blank, started) =
                (game(Board::new(squares, &[]).unwrap(), players, false), Instant::now());
            let design = Designer::new(blank, Brief::new(each as u32, each as u32, target))
                .unwrap()
                .last()
                .unwrap();
            longest = longest.max(started.elapsed().as_secs_f64());
            let theirs: Vec<_> = tried
                .iter()
                .filter(|board| (board.0 / target - 1.0).abs() <= 0.005)
                .map(|board| board.1)
                .collect();
            met += u32::from(design.is_met);
            by_chance += u32::from(!theirs.is_empty());
            only_by_chance += u32::from(!design.is_met && !theirs.is_empty());
            if design.is_met && !theirs.is_empty() {
                both.push([
                    crossings(&design.board, columns),
                    theirs.iter().sum::<f64>() / theirs.len() as f64,
                ]);
            }
        }
        let [ours, theirs] = [0, 1].map(|side| {
            format!("{:.1}", both.iter().map(|pair| pair[side]).sum::<f64>() / both.len() as f64)
        });
        let counts = [squares, targets.len() as u32, met, by_chance, only_by_chance]
            .map(|count| count.to_string())
            .join(" | ");
        row(&[
            &counts,
            &ours,
            &theirs,
            &format!("{}, or {:.0} `Analyze`", seconds(longest), longest / analyze_the_preset()),
        ]);
    }
}
