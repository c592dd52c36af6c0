//! Candidates that are a list.

use std::collections::BTreeSet;
use std::io::stdin;
use std::ops::Deref;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result};
use serde::Deserialize;

use crate::cli::failure::{BadInput, refuse};
use crate::formats::file;

/// The most that a file of values may hold: about 400,000 commit ids.
const VALUES_FILE_MIB: u64 = 16;
/// A longer list is sent in part, and not logged twice. That takes a second request, which costs
/// about as much as checking this many bytes of values.
const LONG_BYTES: usize = 64 << 10;

const LINE_ENDS: [char; 2] = ['\n', '\r'];

/// Values with no space around them. A clone is cheap, since there may be a million.
#[derive(Clone, Default, PartialEq, Eq, Deserialize)]
#[serde(from = "Vec<String>")]
pub(in crate::cli::search) struct List(Arc<Vec<String>>);

impl List {
    /// From a file with a value a line, or from standard input for `-`.
    pub(super) fn read(path: &Path) -> Result<Self> {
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
        Ok(values.into())
    }

    /// From `--values`, whose entries may hold lines.
    pub(super) fn from_flag(entries: &[String]) -> Self {
        let split = |entry: &String| {
            if entry.contains(LINE_ENDS) { lines(entry) } else { vec![entry.clone()] }
        };
        entries.iter().flat_map(split).collect::<Vec<_>>().into()
    }

    pub(in crate::cli::search) fn is_long(&self) -> bool {
        self.len() > LONG_BYTES || self.iter().map(String::len).sum::<usize>() > LONG_BYTES
    }

    /// The positions of those of `values` that are in the list, in one pass over it.
    pub(in crate::cli::search) fn positions<'a>(
        &self,
        values: impl IntoIterator<Item = &'a str>,
    ) -> BTreeSet<usize> {
        let wanted: BTreeSet<&str> = values.into_iter().map(str::trim).collect();
        (0..self.len()).filter(|&position| wanted.contains(self[position].as_str())).collect()
    }

    pub(in crate::cli::search) fn position(&self, value: &str) -> Option<usize> {
        let value = value.trim();
        self.iter().position(|listed| listed == value)
    }
}

fn lines(text: &str) -> Vec<String> {
    text.split(LINE_ENDS).map(str::trim).filter(|line| !line.is_empty()).map(String::from).collect()
}

impl From<Vec<String>> for List {
    fn from(mut values: Vec<String>) -> Self {
        for value in &mut values {
            if value.trim().len() < value.len() {
                *value = value.trim().into();
            }
        }
        Self(Arc::new(values))
    }
}

impl Deref for List {
    type Target = [String];

    fn deref(&self) -> &[String] {
        &self.0
    }
}
