//! Egg drop and snakes and ladders, as solvers and as a gRPC service.
//!
//! - [`solver`] is the mathematics, as plain functions.
//! - [`search`] is a whole threshold search, in its user's own values.
//! - [`v1`] is the generated code, with a client for each service.
//! - [`server`] runs the service inside another program.

#[doc(hidden)]
pub mod cli;
mod formats;
mod render;
pub mod search;
pub mod server;
pub mod solver;
pub mod v1;
mod wire;
mod words;
