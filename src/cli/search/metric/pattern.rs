//! Finds numbers by a regular expression.

use std::sync::LazyLock;

use anyhow::{Result, bail};
use regex::{Captures, Regex, RegexBuilder};

use super::text::{CONTEXT, Source, Take, quoted};

/// The start of a number that a match may have left out, as `1,` or `1m` is before `2.5s`.
static HEAD: LazyLock<Regex> = LazyLock::new(|| {
    built_in(r"(\B-)?(\b(\d+(d|h|m|min) ?)+)?(\d[\d.,'\xa0\u202f]*([eE][-+]?)?)?\z")
});
/// The same for its end.
static TAIL: LazyLock<Regex> =
    LazyLock::new(|| built_in(r"\A\d*([.,'\xa0\u202f]\d+)*([eE][-+]?\d+)?"));
/// What may follow `1m ` in one time. `512Mi` and `230ms` are columns of their own.
static LATER_PART: LazyLock<Regex> =
    LazyLock::new(|| built_in(r"\A[\d.]+ ?(h|m|min|s|secs?|seconds)\b"));
/// A count of repeats, whose comma matches none.
static REPEATS: LazyLock<Regex> = LazyLock::new(|| built_in(r"\{\d+,\d*\}"));
/// A word that starts the last line, such as a benchmark's name.
static LABEL: LazyLock<Regex> =
    LazyLock::new(|| built_in(r"^[ \t]*(\pL[\w.-]*(/\S*)?)[ \t:,].*\z"));

pub(super) fn compile(pattern: &str) -> Result<Regex, regex::Error> {
    let build = |pattern: &str| RegexBuilder::new(pattern).multi_line(true).crlf(true).build();
    // Version 0.1 matched bytes, so its logs may hold `(?-u)\S`. On text, that is read as `(?u)\S`.
    build(pattern).or_else(|error| {
        let flags = Regex::new(r"\(\?(\w*)(?:-u([:)])|(-\w*)u(\w*[:)]))")?;
        build(&flags.replace_all(pattern, "(?u${1}${2}${3}${4}")).map_err(|_| error)
    })
}

pub(super) fn built_in(pattern: &str) -> Regex {
    compile(pattern).expect("the tests compile each built-in pattern")
}

/// Shows `see` each match that is not empty, and the text that it is in.
pub(super) fn each_match(
    source: &Source,
    regex: &Regex,
    mut see: impl FnMut(&Captures<'_>, &str) -> Result<()>,
) -> Result<()> {
    source.windows(|window, mut range| {
        while !range.is_empty()
            && let Some(groups) = regex.captures_at(window, range.start)
            && let whole = groups.get_match()
            && whole.start() < range.end
        {
            if !whole.is_empty() {
                see(&groups, window)?;
            }
            range.start = window.ceil_char_boundary(whole.end().max(whole.start() + 1));
        }
        Ok(range.start)
    })?;
    Ok(())
}

/// Gives `take` the first group of each match, or the whole match if the pattern has no group.
/// Where the match begins or ends within a number, all of that number is taken.
pub(super) fn scan(source: &Source, regex: &Regex, take: &mut Take<'_>) -> Result<()> {
    let is_digit = |c: char| c.is_ascii_digit() || c == '.';
    let has_comma = REPEATS.replace_all(regex.as_str(), "").contains(',');
    each_match(source, regex, |groups, text| {
        let whole = groups.get_match();
        // Of alternatives that each have a group, only one takes part.
        let part = groups.iter().skip(1).flatten().next().unwrap_or(whole);
        let near = text.floor_char_boundary(whole.start().saturating_sub(CONTEXT));
        let (before, after) = (&text[near..whole.start()], &text[part.end()..]);
        let (mut head, mut tail) = ("", "");
        if part.start() == whole.start() && part.as_str().starts_with(is_digit) {
            head = HEAD.find(before).map_or("", |head| head.as_str());
            if !LATER_PART.is_match(&text[part.start()..]) {
                head = head.rsplit(' ').next().unwrap_or_default();
            }
        }
        if part.end() == whole.end() && part.as_str().ends_with(is_digit) {
            tail = TAIL.find(after).map_or("", |tail| tail.as_str());
        }
        // A pattern with a comma in it says for itself which commas belong to the number.
        if has_comma {
            head = head.rsplit(',').next().unwrap_or_default();
            tail = tail.split(',').next().unwrap_or_default();
        }
        let number = format!("{head}{}{tail}", part.as_str());
        let has_unit = !number.ends_with(is_digit)
            || after[tail.len()..].trim_start_matches(' ').starts_with(char::is_alphabetic);
        if (head.contains(',') || tail.contains(',')) && !has_unit {
            let number = quoted(&number);
            bail!("{number} may be one number or several: put its comma in the pattern");
        }
        let label = LABEL.captures(&text[near..text.ceil_char_boundary(whole.start() + 1)]);
        let label = label.filter(|line| line[0].len() < CONTEXT);
        take(label.as_ref().map_or("", |line| &line[1]), &number)
    })
}
