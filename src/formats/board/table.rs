//! CSV and TSV: a jump a row, with or without a header.

use super::names::{Key, MEASURES, Meaning, Name};
use super::number::{is_numeric, square_in_cell};
use super::rows::{DELIMITERS, Row, rows};
use super::settings::LONGEST_SIDE;
use super::text::quoted;
use super::{Draft, Fault, Form, Label, Notes, Overrides, Reading};
use crate::solver::snakes::Jump;

const HEADERS: [[&str; 2]; 3] = [["source", "target"], ["from", "to"], ["start", "end"]];
const HEADER_HINT: &str = "a header names the columns source,target or from,to or start,end";
/// How far down a header is looked for.
const MAX_TITLE_ROWS: usize = 50;

/// Where the jumps stand.
struct Layout {
    delimiter: u8,
    /// The columns of the source and the target.
    columns: [usize; 2],
    header: Option<Row>,
}

pub(super) fn has_header(text: &str) -> bool {
    !matches!(by_header(text), Ok(None))
}

pub(super) fn read(text: &str, overrides: Overrides) -> Result<Reading, Fault> {
    let layout = by_header(text)?.map_or_else(|| by_first_row(text), Ok)?;
    let mut draft = Draft::default();
    let mut notes = Notes::default();
    let mut titles = Vec::new();
    // Where some rows start with `ladder` or `snake`, one that starts with another word is no jump.
    let mut has_commands = false;
    let mut other_word = None;
    for row in rows(text, layout.delimiter) {
        let row = row?;
        let fault = |message| Fault::at(row.at, message);
        let cells = layout.columns.map(|column| row.cells.get(column).map_or("", String::as_str));
        match &layout.header {
            _ if is_remark(&row) => continue,
            Some(header) if row.at <= header.at => {
                let is_jump = cells.into_iter().all(is_numeric)
                    || numeric_columns(&row).len() > 1 && label(&row).is_some();
                if is_jump || row.cells.iter().all(|cell| is_numeric(cell)) {
                    return Err(fault(
                        "this row of numbers stands above the header; move it below, or remove it"
                            .into(),
                    ));
                }
                titles.push(row);
                continue;
            }
            Some(header) => {
                check_other_columns(&row, header, layout.columns, &mut notes).map_err(fault)?
            }
            None if numeric_columns(&row).len() > 2 => {
                return Err(fault(format!("the row has more than two numbers; {HEADER_HINT}")));
            }
            None if layout.columns[0] > 0 => {
                let word = &row.cells[0];
                let fault = fault(format!("{} does not start a jump", quoted(word)));
                if is_setting(word) || leaves_bracket_open(word) {
                    return Err(fault);
                }
                has_commands |= Label::WORDS.contains(&word.to_lowercase().as_str());
                if word.len() > 1 && !Name::new(word).mentions_jumps() {
                    other_word.get_or_insert(fault);
                }
            }
            None => {}
        }
        let square = |role, cell| match cell {
            "" => Err(fault(format!("the row is cut short: it has no {role}"))),
            _ => square_in_cell(&format!("the {role}"), cell).map_err(fault),
        };
        draft.add(row.at, square("source", cells[0])?, square("target", cells[1])?, label(&row))?;
    }
    if let Some(fault) = other_word.filter(|_| has_commands) {
        return Err(fault);
    }
    if layout.header.is_none() && layout.columns[0] == 0 && overrides.form != Some(Form::Table) {
        check_first_row(&draft, layout.delimiter == b' ', overrides.squares)?;
    }
    // A board seldom ends far past its last jump.
    let highest = draft.highest_square();
    let could_be =
        |size| size != 100 && (highest..=(highest + highest / 2).max(100)).contains(&size);
    for (at, cell) in titles.iter().flat_map(|row| row.cells.iter().map(|cell| (row.at, cell))) {
        let Ok(lone) = square_in_cell("", cell) else { continue };
        notes.pass_over(cell);
        if lone > 6 && (could_be(lone) || lone < 10 && could_be(lone * lone)) {
            let doubt = format!("{lone} could be the board's size or its side; add --squares");
            draft.unclear_size.get_or_insert((lone, Fault::at(at, doubt)));
        }
    }
    Ok(Reading { notes, ..Reading::of(Form::Table, vec![draft]) })
}

