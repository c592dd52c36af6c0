//! The commands that take a board. This file is `eggladder board`.

pub(super) mod design;
mod estimate;
mod file;
mod game;
mod match_report;
mod picture;
pub(super) mod play;
mod report;
mod rules;

use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::backend::{Backend, ServerArgs};
use super::output::{self, Out, printable, tell};
use super::progress::waiting;
use crate::formats::board::BoardFile;
use crate::v1;
use crate::v1::snakes_ladders_client::SnakesLaddersClient;
use crate::wire::design::board_message;
use crate::words::counted;

const AFTER_HELP: &str = r#"A board file's form is told from its content. Some of them:
  {"squares":30,"jumps":[{"source":3,"target":22}]}   the Board message
  {"ladders":[[3,22]],"snakes":{"17":4}}              JSON or YAML
  ladders = {3: 22}                                   data pasted from code
  [[-1,-1],[-1,3]]                                    a LeetCode grid
  source,target                                       CSV or TSV, a jump a row
  counts, and then pairs                              as on HackerRank or Baekjoon

Examples:
  eggladder board --preset chutes-and-ladders
  eggladder board jumps.csv --squares 30 --start 1 --levels
  eggladder board --preset chutes-and-ladders --analyze --players 2 --svg board.svg
  eggladder board hackerrank.txt --bare
  echo '{"3":22,"17":4}' | eggladder board - --dice 2 --overshoot bounce --json"#;

#[derive(clap::Args)]
#[command(after_help = AFTER_HELP, arg_required_else_help = true)]
pub(super) struct Args {
    #[command(flatten)]
    file: file::Args,
    /// Print only the number of throws, not the game
    #[arg(long, conflicts_with_all = ["levels", "analyze"])]
    omit_moves: bool,
    /// Print nothing but the fewest throws, or -1, a line for each case
    #[arg(long, conflicts_with_all = ["levels", "analyze", "json"])]
    bare: bool,
    /// Print the squares first reached after each number of throws
    #[arg(long, conflicts_with = "analyze")]
    levels: bool,
    /// Go on past the level that wins
    #[arg(long, requires = "levels")]
    exhaustive: bool,
    /// Report how long a lone player takes, and whether every game ends
    #[arg(long)]
    analyze: bool,
    /// Add each seat's chance and the length of a real game, for 2 to 16 players
    #[arg(long, value_name = "N", requires = "analyze")]
    players: Option<i32>,
    /// Add the figures of each square
    #[arg(long, requires = "analyze")]
    include_squares: bool,
    /// Add the mean number of throws as an exact fraction
    #[arg(long, requires = "analyze")]
    exact: bool,
    /// Write a picture of the board; - for standard output, with nothing else
    #[arg(long, value_name = "FILE", value_parser = output::svg_path)]
    svg: Option<PathBuf>,
    /// What to draw over it [default: levels with --levels, visits with --analyze, else path]
    #[arg(long, requires = "svg", value_parser = picture::overlay())]
    overlay: Option<v1::Overlay>,
    /// Print the response as ProtoJSON, one message a line
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    rules: rules::Args,
    #[command(flatten)]
    server: ServerArgs,
}

type Client = SnakesLaddersClient<Backend>;

/// Parses a flag as a value of one of the API's enums: `go-home` is `THIRD_REPEAT_GO_HOME`.
fn choice<E: Clone + Send + Sync + 'static>(
    words: &'static [&'static str],
    prefix: &'static str,
    named: fn(&str) -> Option<E>,
) -> impl TypedValueParser<Value = E> {
    let value =
        move |word: String| named(&format!("{prefix}_{}", word.to_uppercase().replace('-', "_")));
    PossibleValuesParser::new(words).try_map(move |word| value(word).ok_or("unknown"))
}

