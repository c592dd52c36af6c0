//! Wording that the pictures and the command line share.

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
