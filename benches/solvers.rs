//! The solvers beside their peers, with the answers checked equal. It needs Python with scipy.

mod common;

use std::hint::black_box;
use std::num::NonZeroU32;

use common::boards::Case;
use common::{quantile, race, ratio, row, scipy, seconds, table, time};
use eggladder::solver::eggs::{self, Costs, Observation, Outcome};
use eggladder::solver::snakes::{AnalysisOptions, Dice, Jump, Overshoot, Rules};

const TALLEST: u64 = i64::MAX as u64;

fn main() {
    let sections = [
        ("throws", min_throws as fn()),
        ("drops", min_drops),
        ("next", next_drop),
        ("analysis", analysis),
    ];
    // `cargo bench --bench solvers -- throws` runs one section.
    let only = std::env::args().nth(1).filter(|word| !word.starts_with('-'));
    for (_, section) in
        sections.iter().filter(|(name, _)| only.as_ref().is_none_or(|only| only == name))
    {
        section();
    }
}

fn ask_scipy(task: &str, case: &Case) -> scipy::Reply {
    let input = serde_json::json!([case.squares, scipy::pairs(&case.jumps)]);
    scipy::ask("with_scipy.py", task, &input)
}

fn min_throws() {
    table("`MinThrows`", "Board | Ours | `pathfinding` | Plain BFS | scipy's `csgraph`");
    for case in &Case::compared() {
        let throws = case.ours().expect("the board can be won");
        let [mut ours, mut library, mut plain] =
            [Case::ours, Case::by_pathfinding, Case::by_plain_bfs]
                .map(|solve| move || assert_eq!(solve(black_box(case)), Some(throws)));
        let [ours, library, plain] = race([&mut ours, &mut library, &mut plain]);
        let mut csgraph = String::new();
        if case.squares == 1_000_000 {
            let peer = ask_scipy("throws", case);
            assert_eq!(peer.answer, throws as f64);
            csgraph = ratio(peer.seconds / ours);
        }
        row(&[&case.name, &seconds(ours), &ratio(library / ours), &ratio(plain / ours), &csgraph]);
    }
    table("`MinThrows` on long boards", "Board | Time");
    for case in Case::scaled() {
        row(&[&case.name, &seconds(time(|| case.ours().unwrap()))]);
    }
}

/// The usual fast answer: a binary search on the drops, with a binomial sum that stops early.
fn by_binary_search(eggs: u32, floors: u64) -> u64 {
    let covers = |drops: u64| {
        let mut term = 1u128;
        let mut sum = 0;
        (1..=drops.min(eggs.into())).any(|breaks| {
            term = term * u128::from(drops - breaks + 1) / u128::from(breaks);
            sum += term;
            sum >= floors.into()
        })
    };
    let mut short = 0;
    let mut enough = floors;
    while enough - short > 1 {
        let middle = short.midpoint(enough);
        if covers(middle) { enough = middle } else { short = middle }
    }
    enough
}

fn eggs(count: u32) -> NonZeroU32 {
    count.try_into().unwrap()
}

fn min_drops() {
    table("`MinDrops`", "Question | Ours | Peer");
    let (mut ours, mut peer): (Vec<_>, Vec<_>) = (1..=64)
        .map(|count| {
            let ours = || eggs::min_drops(eggs(black_box(count)), black_box(TALLEST));
            let peer = || by_binary_search(black_box(count), black_box(TALLEST));
            assert_eq!(ours().drops, peer());
            (time(ours), time(peer))
        })
        .unzip();
    for (name, part) in [("median", 0.5), ("worst", 1.0)] {
        let ours = quantile(&mut ours, part);
        let peer = quantile(&mut peer, part);
        row(&[
            &format!("2^63-1 floors, {name} over 1 to 64 eggs"),
            &seconds(ours),
            &format!("{} (binary search)", ratio(peer / ours)),
        ]);
    }
    let ours = || eggs::min_drops(eggs(black_box(10)), black_box(10_000));
    let table = || eggs::min_drops_by_table(eggs(10), black_box(10_000));
    assert_eq!(ours(), table());
    row(&[
        "10 eggs, 10,000 floors",
        &seconds(time(ours)),
        &format!("{} (classic table)", seconds(time(table))),
    ]);
}

