//! What a belief lets a search claim.

use super::fitted::Fitted;
use super::skips::Skips;
use super::tally::Tally;
use crate::solver::first_where;
use crate::solver::inference::{Levels, Shift, binomial_tail, may_be_ticks, median};
use crate::solver::threshold::situation::{Numbers, Safety, Situation};
use crate::solver::threshold::{Noise, NoiseKind};

/// A landmark is given up as too close to call after so many drops from it.
const MOST_DROPS_AT_A_LANDMARK: f64 = 30.0;
/// The confidences that people ask for. Where the belief has two peaks, a surer range may begin higher. So that
/// more confidence never raises the cautious floor, it is kept at or under the range of each lower one of these.
const USUAL_CONFIDENCES: [f64; 6] = [0.5, 0.8, 0.9, 0.95, 0.99, 0.999];
/// Noise of unknown kind is taken to be of one kind when that has this chance.
const CLEARLY: f64 = 0.9;
/// Of the risk that the confidence allows, a curve's tail may take this share at the cautious floor, and
/// its tail and flukes together the second share. The rest is room for a real tail that is longer than
/// the fitted one. Smaller shares name a lower floor, or none. `benches/noisy.rs` shows how often it holds.
const TAIL_SHARE: f64 = 0.2;
const CURVE_SHARE: f64 = 0.7;

#[derive(Clone, Copy)]
pub(super) struct Claims<'a> {
    pub situation: &'a Situation<'a>,
    pub noise: Noise,
    pub tally: &'a Tally,
    pub fitted: &'a Fitted,
    pub skips: &'a Skips<'a>,
}

/// A range that holds C at the asked confidence.
pub(super) struct Answer {
    pub low: u64,
    pub high: u64,
    /// False if the top is unknown, and C may be above every drop.
    pub has_top: bool,
    pub is_found: bool,
    /// With a shift, whether there is shown to be none.
    pub has_no_shift: bool,
    /// A floor that must be tested before the belief's own answer can be given.
    pub needed: Option<u64>,
}

