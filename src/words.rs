//! Wording that the pictures, the messages and the command line share.

use std::fmt::Display;

use crate::solver::snakes::Board;

/// A number with its noun: "1 egg", "2 eggs".
pub(crate) fn counted(number: impl Display, noun: &str) -> String {
    let number = number.to_string();
    let plural = if number == "1" { "" } else { "s" };
    format!("{number} {noun}{plural}")
}

/// "9 ladders" and "10 snakes".
pub(crate) fn ladders_and_snakes(board: &Board) -> [String; 2] {
    let ladders = board.jumps().iter().filter(|jump| jump.target > jump.source).count();
    [counted(ladders, "ladder"), counted(board.jumps().len() - ladders, "snake")]
}

/// "3", "3 or 5", "3, 5 or 8", and of a long list only its start.
pub(crate) fn listed(numbers: &[impl Display]) -> String {
    const NAMED: usize = 12;
    let mut words: Vec<_> = numbers.iter().take(NAMED).map(ToString::to_string).collect();
    words.extend((numbers.len() > NAMED).then(|| format!("{} more", numbers.len() - NAMED)));
    let last = words.pop().unwrap_or_default();
    if words.is_empty() { last } else { format!("{} or {last}", words.join(", ")) }
}
