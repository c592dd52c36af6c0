//! Candidates that are a list.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::fmt;
use std::io::stdin;
use std::ops::Index;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result};
use serde::de::{SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::cli::failure::{BadInput, refuse};
use crate::formats::file;

/// The most that a file of values may hold: about 400,000 commit ids.
const VALUES_FILE_MIB: u64 = 16;
/// Of a longer list, a request holds only the values that it mentions, and a change of settings does not log the
/// list again. Naming the answer's values then takes a second request, which costs about as much as the server's
/// checking this many bytes of values.
const LONG_BYTES: usize = 64 << 10;

const LINE_ENDS: [char; 2] = ['\n', '\r'];

/// Values with no space around them. A clone is cheap.
#[derive(Clone, Default, PartialEq, Eq)]
pub(in crate::cli::search) struct List(Arc<Packed>);

/// All the values in one string. Every step of a search reads the list from the log, and with a million
/// values, allocating a string for each would take most of the step's time.
#[derive(Default, PartialEq, Eq)]
struct Packed {
    text: String,
    /// Where each value ends in `text`.
    ends: Vec<usize>,
}

impl Packed {
    fn push(&mut self, value: &str) {
        self.text.push_str(value.trim());
        self.ends.push(self.text.len());
    }
}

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
        let values: Self = lines(&text).collect();
        if values.is_empty() {
            refuse!("--values-file {} holds no values", path.display());
        }
        Ok(values)
    }

    /// From `--values`, whose entries may hold lines.
    pub(super) fn from_flag(entries: &[String]) -> Self {
        let mut values = Vec::new();
        for entry in entries {
            if entry.contains(LINE_ENDS) {
                values.extend(lines(entry));
            } else {
                // It is kept even if blank, so that it is refused.
                values.push(entry);
            }
        }
        values.into_iter().collect()
    }

    pub(in crate::cli::search) fn len(&self) -> usize {
        self.0.ends.len()
    }

    pub(in crate::cli::search) fn is_empty(&self) -> bool {
        self.0.ends.is_empty()
    }

    pub(in crate::cli::search) fn is_long(&self) -> bool {
        self.len() > LONG_BYTES || self.0.text.len() > LONG_BYTES
    }

    pub(in crate::cli::search) fn iter(&self) -> impl Iterator<Item = &str> {
        (0..self.len()).map(|position| &self[position])
    }

    /// The positions of those of `values` that are in the list, in one pass over it.
    pub(in crate::cli::search) fn positions<'a>(
        &self,
        values: impl IntoIterator<Item = &'a str>,
    ) -> BTreeSet<usize> {
        let wanted: BTreeSet<&str> = values.into_iter().map(str::trim).collect();
        if wanted.is_empty() {
            return BTreeSet::new();
        }
        (0..self.len()).filter(|&position| wanted.contains(&self[position])).collect()
    }

    pub(in crate::cli::search) fn position(&self, value: &str) -> Option<usize> {
        let value = value.trim();
        self.iter().position(|listed| listed == value)
    }
}

fn lines(text: &str) -> impl Iterator<Item = &str> {
    text.split(LINE_ENDS).filter(|line| !line.trim().is_empty())
}

impl Index<usize> for List {
    type Output = str;

    fn index(&self, position: usize) -> &str {
        let Packed { text, ends } = &*self.0;
        let start = if position == 0 { 0 } else { ends[position - 1] };
        &text[start..ends[position]]
    }
}

impl<Text: AsRef<str>> FromIterator<Text> for List {
    fn from_iter<Values: IntoIterator<Item = Text>>(values: Values) -> Self {
        let mut packed = Packed::default();
        values.into_iter().for_each(|value| packed.push(value.as_ref()));
        Self(Arc::new(packed))
    }
}

impl Serialize for List {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.iter())
    }
}

impl<'de> Deserialize<'de> for List {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_seq(Packed::default())
    }
}

impl<'de> Visitor<'de> for Packed {
    type Value = List;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a list of strings")
    }

    fn visit_seq<Values: SeqAccess<'de>>(
        mut self,
        mut values: Values,
    ) -> Result<List, Values::Error> {
        /// A string that is copied only if it has escapes.
        #[derive(Deserialize)]
        struct Text<'a>(#[serde(borrow)] Cow<'a, str>);

        while let Some(Text(value)) = values.next_element()? {
            self.push(&value);
        }
        Ok(List(Arc::new(self)))
    }
}
