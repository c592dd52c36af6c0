//! Messages as canonical ProtoJSON.

use std::sync::LazyLock;

use prost::Name;
use prost_reflect::{DescriptorPool, DynamicMessage};
use serde::ser::Error;

use crate::v1;

static POOL: LazyLock<DescriptorPool> = LazyLock::new(|| {
    DescriptorPool::decode(v1::FILE_DESCRIPTOR_SET).expect("the build made a valid set")
});

/// A message of [`v1`], on one line.
pub(crate) fn to_string<M: Name>(message: &M) -> serde_json::Result<String> {
    let descriptor = POOL.get_message_by_name(&M::full_name());
    let mut dynamic =
        DynamicMessage::new(descriptor.ok_or_else(|| Error::custom("not a v1 message"))?);
    dynamic.transcode_from(message).map_err(Error::custom)?;
    serde_json::to_string(&dynamic)
}
