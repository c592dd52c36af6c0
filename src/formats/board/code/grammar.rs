//! The strict grammar of declarations. What it does not know, it does not parse.
//!
//! ```text
//! declaration = [type] name [type] ("=" | ":") value | name "[" number "]" "=" value
//!             | type name group | name group | name number+
//! value       = number | string | word | [maker] group
//! group       = a bracket, values or `key: value` entries between commas, and its closing bracket
//! ```

use super::super::names::{Meaning, Name};
use super::super::settings::LONGEST_SIDE;
use super::super::tree::{Node, Value};
use super::tokens::{Kind, Token};

/// Functions that put their arguments into a collection.
const ADDERS: &str = "add put insert push back append emplace set update";
/// Functions and types that hold their arguments as they are.
const HOLDERS: &str = "new make create of from as list array vec vector map hash hashmap tree linked \
    dict dictionary mutable immutable unordered entries int integer std object freeze shared unique";
/// The same, for two numbers.
const PAIRS: &str = "pair tuple entry key value";
/// Each level that does not parse is tried again, so this bounds the time too.
const MOST_DEPTH: usize = 8;
/// The most tokens in the type and name of a declaration.
const LONGEST_TYPE: usize = 40;

/// `owner.name = value`, or a statement that adds `value` to it.
pub(super) struct Declaration<'a> {
    pub owner: Vec<&'a str>,
    pub variable: &'a str,
    /// The variable's, unless a constructor says more: `b = new Board(30)` is about a `Board`.
    pub name: Node,
    pub value: Node,
    pub verb: Verb,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Verb {
    Assigns,
    Calls,
    Subscripts,
    /// It gives a board's size, as `Board(30)` does.
    Sizes,
}

