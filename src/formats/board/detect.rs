//! Tells a file's form from its content.

use serde::de::IgnoredAny;

use super::{
    Fault, Form, Overrides, Reading, counted, findings, number, program, table, text, yaml,
};

/// The most code or YAML that is read, since either takes many times its size in memory.
const MOST_CODE_BYTES: usize = 8 << 20;

/// Reads `text`. It may be replaced by a translation with the same lines, which offsets then refer to.
pub(super) fn read(text: &mut String, overrides: Overrides) -> Result<Reading, Fault> {
    if let Some(fenced) = inside_fences(text)? {
        *text = fenced;
    }
    if text.trim().is_empty() {
        return Err(Fault::of_file("it is empty"));
    }
    let starts_as_json = text.trim_start().starts_with(['{', '[']);
    match overrides.form {
        Some(syntax @ (Form::Json | Form::Code | Form::Yaml)) => read_as(syntax, text, overrides),
        Some(Form::Table) => table::read(text),
        _ if starts_as_json => read_bracketed(text, overrides),
        // A header is the surest sign, whatever titles stand above it.
        None if table::has_header(text) => table::read(text),
        _ => read_by_first_line(text, overrides),
    }
}

/// Reads JSON, or else a literal of some language.
fn read_bracketed(text: &mut String, overrides: Overrides) -> Result<Reading, Fault> {
    let Err(json_fault) = check_json(text) else {
        return findings::read(text, Form::Json, overrides);
    };
    let is_meant_as_json = text.trim_start()[1..].trim_start().starts_with('"');
    match read_as(Form::Code, text, overrides) {
        Err(fault) if is_meant_as_json && fault.is_about_syntax() => Err(json_fault),
        reading => reading,
    }
}

/// Tries rows of numbers, unless the first line is plainly something else; then YAML or code.
fn read_by_first_line(text: &mut String, overrides: Overrides) -> Result<Reading, Fault> {
    let is_comment = |line: &str| ["#", "//", "/*", "*"].iter().any(|mark| line.starts_with(mark));
    let mut lines = text.lines().map(str::trim);
    let line = lines.find(|line| !line.is_empty() && !is_comment(line)).unwrap_or_default();
    let is_code = line.starts_with(['{', '[', '('])
        || line.contains('=') && !line.starts_with("sep=") && text.contains(['{', '[', '(']);
    let after_colon = line.split_once(':').map(|(_, rest)| rest.trim());
    let is_yaml = line.starts_with("---")
        || after_colon.is_some_and(|rest| rest.is_empty() || rest.starts_with(['[', '{']));
    let may_be_yaml = (is_yaml || !is_code && (line.starts_with("- ") || line.contains(": ")))
        && !is_statement(line);

    if is_row(line) || !is_code && !is_yaml {
        let reading = counted::read(text, overrides.form).unwrap_or_else(|| table::read(text));
        if reading.is_ok() || is_row(line) || !may_be_yaml && !may_be_code(text) {
            return reading;
        }
    }
    if !may_be_yaml {
        return read_as(Form::Code, text, overrides);
    }
    // Lines cut from an object in a program look like YAML, but for the commas that end them.
    let is_excerpt = line.ends_with([',', '[', '{'])
        && text.len() <= MOST_CODE_BYTES
        && yaml::to_json(text).is_err();
    read_as(if is_excerpt { Form::Code } else { Form::Yaml }, text, overrides)
}

/// Whether a line with a colon is a program's, such as `def board():`, and not YAML.
fn is_statement(line: &str) -> bool {
    let key = line.split(':').next().unwrap_or_default();
    !line.starts_with("- ") && key.contains(['(', '{', '[', '='])
        || line.contains("::")
        || line.contains(" = ") && !matches!(key, "name" | "title" | "description")
        || matches!(
            key.split(' ').next(),
            Some("class" | "public" | "private" | "if" | "for" | "case" | "switch")
        )
}

fn may_be_code(text: &str) -> bool {
    let is_command =
        |line: &str| line.split_once(' ').is_some_and(|(word, _)| table::is_setting(word));
    text.contains(['{', '[', '(', '=']) || text.contains("when ") || text.lines().any(is_command)
}

/// A row's notes may look like code, but two numbers in front of any key show that it is a row.
fn is_row(line: &str) -> bool {
    let front = line.split(['=', ':']).next().unwrap_or_default();
    let cells = || front.split([',', ';', '|', '\t']);
    cells().filter(|cell| number::is_numeric(cell.trim())).count() == 2
        && !front.ends_with([')', ']', '}'])
        && !cells().take(1).any(table::leaves_bracket_open)
}

fn read_as(syntax: Form, text: &mut String, overrides: Overrides) -> Result<Reading, Fault> {
    match syntax {
        Form::Json => check_json(text)?,
        _ if text.len() > MOST_CODE_BYTES => {
            let most = MOST_CODE_BYTES >> 20;
            return Err(Fault::of_file(format!("it may be at most {most} MiB, as {syntax}")));
        }
        Form::Yaml => *text = yaml::to_json(text)?,
        _ => *text = program::with_private_names_kept(text),
    }
    findings::read(text, syntax, overrides)
}

fn check_json(text: &str) -> Result<(), Fault> {
    serde_json::from_str(text).map(|IgnoredAny| ()).map_err(|error| {
        let message = error.to_string();
        let cause = message.split(" at line ").next().unwrap_or_default();
        let message = format!("not valid JSON: {cause}, at column {}", error.column());
        Fault::at(text::start_of_line(text, error.line()), message)
    })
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
    let mut kept = String::new();
    let mut is_inside = false;
    let mut at = 0;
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
