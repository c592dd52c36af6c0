//! A tonic server with default settings that computes nothing during a call.

use std::sync::Arc;

use eggladder::v1::egg_drop_client::EggDropClient;
use eggladder::v1::egg_drop_server::{EggDrop, EggDropServer};
use eggladder::v1::snakes_ladders_client::SnakesLaddersClient;
use eggladder::v1::snakes_ladders_server::{SnakesLadders, SnakesLaddersServer};
use eggladder::v1::*;
use tonic::codegen::BoxStream;
use tonic::transport::Server;
use tonic::transport::server::TcpIncoming;
use tonic::{Request, Response, Status};

use crate::common::process::Process;
use crate::support::read_all;

struct Constant(MinThrowsResponse);

#[tonic::async_trait]
impl SnakesLadders for Constant {
    async fn min_throws(
        &self,
        _: Request<MinThrowsRequest>,
    ) -> Result<Response<MinThrowsResponse>, Status> {
        Ok(Response::new(self.0.clone()))
    }
}

struct Precomputed(Arc<[StreamTableResponse]>);

#[tonic::async_trait]
impl EggDrop for Precomputed {
    async fn stream_table(
        &self,
        _: Request<StreamTableRequest>,
    ) -> Result<Response<BoxStream<StreamTableResponse>>, Status> {
        let chunks = Arc::clone(&self.0);
        Ok(Response::new(Box::pin(futures_util::stream::iter(
            (0..chunks.len()).map(move |index| Ok(chunks[index].clone())),
        ))))
    }
}

/// Records eggladder's answers to these requests, and then serves them for ever.
#[tokio::main]
pub async fn serve(unary: MinThrowsRequest, table: StreamTableRequest) {
    let real = Process::eggladder();
    let answer = SnakesLaddersClient::new(real.connect().await).min_throws(unary).await.unwrap();
    let stream = EggDropClient::new(real.connect().await).stream_table(table).await.unwrap();
    let chunks = read_all(stream.into_inner()).await.unwrap();
    drop(real);

    // `Server::serve` would set this by default, but cannot tell its port.
    let incoming = TcpIncoming::bind(([127, 0, 0, 1], 0).into()).unwrap().with_nodelay(Some(true));
    println!("listening on {}", incoming.local_addr().unwrap());
    Server::builder()
        .add_service(SnakesLaddersServer::new(Constant(answer.into_inner())))
        .add_service(EggDropServer::new(Precomputed(chunks.into())))
        .serve_with_incoming(incoming)
        .await
        .unwrap();
}
