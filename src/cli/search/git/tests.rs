use std::fs;
use std::process::Command;

use tempfile::TempDir;
use tokio_util::sync::CancellationToken;

use super::history::{GoodEnd, Suspect};
use super::*;
use crate::cli::failure::BadInput;

/// A repository whose commits are tagged with their subjects.
struct Project(TempDir);

impl Project {
    fn new() -> Self {
        let project = Self(tempfile::tempdir().unwrap());
        project.sh("git init -qb main");
        project
    }

    /// `a`, `b` and the merge `m` on main, with `s` and `t` on a side branch from `a`.
    fn with_merge() -> Self {
        let project = Self::new();
        project.sh("add a; add b; git checkout -qb side a; add s; add t; git checkout -q main
                    git merge -qm m side; git tag m");
        project
    }

    /// Runs a script, in which `add NAME` commits a file of that name.
    #[track_caller]
    fn sh(&self, script: &str) -> String {
        let add = "add() { echo $1 >$1; git add -A; git commit -qm $1; git tag $1; }";
        let mut command = Command::new("sh");
        command.args(["-ec", &format!("{add}\n{script}")]).current_dir(&self.0);
        program::unaim(&mut command);
        command.env("GIT_CONFIG_GLOBAL", "/dev/null").env("GIT_ALLOW_PROTOCOL", "file");
        for role in ["AUTHOR", "COMMITTER"] {
            command.env(format!("GIT_{role}_NAME"), "test");
            command.env(format!("GIT_{role}_EMAIL"), "test@localhost");
        }
        let output = command.output().unwrap();
        assert!(output.status.success(), "{output:?}");
        program::text(&output.stdout)
    }

    fn open(&self) -> Repository {
        Repository::open(self.0.path()).unwrap()
    }

    fn id(&self, name: &str) -> String {
        self.open().resolve(name).unwrap()
    }
}

fn history(
    repository: &Repository,
    range: &str,
    first_parent: bool,
    paths: &[&str],
) -> Result<History> {
    let ends = repository.ends(&Revisions { range: Some(range.into()), ..Revisions::default() })?;
    let paths: Vec<String> = paths.iter().map(ToString::to_string).collect();
    repository.history(&ends, first_parent, &paths)
}

/// Each suspect's subject and then its parents', sorted.
fn shape(repository: &Repository, history: &History) -> Vec<String> {
    let subject = |suspect: &Suspect| repository.describe(&suspect.id).unwrap().subject;
    let line = |suspect: &Suspect| {
        let parents = suspect.parents.iter().map(|&at| subject(&history.suspects[at as usize]));
        let mut parents: Vec<_> = parents.collect();
        parents.sort();
        subject(suspect) + &parents.concat()
    };
    let mut lines: Vec<_> = history.suspects.iter().map(line).collect();
    lines.sort();
    lines
}

#[track_caller]
fn assert_refused<T>(result: Result<T>, words: &str) {
    let error = result.err().expect("it is refused");
    assert!(error.is::<BadInput>() && error.to_string().contains(words), "{error:#}");
}

async fn check_out(checkouts: &Checkouts, slot: usize, id: &str) -> Checkout {
    checkouts.check_out(slot, id, &CancellationToken::new()).await.unwrap()
}

#[test]
fn suspects_follow_merges_first_parents_or_paths() {
    let project = Project::with_merge();
    let repository = project.open();
    let shape = |first_parent, paths| {
        shape(&repository, &history(&repository, "a..", first_parent, paths).unwrap())
    };
    assert_eq!(shape(false, &[]), ["b", "mbt", "s", "ts"]);
    assert_eq!(shape(true, &[]), ["b", "mb"]);
    assert_eq!(shape(false, &["t"]), ["t"]);
    assert_eq!(shape(false, &["s", "b"]), ["b", "mbs", "s"]);
}

#[test]
fn a_merge_base_comes_before_a_good_end_on_another_branch() {
    let project = Project::with_merge();
    let good_ends = history(&project.open(), "t..b", false, &[]).unwrap().good_ends;
    let end = |name, is_merge_base| GoodEnd { id: project.id(name), is_merge_base };
    assert_eq!(good_ends, [end("a", true), end("t", false)]);
}

#[test]
fn any_revision_will_do() {
    let project = Project::with_merge();
    project.sh("git tag -am note annotated s");
    let id = project.sh("git rev-parse s");
    for name in ["annotated", "side~", &id[..8], ":/^s"] {
        assert_eq!(project.id(name), id, "{name}");
    }
}

#[test]
fn a_date_picks_the_last_commit_before_it() {
    let project = Project::new();
    project.sh(
        "for day in 1 2 3; do export GIT_COMMITTER_DATE=2020-01-0${day}T00:30; add d$day; done",
    );
    let since = |date: &str| {
        project.open().ends(&Revisions { since: Some(date.into()), ..Revisions::default() })
    };
    assert_eq!(since("2020-01-02").unwrap().good, [project.id("d1")]);
    assert_refused(since("2019-01-01"), "no commit is older");
    assert_refused(since("2 weeks ago"), "no commit since");
    assert_refused(since("soonish"), "is not a date");
}

#[test]
fn each_mistake_is_named() {
    let project = Project::with_merge();
    project
        .sh("git checkout -q --orphan lone; add o; git clone -qb main --depth 2 file://$PWD cut");
    for (range, words) in [
        ("nope..m", "git knows no revision nope"),
        ("--all..m", "git knows no revision --all"),
        ("a:a..m", "is not a commit"),
        ("a...m", "three dots"),
        ("m..m", "both the good end and the bad end"),
        ("m..a", "the older end comes first"),
        ("o..m", "no history in common"),
    ] {
        assert_refused(history(&project.open(), range, false, &[]), words);
    }
    assert_refused(history(&project.open(), "a..m", false, &["a"]), "no commit in it changes a");
    let shallow = Repository::open(&project.0.path().join("cut")).unwrap();
    assert_refused(history(&shallow, "a..m", false, &[]), "git fetch --unshallow");
    assert_refused(history(&shallow, "m^1..m", false, &[]), "lacks the commits before");
    assert_refused(Repository::open(tempfile::tempdir().unwrap().path()), "not in a usable git");
}

#[tokio::test]
async fn worktrees_keep_builds_and_leave_the_users_checkout_alone() {
    let project = Project::with_merge();
    project.sh("echo staged >a; git add a; echo unstaged >b");
    let state =
        "git status -sb; git diff HEAD; git for-each-ref; git worktree list; cat .git/config";
    let before = project.sh(state);

    let checkouts = Checkouts::in_worktrees(&project.open()).unwrap();
    let first = check_out(&checkouts, 0, &project.id("b")).await.folder;
    fs::write(first.join("built"), "").unwrap();
    fs::write(first.join("a"), "spoilt").unwrap();
    // Another search must not take these for a dead one's.
    drop(Checkouts::in_worktrees(&project.open()).unwrap());
    let other = check_out(&checkouts, 1, &project.id("b")).await.folder;
    assert_eq!(check_out(&checkouts, 0, &project.id("s")).await.folder, first);
    assert!(first.join("built").exists() && !first.join("b").exists() && other.join("b").exists());
    assert_eq!(fs::read_to_string(first.join("a")).unwrap(), "a\n");

    drop(checkouts);
    assert!(!first.exists());
    assert_eq!(project.sh(state), before);
}

#[tokio::test]
async fn submodules_come_from_the_users_copies() {
    let library = Project::new();
    library.sh("add one; add two");
    let project = Project::new();
    project.sh(&format!(
        "add a; git submodule -q add '{}' lib; git -C lib checkout -q one; add b
         git -C lib checkout -q two; add c",
        library.0.path().display()
    ));
    drop(library);
    let state = "git status -sb; git submodule status; cat .git/config .git/modules/lib/config";
    let before = project.sh(state);

    let checkouts = Checkouts::in_worktrees(&project.open()).unwrap();
    for (name, expected) in
        [("b", [true, false]), ("c", [true, true]), ("a", [false, false]), ("b", [true, false])]
    {
        let folder = check_out(&checkouts, 0, &project.id(name)).await.folder;
        assert_eq!(
            ["lib/one", "lib/two"].map(|file| folder.join(file).exists()),
            expected,
            "{name}"
        );
    }
    drop(checkouts);
    assert_eq!(project.sh(state), before);
}

#[tokio::test]
async fn in_place_refuses_changes_and_goes_back() {
    let project = Project::with_merge();
    project.sh("echo more >>a");
    assert_refused(Checkouts::in_place(&project.open()), "no uncommitted changes");
    project.sh("git checkout -q a -- a");

    let checkouts = Checkouts::in_place(&project.open()).unwrap();
    assert_refused(Checkouts::in_place(&project.open()), "another bisect");
    check_out(&checkouts, 0, &project.id("s")).await;
    assert_eq!(project.sh("ls; echo spoilt >s"), "a\ns");
    drop(checkouts);
    assert_eq!(project.sh("git status -sb"), "## main");
}

#[tokio::test]
async fn a_script_is_lent_only_to_commits_that_lack_it() {
    let project = Project::new();
    project.sh(
        "add a; mkdir ci; echo 'echo old' >ci/test.sh; add b; echo 'echo new' >ci/test.sh; add c",
    );
    let repository = project.open();
    let checkouts = Checkouts::in_worktrees(&repository).unwrap();
    let words = ["timeout", "60", "sh", "ci/test.sh"].map(String::from);
    let scripts = Scripts::find(&repository, &project.id("c"), &words).unwrap();
    for (name, expected) in [("a", "new\n"), ("b", "old\n")] {
        let checkout = check_out(&checkouts, 0, &project.id(name)).await;
        let mut prepared = scripts.prepare(&checkout, &words).unwrap();
        assert_eq!(prepared.command.output().unwrap().stdout, expected.as_bytes());
        drop(prepared);
        assert_eq!(checkout.folder.join("ci").exists(), name == "b");
    }
}
