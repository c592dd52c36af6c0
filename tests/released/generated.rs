//! `eggladder::v1`. Each struct and enum is matched whole, so a new member fails to compile.

use std::hash::Hash;

use eggladder::v1::*;
use tonic::codegen::BoxStream;
use tonic::transport::Channel;
use tonic::{Request, Response, Status, Streaming};

use crate::have_traits;

macro_rules! structs {
    ($($name:ident { $($field:ident: $type:ty),* })*) => {$(
        let $name { $($field),* } = $name::default();
        $(let _: $type = $field;)*
        assert_eq!(<$name as prost::Name>::full_name(), concat!("eggladder.v1.", stringify!($name)));
    )*};
}

#[test]
fn messages() {
    structs! {
        MinDropsRequest { eggs: i32, floors: Option<i64>, algorithm: i32 }
        MinDropsResponse { min_drops: Option<i64>, first_drop: Option<i64>, first_drop_range: Option<FloorRange> }
        FloorRange { low: i64, high: i64 }
        MaxFloorsRequest { eggs: i32, drops: Option<i64> }
        MaxFloorsResponse { floors: Option<i64>, saturated: bool }
        MinEggsRequest { floors: Option<i64>, drops: Option<i64> }
        MinEggsResponse { possible: Option<bool>, eggs: Option<i32> }
        BatchMinDropsRequest { requests: Vec<MinDropsRequest> }
        BatchMinDropsResponse { results: Vec<MinDropsResult> }
        MinDropsResult { result: Option<min_drops_result::Result> }
        StreamTableRequest { eggs: i32, floors: Option<i64>, algorithm: i32, include_first_drops: bool }
        StreamTableResponse { event: Option<stream_table_response::Event> }
        Row { eggs: i32, first_floor: Option<i64>, min_drops: Vec<i32>, first_drops: Vec<i32>, last: bool }
        Costs { survived: i64, broken: i64 }
        Observation { floor: i64, outcome: i32 }
        NextDropRequest { eggs: i32, floors: Option<i64>, costs: Option<Costs>, history: Vec<Observation> }
        CriticalFloor { low: Option<i64>, high: Option<i64> }
        NextDropResponse { state: i32, floor: Option<i64>, critical_floor: Option<CriticalFloor>, eggs_left: Option<i32>, worst_case_cost: Option<i64> }
        StrategyRequest { eggs: i32, floors: Option<i64>, costs: Option<Costs> }
        StrategyResponse { first_drop: Option<i64>, worst_case_cost: Option<i64>, drops: Vec<Decision> }
        Decision { floor: i64, if_broken: Option<i64>, if_survived: Option<i64> }
        Jump { source: i32, target: i32 }
        Board { squares: i32, jumps: Vec<Jump>, start: i32, preset: i32 }
        Dice { count: i32, sides: i32, faces: Vec<i32> }
        Rules { dice: Option<Dice>, overshoot: i32, chain_jumps: bool, roll_again_on: i32 }
        MinThrowsRequest { board: Option<Board>, rules: Option<Rules>, omit_moves: bool }
        MinThrowsResponse { winnable: Option<bool>, min_throws: Option<i32>, moves: Vec<Move>, moves_truncated: bool }
        Move { roll: i32, landed: Option<i32>, square: Option<i32> }
        BatchMinThrowsRequest { requests: Vec<MinThrowsRequest> }
        BatchMinThrowsResponse { results: Vec<MinThrowsResult> }
        MinThrowsResult { result: Option<min_throws_result::Result> }
        StreamLevelsRequest { board: Option<Board>, rules: Option<Rules>, exhaustive: bool }
        StreamLevelsResponse { event: Option<stream_levels_response::Event> }
        Level { throws: Option<i32>, squares: Vec<i32>, last: bool }
        AnalyzeRequest { board: Option<Board>, rules: Option<Rules>, players: i32, include_squares: bool, exact: bool }
        AnalyzeResponse { finish_probability: Option<f64>, trap_squares: Vec<i32>, expected_throws: Option<f64>, expected_turns: Option<f64>, turns_std_dev: Option<f64>, turn_probabilities: Vec<f64>, tail_probability: Option<f64>, median_turns: Option<i32>, mode_turns: Option<i32>, seat_win_probabilities: Vec<f64>, squares: Vec<SquareAnalysis>, exact_expected_throws: String, notes: Vec<String> }
        SquareAnalysis { square: Option<i32>, expected_throws_left: Option<f64>, expected_visits: Option<f64> }
        RenderRequest { board: Option<Board>, rules: Option<Rules>, overlay: i32 }
        RenderResponse { svg: String }
    }
    have_traits!([Clone + Copy + PartialEq + Eq + Hash + prost::Message]
        MinDropsRequest, MinDropsResponse, FloorRange, MaxFloorsRequest,
        MaxFloorsResponse, MinEggsRequest, MinEggsResponse, StreamTableRequest,
        Costs, Observation, CriticalFloor, NextDropResponse,
        StrategyRequest, Decision, Jump, Move,
    );
    have_traits!([Clone + PartialEq + prost::Message]
        BatchMinDropsRequest, BatchMinDropsResponse, MinDropsResult, NextDropRequest,
        StrategyResponse, Board, MinThrowsRequest, MinThrowsResponse,
        BatchMinThrowsRequest, BatchMinThrowsResponse, MinThrowsResult, StreamLevelsRequest,
        StreamLevelsResponse, AnalyzeRequest, AnalyzeResponse, RenderRequest,
    );
    have_traits!([Clone + PartialEq + Eq + Hash + prost::Message]
        StreamTableResponse, Row, Dice, Rules,
        Level, RenderResponse,
    );
    have_traits!([Clone + Copy + PartialEq + prost::Message]
        SquareAnalysis,
    );
}

