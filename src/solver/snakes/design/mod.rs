//! Designs a board to a brief, by simulated annealing.
//!
//! The energy is how far a board misses the brief, plus how bad it [`looks`]. Looks are cheap to judge,
//! so most proposals are turned down before any analysis.

mod looks;
mod sites;

use fastrand::Rng;

use self::looks::Looks;
use self::sites::Sites;
use super::play::{Course, Effort, WORK};
use super::{Board, Jump, Match};
use crate::solver::pace::{Pace, finish};

/// The mean must be within this share of the target.
const TOLERANCE: f64 = 0.005;
/// The analyses of one cooling.
const ANALYSES: u32 = 2_400;
/// A brief that is still not met gets more coolings, each caring less for looks, up to this many.
const COOLINGS: u32 = 3;
/// The most proposals for each analysis.
const PROPOSALS: u32 = 60;
/// The temperature at the start of a cooling, and at its end.
const HEAT: (f64, f64) = (1.2, 0.03);
/// The energy of missing the mean by a factor of e, likewise.
const STRICTNESS: (f64, f64) = (12.0, 150.0);
/// The steps that a design may take for each square. A small board counts as 100.
const WORK_PER_SQUARE: f64 = 14e6;

/// What a board is to be like. Start from [`Brief::new`] and set fields.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Brief {
    /// How many ladders to add.
    pub ladders: u32,
    /// How many snakes to add.
    pub snakes: u32,
    /// The wanted mean number of rounds.
    pub target_rounds: f64,
    /// At most this share of games may last more than so many rounds, up to 100,000.
    pub long_games: Option<(u32, f64)>,
    /// The fewest squares that an added jump spans.
    pub min_length: u32,
    /// The most.
    pub max_length: u32,
    /// The same seed gives the same boards.
    pub seed: u64,
}

impl Brief {
    /// A brief with jumps of any length, and no limit on long games.
    pub fn new(ladders: u32, snakes: u32, target_rounds: f64) -> Self {
        Self {
            ladders,
            snakes,
            target_rounds,
            long_games: None,
            min_length: 1,
            max_length: u32::MAX,
            seed: 0,
        }
    }
}

/// Why no board can be designed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum DesignError {
    /// The target is not from 1 to 10,000 rounds.
    #[error("the target must be from 1 to 10,000 rounds")]
    Target,
    /// A long game is not 1 to 100,000 rounds.
    #[error("a long game must be 1 to 100,000 rounds")]
    LongRounds,
    /// The chance of a long game is not above 0 and at most 1.
    #[error("the chance of a long game must be above 0 and at most 1")]
    LongChance,
    /// Several players capture each other.
    #[error("captures make each board too slow to judge")]
    Captures,
    /// The jumps do not fit.
    #[error("there is no room for so many jumps of those lengths")]
    NoRoom,
}

/// A designed board, and its figures.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Design {
    /// With the kept jumps and the added ones. It has no traps.
    pub board: Board,
    /// The mean number of rounds.
    pub expected_rounds: f64,
    /// The chance of a long game, if the brief limits it.
    pub long_game_probability: Option<f64>,
    /// Whether the mean is within 0.5% of the target, and long games are rare enough.
    pub is_met: bool,
}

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
    /// The miss and the flaws of the best board so far.
    best: (f64, f64),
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
        if !(1.0..=10_000.0).contains(&brief.target_rounds) {
            return Err(DesignError::Target);
        }
        match brief.long_games {
            Some((0 | 100_001.., _)) => return Err(DesignError::LongRounds),
            Some((_, chance)) if !(chance > 0.0 && chance <= 1.0) => {
                return Err(DesignError::LongChance);
            }
            _ => {}
        }
        if blank.players_interact() {
            return Err(DesignError::Captures);
        }
        let (mut random, sites) = (Rng::with_seed(brief.seed), Sites::new(&blank, &brief));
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
            best: (f64::INFINITY, 0.0),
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

    pub(crate) async fn paced_next(&mut self, pace: &mut Pace) -> Option<Design> {
        loop {
            let progress = self.progress();
            let coolings = if self.best.0 == 0.0 {
                (progress - 0.1).ceil().clamp(1.0, COOLINGS.into())
            } else {
                COOLINGS.into()
            };
            if progress >= coolings || self.jumps.is_empty() && self.current.is_some() {
                return None;
            }
            let between = |(start, end): (f64, f64)| start * (end / start).powf(progress.fract());
            let strictness = between(STRICTNESS) * 8f64.powf(progress.floor());
            let energy = |verdict: &Verdict| verdict.flaws + strictness * verdict.miss;

            let mut jumps = self.jumps.clone();
            let mut limit = f64::INFINITY;
            if let Some(current) = &self.current {
                limit = energy(current) - between(HEAT) * (1.0 - self.random.f64()).ln();
                self.sites.change(&mut jumps, &current.traps, &mut self.random);
            }
            let (ugliness, steps) = (
                self.looks.ugliness(&jumps),
                5 * (jumps.len() + self.blank.game().board().jumps().len() + 4).pow(2),
            );
            (self.proposals, self.work) = (self.proposals + 1, self.work + steps as u64);
            pace.spend(steps).await;
            if self.current.is_some() && (ugliness > limit || jumps == self.jumps) {
                continue;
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
                let (exact, found) = self
                    .judge(
                        &jumps,
                        ugliness,
                        Effort { counts_uses: true, ..Effort::exact(WORK / 20) },
                        pace,
                    )
                    .await;
                design = found.filter(|_| self.improves(&exact));
                if design.is_some() {
                    self.best = (exact.miss, exact.flaws);
                }
            }
            if energy(&verdict) <= limit {
                (self.jumps, self.current) = (jumps, Some(verdict));
            }
            if design.is_some() {
                return design;
            }
        }
    }

    /// Small gains are passed over, or there would be hundreds.
    fn improves(&self, verdict: &Verdict) -> bool {
        match self.best {
            (0.0, flaws) => verdict.miss == 0.0 && verdict.flaws < flaws - 0.02,
            (miss, _) => verdict.miss < 0.995 * miss,
        }
    }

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
        (self.analyses, self.work) = (self.analyses + 1, self.work + course.work);

        let long_games = self.brief.long_games.map(|(rounds, _)| course.outlasts(rounds as usize));
        let miss = if traps.is_empty() {
            self.miss(&course, long_games)
        } else {
            20.0 + (traps.len() as f64).ln()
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
