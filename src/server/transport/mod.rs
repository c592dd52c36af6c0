//! Sockets, TLS, connections, start and drain.

mod connection;
pub(crate) mod lifecycle;
mod peer;
pub(crate) mod tls;
