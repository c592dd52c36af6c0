//! The RPC's refusals, in the words of the command line.

use anyhow::anyhow;
use tonic::{Code, Status};
use tonic_types::StatusExt;

use crate::cli::failure::{BadInput, is_refusal};
use crate::cli::search::settings::Settings;

/// Outcomes that cannot all be true of one threshold, as the RPC tells it.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub(in crate::cli::search) struct Contradiction(pub String);

impl Contradiction {
    /// With the ways out, for the command `program`.
    pub(in crate::cli::search) fn advice(&self, program: &str) -> String {
        format!(
            "{self}. If an outcome was a mistake, take it back with `{program} undo VALUE`. If the test is noisy, \
             use --noise auto, or rates that are not 0; with a log, --change-settings keeps the outcomes"
        )
    }
}

pub(super) fn reworded(status: Status, settings: &Settings) -> anyhow::Error {
    if status.code() == Code::Unimplemented {
        return anyhow!("the server has no Search call; upgrade it, or leave out --server");
    }
    let details = status.get_error_details();
    match details.error_info().map(|info| info.reason.as_str()) {
        Some("CONTRADICTORY_HISTORY") => return Contradiction(status.message().into()).into(),
        Some("REQUEST_TOO_LARGE") => return too_large(status.message()),
        _ if !is_refusal(&status) => return status.into(),
        _ => {}
    }
    // The message names its fields in order, so each is looked for after the last.
    let mut told = String::new();
    let mut rest = status.message();
    for violation in details.bad_request().into_iter().flat_map(|bad| &bad.field_violations) {
        if violation.field == "probes" {
            return too_large(status.message());
        }
        if let Some((before, after)) = rest.split_once(&violation.field) {
            told.extend([before, &flag(&violation.field, settings)]);
            rest = after;
        }
    }
    BadInput(told + rest).into()
}

fn too_large(message: &str) -> anyhow::Error {
    anyhow!("the search is too large for a server ({message}); leave out --server")
}

/// What the user calls the field at a path such as `range.from` or `list.values[3]`.
fn flag(path: &str, settings: &Settings) -> String {
    let field = path.split('[').next().unwrap_or(path);
    let name = match field {
        "range" => "--from",
        "list" | "list.values" => "--values",
        "graph" => "bisect",
        "graph.commits" => "the range of commits",
        "graph.good" => "--good",
        "lowest" if settings.is_bisect() => "--fixed",
        "parallel" => "--jobs",
        "costs.survived" => "--pass-cost",
        "costs.broken" => "--failure-cost",
        "noise.kind" => "--noise",
        "noise.false_break_rate" => "--false-fail-rate",
        "noise.false_survival_rate" => "--false-pass-rate",
        "limit" if settings.at_most.is_some() => "--at-most",
        "limit" => "--at-least",
        "baseline.value" => "--baseline",
        "baseline.tolerance" => "--max-regression",
        "probes" => "a known or recorded outcome",
        _ => return format!("--{}", field.rsplit('.').next().unwrap_or(field).replace('_', "-")),
    };
    name.into()
}
