//! What a search is asked, and which settings go together.

use std::num::NonZeroU32;

use super::error::{Error, ErrorKind};
use super::noise::{Noise, NoiseKind};
use crate::formats::amount::Amount;
use crate::solver::eggs::Costs;
use crate::words::quoted;

/// The most probes that may run at once.
pub(crate) const MOST_PARALLEL: u32 = 64;

/// A search's settings. Start from [`Question::new`] and set fields. Values and amounts are text, with
/// decimals and units: `"0.25"`, `"64Mi"`, `"200ms"`, and for an amount also `"5%"`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Question {
    /// The values to choose among. Early ones pass and later ones fail.
    pub candidates: Candidates,
    /// Early values fail and later ones pass. On a graph: find the commit that fixed it.
    pub lowest: bool,
    /// For a range: end when the two sides are this close. A percentage is of the passing side.
    pub precision: Option<String>,
    /// For a range: how far on the safe side the recommended value is.
    pub margin: Option<String>,
    /// What the last pass probably is, or on a graph the culprit. It is checked, not trusted.
    pub guess: Option<String>,
    /// How many probes may fail.
    pub max_failures: Option<NonZeroU32>,
    /// Give up after so many probes. `None` is 1,000, or no bound with [`NoiseKind::None`] and a top.
    pub max_probes: Option<NonZeroU32>,
    /// How many skips in a row end the search, and how many may lie between the two sides before the
    /// rest are taken to be skipped too. `None` is 24.
    pub max_skips: Option<NonZeroU32>,
    /// What a pass and a failure cost.
    pub costs: Costs,
    /// The most probes that may run at once: 1 to 64.
    pub parallel: u32,
    /// No probe is more than twice the highest pass, even where the top is known.
    pub climb: bool,
    /// `None` assumes nothing, and checks the answer. With a shift, only its confidence is used.
    pub noise: Option<Noise>,
    /// Probes give a number, which must keep to this.
    pub limit: Option<Limit>,
    /// Probes give a number, and the question is where its level changed.
    pub shift: Option<Shift>,
    /// An earlier answer to compare with.
    pub baseline: Option<Baseline>,
    /// What moving to another value costs, such as a build, as a multiple of one probe.
    pub setup_cost: Option<f64>,
    /// What the numbers are in, such as `ms`, for the plot and the notes.
    pub measurement_unit: String,
    /// Fill in [`Answer::belief`](super::Answer::belief).
    pub include_belief: bool,
    /// Fill in [`Answer::svg`](super::Answer::svg).
    pub include_svg: bool,
}

/// The values to choose among.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Candidates {
    /// Evenly spaced numbers: see [`Candidates::range`].
    #[non_exhaustive]
    Range {
        /// The first.
        from: String,
        /// None is above this. Empty if the top is unknown.
        to: String,
        /// The distance between them. When empty it is 1, or as fine as the precision needs.
        step: String,
    },
    /// Distinct text, in order.
    List(Vec<String>),
    /// Some values of a long list: see [`Candidates::part_of_list`].
    #[non_exhaustive]
    PartOfList {
        /// The length of the whole list.
        length: u64,
        /// The values that are known, each after its position from 0.
        values: Vec<(u64, String)>,
    },
    /// A history with merges: see [`Candidates::graph`].
    #[non_exhaustive]
    Graph {
        /// The suspects, parents first. One culprit and all its descendants fail, or none does.
        commits: Vec<Commit>,
        /// Commits before the suspects, which should pass. With any, the search first tests the ends.
        good: Vec<String>,
        /// Take it as a fact that `good` pass, and that one of `commits` is the culprit.
        trust_ends: bool,
    },
}

impl Candidates {
    /// Numbers from `from` to `to` by `step`. Leave `to` empty if the top is unknown, and `step` for 1.
    pub fn range(from: impl Into<String>, to: impl Into<String>, step: impl Into<String>) -> Self {
        Self::Range { from: from.into(), to: to.into(), step: step.into() }
    }

    /// A list of which only some values are at hand. An answer writes any other as `#` and its position,
    /// and lists it in [`Answer::unnamed`](super::Answer::unnamed).
    pub fn part_of_list(length: u64, values: Vec<(u64, String)>) -> Self {
        Self::PartOfList { length, values }
    }

