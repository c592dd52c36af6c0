//! The gRPC protocol: the path of a call, and the services that answer it.

mod body;
mod call;
mod codec;
mod descriptors;
mod frame;
mod handlers;
mod health;
mod intake;
mod method;
mod reflection;
pub(crate) mod router;
pub(crate) mod shared;
pub(crate) mod web;
