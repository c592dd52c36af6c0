//! Seeded trials of a search, and their means.

use fastrand::Rng;

/// The constants of the solvers were tuned on seeds from 0. Published figures use seeds from here.
pub const FIRST_SEED: u64 = 1_000_000;

/// The means of what a trial returns, over so many seeds.
pub fn means<const N: usize>(runs: u64, mut trial: impl FnMut(&mut Rng) -> [f64; N]) -> [f64; N] {
    let mut sums = [0.0; N];
    for run in 0..runs {
        let figures = trial(&mut seeded(run));
        sums.iter_mut().zip(figures).for_each(|(sum, figure)| *sum += figure);
    }
    sums.map(|sum| sum / runs as f64)
}

pub fn seeded(run: u64) -> Rng {
    Rng::with_seed(FIRST_SEED + run)
}

pub fn percent(share: f64) -> String {
    format!("{:.1}%", 100.0 * share)
}

/// "Mean probes (the share right)".
pub fn cell(probes: f64, right: f64) -> String {
    format!("{probes:.1} ({})", percent(right))
}

pub fn geometric_mean(ratios: &[f64]) -> f64 {
    (ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / ratios.len() as f64).exp()
}

/// Runs the parts that the command line names, or all of them.
pub fn run_parts(parts: &[(&str, fn())]) {
    let names: Vec<String> = std::env::args().skip(1).filter(|arg| !arg.starts_with('-')).collect();
    for (name, part) in parts {
        if names.is_empty() || names.iter().any(|wanted| wanted == name) {
            part();
        }
    }
}
