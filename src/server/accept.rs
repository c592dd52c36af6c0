//! Accepting connections, on either port.

use std::net::SocketAddr;
use std::time::Duration;

use tokio::net::{TcpListener, TcpStream};
use tokio::time::sleep;

/// How long to pause when `accept` fails, as it does again at once when no file descriptor is left.
const ACCEPT_BACKOFF: Duration = Duration::from_millis(100);

/// The next connection, however many failures come first.
pub(crate) async fn accept(listener: &TcpListener) -> (TcpStream, SocketAddr) {
    loop {
        match listener.accept().await {
            Ok(accepted) => return accepted,
            Err(error) => tracing::warn!(%error, "cannot accept a connection"),
        }
        sleep(ACCEPT_BACKOFF).await;
    }
}
