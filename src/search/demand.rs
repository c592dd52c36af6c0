//! What answering a question may take, estimated before anything is built.

use super::question::{Candidates, Question};
use super::values::MOST_RUNGS;
use crate::formats::amount::Amount;
use crate::solver::graph::Bisection;
use crate::solver::inference::Levels;
use crate::solver::pace::Demand;
use crate::solver::threshold::{Noise, NoiseKind, Problem};

/// The memory of a belief, a plot and the skipped values, as text.
const ANSWER_BYTES: u64 = 1 << 20;

impl Question {
    pub(crate) fn demand(&self, probes: usize) -> Demand {
        let reading = Demand { steps: 500 * probes as u64, bytes: 128 * probes as u64 };
        let extras = u64::from(self.include_belief) + u64::from(self.include_svg);
        let answer = Demand { steps: 500_000 * extras, bytes: ANSWER_BYTES * extras };
        self.candidates_demand().and(reading).and(self.solver_demand(probes)).and(answer)
    }

    fn candidates_demand(&self) -> Demand {
        let named = |values: &mut dyn Iterator<Item = &String>| {
            let each =
                values.map(|value| Demand { steps: 300, bytes: 160 + 3 * value.len() as u64 });
            each.fold(Demand::default(), Demand::and)
        };
        match &self.candidates {
            Candidates::List(values) => named(&mut values.iter()),
            Candidates::PartOfList { values, .. } => {
                named(&mut values.iter().map(|(_, value)| value))
            }
            Candidates::Graph { commits, .. } => {
                named(&mut commits.iter().map(|commit| &commit.id))
            }
            Candidates::Range { .. } => {
                let rungs = match self.precision.as_deref().map(|text| text.trim().parse()) {
                    // A range spans at most 10^19, or e^44, so it has about 44 * 100 / percent steps of that
                    // percentage. Finer and rounded spacing makes each up to 12 candidates.
                    Some(Ok(Amount::Percent(percent))) => 44.0 * 12.0 * 100.0 / percent.as_f64(),
                    _ => 0.0,
                };
                let rungs = (rungs as u64).min(MOST_RUNGS as u64);
                Demand { steps: 50 * rungs, bytes: 48 * rungs }
            }
        }
    }

    fn solver_demand(&self, probes: usize) -> Demand {
        if let Candidates::Graph { commits, .. } = &self.candidates {
            let readings = if self.shift.is_some() { probes } else { 0 };
            return Bisection::demand(commits.len(), probes, readings, self.parallel);
        }
        let parallel = self.parallel;
        let line = |noise| Problem { noise, parallel, ..Problem::default() }.demand(probes);
        match self.planned_noise() {
            noise if self.shift.is_some() => {
                let steps = (probes + 2) * Levels::steps(probes);
                line(noise).and(Demand { steps: steps as u64, bytes: 1_024 * probes as u64 })
            }
            // Curves are fitted to the numbers beside both kinds of noise, and cost about as much again.
            Some(_) if self.limit.is_some() => {
                let signs = line(Some(Noise::new(NoiseKind::Auto)));
                signs.and(signs)
            }
            noise => line(noise),
        }
    }
}
