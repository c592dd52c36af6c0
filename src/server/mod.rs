//! The gRPC server.
//!
//! ```no_run
//! use eggladder::server::{Config, Server};
//!
//! # async fn run() -> std::io::Result<()> {
//! let listener = tokio::net::TcpListener::bind("127.0.0.1:50051").await?;
//! let interrupted = async { drop(tokio::signal::ctrl_c().await) };
//! Server::new(listener, Config::default()).run(interrupted).await
//! # }
//! ```
//!
//! A connection lives on one of several single-threaded runtimes, where cheap calls are answered on
//! the spot. Heavy work is admitted by its memory, and then runs on a pool of lower priority, where
//! connections take turns.

mod accept;
mod admission;
mod config;
mod grpc;
mod http;
#[cfg(feature = "cli")]
mod in_process;
mod telemetry;
mod threads;
mod transport;

use std::panic::AssertUnwindSafe;
use std::sync::{Mutex, MutexGuard, PoisonError};

pub use config::Config;
use futures_util::{FutureExt, TryFutureExt};
#[cfg(feature = "cli")]
pub(crate) use in_process::in_process;
#[cfg(feature = "cli")]
pub(crate) use transport::lifecycle::Process;
pub use transport::lifecycle::Server;
pub use transport::tls::{Tls, TlsError};
#[cfg(feature = "cli")]
pub(crate) use transport::tls::{certificates, crypto_provider, identity};

use crate::wire::{Reason, Refusal};

type Request = ::http::Request<tonic::body::Body>;
type Response = ::http::Response<tonic::body::Body>;
/// Anything that answers gRPC requests.
pub(crate) type Service =
    tower::util::BoxCloneSyncService<Request, Response, std::convert::Infallible>;

/// A panic in one call must not stop the others, so a poisoned lock is taken all the same.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Runs `work`, and turns a panic into INTERNAL. tonic alone would give CANCELLED, or even OK.
fn catching<F: Future>(work: F) -> impl Future<Output = Result<F::Output, Refusal>> {
    AssertUnwindSafe(work).catch_unwind().map_err(|_| bug())
}

fn bug() -> Refusal {
    Refusal::new(Reason::Bug, "the server hit a bug; its log has the details")
}

fn shutting_down() -> Refusal {
    Refusal::new(Reason::ShuttingDown, "the server is shutting down; try another")
}
