//! What can be told of a request before it is decoded.
//!
//! Decoding makes a request larger: 4 MiB of empty batch items would become hundreds of megabytes.
//! So lists of large entries are counted first, and the rest is bounded by the request's length.

use prost::encoding::{DecodeContext, WireType, decode_key, decode_varint, skip_field};
use prost_reflect::MessageDescriptor;

use super::{Refusal, check, limits};

/// The lists that are counted, by their path in any request.
static LISTS: [List; 9] = [
    List { path: "requests", limit: limits::BATCH_ITEMS, entry_bytes: 1_024 },
    List { path: "history", limit: limits::HISTORY_ENTRIES, entry_bytes: 64 },
    List { path: "probes", limit: limits::SEARCH_PROBES, entry_bytes: 128 },
    List { path: "list.values", limit: limits::SEARCH_CANDIDATES, entry_bytes: 40 },
    List { path: "list.positions", limit: limits::SEARCH_CANDIDATES, entry_bytes: 8 },
    List { path: "graph.commits", limit: limits::SEARCH_CANDIDATES, entry_bytes: 64 },
    List { path: "probes.readings", limit: limits::SEARCH_CANDIDATES, entry_bytes: 32 },
    List {
        path: "graph.commits.outside_parents",
        limit: limits::SEARCH_CANDIDATES,
        entry_bytes: 32,
    },
    List { path: "graph.good", limit: limits::GOOD_COMMITS, entry_bytes: 40 },
];
/// The memory that each encoded byte may take while it is decoded. A face of one byte becomes four,
/// in a vector that holds its old block and one twice as large while it grows.
const DECODING_FACTOR: u64 = 14;
/// The same once the request is checked, and only the solver's copy is left.
const CHECKED_FACTOR: u64 = 5;

#[derive(Debug)]
struct List {
    path: &'static str,
    limit: u64,
    /// The memory of an entry, decoded and checked.
    entry_bytes: u64,
}

/// One of [`LISTS`], as a request type has it.
#[derive(Debug)]
struct Counted {
    list: &'static List,
    /// The field numbers along its path.
    numbers: Vec<u32>,
    /// Whether it holds integers, which may be packed into one field.
    is_packed: bool,
}

/// The counted lists of a request type.
#[derive(Debug)]
pub(crate) struct Shape(Vec<Counted>);

/// The memory that a request takes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Footprint {
    pub decoding: u64,
    pub checked: u64,
}

impl Shape {
    pub(crate) fn of(request: &MessageDescriptor) -> Self {
        Self(LISTS.iter().filter_map(|list| Counted::new(request, list)).collect())
    }

    /// The largest footprint of any request of this length that passes [`check`](Self::check).
    pub(crate) fn worst_footprint(&self, length: usize) -> Footprint {
        // An entry takes at least its key and its length.
        let most = |counted: &Counted| counted.list.limit.min(length as u64 / 2);
        Footprint::new(length, self.0.iter().map(|it| it.list.entry_bytes * most(it)).sum())
    }

    /// Refuses an encoded request with a list that is too long, or else gives its footprint.
    pub(crate) fn check(&self, message: &[u8]) -> Result<Footprint, Refusal> {
        let mut lists = 0;
        for counted in &self.0 {
            let entries = counted.entries(message, &counted.numbers);
            check::entries(counted.list.path, entries, counted.list.limit, "")?;
            lists += counted.list.entry_bytes * entries as u64;
        }
        Ok(Footprint::new(message.len(), lists))
    }
}

impl Footprint {
    fn new(length: usize, lists: u64) -> Self {
        let length = length as u64;
        Self {
            decoding: DECODING_FACTOR * length + lists,
            checked: CHECKED_FACTOR * length + lists,
        }
    }
}

impl Counted {
    fn new(request: &MessageDescriptor, list: &'static List) -> Option<Self> {
        let mut counted = Self { list, numbers: Vec::new(), is_packed: false };
        let mut message = Some(request.clone());
        for name in list.path.split('.') {
            let field = message?.get_field_by_name(name)?;
            counted.numbers.push(field.number());
            counted.is_packed = field.is_packed();
            message = field.kind().as_message().cloned();
        }
        Some(counted)
    }

    /// The entries in an encoded message, where `numbers` lead from it to the list.
    fn entries(&self, mut message: &[u8], numbers: &[u32]) -> usize {
        let mut entries = 0;
        // The decoder will stop at a fault no later than this does, so it makes no more entries.
        while let Some((number, contents)) = next_field(&mut message) {
            entries += match numbers {
                [first, ..] if *first != number => 0,
                // Each packed integer ends in a byte whose top bit is clear.
                [_] if self.is_packed => contents.iter().filter(|&&byte| byte < 0x80).count(),
                [] | [_] => 1,
                [_, rest @ ..] => self.entries(contents, rest),
            };
        }
        entries
    }
}

/// Takes one field off an encoded message: its number, and its contents without their length.
fn next_field<'a>(message: &mut &'a [u8]) -> Option<(u32, &'a [u8])> {
    let (number, wire_type) = decode_key(message).ok()?;
    let start = *message;
    skip_field(wire_type, number, message, DecodeContext::default()).ok()?;
    let mut contents = &start[..start.len() - message.len()];
    if wire_type == WireType::LengthDelimited {
        decode_varint(&mut contents).ok()?;
    }
    Some((number, contents))
}
