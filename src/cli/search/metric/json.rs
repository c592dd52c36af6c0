//! Finds JSON among other output: one document, JSON Lines, or either between lines of a log.

use std::collections::HashSet;
use std::str::FromStr;

use anyhow::{Result, bail};
use serde_json::{Deserializer, Value};
use serde_json_path::JsonPath;

use super::pattern::built_in;
use super::text::{LONGEST, Source, Take};

/// The fields by which an object says what it is about.
const NAMES: [&str; 3] = ["fullname", "name", "command"];

/// A JSONPath, whose `$` or `$.` may be left out.
#[derive(Clone, Debug)]
pub(super) struct Path {
    path: JsonPath,
    /// The most ways in which it can reach one value. Each of them takes memory.
    ways: f64,
}

impl FromStr for Path {
    type Err = String;

    fn from_str(path: &str) -> Result<Self, String> {
        let whole = match path.chars().next() {
            Some('$') => path.into(),
            Some('.' | '[') => format!("${path}"),
            _ => format!("$.{path}"),
        };
        let path = JsonPath::parse(&whole).map_err(|error| {
            format!("{whole} is not a JSONPath, such as $.results[0].median or $['p(99)']: {error}")
        })?;
        // A further `..` may start at any of a value's 128 parents, and a list may repeat a step.
        let descents = whole.matches("..").skip(1).map(|_| 128.0);
        let lists = whole.split('[').map(|step| step.split(',').count() as f64);
        Ok(Self { path, ways: descents.chain(lists).product() })
    }
}

/// Gives `take` all that the path matches in each object or array that starts a line. A match that
/// is an array gives its items. Returns what was wrong with the last object that could not be read.
pub(super) fn scan(source: &Source, path: &Path, take: &mut Take<'_>) -> Result<Option<String>> {
    // What is indented after a broken document is a part of it, which the path does not mean.
    let (anywhere, at_margin) = (built_in(r"^[ \t\p{Cf}]*[{\[]"), built_in(r"^[{\[]"));
    let mut opening = &anywhere;
    let mut flaw = None;
    source.windows(|window, range| {
        let mut from = range.start;
        while let Some(found) = opening.find_at(window, from).filter(|it| it.start() < range.end) {
            let start = found.end() - 1;
            let text = &window[start..window.floor_char_boundary(start + LONGEST)];
            let mut documents = Deserializer::from_str(text).into_iter();
            from = found.end();
            match documents.next() {
                Some(Ok(document)) => {
                    let (whole, rest) = text.split_at(documents.byte_offset());
                    from = start + whole.len();
                    // In a log, "[1] done" is no document.
                    let rest = rest.trim_start_matches([' ', '\t']);
                    if text.starts_with('{') || rest.is_empty() || rest.starts_with(['\n', '\r']) {
                        opening = &anywhere;
                        path.take_from(&document, whole.len(), take)?;
                    }
                }
                Some(Err(error)) => {
                    let line: usize =
                        text.split_inclusive('\n').take(error.line() - 1).map(str::len).sum();
                    let rest = &text.as_bytes()[line + error.column().saturating_sub(1)..];
                    if error.is_eof() && start + text.len() < window.len() {
                        flaw =
                            Some(format!("a JSON document may be at most {} MiB", LONGEST >> 20));
                    } else if text.starts_with('{') {
                        // Python writes these. To pass over them would hide a measurement gone wrong.
                        if rest.starts_with(b"NaN") || rest.starts_with(b"Infinity") {
                            bail!("a document has NaN or Infinity, which JSON does not allow");
                        }
                        flaw = Some(format!("a JSON document is broken: {error}"));
                    }
                    // The line that broke one document may start the next.
                    if line > 0 {
                        (opening, from) = (&at_margin, start + line);
                    }
                }
                None => {}
            }
        }
        Ok(from)
    })?;
    Ok(flaw)
}

impl Path {
    fn take_from(&self, document: &Value, bytes: usize, take: &mut Take<'_>) -> Result<()> {
        if self.ways * bytes as f64 > 4.0 * LONGEST as f64 {
            bail!("the path could match too much of this document; use `..` once, and fewer lists");
        }
        let matches = self.path.query(document).into_iter().map(std::ptr::from_ref).collect();
        walk(document, &matches, false, &mut Vec::new(), take)
    }
}

/// Names each match by the keys and [`NAMES`] on the way to it. Its place in an array is no part of
/// its name, since an array may hold many measurements of one thing.
fn walk<'a>(
    value: &'a Value,
    matches: &HashSet<*const Value>,
    is_in_match: bool,
    names: &mut Vec<&'a str>,
    take: &mut Take<'_>,
) -> Result<()> {
    let is_match = is_in_match || matches.contains(&std::ptr::from_ref(value));
    match value {
        Value::Array(items) => {
            items.iter().try_for_each(|item| walk(item, matches, is_match, names, take))
        }
        Value::String(text) if is_match => take(&names.join("."), text),
        _ if is_match => take(&names.join("."), &value.to_string()),
        Value::Object(fields) => fields.iter().try_for_each(|(key, field)| {
            let depth = names.len();
            names.extend(NAMES.iter().find_map(|name| fields.get(*name)?.as_str()));
            names.push(key);
            walk(field, matches, false, names, take)?;
            names.truncate(depth);
            Ok(())
        }),
        _ => Ok(()),
    }
}
