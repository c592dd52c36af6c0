//! `eggladder bisect` beside the real `git bisect`, on random histories.

use std::collections::BTreeSet;
use std::fmt::Write;

use super::project::{Project, suspects};

/// Each commit holds its own number, and the probe looks that up in two lists.
const PROBE: &str = "read n <number; echo $n >>$OUT/seen
                     if grep -qx $n $OUT/broken; then exit 125; fi; ! grep -qx $n $OUT/bad";

/// A history with many merges. Commit 0 is the only root, and the last is the only tip.
struct History {
    project: Project,
    parents: Vec<BTreeSet<usize>>,
    hashes: Vec<String>,
}

/// What one tool made of a fault.
#[derive(Debug)]
struct Outcome {
    suspects: Vec<String>,
    probes: usize,
}

impl History {
    fn random(seed: u64, length: usize) -> Self {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut parents = vec![BTreeSet::new()];
        let mut tips = BTreeSet::from([0]);
        for commit in 1..length {
            let own = match random.u8(..4) {
                _ if commit == length - 1 => tips.clone(),
                // A new branch, a merge of two, or one more commit on a branch.
                0 => BTreeSet::from([random.usize(commit.saturating_sub(6)..commit)]),
                1 => random.choose_multiple(tips.iter().copied(), 2).into_iter().collect(),
                _ => BTreeSet::from([*random.choice(&tips).unwrap()]),
            };
            tips = &tips - &own;
            tips.insert(commit);
            parents.push(own);
        }
        let project = Project::new("");
        std::fs::write(project.path("stream"), fast_import_stream(&parents)).unwrap();
        project.sh("git fast-import --quiet <../stream; git reset -q --hard");
        let listing = project.sh("git log --reverse --date-order --format=%H");
        Self { project, parents, hashes: listing.lines().map(Into::into).collect() }
    }

    /// Makes the culprit and its descendants fail, and the `broken` commits exit 125.
    fn plant(&self, culprit: usize, broken: impl IntoIterator<Item = usize>) {
        let mut bad = BTreeSet::from([culprit]);
        for (commit, parents) in self.parents.iter().enumerate() {
            if !parents.is_disjoint(&bad) {
                bad.insert(commit);
            }
        }
        for (name, commits) in [("bad", bad), ("broken", broken.into_iter().collect())] {
            let lines: String = commits.iter().map(|commit| format!("{commit}\n")).collect();
            std::fs::write(self.project.path(name), lines).unwrap();
        }
    }

    /// Git takes its ends and each outcome on trust, so this does too.
    fn by_eggladder(&self) -> Outcome {
        let report = self
            .project
            .report(&format!("{}..main --trust-ends --noise none", self.hashes[0]), PROBE);
        Outcome { suspects: suspects(&report), probes: self.project.take_lines("seen").len() }
    }

    fn by_git(&self) -> Outcome {
        let log = self.project.sh(&format!(
            "git bisect start main {} >&2; git bisect run sh -c '{PROBE}' >&2 || true
             git bisect log; git bisect reset",
            self.hashes[0]
        ));
        let named = log.lines().filter_map(|line| line.split_once("first bad commit: ["));
        let mut suspects: Vec<String> =
            named.map(|(_, rest)| rest.split(']').next().unwrap().into()).collect();
        suspects.sort();
        Outcome { suspects, probes: self.project.take_lines("seen").len() }
    }
}

/// Each commit is a second later than the last, so that they can be listed in order.
fn fast_import_stream(parents: &[BTreeSet<usize>]) -> String {
    let mut stream = String::new();
    for (commit, parents) in parents.iter().enumerate() {
        let time = 1_600_000_000 + commit;
        writeln!(stream, "commit refs/heads/main\nmark :{}", commit + 1).unwrap();
        writeln!(stream, "committer test <test@localhost> {time} +0000\ndata 0").unwrap();
        for (index, parent) in parents.iter().enumerate() {
            let link = if index == 0 { "from" } else { "merge" };
            writeln!(stream, "{link} :{}", parent + 1).unwrap();
        }
        writeln!(stream, "M 644 inline number\ndata <<END\n{commit}\nEND\n").unwrap();
    }
    stream
}

#[test]
fn every_culprit_is_found_in_as_few_probes_as_by_git() {
    let mut our_probes = 0;
    let mut git_probes = 0;
    for seed in 1..=3 {
        let history = History::random(seed, 20);
        assert!(history.parents.iter().any(|parents| parents.len() > 1), "seed {seed}");
        for culprit in 1..history.hashes.len() {
            history.plant(culprit, []);
            let ours = history.by_eggladder();
            let gits = history.by_git();
            assert_eq!(ours.suspects, [history.hashes[culprit].clone()], "seed {seed}");
            assert_eq!(ours.suspects, gits.suspects, "seed {seed}");
            our_probes += ours.probes;
            git_probes += gits.probes;
        }
    }
    assert!(100 * our_probes <= 101 * git_probes, "{our_probes} probes, and git took {git_probes}");
}

#[test]
fn commits_that_do_not_build_leave_no_suspect_that_git_clears() {
    let mut our_probes = 0;
    let mut git_probes = 0;
    let mut undecided = 0;
    for seed in 1..=3 {
        let history = History::random(seed, 60);
        for culprit in (3..60).step_by(8) {
            history.plant(culprit, 24..38);
            let ours = history.by_eggladder();
            let gits = history.by_git();
            assert!(ours.suspects.contains(&history.hashes[culprit]), "seed {seed}, {culprit}");
            // Git may stop while a commit on another branch could still clear some suspects.
            let is_within = ours.suspects.iter().all(|suspect| gits.suspects.contains(suspect));
            assert!(is_within, "seed {seed}, culprit {culprit}: {ours:?}, and by git {gits:?}");
            undecided += usize::from(ours.suspects.len() > 1);
            our_probes += ours.probes;
            git_probes += gits.probes;
        }
    }
    assert!(undecided > 0);
    assert!(our_probes < git_probes, "{our_probes} probes, and git took {git_probes}");
}
