//! Counting drops, floors and eggs.

use eggladder::v1::stream_table_response::Event;
use eggladder::v1::*;
use num_bigint::BigUint;
use proptest::prelude::*;

use crate::support::server::TestServer;
use crate::support::{msg, published, read_all, samples};

async fn min_drops(
    server: &TestServer,
    eggs: i32,
    floors: i64,
    algorithm: Algorithm,
) -> MinDropsResponse {
    let request = MinDropsRequest { eggs, floors: Some(floors), algorithm: algorithm.into() };
    server.eggs().min_drops(request).await.unwrap().into_inner()
}

/// Each row's drops and first drops, and the summary. Checks the stream's framing on the way.
async fn table(
    server: &TestServer,
    request: StreamTableRequest,
) -> (Vec<(Vec<i32>, Vec<i32>)>, MinDropsResponse) {
    let mut messages =
        read_all(server.eggs().stream_table(request).await.unwrap().into_inner()).await.unwrap();
    let Some(Event::Summary(summary)) = messages.pop().unwrap().event else {
        panic!("no summary at the end")
    };
    let (mut rows, mut open) = (Vec::new(), (Vec::new(), Vec::new()));
    for message in messages {
        let Some(Event::Row(row)) = message.event else { panic!("a second summary") };
        assert!((1..=16_384).contains(&row.min_drops.len()));
        assert_eq!(
            (row.eggs as usize, row.first_floor),
            (rows.len() + 1, Some(open.0.len() as i64))
        );
        open.0.extend(row.min_drops);
        open.1.extend(row.first_drops);
        assert_eq!(row.last, open.0.len() as i64 == request.floors() + 1);
        if row.last {
            rows.push(std::mem::take(&mut open));
        }
    }
    assert_eq!(rows.len(), request.eggs as usize);
    (rows, summary)
}

/// The floors that eggs and drops cover, in unbounded integers.
fn coverage(eggs: i32, drops: i64) -> BigUint {
    let binomial =
        |k: i64| num_integer::binomial(BigUint::from(drops as u64), BigUint::from(k as u64));
    // Seventy terms are past any building.
    (1..=drops.min(eggs.into()).min(70)).map(binomial).sum()
}

fn any_size() -> impl Strategy<Value = i64> {
    (0..=i64::MAX, 0..64)
        .prop_map(|(value, shift)| value >> shift)
        .boxed()
        .prop_union(Just(i64::MAX).boxed())
}

#[tokio::test]
async fn published_answers_hold() {
    let server = TestServer::start().await;
    for case in published("egg_drop") {
        let answer = min_drops(
            &server,
            case["eggs"].as_i64().unwrap() as i32,
            case["floors"].as_i64().unwrap(),
            Algorithm::Unspecified,
        )
        .await;
        assert_eq!(answer.min_drops, case["min_drops"].as_i64(), "{case}");
    }
    let classic = msg!("minDrops": 14, "firstDrop": 14, "firstDropRange": {"low": 9, "high": 14});
    assert_eq!(min_drops(&server, 2, 100, Algorithm::Unspecified).await, classic);
    assert_eq!(min_drops(&server, 2, 0, Algorithm::Unspecified).await, msg!("minDrops": 0));
}

#[tokio::test]
async fn the_three_methods_and_the_streamed_table_agree() {
    let server = TestServer::start().await;
    let request = msg!("eggs": 9, "floors": 140, "includeFirstDrops": true);
    let streamed = table(&server, request).await;
    assert_eq!(
        table(&server, StreamTableRequest { algorithm: Algorithm::Table.into(), ..request }).await,
        streamed
    );
    assert_eq!(streamed.1, min_drops(&server, 9, 140, Algorithm::Unspecified).await);
    for (eggs, (drops, firsts)) in (1..).zip(streamed.0) {
        for floors in 0..=140 {
            let fast = min_drops(&server, eggs, floors, Algorithm::Unspecified).await;
            assert_eq!(
                (fast.min_drops(), fast.first_drop()),
                (drops[floors as usize].into(), firsts[floors as usize].into())
            );
            assert_eq!(
                min_drops(&server, eggs, floors, Algorithm::Table).await,
                fast,
                "{eggs} {floors}"
            );
            if floors <= 12 {
                assert_eq!(
                    min_drops(&server, eggs, floors, Algorithm::Recursion).await,
                    fast,
                    "{eggs} {floors}"
                );
            }
        }
    }
}

#[tokio::test]
async fn the_classic_methods_work_at_their_limits() {
    let server = TestServer::start().await;
    for (eggs, floors, algorithm) in [
        (1, 31_622, Algorithm::Table),
        (1_000_000_000, 1, Algorithm::Table),
        (i32::MAX, 0, Algorithm::Table),
        (i32::MAX, 16, Algorithm::Recursion),
    ] {
        assert_eq!(
            min_drops(&server, eggs, floors, algorithm).await,
            min_drops(&server, eggs, floors, Algorithm::Unspecified).await
        );
    }
}