macro_rules! enums {
    ($($name:ident { $($variant:ident = $number:literal),* })*) => {$(
        have_traits!([Copy + Default + Hash + Ord + TryFrom<i32> + Into<i32>] $name);
        let _ = |($($name::$variant)|*): $name| {};
        $(assert_eq!($name::from_str_name($name::$variant.as_str_name()).map(i32::from), Some($number));)*
    )*};
}

macro_rules! oneofs {
    ($($name:path { $($variant:ident($type:ty)),* })*) => {$({
        use $name as Oneof;
        have_traits!([Clone + PartialEq] Oneof);
        let _ = |($(Oneof::$variant(_))|*): Oneof| {};
        $(let _: fn($type) -> Oneof = Oneof::$variant;)*
    })*};
}

#[test]
fn enums_and_oneofs() {
    enums! {
        Algorithm { Unspecified = 0, Table = 1, Recursion = 2 }
        Outcome { Unspecified = 0, Survived = 1, Broken = 2, Skipped = 3 }
        State { Unspecified = 0, Found = 1, OutOfEggs = 2, OnlySkippedLeft = 3, Searching = 4 }
        Preset { Unspecified = 0, ChutesAndLadders = 1 }
        Overshoot { Unspecified = 0, Stay = 1, Bounce = 2, Win = 3 }
        Overlay { Unspecified = 0, Path = 1, Levels = 2, Visits = 3, None = 4 }
    }
    oneofs! {
        min_drops_result::Result { Response(MinDropsResponse), Error(tonic_types::Status) }
        stream_table_response::Event { Row(Row), Summary(MinDropsResponse) }
        min_throws_result::Result { Response(MinThrowsResponse), Error(tonic_types::Status) }
        stream_levels_response::Event { Level(Level), Summary(MinThrowsResponse) }
    }
}

/// Implements a service with the released methods alone, and calls each of them on a client.
macro_rules! service {
    ($service:path, $client:ty, $($method:ident($request:ty) -> $sent:ty, $received:ty;)*) => {{
        struct Handlers;
        #[tonic::async_trait]
        impl $service for Handlers {$(
            async fn $method(&self, _: Request<$request>) -> Result<Response<$sent>, Status> {
                Err(Status::unimplemented(""))
            }
        )*}
        let _ = async || {
            let mut client = <$client>::connect("http://localhost").await.unwrap();
            $(let _: Result<Response<$received>, Status> = client.$method(<$request>::default()).await;)*
        };
        Handlers
    }};
}

#[test]
fn services() {
    let handlers = service! {
        egg_drop_server::EggDrop, egg_drop_client::EggDropClient<Channel>,
        min_drops(MinDropsRequest) -> MinDropsResponse, MinDropsResponse;
        max_floors(MaxFloorsRequest) -> MaxFloorsResponse, MaxFloorsResponse;
        min_eggs(MinEggsRequest) -> MinEggsResponse, MinEggsResponse;
        batch_min_drops(BatchMinDropsRequest) -> BatchMinDropsResponse, BatchMinDropsResponse;
        stream_table(StreamTableRequest) -> BoxStream<StreamTableResponse>, Streaming<StreamTableResponse>;
        next_drop(NextDropRequest) -> NextDropResponse, NextDropResponse;
        strategy(StrategyRequest) -> StrategyResponse, StrategyResponse;
    };
    let _ = egg_drop_server::EggDropServer::new(handlers).max_decoding_message_size(1);
    assert_eq!(egg_drop_server::SERVICE_NAME, "eggladder.v1.EggDrop");
    let handlers = service! {
        snakes_ladders_server::SnakesLadders, snakes_ladders_client::SnakesLaddersClient<Channel>,
        min_throws(MinThrowsRequest) -> MinThrowsResponse, MinThrowsResponse;
        batch_min_throws(BatchMinThrowsRequest) -> BatchMinThrowsResponse, BatchMinThrowsResponse;
        stream_levels(StreamLevelsRequest) -> BoxStream<StreamLevelsResponse>, Streaming<StreamLevelsResponse>;
        analyze(AnalyzeRequest) -> AnalyzeResponse, AnalyzeResponse;
        render(RenderRequest) -> RenderResponse, RenderResponse;
    };
    let _ = snakes_ladders_server::SnakesLaddersServer::new(handlers).max_decoding_message_size(1);
    assert_eq!(snakes_ladders_server::SERVICE_NAME, "eggladder.v1.SnakesLadders");
    assert!(prost_reflect::DescriptorPool::decode(FILE_DESCRIPTOR_SET).is_ok());
}
