//! The one reader of JSON, YAML and programs: it finds pairs of numbers under the nearest name.
//!
//! It walks the whole [`tree`](super::tree), runs nothing, and hands what it meets to [`Findings`].

use std::collections::{BTreeMap, BTreeSet};

use super::findings::{Findings, Record, key_fault};
use super::names::{Key, Name, Topic};
use super::tokens::{Kind, Token, tokens};
use super::tree::{Node, Shape};
use super::{Fault, Form, Label, lists};

/// Names that differ only in these words hold different boards.
const VARIANTS: &str = "easy medium normal hard small large level self this 1 2 3";

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Place {
    /// Directly under a plural, as in `snakes = [17, 54]`, where two numbers need not be one jump.
    Collection,
    /// In what is one jump at most: an element of a list, or the arguments of `Snake(..)`.
    Element,
    #[default]
    Other,
}

/// What the names around a number say of it.
#[derive(Clone, Copy, Default)]
pub(super) struct Scope<'a> {
    /// The nearest name that means something, or an empty one.
    pub name: Token<'a>,
    pub topic: Topic,
    pub label: Option<Label>,
    place: Place,
}

impl<'a> Scope<'a> {
    /// The scope under a key or a function. In `game.snakes.put`, the part that counts is `snakes`.
    fn under(self, path: Token<'a>) -> Self {
        let mut parts = path.source.trim_matches(['"', '\'']).rsplit(['.', ':', '>']);
        let is_telling = |part: &&str| *part == "list" || !Name::new(part).is_wrapper();
        let Some(part) = parts.find(is_telling) else { return self };
        let name = Name::new(part);
        let topic = match (self.topic, name.topic()) {
            (Topic::Harmless, _) if !name.names_jumps() => return self,
            (Topic::Harmless, _) => Topic::Harmless,
            (Topic::Jumps, Topic::Board) if !name.has("board game") => Topic::Jumps,
            (_, topic) => topic,
        };
        let label = Label::within(part).or(self.label).filter(|_| topic == Topic::Jumps);
        let is_collection = name.is_plural() || topic == Topic::Board;
        let place = if is_collection { Place::Collection } else { Place::Other };
        Self { name: Token { source: part, ..path }, topic, label, place }
    }

    fn at(self, place: Place) -> Self {
        Self { place, ..self }
    }

    pub(super) fn holds_jumps(self) -> bool {
        matches!(self.topic, Topic::Jumps | Topic::Board)
    }
}

/// The fields met in one list, by what their names share.
type Records<'a> = BTreeMap<String, Record<'a>>;

impl<'a> Findings<'a> {
    pub(super) fn scan(&mut self, file: &'a Node<'a>) -> Result<(), Fault> {
        match &file.children[..] {
            [root] if root.shape == Shape::List => self.list(
                root,
                Scope { topic: Topic::Board, place: Place::Collection, ..Scope::default() },
            ),
            // A program may call its one variable anything.
            [only]
                if only.shape == Shape::Entry
                    && only.children[0].shape == Shape::List
                    && Name::new(only.token.source).topic() == Topic::Unknown =>
            {
                let scope = Scope { name: only.token, topic: Topic::Board, ..Scope::default() };
                self.list(&only.children[0], scope.at(Place::Collection))
            }
            _ => self.items(file, Scope::default()),
        }
    }

    fn node(
        &mut self,
        node: &'a Node<'a>,
        scope: Scope<'a>,
        records: &mut Records<'a>,
    ) -> Result<(), Fault> {
        match node.shape {
            Shape::Leaf => self.leaf(node.token, scope),
            Shape::List => self.list(node, scope),
            Shape::Entry if node.token.kind == Kind::Number => self.keyed(node, scope),
            Shape::Entry | Shape::Call if self.field_or_setting(node, scope, records)? => Ok(()),
            Shape::Entry => self.entry(node, scope),
            Shape::Call => self.call(node, scope),
            Shape::Subscript => {
                let scope = scope.under(node.token);
                let entry = &node.children[0];
                if entry.children[0].is_leaf(Kind::Number) && scope.topic != Topic::Harmless {
                    self.subscript(node.token, entry, scope)?;
                }
                self.keyed(entry, scope)
            }
            Shape::Block => self.items(node, Scope::default()),
            Shape::Formula => self.formula(node, scope),
        }
    }

