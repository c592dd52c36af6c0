//! Decides where a job runs, and finds room for it.

use std::io;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use futures_util::TryStreamExt;
use prost::Message;
use tonic::codegen::BoxStream;
use tonic::{Response, Status};

use super::caller::Holder;
use super::gate::{Gate, Lease, Terms, three_quarters};
use super::pool::Pool;
use super::stall;
use crate::server::Config;
use crate::server::telemetry::metrics::{Metrics, Usage};
use crate::solver::pace::Demand;
use crate::wire::{Answer, Events, Footprint, Job, Refusal};

/// Work up to this runs on the connection's thread. It takes about as long as handing it to another
/// thread a few times over.
const CHEAP: Demand = Demand { steps: 200_000, bytes: 128 << 10 };
/// A cheap answer up to this size needs no memory lease. The bound on calls covers it.
const SMALL_ANSWER: usize = 1 << 10;
/// Memory that only cheap calls may use, so that they go on while heavy ones hold all the rest.
const RESERVE_BYTES: u64 = 8 << 20;
/// Reflection streams open on the whole server. Each can hold a window of unread requests.
const MAX_CONVERSATIONS: u32 = 128;

/// The pool, and a gate for each limit.
pub(crate) struct Scheduler {
    pub pool: Pool,
    pub connections: Arc<Gate>,
    pub calls: Arc<Gate>,
    pub watches: Arc<Gate>,
    pub conversations: Arc<Gate>,
    /// Requests have memory for arriving, and for decoding. With one gate for both, those that had
    /// arrived could hold all of it, and each wait for more to be decoded in.
    pub arriving: Arc<Gate>,
    pub decoding: Arc<Gate>,
    work: Arc<Gate>,
    jobs: Arc<Gate>,
}

impl Scheduler {
    pub(crate) fn new(config: &Config, metrics: &Arc<Metrics>) -> io::Result<Self> {
        let terms = |name, capacity| Terms {
            name,
            capacity,
            safe: 0,
            idle_time: if config.stall_limit().is_some() { Duration::MAX } else { stall::GRACE },
            idle_name: "stall",
            queue_length: config.queue_length as usize,
            queue_timeout: config.queue_timeout,
            metrics: Arc::clone(metrics),
        };
        let endless = |name, places: u32| {
            let idle_time = config.min_idle_time;
            Gate::new(Terms { idle_time, idle_name: "idle", ..terms(name, places.into()) })
        };
        let working = |name, capacity| {
            Gate::new(Terms { safe: three_quarters(capacity), ..terms(name, capacity) })
        };
        let quarter = (u64::from(config.request_memory_mib.get()) << 20) / 4;
        Ok(Self {
            pool: Pool::new(config.threads.get())?,
            connections: endless("connections", config.max_connections.get()),
            calls: Gate::new(terms("calls", config.max_calls.get().into())),
            watches: endless("watches", config.max_watches.get()),
            conversations: endless("reflection", MAX_CONVERSATIONS),
            arriving: Gate::new(terms("request_memory", quarter)),
            decoding: Gate::new(terms("request_memory", 3 * quarter)),
            work: working("work_memory", u64::from(config.work_memory_mib.get()) << 20),
            jobs: working("jobs", config.max_jobs.map_or(u32::MAX, u32::from).into()),
        })
    }

    pub(crate) fn usage(&self) -> Vec<Usage> {
        let places = [&self.connections, &self.calls, &self.watches, &self.conversations];
        let queued = [&self.arriving, &self.decoding, &self.work, &self.jobs];
        places.into_iter().chain(queued).map(|gate| gate.usage()).collect()
    }
}

/// Runs the job of one call.
pub(crate) struct Runner {
    pub scheduler: Arc<Scheduler>,
    pub call: Arc<Holder>,
    /// Whether the answer is to be sent as JSON.
    pub is_json: bool,
    /// The memory in which a large request was decoded, and what it takes of that.
    pub request: Option<(Lease, Footprint)>,
}

