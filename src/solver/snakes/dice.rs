//! What a throw can show, and how likely each total is.

use std::ops::{Add, Mul};

use num_integer::Integer;

use super::bits::wide_ones;

/// Why dice are not valid.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum DiceError {
    /// There are no dice, or they have no faces.
    #[error("a throw needs at least one die with at least one face")]
    Empty,
    /// The face at this index shows 0.
    #[error("face {0} shows 0")]
    BlankFace(usize),
    /// The largest throw, given here, is past [`Dice::MAX_THROW`].
    #[error("the largest throw is {0}, but the limit is {max}", max = Dice::MAX_THROW)]
    TooLarge(u64),
}

/// Like dice, thrown together and summed. The default is one six-sided die.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Dice {
    count: u32,
    faces: Faces,
    /// Bit `t` is set if a throw can total `t`.
    totals: u128,
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Faces {
    UpTo(u32),
    Listed(Vec<u32>),
}

impl Default for Dice {
    fn default() -> Self {
        Self { count: 1, faces: Faces::UpTo(6), totals: 0b111_1110 }
    }
}

/// In words, as in "2 dice of 1 to 4".
impl std::fmt::Display for Dice {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.count {
            1 => f.write_str("a die")?,
            count => write!(f, "{count} dice")?,
        }
        match &self.faces {
            Faces::UpTo(6) => Ok(()),
            Faces::UpTo(sides) => write!(f, " of 1 to {sides}"),
            Faces::Listed(faces) => write!(f, " showing {}", crate::words::listed(faces)),
        }
    }
}

impl Dice {
    /// The largest total that dice may show.
    pub const MAX_THROW: u32 = 120;

    /// `count` dice that each show 1 to `sides`.
    pub fn new(count: u32, sides: u32) -> Result<Self, DiceError> {
        check_size(count, sides)?;
        // The bits from `count` to `count * sides`.
        let totals = (2 << (count * sides)) - (1 << count);
        Ok(Self { count, faces: Faces::UpTo(sides), totals })
    }

    /// `count` dice that each show one of `faces`. A repeated face is likelier.
    pub fn with_faces(count: u32, faces: Vec<u32>) -> Result<Self, DiceError> {
        if let Some(index) = faces.iter().position(|&face| face == 0) {
            return Err(DiceError::BlankFace(index));
        }
        check_size(count, faces.iter().copied().max().unwrap_or(0))?;
        let shown = faces.iter().fold(0, |shown, face| shown | 1 << face);
        let add_die =
            |totals: u128, _| wide_ones(shown).fold(0, |sums, face| sums | totals << face);
        Ok(Self { count, totals: (0..count).fold(1, add_die), faces: Faces::Listed(faces) })
    }

    /// The totals that a throw can show, ascending.
    pub fn totals(&self) -> impl Iterator<Item = u32> + use<> {
        wide_ones(self.totals)
    }

    /// The largest total.
    pub fn largest(&self) -> u32 {
        self.totals.ilog2()
    }

    /// Whether a throw can show every total from 1 to the largest, as one ordinary die does.
    pub(crate) fn is_plain(&self) -> bool {
        // Bits 1 to n add up to 2^(n + 1) - 2.
        (self.totals + 2).is_power_of_two()
    }

    /// The totals as a set of bits.
    pub(super) fn mask(&self) -> u128 {
        self.totals
    }

    /// The chance of each of [`totals`](Self::totals).
    pub(super) fn chances(&self) -> Vec<f64> {
        let weights = self.face_weights();
        let all: u32 = weights.iter().sum();
        let die: Vec<_> =
            weights.iter().map(|&weight| f64::from(weight) / f64::from(all)).collect();
        self.convolve(&die, 1.0)
    }

    /// In how many equally likely ways each of [`totals`](Self::totals) comes up, or `None` if
    /// there are more than `most` ways in all.
    pub(super) fn ways(&self, most: u128) -> Option<Vec<u128>> {
        let weights = self.face_weights();
        let common = weights.iter().fold(0, |common, weight| weight.gcd(&common));
        let weights: Vec<u128> = weights.iter().map(|weight| (weight / common).into()).collect();
        let all = weights.iter().sum::<u128>().checked_pow(self.count)?;
        if all > most {
            return None;
        }
        Some(self.convolve(&weights, 1))
    }

    /// Entry `v` is how many faces of one die show `v`.
    fn face_weights(&self) -> Vec<u32> {
        let mut weights = vec![0; (self.largest() / self.count) as usize + 1];
        match &self.faces {
            Faces::UpTo(_) => weights[1..].fill(1),
            Faces::Listed(faces) => faces.iter().for_each(|&face| weights[face as usize] += 1),
        }
        weights
    }

    /// The weight of each total, from the weight of each value of one die.
    fn convolve<T: Copy + Default + Add<Output = T> + Mul<Output = T>>(
        &self,
        die: &[T],
        one: T,
    ) -> Vec<T> {
        let mut sums = vec![one];
        for _ in 0..self.count {
            let mut next = vec![T::default(); sums.len() + die.len() - 1];
            for (total, &sum) in sums.iter().enumerate() {
                for (slot, &weight) in next[total..].iter_mut().zip(die) {
                    *slot = *slot + sum * weight;
                }
            }
            sums = next;
        }
        self.totals().map(|total| sums[total as usize]).collect()
    }
}

fn check_size(count: u32, largest_face: u32) -> Result<(), DiceError> {
    match u64::from(count) * u64::from(largest_face) {
        0 => Err(DiceError::Empty),
        largest if largest > Dice::MAX_THROW.into() => Err(DiceError::TooLarge(largest)),
        _ => Ok(()),
    }
}
