//! Plays a match many times, where its joint chain is too large.

use fastrand::Rng;

use super::Course;
use super::course::{MOST_LISTED, Sample};
use super::rulebook::{Rulebook, TurnEnd};
use crate::solver::pace::Pace;

/// About how many steps a turn takes.
const TURN_STEPS: u64 = 12;
/// The rounds between looks at the pace.
const SLICE_ROUNDS: usize = 256;

/// Draws totals with their chances, in constant time, by Walker's alias method.
struct Thrower {
    random: Rng,
    /// Each slot is its own total with so many chances in 2^32, and else the other.
    slots: Vec<(u64, [u32; 2])>,
}

impl Thrower {
    fn new(rulebook: &Rulebook<'_>, seed: u64) -> Self {
        let dice = &rulebook.game.game().rules().dice;
        let totals: Vec<u32> = dice.totals().collect();
        let mut shares: Vec<f64> =
            dice.chances().iter().map(|chance| chance * totals.len() as f64).collect();
        let mut slots: Vec<_> = totals.iter().map(|&total| (1 << 32, [total; 2])).collect();
        let (mut short, mut tall): (Vec<_>, Vec<_>) =
            (0..totals.len()).partition(|&slot| shares[slot] < 1.0);
        while let (Some(slot), Some(&donor)) = (short.pop(), tall.last()) {
            slots[slot] = ((shares[slot] * 2f64.powi(32)) as u64, [totals[slot], totals[donor]]);
            shares[donor] -= 1.0 - shares[slot];
            short.extend(tall.pop_if(|donor| shares[*donor] < 1.0));
        }
        Self { random: Rng::with_seed(seed), slots }
    }

    #[inline]
    fn throw(&mut self) -> u32 {
        let bits = self.random.u64(..);
        let (own, totals) = self.slots[(((bits >> 32) * self.slots.len() as u64) >> 32) as usize];
        totals[usize::from(u64::from(bits as u32) >= own)]
    }
}

/// Plays so many `games`, or as many as `work` allows. One that outlasts the list of rounds is given up.
pub(super) async fn play(
    rulebook: &Rulebook<'_>,
    games: u64,
    seed: u64,
    work: u64,
    pace: &mut Pace,
) -> Course {
    let (start, board) = (rulebook.game.pieces(), rulebook.game.game().board());
    let most_rounds = (10 * board.squares() as usize).clamp(10_000, MOST_LISTED);
    let (mut thrower, mut pieces) = (Thrower::new(rulebook, seed), start.to_vec());
    let (mut wins, mut ends) = (vec![0u64; start.len()], vec![0u64; most_rounds + 1]);
    let mut landings = vec![0u64; board.squares() as usize + 1];
    let (mut played, mut throws) = (0, 0);
    // The error of fewer games could not be stated honestly, so these are played whatever they cost.
    while played < games && (played < 100 || throws * TURN_STEPS < work) {
        pieces.copy_from_slice(start);
        played += 1;
        let mut paced = throws;
        'game: for (round, ended) in ends.iter_mut().enumerate().skip(1) {
            for (mover, won) in wins.iter_mut().enumerate() {
                let roll = || {
                    throws += 1;
                    Some(thrower.throw())
                };
                if rulebook.turn(&mut pieces, mover, roll, |square| landings[square as usize] += 1)
                    == TurnEnd::Won
                {
                    (*won, *ended) = (*won + 1, *ended + 1);
                    break 'game;
                }
            }
            if round % SLICE_ROUNDS == 0 {
                pace.spend(
                    (TURN_STEPS * (throws - std::mem::replace(&mut paced, throws))) as usize,
                )
                .await;
            }
        }
        pace.spend((TURN_STEPS * (throws - paced)) as usize).await;
    }

    let share = |count: u64| count as f64 / played as f64;
    let unfinished = played - wins.iter().sum::<u64>();
    let mut course = Course {
        is_complete: true,
        may_not_end: unfinished > 0,
        work: throws * TURN_STEPS,
        wins: wins.iter().copied().map(share).collect(),
        nobody: Some(share(unfinished)),
        ..Course::default()
    };
    ends.truncate(ends.iter().rposition(|&count| count > 0).unwrap_or(0) + 1);
    ends.iter().for_each(|&count| course.add_round(share(count)));
    let mean_of = |value: &dyn Fn(f64) -> f64| {
        ends.iter()
            .enumerate()
            .map(|(round, &count)| value(round as f64) * share(count))
            .sum::<f64>()
    };
    let mean = mean_of(&|round| round);
    course.rounds_so_far = mean;
    course.uses = (unfinished == 0)
        .then(|| rulebook.jump_uses(&landings.into_iter().map(share).collect::<Vec<_>>()));

    // One made-up game each way keeps a chance that was never seen from claiming no error.
    let error = |&count: &u64| {
        let chance = (count + 1) as f64 / (played + 2) as f64;
        (chance * (1.0 - chance) / played as f64).sqrt()
    };
    course.sample = Some(Sample {
        games: played,
        win_error: wins.iter().chain([&unfinished]).map(error).fold(0.0, f64::max),
        rounds_error: (unfinished == 0)
            .then(|| (mean_of(&|round| (round - mean).powi(2)) / (played - 1) as f64).sqrt()),
    });
    course
}