/// The tokens that are still to be read.
#[derive(Clone, Copy)]
pub(super) struct Parser<'a>(pub &'a [Token<'a>]);

impl<'a> Parser<'a> {
    pub(super) fn peek(self, ahead: usize) -> Token<'a> {
        self.0.get(ahead).copied().unwrap_or_default()
    }

    pub(super) fn take(&mut self, count: usize) -> &'a [Token<'a>] {
        self.0.split_off(..count.min(self.0.len())).unwrap_or_default()
    }

    pub(super) fn eat(&mut self, list: &str) -> bool {
        self.peek(0).is(list) && !self.take(1).is_empty()
    }

    /// Whether `name[17] =` comes next.
    pub(super) fn is_at_subscript(self) -> bool {
        matches!(self.0, [name, open, index, close, sign, ..] if name.kind == Kind::Word
            && index.kind == Kind::Number && [open.text, close.text, sign.text] == ["[", "]", "="])
    }

    /// The whole file, if it is one value, or the lines within one.
    pub(super) fn literal(mut self) -> Option<Node> {
        self.eat("return");
        let first = self.peek(0);
        let value =
            (first.is("{ [ (") || first.kind == Kind::Number).then(|| self.items("", 0))??;
        Some(only(Node { at: first.at, value }, |_| true))
    }

    pub(super) fn declaration(&mut self) -> Option<Declaration<'a>> {
        self.eat("new");
        let first = self.peek(0);
        let declaration = if self.is_at_subscript() {
            let index = scalar(self.take(5)[2])?;
            let value = list(vec![map(vec![index, self.value(0)?])]);
            declare(first, value, Verb::Subscripts)
        } else if first.kind == Kind::Word && self.peek(1).is("( {") {
            self.take(1);
            call(first, self.group(0)?)?
        } else if first.kind == Kind::Word && self.peek(1).kind == Kind::Number {
            self.take(1);
            let mut numbers = Vec::new();
            while self.peek(0).kind == Kind::Number && !self.peek(0).starts_line {
                numbers.push(scalar(self.take(1)[0])?);
                self.eat(",");
            }
            let name = Name::new(first.text);
            let numbers = Node { at: first.at, value: Value::List(numbers) };
            match name.meaning() {
                Meaning::Jumps | Meaning::Group => call(first, numbers)?,
                _ => declare(first, only(numbers, Node::is_scalar), Verb::Assigns),
            }
        } else {
            let name = self.declared_name()?;
            if self.peek(1).kind == Kind::Word {
                self.eat("new");
            }
            let maker = self.peek(0);
            if self.peek(1).is("(")
                && parts(maker.text).any(|part| Name::new(part).without(&["new"]) == "board")
            {
                self.take(1);
                Declaration { variable: parts(name.text).last()?, ..call(maker, self.group(0)?)? }
            } else {
                declare(name, self.value(0)?, Verb::Assigns)
            }
        };
        // The next line may go on with `.reverse()` or `+ more`.
        let next = self.peek(0);
        let is_new_line =
            next.starts_line && next.kind != Kind::Mark && !next.text.starts_with('.');
        (self.eat("; ,") || is_new_line || next.is("}") || self.0.is_empty()).then_some(declaration)
    }

    /// Takes all that stands before a value: `static int[][] snakes =`, or `val snakes: List =`.
    fn declared_name(&mut self) -> Option<Token<'a>> {
        let mut words = Vec::new();
        let mut is_named = false;
        let mut depth = 0;
        for (index, &token) in self.0.iter().enumerate().take(LONGEST_TYPE) {
            match token.text {
                _ if index > 0 && token.starts_line && !token.is("{") => break,
                "=" | ":=" if depth == 0 => {
                    self.take(index + 1);
                    return words.pop();
                }
                "{" if depth == 0 && words.len() > 1 && !is_named => {
                    self.take(index);
                    return words.pop();
                }
                "[" if words.len() == 1
                    && self.peek(index + 1).kind == Kind::Number
                    && self.peek(index + 2).is("]") =>
                {
                    break;
                }
                "(" if index > 0 && self.peek(index - 1).kind == Kind::Word => break,
                "[" | "(" => depth += 1,
                "]" | ")" if depth > 0 => depth -= 1,
                "," | ";" if depth > 0 => {}
                ":" => is_named = true,
                "&" | "*" | "?" => {}
                _ if token.kind == Kind::Word && depth == 0 && !is_named => {
                    // In Go, the type follows the name.
                    is_named = words.last().is_some_and(|word: &Token| word.is("var"));
                    words.push(token);
                }
                _ if token.kind == Kind::Word || token.kind == Kind::Number && depth > 0 => {}
                _ => break,
            }
        }
        // A line that was cut from an object: `snakes: {17: 4},`.
        (self.peek(1).is(":") && self.peek(0).kind != Kind::Number).then(|| self.take(2)[0])
    }

    fn value(&mut self, depth: usize) -> Option<Node> {
        self.eat("& :");
        if self.peek(1).kind == Kind::Word || self.peek(1).is("[") {
            self.eat("new");
        }
        let first = self.peek(0);
        let value = if let Some(length) = self.array_type() {
            self.take(length);
            if self.peek(0).is("{") {
                self.group(depth)?
            } else {
                Node { at: first.at, value: Value::Map(Vec::new()) }
            }
        } else if first.kind == Kind::Mark {
            self.group(depth)?
        } else {
            self.take(1);
            let is_macro = self.eat("!");
            if first.kind != Kind::Word || !is_macro && !self.peek(0).is("( {") {
                return scalar(first);
            }
            let mut arguments = self.group(depth)?;
            if arguments.children().is_empty() && self.peek(0).is("{") {
                arguments = self.group(depth)?;
            }
            made(first, arguments)?
        };
        self.eat(".freeze");
        if self.peek(0).is("as") && self.peek(1).is("const") {
            self.take(2);
        }
        Some(value)
    }

    /// The length of a type such as `int[][]`, `[]Snake` or `map[int]int`, if one comes next.
    fn array_type(self) -> Option<usize> {
        if self.peek(0).is("map") && self.peek(1).is("[") && self.peek(3).is("]") {
            return Some(5);
        }
        let is_part = |token: &&Token| {
            matches!(token.kind, Kind::Word | Kind::Number) && !token.starts_line
                || token.is("[ ] *")
        };
        let length = self.0.iter().take(LONGEST_TYPE).take_while(is_part).count();
        let is_empty_bracket = |two: &[Token]| two[0].is("[") && two[1].is("]");
        (self.peek(length).is("{") && self.0[..length].windows(2).any(is_empty_bracket))
            .then_some(length)
    }

    fn group(&mut self, depth: usize) -> Option<Node> {
        let open = self.peek(0);
        let close = ["()", "[]", "{}"].into_iter().find_map(|pair| pair.strip_prefix(open.text));
        let close = close.filter(|close| close.len() == 1 && depth < MOST_DEPTH)?;
        self.take(1);
        let group = match self.items(close, depth)? {
            Value::List(items) if items.is_empty() && open.is("{") => Value::Map(items),
            value => value,
        };
        self.take(1);
        let group = Node { at: open.at, value: group };
        // C++ and Java may double the braces around a list.
        Some(if open.is("{") { only(group, is_collection) } else { group })
    }

    /// Values or entries, up to the token `close`.
    fn items(&mut self, close: &str, depth: usize) -> Option<Value> {
        let mut nodes = Vec::new();
        let mut items = 0;
        while !self.peek(0).is(close) {
            let node = self.value(depth + 1)?;
            items += 1;
            if self.eat(": = => -> to") {
                // C# and Lua put a key in brackets.
                nodes.extend([only(node, Node::is_scalar), self.value(depth + 1)?]);
            } else {
                nodes.push(node);
            }
            if !self.eat(", ;") && !self.peek(0).is(close) {
                return None;
            }
        }
        if nodes.len() == items {
            return Some(Value::List(nodes));
        }
        (nodes.len() == 2 * items).then_some(Value::Map(nodes))
    }
}

