//! Follows a match round by round, with no sampling.
//!
//! A *party* moves independently of every other: it is one player, or all of them together if they
//! can capture each other. The game goes on while no party has won, so its chances are products of
//! theirs. Parties that start alike share a *lane* of the [`Walk`].
//!
//! Once the walk is [steady](crate::solver::snakes::tail), later rounds cost a few multiplications each.

use std::array::from_fn;

use super::Course;
use super::chain::Chain;
use super::rulebook::Rulebook;
use super::walk::{Totals, Walk};
use crate::solver::pace::Pace;
use crate::solver::snakes::tail::Growth;
use crate::solver::snakes::turn::{FLUSH_BELOW, add};

/// The rounds between tests for steadiness. A test costs about a third of a round, and a longer gap
/// walks more rounds that were not needed. `benches/matches.rs` shows both.
const TEST_EVERY: u32 = 8;
/// The steps of a round once the walk is steady.
const STEADY_STEPS: u64 = 100;
/// Building a chain takes about as many steps as walking so many turns of it.
const TURNS_TO_BUILD: u64 = 40;

/// How hard to try.
#[derive(Clone, Copy)]
pub(in crate::solver::snakes) struct Effort {
    /// The error that may be left: relative in a mean, and absolute in a chance.
    pub tolerance: f64,
    /// The most steps.
    pub work: u64,
    pub most_rounds: u32,
    /// Whether to find how often each jump is taken.
    pub counts_uses: bool,
}

impl Effort {
    /// Enough for the promised 1e-9, with a margin.
    pub(in crate::solver::snakes) fn exact(work: u64) -> Self {
        Self { tolerance: 2e-10, work, most_rounds: 50_000_000, counts_uses: false }
    }
}

pub(super) async fn follow(
    rulebook: &Rulebook<'_>,
    chain: &Chain,
    effort: Effort,
    pace: &mut Pace,
) -> Course {
    let mut starts = chain.starts.clone();
    starts.sort_unstable();
    starts.dedup();
    let can_be_trapped =
        chain.turn.leading_to(chain.traps(), chain.live.clone().rev().collect(), pace).await;
    let risks = starts.iter().filter(|&&start| can_be_trapped[start]).count();
    // The wide ones are boxed, so that their size does not weigh on the usual case.
    match starts.len() {
        1 => Follower::<1>::new(chain, &starts, risks, effort).run(rulebook, pace).await,
        2..=4 => {
            Box::pin(Follower::<4>::new(chain, &starts, risks, effort).run(rulebook, pace)).await
        }
        _ => Box::pin(Follower::<16>::new(chain, &starts, risks, effort).run(rulebook, pace)).await,
    }
}

struct Follower<'a, const LANES: usize> {
    chain: &'a Chain,
    effort: Effort,
    walk: Walk<'a, LANES>,
    /// The lane of each party, in the order of play.
    parties: Vec<usize>,
    /// After the last round.
    totals: Totals<LANES>,
    /// The chance of winning on each turn of the last round.
    won: Vec<[f64; LANES]>,
    /// The chance of becoming trapped in the last round.
    newly_trapped: [f64; LANES],
    /// Once the walk is steady, the factor by which each lane shrinks in a round.
    steady: Option<[f64; LANES]>,
    must_walk: bool,
    /// No lane keeps more than this share of its live chance over any later round.
    most_kept: f64,
    /// Each player's chance of having won so far.
    wins: Vec<f64>,
    /// `None` unless the jumps' uses are wanted and finite.
    plays: Option<Plays<LANES>>,
    course: Course,
}

impl<'a, const LANES: usize> Follower<'a, LANES> {
    /// `starts` are the chain's distinct starts, ascending: one for each lane. From `risks` of them a
    /// piece can be trapped.
    fn new(chain: &'a Chain, starts: &[usize], risks: usize, effort: Effort) -> Self {
        let walk = Walk::new(chain, starts);
        let lane_of = |start| starts.partition_point(|other| other < start);
        let may_not_end = risks == starts.len();
        let counts_uses = effort.counts_uses && !may_not_end;
        Self {
            parties: chain.starts.iter().map(lane_of).collect(),
            totals: walk.totals(),
            won: vec![[0.0; LANES]; chain.seats],
            newly_trapped: [0.0; LANES],
            steady: None,
            // A trapped piece goes on taking jumps, which only the walk can count.
            must_walk: counts_uses && risks > 0,
            most_kept: f64::INFINITY,
            wins: vec![0.0; chain.starts.len() * chain.seats],
            plays: if counts_uses { Some(Plays::new(chain.len())) } else { None },
            course: Course { may_not_end, ..Course::default() },
            chain,
            effort,
            walk,
        }
    }

