//! Whole numbers, as programs and spreadsheets write them.

use rust_decimal::Decimal;

use super::text::quoted;
use crate::formats::decimal::decimal;
use crate::solver::snakes::Board;

/// A whole number, also as `22.0` or `2.2e1`.
pub(super) fn whole(text: &str) -> Option<i64> {
    text.parse().ok().or_else(|| decimal(text).ok().filter(Decimal::is_integer)?.try_into().ok())
}

/// A square's number. `role` says what it is, for the message.
pub(super) fn square(role: &str, text: &str) -> Result<u32, String> {
    let number = whole(text)
        .and_then(|number| u32::try_from(number).ok())
        .filter(|&number| number <= Board::MAX_SQUARES);
    number.ok_or_else(|| {
        format!(
            "{role} is {}, but must be a whole number from 0 to {}",
            quoted(text),
            Board::MAX_SQUARES
        )
    })
}

/// The same in a spreadsheet's cell, where the decimal mark may be a comma.
pub(super) fn square_in_cell(role: &str, cell: &str) -> Result<u32, String> {
    let Some((units, fraction)) = cell.split_once(['.', ',']) else { return square(role, cell) };
    let is_digits = |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
    if units.len() <= 3 && fraction.len() == 3 && is_digits(units) && is_digits(fraction) {
        return Err(format!(
            "{role} is {}, which could mean thousands or a fraction; write it with digits alone",
            quoted(cell)
        ));
    }
    square(role, &format!("{units}.{fraction}")).or_else(|_| square(role, cell))
}

/// Whether a cell was meant as a number, valid or not.
pub(super) fn is_numeric(cell: &str) -> bool {
    cell.contains(|c: char| c.is_ascii_digit()) && cell.replace(',', ".").parse::<f64>().is_ok()
}
