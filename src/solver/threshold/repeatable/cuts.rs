//! The floors that a plan chooses among.
//!
//! A search ends with C between two neighbouring drops. So the best plan uses the fewest floors that
//! cut the range into pieces within the tolerance, and treats those as the whole building.

use crate::solver::threshold::skips::Skips;

/// Ascending floors, numbered from 1. They are evenly spaced, except around skips.
pub(super) struct Cuts {
    spacing: u64,
    /// The number and the floor of each cut that begins an evenly spaced run.
    runs: Vec<(u64, u64)>,
    len: u64,
}

impl Cuts {
    /// For values of C from `low` to `high`. Each cut is as far above the last as it may be.
    pub(super) fn new(low: u64, high: u64, tolerance: u64, skips: &Skips) -> Self {
        let spacing = tolerance.min(high) + 1;
        let mut cuts = Self { spacing, runs: Vec::new(), len: 0 };
        let mut last = low;
        while high - last >= spacing {
            let [below, above] = skips.around(last + spacing);
            let Some(first) = below.filter(|&floor| floor > last).or(above) else { break };
            let end = skips.next_after(first).map_or(high, |skip| skip - 1);
            let more = (end - first) / spacing;
            cuts.runs.push((cuts.len + 1, first));
            cuts.len += 1 + more;
            last = first + more * spacing;
        }
        cuts
    }

    pub(super) fn len(&self) -> u64 {
        self.len
    }

    pub(super) fn spacing(&self) -> u64 {
        self.spacing
    }

    pub(super) fn floor(&self, number: u64) -> u64 {
        let (first_number, first) = self.runs[self.runs.partition_point(|run| run.0 <= number) - 1];
        first + (number - first_number) * self.spacing
    }
}