/// Marks a response that holds memory until it is sent.
#[derive(Clone)]
pub(crate) struct Admitted {
    pub memory: Arc<Lease>,
    /// Whether it is to be produced and encoded on the pool.
    pub is_heavy: bool,
}

impl Runner {
    pub(crate) async fn unary<T: Message + 'static>(
        &self,
        job: Job<impl Answer<T>>,
    ) -> Result<Response<T>, Status> {
        // The waits are boxed, so that a small call does not carry their state.
        if !is_cheap(job.demand) {
            return Ok(Box::pin(self.heavy_unary(job)).await?);
        }
        let answer = job.work.await?;
        if answer.encoded_len() <= SMALL_ANSWER {
            return Ok(Response::new(answer));
        }
        let memory = Box::pin(self.memory(self.sending_bytes(&answer), RESERVE_BYTES)).await?;
        Ok(admitted(answer, memory, false))
    }

    async fn heavy_unary<T: Message + 'static>(
        &self,
        job: Job<impl Answer<T>>,
    ) -> Result<Response<T>, Refusal> {
        // Memory first, so that a call that waits for it keeps no slot from others.
        let memory = self.memory(job.demand.bytes, 0).await?;
        let _slot = self.scheduler.jobs.lease(&self.call, 1, 0).await?;
        let answer = self.scheduler.pool.run(&self.call, job.work).await??;
        // A job's estimate covers its answer in Protobuf, and JSON is several times as long.
        if self.is_json {
            memory.resize(|bytes| bytes.max(self.sending_bytes(&answer)));
        }
        Ok(admitted(answer, memory, true))
    }

    /// A stream takes memory but no job slot, since it may spend its life waiting for its reader.
    pub(crate) async fn stream<T: Message + 'static>(
        &self,
        job: Job<impl Events<T>>,
    ) -> Result<Response<BoxStream<T>>, Status> {
        let is_heavy = !is_cheap(job.demand);
        let memory =
            self.memory(job.demand.bytes, if is_heavy { 0 } else { RESERVE_BYTES }).await?;
        Ok(admitted(Box::pin(job.work.map_err(Status::from)), memory, is_heavy))
    }

    /// Waits for work memory. What is left of the request moves there too, so that no long call
    /// keeps other requests from being read.
    async fn memory(&self, bytes: u64, reserve: u64) -> Result<Lease, Refusal> {
        let Some((decoding, Footprint { checked, .. })) = &self.request else {
            return self.scheduler.work.lease(&self.call, bytes, reserve).await;
        };
        self.call.is_decoding.store(false, Relaxed);
        decoding.resize(|held| held.min(*checked));
        let memory = self.scheduler.work.lease(&self.call, bytes + checked, reserve).await;
        decoding.resize(|_| 0);
        memory
    }

    /// What an answer holds while it waits for its reader: a buffer that may have doubled, and
    /// perhaps its JSON, which is up to six times as long.
    fn sending_bytes(&self, answer: &impl Message) -> u64 {
        answer.encoded_len() as u64 * if self.is_json { 8 } else { 2 }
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::server::catching;

    #[tokio::test]
    async fn a_panic_is_internal_wherever_it_runs_and_frees_its_slot() {
        let config = Config { max_jobs: 1.try_into().ok(), queue_length: 0, ..Config::default() };
        let scheduler = Arc::new(Scheduler::new(&config, &Arc::default()).unwrap());
        let call = Holder::connection(&config).call(false);
        let runner = Runner { scheduler, call, is_json: false, request: None };
        for steps in [0, u64::MAX, u64::MAX] {
            let work = async { Ok(std::hint::black_box(None::<u32>).expect("a solver's bug")) };
            let ended = catching(runner.unary(Job { demand: Demand { steps, bytes: 0 }, work }));
            let status = ended.await.map_or_else(Status::from, Result::unwrap_err);
            assert_eq!(status.code(), tonic::Code::Internal);
        }
    }
}
