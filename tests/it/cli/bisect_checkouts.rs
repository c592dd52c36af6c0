//! Where `eggladder bisect` runs its probes, and what it leaves behind.

mod harmless;
mod in_place;
mod submodules;

use std::path::Path;
use std::process::Child;

use rustix::process::{Pid, Signal, kill_process};

use super::project::Project;
use super::{Run, read, signal};
use crate::support::eventually;

/// Fails from the commit `t` on.
const LACKS_T: &str = "[ ! -e t ]";

/// Starts a search whose first probe never ends, and gives that probe's process too.
async fn stuck(project: &Project, args: &str) -> (Child, Pid) {
    let script = "echo $$ >$OUT/id; exec sleep 1000 >/dev/null 2>&1";
    let search = project.probing(args, script).spawn().unwrap();
    eventually("the probe starts", async || read(&project.folder, "id").ends_with('\n')).await;
    let probe = Pid::from_raw(project.take_lines("id")[0].parse().unwrap()).unwrap();
    (search, probe)
}

fn kill_outright((search, probe): (Child, Pid)) {
    signal(&search, Signal::KILL);
    kill_process(probe, Signal::KILL).unwrap();
    Run::ending(search);
}

#[test]
fn the_users_checkout_is_never_touched() {
    let project = Project::with_branch();
    project.sh("echo staged >a; git add a; echo unstaged >b; echo new >untracked
                printf '#!/bin/sh\ntouch $OUT/repo/hooked' >.git/hooks/post-checkout
                chmod +x .git/hooks/post-checkout; git config hook.mine.event post-checkout
                git config hook.mine.command 'touch $OUT/repo/configured; true'");
    let before = project.state();
    let script = format!("grep -qx a a || exit 127; echo spoilt >a; git add a; {LACKS_T}");
    assert_eq!(project.culprit("a..main --jobs 3", &script), "t");
    assert_eq!(project.state(), before);

    // As when git runs it for an alias or a hook.
    let mut aimed = project.probing("a..main", &script);
    aimed.env("GIT_DIR", project.path("repo/.git"));
    aimed.env("GIT_INDEX_FILE", project.path("repo/.git/index"));
    assert!(Run::of(&mut aimed, "").ok().contains(" t (2020-01-31)"));
    assert_eq!(project.state(), before);
}

#[test]
fn each_slot_keeps_one_worktree_and_what_was_built_in_it() {
    let project = Project::new("add $(seq -f c%g 0 20)");
    let script = r#"[ "$(git rev-parse HEAD)" = {} ] || exit 127
                    [ -e built ] || echo $EGGLADDER_SLOT $PWD >>$OUT/fresh
                    touch built; [ ! -e c13 ]"#;
    let report = project.report("c0.. --jobs 2", script);
    assert_eq!(report["firstFail"], project.hash("c13"));
    assert!(report["probes"].as_u64().unwrap() > 2);
    let mut fresh = project.take_lines("fresh");
    fresh.sort();
    let [first, second] = &fresh[..] else { panic!("{fresh:?}") };
    let folders = [first.strip_prefix("0 ").unwrap(), second.strip_prefix("1 ").unwrap()];
    assert_ne!(folders[0], folders[1]);
    assert!(folders.iter().all(|folder| !Path::new(folder).exists()));
}

#[test]
fn probes_run_in_the_same_folder_of_the_project_as_the_user() {
    let project = Project::new("add a b; mkdir inner; cd inner; add s t u");
    let mut command = project.probing("a..", LACKS_T);
    let out = Run::of(command.current_dir(project.path("repo/inner")), "").ok();
    assert!(out.contains(" t (2020-01-31)"), "{out}");
}

#[tokio::test]
async fn a_signal_or_an_error_leaves_nothing_behind() {
    let project = Project::with_branch();
    let before = project.state();
    for args in ["a..main", "a..main --in-place"] {
        for which in [Signal::INT, Signal::TERM] {
            let (search, _) = stuck(&project, args).await;
            assert_ne!(project.state(), before);
            signal(&search, which);
            Run::ending(search).fails(130, "interrupted");
            assert_eq!(project.state(), before, "{args}");
        }
        project.run(args, "exit 127").fails(1, "exited 127");
        assert_eq!(project.state(), before, "{args}");
    }
}

#[tokio::test]
async fn the_next_run_clears_up_after_one_that_was_killed() {
    let project = Project::with_branch();
    let before = project.state();
    for (killed, next) in [("", ""), ("--in-place", "--in-place"), ("", "--in-place")] {
        kill_outright(stuck(&project, &format!("a.. {killed}")).await);
        assert_ne!(project.state(), before);
        assert_eq!(project.culprit(&format!("a.. {next}"), LACKS_T), "t");
        assert_eq!(project.state(), before, "{killed:?} and then {next:?}");
    }
}

#[tokio::test]
async fn a_search_that_still_runs_keeps_its_worktrees() {
    let project = Project::with_branch();
    let (search, _) = stuck(&project, "a..main").await;
    let meanwhile = project.state();
    assert_eq!(project.culprit("a..main", LACKS_T), "t");
    assert_eq!(project.state(), meanwhile);
    signal(&search, Signal::TERM);
    Run::ending(search).fails(130, "interrupted");
}

#[test]
fn a_failed_checkout_is_no_verdict() {
    let project = Project::with_branch();
    // This loses the content of the file `t`.
    project.sh("blob=$(git rev-parse t:t); rm -f .git/objects/$(echo $blob | sed 's,..,&/,')");
    project.run("a..main --log ../log", "true").fails(1, "so it has no outcome");
    let log = read(&project.folder, "log");
    assert_eq!(log.matches(r#""outcome""#).count(), 1, "only the good end has one: {log}");
    assert_eq!(project.sh("ls -A ../tmp; git worktree list | wc -l").trim(), "1");
}

#[test]
fn a_script_that_commits_lack_still_tests_those_commits() {
    let write =
        r#"printf '#!/bin/sh\ncd "$(dirname "$0")"; [ ! -e t ]' >test.sh; chmod +x test.sh"#;
    for (placing, probe) in [
        ("", "./test.sh"),
        ("", "timeout 1000 sh test.sh"),
        ("add e", "./test.sh"),
        ("add e; git checkout -q a", "./test.sh"),
    ] {
        let project = Project::with_branch();
        project.sh(&format!("{write}; {placing}"));
        let before = project.state();
        for place in ["", "--in-place"] {
            let ran = Run::of(&mut project.bisect(&format!("a..main {place} -- {probe}")), "");
            assert!(ran.out.contains(" t (2020-01-31)"), "{placing} {place}: {ran:?}");
            let is_told = ran.err.contains("Commits that lack test.sh are tested with a copy");
            // In place, an untracked script is there all along.
            assert_eq!(is_told, place.is_empty() || !placing.is_empty(), "{ran:?}");
            assert_eq!(project.state(), before);
        }
    }
}

#[test]
fn a_commit_that_has_the_script_runs_its_own() {
    let project = Project::new(
        "add a; mkdir ci; echo 'echo old >>$OUT/seen; false' >ci/test.sh; add b
         echo 'echo new >>$OUT/seen' >ci/test.sh",
    );
    Run::of(&mut project.bisect("a..b --noise none -- sh ci/test.sh"), "").ok();
    assert_eq!(project.take_lines("seen"), ["new", "old"]);
}

#[test]
fn a_script_that_is_nowhere_stops_the_search() {
    let project = Project::with_branch();
    Run::of(&mut project.bisect("a..main -- ./missing.sh"), "").fails(1, "cannot start");
}

#[test]
fn a_new_test_is_found_after_flags_keywords_and_quotes() {
    let project = Project::with_branch();
    project.sh("echo '[ ! -e t ]' >new.sh; git add new.sh; git commit -qm new");
    for script in ["bash -euo pipefail new.sh", "if sh 'new.sh'; then true; else false; fi"] {
        assert_eq!(project.culprit("a..main", script), "t");
    }
}

#[test]
fn with_noise_a_lone_suspect_is_tested_before_it_is_blamed() {
    let report = Project::new("add a b").report("a..main --noise auto", "true");
    assert_eq!(report["status"], "all-passed");
}

#[test]
fn a_patch_in_the_setup_applies_at_every_commit() {
    let project = Project::new(
        "add $(seq -f c%g 0 9); mkdir new; echo new >new/test; git add new
         git diff --cached >../adds; echo patched >>c0; git diff HEAD >../both; git reset -q --hard",
    );
    for (setup, check) in [
        ("git apply $OUT/adds", "[ -e new/test ]"),
        ("git apply $OUT/both || true", "grep -q patched c0"),
    ] {
        let mut command = project.bisect("c0.. --setup");
        command.args([setup, "--", "sh", "-c", &format!("{check} || exit 127; [ ! -e c6 ]")]);
        let out = Run::of(&mut command, "").ok();
        assert!(out.contains(" c6 (2020-01-31)"), "{setup}: {out}");
    }
}

#[test]
fn a_leftover_metric_file_is_not_taken_for_a_script() {
    let project = Project::with_branch();
    project.sh("echo 1 >out.txt; echo 'if [ -e t ]; then echo 9; else echo 2; fi >>$1' >../bench");
    let args =
        "a..main --metric last-line --metric-file out.txt --at-most 5 -- sh ../bench out.txt";
    let ran = Run::of(&mut project.bisect(args), "");
    assert!(ran.out.contains(" t (2020-01-31)") && !ran.err.contains("lack out.txt"), "{ran:?}");
    assert_eq!(project.sh("cat out.txt"), "1");
}

#[test]
fn a_script_is_not_copied_through_a_link() {
    let project = Project::new(
        "mkdir ../outside; ln -s $OUT/outside ci; add a; rm ci; mkdir ci; echo true >ci/test.sh; add b",
    );
    Run::of(&mut project.bisect("a..b -- sh ci/test.sh"), "").fails(1, "ci is not a plain folder");
}

#[test]
fn a_worktree_of_the_users_is_kept_whatever_its_name() {
    let project = Project::with_branch();
    project.sh("git worktree add -q ../eggladder-bisect-mine/slot-0/repo side");
    let before = project.state();
    assert_eq!(project.culprit("a..main", LACKS_T), "t");
    assert_eq!(project.state(), before);
    assert!(project.path("eggladder-bisect-mine/slot-0/repo/u").exists());
}

#[test]
fn a_command_that_ignores_the_worktree_is_named() {
    let project = Project::with_branch();
    let test = "[ ! -e $OUT/repo/t ] || { echo Failed in 0.$$s; exit 1; }";
    let numbers = "a..main --metric last-line --shift up";
    for (args, script) in [("a..main", test), (numbers, "ls $OUT/repo | wc -l")] {
        let ran = project.run(args, script);
        assert!(ran.err.contains("give --in-place"), "{ran:?}");
        ran.fails(2, "it behaves the same in a worktree with no files");
    }
    assert_eq!(project.culprit("a..main --in-place", test), "t");

    // These use the worktree or the commit's hash, or say too little to tell.
    for (args, script) in [
        ("a..main", "[ ! -e $OUT/repo/t ]"),
        ("a..main", "cat a; exit 1"),
        ("a..main", "echo {}; exit 1"),
        ("a..main", "git -C $OUT/repo show $EGGLADDER_VALUE:a; exit 1"),
        (numbers, "echo $((100 + 50 * $(ls | grep -cx a)))"),
    ] {
        project.run(args, script).tells("may also be using your own checkout");
    }
}

#[test]
fn a_script_that_is_itself_what_changes_uses_the_worktree() {
    let project = Project::new("echo 'echo fine' >test.sh; add a; echo '# b' >>test.sh; add b");
    let out = Run::of(&mut project.bisect("a..b -- sh test.sh"), "").ok();
    assert!(out.contains("passes too"), "{out}");
}
