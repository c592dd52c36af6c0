//! A search in its user's own values: give it the question and the probes, and ask what is next.
//!
//! This is the `Search` RPC without the network. It does no I/O and keeps no state, so the same question
//! and probes always get the same answer.
//!
//! ```
//! use eggladder::search::{Candidates, Outcome, Probe, Question, Search, Status};
//!
//! let search = Search::new(Question::new(Candidates::range("64Mi", "4Gi", "64Mi")))?;
//! let mut probes = Vec::new();
//! let answer = loop {
//!     let answer = search.answer(&probes)?;
//!     let Some(value) = answer.next.first() else { break answer };
//!     let mebibytes: u32 = value.trim_end_matches("Mi").parse()?;
//!     let outcome = if mebibytes <= 1_000 { Outcome::Pass } else { Outcome::Fail };
//!     probes.push(Probe::new(value, outcome));
//! };
//! assert_eq!(answer.status, Status::Found);
//! assert_eq!(answer.last_pass.as_deref(), Some("960Mi"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod answer;
mod budget;
#[cfg(feature = "server")]
mod demand;
mod error;
mod evidence;
mod exact;
mod finding;
mod gate;
mod history;
mod noise;
mod noisy;
mod note;
mod plan;
mod plot;
mod probe;
mod question;
mod tell;
mod values;

pub use self::answer::{Answer, BeliefRun, Change, LevelShift, Span, Status, Suspect, WorstCase};
use self::budget::Budget;
pub use self::error::{Error, ErrorKind};
use self::evidence::Evidence;
use self::gate::Gate;
pub use self::noise::{Noise, NoiseKind};
pub use self::note::{Note, Reason};
pub use self::probe::{Outcome, Probe};
#[cfg(feature = "server")]
pub(crate) use self::question::MOST_PARALLEL;
pub use self::question::{Baseline, Candidates, Commit, Direction, Limit, Question, Shift};
#[cfg(feature = "cli")]
pub(crate) use self::values::Steps;
use self::values::Values;
use crate::formats::amount::Amount;
use crate::solver::pace::{Pace, finish};

/// A question that has been checked, ready to be asked with any probes.
pub struct Search {
    /// The settings. Its `candidates` is left empty, since `values` has taken them.
    question: Question,
    values: Values,
    margin: Option<Amount>,
    /// As a floor of `values`.
    guess: Option<u64>,
    /// With a baseline, the candidate whose outcome says whether the threshold has regressed.
    gate: Option<Gate>,
}

impl Search {
    /// Checks a question. The time and the memory follow the length of a list or a history. A range takes
    /// next to none, unless its precision is a tiny percentage, which can take 32 MiB.
    pub fn new(mut question: Question) -> Result<Self, Error> {
        question.check()?;
        let precision = question::amount("precision", question.precision.as_deref())?;
        let margin = question::amount("margin", question.margin.as_deref())?;
        let candidates = std::mem::replace(&mut question.candidates, Candidates::List(Vec::new()));
        let mut values = Values::new(candidates, &question, precision)?;
        if let Some(margin) = &margin {
            // Only the error is wanted: a margin that does not suit these candidates is refused now.
            values.with_margin(1, margin)?;
        }
        let gate = question.baseline.as_ref().map(|it| Gate::new(it, &mut values)).transpose()?;
        let guess = match (&question.guess, &question.baseline) {
            (Some(guess), _) => Some(values.guess("guess", guess)?),
            (None, Some(baseline)) => Some(values.guess("baseline.value", &baseline.value)?),
            (None, None) => None,
        };
        Ok(Self { question, values, margin, guess, gate })
    }

    /// What to test next and what is known, after `probes` in the order in which they began.
    ///
    /// On a range or a list the time follows the probes, and hardly the candidates. On a graph it is a few
    /// passes over the commits for each that was probed.
    pub fn answer(&self, probes: &[Probe]) -> Result<Answer, Error> {
        finish(self.paced_answer(probes, &mut Pace::default()))
    }

    /// The usual spelling of a candidate, or `None` if the text is not one.
    pub fn candidate(&self, text: &str) -> Option<String> {
        let location = self.values.locate(text).filter(|location| location.is_exact)?;
        self.values.get(location.floor)
    }

    /// The range in a standard form, so that two spellings of it compare equal. `None` for other candidates.
    #[cfg(feature = "cli")]
    pub(crate) fn range(&self) -> Option<Steps> {
        self.values.steps()
    }

    pub(crate) async fn paced_answer(
        &self,
        probes: &[Probe],
        pace: &mut Pace,
    ) -> Result<Answer, Error> {
        let mut evidence = Evidence::new(self, probes, pace).await?;
        if self.question.can_err() {
            evidence.forget_what_now_skips();
        }
        let budget = Budget::new(self, &evidence);
        let finding = match self.values.history() {
            Some(history) => plan::on_a_graph(self, history, &mut evidence, &budget, pace).await?,
            None => plan::on_a_line(self, &evidence, &budget, pace).await?,
        };
        Ok(tell::answer(self, &evidence, &budget, finding))
    }
}
