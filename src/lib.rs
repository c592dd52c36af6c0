//! Egg drop and snakes and ladders, as solvers and as a gRPC service.
//!
//! | Module | Is | Cargo feature |
//! |---|---|---|
//! | [`solver`] | The mathematics, as plain functions | None |
//! | [`search`] | A whole threshold search, in its user's own values | None |
//! | `v1` | The generated code, with a client for each service | `client` |
//! | `server` | The service, to run inside another program | `server` |
//!
//! All features are on by default, with `cli` for the program. With `default-features = false` the library
//! needs no tokio, no protobuf and no C compiler.

// The lower layers hold some helpers that only the layers above them call.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]

#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
mod formats;
mod render;
pub mod search;
#[cfg(feature = "server")]
pub mod server;
pub mod solver;
#[cfg(feature = "client")]
pub mod v1;
#[cfg(feature = "server")]
mod wire;
mod words;
