//! What the batch RPCs share.

use super::{Reason, Refusal, check, limits};
use crate::solver::pace::Demand;

/// The steps of a quick answer or an error.
pub(super) const ITEM_STEPS: usize = 2_000;
/// A move with its framing, at its largest.
const MOVE_BYTES: usize = 16;
/// The framing of an error within the response.
const FRAMING_BYTES: usize = 6;
/// An item's result in memory and encoded, if it is an error with its details.
const RESULT_BYTES: u64 = 1_200;

/// The checked items of a batch.
pub(super) struct Batch<T> {
    pub items: Vec<Result<T, Refusal>>,
    /// What the results need, apart from the items' own work.
    pub demand: Demand,
    /// The bytes that an item's error may take, so that the response fits.
    error_room: usize,
}

impl<T> Batch<T> {
    /// Checks each request with `parse`. `work` says how much of `work_limit` an item uses.
    /// An item that would pass what is left is refused, at `work_field`.
    pub(super) fn new<R>(
        requests: Vec<R>,
        (work_field, work_limit): (&str, u64),
        parse: impl Fn(R) -> Result<T, Refusal>,
        work: impl Fn(&T) -> u64,
    ) -> Result<Self, Refusal> {
        let len = requests.len();
        check::entries("requests", len, limits::BATCH_ITEMS, "")?;
        let mut left = work_limit;
        let admit = |request| {
            let item = parse(request)?;
            let work = work(&item);
            left = left.checked_sub(work).ok_or_else(|| {
                let fault = format_args!(
                    "needs {work} units of work, but the batch has {left} left of {work_limit}"
                );
                Refusal::field(Reason::LimitExceeded, work_field, fault)
            })?;
            Ok(item)
        };
        // What is left of a response that also holds the most moves that one can.
        let room_for_errors = limits::RESPONSE_BYTES - limits::MOVES * MOVE_BYTES;
        Ok(Self {
            items: requests.into_iter().map(admit).collect(),
            demand: Demand { steps: (ITEM_STEPS * len) as u64, bytes: RESULT_BYTES * len as u64 },
            error_room: room_for_errors / len.max(1) - FRAMING_BYTES,
        })
    }

    /// The items in order, with each refusal as an error that fits the response.
    pub(super) fn into_items(self) -> impl Iterator<Item = Result<T, tonic_types::Status>> {
        self.items
            .into_iter()
            .map(move |item| item.map_err(|refusal| refusal.into_item(self.error_room)))
    }
}
