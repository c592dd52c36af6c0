//! Finds out whether the command uses the worktree at all.
//!
//! After `pip install -e .`, or with an absolute path, it tests the user's own checkout at every commit,
//! and so both ends behave alike. It then also behaves the same in a worktree with no files.

use std::io::{Read, Seek};

use anyhow::Result;
use regex::Regex;
use tokio_util::sync::CancellationToken;

use super::checkouts::{Checkout, Checkouts, Kind, Place};
use super::scripts::scripts_to_run;
use crate::cli::failure::{Interrupted, refuse};
use crate::cli::output::tell;
use crate::cli::search::process::{End, Finished};
use crate::cli::search::settings::Settings;

/// For a summary in which both ends behave alike.
pub(crate) const OTHER_CAUSE: &str = "The command may also be using your own checkout and not the \
    commit's, as after `pip install -e .` or by an absolute path; if so, give --in-place.";

/// Numbers that differ by less than this share are alike.
const SCATTER: f64 = 0.2;
/// So much of each stream is compared.
const MOST_BYTES: u64 = 1 << 20;

/// A run of the command that is no probe. Its output must have been kept.
pub(crate) struct Trial {
    pub finished: Finished,
    pub numbers: Vec<f64>,
}

struct Behaviour {
    end: End,
    /// Without what differs from run to run: the checkout's path, and any number but a plain 0.
    output: String,
    least_number: Option<f64>,
}

impl Checkouts {
    /// Refuses a command that is shown not to use the worktree. `run` runs it in a checkout, with a value.
    pub(in crate::cli::search) async fn check_use(
        &self,
        settings: &Settings,
        interrupt: &CancellationToken,
        run: impl AsyncFn(&Checkout, &str) -> Result<Option<Trial>>,
    ) -> Result<()> {
        let (Place::Worktrees(worktrees), Some(newest)) = (&self.place, &settings.new_end) else {
            return Ok(());
        };
        // A failure may be costly, and a command that is told the commit needs no files to test it.
        let mut words = settings.command.iter().chain(&settings.setup);
        if settings.max_failures.is_some() || words.any(|it| it.contains(settings.placeholder())) {
            return Ok(());
        }
        // A script is lent to the empty worktree, so it must not be the very thing that changes.
        for script in scripts_to_run(&settings.command) {
            let diff = ["--literal-pathspecs", "diff", "--name-only", "--diff-filter=M"];
            let git = self.repository.git().args(diff).args(settings.old_ends.first());
            if git.args([newest, "--", script]).answer()?.is_some_and(|it| !it.is_empty()) {
                return Ok(());
            }
        }
        let watch = async |checkout: Checkout, value: &str| match run(&checkout, value).await {
            Ok(trial) => trial.map(|trial| Behaviour::of(trial, &checkout)).transpose(),
            Err(error) if error.is::<Interrupted>() => Err(error),
            Err(_) => Ok(None),
        };
        tell(
            "Both ends behave alike. Trying the command with no files, to see whether it uses them.",
        );
        let empty = self.checkout(worktrees.folder("empty").path(), Kind::Empty)?;
        let without = watch(empty, &"0".repeat(newest.len())).await?;
        // An exit code alone tells too little: a test may fail, or pass, just because a file is missing.
        let is_telling = |it: &Behaviour| !it.output.is_empty() || it.least_number.is_some();
        let Some(without) = without.filter(is_telling) else { return Ok(()) };
        let with = watch(self.check_out(0, newest, interrupt).await?, newest).await?;
        if with.is_some_and(|with| with.is_like(&without)) {
            refuse!(
                "the command does not test the commit: it behaves the same in a worktree with no files. \
                 It may use your own checkout, as after `pip install -e .` or by an absolute path; if so, give --in-place"
            );
        }
        Ok(())
    }
}

impl Behaviour {
    fn of(Trial { finished, numbers }: Trial, checkout: &Checkout) -> Result<Self> {
        let mut bytes = Vec::new();
        for mut file in finished.output.into_iter().flat_map(|it| [it.stdout, it.stderr]) {
            file.rewind()?;
            file.take(MOST_BYTES).read_to_end(&mut bytes)?;
        }
        let output = String::from_utf8_lossy(&bytes).replace(&*checkout.top.to_string_lossy(), "");
        let output = Regex::new(r"\d+\.\d+|[1-9]\d*")?.replace_all(&output, "#").into();
        Ok(Self { end: finished.end, output, least_number: numbers.into_iter().reduce(f64::min) })
    }

    fn is_like(&self, other: &Self) -> bool {
        let is_near = |(a, b): (f64, f64)| (a - b).abs() <= SCATTER * a.abs().max(b.abs());
        self.end == other.end
            && self.output == other.output
            && self.least_number.zip(other.least_number).is_none_or(is_near)
    }
}
