//! How a failure is told, and its exit code.

use std::error::Error;
use std::io;
use std::process::ExitCode;

use tonic::{Code, Status};

use super::output::tell;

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

/// A search that had to find a threshold ended with this status.
#[derive(Debug, thiserror::Error)]
#[error("no threshold was found: the status is {0}")]
pub(super) struct NotFound(pub &'static str);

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
    let refused = error.downcast_ref::<Status>().is_some_and(is_refusal);
    ExitCode::from(match () {
        () if error.is::<Interrupted>() => 130,
        () if error.is::<NotFound>() => 3,
        () if refused || error.is::<BadInput>() => 2,
        () => 1,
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
