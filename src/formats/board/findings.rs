//! What becomes of each number that [`scan`](super::scan) meets: it is used, or is passed over as
//! harmless, or stops the read.

use std::collections::{BTreeMap, BTreeSet};

use super::names::{Field, Key, Name, Topic};
use super::owners::Owners;
use super::scope::Scope;
use super::settings::Settings;
use super::text::quoted;
use super::tokens::{Kind, Token, tokens};
use super::tree::{self, Node, Shape};
use super::{Draft, Fault, Form, Label, Overrides, Reading, Setting, lists, program};

/// Fewer pairs than this, under a name that says nothing, are not taken for a board.
const FEWEST_UNNAMED: usize = 3;
/// The most arrays that may be set by subscripts, since each costs a pass over the text.
const MOST_ARRAYS: usize = 8;

pub(super) type Step = Result<(), Fault>;
/// The named parts of one jump, or of several whose ends are in parallel lists.
type Fields<'a> = BTreeMap<Field, Vec<Token<'a>>>;

#[derive(Default)]
pub(super) struct Findings<'a> {
    pub text: &'a str,
    /// What the file was written in: JSON, YAML or code.
    pub syntax: Form,
    pub overrides: Overrides,
    pub settings: Settings<'a>,
    /// The fields met in the innermost list, by what their names share.
    pub records: BTreeMap<String, (Scope<'a>, Fields<'a>)>,
    /// The collections that were given their jumps all at once.
    pub filled: BTreeSet<(String, Option<Label>)>,
    pub owners: Owners<'a>,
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
    /// The form, if the data's shape says more than its syntax.
    form: Option<Form>,
}

pub(super) fn read(text: &str, syntax: Form, overrides: Overrides) -> Result<Reading, Fault> {
    let file = tree::parse(text)?;
    let settings = Settings::new(syntax == Form::Code);
    let mut findings = Findings { text, syntax, overrides, settings, ..Findings::default() };
    findings.scan(&file)?;
    findings.finish(&file)
}

pub(super) fn key_fault(key: Token, fault: &str) -> Fault {
    key.fault(format!("the key {} is {fault}", quoted(&key.text())))
}

fn unknown(key: Token) -> Fault {
    if key.source.is_empty() {
        return key.fault(
            "no name says whether these numbers are jumps; put them under `jumps`, or remove them",
        );
    }
    key_fault(
        key,
        "unknown; the usual keys are squares, start, jumps, ladders, snakes, source and target",
    )
}

impl<'a> Findings<'a> {
    pub(super) fn is_code(&self) -> bool {
        self.syntax == Form::Code
    }

    /// How many jumps there are so far.
    pub(super) fn count(&self) -> usize {
        self.draft.jumps.len() + self.cells.len()
    }

    pub(super) fn pass_over(&mut self, number: Token, scope: Scope) -> Step {
        // Unusual dice in a board's own file would change every figure.
        let is_own_file = !self.is_code() || self.is_in_dice_command(scope.name, number);
        if is_own_file && !number.is("1 6") && Name::new(scope.name.source).has("dice die") {
            return Err(key_fault(scope.name, "unclear; give diceCount and diceSides, or rules"));
        }
        // These may be the board's own, so they are judged with the lone numbers.
        if !scope.name.is("ROW COL length") {
            self.settled.insert(number.at);
            self.draft.notes.pass_over(scope.name.source);
        }
        Ok(())
    }

    /// Whether a number is an argument of a command such as `dice 2 6`.
    fn is_in_dice_command(&self, name: Token, number: Token) -> bool {
        const LONGEST: usize = 200;
        let between = self.text.get(name.at + name.source.len()..number.at).unwrap_or_default();
        let is_plain = |letter: char| matches!(letter, ' ' | '\t' | '0'..='9');
        name.is("dice die")
            && (1..LONGEST).contains(&between.len())
            && between.chars().all(is_plain)
    }

    /// Numbers that could hold a jump, but cannot be read as one.
    pub(super) fn doubt(&mut self, numbers: Token, scope: Scope) -> Step {
        match scope.topic {
            Topic::Harmless => self.pass_over(numbers, scope),
            Topic::Unknown if !scope.name.source.is_empty() => Err(unknown(scope.name)),
            _ => Err(Fault::not_data(self.text, numbers.at)),
        }
    }

    /// Notes an entry whose key has no known meaning. Among jumps, it may not be a number.
    pub(super) fn unknown_key(&mut self, entry: &Node<'a>, outer: Scope) -> Step {
        if outer.topic == Topic::Jumps && entry.children[0].is_leaf(Kind::Number) {
            return Err(unknown(entry.token));
        }
        self.unknown = self.unknown.or(Some(entry.token));
        if !self.is_code() && entry.count_numbers() == 0 {
            self.draft.notes.pass_over(entry.token.source);
        }
        Ok(())
    }

