//! Figures with only the digits that mean something.

/// No estimate gets more decimals than this, however small its error.
const MOST_DECIMALS: usize = 4;

/// The decimals that reach the first digit of a standard `error`, once that is rounded.
pub(super) fn decimals(error: f64) -> usize {
    (0..MOST_DECIMALS)
        .find(|&places| error * 10f64.powi(places as i32) >= 0.95)
        .unwrap_or(MOST_DECIMALS)
}

/// A figure that has a standard `error`, without it: "19.1".
pub(super) fn rounded(value: f64, error: f64) -> String {
    format!("{value:.*}", decimals(error))
}

/// A figure and its standard error: "19.1 ± 0.2".
pub(super) fn with_error(value: f64, error: f64) -> String {
    format!("{} ± {}", rounded(value, error), rounded(error, error))
}

/// A count that may be too small for its decimals: "0.25", or "under 0.01".
pub(super) fn count(value: f64, decimals: usize) -> String {
    let unit = 10f64.powi(-(decimals as i32));
    if value < unit { format!("under {unit:.decimals$}") } else { format!("{value:.decimals$}") }
}

/// A difference, with its sign only where that is known. One within two standard errors of 0 is given
/// as a bound, since it may be all noise.
pub(super) fn difference(value: f64, error: Option<f64>) -> String {
    match error {
        None if value.abs() < 0.005 => "0.00".into(),
        None => format!("{value:+.2}"),
        Some(error) if value.abs() <= 2.0 * error => {
            format!("within ±{}", rounded(value.abs() + 2.0 * error, error))
        }
        Some(error) => {
            format!("{}{}", if value > 0.0 { "+" } else { "" }, with_error(value, error))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn digits_stop_at_the_error() {
        assert_eq!(with_error(19.1234, 0.021), "19.12 ± 0.02");
        assert_eq!(with_error(19.1234, 0.097), "19.1 ± 0.1");
        assert_eq!(with_error(1234.56, 12.3), "1235 ± 12");
        assert_eq!(
            [count(0.004, 2), count(0.25, 2), count(0.4, 0)],
            ["under 0.01", "0.25", "under 1"]
        );
    }

    #[test]
    fn a_difference_has_a_sign_only_if_that_is_known() {
        assert_eq!(difference(-1e-12, None), "0.00");
        assert_eq!(difference(-0.0, Some(0.02)), "within ±0.04");
        assert_eq!(difference(0.13, Some(0.1)), "within ±0.3");
        assert_eq!(difference(0.13, Some(0.02)), "+0.13 ± 0.02");
        assert_eq!(difference(-2.345, Some(0.2)), "-2.3 ± 0.2");
    }
}
