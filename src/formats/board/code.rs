//! Turns data pasted from Python, JavaScript, Java and the like into JSON with the same lines.
//!
//! It knows literals, and assignments of them, which become the keys of one object. Anything that
//! would have to be run is refused. Only tokens are rewritten here; the JSON parser checks the rest.

use super::Fault;
use super::text::quoted;

/// Words that may stand before a literal without changing its numbers, as in `new Snake(17, 4)`.
const WRAPPERS: [&str; 12] = [
    "new", "int", "vec", "dict", "list", "tuple", "pair", "snake", "ladder", "chute", "jump",
    "array",
];
const MOST_DEPTH: usize = 32;

#[derive(Clone, Copy, PartialEq)]
enum Token<'a> {
    /// A name or a number.
    Word(&'a str),
    /// A string, without its quotes.
    Text(&'a str),
    Mark(char),
}

struct Translator<'a> {
    text: &'a str,
    /// The offset of what is still to be read, and of the last token.
    at: usize,
    token_at: usize,
    json: String,
    /// The offset up to which the text's newlines are in `json`.
    synced: usize,
}

pub(super) fn to_json(text: &str) -> Result<String, Fault> {
    let mut translator = Translator { text, at: 0, token_at: 0, json: String::new(), synced: 0 };
    if let Some(Token::Mark('{' | '[' | '(')) = translator.peek() {
        translator.value(0)?;
        translator.skip(';');
        return translator
            .next()
            .map_or(Ok(()), |_| Err(translator.unexpected()))
            .map(|()| translator.json);
    }
    translator.json.push('{');
    while translator.peek().is_some() {
        translator.assignment()?;
    }
    translator.json.pop();
    Ok(translator.json + "}")
}

