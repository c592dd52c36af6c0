//! Numbers that were rounded, as a clock's ticks are. Their ties look like a number that repeats.

use std::collections::HashMap;

/// Rounding is taken to be at most this share of a number. More is right more often on coarse numbers,
/// and takes more probes. `benches/numbers.rs` shows both.
const COARSEST: f64 = 0.15;

/// The step that the numbers were rounded to, as a share of a `typical` one. `places` says where each was
/// measured. Until they are seen to scatter, only their last decimal counts, and at most as `least`:
/// 100 and 110 may well be exact.
pub(super) fn coarseness(places: &[u64], numbers: &[f64], typical: f64, least: f64) -> f64 {
    let mut first_at = HashMap::new();
    let mut pairs = places.iter().zip(numbers);
    let differs_at_a_place = pairs.any(|(place, it)| *first_at.entry(place).or_insert(it) != it);
    if differs_at_a_place || distinct(numbers).len() > 2 {
        (common_step(numbers) / typical).min(COARSEST)
    } else {
        (last_decimal(numbers) / typical).min(least)
    }
}

/// Whether the numbers have just two values, one step apart. Scatter could then have tipped any of them
/// over, so the two sides of a shift must be measured twice.
pub(crate) fn may_be_ticks(numbers: &[f64]) -> bool {
    matches!(distinct(numbers)[..], [low, high] if high - low < 1.5 * common_step(numbers))
}

fn distinct(numbers: &[f64]) -> Vec<f64> {
    let mut sorted = numbers.to_vec();
    sorted.sort_unstable_by(f64::total_cmp);
    sorted.dedup();
    sorted
}

/// The place of the last decimal that any of the numbers uses, such as 0.01, or 0 if there are many.
fn last_decimal(numbers: &[f64]) -> f64 {
    let is_whole = |number: f64| (number - number.round()).abs() <= 1e-12 * number.abs();
    let mut places = (0..10).map(|decimals| 10f64.powi(-decimals));
    places.find(|place| numbers.iter().all(|number| is_whole(number / place))).unwrap_or(0.0)
}

/// The greatest step of which all the numbers are multiples, by Euclid's algorithm, or 0.
fn common_step(numbers: &[f64]) -> f64 {
    let place = last_decimal(numbers);
    if place == 0.0 {
        return 0.0;
    }
    let mut divisor = 0.0;
    for number in numbers {
        let mut rest = (number / place).abs().round();
        while rest >= 1.0 {
            (divisor, rest) = (rest, divisor % rest);
        }
    }
    divisor * place
}
