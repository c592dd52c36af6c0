//! `eggladder::server`.

use std::num::{NonZeroU32, NonZeroUsize};
use std::path::Path;
use std::time::Duration;

use eggladder::server::{Config, Server, Tls, TlsError};
use tokio::net::TcpListener;

use crate::have_traits;

#[tokio::test]
async fn a_server_starts_and_stops() -> std::io::Result<()> {
    have_traits!([Clone + Default] Config);
    have_traits!([Clone] Tls);
    have_traits!([std::error::Error] TlsError);
    have_traits!([Sized] Server);
    let _: fn(&Path, &Path, Option<&Path>) -> Result<Tls, TlsError> = Tls::from_pem_files;

    let c = Config::default();
    let _: (NonZeroUsize, Option<NonZeroU32>, u32) = (c.threads, c.max_jobs, c.queue_length);
    let _: [NonZeroU32; 2] = [c.work_memory_mib, c.request_memory_mib];
    let _: [NonZeroU32; 3] = [c.max_connections, c.max_streams, c.max_calls];
    let _: [Duration; 3] = [c.queue_timeout, c.max_call_time, c.stall_timeout];
    let _: [Duration; 3] = [c.handshake_timeout, c.drain_delay, c.shutdown_grace];
    let _: Option<Duration> = c.max_connection_age;
    let _: (&Option<Tls>, &Vec<http::HeaderValue>) = (&c.tls, &c.grpc_web_origins);

    let _: (Duration, NonZeroU32, bool) = (c.min_idle_time, c.max_watches, c.grpc_only);

    let server = Server::new(TcpListener::bind("127.0.0.1:0").await?, c)
        .with_metrics(TcpListener::bind("127.0.0.1:0").await?);
    tokio::spawn(server.run(async {})).await?
}
