//! What the names around a number say of it.

use super::names::{Key, Name, Topic};
use super::tokens::{Kind, Token};
use super::tree::{Node, Shape};
use super::{Fault, Label};

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Place {
    /// Directly under a plural, as in `snakes = [17, 54]`, where two numbers need not be one jump.
    Collection,
    /// In what is one jump at most: an element of a list, or the arguments of `Snake(..)`.
    Element,
    #[default]
    Other,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Scope<'a> {
    /// The nearest name that means something, or an empty one.
    pub name: Token<'a>,
    pub topic: Topic,
    pub label: Option<Label>,
    pub place: Place,
}

impl<'a> Scope<'a> {
    pub(super) fn at(self, place: Place) -> Self {
        Self { place, ..self }
    }

    pub(super) fn about(self, topic: Topic) -> Self {
        Self { topic, ..self }
    }

    pub(super) fn holds_jumps(self) -> bool {
        matches!(self.topic, Topic::Jumps | Topic::Board)
    }

    /// The scope under a key or a function. In `game.snakes.put`, the part that counts is `snakes`.
    pub(super) fn under(self, path: Token<'a>) -> Self {
        let mut parts = path.source.trim_matches(['"', '\'']).rsplit(Name::PATH_MARKS);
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
        let source = &part[..part.floor_char_boundary(Name::LONGEST)];
        Self { name: Token { source, ..path }, topic, label, place }
    }

    /// The scope in a definition, a loop or a condition. It has lone numbers of all kinds, so a name
    /// such as `getSnakes` does not make it all jumps. An `enum Snake` is all jumps.
    pub(super) fn of_block(block: &Node<'a>) -> Self {
        let mut words =
            block.children.iter().map(|part| part.token).filter(|part| part.kind == Kind::Word);
        let is_enum = words.clone().any(|word| word.is("enum"));
        match words.find(|word| Label::within(word.source).is_some()) {
            Some(name) if is_enum => Self::default().under(name),
            Some(name) if Name::new(name.source).is_jump_list() => {
                Self::default().under(name).about(Topic::Unknown)
            }
            _ => Self::default(),
        }
    }

    /// The scope of one of the children of `parent`.
    pub(super) fn of_child(self, parent: &Node, child: &Node) -> Self {
        let is_alone = parent.children.len() == 1;
        // C++ and Java may double the braces around a list, and any language may wrap it in a call.
        let is_wrapping = parent.opens('(') || parent.opens('{') && is_alone;
        match child.shape {
            _ if parent.shape != Shape::List => self,
            Shape::Entry => self,
            Shape::List if !is_wrapping && self.holds_jumps() => {
                self.about(Topic::Jumps).at(Place::Element)
            }
            Shape::List if !is_wrapping => self.at(Place::Element),
            _ if is_alone && (child.shape == Shape::Call || child.opens('[')) => self,
            _ => self.at(Place::Other),
        }
    }

    /// The scope with what a list says of itself, by `type: "snake"`, by `("snake", 17, 4)`, or by
    /// having keys that only a whole board has.
    pub(super) fn within(self, list: &Node) -> Result<Self, Fault> {
        let has_pair = list.children.iter().filter(|item| item.is_leaf(Kind::Number)).count() == 2;
        let may_be_board = self.label.is_none() && self.place != Place::Element;
        for item in list.children.iter().filter(|item| item.token.kind != Kind::Number) {
            let name = || Name::new(item.token.source);
            let kind = match (item.shape, item.children.first()) {
                (Shape::Leaf, _) if has_pair && !name().is_plural() => item.token,
                (Shape::Entry, Some(value)) if value.shape == Shape::Leaf && name().is_type() => {
                    value.token
                }
                (Shape::Entry, Some(value))
                    if may_be_board && self.is_board_key(&name(), value) =>
                {
                    return Ok(self.about(Topic::Board));
                }
                _ => continue,
            };
            let needs_label = item.shape == Shape::Entry && self.topic == Topic::Jumps;
            match (Label::within(kind.source), self.label) {
                (Some(own), Some(outer)) if own != outer => {
                    return Err(kind.fault("this type goes against the list that it is in"));
                }
                (None, None) if needs_label && !kind.is("null") => {
                    return Err(kind.mismatch("a jump's type", "ladder or snake"));
                }
                (None, _) => {}
                (label, _) => {
                    return Ok(Self { label, ..self.about(Topic::Jumps).at(Place::Element) });
                }
            }
        }
        Ok(self)
    }

    /// Whether only a whole board has such an entry: a list of jumps, or a setting beside jumps.
    fn is_board_key(self, name: &Name, value: &Node) -> bool {
        let is_setting =
            self.topic == Topic::Jumps && name.key().is_some_and(|key| key != Key::Name);
        name.field().is_none()
            && if value.shape == Shape::Leaf { is_setting } else { name.names_jumps() }
    }
}
