//! A board as read and not yet checked. Its jumps remember where they stood, so that one check words
//! every fault with its line.

use std::fmt;

use super::Overrides;
use crate::solver::snakes::{Board, BoardError, Jump};
use crate::wire::limits;
use crate::words::counted;

/// The size of a board whose form does not give one.
const USUAL_SQUARES: u32 = 100;

/// Something wrong in a file.
#[derive(Debug)]
pub(super) struct Fault {
    /// The offset in the text, if the fault has a place.
    pub at: Option<usize>,
    pub message: String,
}

impl Fault {
    pub(super) fn at(offset: usize, message: impl Into<String>) -> Self {
        Self { at: Some(offset), message: message.into() }
    }
}

/// The number of squares or the start, and where it came from.
#[derive(Clone, Copy, Debug)]
pub(super) struct Setting {
    pub value: u32,
    pub origin: &'static str,
    pub at: Option<usize>,
}

impl Setting {
    pub(super) fn new(value: u32, origin: &'static str) -> Self {
        Self { value, origin, at: None }
    }
}

/// What a file calls a jump.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Label {
    Ladder,
    Snake,
}

impl Label {
    /// The one kind of jump that a name such as `snake_heads` speaks of.
    pub(super) fn within(name: &str) -> Option<Self> {
        let name = name.to_lowercase();
        match (
            name.contains("ladder"),
            ["snake", "chute", "slide"].iter().any(|word| name.contains(word)),
        ) {
            (true, false) => Some(Self::Ladder),
            (false, true) => Some(Self::Snake),
            _ => None,
        }
    }

    pub(super) fn check(self, at: usize, from: u32, to: u32) -> Result<(), Fault> {
        match self {
            Self::Ladder if to < from => Err(Fault::at(
                at,
                format!("the ladder from {from} to {to} goes down, but a ladder must climb"),
            )),
            Self::Snake if to > from => Err(Fault::at(
                at,
                format!("the snake from {from} to {to} climbs, but a snake must go down"),
            )),
            _ => Ok(()),
        }
    }
}

#[derive(Debug)]
pub(super) struct Draft {
    pub squares: Option<Setting>,
    pub start: Setting,
    pub jumps: Vec<Jump>,
    /// The offset of each jump in the text.
    pub places: Vec<usize>,
}

/// A valid board. It displays as its size and start, and where those came from.
#[derive(Debug)]
pub(crate) struct Loaded {
    pub board: Board,
    squares_origin: &'static str,
    start_origin: &'static str,
}

impl Draft {
    /// No jumps yet, and the defaults of the boxed game.
    pub(super) fn usual() -> Self {
        let squares = Some(Setting::new(USUAL_SQUARES, "the default"));
        Self {
            squares,
            start: Setting::new(0, "the default"),
            jumps: Vec::new(),
            places: Vec::new(),
        }
    }

    /// No jumps yet, and the defaults of a puzzle site, which starts on square 1.
    pub(super) fn of_site(squares: u32) -> Self {
        let default = |value| Setting::new(value, "its form's default");
        Self { squares: Some(default(squares)), start: default(1), ..Self::usual() }
    }

    pub(super) fn preset(board: &Board) -> Self {
        Self {
            squares: Some(Setting::new(board.squares(), "the preset")),
            jumps: board.jumps().to_vec(),
            ..Self::usual()
        }
    }

    /// Adds a jump, unless it goes against its label.
    pub(super) fn add_labelled(
        &mut self,
        at: usize,
        source: u32,
        target: u32,
        label: Option<Label>,
    ) -> Result<(), Fault> {
        label.map_or(Ok(()), |label| label.check(at, source, target))?;
        self.add(at, source, target)
    }

    pub(super) fn add(&mut self, at: usize, source: u32, target: u32) -> Result<(), Fault> {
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

    pub(super) fn check(
        self,
        line_of: impl Fn(usize) -> String,
        overrides: Overrides,
    ) -> Result<Loaded, Fault> {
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
                let (line, target) = (line_of(self.places[first]), self.jumps[first].target);
                about(second, format!("gives its source two targets: {line} sends it to {target}"))
            }
        })?;
        Ok(Loaded { board, squares_origin: squares.origin, start_origin: start.origin })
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
