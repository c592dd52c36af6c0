//! Egg drop: the fewest trials that find a threshold when only so many may fail.
//!
//! A building has a critical floor C, from 0 to `floors`. An egg dropped above C breaks, and any
//! other survives.

pub(crate) mod classic;
mod coverage;
mod plan;
mod search;
mod strategy;
pub(crate) mod table;

pub use classic::min_drops_by_table;
pub use coverage::{FirstDrop, MinDrops, max_floors, min_drops, min_eggs};
pub use plan::Costs;
pub(crate) use plan::Plan;
pub use search::{HistoryError, Observation, Outcome, Search, State, next_drop};
pub(crate) use strategy::paced_strategy;
pub use strategy::{Decision, Strategy, strategy, try_strategy};
