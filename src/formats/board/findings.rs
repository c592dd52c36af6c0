//! What becomes of each number that [`scan`](super::scan) meets: it is used, or is passed over as
//! harmless, or stops the read.

use std::collections::{BTreeMap, BTreeSet};

use super::names::{Field, Key, Name, Topic};
use super::scan::Scope;
use super::settings::Settings;
use super::text::quoted;
use super::tokens::{Kind, Token, tokens};
use super::tree::{self, Node, Shape};
use super::{Draft, Fault, Form, Label, Overrides, Reading, Setting, lists, program};

/// Fewer pairs than this, under a name that says nothing, are not taken for a board.
const FEWEST_UNNAMED: usize = 3;

/// The named fields of one jump, or of several whose ends are in parallel lists.
pub(super) struct Record<'a> {
    pub scope: Scope<'a>,
    pub fields: BTreeMap<Field, Vec<Token<'a>>>,
}

pub(super) struct Findings<'a> {
    pub text: &'a str,
    /// What the file was written in: JSON, YAML or code.
    pub syntax: Form,
    pub overrides: Overrides,
    pub settings: Settings<'a>,
    /// The collections that were given their jumps all at once.
    pub filled: BTreeSet<(String, Option<Label>)>,
    /// These and `cells` wait for a setting that may come after them.
    pub flat_lists: Vec<(Token<'a>, Vec<Token<'a>>, Option<Label>)>,
    cells: Vec<([Token<'a>; 4], Option<Label>)>,
    /// Pairs under names that do not say whether they are jumps.
    unnamed: BTreeMap<&'a str, Vec<[Token<'a>; 2]>>,
    /// The first key of no known meaning.
    unknown: Option<Token<'a>>,
    /// The arrays whose subscripts are known to be squares.
    arrays: BTreeSet<&'a str>,
    /// The offsets of the numbers that are used or harmless.
    settled: BTreeSet<usize>,
    draft: Draft,
    form: Form,
}

pub(super) fn read(text: &str, syntax: Form, overrides: Overrides) -> Result<Reading, Fault> {
    let file = tree::parse(text)?;
    let mut findings = Findings {
        text,
        syntax,
        overrides,
        settings: Settings::new(syntax == Form::Code),
        filled: BTreeSet::new(),
        flat_lists: Vec::new(),
        cells: Vec::new(),
        unnamed: BTreeMap::new(),
        unknown: None,
        arrays: BTreeSet::new(),
        settled: BTreeSet::new(),
        draft: Draft::usual(),
        form: syntax,
    };
    findings.scan(&file)?;
    findings.finish(&file)
}

pub(super) fn key_fault(key: Token, fault: &str) -> Fault {
    let hint = "the usual keys are squares, start, jumps, ladders, snakes, source and target";
    key.fault(match (key.source, fault) {
        ("", _) => {
            "no name says whether these numbers are jumps; put them under `jumps`, or remove them"
                .into()
        }
        (_, "unknown") => format!("the key {} is unknown; {hint}", quoted(&key.text())),
        _ => format!("the key {} is {fault}", quoted(&key.text())),
    })
}

impl<'a> Findings<'a> {
    pub(super) fn is_code(&self) -> bool {
        self.syntax == Form::Code
    }

    /// How many jumps there are so far.
    pub(super) fn count(&self) -> usize {
        self.draft.jumps.len() + self.cells.len()
    }

    pub(super) fn pass_over(&mut self, number: Token<'a>, scope: Scope<'a>) -> Result<(), Fault> {
        // Unusual dice in a board's own file would change every figure.
        if !self.is_code() && !number.is("1 6") && Name::new(scope.name.source).has("dice die") {
            return Err(key_fault(scope.name, "unclear; give diceCount and diceSides, or rules"));
        }
        self.settled.insert(number.at);
        self.draft.notes.pass_over(scope.name.source);
        Ok(())
    }

