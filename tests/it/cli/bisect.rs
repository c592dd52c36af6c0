//! `eggladder bisect`: its ends, its answers and its refusals.

use serde_json::Value;

use super::Run;
use super::project::{Project, suspects};

/// Fails from the commit `t` on.
const LACKS_T: &str = "[ ! -e t ]";
/// Notes the subject of the commit that is being tested.
const NOTE: &str = "git log -1 --format=%s >>$OUT/seen 2>/dev/null;";

#[test]
fn the_culprit_on_a_side_branch_is_named() {
    let project = Project::with_branch();
    let short_hash = project.hash("--short t");
    let out = project.run("a..main", LACKS_T).ok();
    assert!(out.starts_with(&format!("Culprit:      {short_hash} t (2020-01-31)\n")), "{out}");

    let report = project.report("a..main", LACKS_T);
    assert_eq!(report["firstFail"], project.hash("t"));
    assert_eq!(report["lastPass"], project.hash("s"));
    assert_eq!(suspects(&report), [project.hash("t")]);
}

#[test]
fn the_ends_may_be_named_in_any_way() {
    let project = Project::with_branch();
    let short_hashes = format!("{}..{}", project.hash("--short b"), project.hash("--short d"));
    for ends in ["a..", "a", "main~4..side", &short_hashes, "--good c --good s --bad merge"] {
        assert_eq!(project.culprit(ends, LACKS_T), "t", "{ends}");
    }
}

#[test]
fn a_date_picks_the_good_end() {
    let project = Project::new(
        "for n in 1 2 3 4; do export GIT_COMMITTER_DATE=2020-0$n-15T12:00Z; add c$n; done",
    );
    let script = format!("{NOTE} [ ! -e c4 ]");
    assert_eq!(project.culprit("--since 2020-03-01 --noise none", &script), "c4");
    assert_eq!(project.take_lines("seen"), ["c2", "c4", "c3"]);

    let since = |date: &str| Run::of(project.bisect("next --log ../log --since").arg(date), "");
    for (date, time, commit) in [
        ("2020-02-15", "2020-02-15 00:00:00 UTC", "c1"),
        ("2020-02-15 12:01", "2020-02-15 12:01:00 UTC", "c2"),
        ("2020-02-15T13:00+02:00", "2020-02-15 11:00:00 UTC", "c1"),
    ] {
        let hash = project.hash(&format!("--short {commit}"));
        since(date).tells(&format!("the last commit before {time}: {hash} {commit} ("));
        project.sh("rm ../log");
    }
    for date in ["2020-03", "2020-13-45", "2020-02-30", "03/01/2020", "2020", "14:00:00", "soonish"]
    {
        since(date).fails(2, "is not a date");
    }

    project.sh("for days in 20 15 13 0; do
                export GIT_COMMITTER_DATE=\"$(($(date +%s) - days * 86400)) +0000\"; add d$days; done");
    for span in ["2w", "2 weeks ago", "14 days"] {
        since(span).tells(" d15 (");
        project.sh("rm ../log");
    }
}

#[test]
fn first_parents_and_paths_narrow_the_suspects() {
    let project = Project::with_branch();
    assert_eq!(project.culprit("a..main --first-parent", LACKS_T), "merge");
    assert_eq!(project.culprit("a..main b s", "[ ! -e s ]"), "s");
    for narrowed in ["a..main s t", "--good a s t", "a..main --path s --path t"] {
        assert_eq!(
            project.culprit(&format!("{narrowed} --noise none"), &format!("{NOTE} {LACKS_T}")),
            "t"
        );
        assert_eq!(project.take_lines("seen"), ["a", "t", "s"], "{narrowed}");
    }
}

#[test]
fn fixed_finds_the_commit_that_mended_it() {
    let project = Project::with_branch();
    for ends in ["a..main", "--bad a --good main"] {
        assert_eq!(project.culprit(&format!("{ends} --fixed"), "[ -e t ]"), "t", "{ends}");
    }
    assert!(project.run("a..main --fixed", "[ -e t ]").ok().starts_with("Fixed by:"));
}

#[test]
fn a_wrong_end_is_named_and_no_commit_is_blamed() {
    let project = Project::with_branch();
    for (flags, script, words, tested) in [
        ("a..main", "false", "The older end already fails", &["a"][..]),
        ("a..main", "true", "The newer end passes too", &["a", "d"]),
        ("a..main --fixed", "true", "The older end already passes", &["a"]),
        ("a..main --fixed", "false", "The newer end fails too", &["a", "d"]),
        // The fault is older than both ends, and `c` mended it.
        ("c..side", "[ -e c ]", "The merge base of the two ends already fails", &["b"]),
        ("c..side --trust-ends", "[ -e c ]", "The merge base of the two ends", &["b"]),
    ] {
        let ran = project
            .run(&format!("{flags} --require-found --noise none"), &format!("{NOTE} {script}"));
        assert!(ran.code == Some(3) && ran.out.contains(words), "{flags}: {ran:?}");
        assert!(ran.out.lines().next().unwrap().ends_with(" none"), "{flags}: {ran:?}");
        assert_eq!(project.take_lines("seen"), tested, "{flags}");
    }
}

