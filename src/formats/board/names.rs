//! The closed list of names that a file may use. A list has words in the singular, between spaces.

use super::Label;

const JUMPS: &str = "ladder snake chute slide jump jumper snakesandladder snl portal transition \
    teleport teleporter shortcut obstacle entity entities transport warp";
/// They hold a board's settings, or its jumps.
const GROUPS: &str = "board grid game config configuration setting data move arr service layout";
const PLACES: &str = "square cell tile position pos point space field spot location";
/// With a place, they name the final square: `WINNING_POSITION`.
const LAST: &str = "win winning final last max total num number count end goal finish target";
/// They say nothing about which setting or which jump is meant.
const FILLERS: &str = "k m my the all default standard special colored coloured of at by and or \
    add set with new create place list array map mapping dict table pair item entries info definition";
/// A name with one of these is about looks or records, and its numbers are no squares.
const HARMLESS: &str = "color colour image img icon url sprite emoji draw paint font screen window \
    canvas pixel px rect sound animation speed margin padding radius rgb theme coord coordinate \
    white black red green blue yellow gray grey id uuid no index name title label description \
    comment note text message author version date year created license difficulty schema player \
    turn round score weight seed sleep delay timeout port fps log format";
/// Beside a jump they only describe it. Anywhere else they could be a size, or change a meaning.
pub(super) const MEASURES: &str = "count length distance offset delta row col number";
/// They leave an end what it is: `startIndex`, `from_id`.
pub(super) const NUMBERING: &str = "index idx id no num number value";

/// A setting of the board or the game.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Key {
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
    Pieces,
    DiceCount,
    DiceSides,
    /// GeeksforGeeks' number of pairs, or a size.
    N,
}

/// Each setting's names, with their words run together. `board` may stand before any.
const KEYS: [(Key, &str); 14] = [
    (
        Key::Squares,
        "squares cells tiles goal finish end maxval winpoint winningscore winscore targetscore",
    ),
    (Key::Size, "size board gridsize dimension length row col"),
    (
        Key::Width,
        "width cols columns numcols numbercols numcolumns numbercolumns colcount columncount",
    ),
    (Key::Height, "height rows numrows numberrows rowcount"),
    (Key::Start, "start startsquare startposition startpos startcell startingposition"),
    (Key::Preset, "preset"),
    (Key::Name, "name title"),
    (Key::Rules, "rules"),
    (Key::HouseRules, "houserules"),
    (Key::Players, "players numplayers numberplayers playercount"),
    (Key::Pieces, "pieces"),
    (Key::DiceCount, "numdice numberdice numberdies dicecount"),
    (Key::DiceSides, "sides dicesides diesides diceface dicefaces"),
    (Key::N, "n"),
];

/// A part of one jump. People call a snake's high end its head, and a ladder's its top.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum End {
    Source,
    Target,
    Head,
    Top,
    Low,
    X,
    Y,
    X2,
    Y2,
}

const ENDS: [(End, &str); 9] = [
    (End::Source, "source from start src begin"),
    (End::Target, "target to end dst dest destination finish"),
    (End::Head, "head mouth"),
    (End::Top, "top"),
    (End::Low, "tail bottom base foot feet"),
    (End::X, "x x1"),
    (End::Y, "y y1"),
    (End::X2, "x2"),
    (End::Y2, "y2"),
];

/// What a name says of its value, if that is no setting.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Meaning {
    Jumps,
    End(End),
    Group,
    /// Whether a jump is a ladder or a snake.
    Kind,
    Dice,
    Harmless,
    Unknown,
}

/// A name's words, in lower case.
pub(super) struct Name(Vec<String>);

/// Whether `list` has the word or its singular.
fn lists(list: &str, word: &str) -> bool {
    let singular = word.strip_suffix('s').filter(|stem| stem.len() > 1).unwrap_or(word);
    list.contains(singular) && list.split(' ').any(|one| one == word || one == singular)
}