    async fn run(mut self, rulebook: &Rulebook<'_>, pace: &mut Pace) -> Course {
        let chain = self.chain;
        let turn_steps = chain.len() * (chain.turn.chances().len() + 3) * LANES.div_ceil(3);
        self.course.work = TURNS_TO_BUILD * turn_steps as u64;
        self.course.add_round(0.0);

        for round in 1..=self.effort.most_rounds {
            self.course.is_complete = self.is_complete();
            if self.course.is_complete || self.course.work >= self.effort.work {
                break;
            }
            let steps = match self.steady {
                Some(_) => STEADY_STEPS,
                None => (turn_steps * chain.seats) as u64,
            };
            self.play_round(round);
            self.course.work += steps;
            pace.spend(steps as usize).await;
        }

        let mut course = self.course;
        if course.is_complete {
            course.wins = self.wins;
            let trapped = self.parties.iter().map(|&lane| self.totals.trapped[lane]);
            course.nobody = Some(trapped.product());
            if let Some(plays) = self.plays {
                let plays = plays.in_whole_game();
                let landings = chain.landings(rulebook, |state| plays[state], pace).await;
                course.uses = Some(rulebook.jump_uses(&landings));
            }
        } else if !course.may_not_end {
            course.nobody = Some(0.0);
            if self.wins.len() == 1 {
                course.wins = vec![1.0];
            }
        }
        course
    }

    /// Whether all later rounds together are too unlikely to matter. Their chances sum to at most
    /// `undecided / (1 - most_kept)`, which must be a hundredth of the tolerance.
    fn is_complete(&self) -> bool {
        let undecided = self.undecided();
        undecided <= 0.0 || undecided < 0.01 * self.effort.tolerance * (1.0 - self.most_kept)
    }

    /// The chance that no one has won, but someone still can. It is built up a party at a time, since
    /// "no one has won, less all are trapped" would lose its digits.
    fn undecided(&self) -> f64 {
        let mut undecided = 0.0;
        let mut all_trapped = 1.0;
        for &lane in &self.parties {
            undecided =
                undecided * self.totals.not_won(lane) + all_trapped * self.totals.live[lane];
            all_trapped *= self.totals.trapped[lane];
        }
        undecided
    }

    fn play_round(&mut self, round: u32) {
        let before = self.totals;
        let is_played: f64 = self.parties.iter().map(|&lane| before.not_won(lane)).product();
        self.course.rounds_so_far += is_played;

        if let Some(factors) = self.steady {
            self.shrink(factors);
            let weights = self.credit_wins(&before);
            if let Some(plays) = &mut self.plays {
                plays.add_steady_round(factors, weights);
            }
            return;
        }

        let is_tested = round.is_multiple_of(TEST_EVERY);
        if is_tested {
            self.walk.mark();
        }
        self.walk_a_round();
        let weights = self.credit_wins(&before);
        if let Some(plays) = &mut self.plays {
            plays.add_last_round(weights);
        }
        if is_tested {
            self.test_steadiness(before.live);
        }
    }

    fn walk_a_round(&mut self) {
        if let Some(plays) = &mut self.plays {
            plays.last_round.fill([0.0; LANES]);
        }
        for won in &mut self.won {
            *won = self.walk.turn();
            if let Some(plays) = &mut self.plays {
                for (sum, &more) in plays.last_round.iter_mut().zip(&self.walk.plays) {
                    add(sum, 1.0, more);
                }
            }
        }
        let totals = self.walk.totals();
        self.newly_trapped =
            from_fn(|lane| (totals.trapped[lane] - self.totals.trapped[lane]).max(0.0));
        self.totals = totals;
    }

    /// A steady round: the last one again, with each lane's chances multiplied by its factor.
    fn shrink(&mut self, factors: [f64; LANES]) {
        for chances in self.won.iter_mut().chain([&mut self.totals.live, &mut self.newly_trapped]) {
            for (chance, factor) in chances.iter_mut().zip(factors) {
                *chance = if *chance < FLUSH_BELOW { 0.0 } else { *chance * factor };
            }
        }
        add(&mut self.totals.trapped, 1.0, self.newly_trapped);
    }

