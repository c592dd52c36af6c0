//! Gaussian elimination with no subtraction, after Grassmann, Taksar and Heyman (1985).
//!
//! Ordinary elimination finds a pivot as `1 - chance of returning`, which is 0 in a double when a
//! game lasts 1e30 throws. Summing the chances of *not* returning gives the same number to full
//! relative accuracy, and everything computed from it keeps that accuracy.

use crate::solver::pace::Pace;

/// The pivots applied in one pass over a row, so that the matrix goes through the cache less often.
/// The board with 2,000 jumps in the `analysis` section of `benches/solvers.rs` shows the gain.
const BLOCK: usize = 8;

/// The factors of `I - M`, for a matrix `M` of chances that always leads to an exit in the end.
#[derive(Debug)]
pub(super) struct Factors {
    /// Multipliers left of the diagonal, the pivot on it, and chances divided by the pivot right of it.
    cells: Vec<f64>,
    size: usize,
}

impl Factors {
    /// Factors `size` rows, each with `size` chances and then its chance of an exit.
    pub(super) async fn new(mut cells: Vec<f64>, size: usize, pace: &mut Pace) -> Self {
        let width = size + 1;
        for first in (0..size).step_by(BLOCK) {
            let count = BLOCK.min(size - first);
            let (block, later) = cells[first * width..].split_at_mut(count * width);
            for done in 0..count {
                let (pivots, rest) = block.split_at_mut(done * width);
                let row = &mut rest[..width];
                eliminate(row, pivots, first, width);
                let (pivot, onward) =
                    row[first + done..].split_first_mut().expect("the row holds its diagonal");
                *pivot = onward.iter().sum();
                onward.iter_mut().for_each(|chance| *chance /= *pivot);
            }
            // Only the last block can be short, and no rows come after it.
            for row in later.chunks_exact_mut(width) {
                if row[first..first + BLOCK].iter().any(|&chance| chance != 0.0) {
                    eliminate(row, block, first, first + BLOCK);
                    add_block(row, block, first);
                    pace.spend(2 * (width - first)).await;
                }
            }
        }
        Self { cells, size }
    }

    /// Each row without its exit.
    fn rows(&self) -> impl DoubleEndedIterator<Item = (usize, &[f64])> {
        self.cells.chunks_exact(self.size + 1).map(|row| &row[..self.size]).enumerate()
    }

    /// Turns `b` into the `x` with `x = b + M x`.
    pub(super) fn solve(&self, b: &mut [f64]) {
        let dot =
            |row: &[f64], values: &[f64]| row.iter().zip(values).map(|(a, b)| a * b).sum::<f64>();
        for (i, row) in self.rows() {
            b[i] = (b[i] + dot(&row[..i], b)) / row[i];
        }
        for (i, row) in self.rows().rev() {
            b[i] += dot(&row[i + 1..], &b[i + 1..]);
        }
    }

    /// Turns `b` into the `x` with `x = b + x M`.
    pub(super) fn solve_transposed(&self, b: &mut [f64]) {
        for (i, row) in self.rows() {
            let factor = b[i];
            add_scaled(&mut b[i + 1..], factor, &row[i + 1..]);
        }
        for (i, row) in self.rows().rev() {
            b[i] /= row[i];
            let factor = b[i];
            add_scaled(&mut b[..i], factor, row);
        }
    }
}

fn add_scaled(sums: &mut [f64], factor: f64, values: &[f64]) {
    sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += factor * value);
}

/// Eliminates the rows of `pivots`, the first of which is row `first`, from `row`: its chance of reaching each is
/// shared out among the states that that one leads to. Only the columns before `end` are updated.
fn eliminate(row: &mut [f64], pivots: &[f64], first: usize, end: usize) {
    for (column, pivot) in (first..).zip(pivots.chunks_exact(row.len())) {
        let chance = row[column];
        add_scaled(&mut row[column + 1..end], chance, &pivot[column + 1..]);
    }
}

/// Does the same for the columns past a whole block, in one pass.
fn add_block(row: &mut [f64], block: &[f64], first: usize) {
    let width = row.len();
    let (chances, sums) = row[first..].split_at_mut(BLOCK);
    let chances: [f64; BLOCK] = std::array::from_fn(|k| chances[k]);
    let pivots: [&[f64]; BLOCK] =
        std::array::from_fn(|k| &block[k * width + first + BLOCK..][..sums.len()]);
    for column in 0..sums.len() {
        sums[column] = (0..BLOCK).fold(sums[column], |sum, k| sum + chances[k] * pivots[k][column]);
    }
}
