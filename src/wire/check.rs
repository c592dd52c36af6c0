//! Checks of single fields, worded alike everywhere.

use std::fmt::Display;
use std::num::NonZeroU32;

use super::{Reason, Refusal};

/// "`path` is `value`, but `allowed`".
pub(super) fn invalid(path: &str, value: impl Display, allowed: impl Display) -> Refusal {
    Refusal::field(Reason::InvalidValue, path, format_args!("is {value}, but {allowed}"))
}

pub(super) fn missing(path: &str, allowed: &str) -> Refusal {
    Refusal::field(Reason::MissingField, path, format_args!("is missing, but must be {allowed}"))
}

pub(super) fn eggs(eggs: i32) -> Result<NonZeroU32, Refusal> {
    u32::try_from(eggs)
        .ok()
        .and_then(NonZeroU32::new)
        .ok_or_else(|| invalid("eggs", eggs, "must be at least 1"))
}

/// A required number of floors or drops.
pub(super) fn count(path: &str, value: Option<i64>) -> Result<u64, Refusal> {
    let value = value.ok_or_else(|| missing(path, "given, as 0 or more"))?;
    value.try_into().map_err(|_| invalid(path, value, "must be at least 0"))
}

/// A positive number, for which 0 stands for `default`.
pub(super) fn positive_or(path: &str, value: i64, default: u64) -> Result<u64, Refusal> {
    match value {
        0 => Ok(default),
        _ => value.try_into().map_err(|_| {
            invalid(path, value, format_args!("must be at least 1, or 0 for {default}"))
        }),
    }
}

pub(super) fn known<E: TryFrom<i32>>(path: &str, number: i32, allowed: &str) -> Result<E, Refusal> {
    E::try_from(number).map_err(|_| invalid(path, number, format_args!("must be {allowed}")))
}

/// A number against a limit. `scope` says when the limit holds, as in " for Render", or is empty.
pub(super) fn at_most(path: &str, value: u64, limit: u64, scope: &str) -> Result<(), Refusal> {
    within(value.into(), limit, scope, path, format_args!("is {value}"))
}

/// The length of a list against a limit.
pub(super) fn entries(path: &str, len: usize, limit: u64, scope: &str) -> Result<(), Refusal> {
    within(len as u128, limit, scope, path, format_args!("has {len} entries"))
}

/// An amount that follows from a field, which `fact` states, against a limit.
pub(super) fn within(
    amount: u128,
    limit: u64,
    scope: &str,
    path: &str,
    fact: impl Display,
) -> Result<(), Refusal> {
    if amount <= limit.into() {
        return Ok(());
    }
    Err(Refusal::field(
        Reason::LimitExceeded,
        path,
        format_args!("{fact}, but the limit{scope} is {limit}"),
    ))
}
