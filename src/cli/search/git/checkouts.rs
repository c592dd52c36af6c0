//! Puts commits on disk for probes.

use std::path::PathBuf;
use std::rc::Rc;

use anyhow::{Context, Result, bail};
use tokio_util::sync::CancellationToken;

use super::Repository;
use super::in_place::InPlace;
use super::own::Trail;
use super::worktrees::{self, Worktrees};
use crate::cli::output::tell;

/// Where probes run. Dropping it undoes all that it did, so keep it until every probe has ended,
/// and listen for signals before making it.
pub(crate) struct Checkouts {
    pub(super) repository: Repository,
    pub(super) place: Place,
}

pub(super) enum Place {
    Worktrees(Rc<Worktrees>),
    InPlace(InPlace),
}

/// A commit on disk, until its slot is used again.
#[derive(Clone)]
pub(crate) struct Checkout {
    /// Where a probe runs: the same folder of the project as the user is in.
    pub folder: PathBuf,
    pub(super) top: PathBuf,
    pub(super) kind: Kind,
}

#[derive(Clone)]
pub(super) enum Kind {
    Worktree {
        worktrees: Rc<Worktrees>,
        slot: usize,
        commit: String,
    },
    /// With the files that earlier probes have changed.
    Users {
        changed: Option<String>,
    },
    /// It has no files at all.
    Empty,
}

impl Checkouts {
    /// A temporary worktree for each slot, or else the user's own checkout, which is one slot.
    ///
    /// This clears up after a search that was killed, which may move HEAD, so call it before HEAD is read.
    pub(crate) fn new(repository: &Repository, in_place: bool) -> Result<Self> {
        worktrees::clear_ended(repository)?;
        if !in_place && repository.checkouts_store()?.join(Trail::NAME).exists() {
            tell(
                "Warning: a bisect with --in-place has moved HEAD. If it was killed, another with --in-place puts HEAD back.",
            );
        }
        let place = match in_place {
            true => Place::InPlace(InPlace::new(repository)?),
            false => Place::Worktrees(Rc::new(Worktrees::new(repository)?)),
        };
        Ok(Self { repository: repository.clone(), place })
    }

    /// Puts the commit with this full hash in a slot. What earlier probes built there stays. Several
    /// slots may do this at once.
    ///
    /// Do not drop the future to stop it; cancel `interrupt`, which gives the error `Interrupted`.
    pub(crate) async fn check_out(
        &self,
        slot: usize,
        commit: &str,
        interrupt: &CancellationToken,
    ) -> Result<Checkout> {
        let failed = || format!("cannot check out {commit}, so it has no outcome");
        match &self.place {
            Place::Worktrees(worktrees) => {
                worktrees.check_out(slot, commit, false, interrupt).await.with_context(failed)?;
                let kind =
                    Kind::Worktree { worktrees: worktrees.clone(), slot, commit: commit.into() };
                self.checkout(worktrees.folder(slot).path(), kind)
            }
            Place::InPlace(in_place) => {
                let changed = in_place.check_out(commit).with_context(failed)?;
                self.checkout(in_place.top.clone(), Kind::Users { changed })
            }
        }
    }

    pub(super) fn checkout(&self, top: PathBuf, kind: Kind) -> Result<Checkout> {
        let folder = top.join(self.repository.prefix()).components().collect();
        let checkout = Checkout { folder, top, kind };
        checkout.make_folder()?;
        Ok(checkout)
    }
}

impl Checkout {
    /// After a setup has failed, clears away what earlier probes left, such as a patch's new file.
    /// It says whether there was anything, and so whether to try the setup again.
    pub(crate) async fn renew(&self, interrupt: &CancellationToken) -> Result<bool> {
        match &self.kind {
            Kind::Worktree { worktrees, slot, commit } => {
                let had_leftovers = worktrees.check_out(*slot, commit, true, interrupt).await?;
                if had_leftovers {
                    tell(
                        "The setup failed; trying it again without the files that git does not track or ignore.",
                    );
                }
                self.make_folder().map(|()| had_leftovers)
            }
            Kind::Users { changed: Some(files) } => bail!(
                "the setup failed, perhaps from an earlier probe's changes to {files}; have the command undo them, or leave out --in-place"
            ),
            Kind::Users { changed: None } | Kind::Empty => Ok(false),
        }
    }

    /// The user's folder may be newer than the commit, or be a link there that leads anywhere.
    fn make_folder(&self) -> Result<()> {
        let nearest =
            self.folder.ancestors().take_while(|it| *it != self.top).find(|it| it.exists());
        if let Some(nearest) = nearest
            && !nearest.canonicalize()?.starts_with(self.top.canonicalize()?)
        {
            bail!(
                "at this commit {} leads out of the checkout, so nothing is run there; start from the top of the repository",
                nearest.strip_prefix(&self.top).unwrap_or(nearest).display()
            );
        }
        std::fs::create_dir_all(&self.folder)
            .with_context(|| format!("cannot make {}", self.folder.display()))
    }
}
