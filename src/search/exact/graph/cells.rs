//! Culprits that some probes cannot tell apart.
//!
//! Two commits are in one cell if they are ancestors of just the same probed commits. Any outcomes are
//! then as likely with one as the culprit as with the other, so a likelihood is needed only for each cell.

use std::collections::HashMap;

use crate::search::history::History;
use crate::solver::pace::Pace;

pub(super) struct Cells {
    /// The probed commits, ascending.
    probed: Vec<usize>,
    /// The cell of each commit, and then that of there being no culprit.
    pub of: Vec<u32>,
    /// For each cell, a bit for each probed commit: whether it would see the change.
    signatures: Vec<Vec<u64>>,
}

impl Cells {
    pub(super) async fn new(history: &History, mut probed: Vec<usize>, pace: &mut Pace) -> Self {
        probed.sort_unstable();
        probed.dedup();
        let mut of = vec![0; history.len() + 1];
        let mut signatures = vec![Vec::new()];
        for batch in probed.chunks(64) {
            let parts = split(&mut of, &history.ancestors(batch));
            let signature =
                |(cell, bits): (u32, u64)| [&signatures[cell as usize][..], &[bits]].concat();
            signatures = parts.into_iter().map(signature).collect();
            pace.spend(4 * history.steps()).await;
        }
        Self { probed, of, signatures }
    }

    pub(super) fn len(&self) -> usize {
        self.signatures.len()
    }

    /// Where a probed commit's bit is in the signatures.
    pub(super) fn bit(&self, commit: u64) -> usize {
        self.probed.partition_point(|&probed| (probed as u64) < commit)
    }

    /// Whether the probed commit with this bit would see the change, if the culprit were in this cell.
    pub(super) fn sees(&self, cell: usize, bit: usize) -> bool {
        self.signatures[cell][bit / 64] >> (bit % 64) & 1 == 1
    }
}

/// Renumbers `cells` so that commits with different `bits` are in different ones. Gives the old number
/// and the bits of each new cell. Entries past the end of `bits` have none.
pub(in crate::search) fn split(cells: &mut [u32], bits: &[u64]) -> Vec<(u32, u64)> {
    let mut parts = Vec::new();
    let mut numbers = HashMap::new();
    // Neighbours mostly share a cell, which spares a lookup.
    let mut last = None;
    for (index, cell) in cells.iter_mut().enumerate() {
        let part = (*cell, bits.get(index).copied().unwrap_or(0));
        *cell = match last {
            Some((last_part, number)) if last_part == part => number,
            _ => *numbers.entry(part).or_insert_with(|| {
                parts.push(part);
                parts.len() as u32 - 1
            }),
        };
        last = Some((part, *cell));
    }
    parts
}
