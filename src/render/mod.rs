//! Boards, plans and searches as self-contained SVG pictures.
//!
//! They use the presentation attributes of SVG 1.1 only (no CSS, scripts or external fonts), so that
//! they look the same in a browser, a README and a converter. The colours are from the Okabe-Ito
//! palette, and no meaning rests on hue alone.

mod board;
mod clutter;
mod geometry;
mod jumps;
mod labels;
mod legend;
mod overlay;
mod search;
mod sheet;
#[cfg(feature = "cli")]
pub(crate) mod strategy;
mod throws;

pub(crate) use board::draw;
pub(crate) use overlay::Overlay;
pub(crate) use search::{NumbersPlot, SearchPlot};
pub(crate) use sheet::{Paper, Sheet};
use svg::node::element::{Path, Rectangle, Text};

const INK: &str = "#22262b";
const PAPER: &str = "#ffffff";

/// A path that is stroked, and not filled.
fn line(data: String, colour: &str, width: f64) -> Path {
    Path::new()
        .set("d", data)
        .set("fill", "none")
        .set("stroke", colour)
        .set("stroke-width", width.round())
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
