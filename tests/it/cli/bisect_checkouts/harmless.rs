//! Random searches and bisects among links, submodules and the user's own files change none of them.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use fastrand::Rng;

use crate::cli::project::Project;
use crate::cli::{Run, eggladder, read};

const COMMITS: usize = 6;
/// What these are changes from commit to commit.
const PATHS: [&str; 2] = ["vendor", "extra"];

/// Makes a history in which each of [`PATHS`] is by turns nothing, a file, a link to a folder outside,
/// a folder, a submodule, or a folder that holds one. Commit N has N in the file `number`.
fn random_project(random: &mut Rng) -> Project {
    let project = Project::new(
        "git init -qb main ../outside/lib; cd ../outside/lib; add one two; echo precious >../file",
    );
    let libs = project.sh("git -C ../outside/lib rev-parse one two");
    let outside = project.path("outside").display().to_string();
    let mut stream = String::new();
    let mut kinds = [0; 2];
    for number in 0..COMMITS {
        stream += "commit refs/heads/main\ncommitter t <t@localhost> 1600000000 +0000\ndata 0\ndeleteall\n";
        let mut files = vec![(644, "number".into(), number.to_string())];
        let mut modules = String::new();
        for (path, kind) in PATHS.iter().zip(&mut kinds) {
            if number == 0 || random.u8(..5) < 2 {
                *kind = random.u8(..7);
            }
            match *kind {
                0 => {}
                1 => files.push((644, path.to_string(), "file".into())),
                2 | 3 => files.push((120_000, path.to_string(), outside.clone())),
                4 => files.push((644, format!("{path}/lib/one"), "copied".into())),
                _ => {
                    let path = if *kind == 5 { path.to_string() } else { format!("{path}/lib") };
                    let commit = libs.lines().nth(random.usize(..2)).unwrap();
                    writeln!(stream, "M 160000 {commit} {path}").unwrap();
                    let name = path.replace('/', "-");
                    writeln!(modules, "[submodule \"{name}\"]\npath = {path}\nurl = {outside}/lib")
                        .unwrap();
                }
            }
        }
        files.extend([
            (644, ".gitmodules".into(), modules),
            (644, "shared".into(), "shared".into()),
        ]);
        for (mode, path, text) in files {
            writeln!(stream, "M {mode} inline {path}\ndata {}\n{text}", text.len()).unwrap();
        }
    }
    fs::write(project.path("stream"), stream).unwrap();
    project.sh(
        "git fast-import --quiet <../stream; git reset -q --hard; echo '*.o' >.git/info/exclude
                GIT_ALLOW_PROTOCOL=file git submodule -q update --init",
    );
    project
}

/// Gives the user work that exists nowhere else.
fn add_work(project: &Project, random: &mut Rng, is_in_place: bool) {
    let mut deeds = vec![
        "echo mine >notes; echo built >main.o",
        "git update-index --assume-unchanged shared; echo mine >>shared",
        "git submodule -q foreach 'git checkout -qb mine; echo mine >notes'",
        "[ -e extra ] || echo mine >extra",
        "[ -e vendor ] || { mkdir -p vendor/lib; echo mine >vendor/lib/one; echo vendor >>.git/info/exclude; }",
        "ln -s $OUT/outside shortcut",
    ];
    if !is_in_place {
        deeds.extend([
            "echo 0 >>number; git add number; echo 1 >>number",
            "git submodule -q foreach 'echo mine >>one'",
        ]);
    }
    deeds.retain(|_| random.u8(..3) > 0);
    project.sh(&deeds.join("\n"));
}

/// Every file's mode and content, and every link's target, by path.
fn files(folder: &Path, is_exempt: &impl Fn(&str) -> bool) -> BTreeMap<PathBuf, (u32, Vec<u8>)> {
    let mut found = BTreeMap::new();
    for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
        let (path, facts) = (entry.path(), entry.metadata().unwrap());
        if is_exempt(path.to_str().unwrap()) {
            continue;
        }
        if facts.is_dir() {
            found.extend(files(&path, is_exempt));
        } else {
            let target = fs::read_link(&path).map(|it| it.into_os_string().into_encoded_bytes());
            let content = target.or_else(|_| fs::read(&path)).unwrap();
            found.insert(path, (facts.permissions().mode(), content));
        }
    }
    found
}

