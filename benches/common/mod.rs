//! What the benchmarks share. Each prints Markdown tables, and uses only a part of this.
#![allow(dead_code)]

pub mod boards;
pub mod process;
pub mod scipy;
pub mod trials;

use std::hint::black_box;
use std::time::{Duration, Instant};

/// Seconds a call for each contender: the median of several batches. They take turns, so that a
/// change in the machine's speed touches all alike.
pub fn race<const N: usize>(mut contenders: [&mut dyn FnMut(); N]) -> [f64; N] {
    let batch = |work: &mut dyn FnMut(), calls: u32| {
        let started = Instant::now();
        (0..calls).for_each(|_| work());
        started.elapsed().as_secs_f64() / f64::from(calls)
    };
    let calls = contenders.each_mut().map(|work| (0.02 / batch(work, 1)).clamp(1.0, 1e5) as u32);
    let (started, mut times) = (Instant::now(), [const { Vec::new() }; N]);
    while times[0].len() < 3
        || started.elapsed() < Duration::from_millis(if N == 1 { 200 } else { 4_000 })
    {
        for ((work, calls), times) in contenders.iter_mut().zip(calls).zip(&mut times) {
            times.push(batch(work, calls));
        }
    }
    times.map(|mut times| quantile(&mut times, 0.5))
}

/// The same for work that has no contender.
pub fn time<T>(mut work: impl FnMut() -> T) -> f64 {
    race([&mut || drop(black_box(work()))])[0]
}

pub fn quantile(values: &mut [f64], part: f64) -> f64 {
    values.sort_by(f64::total_cmp);
    values[((values.len() - 1) as f64 * part).round() as usize]
}

/// Three significant digits.
fn digits(value: f64) -> String {
    format!("{value:.*}", 2usize.saturating_sub(value.max(1.0).log10() as usize))
}

pub fn seconds(value: f64) -> String {
    let units = [(1.0, "s"), (1e-3, "ms"), (1e-6, "µs")];
    let (size, unit) = units.into_iter().find(|unit| value >= unit.0).unwrap_or((1e-9, "ns"));
    format!("{} {unit}", digits(value / size))
}

pub fn bytes(value: usize) -> String {
    let (size, unit) = if value >= 1 << 20 { (1 << 20, "MiB") } else { (1 << 10, "KiB") };
    format!("{} {unit}", digits(value as f64 / f64::from(size)))
}

pub fn ratio(value: f64) -> String {
    format!("{}x", digits(value))
}

/// Starts a table, given its columns with `|` between them.
pub fn table(title: &str, columns: &str) {
    println!("\n### {title}\n\n| {columns} |\n|{}", "---|".repeat(columns.split('|').count()));
}

pub fn row(cells: &[&str]) {
    println!("| {} |", cells.join(" | "));
}
