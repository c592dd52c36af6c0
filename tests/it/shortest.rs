//! The shortest game and its levels.

use eggladder::v1::stream_levels_response::Event;
use eggladder::v1::*;
use prost::Message;

use crate::support::model::{Model, games};
use crate::support::server::TestServer;
use crate::support::{message, msg, published, read_all, samples};

fn question(model: &Model) -> MinThrowsRequest {
    MinThrowsRequest {
        board: Some(model.board.clone()),
        rules: Some(model.rules.clone()),
        omit_moves: false,
    }
}

async fn min_throws(server: &TestServer, request: MinThrowsRequest) -> MinThrowsResponse {
    server.snakes().min_throws(request).await.unwrap().into_inner()
}

/// Checks `MinThrows` and `StreamLevels` against Dijkstra. Gives whether the game can be won, and
/// the widest level.
async fn check(server: &TestServer, model: &Model, exhaustive: bool) -> (bool, usize) {
    let distances = model.distances_from(model.board.start);
    let fewest = distances.get(&model.board.squares).copied();
    let answer = min_throws(server, question(model)).await;
    assert_eq!((answer.winnable, answer.min_throws), (Some(fewest.is_some()), fewest), "{model:?}");
    assert_eq!(answer.moves.len() as i32, fewest.unwrap_or(0));
    assert_eq!(model.replay(&answer.moves) == model.board.squares, fewest.is_some());

    let request = StreamLevelsRequest {
        board: Some(model.board.clone()),
        rules: Some(model.rules.clone()),
        exhaustive,
    };
    let mut messages =
        read_all(server.snakes().stream_levels(request).await.unwrap().into_inner()).await.unwrap();
    assert_eq!(messages.pop().unwrap().event, Some(Event::Summary(answer)));
    let (mut levels, mut open) = (Vec::new(), Vec::new());
    for message in messages {
        let Some(Event::Level(level)) = message.event else { panic!("a second summary") };
        assert!((1..=16_384).contains(&level.squares.len()));
        assert_eq!(level.throws, Some(levels.len() as i32));
        open.extend(level.squares);
        if level.last {
            levels.push(std::mem::take(&mut open));
        }
    }
    let deepest = fewest.filter(|_| !exhaustive).unwrap_or(*distances.values().max().unwrap());
    let mut expected = vec![Vec::new(); deepest as usize + 1];
    for (square, throws) in distances.into_iter().filter(|&(_, throws)| throws <= deepest) {
        expected[throws as usize].push(square);
    }
    assert_eq!(levels, expected, "{model:?}");
    (fewest.is_some(), levels.iter().map(Vec::len).max().unwrap())
}

#[tokio::test]
async fn published_answers_hold() {
    let server = TestServer::start().await;
    for case in published("boards") {
        let answer =
            min_throws(&server, msg!("board": case["board"], "rules": case["rules"])).await;
        assert_eq!(answer.winnable(), case["published"]["winnable"] != false, "{}", case["source"]);
        if let Some(throws) = case["published"]["min_throws"].as_i64() {
            assert_eq!(answer.min_throws, Some(throws as i32), "{}", case["source"]);
        }
    }
    let althoen: Board = message(published("boards")[0]["board"].clone());
    let preset = eggladder::solver::snakes::Board::chutes_and_ladders();
    assert!(
        preset
            .jumps()
            .iter()
            .map(|jump| Jump { source: jump.source as i32, target: jump.target as i32 })
            .eq(althoen.jumps)
    );
    let two_dice =
        msg!("board": {"preset": "PRESET_CHUTES_AND_LADDERS"}, "rules": {"dice": {"count": 2}});
    assert_eq!(min_throws(&server, two_dice).await.min_throws, Some(5));
}

#[tokio::test]
async fn random_games_agree_with_dijkstra() {
    let server = TestServer::start().await;
    let models = samples(2_000, games(30, 30))
        .chain(samples(600, games(400, 200)))
        .chain(samples(150, games(5_000, 30)));
    let mut verdicts = [0, 0];
    for (index, model) in models.enumerate() {
        verdicts[usize::from(check(&server, &model, index % 2 == 0).await.0)] += 1;
    }
    assert!(verdicts.iter().all(|&count| count > 100), "too few of one kind: {verdicts:?}");
}

