//! Some values are too long to send: hashes, since they are many, and any of more than 1,000 bytes.
//! A request has shorter names for them, which are put back in the response.

use std::hash::{DefaultHasher, Hash, Hasher};

use crate::cli::search::settings::List;
use crate::v1::SearchResponse;

/// The longest value that the RPC takes.
const MOST_BYTES: usize = 1_000;
/// So much of a longer one is kept, for the RPC's messages and its plot.
const KEPT_BYTES: usize = 60;

/// The value itself if it can be sent, and else its start with a hash of the whole.
pub(super) fn sendable(value: &str) -> String {
    let value = value.trim();
    if value.len() <= MOST_BYTES {
        return value.into();
    }
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    format!("{}… ({:016x})", &value[..value.floor_char_boundary(KEPT_BYTES)], hasher.finish())
}

/// The list with each value made [`sendable`], if that changes any.
pub(super) fn sendable_list(list: &List) -> Option<List> {
    if list.iter().all(|value| value.len() <= MOST_BYTES) {
        return None;
    }
    Some(list.iter().map(sendable).collect())
}

/// Each value of a response that the command line acts on, or reports as a result.
pub(super) fn values_of(response: &mut SearchResponse) -> impl Iterator<Item = &mut String> {
    let lists = [
        &mut response.next,
        &mut response.obsolete,
        &mut response.unaffordable,
        &mut response.skipped,
    ];
    let singles = [
        &mut response.last_pass,
        &mut response.first_fail,
        &mut response.likeliest,
        &mut response.likeliest_fail,
        &mut response.safe,
    ];
    let suspects = response.suspects.iter_mut().map(|suspect| &mut suspect.value);
    lists.into_iter().flatten().chain(singles.into_iter().flatten()).chain(suspects)
}
