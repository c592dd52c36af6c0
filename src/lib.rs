//! Egg drop and snakes and ladders solvers.

pub mod solver;
pub mod v1;
