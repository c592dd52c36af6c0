//! Matches on the preset, beside numpy and scipy.

mod common;

use common::{quantile, ratio, row, scipy, seconds, table, time};
use eggladder::solver::snakes::*;
use serde_json::json;

/// The turns that we and the peer each take. A ratio is the median over them.
const TURNS: usize = 7;

fn main() {
    table("Matches on the preset", "Question | Ours | Compared");
    let live = preset(4, false).from_position([42, 67, 14, 0].map(Piece::on).into()).unwrap();
    beside_scipy("Live chances of four players", "live", &live);
    beside_scipy("Two players who capture", "capture", &preset(2, true));
    simulation();
    jump_effects();
}

fn preset(players: u32, capture: bool) -> Match {
    let game = Game::new(Board::chutes_and_ladders(), Rules::default()).unwrap();
    let mut house = HouseRules::default();
    house.capture = capture;
    Match::new(game, house, players).unwrap()
}

fn beside_scipy(name: &str, task: &str, game: &Match) {
    let analyze = || game.analyze(MatchOptions::default());
    let pieces: Vec<_> = game.pieces().iter().map(|piece| piece.square).collect();
    let input = json!([scipy::pairs(game.game().board().jumps()), pieces]);
    let mut times = Vec::new();
    let mut ratios = Vec::new();
    for _ in 0..TURNS {
        let ours = time(analyze);
        let peer = scipy::ask("match_with_scipy.py", task, &input);
        assert!((analyze().win_probabilities[0] - peer.answer).abs() < 1e-9);
        times.push(ours);
        ratios.push(peer.seconds / ours);
    }
    let lead = ratio(quantile(&mut ratios, 0.5));
    row(&[name, &seconds(quantile(&mut times, 0.5)), &format!("{lead}, numpy and scipy")]);
}

fn simulation() {
    let game = preset(4, true);
    let took = time(|| game.analyze(MatchOptions::default()));
    let analysis = game.analyze(MatchOptions::default());
    let Method::Simulated { games, .. } = analysis.method else { panic!("it is simulated") };
    // The players after the winner do not throw in the last round.
    let seats = analysis.win_probabilities.iter().zip([3.0, 2.0, 1.0, 0.0]);
    let unplayed: f64 = seats.map(|(chance, later_players)| chance * later_players).sum();
    let throws = games as f64 * (4.0 * analysis.expected_rounds.unwrap() - unplayed);
    let rate = format!("{:.0} million throws a second", throws / took / 1e6);
    row(&["Four players who capture", &seconds(took), &rate]);
}

fn jump_effects() {
    let game = preset(2, false);
    let mut options = MatchOptions::default();
    let one = time(|| game.analyze(options));
    options.jump_effects = true;
    let all = time(|| game.analyze(options));
    row(&["All 19 jumps' effects", &seconds(all), &format!("{} one analysis", ratio(all / one))]);
}