pub(super) async fn run(args: Args) -> Result<()> {
    args.file.protect("--svg", args.svg.as_deref())?;
    let file = args.file.load(false)?;
    let mut client = Client::new(args.server.backend().await?);
    let out = &mut output::stdout();
    if file.extras.house_rules.as_ref().is_some_and(|house| *house != v1::HouseRules::default()) {
        tell(
            "Note: these figures leave out the file's house rules. `eggladder match` follows them.",
        );
    }
    if let Some(path) = &args.svg {
        let request = v1::RenderRequest {
            board: Some(board_message(&file::only(&file, "--svg")?.board)),
            rules: Some(args.rules.over(file.extras.rules.as_ref())),
            overlay: args.overlay().into(),
        };
        output::save(out, path, &waiting(client.render(request)).await?.svg)?;
    }
    if args.svg.as_ref().is_none_or(|path| path != "-") {
        for case in 0..file.boards.len() {
            answer(&args, &file, case, &mut client, out).await?;
        }
    }
    if let Some(form) = file.form.filter(|form| form.is_counted() && (args.json || args.bare)) {
        tell(format_args!("Read as {form}."));
    }
    Ok(out.flush()?)
}

/// Says what was read. It is printed only once a request is accepted, so that a refusal leaves
/// standard output empty.
fn heading(file: &BoardFile, case: usize, rules: &v1::Rules, house: &v1::HouseRules) -> String {
    let form = file
        .form
        .filter(|_| case == 0)
        .map(|form| format!("Read as {form}.\n"))
        .unwrap_or_default();
    let name =
        file.extras.name.as_ref().map(|name| format!("{}, ", printable(name))).unwrap_or_default();
    let label = if file.boards.len() > 1 { format!("\nCase {}", case + 1) } else { "Board".into() };
    format!(
        "{form}{label}: {name}{}.\nRules: {}.\n",
        file.boards[case],
        rules::describe(rules, house)
    )
}

async fn answer(
    args: &Args,
    file: &BoardFile,
    case: usize,
    client: &mut Client,
    out: &mut Out,
) -> Result<()> {
    let loaded = &file.boards[case];
    let rules = args.rules.over(file.extras.rules.as_ref());
    let heading = heading(file, case, &rules, &v1::HouseRules::default());
    let board = Some(board_message(&loaded.board));
    let rules = Some(rules);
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
        let players = args.players.unwrap_or(0);
        let game =
            v1::Match { board: board.clone(), rules: rules.clone(), house_rules: None, players };
        let analysis = waiting(client.analyze(v1::AnalyzeRequest {
            board,
            rules,
            players,
            include_squares: args.include_squares,
            exact: args.exact,
        }))
        .await?;
        if args.json {
            return output::json(out, &analysis);
        }
        let mut together = Vec::new();
        if players > 0 {
            let game = waiting(client.analyze_match(v1::AnalyzeMatchRequest {
                r#match: Some(game),
                ..Default::default()
            }))
            .await?;
            together.push(format!("A game of {}:", counted(players, "player")));
            together.extend(
                match_report::rounds(&game)
                    .into_iter()
                    .chain(report::seats(&analysis))
                    .chain(match_report::nobody(&game)),
            );
        }
        report::describe(&analysis, together)
    } else {
        let omit_moves = args.omit_moves || args.bare;
        let shortest =
            waiting(client.min_throws(v1::MinThrowsRequest { board, rules, omit_moves })).await?;
        if args.json {
            return output::json(out, &shortest);
        }
        if args.bare {
            return Ok(writeln!(out, "{}", shortest.min_throws.unwrap_or(-1))?);
        }
        game::describe(&shortest, &loaded.board)
    };
    Ok(writeln!(out, "{heading}\n{text}")?)
}

impl Args {
    fn overlay(&self) -> v1::Overlay {
        match self.overlay {
            Some(overlay) => overlay,
            None if self.levels => v1::Overlay::Levels,
            None if self.analyze => v1::Overlay::Visits,
            None => v1::Overlay::Path,
        }
    }
}
