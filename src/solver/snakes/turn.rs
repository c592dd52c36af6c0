//! One turn of a game, as a step that chances are carried across.
//!
//! Every distribution of a game's length is walked with this step. A match carries chances
//! [forwards](Turn::forwards), which also tells how often each state is played from. A lone analysis
//! carries them [backwards](Turn::backwards), which also bounds the turns that it does not reach.
//! Nothing is subtracted either way, so small chances keep their digits.

use std::array::from_fn;
use std::ops::Range;

use crate::solver::pace::Pace;

/// The state of a game that has been won.
pub(super) const WON: usize = 0;
/// Where an outcome leads if it is not to be followed: what is carried there is dropped.
pub(super) const NOWHERE: usize = 1;
/// The first state that is played from.
pub(super) const FIRST: usize = 2;

/// Smaller chances become 0, since subnormal numbers are very slow on some processors.
pub(super) const FLUSH_BELOW: f64 = 1e-250;

/// Where each outcome leads from each state.
///
/// A state holds `LANES` chances, which do not mix. Carrying several at once costs little more than
/// carrying one.
pub(super) struct Turn {
    /// The chance of each outcome.
    chances: Vec<f64>,
    is_one_fair_die: bool,
    /// For each state from [`FIRST`], the state after each outcome.
    next: Vec<u32>,
    extra_throws: ExtraThrows,
}

/// The throws that earn another in the same turn. In [`Turn`]'s own table they lead [`NOWHERE`].
///
/// Each state has at most one, so as a graph they form trees, some of which hang off cycles.
struct ExtraThrows {
    /// The chance of the total that earns another throw.
    chance: f64,
    /// For each state, where that total leads if the turn goes on.
    targets: Vec<Option<u32>>,
    /// The throws that are on no cycle, as (from, to), from the leaves inwards.
    branches: Vec<(usize, usize)>,
    /// The states of each cycle, in the order thrown.
    cycles: Vec<Vec<usize>>,
}

/// Adds `factor` times `more` to each lane.
#[inline]
pub(super) fn add<const LANES: usize>(sum: &mut [f64; LANES], factor: f64, more: [f64; LANES]) {
    *sum = from_fn(|lane| sum[lane] + factor * more[lane]);
}

#[inline]
fn flushed<const LANES: usize>(chances: [f64; LANES]) -> [f64; LANES] {
    chances.map(|chance| if chance < FLUSH_BELOW { 0.0 } else { chance })
}

impl Turn {
    /// `next` has an entry for each outcome, for each state from [`FIRST`]. `extra_throws` has one for
    /// every state: where the outcome with the chance `again` leads, if the turn then goes on.
    pub(super) fn new(
        chances: Vec<f64>,
        next: Vec<u32>,
        again: f64,
        extra_throws: Vec<Option<u32>>,
    ) -> Self {
        let is_one_fair_die = chances == [chances[0]; 6];
        Self { chances, is_one_fair_die, next, extra_throws: ExtraThrows::new(again, extra_throws) }
    }

    /// Puts the states from [`FIRST`] in this order, and gives each one's new number.
    pub(super) async fn renumber(&mut self, order: &[usize], pace: &mut Pace) -> Vec<u32> {
        let mut numbers: Vec<u32> = (0..self.states() as u32).collect();
        for (new, &old) in (FIRST as u32..).zip(order) {
            numbers[old] = new;
        }
        let mut next = Vec::with_capacity(self.next.len());
        let mut targets = vec![None; self.states()];
        for (target, &old) in targets[FIRST..].iter_mut().zip(order) {
            next.extend(self.row(old).iter().map(|&to| numbers[to as usize]));
            *target = self.extra_throws.targets[old].map(|to| numbers[to as usize]);
            pace.spend(2 * self.chances.len()).await;
        }
        self.next = next;
        self.extra_throws = ExtraThrows::new(self.extra_throws.chance, targets);
        numbers
    }

    /// For each state, whether it is one of `goals` or can lead to one. `open` has the other states
    /// by descending square: most outcomes lead up, so in that order a few passes settle them all.
    pub(super) async fn leading_to(
        &self,
        goals: Range<usize>,
        mut open: Vec<usize>,
        pace: &mut Pace,
    ) -> Vec<bool> {
        let mut leads = vec![false; self.states()];
        leads[goals.clone()].fill(true);
        let mut has_grown = !goals.is_empty();
        while std::mem::take(&mut has_grown) {
            for states in open.chunks(1_000) {
                for &state in states {
                    leads[state] = self.outcomes(state).any(|(to, ..)| leads[to]);
                    has_grown |= leads[state];
                }
                pace.spend(states.len() * self.chances.len()).await;
            }
            open.retain(|&state| !leads[state]);
        }
        leads
    }

