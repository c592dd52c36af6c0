//! The candidates of `bisect`. The log and the probes get full hashes, and requests only their starts.

use std::path::Path;

use anyhow::Result;

use crate::cli::failure::refuse;
use crate::cli::search::ending::Verdict;
use crate::cli::search::git::{Ends, History, Repository};
use crate::cli::search::settings::Settings;
use crate::v1;

/// The fewest digits of a hash that a request holds. At 12, one of 4 MiB has room for 190,000 commits.
const LEAST_DIGITS: usize = 12;

pub(in crate::cli::search) struct Commits {
    pub repository: Repository,
    pub history: History,
    /// The results that `--trust-ends` stands for, where the RPC must still test a merge base.
    pub(super) trusted: Vec<(String, Verdict)>,
    trusts_every_end: bool,
    /// The suspects and the older ends, sorted.
    hashes: Vec<String>,
    /// So many digits tell them all apart.
    wire_digits: usize,
    /// So many are usual for git in this repository.
    label_digits: usize,
}

impl Commits {
    /// From the repository of the current folder, if the settings are those of `bisect`.
    pub(super) fn of(settings: &Settings) -> Result<Option<Self>> {
        let Some(new_end) = &settings.new_end else { return Ok(None) };
        let repository = Repository::open(Path::new("."))?;
        if let Some(base) = &settings.path_base
            && !settings.path.is_empty()
            && base != repository.prefix()
        {
            let base = Path::new(".").join(base);
            refuse!(
                "this search's paths are relative to the repository's folder {}; run it from there",
                base.display()
            );
        }
        let ends = Ends { good: settings.old_ends.clone(), bad: new_end.clone() };
        let history = repository.history(&ends, settings.first_parent, &settings.path)?;

        let suspects = history.suspects.iter().map(|suspect| suspect.id.clone());
        let mut hashes: Vec<_> =
            suspects.chain(history.good_ends.iter().map(|end| end.id.clone())).collect();
        hashes.sort_unstable();
        let distinct_at = |pair: &[String]| {
            1 + pair[0].bytes().zip(pair[1].bytes()).take_while(|(a, b)| a == b).count()
        };
        let wire_digits = hashes.windows(2).map(distinct_at).fold(LEAST_DIGITS, usize::max);

        // The user vouches for the ends that they named, and not for a merge base. A shift needs
        // numbers, so it cannot be given a pass.
        let tests_base =
            history.good_ends.iter().any(|end| end.is_merge_base) && settings.shift.is_none();
        let mut trusted = Vec::new();
        if settings.trust_ends && tests_base {
            let [old, new] = match settings.lowest {
                false => [Verdict::Pass, Verdict::Fail],
                true => [Verdict::Fail, Verdict::Pass],
            };
            trusted.extend(ends.good.into_iter().map(|id| (id, old)));
            trusted.extend(history.suspects.last().map(|last| (last.id.clone(), new)));
        }
        Ok(Some(Self {
            label_digits: repository.describe(new_end)?.short_id.len(),
            trusts_every_end: settings.trust_ends && !tests_base,
            repository,
            history,
            trusted,
            hashes,
            wire_digits,
        }))
    }

    pub(super) fn graph(&self) -> v1::CommitGraph {
        let start = |hash: &str| shortened(hash, self.wire_digits).to_string();
        let commits = self.history.suspects.iter().map(|suspect| v1::Commit {
            outside_parents: Vec::new(),
            id: start(&suspect.id),
            parents: suspect.parents.iter().map(|parent| parent.cast_signed()).collect(),
        });
        v1::CommitGraph {
            commits: commits.collect(),
            good: self.history.good_ends.iter().map(|end| start(&end.id)).collect(),
            trust_ends: self.trusts_every_end,
        }
    }

    pub(super) fn holds(&self, hash: &str) -> bool {
        self.hashes.binary_search_by(|known| known.as_str().cmp(hash)).is_ok()
    }

    /// The full hash of any revision, if it is a suspect or an end.
    pub(super) fn candidate(&self, revision: &str) -> Option<String> {
        if self.holds(revision) {
            return Some(revision.into());
        }
        self.repository.resolve(revision).ok().filter(|hash| self.holds(hash))
    }

    pub(super) fn on_wire<'a>(&self, hash: &'a str) -> &'a str {
        if self.holds(hash) { shortened(hash, self.wire_digits) } else { hash }
    }

    /// The full hash that a name in a response stands for.
    pub(super) fn in_full(&self, start: &str) -> Option<&str> {
        let at = self.hashes.partition_point(|hash| hash.as_str() < start);
        self.hashes.get(at).map(String::as_str).filter(|hash| hash.starts_with(start))
    }

    pub(super) fn label<'a>(&self, hash: &'a str) -> &'a str {
        shortened(hash, self.label_digits)
    }

    /// A commit's short hash, subject and date. The subject is anyone's text.
    pub(in crate::cli::search) fn describe(&self, hash: &str) -> String {
        match self.repository.describe(hash) {
            Ok(commit) => format!("{} {} ({})", commit.short_id, commit.subject, commit.date),
            Err(_) => hash.into(),
        }
    }
}

fn shortened(hash: &str, digits: usize) -> &str {
    hash.get(..digits).unwrap_or(hash)
}
