//! Whole searches through the library's `Search`, on simulated tests.

use eggladder::search::{
    Answer, Candidates, Commit, Noise, NoiseKind, Outcome, Probe, Question, Reason, Search, Status,
};
use fastrand::Rng;

/// A question on the whole numbers from 1 to `top`.
pub fn up_to(top: u64) -> Question {
    Question::new(Candidates::range("1", top.to_string(), ""))
}

/// The same question, for a test that is known to repeat.
pub fn believed(mut question: Question) -> Question {
    question.noise = Some(Noise::new(NoiseKind::None));
    question
}

/// A question on 1 to `top` with a hint of the noise, and with the two sides at most `precision` apart.
pub fn noisy(kind: NoiseKind, top: u64, precision: u64) -> Question {
    let mut question = up_to(top);
    question.noise = Some(Noise::new(kind));
    question.precision = Some(precision.to_string());
    question
}

pub fn verdict(fails: bool) -> Outcome {
    if fails { Outcome::Fail } else { Outcome::Pass }
}

pub fn measured(number: f64) -> Outcome {
    Outcome::Measured(vec![number])
}

/// A value that is a whole number.
pub fn whole(value: &Option<String>) -> Option<u64> {
    value.as_ref().map(|value| value.parse().unwrap())
}

/// A search that has ended.
pub struct Ended {
    pub answer: Answer,
    pub probes: Vec<Probe>,
}

impl Ended {
    /// Whether the two sides hold the true last pass between them.
    pub fn holds(&self, truth: u64) -> bool {
        whole(&self.answer.last_pass).unwrap_or(0) <= truth
            && whole(&self.answer.first_fail).is_none_or(|fail| truth < fail)
    }

    /// Whether it claims an answer.
    pub fn has_concluded(&self) -> bool {
        matches!(self.answer.status, Status::Found | Status::AllPassed | Status::AllFailed)
    }

    pub fn notes(&self, reason: Reason) -> bool {
        self.answer.notes.iter().any(|note| note.reason == reason)
    }

    pub fn count(&self, outcome: &Outcome) -> usize {
        self.probes.iter().filter(|probe| probe.outcome == *outcome).count()
    }
}

/// Runs a search to its end in whole rounds. Its values must be whole numbers.
pub fn run(search: &Search, mut test: impl FnMut(u64) -> Outcome) -> Ended {
    let mut probes = Vec::new();
    loop {
        let answer = search.answer(&probes).unwrap();
        assert_eq!(answer.next.is_empty(), answer.status != Status::Searching, "{answer:?}");
        if answer.next.is_empty() {
            return Ended { answer, probes };
        }
        probes.extend(
            answer.next.iter().map(|value| Probe::new(value, test(value.parse().unwrap()))),
        );
    }
}

pub fn ask(question: &Question, test: impl FnMut(u64) -> Outcome) -> Ended {
    run(&Search::new(question.clone()).unwrap(), test)
}

/// A number from the standard normal distribution, by the Box-Muller transform.
pub fn normal(random: &mut Rng) -> f64 {
    (-2.0 * (1.0 - random.f64()).ln()).sqrt() * (std::f64::consts::TAU * random.f64()).cos()
}

/// `number` with lognormal scatter. This share of the time it is wild: up to five times as large or as small.
pub fn scattered(number: f64, scatter: f64, wild_share: f64, random: &mut Rng) -> f64 {
    if random.f64() < wild_share {
        return number * 5f64.powf(2.0 * random.f64() - 1.0);
    }
    number * (scatter * normal(random)).exp()
}

/// A history whose commits are named by their indices.
pub struct History(pub Vec<Vec<u32>>);

impl History {
    /// Reads a file of `tests/data/histories`.
    pub fn parse(text: &str) -> Self {
        let parents = |line: &str| line.split_whitespace().map(|it| it.parse().unwrap()).collect();
        Self(text.lines().map(parents).collect())
    }

    /// Branches that fork from recent commits and merge back, ending in one commit.
    pub fn random(commits: u32, random: &mut Rng) -> Self {
        let mut parents = vec![Vec::new()];
        let mut tips = vec![0];
        for commit in 1..commits {
            let mut own = vec![tips.swap_remove(random.usize(..tips.len()))];
            if commit + 1 == commits {
                own.append(&mut tips);
            } else if tips.len() < 4 && random.u8(..5) == 0 {
                tips.push(own[0]);
            } else if !tips.is_empty() && random.u8(..5) == 0 {
                own.push(tips.swap_remove(random.usize(..tips.len())));
            }
            own.sort_unstable();
            own.dedup();
            parents.push(own);
            tips.push(commit);
        }
        Self(parents)
    }

    pub fn question(&self, trust_ends: bool) -> Question {
        let commit =
            |(index, parents): (usize, &Vec<u32>)| Commit::new(index.to_string(), parents.clone());
        let commits = self.0.iter().enumerate().map(commit).collect();
        Question::new(Candidates::graph(commits, Vec::new(), trust_ends))
    }

    /// For each commit, whether it is the culprit or descends from it.
    pub fn changed_by(&self, culprit: usize) -> Vec<bool> {
        let mut changed: Vec<bool> = Vec::new();
        for (commit, parents) in self.0.iter().enumerate() {
            changed
                .push(commit == culprit || parents.iter().any(|&parent| changed[parent as usize]));
        }
        changed
    }
}

/// Runs a search on workers that each take up a new probe as soon as they are free, and stop one that is
/// obsolete. `test` gives a probe's outcome and its duration. The time at the end comes second.
pub fn run_on_workers(
    search: &Search,
    mut test: impl FnMut(u64) -> (Outcome, f64),
) -> (Ended, f64) {
    let mut probes: Vec<Probe> = Vec::new();
    // The index, the outcome and the end of each running probe.
    let mut running: Vec<(usize, Outcome, f64)> = Vec::new();
    let mut now = 0.0;
    loop {
        let answer = search.answer(&probes).unwrap();
        assert!(answer.unaffordable.is_empty(), "the plan was followed: {answer:?}");
        if !answer.obsolete.is_empty() {
            let is_obsolete =
                |(index, ..): &mut (usize, _, _)| answer.obsolete.contains(&probes[*index].value);
            let stopped: Vec<_> = running.extract_if(.., is_obsolete).collect();
            stopped.into_iter().for_each(|(index, ..)| probes[index].outcome = Outcome::Lost);
            continue;
        }
        if answer.status != Status::Searching {
            return (Ended { answer, probes }, now);
        }
        assert!(
            answer
                .failures_left
                .is_none_or(|left| running.len() + answer.next.len() <= left as usize)
        );
        for value in &answer.next {
            let (outcome, duration) = test(value.parse().unwrap());
            running.push((probes.len(), outcome, now + duration));
            probes.push(Probe::new(value, Outcome::Running));
        }
        now = running.iter().map(|probe| probe.2).reduce(f64::min).expect("a probe is running");
        for (index, outcome, _) in running.extract_if(.., |probe| probe.2 <= now) {
            probes[index].outcome = outcome;
        }
    }
}
