//! Where numbers that repeat will meet their limit, from curves through a few of them.

use super::Situation;
use crate::search::question::Limit;
use crate::solver::eggs::Bracket;
use crate::solver::first_where;

/// A floor's position, and how far past the limit its number is.
#[derive(Clone, Copy, Debug)]
struct Point {
    x: f64,
    y: f64,
}

/// The curves through three points. Between them they fit most loads: a cost that grows in step or
/// as a square, and a queue, whose delay has a pole at its capacity.
#[derive(Clone, Copy)]
enum Shape {
    /// Through the first two points only.
    Line,
    Parabola,
    /// `(a x + b) / (x + c)`.
    Hyperbola,
}

impl Shape {
    /// Where the curve through `points` rises through `y`, if it does.
    fn reaches(self, points: &[Point], y: f64) -> Option<f64> {
        let a = points.first()?;
        let b = points.get(1)?;
        let slope = (b.y - a.y) / (b.x - a.x);
        let rise = y - a.y;
        let run = match self {
            Self::Line => Some(rise / slope).filter(|_| slope > 0.0)?,
            Self::Parabola => {
                // Newton's divided differences, and the root of the quadratic that loses no digits.
                let c = points.get(2)?;
                let bend = ((c.y - a.y) / (c.x - a.x) - slope) / (c.x - b.x);
                let tangent = slope + bend * (a.x - b.x);
                let sum = tangent + (tangent * tangent + 4.0 * bend * rise).sqrt();
                Some(2.0 * rise / sum).filter(|_| sum > 0.0)?
            }
            Self::Hyperbola => {
                // On such a curve, rise over run from one of its points is linear in the rise.
                let c = points.get(2)?;
                let bend = ((c.y - a.y) / (c.x - a.x) - slope) / (c.y - b.y);
                let chord = slope + bend * (y - b.y);
                Some(rise / chord).filter(|_| chord > 0.0)?
            }
        };
        Some(a.x + run).filter(|x| x.is_finite())
    }
}

/// The positions at which the curves meet the limit.
#[derive(Clone, Copy)]
pub(super) struct Crossing {
    /// By the shape that best predicts one more point.
    pub best: f64,
    /// The lowest by any shape.
    pub earliest: f64,
    /// How far off `best` may be, judged by that point. `None` if there is none.
    pub error: Option<f64>,
}

impl Crossing {
    /// `None` with fewer than two different numbers, or if no curve rises to the limit.
    pub(super) fn new(situation: &Situation<'_>, limit: Limit, bracket: &Bracket) -> Option<Self> {
        let points = nearest_points(situation, limit, bracket);
        let mut crossing: Option<Self> = None;
        for (shape, used) in [(Shape::Line, 2), (Shape::Parabola, 3), (Shape::Hyperbola, 3)] {
            let Some(x) = shape.reaches(&points, 0.0) else { continue };
            let error = points.get(used).map(|spare| {
                let miss = shape.reaches(&points[1..], points[0].y).map(|x| x - points[0].x);
                // The miss was made over the distance from the others to the nearest point, and
                // grows with the distance that is left.
                let reach = (points[0].x - points[1].x).abs().min((points[0].x - spare.x).abs());
                let left = ((x - points[0].x).abs() / reach).max(0.1);
                miss.map_or(f64::MAX, |miss| miss.abs() * left)
            });
            let fit = Self { best: x, earliest: x, error };
            crossing = Some(crossing.map_or(fit, |other| other.or(fit)));
        }
        crossing
    }

    /// The better of two fits. One that could not be checked is better only than one that was wrong.
    fn or(self, other: Self) -> Self {
        let earliest = self.earliest.min(other.earliest);
        let keeps = match (self.error, other.error) {
            (Some(ours), Some(theirs)) => ours <= theirs,
            (Some(ours), None) => {
                ours <= 0.01 * (self.best - other.best).abs() + 1e-9 * self.best.abs()
            }
            (None, _) => self.best <= other.best,
        };
        Self { earliest, ..if keeps { self } else { other } }
    }
}

/// Up to four points with different numbers, the nearest to the limit first.
fn nearest_points(situation: &Situation<'_>, limit: Limit, bracket: &Bracket) -> Vec<Point> {
    let mut readings = situation.evidence.readings.to_vec();
    let distance = |floor: u64| floor.abs_diff(floor.clamp(bracket.low, bracket.high + 1));
    let size = |number: f64| limit.excess(number).abs();
    readings.sort_by(|a, b| {
        size(a.number).total_cmp(&size(b.number)).then(distance(a.floor).cmp(&distance(b.floor)))
    });
    readings.dedup_by(|next, kept| next.number == kept.number || next.floor == kept.floor);
    let points = readings.iter().take(4).map(|reading| Point {
        x: situation.values.position(reading.floor),
        y: limit.excess(reading.number),
    });
    points.collect()
}

/// The highest floor at or before a position, from the bracket's `low` to its `high`.
pub(super) fn floor_at(situation: &Situation<'_>, bracket: &Bracket, position: f64) -> u64 {
    // A limit that a floor meets exactly must not be lost to rounding.
    let position = position + 1e-11 * position.abs();
    let is_past = |floor| situation.values.position(floor) > position;
    first_where(bracket.low + 1, bracket.high + 1, is_past) - 1
}
