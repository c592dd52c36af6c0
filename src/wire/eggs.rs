//! The RPCs that count drops, floors and eggs.

use std::num::NonZeroU32;

use super::batch::{Batch, ITEM_STEPS};
use super::{Answer, Events, Job, Refusal, STREAM_BUFFER_BYTES, check, limits};
use crate::solver::eggs::table::{Chunk, Table};
use crate::solver::eggs::{self, MinDrops, classic};
use crate::solver::pace::{Demand, Pace};
use crate::v1::{self, Algorithm, min_drops_result, stream_table_response};

/// A checked `MinDrops` request.
#[derive(Clone, Copy)]
struct Question {
    eggs: NonZeroU32,
    floors: u64,
    algorithm: Algorithm,
    /// How much of [`limits::CLASSIC_WORK`] it uses.
    work: u64,
}

impl Question {
    fn new(request: v1::MinDropsRequest) -> Result<Self, Refusal> {
        let eggs = check::eggs(request.eggs)?;
        let floors = check::count("floors", request.floors)?;
        let algorithm = check::known(
            "algorithm",
            request.algorithm,
            "ALGORITHM_TABLE, ALGORITHM_RECURSION or unset",
        )?;
        let work = match algorithm {
            Algorithm::Unspecified => 0,
            Algorithm::Table => {
                let work = u128::from(floors).pow(2).saturating_mul(eggs.get().into());
                let fact = format_args!("is {floors} and eggs is {eggs}");
                check::within(
                    work,
                    limits::CLASSIC_WORK,
                    " on eggs x floors^2 for ALGORITHM_TABLE",
                    "floors",
                    fact,
                )?;
                work as u64
            }
            Algorithm::Recursion => {
                check::at_most(
                    "floors",
                    floors,
                    limits::RECURSION_FLOORS,
                    " for ALGORITHM_RECURSION",
                )?;
                3u64.pow(floors as u32)
            }
        };
        Ok(Self { eggs, floors, algorithm, work })
    }

    fn demand(&self) -> Demand {
        match self.algorithm {
            Algorithm::Unspecified => Demand::default(),
            // It holds a few rows at a time.
            Algorithm::Table => Demand { steps: self.work, bytes: 16 * self.floors },
            // A recursive call takes about three steps.
            Algorithm::Recursion => Demand { steps: 3 * self.work, bytes: 0 },
        }
    }

    async fn answer(self, pace: &mut Pace) -> v1::MinDropsResponse {
        // The limits on work keep the floors of the classic methods small.
        summary(match self.algorithm {
            Algorithm::Unspecified => eggs::min_drops(self.eggs, self.floors),
            Algorithm::Table => classic::by_table(self.eggs, self.floors as u16, pace).await,
            Algorithm::Recursion => {
                classic::by_recursion(self.eggs, self.floors as u32, pace).await
            }
        })
    }
}

/// No figure is above the request's floors, so each fits an `i64`.
fn summary(best: MinDrops) -> v1::MinDropsResponse {
    v1::MinDropsResponse {
        min_drops: Some(best.drops as i64),
        first_drop: best.first.as_ref().map(|first| first.floor as i64),
        first_drop_range: best.first.map(|first| v1::FloorRange {
            low: *first.range.start() as i64,
            high: *first.range.end() as i64,
        }),
    }
}

pub(crate) fn min_drops(
    request: v1::MinDropsRequest,
) -> Result<Job<impl Answer<v1::MinDropsResponse>>, Refusal> {
    let question = Question::new(request)?;
    Ok(Job {
        demand: question.demand(),
        work: async move { Ok(question.answer(&mut Pace::default()).await) },
    })
}

