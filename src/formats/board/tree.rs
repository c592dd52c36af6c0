//! The one tree that JSON, YAML and pasted code are all parsed into.

use std::fmt;

use saphyr_parser::{Event, Parser, ScalarStyle};
use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::text::{offset_in, quoted};
use super::{Fault, MOST_JUMPS, number};

const MOST_DEPTH: usize = 32;
/// Enough for the most jumps, each with four keys and their values.
const MOST_NODES: usize = 10 * MOST_JUMPS;
const TOO_DEEP: &str = "this is nested in a way that no board is";

pub(super) struct Node {
    /// Its offset in the file.
    pub at: usize,
    pub value: Value,
}

pub(super) enum Value {
    /// A number or a word, such as `null`, with no quotes.
    Plain(String),
    Quoted(String),
    List(Vec<Node>),
    /// Each key, and then its value.
    Map(Vec<Node>),
}

impl Node {
    pub(super) fn plain(at: usize, text: &str) -> Self {
        Self { at, value: Value::Plain(text.into()) }
    }

    /// Empty for a list or a map.
    pub(super) fn text(&self) -> &str {
        if let Value::Plain(text) | Value::Quoted(text) = &self.value { text.trim() } else { "" }
    }

    /// Empty unless it is a list.
    pub(super) fn items(&self) -> &[Node] {
        if let Value::List(items) = &self.value { items } else { &[] }
    }

    /// Empty unless it is a map.
    pub(super) fn entries(&self) -> &[[Node; 2]] {
        if let Value::Map(nodes) = &self.value { nodes.as_chunks().0 } else { &[] }
    }

    pub(super) fn children(&self) -> &[Node] {
        if let Value::List(nodes) | Value::Map(nodes) = &self.value { nodes } else { &[] }
    }

    pub(super) fn is_scalar(&self) -> bool {
        matches!(self.value, Value::Plain(_) | Value::Quoted(_))
    }

    pub(super) fn is_number(&self) -> bool {
        number::is_numeric(self.text())
    }

    pub(super) fn is_null(&self) -> bool {
        matches!(&self.value, Value::Plain(text) if ["", "~", "null", "None"].contains(&&**text))
    }

    /// Whether it is a list of numbers alone, and has some.
    pub(super) fn is_flat(&self) -> bool {
        !self.items().is_empty() && self.items().iter().all(Self::is_number)
    }

    /// Whether it, or anything in it, passes the test.
    pub(super) fn holds(&self, test: &impl Fn(&Self) -> bool) -> bool {
        test(self) || self.children().iter().any(|child| child.holds(test))
    }

    pub(super) fn whole(&self) -> Option<i64> {
        number::whole(self.text())
    }

    /// `role` says what it is, for the message.
    pub(super) fn square(&self, role: &str) -> Result<u32, Fault> {
        let square = match self.value {
            Value::Plain(_) => number::square(role, self.text()),
            // Inside quotes, a number may be as ambiguous as in a spreadsheet.
            Value::Quoted(_) => number::square_in_cell(role, self.text()),
            _ => return Err(self.mismatch(role, "a number")),
        };
        square.map_err(|message| self.fault(message))
    }

    pub(super) fn fault(&self, message: impl Into<String>) -> Fault {
        Fault::at(self.at, message)
    }

    pub(super) fn mismatch(&self, role: &str, wanted: &str) -> Fault {
        let shown = if self.is_scalar() { self.text().into() } else { self.to_json() };
        self.fault(format!("{role} is {}, but must be {wanted}", quoted(&shown)))
    }

    pub(super) fn to_json(&self) -> String {
        let string = |node: &Self| serde_json::Value::from(node.text()).to_string();
        let entry = |[key, value]: &[Self; 2]| format!("{}:{}", string(key), value.to_json());
        match &self.value {
            _ if self.is_null() => "null".into(),
            Value::Plain(text) if ["true", "True", "false", "False"].contains(&&**text) => {
                text.to_lowercase()
            }
            Value::Plain(text) if self.is_number() => text.clone(),
            Value::Plain(_) | Value::Quoted(_) => string(self),
            Value::List(items) => {
                format!("[{}]", items.iter().map(Self::to_json).collect::<Vec<_>>().join(","))
            }
            Value::Map(_) => {
                format!("{{{}}}", self.entries().iter().map(entry).collect::<Vec<_>>().join(","))
            }
        }
    }
}

/// Refuses a text whose tree would take too much memory.
pub(super) fn check_size(text: &str) -> Result<(), Fault> {
    if text.bytes().filter(|byte| b",:[{".contains(byte)).count() > MOST_NODES {
        return Err(Fault::of_file("it holds more values than any board has"));
    }
    Ok(())
}

