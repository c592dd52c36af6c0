//! The mathematics, with no network and no runtime.

pub use memory::MemoryLimitError;

pub mod eggs;
mod memory;
pub(crate) mod pace;
pub mod snakes;

/// The first number from `low` up to `end` for which `holds` is true, or else `end`. Once true, it
/// must stay true.
pub(crate) fn first_where(mut low: u64, mut end: u64, holds: impl Fn(u64) -> bool) -> u64 {
    while low < end {
        let middle = low.midpoint(end);
        if holds(middle) { end = middle } else { low = middle + 1 }
    }
    low
}