#[tokio::test]
async fn playing_the_first_drops_is_optimal_at_worst_and_on_average() {
    const FLOORS: usize = 90;
    let server = TestServer::start().await;
    let (rows, _) =
        table(&server, msg!("eggs": 7, "floors": FLOORS, "includeFirstDrops": true)).await;
    // The two optima are found apart, so reaching both is a real claim.
    let mut worst = vec![vec![1_000_000; FLOORS + 1]; 8];
    let mut total = worst.clone();
    for eggs in 0..8 {
        (worst[eggs][0], total[eggs][0]) = (0, 0);
        for floors in (1..=FLOORS).filter(|_| eggs > 0) {
            worst[eggs][floors] = (1..=floors)
                .map(|x| 1 + worst[eggs - 1][x - 1].max(worst[eggs][floors - x]))
                .min()
                .unwrap();
            total[eggs][floors] = (1..=floors)
                .map(|x| floors + 1 + total[eggs - 1][x - 1] + total[eggs][floors - x])
                .min()
                .unwrap();
            let play = |critical: usize| {
                let (mut left, mut low, mut high, mut drops) = (eggs, 0, floors, 0);
                while low < high {
                    let floor = low + rows[left - 1].1[high - low] as usize;
                    if floor > critical {
                        (left, high) = (left - 1, floor - 1)
                    } else {
                        low = floor
                    }
                    drops += 1;
                }
                drops
            };
            assert_eq!((0..=floors).map(play).max(), Some(worst[eggs][floors]));
            assert_eq!((0..=floors).map(play).sum::<usize>(), total[eggs][floors]);
        }
    }
}

#[tokio::test]
async fn huge_buildings_match_unbounded_arithmetic() {
    let server = TestServer::start().await;
    for (eggs, floors) in samples(
        1_500,
        (prop_oneof![9 => 1..70, 1 => Just(i32::MAX)], any_size().prop_map(|floors| floors.max(1))),
    ) {
        let answer = min_drops(&server, eggs, floors, Algorithm::Unspecified).await;
        let (drops, all) = (answer.min_drops(), BigUint::from(floors as u64));
        assert!(coverage(eggs, drops - 1) < all && all <= coverage(eggs, drops), "{eggs} {floors}");
        let FloorRange { low, high } = answer.first_drop_range.unwrap();
        assert_eq!(BigUint::from(low as u64), &all - coverage(eggs, drops - 1));
        assert_eq!(BigUint::from(high as u64), all.min(coverage(eggs - 1, drops - 1) + 1u8));
        assert!((low..=high).contains(&answer.first_drop()));
    }
}

#[tokio::test]
async fn the_inverse_questions_match_unbounded_arithmetic() {
    let server = TestServer::start().await;
    for (eggs, drops, floors) in
        samples(200, (1..70, prop_oneof![0..70i64, any_size()], prop_oneof![0..70i64, any_size()]))
    {
        let exact = i64::try_from(coverage(eggs, drops)).ok();
        let answer = server
            .eggs()
            .max_floors(MaxFloorsRequest { eggs, drops: Some(drops) })
            .await
            .unwrap()
            .into_inner();
        assert_eq!((answer.floors, answer.saturated), (exact.or(Some(i64::MAX)), exact.is_none()));

        let fewest = (0..70).find(|&eggs| coverage(eggs, drops) >= BigUint::from(floors as u64));
        let answer = server
            .eggs()
            .min_eggs(MinEggsRequest { floors: Some(floors), drops: Some(drops) })
            .await
            .unwrap()
            .into_inner();
        assert_eq!((answer.possible, answer.eggs), (Some(fewest.is_some()), fewest));
    }
    let brim = server
        .eggs()
        .max_floors(MaxFloorsRequest { eggs: 63, drops: Some(63) })
        .await
        .unwrap()
        .into_inner();
    assert_eq!(brim, msg!("floors": i64::MAX));
}

#[tokio::test]
async fn rows_span_chunks() {
    let server = TestServer::start().await;
    for (floors, algorithm) in [(0, 0), (16_383, 0), (16_384, 0), (40_000, 0), (5_000, 1)] {
        let (rows, _) = table(
            &server,
            msg!("eggs": 3, "floors": floors, "algorithm": algorithm, "includeFirstDrops": true),
        )
        .await;
        for (eggs, (drops, firsts)) in (1..).zip(rows) {
            for floors in 0..=floors as usize {
                let best =
                    eggladder::solver::eggs::min_drops(eggs.try_into().unwrap(), floors as u64);
                assert_eq!(
                    (drops[floors] as u64, firsts[floors] as u64),
                    (best.drops, best.first.map_or(0, |first| first.floor))
                );
            }
        }
    }
    assert!(
        table(&server, msg!("eggs": 2, "floors": 5))
            .await
            .0
            .iter()
            .all(|(_, firsts)| firsts.is_empty())
    );
}

#[tokio::test]
async fn a_batch_keeps_its_order_and_shares_one_limit_on_work() {
    use min_drops_result::Result::{Error, Response};
    let server = TestServer::start().await;
    let request: BatchMinDropsRequest = msg!("requests": [
        {"eggs": 2, "floors": 10, "algorithm": "ALGORITHM_TABLE"},
        {"floors": 10},
        {"eggs": 10, "floors": 10_000, "algorithm": "ALGORITHM_TABLE"},
        {"eggs": 2, "floors": 100},
    ]);
    let results = server.eggs().batch_min_drops(request).await.unwrap().into_inner().results;
    let shown = results.into_iter().map(|item| match item.result.unwrap() {
        Response(answer) => answer.min_drops().to_string(),
        Error(error) => format!("{} {}", error.code, error.message),
    });
    let spent =
        "3 floors needs 1000000000 units of work, but the batch has 999999800 left of 1000000000";
    assert_eq!(
        shown.collect::<Vec<_>>(),
        ["4", "3 eggs is 0, but must be at least 1", spent, "14"]
    );
}
