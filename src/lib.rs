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

#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
mod formats;
mod render;
pub mod search;
#[cfg(feature = "server")]
pub mod server;
// The solvers have a few estimates and stream steps that only the service calls.
#[cfg_attr(not(feature = "server"), allow(dead_code))]
pub mod solver;
#[cfg(feature = "client")]
pub mod v1;
#[cfg(feature = "server")]
mod wire;
mod words;
