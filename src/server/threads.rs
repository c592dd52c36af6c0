//! The server's own threads.

use std::io;

use tokio::runtime::{Builder, Handle, Runtime};

/// A runtime that can be dropped anywhere, also inside another one. Dropping it ends its tasks.
pub(crate) struct Threads {
    pub handle: Handle,
    /// Dropped to end the runtime.
    _stop: tokio::sync::oneshot::Sender<()>,
}

impl Threads {
    /// One thread for connections. A call that never changes threads takes about half the CPU.
    pub(crate) fn for_connections() -> io::Result<Self> {
        Self::host("eggladder-io", Builder::new_current_thread().enable_all().build()?)
    }

    /// The pool for heavy work.
    pub(crate) fn for_work(threads: usize) -> io::Result<Self> {
        let runtime = Builder::new_multi_thread()
            .worker_threads(threads)
            .thread_name("eggladder-work")
            .on_thread_start(lower_priority)
            // Each poll is a whole slice, so look for new tasks and timers far more often than usual.
            .global_queue_interval(2)
            .event_interval(4)
            .enable_time()
            .build()?;
        Self::host("eggladder-pool", runtime)
    }

    /// Moves `runtime` to a thread of its own, which drives it and at last drops it.
    fn host(name: &str, runtime: Runtime) -> io::Result<Self> {
        let handle = runtime.handle().clone();
        let (stop, stopped) = tokio::sync::oneshot::channel();
        std::thread::Builder::new().name(name.into()).spawn(move || runtime.block_on(stopped))?;
        Ok(Self { handle, _stop: stop })
    }
}

/// Lets connection threads run first when the cores are full. Only Linux keeps a priority for each
/// thread, and the server works without it.
fn lower_priority() {
    #[cfg(target_os = "linux")]
    if let Err(error) = rustix::process::nice(10) {
        tracing::debug!(%error, "cannot lower a worker's priority");
    }
}
