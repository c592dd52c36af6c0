//! What the way in which a probe's process ended says about its value.

use anyhow::{Result, bail};

use crate::cli::search::ending::{Ending, Verdict};
use crate::cli::search::log::Log;
use crate::cli::search::process::{End, Finished};
use crate::cli::search::settings::Settings;

/// How a process ended, as a failure until more is known. `None` if it was stopped.
pub(super) fn ending(value: &str, finished: &Finished) -> Option<Ending> {
    let failure = Ending::new(value, Verdict::Fail);
    match finished.end {
        End::Stopped => None,
        End::TimedOut => Some(Ending { timed_out: true, ..failure }),
        End::Signalled(signal) => Some(Ending { signal: Some(signal), ..failure }),
        End::Exited(code) => Some(Ending { exit: Some(code), ..failure }),
    }
}

/// What the exit code of `program` means.
pub(super) fn of_code(settings: &Settings, ending: &Ending, program: &str) -> Result<Verdict> {
    Ok(match ending.code() {
        Some(0) => Verdict::Pass,
        Some(code) if settings.retry_on.contains(&code) => Verdict::Lost,
        Some(code) if settings.skip_on.contains(&code) => Verdict::Skip,
        Some(code) if settings.stop_on.contains(&code) => {
            bail!("{program} exited {code}, which is in --stop-on; no failure is spent")
        }
        Some(125) => Verdict::Skip,
        Some(code @ (126 | 127)) => bail!(
            "{program} exited {code}, which means that a command could not be run; no failure is spent"
        ),
        _ => Verdict::Fail,
    })
}

/// A code of 128 or more often has nothing to do with the commit, as when the machine runs out of
/// memory. So in `bisect` it is a failure only if the bad end fails that way too.
pub(super) fn beside_bad_end(log: &Log, mut ending: Ending) -> Result<Ending> {
    let Log { question, history, .. } = log;
    let is_decided = question.settings.failure_matches.is_some();
    let is_crash = ending.outcome == Verdict::Fail && ending.code().is_some_and(|code| code >= 128);
    let bad_ends = question.bad_ends();
    if is_decided || !is_crash || bad_ends.is_empty() || bad_ends.contains(&ending.value.as_str()) {
        return Ok(ending);
    }
    let at_ends: Vec<_> =
        history.probes.iter().filter(|it| bad_ends.contains(&it.value.as_str())).collect();
    if at_ends.iter().any(|probe| probe.outcome == Verdict::Fail && probe.code() == ending.code()) {
        return Ok(ending);
    }
    ending.outcome = if history.pending.iter().any(|it| bad_ends.contains(&it.value.as_str())) {
        Verdict::Lost
    } else if question.settings.shift.is_some()
        || at_ends.iter().any(|probe| matches!(probe.outcome, Verdict::Fail | Verdict::Measured))
    {
        Verdict::Skip
    } else {
        bail!(
            "the probe of {} ended with {}, which is a failure only if the bad end has failed that way too; no commit is blamed. \
             If this is the bug, make the command exit 1, as with sh -c 'COMMAND || exit 1'. If not, name the code in --skip-on or --retry-on",
            question.values.label(&ending.value),
            ending.how()
        );
    };
    Ok(ending)
}
