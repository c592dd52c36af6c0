//! Asks the user for an outcome.

use std::io::{IsTerminal, Write, stderr, stdin};

use anyhow::{Result, bail};
use tokio_util::sync::CancellationToken;

use crate::cli::failure::Interrupted;
use crate::cli::output::{printable, tell};
use crate::cli::search::ending::{Ending, Verdict};
use crate::cli::search::question::Question;

/// Asks until the answer is an outcome, or the word `other`, which gives `None`. The start of a word will do.
pub(super) async fn outcome(
    value: &str,
    lead: &str,
    other: &str,
    question: &Question,
    interrupt: &CancellationToken,
) -> Result<Option<Ending>> {
    let takes_numbers = question.settings.takes_numbers();
    let success = if takes_numbers { "NUMBER" } else { "pass" };
    loop {
        write!(stderr(), "{} [{success}/fail/skip/{other}/quit] ", printable(lead)).ok();
        let line = read_line(interrupt).await?;
        let answer = line.trim().to_lowercase();
        if answer.is_empty() {
            continue;
        }
        if "quit".starts_with(&answer) {
            return Err(Interrupted.into());
        }
        if other.starts_with(&answer) {
            return Ok(None);
        }
        let words = match Verdict::WORDS.iter().find(|(word, _)| word.starts_with(&answer)) {
            Some(&(word, _)) => vec![word.into()],
            None => line.split_whitespace().map(String::from).collect(),
        };
        let ending = Ending::typed(value, &words, question.settings.lowest);
        match ending.and_then(|ending| question.numbers(&ending).map(|_| ending)) {
            Ok(ending) => return Ok(Some(ending)),
            Err(fault) => tell(fault),
        }
    }
}

async fn read_line(interrupt: &CancellationToken) -> Result<String> {
    let line = tokio::select! {
        () = interrupt.cancelled() => None,
        line = tokio::task::spawn_blocking(|| stdin().lines().next()) => Some(line?.transpose()?),
    };
    // Only a line typed at a terminal ends the prompt's line by itself.
    if !(matches!(line, Some(Some(_))) && stdin().is_terminal()) {
        tell("");
    }
    let Some(line) = line.ok_or(Interrupted)? else {
        bail!("the input ended before the search did")
    };
    Ok(line)
}
