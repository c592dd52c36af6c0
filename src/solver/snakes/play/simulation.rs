//! Plays a match many times, where its joint chain is too large.
//!
//! Each game has its own stream of throws, drawn from the seed. So game `n` of a board with a jump
//! removed goes just as game `n` of the whole board, until that jump is met. Comparing such pairs
//! cancels most of the noise in a jump's effect: the method of common random numbers.

use fastrand::Rng;

use super::course::{MOST_LISTED, Sample};
use super::rulebook::{Rulebook, TurnEnd};
use super::{Course, Piece};
use crate::solver::pace::Pace;
use crate::solver::snakes::Dice;

/// The games of a simulation: enough for a standard error of 0.001 in any chance.
pub(super) const GAMES: u64 = 250_000;
/// The games played again with each jump removed. Four times as many would halve an effect's error.
pub(super) const PAIRED_GAMES: u64 = 20_000;
/// The error of fewer games could not be stated honestly, so they give no figures.
const LEAST_GAMES: u64 = 100;
/// The largest standard error that a chance can have.
const MOST_ERROR: f64 = 0.5;

/// Plays so many `games`, or as many as end within `work` steps.
pub(super) async fn play(
    rulebook: &Rulebook<'_>,
    games: u64,
    seed: u64,
    work: u64,
    pace: &mut Pace,
) -> Course {
    let mut table = Table::new(rulebook);
    let mut tally = Tally::new(rulebook);
    let mut seeds = Rng::with_seed(seed);
    let mut spent = 0;
    'games: while tally.games < games {
        table.begin_game(seeds.u64(..));
        let mut ending = None;
        // A game that outlasts the list of rounds is given up.
        for round in 1..tally.ends.len() {
            if spent >= work {
                break 'games;
            }
            let (winner, steps) = table.play_round();
            spent += steps;
            pace.spend(steps as usize).await;
            if let Some(winner) = winner {
                ending = Some(Ending { winner, round });
                break;
            }
        }
        tally.add(ending);
    }
    Course { work: spent, ..tally.into_course(rulebook, &table.landings) }
}

/// The game in hand.
struct Table<'a> {
    rulebook: &'a Rulebook<'a>,
    pieces: Vec<Piece>,
    thrower: Thrower,
    /// How often each square has been landed on, in all games. One that the limit on work cut short
    /// is in here too, which adds far less than the standard error.
    landings: Vec<u64>,
}

impl<'a> Table<'a> {
    fn new(rulebook: &'a Rulebook<'a>) -> Self {
        let game = rulebook.game.game();
        Self {
            rulebook,
            pieces: rulebook.game.pieces().to_vec(),
            thrower: Thrower::new(&game.rules().dice),
            landings: vec![0; game.board().squares() as usize + 1],
        }
    }

    fn begin_game(&mut self, seed: u64) {
        self.pieces.copy_from_slice(self.rulebook.game.pieces());
        self.thrower.random.seed(seed);
    }

    /// The winner's seat if the round has one, and the steps that it took.
    #[inline]
    fn play_round(&mut self) -> (Option<usize>, u64) {
        // Each throw looks at every piece, for a capture.
        let throw_steps = 10 + self.pieces.len() as u64 / 2;
        let mut steps = 0;
        for mover in 0..self.pieces.len() {
            if self.pieces[mover].misses_turn {
                steps += 4;
            }
            let roll = || {
                steps += throw_steps;
                Some(self.thrower.throw())
            };
            let on_landing = |square: u32| self.landings[square as usize] += 1;
            if self.rulebook.turn(&mut self.pieces, mover, roll, on_landing) == TurnEnd::Won {
                return (Some(mover), steps);
            }
        }
        (None, steps)
    }
}

/// Draws totals with their chances, in constant time, by Walker's alias method.
struct Thrower {
    random: Rng,
    /// One for each total, all equally likely.
    slots: Vec<Slot>,
}

#[derive(Clone, Copy)]
struct Slot {
    /// The slot shows its own total with so many chances in 2^32, and else its alias.
    own_chances: u64,
    /// Its own total, and its alias.
    totals: [u32; 2],
}

