//! Sockets, TLS, connections, start and drain.

pub(crate) mod connection;
pub(crate) mod lifecycle;
pub(crate) mod linger;
pub(crate) mod tls;
