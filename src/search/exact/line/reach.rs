//! Rounds of several drops.
//!
//! In a round of k drops, the highest few break: anything from none to all k. Each sequence of such
//! counts over r rounds points to one value of the critical floor. So r rounds tell apart as many
//! values as there are sequences whose counts add up to at most the eggs.
//!
//! The number of sequences that add up to j is the coefficient of x^j in (1 + x + ... + x^k)^r.
//! Repeated squaring finds that power, even for billions of rounds.

use std::cmp::Ordering;

/// What so many rounds can tell apart.
pub(super) struct Reach {
    pub rounds: u64,
    /// Entry `j` is the number of ways in which they break exactly `j` eggs, or `u64::MAX` if more.
    ways: Vec<u64>,
}

impl Reach {
    /// The most rounds that tell apart fewer than `values`, which must be at least 2.
    pub(super) fn just_short_of(values: u64, eggs: u32, parallel: u32) -> Self {
        // More eggs than an uncapped search can break make no difference.
        let eggs = eggs.min(parallel * ((values - 1).ilog(u64::from(parallel) + 1) + 2)) as usize;
        let rounds = |rounds, most_breaks| Self {
            rounds,
            ways: (0..=eggs).map(|j| u64::from(j <= most_breaks)).collect(),
        };
        let mut powers = vec![rounds(1, parallel as usize)];
        while let Some(power) = powers.last().filter(|power| power.values(0) < values) {
            powers.push(power.and(power));
        }
        powers.iter().rev().fold(rounds(0, 0), |short, power| {
            Some(short.and(power)).filter(|more| more.values(0) < values).unwrap_or(short)
        })
    }

    /// One round more.
    pub(super) fn and_one(&self, parallel: u32) -> Self {
        let ways = (0..self.ways.len()).map(|j| u64::from(j <= parallel as usize)).collect();
        self.and(&Self { rounds: 1, ways })
    }

    /// These rounds and then the other's: the product of the two polynomials.
    fn and(&self, other: &Self) -> Self {
        let ways = |breaks: usize| {
            let pairs = self.ways.iter().zip(other.ways[..=breaks].iter().rev());
            pairs.fold(0u64, |sum, (ours, theirs)| sum.saturating_add(ours.saturating_mul(*theirs)))
        };
        Self {
            rounds: self.rounds.saturating_add(other.rounds),
            ways: (0..self.ways.len()).map(ways).collect(),
        }
    }

    /// The values that they tell apart, after so many eggs have broken.
    fn values(&self, broken: usize) -> u64 {
        self.ways[..self.ways.len() - broken].iter().fold(0, |sum, &ways| sum.saturating_add(ways))
    }

    /// The highest that `drops` in a round can be, if these rounds must finish after any break.
    pub(super) fn highest_drops(&self, drops: usize) -> Vec<u64> {
        let mut floor = 0u64;
        let climb = |broken| {
            floor = floor.saturating_add(self.values(broken));
            floor
        };
        (1..=drops).rev().map(climb).collect()
    }

    /// `drops` that split `values` so that these rounds can finish. `lean` says how the cost of a break
    /// compares with that of a survival. It moves the drops down or up, as far as the rounds allow.
    pub(super) fn split(&self, values: u64, drops: usize, lean: Ordering) -> Vec<u64> {
        // The drops make `drops + 1` pieces, and the lowest breaks them all. Each piece gets one value.
        // The rest are shared out by how many more each piece has room for.
        let room = |broken| u128::from(self.values(broken) - 1);
        let mut rest = u128::from(values) - drops as u128 - 1;
        let mut all_room: u128 = (0..=drops).map(room).sum();
        let mut floor = 0;
        let climb = |broken| {
            let share = match lean {
                Ordering::Greater => rest.saturating_sub(all_room - room(broken)),
                Ordering::Equal => rest * room(broken) / all_room.max(1),
                Ordering::Less => rest.min(room(broken)),
            };
            rest -= share;
            all_room -= room(broken);
            floor += 1 + share as u64;
            floor
        };
        (1..=drops).rev().map(climb).collect()
    }
}
