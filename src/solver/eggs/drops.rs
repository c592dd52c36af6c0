//! Drops that were made.

/// What came of a drop.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// The critical floor is this one or higher.
    Survived,
    /// The critical floor is lower, and an egg is gone.
    Broken,
    /// This floor cannot be tested.
    Skipped,
}

/// One drop already made.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Observation {
    /// Where from.
    pub floor: u64,
    /// What came of it.
    pub outcome: Outcome,
}
