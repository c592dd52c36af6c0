//! The command line. It is public only so that the binary can reach it, and is no part of the
//! library's API.

mod backend;
mod board;
mod chance;
mod eggs;
mod failure;
mod health;
mod output;
mod progress;
mod search;
mod seconds;
mod serve;
mod signals;

use std::io::Write;
use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

const AFTER_HELP: &str = "\
Examples:
  eggladder eggs 2 100
  eggladder board --preset chutes-and-ladders --analyze
  eggladder match --preset chutes-and-ladders --players 3 --capture
  eggladder design --squares 60 --ladders 5 --snakes 5 --rounds 15 --svg board.svg
  eggladder search --from 100 --to 10000 --step 100 --max-failures 2 -- ./load-test --rps {}
  eggladder bisect v1.0..main -- ./test.sh
  eggladder serve

Exit codes:
  0    answered, also if the board cannot be won or the output's pipe was closed
  1    failed: a server, a stream, an output file or a probe's command
  2    bad arguments or input
  3    a search with --require-found found no threshold, or one with --max-regression could not decide
  4    a search with --max-regression found a regression
  130  a search was interrupted";

/// Egg drop and snakes and ladders: a gRPC service and its command line.
#[derive(Parser)]
#[command(name = "eggladder", version, after_help = AFTER_HELP)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Find the fewest drops for so many eggs and floors
    Eggs(eggs::Args),
    /// Find the shortest game on a board, analyse it or draw it
    Board(board::Args),
    /// Find who wins a game of several players with house rules, and how long it takes
    Match(Box<board::play::Args>),
    /// Design a board for a wanted length of game, and print it
    Design(Box<board::design::Args>),
    /// Find the highest value that passes a test, even a noisy one, within a budget of failures
    Search(Box<search::Args>),
    /// Find the commit that broke a test or slowed it, even a noisy one
    #[command(mut_args = search::bisect::hide_others)]
    Bisect(Box<search::bisect::Args>),
    /// Run the gRPC server
    #[command(mut_args = serve::with_env)]
    Serve(Box<serve::Args>),
    /// Ask a server whether it is serving
    Health(health::Args),
    /// Print a completion script for a shell
    #[command(after_help = "Example:\n  source <(eggladder completions bash)")]
    Completions {
        /// The shell to complete for
        shell: clap_complete::Shell,
    },
}

/// Runs the program.
pub fn main() -> ExitCode {
    let outcome = match parser().try_get_matches().and_then(|it| Cli::from_arg_matches(&it)) {
        Ok(cli) => run(cli.command),
        Err(error) if error.use_stderr() => {
            search::bisect::reply_to_unknown_flag().map(|()| error.exit())
        }
        Err(help) => help.exit(),
    };
    outcome.map_or_else(|error| failure::report(&error), |()| ExitCode::SUCCESS)
}

fn parser() -> clap::Command {
    let shorten = |it| search::shorten_help(it).mut_subcommand("next", search::shorten_help);
    let is_search = |it: &clap::Command| matches!(it.get_name(), "search" | "bisect");
    Cli::command().mut_subcommands(|it| if is_search(&it) { shorten(it) } else { it })
}

fn run(command: Command) -> Result<()> {
    // The worker keeps connections alive while this thread blocks on its output.
    let runtime =
        tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build()?;
    crate::server::crypto_provider().install_default().ok();
    let outcome = runtime.block_on(async {
        match command {
            Command::Eggs(args) => eggs::run(args).await,
            Command::Board(args) => board::run(args).await,
            Command::Match(args) => board::play::run(*args).await,
            Command::Design(args) => board::design::run(*args).await,
            Command::Search(args) => search::run(*args).await,
            Command::Bisect(args) => search::bisect::run(*args).await,
            Command::Serve(args) => serve::run(*args).await,
            Command::Health(args) => health::run(args).await,
            Command::Completions { shell } => {
                // The generator panics on a failed write, so it writes to memory.
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut parser(), "eggladder", &mut script);
                Ok(std::io::stdout().write_all(&script)?)
            }
        }
    });
    // A prompt may still be waiting for a line.
    runtime.shutdown_background();
    outcome
}
