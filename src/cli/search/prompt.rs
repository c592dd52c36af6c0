//! Asks the user for an outcome.

use std::io::{IsTerminal, Write, stderr, stdin};

use anyhow::{Result, bail};

use super::Verdict;
use crate::cli::failure::Interrupted;
use crate::cli::output::{printable, tell};
use crate::cli::signals::StopSignals;

/// Asks how a test by hand went.
pub(super) async fn verdict(value: &str, signals: &mut StopSignals) -> Result<Verdict> {
    let choices = [("pass", Verdict::Pass), ("fail", Verdict::Fail), ("skip", Verdict::Skip)];
    choose(&format!("Test {value} now."), &choices, signals).await
}

/// Asks about a probe that never ended. `None` to run it again.
pub(super) async fn unfinished(story: &str, signals: &mut StopSignals) -> Result<Option<Verdict>> {
    let choices = [
        ("pass", Some(Verdict::Pass)),
        ("fail", Some(Verdict::Fail)),
        ("skip", Some(Verdict::Skip)),
        ("retry", None),
    ];
    choose(&format!("{story}."), &choices, signals).await
}

/// Asks until the answer is a choice or the start of one.
async fn choose<T: Copy>(
    question: &str,
    choices: &[(&str, T)],
    signals: &mut StopSignals,
) -> Result<T> {
    let words: Vec<_> = choices.iter().map(|&(word, _)| word).collect();
    loop {
        write!(stderr(), "{} [{}/quit] ", printable(question), words.join("/")).ok();
        let line = tokio::select! {
            () = signals.next() => None,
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
