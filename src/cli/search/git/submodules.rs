//! The submodules of a commit.

use std::collections::HashMap;

use anyhow::Result;

use super::program::Git;

pub(super) struct Submodule {
    /// `None` for one that is to be left alone: `.gitmodules` lacks it, or it has `update = none`.
    pub name: Option<String>,
    pub path: String,
    pub commit: String,
}

/// Those that `commit` itself records, in the repository that `git` runs at the top of.
pub(super) fn of(git: impl Fn() -> Result<Git>, commit: &str) -> Result<Vec<Submodule>> {
    let tree = git()?.args(["ls-tree", "-r", "-z", commit]).text()?;
    // An entry is a mode, a type, a hash and a path.
    let entries = tree.split('\0').filter_map(|entry| entry.strip_prefix("160000 commit "));
    let entries: Vec<_> = entries.filter_map(|entry| entry.split_once('\t')).collect();
    if entries.is_empty() {
        return Ok(Vec::new());
    }
    let list = ["config", "-z", "--list"];
    let recorded = git()?.args(list).arg(format!("--blob={commit}:.gitmodules")).answer()?;
    // The user's settings come last, and so they win.
    let settings = recorded.unwrap_or_default() + &git()?.args(list).text()?;
    let settings: HashMap<_, _> =
        settings.split('\0').filter_map(|it| it.split_once('\n')).collect();
    let name_of = |path: &str| {
        let keys = settings.iter().filter(|&(_, &value)| value == path).map(|(key, _)| key);
        let name =
            keys.filter_map(|key| key.strip_prefix("submodule.")?.strip_suffix(".path")).min()?;
        let is_off = settings.get(&*format!("submodule.{name}.update")) == Some(&"none");
        // Git ignores a name that would lead out of its folder, and so must we.
        (!is_off && !name.contains("..") && !name.starts_with('/')).then(|| name.into())
    };
    let submodule = |(commit, path): (&str, &str)| Submodule {
        name: name_of(path),
        path: path.into(),
        commit: commit.into(),
    };
    Ok(entries.into_iter().map(submodule).collect())
}

/// The command that fetches a commit and moves no ref, if the repository lacks it.
pub(super) fn fetch(git: impl Fn() -> Result<Git>, commit: &str) -> Result<Option<Git>> {
    if git()?.args(["cat-file", "-e", commit]).answer()?.is_some() {
        return Ok(None);
    }
    let fetch =
        ["fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--no-auto-gc", "origin"];
    Ok(Some(git()?.without_hooks()?.args(fetch).arg(commit)))
}
