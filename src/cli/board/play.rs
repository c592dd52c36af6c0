//! `eggladder match`.

use std::io::Write;

use anyhow::Result;

use super::report::{self, number};
use super::{Client, file, heading, picture, rules};
use crate::cli::backend::ServerArgs;
use crate::cli::output::{self, printable};
use crate::cli::progress::waiting;
use crate::formats::board::{Extras, Loaded};
use crate::v1::{self, AnalyzeMatchResponse, JumpEffect};
use crate::wire::design::board_message;
use crate::words::counted;

/// Past this many squares times jumps, the jumps' effects take long enough to need asking for.
const QUICK_EFFECTS: usize = 100_000;

const AFTER_HELP: &str = "\
Examples:
  eggladder match --preset chutes-and-ladders --players 3
  eggladder match --preset chutes-and-ladders --pieces 42,67
  eggladder match board.json --roll-again-on 6 --third-repeat go-home --enter-on 1,6 --capture
  eggladder match board.json --svg board.svg --paper a4";

#[derive(clap::Args)]
#[command(after_help = AFTER_HELP, arg_required_else_help = true)]
#[group(skip)]
pub(in crate::cli) struct Args {
    #[command(flatten)]
    file: file::Args,
    /// A game under way: each player's square, the next to move first; 14m if they miss a turn
    #[arg(long, value_name = "SQUARE,...", value_delimiter = ',', value_parser = piece)]
    pieces: Vec<v1::Piece>,
    /// Rank the jumps by their effect [default: true, unless the board is large]
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    jump_effects: Option<bool>,
    /// For a simulation
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: i64,
    /// Print the response as ProtoJSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    rules: rules::Args,
    #[command(flatten)]
    house: rules::HouseArgs,
    #[command(flatten)]
    picture: picture::Args,
    #[command(flatten)]
    server: ServerArgs,
}

fn piece(text: &str) -> Result<v1::Piece, &'static str> {
    let square = text
        .strip_suffix('m')
        .unwrap_or(text)
        .trim()
        .parse()
        .map_err(|_| "must be a square, such as 42 or 14m")?;
    Ok(v1::Piece { square, misses_turn: text.ends_with('m') })
}

/// The match that flags and a file describe.
pub(super) fn message(
    loaded: &Loaded,
    file: &Extras,
    rules: &rules::Args,
    house: &rules::HouseArgs,
    pieces: usize,
) -> v1::Match {
    v1::Match {
        board: Some(board_message(&loaded.board)),
        rules: Some(rules.over(file.rules.as_ref())),
        house_rules: Some(house.over(file.house_rules.as_ref())),
        players: house
            .players
            .or((pieces > 0).then_some(pieces as i32))
            .or(file.players)
            .unwrap_or(2),
    }
}

pub(in crate::cli) async fn run(args: Args) -> Result<()> {
    let file = args.file.load(false)?;
    let mut client = Client::new(args.server.backend().await?);
    let out = &mut output::stdout();
    let game_on =
        |loaded| message(loaded, &file.extras, &args.rules, &args.house, args.pieces.len());
    if args.picture.svg.is_some() {
        let game = game_on(file::only(&file, "--svg")?);
        args.picture
            .save(&game, &args.pieces, file.extras.name.as_deref(), &mut client, out)
            .await?;
    }
    for (case, loaded) in file.boards.iter().enumerate().filter(|_| !args.picture.takes_stdout()) {
        let game = game_on(loaded);
        let is_small =
            loaded.board.jumps().len() * loaded.board.squares() as usize <= QUICK_EFFECTS;
        let request = v1::AnalyzeMatchRequest {
            r#match: Some(game.clone()),
            pieces: args.pieces.clone(),
            include_distribution: true,
            include_jump_effects: args.jump_effects.unwrap_or(is_small),
            seed: args.seed,
        };
        let analysis = waiting(client.analyze_match(request)).await?;
        if args.json {
            output::json(out, &analysis)?;
            continue;
        }
        let heading = heading(
            &file,
            case,
            &game.rules.unwrap_or_default(),
            &game.house_rules.unwrap_or_default(),
        );
        let from_now = if args.pieces.is_empty() { "" } else { ", with rounds counted from now" };
        writeln!(
            out,
            "{heading}Match: {}{from_now}.\n\n{}",
            counted(game.players, "player"),
            describe(&analysis, &args.pieces)
        )?;
        if args.jump_effects.is_none() && !is_small {
            writeln!(out, "\nAdd --jump-effects to rank the jumps of this large board.")?;
        }
    }
    Ok(out.flush()?)
}

