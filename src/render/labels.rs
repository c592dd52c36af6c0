//! The words and numbers on the squares.
//!
//! Each lies on a patch of plain colour, which keeps it legible over a ladder or a snake. An outline
//! would need `paint-order`, which some converters ignore: they paint the outline over the letters.

use std::collections::BTreeMap;

use svg::Node;
use svg::node::element::{Group, Path};

use super::clutter::Clutter;
use super::geometry::{Area, Point};
use super::{INK, text};

const TARGET_INK: &str = "#7a3b00";
/// The patches let a little of a jump show through, so that it does not look cut.
const PATCH_OPACITY: f64 = 0.8;
const PATCH_HEIGHT: f64 = 22.0;

#[derive(Default)]
pub(super) struct Labels {
    /// The data of a path of short thick lines, for each colour of patch.
    patches: BTreeMap<String, String>,
    /// Each square's number, and then its caption if it has one.
    squares: Group,
    targets: Group,
}

/// What is written on one square.
pub(super) struct Words<'a> {
    pub number: u32,
    /// In the lower right corner.
    pub caption: Option<&'a str>,
    /// Where its jump leads.
    pub target: Option<u32>,
    /// The colour of its patches.
    pub backing: &'a str,
}

impl Labels {
    pub(super) fn add(&mut self, square: Area, words: &Words<'_>, clutter: &mut Clutter) {
        let patches = self.patches.entry(words.backing.into()).or_default();
        let mut add_patch = |left: f64, width: f64, baseline: f64| {
            let middle = baseline - 7.0;
            // The round ends reach past the line, so it stops short of the letters' ends.
            let start = Point { x: left + 7.0, y: middle };
            *patches += &format!("M{start}h{:.0}", (width - 14.0).max(1.0));
            clutter.add(Area {
                left,
                top: middle - PATCH_HEIGHT / 2.0,
                width,
                height: PATCH_HEIGHT,
            });
        };

        let number = words.number.to_string();
        let left = square.left + 7.0;
        add_patch(left, width(&number, 23), square.top + 24.0);
        self.squares.append(text(number, left, square.top + 25.0));

        let right = square.right() - 7.0;
        let mut baseline = square.bottom() - 8.0;
        if let Some(caption) = words.caption {
            let size = if caption.len() > 8 { 17 } else { 20 };
            let width = width(caption, size);
            add_patch(right - width, width, baseline);
            let caption = text(caption, right, baseline).set("text-anchor", "end");
            self.squares.append(caption.set("font-size", size).set("font-weight", "normal"));
            baseline = square.top + 48.0;
        }
        if let Some(target) = words.target {
            let target = format!("to {target}");
            let width = width(&target, 19);
            add_patch(right - width, width, baseline);
            self.targets.append(text(target, right, baseline));
        }
    }

    pub(super) fn draw(self) -> Group {
        let mut patches = Group::new()
            .set("fill", "none")
            .set("stroke-width", PATCH_HEIGHT)
            .set("stroke-linecap", "round")
            .set("stroke-opacity", PATCH_OPACITY);
        for (colour, data) in self.patches {
            patches.append(Path::new().set("stroke", colour).set("d", data));
        }
        let targets = self.targets.set("class", "targets").set("text-anchor", "end");
        Group::new()
            .set("font-weight", "bold")
            .add(patches)
            .add(self.squares.set("font-size", 23).set("fill", INK))
            .add(targets.set("font-size", 19).set("fill", TARGET_INK))
    }
}

/// About how wide words are in Helvetica of this size.
fn width(words: &str, size: u32) -> f64 {
    let ems = words.chars().map(|c| if " .filtr".contains(c) { 0.3 } else { 0.57 });
    ems.sum::<f64>() * f64::from(size)
}
