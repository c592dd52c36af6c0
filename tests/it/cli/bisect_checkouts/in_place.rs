//! `--in-place` does as `git bisect` does: it only checks out.

use super::LACKS_T;
use crate::cli::Run;
use crate::cli::project::Project;

#[test]
fn it_refuses_uncommitted_changes_and_puts_head_back() {
    let project = Project::with_branch();
    project.sh("echo more >>a");
    project.run("a..main --in-place", "true").fails(2, "no uncommitted changes");
    assert_eq!(project.sh("cat a; git checkout -q -- a"), "a\nmore");

    for start in ["side", "--detach c"] {
        project.sh(&format!("git checkout -q {start}; echo mine >untracked"));
        let before = project.state();
        let script = format!("[ -e untracked ] || exit 127; {LACKS_T}");
        assert_eq!(project.culprit("a..main --in-place", &script), "t");
        assert_eq!(project.state(), before, "{start}");
    }
}

#[test]
fn it_never_overwrites_a_file_that_git_does_not_track() {
    let project = Project::new("add a; git rm -q a; add b; echo mine >a");
    project.run("a.. --in-place", "true").fails(1, "so it has no outcome");
    assert_eq!(project.sh("cat a; git branch --show-current"), "mine\nmain");
}

#[test]
fn it_refuses_a_merge_that_is_unfinished() {
    let project = Project::new("add a b; git checkout -qb other a; add o; git checkout -q main");
    project.sh("git merge -q --no-commit -s ours other");
    project.run("a..main --in-place", "true").fails(2, "MERGE_HEAD");
}

#[test]
fn it_runs_hooks() {
    let project = Project::with_branch();
    project.sh("printf '#!/bin/sh\nls >.git/listing; echo Hooked' >.git/hooks/post-checkout
                chmod +x .git/hooks/post-checkout; git checkout -q main");
    let out = project.run("a..main --in-place", "! grep -qx t .git/listing").tells("Hooked");
    assert!(out.contains(" t (2020-01-31)"), "{out}");
}

#[test]
fn edits_that_git_is_told_to_overlook_are_kept() {
    for flag in ["--assume-unchanged", "--skip-worktree"] {
        let project = Project::with_branch();
        project.sh(&format!("git update-index {flag} a; echo mine >>a"));
        assert_eq!(project.culprit("a..main --in-place", LACKS_T), "t");
        assert_eq!(project.sh("cat a"), "a\nmine");

        project.sh(&format!("git update-index {flag} d; echo mine >>d"));
        project.run("a..main --in-place", LACKS_T).fails(1, "would be overwritten");
        assert_eq!(project.sh("cat d; git branch --show-current"), "d\nmine\nmain");
    }
}

#[test]
fn changes_that_a_probe_makes_are_never_undone() {
    let project = Project::with_branch();
    project.sh("git update-index --assume-unchanged b; echo mine >>b");
    let ran = project.run("b..main --in-place --noise none", &format!("echo probe >>a; {LACKS_T}"));
    assert!(ran.tells("changes to a stay").contains(" t (2020-01-31)"));
    assert_eq!(project.sh("uniq a; cat b; git branch --show-current"), "a\nprobe\nb\nmine\nmain");

    // The setup fails from the second commit on, which must not make those skips.
    project.sh("git checkout -q -- a");
    let mut patched = project.bisect("b..main --in-place --setup");
    patched.args(["! grep -q patch a && echo patch >>a", "--", "true"]);
    Run::of(&mut patched, "").fails(1, "an earlier probe's changes to a");
}

#[test]
fn a_tracked_log_is_kept() {
    let project = Project::new("touch log; add a b c");
    assert_eq!(project.culprit("a.. --in-place --log log --noise none", "[ ! -e c ]"), "c");
    assert_eq!(project.sh("grep -c outcome log"), "3");
}

#[test]
fn a_commit_that_is_made_meanwhile_stays_checked_out() {
    let project = Project::with_branch();
    let ran = project.run("a..main --in-place", "git commit -q --allow-empty -m Mine");
    assert!(ran.err.contains("it was at main"), "{ran:?}");
    ran.fails(1, "something else has moved HEAD");
    assert_eq!(project.sh("git log -1 --format=%s"), "Mine");
}

#[test]
fn line_endings_that_were_committed_against_the_attributes_do_not_strand_head() {
    let project = Project::new(
        r"add a; printf 'one\r\n' >notes.txt; add b
          echo '*.txt text' >.gitattributes; git add .gitattributes; git commit -qm crlf; git tag crlf
          echo two >notes.txt; add c d",
    );
    let before = project.state();
    assert_eq!(project.culprit("crlf.. --in-place --noise none", "[ ! -e c ]"), "c");
    assert_eq!(project.state(), before);
}