#[test]
fn trusted_ends_are_not_tested() {
    let project = Project::with_branch();
    assert_eq!(
        project.culprit("a..main --trust-ends --noise none", &format!("{NOTE} {LACKS_T}")),
        "t"
    );
    let seen = project.take_lines("seen");
    assert!(!seen.is_empty() && seen.iter().all(|name| name != "a" && name != "d"), "{seen:?}");
}

#[test]
fn a_commit_whose_setup_fails_is_skipped() {
    let project = Project::with_branch();
    let mut command = project.bisect("a..main --report json --setup");
    command.args(["[ -e u ] || [ ! -e t ]", "--", "sh", "-c", LACKS_T]);
    let report: Value = serde_json::from_str(&Run::of(&mut command, "").ok()).unwrap();
    assert_eq!(report["status"], "skipped-at-threshold");
    assert_eq!(report["firstFail"], Value::Null);
    let mut expected = [project.hash("t"), project.hash("u")];
    expected.sort();
    assert_eq!(suspects(&report), expected);
}

#[test]
fn a_branch_from_among_skipped_commits_can_clear_some() {
    let project = Project::with_branch();
    // `s` is no suspect once `c` has failed, but it descends from `b`.
    let known = "a..main --trust-ends --known-fail c --known-skip b";
    assert_eq!(project.culprit(known, "[ ! -e c ]"), "c");
}

#[test]
fn the_cap_on_failures_holds_with_jobs() {
    let project = Project::new("add $(seq -f c%g 0 12)");
    let script = "[ ! -e c8 ] || { echo >>$OUT/failures; false; }";
    assert_eq!(project.culprit("c0.. --trust-ends --max-failures 2 --jobs 3", script), "c8");
    assert!(project.take_lines("failures").len() <= 2);
}

#[test]
fn a_flaky_test_gives_the_culprit_with_its_chance() {
    let project = Project::with_branch();
    // The fourth outcome of every ten is wrong.
    let script = "echo >>$OUT/count; [ -e t ]; has=$?
                  [ $(($(wc -l <$OUT/count) % 10 == 4)) != $has ]";
    assert_eq!(project.culprit("a..main --log ../log", script), "t");
    let out = Run::of(&mut project.bisect("status --log ../log"), "").ok();
    assert!(out.contains("\nConfidence:   9"), "{out}");
}

#[test]
fn numbers_find_a_slowdown_or_the_crossing_of_a_limit() {
    let project = Project::with_branch();
    let script = "if [ -e t ]; then echo 1.25s; else echo 1000ms; fi";
    assert_eq!(project.culprit("a..main --metric last-line --at-most 1.1s", script), "t");
    let out = project.run("a..main --metric last-line --shift up", script).ok();
    assert!(out.contains(" t (2020-01-31)\n") && out.contains("+25.0%"), "{out}");
}

#[test]
fn each_mistake_is_named_before_any_probe() {
    let project = Project::with_branch();
    project.sh("git checkout -q --orphan lone; add o; git checkout -q main");
    let before = project.state();
    for (args, words) in [
        ("nope..main", "git knows no revision nope"),
        ("a..nope", "git knows no revision nope"),
        ("a:a..main", "the revision a:a is not a commit"),
        ("a...main", "has three dots"),
        ("main..main", "is both the good end and the bad end"),
        ("main..a", "the older end comes first"),
        ("o..main", "no history in common"),
        ("a..main nowhere", "no commit in it changes nowhere"),
        ("a..main /", "git cannot use those paths"),
        ("--bad main", "there is no good end"),
        ("a..main --bad d", "both a..main and --bad give the bad end"),
        ("--since soonish", "--since soonish is not a date"),
        ("--since 2019-01-01", "no commit is older than --since 2019-01-01"),
        ("--since 2021-01-01", "there is no commit since 2021-01-01"),
        ("a..main --guess nope", "git knows no revision nope"),
        ("a..main --in-place --jobs 2", "cannot take --jobs"),
    ] {
        project.run(args, NOTE).fails(2, words);
    }
    assert!(project.take_lines("seen").is_empty());
    assert_eq!(project.state(), before);
}

