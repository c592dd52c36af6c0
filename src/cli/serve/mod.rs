//! `eggladder serve`.

mod logs;
mod open_files;
mod otlp;

use std::io::{IsTerminal, Write, stdin, stdout};
use std::num::{NonZeroU32, NonZeroUsize};
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result};
use http::{HeaderValue, Uri};
use tokio::net::TcpListener;

use self::logs::{LogArgs, Telemetry};
use super::failure::BadInput;
use super::seconds::Seconds;
use super::signals::{Hangups, StopSignals};
use crate::server::{Config, Process, Server, Tls};

pub(super) const DEFAULT_ADDRESS: &str = "127.0.0.1:50051";
/// The default grace period in a terminal, where Ctrl-C should not wait for a long stream.
const TERMINAL_GRACE: Duration = Duration::from_millis(200);

const AFTER_HELP: &str = "\
SIGTERM or SIGINT drains the server, and a second one stops it at once. SIGHUP reloads the TLS files.
Spans are exported by OTLP when OTEL_EXPORTER_OTLP_ENDPOINT is set.

Examples:
  eggladder serve
  eggladder serve --listen 0.0.0.0:50051 --metrics-listen 0.0.0.0:9464 --drain-delay 5
  eggladder serve --tls-cert server.pem --tls-key server.key --tls-client-ca ca.pem";

#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
pub(super) struct Args {
    /// Where to serve gRPC, JSON and the page; port 0 picks a free one
    #[arg(long, value_name = "ADDR", default_value = DEFAULT_ADDRESS)]
    listen: String,
    /// Where to serve /metrics, /livez and /readyz, in plain HTTP
    #[arg(long, value_name = "ADDR")]
    metrics_listen: Option<String>,
    /// On shutdown, go on serving this long after health turns NOT_SERVING
    #[arg(long, value_name = "SECONDS", default_value_t = Seconds(Config::default().drain_delay))]
    drain_delay: Seconds,
    /// Then give calls this long to finish [default: 20, or 0.2 in a terminal]
    #[arg(long, value_name = "SECONDS")]
    shutdown_grace: Option<Seconds>,
    /// Serve TLS with this PEM certificate chain
    #[arg(long, value_name = "FILE", requires = "tls_key")]
    tls_cert: Option<PathBuf>,
    /// The PEM key of that certificate
    #[arg(long, value_name = "FILE", requires = "tls_cert")]
    tls_key: Option<PathBuf>,
    /// Let in only clients with a certificate from these PEM authorities
    #[arg(long, value_name = "FILE", requires = "tls_cert")]
    tls_client_ca: Option<PathBuf>,
    /// Let pages of these origins call, by gRPC-Web or JSON, such as `https://example.com`
    #[arg(long, value_name = "ORIGIN,...", value_delimiter = ',', value_parser = origin)]
    grpc_web_origins: Vec<HeaderValue>,
    /// Serve neither the page nor JSON
    #[arg(long, value_parser = clap::builder::BoolishValueParser::new())]
    grpc_only: bool,
    #[command(flatten)]
    logs: LogArgs,
    #[command(flatten)]
    limits: Limits,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Limits")]
struct Limits {
    /// Threads for connections, and as many for a connection's heavy work [default: one a core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    /// Heavy unary calls that run at once [default: as many as memory allows]
    #[arg(long, value_name = "N")]
    max_jobs: Option<NonZeroU32>,
    /// Memory for heavy calls and streams
    #[arg(long, value_name = "MIB", default_value_t = Config::default().work_memory_mib)]
    work_memory: NonZeroU32,
    /// Memory for reading large requests
    #[arg(long, value_name = "MIB", default_value_t = Config::default().request_memory_mib)]
    request_memory: NonZeroU32,
    /// Calls that may wait for each of those three; more get UNAVAILABLE
    #[arg(long, value_name = "N", default_value_t = Config::default().queue_length)]
    queue_length: u32,
    /// The longest that they wait
    #[arg(long, value_name = "SECONDS", default_value_t = Seconds(Config::default().queue_timeout))]
    queue_timeout: Seconds,
    /// The longest that a unary call may take
    #[arg(long, value_name = "SECONDS", value_parser = Seconds::positive, default_value_t = Seconds(Config::default().max_call_time))]
    max_call_time: Seconds,
    /// Drop a call whose reader takes no message for this long [default: only when others need what it holds]
    #[arg(long, value_name = "SECONDS", value_parser = Seconds::positive)]
    stall_timeout: Option<Seconds>,
    /// Open connections; one more takes the place of an idle one, or is closed at once
    #[arg(long, value_name = "N", default_value_t = Config::default().max_connections)]
    max_connections: NonZeroU32,
    /// A connection idle for this long, or a health watch as old, gives way at its limit
    #[arg(long, value_name = "SECONDS", value_parser = Seconds::positive, default_value_t = Seconds(Config::default().min_idle_time))]
    min_idle_time: Seconds,
    /// Open calls on one connection
    #[arg(long, value_name = "N", default_value_t = Config::default().max_streams)]
    max_streams: NonZeroU32,
    /// Open calls on the whole server; more get UNAVAILABLE
    #[arg(long, value_name = "N", default_value_t = Config::default().max_calls)]
    max_calls: NonZeroU32,
    /// Open health watches on the whole server; more get UNAVAILABLE
    #[arg(long, value_name = "N", default_value_t = Config::default().max_watches)]
    max_watches: NonZeroU32,
    /// Ask clients to reconnect after this long, so that they find new replicas [default: never]
    #[arg(long, value_name = "SECONDS", value_parser = Seconds::positive)]
    max_connection_age: Option<Seconds>,
    /// Close a connection that has not finished its greeting by then, or is idle as long in HTTP/1
    #[arg(long, value_name = "SECONDS", value_parser = Seconds::positive, default_value_t = Seconds(Config::default().handshake_timeout))]
    handshake_timeout: Seconds,
}

/// Lets a flag be set by `EGGLADDER_<FLAG>` too.
pub(super) fn with_env(arg: clap::Arg) -> clap::Arg {
    let name = format!("EGGLADDER_{}", arg.get_id().as_str().to_uppercase());
    arg.env(name)
}

/// An origin exactly as browsers send it, since any other spelling would never match.
fn origin(text: &str) -> Result<HeaderValue, &'static str> {
    const RULE: &str =
        "must be a scheme and a host with no path or wildcard, such as https://example.com";
    let uri: Uri = text.trim().parse().map_err(|_| RULE)?;
    let (scheme, host) = uri.scheme().zip(uri.authority()).ok_or(RULE)?;
    if uri.path() != "/" || host.as_str().contains('*') {
        return Err(RULE);
    }
    format!("{scheme}://{host}").to_lowercase().parse().map_err(|_| RULE)
}

