//! The caption, the key and the rules under a board.

use svg::Node;
use svg::node::element::Group;

use super::geometry::{Grid, MARGIN, Point};
use super::overlay::{Key, Overlay, level_colour, ramp};
use super::{INK, jumps, rectangle, text, throws};
use crate::solver::snakes::Board;
use crate::words::ladders_and_snakes;

/// The legend is laid out this wide, and then scaled to the picture.
pub(super) const WIDTH: f64 = 1000.0;
const KEY_HEIGHT: f64 = 70.0;
const CAPTION_HEIGHT: f64 = 42.0;
const LINE_HEIGHT: f64 = 30.0;
/// As many as surely fit a line.
const LINE_CHARACTERS: usize = 84;
const RAMP_STEPS: u32 = 10;
/// The most levels that get a swatch.
const SWATCHES: u32 = 10;

/// A part of the picture that is as wide as the board, and lies above or below it.
#[derive(Default)]
pub(super) struct Block {
    pub group: Group,
    pub height: f64,
}

/// The factor by which words are scaled, so that they keep their size on the page.
pub(super) fn scale(grid: &Grid) -> f64 {
    (grid.width() - 2.0 * MARGIN) / WIDTH
}

/// `rules` are paragraphs that go under the overlay's own remarks.
pub(super) fn draw(board: &Board, overlay: &Overlay, rules: &[String], grid: &Grid) -> Block {
    let scale = scale(grid);
    let mut legend = Group::new()
        .set("class", "legend")
        .set("transform", format!("translate({MARGIN} 0) scale({scale})"))
        .set("font-size", 23)
        .set("fill", INK);
    let mut top = 0.0;
    if !overlay.caption.is_empty() {
        legend.append(
            text(&overlay.caption, 0.0, 24.0).set("font-size", 24).set("font-weight", "bold"),
        );
        top = CAPTION_HEIGHT;
    }
    draw_key(&mut legend, board, &overlay.key, top);
    top += KEY_HEIGHT;
    for paragraph in overlay.remarks.iter().chain(rules) {
        for line in wrap(paragraph) {
            legend.append(text(line, 0.0, top + 14.0));
            top += LINE_HEIGHT;
        }
        top += 8.0;
    }
    Block { group: legend, height: (top * scale).ceil() }
}

fn draw_key(legend: &mut Group, board: &Board, key: &Key, top: f64) {
    let at = |x| Point { x, y: top + 28.0 };
    let label = |content: String, x| text(content, x, top + 36.0);
    let [ladders, snakes] = ladders_and_snakes(board);
    legend.append(jumps::ladder(at(10.0), at(90.0), 0.9));
    legend.append(label(ladders, 122.0));
    legend.append(jumps::snake(at(335.0), at(440.0), 0.8, 0, 1));
    legend.append(label(snakes, 452.0));
    match key {
        Key::None => {}
        Key::Throw => {
            let [from, to] = [596.0, 772.0].map(|x| Point { x, y: top + 16.0 });
            legend.append(throws::sample(from, to).set("class", "key"));
            legend.append(label("a throw and its roll".into(), 764.0));
        }
        Key::Ramp(high) => {
            legend.append(label("0".into(), 650.0).set("text-anchor", "end"));
            for step in 0..RAMP_STEPS {
                let swatch = rectangle(660.0 + 24.0 * f64::from(step), top + 13.0, 24.0, 30.0);
                legend
                    .append(swatch.set("fill", ramp(f64::from(step) / f64::from(RAMP_STEPS - 1))));
            }
            legend.append(label(high.clone(), 910.0));
        }
        Key::Levels(levels) => {
            for level in 0..SWATCHES.min(*levels) {
                let left = 620.0 + 38.0 * f64::from(level);
                legend.append(
                    rectangle(left, top + 11.0, 36.0, 34.0)
                        .set("class", "swatch")
                        .set("fill", level_colour(level)),
                );
                legend.append(label(level.to_string(), left + 18.0).set("text-anchor", "middle"));
            }
        }
    }
}

fn wrap(paragraph: &str) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in paragraph.split(' ') {
        match lines.last_mut() {
            Some(line) if line.len() + word.len() < LINE_CHARACTERS => *line += &format!(" {word}"),
            _ => lines.push(word.into()),
        }
    }
    lines
}
