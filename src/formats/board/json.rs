//! The four JSON forms.

use super::json_node::Node;
use super::text::quoted;
use super::{Draft, Fault, Setting, number};

const GRID_HINT: &str =
    r#"a JSON array is always a square grid; for pairs, write {"ladders": [...], "snakes": [...]}"#;

pub(super) fn read(text: &str) -> Result<Draft, Fault> {
    let root = Node::root(text)?;
    let Some(entries) = root.object() else { return grid(root) };
    let mut draft = Draft::usual();
    if entries.first().is_none_or(|(key, _)| number::is_numeric(&key.text())) {
        add_jumps(&mut draft, root, "the board", |_, _| None)?;
        return Ok(draft);
    }

    let [squares, start, preset, jumps, ladders, snakes] =
        fields(&entries, ["squares", "start", "preset", "jumps", "ladders", "snakes"])?;
    let setting = |node: Node, role| {
        Ok(Setting { value: node.square(role)?, origin: "from the file", at: Some(node.offset()) })
    };
    let squares = squares.map(|node| setting(node, "squares")).transpose()?;
    if let Some(list) = jumps {
        add_jumps(&mut draft, list, "jumps", |_, _| None)?;
    }
    if let Some(list) = ladders {
        add_jumps(&mut draft, list, "ladders", |from, to| {
            (to < from).then(|| {
                format!("the ladder from {from} to {to} goes down, but a ladder must climb")
            })
        })?;
    }
    if let Some(list) = snakes {
        add_jumps(&mut draft, list, "snakes", |from, to| {
            (to > from)
                .then(|| format!("the snake from {from} to {to} climbs, but a snake must go down"))
        })?;
    }
    // The Board message has no default size.
    draft.squares = squares.or(draft.squares.filter(|_| ladders.or(snakes).is_some()));

    if let Some(node) = preset {
        match node.text().as_str() {
            "PRESET_UNSPECIFIED" | "0" => {}
            "PRESET_CHUTES_AND_LADDERS" | "1" => {
                if squares.is_some_and(|squares| squares.value != 0) || !draft.jumps.is_empty() {
                    return Err(node.fault(
                        "a preset takes the place of squares and jumps; give one or the other",
                    ));
                }
                draft = Draft::preset();
            }
            _ => return Err(node.mismatch("preset", "PRESET_CHUTES_AND_LADDERS")),
        }
    }
    if let Some(node) = start {
        draft.start = setting(node, "start")?;
    }
    Ok(draft)
}

/// The values of the named keys, in any case. Any other key is a fault, and so is a repeat.
fn fields<'a, const N: usize>(
    entries: &[(Node<'a>, Node<'a>)],
    names: [&str; N],
) -> Result<[Option<Node<'a>>; N], Fault> {
    let mut values = [None; N];
    for &(key, value) in entries {
        let name = key.text();
        let Some(index) = names.iter().position(|known| known.eq_ignore_ascii_case(&name)) else {
            return Err(key.fault(format!(
                "the key {} is unknown; the keys here are {}",
                quoted(&name),
                names.join(", ")
            )));
        };
        if values[index].replace(value).is_some() {
            return Err(key.fault(format!("the key {} is given twice", quoted(&name))));
        }
    }
    Ok(values.map(|value| value.filter(|value| !value.is_null())))
}

/// Adds a map or a list of jumps. `objection` says what is wrong with a jump's direction.
fn add_jumps(
    draft: &mut Draft,
    list: Node,
    role: &str,
    objection: impl Fn(u32, u32) -> Option<String>,
) -> Result<(), Fault> {
    let mut add = |source: Node, target: u32| {
        let from = source.square("a jump's source")?;
        objection(from, target).map_or_else(
            || draft.add(source.offset(), from, target),
            |message| Err(source.fault(message)),
        )
    };
    let target = |node: Node| node.square("a jump's target");
    if let Some(entries) = list.object() {
        return entries.into_iter().try_for_each(|(source, to)| {
            add(source, source.square("a jump's source").and(target(to))?)
        });
    }
    for item in list.array().ok_or_else(|| list.mismatch(role, "a list or a map of jumps"))? {
        match (
            item.array().as_deref(),
            item.object().map(|entries| fields(&entries, ["source", "target"])).transpose()?,
        ) {
            (Some(&[source, to]), _) | (_, Some([Some(source), Some(to)])) => {
                add(source, target(to)?)?
            }
            // ProtoJSON leaves out a target of 0.
            (_, Some([Some(source), None])) if role == "jumps" => add(source, 0)?,
            _ => {
                return Err(item
                    .mismatch("a jump", r#"[source, target] or {"source": ..., "target": ...}"#));
            }
        }
    }
    Ok(())
}

/// LeetCode's form: the rows from the top, with square 1 at the bottom left, and -1 for no jump.
fn grid(root: Node) -> Result<Draft, Fault> {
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