/// Refuses a first row that describes the other rows too well to be taken for a jump. Puzzle sites'
/// files, which are `spaced`, often have such a row, so there it takes less.
fn check_first_row(draft: &Draft, spaced: bool, squares: Option<u32>) -> Result<(), Fault> {
    let [Jump { source, target }, ref rest @ ..] = draft.jumps[..] else { return Ok(()) };
    let highest = rest.iter().map(|jump| jump.source.max(jump.target)).max().unwrap_or(u32::MAX);
    let fits = |size| highest <= size && squares.is_none_or(|squares| squares == size);
    let [short, long] = [source.min(target), source.max(target)];
    let area = short.saturating_mul(long);
    // Few jumps are as short as sides are alike. Sides that differ more must be filled by the jumps.
    let is_filled = spaced && long <= 2 * short && area < 100 && area - area / 4 < highest;
    // Jumps that all fit the usual board do not suggest a larger one.
    let suits = fits(area) && (area <= 100 || highest > 100);
    let are_sides = long <= LONGEST_SIDE && (long - short <= 2 || is_filled) && suits;
    let what = if short > 1 && (short == long || are_sides) {
        "sides"
    } else if spaced && target as usize == rest.len() && source.is_multiple_of(10) && fits(source) {
        "size and its number of jumps"
    } else {
        return Ok(());
    };
    let advice = "if so remove it and add --squares, and if it is a jump add --format table";
    Err(Fault::at(draft.places[0], format!("this row may be the board's {what}; {advice}")))
}

/// Passes over the numbers beside a jump, unless they could be another jump or an end of one.
fn check_other_columns(
    row: &Row,
    header: &Row,
    used: [usize; 2],
    notes: &mut Notes,
) -> Result<(), String> {
    let width = header.cells.len();
    if row.cells.len() > width {
        return Err(format!("the row has {} cells, but the header has {width}", row.cells.len()));
    }
    let may_hold_jumps = |title| {
        format!("the column {} may hold more jumps; give each jump a row of its own", quoted(title))
    };
    for (title, cell) in header.cells.iter().zip(&row.cells) {
        // As in `17-7`.
        let numbers = cell.split(|c: char| !c.is_ascii_digit()).filter(|run| !run.is_empty());
        if numbers.count() > 1 && !is_numeric(cell) && Name::new(title).mentions_jumps() {
            return Err(may_hold_jumps(title));
        }
    }
    let mut unknown = 0;
    for column in numeric_columns(row).into_iter().filter(|column| !used.contains(column)) {
        let title = &header.cells[column];
        let name = Name::new(title);
        let is_harmless = name.ends_harmlessly()
            || name.has(MEASURES)
            || name.has("x y dice die roll")
            || title == "#";
        // Under `snake`, one digit is likelier a flag or a serial number than a square.
        let is_end = name.mentions_jumps()
            && (matches!(name.meaning(), Meaning::End(_)) || row.cells[column].len() > 1);
        unknown += usize::from(!is_harmless);
        if !is_harmless && (unknown > 1 || is_end) {
            return Err(may_hold_jumps(title));
        }
        if name.key() == Some(Key::Squares) || name.has("board") && name.key() == Some(Key::Size) {
            let advice = "may be the board's size; remove it, and add --squares";
            return Err(format!("the column {} {advice}", quoted(title)));
        }
        notes.pass_over(title);
    }
    Ok(())
}

/// Whether a word starts a command such as `board 5 6`, `dice 1 6` or `heads 17 54`.
pub(super) fn is_setting(word: &str) -> bool {
    let name = Name::new(word);
    match name.meaning() {
        Meaning::End(_) => name.is_plural() || name.mentions_jumps(),
        _ => name.key().is_some() || name.is_one_word() && name.has("grid dice die player turn"),
    }
}

/// Whether a cell is the start of a call or a list, cut off at a comma.
pub(super) fn leaves_bracket_open(cell: &str) -> bool {
    cell.matches(['(', '[', '{']).count() > cell.matches([')', ']', '}']).count()
}

