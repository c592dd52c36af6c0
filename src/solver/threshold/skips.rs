//! Floors that cannot be tested. They come in stretches, so their neighbours are suspect too.

use crate::solver::eggs::{Observation, Outcome};

/// The skipped floors in a range, ascending and distinct.
pub(super) struct Skips {
    floors: Vec<u64>,
    /// The range is the floors above `low`, up to `high`.
    low: u64,
    high: u64,
}

/// Skipped floors close enough together to be taken for one stretch.
#[derive(Clone, Copy)]
struct Stretch {
    first: u64,
    last: u64,
    skips: u32,
}

impl Stretch {
    /// How far beyond its ends it may go on. This doubles with each skip.
    fn reach(self) -> u64 {
        (self.last - self.first + 1).min(1 << (self.skips - 1).min(60))
    }
}

impl Skips {
    /// Those above `low`, up to `high`.
    pub(super) fn new(history: &[Observation], low: u64, high: u64) -> Self {
        let skipped = history.iter().filter(|entry| entry.outcome == Outcome::Skipped);
        let mut floors: Vec<_> = skipped
            .map(|entry| entry.floor)
            .filter(|&floor| low < floor && floor <= high)
            .collect();
        floors.sort_unstable();
        floors.dedup();
        Self { floors, low, high }
    }

    /// How many floors of the range can be tested.
    pub(super) fn testable(&self) -> u64 {
        self.high - self.low - self.floors.len() as u64
    }

    /// The first skipped floor above `floor`.
    pub(super) fn next_after(&self, floor: u64) -> Option<u64> {
        self.floors.get(self.floors.partition_point(|&skip| skip <= floor)).copied()
    }

    /// The nearest testable floors of the range, at or below `floor` and at or above it.
    pub(super) fn around(&self, floor: u64) -> [Option<u64>; 2] {
        let (below, above) = match self.floors.binary_search(&floor) {
            Err(_) => (floor, floor),
            Ok(index) => {
                // Along consecutive skips, a floor less its index stays the same.
                let offset = |index: usize| self.floors[index] - index as u64;
                let first_with =
                    |least: u64| partition(self.floors.len(), |index| offset(index) < least);
                let (first, end) = (first_with(offset(index)), first_with(offset(index) + 1));
                (self.floors[first] - 1, self.floors[end - 1] + 1)
            }
        };
        [below, above].map(|floor| (self.low < floor && floor <= self.high).then_some(floor))
    }

    /// Whether [`step_away`](Self::step_away) can move any floor.
    pub(super) fn has_stretch(&self) -> bool {
        !self.stretches().is_empty()
    }

    /// Moves each floor that is near a stretch to a safer distance from it, or halfway to the end of
    /// the range if that is nearer. `downwards` prefers the side that risks no egg.
    pub(super) fn step_away(&self, floors: &mut [u64], downwards: bool) {
        let stretches = self.stretches();
        for floor in floors {
            let is_near = |stretch: &&Stretch| {
                (stretch.first.saturating_sub(stretch.reach())..=stretch.last + stretch.reach())
                    .contains(floor)
            };
            let Some(stretch) = stretches.iter().find(is_near) else { continue };
            let (room_below, room_above) = (stretch.first - 1 - self.low, self.high - stretch.last);
            let distance = |room: u64| room.div_ceil(2).min(stretch.reach() + 1);
            let below = (room_below > 0).then(|| stretch.first - distance(room_below));
            let above = (room_above > 0).then(|| stretch.last + distance(room_above));
            let sides = below.into_iter().chain(above.filter(|_| !downwards || below.is_none()));
            let testable = sides.filter_map(|side| self.around(side).into_iter().flatten().next());
            *floor = testable.min_by_key(|side| side.abs_diff(*floor)).unwrap_or(*floor);
        }
    }

    /// One skip alone says nothing of its neighbours, so each of these has at least two.
    fn stretches(&self) -> Vec<Stretch> {
        let mut stretches: Vec<Stretch> = Vec::new();
        for &floor in &self.floors {
            let mut stretch = Stretch { first: floor, last: floor, skips: 1 };
            while let Some(before) = stretches
                .pop_if(|before| stretch.first - before.last <= before.reach() + stretch.reach())
            {
                stretch = Stretch {
                    first: before.first,
                    last: floor,
                    skips: before.skips.saturating_add(stretch.skips),
                };
            }
            stretches.push(stretch);
        }
        stretches.retain(|stretch| stretch.skips > 1);
        stretches
    }
}

/// The first index up to `len` for which `is_before` is false.
fn partition(len: usize, is_before: impl Fn(usize) -> bool) -> usize {
    super::first_where(0, len as u64, |index| !is_before(index as usize)) as usize
}