fn describe(analysis: &AnalyzeMatchResponse, pieces: &[v1::Piece]) -> String {
    let never = analysis.nobody_wins_probability.filter(|&chance| chance > 0.0);
    let remarks =
        analysis.warnings.iter().map(|warning| format!("Warning: {}", printable(&warning.message)));
    report::sections([
        rounds(analysis),
        seats(analysis, pieces),
        report::histogram(
            "Rounds",
            &analysis.round_probabilities,
            analysis.tail_probability(),
            never,
        ),
        effects(analysis),
        remarks
            .chain(analysis.notes.iter().map(|note| format!("Note: {}", printable(note))))
            .collect(),
    ])
}

pub(super) fn rounds(analysis: &AnalyzeMatchResponse) -> Vec<String> {
    let mean = |mean| {
        analysis
            .rounds_standard_error
            .map_or_else(|| number(mean), |error| format!("{mean:.2} ± {error:.2}"))
    };
    let rows = [
        ("Mean rounds", analysis.expected_rounds.map(mean)),
        ("Half end by round", analysis.median_rounds.map(|round| round.to_string())),
        ("90% by round", analysis.p90_rounds.map(|round| round.to_string())),
        ("99% by round", analysis.p99_rounds.map(|round| round.to_string())),
    ];
    report::labelled(rows)
}

pub(super) fn nobody(analysis: &AnalyzeMatchResponse) -> Option<String> {
    analysis.nobody_wins_probability.map(|chance| report::wins("Nobody", chance))
}

fn seats(analysis: &AnalyzeMatchResponse, pieces: &[v1::Piece]) -> Vec<String> {
    let seat = |(seat, chance): (usize, &f64)| {
        let place =
            pieces.get(seat).map(|piece| format!("  (on {})", piece.square)).unwrap_or_default();
        report::wins(&format!("Player {}", seat + 1), *chance) + &place
    };
    let simulated = analysis.win_standard_error.map(|error| {
        format!("These are simulated, with a standard error of {:.2}%.", 100.0 * error)
    });
    analysis
        .win_probabilities
        .iter()
        .enumerate()
        .map(seat)
        .chain(nobody(analysis))
        .chain(simulated)
        .collect()
}

/// The jumps, from the one that changes the game's length most.
fn effects(analysis: &AnalyzeMatchResponse) -> Vec<String> {
    let change = |effect: &JumpEffect| Some(analysis.expected_rounds? - effect.rounds_without?);
    let size = |effect: &JumpEffect| change(effect).map_or(f64::INFINITY, f64::abs);
    let mut effects: Vec<_> = analysis
        .jump_effects
        .iter()
        .filter(|effect| effect.expected_uses.or(effect.rounds_without).is_some())
        .collect();
    effects.sort_by(|one, other| size(other).total_cmp(&size(one)));
    let row = |jump: &str, uses: &str, without: &str, change: &str| {
        format!("{jump:22}{uses:>11}{without:>16}{change:>15}")
    };
    let line = |effect: &&JumpEffect| {
        let v1::Jump { source, target } = effect.jump.unwrap_or_default();
        let cell = |value: Option<f64>| value.map_or("-".into(), |value| format!("{value:.2}"));
        let error = effect
            .rounds_without_standard_error
            .map(|error| format!(" ± {error:.2}"))
            .unwrap_or_default();
        row(
            &format!("{} {source} to {target}", if target > source { "Ladder" } else { "Snake" }),
            &cell(effect.expected_uses),
            &cell(effect.rounds_without),
            &change(effect).map_or("-".into(), |change| format!("{change:+.2}{error}")),
        )
    };
    let heading =
        effects.first().map(|_| row("Jump", "Uses a game", "Rounds without", "Its effect"));
    heading.into_iter().chain(effects.iter().map(line)).collect()
}
