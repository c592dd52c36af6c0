//! `eggladder bisect` has the steps, the log and the reports of a search.

use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

use super::{Run, Served, eggladder, eggladder_in, write};

const SUBJECT: &str = "<b>Break</b> \u{1b}[31m| it";

fn git(folder: &TempDir, args: &[&str]) -> String {
    let mut git = Command::new("git");
    git.current_dir(folder).env("GIT_CONFIG_GLOBAL", "/dev/null");
    let output = git.args(["-c", "user.name=test", "-c", "user.email=test@localhost"]).args(args);
    let output = output.output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap().trim().into()
}

/// Commits that are tagged v0 to v9, and hold their number in `src/number`. The sixth has [`SUBJECT`].
fn repository() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    git(&folder, &["init", "--quiet"]);
    std::fs::create_dir(folder.path().join("src")).unwrap();
    for number in 0..10 {
        write(&folder, "src/number", number.to_string());
        git(&folder, &["add", "src"]);
        git(&folder, &["commit", "--message", if number == 6 { SUBJECT } else { "Count" }]);
        git(&folder, &["tag", &format!("v{number}")]);
    }
    folder
}

fn step(folder: &TempDir, args: &str) -> Run {
    Run::of(&mut eggladder_in(folder, &format!("bisect {args} --log log")), "")
}

fn whole(folder: &TempDir, args: &str, script: &str) -> Run {
    Run::of(eggladder_in(folder, &format!("bisect {args} -- sh -c")).arg(script), "")
}

#[test]
fn steps_take_any_revision_and_are_not_misled_by_a_branch_that_moves() {
    let folder = repository();
    step(&folder, "next v0..HEAD").ok();
    git(&folder, &["reset", "--hard", "v2"]);
    step(&folder, "record v5 bad").ok();
    step(&folder, "undo v5").tells("Took back");
    step(&folder, "record nowhere bad").fails(2, "not one of the candidates");
    while let Some(hash) = step(&folder, "next").ok().lines().next() {
        let is_good = git(&folder, &["show", &format!("{hash}:src/number")]).as_str() < "6";
        step(&folder, &format!("record {} {}", &hash[..10], if is_good { "good" } else { "bad" }))
            .ok();
    }
    let found: Value = serde_json::from_str(&step(&folder, "status --report json").ok()).unwrap();
    let culprit = git(&folder, &["rev-parse", "v6"]);
    assert_eq!(
        [&found["firstFail"], &found["suspects"][0]["value"]],
        [&culprit; 2].map(String::as_str)
    );
    assert_eq!(found["culprit"]["subject"], SUBJECT);
}

#[test]
fn a_log_with_paths_is_refused_in_another_folder() {
    let folder = repository();
    step(&folder, "next v0..v9 .").ok();
    let mut elsewhere = eggladder("bisect status --log ../log");
    Run::of(elsewhere.current_dir(folder.path().join("src")), "").fails(2, "run it from there");
}

#[test]
fn a_subject_stays_text_and_a_server_gives_the_same_result() {
    let folder = repository();
    let test = "[ $(cat src/number) -lt 6 ]";
    let here = whole(&folder, "v0..v9", test);
    assert!(here.out.contains(r"<b>Break</b> \u{1b}[31m| it"), "{here:?}");
    assert!(!here.err.contains('\u{1b}'));
    let server = Served::start(&mut eggladder("serve"));
    assert_eq!(whole(&folder, &format!("v0..v9 --server {}", server.address), test), here);

    let markdown = whole(&folder, "v0..v9 --report markdown", test).ok();
    assert!(markdown.contains(r"\<b\>Break\</b\> \\u{1b}\[31m\| it"), "{markdown}");
}

#[test]
fn flags_that_need_distances_are_refused() {
    let folder = repository();
    for flag in
        ["--from 1", "--precision 2", "--margin 5%", "--climb", "--noise gradual", "--baseline v3"]
    {
        let name = flag.split(' ').next().unwrap();
        whole(&folder, &format!("v0..v9 {flag}"), "true").fails(2, name);
    }
}