    /// A number or a string that is no part of a pair.
    fn leaf(&mut self, token: Token<'a>, scope: Scope<'a>) -> Result<(), Fault> {
        let count_numbers = || tokens(&token.text()).filter(|t| t.kind == Kind::Number).count();
        match (token.kind, scope.topic) {
            (Kind::Number, Topic::Harmless) => self.pass_over(token, scope),
            (Kind::Number, Topic::Jumps) if token.whole() > Some(0) || !self.is_code() => {
                self.doubt(token, scope)
            }
            (Kind::Number, _) if !self.is_code() => Err(key_fault(scope.name, "unknown")),
            (Kind::Text, Topic::Jumps) if count_numbers() > 0 => self.doubt(token, scope),
            (Kind::Text, _) if !scope.name.source.is_empty() && count_numbers() > 1 => {
                self.doubt(token, scope)
            }
            _ => Ok(()),
        }
    }

    /// Anything that a program works out, such as `2 * n` or `a().b()`.
    fn formula(&mut self, node: &'a Node<'a>, scope: Scope<'a>) -> Result<(), Fault> {
        let parts = &node.children;
        let is_square = |part: &&Node| part.is_leaf(Kind::Number) && part.token.whole() > Some(1);
        let is_choice = parts.iter().any(|part| part.token.is("? if")) && node.count_numbers() > 1;
        let starts_as_pair = parts.first().is_some_and(|first| is_square(&first))
            && parts.iter().filter(is_square).count() > 1;
        if starts_as_pair || is_choice && scope.holds_jumps() {
            let operator = parts.iter().find(|part| part.is_leaf(Kind::Mark));
            return self.doubt(operator.unwrap_or(node).token, scope);
        }
        // `[0] * 101` has lost its first part as a length, and makes an empty array.
        if node.token.is("*") {
            return self.items(node, Scope::default());
        }
        self.items(node, scope)
    }

    /// `17: 4`, or a jump under its own serial number.
    fn keyed(&mut self, entry: &'a Node<'a>, scope: Scope<'a>) -> Result<(), Fault> {
        let value = &entry.children[0];
        if value.is_leaf(Kind::Number) {
            return self.pair([entry.token, value.token], scope);
        }
        let before = self.count();
        let mut records = Records::new();
        self.node(value, scope.at(Place::Element), &mut records)?;
        self.join(records, false)?;
        if self.count() > before || scope.topic == Topic::Harmless {
            self.pass_over(entry.token, Scope { name: entry.token, ..scope })
        } else if scope.holds_jumps() || value.count_numbers() > 0 && entry.token.whole() > Some(1)
        {
            self.doubt(entry.token, scope)
        } else {
            self.leaf(entry.token, scope)
        }
    }

    /// Takes `head: 17`, `heads = [17, 54]`, `size = 30` or `setSize(30)`, and says if it was such.
    fn field_or_setting(
        &mut self,
        node: &'a Node<'a>,
        outer: Scope<'a>,
        records: &mut Records<'a>,
    ) -> Result<bool, Fault> {
        let name = Name::new(node.token.source);
        let value = match &node.children[0].children[..] {
            [only] if node.shape == Shape::Call && only.is_leaf(Kind::Number) => only,
            _ if node.shape == Shape::Call && !(name.names_jumps() && name.is_plural()) => {
                return Ok(false);
            }
            _ => &node.children[0],
        };
        let is_about_board = outer.topic == Topic::Board || outer.name.source.is_empty();
        if let Some(key) = name.key().filter(|_| is_about_board && outer.place != Place::Element)
            && self.settings.take(key, value)?
        {
            return Ok(true);
        }
        let Some((field, shared)) = name.field() else { return Ok(false) };
        // `from: [1, 2]` is a cell by its row and column.
        let is_list = |numbers: &Vec<Token>| {
            numbers.len() != 2 || name.is_plural() || name.names_jumps() && !value.opens('(')
        };
        let numbers = match value.numbers().filter(is_list) {
            _ if outer.topic == Topic::Harmless => return Ok(false),
            Some(numbers) => numbers,
            None if value.is_leaf(Kind::Number)
                || value.shape == Shape::Leaf && !self.is_code() && outer.topic == Topic::Jumps =>
            {
                vec![value.token]
            }
            None if value.count_numbers() > 1 && !name.names_jumps() => {
                return self.doubt(value.token, outer).map(|()| true);
            }
            None => return Ok(false),
        };
        let mut scope = outer;
        if name.names_jumps() {
            let label = Label::within(node.token.source);
            scope = Scope { name: node.token, topic: Topic::Jumps, label, ..outer };
        }
        let record = records.entry(shared).or_insert(Record { scope, fields: BTreeMap::new() });
        record.fields.entry(field).or_default().extend(numbers);
        Ok(true)
    }

