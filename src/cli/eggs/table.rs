//! Prints the table as it streams.

use std::io::Write;

use anyhow::Result;
use tonic::Streaming;

use super::words;
use crate::cli::output::{self, Out};
use crate::cli::progress::Progress;
use crate::v1::stream_table_response::Event;
use crate::v1::{Row, StreamTableRequest, StreamTableResponse};

const CORNER: &str = "eggs \\ floors";

pub(super) async fn print(
    mut stream: Streaming<StreamTableResponse>,
    request: &StreamTableRequest,
    json: bool,
    out: &mut Out,
) -> Result<()> {
    let floors = request.floors();
    let mut progress =
        Progress::new((request.eggs as u64).saturating_mul(floors as u64 + 1), "cells");
    // No cell is above its number of floors, so the width is known before any is computed.
    let digits = floors.to_string().len();
    let width = if request.include_first_drops { 2 * digits + 2 } else { digits };
    if !json {
        if request.include_first_drops {
            writeln!(out, "Each cell is the fewest drops, and after @ the floor to start from.\n")?;
        }
        write!(out, "{CORNER}")?;
        (0..=floors).try_for_each(|floor| write!(out, " {floor:>width$}"))?;
        writeln!(out)?;
    }
    loop {
        let message = output::next_message(&mut stream, out).await?;
        if json {
            output::json(out, &message)?;
        }
        match message.event {
            Some(Event::Row(row)) => {
                progress.advance(row.min_drops.len());
                if !json {
                    print_cells(&row, width, out)?;
                }
            }
            Some(Event::Summary(_)) if json => return Ok(()),
            Some(Event::Summary(summary)) => {
                return Ok(writeln!(
                    out,
                    "\n{}",
                    words::min_drops(request.eggs, floors, &summary)
                )?);
            }
            None => {}
        }
    }
}

fn print_cells(row: &Row, width: usize, out: &mut Out) -> std::io::Result<()> {
    if row.first_floor() == 0 {
        write!(out, "{:>1$}", row.eggs, CORNER.len())?;
    }
    for (index, drops) in row.min_drops.iter().enumerate() {
        match row.first_drops.get(index) {
            Some(first) => write!(out, " {:>width$}", format!("{drops}@{first}"))?,
            None => write!(out, " {drops:>width$}")?,
        }
    }
    if row.last { writeln!(out) } else { Ok(()) }
}
