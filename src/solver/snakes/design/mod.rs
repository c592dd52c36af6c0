//! Designs a board to a brief, by simulated annealing.
//!
//! The energy is how far a board misses the brief, plus how bad it [`looks`]. Looks are cheap to judge,
//! so most proposals are turned down before any analysis.
//!
//! The constants here trade time against briefs met and crossings left. `benches/designs.rs` shows
//! all three.

mod brief;
mod looks;
mod sites;

use fastrand::Rng;

pub use self::brief::{Brief, Design, DesignError};
use self::looks::Looks;
use self::sites::Sites;
use super::play::{Course, Effort, WORK};
use super::{Jump, Match};
use crate::solver::pace::{Pace, finish};

/// The mean must be within this share of the target.
const TOLERANCE: f64 = 0.005;
/// The analyses of one cooling: one run from hot to cold.
const ANALYSES: u32 = 2_400;
/// A brief that is still not met gets more coolings, each caring less for looks, up to this many.
const COOLINGS: u32 = 3;
/// The most proposals for each analysis.
const PROPOSALS: u32 = 60;
/// The temperature at the start of a cooling, and at its end.
const HEAT: (f64, f64) = (1.2, 0.03);
/// The energy of missing the mean by a factor of e, likewise.
const STRICTNESS: (f64, f64) = (12.0, 150.0);
/// Each further cooling multiplies that energy by this.
const STRICTER: f64 = 8.0;
/// The least miss of a board with traps: worse than that of any board without.
const TRAPPED_MISS: f64 = 20.0;
/// The steps that a design may take for each square. A small board counts as 100.
const WORK_PER_SQUARE: f64 = 14e6;

/// A search for a board. As an iterator it gives ever better ones: nearer to the brief, or once that is
/// met, better to look at. It gives none if every board that it tries has a trap.
///
/// ```
/// # use eggladder::solver::snakes::{Board, Brief, Designer, Game, HouseRules, Match, Rules};
/// let blank = Match::new(Game::new(Board::new(60, &[])?, Rules::default())?, HouseRules::default(), 3)?;
/// let best = Designer::new(blank, Brief::new(5, 5, 15.0))?.last().unwrap();
/// assert!(best.is_met && best.board.jumps().len() == 10);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Designer {
    blank: Match,
    brief: Brief,
    sites: Sites,
    looks: Looks,
    random: Rng,
    /// The added jumps of the board that the search stands on, the ladders first.
    jumps: Vec<Jump>,
    /// `None` until that board is judged.
    current: Option<Verdict>,
    /// The miss of the best board so far.
    best_miss: f64,
    /// Its flaws.
    best_flaws: f64,
    analyses: u32,
    proposals: u32,
    work: u64,
}

/// How a board fares.
struct Verdict {
    /// 0 if the brief is met, and else about the log of the factor by which it is missed.
    miss: f64,
    /// Its looks, and its jumps that play seldom takes.
    flaws: f64,
    traps: Vec<u32>,
}

impl Designer {
    /// Keeps the jumps, rules and players of `blank`.
    pub fn new(blank: Match, brief: Brief) -> Result<Self, DesignError> {
        brief.check()?;
        if blank.players_interact() {
            return Err(DesignError::Captures);
        }
        let mut random = Rng::with_seed(brief.seed);
        let sites = Sites::new(&blank, &brief);
        let jumps = sites.scatter(&mut random).ok_or(DesignError::NoRoom)?;
        let looks = Looks::new(blank.game().board(), &brief);
        Ok(Self {
            blank,
            brief,
            sites,
            looks,
            random,
            jumps,
            current: None,
            best_miss: f64::INFINITY,
            best_flaws: 0.0,
            analyses: 0,
            proposals: 0,
            work: 0,
        })
    }

    /// How much of the search is done, in coolings. A large board runs out of work before analyses.
    fn progress(&self) -> f64 {
        let by_count =
            f64::from(self.analyses.max(self.proposals / PROPOSALS)) / f64::from(ANALYSES);
        let allowed =
            WORK_PER_SQUARE * f64::from(self.blank.game().board().squares().clamp(100, 1_000));
        by_count.max(self.work as f64 * f64::from(COOLINGS) / allowed)
    }

    /// Once the brief is met, the search ends with the cooling in hand, unless that has barely begun.
    fn is_over(&self) -> bool {
        let progress = self.progress();
        let mut coolings = f64::from(COOLINGS);
        if self.best_miss == 0.0 {
            coolings = (progress - 0.1).ceil().clamp(1.0, coolings);
        }
        let has_nothing_to_move = self.jumps.is_empty() && self.current.is_some();
        progress >= coolings || has_nothing_to_move
    }

    /// Searches on until it finds a better board than any so far.
    pub(crate) async fn paced_next(&mut self, pace: &mut Pace) -> Option<Design> {
        while !self.is_over() {
            if let Some(design) = self.propose(pace).await {
                return Some(design);
            }
        }
        None
    }

