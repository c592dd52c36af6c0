//! Eggladder deletes, resets or overwrites only what it made itself.
//!
//! This is the one file of `bisect` that does any of those. Each type here stands for something that
//! we made, and none can be aimed at another path. Other files only read, add, or run a plain
//! `git checkout`, which stops sooner than lose a change.

use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::path::{Component, Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

use anyhow::{Context, Result, ensure};
use tokio_util::sync::CancellationToken;

use super::program::Git;
use crate::cli::output::tell;

const HOME: &str = "eggladder-bisect-";
const LOCK: &str = "lock";

/// A search's temporary folder, which is removed on drop. Its lock tells other searches that it is in use.
pub(super) struct Home {
    path: PathBuf,
    _lock: File,
}

impl Home {
    pub(super) fn new() -> io::Result<Self> {
        let path = tempfile::Builder::new().prefix(HOME).tempdir()?.keep();
        let lock = File::create_new(path.join(LOCK))?;
        lock.lock()?;
        Ok(Self { path, _lock: lock })
    }

    /// A folder for a slot. `name` is the project's, since some tools name what they build after it.
    pub(super) fn slot(&self, slot: impl std::fmt::Display, name: &Path) -> Own {
        Own { home: self.path.clone(), way: Path::new(&format!("slot-{slot}")).join(name) }
    }

    /// If the worktree `top` is from a search that has ended or was killed, removes what is left of it.
    pub(super) fn clear_if_over(top: &Path, git: Git) -> Result<()> {
        let starts = |folder: &&Path, start| {
            folder.file_name().is_some_and(|name| name.to_string_lossy().starts_with(start))
        };
        let slot = top.parent().filter(|slot| starts(slot, "slot-"));
        let Some(path) = slot.and_then(Path::parent).filter(|home| starts(home, HOME)) else {
            return Ok(());
        };
        if let Ok(lock) = File::open(path.join(LOCK))
            && lock.try_lock().is_ok()
        {
            drop(Self { path: path.into(), _lock: lock });
        }
        if !path.exists() {
            // `git worktree prune` would also forget the user's own absent worktrees.
            git.args(["worktree", "remove", "--force", "--force"])
                .arg(top)
                .shielded()
                .attempt()?
                .ok();
        }
        Ok(())
    }
}

impl Drop for Home {
    fn drop(&mut self) {
        if let Err(error) = fs::remove_dir_all(&self.path) {
            tell(format_args!("Cannot remove {}: {error}.", self.path.display()));
        }
    }
}

/// A folder in a [`Home`]. A commit or a probe may put a link on the way to it, so each use checks.
pub(super) struct Own {
    home: PathBuf,
    way: PathBuf,
}

impl Own {
    pub(super) fn path(&self) -> PathBuf {
        self.home.join(&self.way)
    }

    pub(super) fn join(&self, way: &str) -> Self {
        Self { home: self.home.clone(), way: self.way.join(way) }
    }

    pub(super) fn is_there(&self) -> bool {
        is_folder_within(&self.home, &self.way)
    }

    pub(super) fn has_repository(&self) -> bool {
        self.is_there() && self.path().join(".git").exists()
    }

    pub(super) fn remove(&self) -> Result<()> {
        if !self.is_there() {
            return Ok(());
        }
        fs::remove_dir_all(self.path())
            .with_context(|| format!("cannot remove {}", self.path().display()))
    }

    pub(super) fn git(&self) -> Result<Git> {
        ensure!(self.has_repository(), "a probe has removed {}", self.path().display());
        // Whatever its settings say, git then works on this folder and no other.
        Ok(Git::apart(&self.path()).arg("--work-tree=."))
    }

    /// Makes the tracked files those of the commit.
    pub(super) async fn reset(&self, commit: &str, interrupt: &CancellationToken) -> Result<()> {
        let git = self.git()?.without_hooks()?;
        git.args(["checkout", "--quiet", "--force", "--detach", commit, "--"]).run(interrupt).await
    }

    /// Removes the files that git neither tracks nor ignores, and says whether there were any.
    pub(super) fn clean(&self) -> Result<bool> {
        Ok(!self.git()?.args(["clean", "--force", "-d"]).bytes()?.is_empty())
    }
}

/// Whether `way` leads from `top` to a folder with no link or `..`, and so stays inside.
pub(super) fn is_folder_within(top: &Path, way: &Path) -> bool {
    let mut path = top.to_owned();
    way.components().all(|step| {
        path.push(step);
        matches!(step, Component::Normal(_)) && path.symlink_metadata().is_ok_and(|it| it.is_dir())
    })
}

/// Files that were added to a checkout, and the folders made for them. They are removed on drop,
/// unless something has written to them since.
#[derive(Default)]
pub(crate) struct Copies {
    folders: Vec<PathBuf>,
    files: Vec<(PathBuf, SystemTime)>,
}

impl Copies {
    /// Adds a script at `way` from `top`, where there must be nothing yet.
    pub(super) fn add(&mut self, top: &Path, way: &Path, content: &[u8]) -> Result<()> {
        let folders: Vec<_> = way.ancestors().skip(1).collect();
        for folder in folders.into_iter().rev().filter(|folder| !is_folder_within(top, folder)) {
            fs::create_dir(top.join(folder))
                .with_context(|| format!("{} is not a plain folder there", folder.display()))?;
            self.folders.push(top.join(folder));
        }
        let mut options = File::options();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o755);
        let mut copy = options.write(true).create_new(true).open(top.join(way))?;
        copy.write_all(content)?;
        // It may be a built file, which a build must then see as out of date.
        copy.set_modified(UNIX_EPOCH)?;
        self.files.push((top.join(way), copy.metadata()?.modified()?));
        Ok(())
    }
}

impl Drop for Copies {
    fn drop(&mut self) {
        for (path, date) in &self.files {
            if path.symlink_metadata().and_then(|it| it.modified()).is_ok_and(|it| it == *date) {
                fs::remove_file(path).ok();
            }
        }
        for folder in self.folders.iter().rev() {
            // This takes only an empty one.
            fs::remove_dir(folder).ok();
        }
    }
}

/// A locked file of lines, in which a search with `--in-place` notes its moves. It outlives a `kill -9`,
/// and is removed on drop if it is empty.
pub(super) struct Trail {
    path: PathBuf,
    file: File,
}

impl Trail {
    pub(super) const NAME: &str = "eggladder-in-place";

    /// The one in a `.git` folder. `None` if another search holds it.
    pub(super) fn open(store: &Path) -> io::Result<Option<Self>> {
        let path = store.join(Self::NAME);
        let file = File::options().read(true).append(true).create(true).open(&path)?;
        match file.try_lock() {
            Err(TryLockError::WouldBlock) => Ok(None),
            locked => Ok(locked.map(|()| Some(Self { path, file }))?),
        }
    }

    pub(super) fn read(&self) -> io::Result<String> {
        io::Seek::rewind(&mut &self.file)?;
        io::read_to_string(&self.file)
    }

    pub(super) fn add(&self, line: &str) -> io::Result<()> {
        (&self.file).write_all(format!("{line}\n").as_bytes())
    }

    pub(super) fn clear(&self) -> io::Result<()> {
        self.file.set_len(0)
    }
}

impl Drop for Trail {
    fn drop(&mut self) {
        if self.read().is_ok_and(|lines| lines.is_empty()) {
            fs::remove_file(&self.path).ok();
        }
    }
}
