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

mod accept;
mod admission;
mod config;
mod grpc;
mod http;
mod telemetry;
mod threads;
mod transport;

pub use config::Config;
pub(crate) use grpc::router::in_process;
pub(crate) use transport::lifecycle::Process;
pub use transport::lifecycle::Server;
pub use transport::tls::{Tls, TlsError};
pub(crate) use transport::tls::{certificates, crypto_provider, identity};

type Request = ::http::Request<tonic::body::Body>;
type Response = ::http::Response<tonic::body::Body>;
/// Anything that answers gRPC requests.
pub(crate) type Service =
    tower::util::BoxCloneSyncService<Request, Response, std::convert::Infallible>;
