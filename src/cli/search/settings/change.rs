//! Settings by the names of their flags: to change some, and to write them as a command line.

use anyhow::Result;
use serde_json::Value;

use super::Settings;
use crate::cli::failure::refuse;
use crate::words::counted;

/// A list with more values is only counted in a command line.
const MOST_WRITTEN: usize = 20;

impl Settings {
    /// These settings without the flags named in `unset`, and with those that `changes` sets.
    pub(in crate::cli::search) fn changed_by(
        &self,
        changes: &Self,
        unset: &[String],
    ) -> Result<Self> {
        let mut fields = self.to_json();
        let mut list = self.list.clone();
        let keys = self.every_field();
        for name in unset {
            let flag = name.trim_start_matches('-');
            match keys.keys().find(|key| self.flag_of(key) == flag) {
                Some(key) => drop(fields.remove(key)),
                None => refuse!("--unset is {name}, which is no flag that a log keeps"),
            }
        }
        if !changes.list.is_empty() {
            fields.retain(|key, _| !["from", "to", "step"].contains(&key.as_str()));
            list = changes.list.clone();
        } else if changes.from.is_some() {
            list = [].into();
        }
        fields.extend(changes.to_json());
        Ok(Self { list, ..serde_json::from_value(fields.into())? })
    }

    /// The settings that the `flags` of a whole search stand for, where its log has these.
    pub(in crate::cli::search) fn resumed_with(&self, flags: Self) -> Result<Self> {
        if !flags.has_candidates() {
            // A log may be anyone's, so what is run always comes from the command line.
            return self.changed_by(&flags, &["command".into(), "setup".into()]);
        }
        // The command line that made an old log did not have to say this.
        let implied = self.noise.filter(|_| self.is_exact() && flags.shift.is_none());
        Ok(Self { noise: flags.noise.or(implied), ..flags })
    }

    /// What a user calls a field.
    pub(in crate::cli::search) fn name_of(&self, key: &str) -> String {
        match key {
            "command" => "words after --".into(),
            "candidates" | "known" => key.replace("known", "known results"),
            _ => format!("--{}", self.flag_of(key)),
        }
    }

    /// The flag that sets a field, without its dashes.
    fn flag_of(&self, key: &str) -> String {
        match key {
            "timeoutMillis" => "timeout".into(),
            "lowest" if self.is_bisect() => "fixed".into(),
            "oldEnds" => if self.lowest { "bad" } else { "good" }.into(),
            "newEnd" => if self.lowest { "good" } else { "bad" }.into(),
            _ => key.chars().fold(String::new(), |flag, letter| {
                let dash = if letter.is_ascii_uppercase() { "-" } else { "" };
                format!("{flag}{dash}{}", letter.to_ascii_lowercase())
            }),
        }
    }

    /// A command line that makes this search, quoted for a shell.
    pub(in crate::cli::search) fn command_line(&self) -> String {
        let mut words = vec!["eggladder".to_string(), self.program().into()];
        let mut fields = self.to_json();
        fields.remove("command");
        fields.remove("pathBase");
        if let Some(millis) = self.timeout_millis {
            fields.insert("timeoutMillis".into(), format!("{millis}ms").into());
        }
        match self.list.len() {
            0 => {}
            1..=MOST_WRITTEN => words.extend(["--values".into(), self.list.join(",")]),
            many => words.extend(["--values-file".into(), counted(many, "value")]),
        }
        // The order of `fields` is the alphabet's, which would part these.
        let first = ["from", "to", "step", "oldEnds", "newEnd"].map(|key| fields.remove_entry(key));
        for (key, value) in first.into_iter().flatten().chain(fields) {
            let values = if let Value::Array(values) = value { values } else { vec![value] };
            for value in values {
                words.push(format!("--{}", self.flag_of(&key)));
                match value {
                    Value::Bool(_) => {}
                    Value::String(text) => words.push(text),
                    number => words.push(number.to_string()),
                }
            }
        }
        if !self.command.is_empty() {
            words.push("--".into());
            words.extend(self.command.iter().cloned());
        }
        let quoter = shlex::Quoter::new().allow_nul(true);
        quoter.join(words.iter().map(String::as_str)).expect("only a NUL cannot be quoted")
    }
}
