//! The comparison with `--baseline`.

use super::standing::{Standing, percent_change};
use crate::cli::failure::Unmet;
use crate::cli::search::metric::double;
use crate::formats::quantity::Quantity;

/// A gate passes only if it is known that there is no regression.
pub(super) fn check(standing: Standing<'_>) -> Result<(), Unmet> {
    match standing.response.regressed {
        _ if standing.settings().max_regression.is_none() => Ok(()),
        Some(false) => Ok(()),
        Some(true) => Err(Unmet::Regressed),
        None => Err(Unmet::Undecided(standing.status())),
    }
}

/// The change in percent from the baseline to a value. A list has no distances.
fn change_to(standing: Standing<'_>, value: &Option<String>) -> Option<f64> {
    standing.settings().from.as_ref()?;
    let before: Quantity = standing.settings().baseline.as_ref()?.parse().ok()?;
    let after: Quantity = value.as_ref()?.parse().ok()?;
    percent_change(before.in_unit(&after.unit).map(double), Some(double(after.number)))
}

/// The change of the last pass, unless a finer search might have found a better one.
pub(super) fn change(standing: Standing<'_>) -> Option<f64> {
    let is_sharp = standing.response.doubt.is_none() && standing.settings().precision.is_none();
    change_to(standing, &standing.response.last_pass)
        .filter(|_| is_sharp && range(standing).is_some())
}

/// The least and the most that the change can be, as the two sides bound it.
pub(super) fn range(standing: Standing<'_>) -> Option<[f64; 2]> {
    let worst = change_to(standing, &standing.response.last_pass)?;
    let best = change_to(standing, &standing.response.first_fail)?;
    Some([worst.min(best), worst.max(best)])
}

/// One sentence, if there is a baseline.
pub(super) fn verdict(standing: Standing<'_>) -> Option<String> {
    let before = standing.settings().baseline.as_ref()?;
    let headline = match standing.response.regressed {
        Some(true) => "Regression",
        Some(false) => "No regression",
        None => "Undecided",
    };
    let response = standing.response;
    let after = match (&response.last_pass, &response.first_fail) {
        (None, None) => "an unknown value".into(),
        (None, Some(fail)) => format!("short of {fail}"),
        (Some(pass), None) => format!("{pass} or better"),
        (Some(pass), _) if response.doubt.is_none() && standing.settings().from.is_none() => {
            pass.clone()
        }
        (Some(pass), Some(fail)) => format!("between {pass} and {fail}"),
    };
    let change = range(standing).map(|[least, most]| format!(" ({least:+.1}% to {most:+.1}%)"));
    let change = change.unwrap_or_default();
    let allowed = standing.settings().max_regression.as_ref();
    let allowed = allowed.map(|it| format!(", where {it} worse is allowed")).unwrap_or_default();
    Some(format!("{headline}: from {before} to {after}{change}{allowed}."))
}
