//! A board as a self-contained SVG picture.
//!
//! It uses presentation attributes only (no CSS, scripts or external fonts), so that it looks the
//! same in a browser, a README and a converter. The colours are from the Okabe-Ito palette, and no
//! meaning rests on hue alone.

mod geometry;
mod legend;
mod overlay;
mod pieces;
mod search;
mod sheet;
pub(crate) mod strategy;

use geometry::{CELL, Grid};
pub(crate) use overlay::Overlay;
pub(crate) use search::{NumbersPlot, SearchPlot};
pub(crate) use sheet::{Paper, Sheet};
use svg::node::element::{Group, Rectangle, Text, Title};
use svg::{Document, Node};

use crate::solver::pace::Pace;
use crate::solver::snakes::Board;

const INK: &str = "#22262b";
const PAPER: &str = "#ffffff";
const CHECKS: [&str; 2] = ["#fdf8ec", "#f1e7cf"];
const MISS_A_TURN: &str = "#f9cfc4";
const START_AND_FINISH: &str = "#cdebd3";
/// The height of a title, in the units of the legend.
const TITLE_HEIGHT: f64 = 80.0;
/// Pixels for each unit of the drawing.
const SCALE: f64 = 0.64;
/// The steps that building and printing one element takes.
const ELEMENT_STEPS: usize = 2_000;

/// Draws a board with an overlay.
pub(crate) async fn draw(
    board: &Board,
    overlay: &Overlay,
    sheet: &Sheet<'_>,
    pace: &mut Pace,
) -> String {
    let uses_zero = board.start() == 0
        || overlay.touches_zero()
        || sheet.costs_a_turn(0)
        || sheet.pieces.iter().any(|piece| piece.square == 0)
        || board.jumps().iter().any(|jump| jump.target == 0);
    let grid = Grid::new(board.squares(), uses_zero);

    let mut cells = Group::new().set("stroke", "#b9ad92").set("stroke-width", 2);
    let (mut labels, mut targets) = (Vec::new(), Vec::new());
    for square in u32::from(!uses_zero)..=board.squares() {
        let (corner, mark) = (grid.corner(square), overlay.mark(square));
        let fill = match mark {
            Some(mark) => &mark.fill,
            None if sheet.costs_a_turn(square) => MISS_A_TURN,
            None if sheet.game.is_some() && [board.start(), board.squares()].contains(&square) => {
                START_AND_FINISH
            }
            None => CHECKS[square as usize % 2],
        };
        if let Some(target) = board.jump_from(square) {
            // In the lower corner, unless a figure is there.
            let is_shared =
                mark.is_some_and(|mark| !mark.label.is_empty()) || square == board.start();
            targets.push(text(
                format!("to {target}"),
                corner.x + CELL - 5.0,
                corner.y + if is_shared { 46.0 } else { CELL - 7.0 },
            ));
        }
        cells.append(rectangle(corner.x, corner.y, CELL, CELL).set("fill", fill));
        labels.push(text(square.to_string(), corner.x + 6.0, corner.y + 25.0));
        let caption = match mark {
            Some(mark) if !mark.label.is_empty() => &mark.label,
            _ if sheet.costs_a_turn(square) => "miss a turn",
            _ if square == board.squares() => "finish",
            _ if square == board.start() => "start",
            _ => continue,
        };
        let caption = text(caption, corner.x + CELL - 6.0, corner.y + CELL - 8.0);
        labels.push(
            caption
                .set("text-anchor", "end")
                .set("font-size", if sheet.costs_a_turn(square) { 17 } else { 20 })
                .set("font-weight", "normal"),
        );
        pace.spend(4 * ELEMENT_STEPS).await;
    }

    // Thinner jumps keep a crowded board readable.
    let girth = if 4 * board.jumps().len() > board.squares() as usize + 8 { 0.6 } else { 1.0 };
    let (mut ladders, mut snakes) = (Group::new(), Group::new());
    for (index, jump) in board.jumps().iter().enumerate() {
        let (from, to) = (grid.centre(jump.source), grid.centre(jump.target));
        let (layer, kind, shape) = if jump.target > jump.source {
            (&mut ladders, "ladder", pieces::ladder(from, to, girth))
        } else {
            (&mut snakes, "snake", pieces::snake(from, to, girth, index, board.jumps().len()))
        };
        let title = Title::new(format!("{kind} from {} to {}", jump.source, jump.target));
        layer.append(
            shape.set("class", kind).set("opacity", overlay.jump_opacity(jump.source)).add(title),
        );
        pace.spend(8 * ELEMENT_STEPS).await;
    }

    let legend = (!sheet.omits_legend).then(|| legend::draw(board, overlay, &sheet.rules(), &grid));
    let (legend, legend_height) = legend.unwrap_or_default();
    let (title, title_height) = draw_title(sheet.title, &grid);
    let (width, height) = (grid.width(), title_height + grid.height() + legend_height);
    let document = match sheet.paper {
        Some(paper) => paper.fit(Document::new(), width, height),
        None => Document::new()
            .set("viewBox", format!("0 0 {width} {height}"))
            .set("width", (width * SCALE).round())
            .set("height", (height * SCALE).round()),
    };
    let drawing = Group::new()
        .set("transform", format!("translate(0 {title_height})"))
        .add(cells)
        .add(sheet.draw_direction(board.squares(), &grid))
        .add(ladders)
        .add(snakes)
        .add(overlay.draw_game(board.start(), &grid))
        .add(sheet.draw_pieces(&grid))
        .add(with_halo(labels))
        .add(
            with_halo(targets)
                .set("class", "targets")
                .set("font-size", 19)
                .set("fill", "#7a3b00")
                .set("text-anchor", "end"),
        )
        .add(legend);
    let name = if sheet.title.is_empty() {
        format!("Snakes and ladders on {} squares", board.squares())
    } else {
        sheet.title.into()
    };
    document
        .set("role", "img")
        .set("font-family", "Helvetica, Arial, sans-serif")
        .add(Title::new(name))
        .add(rectangle(0.0, 0.0, width, height).set("fill", PAPER))
        .add(title)
        .add(drawing)
        .to_string()
}

