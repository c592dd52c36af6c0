//! `eggladder bisect`: a search whose candidates are the commits between some revisions.

use std::path::Path;

use anyhow::Result;
use clap::Arg;

use super::args::{LaterStep, NextArgs, RunArgs};
use super::git::{Checkouts, Ends, Repository, Revisions};
use super::settings::{CANDIDATES, PROBE, Settings};
use super::steps;
use crate::cli::failure::refuse;
use crate::cli::signals::cancel_on_signal;

const AFTER_HELP: &str = "\
It assumes one culprit: that commit and all its descendants fail. Both ends are tested first.

The command runs in a temporary worktree, with no shell, and your own checkout is not touched.
Each {} in it is replaced by the commit's hash. Exit 0 is good, and 125 skips the commit. Exit 126
or 127, or a command that cannot start, stops the search. Anything else is bad. With no command,
it asks you.

Examples:
  eggladder bisect v1.0..main -- cargo test
  eggladder bisect v1.0..main --noise auto --jobs 4 --log bisect.jsonl -- ./flaky-test.sh
  eggladder bisect --since '2 weeks ago' --setup make --metric seconds --shift up -- ./benchmark
  eggladder bisect v1.0..v2.0 src/parser --fixed -- ./reproduce.sh";

#[derive(clap::Args)]
#[command(after_help = AFTER_HELP, arg_required_else_help = true)]
#[command(
    args_conflicts_with_subcommands = true,
    disable_help_subcommand = true,
    subcommand_value_name = "STEP",
    subcommand_help_heading = "One step at a time"
)]
pub(in crate::cli) struct Args {
    #[command(subcommand)]
    step: Option<Step>,
    #[command(flatten)]
    range: Range,
    /// Test in your own checkout, which must have no uncommitted changes. HEAD is put back
    #[arg(long, help_heading = PROBE)]
    in_place: bool,
    #[command(flatten)]
    run: RunArgs,
}

#[derive(clap::Subcommand)]
enum Step {
    /// Print the commits to test, or nothing once the search has ended. The first call takes its flags
    #[command(mut_args = hide_others)]
    Next(Box<Next>),
    #[command(flatten)]
    Later(LaterStep),
}

#[derive(clap::Args)]
struct Next {
    #[command(flatten)]
    range: Range,
    #[command(flatten)]
    next: NextArgs,
}

#[derive(clap::Args)]
struct Range {
    /// The older end and the newer one, as any revisions. A side that is left out is HEAD
    #[arg(value_name = "GOOD..BAD")]
    range: Option<String>,
    /// Suspect only the commits that change these
    #[arg(value_name = "PATH")]
    paths: Vec<String>,
    /// A revision that passes; this may be repeated
    #[arg(long, value_name = "REVISION", help_heading = CANDIDATES)]
    good: Vec<String>,
    /// A revision that fails [default: HEAD]
    #[arg(long, value_name = "REVISION", help_heading = CANDIDATES)]
    bad: Vec<String>,
    /// The older end is the last commit before this date, as in 2026-01-31 or "2 weeks ago"
    #[arg(long, value_name = "DATE", help_heading = CANDIDATES)]
    since: Option<String>,
    /// The same as PATH
    #[arg(long, value_name = "PATH", help_heading = CANDIDATES)]
    path: Vec<String>,
    /// Suspect only first parents, so that a merge stands for its branch
    #[arg(long, help_heading = CANDIDATES)]
    first_parent: bool,
    /// Find the commit that mended it: the older end fails, and the newer one passes
    #[arg(long, help_heading = CANDIDATES)]
    fixed: bool,
    /// Do not test the two ends
    #[arg(long, help_heading = CANDIDATES)]
    trust_ends: bool,
}

/// Hides the flags of `search` that mean nothing for commits. To give one is refused with the reason.
pub(in crate::cli) fn hide_others(arg: Arg) -> Arg {
    const OTHERS: &str = "from to step values values_file lowest precision margin climb predict baseline max_regression";
    let is_other = OTHERS.split(' ').any(|other| arg.get_id() == other);
    if is_other { arg.hide(true) } else { arg }
}

