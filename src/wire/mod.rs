//! Messages to and from solver types.
//!
//! Each RPC has a function that checks its request at once and returns a [`Job`], which does
//! nothing until the server decides to run it.

pub(crate) mod analysis;
mod batch;
mod check;
pub(crate) mod design;
mod drops;
pub(crate) mod eggs;
mod game;
pub(crate) mod limits;
pub(crate) mod next_drop;
pub(crate) mod play;
pub(crate) mod read_board;
mod refusal;
pub(crate) mod render_match;
pub(crate) mod search;
mod shape;
pub(crate) mod snakes;
pub(crate) mod strategy;

pub(crate) use refusal::{RETRY_DELAY, Reason, Refusal};
pub(crate) use shape::{Footprint, Shape};

use futures_util::Stream;

use crate::solver::pace::Demand;

/// A checked request: a future or a stream that answers it, and what that will need.
pub(crate) struct Job<W> {
    pub demand: Demand,
    pub work: W,
}

/// The work of a unary call.
pub(crate) trait Answer<T>: Future<Output = Result<T, Refusal>> + Send + 'static {}

impl<T, F: Future<Output = Result<T, Refusal>> + Send + 'static> Answer<T> for F {}

/// The work of a streaming call. A refusal ends the stream.
pub(crate) trait Events<T>: Stream<Item = Result<T, Refusal>> + Send + 'static {}

impl<T, S: Stream<Item = Result<T, Refusal>> + Send + 'static> Events<T> for S {}

/// What a stream holds between its solver and the socket: a chunk, and two encoded frames.
const STREAM_BUFFER_BYTES: u64 = 256 << 10;
