//! The one reader of JSON, YAML and programs: it finds pairs of numbers under the nearest name.
//!
//! It walks the whole [`tree`](super::tree), runs nothing, and hands what it meets to [`Findings`].

use std::collections::BTreeSet;

use super::findings::{Findings, Step, key_fault};
use super::names::{Field, Key, Name, Topic};
use super::scope::{Place, Scope};
use super::settings::{LONGEST_SIDE, WIDEST};
use super::tokens::{Kind, Token, tokens};
use super::tree::{Node, Shape};
use super::{Fault, Form, Label, lists, program};

/// Names that differ only in these words hold different boards.
const VARIANTS: &str = "easy medium normal hard small large level self this 1 2 3";
/// Functions that take one jump, or make one.
const ADDERS: &str = "add put insert push append emplace register pair entry tuple or";
/// Functions that look something up.
const QUERIES: &str = "get contain";
/// Classes whose two numbers are a row and a column.
const POINTS: &str = "point position pos cell coordinate coord vector";

impl<'a> Findings<'a> {
    pub(super) fn scan(&mut self, file: &'a Node) -> Step {
        let board = Scope::default().about(Topic::Board).at(Place::Collection);
        let statements = Scope::default();
        let [only] = &file.children[..] else { return self.list(file, statements) };
        let is_unknown = Name::new(only.token.source).topic() == Topic::Unknown;
        match only.shape {
            Shape::List => self.list(only, board),
            // A program may call its one variable anything.
            Shape::Entry if is_unknown && only.children[0].shape == Shape::List => {
                self.list(&only.children[0], Scope { name: only.token, ..board })
            }
            _ => self.list(file, statements),
        }
    }

    fn node(&mut self, node: &'a Node, scope: Scope<'a>) -> Step {
        match node.shape {
            Shape::Leaf => self.leaf(node.token, scope),
            Shape::List => self.list(node, scope),
            Shape::Entry if node.token.kind == Kind::Number => self.keyed(node, scope),
            Shape::Entry | Shape::Call if self.field_or_setting(node, scope)? => Ok(()),
            Shape::Entry => self.entry(node, scope),
            Shape::Call => self.call(node, scope),
            Shape::Subscript => {
                let scope = scope.under(node.token);
                self.check_subscript(node, scope)?;
                self.keyed(&node.children[0], scope)
            }
            Shape::Block => self.children(node, Scope::of_block(node)),
            Shape::Formula => self.formula(node, scope),
        }
    }

    /// A token that is no part of a pair. A program's lone numbers are judged at the end.
    fn leaf(&mut self, token: Token<'a>, scope: Scope<'a>) -> Step {
        let is_doubtful = match (token.kind, scope.topic) {
            (Kind::Number, _) if !self.is_code() => true,
            (Kind::Number, Topic::Harmless) => true,
            (Kind::Number, Topic::Jumps) => token.whole() > Some(0),
            (Kind::Text, Topic::Jumps) => token.source.contains(char::is_numeric),
            // In a program, a string with words in it is a message.
            (Kind::Text, _) if self.is_code() && token.source.contains(char::is_alphabetic) => {
                false
            }
            (Kind::Text, _) => tokens(&token.text()).filter(|t| t.kind == Kind::Number).count() > 1,
            _ => false,
        };
        if is_doubtful { self.doubt(token, scope) } else { Ok(()) }
    }

    /// Anything that a program works out, such as `2 * n` or `a().b()`.
    fn formula(&mut self, node: &'a Node, scope: Scope<'a>) -> Step {
        let parts = &node.children;
        let is_choice = parts.iter().any(|part| part.token.is("? if")) && node.count_numbers() > 1;
        let may_be_pair =
            parts.first().is_some_and(could_be_square) && parts[1..].iter().any(could_be_square);
        if may_be_pair || is_choice && scope.holds_jumps() {
            let operator = parts.iter().find(|part| part.is_leaf(Kind::Mark));
            return self.doubt(operator.unwrap_or(node).token, scope);
        }
        // This is what the tree keeps of `[0] * 101`, which makes an empty array.
        let is_length = node.token.is("*") && node.count_numbers() < 2;
        self.children(node, if is_length { Scope::default() } else { scope })
    }

