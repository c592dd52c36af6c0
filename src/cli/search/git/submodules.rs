//! Checks out the submodules of a worktree.
//!
//! `git submodule update --init --recursive` would write to the user's configuration, and would
//! download for each slot what the user already has.

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use tokio_util::sync::CancellationToken;

use super::program::Git;

/// Brings each submodule under `top`, however deep, to the commit that is recorded for it. `store` is
/// the user's `.git` folder for the same project.
pub(super) async fn update(top: &Path, store: &Path, interrupt: &CancellationToken) -> Result<()> {
    let mut projects = vec![(top.to_owned(), store.to_owned())];
    while let Some((top, store)) = projects.pop() {
        for Submodule { name, path, commit } in submodules(&top)? {
            let users_copy = store.join("modules").join(&name);
            let folder = top.join(&path);
            // Git clones only into an empty folder, and this may hold an earlier commit's build.
            if !folder.join(".git").exists() {
                remove(&folder)?;
            }
            // A default branch only spares the user a page of advice on choosing one.
            let settings = ["-c", "submodule.active=.", "-c", "init.defaultBranch=main"];
            let mut git = Git::in_ours(&top).args(settings);
            if has_commit(&users_copy, &commit)? {
                let mut source = OsString::from(format!("submodule.{name}.url="));
                source.push(&users_copy);
                // Git bars local sources as a stranger's project may name any. This one is our choice.
                git = git.arg("-c").arg(source).args(["-c", "protocol.file.allow=always"]);
            }
            let update = ["--literal-pathspecs", "submodule", "--quiet", "update", "--force", "--"];
            let updated = git.args(update).arg(&path).run(interrupt).await;
            updated.with_context(|| format!("cannot update the submodule {path}"))?;
            projects.push((folder, users_copy));
        }
    }
    Ok(())
}

/// The folders of the submodules that are under `top` now, however deep.
pub(super) fn folders(top: &Path) -> Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    for submodule in submodules(top)? {
        let folder = top.join(submodule.path);
        if folder.join(".git").exists() {
            found.extend(folders(&folder)?);
            found.push(folder);
        }
    }
    Ok(found)
}

/// Those of the `earlier` [`folders`] that are submodules no longer. Git leaves their files behind,
/// where a probe would take them for a part of the commit.
pub(super) fn departed(mut earlier: Vec<PathBuf>, top: &Path) -> Result<Vec<PathBuf>> {
    let current = folders(top)?;
    earlier.retain(|folder| !current.contains(folder));
    Ok(earlier)
}

/// Removes a submodule's folder, if it is there.
pub(super) fn remove(folder: &Path) -> Result<()> {
    if !folder.is_dir() {
        return Ok(());
    }
    std::fs::remove_dir_all(folder).with_context(|| format!("cannot remove {}", folder.display()))
}

struct Submodule {
    name: String,
    path: String,
    commit: String,
}

fn submodules(top: &Path) -> Result<Vec<Submodule>> {
    if !top.join(".gitmodules").is_file() {
        return Ok(Vec::new());
    }
    let settings =
        Git::in_ours(top).args(["config", "-z", "--file=.gitmodules", "--list"]).text()?;
    let index = Git::in_ours(top).args(["ls-files", "--stage", "-z"]).text()?;
    // An entry is a mode, a hash, a stage and a path. This mode marks a submodule.
    let entries = index.split('\0').filter_map(|entry| entry.strip_prefix("160000 "));
    let commits: HashMap<&str, &str> = entries
        .filter_map(|entry| entry.split_once(" 0\t"))
        .map(|(commit, path)| (path, commit))
        .collect();
    let mut found = Vec::new();
    for (key, path) in settings.split('\0').filter_map(|setting| setting.split_once('\n')) {
        let name = key.strip_prefix("submodule.").and_then(|key| key.strip_suffix(".path"));
        // Git ignores a name that would lead out of its folder, and so must we.
        let Some(name) = name.filter(|name| !name.contains("..") && !name.starts_with('/')) else {
            continue;
        };
        // The file may still list one that has been removed.
        if let Some(&commit) = commits.get(path) {
            found.push(Submodule { name: name.into(), path: path.into(), commit: commit.into() });
        }
    }
    Ok(found)
}

fn has_commit(store: &Path, commit: &str) -> Result<bool> {
    if !store.is_dir() {
        return Ok(false);
    }
    // The work tree that the store names may be gone, which git would take amiss.
    let find = ["--git-dir=.", "--work-tree=.", "cat-file", "-e", commit];
    Ok(Git::in_ours(store).args(find).attempt()?.is_ok())
}
