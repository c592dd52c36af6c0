//! The shortest game, and the levels that lead to it.

use std::io::Write;

use anyhow::Result;
use tonic::Streaming;

use crate::cli::output::{self, Out};
use crate::cli::progress::Progress;
use crate::solver::snakes::Board;
use crate::v1::stream_levels_response::Event;
use crate::v1::{MinThrowsResponse, Move, StreamLevelsResponse};
use crate::words::counted;

fn verdict(shortest: &MinThrowsResponse) -> String {
    match shortest.min_throws {
        Some(throws) => format!("The shortest game takes {}.", counted(throws, "throw")),
        None => "This board cannot be won: no throws lead to the final square.".into(),
    }
}

/// The verdict, and the game throw by throw.
pub(super) fn describe(shortest: &MinThrowsResponse, board: &Board) -> String {
    let mut lines = vec![verdict(shortest)];
    let width = shortest.moves.len().to_string().len();
    let mut from = board.start().cast_signed();
    for (number, step) in (1..).zip(&shortest.moves) {
        let bounced = i64::from(from) + i64::from(step.roll) > step.landed().into()
            && step.landed().cast_unsigned() != board.squares();
        let bounce = if bounced { " (bounced back)" } else { "" };
        lines.push(format!(
            "  {number:>width$}. Roll {}: {from} to {}{bounce}{}",
            step.roll,
            step.landed(),
            jumps_taken(step, board)
        ));
        from = step.square();
    }
    if shortest.moves_truncated {
        lines.push(format!("The list is cut here. For the rest, run again with --start {from}."));
    }
    lines.join("\n")
}

/// Names each jump of a move: there can be several when they chain.
fn jumps_taken(step: &Move, board: &Board) -> String {
    let mut at = step.landed().cast_unsigned();
    let mut words = String::new();
    // No chain takes a jump twice.
    for _ in board.jumps() {
        let Some(to) = board.jump_from(at).filter(|_| at != step.square().cast_unsigned()) else {
            break;
        };
        let kind = if to > at { "up the ladder" } else { "down the snake" };
        words += &format!(", {kind} to {to}");
        at = to;
    }
    words
}

pub(super) async fn print_levels(
    mut stream: Streaming<StreamLevelsResponse>,
    board: &Board,
    json: bool,
    out: &mut Out,
) -> Result<()> {
    let mut progress = Progress::new(u64::from(board.squares()) + 1, "squares");
    // A long level comes in several messages, which share a line.
    let mut line_is_open = false;
    loop {
        let message = output::next_message(&mut stream, out).await?;
        if json {
            output::json(out, &message)?;
        }
        match message.event {
            Some(Event::Level(level)) => {
                progress.advance(level.squares.len());
                if json {
                    continue;
                }
                if !line_is_open {
                    write!(out, "Level {}:", level.throws())?;
                }
                level.squares.iter().try_for_each(|square| write!(out, " {square}"))?;
                line_is_open = !level.last;
                if level.last {
                    writeln!(out)?;
                }
            }
            Some(Event::Summary(_)) if json => return Ok(()),
            Some(Event::Summary(summary)) => return Ok(writeln!(out, "\n{}", verdict(&summary))?),
            None => {}
        }
    }
}
