//! Tells how a search goes, and its result. All that it says of the threshold comes from the RPC.

mod findings;
mod gate;
mod json;
mod markdown;
mod notes;
mod progress;
mod standing;
mod words;

use std::io::Write;

use anyhow::Result;

pub(super) use self::notes::warnings;
pub(super) use self::progress::Progress;
pub(super) use self::standing::Standing;
pub(super) use self::words::labels;
use super::args::{Format, Output};
use super::client::Client;
use crate::cli::failure::Unmet;
use crate::cli::output::{self, tell};
use crate::v1::SearchStatus;

/// Prints the result in the form asked for. Notes go to standard error, unless a report holds them.
pub(super) async fn print(
    standing: &Standing<'_>,
    how: &Output,
    client: &mut Client,
) -> Result<()> {
    let out = &mut output::stdout();
    let result = match how.report {
        Some(Format::Json) => json::full(standing)?,
        Some(Format::Markdown) => markdown::report(standing),
        None if how.json => json::short(standing)?,
        None => findings::summary(standing),
    };
    // A closed pipe must not hide a regression, or that nothing was found.
    let printed = writeln!(out, "{result}").and_then(|()| out.flush());
    if how.report.is_none() {
        notes::all(standing).into_iter().for_each(tell);
    }
    let mut plotted = Ok(());
    if let Some(path) = &how.plot {
        plotted = output::save(out, path, &client.plot(standing.log).await?);
    }
    gate::check(standing)?;
    if how.require_found && standing.response().status() != SearchStatus::Found {
        return Err(Unmet::NotFound(standing.status()).into());
    }
    plotted?;
    Ok(printed.and_then(|()| out.flush())?)
}
