//! Candidates that are commits: their names, beside the history that the solver walks.

use std::collections::HashMap;

use super::list::index;
use crate::search::error::{Error, ErrorKind};
use crate::search::history::History;
use crate::search::question::Commit;

/// Each good end is probed, so a long list of them is a mistake.
const MOST_GOOD_ENDS: usize = 100;

pub(super) struct Commits {
    pub history: History,
    /// By the commits' numbers. The history's made-up commit has an empty one.
    ids: Vec<String>,
    numbers: HashMap<String, u64>,
}

impl Commits {
    pub(super) fn new(
        mut commits: Vec<Commit>,
        good: Vec<String>,
        trusts_ends: bool,
    ) -> Result<Self, Error> {
        if commits.is_empty() {
            return Err(Error::at(
                ErrorKind::Missing,
                "graph.commits",
                "is empty, but needs a commit",
            ));
        }
        if good.len() > MOST_GOOD_ENDS {
            let fault =
                format_args!("has {} entries, but the limit is {MOST_GOOD_ENDS}", good.len());
            return Err(Error::at(ErrorKind::TooLarge, "graph.good", fault));
        }
        let good_ends = good.len();
        let mut numbers = HashMap::with_capacity(good.len() + commits.len());
        let mut ids = good;
        for (number, id) in (0..).zip(&mut ids) {
            index(&mut numbers, "graph.good", id, number)?;
        }
        for id in commits.iter_mut().flat_map(|commit| &mut commit.outside_parents) {
            if !numbers.contains_key(id.trim()) {
                index(&mut numbers, "graph.commits", id, ids.len() as u64)?;
                ids.push(id.clone());
            }
        }
        let mut history = History::new(good_ends, ids.len() - good_ends, trusts_ends);
        ids.reserve(1 + commits.len());
        ids.push(String::new());

        for (entry, Commit { mut id, mut parents, outside_parents }) in (0..).zip(commits) {
            if let Some(parent) = parents.iter().find(|&&parent| parent >= entry) {
                let path = format!("graph.commits[{entry}].parents");
                let fault = format_args!("has {}, which is no earlier entry", parent.cast_signed());
                return Err(Error::at(ErrorKind::Invalid, &path, fault));
            }
            index(&mut numbers, "graph.commits", &mut id, ids.len() as u64)?;
            parents.iter_mut().for_each(|parent| *parent += history.suspects().start as u32);
            parents.extend(outside_parents.iter().map(|id| numbers[id.trim()] as u32));
            history.push(&parents);
            ids.push(id);
        }
        Ok(Self { history, ids, numbers })
    }

    pub(super) fn get(&self, number: u64) -> Option<&str> {
        self.ids.get(number as usize).map(String::as_str).filter(|id| !id.is_empty())
    }

    pub(super) fn number(&self, id: &str) -> Option<u64> {
        self.numbers.get(id.trim()).copied()
    }
}
