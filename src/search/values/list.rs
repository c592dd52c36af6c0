//! Candidates that are any text: a whole list, or the part of it that is at hand.

use std::collections::HashMap;

use super::{MOST_FLOORS, VALUE_BYTES};
use crate::search::error::{Error, ErrorKind};
use crate::words::quoted;

pub(super) struct List {
    length: u64,
    /// By their positions from 0, ascending.
    values: Vec<(u64, String)>,
    positions: HashMap<String, u64>,
}

/// Adds a value to an index of distinct ones, without the space around it. `path` is that of the list.
pub(super) fn index(
    numbers: &mut HashMap<String, u64>,
    path: &str,
    value: &mut String,
    number: u64,
) -> Result<(), Error> {
    if value.trim().len() < value.len() {
        *value = value.trim().into();
    }
    if value.is_empty() {
        return Err(Error::at(ErrorKind::Invalid, path, "has an empty entry"));
    }
    if value.len() > VALUE_BYTES {
        let fault = format_args!("has {}, which is longer than {VALUE_BYTES} bytes", quoted(value));
        return Err(Error::at(ErrorKind::TooLarge, path, fault));
    }
    if numbers.insert(value.clone(), number).is_some() {
        return Err(Error::at(
            ErrorKind::Invalid,
            path,
            format_args!("has {} twice", quoted(value)),
        ));
    }
    Ok(())
}

impl List {
    pub(super) fn new(length: u64, mut values: Vec<(u64, String)>) -> Result<Self, Error> {
        if length == 0 {
            return Err(Error::at(
                ErrorKind::Missing,
                "list.values",
                "is empty, but needs a value",
            ));
        }
        if length > MOST_FLOORS {
            return Err(Error::invalid("list.length", length, "but must be at most 2^63-1"));
        }
        let mut positions = HashMap::with_capacity(values.len());
        for (position, value) in &mut values {
            index(&mut positions, "list.values", value, *position)?;
        }

        values.sort_unstable_by_key(|(position, _)| *position);
        let refuse = |fault| Err(Error::at(ErrorKind::Invalid, "list.positions", fault));
        if let Some(pair) = values.windows(2).find(|pair| pair[0].0 == pair[1].0) {
            return refuse(format!("has {} twice", pair[0].0));
        }
        if let Some((last, _)) = values.last().filter(|(last, _)| *last >= length) {
            return refuse(format!("has {last}, but the list's length is {length}"));
        }
        Ok(Self { length, values, positions })
    }

    pub(super) fn len(&self) -> u64 {
        self.length
    }

    pub(super) fn get(&self, position: u64) -> Option<&str> {
        let index = self.values.binary_search_by_key(&position, |(known, _)| *known).ok()?;
        Some(&self.values[index].1)
    }

    pub(super) fn position(&self, value: &str) -> Option<u64> {
        self.positions.get(value.trim()).copied()
    }
}