#[test]
fn nothing_outside_the_temporary_folder_is_lost_or_changed() {
    let [mut kills, mut found_in_place, mut stops] = [0; 3];
    for seed in 0..24 {
        let mut random = Rng::with_seed(seed);
        let project = random_project(&mut random);
        let place = ["", "--in-place", "--jobs 2", "--in-place", "search"][seed as usize % 5];
        let is_in_place = place == "--in-place";
        add_work(&project, &mut random, is_in_place);
        let culprit = random.usize(1..COMMITS);
        // In a worktree, all must be as the commit has it. The probe that finds the fuse kills the search.
        let check = match place {
            "" | "--jobs 2" => "[ -z \"$(git status -s -uall | grep -v probe.sh)\" ] || exit 127",
            _ => "",
        };
        let probe = format!(
            "{check}\n n=$EGGLADDER_VALUE; [ ${{#n}} = 1 ] || n=$(cat number)
             if rm $OUT/tmp/fuse-$n 2>/dev/null; then kill -9 $PPID; exit; fi
             echo $((n >= {culprit})) >>$OUT/history-$EGGLADDER_SLOT"
        );
        fs::write(project.path("repo/probe.sh"), probe).unwrap();
        project.sh("echo 7 >../history-0");
        let command = || {
            let history = project.path("history-{slot}");
            let rest = format!(
                "--noise none --json --metric last-line --at-most 0.5 --metric-file {} -- sh probe.sh",
                history.display()
            );
            let mut command: Command = match place {
                "search" => eggladder(&format!("search --from 0 --to {COMMITS} {rest}")),
                _ => eggladder(&format!("bisect main~{}..main {place} {rest}", COMMITS - 1)),
            };
            project.inside(&mut command).env("GIT_ALLOW_PROTOCOL", "file");
            Run::of(&mut command, "")
        };
        // A checkout in place rewrites git's index and adds to its reflog.
        let is_exempt = |path: &str| {
            let is_bookkeeping = path.ends_with("/index") || path.ends_with("/logs/HEAD");
            Path::new(path) == project.path("tmp")
                || path.contains("/history-")
                || is_in_place && is_bookkeeping
        };
        let before = files(project.folder.path(), &is_exempt);
        let check_same = |may_have_more: bool, ran: &Run| {
            let after = files(project.folder.path(), &is_exempt);
            let all = before.keys().chain(after.keys().filter(|_| !may_have_more));
            let changed: Vec<_> =
                all.filter(|path| before.get(*path) != after.get(*path)).collect();
            assert!(changed.is_empty(), "seed {seed}: {changed:?} after {ran:?}");
        };

        if random.bool() {
            project.sh(&format!("touch ../tmp/fuse-{}", culprit - random.usize(..2)));
            let ran = command();
            kills += usize::from(ran.code.is_none());
            assert!(read(&project.folder, "history-0").starts_with("7\n"), "seed {seed}");
            if !is_in_place {
                check_same(true, &ran);
            }
        }
        let ran = command();
        check_same(false, &ran);
        assert!(read(&project.folder, "history-0").starts_with("7\n"), "seed {seed}");
        if is_in_place && ran.err.contains("cannot check out") {
            stops += 1;
            continue;
        }
        found_in_place += usize::from(is_in_place);
        let expected = match place {
            "search" => culprit.to_string(),
            _ => project.hash(&format!("main~{}", COMMITS - 1 - culprit)),
        };
        let report: serde_json::Value = serde_json::from_str(&ran.ok()).unwrap();
        assert_eq!(report["firstFail"].to_string().trim_matches('"'), expected, "seed {seed}");
    }
    assert!(kills >= 6 && found_in_place >= 2 && stops >= 2, "{kills} {found_in_place} {stops}");
}

#[test]
fn only_one_file_of_bisect_can_delete_or_reset() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("src/cli/search/git");
    let words = [
        "remove_file",
        "remove_dir",
        "rename(",
        "set_len",
        "\"--force",
        "\"--hard",
        "\"clean\"",
        "\"stash\"",
    ];
    let sources = files(&folder, &|_| false).into_iter();
    let deleting = sources.filter(|(_, (_, source))| {
        words.iter().any(|word| String::from_utf8_lossy(source).contains(word))
    });
    assert_eq!(Vec::from_iter(deleting.map(|(path, _)| path)), [folder.join("own.rs")]);
}
