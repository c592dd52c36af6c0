//! Boards as people keep them in files.
//!
//! [`detect`] picks a reader: [`table`]; [`judges`], for the lists of puzzle sites; or [`data`], for the
//! [`tree`] of JSON, YAML or pasted [`code`]. Each gives a [`Draft`], which is then checked.

mod code;
mod data;
mod detect;
mod draft;
mod form;
mod judges;
mod lists;
mod names;
mod number;
mod rows;
mod settings;
mod table;
#[cfg(test)]
mod tests;
mod text;
mod tree;

pub(crate) use self::draft::Loaded;
use self::draft::{Draft, Fault, Label, Notes, Setting};
pub(crate) use self::form::Form;
#[cfg(feature = "cli")]
use super::proto_json;
#[cfg(feature = "cli")]
use crate::solver::snakes::Board;
use crate::v1;

/// The most jumps that a board may have, in a file or in a request.
pub(crate) const MOST_JUMPS: usize = 250_000;

/// What the user says of a board, in place of its file.
#[derive(Clone, Copy, Default)]
pub(crate) struct Overrides {
    pub squares: Option<u32>,
    /// The size, if neither the file nor its form has one.
    pub default_squares: Option<u32>,
    pub start: Option<u32>,
    pub form: Option<Form>,
}

/// What a file may hold besides its boards.
#[derive(Debug, Default)]
pub(crate) struct Extras {
    pub name: Option<String>,
    pub rules: Option<v1::Rules>,
    pub house_rules: Option<v1::HouseRules>,
    pub players: Option<i32>,
    pub pieces: Vec<v1::Piece>,
}

impl Extras {
    fn dice(&mut self) -> &mut v1::Dice {
        self.rules.get_or_insert_default().dice.get_or_insert_default()
    }
}

#[derive(Debug)]
pub(crate) struct BoardFile {
    /// One, unless the file holds several cases.
    pub boards: Vec<Loaded>,
    /// `None` if there was no file.
    pub form: Option<Form>,
    pub extras: Extras,
    /// Sentences that say what was read, and what was passed over.
    pub notes: Vec<String>,
}

/// Why a board cannot be read.
#[derive(Debug)]
pub(crate) struct FileFault {
    /// The index of the file at fault.
    pub file: usize,
    /// It names the file, the line and the cause.
    pub message: String,
}

/// One file's content, not yet checked.
struct Reading {
    form: Form,
    drafts: Vec<Draft>,
    extras: Extras,
    notes: Notes,
}

impl Reading {
    fn of(form: Form, drafts: Vec<Draft>) -> Self {
        Self { form, drafts, extras: Extras::default(), notes: Notes::default() }
    }
}

/// A preset, or else a board with no jumps.
#[cfg(feature = "cli")]
pub(crate) fn ready_made(preset: Option<Board>, overrides: Overrides) -> Result<BoardFile, String> {
    let draft = preset.as_ref().map_or_else(Draft::default, Draft::preset);
    let board = draft.check(|_| String::new(), overrides).map_err(|fault| fault.message)?;
    Ok(BoardFile { boards: vec![board], form: None, extras: Extras::default(), notes: Vec::new() })
}

/// Reads one file, given with its name, or two whose jumps make one board.
pub(crate) fn parse(files: &[(&str, &[u8])], overrides: Overrides) -> Result<BoardFile, FileFault> {
    let decode = |(file, (name, bytes)): (usize, &(&str, &[u8]))| {
        text::decode(bytes).map_err(|cause| FileFault { file, message: format!("{name}: {cause}") })
    };
    let mut texts: Vec<_> = files.iter().enumerate().map(decode).collect::<Result<_, _>>()?;
    let mut readings = Vec::new();
    for (file, text) in texts.iter_mut().enumerate() {
        readings.push(
            detect::read(text, overrides).map_err(|fault| worded(files, file, text, &fault))?,
        );
    }

    // From here on, offsets run through the first file and on into the second.
    let second_start = texts[0].len() + 1;
    let locate = |at: usize| at.checked_sub(second_start).map_or((0, at), |at| (1, at));
    let word = |Fault { at, message }| {
        let (file, offset) = locate(at.unwrap_or(0));
        worded(files, file, &texts[file], &Fault { at: at.and(Some(offset)), message })
    };
    let line_of = |at| {
        let (file, offset) = locate(at);
        let name = if files.len() > 1 { format!(" of {}", files[file].0) } else { String::new() };
        format!("line {}{name}", text::line_at(&texts[file], offset))
    };
    let notes = readings.iter().flat_map(|reading| reading.notes.sentences()).collect();
    let mut first = readings.remove(0);
    if let Some(second) = readings.pop() {
        join(&mut first, second, second_start, [files[0].0, files[1].0]).map_err(word)?;
    }
    let Reading { form, drafts, extras, .. } = first;
    let boards = drafts.into_iter().map(|draft| draft.check(line_of, overrides).map_err(word));
    Ok(BoardFile { boards: boards.collect::<Result<_, _>>()?, form: Some(form), extras, notes })
}

