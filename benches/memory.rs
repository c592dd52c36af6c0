//! The solvers' peak heap. It runs apart, since counting allocations slows them.

mod common;

use common::boards::Case;
use common::{bytes, row, table};

#[global_allocator]
static HEAP: peak_alloc::PeakAlloc = peak_alloc::PeakAlloc;

fn peak(case: &Case, solve: fn(&Case) -> Option<usize>) -> String {
    let before = HEAP.current_usage();
    HEAP.reset_peak_usage();
    solve(case).expect("the board can be won");
    bytes(HEAP.peak_usage() - before)
}

fn main() {
    table("Peak heap of `MinThrows`", "Board | Ours | `pathfinding` | Plain BFS");
    for case in Case::compared() {
        row(&[
            &case.name,
            &peak(&case, Case::ours),
            &peak(&case, Case::by_pathfinding),
            &peak(&case, Case::by_plain_bfs),
        ]);
    }
    for case in Case::scaled() {
        row(&[&case.name, &peak(&case, Case::ours), "", ""]);
    }
}
