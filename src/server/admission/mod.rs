//! Who runs when, and who gets room.
//!
//! One rule covers both: connections take turns, and where room is short the least busy one goes
//! first and a much busier one gives way.

pub(crate) mod caller;
pub(crate) mod deadline;
pub(crate) mod gate;
pub(crate) mod pool;
pub(crate) mod scheduler;
pub(crate) mod stall;
