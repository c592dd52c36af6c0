//! The two services. Each method has a function of the same name in `wire`, which checks its request.

use tonic::codegen::BoxStream;
use tonic::{Request, Response, Status};

use crate::server::admission::scheduler::Runner;
use crate::{v1, wire};

tonic::include_proto!("server/eggladder.v1");

type Reply<T> = Result<Response<T>, Status>;

/// Implements a service. The function of a method gives its answer `at_once`, or else a job that
/// makes the `unary` answer or the `stream`.
macro_rules! service {
    (
        $service:path,
        at_once { $($a_file:ident::$a:ident($a_in:ident) -> $a_out:ident;)* }
        unary { $($u_file:ident::$u:ident($u_in:ident) -> $u_out:ident;)* }
        stream { $($s_file:ident::$s:ident($s_in:ident) -> $s_out:ident as $stream:ident;)* }
    ) => {
        #[tonic::async_trait]
        impl $service for Runner {
            $(async fn $a(&self, request: Request<v1::$a_in>) -> Reply<v1::$a_out> {
                Ok(Response::new(wire::$a_file::$a(request.into_inner())?))
            })*
            $(async fn $u(&self, request: Request<v1::$u_in>) -> Reply<v1::$u_out> {
                self.unary(wire::$u_file::$u(request.into_inner())?).await
            })*
            $(type $stream = BoxStream<v1::$s_out>;)*
            $(async fn $s(&self, request: Request<v1::$s_in>) -> Reply<Self::$stream> {
                self.stream(wire::$s_file::$s(request.into_inner())?).await
            })*
        }
    };
}

service! {
    egg_drop_server::EggDrop,
    at_once {
        eggs::max_floors(MaxFloorsRequest) -> MaxFloorsResponse;
        eggs::min_eggs(MinEggsRequest) -> MinEggsResponse;
    }
    unary {
        eggs::min_drops(MinDropsRequest) -> MinDropsResponse;
        eggs::batch_min_drops(BatchMinDropsRequest) -> BatchMinDropsResponse;
        next_drop::next_drop(NextDropRequest) -> NextDropResponse;
        search::search(SearchRequest) -> SearchResponse;
        strategy::strategy(StrategyRequest) -> StrategyResponse;
    }
    stream {
        eggs::stream_table(StreamTableRequest) -> StreamTableResponse as StreamTableStream;
    }
}

service! {
    snakes_ladders_server::SnakesLadders,
    at_once {}
    unary {
        snakes::min_throws(MinThrowsRequest) -> MinThrowsResponse;
        snakes::batch_min_throws(BatchMinThrowsRequest) -> BatchMinThrowsResponse;
        analysis::analyze(AnalyzeRequest) -> AnalyzeResponse;
        analysis::render(RenderRequest) -> RenderResponse;
        play::analyze_match(AnalyzeMatchRequest) -> AnalyzeMatchResponse;
        play::batch_analyze_match(BatchAnalyzeMatchRequest) -> BatchAnalyzeMatchResponse;
        render_match::render_match(RenderMatchRequest) -> RenderMatchResponse;
        read_board::read_board(ReadBoardRequest) -> ReadBoardResponse;
    }
    stream {
        snakes::stream_levels(StreamLevelsRequest) -> StreamLevelsResponse as StreamLevelsStream;
        design::design_board(DesignBoardRequest) -> DesignBoardResponse as DesignBoardStream;
    }
}
