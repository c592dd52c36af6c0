//! What answering a question may take, estimated before anything is built.

use super::noisy::threshold::BLOCK;
use super::noisy::{CELLS_PER_PLACE, SPARE_CELLS};
use super::question::{Candidates, Question};
use super::values::MOST_RUNGS;
use crate::formats::amount::Amount;
use crate::solver::pace::Demand;

/// The memory of a belief, a plot and the skipped values, as text.
const ANSWER_BYTES: u64 = 1 << 20;

impl Question {
    pub(crate) fn demand(&self, probes: usize) -> Demand {
        let reading = Demand { steps: 500 * probes as u64, bytes: 192 * probes as u64 };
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
            Candidates::Graph { commits, .. } => named(
                &mut commits
                    .iter()
                    .flat_map(|commit| commit.outside_parents.iter().chain([&commit.id])),
            ),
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
        let parallel = u64::from(self.parallel);
        let played = probes.min(2 * BLOCK) as u64;
        let probes = probes as u64;
        let (exact, cells) = match &self.candidates {
            Candidates::Graph { commits, .. } => {
                let outside: usize =
                    commits.iter().map(|commit| commit.outside_parents.len()).sum();
                let commits = (commits.len() + outside) as u64;
                let words = (probes + parallel).div_ceil(64);
                let cells = 2 * (SPARE_CELLS as u64 + CELLS_PER_PLACE as u64 * probes);
                let steps = commits * (40 * words + 150 * parallel + 20 * probes);
                (Demand { steps, bytes: commits * (200 + 24 * words) }, cells.min(commits + 2))
            }
            _ => {
                let steps = 60 * probes + 30_000 * (parallel - 1);
                (
                    Demand { steps, bytes: 96 * probes + 512 * parallel },
                    (13 * played).min(played + 1_500),
                )
            }
        };
        if !self.can_err() {
            return exact;
        }
        // The belief has a weight for each cell and each row of its model, and holds up to three such tables.
        let weights = (cells + 1) * if self.shift.is_some() { 190 } else { 140 };
        exact.and(Demand { steps: 5 * weights * (played + 20), bytes: 24 * weights + (512 << 10) })
    }
}
