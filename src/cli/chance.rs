//! A chance as a flag's value.

/// Parses `0.95` or `95%`.
pub(super) fn parse(text: &str) -> Result<f64, &'static str> {
    let chance = match text.strip_suffix('%') {
        Some(percent) => format!("{percent}e-2").parse(),
        None => text.parse(),
    };
    chance
        .ok()
        .filter(|chance| (0.0..1.0).contains(chance))
        .ok_or("must be at least 0 and under 1, as in 0.95 or 95%")
}
