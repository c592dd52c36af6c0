//! A bare HTTP/2 client, which enforces no deadline, checks no input and reads only when told.

use std::io::Write;
use std::net::SocketAddr;

use bytes::Bytes;
use h2::SendStream;
use h2::client::{ResponseFuture, SendRequest};
use prost::Message;
use prost_reflect::{DynamicMessage, MethodDescriptor};
use serde_json::Value;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpStream;
use tonic::{Code, Status};

use super::{PATIENCE, POOL};

#[derive(Clone)]
pub struct RawClient(SendRequest<Bytes>);

impl RawClient {
    pub async fn connect(address: SocketAddr) -> Self {
        let socket = TcpStream::connect(address).await.unwrap();
        socket.set_nodelay(true).unwrap();
        Self::over(socket).await
    }

    pub async fn over(socket: impl AsyncRead + AsyncWrite + Send + Unpin + 'static) -> Self {
        Self::handshake(socket, h2::client::Builder::new()).await
    }

    /// A client that lets the server send only so many bytes of each response ahead.
    pub async fn with_window(address: SocketAddr, bytes: u32) -> Self {
        let mut builder = h2::client::Builder::new();
        builder.initial_window_size(bytes);
        Self::handshake(TcpStream::connect(address).await.unwrap(), builder).await
    }

    async fn handshake(
        socket: impl AsyncRead + AsyncWrite + Send + Unpin + 'static,
        mut builder: h2::client::Builder,
    ) -> Self {
        // Stalled streams leave room for the others.
        builder.initial_connection_window_size(1 << 30).max_concurrent_reset_streams(10_000);
        let (sender, connection) = builder.handshake(socket).await.unwrap();
        tokio::spawn(connection);
        Self(sender)
    }

    /// Starts a call of a method such as `EggDrop/MinDrops`, or one with its package, and sends no message yet.
    pub async fn open(
        &self,
        method: &str,
        headers: &[(&str, &str)],
    ) -> (ResponseFuture, SendStream<Bytes>) {
        let package = if method.contains('.') { "" } else { "eggladder.v1." };
        let mut request = http::Request::post(format!("http://test/{package}{method}"))
            .header("content-type", "application/grpc");
        for &(name, value) in headers {
            request = request.header(name, value);
        }
        self.0
            .clone()
            .ready()
            .await
            .unwrap()
            .send_request(request.body(()).unwrap(), false)
            .unwrap()
    }

    pub async fn send(
        &self,
        method: &str,
        headers: &[(&str, &str)],
        body: Vec<u8>,
    ) -> ResponseFuture {
        let (response, mut stream) = self.open(method, headers).await;
        // The server may have refused the call already.
        stream.send_data(body.into(), true).ok();
        response
    }

    /// The response to a request with no body.
    pub async fn fetch(&self, request: http::request::Builder) -> http::Response<h2::RecvStream> {
        let mut sender = self.0.clone().ready().await.unwrap();
        let (response, _) = sender.send_request(request.body(()).unwrap(), true).unwrap();
        response.await.unwrap()
    }

    /// The HTTP status of an empty request to a real method.
    pub async fn http_status(&self, verb: &str, content_type: &str) -> u16 {
        let request = http::Request::builder()
            .method(verb)
            .uri("http://test/eggladder.v1.EggDrop/MinDrops")
            .header("content-type", content_type);
        self.fetch(request).await.status().as_u16()
    }

    /// Makes a call whose request is given as ProtoJSON, and gives its status.
    pub async fn status_of(&self, method: &str, request: &Value) -> Status {
        let request = DynamicMessage::deserialize(descriptor(method).input(), request).unwrap();
        finish(self.send(method, &[], framed(&request)).await).await.1
    }
}

pub fn descriptor(method: &str) -> MethodDescriptor {
    let (service, name) = method.split_once('/').unwrap();
    let service = POOL.get_service_by_name(&format!("eggladder.v1.{service}")).unwrap();
    service.methods().find(|method| method.name() == name).unwrap()
}

/// Reads a response to its end: the body, and the status or the reset.
pub async fn finish(response: ResponseFuture) -> (Vec<u8>, Status) {
    let mut bytes = Vec::new();
    let read = async {
        let (head, mut body) = response.await?.into_parts();
        while let Some(data) = body.data().await.transpose()? {
            body.flow_control().release_capacity(data.len())?;
            bytes.extend(data);
        }
        let last = if head.headers.contains_key("grpc-status") {
            Some(head.headers)
        } else {
            body.trailers().await?
        };
        Ok::<_, h2::Error>(Status::from_header_map(&last.expect("trailers")).expect("a status"))
    };
    let status = tokio::time::timeout(PATIENCE, read).await.expect("the call ends");
    (bytes, status.unwrap_or_else(|reset| Status::new(Code::Cancelled, reset.to_string())))
}

pub fn frame(flag: u8, payload: &[u8]) -> Vec<u8> {
    [&[flag][..], &(payload.len() as u32).to_be_bytes(), payload].concat()
}

pub fn framed(message: &impl Message) -> Vec<u8> {
    frame(0, &message.encode_to_vec())
}

pub const GZIP: &[(&str, &str)] = &[("grpc-encoding", "gzip")];

pub fn gzipped(payload: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default());
    encoder.write_all(payload).unwrap();
    frame(1, &encoder.finish().unwrap())
}
