//! A board as read and not yet checked. Its jumps remember where they stood, so that one check words
//! every fault with its line.

use std::fmt;

use super::text::quoted;
use super::{MOST_JUMPS, Overrides};
use crate::solver::snakes::{Board, BoardError, Jump};
use crate::words::counted;

/// The size of a board whose form does not give one.
const USUAL_SQUARES: u32 = 100;
const USUAL: &str = "the default";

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

    pub(super) fn of_file(message: impl Into<String>) -> Self {
        Self { at: None, message: message.into() }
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

    pub(super) fn in_file(value: u32, at: usize) -> Self {
        Self { value, origin: "from the file", at: Some(at) }
    }

    pub(super) fn is_usual(self) -> bool {
        self.origin == USUAL
    }
}

/// What a file calls a jump.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Label {
    Ladder,
    Snake,
}

impl Label {
    pub(super) const WORDS: [&str; 4] = ["ladder", "snake", "chute", "slide"];

    /// The one kind of jump that a name such as `snake_heads` speaks of.
    pub(super) fn within(name: &str) -> Option<Self> {
        let name = name.to_lowercase();
        match Self::WORDS.map(|word| name.contains(word)) {
            [true, false, false, false] => Some(Self::Ladder),
            [false, snakes @ ..] if snakes.contains(&true) => Some(Self::Snake),
            _ => None,
        }
    }
}

/// The names under which jumps were read, and the names and numbers that were passed over.
#[derive(Debug, Default)]
pub(super) struct Notes {
    read: Vec<String>,
    passed_over: Vec<String>,
}

impl Notes {
    /// A longer list is cut.
    const MOST: usize = 12;

    fn add(list: &mut Vec<String>, name: &str) {
        let name = quoted(name);
        if list.len() <= Self::MOST && !list.contains(&name) {
            list.push(if list.len() < Self::MOST { name } else { "and more".into() });
        }
    }

    pub(super) fn read_under(&mut self, name: &str) {
        Self::add(&mut self.read, name);
    }

    pub(super) fn pass_over(&mut self, name: &str) {
        Self::add(&mut self.passed_over, name);
    }

    pub(super) fn sentences(&self) -> impl Iterator<Item = String> {
        let lists = [("Read the jumps under", &self.read), ("Passed over", &self.passed_over)];
        let lists = lists.into_iter().filter(|(_, names)| !names.is_empty());
        lists.map(|(verb, names)| format!("{verb} {}.", names.join(", ")))
    }
}

#[derive(Debug)]
pub(super) struct Draft {
    pub squares: Option<Setting>,
    /// A number that may be the size or a side, and the fault that it is unless the user says.
    pub unclear_size: Option<(u32, Fault)>,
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

impl Default for Draft {
    /// No jumps yet, and the defaults of the boxed game.
    fn default() -> Self {
        Self::new(Setting::new(USUAL_SQUARES, USUAL), Setting::new(0, USUAL))
    }
}

impl Draft {
    pub(super) fn new(squares: Setting, start: Setting) -> Self {
        Self { squares: Some(squares), unclear_size: None, start, jumps: vec![], places: vec![] }
    }

    /// No jumps yet, and the defaults of a puzzle site, which starts on square 1.
    pub(super) fn of_site(squares: u32) -> Self {
        let default = |value| Setting::new(value, "its form's default");
        Self::new(default(squares), default(1))
    }

    pub(super) fn preset(board: &Board) -> Self {
        let squares = Some(Setting::new(board.squares(), "the preset"));
        Self { squares, jumps: board.jumps().to_vec(), ..Self::default() }
    }

    /// Adds a jump, unless it goes against its label.
    pub(super) fn add(
        &mut self,
        at: usize,
        source: u32,
        target: u32,
        label: Option<Label>,
    ) -> Result<(), Fault> {
        let fault = match label {
            Some(Label::Ladder) if target < source => {
                format!("the ladder from {source} to {target} goes down, but a ladder must climb")
            }
            Some(Label::Snake) if target > source => {
                format!("the snake from {source} to {target} climbs, but a snake must go down")
            }
            _ if self.jumps.len() == MOST_JUMPS => {
                format!("a board may have at most {MOST_JUMPS} jumps, and this is one more")
            }
            _ => {
                self.jumps.push(Jump { source, target });
                self.places.push(at);
                return Ok(());
            }
        };
        Err(Fault::at(at, fault))
    }

    pub(super) fn highest_square(&self) -> u32 {
        self.jumps.iter().map(|jump| jump.source.max(jump.target)).max().unwrap_or(0)
    }

    fn squares(&mut self, overrides: Overrides) -> Result<Setting, Fault> {
        if let Some(squares) = overrides.squares {
            return Ok(Setting::new(squares, "from --squares"));
        }
        let default =
            overrides.default_squares.map(|squares| Setting::new(squares, "from default_squares"));
        if let Some((size, fault)) = self.unclear_size.take() {
            let readings = [size, size.saturating_mul(size)];
            return default.filter(|default| readings.contains(&default.value)).ok_or(fault);
        }
        let squares = self.squares.filter(|own| !own.is_usual()).or(default).or(self.squares);
        squares.ok_or_else(|| {
            Fault::at(0, "the board has no size; add --squares, or give one in the file")
        })
    }

    pub(super) fn check(
        mut self,
        line_of: impl Fn(usize) -> String,
        overrides: Overrides,
    ) -> Result<Loaded, Fault> {
        let start = overrides.start.map_or(self.start, |start| Setting::new(start, "from --start"));
        let squares = self.squares(overrides)?;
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
                let line = line_of(self.places[first]);
                let target = self.jumps[first].target;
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
