//! Where a board comes from: a file, standard input or the preset.

use std::io;
use std::path::Path;

use anyhow::{Context, Result};
use clap::value_parser;

use crate::cli::failure::BadInput;
use crate::formats::board::{self, Loaded};
use crate::formats::file;
use crate::solver::snakes::Board;

/// Room for the most jumps that a board may have, as indented JSON in UTF-16.
const MAX_FILE_MIB: u64 = 64;

#[derive(Clone, Copy, Default, clap::Args)]
pub(super) struct Overrides {
    /// The final square, in place of the file's or the default
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=i64::from(Board::MAX_SQUARES)))]
    squares: Option<u32>,
    /// Where the piece begins, likewise; 0 is off the board
    #[arg(long, value_name = "N")]
    start: Option<u32>,
}

impl From<Overrides> for board::Overrides {
    fn from(Overrides { squares, start }: Overrides) -> Self {
        Self { squares, start }
    }
}

/// Reads a board from a file, or from standard input for `-`.
pub(super) fn load(path: &Path, overrides: Overrides) -> Result<Loaded> {
    let name = if path == "-" { "standard input".into() } else { path.display().to_string() };
    let bytes = if path == "-" {
        file::read_from(io::stdin(), MAX_FILE_MIB)
    } else {
        file::read(path, MAX_FILE_MIB)
    };
    let bytes = bytes.with_context(|| BadInput(format!("cannot read {name}")))?;
    Ok(board::parse(&bytes, overrides.into())
        .map_err(|fault| BadInput(format!("{name}{fault}")))?)
}

pub(super) fn preset(overrides: Overrides) -> Result<Loaded> {
    Ok(board::preset(overrides.into()).map_err(BadInput)?)
}
