//! Closes a socket without losing the last bytes sent on it.
//!
//! A closed socket answers whatever still arrives, such as a window update, with a TCP reset. That
//! destroys what the peer has yet to receive. So this closes in stages, as section 9.6 of RFC 9112
//! advises: it stops sending, and reads until the peer has closed too.

use std::io::{self, IoSlice};
use std::pin::Pin;
use std::task::{Context, Poll, ready};
use std::time::Duration;

use futures_util::FutureExt;
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::net::TcpStream;
use tokio::time::{Sleep, sleep};

/// A socket whose shutdown waits for the peer's, for at most `limit`.
pub(crate) struct Lingering {
    socket: TcpStream,
    limit: Duration,
    /// Set once sending has stopped.
    timer: Option<Pin<Box<Sleep>>>,
}

impl Lingering {
    pub(crate) fn new(socket: TcpStream, limit: Duration) -> Self {
        Self { socket, limit, timer: None }
    }
}

impl AsyncRead for Lingering {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        Pin::new(&mut self.socket).poll_read(context, buffer)
    }
}

impl AsyncWrite for Lingering {
    fn poll_write(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        Pin::new(&mut self.socket).poll_write(context, bytes)
    }

    fn poll_write_vectored(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        slices: &[IoSlice<'_>],
    ) -> Poll<io::Result<usize>> {
        Pin::new(&mut self.socket).poll_write_vectored(context, slices)
    }

    fn is_write_vectored(&self) -> bool {
        self.socket.is_write_vectored()
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.socket).poll_flush(context)
    }

    fn poll_shutdown(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        let Self { socket, limit, timer } = self.get_mut();
        let mut socket = Pin::new(socket);
        if timer.is_none() {
            ready!(socket.as_mut().poll_shutdown(context))?;
        }
        let timer = timer.get_or_insert_with(|| Box::pin(sleep(*limit)));
        let mut unwanted = [0; 8 << 10];
        while timer.poll_unpin(context).is_pending() {
            let mut buffer = ReadBuf::new(&mut unwanted);
            let read = ready!(socket.as_mut().poll_read(context, &mut buffer));
            if read.is_err() || buffer.filled().is_empty() {
                break;
            }
        }
        Poll::Ready(Ok(()))
    }
}
