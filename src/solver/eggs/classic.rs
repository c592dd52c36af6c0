//! The textbook methods, which try every first drop:
//! `T(e, f) = 1 + min over x of max(T(e-1, x-1), T(e, f-x))`.
//!
//! They share nothing with the closed form, so each checks the other.

use std::num::NonZeroU32;

use super::{FirstDrop, MinDrops};
use crate::solver::pace::{Pace, finish};

/// The recursion pauses only in buildings taller than this; the rest is a fraction of a slice.
const UNPACED_FLOORS: u32 = 9;

/// How good a plan is. The derived order compares the worst case first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Score {
    worst: u32,
    /// The drops summed over every value of C.
    total: u32,
}

impl Score {
    const SETTLED: Self = Self { worst: 0, total: 0 };
    /// Floors left and no eggs. Large, yet safe to add to.
    const HOPELESS: Self = Self { worst: u32::MAX / 2, total: 0 };
}

/// The best plan for one building.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Cell {
    score: Score,
    /// The best first drop, or 0 with no floors.
    first: u32,
    /// The range of first drops that keep the worst case.
    lowest: u32,
    highest: u32,
}

impl Cell {
    const NO_FLOORS: Self = Self { score: Score::SETTLED, first: 0, lowest: 0, highest: 0 };

    /// Picks the best first drop, given the scores after a break and a survival from floor 1 up.
    fn best(floors: u32, sequels: impl Iterator<Item = (Score, Score)>) -> Self {
        if floors == 0 {
            return Self::NO_FLOORS;
        }
        let mut best = Self { score: Score::HOPELESS, ..Self::NO_FLOORS };
        for (floor, (broken, survived)) in (1..).zip(sequels) {
            let worst = 1 + broken.worst.max(survived.worst);
            if worst > best.score.worst {
                continue;
            }
            if worst < best.score.worst {
                best.lowest = floor;
            }
            best.highest = floor;
            let score = Score { worst, total: floors + 1 + broken.total + survived.total };
            if score <= best.score {
                best.score = score;
                best.first = floor;
            }
        }
        best
    }

    pub(super) fn drops(&self) -> u32 {
        self.score.worst
    }

    pub(super) fn first_drop(&self) -> u32 {
        self.first
    }
}

impl From<Cell> for MinDrops {
    fn from(cell: Cell) -> Self {
        if cell.first == 0 {
            return Self::NO_FLOORS;
        }
        let first =
            FirstDrop { floor: cell.first.into(), range: cell.lowest.into()..=cell.highest.into() };
        Self { drops: cell.drops().into(), first: Some(first) }
    }
}

/// The bottom-up table, filled a cell at a time. It keeps two rows.
#[derive(Debug)]
pub(super) struct ClassicTable {
    fewer_eggs: Vec<Score>,
    row: Vec<Score>,
}

impl ClassicTable {
    /// `u16` keeps every total within `u32`.
    pub(super) fn new(floors: u16) -> Self {
        let mut no_eggs = vec![Score::HOPELESS; usize::from(floors) + 1];
        no_eggs[0] = Score::SETTLED;
        Self { row: Vec::with_capacity(no_eggs.len()), fewer_eggs: no_eggs }
    }

    /// The next cell, row after row. It takes as many steps as it has floors.
    pub(super) fn next_cell(&mut self) -> Cell {
        if self.row.len() == self.fewer_eggs.len() {
            std::mem::swap(&mut self.row, &mut self.fewer_eggs);
            self.row.clear();
        }
        let sequels = self.fewer_eggs.iter().copied().zip(self.row.iter().rev().copied());
        let cell = Cell::best(self.row.len() as u32, sequels);
        self.row.push(cell.score);
        cell
    }
}

/// The same answer as [`min_drops`](super::min_drops), from the classic table, in
/// O(eggs x floors²).
///
/// ```
/// # use eggladder::solver::eggs::min_drops_by_table;
/// assert_eq!(min_drops_by_table(2.try_into()?, 10).drops, 4);
/// # Ok::<(), std::num::TryFromIntError>(())
/// ```
pub fn min_drops_by_table(eggs: NonZeroU32, floors: u16) -> MinDrops {
    finish(by_table(eggs, floors, &mut Pace::default()))
}

pub(crate) async fn by_table(eggs: NonZeroU32, floors: u16, pace: &mut Pace) -> MinDrops {
    let mut table = ClassicTable::new(floors);
    let mut cell = Cell::NO_FLOORS;
    // No plan breaks more eggs than there are floors.
    for _ in 0..eggs.get().min(floors.into()) {
        for floor in 0..=floors {
            cell = table.next_cell();
            pace.spend(usize::from(floor) + 1).await;
        }
    }
    cell.into()
}

/// The recurrence with no memory: up to 3^floors calls.
pub(crate) async fn by_recursion(eggs: NonZeroU32, floors: u32, pace: &mut Pace) -> MinDrops {
    paced_recursion(eggs.get(), floors, pace).await.into()
}

async fn paced_recursion(eggs: u32, floors: u32, pace: &mut Pace) -> Cell {
    if eggs == 0 || floors <= UNPACED_FLOORS {
        pace.spend(3usize.pow(floors.min(UNPACED_FLOORS) + 1)).await;
        return recursion(eggs, floors);
    }
    let mut sequels = Vec::new();
    for floor in 1..=floors {
        let broken = Box::pin(paced_recursion(eggs - 1, floor - 1, pace)).await;
        let survived = Box::pin(paced_recursion(eggs, floors - floor, pace)).await;
        sequels.push((broken.score, survived.score));
    }
    Cell::best(floors, sequels.into_iter())
}

fn recursion(eggs: u32, floors: u32) -> Cell {
    if eggs == 0 && floors > 0 {
        return Cell { score: Score::HOPELESS, ..Cell::NO_FLOORS };
    }
    let sequels =
        |floor| (recursion(eggs - 1, floor - 1).score, recursion(eggs, floors - floor).score);
    Cell::best(floors, (1..=floors).map(sequels))
}
