//! Boards as people keep them in files.
//!
//! Each form is read into a [`Draft`], whose jumps remember where they stood, so that one check
//! words every fault with its line.

mod json;
mod json_node;
mod number;
mod rows;
mod table;
#[cfg(test)]
mod tests;
mod text;

use std::fmt;

use crate::solver::snakes::{Board, BoardError, Jump};
use crate::v1;
use crate::wire::limits;
use crate::words::counted;

/// The size of a board whose form does not give one.
const USUAL_SQUARES: u32 = 100;

/// What the user says of a board, in place of its file.
#[derive(Clone, Copy, Default)]
pub(crate) struct Overrides {
    pub squares: Option<u32>,
    pub start: Option<u32>,
}

/// Something wrong in a file.
#[derive(Debug)]
struct Fault {
    /// The offset in the text, if the fault has a place.
    at: Option<usize>,
    message: String,
}

impl Fault {
    fn at(offset: usize, message: impl Into<String>) -> Self {
        Self { at: Some(offset), message: message.into() }
    }
}

/// The number of squares or the start, and where it came from.
#[derive(Clone, Copy, Debug)]
struct Setting {
    value: u32,
    origin: &'static str,
    at: Option<usize>,
}

impl Setting {
    fn new(value: u32, origin: &'static str) -> Self {
        Self { value, origin, at: None }
    }
}

/// A board as read, not yet checked.
#[derive(Debug)]
struct Draft {
    squares: Option<Setting>,
    start: Setting,
    jumps: Vec<Jump>,
    /// The offset of each jump in the text.
    places: Vec<usize>,
}

/// A valid board. It displays as its size and start, and where those came from.
#[derive(Debug)]
pub(crate) struct Loaded {
    pub board: Board,
    squares_origin: &'static str,
    start_origin: &'static str,
}

pub(crate) fn preset(overrides: Overrides) -> Result<Loaded, String> {
    Draft::preset().check("", overrides).map_err(|fault| fault.message)
}

/// Reads a board file's content. The error is worded to follow the file's name.
pub(crate) fn parse(bytes: &[u8], overrides: Overrides) -> Result<Loaded, String> {
    let text = text::decode(bytes).map_err(|message| format!(": {message}"))?;
    let draft = match text.trim_start().chars().next() {
        None => return Err(": it is empty".into()),
        Some('{' | '[') => json::read(&text),
        Some(_) => table::read(&text),
    };
    draft.and_then(|draft| draft.check(&text, overrides)).map_err(
        |Fault { at, message }| match at {
            Some(offset) => format!(", line {}: {message}", text::line_at(&text, offset)),
            None => format!(": {message}"),
        },
    )
}

impl Draft {
    /// No jumps yet, and the defaults of the boxed game.
    fn usual() -> Self {
        let squares = Some(Setting::new(USUAL_SQUARES, "the default"));
        Self {
            squares,
            start: Setting::new(0, "the default"),
            jumps: Vec::new(),
            places: Vec::new(),
        }
    }

    fn preset() -> Self {
        let board = Board::chutes_and_ladders();
        Self {
            squares: Some(Setting::new(board.squares(), "the preset")),
            jumps: board.jumps().to_vec(),
            ..Self::usual()
        }
    }

    fn add(&mut self, at: usize, source: u32, target: u32) -> Result<(), Fault> {
        if self.jumps.len() as u64 == limits::JUMPS {
            return Err(Fault::at(
                at,
                format!("a board may have at most {} jumps, and this is one more", limits::JUMPS),
            ));
        }
        self.jumps.push(Jump { source, target });
        self.places.push(at);
        Ok(())
    }

    fn check(self, text: &str, overrides: Overrides) -> Result<Loaded, Fault> {
        let start = overrides.start.map_or(self.start, |start| Setting::new(start, "from --start"));
        let Some(squares) = overrides
            .squares
            .map(|squares| Setting::new(squares, "from --squares"))
            .or(self.squares)
        else {
            return Err(Fault::at(0, r#"the board has no size; add "squares", or use --squares"#));
        };
        let end =
            format!("the board ends at {} ({}; --squares sets it)", squares.value, squares.origin);
        let about = |index: usize, fault: String| {
            let Jump { source, target } = self.jumps[index];
            Fault {
                at: self.places.get(index).copied(),
                message: format!("the jump from {source} to {target} {fault}"),
            }
        };
        let board =
            Board::new(squares.value, &self.jumps).and_then(|board| board.starting_on(start.value));
        let board = board.map_err(|error| match error {
            BoardError::Squares => Fault {
                at: squares.at,
                message: format!("squares is {}, but must be at least 1", squares.value),
            },
            BoardError::Start => {
                Fault { at: start.at, message: format!("the start is {}, but {end}", start.value) }
            }
            BoardError::Source(index) if self.jumps[index].source == 0 => {
                about(index, "must start on square 1 or later".into())
            }
            BoardError::Source(index) => {
                about(index, format!("must start before the final square, but {end}"))
            }
            BoardError::Target(index) => about(index, format!("leaves the board: {end}")),
            BoardError::Conflict(first, second) => {
                let (line, target) =
                    (text::line_at(text, self.places[first]), self.jumps[first].target);
                about(
                    second,
                    format!("gives its source two targets: line {line} sends it to {target}"),
                )
            }
        })?;
        Ok(Loaded { board, squares_origin: squares.origin, start_origin: start.origin })
    }
}

impl Loaded {
    pub(crate) fn message(&self) -> v1::Board {
        let jump = |jump: &Jump| v1::Jump {
            source: jump.source.cast_signed(),
            target: jump.target.cast_signed(),
        };
        v1::Board {
            squares: self.board.squares().cast_signed(),
            start: self.board.start().cast_signed(),
            jumps: self.board.jumps().iter().map(jump).collect(),
            ..v1::Board::default()
        }
    }
}

impl fmt::Display for Loaded {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { board, squares_origin, start_origin } = self;
        let [ladders, snakes] = crate::words::ladders_and_snakes(board);
        write!(
            f,
            "{} ({squares_origin}), start {} ({start_origin}), {ladders}, {snakes}",
            counted(board.squares(), "square"),
            board.start()
        )
    }
}
