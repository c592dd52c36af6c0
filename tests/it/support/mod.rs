//! What the tests share.

pub mod model;
pub mod raw;
pub mod searches;
pub mod server;
pub mod worlds;

use std::sync::LazyLock;
use std::time::{Duration, Instant};

use eggladder::v1;
use proptest::strategy::{Strategy, ValueTree};
use proptest::test_runner::TestRunner;
use prost_reflect::{DescriptorPool, DynamicMessage};
use serde_json::Value;
use tonic::{Status, Streaming};
use tonic_types::StatusExt;

/// Only a failing test waits this long.
pub const PATIENCE: Duration = Duration::from_secs(60);
/// A time limit that no test reaches.
pub const FOREVER: Duration = Duration::from_secs(3_600);

pub static POOL: LazyLock<DescriptorPool> =
    LazyLock::new(|| DescriptorPool::decode(v1::FILE_DESCRIPTOR_SET).unwrap());

/// A message from its ProtoJSON.
pub fn message<M: prost::Name + Default>(json: Value) -> M {
    DynamicMessage::deserialize(POOL.get_message_by_name(&M::full_name()).unwrap(), json)
        .unwrap()
        .transcode_to()
        .unwrap()
}

/// A message written as ProtoJSON, of the type that its place needs.
macro_rules! msg {
    ($($json:tt)*) => {
        $crate::support::message(serde_json::json!({ $($json)* }))
    };
}
pub(crate) use msg;

/// The published answers of a section of the data file.
pub fn published(section: &str) -> Vec<Value> {
    let all: Value = serde_json::from_str(include_str!("../../data/published.json")).unwrap();
    all[section].as_array().unwrap().clone()
}

/// A section of the figures that were computed with slow models.
pub fn reference(section: &str) -> Value {
    let mut all: Value = serde_json::from_str(include_str!("../../data/reference.json")).unwrap();
    all[section].take()
}

/// The same `count` values on every run.
pub fn samples<S: Strategy>(count: usize, strategy: S) -> impl Iterator<Item = S::Value> {
    let mut runner = TestRunner::deterministic();
    (0..count).map(move |_| strategy.new_tree(&mut runner).unwrap().current())
}

/// Waits for something that must come to hold.
pub async fn eventually(what: &str, mut holds: impl AsyncFnMut() -> bool) {
    let started = Instant::now();
    while !holds().await {
        assert!(started.elapsed() < PATIENCE, "never happened: {what}");
        tokio::time::sleep(Duration::from_millis(5)).await;
    }
}

/// Every message of a stream that ends OK, or else how it ended.
pub async fn read_all<M>(mut stream: Streaming<M>) -> Result<Vec<M>, Status> {
    let mut messages = Vec::new();
    while let Some(message) = stream.message().await? {
        messages.push(message);
    }
    Ok(messages)
}

pub fn reason(status: &Status) -> String {
    let info =
        status.get_details_error_info().unwrap_or_else(|| panic!("no ErrorInfo in {status:?}"));
    assert_eq!(info.domain, "eggladder");
    info.reason
}
