//! A response body that is produced in a task of its own.

use std::convert::Infallible;

use bytes::Bytes;
use http::HeaderMap;
use http_body::Frame;
use http_body_util::{BodyExt, StreamBody};
use tokio::sync::{mpsc, oneshot};
use tokio_util::task::AbortOnDropHandle;
use tonic::Status;
use tonic::body::Body;
use tracing::Instrument;

use crate::server::admission::stall;
use crate::server::{bug, shutting_down};
use crate::wire::Refusal;

/// A frame's data. hyper drops it once it is written, which closes the channel.
struct Outgoing {
    data: Bytes,
    _written: oneshot::Sender<Infallible>,
}

impl AsRef<[u8]> for Outgoing {
    fn as_ref(&self) -> &[u8] {
        &self.data
    }
}

/// A body whose data another task sends, one frame ahead of the socket, before it gives the trailers.
///
/// hyper does not poll a body whose reader has stalled, so only such a task can stop the work on
/// time. Dropping the body stops it too.
pub(super) fn spawned<F>(produce: impl FnOnce(mpsc::Sender<Bytes>) -> F) -> Body
where
    F: Future<Output = Result<HeaderMap, Refusal>> + Send + 'static,
{
    let (sender, mut frames) = mpsc::channel(1);
    let task = AbortOnDropHandle::new(tokio::spawn(produce(sender).in_current_span()));
    Body::new(StreamBody::new(async_stream::stream! {
        while let Some(data) = frames.recv().await {
            let (_written, written) = oneshot::channel();
            yield Ok::<_, Status>(Frame::data(Bytes::from_owner(Outgoing { data, _written })));
            // hyper would otherwise queue the trailers behind unsent data and call the response
            // done, leaving that memory uncounted and untimed.
            written.await.ok();
            stall::waiting_for_reader(None);
        }
        let ended = task.await.unwrap_or_else(|_| Err(shutting_down()));
        yield Ok(Frame::trailers(ended.unwrap_or_else(trailers)));
    }))
}

/// Solves, encodes and compresses each chunk of `body`, passes it to `sender`, and gives the trailers.
pub(super) async fn pump(mut body: Body, sender: mpsc::Sender<Bytes>) -> HeaderMap {
    // Room is reserved first, so that no chunk is computed before the reader can take it.
    while let Ok(room) = sender.reserve().await {
        match body.frame().await.map(|frame| frame.map(Frame::into_data)) {
            Some(Ok(Ok(data))) => room.send(data),
            Some(Ok(Err(last))) => return last.into_trailers().unwrap_or_default(),
            Some(Err(status)) => return trailers(status),
            None => break,
        }
    }
    trailers(bug())
}

pub(super) fn trailers(status: impl Into<Status>) -> HeaderMap {
    let mut trailers = status.into().into_http::<()>().into_parts().0.headers;
    trailers.remove(http::header::CONTENT_TYPE);
    trailers
}

#[cfg(test)]
mod tests {
    use futures_util::{StreamExt, stream};

    use super::*;
    use crate::server::catching;

    #[tokio::test]
    async fn a_panic_in_mid_stream_ends_it_with_internal() {
        let frames = stream::iter([true, false]).map(|fine| {
            assert!(fine, "a solver's bug");
            Ok::<_, Status>(Frame::data(Bytes::from_static(b"row")))
        });
        let mut body = spawned(|sender| catching(pump(Body::new(StreamBody::new(frames)), sender)));
        assert_eq!(body.frame().await.unwrap().unwrap().into_data().unwrap(), "row");
        let trailers = body.frame().await.unwrap().unwrap().into_trailers().unwrap();
        assert_eq!(Status::from_header_map(&trailers).unwrap().code(), tonic::Code::Internal);
    }
}
