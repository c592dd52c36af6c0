//! Splits JSON and programs into tokens, and drops their comments. It knows only what most
//! languages share.

use super::text::quoted;
use super::{Fault, number};

const LONG_MARKS: &str = "=== ..= == != <= >= => -> <- := += -= << ..";
/// How each kind of comment opens and closes.
const COMMENTS: [(&str, &str); 5] =
    [("/*", "*/"), ("//", "\n"), ("#if 0", "\n#e"), ("#", "\n"), ("=begin", "\n=end")];

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Kind {
    /// A name, with its path: `game.snakes.put`.
    Word,
    /// A number, in quotes or not.
    Number,
    /// Any other string.
    Text,
    #[default]
    Mark,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Token<'a> {
    pub kind: Kind,
    pub source: &'a str,
    /// Its offset in the file.
    pub at: usize,
    pub starts_line: bool,
}

pub(super) fn tokens(text: &str) -> impl Iterator<Item = Token<'_>> {
    let mut end = 0;
    std::iter::from_fn(move || {
        let mut rest = text[end..].trim_start();
        while let Some(length) = comment_length(rest).or_else(|| generics_length(rest)) {
            rest = rest[length..].trim_start();
        }
        let at = text.len() - rest.len();
        let starts_line = text[end..at].contains('\n');
        let (kind, length) = measure(rest, text[..at].chars().next_back().unwrap_or(' '))?;
        end = at + length;
        Some(Token { kind, source: &rest[..length], at, starts_line })
    })
}

fn comment_length(rest: &str) -> Option<usize> {
    if rest.starts_with("#define ") {
        return Some(1);
    }
    let (open, close) = COMMENTS.into_iter().find(|(open, _)| rest.starts_with(open))?;
    Some(rest[open.len()..].find(close).map_or(rest.len(), |at| open.len() + at + close.len()))
}

/// The length of `<int, int>` or the like, which is dropped because its comma would split a list.
fn generics_length(rest: &str) -> Option<usize> {
    const LONGEST: usize = 100;
    let inside = rest.strip_prefix('<').filter(|inside| !inside.starts_with([' ', '<']))?;
    let mut depth = 0;
    for (at, byte) in inside.bytes().enumerate().take(LONGEST) {
        match byte {
            b'>' if depth == 0 => return Some(at + 2),
            b'<' | b'(' | b'[' => depth += 1,
            b'>' | b')' | b']' if depth > 0 => depth -= 1,
            _ if byte.is_ascii_alphanumeric() || b" ,_:.?*'".contains(&byte) => {}
            _ => break,
        }
    }
    None
}

/// The kind and length of the token that starts `rest`, after the character `before`.
fn measure(rest: &str, before: char) -> Option<(Kind, usize)> {
    let first = rest.chars().next()?;
    // After `&`, a quote starts a lifetime in Rust.
    if "\"'`".contains(first) && !"&\\".contains(before) {
        let is_triple = rest.starts_with(r#"""""#) || rest.starts_with("'''");
        let quote = &rest.as_bytes()[..if is_triple { 3 } else { 1 }];
        let mut end = quote.len();
        while let Some(&byte) = rest.as_bytes().get(end).filter(|&&b| b != b'\n' || is_triple) {
            if rest.as_bytes()[end..].starts_with(quote) {
                let is_number = number::is_numeric(rest[quote.len()..end].trim());
                return Some((
                    if is_number { Kind::Number } else { Kind::Text },
                    end + quote.len(),
                ));
            }
            end += if byte == b'\\' { 2 } else { 1 };
        }
    }
    let is_digit_at = |at: usize| rest.as_bytes().get(at).is_some_and(u8::is_ascii_digit);
    let is_sign = "+-".contains(first) && !before.is_alphanumeric() && !")]".contains(before);
    let is_number = is_digit_at(0) || is_sign && is_digit_at(1);
    let is_in = |at: usize, mark| rest[at..].starts_with(mark) || rest[..=at].ends_with(mark);
    let is_part = |&(at, c): &(usize, char)| match c {
        '+' | '-' if is_number => at == 0 || rest[..at].ends_with(['e', 'E']),
        '.' if is_number => is_digit_at(at + 1),
        '.' => !is_in(at, ".."),
        ':' | '-' | '>' => !is_number && at > 0 && (is_in(at, "::") || is_in(at, "->")),
        _ => c.is_alphanumeric() || "_$@".contains(c),
    };
    let length = rest.char_indices().find(|c| !is_part(c)).map_or(rest.len(), |(at, _)| at);
    if length > 0 {
        return Some((if is_number { Kind::Number } else { Kind::Word }, length));
    }
    let long_mark = LONG_MARKS.split(' ').find(|mark| rest.starts_with(mark));
    Some((Kind::Mark, long_mark.map_or(first.len_utf8(), str::len)))
}

impl Token<'_> {
    /// Whether it is one of `list`, which has spaces between its members.
    pub(super) fn is(self, list: &str) -> bool {
        list.as_bytes().split(|&byte| byte == b' ').any(|one| one == self.source.as_bytes())
    }

    /// A string's content, a number without a suffix as in `17u32`, or else the token as written.
    pub(super) fn text(self) -> String {
        match self.source.chars().next() {
            Some(quote @ ('"' | '\'' | '`')) => serde_json::from_str::<String>(self.source)
                .unwrap_or_else(|_| self.source.trim_matches(quote).replace('\\', ""))
                .trim()
                .into(),
            _ if self.kind == Kind::Number => self.source.split(['u', 'i', 'L']).take(1).collect(),
            _ => self.source.into(),
        }
    }

    pub(super) fn whole(self) -> Option<i64> {
        number::whole(&self.text())
    }

    /// `role` says what it is, for the message.
    pub(super) fn square(self, role: &str) -> Result<u32, Fault> {
        // Inside quotes, a number may be as ambiguous as in a spreadsheet.
        let is_quoted = self.source.starts_with(['"', '\'']);
        let read = if is_quoted { number::square_in_cell } else { number::square };
        read(role, &self.text()).map_err(|message| self.fault(message))
    }

    pub(super) fn fault(self, message: impl Into<String>) -> Fault {
        Fault::at(self.at, message)
    }

    pub(super) fn mismatch(self, role: &str, wanted: &str) -> Fault {
        self.fault(format!("{role} is {}, but must be {wanted}", quoted(&self.text())))
    }
}
