//! Tells a file's form from its content.

use serde::de::IgnoredAny;

use super::{Fault, Form, Overrides, Reading, counted, findings, number, table, text, yaml};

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
    let is_comment = |line: &str| ["#", "//", "/*", "*"].iter().any(|mark| line.starts_with(mark));
    let mut lines = text.lines().map(str::trim);
    let line = lines.find(|line| !line.is_empty() && !is_comment(line)).unwrap_or_default();
    let starts_as_json = text.trim_start().starts_with(['{', '[']);
    let is_row = !starts_as_json && is_row(line);
    let is_code = line.starts_with(['{', '[', '('])
        || line.contains('=') && !line.starts_with("sep=") && text.contains(['{', '[', '(']);
    let after_colon = line.split_once(':').map(|(_, rest)| rest.trim());
    let is_yaml = line.starts_with("---")
        || after_colon.is_some_and(|rest| rest.is_empty() || rest.starts_with(['[', '{']));
    let may_be_yaml = !is_code && (is_yaml || line.starts_with("- ") || line.contains(": "));

    match overrides.form {
        Some(syntax @ (Form::Json | Form::Code | Form::Yaml)) => {
            return read_as(syntax, text, overrides);
        }
        Some(Form::Table) => return table::read(text),
        _ if starts_as_json && check_json(text).is_ok() => {
            return findings::read(text, Form::Json, overrides);
        }
        None if !starts_as_json && table::has_header(text) => return table::read(text),
        _ if is_row || !is_code && !is_yaml => {
            let reading = counted::read(text, overrides.form).unwrap_or_else(|| table::read(text));
            let has_commands = text
                .lines()
                .any(|line| line.split_once(' ').is_some_and(|(word, _)| table::is_setting(word)));
            let may_be_other = may_be_yaml || has_commands || text.contains(['{', '[', '(', '=']);
            if reading.is_ok() || is_row || !may_be_other {
                return reading;
            }
        }
        _ => {}
    }
    // A line of Python, Kotlin or C++ may end in a colon too.
    let key = line.split(':').next().unwrap_or_default();
    let is_statement = key.contains(['(', '='])
        || line.contains("::")
        || line.contains(" = ")
        || key.starts_with("class ")
        || key == "public"
        || key == "private";
    if (may_be_yaml || is_yaml && !starts_as_json && !key.contains('=')) && !is_statement {
        let original = text.clone();
        return read_as(Form::Yaml, text, overrides).or_else(|fault| {
            match *text == original && text.contains([';', ',']) {
                true => read_as(Form::Code, text, overrides).map_err(|_| fault),
                false => Err(fault),
            }
        });
    }
    let is_meant_as_json = starts_as_json && text.trim_start()[1..].trim_start().starts_with('"');
    read_as(Form::Code, text, overrides).map_err(|fault| match check_json(text) {
        Err(syntax) if is_meant_as_json && fault.is_about_syntax() => syntax,
        _ => fault,
    })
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
        _ => {}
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
