//! A plan as a picture. A break leads to the right, and a survival down.
//!
//! The last egg can only climb floor by floor, so each such run is one box. That keeps a plan for two
//! eggs as short as its first egg's drops.

use svg::node::element::{Group, Title};
use svg::{Document, Node};

use super::{INK, PAPER, line, rectangle, text};
use crate::v1::StrategyResponse;
use crate::words::counted;

/// A larger plan is no use as a picture.
pub(crate) const MOST_BOXES: usize = 2_000;
const BOX_WIDTH: f64 = 196.0;
const BOX_HEIGHT: f64 = 36.0;
/// From one box to the next, across and down.
const COLUMN_PITCH: f64 = 262.0;
const ROW_PITCH: f64 = 47.0;
/// The corner of the first box.
const LEFT: f64 = 20.0;
const TOP: f64 = 76.0;
const BREAKS: &str = "#b84a00";
const SURVIVES: &str = "#0072b2";

/// A point in the plan, at which the critical floor is from `low` to `high`.
struct Place {
    drop: Option<i64>,
    low: i64,
    high: i64,
    eggs: i32,
    column: u32,
    /// The row of the drop that an egg survived to get here.
    from_row: Option<u32>,
}

/// `None` if the plan has more than [`MOST_BOXES`].
pub(crate) fn draw_strategy(plan: &StrategyResponse, eggs: i32, headline: &str) -> Option<String> {
    let floors = plan.drops.len() as i64;
    let mut pending = vec![Place {
        drop: plan.first_drop,
        low: 0,
        high: floors,
        eggs,
        column: 0,
        from_row: None,
    }];
    let mut boxes = Vec::new();
    let mut row = 0;
    let mut columns = 1;
    while let Some(place) = pending.pop() {
        row += u32::from(place.from_row.is_some());
        columns = columns.max(place.column + 1);
        boxes.push(draw_place(&place, row));
        if boxes.len() > MOST_BOXES {
            return None;
        }
        let Some(floor) = place.drop.filter(|_| place.eggs > 1) else { continue };
        let decision = plan.drops.get(usize::try_from(floor - 1).ok()?)?;
        pending.push(Place {
            drop: decision.if_survived,
            low: floor,
            from_row: Some(row),
            ..place
        });
        pending.push(Place {
            drop: decision.if_broken,
            high: floor - 1,
            eggs: place.eggs - 1,
            column: place.column + 1,
            from_row: None,
            ..place
        });
    }

    let words_width = (8.2 * headline.len() as f64).max(700.0);
    let width = (COLUMN_PITCH * f64::from(columns)).max(words_width).round();
    let height = TOP + ROW_PITCH * f64::from(row + 1) + 10.0;
    let document = Document::new()
        .set("viewBox", format!("0 0 {width} {height}"))
        .set("width", width)
        .set("height", height)
        .set("role", "img")
        .set("font-family", "Helvetica, Arial, sans-serif")
        .set("font-size", 13)
        .set("fill", INK)
        .add(Title::new(headline))
        .add(rectangle(0.0, 0.0, width, height).set("fill", PAPER))
        .add(text(headline, LEFT, 30.0).set("font-size", 15).set("font-weight", "bold"))
        .add(text("If the egg breaks, go right. If it survives, go down. The answer is the highest floor that it survives.", LEFT, 54.0));
    Some(boxes.into_iter().fold(document, Document::add).to_string())
}

/// A box, and the arrow that leads to it.
fn draw_place(place: &Place, row: u32) -> Group {
    let top = |row: u32| TOP + ROW_PITCH * f64::from(row);
    let x = LEFT + COLUMN_PITCH * f64::from(place.column);
    let y = top(row);
    let first = place.low + 1;
    let last = place.high;
    let floors =
        if first == last { format!("floor {first}") } else { format!("floors {first} to {last}") };
    let (action, fill) = match place.drop {
        None => (format!("The answer is {}", place.low), "#e3f4ea"),
        Some(_) if place.eggs == 1 && first < last => {
            (format!("Try {first} to {last} in turn"), "#fdf0c8")
        }
        Some(floor) => (format!("Drop from {floor}"), "#e2f0fa"),
    };
    let mut group = Group::new().set("class", "step").add(
        rectangle(x, y, BOX_WIDTH, BOX_HEIGHT)
            .set("rx", 6)
            .set("fill", fill)
            .set("stroke", "#8a8f98"),
    );
    group.append(
        text(action, x + 8.0, y + if place.drop.is_some() { 15.0 } else { 23.0 })
            .set("font-weight", "bold"),
    );
    if place.drop.is_some() {
        group.append(
            text(format!("{}, {floors}", counted(place.eggs, "egg")), x + 8.0, y + 30.0)
                .set("font-size", 11),
        );
    }
    let arrow = |data: String, colour| line(data, colour, 2.0);
    match place.from_row {
        Some(from) => group.add(arrow(
            format!("M{} {}V{y}m-4 -5l4 5l4 -5", x + 30.0, top(from) + BOX_HEIGHT),
            SURVIVES,
        )),
        None if place.column == 0 => group,
        None => {
            let left = x - COLUMN_PITCH + BOX_WIDTH;
            let middle = y + 22.0;
            let word =
                text("breaks", left + 12.0, middle - 6.0).set("font-size", 11).set("fill", BREAKS);
            group.add(arrow(format!("M{left} {middle}H{x}m-5 -4l5 4l-5 4"), BREAKS)).add(word)
        }
    }
}
