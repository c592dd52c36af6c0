//! What is read and written as text: board files, exact numbers and ProtoJSON.

pub(crate) mod amount;
#[cfg(feature = "server")]
pub(crate) mod board;
pub(crate) mod decimal;
#[cfg(feature = "server")]
pub(crate) mod file;
#[cfg(feature = "server")]
pub(crate) mod proto_json;
pub(crate) mod quantity;
