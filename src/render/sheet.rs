//! What makes a picture a game to print and play: the page, the pieces, and the rules in words.

use svg::node::element::{Circle, Group, Path};
use svg::{Document, Node};

use super::geometry::{Axis, Grid};
use super::{INK, PAPER, text};
use crate::solver::snakes::{Match, Overshoot, Piece, ThirdRepeat};
use crate::words::{counted, listed};

/// Printers cannot reach the last few millimetres of a page.
const PAGE_MARGIN_MM: f64 = 8.0;
const PIECE_COLOURS: [&str; 4] = ["#0072b2", "#b84a00", "#007a5a", "#8e4585"];

/// A page's size, in millimetres.
#[derive(Clone, Copy)]
pub(crate) struct Paper {
    width: f64,
    height: f64,
}

impl Paper {
    pub(crate) const A4: Self = Self { width: 210.0, height: 297.0 };
    pub(crate) const A3: Self = Self { width: 297.0, height: 420.0 };
    pub(crate) const LETTER: Self = Self { width: 215.9, height: 279.4 };

    fn printable(self) -> Self {
        Self {
            width: self.width - 2.0 * PAGE_MARGIN_MM,
            height: self.height - 2.0 * PAGE_MARGIN_MM,
        }
    }

    /// The height at which a drawing of this width fills the page.
    pub(super) fn height_at(self, width: f64) -> f64 {
        let printable = self.printable();
        width * printable.height / printable.width
    }

    /// Sizes a document so that a drawing fills this page's width or height, in its middle.
    pub(super) fn fit(self, document: Document, width: f64, height: f64) -> Document {
        let printable = self.printable();
        let per_mm = (width / printable.width).max(height / printable.height);
        let page_width = self.width * per_mm;
        let page_height = self.height * per_mm;
        let left = (width - page_width) / 2.0;
        let top = (height - page_height) / 2.0;
        document
            .set("viewBox", format!("{left:.1} {top:.1} {page_width:.1} {page_height:.1}"))
            .set("width", format!("{}mm", self.width))
            .set("height", format!("{}mm", self.height))
    }
}

/// The default is a bare board, sized for a screen.
#[derive(Default)]
pub(crate) struct Sheet<'a> {
    pub game: Option<&'a Match>,
    pub pieces: &'a [Piece],
    pub title: &'a str,
    pub paper: Option<Paper>,
    pub omits_legend: bool,
}

impl Sheet<'_> {
    pub(super) fn costs_a_turn(&self, square: u32) -> bool {
        self.game
            .is_some_and(|game| game.house_rules().miss_turn_squares.binary_search(&square).is_ok())
    }

    /// An arrowhead on the way out of each row, and one into the next.
    pub(super) fn draw_direction(&self, squares: u32, grid: &Grid) -> Path {
        let middle = |square| grid.area(square).middle();
        let turns = |square: u32| middle(square).y != middle(square + 1).y;
        let shown = (u32::from(!grid.with_zero)..squares).filter(|&square| {
            self.game.is_some()
                && (turns(square)
                    || square == 1
                    || turns(square - 1)
                    || square + 1 < squares && turns(square + 1))
        });
        let arrow = |square| {
            let axis = Axis::new(middle(square), middle(square + 1));
            let aside = if turns(square) {
                0.0
            } else if axis.points_left() {
                -14.0
            } else {
                14.0
            };
            // It sits on the border between the two squares.
            let at = |past: f64, across: f64| axis.at(axis.length / 2.0 + past, aside + across);
            format!("M{}L{} {}Z", at(12.0, 0.0), at(-8.0, 11.0), at(-8.0, -11.0))
        };
        Path::new()
            .set("class", "direction")
            .set("d", shown.map(arrow).collect::<String>())
            .set("fill", "#8a7a55")
    }

    /// Numbered in the order of play. Those on one square stand side by side.
    pub(super) fn draw_pieces(&self, grid: &Grid) -> Group {
        let mut group = Group::new().set("text-anchor", "middle").set("font-weight", "bold");
        for (seat, piece) in self.pieces.iter().enumerate() {
            let shares = |other: &&Piece| other.square == piece.square;
            let crowd = self.pieces.iter().filter(shares).count();
            let place = self.pieces[..seat].iter().filter(shares).count();
            let across = (crowd - 1).isqrt() + 1;
            let radius = (38.0 / across as f64).min(24.0);
            let offset = |index: usize| (2.0 * index as f64 + 1.0 - across as f64) * radius;
            let centre = grid.centre(piece.square);
            let x = (centre.x + offset(place % across)).round();
            let y = (centre.y + 6.0 + offset(place / across)).round();
            let colour = PIECE_COLOURS[seat % PIECE_COLOURS.len()];
            let mut disc = Circle::new()
                .set("cx", x)
                .set("cy", y)
                .set("r", radius.round())
                .set("fill", colour)
                .set("stroke", INK)
                .set("stroke-width", 3);
            if piece.misses_turn {
                disc.assign("stroke-dasharray", "5 4");
            }
            let number = text((seat + 1).to_string(), x, y + 0.42 * radius)
                .set("fill", PAPER)
                .set("font-size", (1.2 * radius).round());
            group.append(Group::new().set("class", "piece").add(disc).add(number));
        }
        group
    }

    /// How to play, a sentence or two a rule.
    pub(super) fn rules(&self) -> Vec<String> {
        let Some(game) = self.game else { return Vec::new() };
        let board = game.game().board();
        let rules = game.game().rules();
        let house = game.house_rules();
        let players = if game.pieces().len() > 1 {
            format!("For {}. ", counted(game.pieces().len(), "player"))
        } else {
            String::new()
        };
        let home = if board.start() == 0 { "Start".into() } else { board.start().to_string() };
        let mut lines = vec![
            format!("{players}Begin on {home}. Take turns to throw {}, and move that many squares. The first to reach {} wins.", rules.dice, board.squares()),
            format!(
                "If you land at the foot of a ladder, climb it. If you land on a snake's head, slide down it.{}",
                if rules.chain_jumps { " If that brings you to another, take it too." } else { "" }
            ),
            match rules.overshoot {
                Overshoot::Stay => "You need the exact number to finish. If you throw too many, stay where you are.",
                Overshoot::Bounce => "You need the exact number to finish. If you throw too many, count the rest backwards.",
                Overshoot::Win => "You do not need the exact number to finish.",
            }
            .into(),
        ];
        if !house.enter_on.is_empty() {
            lines.push(format!("To leave {home}, you must throw {}.", listed(&house.enter_on)));
        }
        if let Some(total) = rules.roll_again_on {
            let mut line = format!("If you throw {total}, throw again.");
            if let Some(penalty) = house.third_repeat {
                let what = match penalty {
                    ThirdRepeat::Void => "do not move",
                    ThirdRepeat::UndoTurn => "put every piece back where it was before your turn",
                    ThirdRepeat::GoHome => &format!("go back to {home}"),
                };
                line += &format!(" On the third {total} in a row, {what}, and your turn ends.");
            }
            lines.push(line);
        }
        if !house.miss_turn_squares.is_empty() {
            lines.push("If you stop on a square marked \"miss a turn\", your turn ends and you miss the next one.".into());
        }
        if house.capture {
            lines.push(format!("If you stop where another piece stands, send it back to {home}."));
        }
        lines
    }
}