fn scalar(token: Token) -> Option<Node> {
    let text = token.text;
    let value = match token.kind {
        // `017` is 15 in C, Java and Go, and 17 in Rust and C#.
        Kind::Number if text.starts_with('0') && text.parse().is_ok_and(|n: u32| n > 7) => {
            return None;
        }
        // A suffix, as in `17u32`, says nothing of the value.
        Kind::Number => Value::Plain(text.split(['u', 'i', 'L']).take(1).collect()),
        Kind::Word => Value::Plain(text.into()),
        Kind::Text => Value::Quoted(
            serde_json::from_str(text).unwrap_or_else(|_| text.trim_matches(['"', '\'']).into()),
        ),
        Kind::Mark | Kind::End => return None,
    };
    Some(Node { at: token.at, value })
}

fn list(items: Vec<Node>) -> Node {
    Node { at: items.first().map_or(0, |item| item.at), value: Value::List(items) }
}

fn map(nodes: Vec<Node>) -> Node {
    Node { at: nodes[0].at, value: Value::Map(nodes) }
}

/// The one item of a list if it passes the test, or else the list.
fn only(mut node: Node, test: impl Fn(&Node) -> bool) -> Node {
    match &mut node.value {
        Value::List(items) if items.len() == 1 && test(&items[0]) => items.remove(0),
        _ => node,
    }
}

/// Whether it is a map or a list of lists, as against one pair.
fn is_collection(node: &Node) -> bool {
    !node.is_scalar() && !node.items().iter().any(Node::is_scalar)
}

pub(super) fn parts(path: &str) -> impl DoubleEndedIterator<Item = &str> {
    let parts = path.trim_matches(['"', '\'']).split(['.', ':', '-', '>']);
    parts.filter(|part| !["", "this", "$this", "self"].contains(part))
}

/// Whether a name has only words of the list.
fn is_all(name: &str, lists: &[&str]) -> bool {
    Name::new(name).without(lists).is_empty()
}

fn declare(path: Token<'_>, value: Node, verb: Verb) -> Declaration<'_> {
    let mut owner: Vec<_> = parts(path.text).collect();
    let variable = owner.pop().unwrap_or_default();
    Declaration { owner, variable, name: Node::plain(path.at, variable), value, verb }
}

/// `snakes.put(17, 4)`, `board.addSnake(17, 4)`, `Snake.new(17, 4)`, `setSize(30)` or `Board(30)`.
fn call(path: Token<'_>, arguments: Node) -> Option<Declaration<'_>> {
    let mut owner: Vec<_> = parts(path.text).collect();
    let method = owner.pop_if(|last| is_all(last, &[ADDERS, HOLDERS]));
    let word = owner.pop()?;
    let name = Name::new(word);
    let one = |arguments| list(vec![only(arguments, |node| !node.is_scalar())]);
    let mut verb = Verb::Calls;
    let value = match name.meaning() {
        _ if method.is_some_and(|method| is_all(method, &[ADDERS])) => one(arguments),
        Meaning::Jumps if !name.is_plural() => one(arguments),
        Meaning::Jumps => only(arguments, is_collection),
        Meaning::Group if !arguments.entries().is_empty() => arguments,
        Meaning::Group if name.has("board") => {
            verb = Verb::Sizes;
            sides(&arguments)?
        }
        _ if name.key().is_some() => only(arguments, |_| true),
        _ => return None,
    };
    Some(Declaration { owner, variable: word, name: Node::plain(path.at, word), value, verb })
}

/// The arguments of `Board(100, snakes)` or `board 5 6`, as settings.
fn sides(arguments: &Node) -> Option<Node> {
    let is_side = |side: &Node| side.whole().is_some_and(|side| side <= LONGEST_SIDE.into());
    let numbers: Vec<_> =
        arguments.items().iter().filter(|item| item.holds(&Node::is_number)).collect();
    let keys: &[_] = match numbers[..] {
        [size] if size.is_number() => &["size"],
        [width, height] if is_side(width) && is_side(height) => &["width", "height"],
        _ => return None,
    };
    let entry = |(key, number): (&&str, &Node)| {
        [*key, number.text()].map(|text| Node::plain(number.at, text))
    };
    Some(map(keys.iter().zip(numbers).flat_map(entry).collect()))
}

/// The value that a constructor makes of its arguments.
fn made(maker: Token, arguments: Node) -> Option<Node> {
    if is_all(maker.text, &[HOLDERS, ADDERS, PAIRS]) {
        return match arguments.value {
            // Java's `Map.of(17, 4, 54, 34)`.
            Value::List(nodes) if maker.text.ends_with("Map.of") => {
                (nodes.len() % 2 == 0).then_some(Node { at: maker.at, value: Value::Map(nodes) })
            }
            _ if Name::new(maker.text).has(PAIRS) && is_collection(&arguments) => None,
            _ => Some(only(arguments, is_collection)),
        };
    }
    let Declaration { name, value, .. } = call(maker, arguments)?;
    matches!(Name::new(name.text()).meaning(), Meaning::Jumps | Meaning::Group)
        .then(|| map(vec![name, value]))
}
