//! Searches of real histories, beside `git bisect`. Every run is seeded.

mod common;
#[allow(dead_code)]
#[path = "../tests/it/support/searches.rs"]
mod searches;
#[allow(dead_code)]
#[path = "../tests/it/support/worlds.rs"]
mod worlds;

use std::collections::{BTreeSet, HashMap};
use std::fmt::Write as _;
use std::process::{Command, Stdio};

use common::trials::{cell, means, percent, run_parts, seeded};
use common::{bytes, ratio, row, seconds, table, time};
use eggladder::search::{Noise, NoiseKind, Outcome, Search, Shift};
use peak_alloc::PeakAlloc;
use searches::{Ended, History, measured, run, scattered, verdict, whole};

#[global_allocator]
static ALLOCATOR: PeakAlloc = PeakAlloc;

fn main() {
    run_parts(&[("exact", exact), ("skips", skips), ("noisy", noisy), ("step", cost_of_a_step)]);
}

fn history(name: &str) -> History {
    History::parse(&std::fs::read_to_string(format!("tests/data/histories/{name}.txt")).unwrap())
}

/// A repository with a history's shape, and one good commit before all of it.
struct Repository {
    folder: tempfile::TempDir,
    /// The index of each commit, by its hash.
    indices: HashMap<String, usize>,
}

impl Repository {
    fn new(history: &History) -> Self {
        let mut repository = Self { folder: tempfile::tempdir().unwrap(), indices: HashMap::new() };
        let commit = |branch: &str, mark: usize, subject: &str| {
            let header = format!(
                "commit refs/heads/{branch}\nmark :{mark}\ncommitter A <a@example.com> {mark} +0000"
            );
            format!("{header}\ndata {}\n{subject}\n", subject.len())
        };
        let mut stream = commit("good", 1, "good");
        for (index, parents) in history.0.iter().enumerate() {
            stream += &commit("bad", index + 2, &index.to_string());
            writeln!(stream, "from :{}", parents.first().map_or(1, |parent| parent + 2)).unwrap();
            parents
                .iter()
                .skip(1)
                .for_each(|parent| writeln!(stream, "merge :{}", parent + 2).unwrap());
        }
        let path = repository.folder.path().join("stream");
        std::fs::write(&path, stream).unwrap();
        repository.git(&["init", "-q", "--bare"], Stdio::null());
        repository.git(&["fast-import", "--quiet"], std::fs::File::open(path).unwrap().into());
        repository.git(&["symbolic-ref", "HEAD", "refs/heads/bad"], Stdio::null());
        repository.git(&["commit-graph", "write", "--reachable"], Stdio::null());
        for line in repository.git(&["log", "--format=%H %s", "good..bad"], Stdio::null()).lines() {
            let (hash, index) = line.split_once(' ').unwrap();
            repository.indices.insert(hash.into(), index.parse().unwrap());
        }
        assert_eq!(repository.indices.len(), history.0.len());
        repository
    }

    fn git(&self, args: &[&str], input: Stdio) -> String {
        let output = Command::new("git").current_dir(&self.folder).args(args).stdin(input).output();
        String::from_utf8(output.unwrap().stdout).unwrap()
    }

    /// The probes that `git bisect` makes, and the commits that it is left with.
    fn bisect(&self, test: impl Fn(u64) -> Outcome) -> (usize, BTreeSet<usize>) {
        let git = |args: &[&str]| self.git(args, Stdio::null());
        let mut said = git(&["bisect", "start", "--no-checkout", "bad", "good"]);
        let mut probes = 0;
        while said.contains("Bisecting:") {
            let commit = self.indices[git(&["rev-parse", "BISECT_HEAD"]).trim()];
            let word = match test(commit as u64) {
                Outcome::Pass => "good",
                Outcome::Fail => "bad",
                _ => "skip",
            };
            said = git(&["bisect", word]);
            probes += 1;
        }
        let first_words = said.lines().filter_map(|line| line.split(' ').next());
        (probes, first_words.filter_map(|word| self.indices.get(word).copied()).collect())
    }
}

fn exact() {
    table("Repeatable outcomes", "History | Runs | Probes | git bisect | Against it");
    for (name, runs) in [("regex", 300), ("git", 20)] {
        let history = history(name);
        let repository = Repository::new(&history);
        let search = Search::new(searches::believed(history.question(true))).unwrap();
        let [ours, theirs] = means(runs, |random| {
            let culprit = random.usize(..history.0.len());
            let changed = history.changed_by(culprit);
            let test = |commit: u64| verdict(changed[commit as usize]);
            let ended = run(&search, test);
            let (probes, left) = repository.bisect(test);
            assert!(is_right(&ended, culprit) && left == [culprit].into());
            [ended.probes.len() as f64, probes as f64]
        });
        row(&[
            name,
            &runs.to_string(),
            &format!("{ours:.2}"),
            &format!("{theirs:.2}"),
            &format!("{:.3}x", ours / theirs),
        ]);
    }
}

