//! A board's jumps, sorted and quick to look up.

use std::collections::HashMap;

use super::bits::Bits;
use super::{BoardError, Jump};

/// Distinct jumps, by ascending source.
#[derive(Clone, Debug)]
pub(super) struct Jumps {
    list: Vec<Jump>,
    /// Kept only on a board with about a jump or more for each 64 squares. Otherwise a look-up is a binary search.
    index: Option<Index>,
}

/// Finds a square's place in the sorted list by counting the sources below it.
#[derive(Clone, Debug)]
pub(super) struct Index {
    pub sources: Bits,
    /// For each word of `sources`, the sources in all the words before it.
    before: Vec<u32>,
}

impl Index {
    pub(super) fn new(squares: u32, jumps: &[Jump]) -> Self {
        let mut sources = Bits::new(squares);
        for jump in jumps {
            sources.insert(jump.source);
        }
        let mut count = 0;
        let running_count = |word: &u64| {
            let before = count;
            count += word.count_ones();
            before
        };
        Self { before: sources.words().iter().map(running_count).collect(), sources }
    }

    /// How many sources are below `square`.
    pub(super) fn rank(&self, square: u32) -> usize {
        let word = square as usize / 64;
        let lower = self.sources.words()[word] & ((1 << (square % 64)) - 1);
        (self.before[word] + lower.count_ones()) as usize
    }
}

impl Jumps {
    /// Sorts jumps that lie on the board, and drops repeats and jumps from a square to itself.
    /// One source with two targets is an error.
    pub(super) fn new(squares: u32, jumps: &[Jump]) -> Result<Self, BoardError> {
        // An index has a word for each 64 squares, and pays if that is about one for each jump or
        // fewer. Under two words, making it takes longer than a whole search.
        let dense = (2..=jumps.len() + 8).contains(&(squares as usize / 64));
        let sorted =
            if dense { Self::by_counting(squares, jumps) } else { Self::by_sorting(jumps) };
        // Fewer than were given means repeats, which are rare enough to check in a second pass.
        if sorted.list.len() < jumps.len() {
            check_repeats(jumps)?;
        }
        let real = |jump: &Jump| jump.source != jump.target;
        if sorted.list.iter().all(real) {
            return Ok(sorted);
        }
        Self::new(squares, &sorted.list.into_iter().filter(real).collect::<Vec<_>>())
    }

    /// The index gives each jump's place, so a dense board needs no comparison sort.
    fn by_counting(squares: u32, jumps: &[Jump]) -> Self {
        let index = Index::new(squares, jumps);
        let mut list = vec![Jump::default(); index.rank(squares)];
        for &jump in jumps {
            list[index.rank(jump.source)] = jump;
        }
        Self { list, index: Some(index) }
    }

    fn by_sorting(jumps: &[Jump]) -> Self {
        let mut list = jumps.to_vec();
        list.sort_unstable_by_key(|jump| jump.source);
        list.dedup_by_key(|jump| jump.source);
        Self { list, index: None }
    }

    pub(super) fn list(&self) -> &[Jump] {
        &self.list
    }

    pub(super) fn index(&self) -> Option<&Index> {
        self.index.as_ref()
    }

    /// The place in the list of the jump from `square`.
    fn position(&self, square: u32) -> Option<usize> {
        if square > self.list.last()?.source {
            return None;
        }
        match &self.index {
            Some(index) if index.sources.contains(square) => Some(index.rank(square)),
            Some(_) => None,
            None => self.list.binary_search_by_key(&square, |jump| jump.source).ok(),
        }
    }

    pub(super) fn target_from(&self, square: u32) -> Option<u32> {
        Some(self.list[self.position(square)?].target)
    }

    /// The same jumps, each leading to the end of its chain, or else the squares of a cycle.
    pub(super) fn chained(&self) -> Result<Self, Vec<u32>> {
        #[derive(Clone, Copy, PartialEq)]
        enum Mark {
            New,
            OnPath,
            Done,
        }
        let mut chained = self.clone();
        let mut marks = vec![Mark::New; self.list.len()];
        let mut path: Vec<usize> = Vec::new();
        for first in 0..self.list.len() {
            // Follow the chain to a square with no jump, or to a jump whose end is known.
            let mut next = Some(first);
            let mut end = 0;
            while let Some(at) = next {
                end = chained.list[at].target;
                match marks[at] {
                    Mark::Done => break,
                    Mark::OnPath => {
                        let cycle = path.iter().skip_while(|&&step| step != at);
                        return Err(cycle.map(|&step| self.list[step].source).collect());
                    }
                    Mark::New => {
                        marks[at] = Mark::OnPath;
                        path.push(at);
                        next = self.position(end);
                    }
                }
            }
            for at in path.drain(..) {
                chained.list[at].target = end;
                marks[at] = Mark::Done;
            }
        }
        Ok(chained)
    }
}

/// Finds the first jump that gives an earlier one's source another target.
fn check_repeats(jumps: &[Jump]) -> Result<(), BoardError> {
    let mut firsts = HashMap::new();
    for (index, jump) in jumps.iter().enumerate() {
        let first = *firsts.entry(jump.source).or_insert(index);
        if jumps[first].target != jump.target {
            return Err(BoardError::Conflict(first, index));
        }
    }
    Ok(())
}
