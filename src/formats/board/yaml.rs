//! Turns YAML into JSON with the same lines.

use saphyr_parser::{Event, Parser, ScalarStyle};

use super::Fault;
use super::text::start_of_line;

const MOST_DEPTH: usize = 32;

pub(super) fn to_json(text: &str) -> Result<String, Fault> {
    let at_line = |line, message: &str| Fault::at(start_of_line(text, line), message);
    let mut json = String::new();
    let mut lines = 1;
    // For each open collection, whether it is a map, and how many nodes it has so far.
    let mut open: Vec<(bool, usize)> = Vec::new();
    for event in Parser::new_from_str(text) {
        let (event, span) = event.map_err(|error| {
            at_line(error.marker().line(), &format!("not valid YAML: {}", error.info()))
        })?;
        let line = span.start.line();
        let is_key = open.last().is_some_and(|&(is_map, nodes)| is_map && nodes % 2 == 0);
        let node = match &event {
            Event::SequenceEnd | Event::MappingEnd => {
                json.push(if open.pop().is_some_and(|(is_map, _)| is_map) { '}' } else { ']' });
                continue;
            }
            Event::Scalar(value, ScalarStyle::Plain, ..)
                if !is_key && matches!(&**value, "" | "~" | "null") =>
            {
                "null".into()
            }
            Event::Scalar(value, ScalarStyle::Plain, ..)
                if !is_key
                    && (matches!(&**value, "true" | "false")
                        || serde_json::from_str::<f64>(value).is_ok()) =>
            {
                value.to_string()
            }
            Event::Scalar(value, ..) => serde_json::Value::from(&**value).to_string(),
            Event::SequenceStart(..) | Event::MappingStart(..)
                if is_key || open.len() == MOST_DEPTH =>
            {
                return Err(at_line(line, "this is nested in a way that no board is"));
            }
            Event::SequenceStart(..) => "[".into(),
            Event::MappingStart(..) => "{".into(),
            // A few aliases can stand for billions of nodes.
            Event::Alias(_) => {
                return Err(at_line(line, "YAML aliases are not read; write the value out"));
            }
            _ => continue,
        };
        match open.last_mut() {
            None if !json.is_empty() => {
                return Err(at_line(line, "a second YAML document starts here; keep one"));
            }
            None => {}
            Some((is_map, nodes)) => {
                if *nodes > 0 {
                    json.push(if *is_map && !is_key { ':' } else { ',' });
                }
                *nodes += 1;
            }
        }
        json.extend(std::iter::repeat_n('\n', line.saturating_sub(lines)));
        lines = lines.max(line);
        json.push_str(&node);
        if matches!(event, Event::SequenceStart(..) | Event::MappingStart(..)) {
            open.push((node == "{", 0));
        }
    }
    Ok(json)
}
