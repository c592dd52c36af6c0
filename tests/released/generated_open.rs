//! The types of `eggladder::v1` that are `#[non_exhaustive]`. They may gain members, and lose none.

use eggladder::v1::*;
use tonic::transport::Channel;
use tonic::{Response, Status, Streaming};

use crate::have_fields;

#[test]
fn messages_and_enums() {
    have_fields! {
        Noise { kind: i32, false_break_rate: Option<f64>, false_survival_rate: Option<f64>, confidence: Option<f64> }
        PlanSearchRequest { floors: Option<i64>, eggs: Option<i32>, costs: Option<Costs>, history: Vec<Observation> }
        PlanSearchRequest { tolerance: i64, parallel: i32, guess: Option<i64>, noise: Option<Noise> }
        PlanSearchRequest { include_belief: bool }
        BeliefRun { low: Option<i64>, high: Option<i64>, probability: Option<f64> }
        PlanSearchResponse { state: i32, floors: Vec<i64>, critical_floor: Option<CriticalFloor>, likeliest: Option<i64> }
        PlanSearchResponse { confidence: Option<f64>, safe_floor: Option<i64>, eggs_left: Option<i32>, worst_case_rounds: Option<i64> }
        PlanSearchResponse { worst_case_cost: Option<i64>, belief: Vec<BeliefRun>, looks_random: bool, notes: Vec<String> }
        HouseRules { enter_on: Vec<i32>, third_repeat: i32, miss_turn_squares: Vec<i32>, capture: bool }
        Match { board: Option<Board>, rules: Option<Rules>, house_rules: Option<HouseRules>, players: i32 }
        Piece { square: i32, misses_turn: bool }
        AnalyzeMatchRequest { r#match: Option<Match>, pieces: Vec<Piece>, include_distribution: bool, include_jump_effects: bool }
        AnalyzeMatchRequest { seed: i64 }
        JumpEffect { jump: Option<Jump>, expected_uses: Option<f64>, rounds_without: Option<f64>, rounds_without_standard_error: Option<f64> }
        Warning { reason: String, squares: Vec<i32>, message: String }
        AnalyzeMatchResponse { win_probabilities: Vec<f64>, nobody_wins_probability: Option<f64>, expected_rounds: Option<f64>, median_rounds: Option<i32> }
        AnalyzeMatchResponse { p90_rounds: Option<i32>, p99_rounds: Option<i32>, round_probabilities: Vec<f64>, tail_probability: Option<f64> }
        AnalyzeMatchResponse { jump_effects: Vec<JumpEffect>, method: i32, win_standard_error: Option<f64>, rounds_standard_error: Option<f64> }
        AnalyzeMatchResponse { warnings: Vec<Warning>, notes: Vec<String> }
        BatchAnalyzeMatchRequest { requests: Vec<AnalyzeMatchRequest> }
        BatchAnalyzeMatchResponse { results: Vec<AnalyzeMatchResult> }
        AnalyzeMatchResult { result: Option<analyze_match_result::Result> }
        LongGames { rounds: i32, probability: f64 }
        DesignBoardRequest { r#match: Option<Match>, ladders: i32, snakes: i32, target_rounds: f64 }
        DesignBoardRequest { long_games: Option<LongGames>, min_length: i32, max_length: i32, seed: i64 }
        Candidate { board: Option<Board>, expected_rounds: Option<f64>, long_game_probability: Option<f64> }
        DesignSummary { candidate: Option<Candidate>, met: Option<bool> }
        DesignBoardResponse { event: Option<design_board_response::Event> }
        RenderMatchRequest { r#match: Option<Match>, pieces: Vec<Piece>, overlay: i32, title: String }
        RenderMatchRequest { paper: i32, omit_legend: bool }
        RenderMatchResponse { svg: String }
        ReadBoardRequest { content: Vec<u8>, squares: Option<i32>, start: Option<i32>, form: String }
        ReadBoardRequest { more_content: Vec<u8> }
        ReadBoardResponse { boards: Vec<Board>, form: String, name: String, rules: Option<Rules> }
        ReadBoardResponse { house_rules: Option<HouseRules>, players: i32 }
    }
    let _ = [
        analyze_match_result::Result::Response(AnalyzeMatchResponse::default()),
        analyze_match_result::Result::Error(tonic_types::Status::default()),
    ];
    let _ = [
        design_board_response::Event::Candidate(Candidate::default()),
        design_board_response::Event::Summary(DesignSummary::default()),
    ];
    assert_eq!(
        [NoiseKind::Unspecified, NoiseKind::Flaky, NoiseKind::Gradual].map(i32::from),
        [0, 1, 2]
    );
    assert_eq!(
        [ThirdRepeat::Unspecified, ThirdRepeat::Void, ThirdRepeat::UndoTurn, ThirdRepeat::GoHome]
            .map(i32::from),
        [0, 1, 2, 3]
    );
    assert_eq!([Method::Unspecified, Method::Exact, Method::Simulated].map(i32::from), [0, 1, 2]);
    assert_eq!(
        [Paper::Unspecified, Paper::A4, Paper::A3, Paper::Letter].map(i32::from),
        [0, 1, 2, 3]
    );
}

#[test]
fn services() {
    type Reply<T> = Result<Response<T>, Status>;
    let _ = async |mut client: egg_drop_client::EggDropClient<Channel>| {
        let _: Reply<PlanSearchResponse> = client.plan_search(PlanSearchRequest::default()).await;
    };
    let _ = async |mut client: snakes_ladders_client::SnakesLaddersClient<Channel>| {
        let _: Reply<AnalyzeMatchResponse> =
            client.analyze_match(AnalyzeMatchRequest::default()).await;
        let _: Reply<BatchAnalyzeMatchResponse> =
            client.batch_analyze_match(BatchAnalyzeMatchRequest::default()).await;
        let _: Reply<Streaming<DesignBoardResponse>> =
            client.design_board(DesignBoardRequest::default()).await;
        let _: Reply<RenderMatchResponse> =
            client.render_match(RenderMatchRequest::default()).await;
        let _: Reply<ReadBoardResponse> = client.read_board(ReadBoardRequest::default()).await;
    };
}
