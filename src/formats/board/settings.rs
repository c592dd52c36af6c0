//! What a file says besides its jumps: the size, the start, the rules and so on.

use std::collections::BTreeMap;

use super::names::Key;
use super::tokens::{Kind, Token, tokens};
use super::tree::{Node, Shape};
use super::{Draft, Extras, Fault, Form, Setting};
use crate::formats::proto_json;
use crate::solver::snakes::Board;
use crate::v1;

/// The most bytes of rules or of a name.
const MOST_EXTRA_BYTES: usize = 1 << 20;
/// A larger "size" that holds every jump is the number of squares, not a side.
pub(super) const LONGEST_SIDE: u32 = 20;
/// In a program, a larger width or height is a window's, in pixels.
pub(super) const WIDEST: u32 = 200;

#[derive(Default)]
pub(super) struct Settings<'a> {
    is_code: bool,
    values: BTreeMap<Key, &'a Node<'a>>,
    /// A size that a program works out, such as `rows * 12`.
    computed_size: Option<Token<'a>>,
}

impl<'a> Settings<'a> {
    pub(super) fn new(is_code: bool) -> Self {
        Self { is_code, ..Self::default() }
    }

    pub(super) fn get(&self, key: Key) -> Option<Token<'a>> {
        self.values.get(&key).map(|value| value.token)
    }

    /// Whether the offset is within a setting's value.
    pub(super) fn covers(&self, at: usize) -> bool {
        self.values
            .values()
            .any(|Node { token, .. }| (token.at..token.at + token.source.len()).contains(&at))
    }

    /// Takes `value` if it has the shape of that setting, and says if it did.
    pub(super) fn take(&mut self, key: Key, value: &'a Node<'a>) -> Result<bool, Fault> {
        let token = value.token;
        if matches!(key, Key::Squares | Key::Size) && may_give_unusual_size(value) {
            self.computed_size = Some(token);
        }
        let fits = match (key, value.shape) {
            _ if token.is("null None") || token.source.len() > MOST_EXTRA_BYTES => false,
            (Key::Rules | Key::HouseRules, _) => !self.is_code || value.opens('{'),
            (Key::Players, Shape::List) => {
                !value.children.is_empty()
                    && value.children.iter().all(|player| player.shape != Shape::Entry)
            }
            (Key::Pieces, _) => !self.is_code && (token.is("[]") || value.numbers().is_some()),
            (Key::Name | Key::Preset, Shape::Leaf) => token.kind != Kind::Word || !self.is_code,
            (Key::Width | Key::Height, _)
                if self.is_code && token.whole() > Some(WIDEST.into()) =>
            {
                false
            }
            (_, Shape::Leaf) if self.is_code => {
                token.kind == Kind::Number && (key == Key::Start || !token.is("0 -1"))
            }
            (_, shape) => shape == Shape::Leaf,
        };
        if fits
            && self.values.entry(key).or_insert(value).token.at != token.at
            && key != Key::Name
            && self.values[&key].token.text() != token.text()
        {
            return Err(token.fault("this is given twice, under two names"));
        }
        Ok(fits)
    }

    /// Applies the settings, now that all the jumps are known.
    /// `is_program` is whether the file has more than plain data.
    pub(super) fn apply(
        &self,
        draft: &mut Draft,
        form: Form,
        is_program: bool,
    ) -> Result<Extras, Fault> {
        let squares = self.squares(draft, form)?;
        // Where the jumps suit the usual board, 101 may be an array's length, and 600 a window's pixels.
        let highest = draft.highest_square();
        if let Some(Setting { value, at: Some(at), .. }) = squares
            && self.is_code
            && highest <= 100
            && (is_program && value == 101 || value > WIDEST && (is_program || highest > 80))
        {
            let doubt = format!("{value} may not be the number of squares; add --squares");
            draft.unclear_size = Some((value, Fault::at(at, doubt)));
        }
        draft.squares = squares.or(draft.squares);
        if let Some(formula) = self.computed_size
            && draft.squares.is_none_or(Setting::is_usual)
        {
            let doubt = formula.fault("the board's size is worked out; add --squares");
            draft.unclear_size.get_or_insert((0, doubt));
        }
        if let Some(preset) = self.get(Key::Preset) {
            match preset.text().as_str() {
                "PRESET_UNSPECIFIED" | "0" => {}
                "PRESET_CHUTES_AND_LADDERS" | "1" => {
                    if squares.is_some_and(|squares| squares.value != 0) || !draft.jumps.is_empty()
                    {
                        return Err(preset.fault(
                            "a preset takes the place of squares and jumps; give one or the other",
                        ));
                    }
                    let notes = std::mem::take(&mut draft.notes);
                    *draft = Draft { notes, ..Draft::preset(&Board::chutes_and_ladders()) };
                }
                _ => return Err(preset.mismatch("preset", "PRESET_CHUTES_AND_LADDERS")),
            }
        }
        if let Some(start) = self.get(Key::Start) {
            draft.start = Setting::in_file(start.square("start")?, start.at);
        }
        let count = |key| match self.values.get(&key) {
            Some(list) if list.shape == Shape::List => Ok(Some(list.children.len() as i32)),
            Some(number) => number.token.square("this").map(|count| Some(count.cast_signed())),
            None => Ok(None),
        };
        let mut extras = Extras {
            name: self.get(Key::Name).map(Token::text),
            rules: self.get(Key::Rules).map(message).transpose()?,
            house_rules: self.get(Key::HouseRules).map(message).transpose()?,
            players: count(Key::Players)?,
            pieces: Vec::new(),
        };
        for piece in self.values.get(&Key::Pieces).map_or(&[][..], |list| &list.children) {
            let square = piece.token.square("a piece's square")?.cast_signed();
            extras.pieces.push(v1::Piece { square, misses_turn: false });
        }
        if let Some(dice) = count(Key::DiceCount)? {
            extras.dice().count = dice;
        }
        if let Some(sides) = count(Key::DiceSides)? {
            extras.dice().sides = sides;
        }
        Ok(extras)
    }

    /// The number of squares, if the file is clear about it. If it is unclear, the draft is told.
    fn squares(&self, draft: &mut Draft, form: Form) -> Result<Option<Setting>, Fault> {
        if let Some(squares) = self.get(Key::Squares) {
            return Ok(Some(Setting::in_file(squares.square("squares")?, squares.at)));
        }
        if let (Some(width), Some(height)) = (self.get(Key::Width), self.get(Key::Height)) {
            let squares = width.square("the width")?.saturating_mul(height.square("the height")?);
            return Ok(Some(Setting::in_file(squares, width.at)));
        }
        let n = self.get(Key::N).filter(|_| form != Form::GeeksForGeeks);
        let vague = [Key::Size, Key::Width, Key::Height].into_iter().find_map(|key| self.get(key));
        let Some(vague) = vague.or(n) else { return Ok(None) };
        let Ok(size) = vague.square("") else {
            draft.unclear_size =
                Some((0, vague.mismatch("the size", "a whole number; add --squares")));
            return Ok(None);
        };
        let highest = draft.highest_square();
        // A grid or an array shows its own size, and so do the jumps of the usual 10 x 10 board.
        let is_shown = draft.squares.is_some_and(|shown| {
            [size, size.saturating_mul(size)].contains(&shown.value)
                && (!shown.is_usual() || size == 10 && highest > 50)
        });
        if is_shown {
            return Ok(None);
        }
        if size > LONGEST_SIDE && highest <= size {
            return Ok(Some(Setting::in_file(size, vague.at)));
        }
        let doubt =
            format!("a size of {size} could mean {size} squares or {size} x {size}; add --squares");
        draft.unclear_size = Some((size, vague.fault(doubt)));
        Ok(None)
    }
}

