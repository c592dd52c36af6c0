//! Closes a socket without losing the last bytes sent on it.
//!
//! A closed socket answers whatever still arrives, such as a window update, with a TCP reset. That
//! destroys what the peer has yet to receive. So this closes in stages, as section 9.6 of RFC 9112
//! advises: it stops sending, and reads until the peer has closed too.
//!
//! An HTTP/1 client sends nothing once its request is out, and may not look at an idle connection
//! for minutes. So for one of those, a short silence is as good as a close.

use std::io::{self, IoSlice};
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, ready};
use std::time::Duration;

use futures_util::FutureExt;
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::time::{Instant, Sleep, sleep};

use super::peer::Peer;

/// An HTTP/1 client that has sent nothing for this long has nothing more on its way. A shorter time
/// would speed up a drain, and reset more slow uploads before their refusal is read.
const HTTP1_SILENCE: Duration = Duration::from_millis(500);

/// A socket whose shutdown waits for the peer's, for at most `limit`.
pub(super) struct Lingering {
    peer: Arc<Peer>,
    limit: Duration,
    /// Set once sending has stopped.
    timers: Option<Timers>,
}

struct Timers {
    limit: Pin<Box<Sleep>>,
    silence: Pin<Box<Sleep>>,
}

impl Lingering {
    pub(super) fn new(peer: Arc<Peer>, limit: Duration) -> Self {
        Self { peer, limit, timers: None }
    }
}

impl AsyncRead for Lingering {
    fn poll_read(
        self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        Pin::new(&mut *self.peer.socket()).poll_read(context, buffer)
    }
}

impl AsyncWrite for Lingering {
    fn poll_write(
        self: Pin<&mut Self>,
        context: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        Pin::new(&mut *self.peer.socket()).poll_write(context, bytes)
    }

    fn poll_write_vectored(
        self: Pin<&mut Self>,
        context: &mut Context<'_>,
        slices: &[IoSlice<'_>],
    ) -> Poll<io::Result<usize>> {
        Pin::new(&mut *self.peer.socket()).poll_write_vectored(context, slices)
    }

    fn is_write_vectored(&self) -> bool {
        self.peer.socket().is_write_vectored()
    }

    fn poll_flush(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut *self.peer.socket()).poll_flush(context)
    }

    fn poll_shutdown(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        let Self { peer, limit, timers } = self.get_mut();
        let mut socket = Pin::new(peer.socket());
        if timers.is_none() {
            ready!(socket.as_mut().poll_shutdown(context))?;
        }
        let timers = timers.get_or_insert_with(|| Timers {
            limit: Box::pin(sleep(*limit)),
            silence: Box::pin(sleep(HTTP1_SILENCE)),
        });
        let mut unwanted = [0; 8 << 10];
        while timers.limit.poll_unpin(context).is_pending() {
            let mut buffer = ReadBuf::new(&mut unwanted);
            match socket.as_mut().poll_read(context, &mut buffer) {
                Poll::Ready(Ok(())) if !buffer.filled().is_empty() => {
                    timers.silence.as_mut().reset(Instant::now() + HTTP1_SILENCE);
                }
                Poll::Ready(_closed) => break,
                Poll::Pending if peer.speaks_http1() => {
                    return timers.silence.poll_unpin(context).map(Ok);
                }
                Poll::Pending => return Poll::Pending,
            }
        }
        Poll::Ready(Ok(()))
    }
}
