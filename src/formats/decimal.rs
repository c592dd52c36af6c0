//! Numbers that must not pass through a double.

use rust_decimal::Decimal;

/// Parses `22`, `0.05` or `1e6`, with no rounding.
pub(crate) fn decimal(text: &str) -> Result<Decimal, &'static str> {
    let exact = match text.split_once(['e', 'E']) {
        // The scientific parser would round a long mantissa.
        Some((mantissa, _)) => {
            Decimal::from_str_exact(mantissa).and(Decimal::from_scientific(text))
        }
        None => Decimal::from_str_exact(text),
    };
    exact.map_err(|_| "must be a number of at most 28 digits")
}
