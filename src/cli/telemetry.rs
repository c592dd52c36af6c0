//! The server's logs, and the export of its spans.

use std::io::{IsTerminal, stderr};
use std::time::Duration;

use anyhow::{Context, Result};
use opentelemetry::trace::TracerProvider;
use opentelemetry_sdk::Resource;
use opentelemetry_sdk::trace::SdkTracerProvider;
use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

/// The longest that an absent collector can delay the exit.
const FLUSH_TIME: Duration = Duration::from_secs(2);

#[derive(clap::Args)]
pub(super) struct LogArgs {
    /// How to write logs on standard error
    #[arg(long, value_name = "FORMAT", default_value = "text")]
    log_format: Format,
    /// What to log: a level, or a list such as warn,eggladder=debug, which logs each call
    #[arg(long, value_name = "FILTER", default_value = "info", value_parser = filter)]
    log_level: Targets,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Json,
}

/// A bare word must be a level: a misspelt one would pass for a target, and silence every log.
fn filter(text: &str) -> Result<Targets> {
    for word in text.split(',').filter(|directive| !directive.contains('=')) {
        word.parse::<tracing::level_filters::LevelFilter>()?;
    }
    Ok(text.parse()?)
}

/// The installed subscriber's exporter, if it has one.
pub(super) struct Telemetry(Option<SdkTracerProvider>);

impl Telemetry {
    pub(super) fn install(args: &LogArgs) -> Result<Self> {
        let logs = tracing_subscriber::fmt::layer().with_writer(stderr).log_internal_errors(false);
        let logs = match args.log_format {
            Format::Text => logs.with_ansi(stderr().is_terminal()).boxed(),
            Format::Json => logs.json().flatten_event(true).with_span_list(false).boxed(),
        };
        let provider = wants_export().then(provider).transpose()?;
        let spans = provider.as_ref().map(|provider| {
            // Only our own spans: the exporter's would be exported in turn, without end.
            let ours = Targets::new().with_target("eggladder", Level::INFO);
            tracing_opentelemetry::layer()
                .with_tracer(provider.tracer("eggladder"))
                .with_filter(ours)
        });
        tracing_subscriber::registry()
            .with(logs.with_filter(args.log_level.clone()))
            .with(spans)
            .try_init()?;
        // The default hook writes plain text, which would break a JSON log.
        std::panic::set_hook(Box::new(|panic| tracing::error!(%panic, "a bug")));
        Ok(Self(provider))
    }

    pub(super) fn flush(self) {
        if let Some(Err(error)) = self.0.map(|provider| provider.shutdown_with_timeout(FLUSH_TIME))
        {
            tracing::warn!(%error, "the last spans were not exported");
        }
    }
}

/// An environment variable, which counts as unset when empty.
fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

fn wants_export() -> bool {
    let disabled =
        variable("OTEL_SDK_DISABLED").is_some_and(|value| value.eq_ignore_ascii_case("true"));
    let has_endpoint = variable("OTEL_EXPORTER_OTLP_ENDPOINT")
        .or(variable("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT"))
        .is_some();
    !disabled
        && variable("OTEL_TRACES_EXPORTER")
            .map_or(has_endpoint, |names| names.split(',').any(|name| name.trim() == "otlp"))
}

fn provider() -> Result<SdkTracerProvider> {
    let exporter =
        opentelemetry_otlp::SpanExporter::builder().build().context("cannot set up OTLP export")?;
    let named = variable("OTEL_SERVICE_NAME").is_some()
        || variable("OTEL_RESOURCE_ATTRIBUTES").is_some_and(|list| list.contains("service.name="));
    let resource = if named {
        Resource::builder()
    } else {
        Resource::builder().with_service_name("eggladder")
    };
    Ok(SdkTracerProvider::builder()
        .with_resource(resource.build())
        .with_batch_exporter(exporter)
        .build())
}