    /// `17: 4`, or a jump under its serial number.
    fn keyed(&mut self, entry: &'a Node, scope: Scope<'a>) -> Step {
        let key = entry.token;
        let value = &entry.children[0];
        if value.is_leaf(Kind::Number) {
            // Past the faces of a die, a program's map of numbers may be jumps, whatever its name.
            let is_suspect = self.is_code() && key.whole() > Some(6) && could_be_square(value);
            if is_suspect && scope.topic == Topic::Harmless {
                return Err(key_fault(scope.name, "unclear: its numbers may be jumps"));
            }
            return self.pair([key, value.token], scope);
        }
        let before = self.count();
        self.children(entry, scope.at(Place::Element))?;
        if self.count() == before + 1 && key.whole().is_some() {
            self.pass_over(key, Scope { name: key, ..scope })
        } else if self.count() > before
            || scope.holds_jumps()
            || value.count_numbers() > 0 && key.whole() > Some(1)
        {
            self.doubt(key, scope)
        } else {
            self.leaf(key, scope)
        }
    }

    /// Takes `size = 30`, `setSize(30)`, `head: 17` or `heads = [17, 54]`, and says if it was such.
    fn field_or_setting(&mut self, node: &'a Node, outer: Scope<'a>) -> Result<bool, Fault> {
        let name = Name::new(node.token.source);
        let is_harmless =
            outer.topic == Topic::Harmless && !Name::new(outer.name.source).names_jumps();
        let mut value = &node.children[0];
        match &value.children[..] {
            _ if is_harmless => return Ok(false),
            [only] if node.shape == Shape::Call && only.is_leaf(Kind::Number) => value = only,
            _ if node.shape == Shape::Call && !name.is_plural() => return Ok(false),
            _ => {}
        }
        if (outer.topic == Topic::Board || outer.name.source.is_empty())
            && outer.place != Place::Element
            && !(node.token.is("size self.size this.size")
                && program::is_in_other_class(self.text, node.token.at))
            && let Some(key) = name.key()
            && self.settings.take(key, value)?
        {
            // A list of players is counted, and then searched like any other.
            return Ok(key != Key::Players || value.shape == Shape::Leaf);
        }
        let Some((field, shared)) = name.field() else { return Ok(false) };
        // `from: [1, 2]` is a cell by its row and column.
        let may_be_cell = !name.is_plural() && (value.opens('(') || !name.names_jumps());
        // In a jump of JSON or YAML, a blank or a word is an end too, so that it is refused.
        let is_end = value.shape == Shape::Leaf && !self.is_code() && outer.topic == Topic::Jumps;
        let numbers = match value.numbers() {
            _ if field > Field::Low && value.shape != Shape::Leaf => return Ok(false),
            Some(numbers) if numbers.len() != 2 || !may_be_cell => numbers,
            _ if is_end || value.is_leaf(Kind::Number) => vec![value.token],
            _ if value.count_numbers() > 1 => return self.doubt(value.token, outer).map(|()| true),
            _ => return Ok(false),
        };
        let own = Scope { name: node.token, label: Label::within(node.token.source), ..outer };
        let scope = if name.names_jumps() { own.about(Topic::Jumps) } else { outer };
        let (_, fields) = self.records.entry(shared).or_insert((scope, Default::default()));
        fields.entry(field).or_default().extend(numbers);
        Ok(true)
    }

    fn entry(&mut self, entry: &'a Node, outer: Scope<'a>) -> Step {
        let key = entry.token;
        let name = Name::new(key.source);
        let value = &entry.children[0];
        let mut scope = outer.under(key);
        let is_scalar = value.shape == Shape::Leaf;
        if value.token.source.is_empty() && outer.holds_jumps() {
            return Err(Fault::not_data(self.text, key.at));
        }
        if name.has("zero indexed relative")
            && value.token.is("true True")
            && self.overrides.form.is_none()
        {
            let advice = "add --format pairs, by-square-0 or offsets";
            return Err(key.fault(format!("this may change what the numbers mean; {advice}")));
        }
        if outer.topic != Topic::Jumps
            && name.is_place_of_one_jump()
            && value.numbers().is_some_and(|numbers| numbers.len() == 2)
            && self.overrides.form != Some(Form::Pairs)
        {
            let advice = "add --format pairs if it is a jump, or remove it";
            return Err(key.fault(format!("this may be a row and a column; {advice}")));
        }
        let is_partly_harmless = scope.topic == Topic::Harmless
            && outer.topic != Topic::Harmless
            && !name.ends_harmlessly();
        if value.token.is("null None") {
            return Ok(());
        }
        if is_partly_harmless && value.count_numbers() > 1 {
            scope.topic = Topic::Unknown;
        } else if is_scalar && (name.names_jumps() && name.is_count() || name.is_type()) {
            scope.topic = Topic::Harmless;
        } else if scope.topic == Topic::Unknown
            || is_scalar && name.is_wrapper() && outer.topic != Topic::Harmless
        {
            self.unknown_key(entry, outer)?;
        }
        let before = self.count();
        self.children(entry, scope)?;
        // A second `snakes = {..}` belongs to another board, or replaces the first.
        let is_whole = match self.count() - before {
            0 => false,
            1 => name.is_plural() && value.shape == Shape::List,
            _ => !value.token.is("append"),
        };
        if is_whole
            && name.names_jumps()
            && !self.filled.insert((name.without(&[VARIANTS]), scope.label))
        {
            return Err(key_fault(key, "given twice"));
        }
        Ok(())
    }

