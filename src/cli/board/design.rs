//! `eggladder design`.

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::value_parser;
use indicatif::{ProgressBar, ProgressFinish};

use super::{Client, file, picture, play, rules};
use crate::cli::backend::ServerArgs;
use crate::cli::failure::refuse;
use crate::cli::output;
use crate::formats::board;
use crate::v1::design_board_response::Event;
use crate::v1::{self, Candidate, LongGames};
use crate::words::counted;

const AFTER_HELP: &str = "\
With a file or a preset, that board's jumps and rules are kept. A brief that is out of reach gets the
nearest board, and a warning.

Examples:
  eggladder design --rounds 15 --svg board.svg
  eggladder design --squares 60 --ladders 5 --snakes 5 --players 3 --rounds 15 --rarely-over 30:2% --out kid.json --svg kid.svg
  eggladder design --ladders 9 --snakes 10 --rounds 25 --svg board.svg --paper a4 --title 'Jungle Race'
  eggladder design mine.json --snakes 2 --rounds 20 --seed 7 --out better.json";

/// These two flags are shared with `match`, whose help for them does not hold here.
const CAPTURE_HELP: &str = "Refused with more than one player, as too slow to design for: design without it, and then try `match --capture`";
const PLAYERS_HELP: &str = "How many play: 1 to 16 [default: the file's, or 2]";

#[derive(clap::Args)]
#[command(after_help = AFTER_HELP, arg_required_else_help = true)]
#[command(mut_arg("capture", |flag| flag.help(CAPTURE_HELP)))]
#[command(mut_arg("players", |flag| flag.help(PLAYERS_HELP)))]
#[group(skip)]
pub(in crate::cli) struct Args {
    #[command(flatten)]
    file: file::Args,
    /// How many ladders to add; with no --ladders and no --snakes, both suit the size
    #[arg(long, value_name = "N", default_value_t = 0, hide_default_value = true, value_parser = value_parser!(i32).range(0..))]
    ladders: i32,
    /// How many snakes to add
    #[arg(long, value_name = "N", default_value_t = 0, hide_default_value = true, value_parser = value_parser!(i32).range(0..))]
    snakes: i32,
    /// How many rounds a game is to last, on average
    #[arg(long, value_name = "N")]
    rounds: f64,
    /// At most this share of games may last longer than so many rounds, as in 30:2%
    #[arg(long, value_name = "ROUNDS:SHARE", value_parser = long_games)]
    rarely_over: Option<LongGames>,
    /// The fewest squares that an added jump spans
    #[arg(long, value_name = "N", value_parser = value_parser!(i32).range(1..))]
    min_length: Option<i32>,
    /// The most squares that it spans
    #[arg(long, value_name = "N", value_parser = value_parser!(i32).range(1..))]
    max_length: Option<i32>,
    /// Another seed gives another board
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: i64,
    /// Write the board with its rules, as JSON; - for standard output, with nothing else
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Print the responses as ProtoJSON, one message a line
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

fn long_games(text: &str) -> Result<LongGames, &'static str> {
    let (rounds, share) = text.split_once(':').ok_or("must be rounds and a share, as in 30:2%")?;
    Ok(LongGames {
        rounds: rounds.parse().map_err(|_| "the rounds must be a whole number")?,
        probability: crate::cli::chance::parse(share)?,
    })
}

pub(in crate::cli) async fn run(args: Args) -> Result<()> {
    let writes_to_stdout = args.out.as_ref().is_some_and(|path| path == "-");
    let claims_on_stdout = [args.picture.takes_stdout(), writes_to_stdout, args.json];
    if claims_on_stdout.into_iter().filter(|&claims| claims).count() > 1 {
        refuse!("only one of --svg -, --out - and --json can have standard output");
    }
    args.file.protect("--out", args.out.as_deref())?;
    args.file.protect("--svg", args.picture.svg.as_deref())?;
    if let Some((svg, out)) = args.picture.svg.as_ref().zip(args.out.as_ref()) {
        output::check_overwrite("--svg", svg, &[("--out", out)])?;
    }
    let file = args.file.load(true)?;
    let mut game =
        play::message(file::only(&file, "design")?, &file.extras, &args.rules, &args.house, 0);
    let request = v1::DesignBoardRequest {
        r#match: Some(game.clone()),
        ladders: args.ladders,
        snakes: args.snakes,
        target_rounds: args.rounds,
        long_games: args.rarely_over,
        min_length: args.min_length.unwrap_or(0),
        max_length: args.max_length.unwrap_or(0),
        seed: args.seed,
    };
    let mut client = Client::new(args.server.backend().await?);
    let out = &mut output::stdout();
    let mut stream = client.design_board(request).await?.into_inner();
    // It draws only on a terminal.
    let progress = if args.json {
        ProgressBar::hidden()
    } else {
        ProgressBar::new_spinner().with_finish(ProgressFinish::AndClear)
    };
    progress.enable_steady_tick(std::time::Duration::from_millis(100));
    let summary = loop {
        let message = output::next_message(&mut stream, out).await?;
        if args.json {
            output::json(out, &message)?;
        }
        match message.event {
            Some(Event::Summary(summary)) => break summary,
            Some(Event::Candidate(best)) => progress.set_message(format!(
                "the best board so far lasts {:.2} rounds",
                best.expected_rounds()
            )),
            None => {}
        }
    };
    drop(progress);

    let is_met = summary.met();
    let best = summary.candidate.context("the summary holds no board")?;
    game.board.clone_from(&best.board);
    if !claims_on_stdout.contains(&true) {
        writeln!(out, "{}", describe(&args, &game, &best))?;
        out.flush()?;
    }
    if !is_met {
        output::tell(
            "Warning: the brief was not met, and this is the nearest board. Try other numbers of jumps, lengths or rounds.",
        );
    }
    let name = args.picture.title.as_deref().or(file.extras.name.as_deref());
    if let Some(path) = &args.out {
        output::save(out, path, &board::write(&game, name)?)?;
    }
    args.picture.save(&game, &[], name, &mut client, out).await?;
    Ok(out.flush()?)
}

fn describe(args: &Args, game: &v1::Match, best: &Candidate) -> String {
    let jumps = best.board.iter().flat_map(|board| &board.jumps);
    let list = |climbs: bool| {
        let pairs: Vec<_> = jumps
            .clone()
            .filter(|jump| (jump.target > jump.source) == climbs)
            .map(|jump| format!("{} to {}", jump.source, jump.target))
            .collect();
        if pairs.is_empty() { "none".into() } else { pairs.join(", ") }
    };
    let long = args.rarely_over.map(|long| {
        format!(" {:.2}% last more than {}.", 100.0 * best.long_game_probability(), long.rounds)
    });
    format!(
        "Ladders: {}.\nSnakes:  {}.\nWith {}, a game lasts {:.2} rounds on average.{}",
        list(true),
        list(false),
        counted(game.players, "player"),
        best.expected_rounds(),
        long.unwrap_or_default()
    )
}
