//! Follows a match round by round, with no sampling.
//!
//! Players who do not interact are walked apart, and the game goes on while all of them do. After a
//! while every live state's chance shrinks by one factor a round. From then on the walk is not needed,
//! and a round costs a few multiplications.

use std::array::from_fn;

use super::Course;
use super::chain::Chain;
use super::rulebook::Rulebook;
use super::walk::Walk;
use crate::solver::pace::Pace;

/// The rounds between looks at how the chances shrink.
const CHECK_EVERY: u32 = 8;
/// The steps of a round once the walk is over.
const STEADY_STEPS: u64 = 100;

/// How hard to try.
#[derive(Clone, Copy)]
pub(in crate::solver::snakes) struct Effort {
    /// The relative error that may be left in any figure.
    pub tolerance: f64,
    /// The most steps.
    pub work: u64,
    pub most_rounds: u32,
    pub counts_uses: bool,
}

impl Effort {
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
    match starts.len() {
        1 => Follower::<1>::new(chain, &starts).run(rulebook, effort, pace).await,
        2..=4 => Box::pin(Follower::<4>::new(chain, &starts).run(rulebook, effort, pace)).await,
        _ => Box::pin(Follower::<16>::new(chain, &starts).run(rulebook, effort, pace)).await,
    }
}

struct Follower<'a, const LANES: usize> {
    chain: &'a Chain,
    walk: Walk<'a, LANES>,
    /// The lane of each party: a player in a lone chain, and all of them together in a joint one.
    parties: Vec<usize>,
    /// The chances that each lane can still win, and that it never will.
    live: [f64; LANES],
    trapped: [f64; LANES],
    /// In the last round: the chance of winning on each of its turns, and of becoming trapped.
    won: Vec<[f64; LANES]>,
    newly_trapped: [f64; LANES],
    /// The plays from each state in the last round, and in the whole game.
    round_plays: Vec<[f64; LANES]>,
    plays: Vec<f64>,
    /// Once it is steady, the factor by which each lane shrinks in a round.
    steady: Option<[f64; LANES]>,
}

impl<'a, const LANES: usize> Follower<'a, LANES> {
    fn new(chain: &'a Chain, starts: &[usize]) -> Self {
        let walk = Walk::new(chain, starts);
        let [live, trapped] = walk.totals();
        Self {
            parties: chain
                .starts
                .iter()
                .map(|start| starts.partition_point(|other| other < start))
                .collect(),
            won: vec![[0.0; LANES]; chain.seats],
            newly_trapped: [0.0; LANES],
            round_plays: Vec::new(),
            plays: Vec::new(),
            steady: None,
            chain,
            walk,
            live,
            trapped,
        }
    }

    async fn run(mut self, rulebook: &Rulebook<'_>, effort: Effort, pace: &mut Pace) -> Course {
        let chain = self.chain;
        let may_not_end = chain.starts.iter().all(|&start| chain.can_be_trapped[start]);
        let mut course = Course { may_not_end, ..Course::default() };
        let counts_uses = effort.counts_uses && !course.may_not_end;
        if counts_uses {
            (self.round_plays, self.plays) =
                (vec![[0.0; LANES]; chain.len()], vec![0.0; chain.len()]);
        }
        // A trapped piece goes on taking jumps, which only the walk follows.
        let may_settle =
            !(counts_uses && chain.starts.iter().any(|&start| chain.can_be_trapped[start]));
        let walk_steps =
            (chain.len() * chain.seats * (chain.chances.len() + 3) * LANES.div_ceil(3)) as u64;
        let mut wins = vec![0.0; self.parties.len() * chain.seats];
        // The weight of `round_plays` in the rounds since the walk ended, and its scale in this one.
        let (mut later_plays, mut scale) = ([0.0; LANES], [1.0; LANES]);
        let mut slowest = f64::INFINITY;
        course.work = 40 * walk_steps / chain.seats as u64;
        course.add_round(0.0);

        for round in 1..=effort.most_rounds {
            let undecided = self.undecided();
            course.is_complete =
                undecided <= 0.0 || undecided < 0.01 * effort.tolerance * (1.0 - slowest);
            if course.is_complete || course.work >= effort.work {
                break;
            }
            course.rounds_so_far += self.going_on();
            let (before, checks) =
                ((self.live, self.playing()), self.steady.is_none() && round % CHECK_EVERY == 0);
            let steps = match self.steady {
                Some(factors) => {
                    self.shrink(factors);
                    scale = from_fn(|lane| scale[lane] * factors[lane]);
                    STEADY_STEPS
                }
                None => {
                    self.walk_a_round(checks);
                    walk_steps
                }
            };

            let (weights, ending) = self.credit(before.1, &mut wins);
            course.add_round(ending);
            if self.steady.is_some() {
                later_plays = from_fn(|lane| later_plays[lane] + weights[lane] * scale[lane]);
            } else {
                self.count_plays(weights);
            }
            if checks {
                slowest = self.check(before.0, effort.tolerance, may_settle);
            }
            course.work += steps;
            pace.spend(steps as usize).await;
        }

        self.count_plays(later_plays);
        if course.is_complete {
            (course.wins, course.nobody) =
                (wins, Some(self.parties.iter().map(|&lane| self.trapped[lane]).product()));
            course.uses = counts_uses
                .then(|| rulebook.jump_uses(&chain.landings(rulebook, |state| self.plays[state])));
        } else if !course.may_not_end {
            course.nobody = Some(0.0);
            course.wins = if wins.len() == 1 { vec![1.0] } else { Vec::new() };
        }
        course
    }

