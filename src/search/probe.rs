//! What a search is told.

/// One test of one value.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Probe {
    /// A candidate, spelt in any way that means the same. In a range any number will do: a pass holds
    /// for the candidate before it, and a failure for the one after.
    pub value: String,
    /// What came of it.
    pub outcome: Outcome,
    /// It was known before the search, so it counts against no cap.
    pub given: bool,
    /// It may date from other settings. If its value means nothing among these candidates, it only counts
    /// as spent. A number with no unit is then not read in the range's unit.
    pub carried_over: bool,
    /// It was stored by version 0.1, which did not check its answers. A search that such probes alone
    /// finished stays finished.
    pub migrated: bool,
}

impl Probe {
    /// A probe of this search's own.
    pub fn new(value: impl Into<String>, outcome: Outcome) -> Self {
        Self { value: value.into(), outcome, given: false, carried_over: false, migrated: false }
    }
}

/// What came of a probe.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Outcome {
    /// It passed.
    Pass,
    /// It failed. With a limit or a shift, it crashed, and counts as past every number.
    Fail,
    /// It gave one finite number or more, whose median counts. This needs a limit or a shift.
    Measured(Vec<f64>),
    /// This value cannot be tested.
    Skip,
    /// It has begun. It holds one of the parallel places, and one of the failures left.
    Running,
    /// It told nothing about the value, as in an outage. The value may be asked for again.
    Lost,
}
