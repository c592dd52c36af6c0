//! The comparison with `--baseline`.

use super::standing::Standing;
use super::words;
use crate::cli::failure::Unmet;
use crate::cli::search::metric::double;
use crate::formats::quantity::Quantity;
use crate::v1::SearchStatus;

/// A gate passes only if it is known that there is no regression.
pub(super) fn check(standing: &Standing<'_>) -> Result<(), Unmet> {
    match standing.response().regressed {
        _ if standing.settings().max_regression.is_none() => Ok(()),
        Some(false) => Ok(()),
        Some(true) => Err(Unmet::Regressed),
        None => Err(Unmet::Undecided(standing.status())),
    }
}

pub(super) fn headline(standing: &Standing<'_>) -> &'static str {
    match standing.response().regressed {
        Some(true) => "Regression",
        Some(false) => "No regression",
        None => "Undecided",
    }
}

/// The answer to compare. With noise the last pass is the cautious end of a range, so this is the likeliest.
pub(super) fn after<'a>(standing: &'a Standing<'_>) -> Option<&'a String> {
    let response = standing.response();
    let likeliest = response.likeliest.as_ref().filter(|_| is_settled(standing));
    likeliest.or(response.last_pass.as_ref())
}

/// If not, the last pass is only a bound on the answer.
fn is_settled(standing: &Standing<'_>) -> bool {
    use SearchStatus::{AllFailed, AllPassed, Found};
    matches!(standing.response().status(), Found | AllPassed | AllFailed)
}

/// The baseline and the answer as numbers in one unit. A list has no distances.
pub(super) fn numbers(standing: &Standing<'_>) -> Option<(f64, f64)> {
    standing.settings().from.as_ref().filter(|_| is_settled(standing))?;
    let before: Quantity = standing.settings().baseline.as_ref()?.parse().ok()?;
    let after: Quantity = after(standing)?.parse().ok()?;
    Some((double(before.in_unit(&after.unit)?), double(after.number)))
}

pub(super) fn change(standing: &Standing<'_>) -> Option<String> {
    let (before, after) = numbers(standing)?;
    words::change(before, after)
}

/// One sentence, if there is a baseline.
pub(super) fn verdict(standing: &Standing<'_>) -> Option<String> {
    let before = standing.settings().baseline.as_ref()?;
    let after = after(standing).map_or("none", String::as_str);
    let mut verdict = format!("{}: from {before} to {after}", headline(standing));
    if let Some(change) = change(standing) {
        verdict += &format!(" ({change})");
    } else if !is_settled(standing) {
        verdict += " or better";
    }
    if let Some(allowed) = &standing.settings().max_regression {
        verdict += &format!(", where {allowed} worse is allowed");
    }
    Some(verdict + ".")
}
