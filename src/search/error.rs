//! Why a question or its probes cannot be answered.

use std::fmt::Display;

use crate::words::Wording;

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
    pub(crate) message: Wording,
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
    pub(super) fn new(kind: ErrorKind, message: Wording) -> Self {
        Self { kind, fields: message.fields().map(String::from).collect(), message }
    }

    /// "`path` is `value`, `fault`".
    pub(super) fn invalid(path: &str, value: impl Display, fault: impl Display) -> Self {
        Self::at(ErrorKind::Invalid, path, format_args!("is {value}, {fault}"))
    }

    /// "`path` `fault`".
    pub(super) fn at(kind: ErrorKind, path: &str, fault: impl Display) -> Self {
        Self::new(kind, Wording::default().field(path).prose(format_args!(" {fault}")))
    }

    /// The same message, and then "`path``rest`".
    pub(super) fn then(self, path: &str, rest: impl Display) -> Self {
        Self::new(self.kind, self.message.prose(" ").field(path).prose(rest))
    }

    /// "`first` cannot go with `second`, since `reason`".
    pub(super) fn conflict(first: &str, second: &str, reason: &str) -> Self {
        Self::at(ErrorKind::Conflict, first, "cannot go with")
            .then(second, format_args!(", since {reason}"))
    }

    /// Outcomes that fit no one threshold. `paths` are the probes at fault, which `story` names by value.
    pub(super) fn contradiction(paths: &[&str], story: impl Display) -> Self {
        let fields = paths.iter().map(|&path| path.into()).collect();
        Self { kind: ErrorKind::Contradiction, fields, message: Wording::default().prose(story) }
    }
}
