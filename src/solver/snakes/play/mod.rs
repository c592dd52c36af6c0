//! A game as people play it: several players, house rules, and any position.
//!
//! [`rulebook`] is the one definition of a turn. The exact [`chain`] and the [`simulation`] are both
//! built from it, so no rule can be in one and not in the other.

mod chain;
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
use super::AnalysisOptions;
use crate::solver::pace::{Demand, Pace, finish};

/// The steps that one analysis may take: a few seconds. The jumps' effects get as many again.
pub(crate) const WORK: u64 = 3_000_000_000;
/// The games of a simulation: enough for a standard error of 0.001 in any chance.
const GAMES: u64 = 250_000;
/// The games played with each jump removed.
const GAMES_WITHOUT_A_JUMP: u64 = 20_000;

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
        let lone = Chain::lone(&rulebook, self.pieces(), pace).await;
        let effort = Effort { counts_uses: options.jump_effects, ..Effort::exact(WORK) };
        let mut course =
            self.follow(&rulebook, Some(&lone), effort, (GAMES, options.seed), pace).await;
        let warnings = warnings::find(&rulebook, &lone);
        drop(lone);
        if !course.is_complete {
            self.complete_by_equations(&mut course, pace).await;
        }

        let mut effects = Vec::new();
        let jumps = if options.jump_effects { self.game().board().jumps() } else { &[] };
        let mut left = WORK;
        for (index, &jump) in jumps.iter().enumerate() {
            let expected_uses = course.uses.as_ref().map(|uses| uses[index]);
            let mut effect =
                JumpEffect { jump, expected_uses, rounds_without: None, standard_error: None };
            if left > 0 {
                // Leave some for the others, since one removal can make the game endless.
                let share = left.min(4 * WORK / jumps.len() as u64);
                let other = self.without(jump);
                let without = other
                    .follow(
                        &Rulebook::new(&other),
                        None,
                        Effort::exact(share),
                        (GAMES_WITHOUT_A_JUMP, options.seed),
                        pace,
                    )
                    .await;
                left = left.saturating_sub(without.work);
                effect.rounds_without = without.mean();
                effect.standard_error = without
                    .sample
                    .and_then(|sample| sample.rounds_error)
                    .filter(|_| without.mean().is_some());
            }
            effects.push(effect);
        }
        course.work += WORK - left;
        MatchAnalysis::new(course, options, effects, warnings)
    }

    /// Follows the game exactly if it can, or else plays so many `games` from a seed.
    async fn follow(
        &self,
        rulebook: &Rulebook<'_>,
        lone: Option<&Chain>,
        effort: Effort,
        (games, seed): (u64, u64),
        pace: &mut Pace,
    ) -> Course {
        if self.pieces()[0].square == self.game().board().squares() {
            return Course::already_won(self);
        }
        if !self.players_interact() {
            return match lone {
                Some(chain) => exact::follow(rulebook, chain, effort, pace).await,
                None => {
                    exact::follow(
                        rulebook,
                        &Chain::lone(rulebook, self.pieces(), pace).await,
                        effort,
                        pace,
                    )
                    .await
                }
            };
        }
        match Chain::joint(rulebook, self.pieces(), pace).await {
            Some(chain) => exact::follow(rulebook, &chain, effort, pace).await,
            None => simulation::play(rulebook, games, seed, effort.work, pace).await,
        }
    }

    /// The course of a game whose players do not interact, and the squares that trap a piece.
    pub(super) async fn appraise(&self, effort: Effort, pace: &mut Pace) -> (Course, Vec<u32>) {
        let rulebook = Rulebook::new(self);
        let chain = Chain::lone(&rulebook, self.pieces(), pace).await;
        (self.follow(&rulebook, Some(&chain), effort, (0, 0), pace).await, chain.trap_squares())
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
        let (states, outcomes) = (chain::lone_states(self), chain::outcomes(self));
        let lone =
            states * (12 * outcomes + 64 + 32 * self.pieces().len().next_power_of_two() as u64);
        let joint = chain::joint_size(self)
            .map_or(0, |(keys, states)| 4 * keys + states * (12 * outcomes + 128));
        let analysis = if self.has_house_rules() { 0 } else { self.game().analysis_demand().bytes };
        // The list of rounds is held by the solver, as a message and encoded.
        let bytes =
            (lone + joint).max(analysis) + if options.jump_effects { 6 << 20 } else { 4 << 20 };
        Demand { steps: WORK, bytes }
    }

    /// The least that the jumps' effects can cost, if the games are short and everything goes well.
    pub(crate) fn least_work_for_effects(&self) -> u64 {
        100 * self.game().board().jumps().len() as u64
            * chain::lone_states(self)
            * chain::outcomes(self)
    }
}
