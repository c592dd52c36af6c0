//! Checks out the submodules of a worktree.
//!
//! `git submodule update --init --recursive` would write to the user's configuration, and would
//! download for each slot what the user already has.

use std::ffi::OsString;
use std::path::Path;

use anyhow::{Context, Result};
use tokio_util::sync::CancellationToken;

use super::program::{self, Git};

/// Brings each submodule under `top`, however deep, to the commit that is recorded for it. `store` is
/// the user's `.git` folder for the same project.
pub(super) async fn update(top: &Path, store: &Path, interrupt: &CancellationToken) -> Result<()> {
    let mut projects = vec![(top.to_owned(), store.to_owned())];
    while let Some((top, store)) = projects.pop() {
        for Submodule { name, path, commit } in submodules(&top)? {
            let users_copy = store.join("modules").join(&name);
            let mut git = Git::in_ours(&top).args(["-c", "submodule.active=."]);
            if has_commit(&users_copy, &commit)? {
                let mut source = OsString::from(format!("submodule.{name}.url="));
                source.push(&users_copy);
                // Git bars local sources as a stranger's project may name any. This one is our choice.
                git = git.arg("-c").arg(source).args(["-c", "protocol.file.allow=always"]);
            }
            let update = ["--literal-pathspecs", "submodule", "--quiet", "update", "--force", "--"];
            let updated = git.args(update).arg(&path).run(interrupt).await;
            updated.with_context(|| format!("cannot update the submodule {path}"))?;
            projects.push((top.join(path), users_copy));
        }
    }
    Ok(())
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
    let mut found = Vec::new();
    for (key, path) in settings.split('\0').filter_map(|setting| setting.split_once('\n')) {
        let name = key.strip_prefix("submodule.").and_then(|key| key.strip_suffix(".path"));
        // Git ignores a name that would lead out of its folder, and so must we.
        let Some(name) = name.filter(|name| !name.contains("..") && !name.starts_with('/')) else {
            continue;
        };
        // The file may still list one that has been removed.
        let recorded = Git::in_ours(top).args(["rev-parse", "--verify", &format!("HEAD:{path}")]);
        if let Ok(commit) = recorded.attempt()? {
            found.push(Submodule {
                name: name.into(),
                path: path.into(),
                commit: program::text(&commit),
            });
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
