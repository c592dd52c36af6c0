//! A climb that stops short of the limit, for numbers that may scatter.
//!
//! It fits a few kinds of curve to the highest numbers, and steps part of the way to where the best of them, or
//! the next steeper, nears the limit. It ends only once the numbers themselves are that near, so a poor fit cannot end it early.

use crate::search::answer::Status;
use crate::search::evidence::{Reading, median};
use crate::search::exact::line::Situation;
use crate::search::finding::Finding;
use crate::search::question::Limit;
use crate::solver::eggs::{Bracket, Outcome};
use crate::solver::first_where;

/// The climb stays so many scatters short of the limit, and at least the share of the limit below.
const SCATTERS_SHORT: f64 = 4.0;
const LEAST_SHORT: f64 = 0.005;
/// The scatter, as a share of the limit, until repeats have shown it.
const USUAL_SCATTER: f64 = 0.04;
/// Each probe goes this share of the way that is left.
const SHARE: f64 = 0.6;
/// The highest value is probed so often before the climb ends.
const REPEATS: usize = 3;
/// A fit takes the upper half of the climb, and at least so many values.
const FEWEST_FITTED: usize = 4;

/// The scales on which a curve may be straight, the steepest last: a line, a square, an exponential and a queue.
const SCALES: [fn(f64) -> f64; 4] = [|number| number, f64::sqrt, f64::ln, f64::recip];

/// `None` once the top has passed, since there is then nothing to predict.
pub(in crate::search) fn advise(situation: &Situation<'_>, limit: Limit) -> Option<Finding> {
    let Situation { values, evidence, .. } = *situation;
    let highest = evidence.floors(Outcome::Survived).max().unwrap_or(0);
    // A failure that was known beforehand bounds the climb.
    let most = evidence
        .floors(Outcome::Broken)
        .min()
        .map_or(situation.top(), |floor| floor - 1)
        .max(highest);
    let bracket = Bracket::new(&evidence.history, highest, most);
    let mut finding = Finding { belief: Vec::new(), ..situation.finding(&bracket) };
    if finding.status != Status::Searching {
        let prediction = Finding { status: Status::Predicted, likeliest: Some(highest), ..finding };
        return Some(prediction).filter(|it| it.first_fail.is_some());
    }
    let most = most.min(values.top());
    let mut readings = evidence.readings.clone();
    readings.sort_by_key(|reading| std::cmp::Reverse(reading.floor));
    let by_floor: Vec<&[Reading]> = readings.chunk_by(|a, b| a.floor == b.floor).collect();
    let gentle =
        highest.saturating_add(highest / 2 + 1).min(situation.ceiling.unwrap_or(most)).min(most);
    let Some(top) = by_floor.first().filter(|_| by_floor.len() >= FEWEST_FITTED) else {
        finding.next.extend(bracket.near((highest + 1).max(gentle.min(highest + highest / 4))));
        return Some(finding);
    };

    let typical = |readings: &[Reading]| {
        median(&mut readings.iter().map(|it| it.number).collect::<Vec<_>>()).unwrap_or(0.0)
    };
    let size =
        if limit.value == 0.0 { typical(by_floor[by_floor.len() - 1]) } else { limit.value }.abs();
    let repeats = || by_floor.iter().filter(|same| same.len() > 1);
    let squares: f64 =
        repeats().flat_map(|same| same.iter().map(|it| (it.number - typical(same)).powi(2))).sum();
    let freedom: usize = repeats().map(|same| same.len() - 1).sum();
    // A few repeats may understate the scatter, unless they show that there is none.
    let usual = if freedom > 1 && squares == 0.0 { 0.0 } else { USUAL_SCATTER * size };
    let scatter = ((squares + 2.0 * usual * usual) / (freedom + 2) as f64).sqrt();
    let short = (SCATTERS_SHORT * scatter).max(LEAST_SHORT * size);

    let count = by_floor.partition_point(|same| same[0].floor >= highest / 2).max(FEWEST_FITTED);
    let here = values.position(highest);
    let points: Vec<(f64, f64)> = by_floor[..count]
        .iter()
        .map(|same| (values.position(same[0].floor) - here, typical(same)))
        .collect();
    let fits: Vec<Fit> = SCALES.into_iter().filter_map(|scale| Fit::new(scale, &points)).collect();
    let best = (0..fits.len()).min_by(|&a, &b| fits[a].miss.total_cmp(&fits[b].miss)).unwrap_or(0);
    // A limit that a floor meets exactly must not be lost to rounding.
    let floor_after = |distance: f64| {
        first_where(highest + 1, most + 1, |floor| {
            values.position(floor) - here > distance * (1.0 + 1e-9)
        }) - 1
    };
    let aim = if limit.is_most { limit.value - short } else { limit.value + short };
    let room = fits
        .iter()
        .skip(best)
        .take(2)
        .map(|fit| fit.distance_to(aim, limit))
        .fold(f64::INFINITY, f64::min);
    let [first, latest] =
        [by_floor[by_floor.len() - 1], top].map(|same| limit.excess(typical(same)));
    // Until the numbers have plainly risen, a fit is only of their scatter.
    let has_risen = latest - first > 3.0 * scatter;
    if !has_risen || latest < 0.5 * first || (latest < -1.25 * short && floor_after(room) > highest)
    {
        let least = highest + 1 + if has_risen { 0 } else { highest / 10 };
        finding
            .next
            .extend(bracket.near(floor_after(SHARE * room).min(gentle).max(least).min(most)));
    } else if top.len() < REPEATS {
        finding.next.push(top[0].floor);
    } else {
        let distance = fits
            .get(best)
            .map(|fit| fit.distance_to(limit.value, limit))
            .filter(|distance| distance.is_finite());
        finding.likeliest = Some(floor_after(distance.unwrap_or(0.0)));
        finding.status = Status::Predicted;
    }
    Some(finding)
}

/// A straight line through some numbers on one scale, by least squares.
struct Fit {
    scale: fn(f64) -> f64,
    /// Its value at the highest pass.
    level: f64,
    slope: f64,
    /// The share of the numbers' variance that it leaves.
    miss: f64,
}

impl Fit {
    /// Each point is a distance above the highest pass, and a number. `None` if the scale has no place for one.
    fn new(scale: fn(f64) -> f64, points: &[(f64, f64)]) -> Option<Self> {
        let mean = |of: &dyn Fn(f64, f64) -> f64| {
            points.iter().map(|&(x, y)| of(x, scale(y))).sum::<f64>() / points.len() as f64
        };
        let [centre, average] = [mean(&|x, _| x), mean(&|_, y| y)];
        let slope = mean(&|x, y| (x - centre) * y) / mean(&|x, _| (x - centre).powi(2));
        let level = average - slope * centre;
        let miss =
            mean(&|x, y| (y - level - slope * x).powi(2)) / mean(&|_, y| (y - average).powi(2));
        Some(Self { scale, level, slope, miss }).filter(|_| miss.is_finite())
    }

    /// How far above the highest pass it reaches a number: 0 if it has, and infinite if it heads away.
    fn distance_to(&self, number: f64, limit: Limit) -> f64 {
        let towards_the_limit =
            if limit.is_most { 1.0 } else { -1.0 } * ((self.scale)(2.0) - (self.scale)(1.0));
        let distance = ((self.scale)(number) - self.level) / self.slope;
        if self.slope * towards_the_limit > 0.0 && !distance.is_nan() {
            distance.max(0.0)
        } else {
            f64::INFINITY
        }
    }
}