/// A title that fits the width, and its height.
fn draw_title(title: &str, grid: &Grid) -> (Group, f64) {
    if title.is_empty() {
        return Default::default();
    }
    // In ems. Letters outside Latin may be as wide as they are tall.
    let length: f64 =
        title.chars().map(|c| if c.is_ascii_lowercase() || c == ' ' { 0.6 } else { 1.0 }).sum();
    let (scale, size) = (legend::scale(grid), (1_000.0 / length).min(54.0));
    let words = text(title, grid.width() / 2.0, 0.85 * TITLE_HEIGHT * scale)
        .set("font-size", (size * scale).floor());
    (
        Group::new()
            .set("text-anchor", "middle")
            .set("font-weight", "bold")
            .set("fill", INK)
            .add(words),
        (TITLE_HEIGHT * scale).ceil(),
    )
}

/// Labels that stay legible over anything.
fn with_halo(labels: Vec<Text>) -> Group {
    let group = Group::new()
        .set("font-size", 23)
        .set("font-weight", "bold")
        .set("fill", INK)
        .set("stroke", PAPER)
        .set("stroke-width", 5)
        .set("stroke-linejoin", "round")
        .set("paint-order", "stroke");
    labels.into_iter().fold(group, Group::add)
}

fn rectangle(x: f64, y: f64, width: f64, height: f64) -> Rectangle {
    Rectangle::new()
        .set("x", x.round())
        .set("y", y.round())
        .set("width", width)
        .set("height", height)
}

fn text(content: impl Into<String>, x: f64, y: f64) -> Text {
    Text::new(content).set("x", x.round()).set("y", y.round())
}
