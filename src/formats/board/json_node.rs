//! JSON values that know their place, and objects that keep repeated keys.

use std::fmt;

use serde::de::{Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

use super::text::quoted;
use super::{Fault, number};
use crate::wire::limits;

/// A longer list or map is cut here. That bounds the memory, and still leaves too many jumps to accept.
pub(super) const MOST_ENTRIES: usize = 2 * limits::JUMPS as usize + 2;

/// A value within a valid document. It is parsed only as far as it is asked about.
#[derive(Clone, Copy)]
pub(super) struct Node<'a> {
    document: &'a str,
    source: &'a str,
}

impl<'a> Node<'a> {
    pub(super) fn root(document: &'a str) -> Result<Self, Fault> {
        let value: &RawValue = serde_json::from_str(document).map_err(|error| {
            let line_start = document
                .split_inclusive('\n')
                .take(error.line().saturating_sub(1))
                .map(str::len)
                .sum();
            let message = error.to_string();
            let cause = message.split(" at line ").next().unwrap_or_default();
            Fault::at(line_start, format!("not valid JSON: {cause}, at column {}", error.column()))
        })?;
        Ok(Self { document, source: value.get() })
    }

    fn child(self, value: &'a RawValue) -> Self {
        Self { source: value.get(), ..self }
    }

    pub(super) fn offset(self) -> usize {
        self.source.as_ptr().addr() - self.document.as_ptr().addr()
    }

    pub(super) fn fault(self, message: impl Into<String>) -> Fault {
        Fault::at(self.offset(), message)
    }

    /// A fault that says what this is, and what it must be.
    pub(super) fn mismatch(self, role: &str, wanted: &str) -> Fault {
        self.fault(format!(
            "{role} is {}, but must be {wanted}",
            quoted(self.source.trim_matches('"'))
        ))
    }

    pub(super) fn source(self) -> &'a str {
        self.source
    }

    pub(super) fn is_scalar(self) -> bool {
        !self.source.starts_with(['[', '{'])
    }

    pub(super) fn is_null(self) -> bool {
        self.source == "null"
    }

    /// A string's content, or any other value as it is written.
    pub(super) fn text(self) -> String {
        serde_json::from_str::<String>(self.source)
            .map_or_else(|_| self.source.into(), |text| text.trim().into())
    }

    pub(super) fn square(self, role: &str) -> Result<u32, Fault> {
        // Inside quotes, a number may be as ambiguous as in a spreadsheet.
        let read =
            if self.source.starts_with('"') { number::square_in_cell } else { number::square };
        read(role, &self.text()).map_err(|message| self.fault(message))
    }

    pub(super) fn array(self) -> Option<Vec<Self>> {
        let items: Vec<&RawValue> =
            serde_json::Deserializer::from_str(self.source).deserialize_seq(Items).ok()?;
        Some(items.into_iter().map(|item| self.child(item)).collect())
    }

    /// The keys and values in order, repeats included.
    pub(super) fn object(self) -> Option<Vec<(Self, Self)>> {
        let entries =
            serde_json::Deserializer::from_str(self.source).deserialize_map(Entries).ok()?;
        Some(entries.into_iter().map(|(key, value)| (self.child(key), self.child(value))).collect())
    }
}

struct Entries;

impl<'de> Visitor<'de> for Entries {
    type Value = Vec<(&'de RawValue, &'de RawValue)>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        let entries = std::iter::from_fn(|| map.next_entry().transpose())
            .take(MOST_ENTRIES)
            .collect::<Result<Vec<_>, _>>()?;
        while entries.len() == MOST_ENTRIES && map.next_entry::<IgnoredAny, IgnoredAny>()?.is_some()
        {
        }
        Ok(entries)
    }
}

struct Items;

impl<'de> Visitor<'de> for Items {
    type Value = Vec<&'de RawValue>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an array")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Self::Value, A::Error> {
        let items = std::iter::from_fn(|| list.next_element().transpose())
            .take(MOST_ENTRIES)
            .collect::<Result<Vec<_>, _>>()?;
        while items.len() == MOST_ENTRIES && list.next_element::<IgnoredAny>()?.is_some() {}
        Ok(items)
    }
}
