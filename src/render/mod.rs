//! Boards, plans and searches as self-contained SVG pictures.
//!
//! They use the presentation attributes of SVG 1.1 only (no CSS, scripts or external fonts), so that
//! they look the same in a browser, a README and a converter. The colours are from the Okabe-Ito
//! palette, and no meaning rests on hue alone.

#[cfg(feature = "server")]
mod board;
#[cfg(feature = "server")]
mod clutter;
#[cfg(feature = "server")]
mod geometry;
#[cfg(feature = "server")]
mod jumps;
#[cfg(feature = "server")]
mod labels;
#[cfg(feature = "server")]
mod legend;
#[cfg(feature = "server")]
mod overlay;
mod search;
#[cfg(feature = "server")]
mod sheet;
#[cfg(feature = "cli")]
pub(crate) mod strategy;
#[cfg(feature = "server")]
mod throws;

#[cfg(feature = "server")]
pub(crate) use board::draw;
#[cfg(feature = "server")]
pub(crate) use overlay::Overlay;
pub(crate) use search::{NumbersPlot, SearchPlot};
#[cfg(feature = "server")]
pub(crate) use sheet::{Paper, Sheet};
use svg::node::element::{Rectangle, Text};

const INK: &str = "#22262b";
const PAPER: &str = "#ffffff";

/// A path that is stroked, and not filled.
#[cfg(feature = "server")]
fn line(data: String, colour: &str, width: f64) -> svg::node::element::Path {
    svg::node::element::Path::new()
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
