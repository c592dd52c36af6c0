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
#[cfg_attr(not(feature = "server"), allow(dead_code))]
pub(crate) struct JumpCounts {
    pub ladders: usize,
    pub snakes: usize,
}

/// "9 ladders" and "10 snakes".
#[cfg(feature = "server")]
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

/// A message that keeps the fields it names apart from its prose, so that each interface can call them
/// by its own names: `range.from` in the RPC is `--from` on the command line.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Wording(Vec<Part>);

#[derive(Clone, Debug, PartialEq, Eq)]
enum Part {
    Field(String),
    Prose(String),
}

impl Wording {
    pub(crate) fn field(mut self, path: impl Into<String>) -> Self {
        self.0.push(Part::Field(path.into()));
        self
    }

    pub(crate) fn prose(mut self, text: impl std::fmt::Display) -> Self {
        self.0.push(Part::Prose(text.to_string()));
        self
    }

    /// The paths of the fields, in order.
    pub(crate) fn fields(&self) -> impl Iterator<Item = &str> {
        self.0.iter().filter_map(|part| match part {
            Part::Field(path) => Some(path.as_str()),
            Part::Prose(_) => None,
        })
    }

    /// The message, with `name` saying what each field is called.
    pub(crate) fn naming(&self, name: impl Fn(&str) -> String) -> String {
        let word = |part: &Part| match part {
            Part::Field(path) => name(path),
            Part::Prose(text) => text.clone(),
        };
        self.0.iter().map(word).collect()
    }
}

impl std::fmt::Display for Wording {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.naming(str::to_owned))
    }
}

/// A measured number to four digits, or whole from 1,000 up: "0.95", "120", "12346".
pub(crate) fn figure(number: f64) -> String {
    let to_four_digits = format!("{number:.3e}").parse().unwrap_or(number);
    match number.abs() {
        1e3..1e15 => number.round().to_string(),
        0.0 | 1e-6..1e3 => to_four_digits.to_string(),
        _ => format!("{to_four_digits:e}"),
    }
}

/// A user's text as a message repeats it: visibly blank, cut if it is long, and with no control character.
pub(crate) fn quoted(text: &str) -> String {
    const MOST_BYTES: usize = 100;
    if text.trim().is_empty() {
        return "blank".into();
    }
    let cut = if text.len() > MOST_BYTES { "…" } else { "" };
    text[..text.floor_char_boundary(MOST_BYTES)].replace(char::is_control, "\u{fffd}") + cut
}
