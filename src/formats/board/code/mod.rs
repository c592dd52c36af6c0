//! Pasted code, as a tree of what it declares. Nothing is run, and no logic is followed.
//!
//! A statement is a declaration of the [`grammar`], or holds no number, or stops the read. The jumps
//! must stand together with no other code among them, so that two boards are never taken for one.

mod grammar;
mod tokens;

use std::collections::{BTreeMap, BTreeSet};

use self::grammar::{Declaration, Parser, Verb, parts};
use self::tokens::{Kind, Token, tokens};
use super::names::{Key, MEASURES, Meaning, Name};
use super::text::quoted;
use super::tree::{Node, Value};
use super::{Fault, Form};

pub(super) const ADVICE: &str = "paste only the lines with the jumps";
const CONTROL: &str = "if ifdef ifndef else elif elsif unless for foreach while until loop do \
    switch case when match try catch except";

#[derive(Default)]
struct Program<'a> {
    text: &'a str,
    /// Whether the user has said how the squares are counted.
    is_told: bool,
    /// Each name that was declared, and then its value.
    nodes: Vec<Node>,
    /// Counts the stretches of declarations that other code keeps apart.
    stretch: usize,
    /// The stretch and the owner of the jumps.
    home: Option<(usize, Vec<&'a str>)>,
    /// The offset, stretch and owner of each setting whose name is too short to say whose it is.
    vague: Vec<(usize, usize, Vec<&'a str>)>,
    /// For the stem of each name in use, where its value is in `nodes` if more may be added to it.
    used: BTreeMap<String, Option<usize>>,
    /// The arrays that get jumps by subscript, and whether entry i is known to be square i.
    arrays: BTreeMap<&'a str, bool>,
    /// The first loop or branch.
    control: Option<usize>,
}

pub(super) fn parse(text: &str, forced: Option<Form>) -> Result<Node, Fault> {
    let tokens: Vec<_> = tokens(text).collect();
    let mut parser = Parser(&tokens);
    if let Some(literal) = parser.literal() {
        return Ok(literal);
    }
    let is_told = forced.is_some_and(|form| form != Form::Code);
    let mut program = Program { text, is_told, ..Program::default() };
    for rest in (0..tokens.len()).map(|start| Parser(&tokens[start..])) {
        if rest.is_at_subscript() && rest.peek(5).kind == Kind::Number {
            let name = last_part(rest.peek(0));
            program.arrays.insert(name, Name::new(name).mentions_jumps());
        }
    }
    let mut indent = 0;
    while let Some(&first) = parser.0.first() {
        if first.starts_line {
            // In Python, only the indent shows that a block has ended.
            let column = text[..first.at].bytes().rev().take_while(|&byte| byte != b'\n').count();
            program.stretch += usize::from(column < std::mem::replace(&mut indent, column));
        }
        program.statement(&mut parser)?;
    }
    program.finish()
}

impl<'a> Program<'a> {
    fn statement(&mut self, parser: &mut Parser<'a>) -> Result<(), Fault> {
        let mut ahead = *parser;
        let is_subscript = parser.is_at_subscript();
        let statement = parser.take(statement_length(parser.0));
        let at = statement[0].at;
        if statement.iter().any(|token| token.is(CONTROL)) {
            self.control.get_or_insert(at);
        } else if statement[0].is(";") || !is_subscript && self.declares_array(statement) {
            return Ok(());
        } else if let Some(declaration) = ahead.declaration().filter(is_telling) {
            *parser = ahead;
            return self.declare(at, declaration);
        }
        let is_header = parser.peek(0).is("{") || statement[statement.len() - 1].is(":");
        if !is_idle(statement, is_header) {
            return Err(self.stop(at, "is not plain data, and code is never run"));
        }
        // `vector<Snake> snakes;` is no other code.
        let is_bare = statement.len() > 1
            && parser.peek(0).is(";")
            && statement.iter().all(|token| token.kind == Kind::Word)
            && Name::new(statement[statement.len() - 1].text).meaning() == Meaning::Jumps;
        self.stretch += usize::from(!is_bare);
        Ok(())
    }

    fn stop(&self, at: usize, fault: &str) -> Fault {
        let line = self.text[at..].lines().next().unwrap_or_default();
        Fault::at(at, format!("{} {fault}; {ADVICE}", quoted(line)))
    }

    /// Takes `int board[101] = {0}` or the like, before the first jump is put into it.
    fn declares_array(&mut self, statement: &[Token<'a>]) -> bool {
        let is_one_more = |two: &[Token]| two[0].is("+") && two[1].is("1") || two[1].is("+1 101");
        let spare = statement.windows(2).filter(|two| is_one_more(two)).count();
        let numbers =
            statement.iter().filter(|token| token.kind == Kind::Number && !token.is("0 -1"));
        let is_new = |name: &&str| {
            self.arrays.contains_key(name) && !self.used.contains_key(&Name::new(name).stem())
        };
        let names: BTreeSet<_> = statement.iter().copied().map(last_part).filter(is_new).collect();
        if names.is_empty() || numbers.count() > spare {
            return false;
        }
        let is_map = statement.iter().any(|token| Name::new(token.text).has("map dict dictionary"))
            || matches!(statement, [_, _, open, close] | [_, _, _, open, close] if open.is("{") && close.is("}"));
        self.arrays.extend(names.into_iter().map(|name| (name, is_map || spare > 0)));
        true
    }

    fn declare(&mut self, at: usize, declaration: Declaration<'a>) -> Result<(), Fault> {
        let Declaration { owner, mut name, mut value, verb } = declaration;
        let variable = Name::new(name.text()).stem();
        // In `b = new Board(30)`, the constructor says more than the variable.
        if let Value::Map(nodes) = &mut value.value
            && let [maker, _] = &nodes[..]
            && Name::new(maker.text()).meaning() == Meaning::Group
        {
            (value, name) = (nodes.remove(1), nodes.remove(0));
        }
        let words = Name::new(name.text());
        let meaning = words.meaning();
        let is_size = meaning == Meaning::Group
            && value.entries().iter().any(|[key, _]| key.text() == "size" || key.text() == "width")
            && value.children().iter().all(Node::is_scalar);
        let is_setting = is_size
            || words
                .key()
                .is_some_and(|key| value.is_scalar() || ![Key::Size, Key::Pieces].contains(&key));
        let is_harmless = !is_setting && matches!(meaning, Meaning::Harmless | Meaning::Dice);
        let is_empty = !value.is_scalar() && value.children().is_empty();
        if is_harmless && (verb != Verb::Assigns || !value.is_scalar() && !value.is_flat())
            || !is_setting && meaning == Meaning::Unknown && value.is_number()
        {
            return Err(self.stop(at, "is not plain data, and code is never run"));
        }
        if let Some(control) = self.control.filter(|_| !is_harmless && !is_empty) {
            return Err(self.stop(control, "is a loop or a branch, which is not followed"));
        }
        if !is_setting && verb != Verb::Assigns {
            self.check_counting(&name, &value, verb)?;
        }
        let adds =
            verb != Verb::Assigns && !is_setting && !value.items().is_empty() && !value.is_flat();
        let earlier = self.used.get(&variable).copied();
        let list =
            earlier.flatten().filter(|&index| adds && self.nodes[index - 1].text() == name.text());
        let is_jumps = !is_setting && !is_harmless && !is_empty;
        let is_elsewhere = is_jumps && !self.joins_home(&owner);
        if is_elsewhere || earlier.is_some() && list.is_none() {
            return Err(self.stop(at, "may belong to a second board"));
        }
        if is_setting
            && !is_size
            && words.is_one_word()
            && value.is_number()
            && value.text() != "100"
        {
            self.vague.push((at, self.stretch, owner.clone()));
        }
        for owner in owner.iter().filter(|_| is_jumps) {
            self.used.insert(Name::new(owner).stem(), None);
        }
        match (list.map(|index| &mut self.nodes[index].value), &mut value.value) {
            (Some(Value::List(all)), Value::List(more)) => all.append(more),
            _ if is_empty => {}
            _ => {
                self.nodes.extend([name, value]);
                self.used.insert(variable, adds.then_some(self.nodes.len() - 1));
            }
        }
        Ok(())
    }

    /// Whether jumps of this owner stand with those so far.
    fn joins_home(&mut self, owner: &[&'a str]) -> bool {
        let (stretch, known) = self.home.get_or_insert((self.stretch, Vec::new()));
        if known.is_empty() {
            known.extend(owner);
        }
        *stretch == self.stretch && (owner.is_empty() || owner == known)
    }

    /// Refuses a jump whose squares may count from 0.
    fn check_counting(&self, name: &Node, value: &Node, verb: Verb) -> Result<(), Fault> {
        let is_unsure = verb == Verb::Subscripts && self.arrays.get(name.text()) == Some(&false);
        if !self.is_told && (is_unsure || value.holds(&|node| node.text() == "0")) {
            return Err(name.fault("this may count its cells from 0; add --format by-square-0 if it does, or by-square if entry i is square i"));
        }
        Ok(())
    }

    fn finish(mut self) -> Result<Node, Fault> {
        let Some((home, owner)) = &self.home else {
            return Err(Fault::of_file("no jumps were found in it; code is never run"));
        };
        let is_apart = |(_, stretch, own): &&(_, _, Vec<_>)| {
            stretch != home || !own.is_empty() && own != owner
        };
        if let Some(&(at, ..)) = self.vague.iter().find(is_apart) {
            return Err(self.stop(at, "may not be about the board"));
        }
        // A file's only numbers may have any name that says nothing else.
        if let [name, value] = &mut self.nodes[..] {
            let words = Name::new(name.text());
            let says_nothing = words.meaning() == Meaning::Unknown
                && words.key().is_none()
                && !words.mentions_jumps()
                && !words.has(MEASURES);
            if says_nothing
                && !value.is_scalar()
                && value.entries().iter().all(|[key, _]| key.is_number())
            {
                *name = Node::plain(name.at, "data");
            }
        }
        Ok(Node { at: 0, value: Value::Map(self.nodes) })
    }
}

fn last_part(path: Token<'_>) -> &str {
    parts(path.text).last().unwrap_or_default()
}

/// A statement ends with its line, or before a semicolon or a block, once its brackets are closed.
fn statement_length(tokens: &[Token]) -> usize {
    let mut depth = 0;
    for (index, token) in tokens.iter().enumerate() {
        let is_value = index > 0 && tokens[index - 1].is("=");
        if depth == 0 && token.is("; { }") && !is_value {
            return index.max(1);
        } else if depth == 0 && index > 0 && token.starts_line {
            return index;
        }
        depth = (depth + usize::from(token.is("( [ {"))).saturating_sub(token.is(") ] }").into());
    }
    tokens.len()
}

/// Whether a declaration says anything of the board. Others count as other code.
fn is_telling(declaration: &Declaration) -> bool {
    let Declaration { name, value, verb, .. } = declaration;
    let name = Name::new(name.text());
    let is_word = |node: &Node| matches!(node.value, Value::Plain(_));
    let is_call_alone = *verb == Verb::Calls && !value.holds(&Node::is_scalar);
    value.holds(&Node::is_number)
        || matches!(name.meaning(), Meaning::Jumps | Meaning::End(_))
            && name.mentions_jumps()
            && !is_call_alone
        || matches!(name.key(), Some(Key::Name | Key::Players))
            && *verb == Verb::Assigns
            && !value.holds(&is_word)
        || matches!(name.key(), Some(Key::Rules | Key::HouseRules | Key::Preset)) && !is_word(value)
        || name.has("zero indexed relative")
}

/// Whether other code has no number, and leaves the jumps and the size alone.
fn is_idle(statement: &[Token], is_header: bool) -> bool {
    let is_use = |(index, token): (usize, &Token)| {
        let next = |ahead| Parser(statement).peek(index + ahead);
        let names: Vec<_> = parts(token.text).map(Name::new).collect();
        let Some((last, owners)) = names.split_last().filter(|_| token.kind == Kind::Word) else {
            return false;
        };
        let is_board = last.meaning() == Meaning::Group;
        let is_jumps = last.mentions_jumps() && !is_board;
        let is_size = matches!(last.key(), Some(Key::Squares | Key::Size)) && !is_board;
        owners.iter().any(|owner| owner.meaning() == Meaning::Jumps)
            && (is_header || next(1).kind == Kind::Mark && !next(1).is(", )"))
            || is_jumps && next(1).is("[ += < | +")
            || is_jumps && next(1).is("(") && !next(2).is(")") && !is_header
            || (is_jumps || is_size) && next(1).is("= :=")
    };
    !statement.iter().any(|token| token.kind == Kind::Number || token.is("#"))
        && !statement.iter().enumerate().any(is_use)
}