    fn entry(&mut self, entry: &'a Node<'a>, outer: Scope<'a>) -> Result<(), Fault> {
        let name = Name::new(entry.token.source);
        let value = &entry.children[0];
        let mut scope = outer.under(entry.token);
        let is_unknown = scope.topic == Topic::Unknown || name.is_wrapper();
        let is_scalar = value.shape == Shape::Leaf;
        let is_count = ["num", "count", "total", "max", "min"]
            .iter()
            .any(|word| name.without(&[]).contains(word));
        if value.token.source.is_empty()
            && !entry.token.is("else public private protected try")
            && outer.holds_jumps()
        {
            return Err(Fault::not_data(self.text, entry.token.at));
        } else if name.has("zero indexed relative")
            && value.token.is("true True")
            && self.overrides.form.is_none()
        {
            return Err(entry.token.fault(
                "this may change what the numbers mean; add --format pairs, by-square-0 or offsets",
            ));
        } else if is_scalar && is_count && scope.topic == Topic::Jumps && name.names_jumps() {
            scope.topic = Topic::Harmless;
        } else if is_unknown && outer.topic == Topic::Jumps && value.is_leaf(Kind::Number) {
            return Err(key_fault(entry.token, "unknown"));
        } else if name.has("type kind") && is_scalar && !value.is_leaf(Kind::Number) {
            return Ok(());
        } else if is_unknown {
            self.note_unknown(entry);
        }
        let before = self.count();
        let mut records = Records::new();
        self.node(value, scope, &mut records)?;
        self.join(records, false)?;
        // A second `snakes = {..}` belongs to another board, or replaces the first.
        let added = self.count() - before;
        let is_whole = added > 1 || added == 1 && name.is_plural() && value.shape == Shape::List;
        if is_whole
            && name.names_jumps()
            && !value.token.is("append")
            && !self.filled.insert((name.without(&[VARIANTS]), scope.label))
        {
            return Err(key_fault(entry.token, "given twice"));
        }
        Ok(())
    }

    fn call(&mut self, call: &'a Node<'a>, outer: Scope<'a>) -> Result<(), Fault> {
        let list = &call.children[0];
        let method =
            Name::new(call.token.source.rsplit(['.', ':', '>']).next().unwrap_or_default());
        let name = Name::new(call.token.source);
        let mut scope = outer.under(call.token);
        let adds = method.has("add put insert push append emplace register pair entry tuple or");
        let is_class = scope.name.source.starts_with(char::is_uppercase);
        if name.has("map")
            && method.has("of")
            && let Some(numbers) = list.numbers()
            && let (pairs, []) = numbers.as_chunks()
        {
            return pairs.iter().try_for_each(|&pair| self.pair(pair, scope));
        }
        // `SnakesAndLadders(10, 2)` makes a game, and `addSnakeOrLadder(3, 22)` a jump.
        if method.has("snake") && method.has("ladder") && !adds && outer.topic != Topic::Jumps {
            scope.topic = Topic::Board;
        }
        match scope.topic {
            // Among jumps, any class may be a jump, but a function works its numbers out.
            Topic::Unknown if outer.topic == Topic::Jumps && is_class => {
                scope = outer.at(Place::Element)
            }
            Topic::Unknown | Topic::Harmless
                if outer.topic == Topic::Jumps && list.numbers().is_some() =>
            {
                return self.doubt(call.token, outer);
            }
            Topic::Board
                if list.opens('(')
                    && !adds
                    && (!method.is_wrapper() || method.has("new create") && !name.is_wrapper()) =>
            {
                return self.constructor(list, scope);
            }
            _ if adds || call.token.is("new") => scope.place = Place::Other,
            Topic::Jumps if list.opens('(') && !method.is_wrapper() && !method.is_plural() => {
                scope.place = Place::Element
            }
            _ => {}
        }
        self.list(list, scope)
    }

