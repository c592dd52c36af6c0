//! Egg drop: the fewest trials that find a threshold when only so many may fail.
//!
//! A building has a critical floor C, from 0 to `floors`. An egg dropped above C breaks, and any
//! other survives.

mod bracket;
pub(crate) mod classic;
mod coverage;
mod cuts;
mod drops;
mod plan;
mod search;
mod strategy;
#[cfg(feature = "server")]
pub(crate) mod table;

pub(crate) use bracket::{Bracket, edges};
pub use classic::min_drops_by_table;
pub use coverage::{FirstDrop, MinDrops, max_floors, min_drops, min_eggs};
pub(crate) use cuts::Cuts;
pub use drops::{Observation, Outcome};
pub use plan::Costs;
pub(crate) use plan::Plan;
pub use search::{HistoryError, Search, State, next_drop};
#[cfg(feature = "server")]
pub(crate) use strategy::paced_strategy;
pub use strategy::{Decision, Strategy, strategy, try_strategy};
