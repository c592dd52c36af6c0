//! Sockets, TLS, connections, start and drain.

pub(crate) mod connection;
pub(crate) mod lifecycle;
mod linger;
mod peer;
pub(crate) mod tls;
