//! The search that assumes nothing of the noise: a model proposes an answer, and fresh probes decide.
//!
//! A [`belief`] about where the change is [`pick`]s the probes. It comes from a model, [`rates`] for passes
//! and failures or [`levels`] for numbers, and any model is wrong for some real noise. So the belief's own
//! chances vouch for nothing. An answer is given only once a check has won a bet against its being false.
//!
//! Each bet is fair, or worse, if the answer is false, and is placed on earlier probes alone. The wealth is
//! then a nonnegative supermartingale, which by Ville's inequality ever reaches 1/α times its start with a
//! chance of at most α. All the checks of one search share a start of 1, and α is 1 less the confidence.
//! A poor model loses its bets, so it costs probes and not the truth.
//!
//! | Check | Shows | Is fair if |
//! |---|---|---|
//! | [`blind`] | That two neighbours differ | The noise does not know the coin |
//! | [`majority`] | That one side passes more often than not, and the other fails | That holds whatever came before |
//!
//! No state is kept: each call plays all the probes again, in order. [`threshold`] and [`shifts`] do that for
//! the two kinds of question, over a [`space`] that is a line or a graph.
//!
//! The method is testing by betting: Shekhar and Ramdas, "Nonparametric Two-Sample Testing by Betting" (2021).

mod belief;
mod blind;
mod graph;
mod levels;
mod line;
mod majority;
mod part;
mod pick;
pub(super) mod predict;
mod rates;
pub(super) mod shifts;
mod space;
pub(super) mod threshold;

pub(super) use self::graph::Graph;
#[cfg(feature = "server")]
pub(super) use self::graph::{CELLS_PER_PLACE, SPARE_CELLS};
pub(super) use self::line::Line;
use super::Search;
use super::budget::Budget;
use super::evidence::Evidence;

/// A search at one moment.
#[derive(Clone, Copy)]
pub(super) struct Case<'a> {
    pub search: &'a Search,
    pub evidence: &'a Evidence<'a>,
    pub budget: &'a Budget,
}

impl Case<'_> {
    fn confidence(&self) -> f64 {
        self.search.question.noise().confidence
    }

    /// What so many probes count for. With a costly setup most are cheap repeats, which count for less.
    fn effort(&self, probes: usize) -> f64 {
        probes as f64 / (1.0 + self.search.question.setup_cost.unwrap_or(0.0)).sqrt()
    }

    /// Whether a probe past the change passes, as when a bisection looks for a fix.
    fn is_fix(&self) -> bool {
        self.search.question.lowest && self.search.values.history().is_some()
    }
}

/// A number from 0 to 1 that follows from `words`, and that no noise can foresee.
fn toss(words: &[u64]) -> f64 {
    let hash = words.iter().fold(0, |seed, word| fastrand::Rng::with_seed(seed ^ word).u64(..));
    fastrand::Rng::with_seed(hash).f64()
}

/// The uncertainty of an outcome that has this chance, in nats.
fn entropy(chance: f64) -> f64 {
    let term = |chance: f64| if chance > 0.0 { -chance * chance.ln() } else { 0.0 };
    term(chance) + term(1.0 - chance)
}
