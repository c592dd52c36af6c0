//! Decides where work runs, and whether there is room for it.

use std::io;
use std::panic::AssertUnwindSafe;
use std::pin::pin;
use std::sync::Arc;

use futures_util::{FutureExt, StreamExt, TryFutureExt, TryStreamExt, stream};
use prost::Message;
use tokio::runtime::Handle;
use tokio_util::task::AbortOnDropHandle;
use tonic::codegen::BoxStream;
use tonic::{Response, Status};
use tracing::Instrument;

use super::gate::{Gate, Lease};
use super::trial::{self, Trials};
use super::turns::{Turns, with_head_start};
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
/// The most encoded bytes that the trial of a stream gathers. A longer stream is no short call.
const TRIED_STREAM_BYTES: usize = 64 << 10;

/// A call that has been checked, and has not begun.
pub(crate) struct Call<W, S> {
    pub job: Job<W>,
    /// `None` if the request was too large to keep. Such a call gets no trial.
    pub spare: Option<S>,
    /// Whether the answer is to be sent as JSON.
    pub is_json: bool,
}

/// Makes a second copy of a job's work, which a [`trial`] can run and throw away.
pub(crate) trait Spare<W>: FnOnce() -> Result<W, Refusal> + Send + 'static {}

impl<W, F: FnOnce() -> Result<W, Refusal> + Send + 'static> Spare<W> for F {}

/// Marks a response that holds memory until it is sent.
#[derive(Clone, Debug)]
pub(crate) struct Admitted {
    pub memory: Arc<Lease>,
    /// Whether it is to be produced and encoded on the pool.
    pub is_heavy: bool,
}

/// How a heavy call's wait ended.
enum Waited<Room, T> {
    /// It has room to run.
    Admitted(Room),
    /// Its trial finished first, with this output, which holds this memory.
    Tried(T, Lease),
}

#[derive(Debug)]
pub(crate) struct Scheduler {
    pool: Threads,
    jobs: Gate,
    memory: Gate,
    reserve: Gate,
    trials: Trials,
    stream_turns: Turns,
}

impl Scheduler {
    pub(crate) fn new(config: &Config, metrics: &Arc<Metrics>) -> io::Result<Self> {
        let threads = config.threads.get();
        let jobs = config.max_jobs.map_or(2 * threads as u64, |jobs| jobs.get().into());
        let memory = u64::from(config.work_memory_mib.get()) << 20;
        Ok(Self {
            pool: Threads::for_work(config.threads)?,
            jobs: Gate::new("jobs", jobs, config, metrics),
            memory: Gate::new("work_memory", memory, config, metrics),
            reserve: Gate::new("reserve_memory", RESERVE_BYTES, config, metrics),
            // `--max-jobs 1` asks for one job at a time, so it gives no place for a trial.
            trials: Trials::new((jobs / 2).min(threads as u64), config, metrics),
            stream_turns: Turns::new(threads),
        })
    }

    pub(crate) fn pool(&self) -> &Handle {
        &self.pool.handle
    }

    pub(crate) fn stream_turns(&self) -> Turns {
        self.stream_turns.clone()
    }

