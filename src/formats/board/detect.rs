//! Tells a file's form from its content.

use super::json_node::Node;
use super::{Fault, Form, Overrides, Reading, code, counted, data, number, table, yaml};

/// The most code or YAML that is read. Turning it into JSON takes several times its size.
const MOST_TRANSLATED: usize = 8 << 20;

/// Reads `text`. It may be replaced by a translation with the same lines, which offsets then refer to.
pub(super) fn read(text: &mut String, overrides: Overrides) -> Result<Reading, Fault> {
    if let Some(fenced) = inside_fences(text)? {
        *text = fenced;
    }
    let is_comment = |line: &str| ["#", "//", "/*", "*"].iter().any(|mark| line.starts_with(mark));
    let Some(first) = text.lines().map(str::trim).find(|line| !line.is_empty()) else {
        return Err(Fault { at: None, message: "it is empty".into() });
    };
    let is_json = first.starts_with(['{', '[']);
    let line = text
        .lines()
        .map(str::trim)
        .find(|line| !line.is_empty() && !is_comment(line))
        .unwrap_or_default();
    let is_code = line.starts_with(['{', '[', '('])
        || line.contains('=') && !line.starts_with("sep=") && text.contains(['{', '[', '(']);
    let after_colon = line.split_once(':').map(|(_, rest)| rest.trim());
    let is_yaml = line.starts_with("---")
        || after_colon.is_some_and(|rest| rest.is_empty() || rest.starts_with(['[', '{']));
    let may_be_yaml = line.starts_with("- ") || line.contains(": ");

    // A row's notes may look like code, but two numbers in front of any key show that it is a row.
    let front = line.split(['=', ':']).next().unwrap_or_default();
    let is_row = !is_json
        && front
            .split([',', ';', '|', '\t'])
            .filter(|cell| number::is_numeric(cell.trim()))
            .count()
            == 2
        && !front.ends_with([')', ']', '}']);
    let (is_code, is_yaml) = (is_code && !is_row, is_yaml && !is_row);

    let syntax = match overrides.form {
        Some(syntax @ (Form::Json | Form::Code | Form::Yaml)) => syntax,
        Some(Form::Table) => return as_table(text),
        _ if is_json && Node::root(text).is_ok() => Form::Json,
        // A header is the surest sign, whatever titles stand above it.
        None if !is_json
            && !matches!(table::read_with_header(text), Ok(None))
            && (!is_code || as_table(text).is_ok()) =>
        {
            return as_table(text);
        }
        _ if is_code && (is_json || !is_yaml) => Form::Code,
        _ if is_yaml => Form::Yaml,
        _ => match counted::read(text, overrides.form).unwrap_or_else(|| as_table(text)) {
            Err(_) if may_be_yaml => Form::Yaml,
            reading => return reading,
        },
    };
    if syntax != Form::Json {
        let translate = if syntax == Form::Code { code::to_json } else { yaml::to_json };
        let too_long = || Fault {
            at: None,
            message: format!("it may be at most {} MiB, as {syntax}", MOST_TRANSLATED >> 20),
        };
        let translated =
            if text.len() <= MOST_TRANSLATED { translate(text) } else { Err(too_long()) };
        match translated {
            Ok(json) if !is_json || Node::root(&json).is_ok() => *text = json,
            // What begins as JSON is likeliest meant as JSON, whose error is then the clearest.
            _ if is_json => return Err(Node::root(text).err().unwrap_or_else(too_long)),
            failed => return Err(failed.err().unwrap_or_else(too_long)),
        }
    }
    let root = Node::root(text).map_err(|fault| match syntax {
        Form::Code => Fault {
            message: "this is not plain data, such as `ladders = {3: 22}`; code is never run"
                .into(),
            ..fault
        },
        _ => fault,
    })?;
    data::read(root, syntax, overrides)
}

fn as_table(text: &str) -> Result<Reading, Fault> {
    let draft =
        table::read_with_header(text)?.map_or_else(|| table::read_without_header(text), Ok)?;
    Ok(Reading::of(Form::Table, vec![draft]))
}

/// The text with all but its Markdown code blocks blanked, if it has any.
fn inside_fences(text: &str) -> Result<Option<String>, Fault> {
    let is_fence = |line: &str| {
        ["```", "~~~"].iter().any(|mark| {
            line.trim_start()
                .strip_prefix(mark)
                .is_some_and(|rest| rest.trim().chars().all(|c| c.is_alphanumeric() || c == '+'))
        })
    };
    if text.lines().filter(|line| is_fence(line)).count() < 2 {
        return Ok(None);
    }
    let (mut kept, mut is_inside, mut at) = (String::new(), false, 0);
    for line in text.split_inclusive('\n') {
        is_inside ^= is_fence(line);
        let is_data = line.contains(|c: char| c.is_ascii_digit())
            && (!line.contains(char::is_alphabetic) || line.contains(['=', '{']));
        if !is_inside && is_data {
            return Err(Fault::at(
                at,
                "this looks like data, but is outside the code block; move it in, or remove it",
            ));
        }
        kept.push_str(if is_inside && !is_fence(line) { line } else { "\n" });
        at += line.len();
    }
    Ok(Some(kept))
}