    /// The suspects of a history, and the commits before them that should pass.
    pub fn graph(commits: Vec<Commit>, good: Vec<String>, trust_ends: bool) -> Self {
        Self::Graph { commits, good, trust_ends }
    }
}

/// One suspect of a history.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Commit {
    /// Any distinct text, such as a hash.
    pub id: String,
    /// The indices of its parents, which must be earlier entries.
    pub parents: Vec<u32>,
    /// The ids of its parents that are no suspects. Each parent of the culprit must pass.
    pub outside_parents: Vec<String>,
}

impl Commit {
    /// A commit, with the indices of its parents.
    pub fn new(id: impl Into<String>, parents: Vec<u32>) -> Self {
        Self { id: id.into(), parents, outside_parents: Vec::new() }
    }
}

/// A value passes if its typical (median) number keeps to this.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Limit {
    /// The last number that passes.
    pub value: f64,
    /// Whether it is the greatest that passes, and not the least.
    pub is_most: bool,
    /// Avoid any failure: stay short of where the fitted curve meets the limit. This is a best effort.
    pub predict: bool,
}

impl Limit {
    /// Numbers up to `value` pass.
    pub fn at_most(value: f64) -> Self {
        Self { value, is_most: true, predict: false }
    }

    /// Numbers from `value` up pass.
    pub fn at_least(value: f64) -> Self {
        Self { value, is_most: false, predict: false }
    }

    /// How far past the limit a number is. It is at most 0 for a pass.
    pub(super) fn excess(&self, number: f64) -> f64 {
        if self.is_most { number - self.value } else { self.value - number }
    }
}

/// The change in a number's level to look for.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Shift {
    /// The way that counts, from early candidates to later ones. `None` for either.
    pub direction: Option<Direction>,
    /// The smallest change that matters, as a fraction of the old level: 0.0001 to 1,000.
    pub least_change: f64,
}

impl Default for Shift {
    fn default() -> Self {
        Self { direction: None, least_change: 0.05 }
    }
}

/// Which way a level moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    /// The number rises.
    Up,
    /// The number falls.
    Down,
}

/// An earlier answer. It is the guess too, unless there is another.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Baseline {
    /// Its last pass.
    pub value: String,
    /// How much worse this answer may be: an amount, or a percentage of `value`.
    pub tolerance: Option<String>,
}

impl Baseline {
    /// A baseline with no tolerance.
    pub fn new(value: impl Into<String>) -> Self {
        Self { value: value.into(), tolerance: None }
    }

    /// The tolerance, unless it is 0. An amount must be more than that, and 0 suits a list too.
    pub(super) fn allowance(&self) -> Option<&str> {
        let is_zero = |text: &str| {
            let digits =
                text.trim().trim_end_matches(|last: char| last == '%' || last.is_alphabetic());
            digits.parse() == Ok(0.0)
        };
        self.tolerance.as_deref().filter(|text| !is_zero(text))
    }
}

pub(super) fn amount(path: &str, text: Option<&str>) -> Result<Option<Amount>, Error> {
    let Some(text) = text else { return Ok(None) };
    let refuse = |fault| Error::invalid(path, quoted(text), format_args!("but {fault}"));
    text.trim().parse().map(Some).map_err(refuse)
}

impl Question {
    /// The plainest search: one probe at a time, with no caps, and an answer that is checked.
    pub fn new(candidates: Candidates) -> Self {
        Self {
            candidates,
            lowest: false,
            precision: None,
            margin: None,
            guess: None,
            max_failures: None,
            max_probes: None,
            max_skips: None,
            costs: Costs::default(),
            parallel: 1,
            climb: false,
            noise: None,
            limit: None,
            shift: None,
            baseline: None,
            setup_cost: None,
            measurement_unit: String::new(),
            include_belief: false,
            include_svg: false,
        }
    }

    /// The noise to plan for. A shift takes only the confidence.
    pub(super) fn noise(&self) -> Noise {
        let given = self.noise.unwrap_or_default();
        match self.shift {
            None => given,
            Some(_) => Noise { confidence: given.confidence, ..Noise::default() },
        }
    }

    /// Whether a value may give different outcomes.
    pub(super) fn can_err(&self) -> bool {
        self.noise().kind != NoiseKind::None && self.noise().rates() != Some([0.0; 2])
    }

