//! Pasted code, as a tree of what it declares. Nothing is run, and no logic is followed.
//!
//! A statement is a declaration of the [`grammar`], or is [`other`] code with no number, or stops the
//! read. The jumps must stand together with no other code among them, so that two boards are never
//! taken for one.

mod grammar;
mod other;
mod tokens;

use std::collections::BTreeMap;

use self::grammar::{Declaration, Parser, Verb, parts};
use self::tokens::{Kind, Token, tokens};
use super::names::{Key, MEASURES, Meaning, Name};
use super::text::quoted;
use super::tree::{Node, Value};
use super::{Fault, Form};

pub(super) const ADVICE: &str = "paste only the lines with the jumps";
const SECOND_BOARD: &str = "may belong to a second board";

/// What a declaration is to the board.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Jumps,
    /// A collection that jumps may be put into.
    Empty,
    Setting,
    Harmless,
}

/// Where a declaration stands: in which stretch that no other code breaks, and on which object.
#[derive(Clone, PartialEq, Eq)]
struct Place<'a> {
    stretch: usize,
    owner: Vec<&'a str>,
}

impl Place<'_> {
    fn is_with(&self, other: &Self) -> bool {
        self.stretch == other.stretch && (self.owner.is_empty() || self.owner == other.owner)
    }
}

#[derive(Default)]
struct Program<'a> {
    text: &'a str,
    /// Whether the user has said how the squares are counted.
    is_told: bool,
    /// Each name that was declared, and then its value.
    nodes: Vec<Node>,
    stretch: usize,
    /// Where the jumps stand.
    home: Option<Place<'a>>,
    /// The settings whose names are too short to say whose they are, with their offsets.
    vague: Vec<(usize, Place<'a>)>,
    /// For the stem of each name in use, where that name is in `nodes` if more may be added under it.
    used: BTreeMap<String, Option<usize>>,
    /// The arrays that get jumps by subscript, and whether entry i is known to be square i.
    arrays: BTreeMap<&'a str, bool>,
    /// The offset of the first loop or branch.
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
            let name = last_part(&rest.peek(0));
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
        if !parser.eat("; ,") {
            program.statement(&mut parser)?;
        }
    }
    program.finish()
}

impl<'a> Program<'a> {
    fn statement(&mut self, parser: &mut Parser<'a>) -> Result<(), Fault> {
        let mut ahead = *parser;
        let statement = parser.take(other::length(parser.0));
        let at = statement[0].at;
        if statement.iter().any(|token| token.is(other::CONTROL)) {
            self.control.get_or_insert(at);
        } else {
            let declared = ahead.declaration().and_then(|one| Some((self.role(&one)?, one)));
            if !matches!(declared, Some((Role::Empty, _))) && self.declares_array(statement) {
                return Ok(());
            } else if let Some((role, declaration)) = declared {
                *parser = ahead;
                return self.declare(at, role, declaration);
            }
        }
        let is_header = parser.peek(0).is("{") || statement[statement.len() - 1].is(":");
        if !other::is_idle(statement, is_header) {
            return Err(self.stop(at, "is not plain data, and code is never run"));
        }
        self.stretch += usize::from(!(other::is_bare(statement) && parser.peek(0).is(";")));
        Ok(())
    }

    fn stop(&self, at: usize, fault: &str) -> Fault {
        let line = self.text[at..].lines().next().unwrap_or_default();
        Fault::at(at, format!("{} {fault}; {ADVICE}", quoted(line)))
    }

