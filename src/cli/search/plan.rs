//! What to test next: the settings and the outcomes, put to `PlanSearch`.

use anyhow::{Context, Result};

use super::Verdict;
use super::candidates::{Amount, Candidates};
use super::log::{History, Probe};
use super::settings::{Noise, Settings};
use crate::cli::backend::{Backend, ServerArgs};
use crate::cli::failure::refuse;
use crate::v1::egg_drop_client::EggDropClient;
use crate::v1::{self, Outcome};

/// Where nothing else would end a search, it gives up after this many probes.
const USUAL_MAX_PROBES: u32 = 1_000;

/// Settings that have been checked, with their values turned into floors.
pub(super) struct Search {
    pub settings: Settings,
    pub candidates: Candidates,
    /// The results given by flags, by floor.
    pub known: Vec<(i64, Verdict)>,
    guess: Option<i64>,
    tolerance: i64,
}

/// Where a search stands.
pub(super) struct Position {
    pub plan: v1::PlanSearchResponse,
    /// The values to test next. Empty once the search has ended, for whatever reason.
    pub next: Vec<String>,
    /// What the plan was told, by floor.
    pub outcomes: Vec<(i64, Verdict)>,
}

pub(super) struct Planner(EggDropClient<Backend>);

impl Search {
    pub(super) fn new(settings: Settings) -> Result<Self> {
        settings.check_noise()?;
        let candidates = Candidates::new(&settings)?;
        if let Some(margin) = &settings.margin {
            candidates.with_margin(1, margin)?;
        }
        let guess = settings.guess.as_ref().map(|guess| match candidates.locate(guess) {
            Some((floor, _)) => anyhow::Ok(floor),
            None => refuse!("--guess is {guess}, which is not like the candidates"),
        });
        // With noise the range of the last pass is to be that short, and without it the gap to the first failure.
        let tolerance = candidates.floors_in(settings.precision.as_ref())?
            - i64::from(settings.noise.is_none());
        Ok(Self {
            known: known_results(&settings, &candidates)?,
            guess: guess.transpose()?,
            tolerance: tolerance.max(0),
            candidates,
            settings,
        })
    }

    fn max_probes(&self) -> Option<u32> {
        let is_endless = self.settings.noise.is_some() || self.candidates.is_open;
        self.settings.max_probes.or(is_endless.then_some(USUAL_MAX_PROBES))
    }

    /// The highest pass and the lowest failure, if outcomes must repeat and these two do not.
    fn contradiction(&self, outcomes: &[(i64, Verdict)]) -> Option<[String; 2]> {
        let floors = |wanted| {
            outcomes.iter().filter(move |outcome| outcome.1 == wanted).map(|outcome| outcome.0)
        };
        let (pass, fail) = (floors(Verdict::Pass).max()?, floors(Verdict::Fail).min()?);
        let is_exact = self.settings.noise.is_none()
            || [self.settings.false_fail_rate, self.settings.false_pass_rate] == [Some(0.0); 2];
        (is_exact && pass >= fail)
            .then_some([self.candidates.get(pass)?, self.candidates.get(fail)?])
    }

    fn request(
        &self,
        outcomes: &[(i64, Verdict)],
        failures_left: Option<i32>,
    ) -> v1::PlanSearchRequest {
        let settings = &self.settings;
        let observation = |&(floor, verdict): &(i64, Verdict)| {
            let outcome = match verdict {
                Verdict::Pass => Outcome::Survived,
                Verdict::Fail => Outcome::Broken,
                Verdict::Skip => Outcome::Skipped,
            };
            v1::Observation { floor, outcome: outcome.into() }
        };
        let noise = |kind| v1::Noise {
            kind: match kind {
                Noise::Flaky => v1::NoiseKind::Flaky.into(),
                Noise::Gradual => v1::NoiseKind::Gradual.into(),
            },
            false_break_rate: settings.false_fail_rate,
            false_survival_rate: settings.false_pass_rate,
            confidence: settings.confidence,
        };
        // Known failures were not this search's doing, so the eggs are counted from those left.
        let breaks = outcomes.iter().filter(|outcome| outcome.1 == Verdict::Fail).count() as i32;
        let top = self.candidates.len();
        let has_top = !self.candidates.is_open || outcomes.iter().any(|outcome| outcome.0 == top);
        v1::PlanSearchRequest {
            floors: has_top.then_some(top),
            eggs: failures_left.map(|left| left.saturating_add(breaks).max(1)),
            costs: Some(v1::Costs {
                survived: settings.pass_cost.unwrap_or(1),
                broken: settings.failure_cost.unwrap_or(1),
            }),
            history: outcomes.iter().map(observation).collect(),
            tolerance: self.tolerance,
            parallel: settings.jobs.unwrap_or(1),
            guess: self.guess,
            noise: settings.noise.map(noise),
            include_belief: true,
        }
    }
}

