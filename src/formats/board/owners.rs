//! Which object each jump was added to, so that a program's two boards are not taken for one.

use std::collections::BTreeMap;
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
    /// Notes the jumps under a path. In `easy.addSnake` and `easy.snakes.put`, their owner is `easy`.
    pub(super) fn note(&mut self, path: Token<'a>, jumps: Range<usize>) {
        if jumps.is_empty() {
            return;
        }
        let parts = path.source.split_inclusive(['.', '>']);
        let Some(list) = parts.clone().position(|part| Name::new(part).names_jumps()) else {
            return;
        };
        let length = parts.take(list).map(str::len).sum();
        let owner =
            Token { source: path.source[..length].trim_end_matches(['.', '-', '>']), ..path };
        // In `board.addJump(factory.snake(17, 4))`, the outer call has the last word.
        while self.0.pop_if(|(_, inner)| inner.start >= jumps.start).is_some() {}
        if !owner.source.is_empty() && !owner.is("self this $this") {
            self.0.push((owner, jumps));
        }
    }

    /// Refuses two owners that each have a ladder and a snake. With less, an owner may be one jump's object.
    pub(super) fn check(&self, jumps: &[Jump]) -> Result<(), Fault> {
        let mut directions: BTreeMap<&str, [bool; 2]> = BTreeMap::new();
        let mut first_board = None;
        for (owner, own) in &self.0 {
            let seen = directions.entry(owner.source).or_default();
            for jump in jumps.get(own.clone()).unwrap_or_default() {
                seen[usize::from(jump.target > jump.source)] = true;
            }
            if *seen != [true; 2] {
                continue;
            }
            let first = *first_board.get_or_insert(owner.source);
            if first != owner.source {
                let [one, other] = [first, owner.source].map(quoted);
                return Err(owner.fault(format!("{one} and {other} are two boards; keep one")));
            }
        }
        Ok(())
    }
}
