//! The candidates of `bisect`. The log and the probes get full hashes, and requests only their starts.

use std::path::Path;

use anyhow::Result;

use crate::cli::failure::refuse;
use crate::cli::search::ending::Verdict;
use crate::cli::search::git::{History, Repository};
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
    /// The suspects, their parents and the older ends, sorted.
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
        let repository = Repository::open()?;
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
        let Settings { old_ends, first_parent, path, .. } = settings;
        let history = repository.history(old_ends, new_end, *first_parent, path)?;

        let suspects =
            history.suspects.iter().flat_map(|it| it.outside_parents.iter().chain([&it.id]));
        let mut hashes: Vec<_> =
            suspects.chain(history.good_ends.iter().map(|end| &end.id)).cloned().collect();
        hashes.sort_unstable();
        hashes.dedup();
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
            trusted.extend(old_ends.iter().map(|id| (id.clone(), old)));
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
            id: start(&suspect.id),
            parents: suspect.parents.clone(),
            outside_parents: suspect.outside_parents.iter().map(|id| start(id)).collect(),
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

    /// The full hash of any revision, if it is a suspect, a parent of one, or an end.
    pub(super) fn candidate(&self, revision: &str) -> Option<String> {
        if self.holds(revision) {
            return Some(revision.into());
        }
        self.repository.resolve(revision).ok().filter(|hash| self.holds(hash))
    }

    /// The candidates in `OLDER..NEWER`, if the text is such a range. As in git, OLDER is not in it.
    pub(in crate::cli::search) fn range(&self, text: &str) -> Result<Option<Vec<String>>> {
        let Some([older, newer]) = self.repository.sides(text)? else { return Ok(None) };
        let mut hashes = self.repository.between(&older, &newer)?;
        hashes.retain(|hash| self.holds(hash));
        if hashes.is_empty() {
            refuse!(
                "none of the candidates is in {text}; the older commit comes first, and is left out"
            );
        }
        Ok(Some(hashes))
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
        self.repository.describe(hash).map_or_else(|_| hash.into(), |commit| commit.to_string())
    }
}

fn shortened(hash: &str, digits: usize) -> &str {
    hash.get(..digits).unwrap_or(hash)
}
