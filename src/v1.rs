//! The messages, clients and service traits generated from `proto/`.
//!
//! Later releases may add fields and enum values. Build messages with `..Default::default()` and
//! give each `match` a wildcard arm.

// The generator leaves its own modules and methods undocumented.
#![allow(missing_docs)]

tonic::include_proto!("eggladder.v1");

/// The protos and their imports, comments included, as an encoded `FileDescriptorSet`.
pub const FILE_DESCRIPTOR_SET: &[u8] = tonic::include_file_descriptor_set!("descriptors");