    pub(super) fn pair(&mut self, pair: [Token<'a>; 2], scope: Scope<'a>) -> Step {
        let [source, target] = pair.map(Token::whole);
        // `positions = {1: 0, 2: 0}` is where each player starts.
        let is_player = scope.name.is("positions") && source <= Some(6) && target <= Some(1);
        match scope.topic {
            Topic::Board if is_player && self.is_code() => self.pass_over(pair[0], scope)?,
            Topic::Jumps | Topic::Board => return self.jump(pair, scope.name.source, scope.label),
            Topic::Harmless if source != target && may_be_jump(scope, source.max(target)) => {
                return Err(key_fault(scope.name, "unclear: its numbers may be jumps"));
            }
            Topic::Harmless => pair.into_iter().try_for_each(|end| self.pass_over(end, scope))?,
            Topic::Unknown if !self.is_code() => return Err(unknown(scope.name)),
            // No jump stays where it is. One from 0 may be counted from 0, so it is kept.
            Topic::Unknown if source == target || source.max(target) <= Some(1) => {}
            Topic::Unknown => self.unnamed.entry(scope.name.source).or_default().push(pair),
        }
        Ok(())
    }

    fn jump(&mut self, [source, target]: [Token; 2], name: &str, label: Option<Label>) -> Step {
        self.settled.extend([source.at, target.at]);
        let mut is_offset = target.source.starts_with(['+', '-']);
        if self.is_code() {
            self.draft.notes.read_under(name);
            is_offset |= Name::new(name).has("offset delta length");
            // `017` is 15 in C, Java and Go, and 17 in Rust and C#.
            let may_be_octal = |end: &Token| end.source.starts_with('0') && end.whole() > Some(9);
            if let Some(end) = [source, target].into_iter().find(may_be_octal) {
                let advice = "may be octal; write it with no leading zero";
                return Err(end.fault(format!("{} {advice}", quoted(end.source))));
            }
        }
        let from = source.square("a jump's source")?;
        let to = if self.overrides.form == Some(Form::Offsets) {
            lists::moved(from, target, label)?
        } else if is_offset {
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
    pub(super) fn check_subscript(&mut self, subscript: &Node<'a>, scope: Scope<'a>) -> Step {
        let array = if scope.name.source.is_empty() { subscript.token } else { scope.name };
        let source = subscript.children[0].token;
        let target = subscript.children[0].children[0].token;
        let is_jump = target.kind == Kind::Number
            && (scope.holds_jumps() || scope.topic == Topic::Unknown && !target.is("0 1"));
        if is_jump && self.filled.contains(&(Name::new(array.source).without(&[]), scope.label)) {
            return Err(key_fault(array, "given twice"));
        }
        let is_told = self.overrides.form.is_some_and(|form| form != Form::Code);
        if !is_jump || is_told || target.source.starts_with(['+', '-']) {
            return Ok(());
        }
        let is_new = self.arrays.insert(array.source);
        let is_sure = !is_new
            || self.arrays.len() <= MOST_ARRAYS
                && program::is_indexed_by_square(self.text, array.source);
        if !is_sure || source.is("0") || target.is("0") {
            return Err(source.fault("this array may count its cells from 0; add --format by-square-0 if it does, or by-square if entry i is square i"));
        }
        Ok(())
    }

    /// Takes a draft that is the whole board.
    pub(super) fn replace(&mut self, form: Form, list: Token, draft: Draft) -> Step {
        if self.count() > 0 || self.form.replace(form).is_some() {
            return Err(list.fault("this is a whole board, but there are other jumps beside it"));
        }
        self.settled.extend(tokens(list.source).map(|token| list.at + token.at));
        self.draft = Draft { notes: std::mem::take(&mut self.draft.notes), ..draft };
        Ok(())
    }

    /// Makes jumps of the fields that were found in `parent`.
    pub(super) fn join(&mut self, parent: &Node, mut scope: Scope<'a>, fields: Fields<'a>) -> Step {
        let (keys, lists): (Vec<_>, Vec<_>) = fields.into_iter().unzip();
        let all = lists.concat();
        let is_even = lists.iter().all(|list| list.len() == lists[0].len());
        // ProtoJSON leaves out a target of 0.
        let is_message = self.syntax == Form::Json
            && scope.label.is_none()
            && matches!(&parent.children[..], [only] if only.token.is(r#""source""#));
        // In a program, `x = 5`, `start = 3` or `head = 0` may be any variable.
        let is_variable = scope.topic != Topic::Jumps
            && (all.len() == 1 && keys[0] == Field::Source || keys[0] > Field::Low)
            || all.iter().all(|number| number.is("0 1 -1"));
        match keys[..] {
            _ if is_variable && self.is_code() => {}
            [Field::Source, Field::Target] if is_even => {
                let mut pairs = lists[0].iter().zip(&lists[1]);
                pairs.try_for_each(|(&source, &target)| self.pair([source, target], scope))?;
            }
            [high @ (Field::Head | Field::Top), Field::Low] if is_even => {
                let usual = if high == Field::Head { Label::Snake } else { Label::Ladder };
                let is_ladder = *scope.label.get_or_insert(usual) == Label::Ladder;
                for (&top, &low) in lists[0].iter().zip(&lists[1]) {
                    // People disagree on which end of a ladder is its head.
                    let starts_low = is_ladder && (high == Field::Top || top.whole() > low.whole());
                    self.pair(if starts_low { [low, top] } else { [top, low] }, scope)?;
                }
            }
            [Field::Source] if is_message && all.len() == 1 => {
                self.pair([all[0], Token { source: "0", ..all[0] }], scope)?
            }
            [Field::Coordinate(0), _, _, _]
                if let [x, y, x2, y2] = all[..]
                    && scope.holds_jumps() =>
            {
                self.cells.push(([x, y, x2, y2], scope.label))
            }
            _ => {
                return Err(
                    all[0].fault("a jump needs one source and one target, or a head and a tail")
                );
            }
        }
        Ok(())
    }

    /// A program may call its jumps anything, if nothing else in it could be jumps. Of two such
    /// names, one must have the ladders and the other the snakes.
    fn adopt_unnamed(&mut self) -> Step {
        let mut unnamed = std::mem::take(&mut self.unnamed);
        // These are in a function such as `getSnakes`.
        let is_in_function = |name: &&str, pairs: &mut Vec<_>| {
            let words = Name::new(name);
            pairs.len() > 1 && words.is_jump_list() && words.topic() == Topic::Jumps
        };
        for (name, pairs) in unnamed.extract_if(.., is_in_function) {
            pairs.into_iter().try_for_each(|pair| self.jump(pair, name, Label::within(name)))?;
        }
        // These are no jumps: the lone range of a die, and pixels far off a board that is named.
        let highest = i64::from(self.draft.highest_square());
        let is_die =
            |pairs: &[[Token; 2]]| matches!(pairs, [[low, high]] if low.is("1") && high.is("6 7"));
        let is_far = |pair: &[Token; 2]| {
            highest > 0 && pair.iter().all(|end| end.whole() > Some(200.max(2 * highest)))
        };
        unnamed.retain(|_, pairs| !is_die(pairs) && !pairs.iter().all(is_far));
        let climbs = |[source, target]: &[Token; 2]| source.whole() < target.whole();
        let all_go =
            |pairs: &[_], up| pairs.len() > 1 && pairs.iter().all(|pair| climbs(pair) == up);
        let is_board = match unnamed.values().collect::<Vec<_>>()[..] {
            _ if self.count() > 0 || self.form.is_some() => false,
            [pairs] => pairs.len() >= FEWEST_UNNAMED,
            [one, other] => all_go(one, climbs(&one[0])) && all_go(other, !climbs(&one[0])),
            _ => false,
        };
        for (name, pairs) in unnamed {
            if !is_board {
                return Err(unknown(Token { source: name, kind: Kind::Word, ..pairs[0][0] }));
            }
            let name = if name.is_empty() { "(no name)" } else { name };
            pairs.into_iter().try_for_each(|pair| self.jump(pair, name, None))?;
        }
        Ok(())
    }

    fn flat_list(&mut self, list: Token, numbers: &[Token], label: Option<Label>) -> Step {
        let pair_count = self.settings.get(Key::N).and_then(Token::whole);
        let form = match self.overrides.form.filter(|&form| form != self.syntax) {
            None if pair_count == Some(numbers.len() as i64 / 2) => Form::GeeksForGeeks,
            forced => forced.unwrap_or(self.syntax),
        };
        match form {
            Form::BySquare => return self.replace(form, list, lists::by_square(numbers, 0)?),
            Form::BySquareFromZero => return self.replace(form, list, lists::by_square(numbers, 1)?),
            Form::GeeksForGeeks => self.replace(form, list, Draft::of_site(30))?,
            Form::Pairs => self.form = Some(form),
            _ => return Err(list.fault("a flat list of numbers could be pairs, or have an entry for each square; add --format pairs, by-square (entry i is square i) or by-square-0 (square 1 is counted as 0)")),
        }
        let (pairs, []) = numbers.as_chunks() else {
            return Err(list.mismatch("the list", "a whole number of pairs"));
        };
        pairs.iter().try_for_each(|&pair| self.jump(pair, "", label))
    }

    /// A board with no jumps is believed only if nothing in the file could have held or made some.
    fn check_emptiness(&self, file: &Node) -> Step {
        match self.unknown {
            _ if self.count() > 0 || self.form.is_some() => Ok(()),
            None if file.is_plain_data() => Ok(()),
            Some(key) if file.is_plain_data() => Err(unknown(key)),
            _ => Err(Fault::of_file("no jumps were found in it; code is never run")),
        }
    }

    fn finish(mut self, file: &Node) -> Result<Reading, Fault> {
        let forced = self.overrides.form;
        for (list, numbers, label) in std::mem::take(&mut self.flat_lists) {
            self.flat_list(list, &numbers, label)?;
        }
        for (cell, label) in std::mem::take(&mut self.cells) {
            let width = self.settings.get(Key::Width).filter(|_| forced == Some(Form::Xy));
            let [source, target] = lists::cells(cell, width)?;
            self.form = forced;
            self.settled.extend(cell.map(|number| number.at));
            self.draft.add(cell[0].at, source, target, label)?;
        }
        if self.is_code() {
            self.owners.check(&self.draft.jumps)?;
            program::check_statements(self.text, &self.draft.places, forced)?;
            for pair in program::branches(self.text)? {
                self.unnamed.entry("").or_default().push(pair);
            }
            self.adopt_unnamed()?;
            if let Some(index) = self.draft.jumps.iter().position(|jump| jump.target == 0)
                && forced.is_none()
                && !file.is_plain_data()
            {
                return Err(Fault::at(
                    self.draft.places[index],
                    "this program may count its cells from 0; add --format by-square-0 if it does, or pairs if 0 is off the board",
                ));
            }
        }
        self.check_emptiness(file)?;
        if self.syntax == Form::Json
            && self.form.is_none()
            && is_board_message(&file.children[0], self.count())
        {
            self.draft.squares = None;
        }
        let told = forced.filter(|form| matches!(form, Form::Offsets | Form::BySquareFromZero));
        let form = told.or(self.form).unwrap_or(self.syntax);
        if form == Form::BySquareFromZero {
            self.draft.start = Setting::new(1, "its form's default");
        }
        let extras = self.settings.apply(&mut self.draft, form, !file.is_plain_data())?;
        // The numbers that are left stand alone in a program, so none is a jump.
        let numbers = tokens(self.text).filter(|token| token.kind == Kind::Number);
        let left = numbers.filter(|number| {
            !self.settled.contains(&number.at)
                && !self.settings.covers(number.at)
                && !program::is_count_of_jumps(self.text, number.at)
        });
        self.draft.pass_over_lone(left.map(|number| (number.at, number.source)));
        Ok(Reading { form, drafts: vec![self.draft], extras })
    }
}

/// Whether a pair may be a jump, though a part of its name is harmless, as in `colorfulHoles`.
fn may_be_jump(scope: Scope, higher: Option<i64>) -> bool {
    let name = Name::new(scope.name.source);
    // Lower numbers are likelier a die's, and higher ones pixels.
    name.names_jumps() || !name.ends_harmlessly() && higher.is_some_and(|n| (8..=200).contains(&n))
}

/// Whether JSON names its jumps as the `Board` message does. That has no default size.
fn is_board_message(root: &Node, jumps: usize) -> bool {
    let is_jump =
        |jump: &Node| jump.children.iter().all(|end| end.token.is(r#""source" "target""#));
    let mut lists = root
        .children
        .iter()
        .filter(|entry| entry.shape == Shape::Entry && entry.children[0].shape == Shape::List);
    match lists.find(|entry| Name::new(entry.token.source).names_jumps()) {
        Some(Node { token, children, .. }) if token.is(r#""jumps""#) && children[0].opens('[') => {
            children[0].children.iter().filter(|jump| is_jump(jump)).count() == jumps
        }
        Some(_) => false,
        None => {
            !root.children.is_empty()
                && root.children.iter().all(|entry| {
                    entry.token.kind == Kind::Text
                        && entry.shape == Shape::Entry
                        && Name::new(entry.token.source).key().is_some_and(|key| key != Key::Size)
                })
        }
    }
}
