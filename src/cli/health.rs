//! `eggladder health`.

use std::io::{Write, stdout};
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use tonic_health::pb::HealthCheckRequest;
use tonic_health::pb::health_check_response::ServingStatus;
use tonic_health::pb::health_client::HealthClient;

use super::backend::ServerArgs;
use super::seconds::Seconds;
use super::serve::DEFAULT_ADDRESS;

const AFTER_HELP: &str = "\
Exits 0 if the server is serving, and 1 if not. The default server is 127.0.0.1:50051.

Examples:
  eggladder health
  eggladder health --local
  eggladder health --server https://localhost:50051 --tls-ca ca.pem";

#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
pub(super) struct Args {
    /// Give up after this long
    #[arg(long, value_name = "SECONDS", value_parser = Seconds::positive, default_value_t = Seconds(Duration::from_secs(3)))]
    timeout: Seconds,
    /// Ask the server that this environment's EGGLADDER_* variables set up, as a container's check does
    #[arg(long, conflicts_with = "server")]
    local: bool,
    #[command(flatten)]
    server: ServerArgs,
}

pub(super) async fn run(args: Args) -> Result<()> {
    let local = |name| if args.local { local_address(name) } else { None };
    // The probes speak plain HTTP, whatever TLS and client certificates the gRPC port needs.
    let probes = local("EGGLADDER_METRICS_LISTEN");
    let grpc = local("EGGLADDER_LISTEN");
    let url =
        probes.as_deref().or(grpc.as_deref()).or(args.server.url()).unwrap_or(DEFAULT_ADDRESS);
    let check = async {
        if probes.is_some() {
            return readiness(url).await;
        }
        let mut client = HealthClient::new(args.server.connect(url).await?);
        Ok(client.check(HealthCheckRequest::default()).await?.into_inner().status())
    };
    let answer = tokio::time::timeout(args.timeout.0, check).await.ok();
    let status =
        answer.with_context(|| format!("{url} gave no answer in {} seconds", args.timeout))??;
    ensure!(status == ServingStatus::Serving, "{url} is {}", status.as_str_name());
    Ok(writeln!(stdout(), "{}", status.as_str_name())?)
}

/// Where to reach a listener of this machine, whose address is in a variable.
fn local_address(variable: &str) -> Option<String> {
    let listen = std::env::var(variable).ok().filter(|listen| !listen.is_empty())?;
    Some(match listen.parse::<SocketAddr>() {
        Ok(any) if any.ip() == Ipv4Addr::UNSPECIFIED => format!("127.0.0.1:{}", any.port()),
        Ok(any) if any.ip() == Ipv6Addr::UNSPECIFIED => format!("[::1]:{}", any.port()),
        _ => listen,
    })
}

async fn readiness(address: &str) -> Result<ServingStatus> {
    const READY: &[u8; 12] = b"HTTP/1.0 200";
    let mut socket =
        TcpStream::connect(address).await.with_context(|| format!("cannot reach {address}"))?;
    let mut status = [0; READY.len()];
    socket
        .write_all(b"GET /readyz HTTP/1.0\r\n\r\n")
        .await
        .with_context(|| format!("cannot ask {address}"))?;
    socket.read_exact(&mut status).await.with_context(|| format!("{address} gave no answer"))?;
    Ok(if &status == READY { ServingStatus::Serving } else { ServingStatus::NotServing })
}
