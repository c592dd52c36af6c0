//! Why a question or its probes cannot be answered.

use std::fmt::Display;

/// A refusal. Its message names the fields at fault by their paths in the `Search` RPC's request, such
/// as `range.from` or `probes[2].value`.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
#[non_exhaustive]
pub struct Error {
    /// What kind of fault it is.
    pub kind: ErrorKind,
    /// The paths of the fields at fault, in the order in which the message names them.
    pub fields: Vec<String>,
    message: String,
}

/// The kinds of [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A field that is needed is not there.
    Missing,
    /// A field's value makes no sense.
    Invalid,
    /// Two fields have no sound meaning together.
    Conflict,
    /// A field is past a limit.
    TooLarge,
    /// Outcomes that must repeat do not fit any one threshold.
    Contradiction,
}

impl Error {
    pub(super) fn new(kind: ErrorKind, fields: &[&str], message: String) -> Self {
        Self { kind, fields: fields.iter().map(|&field| field.into()).collect(), message }
    }

    /// "`path` is `value`, `fault`".
    pub(super) fn invalid(path: &str, value: impl Display, fault: impl Display) -> Self {
        Self::new(ErrorKind::Invalid, &[path], format!("{path} is {value}, {fault}"))
    }

    /// "`path` `fault`".
    pub(super) fn at(kind: ErrorKind, path: &str, fault: impl Display) -> Self {
        Self::new(kind, &[path], format!("{path} {fault}"))
    }

    /// "`first` cannot go with `second`, since `reason`".
    pub(super) fn conflict(first: &str, second: &str, reason: &str) -> Self {
        let message = format!("{first} cannot go with {second}, since {reason}");
        Self::new(ErrorKind::Conflict, &[first, second], message)
    }
}

/// A value as a message quotes it: visibly blank, or cut if it is long.
pub(super) fn quoted(text: &str) -> String {
    const MOST_BYTES: usize = 100;
    if text.trim().is_empty() {
        "blank".into()
    } else if text.len() > MOST_BYTES {
        format!("{}…", &text[..text.floor_char_boundary(MOST_BYTES)])
    } else {
        text.into()
    }
}
