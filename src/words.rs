//! Wording that the pictures and the command line share.

use std::fmt::Display;

/// A number with its noun: "1 egg", "2 eggs".
pub(crate) fn counted(number: impl Display, noun: &str) -> String {
    let number = number.to_string();
    let plural = if number == "1" { "" } else { "s" };
    format!("{number} {noun}{plural}")
}
