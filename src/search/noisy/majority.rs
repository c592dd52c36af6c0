//! The check that one side passes more often than not, and the other fails.
//!
//! It keeps a wealth against each position of the change. If a position is the true one, a probe beyond it
//! looks changed at least half the time, and any other at most half the time. So when the model expects a
//! change, it bets on that at even odds against each position that the probe is not beyond; and the other way
//! round. Only the true position's wealth matters, so no allowance is needed for there being many.
//! The answer spans the positions whose wealth has not reached the goal.

use std::f64::consts::LN_2;

use super::belief::{Belief, Model};
use super::entropy;
use super::space::{Region, Sides, Space};
use super::{Case, toss};
use crate::solver::pace::Pace;

/// The model never bets more surely than this, so that one surprise does not lose all.
const SUREST: f64 = 0.97;

#[derive(Clone, Copy)]
pub(super) struct Majority {
    /// The log of the wealth that rules a position out.
    goal: f64,
}

/// What the wealth's log gains on each probe, if the expected outcome has this chance.
fn growth(chance: f64) -> f64 {
    if chance > 0.5 { LN_2 - entropy(chance.min(SUREST)) } else { 0.0 }
}

impl Majority {
    /// `stake` is this check's share of the search's start of 1.
    pub(super) fn new(case: Case<'_>, stake: f64) -> Self {
        Self { goal: -(stake * (1.0 - case.confidence())).ln() }
    }

    /// Settles the bets on a probe, to whose outcome the model had given this chance.
    pub(super) fn settle(
        belief: &mut Belief<impl Space, impl Model>,
        place: u64,
        is_changed: bool,
        chance: f64,
    ) {
        let expected_a_change = is_changed == (chance > 0.5);
        let gain = (2.0 * chance.clamp(1.0 - SUREST, SUREST)).ln();
        for (index, cell) in belief.cells.iter_mut().enumerate() {
            if belief.space.is_beyond(place, index) != expected_a_change {
                cell.wealth += gain;
            }
        }
    }

    /// The span of the positions that are not ruled out. `None` if all are.
    pub(super) fn span(&self, belief: &Belief<impl Space, impl Model>) -> Option<Region> {
        let left = (0..belief.cells.len()).filter(|&cell| belief.cells[cell].wealth < self.goal);
        left.map(|cell| belief.space.region(cell))
            .reduce(|a, b| Region { low: a.low.min(b.low), high: a.high.max(b.high) })
    }

    /// About how many probes show two sides that each give the expected outcome with this chance.
    pub(super) fn cost(&self, chance: f64) -> f64 {
        2.0 * self.goal / growth(chance)
    }

    /// The next probes for whichever of `choices` is quickest to show. `None` if none needs any, or can be shown.
    pub(super) async fn next(
        &self,
        case: Case<'_>,
        belief: &Belief<impl Space, impl Model>,
        choices: Vec<Sides>,
        pace: &mut Pace,
    ) -> Option<Vec<u64>> {
        let total = |needs: &[(u64, f64)]| needs.iter().map(|(_, probes)| probes).sum::<f64>();
        let mut best: Option<Vec<(u64, f64)>> = None;
        for sides in choices {
            let needs = self.needs(belief, sides, pace).await;
            if total(&needs) < best.as_deref().map_or(f64::INFINITY, total) {
                best = Some(needs);
            }
        }
        let needs = best.filter(|needs| !needs.is_empty())?;

        // The sides are mixed, so that a burst of noise cannot serve one of them alone, and in an order that chance
        // picks, so that a rhythm cannot either. While outcomes agree each has its turn, and later the needier has more.
        let mut begun: Vec<u64> = case.evidence.marks.iter().map(|mark| mark.floor).collect();
        let already = begun.len();
        for _ in 0..case.budget.places {
            let wait = |&(place, probes): &(u64, f64)| {
                let luck = toss(&[place, begun.len() as u64]);
                match belief.agreed() {
                    Some(_) => begun.iter().filter(|&&it| it == place).count() as f64 + luck,
                    None => -luck.ln() / probes,
                }
            };
            begun.push(needs.iter().min_by(|a, b| wait(a).total_cmp(&wait(b)))?.0);
        }
        Some(begun.split_off(already))
    }

    /// Whether no side needs any more probes.
    pub(super) async fn has_shown(
        &self,
        belief: &Belief<impl Space, impl Model>,
        sides: Sides,
        pace: &mut Pace,
    ) -> bool {
        self.needs(belief, sides, pace).await.is_empty()
    }

    /// The sides that need more probes, and about how many.
    async fn needs(
        &self,
        belief: &Belief<impl Space, impl Model>,
        sides: Sides,
        pace: &mut Pace,
    ) -> Vec<(u64, f64)> {
        let mut needs = Vec::new();
        let before = sides.before.into_iter().map(|place| (place, false));
        for (place, is_after) in before.chain(sides.after.map(|place| (place, true))) {
            needs.extend(
                self.need(belief, place, is_after, pace).await.map(|probes| (place, probes)),
            );
        }
        needs
    }

    /// About how many more probes a side needs, if it needs any.
    async fn need(
        &self,
        belief: &Belief<impl Space, impl Model>,
        place: u64,
        is_after: bool,
        pace: &mut Pace,
    ) -> Option<f64> {
        let shares = belief.space.shares(place, pace).await;
        let is_to_go = |share: f64| if is_after { share < 1.0 } else { share > 0.0 };
        let to_go = belief.cells.iter().zip(&shares).filter(|(_, share)| is_to_go(**share));
        let lack = to_go
            .map(|(cell, _)| self.goal - cell.wealth)
            .reduce(f64::max)
            .filter(|&lack| lack > 0.0)?;
        pace.spend(10 * shares.len() * belief.model.rows().len()).await;
        let changed = belief.forecast(place, &shares).changed;
        let least = if belief.agreed().is_some() { 1e-3 } else { 0.0 };
        Some(lack / growth(if is_after { changed } else { 1.0 - changed }).max(least))
    }
}
