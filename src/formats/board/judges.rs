//! The lists of puzzle sites: plain numbers, of which some say how many pairs follow.
//!
//! A layout is taken only if its counts fit the whole file exactly.

use super::text::offset_in;
use super::tree::{Node, Value};
use super::{Draft, Fault, Form, Label, MOST_JUMPS, Reading, Setting, lists};

const MOST_CASES: u32 = 1_000;
/// A file with more words than this has more jumps than any board.
const MOST_WORDS: usize = 3 * MOST_JUMPS;

#[derive(Clone, Copy)]
struct Word<'a> {
    text: &'a str,
    /// `None` for a name.
    number: Option<u32>,
    at: usize,
    line: usize,
}

/// The words that are still to be read.
#[derive(Clone, Copy)]
struct Cursor<'a>(&'a [Word<'a>]);

/// A list's pairs, each with its offset.
type Pairs = Vec<(usize, u32, u32)>;

/// `None` if the text is none of these layouts, and should be tried as a table.
pub(super) fn read(text: &str, forced: Option<Form>) -> Option<Result<Reading, Fault>> {
    let lines = text.lines().enumerate().filter(|(_, line)| !line.trim_start().starts_with("# "));
    let pieces = lines.flat_map(|(line, words)| {
        words.split([' ', '\t', ',', ';']).map(move |word| (line, word.trim_matches('"')))
    });
    let word = |(line, word)| Word {
        text: word,
        number: super::number::square("", word).ok(),
        at: offset_in(text, word),
        line,
    };
    let words: Vec<_> =
        pieces.filter(|(_, word)| !word.is_empty()).take(MOST_WORDS).map(word).collect();
    let mut cursor = Cursor(&words);
    let reading = match forced {
        Some(Form::Pairs) if words.len() % 2 == 0 => {
            let draft = cursor.flat(words.len() / 2, Draft::default());
            draft.map(|draft| Ok(Reading::of(Form::Pairs, vec![draft])))
        }
        None | Some(Form::Grid) if words.iter().any(|word| word.text == "-1") => cursor.grid(),
        Some(form) => cursor.read_as(form),
        None => {
            let mut fits: Vec<_> = Form::COUNTED
                .into_iter()
                .filter_map(|form| Some((form, cursor.read_as(form)?)))
                .collect();
            // A first row that fits as counts but not in direction is a jump after all.
            fits.retain(|(form, reading)| reading.is_ok() || *form != Form::Baekjoon);
            fits.into_iter().map(|fit| fit.1).min_by_key(Result::is_err)
        }
    };
    let message = match forced {
        _ if words.len() == MOST_WORDS => return None,
        _ if reading.is_some() => return reading,
        Some(form) => format!("it does not fit --format {}", form.name()),
        None if cursor.line::<1>().is_some() && words.len() > 1 => {
            "it starts with a count, but the counts fit no known layout of the lines below; check that each is the number of pairs after it".into()
        }
        None => return None,
    };
    Some(Err(Fault::at(words.first().map_or(0, |word| word.at), message)))
}

impl Cursor<'_> {
    /// `None` if the counts do not fit. A fault if they do, but the jumps are wrong.
    fn read_as(mut self, form: Form) -> Option<Result<Reading, Fault>> {
        let mut reading = Reading::of(form, Vec::new());
        let mut cases = Vec::new();
        match form {
            Form::Baekjoon => cases.push((Draft::of_site(100), self.counts_then_lists(true)?)),
            Form::HackerRank => {
                for _ in 0..self.case_count()? {
                    let lists = match self.peek::<2>() {
                        Some(_) => self.counts_then_lists(false),
                        None => self.counted_lists(),
                    };
                    cases.push((Draft::of_site(100), lists?));
                }
            }
            Form::Counted | Form::WorkAtTech => {
                let mut draft = Draft::default();
                if form == Form::WorkAtTech {
                    let at = self.0.first()?.at;
                    let [size] = self.line().filter(|&[size]| size > 3)?;
                    draft.squares = Some(Setting::in_file(size, at));
                    if !self.fits_without_dice() {
                        reading.extras.dice().count = self.line::<1>()?[0].cast_signed();
                    }
                }
                cases.push((draft, self.counted_lists()?));
                reading.extras.players = self.players()?;
            }
            Form::GeeksForGeeks => {
                let [first] = self.peek()?;
                let is_one_case = self.0.len() == 1 + 2 * first as usize;
                for _ in 0..if is_one_case { 1 } else { self.case_count()? } {
                    let [pairs] = self.line()?;
                    reading.drafts.push(self.flat(pairs as usize, Draft::of_site(30))?);
                }
            }
            Form::CodinGame => {
                let at = self.0.first()?.at;
                let [width, height] = self.line()?;
                reading.extras.dice().sides = self.line::<1>()?[0].cast_signed();
                let squares = Some(Setting::in_file(width.saturating_mul(height), at));
                cases.push((Draft { squares, ..Draft::of_site(0) }, self.counts_then_lists(true)?));
            }
            Form::Uva => {
                for _ in 0..self.case_count()? {
                    let [players, pairs, rolls] = self.line()?;
                    reading.extras.players =
                        reading.drafts.is_empty().then_some(players.cast_signed());
                    reading.drafts.push(self.flat(pairs as usize, Draft::of_site(100))?);
                    (0..rolls).try_for_each(|_| self.line::<1>().map(drop))?;
                }
                if reading.extras.players.is_none() {
                    reading.notes.pass_over("players");
                }
                reading.notes.pass_over("rolls");
            }
            _ => return None,
        }
        if !self.0.is_empty() {
            return None;
        }
        for (draft, lists) in cases {
            match fill(draft, lists) {
                Ok(draft) => reading.drafts.push(draft),
                Err(fault) => return Some(Err(fault)),
            }
        }
        Some(Ok(reading))
    }

    /// A side, and then so many rows of so many cells.
    fn grid(mut self) -> Option<Result<Reading, Fault>> {
        let [side] = self.line()?;
        let row = |words: &[Word]| {
            let cells = words.iter().map(|word| Node::plain(word.at, word.text)).collect();
            Node { at: words[0].at, value: Value::List(cells) }
        };
        let rows: Vec<_> = self.0.chunk_by(|one, other| one.line == other.line).map(row).collect();
        let draft = (rows.len() == side as usize).then(|| lists::grid(0, &rows))?;
        Some(draft.map(|draft| Reading::of(Form::Grid, vec![draft])))
    }

    fn case_count(&mut self) -> Option<u32> {
        self.line().map(|[cases]| cases).filter(|cases| (1..=MOST_CASES).contains(cases))
    }

    fn peek<const N: usize>(mut self) -> Option<[u32; N]> {
        self.line()
    }

    fn fits_without_dice(mut self) -> bool {
        self.counted_lists().and_then(|_| self.players()).is_some() && self.0.is_empty()
    }

    /// A whole line of so many numbers.
    fn line<const N: usize>(&mut self) -> Option<[u32; N]> {
        let (words, rest) = self.0.split_first_chunk::<N>()?;
        let is_whole = words.iter().all(|word| word.line == words[0].line && word.number.is_some())
            && rest.first().is_none_or(|next| next.line != words[0].line);
        if !is_whole {
            return None;
        }
        self.0 = rest;
        Some(words.map(|word| word.number.unwrap_or_default()))
    }

    /// So many pairs, none of which is split between lines.
    fn pairs(&mut self, count: usize) -> Option<Pairs> {
        let (words, rest) = self.0.split_at_checked(count.checked_mul(2)?)?;
        self.0 = rest;
        let pair = |[source, target]: &[Word; 2]| {
            Some((source.at, source.number?, target.number.filter(|_| target.line == source.line)?))
        };
        words.as_chunks().0.iter().map(pair).collect()
    }

    fn flat(&mut self, count: usize, mut draft: Draft) -> Option<Draft> {
        for (at, source, target) in self.pairs(count)? {
            draft.add(at, source, target, None).ok()?;
        }
        Some(draft)
    }

    /// Two lists, each after its own count.
    fn counted_lists(&mut self) -> Option<[Pairs; 2]> {
        let mut list = || self.line().and_then(|[count]| self.pairs(count as usize));
        Some([list()?, list()?])
    }

    /// Both counts, and then both lists.
    fn counts_then_lists(&mut self, is_a_pair_a_line: bool) -> Option<[Pairs; 2]> {
        let [first, second] = self.line()?;
        let mut lines = self.0.chunk_by(|one, other| one.line == other.line);
        if is_a_pair_a_line && lines.any(|line| line.len() != 2) {
            return None;
        }
        Some([self.pairs(first as usize)?, self.pairs(second as usize)?])
    }

    /// The number of players, if that and their names end the file.
    fn players(&mut self) -> Option<Option<i32>> {
        if self.0.is_empty() {
            return Some(None);
        }
        let [count] = self.line()?;
        let names: Vec<_> = self.0.chunk_by(|one, other| one.line == other.line).collect();
        self.0 = &[];
        let are_names = names.len() == count as usize
            && count > 0
            && names.iter().all(|name| name[0].number.is_none());
        if are_names { Some(Some(count.cast_signed())) } else { None }
    }
}

/// One list must be the ladders and the other the snakes. The first pair tells which is which.
fn fill(mut draft: Draft, lists: [Pairs; 2]) -> Result<Draft, Fault> {
    let climbs = |list: &Pairs| list.first().map(|&(_, source, target)| target > source);
    let ladders_first =
        climbs(&lists[0]).or(climbs(&lists[1]).map(|climbs| !climbs)).unwrap_or(true);
    let labels =
        if ladders_first { [Label::Ladder, Label::Snake] } else { [Label::Snake, Label::Ladder] };
    for (list, label) in lists.into_iter().zip(labels) {
        for (at, source, target) in list {
            draft.add(at, source, target, Some(label))?;
        }
    }
    Ok(draft)
}
