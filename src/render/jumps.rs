//! Ladders and snakes. Each takes a bounded number of bytes however long it is, so that
//! the fullest board stays under the limit on a response.

use svg::node::element::{Group, Path};

use super::geometry::{Axis, Point};
use super::{INK, PAPER, line};

const WOOD: &str = "#e69f00";
const DARK_WOOD: &str = "#6b4200";
const SKINS: [&str; 3] = ["#009e73", "#d55e00", "#cc79a7"];
/// The length of one bend of a snake, unless it would need more than its share.
const BEND: f64 = 85.0;
const MAX_BENDS: usize = 12;
/// The bends that all of a picture's snakes may share. With more, 2,499 long snakes and a game
/// that takes each of them would not fit a response.
const ALL_BENDS: usize = 7_500;

/// `girth` scales its width: 1 is the usual.
pub(super) fn ladder(foot: Point, top: Point, girth: f64) -> Group {
    let axis = Axis::new(foot, top);
    let half = 14.0 * girth;
    let rail = |side: f64| {
        format!("M{}L{}", axis.at(-6.0, side * half), axis.at(axis.length + 6.0, side * half))
    };
    // The rails meet in an arrowhead, so that even a level ladder shows its way.
    let [left, tip, right] = [(-2.0, -1.7), (24.0, 0.0), (-2.0, 1.7)]
        .map(|(past, side)| axis.at(axis.length + past * girth, side * half));
    let rails = format!("{}{}M{left}L{tip} {right}", rail(-1.0), rail(1.0));
    // The rungs are the dashes of one wide line.
    let rungs = format!("M{}L{top}", axis.at(4.0, 0.0));
    Group::new()
        .add(line(rungs, DARK_WOOD, 2.0 * half).set("stroke-dasharray", "5 19"))
        .add(line(rails.clone(), DARK_WOOD, 8.0 * girth).set("stroke-linecap", "round"))
        .add(line(rails, WOOD, 4.0 * girth).set("stroke-linecap", "round"))
}

/// Jump number `index` of `jumps`. The index picks the skin, and the side of the first bend.
pub(super) fn snake(head: Point, tail: Point, girth: f64, index: usize, jumps: usize) -> Group {
    let axis = Axis::new(head, tail);
    let bends = ((axis.length / BEND).round() as usize).min(ALL_BENDS / jumps).clamp(2, MAX_BENDS);
    let sway = (axis.length / bends as f64 * 0.42).min(60.0);
    // Point `i` of the curve: even ones lie on the axis, and odd ones pull the bends to each side.
    // `side` is -1 or 1 for the outline, and 0 for the spine.
    let point = |i: usize, side: f64| {
        let part = i as f64 / (2 * bends) as f64;
        let pull = [0.0, sway, 0.0, -sway][(i + 2 * index) % 4];
        let half_width =
            12.0 * girth * (1.0 - part * part * part) * if i % 2 == 1 { 0.8 } else { 1.1 };
        axis.at(part * axis.length, pull + side * half_width)
    };
    let down = |side, bends| {
        (0..bends)
            .map(|b| format!("Q{} {}", point(2 * b + 1, side), point(2 * b + 2, side)))
            .collect::<String>()
    };
    let up: String = (0..bends)
        .rev()
        .map(|b| format!("Q{} {}", point(2 * b + 1, -1.0), point(2 * b, -1.0)))
        .collect();

    // The head goes on in the direction of the neck.
    let neck = Axis::new(head, point(1, 0.0));
    let at = |back: f64, across: f64| neck.at(back * girth, across * girth);
    let skull = format!(
        "M{}C{} {} {}C{} {} {}Z",
        at(14.0, 0.0),
        at(14.0, 27.0),
        at(-26.0, 17.0),
        at(-26.0, 0.0),
        at(-26.0, -17.0),
        at(14.0, -27.0),
        at(14.0, 0.0)
    );
    let tongue = format!(
        "M{}L{fork}L{}M{fork}L{}",
        at(-24.0, 0.0),
        at(-41.0, 5.0),
        at(-41.0, -5.0),
        fork = at(-34.0, 0.0)
    );
    let eyes = format!("M{}h.1M{}h.1", at(-9.0, 7.0), at(-9.0, -7.0));

    let skin = |data: String| Path::new().set("d", data);
    Group::new()
        .set("fill", SKINS[index % SKINS.len()])
        .set("stroke", INK)
        .set("stroke-width", 2)
        .set("stroke-linecap", "round")
        .add(skin(format!("M{}{}{up}Z", point(0, 1.0), down(1.0, bends))))
        .add(
            line(format!("M{head}{}", down(0.0, bends - bends.div_ceil(6))), "#ffe", 6.0 * girth)
                .set("stroke-dasharray", "1 17"),
        )
        .add(skin(tongue).set("fill", "none"))
        .add(skin(skull))
        .add(line(eyes.clone(), PAPER, 10.0 * girth))
        .add(skin(eyes).set("stroke-width", (5.0 * girth).round()))
}
