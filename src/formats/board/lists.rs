//! Numbers that are not pairs of squares: grids, arrays by square, cells by x and y, and offsets.

use super::tree::Node;
use super::{Draft, Fault, Label, Setting};

const GRID_HINT: &str = "a JSON array is always a square grid unless its shape rules that out; for pairs, add --format pairs";

/// An entry for each square, with its jump's target. -1, 0 or the entry's own index mean none.
/// `first` is the square of entry 0, and is added to the targets too.
pub(super) fn by_square(entries: &[Node], first: u32) -> Result<Draft, Fault> {
    let squares = Setting::new((entries.len() as u32 + first).saturating_sub(1), "from the array");
    let mut draft = Draft::new(squares, Setting::new(first, "its form's default"));
    for (index, entry) in (0..).zip(entries) {
        if !matches!(entry.whole(), Some(-1 | 0)) && entry.square("an entry")? != index {
            draft.add(entry.at, index + first, entry.square("an entry")? + first, None)?;
        }
    }
    Ok(draft)
}

/// LeetCode's form: the rows from the top, with square 1 at the bottom left, and -1 for no jump.
pub(super) fn grid(at: usize, rows: &[Node]) -> Result<Draft, Fault> {
    let side = rows.len() as u32;
    let Some(squares) = side.checked_mul(side).filter(|&n| n > 0 && n <= i32::MAX as u32) else {
        return Err(Fault::at(at, format!("the grid has {side} rows; {GRID_HINT}")));
    };
    let mut draft =
        Draft::new(Setting::new(squares, "from the grid"), Setting::new(1, "a grid's default"));
    for (number, row) in (1..).zip(rows) {
        if row.items().len() != rows.len() {
            return Err(row.fault(format!(
                "row {number} is not a list of {side} numbers, as many as there are rows; {GRID_HINT}"
            )));
        }
        for (column, cell) in (0..).zip(row.items()) {
            let square = zigzag(column, side - number, side);
            match cell.whole() {
                Some(target) if target == -1 || target == i64::from(square) => {}
                Some(target) if (1..=i64::from(squares)).contains(&target) => {
                    draft.add(cell.at, square, target as u32, None)?;
                }
                _ => {
                    let wanted = format!("-1, or from 1 to {squares}; {GRID_HINT}");
                    return Err(cell.mismatch(&format!("the cell of square {square}"), &wanted));
                }
            }
        }
    }
    Ok(draft)
}

/// The square at a column and a row, both from 0 at square 1. Odd rows run from right to left.
fn zigzag(column: u32, row: u32, width: u32) -> u32 {
    let along = if row.is_multiple_of(2) { column + 1 } else { width - column };
    row.saturating_mul(width).saturating_add(along)
}

/// The square at x and y.
pub(super) fn cell(x: &Node, y: &Node, width: Option<&Node>) -> Result<u32, Fault> {
    let Some(width) = width else {
        return Err(x.fault("cells by x and y could be counted from any corner; if they count from 0 at square 1, and the file has a width, add --format xy"));
    };
    match (x.square("x")?, width.square("the width")?) {
        (column, width) if column < width => Ok(zigzag(column, y.square("y")?, width)),
        _ => Err(x.fault("this cell is off the board")),
    }
}

/// The square at a distance from `source`. A snake's distance goes down, whatever its sign.
pub(super) fn moved(source: u32, distance: &Node, label: Option<Label>) -> Result<u32, Fault> {
    let signed = distance.whole().and_then(|by| i32::try_from(by).ok());
    let signed = signed.map(|by| if label == Some(Label::Snake) && by > 0 { -by } else { by });
    let target = signed.and_then(|by| source.checked_add_signed(by));
    target.ok_or_else(|| distance.mismatch("a distance", "a whole number that stays on the board"))
}