impl Thrower {
    fn new(dice: &Dice) -> Self {
        let totals: Vec<u32> = dice.totals().collect();
        let whole = |&total: &u32| Slot { own_chances: 1 << 32, totals: [total; 2] };
        let mut slots: Vec<_> = totals.iter().map(whole).collect();
        // Each total's chance, in slots. One that has less than a slot is topped up from one with more.
        let mut shares: Vec<f64> =
            dice.chances().iter().map(|chance| chance * totals.len() as f64).collect();
        let (mut short, mut tall): (Vec<_>, Vec<_>) =
            (0..totals.len()).partition(|&slot| shares[slot] < 1.0);
        while let (Some(slot), Some(&donor)) = (short.pop(), tall.last()) {
            let own_chances = (shares[slot] * 2f64.powi(32)) as u64;
            slots[slot] = Slot { own_chances, totals: [totals[slot], totals[donor]] };
            shares[donor] -= 1.0 - shares[slot];
            if shares[donor] < 1.0 {
                tall.pop();
                short.push(donor);
            }
        }
        Self { random: Rng::with_seed(0), slots }
    }

    /// The high half of one random number picks the slot, and the low half one of its totals.
    #[inline]
    fn throw(&mut self) -> u32 {
        let bits = self.random.u64(..);
        let slot = &self.slots[(((bits >> 32) * self.slots.len() as u64) >> 32) as usize];
        slot.totals[usize::from(u64::from(bits as u32) >= slot.own_chances)]
    }
}

struct Ending {
    winner: usize,
    round: usize,
}

/// The games that are over.
struct Tally {
    games: u64,
    /// How many each seat won.
    wins: Vec<u64>,
    /// How many ended in each round.
    ends: Vec<u64>,
    /// The rounds of each of the first [`PAIRED_GAMES`] that ended.
    lengths: Vec<u32>,
}

impl Tally {
    fn new(rulebook: &Rulebook<'_>) -> Self {
        let squares = rulebook.game.game().board().squares() as usize;
        let most_rounds = (10 * squares).clamp(10_000, MOST_LISTED);
        Self {
            games: 0,
            wins: vec![0; rulebook.game.pieces().len()],
            ends: vec![0; most_rounds + 1],
            lengths: Vec::new(),
        }
    }

    /// `None` is a game that was given up.
    fn add(&mut self, ending: Option<Ending>) {
        self.games += 1;
        let Some(Ending { winner, round }) = ending else { return };
        self.wins[winner] += 1;
        self.ends[round] += 1;
        if self.games <= PAIRED_GAMES {
            self.lengths.push(round as u32);
        }
    }

    fn into_course(self, rulebook: &Rulebook<'_>, landings: &[u64]) -> Course {
        let games = self.games;
        let mut sample =
            Sample { games, win_error: MOST_ERROR, rounds_error: None, lengths: self.lengths };
        if games < LEAST_GAMES {
            return Course { sample: Some(sample), ..Course::default() };
        }

        let share = |count: &u64| *count as f64 / games as f64;
        let given_up = games - self.wins.iter().sum::<u64>();
        let mut course = Course {
            is_complete: true,
            may_not_end: given_up > 0,
            wins: self.wins.iter().map(share).collect(),
            nobody: Some(share(&given_up)),
            ..Course::default()
        };
        let last_round = self.ends.iter().rposition(|&count| count > 0).unwrap_or(0);
        let rounds = || (0..).map(f64::from).zip(self.ends[..=last_round].iter().map(share));
        for (round, chance) in rounds() {
            course.add_round(chance);
            course.rounds_so_far += round * chance;
        }

        let errors = self.wins.iter().chain([&given_up]).map(|&count| chance_error(count, games));
        sample.win_error = errors.fold(0.0, f64::max);
        if given_up == 0 {
            let mean = course.rounds_so_far;
            let variance: f64 =
                rounds().map(|(round, chance)| (round - mean).powi(2) * chance).sum();
            sample.rounds_error = Some((variance / (games - 1) as f64).sqrt());
            let landings: Vec<_> = landings.iter().map(share).collect();
            course.uses = Some(rulebook.jump_uses(&landings));
        }
        course.sample = Some(sample);
        course
    }
}

