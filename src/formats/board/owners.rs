//! Which object each jump was added to, so that a program's two boards are not taken for one.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use super::Fault;
use super::names::Name;
use super::text::quoted;
use super::tokens::Token;
use crate::solver::snakes::Jump;

/// Each owner, with the indices of the jumps that one statement gave it.
#[derive(Default)]
pub(super) struct Owners<'a>(Vec<(Token<'a>, Range<usize>)>);

impl<'a> Owners<'a> {
    /// Notes the jumps under a path. In `easy.add`, `easy.addSnake` and `easy.snakes.put`, their owner
    /// is `easy`.
    pub(super) fn note(&mut self, path: Token<'a>, jumps: Range<usize>) {
        if jumps.is_empty() {
            return;
        }
        let parts: Vec<&str> = path.source.split_inclusive(Name::PATH_MARKS).collect();
        let list = parts.iter().rposition(|part| Name::new(part).names_jumps());
        let list = list.unwrap_or(parts.len().saturating_sub(1));
        let length = parts[..list].iter().map(|part| part.len()).sum();
        let source = path.source[..length].trim_end_matches(['.', '-', '>', ':']);
        let owner = Token { source, ..path };
        // In `board.addJump(factory.snake(17, 4))`, the outer call has the last word.
        while self.0.pop_if(|(_, inner)| inner.start >= jumps.start).is_some() {}
        if !source.is_empty() && !owner.is("self this $this") {
            self.0.push((owner, jumps));
        }
    }

    /// Refuses two owners of different boards.
    pub(super) fn check(&self, jumps: &[Jump]) -> Result<(), Fault> {
        let mut owned = BTreeMap::new();
        for (owner, indices) in &self.0 {
            let (_, own) = owned.entry(owner.source).or_insert((*owner, BTreeSet::new()));
            let added = jumps.get(indices.clone()).unwrap_or_default();
            own.extend(added.iter().map(|jump| (jump.source, jump.target)));
        }
        // Without both a ladder and a snake, an owner may be one jump's object, or half of a board.
        let mut boards = owned.values().filter(|(_, own)| {
            own.iter().any(|(from, to)| from < to) && own.iter().any(|(from, to)| from > to)
        });
        let Some((one, its_jumps)) = boards.next() else { return Ok(()) };
        match boards.find(|(other, own)| own != its_jumps && !may_be_same(one.source, other.source))
        {
            None => Ok(()),
            Some((other, _)) => {
                let [one_name, other_name] = [one.source, other.source].map(quoted);
                Err(other.fault(format!("{one_name} and {other_name} are two boards; keep one")))
            }
        }
    }
}

/// Whether one path ends in the other, as `this.board` and `board` do.
fn may_be_same(one: &str, other: &str) -> bool {
    let mut parts = one.rsplit(Name::PATH_MARKS).zip(other.rsplit(Name::PATH_MARKS));
    parts.all(|(one, other)| one == other)
}
