//! Floors that cannot be tested come in stretches, as when a build was broken for a week. So the
//! neighbours of skipped floors are likely to be skipped too.
//!
//! A plan steps away from a stretch by doubling distances until it finds floors that work, bisects
//! for the stretch's two edges, and then samples its inside.

use crate::solver::eggs::Bracket;

/// Skipped floors that are close enough together to be taken for one stretch.
#[derive(Clone, Copy)]
pub(super) struct Stretch {
    pub first: u64,
    pub last: u64,
    skips: u64,
}

impl Stretch {
    /// How far beyond its ends it may go on: its own width, but at most double for each skip.
    fn reach(self) -> u64 {
        (self.last - self.first + 1).min(1 << (self.skips - 1).min(60))
    }

    fn is_near(self, floor: u64) -> bool {
        (self.first.saturating_sub(self.reach())..=self.last + self.reach()).contains(&floor)
    }
}

/// The stretches in a bracket. One skip alone says nothing of its neighbours, so each has at least two.
pub(super) fn stretches(bracket: &Bracket) -> Vec<Stretch> {
    let mut stretches: Vec<Stretch> = Vec::new();
    for &(first, last) in bracket.untestable() {
        let mut stretch = Stretch { first, last, skips: last - first + 1 };
        while let Some(before) = stretches
            .pop_if(|before| stretch.first - before.last <= before.reach() + stretch.reach())
        {
            stretch = Stretch { first: before.first, last, skips: before.skips + stretch.skips };
        }
        stretches.push(stretch);
    }
    stretches.retain(|stretch| stretch.skips > 1);
    stretches
}

/// Moves a floor that is near a stretch to just beyond the stretch's reach, or halfway to the end of
/// the bracket if that is nearer. `downwards` prefers the lower side, which risks no egg.
pub(super) fn step_away(bracket: &Bracket, floor: u64, downwards: bool) -> u64 {
    let Some(stretch) = stretches(bracket).into_iter().find(|stretch| stretch.is_near(floor))
    else {
        return floor;
    };
    let room_below = stretch.first - 1 - bracket.low;
    let room_above = bracket.high - stretch.last;
    let distance = |room: u64| room.div_ceil(2).min(stretch.reach() + 1);
    let mut sides = Vec::new();
    if room_below > 0 {
        sides.push(stretch.first - distance(room_below));
    }
    if room_above > 0 && (!downwards || sides.is_empty()) {
        sides.push(stretch.last + distance(room_above));
    }
    let testable = sides.into_iter().filter_map(|side| bracket.near(side));
    testable.min_by_key(|side| side.abs_diff(floor)).unwrap_or(floor)
}

/// Whether the first and the last floor of the bracket were both skipped.
pub(super) fn has_skipped_edges(bracket: &Bracket) -> bool {
    bracket.low < bracket.high
        && bracket.run_at(bracket.low + 1).is_some()
        && bracket.run_at(bracket.high).is_some()
}

/// Whether any floor of the bracket is still worth trying.
pub(super) fn can_test(bracket: &Bracket, max_skips: u64) -> bool {
    let has_had_enough = bracket.skipped() >= max_skips;
    bracket.testable() > 0 && !(has_had_enough && has_skipped_edges(bracket))
}

/// The middle of the widest run of untried floors between two skips.
pub(super) fn widest_hole(bracket: &Bracket) -> Option<u64> {
    let holes = bracket.untestable().windows(2).map(|pair| (pair[0].1, pair[1].0));
    let (before, after) = holes.max_by_key(|(before, after)| after - before)?;
    Some(before.midpoint(after))
}
