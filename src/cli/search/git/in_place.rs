//! Probes in the user's own checkout. As `git bisect` does, it only checks out, with hooks, and stops
//! sooner than undo anything.

use std::path::{Path, PathBuf};
use std::sync::Once;
use std::time::Duration;

use anyhow::{Context, Result, bail};

use super::Repository;
use super::own::{self, Trail};
use super::program::Git;
use super::submodules::{self, Submodule};
use crate::cli::failure::refuse;
use crate::cli::output::tell;

/// What git keeps while an operation is unfinished. A checkout would forget or upset it.
const UNFINISHED: [&str; 6] =
    ["MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "rebase-merge", "rebase-apply", "BISECT_LOG"];

pub(super) struct InPlace {
    pub top: PathBuf,
    /// Each line is a branch or a commit, and then any submodule's folder. The first for a folder is
    /// where the user had it, and the others are where it was sent.
    trail: Trail,
    told_of_changes: Once,
    told_of_submodule: Once,
}

/// The checkout or one of its submodules, as the trail has it.
struct Place {
    folder: PathBuf,
    /// The user's own comes first.
    heads: Vec<String>,
}

impl InPlace {
    pub(super) fn new(repository: &Repository) -> Result<Self> {
        let Some(top) = repository.top.clone() else {
            refuse!("--in-place needs a checkout, and this repository has none");
        };
        let store = repository.checkouts_store()?;
        if let Some(name) = UNFINISHED.iter().find(|name| store.join(name).exists()) {
            refuse!("--in-place would upset an unfinished git operation ({name}); end or abort it");
        }
        // A branch with no commit could not be gone back to.
        repository.resolve("HEAD")?;
        let trail =
            Trail::open(&store).with_context(|| format!("cannot write in {}", store.display()));
        let Some(trail) = trail? else { refuse!("another bisect is using this checkout") };
        if let Some(files) = changes(|| Git::in_users(&top))? {
            refuse!(
                "--in-place needs a checkout with no uncommitted changes; commit or stash those to {files}"
            );
        }
        let in_place =
            Self { top, trail, told_of_changes: Once::new(), told_of_submodule: Once::new() };
        if let Some(Place { heads, .. }) = in_place.places()?.first() {
            tell(format_args!("An earlier bisect began at {}, and did not go back.", heads[0]));
            in_place.go_back().context("remove any script that it copied into the checkout")?;
        }
        Ok(in_place)
    }

    /// Gives the tracked files that still have changes from before.
    pub(super) fn check_out(&self, commit: &str) -> Result<Option<String>> {
        for Place { folder, heads } in self.places()? {
            if heads.last() != Some(&self.head(&folder)?) {
                bail!("something else has moved HEAD in {}", self.top.join(folder).display());
            }
        }
        let carried = changes(|| self.git(Path::new("")))?;
        if let Some(files) = &carried {
            let warning =
                format!("Warning: --in-place undoes nothing, so changes to {files} stay.");
            self.told_of_changes.call_once(|| tell(warning));
        }
        self.visit(Path::new(""), commit)?;
        Ok(carried)
    }

    fn visit(&self, folder: &Path, commit: &str) -> Result<()> {
        let git = || Ok(self.git(folder));
        let start = self.start(folder)?;
        self.note(folder, commit)?;
        if let Some(fetch) = submodules::fetch(git, commit)? {
            fetch.bytes()?;
        }
        self.switch(folder, commit)?;
        for Submodule { name, path, commit } in submodules::of(git, commit)? {
            let Some(name) = name else { continue };
            if self.has_repository(&folder.join(&path)) {
                self.visit(&folder.join(path), &commit)?;
            } else if git()?.args(["config", &format!("submodule.{name}.url")]).answer()?.is_some()
                && !submodules::of(git, &start)?.iter().any(|it| it.path == path)
            {
                // The user once had it, and has not chosen to leave it empty.
                bail!(
                    "your checkout lacks its submodule {path}; leave out --in-place, or first run `git submodule update` at that commit"
                );
            }
        }
        Ok(())
    }

    /// Goes to a branch or a commit. It fails sooner than overwrite a file that git does not track.
    fn switch(&self, folder: &Path, target: &str) -> Result<()> {
        let git = || Ok(self.git(folder));
        let wanted = submodules::of(git, target)?;
        for Submodule { path, .. } in submodules::of(git, "HEAD")? {
            if wanted.iter().any(|new| new.path == path)
                || !self.has_repository(&folder.join(&path))
            {
                continue;
            }
            // Git would delete the submodule's folder, whatever it holds, to put a file or a link there.
            for way in Path::new(&path).ancestors().filter_map(Path::to_str) {
                let kind = git()?.args(["cat-file", "-t", &format!("{target}:{way}")]).answer()?;
                if kind.is_some_and(|kind| kind == "blob") {
                    bail!("its {way} would replace your submodule {path}; leave out --in-place");
                }
            }
            self.told_of_submodule.call_once(|| {
                tell(format_args!(
                    "Warning: the submodule {path} stays on disk at commits that lack it, which may \
                     mislead the probe. Without --in-place it does not."
                ));
            });
        }
        git()?.args(["checkout", "--quiet", "--no-overwrite-ignore", target, "--"]).show()
    }

    /// Puts each HEAD back, unless something else has moved it: it may then hold a new commit.
    fn go_back(&self) -> Result<()> {
        for Place { folder, heads } in self.places()? {
            let (head, start) = (self.head(&folder)?, &heads[0]);
            if !heads.contains(&head) {
                let path = self.top.join(&folder);
                tell(format_args!("{} stays at {head}; it was at {start}.", path.display()));
                if folder == Path::new("") {
                    break;
                }
            } else if head != *start {
                changes(|| self.git(&folder))?;
                self.switch(&folder, start)
                    .with_context(|| format!("cannot go back to {start}"))?;
            }
        }
        Ok(self.trail.clear()?)
    }

    /// Where the user had it. The first call notes that of its submodules too, before a hook can move any.
    fn start(&self, folder: &Path) -> Result<String> {
        if let Some(place) = self.places()?.iter().find(|place| place.folder == folder) {
            return Ok(place.heads[0].clone());
        }
        let start = self.head(folder)?;
        self.note(folder, &start)?;
        for Submodule { path, .. } in submodules::of(|| Ok(self.git(folder)), "HEAD")? {
            if self.has_repository(&folder.join(&path)) {
                self.start(&folder.join(path))?;
            }
        }
        Ok(start)
    }

    fn note(&self, folder: &Path, head: &str) -> Result<()> {
        Ok(self.trail.add(&format!("{head} {}", folder.display()))?)
    }

    /// The checkout comes first.
    fn places(&self) -> Result<Vec<Place>> {
        let mut places: Vec<Place> = Vec::new();
        for line in self.trail.read()?.lines() {
            let (head, folder) = line.split_once(' ').unwrap_or((line, ""));
            match places.iter_mut().find(|place| place.folder == Path::new(folder)) {
                Some(place) => place.heads.push(head.into()),
                None => places.push(Place { folder: folder.into(), heads: vec![head.into()] }),
            }
        }
        places.retain(|place| self.has_repository(&place.folder));
        Ok(places)
    }

    /// The branch, or else the commit.
    fn head(&self, folder: &Path) -> Result<String> {
        match self.git(folder).args(["symbolic-ref", "--quiet", "HEAD"]).answer()? {
            Some(branch) => Ok(branch.trim_start_matches("refs/heads/").into()),
            None => self.git(folder).args(["rev-parse", "HEAD"]).text(),
        }
    }

    fn has_repository(&self, folder: &Path) -> bool {
        folder == Path::new("")
            || own::is_folder_within(&self.top, folder)
                && self.top.join(folder).join(".git").exists()
    }

    fn git(&self, folder: &Path) -> Git {
        match folder == Path::new("") {
            true => Git::in_users(&self.top),
            false => Git::apart(&self.top.join(folder)),
        }
    }
}

impl Drop for InPlace {
    fn drop(&mut self) {
        if let Err(error) = self.go_back() {
            tell(format_args!("Warning: {error:#}. The next bisect with --in-place tries again."));
        }
    }
}

/// The tracked files that have changes, if any do.
///
/// A file that was committed with CRLF, against its attributes, seems changed as soon as it is checked
/// out, and git would refuse to leave that commit. So git is first shown that it is the same, byte for byte.
fn changes(git: impl Fn() -> Git) -> Result<Option<String>> {
    let status = ["status", "--porcelain", "--untracked-files=no", "--ignore-submodules=untracked"];
    if git().args(status).bytes()?.is_empty() {
        return Ok(None);
    }
    // Git trusts what it noted of a file only if that is from a later second than the file.
    std::thread::sleep(Duration::from_millis(1100));
    let no_attributes = git().args(["hash-object", "-t", "tree", "--stdin"]).text()?;
    git()
        .env("GIT_ATTR_SOURCE", no_attributes)
        .args(["update-index", "-q", "--refresh"])
        .answer()?;
    let listing = git().args(status).text()?;
    let files: Vec<_> = listing.lines().filter_map(|line| line.get(3..)).take(10).collect();
    Ok((!files.is_empty()).then(|| files.join(", ")))
}
