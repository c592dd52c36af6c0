//! The gRPC protocol: the path of a call, and the services that answer it.

pub(crate) mod body;
pub(crate) mod call;
pub(crate) mod codec;
pub(crate) mod handlers;
pub(crate) mod intake;
pub(crate) mod method;
pub(crate) mod reflection;
pub(crate) mod router;
pub(crate) mod shared;
pub(crate) mod web;
