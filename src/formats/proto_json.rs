//! Messages as canonical ProtoJSON.

use std::sync::LazyLock;

use prost::Name;
use prost_reflect::{DescriptorPool, DynamicMessage, MessageDescriptor};
use serde::ser::Error;

use crate::v1;

static POOL: LazyLock<DescriptorPool> = LazyLock::new(|| {
    DescriptorPool::decode(v1::FILE_DESCRIPTOR_SET).expect("the build made a valid set")
});

fn descriptor<M: Name>() -> serde_json::Result<MessageDescriptor> {
    POOL.get_message_by_name(&M::full_name()).ok_or_else(|| Error::custom("not a v1 message"))
}

/// A message of [`v1`]. An unknown field is an error.
pub(crate) fn from_str<M: Name + Default>(json: &str) -> serde_json::Result<M> {
    let dynamic = DynamicMessage::deserialize(
        descriptor::<M>()?,
        &mut serde_json::Deserializer::from_str(json),
    )?;
    dynamic.transcode_to().map_err(Error::custom)
}

/// A message of [`v1`], on one line.
pub(crate) fn to_string<M: Name>(message: &M) -> serde_json::Result<String> {
    let mut dynamic = DynamicMessage::new(descriptor::<M>()?);
    dynamic.transcode_from(message).map_err(Error::custom)?;
    serde_json::to_string(&dynamic)
}