pub(super) fn from_json(text: &str) -> Result<Node, Fault> {
    let root = serde_json::from_str(text).map_err(|error| {
        let message = format!("not valid JSON: {}, at column {}", cause(&error), error.column());
        let line = text.lines().nth(error.line().saturating_sub(1));
        Fault::at(line.map_or(text.len(), |line| offset_in(text, line)), message)
    })?;
    json_node(text, root, 0)
}

/// An error's message without its place.
pub(super) fn cause(error: &serde_json::Error) -> String {
    error.to_string().split(" at line ").take(1).collect()
}

/// Parses a level at a time, since only a raw value tells where in the `file` it stands.
fn json_node(file: &str, raw: &RawValue, depth: usize) -> Result<Node, Fault> {
    let text = raw.get();
    let at = offset_in(file, text);
    let fault = |error| Fault::at(at, format!("not valid JSON: {}", cause(&error)));
    let nodes = |raws: Vec<&RawValue>| -> Result<_, _> {
        raws.into_iter().map(|raw| json_node(file, raw, depth + 1)).collect()
    };
    let value = match text.as_bytes()[0] {
        _ if depth > MOST_DEPTH => return Err(Fault::at(at, TOO_DEEP)),
        b'"' => Value::Quoted(serde_json::from_str(text).map_err(fault)?),
        b'[' => Value::List(nodes(serde_json::from_str(text).map_err(fault)?)?),
        b'{' => {
            let entries = serde_json::Deserializer::from_str(text).deserialize_map(Entries);
            Value::Map(nodes(entries.map_err(fault)?)?)
        }
        _ => Value::Plain(text.into()),
    };
    Ok(Node { at, value })
}

/// Keeps an object's keys in their order, and one that is given twice.
struct Entries;

impl<'a> Visitor<'a> for Entries {
    type Value = Vec<&'a RawValue>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'a>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        let mut nodes = Vec::new();
        while let Some((key, value)) = map.next_entry()? {
            nodes.extend::<[&RawValue; 2]>([key, value]);
        }
        Ok(nodes)
    }
}

pub(super) fn from_yaml(text: &str) -> Result<Node, Fault> {
    let lines: Vec<_> = text.lines().map(|line| offset_in(text, line)).collect();
    let start_of = |line: usize| lines.get(line.saturating_sub(1)).copied().unwrap_or(text.len());
    // The documents, and then each open collection: its offset, and its nodes so far.
    let mut open = vec![(0, Vec::new())];
    for event in Parser::new_from_str(text) {
        let (event, span) = event.map_err(|error| {
            Fault::at(start_of(error.marker().line()), format!("not valid YAML: {}", error.info()))
        })?;
        let at = start_of(span.start.line());
        let node = match event {
            Event::Scalar(text, ScalarStyle::Plain, ..) => Node::plain(at, &text),
            Event::Scalar(text, ..) => Node { at, value: Value::Quoted(text.as_ref().into()) },
            Event::SequenceStart(..) | Event::MappingStart(..) if open.len() <= MOST_DEPTH => {
                open.push((at, Vec::new()));
                continue;
            }
            Event::SequenceStart(..) | Event::MappingStart(..) => {
                return Err(Fault::at(at, TOO_DEEP));
            }
            Event::SequenceEnd | Event::MappingEnd => {
                let (at, nodes) = open.pop().unwrap_or_default();
                let kind = if event == Event::MappingEnd { Value::Map } else { Value::List };
                Node { at, value: kind(nodes) }
            }
            // A few aliases can stand for billions of nodes.
            Event::Alias(_) => {
                return Err(Fault::at(at, "YAML aliases are not read; write the value out"));
            }
            _ => continue,
        };
        if let Some((_, nodes)) = open.last_mut() {
            nodes.push(node);
        }
    }
    let mut documents = open.into_iter().flat_map(|(_, nodes)| nodes);
    match (documents.next(), documents.next()) {
        (_, Some(second)) => Err(second.fault("a second YAML document starts here; keep one")),
        (first, None) => first.ok_or_else(|| Fault::of_file("it is empty")),
    }
}

/// Whether it is a number, or a text with several, such as `17-4`.
pub(super) fn has_numbers(node: &Node) -> bool {
    let words = node.text().split(|c: char| !c.is_alphanumeric() && c != '.');
    node.is_number() || words.filter(|word| word.starts_with(char::is_numeric)).count() > 1
}
