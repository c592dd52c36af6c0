//! Puts the picture of a board together, layer by layer.

use svg::node::element::{Group, Title};
use svg::{Document, Node};

use super::clutter::Clutter;
use super::geometry::Grid;
use super::labels::{Labels, Words};
use super::legend::Block;
use super::overlay::TRAP;
use super::throws::Throws;
use super::{INK, Overlay, PAPER, Sheet, jumps, legend, rectangle, text};
use crate::solver::pace::Pace;
use crate::solver::snakes::Board;

const CHECKS: [&str; 2] = ["#fdf8ec", "#f1e7cf"];
const MISS_A_TURN: &str = "#f9cfc4";
const START_AND_FINISH: &str = "#cdebd3";
/// An overlay takes no notice of the pieces.
const FROM_THE_START: &str = "That is counted from the start, not from where the pieces stand.";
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
    let mut grid = Grid::new(board.squares(), uses_zero);
    let width = grid.width();
    let title = draw_title(sheet.title, &grid);
    let mut legend = Block::default();
    if !sheet.omits_legend {
        let mut paragraphs = sheet.rules();
        let is_under_way = sheet.pieces.iter().any(|piece| piece.square != board.start());
        if is_under_way && !overlay.caption.is_empty() {
            paragraphs.insert(0, FROM_THE_START.into());
        }
        legend = legend::draw(board, overlay, &paragraphs, &grid);
    }
    if let Some(paper) = sheet.paper {
        grid.stretch_to(paper.height_at(width) - title.height - legend.height);
    }
    let height = title.height + grid.height() + legend.height;

    let mut clutter = Clutter::new(&grid);
    let (squares, labels) = draw_squares(board, overlay, sheet, &grid, &mut clutter, pace).await;
    let jumps = draw_jumps(board, overlay, &grid, &mut clutter, pace).await;
    let throws = Throws::new(board.start(), &overlay.moves, &grid, &mut clutter, pace).await;
    let drawing = lowered(title.height)
        .add(squares)
        .add(sheet.draw_direction(board.squares(), &grid))
        .add(throws.arrows)
        .add(jumps)
        .add(sheet.draw_pieces(&grid))
        .add(labels.draw())
        .add(throws.dice)
        .add(lowered(grid.height()).add(legend.group));

    let document = match sheet.paper {
        Some(paper) => paper.fit(Document::new(), width, height),
        None => Document::new()
            .set("viewBox", format!("0 0 {width} {height}"))
            .set("width", (width * SCALE).round())
            .set("height", (height * SCALE).round()),
    };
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
        .add(title.group)
        .add(drawing)
        .to_string()
}

fn lowered(distance: f64) -> Group {
    Group::new().set("transform", format!("translate(0 {distance})"))
}

/// The squares, and what is written on them.
async fn draw_squares(
    board: &Board,
    overlay: &Overlay,
    sheet: &Sheet<'_>,
    grid: &Grid,
    clutter: &mut Clutter,
    pace: &mut Pace,
) -> (Group, Labels) {
    let mut squares = Group::new().set("stroke", "#b9ad92").set("stroke-width", 2);
    let mut labels = Labels::default();
    for square in u32::from(!grid.with_zero)..=board.squares() {
        let mark = overlay.mark(square);
        let is_an_end = square == board.start() || square == board.squares();
        let fill = match mark {
            Some(mark) => &mark.fill,
            None if sheet.costs_a_turn(square) => MISS_A_TURN,
            None if sheet.game.is_some() && is_an_end => START_AND_FINISH,
            None => CHECKS[square as usize % 2],
        };
        let caption = match mark {
            Some(mark) if !mark.label.is_empty() => Some(mark.label.as_str()),
            _ if sheet.costs_a_turn(square) => Some("miss a turn"),
            _ if square == board.squares() => Some("finish"),
            _ if square == board.start() => Some("start"),
            _ => None,
        };
        // A trap's own colour is too dark to read on.
        let backing = if fill == TRAP { PAPER } else { fill };

        let area = grid.area(square);
        squares.append(rectangle(area.left, area.top, area.width, area.height).set("fill", fill));
        let words = Words { number: square, caption, target: board.jump_from(square), backing };
        labels.add(area, &words, clutter);
        pace.spend(4 * ELEMENT_STEPS).await;
    }
    (squares, labels)
}

/// The ladders, with the snakes over them.
async fn draw_jumps(
    board: &Board,
    overlay: &Overlay,
    grid: &Grid,
    clutter: &mut Clutter,
    pace: &mut Pace,
) -> Group {
    let count = board.jumps().len();
    // Thinner jumps keep a crowded board readable.
    let girth = if 4 * count > board.squares() as usize + 8 { 0.6 } else { 1.0 };
    let mut ladders = Group::new();
    let mut snakes = Group::new();
    for (index, jump) in board.jumps().iter().enumerate() {
        let from = grid.centre(jump.source);
        let to = grid.centre(jump.target);
        let dress = |shape: Group, kind: &str| {
            let title = Title::new(format!("{kind} from {} to {}", jump.source, jump.target));
            shape.set("class", kind).set("opacity", overlay.jump_opacity(jump.source)).add(title)
        };
        if jump.target > jump.source {
            ladders.append(dress(jumps::ladder(from, to, girth), "ladder"));
        } else {
            snakes.append(dress(jumps::snake(from, to, girth, index, count), "snake"));
        }
        clutter.add_jump(from, to);
        pace.spend(8 * ELEMENT_STEPS).await;
    }
    Group::new().add(ladders).add(snakes)
}

/// A title that fits the width.
fn draw_title(title: &str, grid: &Grid) -> Block {
    if title.is_empty() {
        return Block::default();
    }
    // Letters outside Latin may be as wide as they are tall.
    let ems: f64 =
        title.chars().map(|c| if c.is_ascii_lowercase() || c == ' ' { 0.6 } else { 1.0 }).sum();
    let scale = legend::scale(grid);
    let size = (legend::WIDTH / ems).min(54.0);
    let words = text(title, grid.width() / 2.0, 0.85 * TITLE_HEIGHT * scale)
        .set("font-size", (size * scale).floor());
    let group =
        Group::new().set("text-anchor", "middle").set("font-weight", "bold").set("fill", INK);
    Block { group: group.add(words), height: (TITLE_HEIGHT * scale).ceil() }
}
