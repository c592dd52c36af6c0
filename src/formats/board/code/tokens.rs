//! Splits code into tokens, and drops its comments. It knows only what most languages share.

const LONG_MARKS: [&str; 8] = ["==", "!=", "<=", ">=", "=>", "->", ":=", "+="];

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Kind {
    /// A name, with its path: `game.snakes.put`.
    Word,
    Number,
    /// A string, with its quotes.
    Text,
    Mark,
    /// Past the last token.
    #[default]
    End,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    /// Its offset in the file.
    pub at: usize,
    pub starts_line: bool,
}

impl Token<'_> {
    /// Whether it is one of `list`, which has spaces between its members.
    pub(super) fn is(self, list: &str) -> bool {
        list.as_bytes().split(|&byte| byte == b' ').any(|one| one == self.text.as_bytes())
    }
}

pub(super) fn tokens(text: &str) -> impl Iterator<Item = Token<'_>> {
    let mut end = 0;
    std::iter::from_fn(move || {
        let mut at = end;
        loop {
            at = text.len() - text[at..].trim_start().len();
            let Some(length) = dropped(&text[..at], &text[at..]) else { break };
            at += length;
        }
        let starts_line = end == 0 || text[end..at].contains('\n');
        let (kind, length) = measure(&text[..at], &text[at..])?;
        end = at + length;
        Some(Token { kind, text: &text[at..end], at, starts_line })
    })
}

/// The length of the comment that starts `rest`, or of `<int, int>`, whose comma would split a list.
fn dropped(before: &str, rest: &str) -> Option<usize> {
    let until = |close| rest.find(close).unwrap_or(rest.len());
    let is_digit = |c: char| c.is_ascii_digit();
    match rest.as_bytes() {
        _ if rest.starts_with("#define ") => Some("#define".len()),
        // These are code: a branch in C, a private name in JavaScript and a division in Python.
        [b'#', ..] if rest.starts_with("#if") || before.ends_with('.') => None,
        [b'/', b'/', ..]
            if before.trim_end_matches(' ').ends_with(is_digit)
                && rest[2..].trim_start_matches(' ').starts_with(is_digit) =>
        {
            None
        }
        [b'#', ..] | [b'/', b'/', ..] => Some(until("\n")),
        [b'/', b'*', ..] => Some(rest.len().min(until("*/") + 2)),
        [b'<', ..] if before.ends_with(char::is_alphabetic) => {
            let is_type =
                |byte: &u8| byte.is_ascii_alphanumeric() || b" ,_:.?*()[]<>".contains(byte);
            let mut depth = 0;
            let close = rest.bytes().take(100).take_while(is_type).position(|byte| {
                depth += i32::from(byte == b'<') - i32::from(byte == b'>');
                depth == 0
            });
            close.map(|at| at + 1)
        }
        _ => None,
    }
}

/// The kind and length of the token that starts `rest`.
fn measure(before: &str, rest: &str) -> Option<(Kind, usize)> {
    let first = rest.chars().next()?;
    let bytes = rest.as_bytes();
    if "\"'".contains(first) && !before.ends_with('\\') {
        let is_triple = bytes.starts_with(&[bytes[0]; 3]);
        let quote = &bytes[..if is_triple { 3 } else { 1 }];
        let mut end = quote.len();
        while let Some(&byte) = bytes.get(end).filter(|&&byte| byte != b'\n' || is_triple) {
            if bytes[end..].starts_with(quote) {
                return Some((Kind::Text, end + quote.len()));
            }
            end += if byte == b'\\' { 2 } else { 1 };
        }
    }
    let is_digit_at = |at: usize| bytes.get(at).is_some_and(u8::is_ascii_digit);
    let is_number = is_digit_at(0) || "+-".contains(first) && is_digit_at(1);
    let is_in = |at: usize, mark| rest[at..].starts_with(mark) || rest[..=at].ends_with(mark);
    let is_part = |&(at, c): &(usize, char)| match c {
        '+' | '-' if is_number => at == 0,
        '.' => !is_in(at, ".."),
        ':' | '-' | '>' => !is_number && at > 0 && (is_in(at, "::") || is_in(at, "->")),
        _ => c.is_alphanumeric() || "_$@".contains(c),
    };
    match rest.char_indices().find(|c| !is_part(c)).map_or(rest.len(), |(at, _)| at) {
        0 => {
            let long_mark = LONG_MARKS.into_iter().find(|mark| rest.starts_with(mark));
            Some((Kind::Mark, long_mark.map_or(first.len_utf8(), str::len)))
        }
        length => Some((if is_number { Kind::Number } else { Kind::Word }, length)),
    }
}
