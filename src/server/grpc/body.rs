//! Response bodies: produced in a task of their own, and followed to their final status.

use std::convert::Infallible;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, ready};

use bytes::Bytes;
use futures_util::FutureExt;
use http::HeaderMap;
use http_body::{Body as HttpBody, Frame};
use http_body_util::BodyExt;
use tokio::runtime::Handle;
use tokio::sync::{mpsc, oneshot};
use tokio_util::task::AbortOnDropHandle;
use tonic::Status;
use tonic::body::Body;
use tracing::Instrument;

use crate::server::Response;
use crate::server::admission::scheduler::{bug, catching, shutting_down};
use crate::server::admission::stall::{self, Holdings};
use crate::server::admission::turns::Turns;
use crate::server::telemetry::record::Record;
use crate::wire::Refusal;

type Polled<E> = Poll<Option<Result<Frame<Bytes>, E>>>;

/// A body that ends its call's [`Record`], and tells the stall timer when it waits for the reader.
pub(crate) struct RecordedBody {
    body: Body,
    record: Record,
    holdings: Arc<Holdings>,
}

impl RecordedBody {
    pub(crate) fn wrap(response: Response, mut record: Record, holdings: Holdings) -> Response {
        // An error before any message is all in the headers.
        if record.note_status(response.headers()) {
            return response;
        }
        response.map(|body| Body::new(Self { body, record, holdings: Arc::new(holdings) }))
    }
}

impl HttpBody for RecordedBody {
    type Data = Bytes;
    type Error = Status;

    fn poll_frame(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Polled<Status> {
        let frame = ready!(Pin::new(&mut self.body).poll_frame(context));
        if let Some(Ok(frame)) = &frame {
            let unsent = if frame.is_data() { Some(&self.holdings) } else { None };
            stall::waiting_for_reader(unsent);
            if let Some(trailers) = frame.trailers_ref() {
                self.record.note_status(trailers);
            }
        }
        Poll::Ready(frame)
    }

    fn is_end_stream(&self) -> bool {
        self.body.is_end_stream()
    }
}

/// A body that another task solves, encodes and compresses, one frame ahead of the socket.
///
/// hyper does not poll a body whose reader has stalled, so only such a task can stop the work on
/// time. Dropping the body stops it too.
pub(crate) struct SpawnedBody {
    frames: mpsc::Receiver<Bytes>,
    /// Gives the trailers. `None` once they are sent.
    pump: Option<AbortOnDropHandle<HeaderMap>>,
    /// Closes when the latest frame has been written. hyper would otherwise queue the trailers
    /// behind unsent data and call the response done, leaving that memory uncounted and untimed.
    written: Option<oneshot::Receiver<Infallible>>,
}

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

impl SpawnedBody {
    /// Polls `body` on `runtime`, in `turns` if given, until it ends or `stop` gives a reason to
    /// cut it short.
    pub(crate) fn spawn(
        runtime: &Handle,
        turns: Option<Turns>,
        body: Body,
        stop: impl Future<Output = Refusal> + Send + 'static,
    ) -> Self {
        let (sender, frames) = mpsc::channel(1);
        let pumping = async move {
            match turns {
                Some(turns) => turns.run(pump(body, sender)).await,
                None => pump(body, sender).await,
            }
        };
        let task = async move {
            tokio::select! {
                biased;
                refusal = stop => trailers(refusal.into()),
                ended = catching(pumping) => ended.unwrap_or_else(|bug| trailers(bug.into())),
            }
        };
        let pump = Some(AbortOnDropHandle::new(runtime.spawn(task.in_current_span())));
        Self { frames, pump, written: None }
    }
}

/// Passes each chunk of `body` to `sender`, and returns its trailers.
async fn pump(mut body: Body, sender: mpsc::Sender<Bytes>) -> HeaderMap {
    // Room is reserved first, so that no chunk is computed before the reader can take it.
    while let Ok(room) = sender.reserve().await {
        match body.frame().await.map(|frame| frame.map(Frame::into_data)) {
            Some(Ok(Ok(data))) => room.send(data),
            Some(Ok(Err(last))) => return last.into_trailers().unwrap_or_default(),
            Some(Err(status)) => return trailers(status),
            None => break,
        }
    }
    trailers(bug().into())
}

pub(super) fn trailers(status: Status) -> HeaderMap {
    let mut trailers = status.into_http::<()>().into_parts().0.headers;
    trailers.remove(http::header::CONTENT_TYPE);
    trailers
}

impl HttpBody for SpawnedBody {
    type Data = Bytes;
    type Error = Infallible;

    fn poll_frame(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Polled<Infallible> {
        if let Some(written) = &mut self.written {
            let Err(_closed) = ready!(written.poll_unpin(context));
            self.written = None;
            stall::waiting_for_reader(None);
        }
        if let Some(data) = ready!(self.frames.poll_recv(context)) {
            let (sender, written) = oneshot::channel();
            self.written = Some(written);
            return Poll::Ready(Some(Ok(Frame::data(Bytes::from_owner(Outgoing {
                data,
                _written: sender,
            })))));
        }
        let Some(pump) = &mut self.pump else { return Poll::Ready(None) };
        let last =
            ready!(pump.poll_unpin(context)).unwrap_or_else(|_| trailers(shutting_down().into()));
        self.pump = None;
        Poll::Ready(Some(Ok(Frame::trailers(last))))
    }
}

#[cfg(test)]
mod tests {
    use std::future::pending;

    use futures_util::{StreamExt, stream};
    use http_body_util::StreamBody;

    use super::*;

    #[tokio::test]
    async fn a_panic_in_mid_stream_ends_it_with_internal() {
        let frames = stream::iter([true, false]).map(|fine| {
            assert!(fine, "a solver's bug");
            Ok::<_, Status>(Frame::data(Bytes::from_static(b"row")))
        });
        let mut body = SpawnedBody::spawn(
            &Handle::current(),
            None,
            Body::new(StreamBody::new(frames)),
            pending(),
        );
        assert_eq!(body.frame().await.unwrap().unwrap().into_data().unwrap(), "row");
        let trailers = body.frame().await.unwrap().unwrap().into_trailers().unwrap();
        assert_eq!(Status::from_header_map(&trailers).unwrap().code(), tonic::Code::Internal);
    }
}
