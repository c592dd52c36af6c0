//! What is read and written as text: board files, exact numbers and ProtoJSON.

pub(crate) mod amount;
pub(crate) mod board;
pub(crate) mod decimal;
pub(crate) mod file;
pub(crate) mod json_to_proto;
pub(crate) mod proto_json;
pub(crate) mod proto_to_json;
pub(crate) mod quantity;
