//! CSV and TSV: a jump a row, with or without a header.

use super::number::{is_numeric, square_in_cell};
use super::rows::{DELIMITERS, Row, rows};
use super::text::quoted;
use super::{Draft, Fault, Label};

const HEADERS: [[&str; 2]; 3] = [["source", "target"], ["from", "to"], ["start", "end"]];
const HEADER_HINT: &str = "a header names the columns source,target or from,to or start,end";
/// How far down a header is looked for.
const MAX_TITLE_ROWS: usize = 50;

/// Where the jumps stand.
struct Layout {
    delimiter: u8,
    /// The columns of the source and the target.
    columns: [usize; 2],
    /// The header's offset, and its number of columns.
    header: Option<(usize, usize)>,
}

/// `None` if the text has no header.
pub(super) fn read_with_header(text: &str) -> Result<Option<Draft>, Fault> {
    by_header(text)?.map(|layout| read(text, layout)).transpose()
}

pub(super) fn read_without_header(text: &str) -> Result<Draft, Fault> {
    read(text, by_first_row(text)?)
}

fn read(text: &str, Layout { delimiter, columns, header }: Layout) -> Result<Draft, Fault> {
    let mut draft = Draft::usual();
    for row in rows(text, delimiter) {
        let row = row?;
        let fault = |message| Err(Fault::at(row.at, message));
        let cells = columns.map(|column| row.cells.get(column).map_or("", String::as_str));
        match header {
            _ if is_remark(&row) => continue,
            Some((at, _)) if row.at <= at => {
                if cells.into_iter().all(is_numeric)
                    || row.cells.iter().all(|cell| is_numeric(cell))
                {
                    return fault(
                        "this row of numbers stands above the header; move it below, or remove it"
                            .into(),
                    );
                }
                continue;
            }
            Some((_, width)) if row.cells.len() > width => {
                return fault(format!(
                    "the row has {} cells, but the header has {width}",
                    row.cells.len()
                ));
            }
            None if numeric_columns(&row).len() > 2 => {
                return fault(format!("the row has more than two numbers; {HEADER_HINT}"));
            }
            _ => {}
        }
        let [source, target] =
            [("source", cells[0]), ("target", cells[1])].map(|(role, cell)| match cell {
                "" => Err(format!("the row is cut short: it has no {role}")),
                _ => square_in_cell(&format!("the {role}"), cell),
            });
        match (source, target) {
            (Ok(source), Ok(target)) => draft.add_labelled(row.at, source, target, label(&row))?,
            (Err(message), _) | (_, Err(message)) => return fault(message),
        }
    }
    Ok(draft)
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
    const WORDS: [&str; 4] = ["ladder", "snake", "chute", "slide"];
    let is_word = |cell: &&String| {
        WORDS.iter().any(|word| cell.trim_end_matches([':', 's', 'S']).eq_ignore_ascii_case(word))
    };
    Label::within(row.cells.iter().find(is_word)?)
}

/// Whether the line at `at` has `delimiter` outside of quoted cells.
fn divides(text: &str, at: usize, delimiter: u8) -> bool {
    let (mut is_quoted, mut before) = (false, b' ');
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
            if delimiter == b' ' && row.cells.len() > 2 {
                continue;
            }
            if let Some(columns) = named_columns(&row)? {
                return Ok(Some(Layout {
                    delimiter,
                    columns,
                    header: Some((row.at, row.cells.len())),
                }));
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
    for delimiter in DELIMITERS {
        let Some(first) =
            rows(text, delimiter).find(|row| !row.as_ref().is_ok_and(is_remark)).transpose()?
        else {
            return Err(Fault { at: None, message: "it holds no header and no jumps".into() });
        };
        if let [source, target, ..] = numeric_columns(&first)[..]
            && (divides(text, first.at, delimiter)
                || !DELIMITERS.iter().any(|&other| other != b' ' && divides(text, first.at, other)))
        {
            return Ok(Layout { delimiter, columns: [source, target], header: None });
        }
    }
    let first = rows(text, b',').flatten().find(|row| !is_remark(row));
    let (at, shown) = first.map_or((0, String::new()), |row| (row.at, row.cells.join(",")));
    Err(Fault::at(
        at,
        format!("{} is neither a jump of two numbers nor a header; {HEADER_HINT}", quoted(&shown)),
    ))
}