fn worded(files: &[(&str, &[u8])], file: usize, text: &str, fault: &Fault) -> FileFault {
    let line = fault.at.map(|at| format!(", line {}", text::line_at(text, at))).unwrap_or_default();
    FileFault { file, message: format!("{}{line}: {}", files[file].0, fault.message) }
}

/// Adds the second file's jumps to the first's. A file's name labels them, as in `snakes.csv`.
fn join(
    first: &mut Reading,
    mut second: Reading,
    shift: usize,
    names: [&str; 2],
) -> Result<(), Fault> {
    let ([ours], [theirs]) = (&mut first.drafts[..], &mut second.drafts[..]) else {
        return Err(Fault::at(0, "two files make one board, so neither may hold several cases"));
    };
    let Extras { rules: None, house_rules: None, players: None, .. } = second.extras else {
        return Err(Fault::at(
            shift,
            "it has rules or players, which only the first of two files may",
        ));
    };
    let labels =
        names.map(|name| Label::within(name.rsplit(['/', '\\']).next().unwrap_or_default()));
    let own_jumps = std::mem::take(&mut ours.jumps);
    for (jump, at) in own_jumps.into_iter().zip(std::mem::take(&mut ours.places)) {
        ours.add(at, jump.source, jump.target, labels[0])?;
    }
    for (jump, at) in theirs.jumps.iter().zip(&theirs.places) {
        ours.add(at + shift, jump.source, jump.target, labels[1])?;
    }
    if let Some((size, fault)) = theirs.unclear_size.take() {
        ours.unclear_size = Some((size, Fault { at: fault.at.map(|at| at + shift), ..fault }));
    }
    let merge = |ours: Setting, theirs: Setting, what: &str| match (ours.at, theirs.at) {
        (Some(_), Some(at)) if ours.value != theirs.value => Err(Fault::at(
            at + shift,
            format!("{what} is {}, but the first file has {}", theirs.value, ours.value),
        )),
        (None, Some(at)) => Ok(Setting { at: Some(at + shift), ..theirs }),
        _ => Ok(ours),
    };
    ours.start = merge(ours.start, theirs.start, "the start")?;
    if let Some(squares) = theirs.squares {
        ours.squares = Some(merge(
            ours.squares.unwrap_or(Setting { at: None, ..squares }),
            squares,
            "the size",
        )?);
    }
    Ok(())
}

/// A match as a file that [`parse`] reads back, with a jump a line.
#[cfg(feature = "cli")]
pub(crate) fn write(game: &v1::Match, name: Option<&str>) -> serde_json::Result<String> {
    let board = game.board.clone().unwrap_or_default();
    let jumps: Vec<_> = board
        .jumps
        .iter()
        .map(|jump| format!("\n    {{\"source\": {}, \"target\": {}}}", jump.source, jump.target))
        .collect();
    let fields = [
        ("name", name.map(serde_json::to_string).transpose()?),
        ("squares", Some(board.squares.to_string())),
        ("start", Some(board.start.to_string())),
        ("players", Some(game.players.max(1).to_string())),
        ("rules", game.rules.as_ref().map(proto_json::to_string).transpose()?),
        ("houseRules", game.house_rules.as_ref().map(proto_json::to_string).transpose()?),
        ("jumps", Some(format!("[{}\n  ]", jumps.join(",")))),
    ];
    let lines: Vec<_> = fields
        .into_iter()
        .filter_map(|(key, value)| {
            Some(format!("  \"{key}\": {}", value.filter(|value| value != "{}")?))
        })
        .collect();
    Ok(format!("{{\n{}\n}}", lines.join(",\n")))
}
