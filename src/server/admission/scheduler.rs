//! Decides where work runs, and whether there is room for it.

use std::io;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;

use futures_util::{FutureExt, TryFutureExt, TryStreamExt};
use tokio::runtime::Handle;
use tokio_util::task::AbortOnDropHandle;
use tonic::codegen::BoxStream;
use tonic::{Response, Status};
use tracing::Instrument;

use super::gate::{Gate, Lease};
use super::turns::Turns;
use crate::server::Config;
use crate::server::telemetry::metrics::Metrics;
use crate::server::threads::Threads;
use crate::solver::pace::Demand;
use crate::wire::{Answer, Events, Job, Reason, Refusal};

/// Work up to this runs on the connection's thread, and needs no job slot. It takes about
/// as long as handing it to another thread a few times over.
const CHEAP: Demand = Demand { steps: 200_000, bytes: 128 << 10 };

/// A cheap answer up to this size needs no memory lease. The bound on calls covers it.
const SMALL_ANSWER: usize = 1 << 10;
/// Memory that only cheap calls may use, so that they go on while heavy ones hold all the rest.
const RESERVE_BYTES: u64 = 8 << 20;

/// Marks a response that holds memory until it is sent.
#[derive(Clone, Debug)]
pub(crate) struct Admitted {
    pub memory: Arc<Lease>,
    /// Whether it is to be produced and encoded on the pool.
    pub is_heavy: bool,
}

#[derive(Debug)]
pub(crate) struct Scheduler {
    pool: Threads,
    jobs: Gate,
    memory: Gate,
    reserve: Gate,
    stream_turns: Turns,
}

impl Scheduler {
    pub(crate) fn new(config: &Config, metrics: &Arc<Metrics>) -> io::Result<Self> {
        let jobs =
            config.max_jobs.map_or(2 * config.threads.get() as u64, |jobs| jobs.get().into());
        let memory = u64::from(config.work_memory_mib.get()) << 20;
        Ok(Self {
            pool: Threads::for_work(config.threads)?,
            jobs: Gate::new("jobs", jobs, config, metrics),
            memory: Gate::new("work_memory", memory, config, metrics),
            reserve: Gate::new("reserve_memory", RESERVE_BYTES, config, metrics),
            stream_turns: Turns::new(2 * config.threads.get()),
        })
    }

    pub(crate) fn pool(&self) -> &Handle {
        &self.pool.handle
    }

    pub(crate) fn stream_turns(&self) -> Turns {
        self.stream_turns.clone()
    }

    pub(crate) async fn unary<T: prost::Message + 'static>(
        &self,
        job: Job<impl Answer<T>>,
    ) -> Result<Response<T>, Status> {
        if is_cheap(job.demand) {
            let answer = job.work.await?;
            let length = answer.encoded_len();
            if length <= SMALL_ANSWER {
                return Ok(Response::new(answer));
            }
            // Only its encoding waits for the reader, in a buffer that may have doubled.
            let memory = self.lease_for_cheap(2 * length as u64).await?;
            return Ok(admitted(answer, memory, false));
        }
        // Boxed, so that cheap calls do not carry its state.
        Box::pin(async {
            // Memory first, so that a call that waits for it keeps no slot from others.
            let memory = self.memory.lease(job.demand.bytes).await?;
            let _slot = self.jobs.lease(1).await?;
            Ok(admitted(self.on_pool(job.work).await??, memory, true))
        })
        .await
    }

    /// A stream takes memory but no job slot, since it may spend its life waiting for its reader.
    pub(crate) async fn stream<T: 'static>(
        &self,
        job: Job<impl Events<T>>,
    ) -> Result<Response<BoxStream<T>>, Status> {
        let is_heavy = !is_cheap(job.demand);
        let memory = if is_heavy {
            self.memory.lease(job.demand.bytes).await?
        } else {
            self.lease_for_cheap(job.demand.bytes).await?
        };
        Ok(admitted(Box::pin(job.work.map_err(Status::from)), memory, is_heavy))
    }

    /// Takes free memory if there is any, before it takes from a stalled call or waits.
    async fn lease_for_cheap(&self, bytes: u64) -> Result<Lease, Refusal> {
        let at_once = (self.reserve.lease_if_free(bytes))
            .or_else(|| self.memory.lease_if_free(bytes))
            .or_else(|| self.reserve.try_lease(bytes));
        match at_once {
            Some(lease) => Ok(lease),
            None => Box::pin(self.memory.lease(bytes)).await,
        }
    }

    /// Runs `work` on the pool. If this future is dropped, the work stops after its current slice.
    pub(crate) async fn on_pool<T: Send + 'static>(
        &self,
        work: impl Future<Output = T> + Send + 'static,
    ) -> Result<T, Refusal> {
        let task = AbortOnDropHandle::new(self.pool().spawn(work.in_current_span()));
        task.await.map_err(|error| if error.is_panic() { bug() } else { shutting_down() })
    }
}

fn is_cheap(demand: Demand) -> bool {
    demand.steps <= CHEAP.steps && demand.bytes <= CHEAP.bytes
}

fn admitted<T>(message: T, memory: Lease, is_heavy: bool) -> Response<T> {
    let mut response = Response::new(message);
    response.extensions_mut().insert(Admitted { memory: Arc::new(memory), is_heavy });
    response
}

/// Runs `work`, and turns a panic into INTERNAL. tonic alone would give CANCELLED, or even OK.
pub(crate) fn catching<F: Future>(work: F) -> impl Future<Output = Result<F::Output, Refusal>> {
    AssertUnwindSafe(work).catch_unwind().map_err(|_| bug())
}

/// What a caller is told of a panic.
pub(crate) fn bug() -> Refusal {
    Refusal::new(Reason::Bug, "the server hit a bug; its log has the details")
}

pub(crate) fn shutting_down() -> Refusal {
    Refusal::new(Reason::ShuttingDown, "the server is shutting down; try another")
}

#[cfg(test)]
mod tests {
    use tonic::Code;

    use super::*;

    #[tokio::test]
    async fn a_panic_is_internal_wherever_it_runs_and_frees_its_slot() {
        let config = Config { max_jobs: 1.try_into().ok(), queue_length: 0, ..Config::default() };
        let scheduler = Scheduler::new(&config, &Arc::default()).unwrap();
        for steps in [0, u64::MAX, u64::MAX] {
            let work = async { Ok(std::hint::black_box(None::<u32>).expect("a solver's bug")) };
            let call = catching(scheduler.unary(Job { demand: Demand { steps, bytes: 0 }, work }));
            let status = call.await.map_or_else(Status::from, Result::unwrap_err);
            assert_eq!(status.code(), Code::Internal);
        }
    }
}
