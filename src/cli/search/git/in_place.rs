//! Probes in the user's own checkout, which loses nothing and is put back as it was.

use std::fs::{self, File, TryLockError};
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::sync::Once;

use anyhow::{Context, Result};

use super::program::{self, Git};
use super::{Repository, submodules};
use crate::cli::failure::refuse;
use crate::cli::output::tell;

/// What git keeps while an operation is unfinished. A checkout would forget or upset it.
const UNFINISHED: [&str; 6] =
    ["MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "rebase-merge", "rebase-apply", "BISECT_LOG"];
const TRAIL: &str = "eggladder-in-place";

pub(super) struct InPlace {
    top: PathBuf,
    /// The branch that the user was on, or else the commit.
    home: String,
    /// A locked file of lines: `home`, and then each commit that was checked out. After a `kill -9`
    /// it shows that HEAD is where a search left it, and not where the user put it.
    trail: File,
    trail_path: PathBuf,
    told_of_submodule: Once,
}

impl InPlace {
    pub(super) fn new(repository: &Repository) -> Result<Self> {
        let Some(top) = repository.top.clone() else {
            refuse!("--in-place needs a checkout, and this repository has none");
        };
        let own_store = own_store(repository)?;
        if let Some(name) = UNFINISHED.iter().find(|name| own_store.join(name).exists()) {
            refuse!("--in-place would upset an unfinished git operation ({name}); end or abort it");
        }
        let trail_path = own_store.join(TRAIL);
        let trail = File::options().read(true).append(true).create(true).open(&trail_path);
        let mut trail = trail.with_context(|| format!("cannot write {}", trail_path.display()))?;
        match trail.try_lock() {
            Err(TryLockError::WouldBlock) => refuse!("another bisect is using this checkout"),
            locked => locked?,
        }
        let mut earlier = String::new();
        trail.read_to_string(&mut earlier)?;
        if has_changes(&top)? {
            if earlier.is_empty() {
                fs::remove_file(&trail_path)?;
            }
            refuse!(
                "--in-place needs a checkout with no uncommitted changes; commit or stash them"
            );
        }
        let branch = repository.git().args(["symbolic-ref", "--quiet", "HEAD"]).attempt()?;
        let mut home = match branch {
            Ok(branch) => program::text(&branch).trim_start_matches("refs/heads/").into(),
            Err(_) => repository.resolve("HEAD")?,
        };
        if let Some((earlier_home, visited)) = earlier.split_once('\n')
            && visited.lines().any(|commit| commit == home)
        {
            tell(format_args!("Going back to {earlier_home}, where an earlier bisect began."));
            home = earlier_home.into();
            switch(&top, &home).context("remove any script that it copied into the checkout")?;
        }
        trail.set_len(0)?;
        writeln!(trail, "{home}")?;
        Ok(Self { top, home, trail, trail_path, told_of_submodule: Once::new() })
    }

    /// Gives the top of the checkout.
    pub(super) fn check_out(&self, commit: &str) -> Result<PathBuf> {
        writeln!(&self.trail, "{commit}")?;
        let earlier = submodules::folders(&self.top)?;
        switch(&self.top, commit)?;
        // The folder is the user's, and may hold files that exist nowhere else.
        if let Some(folder) = submodules::departed(earlier, &self.top)?.first() {
            self.told_of_submodule.call_once(|| {
                tell(format_args!(
                    "Warning: the submodule {} stays on disk at commits that lack it, which may \
                     mislead the probe. Without --in-place it does not.",
                    folder.strip_prefix(&self.top).unwrap_or(folder).display()
                ));
            });
        }
        Ok(self.top.clone())
    }
}

impl Drop for InPlace {
    fn drop(&mut self) {
        match switch(&self.top, &self.home) {
            Ok(()) => drop(fs::remove_file(&self.trail_path)),
            Err(error) => tell(format_args!("Cannot go back to {}: {error}", self.home)),
        }
    }
}

/// Warns if HEAD may not be where the user put it.
pub(super) fn warn_of_trail(repository: &Repository) -> Result<()> {
    if own_store(repository)?.join(TRAIL).exists() {
        tell(
            "Warning: a bisect with --in-place has moved HEAD. If it was killed, another with --in-place puts HEAD back.",
        );
    }
    Ok(())
}

/// The `.git` folder of this checkout alone, where several share a repository.
fn own_store(repository: &Repository) -> Result<PathBuf> {
    Ok(program::path(&repository.git().args(["rev-parse", "--absolute-git-dir"]).bytes()?))
}

fn has_changes(top: &Path) -> Result<bool> {
    let status = ["status", "--porcelain", "--untracked-files=no"];
    Ok(!Git::in_users(top).args(status).shielded().bytes()?.is_empty())
}

/// Goes to a branch or a commit. It fails sooner than overwrite a file that git does not track.
fn switch(top: &Path, target: &str) -> Result<()> {
    let git = || Git::in_users(top).shielded();
    if has_changes(top)? {
        // A probe made them, or perhaps the user did meanwhile. This commit is in no stash or branch.
        let identity = ["-c", "user.name=eggladder", "-c", "user.email=eggladder@localhost"];
        let saved = git().args(identity).args(["stash", "create"]).text()?;
        if !saved.is_empty() {
            git().args(["reset", "--quiet", "--hard"]).bytes()?;
            tell(format_args!(
                "Undid changes to tracked files; `git stash apply {saved}` has them."
            ));
        }
    }
    git().args(["checkout", "--quiet", "--no-overwrite-ignore", target, "--"]).bytes()?;
    if top.join(".gitmodules").is_file() {
        git().args(["submodule", "--quiet", "update", "--recursive"]).bytes()?;
    }
    Ok(())
}
