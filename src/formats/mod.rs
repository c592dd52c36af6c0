//! What is read and written as text: board files, exact numbers and ProtoJSON.

pub(crate) mod board;
pub(crate) mod decimal;
pub(crate) mod file;
pub(crate) mod proto_json;
pub(crate) mod quantity;
