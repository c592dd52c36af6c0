//! Arranges tokens in the few shapes that data has in any language.
//!
//! It follows no language's grammar, and refuses little but brackets that do not match.

use std::iter::Peekable;

use super::names::Name;
use super::tokens::{Kind, Token, tokens};
use super::{Fault, MOST_JUMPS};

/// These three bound the stack and the memory, and leave room for a board of the most jumps.
const MOST_DEPTH: usize = 32;
const MOST_ITEMS: usize = 2 * MOST_JUMPS + 2;
const MOST_TOKENS: usize = 24 * MOST_JUMPS;
/// How far in front of a list its name is looked for.
const MOST_WORDS: usize = 8;
const KEYWORDS: &str = "class struct enum impl object namespace module def fn fun func function \
    init if elif else for while switch match when case default try public private";
/// `Cell(17)` is just 17.
const NUMBER_WRAPPERS: &str = "Cell Square Tile Position Some Integer Integer.valueOf";
/// Their arguments are a length, and perhaps a value to fill with.
const ALLOCATORS: &str =
    "vector make capacity reserve fill resize assign memset array map dictionary";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Shape {
    Leaf,
    /// Items in brackets. The token spans them all.
    List,
    /// `key = value` or `key: value`. The token is the key, and the one child is the value.
    Entry,
    /// `name[17] = 4`. The token is the name, and the one child is an entry.
    Subscript,
    /// `name(..)`, `name{..}` or the command `name 17 4`. The one child is a list.
    Call,
    /// A definition, a loop or a condition. The names around it say nothing of its numbers.
    Block,
    /// Any other run of parts.
    Formula,
}

pub(super) struct Node<'a> {
    pub shape: Shape,
    pub token: Token<'a>,
    pub children: Vec<Self>,
}

impl<'a> Node<'a> {
    fn new(shape: Shape, token: Token<'a>, mut children: Vec<Self>) -> Self {
        children.shrink_to_fit();
        Self { shape, token, children }
    }

    pub(super) fn is_leaf(&self, kind: Kind) -> bool {
        self.shape == Shape::Leaf && self.token.kind == kind
    }

    pub(super) fn opens(&self, bracket: char) -> bool {
        self.shape == Shape::List && self.token.source.starts_with(bracket)
    }

    pub(super) fn count_numbers(&self) -> usize {
        let own = usize::from(self.token.kind == Kind::Number && self.shape != Shape::Formula);
        own + self.children.iter().map(Self::count_numbers).sum::<usize>()
    }

    /// Whether nothing in it would have to be run.
    pub(super) fn is_plain_data(&self) -> bool {
        matches!(self.shape, Shape::Leaf | Shape::List | Shape::Entry)
            && self.children.iter().all(Self::is_plain_data)
    }

    /// What is inside wrappers such as `Arrays.asList(..)` or `vec![..]`.
    pub(super) fn unwrapped(&self) -> &Self {
        match &self.children[..] {
            [list] if self.shape == Shape::Call && Name::new(self.token.source).is_wrapper() => {
                list
            }
            _ => self,
        }
    }

    /// Its items, if it is a list of nothing but numbers.
    pub(super) fn numbers(&self) -> Option<Vec<Token<'a>>> {
        let list = self.unwrapped();
        match &list.children[..] {
            _ if list.shape != Shape::List => None,
            [only] if only.shape == Shape::Call => only.numbers(),
            items if items.is_empty() || !items.iter().all(|i| i.is_leaf(Kind::Number)) => None,
            items => Some(items.iter().map(|item| item.token).collect()),
        }
    }

    fn is(&self, list: &str) -> bool {
        self.shape == Shape::Leaf && self.token.is(list)
    }
}

/// The file, as a list of its statements.
pub(super) fn parse(text: &str) -> Result<Node<'_>, Fault> {
    let mut parser = Parser { text, tokens: tokens(text).peekable(), count: 0 };
    parser.list(Token::default(), 0)
}

struct Parser<'a, I: Iterator> {
    text: &'a str,
    tokens: Peekable<I>,
    count: usize,
}

