//! The span and the metrics of one call.

use std::collections::HashMap;
use std::sync::Arc;

use http::HeaderMap;
use opentelemetry::propagation::TextMapPropagator;
use opentelemetry::trace::TraceContextExt;
use opentelemetry_sdk::propagation::TraceContextPropagator;
use tokio::time::Instant;
use tonic::{Code, Status};
use tracing::Span;
use tracing::field::{Empty, display};
use tracing_opentelemetry::OpenTelemetrySpanExt;

use super::metrics::{Metrics, code_name};
use crate::server::Response;

/// Stands for every name that the server does not have, so that no caller can make a new series.
const UNKNOWN: &str = "unknown";

/// Lives as long as its call, response included, and reports the call when dropped.
pub(crate) struct Record {
    pub span: Span,
    pub started: Instant,
    /// `None` for a name that the server does not have.
    method: Option<&'static str>,
    /// A call that is dropped before it has a status was cancelled.
    code: Code,
    metrics: Arc<Metrics>,
}

impl Record {
    pub(crate) fn begin(
        method: Option<&'static str>,
        headers: &HeaderMap,
        metrics: &Arc<Metrics>,
    ) -> Self {
        let span = tracing::info_span!(
            parent: None,
            "call",
            otel.name = %method.unwrap_or(UNKNOWN),
            otel.kind = "server",
            trace_id = Empty,
        );
        if headers.contains_key("traceparent") {
            let parent = TraceContextPropagator::new().extract(&trace_headers(headers));
            if parent.span().span_context().is_valid() {
                span.record("trace_id", display(parent.span().span_context().trace_id()));
                // This fails only when nothing exports spans.
                span.set_parent(parent).ok();
            }
        }
        metrics.calls_in_flight.inc();
        let (started, metrics) = (Instant::now(), Arc::clone(metrics));
        Self { span, started, method, code: Code::Cancelled, metrics }
    }

    /// Ends the call before any message.
    pub(crate) fn refuse(mut self, status: Status) -> Response {
        self.code = status.code();
        status.into_http()
    }

    /// Notes the status, if these headers or trailers hold one, and says whether they did.
    pub(crate) fn note_status(&mut self, headers: &HeaderMap) -> bool {
        let Some(status) = headers.get("grpc-status") else { return false };
        self.code = Code::from_bytes(status.as_bytes());
        true
    }
}

impl Drop for Record {
    fn drop(&mut self) {
        let elapsed = self.started.elapsed();
        self.metrics.calls_in_flight.dec();
        self.metrics.finished(self.method.unwrap_or(UNKNOWN), self.code, elapsed);
        tracing::debug!(parent: &self.span, code = code_name(self.code), ?elapsed, "finished");
        // Attributes reach the exporter and not the log. These follow OpenTelemetry's RPC conventions.
        self.span.set_attribute("rpc.system.name", "grpc");
        self.span.set_attribute("rpc.method", self.method.unwrap_or("_OTHER"));
        self.span.set_attribute("rpc.response.status_code", code_name(self.code));
        if matches!(
            self.code,
            Code::DeadlineExceeded | Code::Unimplemented | Code::Internal | Code::Unavailable
        ) {
            self.span.set_attribute("error.type", code_name(self.code));
            self.span.set_status(opentelemetry::trace::Status::error(code_name(self.code)));
        }
    }
}

/// The two headers of W3C trace context. A caller may split the list in `tracestate` over several.
fn trace_headers(headers: &HeaderMap) -> HashMap<String, String> {
    let joined = |name: &str| {
        let parts = headers.get_all(name).iter().filter_map(|part| part.to_str().ok());
        let members = parts.flat_map(|part| part.split(',')).map(str::trim);
        (name.into(), members.filter(|member| !member.is_empty()).collect::<Vec<_>>().join(","))
    };
    ["traceparent", "tracestate"].map(joined).into()
}
