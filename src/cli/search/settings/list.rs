//! Candidates that are a list, and lists on the command line.

use std::io::stdin;
use std::path::Path;

use anyhow::{Context, Result};

use crate::cli::failure::{BadInput, refuse};
use crate::formats::file;

/// The most that a file of values may hold: about 400,000 commit ids.
const VALUES_FILE_MIB: u64 = 16;
const LINE_ENDS: [char; 2] = ['\n', '\r'];

/// From a file with a value a line, or from standard input for `-`.
pub(super) fn read(path: &Path) -> Result<Vec<String>> {
    let bytes = if path == "-" {
        file::read_from(stdin(), VALUES_FILE_MIB)
    } else {
        file::read(path, VALUES_FILE_MIB)
    };
    let unreadable = || format!("cannot read --values-file {}", path.display());
    let bytes = bytes.with_context(|| BadInput(unreadable()))?;
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
    if is_malformed {
        refuse!("{}: it is not UTF-8 text", unreadable());
    }
    let values = lines(&text);
    if values.is_empty() {
        refuse!("--values-file {} holds no values", path.display());
    }
    Ok(values)
}

/// From `--values`, whose entries may hold lines.
pub(super) fn from_flag(entries: &[String]) -> Result<Vec<String>> {
    let numbers: Option<Vec<u64>> = entries.iter().map(|entry| entry.parse().ok()).collect();
    let is_jumbled = numbers.is_some_and(|it| !it.is_sorted() && !it.iter().rev().is_sorted());
    refuse_thousands("--values", entries, |_| is_jumbled, "put a space after the comma")?;
    // A blank entry is kept, so that it is refused.
    let values =
        |it: &String| if it.contains(LINE_ENDS) { lines(it) } else { vec![it.trim().into()] };
    Ok(entries.iter().flat_map(values).collect())
}

fn lines(text: &str) -> Vec<String> {
    text.split(LINE_ENDS).map(str::trim).filter(|line| !line.is_empty()).map(String::from).collect()
}

/// Refuses a number such as `5,000`, which the flag's commas have cut in two. `1,500` may well be
/// two values, so it is refused only if `is_likely` says so of `1500`.
pub(in crate::cli::search) fn refuse_thousands(
    flag: &str,
    entries: &[String],
    is_likely: impl Fn(&str) -> bool,
    for_two: &str,
) -> Result<()> {
    let digits = |text: &str| text.bytes().take_while(u8::is_ascii_digit).count();
    for [head, tail] in entries.array_windows() {
        let lead = head.trim_start().trim_start_matches('-');
        let may_lead =
            (1..=3).contains(&lead.len()) && digits(lead) == lead.len() && !lead.starts_with('0');
        if may_lead
            && digits(tail) == 3
            && (tail.starts_with('0') || is_likely(&format!("{head}{tail}")))
        {
            refuse!(
                "{flag} has {head},{tail}, and a comma parts two values: for one number write {head}{tail}, and for two {for_two}"
            );
        }
    }
    Ok(())
}
