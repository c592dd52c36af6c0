//! A temporary worktree for each slot.
//!
//! They are at `eggladder-bisect-XXXXXX/slot-N/PROJECT` in the folder for temporary files, since build
//! tools would find the user's own settings above any folder inside the repository. A search holds a
//! lock in its folder, so a later one can tell whether it still runs.

use std::fs::{self, File, TryLockError};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use tokio_util::sync::CancellationToken;

use super::program::{self, Git};
use super::{Repository, submodules};
use crate::cli::output::tell;

const PREFIX: &str = "eggladder-bisect-";
const LOCK: &str = "lock";

pub(super) struct Worktrees {
    repository: Repository,
    home: PathBuf,
    _lock: File,
}

impl Worktrees {
    pub(super) fn new(repository: &Repository) -> Result<Self> {
        let home = tempfile::Builder::new().prefix(PREFIX).tempdir();
        let home = home.context("cannot make a folder for the worktrees")?.keep();
        let lock = File::create(home.join(LOCK))?;
        lock.lock()?;
        Ok(Self { repository: repository.clone(), home, _lock: lock })
    }

    /// Gives the top of the slot's worktree.
    pub(super) async fn check_out(
        &self,
        slot: usize,
        commit: &str,
        interrupt: &CancellationToken,
    ) -> Result<PathBuf> {
        // Some tools name what they build after its folder.
        let project = self.repository.top.as_deref().and_then(Path::file_name);
        let top = self.home.join(format!("slot-{slot}")).join(project.unwrap_or("tree".as_ref()));
        if !top.exists() {
            // This is quick, and blocks so that slots take turns: two at once can trip each other.
            let add = ["worktree", "add", "--quiet", "--detach", "--no-checkout"];
            self.repository.git().args(add).arg(&top).arg(commit).shielded().bytes()?;
        }
        let earlier = submodules::folders(&top)?;
        self.switch(&top, commit, interrupt).await?;
        let departed = submodules::departed(earlier, &top)?;
        if !departed.is_empty() {
            departed.iter().try_for_each(|folder| submodules::remove(folder))?;
            // The commit may have files of its own in the same folders.
            self.switch(&top, commit, interrupt).await?;
        }
        Ok(top)
    }

    async fn switch(&self, top: &Path, commit: &str, interrupt: &CancellationToken) -> Result<()> {
        let check_out = ["checkout", "--quiet", "--force", "--detach", commit, "--"];
        Git::in_ours(top).args(check_out).run(interrupt).await?;
        submodules::update(top, &self.repository.store, interrupt).await
    }
}

impl Drop for Worktrees {
    fn drop(&mut self) {
        let all = registered(&self.repository).unwrap_or_default().into_iter();
        // By name, since git resolves any links in the path.
        let ours = all.filter(|(home, _)| home.file_name() == self.home.file_name());
        remove(&self.repository, &self.home, ours.map(|(_, top)| top));
    }
}

/// Removes the worktrees of any search that was killed.
pub(super) fn clear_abandoned(repository: &Repository) -> Result<()> {
    for (home, top) in registered(repository)? {
        if is_abandoned(&home) {
            remove(repository, &home, [top]);
        }
    }
    Ok(())
}

/// The worktrees that any search has added to the repository, each after its search's folder.
fn registered(repository: &Repository) -> Result<Vec<(PathBuf, PathBuf)>> {
    let listing = repository.git().args(["worktree", "list", "--porcelain"]).shielded().bytes()?;
    let lines = listing.split(|&byte| byte == b'\n');
    let tops = lines.filter_map(|line| line.strip_prefix(b"worktree ")).map(program::path);
    let is_named = |folder: &Path, start| {
        folder.file_name().is_some_and(|name| name.to_string_lossy().starts_with(start))
    };
    let with_home = |top: PathBuf| {
        let slot = top.parent().filter(|slot| is_named(slot, "slot-"))?;
        let home = slot.parent().filter(|home| is_named(home, PREFIX))?;
        Some((home.to_owned(), top))
    };
    Ok(tops.filter_map(with_home).collect())
}

fn is_abandoned(home: &Path) -> bool {
    match File::open(home.join(LOCK)) {
        Ok(lock) => !matches!(lock.try_lock(), Err(TryLockError::WouldBlock)),
        Err(error) => error.kind() == ErrorKind::NotFound,
    }
}

/// `git worktree prune` would be shorter, but would also forget the user's own absent worktrees.
fn remove(repository: &Repository, home: &Path, tops: impl IntoIterator<Item = PathBuf>) {
    if let Err(error) = fs::remove_dir_all(home)
        && error.kind() != ErrorKind::NotFound
    {
        tell(format_args!("Cannot remove {}: {error}.", home.display()));
    }
    for top in tops {
        let forget = repository.git().args(["worktree", "remove", "--force", "--force"]).arg(&top);
        if let Err(error) = forget.shielded().bytes() {
            tell(format_args!("Cannot remove the worktree {}: {error}.", top.display()));
        }
    }
}
