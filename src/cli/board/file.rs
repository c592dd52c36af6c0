//! Where a board comes from: a file, standard input or the preset.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use anyhow::{Context, Result};
use clap::value_parser;

use crate::cli::failure::{BadInput, refuse};
use crate::formats::board::{self, Loaded};
use crate::solver::snakes::Board;

/// Room for the most jumps that a board may have, as indented JSON in UTF-16.
const MAX_FILE_BYTES: u64 = 64 << 20;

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
    let mut bytes = Vec::new();
    let mut read = |source: &mut dyn Read| source.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes);
    let length = if path == "-" {
        read(&mut io::stdin())
    } else {
        File::open(path).and_then(|mut file| read(&mut file))
    };
    if length.with_context(|| BadInput(format!("cannot read {name}")))? as u64 > MAX_FILE_BYTES {
        refuse!(
            "{name}: a board file may be at most {} MiB, and this is larger",
            MAX_FILE_BYTES >> 20
        );
    }
    Ok(board::parse(&bytes, overrides.into())
        .map_err(|fault| BadInput(format!("{name}{fault}")))?)
}

pub(super) fn preset(overrides: Overrides) -> Result<Loaded> {
    Ok(board::preset(overrides.into()).map_err(BadInput)?)
}
