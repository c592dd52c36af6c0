//! Whether two sets of flags make the same search, however they are spelt.

use serde_json::{Map, Value, json};

use super::Question;

/// The keys that `candidates` and `known` restate.
const RESTATED: [&str; 6] = ["from", "to", "step", "knownPass", "knownFail", "knownSkip"];

impl Question {
    /// The keys in which the two differ.
    pub(in crate::cli::search) fn differences(&self, other: &Self) -> Vec<String> {
        let [mut ours, theirs] = [self, other].map(Self::identity);
        if self.settings.list != other.settings.list {
            ours.insert("candidates".into(), "another list".into());
        }
        let keys = ours.keys().chain(theirs.keys());
        keys.filter(|&key| ours.get(key) != theirs.get(key)).cloned().collect()
    }

    fn identity(&self) -> Map<String, Value> {
        let defaults = json!({"jobs": 1, "passCost": 1, "failureCost": 1, "noise": "auto"});
        let mut fields = self.settings.to_json();
        fields.retain(|key, value| !RESTATED.contains(&key.as_str()) && defaults[key] != *value);
        let range = self.values.range().map(|range| (range.first, range.step, range.count));
        fields.insert("candidates".into(), json!(range));
        fields.insert("known".into(), json!(self.known));
        fields
    }
}
