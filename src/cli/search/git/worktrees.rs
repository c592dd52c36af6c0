//! A temporary worktree for each slot, with its submodules.
//!
//! They are in the folder for temporary files, since build tools would find the user's own settings
//! above any folder inside the repository.

use std::cell::{Cell, RefCell};
use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fs, io};

use anyhow::{Context, Result};
use tokio::time::{Instant, sleep_until};
use tokio_util::sync::CancellationToken;

use super::own::{Home, Own};
use super::submodules::{self, Submodule};
use super::{Repository, program};
use crate::cli::failure::Interrupted;
use crate::cli::output::tell;

pub(super) struct Worktrees {
    repository: Repository,
    /// Only `drop` takes it.
    home: Option<Home>,
    /// The names of the submodules that the user lacks, and that could not be cloned.
    unreachable: RefCell<HashSet<String>>,
    /// From when a file is dated a later second than any that has been checked out.
    next_second: Cell<Instant>,
}

/// Where the user's own copy of a project would be: its checkout, and its `.git` folder.
struct Original {
    top: PathBuf,
    store: PathBuf,
}

impl Worktrees {
    pub(super) fn new(repository: &Repository) -> Result<Self> {
        let home = Some(Home::new().context("cannot make a folder for the worktrees")?);
        let next_second = Cell::new(Instant::now());
        Ok(Self {
            repository: repository.clone(),
            home,
            unreachable: RefCell::default(),
            next_second,
        })
    }

    pub(super) fn folder(&self, slot: impl std::fmt::Display) -> Own {
        let name = self.repository.top.as_deref().and_then(Path::file_name);
        let home = self.home.as_ref().expect("it is not dropped");
        home.slot(slot, name.map_or(Path::new("tree"), Path::new))
    }

    /// With `clean`, it also removes what earlier probes left, and says whether there was anything.
    pub(super) async fn check_out(
        &self,
        slot: usize,
        commit: &str,
        clean: bool,
        interrupt: &CancellationToken,
    ) -> Result<bool> {
        let tree = self.folder(slot);
        if !tree.path().exists() {
            // This is quick, and blocks so that slots take turns: two at once can trip each other.
            let add = ["worktree", "add", "--quiet", "--detach", "--no-checkout"];
            let git = self.repository.git().without_hooks()?.shielded();
            git.args(add).arg(tree.path()).arg(commit).bytes()?;
        }
        let Repository { top, store, .. } = &self.repository;
        let original =
            Original { top: top.as_ref().unwrap_or(store).clone(), store: store.clone() };

        let mut had_leftovers = false;
        let mut projects = vec![(tree, original, commit.to_owned())];
        while let Some((tree, original, commit)) = projects.pop() {
            let git = || tree.git();
            let wanted = submodules::of(git, &commit)?;
            // Git would leave their files behind, where a probe would take them for the commit's.
            for old in submodules::of(git, "HEAD")? {
                if !wanted.iter().any(|new| new.name == old.name && new.path == old.path) {
                    tree.join(&old.path).remove()?;
                }
            }
            // A patch that is undone must not leave the files that it added.
            let is_patched = ["diff", "--quiet", "--ignore-submodules", "HEAD", "--"];
            let is_patched = git()?.args(is_patched).answer()?.is_none();
            // Python trusts its compiled copy of a file that has the same size and the same second.
            let python = ["diff", "--quiet", "HEAD", commit.as_str(), "--", "*.py"];
            let changes_python = git()?.args(python).answer()?.is_none();
            if changes_python {
                sleep_until(self.next_second.get()).await;
            }
            tree.reset(&commit, interrupt).await?;
            self.next_second.set(Instant::now() + Duration::from_millis(1020));
            had_leftovers |= (clean || is_patched) && tree.clean()?;
            for submodule in wanted {
                let inner = self.supply(&tree, &original, &submodule, interrupt).await;
                let path = &submodule.path;
                let inner = inner.with_context(|| format!("cannot update the submodule {path}"))?;
                projects
                    .extend(inner.map(|original| (tree.join(path), original, submodule.commit)));
            }
        }
        Ok(had_leftovers)
    }