impl Claims<'_> {
    pub(super) fn answer(&self) -> Answer {
        let mut answer = self.range();
        let Numbers::Shift(shift) = self.situation.numbers else { return answer };
        answer.is_found &= answer.high < self.situation.problem.top();
        let is_unlikely =
            self.fitted.shifted.is_some_and(|it| Levels::rules_out(it, self.noise.confidence));
        answer.has_no_shift = !answer.is_found && is_unlikely && !self.tally.floors.is_empty();
        if answer.is_found || answer.has_no_shift {
            answer.needed =
                self.doubtful_end(shift, &answer).or_else(|| self.doubtful_side(&answer));
            answer.is_found &= answer.needed.is_none();
            answer.has_no_shift &= answer.needed.is_none();
        }
        answer
    }

    /// An end whose numbers do not yet bear out an answer about a shift.
    fn doubtful_end(&self, shift: Shift, answer: &Answer) -> Option<u64> {
        let top = self.situation.problem.top();
        let [before, after] = self.levels(if answer.has_no_shift { top } else { answer.low });
        let untried = &self.skips.untried;
        let last = self.situation.problem.floors.and_then(|top| untried.around(top)[0]);
        [(untried.around(1)[1], before), (last, after.or(before))].into_iter().find_map(
            |(end, level)| {
                let readings = self.situation.readings.iter().filter(|it| Some(it.floor) == end);
                let mut numbers: Vec<f64> = readings.map(|reading| reading.number).collect();
                let is_unseen = answer.has_no_shift && numbers.is_empty();
                let is_doubted = is_unseen || shift.doubts_an_end(&mut numbers, level?);
                end.filter(|_| is_doubted)
            },
        )
    }

    /// A side of the shift whose one number may have been rounded to the wrong level.
    fn doubtful_side(&self, answer: &Answer) -> Option<u64> {
        let numbers: Vec<f64> = self.situation.readings.iter().map(|it| it.number).collect();
        if !answer.is_found || !may_be_ticks(&numbers) {
            return None;
        }
        let is_doubtful = |&floor: &u64| {
            self.tally.at(floor).total() == 1.0 && self.skips.untried.run_at(floor).is_none()
        };
        [answer.low, answer.high + 1].into_iter().find(is_doubtful)
    }

    /// The median numbers up to a floor and above it.
    pub(super) fn levels(&self, critical: u64) -> [Option<f64>; 2] {
        [false, true].map(|is_after| {
            let side =
                self.situation.readings.iter().filter(|it| (it.floor > critical) == is_after);
            median(&mut side.map(|reading| reading.number).collect::<Vec<_>>())
        })
    }

    fn range(&self) -> Answer {
        let Self { situation, tally, .. } = self;
        let belief = self.fitted.model.belief();
        let top = situation.problem.top();
        let (low, high) = belief.shortest_range(self.noise.confidence);
        let is_close = situation.is_close(low, high);
        let mut answer = Answer {
            low,
            high,
            has_top: true,
            is_found: is_close,
            has_no_shift: false,
            needed: None,
        };
        if !is_close && situation.problem.floors.is_none() && high >= tally.highest() {
            answer.low = belief.lower_bound(self.noise.confidence);
            answer.high = top;
            answer.has_top = false;
        }
        if !situation.needs_proof {
            return answer;
        }

        let [proven_low, proven_high] = self.proven(answer.low, answer.high);
        (answer.low, answer.high) = self.skips.widened(proven_low, proven_high);
        answer.has_top =
            answer.high < top || situation.problem.floors.is_some() || answer.low == top;
        answer.is_found = situation.is_close(answer.low, answer.high);
        if answer.is_found {
            answer.needed = self.open_landmark(answer.low, answer.high);
            answer.is_found = answer.needed.is_none();
        } else if is_close && proven_low < low {
            answer.needed = self.skips.untried.around(low)[0].filter(|&floor| floor > proven_low);
        } else if is_close && proven_high > high {
            answer.needed =
                self.skips.untried.around(high + 1)[1].filter(|&floor| floor <= proven_high);
        }
        answer
    }

    /// The range, widened until an egg has survived at or above its low end and broken at or below
    /// the floor above its high end. For a shift, numbers on both sides are enough.
    fn proven(&self, low: u64, high: u64) -> [u64; 2] {
        let top = self.situation.problem.top();
        if self.fitted.shifted.is_some() {
            return [
                low.min(self.tally.highest()),
                if high < self.tally.highest() { high } else { top },
            ];
        }
        let under_a_break = self.tally.lowest_broken().map_or(top, |floor| floor - 1);
        [low.min(self.tally.highest_survived()), high.max(under_a_break)]
    }

    /// Whether an egg survives a floor, if that is known at the asked confidence and an outcome shows it.
    pub(super) fn survives(&self, floor: u64) -> Option<bool> {
        let breaks = self.fitted.model.belief().below(floor);
        let has_broken = self.tally.lowest_broken().is_some_and(|lowest| lowest <= floor);
        if breaks >= self.noise.confidence && has_broken {
            Some(false)
        } else if 1.0 - breaks >= self.noise.confidence && self.tally.highest_survived() >= floor {
            Some(true)
        } else {
            None
        }
    }

    /// A floor to test, because the range does not say on which side of C a landmark is.
    fn open_landmark(&self, low: u64, high: u64) -> Option<u64> {
        let top = self.situation.problem.top();
        let landmarks = self.situation.landmarks.iter().copied();
        landmarks
            .filter(|&floor| low < floor && floor <= high)
            .filter(|&floor| floor == 1 || floor == top || self.survives(floor).is_none())
            .filter(|&floor| self.skips.untried.run_at(floor).is_none())
            .find(|&floor| self.tally.at(floor).total() < MOST_DROPS_AT_A_LANDMARK)
    }

    /// With [`NoiseKind::Auto`], the kind that clearly explains the outcomes better.
    pub(super) fn kind_seen(&self) -> Option<NoiseKind> {
        match self.fitted.gradual {
            _ if self.noise.kind != NoiseKind::Auto || !self.situation.readings.is_empty() => None,
            chance if chance >= CLEARLY => Some(NoiseKind::Gradual),
            chance if 1.0 - chance >= CLEARLY => Some(NoiseKind::Flaky),
            _ => None,
        }
    }

    /// The highest floor from which a drop breaks with at most this chance, or 0.
    pub(super) fn highest_with_risk(&self, risk: f64) -> u64 {
        let too_risky = |floor| self.fitted.model.forecast(floor).failure > risk;
        first_where(1, self.situation.problem.top() + 1, too_risky) - 1
    }

    /// The highest floor that is hardly riskier than the first, and that a real survival vouches for.
    pub(super) fn cautious(&self, low: u64) -> u64 {
        let model = &self.fitted.model;
        if self.situation.problem.top() == 0 {
            return 0;
        }
        let confidence = self.noise.confidence;
        let lower = USUAL_CONFIDENCES.into_iter().filter(|&usual| usual < confidence);
        let lows = lower.map(|usual| model.belief().shortest_range(usual).0);
        let mut floor = lows.fold(low.min(self.tally.highest_survived()), u64::min);
        // Below a sharp threshold every floor is as risky as the first.
        if self.fitted.gradual > 1.0 - CLEARLY {
            let risk = model.forecast(1).failure + TAIL_SHARE * (1.0 - confidence);
            floor = floor.min(self.highest_with_risk(risk));
        }
        self.skips.untried.run_at(floor).map_or(floor, |(first, _)| first - 1)
    }

    /// What says that drops from a floor below C break no more often than the confidence allows.
    pub(super) fn safety(&self, floor: u64, low: u64) -> Safety {
        let allowed = 1.0 - self.noise.confidence;
        if floor == 0 || self.fitted.shifted.is_some() {
            return Safety::Unknown;
        }
        if let Some(rate) = self.noise.false_break_rate {
            return if rate <= allowed { Safety::Shown } else { Safety::Unknown };
        }
        // The prior of a flaky test's rate would vouch for a few lucky passes. An exact binomial test
        // does not: at 95% it takes 59 passes in a row.
        let below = self.tally.up_to(low);
        if binomial_tail(below.failures, below.total(), allowed) <= allowed {
            return Safety::Shown;
        }
        // Until an egg breaks, or the top is shown to pass, the curve is only the prior's.
        let has_curve = self.tally.lowest_broken().is_some() || low == self.situation.problem.top();
        // Passes and failures are too few to tell a curve with rare flukes from one with common ones.
        // So the curve speaks only for a user who named it, or where numbers bear it out.
        let may_speak =
            self.noise.kind == NoiseKind::Gradual || !self.situation.readings.is_empty();
        let curve_agrees = may_speak
            && self.fitted.gradual >= CLEARLY
            && has_curve
            && self.tally.up_to(floor).failure_rate() <= allowed
            && self.fitted.model.forecast(floor).failure <= CURVE_SHARE * allowed;
        if curve_agrees { Safety::ByTheCurve } else { Safety::Unknown }
    }
}
