//! Splits delimited text into rows that know their place.

use super::Fault;
use super::number::is_numeric;

/// In the order tried. A comma comes after the others, since it may be a decimal mark beside them.
pub(super) const DELIMITERS: [u8; 5] = *b"\t;|, ";

/// A row that is not empty.
pub(super) struct Row {
    pub at: usize,
    /// Trimmed, and without any empty ones at the end.
    pub cells: Vec<String>,
}

/// The rows that are not empty.
pub(super) fn rows(text: &str, delimiter: u8) -> impl Iterator<Item = Result<Row, Fault>> {
    let reader = csv::ReaderBuilder::new()
        .delimiter(delimiter)
        .has_headers(false)
        .flexible(true)
        .from_reader(text.as_bytes());
    let row = move |record: csv::Result<csv::StringRecord>| {
        let record = record.map_err(|error| Fault { at: None, message: error.to_string() })?;
        // A record's position is before any empty lines that lead it.
        let start = record.position().map_or(0, |position| position.byte() as usize);
        let at = start + text.as_bytes()[start..].iter().take_while(|&&byte| byte == b'\n').count();
        let mut swallowed = record
            .iter()
            .flat_map(|cell| cell.lines().skip(1))
            .flat_map(|line| line.split(char::from(delimiter)));
        if swallowed.any(|piece| is_numeric(clean(piece))) {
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
        Ok(Row { at, cells })
    };
    reader
        .into_records()
        .map(row)
        .filter(|row| row.as_ref().map_or(true, |row| !row.cells.is_empty()))
}

/// The reader leaves the quotes on a cell that a space comes before.
fn clean(cell: &str) -> &str {
    cell.trim().trim_matches('"').trim()
}
