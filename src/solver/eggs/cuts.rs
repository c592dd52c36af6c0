//! The floors that a plan chooses among.
//!
//! A search ends with the critical floor between two neighbouring drops. So the best plan uses the
//! fewest floors that cut the range into pieces within the tolerance, and treats those as the whole
//! building. With no tolerance, they are all the floors that can be tested.

use super::bracket::Bracket;

/// Ascending floors, numbered from 1. They are evenly spaced, except around skips and landmarks.
pub(crate) struct Cuts {
    spacing: u64,
    /// The number and the floor of each cut that begins an evenly spaced run.
    runs: Vec<(u64, u64)>,
    len: u64,
}

impl Cuts {
    /// Each cut is as far above the last as it may be. Each of `landmarks` in the bracket is a cut
    /// too, or if it was skipped, its two neighbours are.
    pub(crate) fn new(bracket: &Bracket, tolerance: u64, landmarks: &[u64]) -> Self {
        let spacing = tolerance.min(bracket.high) + 1;
        let required: Vec<u64> =
            landmarks.iter().flat_map(|&landmark| bracket.around(landmark)).flatten().collect();
        let required_after = |floor| required.iter().copied().filter(|&cut| cut > floor).min();

        let mut cuts = Self { spacing, runs: Vec::new(), len: 0 };
        let mut last = bracket.low;
        // The skipped runs above `last`. Walking them in order is far quicker than a search for each.
        let mut ahead = bracket.untestable();
        loop {
            ahead = &ahead[ahead.iter().take_while(|run| run.1 <= last).count()..];
            let run_from = |floor| ahead.iter().copied().find(|run| run.1 >= floor);
            let mut spaced = None;
            if bracket.high - last >= spacing {
                let floor = last + spacing;
                let [below, above] = bracket.beside(floor, run_from(floor));
                spaced = below.filter(|&floor| floor > last).or(above);
            }
            let Some(first) = spaced.into_iter().chain(required_after(last)).min() else {
                return cuts;
            };
            let next_skip = run_from(first).map(|run| run.0);
            let obstacle = next_skip.into_iter().chain(required_after(first)).min();
            let more = (obstacle.map_or(bracket.high, |floor| floor - 1) - first) / spacing;
            cuts.runs.push((cuts.len + 1, first));
            cuts.len += 1 + more;
            last = first + more * spacing;
        }
    }

    pub(crate) fn len(&self) -> u64 {
        self.len
    }

    pub(crate) fn spacing(&self) -> u64 {
        self.spacing
    }

    /// The floor of a cut. `number` is from 1 to [`len`](Self::len).
    pub(crate) fn floor(&self, number: u64) -> u64 {
        let (first_number, first) = self.runs[self.runs.partition_point(|run| run.0 <= number) - 1];
        first + (number - first_number) * self.spacing
    }
}