    pub(crate) async fn unary<T: Message + 'static, W: Answer<T>>(
        &self,
        call: Call<W, impl Spare<W>>,
    ) -> Result<Response<T>, Status> {
        if !is_cheap(call.job.demand) {
            // Boxed, so that cheap calls do not carry its state.
            return Ok(Box::pin(self.heavy_unary(call)).await?);
        }
        let answer = call.job.work.await?;
        let length = answer.encoded_len();
        if length <= SMALL_ANSWER {
            return Ok(Response::new(answer));
        }
        let memory = self.lease_for_cheap(sending_bytes(length, call.is_json)).await?;
        Ok(admitted(answer, memory, false))
    }

    async fn heavy_unary<T: Message + 'static, W: Answer<T>>(
        &self,
        Call { job, spare, is_json }: Call<W, impl Spare<W>>,
    ) -> Result<Response<T>, Refusal> {
        let bytes = job.demand.bytes;
        let admission = async {
            // Memory first, so that a call that waits for it keeps no slot from others.
            let memory = self.memory.wait_for(bytes).await.ok_or(&self.memory)?;
            let slot = self.jobs.wait_for(1).await.ok_or(&self.jobs)?;
            Ok((memory, slot))
        };
        let copy = spare.map(|spare| async move { spare()?.await });
        let (answer, mut memory) = match self.wait_or_try(admission, copy, bytes).await? {
            Waited::Admitted((memory, _slot)) => {
                (self.on_pool(with_head_start(job.work)).await??, memory)
            }
            Waited::Tried(answer, mut memory) => {
                // So that a slow reader keeps as little as it can from the next trial.
                memory.keep(sending_bytes(answer.encoded_len(), is_json));
                (answer, memory)
            }
        };
        // A job's estimate covers its answer in Protobuf, and JSON is several times as long.
        if is_json {
            memory.grow_to(sending_bytes(answer.encoded_len(), is_json));
        }
        Ok(admitted(answer, memory, true))
    }

    /// A stream takes memory but no job slot, since it may spend its life waiting for its reader.
    pub(crate) async fn stream<T: Message + 'static, W: Events<T>>(
        &self,
        Call { job, spare, is_json }: Call<W, impl Spare<W>>,
    ) -> Result<Response<BoxStream<T>>, Status> {
        let bytes = job.demand.bytes;
        let events: BoxStream<T> = Box::pin(job.work.map_err(Status::from));
        if is_cheap(job.demand) {
            return Ok(admitted(events, self.lease_for_cheap(bytes).await?, false));
        }
        let admission = async { self.memory.wait_for(bytes).await.ok_or(&self.memory) };
        let copy = spare.map(|spare| async move { Ok(gather(spare()?).await) });
        // Boxed, so that cheap streams do not carry its state.
        match Box::pin(self.wait_or_try(admission, copy, bytes)).await? {
            Waited::Admitted(memory) => Ok(admitted(events, memory, true)),
            Waited::Tried(gathered, mut memory) => {
                memory.keep(sending_bytes(TRIED_STREAM_BYTES, is_json));
                Ok(admitted(Box::pin(stream::iter(gathered).map_err(Status::from)), memory, true))
            }
        }
    }

    /// Waits for `admission`, which fails with the gate that had no room. Meanwhile it gives a trial
    /// to the `copy` of the work, which needs so many `bytes`. The call is refused only if both fail.
    async fn wait_or_try<'a, Room, T: Send + 'static>(
        &'a self,
        admission: impl Future<Output = Result<Room, &'a Gate>>,
        copy: Option<impl Answer<T>>,
        bytes: u64,
    ) -> Result<Waited<Room, T>, Refusal> {
        let mut admission = pin!(admission);
        let mut trial = pin!(self.trial(copy, bytes));
        tokio::select! {
            biased;
            room = &mut admission => match room {
                Ok(room) => Ok(Waited::Admitted(room)),
                Err(full) => trial.await?.ok_or_else(|| full.refuse()),
            },
            tried = &mut trial => match tried? {
                Some(finished) => Ok(finished),
                None => admission.await.map(Waited::Admitted).map_err(Gate::refuse),
            },
        }
    }

    /// Tries the `copy` of a waiting call's work. Gives `None` if it got no trial, or did not finish.
    async fn trial<Room, T: Send + 'static>(
        &self,
        copy: Option<impl Answer<T>>,
        bytes: u64,
    ) -> Result<Option<Waited<Room, T>>, Refusal> {
        let Some(copy) = copy else { return Ok(None) };
        tokio::time::sleep(trial::DELAY).await;
        let Some((trial, memory)) = self.trials.admit(copy, bytes).await else { return Ok(None) };
        let Some(output) = self.on_pool(trial).await? else { return Ok(None) };
        Ok(Some(Waited::Tried(output?, memory)))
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

/// What an answer of this encoded `length` holds while it waits for its reader: a buffer that may
/// have doubled, and perhaps its JSON, which is up to six times as long.
fn sending_bytes(length: usize, is_json: bool) -> u64 {
    length as u64 * if is_json { 8 } else { 2 }
}

/// Every item of a short stream. For a long one this never ends, so its trial fails.
async fn gather<T: Message>(events: impl Events<T>) -> Vec<Result<T, Refusal>> {
    let mut events = pin!(events);
    let mut gathered = Vec::new();
    let mut bytes = 0;
    while let Some(event) = events.next().await {
        bytes += size_of_val(&event) + event.as_ref().map_or(0, T::encoded_len);
        if bytes > TRIED_STREAM_BYTES {
            return std::future::pending().await;
        }
        gathered.push(event);
    }
    gathered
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

    async fn code_of_a_panic(scheduler: &Scheduler, steps: u64) -> Code {
        let work = || async { Ok(std::hint::black_box(None::<u32>).expect("a solver's bug")) };
        let job = Job { demand: Demand { steps, bytes: 0 }, work: work() };
        let call = Call { job, spare: Some(move || Ok(work())), is_json: false };
        catching(scheduler.unary(call)).await.map_or_else(Status::from, Result::unwrap_err).code()
    }

    #[tokio::test]
    async fn a_panic_is_internal_wherever_it_runs_and_frees_its_slot() {
        let config = Config { max_jobs: 1.try_into().ok(), queue_length: 0, ..Config::default() };
        let scheduler = Scheduler::new(&config, &Arc::default()).unwrap();
        for steps in [0, u64::MAX, u64::MAX] {
            assert_eq!(code_of_a_panic(&scheduler, steps).await, Code::Internal);
        }
    }

    #[tokio::test]
    async fn a_panic_in_a_trial_is_internal_and_frees_its_place() {
        let config = Config { max_jobs: 2.try_into().ok(), queue_length: 0, ..Config::default() };
        let scheduler = Scheduler::new(&config, &Arc::default()).unwrap();
        let _slots = scheduler.jobs.try_lease(2).unwrap();
        for _ in 0..2 {
            assert_eq!(code_of_a_panic(&scheduler, u64::MAX).await, Code::Internal);
        }
    }
}
