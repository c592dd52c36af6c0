//! What reflection serves.

use prost::{DecodeError, Message};
use prost_reflect::prost_types::FileDescriptorSet;
use tonic_reflection::pb::{v1 as stable, v1alpha as alpha};
use tonic_reflection::server::Builder;

use crate::v1;

/// A builder that knows every service, and the error details that grpcurl needs to show an error.
pub(crate) fn builder() -> Result<Builder<'static>, DecodeError> {
    // tonic-types names its files otherwise than Google does, and declares Status a second time.
    // Strict clients, Python's among them, refuse a type that two files declare.
    let mut details = FileDescriptorSet::decode(tonic_types::pb::FILE_DESCRIPTOR_SET)?;
    details
        .file
        .retain(|file| !["status.proto", "google/protobuf/any.proto"].contains(&file.name()));
    for file in details.file.iter_mut().filter(|file| file.name() == "error_details.proto") {
        file.name = Some("google/rpc/error_details.proto".into());
    }
    Ok(Builder::configure()
        .include_reflection_service(false)
        .register_encoded_file_descriptor_set(v1::FILE_DESCRIPTOR_SET)
        .register_encoded_file_descriptor_set(tonic_health::pb::FILE_DESCRIPTOR_SET)
        .register_encoded_file_descriptor_set(stable::FILE_DESCRIPTOR_SET)
        .register_encoded_file_descriptor_set(alpha::FILE_DESCRIPTOR_SET)
        .register_file_descriptor_set(details))
}
