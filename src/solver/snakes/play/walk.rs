//! Carries the chance of each state forwards, a turn at a time, for several starts at once.
//!
//! Nothing is subtracted, so small chances keep their digits.

use std::array::from_fn;

use super::chain::{Chain, FIRST, PAUSED, WON};

/// Smaller chances become 0, since subnormal numbers are very slow on some processors.
const FLUSH_BELOW: f64 = 1e-250;
/// Near that, a chance's growth says more about the flushing than about the game.
const FAINT: f64 = 1e-200;

pub(super) struct Walk<'a, const LANES: usize> {
    chain: &'a Chain,
    mass: Vec<[f64; LANES]>,
    /// The mean plays from each state in the last turn.
    pub plays: Vec<[f64; LANES]>,
    /// `mass` when it was last marked.
    marked: Vec<[f64; LANES]>,
    /// The extra throws that are on no cycle, each before those from where it leads.
    extras: Vec<(usize, usize)>,
    cycles: Vec<Vec<usize>>,
}

fn add<const LANES: usize>(sum: &mut [f64; LANES], factor: f64, more: [f64; LANES]) {
    *sum = from_fn(|lane| sum[lane] + factor * more[lane]);
}

impl<'a, const LANES: usize> Walk<'a, LANES> {
    pub(super) fn new(chain: &'a Chain, starts: &[usize]) -> Self {
        let mut mass = vec![[0.0; LANES]; chain.len()];
        for (lane, &start) in starts.iter().enumerate() {
            mass[start][lane] = 1.0;
        }
        let (extras, cycles) = order_extra_throws(chain);
        Self { chain, plays: mass.clone(), marked: mass.clone(), mass, extras, cycles }
    }

    /// Plays one turn, and gives the chance that it wins.
    pub(super) fn turn(&mut self) -> [f64; LANES] {
        std::mem::swap(&mut self.plays, &mut self.mass);
        self.add_extra_throws();
        self.mass.fill([0.0; LANES]);
        for (state, plays) in self.plays.iter().enumerate().skip(FIRST) {
            if plays.iter().any(|&plays| plays >= FLUSH_BELOW) {
                let plays = if LANES > 1 {
                    plays.map(|plays| if plays < FLUSH_BELOW { 0.0 } else { plays })
                } else {
                    *plays
                };
                for (&to, &chance) in self.chain.next(state).iter().zip(&self.chain.chances) {
                    add(&mut self.mass[to as usize], chance, plays);
                }
            }
        }
        self.mass[PAUSED] = [0.0; LANES];
        std::mem::replace(&mut self.mass[WON], [0.0; LANES])
    }

    fn add_extra_throws(&mut self) {
        let (chance, plays) = (self.chain.again_chance, &mut self.plays);
        for &(from, to) in &self.extras {
            let more = plays[from];
            add(&mut plays[to], chance, more);
        }
        for cycle in &self.cycles {
            // What reaches the first state once round, and then any number of times: a geometric series.
            let mut arriving = [0.0; LANES];
            for &state in cycle[1..].iter().chain(&cycle[..1]) {
                arriving = from_fn(|lane| plays[state][lane] + chance * arriving[lane]);
            }
            let leaving = -(cycle.len() as f64 * chance.ln()).exp_m1();
            plays[cycle[0]] = arriving.map(|mass| mass / leaving);
            for pair in cycle.windows(2) {
                let more = plays[pair[0]];
                add(&mut plays[pair[1]], chance, more);
            }
        }
    }

    /// The chances of being in a state that can still win, and in one that cannot.
    pub(super) fn totals(&self) -> [[f64; LANES]; 2] {
        let (mut live, mut trapped) = ([0.0; LANES], [0.0; LANES]);
        for (&mass, &can_win) in self.mass.iter().zip(&self.chain.can_win) {
            if can_win { add(&mut live, 1.0, mass) } else { add(&mut trapped, 1.0, mass) }
        }
        [live, trapped]
    }

    pub(super) fn mark(&mut self) {
        self.marked.copy_from_slice(&self.mass);
    }

    /// The least and the greatest factor by which a live state's chance has grown since the mark.
    /// All later growth over as many turns lies between the two. The least leaves out states with
    /// under `negligible`, such as those near home once every piece has left.
    pub(super) fn growth(&self, lane: usize, negligible: f64) -> (f64, f64) {
        let (mut least, mut greatest) = (f64::INFINITY, 0.0f64);
        for ((now, before), _) in self
            .mass
            .iter()
            .zip(&self.marked)
            .zip(&self.chain.can_win)
            .filter(|(_, can_win)| **can_win)
        {
            let (now, before) = (now[lane], before[lane]);
            if now > FAINT {
                greatest = greatest.max(now / before);
            }
            if before > negligible {
                least = least.min(now / before);
            }
        }
        (least.min(greatest), greatest)
    }
}

/// Each state has at most one extra throw, so they form trees that hang off cycles. Gives the trees'
/// edges from their leaves inwards, and each cycle in the order thrown.
fn order_extra_throws(chain: &Chain) -> (Vec<(usize, usize)>, Vec<Vec<usize>>) {
    let onward = |state: usize| chain.extra_throws[state].map(|to| to as usize);
    let mut incoming = vec![0; chain.len()];
    (0..chain.len()).filter_map(onward).for_each(|to| incoming[to] += 1);
    let mut leaves: Vec<_> = (0..chain.len()).filter(|&state| incoming[state] == 0).collect();
    let (mut edges, mut cycles) = (Vec::new(), Vec::new());
    while let Some(from) = leaves.pop() {
        if let Some(to) = onward(from) {
            edges.push((from, to));
            incoming[to] -= 1;
            leaves.extend((incoming[to] == 0).then_some(to));
        }
    }
    for first in 0..chain.len() {
        let round = std::iter::successors(Some(first), |&state| onward(state));
        let cycle: Vec<_> =
            round.take_while(|&state| std::mem::take(&mut incoming[state]) > 0).collect();
        cycles.extend((!cycle.is_empty()).then_some(cycle));
    }
    (edges, cycles)
}
