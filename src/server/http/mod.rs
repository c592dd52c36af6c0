//! Plain HTTP.

pub(crate) mod probes;
