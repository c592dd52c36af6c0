//! What the names in a file mean. Each list has whole words, in the singular, between spaces.

use super::Label;

const JUMPS: &str =
    "portal transition teleport teleporter shortcut obstacle entity entities transport warp";
const BOARDS: &str = "board grid game config configuration setting data move arr service layout";
/// They declare, build or fill a collection, and leave its numbers as they are.
const WRAPPERS: &str = "add all append apply array as at back build builder collection copy create \
    dict dictionary emplace entry entries extend freeze from hash hashmap immutable insert int integer it \
    item java key lazy linked list m make map mutable new object of ordered pair push put read only \
    register return self set static std stream switch this to tree tuple u i unmodifiable unordered \
    update usize util value vec vector when match with shared unique box some";
/// Their numbers are no squares, even in a name such as `snakeColor`. These may also end a longer word.
const PICTURES: &str = "color colour image icon url sprite emoji";
/// The same, as whole words only.
const DRAWING: &str = "img draw paint font screen window canvas pixel px rect sound animation speed \
    margin padding radius rgb random generate coord coordinate";
/// Their numbers are no squares, unless the name also speaks of jumps.
const HARMLESS: &str = "id uuid no index name title label description comment note text message \
    author version theme date year created createdat license difficulty schema player turn round \
    seed rand randint randrange range dice die roll print println printf log format sleep \
    delay timeout port fps count length score weight row col white black \
    red green blue yellow gray grey";
/// They say nothing about which setting or which jump is meant.
const FILLERS: &str = "k m default standard self this the set with";
const PLACES: &str = "square cell tile position pos point space field spot";
/// With a place, they name the final square: `WINNING_POSITION`.
const LAST: &str = "win winning final last max total num number count end goal finish target";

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

const KEYS: [(Key, &str); 13] = [
    (
        Key::Squares,
        "squares cells tiles goal finish end maxval totalsquares numsquares numberofsquares \
        totalcells numcells numberofcells lastsquare finalsquare winningsquare winningposition winposition \
        winningscore winscore",
    ),
    (Key::Size, "size board boardsize gridsize dimension boardlength"),
    (Key::Width, "width cols columns numcols numcolumns numberofcolumns colcount columncount"),
    (Key::Height, "height rows numrows numberofrows rowcount"),
    (Key::Start, "start startsquare startposition startpos startcell startingposition"),
    (Key::Preset, "preset"),
    (Key::Name, "name title"),
    (Key::Rules, "rules"),
    (Key::HouseRules, "houserules"),
    (Key::Players, "players numplayers numberofplayers playercount"),
    (Key::Pieces, "pieces"),
    (Key::DiceCount, "numdice numberofdice numberofdies dicecount"),
    (Key::DiceSides, "sides dicesides diesides dicefaces"),
];

/// A part of one jump. People call a snake's high end its head, and a ladder's its top.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Field {
    Source,
    Target,
    Head,
    Top,
    Low,
    /// x, y, x2 and y2, by their index.
    Coordinate(usize),
}

const ENDS: [(Field, &str); 5] = [
    (Field::Source, "source from start src begin"),
    (Field::Target, "target to end dst dest destination finish"),
    (Field::Head, "head mouth"),
    (Field::Top, "top"),
    (Field::Low, "tail bottom base foot feet"),
];

/// What a name says of the numbers under it.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Topic {
    Jumps,
    /// Settings, or jumps.
    Board,
    Harmless,
    #[default]
    Unknown,
}

/// A name's words, in lower case.
pub(super) struct Name(Vec<String>);

/// Whether `list` has the word or its singular.
fn lists(list: &str, word: &str) -> bool {
    let is_listed = |word: &str| list.contains(word) && list.split(' ').any(|one| one == word);
    let singular = word.strip_suffix('s').filter(|stem| stem.len() > 1);
    is_listed(word) || singular.is_some_and(is_listed)
}

impl Name {
    /// The rest of a longer name is ignored.
    pub(super) const LONGEST: usize = 100;
    /// What ends a name in a path, as in `game.snakes`, `Board::snakes` and `game->snakes`.
    pub(super) const PATH_MARKS: [char; 3] = ['.', ':', '>'];

    /// Splits `snakeHead2`, `SNAKE_HEAD_2` and `snake.head.2` alike.
    pub(super) fn new(name: &str) -> Self {
        let letters: Vec<char> = name.chars().take(Self::LONGEST).collect();
        let words = letters.chunk_by(|a, b| {
            a.is_numeric() && b.is_numeric()
                || a.is_alphabetic() && b.is_alphabetic() && (a.is_uppercase() || !b.is_uppercase())
        });
        let words = words.filter(|word| word[0].is_alphanumeric());
        Self(words.map(|word| String::from_iter(word).to_lowercase()).collect())
    }

    pub(super) fn has(&self, list: &str) -> bool {
        self.0.iter().any(|word| lists(list, word))
    }

    /// The words that are in none of the lists, run together.
    pub(super) fn without(&self, all: &[&str]) -> String {
        let kept = self.0.iter().filter(|word| !all.iter().any(|list| lists(list, word)));
        kept.map(String::as_str).collect()
    }

