//! Numbers that are not pairs of squares: grids, arrays by square, cells by x and y, and offsets.

use super::tokens::{Kind, Token};
use super::tree::{Node, Shape};
use super::{Draft, Fault, Form, Label, Setting};

const GRID_HINT: &str = "a JSON array is always a square grid unless its shape rules that out; for pairs, add --format pairs";

/// An entry for each square, with its jump's target. -1, 0 or the entry's own index mean none.
/// `first` is the square of entry 0, and is added to the targets too.
pub(super) fn by_square(entries: &[Token], first: u32) -> Result<Draft, Fault> {
    let squares = Setting::new((entries.len() as u32 + first).saturating_sub(1), "from the array");
    let mut draft = Draft::new(squares, Setting::new(first, "its form's default"));
    for (index, entry) in (0..).zip(entries) {
        if !matches!(entry.whole(), Some(-1 | 0)) && entry.square("an entry")? != index {
            draft.add(entry.at, index + first, entry.square("an entry")? + first, None)?;
        }
    }
    Ok(draft)
}

/// Whether a list under `name` is meant as a grid.
pub(super) fn is_grid(list: &Node, name: Token, syntax: Form, forced: Option<Form>) -> bool {
    let rows = list.children.len();
    let is_root = name.source.is_empty();
    let first_row = list.children.first().and_then(Node::numbers);
    match (forced, first_row.map(|row| row.len())) {
        (_, None) => is_root && list.token.source == "[]",
        (Some(Form::Grid), _) => true,
        (Some(Form::Pairs), _) => false,
        // Two pairs are a grid too, unless a name says what they are.
        (_, Some(2)) => {
            rows == 2 && (is_root || syntax == Form::Code && list.token.source.contains("-1"))
        }
        (_, Some(cells)) => is_root || cells == rows && rows > 1,
    }
}

/// LeetCode's form: the rows from the top, with square 1 at the bottom left, and -1 for no jump.
pub(super) fn grid(grid: &Node) -> Result<Draft, Fault> {
    let side = grid.children.len() as u32;
    let Some(squares) = side.checked_mul(side).filter(|&n| n > 0 && n <= i32::MAX as u32) else {
        return Err(grid.token.fault(format!("the grid has {side} rows; {GRID_HINT}")));
    };
    let mut draft =
        Draft::new(Setting::new(squares, "from the grid"), Setting::new(1, "a grid's default"));
    for (number, row) in (1..).zip(grid.children.iter().map(Node::unwrapped)) {
        if row.shape != Shape::List || row.children.len() != side as usize {
            return Err(row.token.fault(format!(
                "row {number} is not a list of {side} numbers, as many as there are rows; {GRID_HINT}"
            )));
        }
        for (column, cell) in (0..).zip(&row.children) {
            let square = zigzag(column, side - number, side);
            match cell.token.whole().filter(|_| cell.is_leaf(Kind::Number)) {
                Some(target) if target == -1 || target == i64::from(square) => {}
                Some(target) if (1..=i64::from(squares)).contains(&target) => {
                    draft.add(cell.token.at, square, target as u32, None)?;
                }
                _ => {
                    let wanted = format!("-1, or from 1 to {squares}; {GRID_HINT}");
                    return Err(cell
                        .token
                        .mismatch(&format!("the cell of square {square}"), &wanted));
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

/// The squares at x and y, and at x2 and y2.
pub(super) fn cells([x, y, x2, y2]: [Token; 4], width: Option<Token>) -> Result<[u32; 2], Fault> {
    let Some(width) = width else {
        return Err(x.fault("cells by x and y could be counted from any corner; if they count from 0 at square 1, and the file has a width, add --format xy"));
    };
    let width = width.square("the width")?;
    let square = |x: Token, y: Token| match x.square("x")? {
        column if column < width => Ok(zigzag(column, y.square("y")?, width)),
        _ => Err(x.fault("this cell is off the board")),
    };
    Ok([square(x, y)?, square(x2, y2)?])
}

/// The square at a distance from `source`. A snake's distance goes down, whatever its sign.
pub(super) fn moved(source: u32, distance: Token, label: Option<Label>) -> Result<u32, Fault> {
    let signed = distance.whole().and_then(|by| i32::try_from(by).ok());
    let signed = signed.map(|by| if label == Some(Label::Snake) && by > 0 { -by } else { by });
    let target = signed.and_then(|by| source.checked_add_signed(by));
    target.ok_or_else(|| distance.mismatch("a distance", "a whole number that stays on the board"))
}
