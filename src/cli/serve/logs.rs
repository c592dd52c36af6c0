//! The server's logs, and the export of its spans.

use std::io::{IsTerminal, stderr};
use std::sync::{OnceLock, mpsc};
use std::time::Duration;

use anyhow::Result;
use opentelemetry::trace::TracerProvider;
use opentelemetry_sdk::trace::SdkTracerProvider;
use tracing::Level;
use tracing_appender::non_blocking::{ErrorCounter, NonBlockingBuilder, WorkerGuard};
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

use super::otlp;

/// The longest that an absent collector can delay the exit.
const FLUSH_TIME: Duration = Duration::from_secs(2);
/// The longest that an unread standard error can delay it.
const DRAIN_TIME: Duration = Duration::from_millis(500);
/// The most lines that wait for standard error. Further ones are dropped, so logging holds up no call.
const WAITING_LINES: usize = 8_192;

static DROPPED: OnceLock<ErrorCounter> = OnceLock::new();

pub(super) fn dropped_lines() -> usize {
    DROPPED.get().map_or(0, ErrorCounter::dropped_lines)
}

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

/// Where the installed subscriber's logs and spans go. Dropping it sends the last of them.
pub(super) struct Telemetry {
    log_thread: Option<WorkerGuard>,
    provider: Option<SdkTracerProvider>,
}

impl Telemetry {
    pub(super) fn install(args: &LogArgs) -> Result<Self> {
        let (writer, log_thread) =
            NonBlockingBuilder::default().buffered_lines_limit(WAITING_LINES).finish(stderr());
        DROPPED.get_or_init(|| writer.error_counter());
        let logs = tracing_subscriber::fmt::layer().with_writer(writer).log_internal_errors(false);
        let logs = match args.log_format {
            Format::Text => logs.with_ansi(stderr().is_terminal()).boxed(),
            Format::Json => logs.json().flatten_event(true).with_span_list(false).boxed(),
        };
        let provider = otlp::provider()?;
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
        Ok(Self { log_thread: Some(log_thread), provider })
    }
}

impl Drop for Telemetry {
    fn drop(&mut self) {
        if let Some(provider) = &self.provider
            && let Err(error) = provider.shutdown_with_timeout(FLUSH_TIME)
        {
            tracing::warn!(%error, "the last spans were not exported");
        }
        // A guard whose queue is full says so on standard output, which may be just as stuck.
        let (done, drained) = mpsc::channel::<()>();
        let log_thread = self.log_thread.take();
        std::thread::spawn(move || drop((log_thread, done)));
        drained.recv_timeout(DRAIN_TIME).ok();
    }
}
