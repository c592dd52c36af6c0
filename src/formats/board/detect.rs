//! Tells a file's form from its content.

use super::text::offset_in;
use super::{Fault, Form, Overrides, Reading, code, data, judges, number, table, tree};

/// The most code or YAML that is read, since either takes many times its size in memory.
const MOST_CODE_BYTES: usize = 8 << 20;

/// Reads `text`. It may be replaced by a part of it on the same lines, which offsets then refer to.
pub(super) fn read(text: &mut String, overrides: Overrides) -> Result<Reading, Fault> {
    if let Some(fenced) = inside_fences(text)? {
        *text = fenced;
    }
    let text = &*text;
    let start = text.trim_start();
    let read = |syntax, root| data::read(&root, syntax, overrides.form);
    let read_as = |syntax| read(syntax, parse(syntax, text, overrides.form)?);
    match overrides.form {
        _ if start.is_empty() => Err(Fault::of_file("it is empty")),
        Some(syntax @ (Form::Json | Form::Code | Form::Yaml)) => read_as(syntax),
        Some(Form::Table) => table::read(text, overrides),
        _ if start.starts_with(['{', '[']) => match parse(Form::Json, text, None) {
            Ok(root) => read(Form::Json, root),
            Err(fault) if start[1..].trim_start().starts_with('"') => {
                read(Form::Code, parse(Form::Code, text, overrides.form).or(Err(fault))?)
            }
            Err(_) => read_as(Form::Code),
        },
        // A header is the surest sign, whatever titles stand above it.
        None if table::has_header(text) => table::read(text, overrides),
        _ => {
            let line = first_line(text);
            let has_key = has_key(line);
            if is_row(line) || !line.contains(['{', '[', '(']) && !line.ends_with(':') {
                let rows = judges::read(text, overrides.form);
                let rows = rows.unwrap_or_else(|| table::read(text, overrides));
                let may_be_code =
                    text.contains(['{', '[', '(', '=']) || text.lines().any(is_command);
                if rows.is_ok() || is_row(line) || !may_be_code && !has_key {
                    return rows;
                }
            }
            // Lines cut from an object in a program look like YAML, but for the commas that end them.
            let is_excerpt = line.ends_with([',', '[', '{'])
                && (line.starts_with(char::is_numeric) || parse(Form::Yaml, text, None).is_err());
            read_as(if has_key && !is_excerpt { Form::Yaml } else { Form::Code })
        }
    }
}

fn parse(syntax: Form, text: &str, forced: Option<Form>) -> Result<tree::Node, Fault> {
    tree::check_size(text)?;
    match syntax {
        Form::Json => tree::from_json(text),
        _ if text.len() > MOST_CODE_BYTES => {
            let most = MOST_CODE_BYTES >> 20;
            Err(Fault::of_file(format!("it may be at most {most} MiB, as {syntax}")))
        }
        Form::Yaml => tree::from_yaml(text),
        _ => code::parse(text, forced),
    }
}

fn first_line(text: &str) -> &str {
    let is_comment = |line: &str| ["#", "//", "/*", "*"].iter().any(|mark| line.starts_with(mark));
    let mut lines = text.lines().map(str::trim);
    lines.find(|line| !line.is_empty() && !is_comment(line)).unwrap_or_default()
}

/// Whether a line starts YAML, and is not a program's, as `class Board:` and `size: int = 30` are.
fn has_key(line: &str) -> bool {
    let (key, value) = line.split_once(':').unwrap_or(("", "none"));
    let is_prose = matches!(key, "name" | "title" | "description");
    let is_code = key.contains(['(', '{', '[', '='])
        || key.starts_with("class ")
        || value.contains(" = ") && !is_prose;
    line.starts_with("---")
        || line.starts_with("- ")
        || !is_code && (value.is_empty() || value.starts_with([' ', '[', '{']))
}

/// A row's notes may look like code, but two numbers in front of any key show that it is a row.
fn is_row(line: &str) -> bool {
    let front = line.split(['=', ':']).next().unwrap_or_default();
    let cells = || front.split([',', ';', '|', '\t']);
    cells().filter(|cell| number::is_numeric(cell.trim())).count() == 2
        && !front.ends_with([')', ']', '}'])
        && !cells().take(1).any(table::leaves_bracket_open)
}

fn is_command(line: &str) -> bool {
    line.split_once(' ').is_some_and(|(word, _)| table::is_setting(word))
}

/// The text with all but its Markdown code blocks blanked, if it has any.
fn inside_fences(text: &str) -> Result<Option<String>, Fault> {
    let is_fence = |line: &str| {
        let rest = ["```", "~~~"].iter().find_map(|mark| line.trim().strip_prefix(mark));
        rest.is_some_and(|rest| rest.trim().chars().all(|c| c.is_alphanumeric() || c == '+'))
    };
    if text.lines().filter(|line| is_fence(line)).count() < 2 {
        return Ok(None);
    }
    let mut kept = String::new();
    let mut is_inside = false;
    for line in text.split_inclusive('\n') {
        is_inside ^= is_fence(line);
        let is_data = line.contains(|c: char| c.is_ascii_digit())
            && (!line.contains(char::is_alphabetic) || line.contains(['=', '{']));
        if !is_inside && is_data {
            let fault =
                "this looks like data, but is outside the code block; move it in, or remove it";
            return Err(Fault::at(offset_in(text, line), fault));
        }
        kept.push_str(if is_inside && !is_fence(line) { line } else { "\n" });
    }
    Ok(Some(kept))
}
