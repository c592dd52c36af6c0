//! [ProtoJSON](https://protobuf.dev/programming-guides/json/), to and from Protobuf's bytes.
//!
//! prost-reflect can do this too, and the tests compare the two. But it first builds a tree of
//! several hundred bytes an object, so one request of 4 MiB would outgrow the server's whole bound
//! on request memory. This builds nothing but its output, and its errors name the field.

mod read;
#[cfg(test)]
mod tests;
mod write;

use std::sync::LazyLock;

use prost::Name;
use prost_reflect::{DescriptorPool, MessageDescriptor};
use serde::ser::Error;

pub(crate) use self::read::{JsonError, read};
pub(crate) use self::write::write;
use crate::v1;

static SCHEMA: LazyLock<DescriptorPool> = LazyLock::new(|| {
    DescriptorPool::decode(v1::FILE_DESCRIPTOR_SET).expect("the build made valid descriptors")
});

fn descriptor<M: Name>() -> serde_json::Result<MessageDescriptor> {
    let name = M::full_name();
    SCHEMA.get_message_by_name(&name).ok_or_else(|| Error::custom(name + " is not in the schema"))
}

/// A message of the schema. An unknown key is an error.
pub(crate) fn from_str<M: Name + Default>(json: &str) -> serde_json::Result<M> {
    let mut bytes = Vec::new();
    read(json.as_bytes(), &descriptor::<M>()?, &mut bytes).map_err(Error::custom)?;
    M::decode(&bytes[..]).map_err(Error::custom)
}

/// A message of the schema, on one line.
#[cfg(feature = "cli")]
pub(crate) fn to_string<M: Name>(message: &M) -> serde_json::Result<String> {
    let mut json = Vec::new();
    write(&message.encode_to_vec(), &descriptor::<M>()?, &mut json).map_err(Error::custom)?;
    String::from_utf8(json).map_err(Error::custom)
}
