//! The gRPC protocol: the path of a call, and the services that answer it.

mod body;
pub(crate) mod call;
mod codec;
pub(crate) mod descriptors;
pub(crate) mod frame;
mod handlers;
mod health;
pub(crate) mod intake;
pub(crate) mod method;
mod reflection;
mod router;
pub(crate) mod shared;
