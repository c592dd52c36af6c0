//! `eggladder bisect`: a search whose candidates are the commits between some revisions.

mod habits;

use std::path::Path;

use anyhow::Result;
use clap::Arg;

pub(in crate::cli) use self::habits::reply_to_unknown_flag;
use super::args::{LaterStep, NextArgs, RunArgs};
use super::git::{Checkouts, Repository};
use super::settings::{CANDIDATES, PROBE, Settings};
use super::steps;
use crate::cli::failure::refuse;
use crate::cli::signals::cancel_on_signal;

const AFTER_HELP: &str = "\
It assumes one culprit: that commit and all its descendants fail. Both ends are tested first, and
the answer is checked by more probes, so the test may be flaky.

The command runs in a temporary worktree, with no shell, and your own checkout is not touched.
Each {} in it is replaced by the commit's hash. Exit 0 is good, and 125 skips the commit. Exit 126
or 127, or a command that cannot start, stops the search. Any other code is bad, but one of 128 or
more only if the bad end gives it too. With no command, it asks you.

Examples:
  eggladder bisect v1.0..main -- cargo test
  eggladder bisect v1.0..main --jobs 4 --log bisect.jsonl -- ./flaky-test.sh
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
            range.apply(&Repository::open()?, &mut next.settings, Some(&next.log.log))?;
            steps::next(next).await
        }
        Some(Step::Later(step)) => steps::later(step).await,
    }
}

async fn whole(range: Range, in_place: bool, mut args: RunArgs) -> Result<()> {
    if in_place && args.settings.jobs() > 1 {
        refuse!("--in-place has one checkout, so it cannot take --jobs");
    }
    let repository = Repository::open()?;
    let words: Vec<_> = range.range.iter().chain(&range.paths).cloned().collect();
    habits::check(&repository, &words, !args.settings.command.is_empty())?;
    // From here on a signal must leave time to clean up.
    let interrupt = cancel_on_signal()?;
    let checkouts = Checkouts::new(&repository, in_place)?;
    range.apply(&repository, &mut args.settings, args.log.as_deref())?;
    super::run::search(args, Some(checkouts), interrupt).await
}

impl Range {
    /// Puts these flags in the settings, with full hashes for all revisions, since branches move.
    fn apply(
        mut self,
        repository: &Repository,
        settings: &mut Settings,
        log: Option<&Path>,
    ) -> Result<()> {
        self.fixed |= settings.lowest;
        // Where flags give the older end, the first word is a path too.
        let has_older_end =
            self.since.is_some() || !self.good.is_empty() || self.fixed && !self.bad.is_empty();
        let is_path = |word: &mut String| !word.contains("..") || Path::new(word).exists();
        if has_older_end && let Some(path) = self.range.take_if(is_path) {
            self.paths.insert(0, path);
        }
        // A log that is there has the ends.
        let names_an_end = has_older_end || self.range.is_some() || !self.bad.is_empty();
        if names_an_end || !log.is_some_and(Path::exists) {
            let (older, newer) = self.ends(repository)?;
            settings.old_ends = older;
            settings.new_end = Some(newer);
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
            *revision = match repository.sides(revision)? {
                Some(sides) => sides.join(".."),
                None => repository.resolve(revision)?,
            };
        }
        Ok(())
    }

    /// The older ends, and the newer one.
    fn ends(&self, repository: &Repository) -> Result<(Vec<String>, String)> {
        let usual = || self.ends_from(repository, &self.good, &self.bad, "--bad");
        if !self.fixed || self.good.is_empty() && self.bad.is_empty() {
            return usual();
        }
        // Some name the ends of a fix by their outcomes, and some by their age, as in GOOD..BAD.
        // Only one of the two readings has any commits between its ends, unless they have diverged.
        match self.ends_from(repository, &self.bad, &self.good, "with --fixed, --good") {
            Ok(ends) if repository.history(&ends.0, &ends.1, true, &[]).is_ok() => Ok(ends),
            by_outcome => usual().or(by_outcome),
        }
    }

    fn ends_from(
        &self,
        repository: &Repository,
        older: &[String],
        newer: &[String],
        newer_flag: &str,
    ) -> Result<(Vec<String>, String)> {
        if newer.len() > 1 {
            refuse!("{newer_flag} is the newer end, so it may be given only once");
        }
        let (mut old_ends, mut new_end) = (Vec::new(), newer.first().cloned());
        if let Some(range) = &self.range {
            match repository.sides(range)? {
                None => old_ends.push(repository.resolve(range)?),
                Some([old, _]) if range.ends_with("..") => old_ends.push(old),
                Some([old, new]) if newer.is_empty() => {
                    (old_ends, new_end) = (vec![old], Some(new))
                }
                Some(_) => refuse!("both {range} and --bad give the bad end"),
            }
        }
        let new_end = repository.resolve(new_end.as_deref().unwrap_or("HEAD"))?;
        let dated = self.since.iter().map(|date| repository.last_before(date, &new_end));
        for id in older.iter().map(|name| repository.resolve(name)).chain(dated) {
            let id = id?;
            if !old_ends.contains(&id) {
                old_ends.push(id);
            }
        }
        if old_ends.is_empty() {
            refuse!("there is no good end; give GOOD..BAD, --good or --since");
        }
        Ok((old_ends, new_end))
    }
}
