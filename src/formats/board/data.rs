//! From a [`tree`](super::tree) to a board. Each number is used, or is under a harmless name, or
//! stops the read.

use std::collections::{BTreeMap, BTreeSet};

use super::names::{End, Key, MEASURES, Meaning, NUMBERING, Name};
use super::settings::Settings;
use super::text::quoted;
use super::tree::has_numbers;
use super::tree::{Node, Value};
use super::{Draft, Fault, Form, Label, Notes, Reading, Setting, code, lists};

type Step = Result<(), Fault>;
/// The named ends of one jump, or the parallel lists of several.
type Ends<'a> = BTreeMap<End, &'a Node>;

#[derive(Default)]
struct Reader<'a> {
    /// JSON, YAML or code.
    syntax: Form,
    forced: Option<Form>,
    /// The form, if the data's shape says more than its syntax.
    form: Option<Form>,
    draft: Draft,
    notes: Notes,
    settings: Settings<'a>,
    /// The names of the lists of jumps so far.
    lists: BTreeSet<String>,
    /// These two wait for a setting that may come after them.
    flat_lists: Vec<(&'a Node, Option<Label>)>,
    cells: Vec<([&'a Node; 4], Option<Label>)>,
    /// How many jumps came under a name that does not say what they are, and that name.
    unnamed: Option<(usize, &'a Node)>,
    /// The first unknown key that holds no number. In a file with no jumps, it may be their misspelt name.
    unknown: Option<&'a Node>,
}

pub(super) fn read(root: &Node, syntax: Form, forced: Option<Form>) -> Result<Reading, Fault> {
    let mut reader = Reader { syntax, forced, ..Reader::default() };
    match root.value {
        Value::Map(_) => reader.map(root, None, true)?,
        Value::List(_) if reader.is_grid(root, true) => reader.grid(root)?,
        _ => reader.collection(root, None)?,
    }
    reader.finish(root)
}

impl<'a> Reader<'a> {
    fn count(&self) -> usize {
        self.draft.jumps.len() + self.cells.len() + self.flat_lists.len()
    }

    /// Any number of jumps.
    fn collection(&mut self, node: &'a Node, label: Option<Label>) -> Step {
        match &node.value {
            Value::Map(_) => self.map(node, label, false),
            Value::List(_) if label.is_none() && self.is_grid(node, false) => self.grid(node),
            Value::List(_) if node.is_flat() => {
                self.flat_lists.push((node, label));
                Ok(())
            }
            Value::List(items)
                if label.is_none() && items.len() > 1 && items.iter().any(maps_several) =>
            {
                Err(node.fault("this list may hold several boards; keep one"))
            }
            Value::List(items) => items.iter().try_for_each(|item| self.one_jump(item, label)),
            _ if self.syntax != Form::Code && !node.text().contains(char::is_numeric) => Ok(()),
            _ => Err(node.mismatch("a list of jumps", "pairs of squares")),
        }
    }

    /// A map, or two numbers with perhaps a word: `["snake", 17, 4]`.
    fn one_jump(&mut self, node: &'a Node, label: Option<Label>) -> Step {
        if let Value::Map(_) = node.value {
            let before = self.count();
            self.map(node, label, false)?;
            if label.is_some() && self.count() == before && node.holds(&is_pair) {
                return Err(node.mismatch("a jump", "two squares"));
            }
            return Ok(());
        }
        let (numbers, words): (Vec<_>, Vec<_>) = node.items().iter().partition(|n| n.is_number());
        match numbers[..] {
            [source, target] if !words.iter().any(|word| word.holds(&has_numbers)) => {
                self.add(source, target, words.into_iter().try_fold(label, labelled)?)
            }
            _ => Err(node.mismatch("a jump", "two squares")),
        }
    }

    fn map(&mut self, map: &'a Node, mut label: Option<Label>, mut is_board: bool) -> Step {
        let entries = map.entries();
        is_board |= label.is_none() && has_jump_list(map);
        for [key, kind] in entries.iter().filter(|_| !is_board) {
            if !key.is_number() && Name::new(key.text()).meaning() == Meaning::Kind {
                label = labelled(label, kind)?;
                if label.is_none() && !kind.is_null() {
                    return Err(kind.mismatch("a jump's type", "ladder or snake"));
                }
            }
        }
        let mut seen = BTreeSet::new();
        let mut ends: BTreeMap<_, Ends> = BTreeMap::new();
        for [key, value] in entries {
            if key.is_number() || entries[0][0].is_number() || !key.is_scalar() {
                self.numbered(key, value, label)?;
                continue;
            }
            let name = Name::new(key.text());
            if !seen.insert(name.without(&[])) {
                return Err(key_fault(key, "given twice"));
            }
            let setting = name.key().filter(|_| is_board && !value.is_null());
            let is_of_board = is_board && !name.mentions_jumps();
            match (setting, name.meaning()) {
                // Players are counted, and what else is said of them is passed over.
                (Some(Key::Players), _) if !value.is_scalar() && value.holds(&has_numbers) => {
                    self.settings.take(Key::Players, value)?;
                    self.pass_over(key, &name, value, is_board)?;
                }
                (Some(setting), _) if self.settings.take(setting, value)? => {}
                (_, Meaning::End(_)) if is_board && value.is_null() => {}
                // `"source": "Wikipedia"` is no end of a jump, and a board's `endIndex` is not either.
                (_, Meaning::End(_)) if is_of_board && value.is_scalar() && !has_numbers(value) => {
                    self.notes.pass_over(key.text());
                }
                (_, Meaning::End(_)) if is_of_board && name.has(NUMBERING) => {
                    return Err(self.unknown_key(key));
                }
                (_, Meaning::End(end)) => {
                    let ends = ends.entry(Label::within(key.text()).or(label)).or_default();
                    if ends.insert(end, value).is_some() {
                        return Err(key_fault(key, "given twice"));
                    }
                }
                _ if value.is_null() => {}
                _ => self.entry(key, &name, value, label, is_board)?,
            }
        }
        ends.into_iter().try_for_each(|(label, ends)| self.join(map, ends, label))
    }

    /// `17: 4`, or a jump under its serial number.
    fn numbered(&mut self, key: &'a Node, value: &'a Node, label: Option<Label>) -> Step {
        let before = self.count();
        let is_serial = key.square("a jump's source")? as usize <= before + 1;
        if value.is_scalar() || value.is_flat() && !is_serial {
            return self.add(key, value, label);
        }
        self.one_jump(value, label)?;
        if self.count() == before + 1 {
            Ok(())
        } else {
            Err(value.mismatch("a jump", "two squares"))
        }
    }

    /// A key that is neither a setting nor an end.
    fn entry(
        &mut self,
        key: &'a Node,
        name: &Name,
        value: &'a Node,
        label: Option<Label>,
        is_board: bool,
    ) -> Step {
        let before = self.count();
        match name.meaning() {
            Meaning::Jumps => {
                // `snakes2` is another board's `snakes`, unless it names the ends of one jump.
                let mut list = name.without(&[]);
                if value.entries().iter().all(|[key, _]| key.is_number()) {
                    list = list.trim_end_matches(char::is_numeric).to_owned();
                }
                if (name.is_plural() || maps_several(value)) && !self.lists.insert(list) {
                    return Err(key_fault(key, "given twice"));
                }
                let label = Label::within(key.text()).or(label);
                if value.is_flat() && !name.is_plural() {
                    self.one_jump(value, label)?;
                } else {
                    self.collection(value, label)?;
                }
                if self.count() == before && self.form.is_none() && value.holds(&is_pair) {
                    return Err(value.mismatch("a list of jumps", "pairs of squares"));
                }
                if self.syntax == Form::Code {
                    self.notes.read_under(key.text());
                }
                return Ok(());
            }
            Meaning::Group if !is_board && !value.is_scalar() => {
                return self.collection(value, label);
            }
            Meaning::Group if value.entries().first().is_some_and(|[key, _]| !key.is_number()) => {
                return self.map(value, None, true);
            }
            Meaning::Group if !value.is_scalar() => self.collection(value, None)?,
            Meaning::Unknown if label.is_none() && value.holds(&has_jump_list) => {
                self.collection(value, None)?;
            }
            _ => return self.pass_over(key, name, value, is_board),
        }
        // These may be a game's history or another board, so they must be the only jumps.
        if self.count() > before {
            self.unnamed.get_or_insert((self.count() - before, key));
        }
        Ok(())
    }

    fn pass_over(&mut self, key: &'a Node, name: &Name, value: &'a Node, is_board: bool) -> Step {
        let is_unusual = |node: &Node| {
            node.text().split(|c: char| !c.is_numeric()).any(|run| !["", "1", "6"].contains(&run))
        };
        match name.meaning() {
            Meaning::Kind if !is_board => return Ok(()),
            Meaning::Dice if value.holds(&is_unusual) => {
                return Err(key_fault(key, "unclear; give diceCount and diceSides, or rules"));
            }
            Meaning::Harmless if name.mentions_jumps() && value.holds(&is_pair) => {
                return Err(key_fault(key, "unclear: its numbers may be jumps"));
            }
            Meaning::Harmless if value.is_scalar() || name.is_wholly_harmless() => {
                check_harmless(value)?;
            }
            Meaning::Dice => {}
            _ if !is_board && value.is_scalar() && name.has(MEASURES) => {}
            _ if name.has("zero indexed relative") && value.to_json() == "true" => {
                if self.forced.is_none() {
                    let advice = "add --format pairs, by-square-0 or offsets";
                    return Err(
                        key.fault(format!("this may change what the numbers mean; {advice}"))
                    );
                }
            }
            _ if !value.holds(&has_numbers) => self.unknown = self.unknown.or(Some(key)),
            _ if value.entries().first().is_some_and(|[key, _]| !key.is_number()) => {
                for [key, value] in value.entries() {
                    self.pass_over(key, &Name::new(key.text()), value, true)?;
                }
            }
            _ => return Err(self.unknown_key(key)),
        }
        self.notes.pass_over(key.text());
        Ok(())
    }

    fn unknown_key(&self, key: &Node) -> Fault {
        let usual = "the usual keys are squares, start, jumps, ladders, snakes, source and target";
        let advice = if self.syntax == Form::Code { code::ADVICE } else { usual };
        key_fault(key, &format!("unknown; {advice}"))
    }

    /// Makes jumps of the ends that were found in `map`.
    fn join(&mut self, map: &'a Node, ends: Ends<'a>, mut label: Option<Label>) -> Step {
        let (names, values): (Vec<_>, Vec<_>) = ends.into_iter().unzip();
        // Within a jump, `from: [1, 2]` is a cell by its row and column, and no list of sources.
        let are_lists = map.entries().iter().any(|[key, _]| {
            let name = Name::new(key.text());
            matches!(name.meaning(), Meaning::End(_))
                && (key.text().ends_with(['s', 'S']) || name.mentions_jumps() || name.has("list"))
        });
        let list = |node: &'a Node| match &node.value {
            Value::List(items) if are_lists || items.len() != 2 => &items[..],
            _ => std::slice::from_ref(node),
        };
        match (&names[..], &values[..]) {
            ([End::Source, End::Target] | [End::Head | End::Top, End::Low], &[one, other])
                if list(one).len() == list(other).len() =>
            {
                if names[1] == End::Low {
                    let usual = if names[0] == End::Head { Label::Snake } else { Label::Ladder };
                    label = label.or(Some(usual));
                }
                for (one, other) in list(one).iter().zip(list(other)) {
                    // People disagree on which end of a ladder is its head.
                    let starts_low = names[1] == End::Low
                        && label == Some(Label::Ladder)
                        && (names[0] == End::Top || one.whole() > other.whole());
                    let [source, target] = if starts_low { [other, one] } else { [one, other] };
                    self.add(source, target, label)?;
                }
                Ok(())
            }
            ([End::X, End::Y, End::X2, End::Y2], &[x, y, x2, y2]) => {
                self.cells.push(([x, y, x2, y2], label));
                Ok(())
            }
            // ProtoJSON leaves out a target of 0.
            (_, &[source]) if self.syntax == Form::Json && label.is_none() && is_message(map) => {
                let lone = Some(source).filter(|_| names == [End::Source]);
                self.add(lone.unwrap_or(map), &Node::plain(source.at, "0"), None)
            }
            _ => {
                Err(values[0].fault("a jump needs one source and one target, or a head and a tail"))
            }
        }
    }

    fn add(&mut self, source: &Node, target: &Node, label: Option<Label>) -> Step {
        let from = source.square("a jump's source")?;
        let to = if self.forced == Some(Form::Offsets) {
            lists::moved(from, target, label)?
        } else if target.text().starts_with(['+', '-']) {
            let advice =
                "may be a distance, not a square; if every target is, add --format offsets";
            return Err(target.fault(format!("{} {advice}", quoted(target.text()))));
        } else {
            target.square("a jump's target")?
        };
        let shift = u32::from(self.forced == Some(Form::BySquareFromZero));
        self.draft.add(source.at, from + shift, to + shift, label)
    }

    fn is_grid(&self, list: &Node, is_root: bool) -> bool {
        let rows = list.items();
        let Some(first) = rows.first().filter(|row| row.is_flat()) else {
            return is_root && rows.is_empty();
        };
        match (self.forced, first.items().len()) {
            (Some(form @ (Form::Grid | Form::Pairs)), _) => form == Form::Grid,
            // Two pairs are a grid too, unless a name says what they are.
            (_, 2) => rows.len() == 2 && (is_root || first.items()[0].text() == "-1"),
            (_, cells) => is_root || cells == rows.len() && cells > 1,
        }
    }

    fn grid(&mut self, list: &'a Node) -> Step {
        self.whole_board(Form::Grid, list, lists::grid(list.at, list.items())?)
    }

    fn whole_board(&mut self, form: Form, list: &'a Node, draft: Draft) -> Step {
        if self.count() > 0 || self.form.replace(form).is_some() {
            return Err(list.fault("this is a whole board, but there are other jumps beside it"));
        }
        self.draft = draft;
        Ok(())
    }

    fn flat_list(&mut self, list: &'a Node, label: Option<Label>) -> Step {
        let numbers = list.items();
        let is_counted =
            self.settings.get(Key::N).and_then(Node::whole) == Some(numbers.len() as i64 / 2);
        match self.forced.filter(|&form| form != self.syntax).or(is_counted.then_some(Form::GeeksForGeeks)) {
            Some(form @ (Form::BySquare | Form::BySquareFromZero)) => {
                let first = u32::from(form == Form::BySquareFromZero);
                return self.whole_board(form, list, lists::by_square(numbers, first)?);
            }
            Some(form @ Form::GeeksForGeeks) => self.whole_board(form, list, Draft::of_site(30))?,
            Some(Form::Pairs) => self.form = self.forced,
            _ => return Err(list.fault("a flat list of numbers could be pairs, or have an entry for each square; add --format pairs, by-square (entry i is square i) or by-square-0 (square 1 is counted as 0)")),
        }
        let (pairs, []) = numbers.as_chunks() else {
            return Err(list.fault("this list has an odd length, so it is not pairs"));
        };
        pairs.iter().try_for_each(|[source, target]| self.add(source, target, label))
    }

    fn finish(mut self, root: &Node) -> Result<Reading, Fault> {
        if let Some((_, key)) = self.unnamed.filter(|&(count, _)| count < self.count()) {
            return Err(key_fault(key, "unclear: it may hold a second board, or no jumps at all"));
        }
        if let Some(key) = self.unknown.filter(|_| self.count() == 0 && self.form.is_none()) {
            return Err(self.unknown_key(key));
        }
        for (list, label) in std::mem::take(&mut self.flat_lists) {
            self.flat_list(list, label)?;
        }
        let width = self.settings.get(Key::Width).filter(|_| self.forced == Some(Form::Xy));
        for &([x, y, x2, y2], label) in &self.cells {
            self.draft.add(x.at, lists::cell(x, y, width)?, lists::cell(x2, y2, width)?, label)?;
            self.form = self.forced;
        }
        let is_blank = self.count() == 0
            && self.lists.is_empty()
            && self.form.is_none()
            && !root.children().is_empty();
        // The `Board` message has no default size, and nor has a file that says nothing of jumps.
        let is_board_message = root.entries().iter().any(|[key, jumps]| {
            let jumps = jumps.items();
            key.text() == "jumps" && jumps.len() == self.count() && jumps.iter().all(is_message)
        });
        if is_blank || self.syntax == Form::Json && is_board_message {
            self.draft.squares = None;
        }
        let told =
            self.forced.filter(|form| matches!(form, Form::Offsets | Form::BySquareFromZero));
        let form = told.or(self.form).unwrap_or(self.syntax);
        if form == Form::BySquareFromZero {
            self.draft.start = Setting::new(1, "its form's default");
        }
        let extras = self.settings.apply(&mut self.draft, form)?;
        Ok(Reading { form, drafts: vec![self.draft], extras, notes: self.notes })
    }
}

fn key_fault(key: &Node, fault: &str) -> Fault {
    key.fault(format!("the key {} is {fault}", quoted(key.text())))
}

/// The label so far, or the one that `word` gives. The two must agree.
fn labelled(label: Option<Label>, word: &Node) -> Result<Option<Label>, Fault> {
    match (label, Label::within(word.text())) {
        (Some(outer), Some(own)) if own != outer => {
            Err(word.fault("this type goes against the list that it is in"))
        }
        (outer, own) => Ok(own.or(outer)),
    }
}

/// Refuses jumps within what is harmless, such as a player's own snakes.
fn check_harmless(node: &Node) -> Step {
    let may_be_jumps =
        |[key, value]: &&[Node; 2]| Name::new(key.text()).mentions_jumps() && value.holds(&is_pair);
    match node.entries().iter().find(may_be_jumps) {
        Some([key, _]) => Err(key_fault(key, "unclear: its numbers may be jumps")),
        None => node.children().iter().try_for_each(check_harmless),
    }
}

fn has_jump_list(map: &Node) -> bool {
    let is_list = |[key, value]: &[Node; 2]| {
        !value.is_scalar() && Name::new(key.text()).meaning() == Meaning::Jumps
    };
    map.entries().iter().any(is_list)
}

/// Whether it is a map from several squares, as a whole board may be.
fn maps_several(node: &Node) -> bool {
    node.entries().iter().filter(|[key, _]| key.is_number()).count() > 1
}

/// Whether it has two numbers, or maps numbers to numbers.
fn is_pair(node: &Node) -> bool {
    node.children().iter().filter(|child| child.is_number()).count() == 2
        || node.entries().iter().any(|entry| entry.iter().all(Node::is_number))
}

/// Whether a jump is written as the `Jump` message is.
fn is_message(jump: &Node) -> bool {
    let is_field = |[key, _]: &[Node; 2]| matches!(key.text(), "source" | "target");
    matches!(jump.value, Value::Map(_)) && jump.entries().iter().all(is_field)
}