    /// Adds the last round's wins to the players and to the course.
    ///
    /// A party gets its turn only if the parties before it have not won by this round, nor those after
    /// it by the round `before`. That chance is the turn's *weight*. Returns each lane's sum of them.
    fn credit_wins(&mut self, before: &Totals<LANES>) -> [f64; LANES] {
        let mut weights = [0.0; LANES];
        let mut ending = 0.0;
        for (party, wins) in self.wins.chunks_mut(self.chain.seats).enumerate() {
            let earlier = self.parties[..party].iter().map(|&lane| self.totals.not_won(lane));
            let later = self.parties[party + 1..].iter().map(|&lane| before.not_won(lane));
            let weight: f64 = earlier.chain(later).product();
            let lane = self.parties[party];
            weights[lane] += weight;
            for (win, won) in wins.iter_mut().zip(&self.won) {
                *win += weight * won[lane];
                ending += weight * won[lane];
            }
        }
        self.course.add_round(ending);
        weights
    }

    /// Ends the walk if, in every lane, the states shrank alike in the last round.
    fn test_steadiness(&mut self, live_before: [f64; LANES]) {
        let growths: [Growth; LANES] = from_fn(|lane| match live_before[lane] {
            0.0 => Growth::default(),
            live => self.walk.growth(lane, 1e-4 * self.effort.tolerance * live),
        });
        self.most_kept = growths.iter().map(|growth| growth.greatest).fold(0.0, f64::max);
        let tolerance = self.effort.tolerance / self.share_to_come();
        let is_steady = |growth: &Growth| growth.is_steady(tolerance, f64::INFINITY);
        if !self.must_walk && growths.iter().all(is_steady) {
            self.steady = Some(from_fn(|lane| self.share_kept(lane, live_before[lane])));
        }
    }

    /// At most this share of any figure comes from later rounds, so an error in them counts only so
    /// much. That nearly halves the walk of a joint chain. A lone chain is cheap, and forgoes it.
    fn share_to_come(&self) -> f64 {
        /// A series is never trusted on less agreement than about a part in 5,000.
        const LEAST_SHARE: f64 = 1e-6;
        if self.chain.seats == 1 || self.most_kept >= 1.0 {
            return 1.0;
        }
        let of_a_chance = self.undecided();
        let of_the_mean = of_a_chance / (1.0 - self.most_kept) / self.course.rounds_so_far;
        of_a_chance.max(of_the_mean).clamp(LEAST_SHARE, 1.0)
    }

    /// The share of a lane's live chance that neither won nor was trapped in the last round.
    fn share_kept(&self, lane: usize, live_before: f64) -> f64 {
        if live_before <= 0.0 {
            return 0.0;
        }
        let won: f64 = self.won.iter().map(|won| won[lane]).sum();
        (1.0 - (won + self.newly_trapped[lane]) / live_before).max(0.0)
    }
}

/// Counts how often each state is played from in a game.
struct Plays<const LANES: usize> {
    /// In the last round that was walked, as if no other party could end the game.
    last_round: Vec<[f64; LANES]>,
    /// In all the rounds that were walked.
    walked: Vec<f64>,
    /// The latest steady round's plays, as a multiple of `last_round`.
    scale: [f64; LANES],
    /// All the steady rounds' weighted plays, likewise.
    steady_weights: [f64; LANES],
}

impl<const LANES: usize> Plays<LANES> {
    fn new(states: usize) -> Self {
        Self {
            last_round: vec![[0.0; LANES]; states],
            walked: vec![0.0; states],
            scale: [1.0; LANES],
            steady_weights: [0.0; LANES],
        }
    }

    fn add_last_round(&mut self, weights: [f64; LANES]) {
        for (total, plays) in self.walked.iter_mut().zip(&self.last_round) {
            *total += plays.iter().zip(weights).map(|(plays, weight)| plays * weight).sum::<f64>();
        }
    }

    fn add_steady_round(&mut self, factors: [f64; LANES], weights: [f64; LANES]) {
        self.scale = from_fn(|lane| self.scale[lane] * factors[lane]);
        self.steady_weights =
            from_fn(|lane| self.steady_weights[lane] + weights[lane] * self.scale[lane]);
    }

    fn in_whole_game(mut self) -> Vec<f64> {
        self.add_last_round(self.steady_weights);
        self.walked
    }
}