/// A `# comment` with no numbers for cells, or the line by which Excel is told the delimiter.
/// Without its space it could be a spreadsheet's error, such as `#REF!`, in place of a jump.
fn is_remark(row: &Row) -> bool {
    let first = &row.cells[0];
    (first == "#" || first.starts_with("# ") || first.starts_with("sep="))
        && numeric_columns(row).is_empty()
}

/// What the row calls its jump, in a cell that holds just that word. A note may name either kind.
fn label(row: &Row) -> Option<Label> {
    let is_word = |cell: &&String| {
        Label::WORDS
            .iter()
            .any(|word| cell.trim_end_matches([':', 's', 'S']).eq_ignore_ascii_case(word))
    };
    Label::within(row.cells.iter().find(is_word)?)
}

/// Whether the line at `at` has `delimiter` outside of quoted cells.
fn divides(text: &str, at: usize, delimiter: u8) -> bool {
    let mut is_quoted = false;
    let mut before = b' ';
    text[at..].bytes().take_while(|&byte| byte != b'\n').any(|byte| {
        if byte == b'"' {
            is_quoted = !is_quoted && (before == b'"' || DELIMITERS.contains(&before));
        }
        before = byte;
        byte == delimiter && !is_quoted
    })
}

fn numeric_columns(row: &Row) -> Vec<usize> {
    (0..row.cells.len()).filter(|&column| is_numeric(&row.cells[column])).collect()
}

fn by_header(text: &str) -> Result<Option<Layout>, Fault> {
    for delimiter in DELIMITERS {
        for row in rows(text, delimiter).take(MAX_TITLE_ROWS).map_while(Result::ok) {
            // Split at spaces, a title such as "From start to end" would pass for a header.
            if delimiter == b' ' && row.cells.len() > 2 || leaves_bracket_open(&row.cells[0]) {
                continue;
            }
            if let Some(columns) = named_columns(&row)? {
                return Ok(Some(Layout { delimiter, columns, header: Some(row) }));
            }
        }
    }
    Ok(None)
}

/// The columns that a row names, if it is a header.
fn named_columns(row: &Row) -> Result<Option<[usize; 2]>, Fault> {
    let named = |name: &str| -> Vec<usize> {
        let matches = |&column: &usize| {
            row.cells[column].trim_start_matches(['#', ' ']).eq_ignore_ascii_case(name)
        };
        (0..row.cells.len()).filter(matches).collect()
    };
    let mut pairs = HEADERS
        .iter()
        .map(|names| names.map(named))
        .filter(|columns| columns.iter().all(|found| !found.is_empty()));
    match (pairs.next(), pairs.next()) {
        (None, _) => Ok(None),
        (Some([source, target]), None) if source.len() + target.len() == 2 => {
            Ok(Some([source[0], target[0]]))
        }
        _ => Err(Fault::at(
            row.at,
            "the header has more than one pair of columns that could hold the jumps",
        )),
    }
}

/// With no header, the first row must show the layout: two numbers, source first.
fn by_first_row(text: &str) -> Result<Layout, Fault> {
    let mut found = None;
    for delimiter in DELIMITERS {
        let Some(first) =
            rows(text, delimiter).find(|row| !row.as_ref().is_ok_and(is_remark)).transpose()?
        else {
            return Err(Fault::of_file("it holds no header and no jumps"));
        };
        if let [source, target, ..] = numeric_columns(&first)[..]
            && (divides(text, first.at, delimiter)
                || !DELIMITERS.iter().any(|&other| other != b' ' && divides(text, first.at, other)))
        {
            let layout = Layout { delimiter, columns: [source, target], header: None };
            // A note such as `1;2;3` fits another delimiter, but notes follow their jump.
            if source == 0 {
                return Ok(layout);
            }
            found.get_or_insert(layout);
        }
    }
    if let Some(layout) = found {
        return Ok(layout);
    }
    let first = rows(text, b',').flatten().find(|row| !is_remark(row));
    let (at, shown) = first.map_or((0, String::new()), |row| (row.at, row.cells.join(",")));
    Err(Fault::at(
        at,
        format!("{} is neither a jump of two numbers nor a header; {HEADER_HINT}", quoted(&shown)),
    ))
}
