//! A climb that stops short of the limit, for numbers that scatter.
//!
//! The belief's curves are too rough far from the limit, where this climb stays. So it follows a parabola
//! through the highest numbers, fitted by least squares.

use super::answer::Claims;
use super::ceiling;
use crate::solver::first_where;
use crate::solver::threshold::situation::{Advice, Limit, Situation};

/// The climb stays this many scatters short of the limit. Fewer predicts better, and breaks more eggs.
/// `benches/numbers.rs` shows both, for this constant and the next two.
const SCATTERS_SHORT: f64 = 3.5;
/// Each drop goes this share of the way that is left. More takes fewer drops, and breaks more eggs.
const SHARE: f64 = 0.5;
/// The climb ends with so many numbers from its top tenth. More predicts better, in more drops.
const NUMBERS_AT_THE_TOP: usize = 8;
/// It has arrived when the way that is left is this share of the climb.
const NEAR: f64 = 0.02;
/// The fit takes the top three quarters of the climb, and at least so many numbers.
const FEWEST_FITTED: usize = 6;

pub(super) fn advise(claims: &Claims<'_>, limit: Limit, advice: &mut Advice) {
    let Claims { situation, tally, skips, .. } = *claims;
    let top = situation.problem.top();
    let highest = tally.highest_survived();
    let gentle = highest.saturating_add(highest / 2 + 1).min(ceiling(claims));
    let Some(trend) = Trend::new(situation, limit, highest) else {
        advice.step.floors.extend(skips.untried.near(gentle));
        return;
    };
    let here = situation.scale.position(highest);
    // A limit that a floor meets exactly must not be lost to rounding.
    let floor_after = |distance: f64| {
        let is_past = |floor| situation.scale.position(floor) - here > distance * (1.0 + 1e-9);
        first_where(highest + 1, top + 1, is_past) - 1
    };

    let room = trend.distance_to(-SCATTERS_SHORT * trend.scatter);
    let predicted = floor_after(trend.distance_to(0.0));
    let is_near = room <= NEAR * (here - situation.scale.position(1));
    let has_arrived = is_near || (floor_after(room) == highest && highest < top);
    let at_the_top = situation.readings.iter().filter(|it| it.floor >= highest - highest / 10);
    if has_arrived && at_the_top.count() >= NUMBERS_AT_THE_TOP {
        advice.is_predicted = true;
        let step = &mut advice.step;
        step.low = highest;
        step.high = situation.problem.floors;
        step.likeliest = Some(predicted);
        step.confidence = None;
        step.belief.clear();
        return;
    }
    let next = if has_arrived { highest } else { floor_after(SHARE * room).max(highest + 1) };
    advice.step.floors.extend(skips.untried.near(next.min(gentle)));
}

/// How far past the limit a number is, at a distance above the highest survival:
/// `level + slope * distance + bend * distance²`.
struct Trend {
    level: f64,
    slope: f64,
    bend: f64,
    /// The standard deviation of the numbers about it, made larger while few numbers show it, much as
    /// Student's t is wider than the normal distribution.
    scatter: f64,
}

impl Trend {
    /// `None` until three floors have numbers.
    fn new(situation: &Situation<'_>, limit: Limit, highest: u64) -> Option<Self> {
        let mut readings = situation.readings.to_vec();
        readings.sort_by_key(|reading| std::cmp::Reverse(reading.floor));
        let third_floor = readings.chunk_by(|a, b| a.floor == b.floor).nth(2)?[0].floor;
        let fitted = readings.partition_point(|it| it.floor >= third_floor.min(highest / 4));
        readings.truncate(fitted.max(FEWEST_FITTED));
        let here = situation.scale.position(highest);
        let xs: Vec<f64> =
            readings.iter().map(|it| situation.scale.position(it.floor) - here).collect();
        let ys: Vec<f64> = readings.iter().map(|it| limit.excess(it.number)).collect();

        // In a basis of orthogonal polynomials, each coefficient is a plain projection.
        let count = xs.len() as f64;
        let mean = |of: &dyn Fn(f64, f64) -> f64| {
            xs.iter().zip(&ys).map(|(&x, &y)| of(x, y)).sum::<f64>() / count
        };
        let centre = mean(&|x, _| x);
        let variance = mean(&|x, _| (x - centre).powi(2));
        let skew = mean(&|x, _| (x - centre).powi(3)) / variance;
        let square = |x: f64| (x - centre).powi(2) - skew * (x - centre) - variance;
        let average = mean(&|_, y| y);
        let tilt = mean(&|x, y| (x - centre) * y) / variance;
        let bend = mean(&|x, y| square(x) * y) / mean(&|x, _| square(x).powi(2));
        let curve = |x: f64| average + tilt * (x - centre) + bend * square(x);
        let misses = count * mean(&|x, y| (y - curve(x)).powi(2));
        let freedom = (count - 3.0).max(1.0);
        Some(Self {
            level: curve(0.0),
            // A curve that bends down is followed along its tangent, which meets the limit sooner.
            slope: (tilt - bend * (2.0 * centre + skew)).max(0.0),
            bend: bend.max(0.0),
            scatter: (misses / freedom).sqrt() * (1.0 + 5.0 / freedom),
        })
    }

    /// How far above the highest survival it reaches `excess`: 0 if it has, and infinite if it never will.
    fn distance_to(&self, excess: f64) -> f64 {
        let rise = excess - self.level;
        if rise <= 0.0 {
            return 0.0;
        }
        2.0 * rise / (self.slope + (self.slope.powi(2) + 4.0 * self.bend * rise).sqrt())
    }
}
