use std::process::Command;

use tempfile::TempDir;

use super::history::{GoodEnd, Suspect};
use super::*;

/// A repository whose commits are tagged with their subjects.
struct Project(TempDir);

impl Project {
    /// `a`, `b` and the merge `m` on main, with `s` and `t` on a side branch from `a`.
    fn with_merge() -> Self {
        let project = Self(tempfile::tempdir().unwrap());
        project.sh("git init -qb main");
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
        program::clear_repository_variables(&mut command);
        command.env("GIT_CONFIG_GLOBAL", "/dev/null");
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

/// Each suspect's one-letter subject and then its parents', sorted: "mbt" is `m`, with the parents `b` and `t`.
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
