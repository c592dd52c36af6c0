//! The peak memory of a probe and its children.
//!
//! The kernel keeps an exact high-water mark, but only of the largest single process. What several
//! hold at once has to be sampled.

use std::convert::Infallible;
use std::time::Duration;

use sysinfo::Process;

use super::family::Family;
use crate::cli::signals::own_status;

/// The longest pause between samples. A shorter one catches briefer peaks, and takes more of the
/// processor from the probe.
const LONGEST_PAUSE: Duration = Duration::from_millis(50);

/// The most bytes that a probe and its children had resident at once.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Memory {
    Measured(u64),
    /// A small probe ended before the first sample.
    AtMost(u64),
}

pub(super) struct Peak {
    probe: u32,
    sampled: u64,
}

impl Peak {
    pub(super) fn of(probe: u32) -> Self {
        Self { probe, sampled: 0 }
    }

    /// Samples until it is dropped, and most often at first, in case the probe is brief.
    pub(super) async fn sample(&mut self) -> Infallible {
        let mut family = Family::of(self.probe);
        let mut pause = Duration::from_millis(1);
        let mut last_total = 0;
        loop {
            let members = family.living().into_iter().filter(|process| !self.is_sentinel(process));
            let sizes: Vec<u64> = members.map(Process::memory).collect();
            let total = sizes.iter().sum();
            let largest = sizes.into_iter().max().unwrap_or(0);
            // Between fork and exec a child seems as large as its parent, so a total must last.
            self.sampled = self.sampled.max(largest).max(last_total.min(total));
            last_total = total;
            tokio::time::sleep(pause).await;
            pause = LONGEST_PAUSE.min(pause * 2);
        }
    }

    /// The search's only other child in a probe's group is the one that watches the terminal.
    fn is_sentinel(&self, process: &Process) -> bool {
        let is_ours = process.parent().is_some_and(|id| id.as_u32() == std::process::id());
        is_ours && process.pid().as_u32() != self.probe
    }

    /// The peak, given the kernel's mark for the probe.
    pub(super) fn with_high_water_mark(&self, mark: u64) -> Memory {
        // Linux starts a child's mark at its parent's, so up to there it is only a bound.
        let is_a_bound = own_mark().is_some_and(|own| mark <= own);
        match self.sampled {
            0 if is_a_bound => Memory::AtMost(mark),
            sampled if is_a_bound => Memory::Measured(sampled),
            sampled => Memory::Measured(sampled.max(mark)),
        }
    }
}

/// The search's own high-water mark in bytes, and a little more, as the kernel's count is rough.
fn own_mark() -> Option<u64> {
    let kibibytes: u64 = own_status("VmHWM")?.strip_suffix(" kB")?.parse().ok()?;
    Some((kibibytes + 1024) * 1024)
}
