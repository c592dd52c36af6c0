//! Tells how a search goes, and its result. All that it says of the threshold comes from the RPC.

mod findings;
mod gate;
mod json;
mod markdown;
mod notes;
mod progress;
mod standing;

use std::io::Write;

use anyhow::Result;

pub(super) use self::notes::warnings;
pub(super) use self::progress::Progress;
pub(super) use self::standing::Standing;
use super::args::{Format, Output};
use super::client::Client;
use crate::cli::failure::Unmet;
use crate::cli::output::{self, tell};
use crate::v1::SearchStatus;

/// Gives the result in each form that is asked for. It `is_replay` if this command made no probe.
pub(super) async fn print(
    standing: Standing<'_>,
    is_replay: bool,
    how: &Output,
    client: &mut Client,
) -> Result<()> {
    let out = &mut output::stdout();
    let notes = notes::all(standing, is_replay);
    // One output that fails must not cost the others, or hide a regression.
    let mut written = Vec::new();
    if !how.report.iter().any(|(_, path)| path == "-") {
        let result = if how.json {
            json::report(standing, &notes, false)?
        } else {
            findings::summary(standing)
        };
        written.push(writeln!(out, "{result}").and_then(|()| out.flush()).map_err(Into::into));
        notes.iter().for_each(tell);
    }
    for (format, path) in &how.report {
        let report = match format {
            Format::Json => json::report(standing, &notes, true)?,
            Format::Markdown => markdown::report(standing, &notes),
        };
        written.push(output::save(out, path, &report));
    }
    if let Some(path) = &how.plot {
        written.push(output::save(out, path, &client.plot(standing.log).await?));
    }
    written.push(out.flush().map_err(Into::into));
    gate::check(standing)?;
    if how.require_found && standing.response.status() != SearchStatus::Found {
        return Err(Unmet::NotFound(standing.status()).into());
    }
    written.into_iter().collect()
}
