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
//! the spot. Heavy work is admitted against bounds, and then runs in slices on a pool of lower
//! priority.

mod admin;
mod body;
mod call;
mod codec;
mod config;
mod connection;
mod gate;
mod handlers;
mod intake;
mod lifecycle;
mod linger;
mod method;
mod metrics;
mod record;
mod reflection;
mod router;
mod scheduler;
mod stall;
mod threads;
mod tls;
mod web;

pub use config::Config;
pub use lifecycle::Server;
pub(crate) use router::in_process;
pub(crate) use tls::crypto_provider;
pub use tls::{Tls, TlsError};

type Request = http::Request<tonic::body::Body>;
type Response = http::Response<tonic::body::Body>;
/// Anything that answers gRPC requests.
pub(crate) type Service =
    tower::util::BoxCloneSyncService<Request, Response, std::convert::Infallible>;
