//! Which commits are suspects.

use std::collections::{HashMap, HashSet};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::{Repository, program};
use crate::cli::failure::refuse;

/// The ends of a search, as the user named them.
#[derive(Clone, Debug, Default)]
pub(crate) struct Revisions {
    /// `GOOD..BAD`, where a side that is left out is HEAD, or `GOOD` alone.
    pub range: Option<String>,
    pub good: Vec<String>,
    /// HEAD if neither this nor the range gives it.
    pub bad: Option<String>,
    /// A date as git takes it. The last first parent of the bad end from before then is good.
    pub since: Option<String>,
}

/// The ends as full hashes, which keep their meaning when branches move.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Ends {
    pub good: Vec<String>,
    pub bad: String,
}

/// What lies between the ends.
#[derive(Clone, Debug)]
pub(crate) struct History {
    /// At least one, and parents first. The last is the bad end, unless paths leave that out.
    pub suspects: Vec<Suspect>,
    /// What must be good for the culprit to be a suspect, in the order in which to test it.
    pub good_ends: Vec<GoodEnd>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Suspect {
    pub id: String,
    /// Indices of earlier suspects.
    pub parents: Vec<u32>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct GoodEnd {
    pub id: String,
    /// The user did not name it: it is where a good end's branch left the bad end's. If it is bad,
    /// the fault is older, and was mended on that branch.
    pub is_merge_base: bool,
}

impl Repository {
    pub(crate) fn ends(&self, revisions: &Revisions) -> Result<Ends> {
        let mut good: Vec<&str> = revisions.good.iter().map(String::as_str).collect();
        let mut bad = revisions.bad.as_deref();
        if let Some(range) = &revisions.range {
            if range.contains("...") {
                refuse!("{range} has three dots; a range to bisect is GOOD..BAD");
            }
            let (from, to) = range.split_once("..").unwrap_or((range, ""));
            good.insert(0, if from.is_empty() { "HEAD" } else { from });
            if !to.is_empty() && bad.replace(to).is_some() {
                refuse!("both {range} and --bad give the bad end");
            }
        }
        let bad = self.resolve(bad.unwrap_or("HEAD"))?;
        let mut good =
            good.into_iter().map(|name| self.resolve(name)).collect::<Result<Vec<_>>>()?;
        if let Some(date) = &revisions.since {
            good.push(self.last_before(date, &bad)?);
        }
        if good.is_empty() {
            refuse!("there is no good end; give GOOD..BAD, --good or --since");
        }
        let mut seen = HashSet::new();
        good.retain(|id| seen.insert(id.clone()));
        Ok(Ends { good, bad })
    }

    /// The commits that the bad end holds and no good end does. With `paths`, which are relative to
    /// the user's folder, only those that change them.
    pub(crate) fn history(
        &self,
        ends: &Ends,
        first_parent: bool,
        paths: &[String],
    ) -> Result<History> {
        // The ends may come from a log, which may be from another repository.
        for id in ends.good.iter().chain([&ends.bad]) {
            if self.resolve(id)? != *id {
                refuse!("{id} is not a full hash");
            }
        }
        let list = |paths: &[String]| {
            let mut git = self.git().args(["rev-list", "--topo-order", "--reverse", "--parents"]);
            if first_parent {
                git = git.arg("--first-parent");
            }
            match git
                .arg(&ends.bad)
                .arg("--not")
                .args(&ends.good)
                .arg("--")
                .args(paths)
                .attempt()?
            {
                Ok(listing) => Ok(suspects(&program::text(&listing))),
                Err(why) if !paths.is_empty() => refuse!("git cannot use those paths: {why}"),
                Err(why) => anyhow::bail!("git cannot list the commits: {why}"),
            }
        };
        let mut suspects = list(&[])?;
        if suspects.is_empty() {
            let bad = self.describe(&ends.bad)?.short_id;
            if ends.good.contains(&ends.bad) {
                refuse!("the range is empty: {bad} is both the good end and the bad end");
            }
            refuse!(
                "the range is empty: the bad end, {bad}, is an ancestor of a good end; the older end \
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
        Ok(History { suspects, good_ends: self.good_ends(ends)? })
    }

    fn last_before(&self, date: &str, bad: &str) -> Result<String> {
        // Git would take a day alone to mean the present time on that day.
        let is_day = date.len() == 10 && date.split('-').map(str::len).eq([4, 2, 2]);
        let setting = format!("eggladder.since={date}{}", if is_day { " 00:00:00" } else { "" });
        // `rev-list` reads any nonsense as the present, where this refuses it.
        let read =
            self.git().args(["-c", &setting, "config", "--type=expiry-date", "eggladder.since"]);
        let time = read.attempt()?.ok().and_then(|time| program::text(&time).parse::<i64>().ok());
        let Some(time) = time else {
            refuse!("--since {date} is not a date, such as 2026-01-31 or \"2 weeks ago\"");
        };
        let before = format!("--min-age={}", (time - 1).max(0));
        let id =
            self.git().args(["rev-list", "-1", "--first-parent", &before, bad, "--"]).text()?;
        if id.is_empty() {
            refuse!("no commit is older than --since {date}{}", self.shallow_hint()?);
        }
        if id == bad {
            refuse!("the range is empty: there is no commit since {date}");
        }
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

    fn good_ends(&self, ends: &Ends) -> Result<Vec<GoodEnd>> {
        let bases =
            self.git().args(["merge-base", "--all", &ends.bad]).args(&ends.good).attempt()?;
        let Ok(bases) = bases else {
            refuse!("the good and bad ends have no history in common{}", self.shallow_hint()?);
        };
        let bases = program::text(&bases);
        let unnamed = bases.lines().filter(|base| ends.good.iter().all(|good| good != base));
        let unnamed = unnamed.map(|id| GoodEnd { id: id.into(), is_merge_base: true });
        let named = ends.good.iter().map(|id| GoodEnd { id: id.clone(), is_merge_base: false });
        Ok(unnamed.chain(named).collect())
    }
}

/// Reads lines that each hold a commit and its parents.
fn suspects(listing: &str) -> Vec<Suspect> {
    let mut indices = HashMap::new();
    let mut suspects = Vec::new();
    for (line, index) in listing.lines().zip(0u32..) {
        let (id, parents) = line.split_once(' ').unwrap_or((line, ""));
        let mut parents: Vec<u32> =
            parents.split(' ').filter_map(|parent| indices.get(parent).copied()).collect();
        parents.sort_unstable();
        parents.dedup();
        indices.insert(id, index);
        suspects.push(Suspect { id: id.into(), parents });
    }
    suspects
}
