//! Submodules are at the commit that is recorded for them, and the user's own lose nothing.

use std::collections::BTreeSet;

use crate::cli::Run;
use crate::cli::project::Project;

/// Fails from the commit `c` on.
const LACKS_TWO: &str = "[ -e lib/one ] || exit 127; [ ! -e lib/two ]";

/// The commits `a` to `d`. The submodule `lib` is at `one`, and from `c` on at `two`, on its branch.
fn with_lib() -> Project {
    Project::new(
        "export GIT_ALLOW_PROTOCOL=file
         git init -qb main ../lib; (cd ../lib; add one; git rm -q one; echo 1 >one; add two)
         git submodule -q add file://$OUT/lib; git -C lib checkout -q one; add a b
         git -C lib checkout -q main; add c d",
    )
}

/// A bisect in the clone `../clone`, which may fetch from folders.
fn in_clone(project: &Project, args: &str, script: &str) -> Run {
    let mut command = project.probing(args, script);
    Run::of(command.current_dir(project.path("clone")).env("GIT_ALLOW_PROTOCOL", "file"), "")
}

#[test]
fn submodules_are_at_the_recorded_commit_however_deep() {
    let project = Project::new(
        "export GIT_ALLOW_PROTOCOL=file
         git init -qb main ../inner; (cd ../inner; add one two)
         git init -qb main ../outer; cd ../outer
         git submodule -q add ../inner; git -C inner checkout -q one; add old
         git -C inner checkout -q two; add new
         cd ../repo; add a; git submodule -q add ../outer; git -C outer checkout -q old; add b c
         git -C outer checkout -q new; add d e; git submodule -q update --init --recursive
         rm -rf ../inner ../outer",
    );
    let before = project.state();
    let script = "[ ! -e b ] || [ -e outer/inner/one ] || exit 127; [ ! -e outer/inner/two ]";
    for args in ["a..", "a.. --jobs 2", "b.. --in-place"] {
        assert_eq!(project.culprit(args, script), "d", "{args}");
        assert_eq!(project.state(), before, "{args}");
    }
    project.run("a.. --in-place", script).tells("stays on disk at commits that lack it");
    assert_eq!(project.state(), before);
}

#[test]
fn a_folder_that_is_a_submodule_only_at_times_holds_just_the_commits_files() {
    let project = Project::new(
        "export GIT_ALLOW_PROTOCOL=file
         git init -qb main ../lib; (cd ../lib; add shared)
         add a; mkdir lib; touch lib/copied; add b
         git rm -qr lib; git submodule -q add ../lib; add c d",
    );
    let script = "echo $(git log -1 --format=%s) $(ls lib 2>/dev/null) >>$OUT/seen
                  touch lib/.built; [ ! -e $CULPRIT ]";
    let mut seen = BTreeSet::new();
    for (range, culprit) in [("a..", "c"), ("b..", "c"), ("a..", "b")] {
        assert_eq!(project.culprit(range, &format!("CULPRIT={culprit}; {script}")), culprit);
        seen.extend(project.take_lines("seen"));
    }
    assert_eq!(Vec::from_iter(seen), ["a", "b copied", "c shared", "d shared"]);
}

#[test]
fn a_link_on_the_way_to_a_submodule_is_not_followed() {
    let project = Project::new(
        "export GIT_ALLOW_PROTOCOL=file
         git init -qb main ../outside/lib; (cd ../outside/lib; add precious)
         ln -s $OUT/outside vendor; add a b; rm vendor; git rm -q vendor
         git submodule -q add ../outside/lib vendor/lib; add c d; echo mine >vendor/lib/mine",
    );
    assert_eq!(project.culprit("a..", "[ ! -e b ]"), "b");
    project.run("a.. --in-place", "true").fails(1, "would replace your submodule vendor/lib");
    assert_eq!(project.sh("cat ../outside/lib/precious vendor/lib/mine"), "precious\nmine");
}

