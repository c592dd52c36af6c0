//! The table of fewest drops, a chunk at a time, in memory that does not grow with it.

use std::num::NonZeroU32;

use super::classic::{Cell, ClassicTable};
use super::coverage::Band;
use super::{MinDrops, min_drops};
use crate::solver::pace::Pace;

/// The classic method ends a chunk early after this many steps, so that none keeps a reader waiting.
const CLASSIC_STEPS_PER_CHUNK: usize = 2_000_000;

/// Consecutive cells of one row. The values are `i32` because that is how they are sent, and
/// converting would cost more than computing them.
#[derive(Debug)]
pub(crate) struct Chunk {
    pub eggs: NonZeroU32,
    pub first_floor: u32,
    pub drops: Vec<i32>,
    /// Empty unless asked for.
    pub first_drops: Vec<i32>,
    pub last: bool,
}

/// A walk over the rows from 1 egg up, each from 0 floors up.
#[derive(Debug)]
pub(crate) struct Table {
    eggs: NonZeroU32,
    floors: u32,
    with_first_drops: bool,
    /// The eggs and floors of the next cell, or `None` after the last.
    next: Option<(NonZeroU32, u32)>,
    /// The classic table and its latest cell, if that is the method.
    classic: Option<(ClassicTable, Option<Cell>)>,
}

impl Table {
    /// A table computed by the closed form. `floors` must fit an `i32`.
    pub(crate) fn new(eggs: NonZeroU32, floors: u32, with_first_drops: bool) -> Self {
        Self { eggs, floors, with_first_drops, next: Some((NonZeroU32::MIN, 0)), classic: None }
    }

    /// A table computed by the classic method.
    pub(crate) fn classic(eggs: NonZeroU32, floors: u16, with_first_drops: bool) -> Self {
        let classic = Some((ClassicTable::new(floors), None));
        Self { classic, ..Self::new(eggs, floors.into(), with_first_drops) }
    }

    /// The next chunk, of at most `max_cells`.
    pub(crate) async fn next_chunk(&mut self, max_cells: usize, pace: &mut Pace) -> Option<Chunk> {
        let (eggs, first_floor) = self.next?;
        let cells = max_cells.min((self.floors - first_floor) as usize + 1);
        let mut chunk = Chunk {
            eggs,
            first_floor,
            drops: Vec::with_capacity(cells),
            first_drops: Vec::with_capacity(if self.with_first_drops { cells } else { 0 }),
            last: false,
        };
        if let Some((table, latest)) = &mut self.classic {
            let mut steps = 0;
            while chunk.drops.len() < cells && steps < CLASSIC_STEPS_PER_CHUNK {
                let cell = latest.insert(table.next_cell());
                chunk.drops.push(cell.drops() as i32);
                if self.with_first_drops {
                    chunk.first_drops.push(cell.first_drop() as i32);
                }
                let floors = first_floor as usize + chunk.drops.len();
                steps += floors;
                pace.spend(floors).await;
            }
        } else {
            self.fill_by_bands(&mut chunk, cells);
        }
        // Encoding a cell takes a few steps more than computing it.
        pace.spend(4 * (chunk.drops.len() + chunk.first_drops.len()) + 200).await;

        let next_floor = first_floor + chunk.drops.len() as u32;
        chunk.last = next_floor > self.floors;
        self.next = if !chunk.last {
            Some((eggs, next_floor))
        } else if eggs < self.eggs {
            Some((eggs.saturating_add(1), 0))
        } else {
            None
        };
        Some(chunk)
    }

    /// Fills runs of cells at once: all the buildings of a [`Band`] need the same drops.
    fn fill_by_bands(&self, chunk: &mut Chunk, cells: usize) {
        let mut floor = u64::from(chunk.first_floor);
        let end = floor + cells as u64;
        if chunk.eggs == NonZeroU32::MIN {
            // Every building is a band of its own: climb from floor 1.
            let floors = floor as i32..end as i32;
            chunk.drops.extend(floors.clone());
            if self.with_first_drops {
                chunk.first_drops.extend(floors.map(|floors| floors.min(1)));
            }
            return;
        }
        if floor == 0 {
            chunk.drops.push(0);
            if self.with_first_drops {
                chunk.first_drops.push(0);
            }
            floor = 1;
        }
        while floor < end {
            let band = Band::around(chunk.eggs, floor);
            let stop = end.min(band.top() + 1);
            chunk.drops.extend(std::iter::repeat_n(band.drops as i32, (stop - floor) as usize));
            if self.with_first_drops {
                chunk
                    .first_drops
                    .extend((floor..stop).map(|floors| band.first_drop(floors) as i32));
            }
            floor = stop;
        }
    }

    /// The answer in the last cell, once every chunk has been taken.
    pub(crate) fn summary(&self) -> MinDrops {
        match &self.classic {
            Some((_, Some(last))) => (*last).into(),
            _ => min_drops(self.eggs, self.floors.into()),
        }
    }
}
