//! The RPC's refusals, in the words of the command line.

use crate::cli::failure::BadInput;
use crate::cli::search::settings::Settings;
use crate::wire::{Reason, Refusal};

pub(in crate::cli::search) fn reworded(refusal: &Refusal, settings: &Settings) -> anyhow::Error {
    let mut message = refusal.naming(|path| flag(path, settings));
    if refusal.reason() == Reason::ContradictoryHistory {
        message += &format!(
            ". If an outcome was a mistake, take it back with `{} undo VALUE`. If the test is noisy, \
             use --noise auto, with no rate of 0; with a log, --change-settings keeps the outcomes",
            settings.program()
        );
    }
    BadInput(message).into()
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
