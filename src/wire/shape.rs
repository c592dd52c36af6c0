//! What can be told of a request before it is decoded.
//!
//! Decoding makes a request larger: 4 MiB of empty batch items would become hundreds of megabytes.
//! So lists of large entries are counted first, and the rest is bounded by the request's length.

use prost::encoding::{DecodeContext, decode_key, skip_field};
use prost_reflect::MessageDescriptor;

use super::{Refusal, check, limits};

/// The lists that are counted, by their field's name in any request.
const LISTS: [List; 2] = [
    List { name: "requests", limit: limits::BATCH_ITEMS, entry_bytes: 1_024 },
    List { name: "history", limit: limits::HISTORY_ENTRIES, entry_bytes: 64 },
];
/// The memory that each encoded byte may take while it is decoded. A face of one byte becomes four,
/// in a vector that holds its old block and one twice as large while it grows.
const DECODING_FACTOR: u64 = 14;
/// The same once the request is checked, and only the solver's copy is left.
const CHECKED_FACTOR: u64 = 5;

#[derive(Clone, Copy, Debug)]
struct List {
    name: &'static str,
    limit: u64,
    /// The memory of an entry, decoded and checked.
    entry_bytes: u64,
}

/// A request type's counted list, if it has one, with the field's number.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Shape(Option<(u32, List)>);

/// The memory that a request takes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Footprint {
    pub decoding: u64,
    pub checked: u64,
}

impl Shape {
    pub(crate) fn of(request: &MessageDescriptor) -> Self {
        Self(
            LISTS
                .iter()
                .find_map(|list| Some((request.get_field_by_name(list.name)?.number(), *list))),
        )
    }

    /// The largest footprint of any request of this length that passes [`check`](Self::check).
    pub(crate) fn worst_footprint(self, length: usize) -> Footprint {
        // An entry takes at least its key and its length.
        self.footprint(length, length / 2)
    }

    /// Refuses an encoded request whose list is too long, or else gives its footprint.
    pub(crate) fn check(self, message: &[u8]) -> Result<Footprint, Refusal> {
        let Some((number, list)) = self.0 else { return Ok(self.footprint(message.len(), 0)) };
        let (mut rest, mut entries) = (message, 0);
        // The decoder will stop at a fault no later than this does, so it makes no more entries.
        while !rest.is_empty()
            && let Ok((field, wire_type)) = decode_key(&mut rest)
            && skip_field(wire_type, field, &mut rest, DecodeContext::default()).is_ok()
        {
            entries += usize::from(field == number);
        }
        check::entries(list.name, entries, list.limit, "")?;
        Ok(self.footprint(message.len(), entries))
    }

    fn footprint(self, length: usize, entries: usize) -> Footprint {
        let list = self.0.map_or(0, |(_, list)| list.entry_bytes * list.limit.min(entries as u64));
        let length = length as u64;
        Footprint {
            decoding: DECODING_FACTOR * length + list,
            checked: CHECKED_FACTOR * length + list,
        }
    }
}