    fn call(&mut self, call: &'a Node, outer: Scope<'a>) -> Step {
        let list = &call.children[0];
        let path = call.token.source;
        let (object, last_part) = path.rsplit_once(Name::PATH_MARKS).unwrap_or(("", path));
        let method = Name::new(last_part);
        let mut scope = outer.under(call.token);
        // Java's `Map.of(17, 4, 54, 34)`.
        if path.ends_with("Map.of")
            && let Some(numbers) = list.numbers()
            && let (pairs, []) = numbers.as_chunks()
        {
            return pairs.iter().try_for_each(|&pair| self.pair(pair, scope));
        }
        let adds = method.has(ADDERS);
        let is_among_jumps =
            outer.under(Token { source: object, ..call.token }).topic == Topic::Jumps;
        let is_class = scope.name.source.starts_with(char::is_uppercase)
            && (object.is_empty() || method.is_wrapper());
        let is_random = matches!(last_part, "nextInt" | "Next");
        if (method.has(QUERIES) || is_random) && scope.topic == Topic::Unknown {
            scope.topic = Topic::Harmless;
        } else if method.has("snake")
            && method.has("ladder")
            && !adds
            && (!is_among_jumps || outer.name.source.contains(last_part))
        {
            // `SnakesAndLadders(10, 2)` makes a game, where `addSnakeOrLadder(3, 22)` makes a jump.
            scope.topic = Topic::Board;
        }
        let constructs = !method.is_wrapper()
            || method.without(&["new create"]).is_empty() && !object.is_empty();
        match scope.topic {
            // Among jumps, any class may be a jump, but a function works its numbers out.
            Topic::Unknown
                if is_among_jumps
                    && (is_class || list.opens('{'))
                    && !Name::new(path).has(POINTS) =>
            {
                self.list(list, outer.at(Place::Other))
            }
            Topic::Unknown | Topic::Harmless if is_among_jumps && list.numbers().is_some() => {
                Err(Fault::not_data(self.text, call.token.at))
            }
            // A game engine's `position = Vector2(10, 20)`.
            Topic::Unknown
                if method.has("vector") && Name::new(outer.name.source).ends_harmlessly() =>
            {
                Ok(())
            }
            // Its end is left as a lone number, since it may be the board's size.
            _ if method.has("range") && list.numbers().is_some() => Ok(()),
            Topic::Jumps if is_unclear_call(&method, list) => {
                Err(Fault::not_data(self.text, call.token.at))
            }
            _ if adds || path == "new" => self.list(list, scope.at(Place::Other)),
            Topic::Board if list.opens('(') && constructs => self.constructor(list, scope),
            Topic::Jumps if list.opens('(') && constructs && !method.is_plural() => {
                self.list(list, scope.at(Place::Element))
            }
            _ => self.list(list, scope),
        }
    }

    /// The arguments of `Board(100, snakes)`, `board 5 6` or `Game(2)`.
    fn constructor(&mut self, list: &'a Node, scope: Scope<'a>) -> Step {
        let (numbers, others): (Vec<_>, Vec<_>) =
            list.children.iter().partition(|item| item.is_leaf(Kind::Number));
        let is_side = |number: &Node| number.token.whole() <= Some(LONGEST_SIDE.into());
        let name = Name::new(scope.name.source);
        let keys: &[Key] = match numbers[..] {
            [_, _, ..] if name.has("move data set update") => {
                return self.list(list, scope.about(Topic::Unknown));
            }
            _ if !name.has("board grid") => &[],
            [width, height] if is_side(width) && is_side(height) => &[Key::Width, Key::Height],
            _ => &[Key::Size],
        };
        for (&key, number) in keys.iter().zip(numbers) {
            self.settings.take(key, number)?;
        }
        others.into_iter().try_for_each(|item| self.node(item, scope))
    }

