//! `eggladder board`.

mod file;
mod game;
mod report;
mod rules;

use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;

use self::file::Overrides;
use super::backend::{Backend, ServerArgs};
use super::output::{self, Out};
use super::progress::waiting;
use crate::formats::board::Loaded;
use crate::v1;
use crate::v1::snakes_ladders_client::SnakesLaddersClient;

const AFTER_HELP: &str = r#"A board file is one of these, told apart by its content:
  {"squares":30,"jumps":[{"source":3,"target":22}]}   the Board message
  {"3":22,"17":4}                                     100 squares, start 0
  {"ladders":[[3,22]],"snakes":{"17":4}}              100 squares, start 0
  [[-1,-1],[-1,3]]                                    a LeetCode grid, start 1
  source,target (CSV or TSV, a jump a row)            100 squares, start 0

Examples:
  eggladder board --preset chutes-and-ladders
  eggladder board jumps.csv --squares 30 --start 1 --levels
  eggladder board --preset chutes-and-ladders --analyze --players 2 --svg board.svg
  echo '{"3":22,"17":4}' | eggladder board - --dice 2 --overshoot bounce --json"#;

#[derive(clap::Args)]
#[command(after_help = AFTER_HELP, arg_required_else_help = true)]
pub(super) struct Args {
    /// The board's file; - for standard input
    #[arg(required_unless_present = "preset")]
    file: Option<PathBuf>,
    /// A ready-made board
    #[arg(long, value_name = "NAME", conflicts_with = "file", ignore_case = true)]
    preset: Option<Preset>,
    #[command(flatten)]
    overrides: Overrides,
    /// Print only the number of throws, not the game
    #[arg(long, conflicts_with_all = ["levels", "analyze"])]
    omit_moves: bool,
    /// Print the squares first reached after each number of throws
    #[arg(long, conflicts_with = "analyze")]
    levels: bool,
    /// Go on past the level that wins
    #[arg(long, requires = "levels")]
    exhaustive: bool,
    /// Report how long a game lasts, and whether it always ends
    #[arg(long)]
    analyze: bool,
    /// Add each seat's chance of winning, for 2 to 16 players
    #[arg(long, value_name = "N", requires = "analyze")]
    players: Option<i32>,
    /// Add the figures of each square
    #[arg(long, requires = "analyze")]
    include_squares: bool,
    /// Add the mean number of throws as an exact fraction
    #[arg(long, requires = "analyze")]
    exact: bool,
    /// Write a picture of the board; - for standard output, with nothing else
    #[arg(long, value_name = "FILE")]
    svg: Option<PathBuf>,
    /// What to draw over it [default: levels with --levels, visits with --analyze, else path]
    #[arg(long, requires = "svg")]
    overlay: Option<Overlay>,
    /// Print the response as ProtoJSON, one message a line
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    rules: rules::Args,
    #[command(flatten)]
    server: ServerArgs,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Preset {
    #[value(aliases = ["chutes_and_ladders", "preset_chutes_and_ladders"])]
    ChutesAndLadders,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Overlay {
    Path,
    Levels,
    Visits,
    None,
}

type Client = SnakesLaddersClient<Backend>;

pub(super) async fn run(args: Args) -> Result<()> {
    let loaded = match &args.file {
        Some(path) => file::load(path, args.overrides)?,
        None => file::preset(args.overrides)?,
    };
    let mut client = Client::new(args.server.backend().await?);
    let out = &mut output::stdout();
    if let Some(path) = &args.svg {
        let request = v1::RenderRequest {
            board: Some(loaded.message()),
            rules: Some(args.rules.message()),
            overlay: args.overlay().into(),
        };
        output::save(out, path, &waiting(client.render(request)).await?.svg)?;
    }
    if args.svg.as_ref().is_none_or(|path| path != "-") {
        answer(&args, &loaded, &mut client, out).await?;
    }
    Ok(out.flush()?)
}

async fn answer(args: &Args, loaded: &Loaded, client: &mut Client, out: &mut Out) -> Result<()> {
    let (board, rules) = (Some(loaded.message()), Some(args.rules.message()));
    // Printed only once the request is accepted, so that a refusal leaves standard output empty.
    let heading = format!("Board: {loaded}.\nRules: {}.\n", args.rules);
    if args.levels {
        let stream = client
            .stream_levels(v1::StreamLevelsRequest { board, rules, exhaustive: args.exhaustive })
            .await?;
        if !args.json {
            writeln!(out, "{heading}")?;
        }
        return game::print_levels(stream.into_inner(), &loaded.board, args.json, out).await;
    }
    let text = if args.analyze {
        let (players, include_squares) = (args.players.unwrap_or(0), args.include_squares);
        let analysis = waiting(client.analyze(v1::AnalyzeRequest {
            board,
            rules,
            players,
            include_squares,
            exact: args.exact,
        }))
        .await?;
        if args.json {
            return output::json(out, &analysis);
        }
        report::describe(&analysis)
    } else {
        let shortest = waiting(client.min_throws(v1::MinThrowsRequest {
            board,
            rules,
            omit_moves: args.omit_moves,
        }))
        .await?;
        if args.json {
            return output::json(out, &shortest);
        }
        game::describe(&shortest, &loaded.board)
    };
    Ok(writeln!(out, "{heading}\n{text}")?)
}

impl Args {
    fn overlay(&self) -> v1::Overlay {
        match self.overlay {
            Some(Overlay::Path) => v1::Overlay::Path,
            Some(Overlay::Levels) => v1::Overlay::Levels,
            Some(Overlay::Visits) => v1::Overlay::Visits,
            Some(Overlay::None) => v1::Overlay::None,
            None if self.levels => v1::Overlay::Levels,
            None if self.analyze => v1::Overlay::Visits,
            None => v1::Overlay::Path,
        }
    }
}
