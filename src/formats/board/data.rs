//! Boards in maps and lists. No key is dropped unless it is known to be harmless.

use super::json_node::{MOST_ENTRIES, Node};
use super::keys::{BoardKey, JumpKey, plain};
use super::text::quoted;
use super::{Draft, Extras, Fault, Form, Label, Overrides, Reading, Setting, lists, number};
use crate::formats::proto_json;
use crate::solver::snakes::Board;

/// How deep jumps may lie within other objects.
const MOST_DEPTH: u32 = 4;
/// The most bytes of rules or of a name.
const MOST_EXTRA_BYTES: usize = 1 << 20;
/// A larger "size" that holds every jump is the number of squares, not a side.
const LONGEST_SIDE: u32 = 20;

struct Reader<'a> {
    overrides: Overrides,
    form: Form,
    draft: Draft,
    extras: Extras,
    /// The settings seen so far.
    seen: Vec<(BoardKey, Node<'a>)>,
    /// Whether it uses only the names of the `Board` message, which has no default size.
    is_board_message: bool,
}

/// `syntax` is what the document was before it became JSON.
pub(super) fn read(root: Node, syntax: Form, overrides: Overrides) -> Result<Reading, Fault> {
    let is_board_message = syntax == Form::Json;
    let mut reader = Reader {
        overrides,
        form: syntax,
        draft: Draft::usual(),
        extras: Extras::default(),
        seen: Vec::new(),
        is_board_message,
    };
    reader.content(root, None, 0)?;
    reader.settle()?;
    Ok(Reading { form: reader.form, drafts: vec![reader.draft], extras: reader.extras })
}

/// The meaning of each key. An unknown one is a fault, and so is a repeat.
fn meanings<'a, K>(
    entries: &[(Node<'a>, Node<'a>)],
    known: &str,
    meaning: impl Fn(&str, Node) -> Option<K>,
) -> Result<Vec<(K, Node<'a>)>, Fault> {
    if entries.len() == MOST_ENTRIES {
        return Err(entries[0].0.fault("this object has too many keys"));
    }
    let mut names = std::collections::HashSet::new();
    let mut meanings = Vec::new();
    for &(key, value) in entries {
        let fault = |what: &str| key.fault(format!("the key {} is {what}", quoted(&key.text())));
        let name = plain(&key.text());
        let meaning = meaning(&name, value)
            .ok_or_else(|| fault(&format!("unknown; the usual keys here are {known}")))?;
        if !names.insert(name) {
            return Err(fault("given twice"));
        }
        meanings.extend((!value.is_null()).then_some((meaning, value)));
    }
    Ok(meanings)
}

