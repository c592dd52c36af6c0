//! `--setup`, the one place where a value is written into a shell's script.

use anyhow::Result;

use super::Settings;
use crate::cli::failure::refuse;
use crate::words::quoted;

/// After any of these, the shell may read a word again, or read quotes in another way.
const NESTINGS: [&str; 5] = ["$(", "`", "<<", "$'", "eval "];

impl Settings {
    /// The script for `value`, in which that is one word and is never run.
    pub(in crate::cli::search) fn setup_for(&self, value: &str) -> Result<Option<String>> {
        let Some(script) = &self.setup else { return Ok(None) };
        let placeholder = self.placeholder();
        if value.chars().all(|c| c.is_alphanumeric() || "+-./:@_".contains(c)) {
            return Ok(Some(script.replace(placeholder, value)));
        }
        for (at, _) in script.match_indices(placeholder) {
            let before = &script[..at];
            let is_in_quotes = shlex::split(before).is_none();
            if is_in_quotes
                || before.ends_with('$')
                || NESTINGS.iter().any(|it| before.contains(it))
            {
                refuse!(
                    "the value {} might not arrive whole where --setup has {placeholder}; take that out of its quotes, or use \"$EGGLADDER_VALUE\"",
                    quoted(value)
                );
            }
        }
        Ok(Some(script.replace(placeholder, r#""$EGGLADDER_VALUE""#)))
    }
}
