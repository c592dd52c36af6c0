//! Bare arrays of numbers, whose meaning lies in their shape.

use super::json_node::Node;
use super::{Draft, Fault, Label, Setting, number};

const GRID_HINT: &str = "a JSON array is always a square grid unless its shape rules that out; for pairs, add --format pairs";

/// Sources and targets in turn.
pub(super) fn flat_pairs(
    draft: &mut Draft,
    list: Node,
    items: &[Node],
    label: Option<Label>,
) -> Result<(), Fault> {
    let (pairs, []) = items.as_chunks::<2>() else {
        return Err(list.fault(format!(
            "the list has {} numbers, which is no whole number of pairs",
            items.len()
        )));
    };
    pairs.iter().try_for_each(|[source, target]| {
        draft.add_labelled(
            source.offset(),
            source.square("a jump's source")?,
            target.square("a jump's target")?,
            label,
        )
    })
}

/// An entry for each square, with its jump's target. -1, 0 or the entry's own index mean none.
/// `first` is the square of entry 0, and is added to the targets too.
pub(super) fn by_square(items: &[Node], first: u32) -> Result<Draft, Fault> {
    let squares = Setting::new((items.len() as u32 + first).saturating_sub(1), "from the array");
    let mut draft = Draft {
        squares: Some(squares),
        start: Setting::new(first, "its form's default"),
        ..Draft::usual()
    };
    for (index, item) in (0..).zip(items) {
        if !matches!(number::whole(&item.text()), Some(-1 | 0)) && item.square("an entry")? != index
        {
            draft.add(item.offset(), index + first, item.square("an entry")? + first)?;
        }
    }
    Ok(draft)
}

/// LeetCode's form: the rows from the top, with square 1 at the bottom left, and -1 for no jump.
pub(super) fn grid(root: Node) -> Result<Draft, Fault> {
    let rows = root.array().unwrap_or_default();
    let side = u32::try_from(rows.len())
        .ok()
        .filter(|side| (1..=i32::MAX.isqrt().cast_unsigned()).contains(side));
    let side =
        side.ok_or_else(|| root.fault(format!("the grid has {} rows; {GRID_HINT}", rows.len())))?;
    let squares = side * side;
    let mut draft = Draft {
        squares: Some(Setting::new(squares, "from the grid")),
        start: Setting::new(1, "a grid's default"),
        ..Draft::usual()
    };
    for (from_top, row) in (0..).zip(rows) {
        let Some(cells) = row.array().filter(|cells| cells.len() == side as usize) else {
            return Err(row.fault(format!(
                "row {} is not a list of {side} numbers, as many as there are rows; {GRID_HINT}",
                from_top + 1
            )));
        };
        let from_bottom = side - 1 - from_top;
        for (column, cell) in (0..).zip(cells) {
            let square =
                from_bottom * side + if from_bottom % 2 == 0 { column + 1 } else { side - column };
            match number::whole(&cell.text()) {
                Some(target) if target == -1 || target == i64::from(square) => {}
                Some(target) if (1..=i64::from(squares)).contains(&target) => {
                    draft.add(cell.offset(), square, target as u32)?
                }
                _ => {
                    return Err(cell.mismatch(
                        &format!("the cell of square {square}"),
                        &format!("-1, or from 1 to {squares}; {GRID_HINT}"),
                    ));
                }
            }
        }
    }
    Ok(draft)
}