impl<'a> Reader<'a> {
    fn seen(&self, key: BoardKey) -> Option<Node<'a>> {
        self.seen.iter().find(|entry| entry.0 == key).map(|entry| entry.1)
    }

    /// Reads jumps in any shape, or an object with more of the board.
    fn content(&mut self, node: Node<'a>, label: Option<Label>, depth: u32) -> Result<(), Fault> {
        self.is_board_message &= label.is_none();
        match (node.object(), node.array()) {
            (Some(entries), _)
                if entries.first().is_none_or(|(key, _)| number::is_numeric(&key.text())) =>
            {
                self.is_board_message = false;
                entries.into_iter().try_for_each(|(source, target)| self.add(source, target, label))
            }
            (Some(entries), _) if depth < MOST_DEPTH => self.board(&entries, label, depth),
            (_, Some(items)) => self.list(node, &items, label, depth),
            _ => Err(node.mismatch(
                if depth == 0 { "the board" } else { "this" },
                "a list or a map of jumps",
            )),
        }
    }

    fn board(
        &mut self,
        entries: &[(Node<'a>, Node<'a>)],
        label: Option<Label>,
        depth: u32,
    ) -> Result<(), Fault> {
        // A program may call its one variable anything.
        let is_only_variable = depth == 0 && self.form == Form::Code && entries.len() == 1;
        let meaning = |name: &str, value: Node| {
            BoardKey::of(name, value.is_scalar())
                .or(is_only_variable.then_some(BoardKey::Content(None)))
        };
        let mut meanings = meanings(
            entries,
            "squares, start, preset, jumps, ladders, snakes, name, rules, houseRules, players",
            meaning,
        )?;
        // Jumps come last, since a width or a count may be needed to read them.
        meanings.sort_by_key(|(key, _)| matches!(key, BoardKey::Content(_)));
        for (key, value) in meanings {
            match key {
                BoardKey::Content(inner) => self.content(value, inner.or(label), depth + 1)?,
                BoardKey::Harmless => {}
                _ if self.seen(key).is_some_and(|earlier| {
                    key != BoardKey::Name && earlier.text() != value.text()
                }) =>
                {
                    return Err(value.fault("this is given twice, under two names"));
                }
                _ => self.seen.push((key, value)),
            }
        }
        Ok(())
    }

    fn list(
        &mut self,
        list: Node<'a>,
        items: &[Node<'a>],
        label: Option<Label>,
        depth: u32,
    ) -> Result<(), Fault> {
        let forced = self.overrides.form;
        let Some(first) = items.first() else {
            return if depth == 0 { lists::grid(list).map(drop) } else { Ok(()) };
        };
        if items.len() == MOST_ENTRIES {
            return Err(list.fault("this list is too long for any board"));
        }
        let row = first.array().map(|cells| cells.len());
        // Two pairs are a grid too, unless a name says what they are.
        let is_named = label.is_some()
            || depth > 0 && self.form != Form::Code
            || depth > 0 && !list.source().contains('-');
        let is_grid = row
            .is_some_and(|cells| label.is_none() && (cells != 2 || items.len() == 2 && !is_named));
        if forced == Some(Form::Grid)
            || is_grid && forced != Some(Form::Pairs) && (depth == 0 || row == Some(items.len()))
        {
            return self.replace(Form::Grid, list, lists::grid(list)?);
        }
        if !first.is_scalar() {
            self.is_board_message &= depth > 0;
            return items.iter().try_for_each(|&item| self.jump(item, label));
        }

        let count = self.seen(BoardKey::PairCount).and_then(|count| number::whole(&count.text()));
        match forced {
            Some(form @ Form::BySquare) => self.replace(form, list, lists::by_square(items, 0)?),
            Some(form @ Form::BySquareFromZero) => self.replace(form, list, lists::by_square(items, 1)?),
            _ if forced == Some(Form::GeeksForGeeks) || count.is_some_and(|count| count.checked_mul(2) == Some(items.len() as i64)) => {
                self.replace(Form::GeeksForGeeks, list, Draft::of_site(30))?;
                lists::flat_pairs(&mut self.draft, list, items, label)
            }
            Some(Form::Pairs) => {
                (self.form, self.is_board_message) = (Form::Pairs, false);
                lists::flat_pairs(&mut self.draft, list, items, label)
            }
            _ => Err(list.fault(
                "a flat list of numbers could be pairs, or have an entry for each square; add --format pairs, \
                 by-square (entry i is square i) or by-square-0 (square 1 is counted as 0)",
            )),
        }
    }

    /// Takes a draft that is the whole board.
    fn replace(&mut self, form: Form, node: Node, draft: Draft) -> Result<(), Fault> {
        if !self.draft.jumps.is_empty() {
            return Err(node.fault("this is a whole board, but there are other jumps before it"));
        }
        (self.form, self.draft, self.is_board_message) = (form, draft, false);
        Ok(())
    }

    fn add(&mut self, source: Node, target: Node, label: Option<Label>) -> Result<(), Fault> {
        self.draft.add_labelled(
            source.offset(),
            source.square("a jump's source")?,
            target.square("a jump's target")?,
            label,
        )
    }

    fn jump(&mut self, item: Node<'a>, outer: Option<Label>) -> Result<(), Fault> {
        let mismatch =
            || item.mismatch("a jump", r#"[source, target] or {"source": ..., "target": ...}"#);
        let entries = match (item.array().as_deref(), item.object()) {
            (Some(&[source, target]), _) => return self.add(source, target, outer),
            (_, Some(entries)) => entries,
            _ => return Err(mismatch()),
        };
        if let [(source, target)] = entries[..]
            && number::is_numeric(&source.text())
        {
            return self.add(source, target, outer);
        }
        let mut fields = meanings(
            &entries,
            "source and target, from and to, start and end, head and tail, bottom and top",
            |name, _| JumpKey::of(name),
        )?;
        let is_proto = entries
            .iter()
            .all(|(key, _)| ["source", "target"].contains(&plain(&key.text()).as_str()));
        self.is_board_message &= is_proto;
        let kind = fields.iter().find(|field| field.0 == JumpKey::Kind).map(|field| field.1);
        let label = match (kind.map(|kind| (kind, Label::within(&kind.text()))), outer) {
            (Some((kind, None)), None) => {
                return Err(kind.mismatch("a jump's type", "ladder or snake"));
            }
            (Some((kind, Some(own))), Some(outer)) if own != outer => {
                return Err(kind.fault("this type goes against the list that it is in"));
            }
            (own, _) => own.and_then(|own| own.1).or(outer),
        };
        fields.retain(|field| !matches!(field.0, JumpKey::Kind | JumpKey::Harmless));
        let field = |wanted| fields.iter().find(|field| field.0 == wanted).map(|field| field.1);
        let high = [Label::Snake, Label::Ladder]
            .into_iter()
            .find_map(|usual| Some((usual, field(JumpKey::High(usual))?)));

        match (
            fields.len(),
            field(JumpKey::Source),
            field(JumpKey::Target),
            high.zip(field(JumpKey::Low)),
        ) {
            (2, Some(source), Some(target), _) => self.add(source, target, label),
            // ProtoJSON leaves out a target of 0.
            (1, Some(source), ..) if is_proto && label.is_none() => {
                self.draft.add(source.offset(), source.square("a jump's source")?, 0)
            }
            (2, _, _, Some(((usual, high), low))) => match label.unwrap_or(usual) {
                Label::Snake => self.add(high, low, Some(Label::Snake)),
                // People disagree on which end of a ladder is its head.
                Label::Ladder
                    if usual == Label::Snake
                        && high.square("a head")? < low.square("a tail")? =>
                {
                    self.add(high, low, label)
                }
                Label::Ladder => self.add(low, high, Some(Label::Ladder)),
            },
            (4, ..) => match [0, 1, 2, 3].map(|index| field(JumpKey::Coordinate(index))) {
                [Some(x), Some(y), Some(x2), Some(y2)] => {
                    let (source, target) = (self.cell(x, y)?, self.cell(x2, y2)?);
                    self.draft.add_labelled(item.offset(), source, target, label)
                }
                _ => Err(mismatch()),
            },
            _ => Err(mismatch()),
        }
    }

    /// The square at a column and a row.
    fn cell(&mut self, x: Node, y: Node) -> Result<u32, Fault> {
        let Some(width) =
            self.seen(BoardKey::Width).filter(|_| self.overrides.form == Some(Form::Xy))
        else {
            return Err(x.fault("cells by x and y could be counted from any corner; if they count from 0 at square 1, and the file has a width, add --format xy"));
        };
        self.form = Form::Xy;
        let (width, column, row) = (width.square("the width")?, x.square("x")?, y.square("y")?);
        let along =
            (column < width).then(|| if row % 2 == 0 { column + 1 } else { width - column });
        along
            .and_then(|along| row.checked_mul(width)?.checked_add(along))
            .ok_or_else(|| x.fault("this cell is off the board"))
    }

    /// Applies the settings, now that all the jumps are known.
    fn settle(&mut self) -> Result<(), Fault> {
        let squares = self.squares()?;
        self.draft.squares = squares.or(self.draft.squares.filter(|_| !self.is_board_message));
        if let Some(node) = self.seen(BoardKey::Preset) {
            match node.text().as_str() {
                "PRESET_UNSPECIFIED" | "0" => {}
                "PRESET_CHUTES_AND_LADDERS" | "1"
                    if squares.is_some_and(|squares| squares.value != 0)
                        || !self.draft.jumps.is_empty() =>
                {
                    return Err(node.fault(
                        "a preset takes the place of squares and jumps; give one or the other",
                    ));
                }
                "PRESET_CHUTES_AND_LADDERS" | "1" => {
                    self.draft = Draft::preset(&Board::chutes_and_ladders())
                }
                _ => return Err(node.mismatch("preset", "PRESET_CHUTES_AND_LADDERS")),
            }
        }
        if let Some(node) = self.seen(BoardKey::Start) {
            self.draft.start = setting(node, node.square("start")?);
        }
        self.extras = Extras {
            name: self
                .seen(BoardKey::Name)
                .filter(|name| name.is_scalar() && name.source().len() <= MOST_EXTRA_BYTES)
                .map(Node::text),
            rules: self.seen(BoardKey::Rules).map(message).transpose()?,
            house_rules: self.seen(BoardKey::HouseRules).map(message).transpose()?,
            players: self
                .seen(BoardKey::Players)
                .map(|node| {
                    node.array()
                        .map_or_else(|| node.square("players"), |names| Ok(names.len() as u32))
                })
                .transpose()?
                .map(u32::cast_signed),
        };
        if let Some(count) = self.seen(BoardKey::DiceCount) {
            self.extras.rules.get_or_insert_default().dice.get_or_insert_default().count =
                count.square("the number of dice")?.cast_signed();
        }
        if let Some(sides) = self.seen(BoardKey::DiceSides) {
            self.extras.rules.get_or_insert_default().dice.get_or_insert_default().sides =
                sides.square("the sides of a die")?.cast_signed();
        }
        Ok(())
    }

    fn squares(&self) -> Result<Option<Setting>, Fault> {
        if let Some(node) = self.seen(BoardKey::Squares) {
            return Ok(Some(setting(node, node.square("squares")?)));
        }
        if let (Some(width), Some(height)) =
            (self.seen(BoardKey::Width), self.seen(BoardKey::Height))
        {
            return Ok(Some(setting(
                width,
                width.square("the width")?.saturating_mul(height.square("the height")?),
            )));
        }
        let count = self.seen(BoardKey::PairCount).filter(|_| self.form != Form::GeeksForGeeks);
        let vague = [BoardKey::Size, BoardKey::Width, BoardKey::Height]
            .into_iter()
            .find_map(|key| self.seen(key))
            .or(count);
        let Some(node) = vague.filter(|_| self.overrides.squares.is_none()) else {
            return Ok(None);
        };
        let size = node.square("the size")?;
        // A grid or an array shows its own size.
        let shown = self
            .draft
            .squares
            .filter(|_| matches!(self.form, Form::Grid | Form::BySquare | Form::BySquareFromZero));
        if shown.is_some_and(|shown| [size, size.saturating_mul(size)].contains(&shown.value)) {
            return Ok(None);
        }
        if size > LONGEST_SIDE
            && self.draft.jumps.iter().all(|jump| jump.source.max(jump.target) <= size)
        {
            return Ok(Some(setting(node, size)));
        }
        Err(node.fault(format!(
            "a size of {size} could mean {size} squares or {size} x {size}; add --squares"
        )))
    }
}

fn setting(node: Node, value: u32) -> Setting {
    Setting { value, origin: "from the file", at: Some(node.offset()) }
}

/// Rules, written as in a request.
fn message<M: prost::Name + Default>(node: Node) -> Result<M, Fault> {
    if node.source().len() > MOST_EXTRA_BYTES {
        return Err(node.fault("these rules are too long"));
    }
    proto_json::from_str(node.source()).map_err(|error| {
        let message = error.to_string();
        let cause: String =
            message.split(" at line ").next().unwrap_or_default().chars().take(200).collect();
        node.fault(format!("these are not valid {}: {cause}", M::NAME))
    })
}
