//! All that `bisect` needs from the `git` program.
//!
//! [`Repository::history`] gives the suspects. [`Checkouts`] puts a commit on disk for a probe, and
//! [`Scripts`] supplies a test that the commit lacks. Only [`own`] may delete or reset anything. Faults
//! in what the user gave are bad input; no error is a verdict.

mod checkouts;
mod history;
mod in_place;
mod own;
mod program;
mod scripts;
mod submodules;
mod unused;
mod worktrees;

use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

pub(crate) use self::checkouts::{Checkout, Checkouts};
pub(crate) use self::history::History;
use self::program::Git;
pub(crate) use self::scripts::Scripts;
pub(crate) use self::unused::{OTHER_CAUSE, Trial};
use crate::cli::failure::refuse;

/// The user's repository, as seen from one folder of it.
#[derive(Clone)]
pub(crate) struct Repository {
    /// Where the user is. Their paths are relative to it.
    folder: PathBuf,
    /// The top of their checkout, which a bare repository lacks.
    top: Option<PathBuf>,
    /// The way from the top to the folder.
    prefix: PathBuf,
    /// The `.git` folder that all its worktrees share.
    store: PathBuf,
}

/// A commit as people know it. The subject is anyone's text, so escape it wherever it is shown.
pub(crate) struct Summary {
    pub short_id: String,
    /// The day on which it was committed, as 2026-01-31.
    pub date: String,
    pub subject: String,
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {} ({})", self.short_id, self.subject, self.date)
    }
}

impl Repository {
    /// The repository that holds the current folder.
    pub(crate) fn open() -> Result<Self> {
        let folder = std::env::current_dir()?;
        let git = || Git::in_users(&folder);
        let store = match git().args(["rev-parse", "--git-common-dir"]).attempt()? {
            Ok(store) => folder.join(program::path(&store)),
            Err(why) => refuse!("{} is not in a usable git repository: {why}", folder.display()),
        };
        let top = git().args(["rev-parse", "--show-toplevel"]).attempt()?;
        let top = top.ok().map(|top| program::path(&top));
        let prefix = program::path(&git().args(["rev-parse", "--show-prefix"]).bytes()?);
        Ok(Self { folder, top, prefix, store })
    }

    /// The way from the top of the checkout to the user's folder.
    pub(crate) fn prefix(&self) -> &Path {
        &self.prefix
    }

    /// The full hash of the commit that a tag, branch, short hash or other revision means.
    pub(crate) fn resolve(&self, revision: &str) -> Result<String> {
        let verify = |name: &str| {
            let found = self.git().args(["rev-parse", "--verify", "--end-of-options", name]);
            anyhow::Ok(found.attempt()?.map(|id| program::text(&id)))
        };
        // In two steps, since a suffix would become part of a revision such as `:/fix the build`.
        let object = match verify(revision)? {
            Ok(object) if !object.starts_with('^') => object,
            Err(why) if why.contains("ambiguous") => match verify(&format!("{revision}^0"))? {
                Ok(commit) => commit,
                Err(_) => refuse!("the revision {revision} is ambiguous; give more of its hash"),
            },
            _ => refuse!("git knows no revision {revision}{}", self.shallow_hint()?),
        };
        match verify(&format!("{object}^{{commit}}"))? {
            Ok(commit) => Ok(commit),
            Err(_) => {
                refuse!("the revision {revision} is not a commit here{}", self.shallow_hint()?)
            }
        }
    }

    /// The two sides of `OLDER..NEWER` as full hashes, if the text is a range. A side that is left out is HEAD.
    pub(crate) fn sides(&self, text: &str) -> Result<Option<[String; 2]>> {
        if text.contains("...") {
            refuse!("{text} has three dots; a range of commits is OLDER..NEWER");
        }
        let Some((older, newer)) = text.split_once("..") else { return Ok(None) };
        let side = |name: &str| self.resolve(if name.is_empty() { "HEAD" } else { name });
        Ok(Some([side(older)?, side(newer)?]))
    }

    /// The summary of the commit with this full hash.
    pub(crate) fn describe(&self, id: &str) -> Result<Summary> {
        let format = "--format=%h %cs %s";
        let shown =
            self.git().args(["rev-list", "-1", "--encoding=UTF-8", format, id, "--"]).text()?;
        // The first line is "commit" and the hash.
        let line = shown.split_once('\n').context("git did not describe the commit")?.1;
        let mut fields = line.splitn(3, ' ');
        let mut field = || fields.next().unwrap_or_default().to_owned();
        Ok(Summary { short_id: field(), date: field(), subject: field() })
    }

    fn git(&self) -> Git {
        Git::in_users(&self.folder)
    }

    /// The `.git` folder of this checkout alone, where several share a repository.
    fn checkouts_store(&self) -> Result<PathBuf> {
        Ok(program::path(&self.git().args(["rev-parse", "--absolute-git-dir"]).bytes()?))
    }

    fn is_shallow(&self) -> Result<bool> {
        Ok(self.git().args(["rev-parse", "--is-shallow-repository"]).text()? == "true")
    }

    /// The end of a message about something that is missing.
    fn shallow_hint(&self) -> Result<&'static str> {
        if self.is_shallow()? {
            return Ok("; this is a shallow clone, so try `git fetch --unshallow --tags`");
        }
        Ok("")
    }
}