    /// Whether a precision in percent needs several values to each step, as a gradual threshold does. The
    /// exact plan's bound under a cap is for whole steps, so only a hint splits them there.
    pub(super) fn needs_fine_rungs(&self) -> bool {
        match self.noise().kind {
            NoiseKind::Gradual => true,
            NoiseKind::Auto => {
                self.max_failures.is_none() && !self.noise().has_a_rate() && self.shift.is_none()
            }
            NoiseKind::Flaky | NoiseKind::None => false,
        }
    }

    pub(super) fn predicts(&self) -> bool {
        self.limit.is_some_and(|limit| limit.predict)
    }

    /// Checks all but the candidates and what is measured in their units.
    pub(super) fn check(&self) -> Result<(), Error> {
        self.check_numbers()?;
        self.noise.unwrap_or_default().check()?;
        self.check_shift()?;
        match self.candidates {
            Candidates::Range { .. } => Ok(()),
            Candidates::List(_) | Candidates::PartOfList { .. } => self.check_distances("a list"),
            Candidates::Graph { .. } => self.check_distances("a history").and(self.check_graph()),
        }
    }

    fn check_numbers(&self) -> Result<(), Error> {
        const UNIT_BYTES: usize = 20;
        if !(1..=MOST_PARALLEL).contains(&self.parallel) {
            let fault = format_args!("but must be from 1 to {MOST_PARALLEL}");
            return Err(Error::invalid("parallel", self.parallel, fault));
        }
        if let Some(limit) = self.limit.filter(|limit| !limit.value.is_finite()) {
            return Err(Error::invalid("limit", limit.value, "but must be a finite number"));
        }
        if let Some(shift) = self.shift.filter(|it| !(1e-4..=1e3).contains(&it.least_change)) {
            let fault = "but must be a fraction from 0.0001 to 1000";
            return Err(Error::invalid("shift.least_change", shift.least_change, fault));
        }
        if let Some(cost) = self.setup_cost.filter(|cost| !(0.0..=1e6).contains(cost)) {
            return Err(Error::invalid("setup_cost", cost, "but must be from 0 to 1000000"));
        }
        if self.measurement_unit.len() > UNIT_BYTES {
            let fault = format_args!("is longer than {UNIT_BYTES} bytes");
            return Err(Error::at(ErrorKind::TooLarge, "measurement_unit", fault));
        }
        Ok(())
    }

    fn check_shift(&self) -> Result<(), Error> {
        let conflict = |other, reason| Err(Error::conflict("shift", other, reason));
        if self.shift.is_none() {
            Ok(())
        } else if self.limit.is_some() {
            conflict("limit", "one looks for a change of level, and the other for a fixed number")
        } else if self.lowest {
            conflict("lowest", "a shift has no passing side; give its direction")
        } else if self.baseline.is_some() {
            conflict("baseline", "the place of a change is neither better nor worse than another")
        } else {
            Ok(())
        }
    }

    fn check_distances(&self, kind: &str) -> Result<(), Error> {
        let tolerance = self.baseline.as_ref().and_then(Baseline::allowance);
        let amounts = [
            ("precision", self.precision.as_deref()),
            ("margin", self.margin.as_deref()),
            ("baseline.tolerance", tolerance),
        ];
        match amounts.into_iter().find(|(_, amount)| amount.is_some()) {
            None => Ok(()),
            Some((path, _)) => {
                let fault = format_args!("needs a range of numbers, since {kind} has no distances");
                Err(Error::at(ErrorKind::Conflict, path, fault))
            }
        }
    }

    fn check_graph(&self) -> Result<(), Error> {
        let is_gradual = self.noise().kind == NoiseKind::Gradual;
        let (path, reason) = if is_gradual {
            ("noise.kind", "one commit makes the change, so its noise cannot be gradual")
        } else if self.climb {
            ("climb", "commits have no size to double")
        } else if self.baseline.is_some() {
            ("baseline", "one culprit is neither better nor worse than another")
        } else if self.predicts() {
            ("limit.predict", "one commit makes the change, so there is no curve to follow")
        } else {
            return Ok(());
        };
        Err(Error::conflict(path, "graph", reason))
    }
}