#[test]
fn every_way_to_update_checks_out_except_none() {
    let project = with_lib();
    for update in ["rebase", "merge"] {
        project.sh(&format!("git config submodule.lib.update {update}"));
        let before = project.state();
        for args in ["a..", "a.. --in-place"] {
            assert_eq!(project.culprit(args, LACKS_TWO), "c", "{update} {args}");
            assert_eq!(project.state(), before);
            assert_eq!(
                project.sh("cd lib; git branch --show-current; git log --format=%s"),
                "main\ntwo\none"
            );
        }
    }
    project.sh("git config submodule.lib.update none");
    assert_eq!(project.culprit("a..", "[ ! -e lib/one ] || exit 127; [ ! -e d ]"), "d");
    assert_eq!(project.culprit("a.. --in-place", "[ -e lib/two ] || exit 127; [ ! -e d ]"), "d");
}

#[test]
fn in_place_keeps_a_local_commit_in_a_submodule_that_is_ignored() {
    let project = with_lib();
    project.sh("git config submodule.lib.ignore all; cd lib; git checkout -q --detach; add mine");
    project.run("a.. --in-place", LACKS_TWO).fails(2, "commit or stash those to lib");
    assert_eq!(project.sh("git -C lib log -1 --format=%s"), "mine");
}

#[test]
fn what_the_users_copy_lacks_is_fetched_and_not_into_that_copy() {
    let project = with_lib();
    project.sh("for it in . ../lib; do git -C $it config uploadpack.allowFilter true; done");
    for clone in [
        "git clone -q --recurse-submodules --filter=blob:none --also-filter-submodules $FROM clone",
        "git clone -q --recurse-submodules --shallow-submodules $FROM clone",
        "git clone -q $FROM clone",
        // The submodule was cloned before its newer commit was made.
        "git -C lib branch -m main later; git -C lib checkout -qb main one; git -C lib tag -d two
         git -C lib config uploadpack.hideRefs refs/heads/later
         git clone -q --recurse-submodules -b a $FROM clone; git -C lib config --unset uploadpack.hideRefs",
    ] {
        project.sh(&format!("export GIT_ALLOW_PROTOCOL=file; FROM=file://$PWD; cd ..; rm -rf clone; {clone}"));
        let copy = || project.sh("cd ../clone; cat .git/config; find .git -path '*/modules/*' -type f");
        let before = copy();
        let out = in_clone(&project, "a..d", LACKS_TWO).ok();
        assert!(out.contains(" c (2020-01-31)"), "{clone}: {out}");
        assert_eq!(copy(), before, "{clone}");
    }
    let out = in_clone(&project, "a..d --in-place", LACKS_TWO).ok();
    assert!(out.contains(" c (2020-01-31)"), "{out}");
}

#[test]
fn a_repository_that_only_safe_directory_allows_has_its_submodules() {
    let project = with_lib();
    // Git takes every repository for another user's, so the worktrees must be allowed too.
    project.sh("rm -rf ../lib; for it in $PWD \"$OUT/tmp/*\"; do
                git config --file ../settings --add safe.directory \"$it\"; done");
    let mut command = project.probing("a..", LACKS_TWO);
    command.env("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1");
    let out = Run::of(command.env("GIT_CONFIG_GLOBAL", project.path("settings")), "").ok();
    assert!(out.contains(" c (2020-01-31)"), "{out}");
}

#[test]
fn one_that_the_user_lacks_and_cannot_reach_stays_empty() {
    let project = with_lib();
    project.sh("git clone -q . ../clone; rm -rf ../lib");
    let ran = in_clone(&project, "a..", "[ -d lib ] || exit 127; [ ! -e c ]");
    assert_eq!(ran.err.matches("lib cannot be cloned").count(), 1, "{ran:?}");
    assert!(ran.ok().contains(" c (2020-01-31)"));
}

#[test]
fn in_place_stops_at_a_commit_whose_submodule_the_checkout_has_lost() {
    let project = with_lib();
    project.sh("git rm -q lib; add e");
    assert_eq!(project.culprit("a..d", LACKS_TWO), "c");
    let before = project.sh("git status -sb; ls");
    project.run("a..d --in-place", LACKS_TWO).fails(1, "your checkout lacks its submodule lib");
    assert_eq!(project.sh("git status -sb; ls"), before);
}

#[test]
fn in_place_leaves_a_submodule_empty_that_the_user_has_empty() {
    let project = with_lib();
    project.sh("git worktree add -q ../clone");
    let out = in_clone(&project, "a.. --in-place", "[ ! -e lib/one ] || exit 127; [ ! -e c ]").ok();
    assert!(out.contains(" c (2020-01-31)"), "{out}");
}
