//! The two services. Each handler checks its request and hands the job to the scheduler.

use std::sync::Arc;

use tonic::codegen::BoxStream;
use tonic::{Request, Response, Status};

use self::egg_drop_server::EggDrop;
use self::snakes_ladders_server::SnakesLadders;
use crate::server::admission::scheduler::Scheduler;
use crate::v1::*;
use crate::wire::{analysis, design, eggs, next_drop, plan_search, play, search, snakes, strategy};

tonic::include_proto!("server/eggladder.v1");

type Reply<T> = Result<Response<T>, Status>;

pub(crate) struct Handlers(pub Arc<Scheduler>);

#[tonic::async_trait]
impl EggDrop for Handlers {
    type StreamTableStream = BoxStream<StreamTableResponse>;

    async fn min_drops(&self, request: Request<MinDropsRequest>) -> Reply<MinDropsResponse> {
        self.0.unary(eggs::min_drops(request.into_inner())?).await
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
        self.0.unary(eggs::batch_min_drops(request.into_inner())?).await
    }

    async fn stream_table(
        &self,
        request: Request<StreamTableRequest>,
    ) -> Reply<Self::StreamTableStream> {
        self.0.stream(eggs::stream_table(request.into_inner())?).await
    }

    async fn next_drop(&self, request: Request<NextDropRequest>) -> Reply<NextDropResponse> {
        self.0.unary(next_drop::next_drop(request.into_inner())?).await
    }

    async fn plan_search(&self, request: Request<PlanSearchRequest>) -> Reply<PlanSearchResponse> {
        self.0.unary(plan_search::plan_search(request.into_inner())?).await
    }

    async fn search(&self, request: Request<SearchRequest>) -> Reply<SearchResponse> {
        self.0.unary(search::search(request.into_inner())?).await
    }

    async fn strategy(&self, request: Request<StrategyRequest>) -> Reply<StrategyResponse> {
        self.0.unary(strategy::strategy(request.into_inner())?).await
    }
}

#[tonic::async_trait]
impl SnakesLadders for Handlers {
    type DesignBoardStream = BoxStream<DesignBoardResponse>;
    type StreamLevelsStream = BoxStream<StreamLevelsResponse>;

    async fn min_throws(&self, request: Request<MinThrowsRequest>) -> Reply<MinThrowsResponse> {
        self.0.unary(snakes::min_throws(request.into_inner())?).await
    }

    async fn batch_min_throws(
        &self,
        request: Request<BatchMinThrowsRequest>,
    ) -> Reply<BatchMinThrowsResponse> {
        self.0.unary(snakes::batch_min_throws(request.into_inner())?).await
    }

    async fn stream_levels(
        &self,
        request: Request<StreamLevelsRequest>,
    ) -> Reply<Self::StreamLevelsStream> {
        self.0.stream(snakes::stream_levels(request.into_inner())?).await
    }

    async fn analyze(&self, request: Request<AnalyzeRequest>) -> Reply<AnalyzeResponse> {
        self.0.unary(analysis::analyze(request.into_inner())?).await
    }

    async fn render(&self, request: Request<RenderRequest>) -> Reply<RenderResponse> {
        self.0.unary(analysis::render(request.into_inner())?).await
    }

    async fn analyze_match(
        &self,
        request: Request<AnalyzeMatchRequest>,
    ) -> Reply<AnalyzeMatchResponse> {
        self.0.unary(play::analyze_match(request.into_inner())?).await
    }

    async fn batch_analyze_match(
        &self,
        request: Request<BatchAnalyzeMatchRequest>,
    ) -> Reply<BatchAnalyzeMatchResponse> {
        self.0.unary(play::batch_analyze_match(request.into_inner())?).await
    }

    async fn design_board(
        &self,
        request: Request<DesignBoardRequest>,
    ) -> Reply<Self::DesignBoardStream> {
        self.0.stream(design::design_board(request.into_inner())?).await
    }

    async fn render_match(
        &self,
        request: Request<RenderMatchRequest>,
    ) -> Reply<RenderMatchResponse> {
        self.0.unary(design::render_match(request.into_inner())?).await
    }

    async fn read_board(&self, request: Request<ReadBoardRequest>) -> Reply<ReadBoardResponse> {
        self.0.unary(design::read_board(request.into_inner())?).await
    }
}