    /// The number of states, [`WON`] and [`NOWHERE`] included.
    pub(super) fn states(&self) -> usize {
        self.extra_throws.targets.len()
    }

    /// The chance of each outcome.
    pub(super) fn chances(&self) -> &[f64] {
        &self.chances
    }

    fn row(&self, state: usize) -> &[u32] {
        &self.next[(state - FIRST) * self.chances.len()..][..self.chances.len()]
    }

    /// Each outcome from a state: where it leads, its chance, and whether it ends the turn.
    pub(super) fn outcomes(&self, state: usize) -> impl Iterator<Item = (usize, f64, bool)> {
        let extra_throw = self.extra_throws.targets[state].unwrap_or_default() as usize;
        self.row(state).iter().zip(&self.chances).map(move |(&to, &chance)| match to as usize {
            NOWHERE => (extra_throw, chance, false),
            to => (to, chance, true),
        })
    }

    /// The mean of `values` after one outcome from `state`, but for an extra throw.
    #[inline(always)]
    fn mean_after<const LANES: usize>(
        &self,
        state: usize,
        values: &[[f64; LANES]],
    ) -> [f64; LANES] {
        // Adding to -0 changes nothing, so the compiler leaves the first addition out.
        let mut sum = [-0.0; LANES];
        // The usual die needs one multiplication, and no loop. The nearest state comes last, since a
        // sweep is still working its value out.
        if self.is_one_fair_die {
            let row: &[u32; 6] = &self.next.as_chunks().0[state - FIRST];
            row.iter().rev().for_each(|&to| add(&mut sum, 1.0, values[to as usize]));
            return sum.map(|sum| sum * self.chances[0]);
        }
        for (&to, &chance) in self.row(state).iter().zip(&self.chances).rev() {
            add(&mut sum, chance, values[to as usize]);
        }
        sum
    }

    /// Replaces the value of each of the `states`, from the last one down, by its reward plus the mean
    /// value after one outcome. So an outcome that leads up reads a new value, and any other an old one.
    pub(super) fn sweep<const LANES: usize>(
        &self,
        states: Range<usize>,
        reward: impl Fn(usize) -> f64,
        values: &mut [[f64; LANES]],
    ) {
        let mut state = states.end;
        while state > states.start {
            state -= 1;
            if state > states.start
                && let Some([first, shared @ .., last]) = self.landings_of_two(state)
            {
                let mut sum = [-0.0; LANES];
                shared.iter().rev().for_each(|&to| add(&mut sum, 1.0, values[to as usize]));
                for (state, own) in [(state, last), (state - 1, first)] {
                    let own = values[own as usize];
                    values[state] =
                        from_fn(|lane| reward(state) + (sum[lane] + own[lane]) * self.chances[0]);
                }
                state -= 1;
                continue;
            }
            let mut mean = self.mean_after(state, values);
            if let Some(to) = self.extra_throws.targets[state] {
                add(&mut mean, self.extra_throws.chance, values[to as usize]);
            }
            values[state] = mean.map(|mean| reward(state) + mean);
        }
    }

    /// With the usual die, a state and the one below it mostly share five outcomes, which a sweep can
    /// sum once for both. If they do, this gives the seven states that the two lead to.
    #[inline(always)]
    fn landings_of_two(&self, state: usize) -> Option<[u32; 7]> {
        if !self.is_one_fair_die || self.extra_throws.chance > 0.0 {
            return None;
        }
        let rows: &[[u32; 6]] = self.next.as_chunks().0;
        let [first, below @ ..] = rows[state - 1 - FIRST];
        let [shared @ .., last] = rows[state - FIRST];
        let [a, b, c, d, e] = shared;
        // The two would read different values of `state` itself.
        let is_shared = below == shared && shared.iter().all(|&to| to as usize != state);
        is_shared.then_some([first, a, b, c, d, e, last])
    }

    /// Given the chance of being in each state `before` the turn, fills in the chance `after` it.
    ///
    /// `before` becomes the mean number of plays from each state during the turn, extra throws
    /// included. Returns the chance that the turn wins.
    pub(super) fn forwards<const LANES: usize>(
        &self,
        before: &mut [[f64; LANES]],
        after: &mut [[f64; LANES]],
    ) -> [f64; LANES] {
        self.extra_throws.forwards(before);
        after.fill([0.0; LANES]);
        // With the usual six outcomes known to the compiler, it unrolls the loop over them. "Two
        // players who capture" in `benches/matches.rs` shows the gain.
        match <[f64; 6]>::try_from(self.chances.as_slice()) {
            Ok(six) => self.scatter(&six, before, after),
            Err(_) => self.scatter(&self.chances, before, after),
        }
        after[NOWHERE] = [0.0; LANES];
        std::mem::replace(&mut after[WON], [0.0; LANES])
    }

