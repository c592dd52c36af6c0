//! The check that two neighbours differ, whatever the noise.
//!
//! A coin picks which of the two to probe, and the model bets, from the outcome alone, on which it was. The
//! wealth is multiplied by twice the chance that it gave to the true side. If the sides do not differ, the
//! outcome says nothing of the coin, so the bet is fair: under two modes, bursts, drift or unequal machines.
//!
//! Each check takes its stake from a pot. One that is given up puts back no more than it took. One that wins
//! puts its stake back too: either the answer is already false, or that stake was never at risk.

use std::collections::HashMap;

use super::belief::{Belief, Model};
use super::space::{Region, Sides, Space};
use super::{Case, toss};
use crate::search::evidence::Mark;
use crate::solver::pace::Pace;

/// A check begins when the belief gives its suspect this chance, and is given up at the second.
const BEGIN: f64 = 0.75;
const GIVE_UP: f64 = 0.5;
/// The share of the pot that a check takes. Outcomes that merely agree are a weaker sign than a belief that has
/// weathered some noise.
const FIRST_STAKE: f64 = 0.45;
const LATER_STAKE: f64 = 0.7;
/// A check whose wealth falls to this share of its stake, or of the pot, is better begun again.
const BEHIND: f64 = 0.3;
/// The model never bets more surely than this, so that one surprise does not lose all.
const SUREST: f64 = 0.99;
/// Where a move costs so many probes, each toss of the coin is for a run of probes, and one bet. A run ends
/// at the odds below, which follow from its outcomes alone, or at the length below.
const COSTLY_SETUP: f64 = 4.0;
const RUN_ODDS: f64 = 30.0;
const LONGEST_RUN: usize = 12;

pub(super) struct Blind {
    pot: f64,
    goal: f64,
    has_runs: bool,
    other_workers: u32,
    check: Option<Check>,
    /// How often each place was begun, which is what the coin depends on.
    begun: HashMap<u64, u64>,
}

struct Check {
    region: Region,
    /// The pairs that have yet to win, each a place before the change and one after it. The last is in play.
    pairs: Vec<[u64; 2]>,
    stake: f64,
    wealth: f64,
    /// So many of the next probes are no bets, since they may have been chosen before the pair came into play.
    in_flight: u32,
    /// The probes since the coin was tossed. The belief must not see their side until the bet is settled.
    run: Vec<(u64, f64)>,
    /// The odds that the model gives to their being of the place after the change.
    odds: f64,
}

impl Blind {
    /// `pot` is this check's share of the search's start of 1.
    pub(super) fn new(case: Case<'_>, pot: f64) -> Self {
        let question = &case.search.question;
        let has_runs =
            question.parallel == 1 && question.setup_cost.is_some_and(|cost| cost >= COSTLY_SETUP);
        Self {
            pot,
            goal: 1.0 / (1.0 - case.confidence()),
            has_runs,
            other_workers: question.parallel - 1,
            check: None,
            begun: HashMap::new(),
        }
    }

    /// The side of a pair for its next probe, or for one so many later.
    fn coin(&self, pair: [u64; 2], later: u64) -> u64 {
        let begun: u64 = pair.iter().filter_map(|place| self.begun.get(place)).sum();
        pair[usize::from(toss(&[pair[0], pair[1], begun + later]) < 0.5)]
    }

    /// The next probes of the check, if one is in play.
    pub(super) fn next(&self, count: u32) -> Option<Vec<u64>> {
        let check = self.check.as_ref()?;
        let pair = *check.pairs.last()?;
        let side =
            |later| check.run.first().map_or_else(|| self.coin(pair, later), |&(place, _)| place);
        Some((0..count.into()).map(side).collect())
    }

    /// The region whose check has won, while it is still the suspect.
    pub(super) fn won(&self) -> Option<Region> {
        self.check.as_ref().filter(|check| check.pairs.is_empty()).map(|check| check.region)
    }