    /// Gives a submodule's folder a repository that has its commit. `None` if it is to stay empty.
    ///
    /// `git submodule update --init` would write to the user's configuration, and would download for
    /// each slot what the user already has.
    async fn supply(
        &self,
        tree: &Own,
        outer: &Original,
        Submodule { name, path, commit }: &Submodule,
        interrupt: &CancellationToken,
    ) -> Result<Option<Original>> {
        let inner = tree.join(path);
        // A sparse checkout may lack the folder.
        let is_wanted =
            |name: &&String| inner.is_there() && !self.unreachable.borrow().contains(*name);
        let Some(name) = name.as_ref().filter(is_wanted) else { return Ok(None) };
        let top = outer.top.join(path);
        let locate = self.repository.git().args(["rev-parse", "--resolve-git-dir"]);
        let in_checkout = locate.arg(top.join(".git")).attempt()?.ok().map(|it| program::path(&it));
        let by_name = outer.store.join("modules").join(name);
        let has_objects = |store: &PathBuf| store.join("objects").is_dir();
        let store = in_checkout.filter(|_| !has_objects(&by_name)).unwrap_or(by_name);

        if !inner.has_repository() {
            // It may hold an earlier commit's build.
            inner.remove()?;
            if has_objects(&store) {
                borrow(&store, &inner)?;
            } else if let Err(error) = clone(tree, path, interrupt).await {
                if error.is::<Interrupted>() || inner.has_repository() {
                    return Err(error);
                }
                fs::create_dir_all(inner.path())?;
                self.unreachable.borrow_mut().insert(name.clone());
                tell(format_args!(
                    "Warning: the submodule {path} cannot be cloned and you have no copy, so it stays empty."
                ));
                return Ok(None);
            }
        }
        if let Some(fetch) = submodules::fetch(|| inner.git(), commit)? {
            fetch.run(interrupt).await?;
        }
        Ok(Some(Original { top, store }))
    }
}

impl Drop for Worktrees {
    fn drop(&mut self) {
        drop(self.home.take());
        clear_ended(&self.repository).ok();
    }
}

/// Removes the worktrees of every search that has ended or was killed.
pub(super) fn clear_ended(repository: &Repository) -> Result<()> {
    let listing = repository.git().args(["worktree", "list", "--porcelain"]).shielded().bytes()?;
    let lines = listing.split(|&byte| byte == b'\n');
    let mut tops = lines.filter_map(|line| line.strip_prefix(b"worktree ")).map(program::path);
    tops.try_for_each(|top| Home::clear_if_over(&top, repository.git()))
}

async fn clone(tree: &Own, path: &str, interrupt: &CancellationToken) -> Result<()> {
    // A default branch only spares the user a page of advice on choosing one.
    let settings = ["-c", "submodule.active=.", "-c", "init.defaultBranch=main"];
    let update =
        ["--literal-pathspecs", "submodule", "--quiet", "update", "--checkout", "--", path];
    tree.git()?.without_hooks()?.args(settings).args(update).run(interrupt).await
}

/// Makes a repository with the refs and settings of `store`, which reads its objects and never writes
/// there. Unlike a clone, it can fetch what `store` lacks, and `store` may be partial or another user's.
fn borrow(store: &Path, tree: &Own) -> Result<()> {
    let ours = tree.path().join(".git");
    fs::create_dir_all(ours.join("objects/info"))?;
    let objects = store.join("objects").into_os_string().into_encoded_bytes();
    fs::write(ours.join("objects/info/alternates"), objects)?;
    for name in ["HEAD", "config", "packed-refs", "refs", "reftable", "shallow"] {
        copy(&store.join(name), &ours.join(name))?;
    }
    // This setting names the user's folder. Git is run outside the repository, so as not to obey it.
    let unset = ["config", "--file=config", "--unset-all", "core.worktree"];
    program::Git::apart(&ours).arg("--git-dir=none").args(unset).answer()?;
    Ok(())
}

/// Copies a file or a folder, if it is there.
fn copy(from: &Path, to: &Path) -> io::Result<()> {
    if from.is_dir() {
        fs::create_dir(to)?;
        for entry in fs::read_dir(from)? {
            let name = entry?.file_name();
            copy(&from.join(&name), &to.join(name))?;
        }
    } else if from.exists() {
        fs::copy(from, to)?;
    }
    Ok(())
}