#[test]
fn a_missing_git_repository_or_history_is_named() {
    let project = Project::with_branch();
    project.sh("git clone -q --depth 3 file://$PWD ../shallow");
    let in_folder = |name: &str, args: &str| {
        Run::of(project.probing(args, "true").current_dir(project.path(name)), "")
    };
    in_folder("tmp", "a..main").fails(2, "is not in a usable git repository");
    in_folder("shallow", "a..main").fails(2, "this is a shallow clone, so try `git fetch");
    in_folder("shallow", "c..main").fails(2, "this shallow clone lacks the commits before");
    assert!(in_folder("shallow", "merge..main").ok().contains("The newer end passes too"));

    let mut without_git = project.probing("a..main", "true");
    Run::of(without_git.env("PATH", project.path("tmp")), "")
        .fails(1, "bisect needs the git program, which is not on the PATH");
}

#[test]
fn a_range_of_commits_may_be_skipped() {
    let project = Project::new("add $(seq -f c%g 0 8)");
    let report = project.report("c0.. --known-skip c2..c4", &format!("{NOTE} [ ! -e c4 ]"));
    let mut expected = ["c3", "c4", "c5"].map(|name| project.hash(name));
    expected.sort();
    assert_eq!(suspects(&report), expected);
    assert!(project.take_lines("seen").iter().all(|name| name != "c3" && name != "c4"));
    project.run("c0.. --known-skip c4..c2", "true").fails(2, "the older commit comes first");

    let step = |args: &str| Run::of(&mut project.bisect(&format!("{args} --log ../log")), "");
    step("next c0.. --trust-ends --noise none").ok();
    for outcome in ["c2..c4 skip", "c2 old", "c5 new"] {
        step(&format!("record {outcome}")).ok();
    }
    assert_eq!(
        suspects(&serde_json::from_str(&step("status --report json").ok()).unwrap()),
        expected
    );
}

#[test]
fn the_habits_of_git_get_the_right_command_line() {
    let project = Project::with_branch();
    project.sh("git tag v1.0 a; touch test.sh; chmod +x test.sh");
    for (typed, reply) in [
        ("start", "eggladder bisect next GOOD..BAD --log FILE"),
        ("start HEAD v1.0", "eggladder bisect v1.0..HEAD\n"),
        ("HEAD v1.0 --jobs 2 -- make test", "eggladder bisect v1.0..HEAD --jobs 2 -- make test\n"),
        ("v1.0 --fixed main -- true", "eggladder bisect v1.0..main --fixed -- true\n"),
        ("run ./test.sh", "eggladder bisect GOOD..BAD -- ./test.sh\n"),
        ("run sh -e test.sh", "eggladder bisect GOOD..BAD -- sh -e test.sh\n"),
        ("log", "eggladder bisect status --log FILE"),
        ("reset", "there is nothing to reset"),
        ("bad", "eggladder bisect record HEAD bad --log FILE"),
        ("skip v1.0..main", "eggladder bisect record v1.0..main skip --log FILE"),
        ("v1.0..main ./test.sh", "eggladder bisect v1.0..main -- ./test.sh\n"),
        ("v1.0.. --fixed sh test.sh", "eggladder bisect v1.0.. --fixed -- sh test.sh\n"),
        ("v1.0.. git diff --quiet", "eggladder bisect v1.0.. -- git diff --quiet\n"),
    ] {
        Run::of(&mut project.bisect(typed), "").fails(2, reply);
    }
    project.sh("git tag start a");
    assert_eq!(project.culprit("start", LACKS_T), "t");
}

#[test]
fn a_branch_from_before_the_older_end_is_not_blamed_for_what_its_parent_does() {
    // `broke` has a fault that `mended` took away. `s` and `t` come from between the two.
    let project = Project::new(
        "add a broke; git branch side; add mended good; git checkout -q side; add s t u v w
         git checkout -q main; git merge -qm merge side; add again last",
    );
    let is_faulty = "[ -e again ] || [ ! -e mended ]";
    for flags in ["", "--noise none", "--trust-ends", "--jobs 3"] {
        let script = format!("if {is_faulty}; then false; fi");
        assert_eq!(project.culprit(&format!("good.. {flags}"), &script), "again", "{flags}");
        // Here the branch is from before the bug existed.
        assert_eq!(
            project.culprit(&format!("good.. --fixed {flags}"), is_faulty),
            "again",
            "{flags}"
        );
    }

    // Steps hand out the parent that is no suspect, and the log keeps its outcome.
    let step = |args: &str| Run::of(&mut project.bisect(&format!("{args} --log ../log")), "").ok();
    step("next good.. --noise none --known-fail s");
    let mut asked = Vec::new();
    while let Some(hash) = step("next").lines().next() {
        let outcome = project.sh(&format!(
            "git checkout -q {hash}; if {is_faulty}; then echo bad; else echo good; fi"
        ));
        step(&format!("record HEAD {outcome}"));
        asked.push(hash.to_owned());
    }
    assert!(asked.contains(&project.hash("broke")), "{asked:?}");
    assert!(step("status").contains(" again (2020-01-31)"));
}
