//! What is known of a test's noise, and how sure the answer must be.

use super::error::{Error, ErrorKind};

/// What to expect of the outcomes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum NoiseKind {
    /// Nothing is assumed, and the answer is checked before it is given.
    #[default]
    Auto,
    /// Each outcome is believed, and a contradiction is refused. This takes the fewest probes.
    None,
    /// A hint that the threshold is sharp, and that outcomes on either side are wrong at some rate.
    Flaky,
    /// A hint that failures grow commoner little by little. The threshold is the last value that passes
    /// more often than not.
    Gradual,
}

/// What is known of the noise, and how sure the answer must be.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Noise {
    /// What to expect.
    pub kind: NoiseKind,
    /// The chance of a failure on the passing side. It is learnt if `None`.
    pub false_break_rate: Option<f64>,
    /// The chance of a pass on the failing side. If both rates are given they are believed, with no check.
    pub false_survival_rate: Option<f64>,
    /// How often an answer must be right: 0.5 to 0.9999.
    pub confidence: f64,
}

impl Default for Noise {
    fn default() -> Self {
        Self::new(NoiseKind::Auto)
    }
}

impl Noise {
    /// Noise of unknown rates, and a confidence of 0.95.
    pub fn new(kind: NoiseKind) -> Self {
        Self { kind, false_break_rate: None, false_survival_rate: None, confidence: 0.95 }
    }

    /// The rates of false failures and of false passes, if both are given.
    pub(super) fn rates(&self) -> Option<[f64; 2]> {
        Some([self.false_break_rate?, self.false_survival_rate?])
    }

    pub(super) fn has_a_rate(&self) -> bool {
        self.false_break_rate.or(self.false_survival_rate).is_some()
    }

    pub(super) fn check(&self) -> Result<(), Error> {
        const FAILS: &str = "noise.false_break_rate";
        const PASSES: &str = "noise.false_survival_rate";
        if !(0.5..=0.9999).contains(&self.confidence) {
            return Err(Error::invalid(
                "noise.confidence",
                self.confidence,
                "but must be from 0.5 to 0.9999",
            ));
        }
        for (path, rate) in [(FAILS, self.false_break_rate), (PASSES, self.false_survival_rate)] {
            let Some(rate) = rate else { continue };
            if matches!(self.kind, NoiseKind::Gradual | NoiseKind::None) {
                return Err(Error::conflict(
                    path,
                    "noise.kind",
                    "only flaky noise has fixed rates",
                ));
            }
            if !(0.0..1.0).contains(&rate) {
                return Err(Error::invalid(path, rate, "but must be at least 0 and under 1"));
            }
        }
        match self.rates() {
            Some([fails, passes]) if fails + passes >= 1.0 => {
                let fault = format_args!(" is {passes}, but they must add up to less than 1");
                Err(Error::at(ErrorKind::Conflict, FAILS, format_args!("is {fails} and"))
                    .then(PASSES, fault))
            }
            _ => Ok(()),
        }
    }
}