fn skips() {
    table(
        "60 commits of regex that do not build",
        "The culprit | Probes | git bisect | The same suspects",
    );
    let history = history("regex");
    let repository = Repository::new(&history);
    let search = Search::new(searches::believed(history.question(true))).unwrap();
    for (name, distance) in [("Is among them", 0..60), ("Is up to 60 commits later", 61..121)] {
        let [ours, theirs, same] = means(40, |random| {
            let first = random.usize(1..history.0.len() - 130);
            let changed = history.changed_by(first + random.usize(distance.clone()));
            let test = |commit: u64| match commit as usize {
                commit if (first..first + 60).contains(&commit) => Outcome::Skip,
                commit => verdict(changed[commit]),
            };
            let ended = run(&search, test);
            let (probes, left) = repository.bisect(test);
            let suspects =
                ended.answer.suspects.iter().map(|suspect| suspect.value.parse().unwrap());
            [ended.probes.len() as f64, probes as f64, (left == suspects.collect()).into()]
        });
        row(&[name, &format!("{ours:.1}"), &format!("{theirs:.1}"), &percent(same)]);
    }
}

fn is_right(ended: &Ended, culprit: usize) -> bool {
    whole(&ended.answer.first_fail) == Some(culprit as u64)
}

fn flaky(history: &History, rate: Option<f64>, confidence: f64) -> Search {
    let mut noise = Noise::new(NoiseKind::Auto);
    noise.false_break_rate = rate;
    noise.false_survival_rate = rate;
    noise.confidence = confidence;
    let mut question = history.question(true);
    question.noise = Some(noise);
    Search::new(question).unwrap()
}

fn noisy() {
    table("Noise", "History | Test | Probes (right)");
    let git = history("git");
    for (name, rate, confidence) in [
        ("5% wrong, rates learnt, confidence 0.99", None, 0.99),
        ("The same at confidence 0.9", None, 0.9),
        ("5% wrong, rates given, confidence 0.99", Some(0.05), 0.99),
    ] {
        let search = flaky(&git, rate, confidence);
        let [probes, right] = means(30, |random| {
            let culprit = random.usize(..git.0.len());
            let changed = git.changed_by(culprit);
            let ended =
                run(&search, |commit| verdict(changed[commit as usize] != (random.f64() < 0.05)));
            [ended.probes.len() as f64, is_right(&ended, culprit).into()]
        });
        row(&["git", name, &cell(probes, right)]);
    }

    let regex = history("regex");
    for (name, rates) in [
        ("It repeats", [0.0, 0.0]),
        ("5% wrong", [0.05, 0.05]),
        ("A bug that shows half the time", [0.0, 0.5]),
    ] {
        let search = Search::new(regex.question(false)).unwrap();
        let [probes, right] = means(100, |random| {
            let score = worlds::flaky_history(&search, &regex, rates, random);
            [score.probes, score.right]
        });
        row(&["regex", name, &cell(probes, right)]);
    }
    let mut question = regex.question(false);
    question.shift = Some(Shift::default());
    let search = Search::new(question).unwrap();
    let [probes, right] = means(100, |random| {
        let culprit = random.usize(1..regex.0.len());
        let changed = regex.changed_by(culprit);
        let level = |commit: u64| if changed[commit as usize] { 110.0 } else { 100.0 };
        let ended = run(&search, |commit| measured(scattered(level(commit), 0.03, 0.0, random)));
        [ended.probes.len() as f64, is_right(&ended, culprit).into()]
    });
    row(&["regex", "A shift of 10% in 3% scatter", &cell(probes, right)]);
}

/// A history, and then itself again until it is so many times as long.
fn repeated(history: &History, times: u32) -> History {
    let length = history.0.len() as u32;
    let mut commits = Vec::new();
    for start in (0..times).map(|time| time * length) {
        let moved = |parents: &Vec<u32>| match parents.is_empty() {
            true => start.checked_sub(1).into_iter().collect(),
            false => parents.iter().map(|parent| start + parent).collect(),
        };
        commits.extend(history.0.iter().map(moved));
    }
    History(commits)
}

fn cost_of_a_step() {
    table(
        "One step after 30 flaky probes, with the reading of the commits",
        "Commits | Time | Memory | Time against the first",
    );
    let mut first = None;
    for history in [1, 10].map(|times| repeated(&history("git"), times)) {
        let mut random = seeded(0);
        let changed = history.changed_by(history.0.len() / 3);
        let test = |commit: u64| verdict(changed[commit as usize] != (random.f64() < 0.15));
        let probes = run(&flaky(&history, None, 0.99), test).probes;
        let step = || flaky(&history, None, 0.99).answer(&probes[..30]).unwrap();
        let before = ALLOCATOR.current_usage();
        ALLOCATOR.reset_peak_usage();
        step();
        let memory = ALLOCATOR.peak_usage() - before;
        let time = time(step);
        let against = time / *first.get_or_insert(time);
        row(&[&history.0.len().to_string(), &seconds(time), &bytes(memory), &ratio(against)]);
    }
}