impl Args {
    fn config(&self) -> Result<Config> {
        let defaults = Config::default();
        let limits = &self.limits;
        let files = self.tls_cert.as_ref().zip(self.tls_key.as_ref());
        let tls =
            files.map(|(cert, key)| Tls::from_pem_files(cert, key, self.tls_client_ca.as_deref()));
        let default_grace =
            if stdin().is_terminal() { TERMINAL_GRACE } else { defaults.shutdown_grace };
        Ok(Config {
            threads: limits
                .threads
                .and_then(|threads| NonZeroUsize::new(threads.into()))
                .unwrap_or(defaults.threads),
            max_jobs: limits.max_jobs,
            work_memory_mib: limits.work_memory,
            request_memory_mib: limits.request_memory,
            queue_length: limits.queue_length,
            queue_timeout: limits.queue_timeout.0,
            max_call_time: limits.max_call_time.0,
            stall_timeout: limits.stall_timeout.map_or(defaults.stall_timeout, |limit| limit.0),
            min_idle_time: limits.min_idle_time.0,
            max_watches: limits.max_watches,
            max_connections: limits.max_connections,
            max_streams: limits.max_streams,
            max_calls: limits.max_calls,
            max_connection_age: limits.max_connection_age.map(|age| age.0),
            handshake_timeout: limits.handshake_timeout.0,
            drain_delay: self.drain_delay.0,
            shutdown_grace: self.shutdown_grace.map_or(default_grace, |grace| grace.0),
            tls: tls.transpose().map_err(|error| BadInput(error.to_string()))?,
            grpc_web_origins: self.grpc_web_origins.clone(),
            grpc_only: self.grpc_only,
        })
    }
}

pub(super) async fn run(args: Args) -> Result<()> {
    let config = args.config()?;
    // Each of these sees every signal. The first signal drains, and the second stops at once.
    let mut first = StopSignals::new()?;
    let mut second = StopSignals::new()?;
    let _telemetry = Telemetry::install(&args.logs)?;
    tokio::spawn(reload_on(Hangups::new()?, config.tls.clone()));

    let listener = bind(&args.listen).await?;
    let address = listener.local_addr()?;
    let mut announcement =
        format!("listening on {address}{}", if config.tls.is_some() { " (TLS)" } else { "" });
    let scheme = if config.tls.is_some() { "https" } else { "http" };
    open_files::make_room_for(config.max_connections.get());
    let mut server = Server::new(listener, config);
    server.process = Some(Process {
        dropped_log_lines: logs::dropped_lines,
        release_memory: || mimalloc::collect(true),
    });
    if let Some(address) = &args.metrics_listen {
        let listener = bind(address).await?;
        announcement += &format!("\nmetrics on http://{}/metrics", listener.local_addr()?);
        server = server.with_metrics(listener);
    }
    if !args.grpc_only {
        let host = if address.ip().is_unspecified() {
            format!("localhost:{}", address.port())
        } else {
            address.to_string()
        };
        announcement += &format!("\nopen {scheme}://{host}/ in a browser");
    }
    // A server with no one to tell still serves.
    writeln!(stdout(), "{announcement}").ok();
    tracing::info!(version = env!("CARGO_PKG_VERSION"), %address, "serving");

    let second_signal = async {
        second.next().await;
        second.next().await;
    };
    tokio::select! {
        served = server.run(first.next()) => served?,
        () = second_signal => tracing::info!("stopped by a second signal"),
    }
    Ok(())
}

async fn reload_on(mut hangups: Hangups, tls: Option<Tls>) {
    loop {
        hangups.next().await;
        match &tls {
            Some(tls) => tls.reload().await,
            None => tracing::info!("ignoring SIGHUP, since there are no TLS files to reload"),
        }
    }
}

async fn bind(address: &str) -> Result<TcpListener> {
    TcpListener::bind(address).await.with_context(|| format!("cannot listen on {address}"))
}
