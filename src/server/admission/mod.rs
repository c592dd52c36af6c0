//! Bounds, queues, deadlines and the pool for heavy work.

pub(crate) mod deadline;
pub(crate) mod gate;
pub(crate) mod idle;
pub(crate) mod scheduler;
pub(crate) mod stall;
mod trial;
pub(crate) mod turns;
