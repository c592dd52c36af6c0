//! How a probe ended. The names of the fields are part of the log's format.

use serde::{Deserialize, Serialize};

use super::metric::Number;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Verdict {
    Pass,
    Fail,
    Skip,
    /// It told nothing about its value.
    Lost,
    /// It gave numbers.
    Measured,
}

impl Verdict {
    /// What a user may call an outcome.
    pub(super) const WORDS: [(&str, Self); 6] = [
        ("pass", Self::Pass),
        ("fail", Self::Fail),
        ("skip", Self::Skip),
        ("lost", Self::Lost),
        ("good", Self::Pass),
        ("bad", Self::Fail),
    ];

    pub(super) fn word(self) -> &'static str {
        match self {
            Self::Pass => "pass",
            Self::Fail => "fail",
            Self::Skip => "skip",
            Self::Lost => "lost",
            Self::Measured => "measured",
        }
    }
}

/// One that was recorded by hand has only an outcome, and perhaps numbers.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Ending {
    pub outcome: Verdict,
    /// With any unit, so that they keep their meaning when the limit's unit changes.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub measurements: Vec<Number>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub exit: Option<i32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub signal: Option<i32>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub timed_out: bool,
    /// Unset if the command never ran, as when its setup failed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub millis: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub setup_millis: Option<u64>,
}

impl Ending {
    pub(super) fn by_hand(outcome: Verdict) -> Self {
        Self {
            outcome,
            measurements: Vec::new(),
            exit: None,
            signal: None,
            timed_out: false,
            millis: None,
            setup_millis: None,
        }
    }

    /// Reads what a user typed: one of [`Verdict::WORDS`], or numbers.
    pub(super) fn typed(words: &[String]) -> Result<Self, String> {
        if let Some(&(_, verdict)) = Verdict::WORDS.iter().find(|(word, _)| words == [*word]) {
            return Ok(Self::by_hand(verdict));
        }
        let number = |word: &String| {
            word.parse().map_err(|_| {
                format!("{word} is no outcome: give one of pass, good, fail, bad, skip and lost, or finite numbers")
            })
        };
        let measurements = words.iter().map(number).collect::<Result<_, _>>()?;
        Ok(Self { measurements, ..Self::by_hand(Verdict::Measured) })
    }

    /// As a user would type it.
    pub(super) fn words(&self) -> String {
        match self.outcome {
            Verdict::Measured => {
                self.measurements.iter().map(Number::to_string).collect::<Vec<_>>().join(" ")
            }
            verdict => verdict.word().into(),
        }
    }

    pub(super) fn ended_in_setup(&self) -> bool {
        self.setup_millis.is_some() && self.millis.is_none()
    }

    /// How its process ended, in a few words.
    pub(super) fn how(&self) -> String {
        let how = match (self.exit, self.signal) {
            _ if self.timed_out => "timed out".into(),
            (Some(code), _) => format!("exit {code}"),
            (_, Some(signal)) => format!("signal {signal}"),
            _ => "by hand".into(),
        };
        if self.ended_in_setup() { format!("{how} in the setup") } else { how }
    }
}
