//! The mathematics, with no network and no runtime.

pub mod eggs;
pub(crate) mod pace;
pub mod snakes;
pub mod threshold;
