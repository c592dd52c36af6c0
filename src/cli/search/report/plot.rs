//! A search's values, as the picture takes them.

use super::Standing;
use crate::cli::output::printable;
use crate::cli::search::Verdict;
use crate::render::SearchPlot;
use crate::solver::eggs::{Observation, Outcome};

impl Standing<'_> {
    pub(super) fn plot(&self) -> String {
        let observation = |&(floor, verdict): &(i64, Verdict)| {
            let outcome = match verdict {
                Verdict::Pass => Outcome::Survived,
                Verdict::Fail => Outcome::Broken,
                Verdict::Skip => Outcome::Skipped,
            };
            Observation { floor: floor.cast_unsigned(), outcome }
        };
        let probes: Vec<_> =
            self.position.outcomes[self.log.search.known.len()..].iter().map(observation).collect();
        let runs = self.position.plan.belief.iter();
        let belief: Vec<_> = runs
            .map(|run| crate::solver::threshold::Run {
                low: run.low().cast_unsigned(),
                high: run.high().cast_unsigned(),
                probability: run.probability(),
            })
            .collect();
        let (low, high) = self.bounds();
        let high = high.unwrap_or_else(|| low.saturating_mul(2).max(1));
        let (heading, answer) = self.findings().swap_remove(0);
        SearchPlot {
            title: &printable(format_args!(
                "{heading}: {answer} ({})",
                <&str>::from(self.status())
            )),
            probes: &probes,
            first_probe: 1,
            numbers: None,
            belief: &belief,
            belief_heading: "The chance that each value is the last to pass, close up",
            top: self.log.search.candidates.len().cast_unsigned(),
            range: (low.cast_unsigned(), high.cast_unsigned()),
            label: &|floor| {
                self.value(floor.cast_signed()).map_or_else(|| "none".into(), printable)
            },
            mirrored: self.is_lowest(),
        }
        .draw()
    }
}
