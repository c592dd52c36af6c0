//! More drops, while others are running.
//!
//! The drops in flight cut the bracket into pieces, and the search will go on in one of them. Each new
//! drop splits the piece that would take longest. If the critical floor is in a lower piece, the new
//! drop breaks an egg for nothing, so it is made only if the lower pieces can spare one.

use std::cmp::Reverse;
use std::num::NonZeroU32;

use super::Situation;
use super::round::Round;
use crate::solver::eggs::{Bracket, Cuts, min_drops};

/// The floors between two drops in flight.
struct Piece {
    bracket: Bracket,
    cuts: u64,
    /// The eggs that are left if the critical floor is here, once all drops above it have broken.
    eggs: u32,
    /// Whether it has no known top.
    is_open: bool,
}

impl Piece {
    /// The drops that would finish the search here, with `fewer` eggs fewer.
    fn drops(&self, fewer: u32) -> u64 {
        match NonZeroU32::new(self.eggs.saturating_sub(fewer)) {
            _ if self.cuts == 0 => 0,
            Some(eggs) => min_drops(eggs, self.cuts).drops,
            None => u64::MAX,
        }
    }
}

/// `chosen`, and as many more new drops as there are places and use for.
pub(super) fn refill(
    situation: &Situation<'_>,
    bracket: &Bracket,
    eggs: NonZeroU32,
    mut chosen: Vec<u64>,
) -> Vec<u64> {
    while chosen.len() < situation.places as usize {
        let in_flight: Vec<u64> = [situation.evidence.running_floors(), chosen.clone()].concat();
        match one_more(situation, &pieces(situation, bracket, eggs, in_flight)) {
            Some(floor) => chosen.push(floor),
            None => break,
        }
    }
    chosen.sort_unstable();
    chosen
}

/// The running drops in the bracket that would leave too few eggs if all broke. The lowest are kept.
pub(super) fn unaffordable(situation: &Situation<'_>, bracket: &Bracket) -> Vec<u64> {
    let mut running = situation.evidence.running_floors();
    running.retain(|&floor| bracket.contains(floor));
    running.sort_unstable();
    let Some((&lowest, eggs)) = running.first().zip(situation.eggs_left) else { return Vec::new() };
    let below = bracket.narrowed(bracket.low, lowest - 1);
    let needs_an_egg = Cuts::new(&below, situation.tolerance, &situation.landmarks).len() > 0;
    let affordable = eggs.saturating_sub(needs_an_egg.into()) as usize;
    running.split_off(affordable.min(running.len()))
}

/// The pieces, from the lowest up.
fn pieces(
    situation: &Situation<'_>,
    bracket: &Bracket,
    eggs: NonZeroU32,
    mut in_flight: Vec<u64>,
) -> Vec<Piece> {
    in_flight.sort_unstable();
    let mut walls = vec![bracket.low];
    walls.extend(in_flight.iter().filter(|&&floor| bracket.contains(floor)));
    walls.push(bracket.high + 1);
    walls.dedup();
    let piece = |pair: &[u64]| {
        let bracket = bracket.narrowed(pair[0], pair[1] - 1);
        let breaking = in_flight.iter().filter(|&&floor| floor >= pair[1]).count() as u32;
        Piece {
            cuts: Cuts::new(&bracket, situation.tolerance, &situation.landmarks).len(),
            eggs: eggs.get().saturating_sub(breaking),
            is_open: situation.is_open(&bracket),
            bracket,
        }
    };
    walls.windows(2).map(piece).collect()
}

fn one_more(situation: &Situation<'_>, pieces: &[Piece]) -> Option<u64> {
    let closed = pieces.iter().filter(|piece| !piece.is_open);
    let worst = closed.map(|piece| piece.drops(0)).max().unwrap_or(0).min(u64::MAX - 2);
    let mut order: Vec<usize> = (0..pieces.len()).filter(|&index| pieces[index].cuts > 0).collect();
    order.sort_by_cached_key(|&index| Reverse((pieces[index].drops(0), pieces[index].cuts)));
    order.into_iter().find_map(|index| {
        let piece = &pieces[index];
        // A climb with no top is worth one more drop in the pieces below it.
        let allowed = worst + u64::from(piece.is_open);
        if pieces[..index].iter().any(|lower| lower.drops(1) > allowed) {
            return None;
        }
        let round = Round::single(situation, piece.bracket.clone(), NonZeroU32::new(piece.eggs)?);
        let floor = round.made_safe(round.floors())[0];
        let is_first = pieces.len() == 1;
        Some(floor).filter(|&floor| is_first || situation.ceiling.is_none_or(|most| floor <= most))
    })
}
