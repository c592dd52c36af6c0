//! The caption and the key under a board.

use svg::Node;
use svg::node::element::Group;

use super::geometry::{Grid, MARGIN, Point};
use super::overlay::{Key, Overlay, ramp};
use super::{INK, pieces, rectangle, text};
use crate::solver::snakes::Board;
use crate::words::ladders_and_snakes;

/// The legend is laid out this wide, and then scaled to the picture.
const WIDTH: f64 = 1000.0;
const MAX_SCALE: f64 = 2.5;
const KEY_HEIGHT: f64 = 70.0;
const CAPTION_HEIGHT: f64 = 42.0;
const RAMP_STEPS: u32 = 10;

/// The legend in its place, and its height.
pub(super) fn draw(board: &Board, overlay: &Overlay, grid: &Grid) -> (Group, f64) {
    let scale = MAX_SCALE.min((grid.width() - 2.0 * MARGIN) / WIDTH);
    let mut legend = Group::new()
        .set("transform", format!("translate({MARGIN} {}) scale({scale})", grid.height()))
        .set("font-size", 23)
        .set("fill", INK);
    let mut top = 0.0;
    if !overlay.caption.is_empty() {
        legend.append(
            text(&overlay.caption, 0.0, 24.0).set("font-size", 24).set("font-weight", "bold"),
        );
        top = CAPTION_HEIGHT;
    }

    let at = |x| Point { x, y: top + 28.0 };
    let label = |content: String, x| text(content, x, top + 36.0);
    let [ladders, snakes] = ladders_and_snakes(board);
    legend.append(pieces::ladder(at(10.0), at(100.0), 0.9));
    legend.append(label(ladders, 122.0));
    legend.append(pieces::snake(at(335.0), at(440.0), 0.8, 0, 1));
    legend.append(label(snakes, 452.0));
    match &overlay.key {
        Key::None => {}
        Key::Throw => {
            let [from, to] = [630.0, 750.0].map(|x| Point { x, y: top + 16.0 });
            legend.append(pieces::throw(from, to, 6).set("class", "key"));
            legend.append(label("a throw and its roll".into(), 764.0));
        }
        Key::Ramp(low, high) => {
            legend.append(label(low.clone(), 650.0).set("text-anchor", "end"));
            for step in 0..RAMP_STEPS {
                let swatch = rectangle(660.0 + 24.0 * f64::from(step), top + 13.0, 24.0, 30.0);
                legend
                    .append(swatch.set("fill", ramp(f64::from(step) / f64::from(RAMP_STEPS - 1))));
            }
            legend.append(label(high.clone(), 910.0));
        }
    }
    (legend, ((top + KEY_HEIGHT) * scale).ceil())
}
