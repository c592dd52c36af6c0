//! The mathematics, with no network and no runtime.

pub use memory::MemoryLimitError;

pub mod eggs;
mod memory;
pub(crate) mod pace;
pub mod snakes;
pub mod threshold;