fn next_drop() {
    let costs = |survived, broken| Costs { survived: eggs(survived), broken: eggs(broken) };
    let step = |count, floors, costs, history: &[_]| {
        time(|| eggs::next_drop(eggs(black_box(count)), floors, costs, history).unwrap())
    };
    table("`NextDrop` and `Strategy`", "Question | Time");
    let some = [
        Observation { floor: 100, outcome: Outcome::Survived },
        Observation { floor: 150, outcome: Outcome::Skipped },
    ];
    row(&["3 eggs, 1,000 floors, 2 entries", &seconds(step(3, 1_000, costs(1, 1), &some))]);
    row(&[
        "10 eggs, 1G floors, a break costs 10",
        &seconds(step(10, 1_000_000_000, costs(1, 10), &some)),
    ]);
    let skip = |i: u64| Observation {
        floor: i.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 1,
        outcome: Outcome::Skipped,
    };
    let skips: Vec<_> = (1..=100_000).map(skip).collect();
    let extremes = [costs(1, 1_000_000), costs(1_000_000, 1), costs(999_999, 1_000_000)];
    let worst = extremes
        .iter()
        .flat_map(|&costs| {
            [1, 2, 8, 32, 64, u32::MAX].map(|count| step(count, TALLEST, costs, &skips))
        })
        .fold(0.0, f64::max);
    row(&["2^63-1 floors, 100,000 skips, worst of 18 eggs and costs", &seconds(worst)]);
    let worst = extremes
        .iter()
        .flat_map(|&costs| {
            [1, 2, 32, u32::MAX].map(|count| time(|| eggs::strategy(eggs(count), 100_000, costs)))
        })
        .fold(0.0, f64::max);
    row(&["`Strategy`, 100,000 floors, worst of 12 eggs and costs", &seconds(worst)]);
}

fn analysis() {
    table("Expected throws", "Board | Ours | scipy's `spsolve`");
    for case in [Case::preset(), Case::random(10_000, 200, None), Case::random(10_000, 2_000, None)]
    {
        let ours = || case.game(Rules::default()).expected_throws().expect("every game ends");
        let peer = ask_scipy("expectation", &case);
        let took = time(ours);
        assert!((peer.answer / ours() - 1.0).abs() < 1e-9);
        row(&[&case.name, &seconds(took), &ratio(peer.seconds / took)]);
    }

    table("A whole `Analyze`", "Request | Time");
    let whole = |name: &str, case: &Case, dice: Dice, again, exact| {
        let mut rules = Rules::default();
        rules.dice = dice;
        rules.roll_again_on = again;
        if rules.dice.totals().next() != Some(1) {
            rules.overshoot = Overshoot::Win; // Or the last squares would be traps.
        }
        let mut options = AnalysisOptions::default();
        options.players = 16;
        options.squares = true;
        options.exact = exact;
        let analyze = || case.game(rules.clone()).analyze(options);
        assert!(analyze().expected_throws.is_some(), "the board skips most of the work");
        row(&[name, &seconds(time(analyze))]);
    };
    whole("The preset, 16 players", &Case::preset(), Dice::default(), None, false);
    whole("The same with `exact`", &Case::preset(), Dice::default(), None, true);
    for case in [Case::random(2_500, 50, None), Case::random(10_000, 200, None)] {
        whole(&case.name, &case, Dice::default(), None, false);
    }
    // Spaced, so that they form no wall.
    let snakes = |squares: u32, gap: u32| {
        let snake = |source: u32| Jump {
            source,
            target: source.wrapping_mul(0x9e37_79b9) % source.min(squares / 2),
        };
        Case {
            jumps: (gap..squares).step_by(gap as usize).map(snake).collect(),
            squares,
            ..Case::preset()
        }
    };
    whole(
        "10k squares, 2k snakes, roll again on 6",
        &snakes(10_000, 5),
        Dice::default(),
        Some(6),
        false,
    );
    whole(
        "The same with a die of 120 sides",
        &snakes(10_000, 5),
        Dice::new(1, 120).unwrap(),
        Some(6),
        false,
    );
    let loaded = Dice::with_faces(9, (0..1_000).map(|face| face % 13 + 1).collect()).unwrap();
    whole("400 squares, `exact`, 9 dice of 1,000 faces", &snakes(400, 3), loaded, None, true);
}
