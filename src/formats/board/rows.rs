//! Splits delimited text into rows that know their place.

use std::io;

use super::Fault;
use super::number::is_numeric;

/// In the order tried. A comma comes after the others, since it may be a decimal mark beside them.
pub(super) const DELIMITERS: [u8; 5] = *b"\t;|, ";
const MOST_ROW_BYTES: usize = 1 << 20;

/// A row that is not empty.
pub(super) struct Row {
    pub at: usize,
    /// Trimmed, and without any empty ones at the end.
    pub cells: Vec<String>,
}

/// The rows that are not empty.
pub(super) fn rows(text: &str, delimiter: u8) -> impl Iterator<Item = Result<Row, Fault>> {
    let source = Rationed { rest: text.as_bytes(), allowance: 0 };
    let mut reader = csv::ReaderBuilder::new()
        .delimiter(delimiter)
        .has_headers(false)
        .flexible(true)
        .from_reader(source);
    let mut record = csv::StringRecord::new();
    let mut has_failed = false;
    let mut next_row = move || {
        // A record's position is before any empty lines that lead it.
        let start = reader.position().byte() as usize;
        let at = start + text.as_bytes()[start..].iter().take_while(|&&byte| byte == b'\n').count();
        reader.get_mut().allowance = at - start + MOST_ROW_BYTES;
        if !reader
            .read_record(&mut record)
            .map_err(|_| Fault::at(at, "the row is longer than 1 MiB"))?
        {
            return Ok(None);
        }
        // A cell may have several lines, but not an open end, nor a line that is a jump.
        let is_open = text[start..reader.position().byte() as usize].matches('"').count() % 2 == 1;
        let numbers = |line: &str| {
            line.split(char::from(delimiter)).filter(|piece| is_numeric(clean(piece))).count()
        };
        if record
            .iter()
            .flat_map(|cell| cell.lines().skip(1))
            .any(|line| numbers(line) >= if is_open { 1 } else { 2 })
        {
            return Err(Fault::at(
                at,
                "a quote opens here and runs over the rows below; close it or remove it",
            ));
        }
        // Runs of spaces are one gap.
        let mut cells: Vec<String> = record
            .iter()
            .map(clean)
            .filter(|cell| delimiter != b' ' || !cell.is_empty())
            .map(Into::into)
            .collect();
        while cells.pop_if(|cell| cell.is_empty()).is_some() {}
        Ok(Some(Row { at, cells }))
    };
    let rows = std::iter::from_fn(move || {
        let row = if has_failed { None } else { next_row().transpose() }?;
        has_failed = row.is_err();
        Some(row)
    });
    rows.filter(|row| row.as_ref().map_or(true, |row| !row.cells.is_empty()))
}

/// Text that is handed out only so much at a time, since a row takes many times its length in memory.
struct Rationed<'a> {
    rest: &'a [u8],
    allowance: usize,
}

impl io::Read for Rationed<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.rest.read(buffer)?;
        self.allowance = self.allowance.checked_sub(length).ok_or(io::ErrorKind::FileTooLarge)?;
        Ok(length)
    }
}

/// The reader leaves the quotes on a cell that a space comes before.
fn clean(cell: &str) -> &str {
    cell.trim().trim_matches('"').trim()
}