    /// The arguments of `Board(100, snakes)`, `board 5 6` or `Game(2)`.
    fn constructor(&mut self, list: &'a Node<'a>, scope: Scope<'a>) -> Result<(), Fault> {
        let (numbers, others): (Vec<_>, Vec<_>) =
            list.children.iter().partition(|item| item.is_leaf(Kind::Number));
        let is_side =
            |number: &Node| number.token.whole() <= Some(super::settings::LONGEST_SIDE.into());
        let name = Name::new(scope.name.source);
        let keys: &[Key] = match numbers[..] {
            [_, _, ..] if name.has("move") => return self.list(list, scope.at(Place::Other)),
            _ if !name.has("board grid") => &[],
            [width, height] if is_side(width) && is_side(height) => &[Key::Width, Key::Height],
            _ => &[Key::Size],
        };
        for (&key, number) in keys.iter().zip(numbers) {
            self.settings.take(key, number)?;
        }
        let mut records = Records::new();
        others.into_iter().try_for_each(|item| self.node(item, scope, &mut records))?;
        self.join(records, false)
    }

    fn list(&mut self, list: &'a Node<'a>, mut scope: Scope<'a>) -> Result<(), Fault> {
        let items = &list.children[..];
        if scope.holds_jumps()
            && scope.label.is_none()
            && lists::is_grid(list, scope.name, self.syntax, self.overrides.form)
        {
            return self.replace(Form::Grid, list.token, lists::grid(list)?);
        }
        if scope.topic != Topic::Harmless {
            scope = refined(list, scope)?;
        }
        let numbers: Vec<_> =
            items.iter().filter(|item| item.is_leaf(Kind::Number)).map(|item| item.token).collect();
        let is_adjacent =
            items.windows(2).any(|two| two.iter().all(|item| item.is_leaf(Kind::Number)));
        let is_all = numbers.len() == list.count_numbers();
        let is_element = scope.place == Place::Element && scope.topic == Topic::Jumps;
        let before = self.count();
        match numbers[..] {
            [source, target]
                if is_adjacent
                    && is_all
                    && (scope.place != Place::Collection || !scope.holds_jumps()) =>
            {
                return self.pair([source, target], scope);
            }
            [_, ..] if is_element => return Err(list.token.mismatch("a jump", "two squares")),
            [_, _, ..] if numbers.len() == items.len() && scope.holds_jumps() => {
                self.flat_lists.push((list.token, numbers, scope.label))
            }
            _ => self.items(list, scope)?,
        }
        // `[[1, 2], [3, 4]]`, as one jump, is two cells by their rows and columns.
        if is_element && items.len() == 2 && self.count() > before + 1 {
            return Err(list.token.mismatch("a jump", "two squares"));
        }
        Ok(())
    }