pub(crate) fn batch_min_drops(
    request: v1::BatchMinDropsRequest,
) -> Result<Job<impl Answer<v1::BatchMinDropsResponse>>, Refusal> {
    let limit = ("floors", limits::CLASSIC_WORK);
    let batch = Batch::new(request.requests, limit, Question::new, |question| question.work)?;
    let solving =
        batch.items.iter().flatten().map(Question::demand).fold(Demand::default(), Demand::then);
    let demand = batch.demand.and(solving);
    let work = async move {
        let mut pace = Pace::default();
        let mut results = Vec::with_capacity(batch.items.len());
        for item in batch.into_items() {
            let result = match item {
                Ok(question) => {
                    min_drops_result::Result::Response(question.answer(&mut pace).await)
                }
                Err(error) => min_drops_result::Result::Error(error),
            };
            results.push(v1::MinDropsResult { result: Some(result) });
            pace.spend(ITEM_STEPS).await;
        }
        Ok(v1::BatchMinDropsResponse { results })
    };
    Ok(Job { demand, work })
}

pub(crate) fn max_floors(request: v1::MaxFloorsRequest) -> Result<v1::MaxFloorsResponse, Refusal> {
    let eggs = check::eggs(request.eggs)?;
    let floors = eggs::max_floors(eggs.get(), check::count("drops", request.drops)?);
    let floors = floors.and_then(|floors| i64::try_from(floors).ok());
    Ok(v1::MaxFloorsResponse {
        floors: Some(floors.unwrap_or(i64::MAX)),
        saturated: floors.is_none(),
    })
}

pub(crate) fn min_eggs(request: v1::MinEggsRequest) -> Result<v1::MinEggsResponse, Refusal> {
    let eggs = eggs::min_eggs(
        check::count("floors", request.floors)?,
        check::count("drops", request.drops)?,
    );
    Ok(v1::MinEggsResponse { possible: Some(eggs.is_some()), eggs: eggs.map(u32::cast_signed) })
}

pub(crate) fn stream_table(
    request: v1::StreamTableRequest,
) -> Result<Job<impl Events<v1::StreamTableResponse>>, Refusal> {
    let v1::StreamTableRequest { eggs, floors, algorithm, include_first_drops } = request;
    if algorithm == Algorithm::Recursion as i32 {
        return Err(check::invalid(
            "algorithm",
            "ALGORITHM_RECURSION",
            "StreamTable takes ALGORITHM_TABLE or unset",
        ));
    }
    let question = Question::new(v1::MinDropsRequest { eggs, floors, algorithm })?;
    let Question { eggs, floors, .. } = question;
    let rows = u64::from(eggs.get());
    check::at_most("eggs", rows, limits::TABLE_EGGS, " for StreamTable")?;
    check::at_most("floors", floors, limits::TABLE_FLOORS, " for StreamTable")?;
    let fact = format_args!("is {floors} and eggs is {eggs}");
    check::within(
        (rows * floors).into(),
        limits::TABLE_CELLS,
        " on eggs x floors for StreamTable",
        "floors",
        fact,
    )?;

    // A value takes about 4 steps and 8 bytes to send, and a row 200 steps and 32 bytes more.
    let values = (floors + 1) * if include_first_drops { 2 } else { 1 };
    let buffers =
        if include_first_drops { STREAM_BUFFER_BYTES * 3 / 2 } else { STREAM_BUFFER_BYTES };
    let sending =
        Demand { steps: rows * (4 * values + 200), bytes: buffers.min(rows * (8 * values + 32)) };
    let work = async_stream::try_stream! {
        use stream_table_response::Event;
        let mut table = match question.algorithm {
            Algorithm::Table => Table::classic(eggs, floors as u16, include_first_drops),
            _ => Table::new(eggs, floors as u32, include_first_drops),
        };
        let mut pace = Pace::default();
        while let Some(chunk) = table.next_chunk(limits::CHUNK_VALUES, &mut pace).await {
            yield v1::StreamTableResponse { event: Some(Event::Row(row(chunk))) };
        }
        yield v1::StreamTableResponse { event: Some(Event::Summary(summary(table.summary()))) };
    };
    Ok(Job { demand: question.demand().and(sending), work })
}

fn row(chunk: Chunk) -> v1::Row {
    v1::Row {
        eggs: chunk.eggs.get().cast_signed(),
        first_floor: Some(chunk.first_floor.into()),
        min_drops: chunk.drops,
        first_drops: chunk.first_drops,
        last: chunk.last,
    }
}
