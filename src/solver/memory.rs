//! A caller's limit on the memory that a solver may take.

/// The work may need more memory than its caller allows, and that memory was not allocated.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("this may need {needed} bytes of memory, but the limit is {limit}")]
#[non_exhaustive]
pub struct MemoryLimitError {
    /// The bytes that the step which was refused may need.
    pub needed: u64,
    /// The bytes that were allowed.
    pub limit: u64,
}

impl MemoryLimitError {
    pub(super) fn check(needed: u64, limit: u64) -> Result<(), Self> {
        if needed > limit { Err(Self { needed, limit }) } else { Ok(()) }
    }
}