    pub(super) fn note_unknown(&mut self, entry: &Node<'a>) {
        self.unknown = self.unknown.or(Some(entry.token));
        if !self.is_code() && entry.count_numbers() == 0 {
            self.draft.notes.pass_over(entry.token.source);
        }
    }

    /// Numbers that could hold a jump, but cannot be read as one.
    pub(super) fn doubt(&mut self, numbers: Token<'a>, scope: Scope<'a>) -> Result<(), Fault> {
        match scope.topic {
            Topic::Harmless => self.pass_over(numbers, scope),
            Topic::Unknown if !scope.name.source.is_empty() => {
                Err(key_fault(scope.name, "unknown"))
            }
            _ => Err(Fault::not_data(self.text, numbers.at)),
        }
    }

    pub(super) fn pair(&mut self, pair: [Token<'a>; 2], scope: Scope<'a>) -> Result<(), Fault> {
        let [source, target] = pair.map(Token::whole);
        match scope.topic {
            Topic::Jumps | Topic::Board => return self.jump(pair, scope.name.source, scope.label),
            Topic::Harmless if Name::new(scope.name.source).names_jumps() && source != target => {
                return Err(key_fault(scope.name, "unclear: its numbers may or may not be jumps"));
            }
            Topic::Harmless => pair.into_iter().try_for_each(|end| self.pass_over(end, scope))?,
            Topic::Unknown if !self.is_code() => return Err(key_fault(scope.name, "unknown")),
            Topic::Unknown if source == target || source < Some(1) => {}
            Topic::Unknown => self.unnamed.entry(scope.name.source).or_default().push(pair),
        }
        Ok(())
    }

    fn jump(
        &mut self,
        [source, target]: [Token; 2],
        name: &str,
        label: Option<Label>,
    ) -> Result<(), Fault> {
        self.settled.extend([source.at, target.at]);
        if self.is_code() {
            self.draft.notes.read_under(name);
        }
        let from = source.square("a jump's source")?;
        let is_signed = target.source.starts_with(['+', '-']);
        let to = if self.overrides.form == Some(Form::Offsets) {
            lists::moved(from, target, label)?
        } else if is_signed || self.is_code() && Name::new(name).has("offset delta length") {
            let advice =
                "may be a distance, not a square; if every target is, add --format offsets";
            return Err(target.fault(format!("{} {advice}", quoted(target.source))));
        } else {
            target.square("a jump's target")?
        };
        let shift = u32::from(self.overrides.form == Some(Form::BySquareFromZero));
        self.draft.add(source.at, from + shift, to + shift, label)
    }

    /// Checks `array[17] = 4`, in which 17 may be square 17 or square 18.
    pub(super) fn subscript(
        &mut self,
        array: Token<'a>,
        entry: &Node,
        scope: Scope,
    ) -> Result<(), Fault> {
        if self.filled.contains(&(Name::new(array.source).without(&[]), scope.label)) {
            return Err(key_fault(array, "given twice"));
        }
        let target = entry.children[0].token;
        let is_told = self.overrides.form.is_some_and(|form| form != Form::Code);
        if is_told
            || target.source.starts_with(['+', '-'])
            || !scope.holds_jumps() && target.is("0 1")
        {
            return Ok(());
        }
        // Each new array costs a pass over the text.
        const MOST_ARRAYS: usize = 8;
        let is_sure = self.arrays.contains(array.source)
            || self.arrays.len() < MOST_ARRAYS
                && program::is_indexed_by_square(self.text, array.source);
        if !is_sure || target.is("0") || entry.token.is("0") {
            return Err(array.fault("this array may count its cells from 0; add --format by-square-0 if it does, or by-square if entry i is square i"));
        }
        self.arrays.insert(array.source);
        Ok(())
    }

    /// Takes a draft that is the whole board.
    pub(super) fn replace(&mut self, form: Form, list: Token, draft: Draft) -> Result<(), Fault> {
        if self.count() > 0 || self.form != self.syntax {
            return Err(list.fault("this is a whole board, but there are other jumps beside it"));
        }
        self.settled.extend(tokens(list.source).map(|token| list.at + token.at));
        self.draft = Draft { notes: std::mem::take(&mut self.draft.notes), ..draft };
        self.form = form;
        Ok(())
    }

    /// Makes jumps of fields. `is_source_alone` allows for ProtoJSON, which leaves out a target of 0.
    pub(super) fn join(
        &mut self,
        records: BTreeMap<String, Record<'a>>,
        is_source_alone: bool,
    ) -> Result<(), Fault> {
        for Record { mut scope, fields } in records.into_values() {
            let (keys, lists): (Vec<_>, Vec<_>) = fields.into_iter().unzip();
            let first = lists[0][0];
            let is_even = lists.iter().all(|list| list.len() == lists[0].len());
            match keys[..] {
                [high @ (Field::Head | Field::Top), Field::Low] if is_even => {
                    let usual = if high == Field::Head { Label::Snake } else { Label::Ladder };
                    let is_ladder = *scope.label.get_or_insert(usual) == Label::Ladder;
                    for (&top, &low) in lists[0].iter().zip(&lists[1]) {
                        // People disagree on which end of a ladder is its head.
                        let starts_low =
                            is_ladder && (high == Field::Top || top.whole() > low.whole());
                        self.pair(if starts_low { [low, top] } else { [top, low] }, scope)?;
                    }
                }
                [Field::Source, Field::Target] if is_even => {
                    let mut pairs = lists[0].iter().zip(&lists[1]);
                    pairs.try_for_each(|(&source, &target)| self.pair([source, target], scope))?;
                }
                [Field::Source]
                    if is_source_alone && self.syntax == Form::Json && scope.label.is_none() =>
                {
                    self.pair([first, Token { source: "0", ..first }], scope)?;
                }
                [Field::Coordinate(0), _, _, Field::Coordinate(3)]
                    if scope.holds_jumps() && is_even && lists[0].len() == 1 =>
                {
                    self.cells.push(([0, 1, 2, 3].map(|index| lists[index][0]), scope.label));
                }
                // In a program, `x = 5` or `head = 0` may be any variable.
                _ if self.is_code()
                    && (scope.topic != Topic::Jumps && lists.concat().len() == 1
                        || keys[0] > Field::Low && scope.topic != Topic::Jumps
                        || lists.concat().iter().all(|number| number.is("0 -1"))) => {}
                _ => {
                    return Err(
                        first.fault("a jump needs one source and one target, or a head and a tail")
                    );
                }
            }
        }
        Ok(())
    }

    /// A program may call its jumps anything, if nothing else in it could be jumps. Of two such
    /// names, one must have the ladders and the other the snakes.
    fn adopt_unnamed(&mut self) -> Result<(), Fault> {
        let unnamed = std::mem::take(&mut self.unnamed);
        let climbs = |[source, target]: &[Token; 2]| source.whole() < target.whole();
        let is_board = match unnamed.values().collect::<Vec<_>>()[..] {
            [pairs] => pairs.len() >= FEWEST_UNNAMED,
            [one, other] if one.len().min(other.len()) > 1 => {
                let goes = |pairs: &[_], up| pairs.iter().all(|pair| climbs(pair) == up);
                goes(one, climbs(&one[0])) && goes(other, !climbs(&one[0]))
            }
            _ => false,
        };
        let may_adopt = is_board && self.count() == 0 && self.form == self.syntax;
        for (name, pairs) in unnamed {
            if !may_adopt {
                return Err(key_fault(
                    Token { source: name, kind: Kind::Word, ..pairs[0][0] },
                    "unknown",
                ));
            }
            pairs.into_iter().try_for_each(|pair| self.jump(pair, name, None))?;
        }
        Ok(())
    }

    fn flat_list(
        &mut self,
        list: Token,
        numbers: &[Token],
        label: Option<Label>,
    ) -> Result<(), Fault> {
        let pair_count = self.settings.get(Key::N).and_then(Token::whole);
        let form = match self.overrides.form.filter(|&form| form != self.syntax) {
            None if pair_count == Some(numbers.len() as i64 / 2) => Form::GeeksForGeeks,
            forced => forced.unwrap_or(self.syntax),
        };
        match form {
            Form::BySquare => return self.replace(form, list, lists::by_square(numbers, 0)?),
            Form::BySquareFromZero => return self.replace(form, list, lists::by_square(numbers, 1)?),
            Form::GeeksForGeeks => self.replace(form, list, Draft::of_site(30))?,
            Form::Pairs => self.form = form,
            _ => return Err(list.fault("a flat list of numbers could be pairs, or have an entry for each square; add --format pairs, by-square (entry i is square i) or by-square-0 (square 1 is counted as 0)")),
        }
        let (pairs, []) = numbers.as_chunks() else {
            return Err(list.mismatch("the list", "a whole number of pairs"));
        };
        pairs.iter().try_for_each(|&pair| self.jump(pair, "", label))
    }

    fn finish(mut self, file: &Node) -> Result<Reading, Fault> {
        let forced = self.overrides.form;
        for (list, numbers, label) in std::mem::take(&mut self.flat_lists) {
            self.flat_list(list, &numbers, label)?;
        }
        for (cell, label) in std::mem::take(&mut self.cells) {
            let width = self.settings.get(Key::Width).filter(|_| forced == Some(Form::Xy));
            let [source, target] = lists::cells(cell, width)?;
            self.form = Form::Xy;
            self.settled.extend(cell.map(|number| number.at));
            self.draft.add(cell[0].at, source, target, label)?;
        }
        if self.is_code() {
            program::check_unconditional(self.text, &self.draft.places)?;
            for pair in program::branches(self.text)? {
                self.unnamed.entry("").or_default().push(pair);
            }
            self.adopt_unnamed()?;
        }
        if self.count() == 0 && self.form == self.syntax {
            let is_plain = |item: &Node| {
                item.shape == Shape::List
                    || item.shape == Shape::Entry && item.children[0].children.is_empty()
            };
            if !file.children.iter().all(is_plain) || self.is_code() && self.unknown.is_some() {
                return Err(Fault::of_file("no jumps were found in it; code is never run"));
            } else if let Some(key) = self.unknown {
                return Err(key_fault(key, "unknown"));
            }
        }
        if self.syntax == Form::Json && is_board_message(&file.children[0]) {
            self.draft.squares = None;
        }
        if let Some(form @ (Form::Offsets | Form::BySquareFromZero)) = forced {
            self.form = form;
        }
        if forced == Some(Form::BySquareFromZero) {
            self.draft.start = Setting::new(1, "its form's default");
        }
        let extras = self.settings.apply(&mut self.draft, self.form)?;
        // What is left of a program's numbers stands alone, so it is no jump. It might be the size.
        let is_left = |token: &Token| {
            token.kind == Kind::Number
                && !self.settled.contains(&token.at)
                && !self.settings.covers(token.at)
        };
        let left = tokens(self.text).filter(is_left).map(|number| (number.at, number.source));
        self.draft.pass_over_lone(left);
        Ok(Reading { form: self.form, drafts: vec![self.draft], extras })
    }
}

/// Whether JSON has only the names of the `Board` message for its jumps. That has no default size.
fn is_board_message(root: &Node) -> bool {
    let is_message =
        |jump: &Node| jump.children.iter().all(|key| key.token.is(r#""source" "target""#));
    let mut lists = root
        .children
        .iter()
        .filter(|entry| {
            entry.shape == Shape::Entry
                && entry.children[0].shape == Shape::List
                && Name::new(entry.token.source).names_jumps()
        })
        .peekable();
    lists.peek().is_some()
        && lists.all(|entry| {
            entry.token.is(r#""jumps""#)
                && entry.children[0].opens('[')
                && entry.children[0].children.iter().all(is_message)
        })
}