impl<'a> Translator<'a> {
    fn next(&mut self) -> Option<Token<'a>> {
        loop {
            let rest = self.text[self.at..].trim_start();
            let until = |end: &str, from: usize| {
                rest[from..].find(end).map_or(rest.len(), |length| from + length + end.len())
            };
            let is_word = |c: char| c.is_alphanumeric() || matches!(c, '_' | '.' | '$');
            let (token, length) = match rest.chars().next()? {
                '#' => (None, until("\n", 0)),
                _ if rest.starts_with("//") => (None, until("\n", 0)),
                _ if rest.starts_with("/*") => (None, until("*/", 2)),
                _ if rest.starts_with("=>") => (Some(Token::Mark(':')), 2),
                quote @ ('"' | '\'' | '`') => {
                    let mut is_escaped = false;
                    let closes = |c: char| {
                        !std::mem::replace(&mut is_escaped, false) && {
                            is_escaped = c == '\\';
                            c == quote
                        }
                    };
                    rest[1..].find(closes).map_or((Some(Token::Mark(quote)), 1), |end| {
                        (Some(Token::Text(&rest[1..=end])), end + 2)
                    })
                }
                first if is_word(first) || first == '-' => {
                    let length = rest[first.len_utf8()..]
                        .find(|c| !is_word(c))
                        .map_or(rest.len(), |length| length + first.len_utf8());
                    (Some(Token::Word(&rest[..length])), length)
                }
                mark => (Some(Token::Mark(mark)), mark.len_utf8()),
            };
            self.token_at = self.text.len() - rest.len();
            self.at = self.token_at + length;
            if token.is_some() {
                return token;
            }
        }
    }

    fn peek(&mut self) -> Option<Token<'a>> {
        let before = (self.at, self.token_at);
        let token = self.next();
        (self.at, self.token_at) = before;
        token
    }

    fn skip(&mut self, mark: char) -> bool {
        self.peek() == Some(Token::Mark(mark)) && self.next().is_some()
    }

    fn write(&mut self, json: &str) {
        self.json.extend(self.text[self.synced.min(self.token_at)..self.token_at].matches('\n'));
        self.synced = self.synced.max(self.token_at);
        self.json.push_str(json);
    }

    fn write_string(&mut self, text: &str) {
        self.write(&serde_json::Value::from(text.replace('\\', "")).to_string());
    }

    fn unexpected(&self) -> Fault {
        let shown = quoted(self.text[self.token_at..].lines().next().unwrap_or_default());
        Fault::at(
            self.token_at,
            format!("{shown} is not plain data, such as `ladders = {{3: 22}}`; code is never run"),
        )
    }

    /// Takes `static int[][] name = ...` or `name: Type = ...`, and writes its key, value and a comma.
    fn assignment(&mut self) -> Result<(), Fault> {
        let (mut name, mut is_type, mut start) = (None, false, None);
        loop {
            let token = self.next();
            let start = *start.get_or_insert(self.token_at);
            match token {
                _ if self.text[start..self.token_at].contains('\n')
                    || self.token_at > start + 200 => {}
                Some(Token::Mark('=')) if name.is_some() => break,
                Some(Token::Word(word)) => {
                    if !is_type && !word.starts_with(|c: char| c.is_ascii_digit()) {
                        name = word.rsplit('.').next();
                    }
                    continue;
                }
                Some(Token::Mark(
                    mark @ (':' | '[' | ']' | '<' | '>' | ',' | '&' | '(' | ')' | ';'),
                )) if is_type || !matches!(mark, '(' | ';') => {
                    is_type |= mark == ':' && !self.skip(':');
                    continue;
                }
                _ => {}
            }
            self.token_at = start;
            return Err(self.unexpected());
        }
        self.write_string(name.unwrap_or_default());
        self.json.push(':');
        self.value(0)?;
        while self.skip(';') || self.skip(',') {}
        self.json.push(',');
        Ok(())
    }

    fn value(&mut self, depth: usize) -> Result<(), Fault> {
        loop {
            match self.next() {
                Some(Token::Word(word))
                    if WRAPPERS.contains(&word.to_lowercase().as_str())
                        && !matches!(self.peek(), Some(Token::Mark(':' | '=' | ',' | '}'))) =>
                {
                    self.skip('!');
                    while word == "int" && self.skip('[') && self.skip(']') {}
                }
                Some(Token::Mark('&')) => {}
                Some(Token::Mark(open @ ('{' | '[' | '('))) if depth < MOST_DEPTH => {
                    return self.container(open, depth);
                }
                Some(Token::Word(word) | Token::Text(word))
                    if depth > 0 && matches!(self.peek(), Some(Token::Mark(':' | '='))) =>
                {
                    break self.write_string(word);
                }
                Some(Token::Text(text)) => break self.write_string(text),
                Some(Token::Word(word @ ("true" | "True" | "false" | "False" | "null"))) => {
                    break self.write(&word.to_lowercase());
                }
                Some(Token::Word("None")) => break self.write("null"),
                Some(Token::Word(word)) if serde_json::from_str::<f64>(word).is_ok() => {
                    break self.write(word);
                }
                _ => return Err(self.unexpected()),
            }
        }
        Ok(())
    }

    /// Any brackets make an object if their entries have keys, and else a list.
    fn container(&mut self, open: char, depth: usize) -> Result<(), Fault> {
        let close = match open {
            '{' => '}',
            '[' => ']',
            _ => ')',
        };
        self.write("[");
        let (opened, mut has_keys, mut is_empty) = (self.json.len() - 1, false, true);
        while !self.skip(close) {
            if !std::mem::take(&mut is_empty) {
                self.json.push(',');
            }
            self.value(depth + 1)?;
            if self.skip(':') || self.skip('=') {
                has_keys = true;
                self.json.push(':');
                self.value(depth + 1)?;
            }
            if !self.skip(',') && self.peek() != Some(Token::Mark(close)) {
                self.next();
                return Err(self.unexpected());
            }
        }
        if has_keys {
            self.json.replace_range(opened..=opened, "{");
        }
        self.write(if has_keys { "}" } else { "]" });
        Ok(())
    }
}
