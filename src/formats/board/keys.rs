//! The names that people give to the parts of a board.

use super::Label;

/// A key in lower case, with no separators.
pub(super) fn plain(key: &str) -> String {
    key.chars().filter(|c| !matches!(c, '_' | '-' | ' ')).flat_map(char::to_lowercase).collect()
}

/// What a key of a board means.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum BoardKey {
    Squares,
    /// The number of squares, or the length of a side.
    Size,
    Width,
    Height,
    Start,
    Preset,
    Name,
    Rules,
    HouseRules,
    Players,
    DiceCount,
    DiceSides,
    /// GeeksforGeeks' `N`.
    PairCount,
    /// Jumps, or an object that holds more of the board.
    Content(Option<Label>),
    Harmless,
}

impl BoardKey {
    /// `name` is [`plain`]. `is_scalar` is whether its value is neither a list nor a map.
    pub(super) fn of(name: &str, is_scalar: bool) -> Option<Self> {
        let has = |words: &[&str]| words.iter().any(|word| name.contains(word));
        let names_jumps = has(&["ladder", "snake", "chute", "slide", "jump"]);
        Some(match name {
            "squares" | "totalsquares" | "numsquares" | "numberofsquares" | "totalcells"
            | "numcells" | "numberofcells" | "goal" | "finish" | "lastsquare" | "finalsquare"
            | "winningsquare" | "winningposition" | "winposition" | "maxval" => Self::Squares,
            "cells" | "end" if is_scalar => Self::Squares,
            "size" | "boardsize" | "gridsize" | "dimension" => Self::Size,
            "board" if is_scalar => Self::Size,
            "width" | "cols" | "columns" => Self::Width,
            "height" | "rows" => Self::Height,
            "start" | "startsquare" | "startposition" => Self::Start,
            "preset" => Self::Preset,
            "name" | "title" => Self::Name,
            "rules" => Self::Rules,
            "houserules" => Self::HouseRules,
            "players" | "numplayers" | "numberofplayers" | "playercount" => Self::Players,
            "numdice" | "numberofdice" | "numberofdies" | "dicecount" => Self::DiceCount,
            "sides" | "dicesides" | "diesides" | "dicefaces" => Self::DiceSides,
            "n" => Self::PairCount,
            "board" | "grid" | "game" | "config" | "data" | "moves" | "move" | "arr"
            | "entities" | "transitions" | "portals" | "positions" | "list" => Self::Content(None),
            _ if is_scalar
                && (is_harmless(name)
                    || name == "count"
                    || names_jumps && has(&["num", "count", "total"])) =>
            {
                Self::Harmless
            }
            _ if names_jumps && !has(&["color", "colour"]) => Self::Content(Label::within(name)),
            _ if is_harmless(name) => Self::Harmless,
            _ => return None,
        })
    }
}

/// Whether a key can neither hold a jump nor change the game.
pub(super) fn is_harmless(name: &str) -> bool {
    const WORDS: [&str; 19] = [
        "id",
        "uuid",
        "name",
        "title",
        "label",
        "description",
        "comment",
        "note",
        "notes",
        "text",
        "message",
        "author",
        "version",
        "theme",
        "date",
        "createdat",
        "license",
        "difficulty",
        "$schema",
    ];
    WORDS.contains(&name)
        || ["color", "colour", "image", "icon", "url", "sprite", "emoji"]
            .iter()
            .any(|word| name.contains(word))
}

/// What a key of one jump means.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum JumpKey {
    Source,
    Target,
    /// An end that is named by its height, with the kind of jump that usually has that name.
    High(Label),
    Low,
    Kind,
    /// x, y, x2 and y2, by their index.
    Coordinate(usize),
    Harmless,
}

impl JumpKey {
    pub(super) fn of(name: &str) -> Option<Self> {
        let stem = ["position", "pos", "square", "cell"]
            .iter()
            .find_map(|suffix| name.strip_suffix(suffix))
            .unwrap_or(name);
        Some(match stem {
            "source" | "from" | "start" | "src" | "begin" => Self::Source,
            "target" | "to" | "end" | "dst" | "dest" | "destination" => Self::Target,
            "head" | "mouth" => Self::High(Label::Snake),
            "top" => Self::High(Label::Ladder),
            "tail" | "bottom" | "base" | "foot" => Self::Low,
            "type" | "kind" => Self::Kind,
            "x" | "x1" => Self::Coordinate(0),
            "y" | "y1" => Self::Coordinate(1),
            "x2" => Self::Coordinate(2),
            "y2" => Self::Coordinate(3),
            _ if is_harmless(name) => Self::Harmless,
            _ => return None,
        })
    }
}
