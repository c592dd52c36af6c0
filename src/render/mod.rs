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

use geometry::{CELL, Grid};
pub(crate) use overlay::Overlay;
pub(crate) use search::SearchPlot;
use svg::node::element::{Group, Rectangle, Text, Title};
use svg::{Document, Node};

use crate::solver::pace::Pace;
use crate::solver::snakes::Board;

const INK: &str = "#22262b";
const PAPER: &str = "#ffffff";
const CHECKS: [&str; 2] = ["#fdf8ec", "#f1e7cf"];
/// Pixels for each unit of the drawing.
const SCALE: f64 = 0.64;
/// The steps that building and printing one element takes.
const ELEMENT_STEPS: usize = 2_000;

/// Draws a board with an overlay.
pub(crate) async fn draw(board: &Board, overlay: &Overlay, pace: &mut Pace) -> String {
    let uses_zero = board.start() == 0
        || overlay.touches_zero()
        || board.jumps().iter().any(|jump| jump.target == 0);
    let grid = Grid::new(board.squares(), uses_zero);

    let mut cells = Group::new().set("stroke", "#b9ad92").set("stroke-width", 2);
    let mut labels = Vec::new();
    for square in u32::from(!uses_zero)..=board.squares() {
        let (corner, mark) = (grid.corner(square), overlay.mark(square));
        let fill = mark.map_or(CHECKS[square as usize % 2], |mark| &mark.fill);
        cells.append(rectangle(corner.x, corner.y, CELL, CELL).set("fill", fill));
        labels.push(text(square.to_string(), corner.x + 6.0, corner.y + 25.0));
        let caption = match mark {
            Some(mark) if !mark.label.is_empty() => &mark.label,
            _ if square == board.squares() => "finish",
            _ if square == board.start() => "start",
            _ => continue,
        };
        let caption = text(caption, corner.x + CELL - 6.0, corner.y + CELL - 8.0);
        labels.push(
            caption.set("text-anchor", "end").set("font-size", 20).set("font-weight", "normal"),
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

    let (legend, legend_height) = legend::draw(board, overlay, &grid);
    let (width, height) = (grid.width(), grid.height() + legend_height);
    Document::new()
        .set("viewBox", format!("0 0 {width} {height}"))
        .set("width", (width * SCALE).round())
        .set("height", (height * SCALE).round())
        .set("role", "img")
        .set("font-family", "Helvetica, Arial, sans-serif")
        .add(Title::new(format!("Snakes and ladders on {} squares", board.squares())))
        .add(rectangle(0.0, 0.0, width, height).set("fill", PAPER))
        .add(cells)
        .add(ladders)
        .add(snakes)
        .add(overlay.draw_game(board.start(), &grid))
        .add(with_halo(labels))
        .add(legend)
        .to_string()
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