impl<'a, I: Iterator<Item = Token<'a>>> Parser<'a, I> {
    /// Reads up to the bracket that closes `open`. Commas, semicolons and new lines end its items.
    fn list(&mut self, open: Token<'a>, depth: usize) -> Result<Node<'a>, Fault> {
        let mut items = Vec::new();
        let mut parts: Vec<Node> = Vec::new();
        while let Some(token) = self.tokens.next() {
            self.count += 1;
            if self.count > MOST_TOKENS
                || depth > MOST_DEPTH
                || items.len() + parts.len() > MOST_ITEMS
            {
                return Err(token.fault("this is longer or more deeply nested than any board"));
            }
            // Ruby needs no brackets in `add_snake 17, 4`.
            let is_command = matches!(&parts[..], [name, _] if name.is_leaf(Kind::Word));
            if token.is(",") && is_command && parts[1].is_leaf(Kind::Number) {
                continue;
            }
            if parts.last().is_some_and(|last| ends_item(last, token)) {
                items.push(self.item(std::mem::take(&mut parts)));
            }
            match (open.source, token.source) {
                ("(", ")") | ("[", "]") | ("{", "}") => {
                    return Ok(Node::new(Shape::List, self.span(open, token), items));
                }
                // An excerpt may close a function that it did not open.
                (_, "," | ";") | ("", "}") => {}
                (_, ")" | "]" | "}") => return Err(Fault::not_data(self.text, token.at)),
                (_, "(" | "[" | "{") => parts.push(self.list(token, depth + 1)?),
                _ => parts.push(Node::new(Shape::Leaf, token, Vec::new())),
            }
        }
        if depth > 0 {
            return Err(Fault::not_data(self.text, open.at));
        }
        if !parts.is_empty() {
            items.push(self.item(parts));
        }
        Ok(Node::new(Shape::List, open, items))
    }

    fn span(&self, first: Token<'a>, last: Token) -> Token<'a> {
        Token { source: &self.text[first.at..last.at + last.source.len()], ..first }
    }

    /// Makes one node of a statement, an argument or an element.
    fn item(&self, mut parts: Vec<Node<'a>>) -> Node<'a> {
        let find = |marks| parts.iter().skip(1).position(|part| part.is(marks)).map(|at| at + 1);
        let is_function = parts.windows(2).any(|two| two[0].opens('(') && two[1].opens('{'));
        let is_block = parts[0].is(KEYWORDS) && !parts.get(1).is_some_and(|next| next.is(": =>"))
            || parts.len() > 2 && parts[1].is("class enum fn fun struct object")
            || is_function && !parts.iter().any(|part| part.is("new : =>"));
        let mark = match find("= := += << <-") {
            _ if parts[0].is_leaf(Kind::Number) => find(": => -> = to").filter(|&at| at == 1),
            None if !is_block => find(": =>"),
            assignment => assignment,
        };
        let Some(mark) = mark else { return self.formula(parts, is_block) };
        let value = parts.split_off(mark + 1);
        let mark = parts.remove(mark).token;
        let mut value = self.formula(value, false);
        if mark.is("+= <<") {
            let list = Node::new(Shape::List, Token { source: "(", ..mark }, vec![value]);
            value = Node::new(Shape::Call, Token { source: "append", ..mark }, vec![list]);
        }
        self.entry(parts, value)
    }

    fn entry(&self, key: Vec<Node<'a>>, value: Node<'a>) -> Node<'a> {
        let entry = |key, value| Node::new(Shape::Entry, key, vec![value]);
        let index = key.last().filter(|last| last.opens('[')).and_then(Node::numbers);
        match (&key[..], index.as_deref()) {
            ([only], None) if only.shape == Shape::Leaf => return entry(only.token, value),
            ([_], Some(&[index])) => return entry(index, value),
            ([name, _], Some(&[index])) if name.is_leaf(Kind::Word) => {
                return Node::new(Shape::Subscript, name.token, vec![entry(index, value)]);
            }
            _ => {}
        }
        // A type may follow a colon, as in `val snakes: Map`.
        let untyped = key.split(|part| part.is(":")).find(|parts| !parts.is_empty());
        let mut name = self.name(untyped.unwrap_or_default());
        // `board[i] = 5` sets a cell, which must not be taken for `board = 5`.
        if let (Some(word), [.., last]) = (name, &key[..])
            && last.opens('[')
            && value.is_leaf(Kind::Number)
        {
            name = Some(self.span(word, last.token));
        }
        // Two numbers in a key, as in a loop's head, still have to be looked at.
        let mut parts: Vec<_> = key.into_iter().filter(|part| part.count_numbers() > 1).collect();
        parts.push(match (name, parts.first()) {
            (Some(name), _) => entry(name, value),
            // A key such as `(5, 4)` is where a source would be.
            (None, Some(cell)) => entry(Token { kind: Kind::Number, ..cell.token }, value),
            (None, None) => value,
        });
        joined(parts, Shape::Formula)
    }

    /// The last word of a declaration, with what leads up to it in `Snake s` or `snakes[0].head`.
    fn name(&self, parts: &[Node<'a>]) -> Option<Token<'a>> {
        let words = parts.iter().filter(|part| part.is_leaf(Kind::Word) && !part.is("int"));
        let last = words.clone().next_back()?.token;
        let first = words.map(|word| word.token).find(|word| Name::new(word.source).names_jumps());
        Some(self.span(first.unwrap_or(last), last))
    }

    /// Joins each list to the words in front of it, and drops indexes and lengths.
    fn formula(&self, mut parts: Vec<Node<'a>>, is_block: bool) -> Node<'a> {
        let start = parts.iter().take_while(|part| part.is_leaf(Kind::Word)).count();
        let is_argument = |part: &Node| part.is_leaf(Kind::Number) || part.is("to ->");
        if !is_block && start < parts.len() && parts[start..].iter().all(is_argument) {
            let name = self.name(&parts[..start]);
            if let Some(name) = name {
                let numbers = parts.into_iter().filter(|part| part.is_leaf(Kind::Number));
                let list = Node::new(Shape::List, Token { source: "(", ..name }, numbers.collect());
                return Node::new(Shape::Call, name, vec![list]);
            }
        }
        // These take an address, or mark a macro or a symbol.
        parts.retain(|part| !part.is("& ! :"));
        let mut done: Vec<Node> = Vec::new();
        let mut parts = parts.into_iter().peekable();
        while let Some(part) = parts.next() {
            if part.shape != Shape::List || is_block && part.opens('{') {
                done.push(part);
                continue;
            }
            let words =
                done.iter().rev().take(MOST_WORDS).take_while(|part| part.is_leaf(Kind::Word));
            let start = done.len() - words.count();
            if is_length(&part, done.last(), parts.peek(), &done[start..]) {
                continue;
            }
            let name = self.name(&done.split_off(start));
            done.push(match (name, part.numbers().as_deref()) {
                (Some(name), Some(&[number])) if name.is(NUMBER_WRAPPERS) => {
                    Node::new(Shape::Leaf, number, Vec::new())
                }
                (Some(name), _) => Node::new(Shape::Call, name, vec![part]),
                (None, _) => part,
            });
        }
        joined(done, if is_block { Shape::Block } else { Shape::Formula })
    }
}

fn joined(mut parts: Vec<Node>, shape: Shape) -> Node {
    if parts.len() == 1 && shape == Shape::Formula {
        return parts.remove(0);
    }
    let token = parts.first().map(|first| first.token).unwrap_or_default();
    Node::new(shape, Token { kind: Kind::Mark, ..token }, parts)
}

fn ends_item(last: &Node, next: Token) -> bool {
    match next.source {
        "," | ";" | ")" | "]" | "}" => true,
        _ if next.source.starts_with('.') || next.is("= : => + - * ?") => false,
        _ if !next.starts_line => last.opens('{') && next.kind == Kind::Word,
        // In Python, a colon at the end of a line opens a block.
        _ if last.is(":") => next.kind == Kind::Word,
        "{" => last.opens('{'),
        _ => !last.is("= := => -> + - * << ?"),
    }
}

/// Whether `list` is an index or a length, as in `cells[i]`, `[2]int`, `[0] * n` or `vector(n, 0)`.
fn is_length(list: &Node, before: Option<&Node>, after: Option<&Node>, words: &[Node]) -> bool {
    let is_fill = |item: &Node| item.is("0 -1");
    let items = &list.children[..];
    if list.opens('[') {
        let is_type =
            after.is_some_and(|next| next.opens('[') || next.is("*") || next.is_leaf(Kind::Word));
        let is_index =
            before.is_some_and(|last| !last.is_leaf(Kind::Mark) && !last.is("vec return"));
        let is_repeat = items.len() == 2 && list.token.source.contains(';');
        let is_made = words.iter().any(|word| word.is("new"));
        return is_repeat
            || is_made && words.len() > 1
            || (is_type || is_index) && list.count_numbers() < 2;
    }
    let is_allocator = |word: &Node| {
        let name = Name::new(word.token.source);
        name.has(ALLOCATORS) && !word.is("array") && !name.has("of put add insert emplace")
    };
    let lengths = items.iter().filter(|item| !is_fill(item));
    lengths.map(Node::count_numbers).sum::<usize>() < 2
        && list.opens('(')
        && items.iter().all(|item| item.shape != Shape::List)
        && words.iter().any(is_allocator)
}