    #[inline(always)]
    fn scatter<const LANES: usize>(
        &self,
        chances: &[f64],
        plays: &[[f64; LANES]],
        after: &mut [[f64; LANES]],
    ) {
        for (&plays, next) in plays[FIRST..].iter().zip(self.next.chunks_exact(chances.len())) {
            if plays.iter().all(|&plays| plays < FLUSH_BELOW) {
                continue;
            }
            let plays = if LANES > 1 { flushed(plays) } else { plays };
            for (&to, &chance) in next.iter().zip(chances) {
                add(&mut after[to as usize], chance, plays);
            }
        }
    }

    /// Given the chance of some event from each state `after` the turn, fills in its chance from each
    /// state `before` it. No turn is played from [`WON`] or [`NOWHERE`], so they get 0.
    pub(super) fn backwards<const LANES: usize>(
        &self,
        after: &[[f64; LANES]],
        before: &mut [[f64; LANES]],
    ) {
        before[..FIRST].fill([0.0; LANES]);
        for (state, slot) in before.iter_mut().enumerate().skip(FIRST) {
            *slot = flushed(self.mean_after(state, after));
        }
        self.extra_throws.backwards(before);
    }
}

impl ExtraThrows {
    /// `targets` has an entry for every state, from [`WON`]. It orders them by Kahn's topological
    /// sort, and the states that this leaves over are the cycles.
    fn new(chance: f64, targets: Vec<Option<u32>>) -> Self {
        if chance == 0.0 {
            return Self { chance, targets, branches: Vec::new(), cycles: Vec::new() };
        }
        let mut incoming = vec![0u32; targets.len()];
        for &to in targets.iter().flatten() {
            incoming[to as usize] += 1;
        }

        let mut branches = Vec::new();
        let mut leaves: Vec<_> = (0..targets.len()).filter(|&state| incoming[state] == 0).collect();
        while let Some(from) = leaves.pop() {
            let Some(to) = targets[from].map(|to| to as usize) else { continue };
            branches.push((from, to));
            incoming[to] -= 1;
            if incoming[to] == 0 {
                leaves.push(to);
            }
        }

        let mut cycles = Vec::new();
        for first in 0..targets.len() {
            let mut cycle = Vec::new();
            let mut state = first;
            while incoming[state] > 0 {
                incoming[state] = 0;
                cycle.push(state);
                state = targets[state].expect("a state on a cycle leads on") as usize;
            }
            if !cycle.is_empty() {
                cycles.push(cycle);
            }
        }
        Self { chance, targets, branches, cycles }
    }

    /// Adds to each state's plays those that extra throws bring it.
    fn forwards<const LANES: usize>(&self, plays: &mut [[f64; LANES]]) {
        for &(from, to) in &self.branches {
            self.carry(plays, from, to);
        }
        for cycle in &self.cycles {
            self.close(plays, cycle, cycle[1..].iter());
            for pair in cycle.windows(2) {
                self.carry(plays, pair[0], pair[1]);
            }
        }
    }

    /// Adds to each state's chance that by way of its extra throw. It is `forwards` in reverse.
    fn backwards<const LANES: usize>(&self, chances: &mut [[f64; LANES]]) {
        for cycle in &self.cycles {
            self.close(chances, cycle, cycle[1..].iter().rev());
            let mut later = cycle[0];
            for &state in cycle[1..].iter().rev() {
                self.carry(chances, later, state);
                later = state;
            }
        }
        for &(from, to) in self.branches.iter().rev() {
            self.carry(chances, to, from);
        }
    }

    #[inline]
    fn carry<const LANES: usize>(&self, values: &mut [[f64; LANES]], from: usize, to: usize) {
        let more = values[from];
        add(&mut values[to], self.chance, more);
    }

    /// Gives the first state of a cycle its final value: what is carried to it through the `others`
    /// once round, and then any number of times more, which is a geometric series.
    fn close<'a, const LANES: usize>(
        &self,
        values: &mut [[f64; LANES]],
        cycle: &'a [usize],
        others: impl Iterator<Item = &'a usize>,
    ) {
        let mut once_round = [0.0; LANES];
        for &state in others.chain(&cycle[..1]) {
            once_round = from_fn(|lane| values[state][lane] + self.chance * once_round[lane]);
        }
        // 1 - chance ^ length, in a form that keeps its digits when the chance is near 1.
        let leaving = -(cycle.len() as f64 * self.chance.ln()).exp_m1();
        values[cycle[0]] = once_round.map(|value| value / leaving);
    }
}
