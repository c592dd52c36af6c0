//! Where things are in the picture.

use std::fmt;

use crate::solver::snakes::layout::Layout;

/// The side of a square. It is large enough for whole coordinates, which keep the file small.
pub(super) const CELL: f64 = 100.0;
pub(super) const MARGIN: f64 = 24.0;
/// Leaves the legend legible under a tiny board.
const LEAST_WIDTH: f64 = 6.0 * CELL + 2.0 * MARGIN;

#[derive(Clone, Copy, Debug)]
pub(super) struct Point {
    pub x: f64,
    pub y: f64,
}

impl Point {
    /// Whether a die here clears the numbers, which run along the top of each row.
    pub(super) fn is_below_numbers(self) -> bool {
        (44.0..88.0).contains(&(self.y - MARGIN).rem_euclid(CELL))
    }
}

impl fmt::Display for Point {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{},{}", self.x.round() as i32, self.y.round() as i32)
    }
}

/// Coordinates along and across the line between two different points.
pub(super) struct Axis {
    origin: Point,
    direction: Point,
    pub length: f64,
}

impl Axis {
    pub(super) fn new(from: Point, to: Point) -> Self {
        let (dx, dy) = (to.x - from.x, to.y - from.y);
        let length = (dx * dx + dy * dy).sqrt();
        Self { origin: from, direction: Point { x: dx / length, y: dy / length }, length }
    }

    /// `across` is positive to the right of the way of travel.
    pub(super) fn at(&self, along: f64, across: f64) -> Point {
        let Point { x, y } = self.direction;
        Point {
            x: self.origin.x + along * x - across * y,
            y: self.origin.y + along * y + across * x,
        }
    }

    pub(super) fn points_left(&self) -> bool {
        self.direction.x < 0.0
    }
}

/// A board's layout, in the picture's units.
pub(super) struct Grid {
    layout: Layout,
    /// Whether there is a row for square 0.
    pub with_zero: bool,
}

impl Grid {
    pub(super) fn new(squares: u32, with_zero: bool) -> Self {
        Self { layout: Layout::new(squares), with_zero }
    }

    pub(super) fn width(&self) -> f64 {
        LEAST_WIDTH.max(f64::from(self.layout.columns) * CELL + 2.0 * MARGIN)
    }

    pub(super) fn height(&self) -> f64 {
        f64::from(self.layout.rows + u32::from(self.with_zero)) * CELL + 2.0 * MARGIN
    }

    /// The top left corner of a square.
    pub(super) fn corner(&self, square: u32) -> Point {
        let (column, row) = self.layout.place(square);
        let from_top = self.layout.rows.cast_signed() - 1 - row;
        let left = (self.width() - f64::from(self.layout.columns) * CELL) / 2.0;
        Point { x: left + f64::from(column) * CELL, y: MARGIN + f64::from(from_top) * CELL }
    }

    /// Where pieces stand: a little off the middle, away from the number.
    pub(super) fn centre(&self, square: u32) -> Point {
        let corner = self.corner(square);
        Point { x: corner.x + 0.54 * CELL, y: corner.y + 0.54 * CELL }
    }
}