fn known_results(settings: &Settings, candidates: &Candidates) -> Result<Vec<(i64, Verdict)>> {
    let mut known = Vec::new();
    let flags = [
        (&settings.known_pass, Verdict::Pass),
        (&settings.known_fail, Verdict::Fail),
        (&settings.known_skip, Verdict::Skip),
    ];
    for (values, verdict) in flags {
        for value in values {
            // A percentage picks the candidates, so the user cannot be expected to know them.
            let is_picked = matches!(settings.precision, Some(Amount::Percent(_)));
            let floor = if is_picked {
                candidates.floor_for(value, verdict)
            } else {
                candidates.floor_of(value)
            };
            let Some(floor) = floor else {
                refuse!("--known-{} is {value}, which is not one of the candidates", verdict.word())
            };
            known.push((floor, verdict));
        }
    }
    let best_pass =
        settings.known_pass.iter().max_by_key(|value| candidates.floor_for(value, Verdict::Pass));
    let best_fail =
        settings.known_fail.iter().min_by_key(|value| candidates.floor_for(value, Verdict::Fail));
    if let (Some(pass), Some(fail), None) = (best_pass, best_fail, settings.noise)
        && candidates.floor_for(pass, Verdict::Pass) >= candidates.floor_for(fail, Verdict::Fail)
    {
        let side = if settings.lowest { "after" } else { "before" };
        refuse!(
            "--known-pass {pass} contradicts --known-fail {fail}: every pass must come {side} every failure"
        );
    }
    known.sort_by_key(|&(floor, _)| floor);
    Ok(known)
}

impl Planner {
    pub(super) async fn new(server: &ServerArgs) -> Result<Self> {
        Ok(Self(EggDropClient::new(server.backend().await?)))
    }

    pub(super) async fn position(
        &mut self,
        search: &Search,
        history: &History,
    ) -> Result<Position> {
        let candidates = &search.candidates;
        let outcome = |probe: &Probe| {
            Some((candidates.floor_for(&probe.value, probe.ending.outcome)?, probe.ending.outcome))
        };
        let outcomes: Vec<_> =
            search.known.iter().copied().chain(history.probes.iter().filter_map(outcome)).collect();
        if let Some([pass, fail]) = search.contradiction(&outcomes) {
            refuse!(
                "{pass} passed but {fail} failed, so there is no one threshold. If the test is noisy, use --noise flaky or gradual with no rates of 0. \
                 With a log, --change-settings keeps the outcomes, and `search undo` takes one back"
            );
        }
        let failures_left = search
            .settings
            .max_failures
            .map(|most| most.saturating_sub(history.failures() as i32).max(0));
        let mut plan =
            self.0.plan_search(search.request(&outcomes, failures_left)).await?.into_inner();
        if failures_left == Some(0) && plan.state() == v1::State::Searching {
            // The failures were of values that are no longer candidates.
            plan.set_state(v1::State::OutOfEggs);
        }

        let mut floors = if plan.state() == v1::State::Searching && !plan.looks_random {
            plan.floors.clone()
        } else {
            Vec::new()
        };
        if plan.critical_floor.is_some_and(|range| range.high.is_none()) {
            let passes = outcomes
                .iter()
                .filter(|outcome| outcome.1 != Verdict::Fail)
                .map(|outcome| outcome.0);
            let mut limit = passes.chain(search.guess).max().unwrap_or(0);
            for floor in &mut floors {
                limit = candidates.leap_from(limit);
                *floor = limit.min(*floor);
            }
            if search.settings.noise.is_none() {
                floors.dedup();
            }
        }
        let probes_left = search
            .max_probes()
            .map_or(usize::MAX, |most| (most as usize).saturating_sub(history.probes.len()));
        let value = |floor: i64| {
            candidates
                .get(floor.min(candidates.len()))
                .context("the server proposed a floor outside the building")
        };
        let next = floors.into_iter().take(probes_left).map(value).collect::<Result<_>>()?;
        Ok(Position { plan, next, outcomes })
    }
}
