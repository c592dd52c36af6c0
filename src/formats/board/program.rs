//! What a program's statements, as against its data, say of a board. These look at tokens alone.

use super::names::{Name, Topic};
use super::tokens::{Kind, Token, tokens};
use super::{Fault, Form};

/// How many bytes before a number are searched for what it belongs to.
const LOOK_BACK: usize = 2_000;

/// The jumps that are written as `case 17: return 4` or `if (square == 17) square = 4`.
pub(super) fn branches(text: &str) -> Result<Vec<[Token<'_>; 2]>, Fault> {
    let mut pairs = Vec::new();
    // The number that the open branch compares with.
    let mut source: Option<Token> = None;
    // A `case` past the faces of a die that has no target yet, and the first that never got one.
    let mut open_case: Option<Token> = None;
    let mut lost_case = None;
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
                if before.is("case when") {
                    lost_case = lost_case.or(open_case);
                    open_case = source.filter(|case| case.whole() > Some(6));
                }
            }
            Kind::Number
                if let Some(from) = source.filter(|_| is_square || before.is("return ->")) =>
            {
                if ends_statement && (before.is("= return then -> {") || before.at == from.at) {
                    pairs.push([from, token]);
                    source = None;
                    open_case = None;
                } else if token.whole() > Some(1) {
                    return Err(Fault::not_data(text, token.at));
                }
            }
            _ => {}
        }
        before = token;
    }
    match lost_case.or(open_case) {
        Some(case) if !pairs.is_empty() => Err(Fault::not_data(text, case.at)),
        _ => Ok(pairs),
    }
}

/// Refuses statements which show that the jumps at `places` are not simply the board's.
pub(super) fn check_statements(
    text: &str,
    places: &[usize],
    forced: Option<Form>,
) -> Result<(), Fault> {
    let first = places.iter().min().copied().unwrap_or(0);
    let last = places.iter().max().copied().unwrap_or(0);
    // The four tokens before this one, but for opening brackets.
    let mut recent = [Token::default(); 4];
    let mut tokens = tokens(text).filter(|token| !token.is("(")).peekable();
    while let Some(token) = tokens.next() {
        let [fourth, third, second, before] = recent;
        let adds = before.is("+= -=")
            || before.is("+ -") && third.is("=") && fourth.source == second.source;
        // Kotlin's `17, 54 -> 7`.
        let shares_a_target = token.is("->")
            && second.is(",")
            && third.starts_line
            && [third, before].iter().all(|source| source.kind == Kind::Number);
        let next = tokens.peek().copied().unwrap_or_default();
        let is_looked_up = next.is("[") || token.source.to_lowercase().ends_with(".get");
        if token.is("else elif elsif case") && (first..last).contains(&token.at) && !next.is("->") {
            return Err(token.fault("the jumps depend on a condition; keep those of one board"));
        } else if token.is("del") || shares_a_target {
            return Err(Fault::not_data(text, token.at));
        } else if adds && is_looked_up && forced.is_none() && Name::new(token.source).names_jumps()
        {
            return Err(token.fault("these seem to be distances; add --format offsets if they are, or pairs if they are squares"));
        }
        recent = [third, second, before, token];
    }
    Ok(())
}

fn text_before(text: &str, at: usize) -> &str {
    &text[text.floor_char_boundary(at.saturating_sub(LOOK_BACK))..at]
}

/// Whether the number at an offset is the length of an array of jumps, as in `new Snake[8]`.
pub(super) fn is_count_of_jumps(text: &str, at: usize) -> bool {
    let Some(before) = text_before(text, at).strip_suffix('[') else { return false };
    before.rsplit_once("new ").is_some_and(|(_, class)| {
        class.chars().all(char::is_alphabetic) && Name::new(class).names_jumps()
    })
}

/// Whether the last class before an offset is one such as `Player`, whose `size` is not the board's.
pub(super) fn is_in_other_class(text: &str, at: usize) -> bool {
    let class = text_before(text, at).rsplit_once("class ").and_then(|(_, it)| tokens(it).next());
    class.map(|class| Name::new(class.source)).is_some_and(|name| {
        name.topic() == Topic::Harmless || name.has("token piece pawn button cell tile")
    })
}

/// Respells JavaScript's private names, since `#snakes` starts a comment in other languages.
pub(super) fn with_private_names_kept(text: &str) -> String {
    let opens_class = |line: &str| line.contains("class ") && line.trim_end().ends_with('{');
    let has_class = text.lines().any(opens_class);
    let respelt = text.split_inclusive('\n').map(|line| {
        let field = line.trim_start().strip_prefix('#').and_then(|rest| rest.split_once(" ="));
        let is_field = field.is_some_and(|(name, _)| name.chars().all(char::is_alphanumeric));
        if has_class && is_field {
            line.replacen('#', "_", 1)
        } else {
            line.replace("this.#", "this._")
        }
    });
    respelt.collect()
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