    /// Takes in a probe, and gives those that the belief may now see. `seen` is `None` while it runs.
    pub(super) fn play<S: Space>(
        &mut self,
        belief: &Belief<S, impl Model>,
        mark: &Mark,
        seen: Option<f64>,
    ) -> Vec<(u64, f64)> {
        let tossed = self.next(1).map(|next| next[0]);
        *self.begun.entry(mark.floor).or_default() += 1;
        let in_flight = self.check.as_mut().map_or(0, |check| {
            let in_flight = check.in_flight;
            check.in_flight = in_flight.saturating_sub(1);
            in_flight
        });
        let Some(seen) = seen else { return Vec::new() };
        // Whether a probe is a bet must not depend on the coin. So one of the wrong side is a bet too, and loses.
        let pair = self.check.as_ref().and_then(|check| check.pairs.last().copied());
        let pair =
            pair.filter(|pair| mark.is_fresh && in_flight == 0 && pair.contains(&mark.floor));
        let Some((check, pair)) = self.check.as_mut().zip(pair) else {
            return vec![(mark.floor, seen)];
        };

        let [before, after] =
            pair.map(|place| belief.likelihood(check.region, place, seen).max(f64::MIN_POSITIVE));
        check.odds *= after / before;
        check.run.push((mark.floor, seen));
        if self.has_runs
            && tossed == Some(mark.floor)
            && check.odds.max(1.0 / check.odds) < RUN_ODDS
            && check.run.len() < LONGEST_RUN
        {
            return Vec::new();
        }
        let chance_of_before = (1.0 / (1.0 + check.odds)).clamp(1.0 - SUREST, SUREST);
        check.wealth *=
            2.0 * if tossed == Some(pair[0]) { chance_of_before } else { 1.0 - chance_of_before };
        check.odds = 1.0;
        // The answer is false if any one pair is alike, and each must win. So each may use the whole stake.
        if check.wealth >= self.goal {
            check.pairs.pop();
            (check.wealth, check.in_flight) = (check.stake, self.other_workers);
        }
        std::mem::take(&mut check.run)
    }

    /// Gives up a check whose suspect has faded, and begins one if there is a suspect with two sides.
    pub(super) async fn review<S: Space>(
        &mut self,
        belief: &mut Belief<S, impl Model>,
        pace: &mut Pace,
    ) {
        let region = belief.suspect();
        let chance = belief.chance(region) * (1.0 - belief.absent);
        let is_agreed = belief.agreed().is_some();
        // Neighbours differ all along a gradual change, so this check would not say where its middle is.
        let holds = |least| is_agreed || (chance >= least && belief.is_sharp());
        let is_behind = |check: &Check| check.wealth < BEHIND * self.pot.min(check.stake);
        if self
            .check
            .as_ref()
            .is_some_and(|check| is_behind(check) || check.region != region || !holds(GIVE_UP))
        {
            self.end();
        }
        if self.check.is_some()
            || self.pot == 0.0
            || !holds(BEGIN)
            || !belief.space.is_settled(region, pace).await
        {
            return;
        }
        let Sides { before, after: Some(after) } = belief.space.sides(region) else { return };
        if before.is_empty() {
            return;
        }
        for &place in before.iter().chain([&after]) {
            belief.cut(place, pace).await;
        }
        let stake = self.pot * if is_agreed { FIRST_STAKE } else { LATER_STAKE };
        self.pot -= stake;
        let pairs = before.into_iter().map(|place| [place, after]).collect();
        self.check = Some(Check {
            region,
            pairs,
            stake,
            wealth: stake,
            in_flight: self.other_workers,
            run: Vec::new(),
            odds: 1.0,
        });
    }

    /// Ends the check, if there is one.
    pub(super) fn end(&mut self) {
        self.pot += self.check.take().map_or(0.0, |check| check.wealth.min(check.stake));
    }
}
