//! Looks through text of any size in bounded memory.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};

use anyhow::Result;
use regex::bytes::Regex;

/// The longest match that is sure to be found whole. Twice this is held in memory.
pub(super) const LONGEST_MATCH: usize = 1 << 20;
/// How much of the end of a file is read for its last line.
const TAIL: u64 = 64 << 10;
/// How many characters of a probe's output an error shows.
const SHOWN: usize = 200;

/// Gives `take` the first group of each match, or the whole match if the pattern has no group.
pub(super) fn scan(
    mut source: impl Read,
    regex: &Regex,
    take: &mut impl FnMut(&str) -> Result<()>,
) -> Result<()> {
    /// `^` and `\b` look at the character before them, which is at most this many bytes.
    const CONTEXT: usize = 4;

    let mut window = Vec::new();
    let mut from = 0;
    loop {
        let room = 2 * LONGEST_MATCH - window.len();
        let is_last = source.by_ref().take(room as u64).read_to_end(&mut window)? < room;
        // A match that starts past here may go on in the next window, so it is left for that.
        let cut = if is_last { window.len() } else { LONGEST_MATCH };
        while from < cut {
            let Some(groups) = regex.captures_at(&window, from) else { break };
            let whole = groups.get_match();
            if whole.start() >= cut {
                break;
            }
            from = whole.end().max(whole.start() + 1);
            if !whole.is_empty() {
                // Of alternatives that each have a group, only one takes part.
                let number = groups.iter().skip(1).flatten().next().unwrap_or(whole);
                take(&String::from_utf8_lossy(number.as_bytes()))?;
            }
        }
        if is_last {
            return Ok(());
        }
        window.drain(..cut - CONTEXT);
        from = from.saturating_sub(cut) + CONTEXT;
    }
}

/// The last line that is not blank. A carriage return ends a line, as after a progress bar.
pub(super) fn last_line(file: &File) -> io::Result<Option<String>> {
    let tail = tail(file)?;
    Ok(tail.trim_end().rsplit(['\n', '\r']).next().filter(|line| !line.is_empty()).map(Into::into))
}

/// What a file holds, to follow its name in a message.
pub(super) fn excerpt(file: &File) -> io::Result<String> {
    let tail = tail(file)?;
    let tail = tail.trim();
    Ok(match tail.char_indices().rev().nth(SHOWN) {
        Some((start, _)) => format!("ends \"{}\"", &tail[start..]),
        None if tail.is_empty() => "is empty".into(),
        None => format!("is \"{tail}\""),
    })
}

/// Text in quotes, and of long text only its start.
pub(super) fn quoted(text: &str) -> String {
    match text.char_indices().nth(SHOWN) {
        Some((end, _)) => format!("\"{}...\"", &text[..end]),
        None => format!("\"{text}\""),
    }
}

fn tail(mut file: &File) -> io::Result<String> {
    file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(TAIL)))?;
    let mut bytes = Vec::new();
    file.take(TAIL).read_to_end(&mut bytes)?;
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}
