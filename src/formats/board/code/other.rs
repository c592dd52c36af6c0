//! The statements that are no declarations. They are never parsed, only checked to be harmless.

use super::super::names::{Key, Meaning, Name};
use super::super::tree::Node;
use super::super::tree::has_numbers;
use super::grammar::{Parser, parts};
use super::tokens::{Kind, Token};

pub(super) const CONTROL: &str = "if ifdef ifndef else elif elsif unless for foreach while until \
    loop do switch case when match try catch except";

/// Once its brackets are closed, a statement ends with its line, or before a semicolon or a block. A
/// comma ends it too, unless it only lists names.
pub(super) fn length(tokens: &[Token]) -> usize {
    let mut depth = 0;
    let mut is_names = true;
    for (index, token) in tokens.iter().enumerate() {
        let is_value = index > 0 && tokens[index - 1].is("=");
        let is_end = token.is("; { }") && !is_value || token.is(",") && !is_names;
        if depth == 0 && (is_end || index > 0 && token.starts_line) {
            return index.max(1);
        }
        is_names &= token.kind == Kind::Word || token.is(",");
        depth = (depth + usize::from(token.is("( [ {"))).saturating_sub(token.is(") ] }").into());
    }
    tokens.len()
}

/// Whether it has no number, and leaves the jumps and the size alone. A header starts a block.
pub(super) fn is_idle(statement: &[Token], is_header: bool) -> bool {
    let is_use = |index: usize| {
        let [next, after] = [1, 2].map(|ahead| Parser(statement).peek(index + ahead));
        let mut names = parts(statement[index].text).map(Name::new).rev();
        let Some(last) = names.next() else { return false };
        if names.any(|owner| owner.meaning() == Meaning::Jumps) {
            return is_header || next.is("( [ = +=");
        }
        let is_call = next.is("(") && !after.is(")") && !is_header;
        match last.meaning() {
            Meaning::Group => false,
            _ if last.mentions_jumps() => is_call || next.is("= := += [ < | +"),
            _ => matches!(last.key(), Some(Key::Squares | Key::Size)) && next.is("= :="),
        }
    };
    statement.iter().enumerate().all(|(index, token)| match token.kind {
        Kind::Number => false,
        Kind::Text => !has_numbers(&Node::plain(token.at, token.text)),
        Kind::Word => !is_use(index),
        _ => !token.is("#"),
    })
}

/// Whether it only names a variable for jumps, as `vector<Snake> snakes` does.
pub(super) fn is_bare(statement: &[Token]) -> bool {
    statement.iter().all(|token| token.kind == Kind::Word)
        && matches!(statement, [_, .., name] if Name::new(name.text).meaning() == Meaning::Jumps)
}

/// If it could declare a blank array or map, as `int board[101] = {0}` does: whether entry i is
/// then square i. That takes a map, or one entry to spare.
pub(super) fn counts_by_square(statement: &[Token]) -> Option<bool> {
    let is_spare = |two: &&[Token]| two[0].is("+") && two[1].is("1") || two[1].is("+1 101");
    let spares = statement.windows(2).filter(is_spare).count();
    let numbers = statement.iter().filter(|token| token.kind == Kind::Number && !token.is("0 -1"));
    let is_map = statement.iter().all(|token| token.kind == Kind::Word || token.is(","))
        && Name::new(statement[0].text).has("map dictionary");
    (numbers.count() == spares).then_some(is_map || spares > 0)
}