    pub(super) fn is_plural(&self) -> bool {
        self.0.iter().any(|word| word.len() > 3 && word.ends_with('s')) || self.has("list array")
    }

    pub(super) fn names_jumps(&self) -> bool {
        let plain = self.0.concat();
        Label::WORDS.iter().chain(&["jump"]).any(|word| plain.contains(word)) || self.has(JUMPS)
    }

    /// Whether it is `snakes` or the like, and not `snake` or `snakeHeads`.
    pub(super) fn is_jump_list(&self) -> bool {
        self.is_plural() && self.names_jumps() && self.field().is_none()
    }

    /// Whether it is `snake_pos` or the like, and not `snake1_pos` or `snakePositions`.
    pub(super) fn is_place_of_one_jump(&self) -> bool {
        let is_place = self.last_word().has("pos position location xy");
        is_place && self.0.len() == 2 && self.names_jumps() && !self.is_plural()
    }

    /// Whether it says what kind of jump something is.
    pub(super) fn is_type(&self) -> bool {
        self.has("type kind")
    }

    /// Whether it is `numSnakes` or the like.
    pub(super) fn is_count(&self) -> bool {
        let plain = self.0.concat();
        self.has("max min no n")
            || ["num", "count", "total"].iter().any(|word| plain.contains(word))
    }

    /// Whether it leaves the meaning to the name outside it, as `new`, `put` and `HashMap` do.
    pub(super) fn is_wrapper(&self) -> bool {
        self.without(&[WRAPPERS]).chars().all(char::is_numeric)
    }

    /// Whether it could be the square that a player is on.
    pub(super) fn may_be_square(&self) -> bool {
        self.topic() != Topic::Harmless || self.has(PLACES) || self.has("player score")
    }

    pub(super) fn last_word(&self) -> Self {
        Self(self.0.last().cloned().into_iter().collect())
    }

    /// Whether its last word, which says what a thing is, is harmless: `playerIds`, not `playerTraps`.
    pub(super) fn ends_harmlessly(&self) -> bool {
        let last = self.last_word();
        last.topic() == Topic::Harmless
            || last.has(PLACES)
            || last.has("size face value scheme palette at")
    }

    pub(super) fn topic(&self) -> Topic {
        let ends_in = |list| self.0.last().is_some_and(|word| lists(list, word));
        let plain = self.0.concat();
        let stem = plain.trim_end_matches('s');
        let names_jumps = self.names_jumps();
        let is_picture = |word| stem.ends_with(word) || !names_jumps && stem.starts_with(word);
        match names_jumps {
            _ if self.has(DRAWING) || self.has(PICTURES) || PICTURES.split(' ').any(is_picture) => {
                Topic::Harmless
            }
            true if ends_in("size dim dimension scale") => Topic::Harmless,
            true if ends_in("game board service") => Topic::Board,
            true => Topic::Jumps,
            false if self.has(HARMLESS) => Topic::Harmless,
            false if ends_in(BOARDS) || matches!(&*plain, "positions" | "list") => Topic::Board,
            false => Topic::Unknown,
        }
    }

    pub(super) fn key(&self) -> Option<Key> {
        if self.0 == ["n"] {
            return Some(Key::N);
        }
        // `maxPoints` is a score, but `winPoint` is a square.
        let is_last_square =
            self.has(PLACES) && self.has(if self.has("point") { "win winning" } else { LAST });
        if is_last_square && self.without(&[FILLERS, PLACES, LAST, "board of"]).is_empty() {
            return Some(Key::Squares);
        }
        let plain = self.without(&[FILLERS]);
        let is_named = |names: &str| {
            names.split(' ').any(|name| name == plain || plain.strip_prefix("board") == Some(name))
        };
        KEYS.into_iter().find(|(_, names)| is_named(names)).map(|(key, _)| key)
    }

    /// The field that this names, and the rest of the name, which the jump's other fields share.
    pub(super) fn field(&self) -> Option<(Field, String)> {
        let plain = self.0.concat();
        let coordinates = ["x x1", "y y1", "x2", "y2"];
        if let Some(index) = coordinates.iter().position(|list| lists(list, &plain)) {
            return Some((Field::Coordinate(index), String::new()));
        }
        let bare = PLACES.split(' ').find_map(|place| plain.strip_suffix(place)).unwrap_or(&plain);
        if let Some((field, _)) = ENDS.into_iter().find(|(_, words)| lists(words, bare)) {
            return Some((field, String::new()));
        }
        let mut ends = ENDS.into_iter().filter(|(_, words)| self.has(words));
        let (field, words) = ends.next()?;
        // `marginTop` and `snakeHeadColor` are no ends, but `colorSnakeHead` may be.
        let last = self.last_word();
        let telling = if self.names_jumps() { &last } else { self };
        if ends.next().is_some()
            || telling.has(DRAWING)
            || telling.has(PICTURES)
            || self.has("x y row col")
        {
            return None;
        }
        let shared = self.without(&[words, FILLERS, PLACES, WRAPPERS]);
        Some((field, shared.trim_end_matches('s').into()))
    }
}
