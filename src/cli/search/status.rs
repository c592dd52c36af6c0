//! Where a search stands, in words and in JSON.

use super::candidates::Candidates;
use super::{Args, Verdict};
use crate::cli::output::printable;
use crate::v1::{NextDropResponse, State};
use crate::words::counted;

pub(super) struct Status<'a> {
    pub candidates: &'a Candidates,
    pub next: NextDropResponse,
    /// The probes of this search, earlier runs included.
    pub probes: &'a [(i64, Verdict)],
}

impl Status<'_> {
    /// The floors of the highest pass and of the last candidate that is not known to fail.
    fn bounds(&self) -> (i64, i64) {
        let range = self.next.critical_floor.unwrap_or_default();
        (range.low(), range.high())
    }

    /// The floors of the highest pass and the lowest failure. One outside the building means none.
    fn edges(&self) -> [i64; 2] {
        let (low, high) = self.bounds();
        [low, high.wrapping_add(1)]
    }

    fn failures(&self) -> usize {
        self.probes.iter().filter(|&&(_, verdict)| verdict == Verdict::Fail).count()
    }

    /// The candidates that are still in doubt.
    pub(super) fn doubt(&self) -> String {
        let (low, high) = self.bounds();
        match (self.candidates.get(low.wrapping_add(1)), self.candidates.get(high)) {
            (Some(only), _) if high - low == 1 => format!("1 candidate left: {only}"),
            (Some(first), Some(last)) if low < high => {
                format!("{} candidates left: {first} to {last}", high - low)
            }
            _ => "no candidates left".into(),
        }
    }

    /// The most that the rest of the search can take, skips apart.
    pub(super) fn guarantee(&self, args: &Args) -> String {
        let (cost, (low, high)) = (self.next.worst_case_cost(), self.bounds());
        let probes = (cost / args.pass_cost.min(args.failure_cost)).min(high - low);
        let failures = (cost / args.failure_cost).min(self.next.eggs_left().into()).min(probes);
        let limits =
            format!("{} and {} at most", counted(probes, "probe"), counted(failures, "failure"));
        if args.pass_cost == args.failure_cost {
            return limits;
        }
        format!(
            "{limits}, and a cost of {cost} at most (a pass costs {}, a failure {})",
            args.pass_cost, args.failure_cost
        )
    }

    pub(super) fn result(&self) -> String {
        let [pass, fail] = self
            .edges()
            .map(|floor| self.candidates.get(floor).map_or_else(|| "none".into(), printable));
        let caveat = match self.next.state() {
            State::OutOfEggs => {
                format!("\nThe failures are spent, with {}.", printable(self.doubt()))
            }
            State::OnlySkippedLeft => {
                format!("\nOnly skipped values could tell more, with {}.", printable(self.doubt()))
            }
            _ => String::new(),
        };
        let spent = format!(
            "{}, {}",
            counted(self.probes.len(), "probe"),
            counted(self.failures(), "failure")
        );
        format!("Highest pass: {pass}\nLowest fail:  {fail}\nSpent:        {spent}{caveat}")
    }

    /// Written by hand, since a decimal must not pass through a double.
    pub(super) fn json(&self) -> String {
        let [pass, fail] = self.edges().map(|floor| self.candidates.json_at(floor));
        format!(
            r#"{{"highestPass":{pass},"lowestFail":{fail},"probes":{},"failures":{}}}"#,
            self.probes.len(),
            self.failures()
        )
    }
}
