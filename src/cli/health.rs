//! `eggladder health`.

use std::io::{Write, stdout};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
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
  eggladder health --server https://localhost:50051 --tls-ca ca.pem";

#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
pub(super) struct Args {
    /// Give up after this long
    #[arg(long, value_name = "SECONDS", value_parser = Seconds::positive, default_value_t = Seconds(Duration::from_secs(3)))]
    timeout: Seconds,
    #[command(flatten)]
    server: ServerArgs,
}

pub(super) async fn run(args: Args) -> Result<()> {
    let url = args.server.url().unwrap_or(DEFAULT_ADDRESS);
    let check = async {
        let mut client = HealthClient::new(args.server.connect(url).await?);
        anyhow::Ok(client.check(HealthCheckRequest::default()).await?.into_inner().status())
    };
    let answer = tokio::time::timeout(args.timeout.0, check).await.ok();
    let status =
        answer.with_context(|| format!("{url} gave no answer in {} seconds", args.timeout))??;
    ensure!(status == ServingStatus::Serving, "{url} is {}", status.as_str_name());
    Ok(writeln!(stdout(), "{}", status.as_str_name())?)
}