/// The standard error of a chance that was seen `count` times in so many `games`. It adds one game
/// each way (Laplace's rule), so that a chance that was never seen does not claim to have no error.
fn chance_error(count: u64, games: u64) -> f64 {
    let chance = (count + 1) as f64 / (games + 2) as f64;
    (chance * (1.0 - chance) / games as f64).sqrt()
}

/// A simulated mean.
pub(super) struct Estimate {
    pub mean: f64,
    pub standard_error: f64,
}

/// The mean rounds of a `changed` match: that of the `whole` one, plus the mean difference between
/// their paired games. `None` unless both were simulated, and every game ended.
pub(super) fn paired_mean(whole: &Course, changed: &Course) -> Option<Estimate> {
    let whole_mean = whole.mean()?;
    changed.mean()?;
    let whole = whole.sample.as_ref()?;
    let changed = changed.sample.as_ref()?;

    let pairs = whole.lengths.iter().zip(&changed.lengths);
    let count = pairs.len() as f64;
    let differences = pairs.clone().map(|(&whole, &changed)| f64::from(changed) - f64::from(whole));
    let (difference, difference_variance) = mean_and_variance(differences, count);
    let (_, changed_variance) = mean_and_variance(pairs.map(|(_, &changed)| changed.into()), count);
    // As if all the whole match's games had been played again, plus the error of replaying only some.
    let games = whole.games as f64;
    let variance = changed_variance / games + difference_variance * (1.0 / count - 1.0 / games);
    Some(Estimate { mean: whole_mean + difference, standard_error: variance.sqrt() })
}

fn mean_and_variance(values: impl Iterator<Item = f64> + Clone, count: f64) -> (f64, f64) {
    let mean = values.clone().sum::<f64>() / count;
    let squares: f64 = values.map(|value| (value - mean).powi(2)).sum();
    (mean, squares / (count - 1.0))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::solver::pace::finish;
    use crate::solver::snakes::{Board, Game, HouseRules, Match, MatchOptions, Rules};

    fn capturing(board: Board, rules: Rules, players: u32) -> Match {
        let house = HouseRules { capture: true, ..HouseRules::default() };
        Match::new(Game::new(board, rules).unwrap(), house, players).unwrap()
    }

    fn simulate(game: &Match, games: u64, seed: u64, work: u64) -> Course {
        finish(play(&Rulebook::new(game), games, seed, work, &mut Pace::default()))
    }

    #[test]
    fn the_work_is_bounded_even_within_the_first_game() {
        // A turn is about 500 throws, and from an odd square no even total finishes.
        let dice = Dice::with_faces(1, [vec![2; 499], vec![4]].concat()).unwrap();
        let rules = Rules { dice, roll_again_on: Some(2), ..Rules::default() };
        let game = capturing(Board::new(100, &[]).unwrap().starting_on(1).unwrap(), rules, 16);
        let course = simulate(&game, GAMES, 0, 10_000_000);
        assert!((10_000_000..10_500_000).contains(&course.work), "{}", course.work);
        assert!(!course.is_complete && course.wins.is_empty() && course.mean().is_none());
    }

    /// Two players can be solved exactly too, which gives the truth.
    #[test]
    fn a_paired_mean_has_the_error_that_it_states() {
        let whole = capturing(Board::chutes_and_ladders(), Rules::default(), 2);
        let changed = [2, 10, 14].map(|index| whole.without(whole.game().board().jumps()[index]));
        let truths = changed
            .each_ref()
            .map(|game| game.analyze(MatchOptions::default()).expected_rounds.unwrap());
        let mut squared_scores = 0.0;
        for seed in 0..40 {
            let course = simulate(&whole, 2_000, seed, u64::MAX);
            for (game, truth) in changed.iter().zip(truths) {
                let estimate = paired_mean(&course, &simulate(game, 500, seed, u64::MAX)).unwrap();
                squared_scores += ((estimate.mean - truth) / estimate.standard_error).powi(2);
            }
        }
        let spread = (squared_scores / 120.0).sqrt();
        assert!((0.75..1.3).contains(&spread), "{spread}");
    }
}
