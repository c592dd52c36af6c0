//! The RPCs that search for the shortest game.

use super::batch::{Batch, ITEM_STEPS};
use super::game::{check_squares, game};
use super::{Answer, Events, Job, Refusal, STREAM_BUFFER_BYTES, limits};
use crate::solver::pace::{Demand, Pace};
use crate::solver::snakes::levels::Levels;
use crate::solver::snakes::{Game, Move};
use crate::v1::{self, min_throws_result, stream_levels_response};

/// A checked `MinThrows` request.
struct Question {
    game: Game,
    omit_moves: bool,
}

impl Question {
    fn new(request: v1::MinThrowsRequest) -> Result<Self, Refusal> {
        let game = game(request.board, request.rules)?;
        if !game.rules().dice.is_plain() {
            check_squares(
                &game,
                limits::SEARCHED_SQUARES,
                " with other dice than one of 1 to sides",
            )?;
        }
        Ok(Self { game, omit_moves: request.omit_moves })
    }

    /// How much of [`limits::SEARCHED_SQUARES`] it uses.
    fn work(&self) -> u64 {
        if self.game.rules().dice.is_plain() { 0 } else { self.game.board().squares().into() }
    }

    /// The most moves that its answer can hold. A shortest game visits no square twice.
    fn max_moves(&self) -> usize {
        if self.omit_moves { 0 } else { limits::MOVES.min(self.game.board().squares() as usize) }
    }

    fn search_demand(&self) -> Demand {
        self.game.shortest_demand(self.max_moves())
    }

    fn demand(&self) -> Demand {
        self.search_demand().and(moves_demand(self.max_moves()))
    }

    /// Answers with at most `room` moves.
    async fn answer(&self, room: usize, pace: &mut Pace) -> v1::MinThrowsResponse {
        let Some(shortest) = self.game.paced_shortest(room.min(self.max_moves()), pace).await
        else {
            return v1::MinThrowsResponse { winnable: Some(false), ..Default::default() };
        };
        let to_wire = |step: &Move| v1::Move {
            roll: step.roll.cast_signed(),
            landed: Some(step.landed.cast_signed()),
            square: Some(step.square.cast_signed()),
        };
        v1::MinThrowsResponse {
            winnable: Some(true),
            min_throws: Some(shortest.throws.cast_signed()),
            moves: shortest.moves.iter().map(to_wire).collect(),
            moves_truncated: !self.omit_moves && shortest.moves.len() < shortest.throws as usize,
        }
    }
}

/// Moves are held by the solver, as messages, and encoded.
fn moves_demand(moves: usize) -> Demand {
    Demand { steps: 20 * moves as u64, bytes: 48 * moves as u64 }
}

pub(crate) fn min_throws(
    request: v1::MinThrowsRequest,
) -> Result<Job<impl Answer<v1::MinThrowsResponse>>, Refusal> {
    let question = Question::new(request)?;
    Ok(Job {
        demand: question.demand(),
        work: async move { Ok(question.answer(limits::MOVES, &mut Pace::default()).await) },
    })
}

pub(crate) fn batch_min_throws(
    request: v1::BatchMinThrowsRequest,
) -> Result<Job<impl Answer<v1::BatchMinThrowsResponse>>, Refusal> {
    let limit = ("board.squares", limits::SEARCHED_SQUARES);
    let batch = Batch::new(request.requests, limit, Question::new, Question::work)?;
    let questions = || batch.items.iter().flatten();
    let searching = questions().map(Question::search_demand).fold(Demand::default(), Demand::then);
    let moves = moves_demand(limits::MOVES.min(questions().map(Question::max_moves).sum()));
    let demand = batch.demand.and(searching).and(moves);
    let work = async move {
        let mut pace = Pace::default();
        let mut results = Vec::with_capacity(batch.items.len());
        let mut room = limits::MOVES;
        for item in batch.into_items() {
            let result = match item {
                Ok(question) => {
                    let response = question.answer(room, &mut pace).await;
                    room -= response.moves.len();
                    min_throws_result::Result::Response(response)
                }
                Err(error) => min_throws_result::Result::Error(error),
            };
            results.push(v1::MinThrowsResult { result: Some(result) });
            pace.spend(ITEM_STEPS).await;
        }
        Ok(v1::BatchMinThrowsResponse { results })
    };
    Ok(Job { demand, work })
}

pub(crate) fn stream_levels(
    request: v1::StreamLevelsRequest,
) -> Result<Job<impl Events<v1::StreamLevelsResponse>>, Refusal> {
    let question = Question { game: game(request.board, request.rules)?, omit_moves: false };
    check_squares(&question.game, limits::SEARCHED_SQUARES, " for StreamLevels")?;
    let squares = u64::from(question.game.board().squares());
    let sending = Demand { steps: 50 * squares, bytes: STREAM_BUFFER_BYTES.min(32 * squares) };
    // A stream outlives the lease on its request, and so counts its own board.
    let board = Demand { steps: 0, bytes: 48 * question.game.board().jumps().len() as u64 };
    let searching = Levels::demand(&question.game, false).then(question.demand());
    let demand = searching.and(sending).and(board);
    let work = async_stream::try_stream! {
        use stream_levels_response::Event;
        let mut pace = Pace::default();
        let mut levels = Levels::new(&question.game);
        loop {
            let throws = Some(levels.throws().cast_signed());
            let mut rest = levels.squares().map(u32::cast_signed).peekable();
            while rest.peek().is_some() {
                let squares: Vec<_> = rest.by_ref().take(limits::CHUNK_VALUES).collect();
                let steps = 8 * squares.len() + 150;
                let level = v1::Level { throws, squares, last: rest.peek().is_none() };
                yield v1::StreamLevelsResponse { event: Some(Event::Level(level)) };
                pace.spend(steps).await;
            }
            drop(rest);
            if (levels.has_won() && !request.exhaustive) || !levels.advance(&mut pace).await {
                break;
            }
        }
        // A search of its own finds the moves, so that they are the ones that MinThrows gives.
        drop(levels);
        let summary = question.answer(limits::MOVES, &mut pace).await;
        yield v1::StreamLevelsResponse { event: Some(Event::Summary(summary)) };
    };
    Ok(Job { demand, work })
}
