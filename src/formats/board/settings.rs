//! What a file says besides its jumps: the size, the start, the rules and so on.

use std::collections::BTreeMap;

use super::names::Key;
use super::tree::{self, Node, Value};
use super::{Draft, Extras, Fault, Form, Setting};
use crate::formats::proto_json;
use crate::solver::snakes::Board;
use crate::v1;

/// A larger "size" that holds every jump is the number of squares, not a side.
pub(super) const LONGEST_SIDE: u32 = 20;

#[derive(Default)]
pub(super) struct Settings<'a>(BTreeMap<Key, &'a Node>);

impl<'a> Settings<'a> {
    pub(super) fn get(&self, key: Key) -> Option<&'a Node> {
        self.0.get(&key).copied()
    }

    /// Takes `value` if it has the shape of that setting, and says if it did.
    pub(super) fn take(&mut self, key: Key, value: &'a Node) -> Result<bool, Fault> {
        let fits = match key {
            Key::Rules | Key::HouseRules => true,
            Key::Players => value.is_scalar() || !value.items().is_empty(),
            Key::Pieces => !value.is_scalar() && value.children().iter().all(Node::is_number),
            _ => value.is_scalar(),
        };
        let first = if fits { *self.0.entry(key).or_insert(value) } else { return Ok(false) };
        if key != Key::Name && !std::ptr::eq(first, value) && first.to_json() != value.to_json() {
            return Err(value.fault("this is given twice, under two names"));
        }
        Ok(true)
    }

    /// Applies the settings, now that all the jumps are known.
    pub(super) fn apply(&self, draft: &mut Draft, form: Form) -> Result<Extras, Fault> {
        let squares = self.squares(draft, form)?;
        // Where the jumps suit the usual board, 101 may be an array's length, and 600 a window's pixels.
        if let Some(Setting { value: value @ (101 | 201..), at: Some(at), .. }) = squares
            && form == Form::Code
            && draft.highest_square() <= 100
        {
            let doubt = format!("{value} may not be the number of squares; add --squares");
            draft.unclear_size = Some((value, Fault::at(at, doubt)));
        }
        draft.squares = squares.or(draft.squares);
        match self.get(Key::Preset).map(|preset| (preset, preset.text())) {
            None | Some((_, "PRESET_UNSPECIFIED" | "0")) => {}
            Some((preset, "PRESET_CHUTES_AND_LADDERS" | "1")) => {
                if squares.is_some_and(|squares| squares.value != 0) || !draft.jumps.is_empty() {
                    let fault =
                        "a preset takes the place of squares and jumps; give one or the other";
                    return Err(preset.fault(fault));
                }
                *draft = Draft::preset(&Board::chutes_and_ladders());
            }
            Some((other, _)) => return Err(other.mismatch("preset", "PRESET_CHUTES_AND_LADDERS")),
        }
        if let Some(start) = self.get(Key::Start) {
            draft.start = Setting::in_file(start.square("start")?, start.at);
        }
        self.extras()
    }

    fn extras(&self) -> Result<Extras, Fault> {
        let count = |node: &Node| match &node.value {
            Value::List(players) => Ok(players.len() as i32),
            _ => node.square("this").map(u32::cast_signed),
        };
        let piece = |square| count(square).map(|square| v1::Piece { square, misses_turn: false });
        let pieces = self.get(Key::Pieces).into_iter().flat_map(Node::items);
        let mut extras = Extras {
            name: self.get(Key::Name).map(|name| name.text().into()),
            rules: self.get(Key::Rules).map(message).transpose()?,
            house_rules: self.get(Key::HouseRules).map(message).transpose()?,
            players: self.get(Key::Players).map(count).transpose()?,
            pieces: pieces.map(piece).collect::<Result<_, _>>()?,
        };
        if let Some(dice) = self.get(Key::DiceCount) {
            extras.dice().count = count(dice)?;
        }
        if let Some(sides) = self.get(Key::DiceSides) {
            extras.dice().sides = count(sides)?;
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
            if let Some(node) = self.get(Key::Size)
                && let Ok(size) = node.square("")
                && ![size, size.saturating_mul(size)].contains(&squares)
            {
                let doubt = "this size goes against the width and the height; add --squares";
                draft.unclear_size = Some((size, node.fault(doubt)));
            }
            return Ok(Some(Setting::in_file(squares, width.at)));
        }
        let n = self.get(Key::N).filter(|_| form != Form::GeeksForGeeks);
        let vague = [Key::Size, Key::Width, Key::Height].into_iter().find_map(|key| self.get(key));
        let Some(vague) = vague.or(n) else { return Ok(None) };
        let Ok(size) = vague.square("") else {
            let doubt = vague.mismatch("the size", "a whole number; add --squares");
            draft.unclear_size = Some((0, doubt));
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

/// Rules, written as in a request.
fn message<M: prost::Name + Default>(rules: &Node) -> Result<M, Fault> {
    proto_json::from_str(&rules.to_json()).map_err(|error| {
        rules.fault(format!("these are not valid {}: {:.200}", M::NAME, tree::cause(&error)))
    })
}
