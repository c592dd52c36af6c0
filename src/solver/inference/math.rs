//! Small pieces of probability.

use std::f64::consts::{PI, TAU};

/// The entropy of some chances, in bits.
pub(super) fn bits(chances: &[f64]) -> f64 {
    chances.iter().filter(|&&chance| chance > 0.0).map(|chance| -chance * chance.log2()).sum()
}

/// The entropy of a yes or no that has this chance, in bits.
pub(crate) fn entropy(chance: f64) -> f64 {
    bits(&[chance, 1.0 - chance]).max(0.0)
}

/// The log of the sum of the numbers whose logs these are.
pub(crate) fn log_sum(logs: impl Iterator<Item = f64> + Clone) -> f64 {
    let peak = logs.clone().fold(f64::MIN, f64::max);
    peak + logs.map(|log| (log - peak).exp()).sum::<f64>().ln()
}

/// Turns the logs of weights into shares that add up to 1, and gives the log of the weights' sum.
pub(crate) fn to_shares(logs: &mut [f64]) -> f64 {
    let peak = logs.iter().copied().fold(f64::MIN, f64::max);
    logs.iter_mut().for_each(|log| *log = (*log - peak).exp());
    let total: f64 = logs.iter().sum();
    if total > 0.0 {
        logs.iter_mut().for_each(|weight| *weight /= total);
    }
    peak + total.ln()
}

/// The middle one of some numbers, or the mean of the middle two. It reorders them.
pub(crate) fn median(numbers: &mut [f64]) -> Option<f64> {
    let count = numbers.len();
    if count == 0 {
        return None;
    }
    let (lower, &mut middle, _) = numbers.select_nth_unstable_by(count / 2, f64::total_cmp);
    if count % 2 == 1 {
        return Some(middle);
    }
    Some(middle.midpoint(lower.iter().copied().fold(f64::MIN, f64::max)))
}

/// The chance that a standard normal number is above `z`, to about 1% of itself (Börjesson and
/// Sundberg, 1979).
pub(crate) fn normal_tail(z: f64) -> f64 {
    let size = z.abs().min(1e3);
    let density = (-size * size / 2.0).exp() / TAU.sqrt();
    let tail = density * PI / ((PI - 1.0) * size + (size * size + TAU).sqrt());
    if z < 0.0 { 1.0 - tail } else { tail }
}

/// The same for Student's t, by way of the normal number with about the same tail (Wallace, 1959).
pub(crate) fn t_tail(t: f64, freedom: f64) -> f64 {
    let z = (freedom * (t * t / freedom).ln_1p()).sqrt();
    normal_tail((z * (8.0 * freedom + 1.0) / (8.0 * freedom + 3.0)).copysign(t))
}

/// The log of the gamma function of a positive number, by Stirling's series.
pub(super) fn ln_gamma(mut x: f64) -> f64 {
    // The series is good from 8 up, and Γ(x + 1) = x Γ(x) gets there.
    let mut factors = 1.0;
    while x < 8.0 {
        factors *= x;
        x += 1.0;
    }
    (x - 0.5) * x.ln() - x + TAU.ln() / 2.0 + 1.0 / (12.0 * x) - factors.ln()
}

/// The chance of at most `hits` in so many `tries`, if each hits at `rate`.
pub(crate) fn binomial_tail(hits: f64, tries: f64, rate: f64) -> f64 {
    let log_chance = |hits: f64| {
        let ways = ln_gamma(tries + 1.0) - ln_gamma(hits + 1.0) - ln_gamma(tries - hits + 1.0);
        ways + hits * rate.ln() + (tries - hits) * (-rate).ln_1p()
    };
    (0..=hits as u64).map(|hits| log_chance(hits as f64).exp()).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_approximations_agree_with_the_tables() {
        for (ours, table, slack) in [
            (normal_tail(0.0), 0.5, 1e-12),
            (normal_tail(1.96), 0.025, 0.015),
            (normal_tail(-1.0), 0.841_345, 0.015),
            (normal_tail(5.0), 2.866_5e-7, 0.015),
            (t_tail(2.776, 4.0), 0.025, 0.08),
            (t_tail(2.086, 20.0), 0.025, 0.03),
            (ln_gamma(0.5).exp(), PI.sqrt(), 1e-4),
            (ln_gamma(11.0).exp(), 3_628_800.0, 1e-4),
            (binomial_tail(2.0, 10.0, 0.5), 56.0 / 1_024.0, 1e-4),
        ] {
            assert!((ours / table - 1.0).abs() < slack, "{ours} is not {table}");
        }
    }
}
