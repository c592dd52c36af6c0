//! A game as people play it: several players, house rules, and any position.
//!
//! [`rulebook`] is the one definition of a turn. The exact [`chain`] and the [`simulation`] are both
//! built from it, so no rule can be in one and not in the other.

pub(super) mod chain;
mod course;
mod exact;
mod report;
mod rulebook;
mod setup;
mod simulation;
mod walk;
mod warnings;

use self::chain::Chain;
pub(super) use self::course::Course;
pub(super) use self::exact::Effort;
pub use self::report::{JumpEffect, MatchAnalysis, MatchNote, MatchOptions, Method};
use self::rulebook::Rulebook;
pub use self::setup::{HouseRules, Match, MatchError, Piece, ThirdRepeat};
pub use self::warnings::Warning;
use super::{AnalysisOptions, Jump};
use crate::solver::pace::{Demand, Pace, finish};

/// The steps that one analysis may take: a few seconds. The jumps' effects get as many again.
pub(crate) const WORK: u64 = 3_000_000_000;
/// One jump's effect may take this many times its even share of the work. More lets a slow one
/// finish; less leaves more for the others when a removal makes the game nearly endless.
const EFFECT_SHARES: u64 = 4;

impl Match {
    /// Who wins, and how long it takes.
    ///
    /// It is exact without captures. With them it is exact for two players on about 400 squares or
    /// three on 50, and simulated beyond that. The work is bounded to some seconds, and a figure that
    /// needs more is left out with a note.
    ///
    /// ```
    /// # use eggladder::solver::snakes::{Board, Game, HouseRules, Match, MatchOptions, Rules};
    /// let game = Game::new(Board::chutes_and_ladders(), Rules::default())?;
    /// let analysis = Match::new(game, HouseRules::default(), 2)?.analyze(MatchOptions::default());
    /// assert!((analysis.expected_rounds.unwrap() - 26.331).abs() < 1e-3);
    /// assert!((analysis.win_probabilities[0] - 0.5079).abs() < 1e-4);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn analyze(&self, options: MatchOptions) -> MatchAnalysis {
        finish(self.paced_analyze(options, &mut Pace::default()))
    }

    pub(crate) async fn paced_analyze(
        &self,
        options: MatchOptions,
        pace: &mut Pace,
    ) -> MatchAnalysis {
        let rulebook = Rulebook::new(self);
        let lone = Chain::lone(&rulebook, pace).await;
        let effort = Effort { counts_uses: options.jump_effects, ..Effort::exact(WORK) };
        let mut course =
            follow(&rulebook, Some(&lone), effort, simulation::GAMES, options.seed, pace).await;
        let warnings = warnings::find(&rulebook, &lone, pace).await;
        drop(lone);
        if !course.is_complete {
            self.complete_by_equations(&mut course, pace).await;
        }

        let mut effects = Vec::new();
        if options.jump_effects {
            effects = self.jump_effects(&mut course, options.seed, pace).await;
        }
        MatchAnalysis::new(self, course, options, effects, warnings)
    }

    /// Follows the game again without each jump, and adds that work to the `whole` game's.
    async fn jump_effects(
        &self,
        whole: &mut Course,
        seed: u64,
        pace: &mut Pace,
    ) -> Vec<JumpEffect> {
        let jumps = self.game().board().jumps();
        let mut effects = Vec::with_capacity(jumps.len());
        let mut work_left = WORK;
        for (index, &jump) in jumps.iter().enumerate() {
            let expected_uses = whole.uses.as_ref().map(|uses| uses[index]);
            let mut effect =
                JumpEffect { jump, expected_uses, rounds_without: None, standard_error: None };
            if work_left > 0 {
                let work = work_left.min(EFFECT_SHARES * WORK / jumps.len() as u64);
                let without = self.follow_without(jump, work, seed, pace).await;
                work_left = work_left.saturating_sub(without.work);
                if let Some(paired) = simulation::paired_mean(whole, &without) {
                    effect.rounds_without = Some(paired.mean);
                    effect.standard_error = Some(paired.standard_error);
                } else {
                    effect.rounds_without = without.mean();
                    effect.standard_error = without.sample.and_then(|sample| sample.rounds_error);
                }
            }
            effects.push(effect);
        }
        whole.work += WORK - work_left;
        effects
    }

    async fn follow_without(&self, jump: Jump, work: u64, seed: u64, pace: &mut Pace) -> Course {
        let game = self.without(jump);
        let rulebook = Rulebook::new(&game);
        follow(&rulebook, None, Effort::exact(work), simulation::PAIRED_GAMES, seed, pace).await
    }

    /// The course of a game whose players do not interact, and the squares that trap a piece.
    pub(super) async fn appraise(&self, effort: Effort, pace: &mut Pace) -> (Course, Vec<u32>) {
        let rulebook = Rulebook::new(self);
        let lone = Chain::lone(&rulebook, pace).await;
        // Such a game is never simulated, so it needs no games and no seed.
        let course = follow(&rulebook, Some(&lone), effort, 0, 0, pace).await;
        (course, lone.trap_squares())
    }

    /// A game may be far too long to follow round by round. Under the plain rules, its equations
    /// still give the chances, and a lone player's mean.
    async fn complete_by_equations(&self, course: &mut Course, pace: &mut Pace) {
        let is_fresh =
            self.pieces().iter().all(|&piece| piece == Piece::on(self.game().board().start()));
        if !is_fresh || self.has_house_rules() {
            return;
        }
        let players = self.pieces().len() as u8;
        let analysis = self
            .game()
            .paced_analyze(AnalysisOptions { players, ..AnalysisOptions::default() }, pace)
            .await;
        course.work += WORK;
        course.nobody =
            analysis.finish_probability.map(|finishing| (1.0 - finishing).powi(players.into()));
        if course.wins.is_empty() {
            course.wins = analysis.seat_win_probabilities;
        }
        course.solved_mean = analysis.expected_turns.filter(|_| players == 1);
    }

    pub(crate) fn demand(&self, options: MatchOptions) -> Demand {
        // An edge is held as found and in its final order. `tests/estimates.rs`
        // checks these sizes against the heap.
        let edge_bytes = 8 * chain::outcomes(self);
        let lanes = self.pieces().len().next_power_of_two() as u64;
        let lone = chain::lone_states(self) * (edge_bytes + 64 + 32 * lanes);
        let joint = chain::joint_size(self)
            .map_or(0, |size| 4 * size.keys + size.states * (edge_bytes + 128));
        let equations =
            if self.has_house_rules() { 0 } else { self.game().analysis_demand().bytes };
        // The list of rounds is held by the solver, as a message and encoded.
        let lists = if options.jump_effects { 6 << 20 } else { 4 << 20 };
        Demand {
            steps: if options.jump_effects { 2 * WORK } else { WORK },
            bytes: (lone + joint).max(equations) + lists,
        }
    }

    /// The least that the jumps' effects can cost, if the games are short and everything goes well.
    pub(crate) fn least_work_for_effects(&self) -> u64 {
        100 * self.game().board().jumps().len() as u64
            * chain::lone_states(self)
            * chain::outcomes(self)
    }
}

/// Follows a game exactly if it can, or else plays so many `games` from a seed. `lone` is the game's
/// lone chain, if the caller has it already.
async fn follow(
    rulebook: &Rulebook<'_>,
    lone: Option<&Chain>,
    effort: Effort,
    games: u64,
    seed: u64,
    pace: &mut Pace,
) -> Course {
    let game = rulebook.game;
    if game.is_already_won() {
        return Course::already_won(game);
    }
    if !game.players_interact() {
        let chain = match lone {
            Some(chain) => chain,
            None => &Chain::lone(rulebook, pace).await,
        };
        return exact::follow(rulebook, chain, effort, pace).await;
    }
    if let Some(joint) = Chain::joint(rulebook, pace).await {
        return exact::follow(rulebook, &joint, effort, pace).await;
    }
    // A capture only sends a piece home, which is among the lone chain's starts.
    if lone.is_some_and(|lone| lone.starts.iter().all(|start| !lone.live.contains(start))) {
        return Course::never_won(game);
    }
    simulation::play(rulebook, games, seed, effort.work, pace).await
}