    /// One step of the annealing. Gives the proposed board if it is the best so far.
    async fn propose(&mut self, pace: &mut Pace) -> Option<Design> {
        let progress = self.progress();
        let between = |(start, end): (f64, f64)| start * (end / start).powf(progress.fract());
        let strictness = between(STRICTNESS) * STRICTER.powf(progress.floor());
        let energy = |verdict: &Verdict| verdict.flaws + strictness * verdict.miss;

        // The Metropolis rule, with its random number drawn first. That gives the most energy that
        // will be accepted, so looks alone can turn a proposal down.
        let mut jumps = self.jumps.clone();
        let mut most_energy = f64::INFINITY;
        if let Some(current) = &self.current {
            most_energy = energy(current) - between(HEAT) * (1.0 - self.random.f64()).ln();
            self.sites.change(&mut jumps, &current.traps, &mut self.random);
        }
        let ugliness = self.looks.ugliness(&jumps);
        let steps = 5 * (jumps.len() + self.blank.game().board().jumps().len() + 4).pow(2);
        self.proposals += 1;
        self.work += steps as u64;
        pace.spend(steps).await;
        if self.current.is_some() && (ugliness > most_energy || jumps == self.jumps) {
            return None;
        }

        let rough = Effort {
            tolerance: 2e-3,
            work: WORK / 20,
            most_rounds: 1_000 + 30 * self.brief.target_rounds as u32,
            counts_uses: true,
        };
        let (verdict, _) = self.judge(&jumps, ugliness, rough, pace).await;
        let mut design = None;
        if verdict.traps.is_empty() && self.improves(&verdict) {
            design = self.confirm_best(&jumps, ugliness, pace).await;
        }
        if energy(&verdict) <= most_energy {
            self.jumps = jumps;
            self.current = Some(verdict);
        }
        design
    }

    /// Analyses a board in full, and gives it if it still is the best so far.
    async fn confirm_best(
        &mut self,
        added: &[Jump],
        ugliness: f64,
        pace: &mut Pace,
    ) -> Option<Design> {
        let effort = Effort { counts_uses: true, ..Effort::exact(WORK / 20) };
        let (verdict, design) = self.judge(added, ugliness, effort, pace).await;
        if design.is_none() || !self.improves(&verdict) {
            return None;
        }
        self.best_miss = verdict.miss;
        self.best_flaws = verdict.flaws;
        design
    }

    /// Small gains are passed over, or there would be hundreds.
    fn improves(&self, verdict: &Verdict) -> bool {
        if self.best_miss == 0.0 {
            verdict.miss == 0.0 && verdict.flaws < self.best_flaws - 0.02
        } else {
            verdict.miss < 0.995 * self.best_miss
        }
    }

    /// The design is `None` if the board's mean is not finite, or was not found within the effort.
    async fn judge(
        &mut self,
        added: &[Jump],
        ugliness: f64,
        effort: Effort,
        pace: &mut Pace,
    ) -> (Verdict, Option<Design>) {
        let game = self.blank.with_jumps(&[self.blank.game().board().jumps(), added].concat());
        let game = game.expect("added jumps share no square with any other");
        let (course, traps) = game.appraise(effort, pace).await;
        self.analyses += 1;
        self.work += course.work;

        let long_games = self.brief.long_games.map(|(rounds, _)| course.outlasts(rounds as usize));
        let miss = if traps.is_empty() {
            self.miss(&course, long_games)
        } else {
            TRAPPED_MISS + (traps.len() as f64).ln()
        };
        let board = game.game().board();
        let uses =
            |jump: &Jump| Some(course.uses.as_ref()?[board.jumps().binary_search(jump).ok()?]);
        let flaws = ugliness + added.iter().filter_map(uses).map(looks::neglect).sum::<f64>();
        let design = |expected_rounds| Design {
            board: board.clone(),
            expected_rounds,
            long_game_probability: long_games,
            is_met: miss == 0.0,
        };
        (Verdict { miss, flaws, traps }, course.mean().map(design))
    }

    fn miss(&self, course: &Course, long_games: Option<f64>) -> f64 {
        let ratio = course.rounds_so_far / self.brief.target_rounds;
        let off_mean =
            if (ratio - 1.0).abs() <= TOLERANCE { 0.0 } else { ratio.max(1e-9).ln().abs() };
        let too_long = long_games
            .zip(self.brief.long_games)
            .map_or(0.0, |(chance, (_, most))| (chance / most).ln().max(0.0));
        // The tail moves several times as fast as the mean.
        off_mean + too_long / 4.0
    }
}

impl Iterator for Designer {
    type Item = Design;

    fn next(&mut self) -> Option<Design> {
        finish(self.paced_next(&mut Pace::default()))
    }
}
