//! The two services. Each handler checks its request and hands the job to the scheduler.

use std::sync::Arc;

use prost::Message;
use tonic::codegen::BoxStream;
use tonic::{Request, Response, Status};

use self::egg_drop_server::EggDrop;
use self::snakes_ladders_server::SnakesLadders;
use super::frame::Dialect;
use crate::server::admission::scheduler::{Call, Scheduler, Spare, bug};
use crate::v1::*;
use crate::wire::{Answer, Events, Job, Refusal};
use crate::wire::{
    analysis, design, eggs, next_drop, play, read_board, render_match, search, snakes, strategy,
};

tonic::include_proto!("server/eggladder.v1");

type Reply<T> = Result<Response<T>, Status>;

/// A function of `wire`, which checks a request and gives the job that answers it.
type Check<R, W> = fn(R) -> Result<Job<W>, Refusal>;

/// A request up to this size is kept while its call waits, so that the call can get a trial.
const KEPT_REQUEST_BYTES: usize = 16 << 10;

pub(crate) struct Handlers(pub Arc<Scheduler>);

impl Handlers {
    async fn unary<R: Message + Default + 'static, T: Message + 'static>(
        &self,
        request: Request<R>,
        check: Check<R, impl Answer<T>>,
    ) -> Reply<T> {
        self.0.unary(checked(request, check)?).await
    }

    async fn stream<R: Message + Default + 'static, T: Message + 'static>(
        &self,
        request: Request<R>,
        check: Check<R, impl Events<T>>,
    ) -> Reply<BoxStream<T>> {
        self.0.stream(checked(request, check)?).await
    }
}

fn checked<R: Message + Default + 'static, W: 'static>(
    request: Request<R>,
    check: Check<R, W>,
) -> Result<Call<W, impl Spare<W>>, Refusal> {
    let is_json = request.extensions().get::<Dialect>().is_some_and(|dialect| dialect.is_json);
    let message = request.into_inner();
    let mut spare = None;
    if message.encoded_len() <= KEPT_REQUEST_BYTES {
        // Kept encoded, since no bound counts it, and a clone can be a hundred times as large.
        let kept = message.encode_to_vec();
        spare = Some(move || Ok(check(R::decode(&kept[..]).map_err(|_| bug())?)?.work));
    }
    Ok(Call { job: check(message)?, spare, is_json })
}

#[tonic::async_trait]
impl EggDrop for Handlers {
    type StreamTableStream = BoxStream<StreamTableResponse>;

    async fn min_drops(&self, request: Request<MinDropsRequest>) -> Reply<MinDropsResponse> {
        self.unary(request, eggs::min_drops).await
    }

    async fn max_floors(&self, request: Request<MaxFloorsRequest>) -> Reply<MaxFloorsResponse> {
        Ok(Response::new(eggs::max_floors(request.into_inner())?))
    }

    async fn min_eggs(&self, request: Request<MinEggsRequest>) -> Reply<MinEggsResponse> {
        Ok(Response::new(eggs::min_eggs(request.into_inner())?))
    }

    async fn batch_min_drops(
        &self,
        request: Request<BatchMinDropsRequest>,
    ) -> Reply<BatchMinDropsResponse> {
        self.unary(request, eggs::batch_min_drops).await
    }

    async fn stream_table(
        &self,
        request: Request<StreamTableRequest>,
    ) -> Reply<Self::StreamTableStream> {
        self.stream(request, eggs::stream_table).await
    }

    async fn next_drop(&self, request: Request<NextDropRequest>) -> Reply<NextDropResponse> {
        self.unary(request, next_drop::next_drop).await
    }

    async fn search(&self, request: Request<SearchRequest>) -> Reply<SearchResponse> {
        self.unary(request, search::search).await
    }

    async fn strategy(&self, request: Request<StrategyRequest>) -> Reply<StrategyResponse> {
        self.unary(request, strategy::strategy).await
    }
}

#[tonic::async_trait]
impl SnakesLadders for Handlers {
    type DesignBoardStream = BoxStream<DesignBoardResponse>;
    type StreamLevelsStream = BoxStream<StreamLevelsResponse>;

    async fn min_throws(&self, request: Request<MinThrowsRequest>) -> Reply<MinThrowsResponse> {
        self.unary(request, snakes::min_throws).await
    }

    async fn batch_min_throws(
        &self,
        request: Request<BatchMinThrowsRequest>,
    ) -> Reply<BatchMinThrowsResponse> {
        self.unary(request, snakes::batch_min_throws).await
    }

    async fn stream_levels(
        &self,
        request: Request<StreamLevelsRequest>,
    ) -> Reply<Self::StreamLevelsStream> {
        self.stream(request, snakes::stream_levels).await
    }

    async fn analyze(&self, request: Request<AnalyzeRequest>) -> Reply<AnalyzeResponse> {
        self.unary(request, analysis::analyze).await
    }

    async fn render(&self, request: Request<RenderRequest>) -> Reply<RenderResponse> {
        self.unary(request, analysis::render).await
    }

    async fn analyze_match(
        &self,
        request: Request<AnalyzeMatchRequest>,
    ) -> Reply<AnalyzeMatchResponse> {
        self.unary(request, play::analyze_match).await
    }

    async fn batch_analyze_match(
        &self,
        request: Request<BatchAnalyzeMatchRequest>,
    ) -> Reply<BatchAnalyzeMatchResponse> {
        self.unary(request, play::batch_analyze_match).await
    }

    async fn design_board(
        &self,
        request: Request<DesignBoardRequest>,
    ) -> Reply<Self::DesignBoardStream> {
        self.stream(request, design::design_board).await
    }

    async fn render_match(
        &self,
        request: Request<RenderMatchRequest>,
    ) -> Reply<RenderMatchResponse> {
        self.unary(request, render_match::render_match).await
    }

    async fn read_board(&self, request: Request<ReadBoardRequest>) -> Reply<ReadBoardResponse> {
        self.unary(request, read_board::read_board).await
    }
}