#[tokio::test]
async fn levels_span_chunks() {
    let server = TestServer::start().await;
    // Every third square is a ladder to three times its number, so the levels fan out.
    let jumps = (1..60_000).map(|i| Jump { source: 3 * i, target: 9 * i + 1 }).collect();
    let model = Model::new(Board { squares: 540_100, jumps, ..Board::default() }, Rules::default());
    assert!(check(&server, &model, true).await.1 > 2 * 16_384);
}

#[tokio::test]
async fn a_long_game_is_cut_and_can_be_continued() {
    let server = TestServer::start().await;
    for dice in [msg!(), msg!("count": 2, "sides": 3)] {
        let mut model =
            Model::new(msg!("squares": 600_000), Rules { dice: Some(dice), ..Rules::default() });
        let first = min_throws(&server, question(&model)).await;
        assert_eq!(
            (first.min_throws, first.moves.len(), first.moves_truncated),
            (Some(100_000), 65_536, true)
        );
        model.board.start = model.replay(&first.moves);
        let rest = min_throws(&server, question(&model)).await;
        assert_eq!(
            (rest.moves.len(), rest.moves_truncated, model.replay(&rest.moves)),
            (34_464, false, 600_000)
        );
        let bare =
            min_throws(&server, MinThrowsRequest { omit_moves: true, ..question(&model) }).await;
        assert_eq!(bare, msg!("winnable": true, "minThrows": 34_464));
    }
}

#[tokio::test]
async fn the_limits_work() {
    let server = TestServer::start().await;
    let crawl =
        min_throws(&server, msg!("board": {"squares": i32::MAX}, "rules": {"dice": {"sides": 1}}))
            .await;
    assert_eq!(crawl.min_throws, Some(i32::MAX));
    let near_the_end = Model::new(
        msg!("squares": i32::MAX, "start": i32::MAX - 300),
        msg!("dice": {"sides": 120}),
    );
    assert_eq!(
        near_the_end.replay(&min_throws(&server, question(&near_the_end)).await.moves),
        i32::MAX
    );
    let two_dice = min_throws(
        &server,
        msg!("board": {"squares": 10_000_000}, "rules": {"dice": {"count": 2}}),
    )
    .await;
    assert_eq!(two_dice.min_throws, Some(833_334));

    // Each snake sits where a full throw would land, and so costs the piece one square.
    let jumps =
        (1..=250_000).map(|i| Jump { source: 6_000 * i - (i - 1), target: 1_000 * i }).collect();
    let crowded =
        Model::new(Board { squares: i32::MAX, jumps, ..Board::default() }, Rules::default());
    assert_eq!(
        min_throws(&server, question(&crowded)).await.min_throws,
        Some(((i32::MAX as u32 + 250_000).div_ceil(6)) as i32)
    );
}

#[tokio::test]
async fn the_largest_batch_response_is_readable_by_a_default_client() {
    use min_throws_result::Result::{Error, Response};
    let server = TestServer::start().await;
    let long_game: MinThrowsRequest = msg!("board": {"squares": i32::MAX, "start": 2_000_000_000});
    let cycle = (0..13)
        .map(|i| Jump { source: 2_000_000_000 + i, target: 2_000_000_000 + (i + 1) % 13 })
        .collect();
    let long_error = Model::new(
        Board { squares: i32::MAX, jumps: cycle, ..Board::default() },
        msg!("chainJumps": true),
    );
    let mut requests = vec![question(&long_error); 9_998];
    requests.extend([long_game.clone(), long_game]);
    let batch = server
        .snakes()
        .batch_min_throws(BatchMinThrowsRequest { requests })
        .await
        .unwrap()
        .into_inner();
    assert!((4_100_000..=4 << 20).contains(&batch.encoded_len()), "{}", batch.encoded_len());

    let results: Vec<_> = batch.results.into_iter().map(|item| item.result.unwrap()).collect();
    let [.., Error(error), Response(first), Response(second)] = &results[..] else {
        panic!("out of order")
    };
    assert!(
        error.message.contains("2000000000 -> 2000000001") && error.details.len() == 2,
        "{error:?}"
    );
    assert_eq!((first.moves.len(), second.moves.len(), second.moves_truncated), (65_536, 0, true));
    assert_eq!(first.min_throws, second.min_throws);
}
