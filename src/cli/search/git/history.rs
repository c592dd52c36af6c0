//! Which commits are suspects.

use std::collections::{HashMap, HashSet};

use anyhow::{Context, Result};
use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use jiff::{Span, Timestamp, ZonedDateTime};

use super::{Repository, program};
use crate::cli::failure::refuse;
use crate::cli::output::tell;

/// What lies between the ends.
pub(crate) struct History {
    /// At least one, and parents first. The last is the bad end, unless paths leave that out.
    pub suspects: Vec<Suspect>,
    /// What must be good for the culprit to be a suspect, in the order in which to test it.
    pub good_ends: Vec<GoodEnd>,
}

pub(crate) struct Suspect {
    pub id: String,
    /// Indices of earlier suspects.
    pub parents: Vec<i32>,
    /// The parents that are no suspects: a good end, or where a branch forked before one.
    pub outside_parents: Vec<String>,
}

pub(crate) struct GoodEnd {
    pub id: String,
    /// The user did not name it: it is where a good end's branch left the bad end's. If it is bad,
    /// the fault is older, and was mended on that branch.
    pub is_merge_base: bool,
}

impl Repository {
    /// The commits that `bad` holds and no good end does. With `paths`, which are relative to the
    /// user's folder, only those that change them.
    pub(crate) fn history(
        &self,
        good: &[String],
        bad: &str,
        first_parent: bool,
        paths: &[String],
    ) -> Result<History> {
        // The ends may come from a log, which may be from another repository.
        for id in good.iter().map(String::as_str).chain([bad]) {
            if self.resolve(id)? != id {
                refuse!("{id} is not a full hash");
            }
        }
        let list = |paths: &[String]| {
            let git = self.git().args(["rev-list", "--topo-order", "--reverse", "--parents"]);
            let git = git.args(first_parent.then_some("--first-parent")).args([bad, "--not"]);
            match git.args(good).arg("--").args(paths).attempt()? {
                Ok(listing) => Ok(suspects(&program::text(&listing), first_parent)),
                Err(why) if !paths.is_empty() => refuse!("git cannot use those paths: {why}"),
                Err(why) => anyhow::bail!("git cannot list the commits: {why}"),
            }
        };
        let mut suspects = list(&[])?;
        if suspects.is_empty() {
            let short = self.describe(bad)?.short_id;
            if good.iter().any(|good| good == bad) {
                refuse!("the range is empty: {short} is both the good end and the bad end");
            }
            refuse!(
                "the range is empty: the bad end, {short}, is an ancestor of a good end; the older end \
                 comes first, also with --fixed, which finds the commit that mended something"
            );
        }
        self.check_depth(&suspects)?;
        if !paths.is_empty() {
            suspects = list(paths)?;
            if suspects.is_empty() {
                refuse!("the range is empty: no commit in it changes {}", paths.join(" or "));
            }
        }
        let Some(bases) = self.git().args(["merge-base", "--all", bad]).args(good).answer()? else {
            refuse!("the good and bad ends have no history in common{}", self.shallow_hint()?);
        };
        let unnamed = bases.lines().filter(|base| good.iter().all(|good| good != base));
        let unnamed = unnamed.map(|id| GoodEnd { id: id.into(), is_merge_base: true });
        let named = good.iter().map(|id| GoodEnd { id: id.clone(), is_merge_base: false });
        Ok(History { suspects, good_ends: unnamed.chain(named).collect() })
    }

    /// The commits that `newer` holds and `older` does not. Both are full hashes.
    pub(crate) fn between(&self, older: &str, newer: &str) -> Result<Vec<String>> {
        let listing = self.git().args(["rev-list", "--reverse", newer, "--not", older, "--"]);
        Ok(listing.text()?.lines().map(Into::into).collect())
    }

    /// The last first parent of `bad` from before the date of `--since`.
    pub(crate) fn last_before(&self, date: &str, bad: &str) -> Result<String> {
        let Some(time) = moment(date) else {
            refuse!(
                "--since {date} is not a date, such as 2026-01-31, \"2026-01-31 14:00\" or \"2 weeks ago\""
            );
        };
        let before = format!("--min-age={}", (time.timestamp().as_second() - 1).max(0));
        let id =
            self.git().args(["rev-list", "-1", "--first-parent", &before, bad, "--"]).text()?;
        let time = time.strftime("%F %T %Z");
        if id.is_empty() {
            refuse!("no commit is older than --since {time}{}", self.shallow_hint()?);
        }
        if id == bad {
            refuse!("the range is empty: there is no commit since {time}");
        }
        tell(format_args!(
            "The older end is the last commit before {time}: {}.",
            self.describe(&id)?
        ));
        Ok(id)
    }

    /// Refuses a range that runs into the edge of a shallow clone, past which suspects are missing.
    fn check_depth(&self, suspects: &[Suspect]) -> Result<()> {
        if !self.is_shallow()? {
            return Ok(());
        }
        let edge = std::fs::read_to_string(self.store.join("shallow"));
        let edge = edge.context("cannot read where this shallow clone ends")?;
        let edge: HashSet<&str> = edge.lines().collect();
        if let Some(cut) = suspects.iter().find(|suspect| edge.contains(suspect.id.as_str())) {
            refuse!(
                "this shallow clone lacks the commits before {}; run `git fetch --unshallow`",
                self.describe(&cut.id)?.short_id
            );
        }
        Ok(())
    }
}

/// Reads a date, perhaps with a time and an offset, or a span before now. Git would guess at any text.
fn moment(text: &str) -> Option<ZonedDateTime> {
    if let Ok(time) = text.parse::<Timestamp>() {
        return Some(time.to_zoned_datetime(TimeZone::system()));
    }
    if let Ok(time) = text.parse::<DateTime>() {
        return time.to_zoned_datetime(TimeZone::system()).ok();
    }
    // "14:00:00" would be read as 14 hours.
    let span: Span = text.parse().ok().filter(|_| !text.contains(':'))?;
    ZonedDateTime::now().checked_sub(span.abs()).ok()
}

/// Reads lines that each hold a commit and its parents.
fn suspects(listing: &str, first_parent: bool) -> Vec<Suspect> {
    let mut indices = HashMap::new();
    let mut suspects = Vec::new();
    for (line, index) in listing.lines().zip(0..) {
        let mut ids = line.split(' ');
        let id = ids.next().unwrap_or(line);
        let mut suspect =
            Suspect { id: id.into(), parents: Vec::new(), outside_parents: Vec::new() };
        for parent in ids.take(if first_parent { 1 } else { usize::MAX }) {
            match indices.get(parent) {
                Some(&index) => suspect.parents.push(index),
                None => suspect.outside_parents.push(parent.into()),
            }
        }
        suspect.parents.sort_unstable();
        suspect.parents.dedup();
        indices.insert(id, index);
        suspects.push(suspect);
    }
    suspects
}
