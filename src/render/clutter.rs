//! Which parts of a picture are drawn on already, so that what is added can keep clear of them.

use std::ops::RangeInclusive;

use super::geometry::{Area, Axis, Grid, Point};

/// The side of a tile. Smaller ones fit more closely, and take longer to mark.
const TILE: f64 = 12.0;
/// About the width of a ladder, or of a snake with its bends.
const JUMP_WIDTH: f64 = 36.0;

/// A coarse bitmap of the board.
pub(super) struct Clutter {
    columns: usize,
    rows: usize,
    is_taken: Vec<bool>,
}

impl Clutter {
    pub(super) fn new(grid: &Grid) -> Self {
        let columns = (grid.width() / TILE).ceil() as usize;
        let rows = (grid.height() / TILE).ceil() as usize;
        Self { columns, rows, is_taken: vec![false; columns * rows] }
    }

    pub(super) fn add(&mut self, area: Area) {
        for tile in self.tiles(area) {
            self.is_taken[tile] = true;
        }
    }

    pub(super) fn add_jump(&mut self, from: Point, to: Point) {
        let axis = Axis::new(from, to);
        let pieces = (axis.length / JUMP_WIDTH).ceil();
        for piece in 0..=pieces as u32 {
            let centre = axis.at(axis.length * f64::from(piece) / pieces, 0.0);
            self.add(Area::around(centre, JUMP_WIDTH, JUMP_WIDTH));
        }
    }

    /// How many of the tiles under an area are taken.
    pub(super) fn under(&self, area: Area) -> usize {
        self.tiles(area).filter(|&tile| self.is_taken[tile]).count()
    }

    fn tiles(&self, area: Area) -> impl Iterator<Item = usize> + use<> {
        let columns = self.columns;
        let across = span(area.left, area.right(), columns);
        let down = span(area.top, area.bottom(), self.rows);
        down.flat_map(move |row| across.clone().map(move |column| row * columns + column))
    }
}

/// The tiles, of so many in a line, that lie between two coordinates.
fn span(from: f64, to: f64, tiles: usize) -> RangeInclusive<usize> {
    (from / TILE) as usize..=((to / TILE) as usize).min(tiles - 1)
}
