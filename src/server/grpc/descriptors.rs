//! The descriptors of everything that the server serves.

use std::error::Error;
use std::sync::LazyLock;

use prost::Message;
use prost_reflect::DescriptorPool;
use prost_reflect::prost_types::FileDescriptorSet;
use tonic_reflection::pb::{v1 as stable, v1alpha as alpha};

use crate::v1;

/// Every service, and the error details that grpcurl needs to show an error.
pub(crate) static POOL: LazyLock<DescriptorPool> =
    LazyLock::new(|| pool().expect("the build made valid descriptors"));

fn pool() -> Result<DescriptorPool, Box<dyn Error>> {
    let mut pool = DescriptorPool::decode(v1::FILE_DESCRIPTOR_SET)?;
    let health: &[u8] = tonic::include_file_descriptor_set!("server/health");
    for set in [health, stable::FILE_DESCRIPTOR_SET, alpha::FILE_DESCRIPTOR_SET] {
        pool.decode_file_descriptor_set(set)?;
    }
    // tonic-types names its files otherwise than Google does, and declares Status a second time.
    // Strict clients, Python's among them, refuse a type that two files declare.
    let mut details = FileDescriptorSet::decode(tonic_types::pb::FILE_DESCRIPTOR_SET)?;
    details
        .file
        .retain(|file| !["status.proto", "google/protobuf/any.proto"].contains(&file.name()));
    for file in details.file.iter_mut().filter(|file| file.name() == "error_details.proto") {
        file.name = Some("google/rpc/error_details.proto".into());
    }
    pool.add_file_descriptor_set(details)?;
    Ok(pool)
}