    /// Takes a statement that makes an array, before the first jump is put into it.
    fn declares_array(&mut self, statement: &[Token<'a>]) -> bool {
        let Some(is_by_square) = other::counts_by_square(statement) else { return false };
        let mut is_taken = false;
        for name in statement.iter().map(last_part) {
            if let Some(known) = self.arrays.get_mut(name)
                && !self.used.contains_key(&Name::new(name).stem())
            {
                (*known, is_taken) = (is_by_square, true);
            }
        }
        is_taken
    }

    /// `None` if it is other code after all.
    fn role(&self, Declaration { name, value, verb, .. }: &Declaration) -> Option<Role> {
        let words = Name::new(name.text());
        let has_number = value.holds(&Node::is_number);
        let has_variable = value.holds(&|node| matches!(node.value, Value::Plain(_)));
        let is_empty = !value.is_scalar() && value.children().is_empty();
        let is_assigned = *verb == Verb::Assigns;
        let role = match (words.key(), words.meaning()) {
            (_, Meaning::Jumps) if is_empty && is_assigned => Role::Empty,
            _ if is_empty => return self.arrays.contains_key(name.text()).then_some(Role::Empty),
            (Some(Key::Rules | Key::HouseRules), _) if !value.is_scalar() => Role::Setting,
            (Some(Key::Name | Key::Players), _) if !has_variable => Role::Setting,
            (Some(_), _) if value.is_number() || value.is_flat() => Role::Setting,
            (_, Meaning::Jumps | Meaning::End(_)) if words.mentions_jumps() => {
                return (is_assigned || value.holds(&Node::is_scalar)).then_some(Role::Jumps);
            }
            _ if words.has("zero indexed relative preset") => Role::Setting,
            _ if !has_number => return None,
            (_, Meaning::Harmless | Meaning::Dice) => {
                return (is_assigned && (value.is_scalar() || value.is_flat()))
                    .then_some(Role::Harmless);
            }
            _ if *verb == Verb::Sizes => Role::Setting,
            (_, Meaning::Unknown) if value.is_scalar() => return None,
            _ => Role::Jumps,
        };
        Some(role)
    }

    fn declare(
        &mut self,
        at: usize,
        role: Role,
        declaration: Declaration<'a>,
    ) -> Result<(), Fault> {
        let Declaration { owner, variable, name, mut value, verb } = declaration;
        let place = Place { stretch: self.stretch, owner };
        if let (Some(control), Role::Jumps | Role::Setting) = (self.control, role) {
            return Err(self.stop(control, "is a loop or a branch, which is not followed"));
        }
        let adds = role == Role::Jumps
            && verb != Verb::Assigns
            && !value.items().is_empty()
            && !value.is_flat();
        if role == Role::Jumps {
            self.check_jumps(at, &name, &value, verb, &place)?;
        } else if role == Role::Setting
            && value.is_number()
            && value.text() != "100"
            && Name::new(name.text()).is_one_word()
        {
            self.vague.push((at, place));
        }
        let stem = Name::new(variable).stem();
        match (self.used.get(&stem), &mut value.value) {
            (None, kind) if role == Role::Empty => {
                let is_map = matches!(kind, Value::Map(_));
                self.arrays.entry(variable).and_modify(|is_by_square| *is_by_square |= is_map);
            }
            (None, _) => {
                self.used.insert(stem, adds.then_some(self.nodes.len()));
                self.nodes.extend([name, value]);
            }
            (Some(&Some(index)), Value::List(more))
                if adds
                    && let [earlier, all, ..] = &mut self.nodes[index..]
                    && let Value::List(all) = &mut all.value
                    && earlier.text() == name.text() =>
            {
                all.append(more);
            }
            _ => return Err(self.stop(at, SECOND_BOARD)),
        }
        Ok(())
    }

    /// Refuses jumps that stand apart from the others, or whose squares may count from 0.
    fn check_jumps(
        &mut self,
        at: usize,
        name: &Node,
        value: &Node,
        verb: Verb,
        place: &Place<'a>,
    ) -> Result<(), Fault> {
        let home = self.home.get_or_insert_with(|| place.clone());
        if home.owner.is_empty() {
            home.owner.clone_from(&place.owner);
        }
        if !place.is_with(home) {
            return Err(self.stop(at, SECOND_BOARD));
        }
        self.used.extend(place.owner.iter().map(|owner| (Name::new(owner).stem(), None)));
        let is_unsure = verb == Verb::Subscripts && self.arrays.get(name.text()) == Some(&false);
        let has_zero = verb != Verb::Assigns && value.holds(&|node| node.text() == "0");
        if !self.is_told && (is_unsure || has_zero) {
            return Err(name.fault("this may count its cells from 0; add --format by-square-0 if it does, or by-square if entry i is square i"));
        }
        Ok(())
    }

    fn finish(mut self) -> Result<Node, Fault> {
        let Some(home) = &self.home else {
            return Err(Fault::of_file("no jumps were found in it; code is never run"));
        };
        if let Some((at, _)) = self.vague.iter().find(|(_, place)| !place.is_with(home)) {
            return Err(self.stop(*at, "may not be about the board"));
        }
        // A file's only numbers may have any name that says nothing else.
        if let [name, value] = &mut self.nodes[..]
            && let words = Name::new(name.text())
            && (words.meaning(), words.key()) == (Meaning::Unknown, None)
            && !words.mentions_jumps()
            && !words.has(MEASURES)
            && value.entries().iter().all(|[key, _]| key.is_number())
        {
            *name = Node::plain(name.at, "data");
        }
        Ok(Node { at: 0, value: Value::Map(self.nodes) })
    }
}

fn last_part<'a>(path: &Token<'a>) -> &'a str {
    parts(path.text).last().unwrap_or_default()
}
