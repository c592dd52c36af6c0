//! Reads output of any size as plain text, in bounded memory.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;

use anstream::adapter::StripStr;
use anyhow::Result;

/// The longest match or document that is sure to be seen whole. Twice this is held in memory.
pub(super) const LONGEST: usize = 16 << 20;
/// How much of the text before a match is sure to be seen.
pub(super) const CONTEXT: usize = 1 << 10;
const PIECE: usize = 64 << 10;
/// How many characters of a probe's output an error shows.
const SHOWN: usize = 200;

/// What a probe wrote: a file, from some byte on.
pub(super) struct Source {
    pub name: String,
    pub file: File,
    pub start: u64,
    /// What the file held before, if the probe wrote over it.
    pub replaced: Option<File>,
}

impl Source {
    pub(super) fn new(name: &str, file: &File) -> io::Result<Self> {
        Ok(Self { name: name.into(), file: file.try_clone()?, start: 0, replaced: None })
    }

    /// Shows `look` the text, with no colours, in windows that overlap. It is to take what starts in
    /// the range, and say where that ended. Gives the last window.
    pub(super) fn windows(
        &self,
        mut look: impl FnMut(&str, Range<usize>) -> Result<usize>,
    ) -> Result<String> {
        (&self.file).seek(SeekFrom::Start(self.start))?;
        let (mut decoder, mut colours) = (encoding_rs::UTF_8.new_decoder(), StripStr::new());
        let (mut bytes, mut piece) = (vec![0; PIECE], String::with_capacity(4 * PIECE));
        let (mut window, mut from) = (String::with_capacity(2 * LONGEST + 4 * PIECE), 0);
        loop {
            let count = (&self.file).read(&mut bytes)?;
            piece.clear();
            _ = decoder.decode_to_string(&bytes[..count], &mut piece, count == 0);
            // What is printed after a move back does not continue the number before it.
            let moves = ["\x1b[G", "\x1b[0G", "\x1b[1G", "\x08"];
            let text = moves.iter().fold(piece.clone(), |text, back| text.replace(*back, "\r"));
            for line in text.split_inclusive('\n') {
                window.extend(colours.strip_next(line.trim_end_matches('\n')));
                // A stray escape, as in binary output, must not eat into the next line.
                if line.ends_with('\n') {
                    window.push('\n');
                    colours = StripStr::new();
                }
            }
            if count == 0 {
                look(&window, from..window.len())?;
                return Ok(window);
            }
            if window.len() >= 2 * LONGEST {
                let cut = window.floor_char_boundary(LONGEST);
                let gone = window.floor_char_boundary(cut - CONTEXT);
                from = look(&window, from..cut)?.max(cut) - gone;
                window.drain(..gone);
            }
        }
    }

    /// The last line that is not blank. A carriage return ends a line, as after a progress bar.
    pub(super) fn last_line(&self) -> Result<String> {
        let tail = self.windows(|_, range| Ok(range.end))?;
        Ok(tail.trim_end().rsplit(['\n', '\r']).next().unwrap_or_default().into())
    }

    /// Its name and what it holds, for a message.
    pub(super) fn story(&self) -> Result<String> {
        let tail = self.windows(|_, range| Ok(range.end))?;
        let (name, tail) = (&self.name, tail.trim());
        Ok(match tail.char_indices().rev().nth(SHOWN) {
            Some((start, _)) => format!("{name} ends \"{}\"", &tail[start..]),
            None if tail.is_empty() => format!("{name} is empty"),
            None => format!("{name} is \"{tail}\""),
        })
    }
}

/// Text in quotes, and of long text only its start.
pub(super) fn quoted(text: &str) -> String {
    match text.char_indices().nth(SHOWN) {
        Some((end, _)) => format!("\"{}...\"", &text[..end]),
        None => format!("\"{text}\""),
    }
}

/// Takes the name of what was measured, which may be empty, and the text of its number.
pub(super) type Take<'a> = dyn FnMut(&str, &str) -> Result<()> + 'a;
