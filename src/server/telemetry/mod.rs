//! Metrics, logs and spans.

pub(crate) mod metrics;
pub(crate) mod record;
