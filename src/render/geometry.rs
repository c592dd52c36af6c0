//! Where things are in the picture.

use std::fmt;

use crate::solver::snakes::layout::Layout;

/// The width of a square, and its least height. It is large enough for whole coordinates, which keep
/// the file small.
pub(super) const CELL: f64 = 100.0;
pub(super) const MARGIN: f64 = 24.0;
/// Squares grow at most this tall to fill a page. Taller ones would look like stripes.
const TALLEST_ROW: f64 = 1.6 * CELL;
/// Leaves the legend legible under a tiny board.
const LEAST_WIDTH: f64 = 6.0 * CELL + 2.0 * MARGIN;

#[derive(Clone, Copy, Debug)]
pub(super) struct Point {
    pub x: f64,
    pub y: f64,
}

/// An upright rectangle.
#[derive(Clone, Copy)]
pub(super) struct Area {
    pub left: f64,
    pub top: f64,
    pub width: f64,
    pub height: f64,
}

impl Area {
    pub(super) fn around(centre: Point, width: f64, height: f64) -> Self {
        Self { left: centre.x - width / 2.0, top: centre.y - height / 2.0, width, height }
    }

    pub(super) fn right(self) -> f64 {
        self.left + self.width
    }

    pub(super) fn bottom(self) -> f64 {
        self.top + self.height
    }

    pub(super) fn middle(self) -> Point {
        Point { x: self.left + self.width / 2.0, y: self.top + self.height / 2.0 }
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
        let dx = to.x - from.x;
        let dy = to.y - from.y;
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
    row_height: f64,
}

impl Grid {
    pub(super) fn new(squares: u32, with_zero: bool) -> Self {
        Self { layout: Layout::new(squares), with_zero, row_height: CELL }
    }

    /// Makes the rows taller, so that the grid comes as near to `height` as it can. Every square keeps
    /// its column and row, so jumps that a design keeps apart stay apart.
    pub(super) fn stretch_to(&mut self, height: f64) {
        self.row_height = ((height - 2.0 * MARGIN) / self.rows()).floor().clamp(CELL, TALLEST_ROW);
    }

    fn rows(&self) -> f64 {
        f64::from(self.layout.rows + u32::from(self.with_zero))
    }

    pub(super) fn width(&self) -> f64 {
        LEAST_WIDTH.max(f64::from(self.layout.columns) * CELL + 2.0 * MARGIN)
    }

    pub(super) fn height(&self) -> f64 {
        self.rows() * self.row_height + 2.0 * MARGIN
    }

    pub(super) fn area(&self, square: u32) -> Area {
        let (column, row) = self.layout.place(square);
        let from_top = self.layout.rows.cast_signed() - 1 - row;
        let left = (self.width() - f64::from(self.layout.columns) * CELL) / 2.0;
        Area {
            left: left + f64::from(column) * CELL,
            top: MARGIN + f64::from(from_top) * self.row_height,
            width: CELL,
            height: self.row_height,
        }
    }

    /// Where pieces stand: a little off the middle, away from the number.
    pub(super) fn centre(&self, square: u32) -> Point {
        let middle = self.area(square).middle();
        Point { x: middle.x + 4.0, y: middle.y + 4.0 }
    }
}
