//! Finds JSON among other output: one document, JSON Lines, or either between lines of a log.

use std::io::{self, BufRead, BufReader, Read};

use anyhow::{Result, bail};
use serde::Deserialize;
use serde_json::Value;
use serde_json_path::JsonPath;

/// The largest document. JSONPath needs it whole in memory, where it is up to 16 times as large.
const LARGEST_MIB: u64 = 16;
/// A longer line is read in pieces.
const PIECE: u64 = 64 << 10;

/// Parses a JSONPath, whose `$` or `$.` may be left out.
pub(super) fn parse_path(path: &str) -> Result<JsonPath, String> {
    let whole = match path.chars().next() {
        Some('$') => path.into(),
        Some('.' | '[') => format!("${path}"),
        _ => format!("$.{path}"),
    };
    JsonPath::parse(&whole).map_err(|error| {
        format!("{whole} is not a JSONPath, such as $.results[0].median or $['p(99)']: {error}")
    })
}

/// Gives `take` all that the path matches in each object or array that starts a line. A match that
/// is an array gives its items. Returns what was wrong with the last object that could not be read.
pub(super) fn scan(
    source: impl Read,
    path: &JsonPath,
    take: &mut impl FnMut(&str) -> Result<()>,
) -> Result<Option<String>> {
    let mut lines = Lines::new(source);
    let mut flaw = None;
    // What is indented after a broken document is a part of it, which the path does not mean.
    let mut is_in_wreck = false;
    lines.advance()?;
    while !lines.piece.is_empty() {
        let rest = lines.rest();
        let start = if is_in_wreck { rest } else { rest.trim_ascii_start() };
        let Some(&opening @ (b'{' | b'[')) = start.first() else {
            lines.skip_line()?;
            continue;
        };
        let first_line = lines.number;
        let mut bounded = lines.by_ref().take(LARGEST_MIB << 20);
        let parsed = Value::deserialize(&mut serde_json::Deserializer::from_reader(&mut bounded));
        let is_too_large = bounded.limit() == 0;
        let error = match parsed {
            // In a log, "[1] done" is no document.
            Ok(_) if opening == b'[' && !lines.rest().trim_ascii().is_empty() => {
                lines.skip_line()?;
                continue;
            }
            Ok(document) => {
                is_in_wreck = false;
                path.query(&document).into_iter().try_for_each(|found| take_all(found, take))?;
                continue;
            }
            Err(error) if error.is_io() => return Err(error.into()),
            Err(error) => error,
        };
        if is_too_large {
            flaw = Some(format!("a JSON document may be at most {LARGEST_MIB} MiB"));
        } else if opening == b'{' {
            // Python writes these. To pass over the document would hide a measurement gone wrong.
            if lines.is_just_in(b"NaN") || lines.is_just_in(b"Infinity") {
                bail!("line {} has NaN or Infinity, which JSON does not allow", lines.number);
            }
            flaw = Some(format!("the JSON at line {first_line} is broken: {error}"));
        }
        if lines.number > first_line && lines.starts_line {
            // The line that broke one document may start the next.
            is_in_wreck = true;
            lines.at = 0;
        } else {
            lines.skip_line()?;
        }
    }
    Ok(flaw)
}

fn take_all(found: &Value, take: &mut impl FnMut(&str) -> Result<()>) -> Result<()> {
    match found {
        Value::Array(items) => items.iter().try_for_each(|item| take_all(item, take)),
        Value::String(text) => take(text),
        other => take(&other.to_string()),
    }
}

/// A reader that keeps its current line, so that a parser's failure can be stepped over.
struct Lines<R> {
    source: BufReader<R>,
    /// The current line or a piece of it, and empty at the end.
    piece: Vec<u8>,
    /// How much of the piece has been read.
    at: usize,
    starts_line: bool,
    /// The line's number, from 1.
    number: u64,
}

impl<R: Read> Lines<R> {
    fn new(source: R) -> Self {
        Self { source: BufReader::new(source), piece: vec![], at: 0, starts_line: true, number: 0 }
    }

    fn rest(&self) -> &[u8] {
        &self.piece[self.at..]
    }

    /// Whether the last byte read is the first of `word`.
    fn is_just_in(&self, word: &[u8]) -> bool {
        self.piece[self.at.saturating_sub(1)..].starts_with(word)
    }

    fn advance(&mut self) -> io::Result<()> {
        const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

        self.starts_line = self.piece.last().is_none_or(|&last| last == b'\n');
        self.number += u64::from(self.starts_line);
        self.piece.clear();
        self.source.by_ref().take(PIECE).read_until(b'\n', &mut self.piece)?;
        let has_mark = self.starts_line && self.piece.starts_with(BYTE_ORDER_MARK);
        self.at = if has_mark { BYTE_ORDER_MARK.len() } else { 0 };
        Ok(())
    }

    fn skip_line(&mut self) -> io::Result<()> {
        self.advance()?;
        while !self.starts_line {
            self.advance()?;
        }
        Ok(())
    }
}

impl<R: Read> Read for Lines<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.rest().is_empty() {
            self.advance()?;
        }
        let count = self.rest().read(buffer)?;
        self.at += count;
        Ok(count)
    }
}
