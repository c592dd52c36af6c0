//! Wording that the pictures, the messages and the command line share. It imports nothing of theirs.

use std::fmt::Display;

/// A number with its noun: "1 egg", "2 eggs".
pub(crate) fn counted(number: impl Display, noun: &str) -> String {
    let number = number.to_string();
    let plural = if number == "1" { "" } else { "s" };
    format!("{number} {noun}{plural}")
}

/// A chance, rounded down so that it promises no more than it is.
pub(crate) fn percent(chance: f64) -> String {
    let places = if chance > 0.999 && chance < 1.0 { 100.0 } else { 10.0 };
    format!("{}%", (chance * 100.0 * places + 1e-6).floor() / places)
}

/// How many of a board's jumps lead up, and how many down.
pub(crate) struct JumpCounts {
    pub ladders: usize,
    pub snakes: usize,
}

/// "9 ladders" and "10 snakes".
pub(crate) fn ladders_and_snakes(board: impl Into<JumpCounts>) -> [String; 2] {
    let JumpCounts { ladders, snakes } = board.into();
    [counted(ladders, "ladder"), counted(snakes, "snake")]
}

/// "3", "3 or 5", "3, 5 or 8", and of a long list only its start.
pub(crate) fn listed(numbers: &[impl Display]) -> String {
    const NAMED: usize = 12;
    let mut words: Vec<_> = numbers.iter().take(NAMED).map(ToString::to_string).collect();
    if numbers.len() > NAMED {
        words.push(format!("{} more", numbers.len() - NAMED));
    }
    let last = words.pop().unwrap_or_default();
    if words.is_empty() { last } else { format!("{} or {last}", words.join(", ")) }
}

/// The values from the one nearer the passing side to the other, in the user's order.
pub(crate) fn span(is_lowest: bool, passing: Option<&str>, failing: Option<&str>) -> String {
    match (passing, failing) {
        (None, None) => "none".into(),
        (Some(only), None) => format!("{only} or more"),
        (None, Some(only)) => format!("{only} or {}", if is_lowest { "later" } else { "earlier" }),
        (Some(passing), Some(failing)) if passing == failing => passing.into(),
        (Some(passing), Some(failing)) if is_lowest => format!("{failing} to {passing}"),
        (Some(passing), Some(failing)) => format!("{passing} to {failing}"),
    }
}
