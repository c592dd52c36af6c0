//! Puts commits on disk for probes.

use std::path::PathBuf;

use anyhow::{Context, Result};
use tokio_util::sync::CancellationToken;

use super::Repository;
use super::in_place::{self, InPlace};
use super::worktrees::{self, Worktrees};

/// Where probes run. Dropping it undoes all that it did, so keep it until every probe has ended,
/// and listen for signals before making it. Making it clears the worktrees of a search that was killed.
pub(crate) struct Checkouts {
    place: Place,
    prefix: PathBuf,
}

enum Place {
    Worktrees(Worktrees),
    InPlace(InPlace),
}

/// A commit on disk, until its slot is used again.
#[derive(Clone, Debug)]
pub(crate) struct Checkout {
    /// Where a probe runs: the same folder of the project as the user is in.
    pub folder: PathBuf,
    pub(super) top: PathBuf,
    pub(super) is_users: bool,
}

impl Checkouts {
    /// A temporary worktree for each slot.
    pub(crate) fn in_worktrees(repository: &Repository) -> Result<Self> {
        worktrees::clear_abandoned(repository)?;
        in_place::warn_of_trail(repository)?;
        let place = Place::Worktrees(Worktrees::new(repository)?);
        Ok(Self { place, prefix: repository.prefix.clone() })
    }

    /// The user's own checkout, which is one slot, and must have no uncommitted changes.
    ///
    /// This puts HEAD back if a search that was killed left it astray, so call it before
    /// [`Repository::ends`].
    pub(crate) fn in_place(repository: &Repository) -> Result<Self> {
        worktrees::clear_abandoned(repository)?;
        let place = Place::InPlace(InPlace::new(repository)?);
        Ok(Self { place, prefix: repository.prefix.clone() })
    }

    /// Puts the commit with this full hash in a slot. Changes to tracked files are undone, and other
    /// files stay, so that builds are incremental. Several slots may do this at once.
    ///
    /// Do not drop the future to stop it; cancel `interrupt`, which gives the error `Interrupted`.
    pub(crate) async fn check_out(
        &self,
        slot: usize,
        commit: &str,
        interrupt: &CancellationToken,
    ) -> Result<Checkout> {
        let top = match &self.place {
            Place::Worktrees(worktrees) => worktrees.check_out(slot, commit, interrupt).await,
            Place::InPlace(in_place) => in_place.check_out(commit),
        };
        let top =
            top.with_context(|| format!("cannot check out {commit}, so it has no outcome"))?;
        // The user's folder may be newer than the commit.
        let folder: PathBuf = top.join(&self.prefix).components().collect();
        std::fs::create_dir_all(&folder)
            .with_context(|| format!("cannot make {} at {commit}", self.prefix.display()))?;
        Ok(Checkout { folder, top, is_users: matches!(self.place, Place::InPlace(_)) })
    }
}
