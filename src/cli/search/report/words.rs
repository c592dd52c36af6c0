//! Phrases that the progress lines and the reports share.

use crate::cli::search::ending::Ending;
use crate::cli::search::log::Log;
use crate::cli::search::question::Question;
use crate::v1::SearchResponse;
pub(super) use crate::words::percent;
use crate::words::{counted, span};

/// How much `after` differs from `before`, as "+10.4%". `None` if that is no finite share.
pub(super) fn change(before: f64, after: f64) -> Option<String> {
    let percent = percent_change(before, after)?;
    Some(format!("{percent:+.1}%"))
}

pub(super) fn percent_change(before: f64, after: f64) -> Option<f64> {
    Some(100.0 * (after - before) / before.abs()).filter(|percent| percent.is_finite())
}

/// A number in the search's unit, with four digits or else as a whole number.
pub(super) fn number(question: &Question, number: f64) -> String {
    const MEBIBYTE: f64 = (1 << 20) as f64;
    let unit = question.gauge.unit().to_string();
    let rounded = |number: f64| {
        if number.abs() >= 1e3 {
            number.round()
        } else {
            format!("{number:.3e}").parse().unwrap_or(number)
        }
    };
    if unit == "B" && number >= MEBIBYTE {
        return format!("{}Mi", rounded(number / MEBIBYTE));
    }
    format!("{}{unit}", rounded(number))
}

/// The median of all the numbers of some probes, if they have any.
pub(super) fn typical<'a>(
    question: &Question,
    endings: impl IntoIterator<Item = &'a Ending>,
) -> Option<String> {
    let numbers = endings.into_iter().filter_map(|ending| question.numbers(ending).ok());
    let mut numbers: Vec<f64> = numbers.flatten().collect();
    numbers.sort_by(f64::total_cmp);
    let upper = *numbers.get(numbers.len() / 2)?;
    let lower = numbers[(numbers.len() - 1) / 2];
    Some(number(question, lower.midpoint(upper)))
}

pub(in crate::cli::search) fn labels(log: &Log, values: &[impl AsRef<str>]) -> String {
    let labels: Vec<_> = values.iter().map(|value| log.question.label(value.as_ref())).collect();
    labels.join(", ")
}

/// With noise, the values among which the last to pass is.
pub(super) fn passing_range(question: &Question, response: &SearchResponse) -> String {
    let last_pass = response.last_pass.as_deref();
    match &response.doubt {
        None => last_pass.unwrap_or("none").into(),
        Some(doubt) if doubt.last.is_none() && last_pass.is_none() => "unknown".into(),
        Some(doubt) => span(question.settings.lowest, last_pass, doubt.last.as_deref()),
    }
}

/// With noise, the values among which the first to fail is.
pub(super) fn failing_range(question: &Question, response: &SearchResponse) -> String {
    match (&response.doubt, response.first_fail.as_deref()) {
        (None, first_fail) => first_fail.unwrap_or("none").into(),
        (Some(doubt), None) => format!("none is shown; it could be {}", doubt.first),
        (Some(doubt), first_fail) => span(question.settings.lowest, Some(&doubt.first), first_fail),
    }
}

pub(super) fn with_confidence(response: &SearchResponse) -> String {
    match response.confidence {
        Some(confidence) => format!("with {} confidence", percent(confidence)),
        None => "with no confidence that can be stated".into(),
    }
}

/// What is still in doubt.
pub(super) fn doubt(question: &Question, response: &SearchResponse) -> String {
    let left = response.doubt.as_ref().map_or(Some(0), |doubt| doubt.count);
    let is_noisy = question.settings.is_noisy();
    if question.settings.is_bisect() || question.settings.shift.is_some() {
        return match response.suspects.first().filter(|_| is_noisy) {
            Some(first) => format!(
                "the likeliest is {}, at {}",
                question.label(&first.value),
                percent(first.probability())
            ),
            None if left == Some(0) => "nothing is left in doubt".into(),
            None => format!("{} left", counted(left.unwrap_or(0), "suspect")),
        };
    }
    match (&response.doubt, left) {
        (_, None) if response.last_pass.is_none() => "no top yet".into(),
        (None, _) if is_noisy && response.last_pass.is_none() => {
            format!("no value passes, {}", with_confidence(response))
        }
        _ if is_noisy => {
            format!(
                "the threshold is {}, {}",
                passing_range(question, response),
                with_confidence(response)
            )
        }
        (_, None) => "no failure yet".into(),
        (None, _) => "no candidates left".into(),
        (Some(doubt), Some(left)) => format!(
            "{} left: {}",
            counted(left, "candidate"),
            span(question.settings.lowest, Some(&doubt.first), doubt.last.as_deref())
        ),
    }
}
