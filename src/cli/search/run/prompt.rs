//! Asks the user for an outcome.

use std::io::{IsTerminal, Write, stderr, stdin};

use anyhow::{Result, bail};
use tokio_util::sync::CancellationToken;

use crate::cli::failure::Interrupted;
use crate::cli::output::{printable, tell};
use crate::cli::search::Verdict;

/// Asks how a test by hand went. `None` to take back the last outcome instead.
pub(super) async fn verdict(value: &str, stop: &CancellationToken) -> Result<Option<Verdict>> {
    let choices = choices("undo");
    choose(&format!("Test {value} now."), &choices, stop).await
}

/// Asks about a probe that never ended. `None` to run it again.
pub(super) async fn unfinished(story: &str, stop: &CancellationToken) -> Result<Option<Verdict>> {
    let choices = choices("retry");
    choose(&format!("{story}."), &choices, stop).await
}

fn choices(other: &str) -> [(&str, Option<Verdict>); 4] {
    let choice = |verdict: Verdict| (verdict.word(), Some(verdict));
    [choice(Verdict::Pass), choice(Verdict::Fail), choice(Verdict::Skip), (other, None)]
}

/// Asks until the answer is a choice or the start of one.
async fn choose<T: Copy>(
    question: &str,
    choices: &[(&str, T)],
    stop: &CancellationToken,
) -> Result<T> {
    let words: Vec<_> = choices.iter().map(|&(word, _)| word).collect();
    loop {
        write!(stderr(), "{} [{}/quit] ", printable(question), words.join("/")).ok();
        let line = tokio::select! {
            () = stop.cancelled() => None,
            line = tokio::task::spawn_blocking(|| stdin().lines().next()) => Some(line?.transpose()?),
        };
        // Only a line typed at a terminal ends the prompt's line by itself.
        if !(matches!(line, Some(Some(_))) && stdin().is_terminal()) {
            tell("");
        }
        let Some(line) = line.ok_or(Interrupted)? else {
            bail!("the input ended before the search did")
        };
        let answer = line.trim().to_lowercase();
        let means = |word: &str| !answer.is_empty() && word.starts_with(&answer);
        if means("quit") {
            return Err(Interrupted.into());
        }
        if let Some(&(_, choice)) = choices.iter().find(|(word, _)| means(word)) {
            return Ok(choice);
        }
    }
}