pub(in crate::cli) async fn run(args: Args) -> Result<()> {
    match args.step {
        None => whole(args.range, args.in_place, args.run).await,
        Some(Step::Next(step)) => {
            let Next { range, mut next } = *step;
            // Later calls take the ends from the log.
            let needs_ends = range.names_an_end() || !next.log.log.exists();
            range.apply(&Repository::open(Path::new("."))?, &mut next.settings, needs_ends)?;
            steps::next(next).await
        }
        Some(Step::Later(step)) => steps::later(step).await,
    }
}

async fn whole(range: Range, in_place: bool, mut args: RunArgs) -> Result<()> {
    if in_place && args.settings.jobs() > 1 {
        refuse!("--in-place has one checkout, so it cannot take --jobs");
    }
    let repository = Repository::open(Path::new("."))?;
    // From here on a signal must leave time to clean up.
    let interrupt = cancel_on_signal()?;
    // This may put HEAD back after a search that was killed, so it comes before HEAD is read.
    let checkouts = match in_place {
        true => Checkouts::in_place(&repository)?,
        false => Checkouts::in_worktrees(&repository)?,
    };
    range.apply(&repository, &mut args.settings, true)?;
    super::run::search(args, Some(checkouts), interrupt).await
}

impl Range {
    fn names_an_end(&self) -> bool {
        self.range.is_some()
            || self.since.is_some()
            || !self.good.is_empty()
            || !self.bad.is_empty()
    }

    /// Puts these flags in the settings, with full hashes for all revisions, since branches move.
    fn apply(
        mut self,
        repository: &Repository,
        settings: &mut Settings,
        needs_ends: bool,
    ) -> Result<()> {
        self.fixed |= settings.lowest;
        // Where flags give the older end, the first word is a path too.
        let has_older_end =
            self.since.is_some() || !self.good.is_empty() || self.fixed && !self.bad.is_empty();
        let is_path = |word: &mut String| !word.contains("..") || Path::new(word).exists();
        if has_older_end && let Some(path) = self.range.take_if(is_path) {
            self.paths.insert(0, path);
        }
        if needs_ends {
            let ends = self.ends(repository)?;
            settings.old_ends = ends.good;
            settings.new_end = Some(ends.bad);
        }
        settings.lowest = self.fixed;
        settings.first_parent = self.first_parent;
        settings.trust_ends = self.trust_ends;
        settings.path = [self.paths, self.path].concat();
        if !settings.path.is_empty() {
            settings.path_base = Some(repository.prefix().into());
        }
        let known = [&mut settings.known_pass, &mut settings.known_fail, &mut settings.known_skip];
        for revision in known.into_iter().flatten().chain(&mut settings.guess) {
            *revision = repository.resolve(revision)?;
        }
        Ok(())
    }

    /// The older ends as `good`, and the newer one as `bad`.
    fn ends(&self, repository: &Repository) -> Result<Ends> {
        let ends = |older: &[String], newer: &[String], newer_flag: &str| {
            if newer.len() > 1 {
                refuse!("{newer_flag} is the newer end, so it may be given only once");
            }
            repository.ends(&Revisions {
                range: self.range.clone(),
                good: older.to_vec(),
                bad: newer.first().cloned(),
                since: self.since.clone(),
            })
        };
        let usual = ends(&self.good, &self.bad, "--bad");
        if !self.fixed || self.good.is_empty() && self.bad.is_empty() {
            return usual;
        }
        // Some name the ends of a fix by their outcomes, and some by their age, as in GOOD..BAD.
        // Only one of the two readings has any commits between its ends, unless they have diverged.
        let has_suspects = |ends: &Ends| repository.history(ends, true, &[]).is_ok();
        match ends(&self.bad, &self.good, "with --fixed, --good") {
            Ok(by_outcome) if has_suspects(&by_outcome) => Ok(by_outcome),
            by_outcome => usual.or(by_outcome),
        }
    }
}