impl Name {
    /// Splits `snakeHead2`, `SNAKE_HEAD_2` and `snake.head.2` alike.
    pub(super) fn new(name: &str) -> Self {
        let letters: Vec<char> = name.chars().take(100).collect();
        let words = letters.chunk_by(|a, b| {
            a.is_numeric() && b.is_numeric()
                || a.is_alphabetic() && b.is_alphabetic() && (a.is_uppercase() || !b.is_uppercase())
        });
        let words = words.filter(|word| word[0].is_alphanumeric());
        let mut words: Vec<_> = words.map(|word| String::from_iter(word).to_lowercase()).collect();
        // `noOfCells` is a size, though `no` alone is a serial number.
        if let [first, second, third] = &mut words[..]
            && *first == "no"
            && *second == "of"
            && (lists(PLACES, third) || lists("row col column", third))
        {
            *first = "number".into();
        }
        Self(words)
    }

    pub(super) fn has(&self, list: &str) -> bool {
        self.0.iter().any(|word| lists(list, word))
    }

    /// The words that are in none of the lists, run together.
    pub(super) fn without(&self, all: &[&str]) -> String {
        let kept = self.0.iter().filter(|word| !all.iter().any(|list| lists(list, word)));
        kept.map(String::as_str).collect()
    }

    /// What is left of it that tells one list from another: the same for `snakes` and `snakeMap`.
    pub(super) fn stem(&self) -> String {
        self.without(&[FILLERS, PLACES]).trim_end_matches('s').into()
    }

    pub(super) fn is_one_word(&self) -> bool {
        self.0.len() == 1
    }

    /// Whether two numbers under it need not be one jump: `snakes`, or `snake_position`.
    pub(super) fn is_plural(&self) -> bool {
        self.0.iter().any(|word| word.ends_with('s'))
            || self.has("list array and")
            || self.has(PLACES)
    }

    /// Whether it speaks of jumps at all, be it known or not.
    pub(super) fn mentions_jumps(&self) -> bool {
        let plain = self.0.concat();
        Label::WORDS.iter().any(|word| plain.contains(word)) || self.has(JUMPS)
    }

    /// Whether its last word, which says what a thing is, is harmless: `playerIds`, not `playerTraps`.
    pub(super) fn ends_harmlessly(&self) -> bool {
        self.0.last().is_some_and(|word| lists(HARMLESS, word))
    }

    pub(super) fn key(&self) -> Option<Key> {
        // `maxPoints` is a score, but `winPoint` is a square.
        let is_last =
            self.has(PLACES) && self.has(if self.has("point") { "win winning" } else { LAST });
        if is_last && self.without(&[FILLERS, PLACES, LAST, "board"]).is_empty() {
            return Some(Key::Squares);
        }
        let plain = self.without(&[FILLERS]);
        let is_named = |name: &str| name == plain || plain.strip_prefix("board") == Some(name);
        KEYS.into_iter().find(|(_, names)| names.split(' ').any(is_named)).map(|(key, _)| key)
    }

    pub(super) fn meaning(&self) -> Meaning {
        let rest = self.without(&[FILLERS, PLACES, JUMPS]);
        let is_whole_board = self.0.last().is_some_and(|word| lists("board game", word));
        let is_group =
            self.without(&[FILLERS, PLACES, JUMPS, GROUPS]).chars().all(char::is_numeric);
        let is_count = self.has("num number count total max min n");
        let end = self.without(&[FILLERS, PLACES, JUMPS, NUMBERING]);
        match ENDS.into_iter().find(|(_, words)| lists(words, &end)) {
            Some((end, _)) => Meaning::End(end),
            None if is_group && self.has(JUMPS) && !is_whole_board => Meaning::Jumps,
            None if is_group
                && (self.has(GROUPS)
                    || self.has("list item entries")
                    || self.0 == ["positions"]) =>
            {
                Meaning::Group
            }
            None if self.has("type kind") => Meaning::Kind,
            None if self.has("dice die roll") && !self.ends_harmlessly() => Meaning::Dice,
            None if self.has(HARMLESS) || self.has(JUMPS) && is_count => Meaning::Harmless,
            None if self.has(PLACES) && rest == "size" => Meaning::Harmless,
            None => Meaning::Unknown,
        }
    }

    /// Whether a harmless name stays so over several numbers: `imageSize`, not `colorfulHoles`.
    pub(super) fn is_wholly_harmless(&self) -> bool {
        let ends_in = |list| self.0.last().is_some_and(|word| lists(list, word));
        [HARMLESS, PLACES, "size value scheme palette setting config"].into_iter().any(ends_in)
    }
}
