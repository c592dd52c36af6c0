//! What is not gRPC: Connect, gRPC-Web and the page on the main port, and the probes on theirs.

mod connect;
pub(crate) mod front;
mod origin;
mod page;
pub(crate) mod probes;
