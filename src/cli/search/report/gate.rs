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

/// The worst and the best that the answer can be, as far as the two sides bound it.
fn bounds(standing: Standing<'_>) -> [Option<&str>; 2] {
    let response = standing.response;
    // A precision leaves out values that a finer search would have tried.
    let is_sharp = response.doubt.is_none() && standing.settings().precision.is_none();
    let best = if is_sharp && response.first_fail.is_some() {
        &response.last_pass
    } else {
        &response.first_fail
    };
    [response.last_pass.as_deref(), best.as_deref()]
}

/// The least and the most that the change can be, in percent. A list has no distances.
pub(super) fn change(standing: Standing<'_>) -> Option<[f64; 2]> {
    standing.settings().from.as_ref()?;
    let before: Quantity = standing.settings().baseline.as_ref()?.parse().ok()?;
    let [worst, best] = bounds(standing).map(|after| {
        let after: Quantity = after?.parse().ok()?;
        percent_change(before.in_unit(&after.unit).map(double), Some(double(after.number)))
    });
    Some([worst?.min(best?), worst?.max(best?)])
}

/// One sentence, if there is a baseline.
pub(super) fn verdict(standing: Standing<'_>) -> Option<String> {
    let before = standing.settings().baseline.as_ref()?;
    let headline = match standing.response.regressed {
        Some(true) => "Regression",
        Some(false) => "No regression",
        None => "Undecided",
    };
    let after = match bounds(standing) {
        [None, None] => "none".into(),
        [None, Some(best)] => format!("short of {best}"),
        [Some(worst), None] => format!("{worst} or better"),
        [Some(worst), Some(best)] if worst == best => worst.into(),
        [Some(worst), Some(best)] => format!("between {worst} and {best}"),
    };
    let change = match change(standing) {
        Some([least, most]) if least == most => format!(" ({least:+.1}%)"),
        Some([least, most]) => format!(" ({least:+.1}% to {most:+.1}%)"),
        None => String::new(),
    };
    let allowed = standing.settings().max_regression.as_ref();
    let allowed = allowed.map(|it| format!(", where {it} worse is allowed")).unwrap_or_default();
    Some(format!("{headline}: from {before} to {after}{change}{allowed}."))
}
