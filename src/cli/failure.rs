//! How a failure is told, and its exit code.

use std::error::Error;
use std::io;
use std::process::ExitCode;

use tonic::{Code, Status};

use super::output::{Overwrite, tell};

/// A fault in what the user gave.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub(super) struct BadInput(pub String);

/// Returns a [`BadInput`] with a formatted message.
macro_rules! refuse {
    ($($message:tt)*) => {
        return Err($crate::cli::failure::BadInput(format!($($message)*)).into())
    };
}
pub(super) use refuse;

/// The user stopped a search.
#[derive(Debug, thiserror::Error)]
#[error("interrupted")]
pub(super) struct Interrupted;

/// A search's result is not what its flags require.
#[derive(Debug, thiserror::Error)]
pub(super) enum Unmet {
    #[error("no threshold was found: the status is {0}")]
    NotFound(String),
    #[error("the gate cannot tell whether there is a regression: the status is {0}")]
    Undecided(String),
    #[error("the answer is worse than the baseline by more than --max-regression")]
    Regressed,
}

/// Prints a failure as one line, and gives its exit code.
pub(super) fn report(error: &anyhow::Error) -> ExitCode {
    // Only writes to standard output come here with no context around them.
    let outermost: &(dyn Error + 'static) = error.as_ref();
    if outermost
        .downcast_ref::<io::Error>()
        .is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
    {
        return ExitCode::SUCCESS;
    }
    let mut causes: Vec<_> = error.chain().map(describe).collect();
    causes.dedup();
    tell(format_args!("error: {}", causes.join(": ")));
    let is_bad_input = error.is::<BadInput>()
        || error.is::<Overwrite>()
        || error.downcast_ref::<Status>().is_some_and(is_refusal);
    ExitCode::from(match error.downcast_ref::<Unmet>() {
        Some(Unmet::Regressed) => 4,
        Some(Unmet::NotFound(_) | Unmet::Undecided(_)) => 3,
        None if error.is::<Interrupted>() => 130,
        None if is_bad_input => 2,
        None => 1,
    })
}

fn is_refusal(status: &Status) -> bool {
    matches!(status.code(), Code::InvalidArgument | Code::OutOfRange)
}

fn describe(cause: &(dyn Error + 'static)) -> String {
    match cause.downcast_ref::<Status>() {
        Some(status) if is_refusal(status) => status.message().into(),
        Some(status) => format!("the call failed ({:?}): {}", status.code(), status.message()),
        None => cause.to_string(),
    }
}
