//! A set of squares, a bit each, in which a whole throw can be read at once.

/// A set of squares from 0 to a last one.
#[derive(Clone, Debug)]
pub(super) struct Bits(Vec<u64>);

impl Bits {
    /// The empty set, with room to read a window from any square up to `last`.
    pub(super) fn new(last: u32) -> Self {
        Self(vec![0; last as usize / 64 + 3])
    }

    pub(super) fn words(&self) -> &[u64] {
        &self.0
    }

    /// Empties word `index`, and returns what it held.
    pub(super) fn take_word(&mut self, index: usize) -> u64 {
        std::mem::take(&mut self.0[index])
    }

    pub(super) fn contains(&self, square: u32) -> bool {
        self.0[square as usize / 64] >> (square % 64) & 1 == 1
    }

    /// Adds a square, and says whether it is new.
    pub(super) fn insert(&mut self, square: u32) -> bool {
        let word = &mut self.0[square as usize / 64];
        let bit = 1 << (square % 64);
        let new = *word & bit == 0;
        *word |= bit;
        new
    }

    /// Bit `i` says whether `first + i` is in the set.
    pub(super) fn window(&self, first: u32) -> u64 {
        let index = first as usize / 64;
        let pair = &self.0[index..index + 2];
        ((u128::from(pair[1]) << 64 | u128::from(pair[0])) >> (first % 64)) as u64
    }

    /// Adds `first + i` for each bit `i` of `window`, and returns the bits that are new.
    pub(super) fn insert_window(&mut self, first: u32, window: u64) -> u64 {
        let new = window & !self.window(first);
        let index = first as usize / 64;
        let spread = u128::from(window) << (first % 64);
        let pair = &mut self.0[index..index + 2];
        pair[0] |= spread as u64;
        pair[1] |= (spread >> 64) as u64;
        new
    }
}

/// The positions of a word's set bits, lowest first.
pub(super) fn ones(mut word: u64) -> impl Iterator<Item = u32> {
    std::iter::from_fn(move || {
        if word == 0 {
            return None;
        }
        let position = word.trailing_zeros();
        word &= word - 1;
        Some(position)
    })
}

/// The same for two words.
pub(super) fn wide_ones(mut bits: u128) -> impl Iterator<Item = u32> {
    std::iter::from_fn(move || {
        if bits == 0 {
            return None;
        }
        let position = bits.trailing_zeros();
        bits &= bits - 1;
        Some(position)
    })
}
