//! Where the squares lie when a board is drawn: square 1 at the bottom left, and rows that turn at
//! each end.

#[derive(Clone, Copy, Debug)]
pub(crate) struct Layout {
    pub columns: u32,
    pub rows: u32,
}

impl Layout {
    /// Nearly square, and with a full top row if that is not much wider.
    pub(crate) fn new(squares: u32) -> Self {
        let least = (squares - 1).isqrt() + 1;
        let columns = (least..=least * 4 / 3)
            .find(|&columns| squares.is_multiple_of(columns))
            .unwrap_or(least);
        Self { columns, rows: squares.div_ceil(columns) }
    }

    /// The column and the row of a square, from 0 at the bottom left. Square 0 is below square 1.
    pub(crate) fn place(self, square: u32) -> (i32, i32) {
        let Some(index) = square.checked_sub(1) else { return (0, -1) };
        let row = index / self.columns;
        let along = index % self.columns;
        let column = if row.is_multiple_of(2) { along } else { self.columns - 1 - along };
        (column.cast_signed(), row.cast_signed())
    }
}
