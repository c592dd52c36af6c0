//! Where a board comes from: files, standard input or the preset.

use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::value_parser;

use crate::cli::failure::{BadInput, refuse};
use crate::cli::output::{check_overwrite, tell};
use crate::formats::board::{self, BoardFile, Form, Loaded};
use crate::formats::file;
use crate::solver::snakes::Board;

/// Room for the most jumps that a board may have, as indented JSON in UTF-16.
const MAX_FILE_MIB: u64 = 64;

#[derive(clap::Args)]
#[group(skip)]
pub(super) struct Args {
    /// The board's file, or - for standard input. Two files hold its snakes and its ladders
    #[arg(value_name = "FILE", num_args = 0..=2)]
    files: Vec<PathBuf>,
    /// A ready-made board
    #[arg(long, value_name = "NAME", conflicts_with = "files", ignore_case = true)]
    preset: Option<Preset>,
    /// Read the file as this form, in place of the one that it seems to have
    #[arg(long, value_name = "FORM", requires = "files", value_parser = form_parser())]
    format: Option<Form>,
    /// The final square, in place of the file's or the default
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=i64::from(Board::MAX_SQUARES)))]
    squares: Option<u32>,
    /// Where the piece begins, likewise; 0 is off the board
    #[arg(long, value_name = "N")]
    start: Option<u32>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Preset {
    #[value(aliases = ["chutes_and_ladders", "preset_chutes_and_ladders"])]
    ChutesAndLadders,
}

fn form_parser() -> impl TypedValueParser<Value = Form> {
    let named = |name: String| Form::named(&name).ok_or("unknown");
    PossibleValuesParser::new(Form::names()).try_map(named)
}

impl Args {
    /// Refuses to let a flag write over one of the board's files.
    pub(super) fn protect(&self, flag: &'static str, output: Option<&Path>) -> Result<()> {
        let files: Vec<_> = self.files.iter().map(|path| ("the board's file", path)).collect();
        Ok(output.map_or(Ok(()), |path| check_overwrite(flag, path, &files))?)
    }

    /// With no file and no preset, it gives a board with no jumps if `may_be_blank`, and otherwise refuses.
    pub(super) fn load(&self, may_be_blank: bool) -> Result<BoardFile> {
        let overrides = board::Overrides {
            squares: self.squares,
            start: self.start,
            form: self.format,
            default_squares: None,
        };
        if self.files.is_empty() {
            let preset = self.preset.map(|Preset::ChutesAndLadders| Board::chutes_and_ladders());
            if preset.is_none() && !may_be_blank {
                refuse!("give a board's file, or --preset");
            }
            return Ok(board::ready_made(preset, overrides).map_err(BadInput)?);
        }
        let files = self.files.iter().map(|path| read(path)).collect::<Result<Vec<_>>>()?;
        let files: Vec<_> = files.iter().map(|(name, bytes)| (name.as_str(), &bytes[..])).collect();
        let file = board::parse(&files, overrides).map_err(|fault| BadInput(fault.message))?;
        file.notes.iter().for_each(tell);
        Ok(file)
    }
}

/// A file's name for messages, and its content.
fn read(path: &Path) -> Result<(String, Vec<u8>)> {
    let is_stdin = path == "-";
    let name = if is_stdin { "standard input".into() } else { path.display().to_string() };
    let bytes = if is_stdin {
        file::read_from(io::stdin(), MAX_FILE_MIB)
    } else {
        file::read(path, MAX_FILE_MIB)
    };
    let bytes = bytes.with_context(|| BadInput(format!("cannot read {name}")))?;
    Ok((name, bytes))
}

/// The one board of a file. `what` is the command or flag that cannot take several.
pub(super) fn only<'a>(file: &'a BoardFile, what: &str) -> Result<&'a Loaded> {
    match &file.boards[..] {
        [board] => Ok(board),
        boards => refuse!("the file holds {} cases, but {what} takes one board", boards.len()),
    }
}