    fn list(&mut self, list: &'a Node, outer: Scope<'a>) -> Step {
        let may_be_grid = outer.holds_jumps() && outer.label.is_none();
        if may_be_grid && lists::is_grid(list, outer.name, self.syntax, self.overrides.form) {
            return self.replace(Form::Grid, list.token, lists::grid(list)?);
        }
        let is_file = list.token.source.is_empty();
        let scope =
            if outer.topic == Topic::Harmless || is_file { outer } else { outer.within(list)? };
        let items = &list.children[..];
        let is_number = |item: &Node| item.is_leaf(Kind::Number);
        let numbers: Vec<_> =
            items.iter().filter(|item| is_number(item)).map(|item| item.token).collect();
        let is_pair = list.count_numbers() == 2
            && items.windows(2).any(|two| two.iter().all(is_number))
            && !(scope.place == Place::Collection && scope.holds_jumps());
        let is_flat = numbers.len() == items.len() && scope.holds_jumps();
        let is_one_jump = scope.place == Place::Element && scope.topic == Topic::Jumps;
        // In `heads = 17, 54`, the 54 stands loose beside a field.
        let loose = items.iter().filter(|item| could_be_square(item)).count();
        let is_field = |item: &Node| {
            item.shape == Shape::Entry && Name::new(item.token.source).field().is_some()
        };
        let is_loose = loose > 1 || loose == 1 && items.iter().any(is_field);
        // As in `WIDTH, HEIGHT = 600, 600`.
        let are_pixels = self.is_code()
            && !scope.holds_jumps()
            && !items.iter().any(is_field)
            && numbers.iter().all(|number| number.whole() > Some(WIDEST.into()));
        let before = self.count();
        match numbers[..] {
            [source, target] if is_pair => return self.pair([source, target], scope),
            [_, ..] if is_one_jump => return Err(list.token.mismatch("a jump", "two squares")),
            _ if loose == 0 && is_flat && self.is_code() => {}
            [_, _, ..] if is_flat => self.flat_lists.push((list.token, numbers, scope.label)),
            [first, ..] if is_loose && !are_pixels && scope.topic != Topic::Harmless => {
                return self.doubt(first, scope);
            }
            _ => self.children(list, scope)?,
        }
        // `[[1, 2], [3, 4]]`, as one jump, is two cells by their rows and columns.
        if is_one_jump && items.len() == 2 && self.count() > before + 1 {
            return Err(list.token.mismatch("a jump", "two squares"));
        }
        Ok(())
    }

    /// Reads each child, and then joins the fields among them into jumps.
    fn children(&mut self, parent: &'a Node, scope: Scope<'a>) -> Step {
        if scope.topic != Topic::Harmless {
            check_keys(parent, scope)?;
        }
        let outer_records = std::mem::take(&mut self.records);
        let start = self.count();
        // Among jumps, `(HEAD, TAIL)` or `...more` is a jump whose numbers are elsewhere.
        let mut idle = None;
        for child in &parent.children {
            let before = self.count();
            self.node(child, scope.of_child(parent, child))?;
            if child.token.kind == Kind::Word {
                self.owners.note(child.token, before..self.count());
            }
            let is_element = parent.opens('[') && child.shape != Shape::Entry
                || parent.shape == Shape::List && matches!(child.shape, Shape::List | Shape::Call);
            if is_element && self.count() == before && scope.topic == Topic::Jumps {
                idle = idle.or(Some(child.token));
            }
        }
        if let Some(idle) = idle.filter(|_| self.count() > start) {
            return self.doubt(idle, scope);
        }
        let records = std::mem::replace(&mut self.records, outer_records);
        records.into_values().try_for_each(|(scope, fields)| self.join(parent, scope, fields))
    }
}

/// Refuses a map that has a key twice, or a word among the sources of its jumps.
fn check_keys(map: &Node, scope: Scope) -> Step {
    let mut seen = BTreeSet::new();
    let entries = map.children.iter().filter(|child| child.shape == Shape::Entry);
    for key in entries.map(|entry| entry.token).filter(|key| key.kind == Kind::Text) {
        if map.children[0].token.kind == Kind::Number && scope.holds_jumps() {
            return Err(key.mismatch("a jump's source", "a number"));
        } else if !seen.insert(Name::new(key.source).without(&[])) {
            return Err(key_fault(key, "given twice"));
        }
    }
    Ok(())
}

/// Whether two arguments may be counts, as in `addSnakes(5, 3)`, or are named as `HEAD` is.
fn is_unclear_call(method: &Name, arguments: &Node) -> bool {
    let is_count =
        |item: &Node| method.is_jump_list() && item.token.whole().is_some_and(|count| count <= 10);
    let is_constant = |item: &Node| {
        let name = item.token.source;
        item.is_leaf(Kind::Word)
            && !name.contains(char::is_lowercase)
            && !Name::new(name).is_jump_list()
    };
    let items = &arguments.children;
    items.len() == 2 && (items.iter().all(is_count) || items.iter().all(is_constant))
}

/// Programs are full of -1, 0 and 1 that are no squares.
fn could_be_square(node: &Node) -> bool {
    node.is_leaf(Kind::Number) && node.token.whole() > Some(1)
}
