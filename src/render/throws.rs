//! A game's throws: an arrow for each, with its roll on a die.
//!
//! The arrows go under the jumps and the dice over them, each where it meets the least.

use svg::Node;
use svg::node::element::{Group, Path};

use super::clutter::Clutter;
use super::geometry::{Area, Axis, Grid, Point};
use super::{PAPER, line, rectangle, text};
use crate::solver::pace::Pace;
use crate::solver::snakes::Move;

const COLOUR: &str = "#0060a0";
/// An arrow keeps this far from the middle of a square, where a jump may start or end.
const CLEARANCE: f64 = 22.0;
/// The places along an arrow where its die may go, the best first.
const DIE_PLACES: [f64; 7] = [0.45, 0.55, 0.35, 0.65, 0.25, 0.75, 0.15];
/// An arrow that is shorter than this has its die beside it, since the die would hide it.
const SHORT: f64 = 140.0;
/// The steps that placing and drawing a throw takes.
const THROW_STEPS: usize = 12_000;

/// The two layers of a game.
#[derive(Default)]
pub(super) struct Throws {
    pub arrows: Group,
    pub dice: Group,
}

impl Throws {
    pub(super) async fn new(
        start: u32,
        moves: &[Move],
        grid: &Grid,
        clutter: &mut Clutter,
        pace: &mut Pace,
    ) -> Self {
        let mut throws = Self::default();
        let mut from = start;
        for step in moves {
            // A throw that bounces back to where it began has a die, and no arrow.
            let mut place = grid.centre(from);
            if from != step.landed {
                let arrow = Arrow::clearest(grid.centre(from), grid.centre(step.landed), clutter);
                place = arrow.place_for_die(step.roll, clutter);
                throws.arrows.append(arrow.draw());
            }
            clutter.add(die_area(place, step.roll));
            throws.dice.append(die(place, step.roll).set("class", "throw"));
            from = step.square;
            pace.spend(THROW_STEPS).await;
        }
        throws
    }
}

/// A throw of 6, for the legend.
pub(super) fn sample(from: Point, to: Point) -> Group {
    let arrow = Arrow { axis: Axis::new(from, to), lift: 30.0 };
    Group::new().add(arrow.draw()).add(die(arrow.at(0.44, 0.0), 6))
}

/// A parabola between two different points.
struct Arrow {
    axis: Axis,
    /// How far its control point is to the right of the way of travel.
    lift: f64,
}

impl Arrow {
    /// It bends down the page, away from the squares' numbers, unless the other way is clearer.
    fn clearest(from: Point, to: Point, clutter: &Clutter) -> Self {
        let [down, up] = [1.0, -1.0].map(|side: f64| {
            let axis = Axis::new(from, to);
            let lift = side * (axis.length * 0.2).clamp(30.0, 60.0);
            Self { lift: if axis.points_left() { -lift } else { lift }, axis }
        });
        if up.meets(clutter) < down.meets(clutter) { up } else { down }
    }

    fn meets(&self, clutter: &Clutter) -> usize {
        let spots = DIE_PLACES.iter().map(|&part| Area::around(self.at(part, 0.0), 12.0, 12.0));
        spots.map(|spot| clutter.under(spot)).sum()
    }

    /// The point at `part` of the way, from 0 to 1, moved `outwards` from the bend.
    fn at(&self, part: f64, outwards: f64) -> Point {
        let across = 2.0 * part * (1.0 - part) * self.lift + outwards * self.lift.signum();
        self.axis.at(part * self.axis.length, across)
    }

    fn place_for_die(&self, roll: u32, clutter: &Clutter) -> Point {
        let places = if self.axis.length < SHORT {
            vec![
                self.at(0.45, 22.0),
                self.at(0.45, -24.0),
                self.at(0.25, 24.0),
                self.at(0.25, -24.0),
            ]
        } else {
            DIE_PLACES.map(|part| self.at(part, 0.0)).into()
        };
        let clearest = places.into_iter().min_by_key(|&place| clutter.under(die_area(place, roll)));
        clearest.expect("there are places to choose from")
    }

    fn draw(&self) -> Group {
        let bend = self.axis.at(self.axis.length / 2.0, self.lift);
        let tail = Axis::new(self.at(0.0, 0.0), bend).at(CLEARANCE, 0.0);
        let back = Axis::new(self.at(1.0, 0.0), bend);
        let head = |behind: f64, across: f64| back.at(CLEARANCE + behind, across);
        let shaft = format!("M{tail}Q{bend} {}", head(16.0, 0.0));
        let tip = format!("M{}L{} {}Z", head(0.0, 0.0), head(22.0, 11.0), head(22.0, -11.0));
        Group::new()
            .set("class", "arrow")
            .add(line(shaft, COLOUR, 6.0).set("stroke-linecap", "round"))
            .add(Path::new().set("d", tip).set("fill", COLOUR))
    }
}

fn die_area(centre: Point, roll: u32) -> Area {
    let digits = roll.ilog10() + 1;
    Area::around(centre, 18.0 + 13.0 * f64::from(digits), 31.0)
}

fn die(centre: Point, roll: u32) -> Group {
    let area = die_area(centre, roll);
    let face = rectangle(area.left, area.top, area.width, area.height);
    let digits = text(roll.to_string(), centre.x, centre.y + 8.0);
    Group::new()
        .add(face.set("rx", 7).set("fill", COLOUR).set("stroke", PAPER).set("stroke-width", 2))
        .add(
            digits
                .set("fill", PAPER)
                .set("font-size", 23)
                .set("font-weight", "bold")
                .set("text-anchor", "middle"),
        )
}