    /// The chance that each lane has not won.
    fn playing(&self) -> [f64; LANES] {
        from_fn(|lane| self.live[lane] + self.trapped[lane])
    }

    /// The chance that no one has won.
    fn going_on(&self) -> f64 {
        self.parties.iter().map(|&lane| self.live[lane] + self.trapped[lane]).product()
    }

    /// The chance that no one has won, but someone still can.
    fn undecided(&self) -> f64 {
        let add_party = |(undecided, all_trapped): (f64, f64), &lane: &usize| {
            let (live, trapped) = (self.live[lane], self.trapped[lane]);
            (undecided * (live + trapped) + all_trapped * live, all_trapped * trapped)
        };
        self.parties.iter().fold((0.0, 1.0), add_party).0
    }

    fn walk_a_round(&mut self, marks: bool) {
        if marks {
            self.walk.mark();
        }
        self.round_plays.fill([0.0; LANES]);
        for won in &mut self.won {
            *won = self.walk.turn();
            for (sum, plays) in self.round_plays.iter_mut().zip(&self.walk.plays) {
                *sum = from_fn(|lane| sum[lane] + plays[lane]);
            }
        }
        let [live, trapped] = self.walk.totals();
        self.newly_trapped = from_fn(|lane| (trapped[lane] - self.trapped[lane]).max(0.0));
        (self.live, self.trapped) = (live, trapped);
    }

    fn shrink(&mut self, factors: [f64; LANES]) {
        for chances in self.won.iter_mut().chain([&mut self.live, &mut self.newly_trapped]) {
            *chances =
                from_fn(
                    |lane| if chances[lane] < 1e-250 { 0.0 } else { chances[lane] * factors[lane] },
                );
        }
        self.trapped = from_fn(|lane| self.trapped[lane] + self.newly_trapped[lane]);
    }

    /// Adds the last round's wins. A party's turn counts if earlier ones have not won by this round,
    /// nor later ones by the round `before`. Gives those chances by lane, and that of any win.
    fn credit(&self, before: [f64; LANES], wins: &mut [f64]) -> ([f64; LANES], f64) {
        let (now, mut weights, mut ending) = (self.playing(), [0.0; LANES], 0.0);
        for (party, (&lane, wins)) in
            self.parties.iter().zip(wins.chunks_mut(self.won.len())).enumerate()
        {
            let (earlier, later) = (&self.parties[..party], &self.parties[party + 1..]);
            let weight: f64 = earlier
                .iter()
                .map(|&lane| now[lane])
                .chain(later.iter().map(|&lane| before[lane]))
                .product();
            weights[lane] += weight;
            for (win, won) in wins.iter_mut().zip(&self.won) {
                *win += weight * won[lane];
                ending += weight * won[lane];
            }
        }
        (weights, ending)
    }

    fn count_plays(&mut self, weights: [f64; LANES]) {
        for (total, plays) in self.plays.iter_mut().zip(&self.round_plays) {
            *total += plays.iter().zip(weights).map(|(plays, weight)| plays * weight).sum::<f64>();
        }
    }

    /// Ends the walk if every lane is steady, and gives a bound on how slowly any lane shrinks.
    fn check(&mut self, live_before: [f64; LANES], tolerance: f64, may_settle: bool) -> f64 {
        let growth: [_; LANES] = from_fn(|lane| match live_before[lane] {
            0.0 => (0.0, 0.0),
            live => self.walk.growth(lane, 1e-4 * tolerance * live),
        });
        // The second test keeps rounding from passing for agreement.
        let is_steady = |&(least, greatest): &(f64, f64)| {
            (greatest - least).max(4.0 * f64::EPSILON) <= tolerance * (1.0 - greatest)
        };
        if may_settle && growth.iter().all(is_steady) {
            let leaving = |lane: usize| {
                self.won.iter().map(|won| won[lane]).sum::<f64>() + self.newly_trapped[lane]
            };
            self.steady = Some(from_fn(|lane| {
                if live_before[lane] > 0.0 {
                    (1.0 - leaving(lane) / live_before[lane]).max(0.0)
                } else {
                    0.0
                }
            }));
        }
        growth.iter().map(|growth| growth.1).fold(0.0, f64::max)
    }
}
