//! A chance or another share as a flag's value.

/// Parses `0.95` or `95%`.
pub(super) fn parse(text: &str) -> Result<f64, &'static str> {
    let chance = share(text).ok().filter(|&chance| chance < 1.0);
    chance.ok_or("must be at least 0 and under 1, as in 0.95 or 95%")
}

/// Parses `0.05` or `5%`, and also shares of more than the whole.
pub(super) fn share(text: &str) -> Result<f64, &'static str> {
    let share = match text.strip_suffix('%') {
        Some(percent) => format!("{percent}e-2").parse(),
        None => text.parse(),
    };
    let share = share.ok().filter(|share| (0.0..f64::INFINITY).contains(share));
    share.ok_or("must be a number or a percentage, and at least 0")
}
