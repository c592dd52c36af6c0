//! A chance or another share as a flag's value.

/// Parses `0.95` or `95%`.
pub(super) fn parse(text: &str) -> Result<f64, &'static str> {
    match share(text) {
        Ok(chance) if chance < 1.0 => Ok(chance),
        Ok(chance) if chance > 1.0 && chance < 100.0 && !text.ends_with('%') => {
            Err("it is more than 1; for a percentage, add the sign, as in 95%")
        }
        Ok(_) => Err("it must be under 100%, since nothing is certain; try 99% or 99.99%"),
        Err(_) => Err("must be at least 0 and under 1, as in 0.95 or 95%"),
    }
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
