//! The span and the metrics of one call.

use std::sync::Arc;

use http::HeaderMap;
use opentelemetry::propagation::{Extractor, TextMapPropagator};
use opentelemetry::trace::TraceContextExt;
use opentelemetry_sdk::propagation::TraceContextPropagator;
use tokio::time::Instant;
use tonic::Code;
use tracing::Span;
use tracing::field::{Empty, display};
use tracing_opentelemetry::OpenTelemetrySpanExt;

use super::metrics::{Counted, Metrics, code_name};

/// Lives as long as its call, response included, and reports the call when dropped.
#[derive(Debug)]
pub(crate) struct Record {
    pub span: Span,
    pub started: Instant,
    pub in_flight: Counted,
    method: &'static str,
    /// A call that is dropped before it has a status was cancelled.
    code: Code,
    metrics: Arc<Metrics>,
}

impl Record {
    pub(crate) fn begin(method: &'static str, headers: &HeaderMap, metrics: &Arc<Metrics>) -> Self {
        let span = tracing::info_span!(parent: None, "call", otel.name = method, otel.kind = "server", trace_id = Empty);
        if headers.contains_key("traceparent") {
            let parent = TraceContextPropagator::new().extract(&Headers(headers));
            if parent.span().span_context().is_valid() {
                span.record("trace_id", display(parent.span().span_context().trace_id()));
                // This fails only when nothing exports spans.
                span.set_parent(parent).ok();
            }
        }
        Self {
            span,
            started: Instant::now(),
            in_flight: Counted::new(&metrics.calls_in_flight),
            method,
            code: Code::Cancelled,
            metrics: Arc::clone(metrics),
        }
    }

    /// Notes the status, if these headers or trailers hold one, and says whether they did.
    pub(crate) fn note_status(&mut self, headers: &HeaderMap) -> bool {
        headers
            .get("grpc-status")
            .map(|status| self.code = Code::from_bytes(status.as_bytes()))
            .is_some()
    }
}

impl Drop for Record {
    fn drop(&mut self) {
        let elapsed = self.started.elapsed();
        self.metrics.finished(self.method, self.code, elapsed);
        tracing::debug!(parent: &self.span, code = code_name(self.code), ?elapsed, "finished");
        // For the exporter alone, in the terms of OpenTelemetry's conventions for RPCs.
        self.span.set_attribute("rpc.system", "grpc");
        self.span.set_attribute("rpc.grpc.status_code", self.code as i64);
        if matches!(
            self.code,
            Code::DeadlineExceeded | Code::Unimplemented | Code::Internal | Code::Unavailable
        ) {
            self.span.set_status(opentelemetry::trace::Status::error(code_name(self.code)));
        }
    }
}

struct Headers<'a>(&'a HeaderMap);

impl Extractor for Headers<'_> {
    fn get(&self, key: &str) -> Option<&str> {
        self.0.get(key)?.to_str().ok()
    }

    fn keys(&self) -> Vec<&str> {
        self.0.keys().map(http::HeaderName::as_str).collect()
    }
}