/// Whether it is a formula with numbers that the usual 10 x 10 board has no use for.
fn may_give_unusual_size(value: &Node) -> bool {
    let is_unusual = |part: &Node| part.is_leaf(Kind::Number) && !part.token.is("1 2 10 100");
    value.shape == Shape::Formula && value.children.iter().any(is_unusual)
}

/// Rules, written as in a request. In code, their keys may be bare and their quotes single.
fn message<M: prost::Name + Default>(rules: Token) -> Result<M, Fault> {
    let as_json = |token: Token| match (token.kind, token.source) {
        (_, "true" | "True" | "false" | "False" | "null") => token.source.to_lowercase(),
        (_, "None") => "null".into(),
        (_, "(") => "[".into(),
        (_, ")") => "]".into(),
        (_, "=" | "=>") => ":".into(),
        (Kind::Word | Kind::Text, _) => serde_json::Value::from(token.text()).to_string(),
        _ => token.source.replace('\'', "\""),
    };
    let json: String = tokens(rules.source).map(as_json).collect();
    proto_json::from_str(&json.replace(",]", "]").replace(",}", "}")).map_err(|error| {
        let message = error.to_string();
        let cause = message.split(" at line ").next().unwrap_or_default();
        rules.fault(format!("these are not valid {}: {cause:.200}", M::NAME))
    })
}
