//! Decides where work runs, and whether there is room for it.

use std::io;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;

use futures_util::{FutureExt, Stream, StreamExt, TryFutureExt};
use tokio::runtime::Handle;
use tokio_util::task::AbortOnDropHandle;
use tonic::codegen::BoxStream;
use tonic::{Response, Status};
use tracing::Instrument;

use super::gate::{Gate, Lease};
use crate::server::Config;
use crate::server::telemetry::metrics::Metrics;
use crate::server::threads::Threads;
use crate::solver::pace::Demand;
use crate::wire::{Answer, Job, Reason, Refusal};

/// Work up to this runs on the connection's thread, and is never refused for load. It takes about
/// as long as handing it to another thread a few times over.
const CHEAP: Demand = Demand { steps: 200_000, bytes: 128 << 10 };

/// Marks a response as heavy: it is to be encoded on the pool, and holds this memory until sent.
#[derive(Clone, Debug)]
pub(crate) struct Heavy {
    _memory: Arc<Lease>,
}

#[derive(Debug)]
pub(crate) struct Scheduler {
    pool: Threads,
    jobs: Gate,
    memory: Gate,
}

impl Scheduler {
    pub(crate) fn new(config: &Config, metrics: &Arc<Metrics>) -> io::Result<Self> {
        let jobs = config.max_jobs.map_or(2 * config.threads.get() as u32, u32::from);
        Ok(Self {
            pool: Threads::for_work(config.threads)?,
            jobs: Gate::counting("jobs", jobs, config, metrics),
            memory: Gate::memory("work_memory", config.work_memory_mib.get(), config, metrics),
        })
    }

    pub(crate) fn pool(&self) -> &Handle {
        &self.pool.handle
    }

    pub(crate) async fn unary<T: Send + 'static>(
        &self,
        job: Job<impl Answer<T>>,
    ) -> Result<Response<T>, Status> {
        if is_cheap(job.demand) {
            return Ok(Response::new(job.work.await?));
        }
        // Boxed, so that cheap calls do not carry its state.
        Box::pin(async {
            let _slot = self.jobs.lease(1).await?;
            let memory = self.memory.lease(job.demand.bytes).await?;
            Ok(heavy(self.on_pool(job.work).await??, memory))
        })
        .await
    }

    /// A stream takes memory but no job slot, since it may spend its life waiting for its reader.
    pub(crate) async fn stream<T>(
        &self,
        job: Job<impl Stream<Item = T> + Send + 'static>,
    ) -> Result<Response<BoxStream<T>>, Status>
    where
        T: 'static,
    {
        let stream: BoxStream<T> = Box::pin(job.work.map(Ok));
        if is_cheap(job.demand) {
            return Ok(Response::new(stream));
        }
        Ok(heavy(stream, self.memory.lease(job.demand.bytes).await?))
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

fn heavy<T>(message: T, memory: Lease) -> Response<T> {
    let mut response = Response::new(message);
    response.extensions_mut().insert(Heavy { _memory: Arc::new(memory) });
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
            let work = async { Ok(std::hint::black_box(None::<u8>).expect("a solver's bug")) };
            let call = catching(scheduler.unary(Job { demand: Demand { steps, bytes: 0 }, work }));
            let status = call.await.map_or_else(Status::from, Result::unwrap_err);
            assert_eq!(status.code(), Code::Internal);
        }
    }
}