    /// Reads each child, and then joins the fields among them into jumps.
    fn items(&mut self, parent: &'a Node<'a>, scope: Scope<'a>) -> Result<(), Fault> {
        let items = &parent.children[..];
        let is_list = parent.shape == Shape::List;
        let is_map = items.iter().any(|item| item.shape == Shape::Entry);
        // C++ and Java double the braces around a list.
        let has_elements =
            is_list && !parent.opens('(') && !(parent.opens('{') && items.len() == 1);
        let loose: Vec<_> = items
            .iter()
            .filter(|item| is_list && item.is_leaf(Kind::Number) && item.token.whole() > Some(1))
            .collect();
        if scope.topic != Topic::Harmless && loose.len() + usize::from(is_map) > 1 {
            return self.doubt(loose[0].token, scope);
        }
        let mut records = Records::new();
        let mut keys = BTreeSet::new();
        let mut idle = None;
        let start = self.count();
        for item in items {
            if item.shape == Shape::Entry
                && item.token.kind == Kind::Text
                && scope.topic != Topic::Harmless
            {
                if items[0].token.kind == Kind::Number && scope.holds_jumps() {
                    return Err(item.token.mismatch("a jump's source", "a number"));
                } else if !keys.insert(Name::new(item.token.source).without(&[])) {
                    return Err(key_fault(item.token, "given twice"));
                }
            }
            let inner = match item.shape {
                Shape::List if has_elements && scope.holds_jumps() => {
                    Scope { topic: Topic::Jumps, ..scope.at(Place::Element) }
                }
                Shape::List if has_elements => scope.at(Place::Element),
                _ if !is_list
                    || item.shape == Shape::Entry
                    || item.shape == Shape::Call && items.len() == 1 =>
                {
                    scope
                }
                Shape::List if items.len() == 1 && item.opens('[') => scope,
                _ => scope.at(Place::Other),
            };
            let before = self.count();
            self.node(item, inner, &mut records)?;
            let is_like_jumps =
                item.shape == items[0].shape && item.shape != Shape::Entry && !parent.opens('{')
                    || item.shape == Shape::List;
            if is_list
                && self.count() == before
                && (is_like_jumps || parent.opens('['))
                && !item.token.is("snakes ladders")
            {
                idle = idle.or(Some(item.token));
            }
        }
        // Among jumps, `(HEAD, TAIL)` or `...more` is a jump whose numbers are elsewhere.
        if let Some(idle) = idle.filter(|_| {
            scope.topic == Topic::Jumps
                && self.count() > start
                && items.len() > 1
                && !(parent.opens('(') && items[0].shape == Shape::Leaf)
        }) {
            return self.doubt(idle, scope);
        }
        self.join(
            records,
            items.first().is_some_and(|first| first.token.is(r#""source""#)) && items.len() == 1,
        )
    }
}

/// The scope, with what a list says of itself: `type: "snake"`, or keys that a whole board has.
fn refined<'a>(list: &Node, scope: Scope<'a>) -> Result<Scope<'a>, Fault> {
    for item in &list.children {
        if item.token.kind == Kind::Number || item.shape == Shape::List {
            continue;
        }
        let name = Name::new(item.token.source);
        let kind = match (item.shape, item.children.first()) {
            (Shape::Leaf, _)
                if !name.is_plural()
                    && list.numbers().is_none()
                    && list.children.iter().filter(|i| i.is_leaf(Kind::Number)).count() == 2 =>
            {
                item.token
            }
            (Shape::Entry, Some(value))
                if name.has("type kind")
                    && value.shape == Shape::Leaf
                    && !value.token.is("null") =>
            {
                value.token
            }
            (Shape::Entry, Some(value))
                if name.names_jumps()
                    && name.is_plural()
                    && name.field().is_none()
                    && value.shape != Shape::Leaf
                    && scope.label.is_none()
                    && scope.place != Place::Element =>
            {
                return Ok(Scope { topic: Topic::Board, ..scope });
            }
            _ => continue,
        };
        match (Label::within(kind.source), scope.label) {
            (Some(own), Some(outer)) if own != outer => {
                return Err(kind.fault("this type goes against the list that it is in"));
            }
            (Some(own), _) => {
                return Ok(Scope {
                    topic: Topic::Jumps,
                    label: Some(own),
                    ..scope.at(Place::Element)
                });
            }
            (None, None) if item.shape == Shape::Entry && scope.topic == Topic::Jumps => {
                return Err(kind.mismatch("a jump's type", "ladder or snake"));
            }
            (None, _) => {}
        }
    }
    Ok(scope)
}
