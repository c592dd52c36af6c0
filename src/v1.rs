//! The messages, clients and service traits generated from `proto/`.
//!
//! Types marked `#[non_exhaustive]` may gain fields or values: start from their `default()` and set
//! fields, and give each `match` a wildcard arm. The others never will.

// The generator leaves its own modules and methods undocumented.
#![allow(missing_docs)]

tonic::include_proto!("eggladder.v1");

/// The protos and their imports, comments included, as an encoded `FileDescriptorSet`.
pub const FILE_DESCRIPTOR_SET: &[u8] = tonic::include_file_descriptor_set!("descriptors");
