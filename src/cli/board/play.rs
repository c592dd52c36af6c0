//! `eggladder match`.

use std::io::Write;

use anyhow::Result;

use super::{Client, file, heading, match_report, picture, rules};
use crate::cli::backend::ServerArgs;
use crate::cli::output;
use crate::cli::progress::waiting;
use crate::formats::board::{Extras, Loaded};
use crate::v1;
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
    let players = match house.players {
        Some(players) => players,
        None if pieces > 0 => pieces as i32,
        None => file.players.unwrap_or(2),
    };
    v1::Match {
        board: Some(board_message(&loaded.board)),
        rules: Some(rules.over(file.rules.as_ref())),
        house_rules: Some(house.over(file.house_rules.as_ref())),
        players,
    }
}

pub(in crate::cli) async fn run(mut args: Args) -> Result<()> {
    args.file.protect("--svg", args.picture.svg.as_deref())?;
    let file = args.file.load(false)?;
    if args.pieces.is_empty() {
        args.pieces.clone_from(&file.extras.pieces);
    }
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
    if args.picture.takes_stdout() {
        return Ok(out.flush()?);
    }
    for (case, loaded) in file.boards.iter().enumerate() {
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
            match_report::describe(&analysis, &args.pieces)
        )?;
        if args.jump_effects.is_none() && !is_small {
            writeln!(out, "\nAdd --jump-effects to rank the jumps of this large board.")?;
        }
    }
    Ok(out.flush()?)
}
