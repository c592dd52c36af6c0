//! The gRPC protocol: the path of a call, and the services that answer it.

mod body;
mod call;
mod codec;
pub(crate) mod descriptors;
pub(crate) mod frame;
mod handlers;
mod health;
mod intake;
pub(crate) mod method;
mod reflection;
pub(crate) mod router;
pub(crate) mod shared;
