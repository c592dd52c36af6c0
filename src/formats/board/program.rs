//! What a program's statements, as against its data, say of a board. These look at tokens alone.

use super::names::Name;
use super::tokens::{Kind, Token, tokens};
use super::{Fault, Form};

/// The jumps that are written as `case 17: return 4` or `if (square == 17) square = 4`.
pub(super) fn branches(text: &str) -> Result<Vec<[Token<'_>; 2]>, Fault> {
    let mut pairs = Vec::new();
    // The number that the open branch compares with.
    let mut source: Option<Token> = None;
    // Whether the latest name, and the subject of the latest `switch`, could be a player's square.
    let mut is_square = true;
    let mut switches_on_square = true;
    let mut before = Token::default();
    let mut tokens = tokens(text).peekable();
    while let Some(token) = tokens.next() {
        let ends_statement =
            tokens.peek().is_none_or(|next| next.starts_line || next.is("; } , else end"));
        match token.kind {
            _ if token.is("if elif elsif else break } def end") => source = None,
            Kind::Word if token.is("switch") => {
                tokens.next_if(|next| next.is("("));
                switches_on_square =
                    tokens.peek().is_some_and(|subject| Name::new(subject.source).may_be_square());
            }
            Kind::Word if !token.is("case when return then") => {
                is_square = Name::new(token.source).may_be_square()
            }
            Kind::Number if before.is("case when == ===") => {
                // `== 17 || == 54` gives one target to two sources.
                if let Some(first) = source.filter(|_| before.is("== ===") && is_square) {
                    return Err(Fault::not_data(text, first.at));
                }
                let is_compared =
                    if before.is("case when") { switches_on_square } else { is_square };
                source = Some(token).filter(|_| is_compared && !token.is("-1 0 100"));
            }
            Kind::Number
                if let Some(from) = source.filter(|_| is_square || before.is("return ->")) =>
            {
                if ends_statement && (before.is("= return then -> {") || before.at == from.at) {
                    pairs.push([from, token]);
                    source = None;
                } else if token.whole() > Some(1) {
                    return Err(Fault::not_data(text, token.at));
                }
            }
            _ => {}
        }
        before = token;
    }
    Ok(pairs)
}

/// Refuses statements which show that the jumps at `places` are not simply the board's.
pub(super) fn check_statements(
    text: &str,
    places: &[usize],
    forced: Option<Form>,
) -> Result<(), Fault> {
    let first = places.iter().min().copied().unwrap_or(0);
    let last = places.iter().max().copied().unwrap_or(0);
    let mut before = Token::default();
    let mut tokens = tokens(text).peekable();
    while let Some(token) = tokens.next() {
        let next = tokens.peek().copied().unwrap_or_default();
        let is_looked_up = next.is("[") || token.source.to_lowercase().ends_with(".get");
        if token.is("else elif elsif case") && (first..last).contains(&token.at) && !next.is("->") {
            return Err(token.fault("the jumps depend on a condition; keep those of one board"));
        } else if token.is("del") {
            return Err(Fault::not_data(text, token.at));
        } else if before.is("+= -=")
            && is_looked_up
            && forced.is_none()
            && Name::new(token.source).names_jumps()
        {
            return Err(token.fault("these seem to be distances; add --format offsets if they are, or pairs if they are squares"));
        }
        before = token;
    }
    Ok(())
}

/// Whether `array[17]` is surely square 17, to judge by the first line that names the array. It is
/// in a map, and in an array with a spare entry, such as one of length 101 or `n + 1`.
pub(super) fn is_indexed_by_square(text: &str, array: &str) -> bool {
    const LONGEST_LINE: usize = 50;
    let first_use =
        tokens(text).find(|token| token.source.rsplit(['.', '>']).next() == Some(array));
    let at = first_use.map_or(0, |token| token.at);
    let start = text[..at].rfind(['\n', ';', '{']).map_or(0, |end| end + 1);
    let line = text[start..].lines().next().unwrap_or_default();
    let line: Vec<_> = tokens(line).take(LONGEST_LINE).collect();
    let has = |words| line.iter().any(|token| Name::new(token.source).has(words));
    let follows = |first, second| line.windows(2).any(|two| two[0].is(first) && two[1].is(second));
    let is_declared = !matches!(line[..], [_, open, ..] if open.is("[")) || follows("[", "]");
    if is_declared && has("map dict dictionary hash") {
        return true;
    }
    if is_declared && (has("vector vec array") || line.iter().any(|token| token.is("["))) {
        let ends_in_one = |token: &Token| token.whole().is_some_and(|n| n > 1 && n % 10 == 1);
        return follows("+", "1") || follows("+1", "] ) ,") || line.iter().any(ends_in_one);
    }
    // With no length to go by, `snakes[17]` speaks of a square, and `moves[17]` may not.
    follows("{", "}") || Name::new(array).names_jumps()
}
