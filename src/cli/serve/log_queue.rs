//! A queue between the threads that log and standard error, so that a full pipe blocks no call.

use std::io::{self, Write};
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::time::{Duration, Instant};

use prometheus_client::metrics::counter::Counter;

/// The most lines that wait. Further ones are dropped and counted.
const LINES: usize = 8_192;

enum Entry {
    Line(Vec<u8>),
    /// Dropped once all earlier lines are written.
    Flush(#[expect(dead_code)] SyncSender<()>),
}

/// Takes each write as one line, and never waits.
#[derive(Clone)]
pub(super) struct LogQueue {
    entries: SyncSender<Entry>,
    pub dropped: Counter,
}

impl LogQueue {
    pub(super) fn start() -> io::Result<Self> {
        let (entries, queued) = sync_channel(LINES);
        let dropped = Counter::default();
        let counter = dropped.clone();
        std::thread::Builder::new()
            .name("eggladder-log".into())
            .spawn(move || write_all(&queued, &counter))?;
        Ok(Self { entries, dropped })
    }

    /// Waits until all that is queued is written, but no longer than `limit`.
    pub(super) fn drain(&self, limit: Duration) {
        let started = Instant::now();
        let (sender, flushed) = sync_channel(0);
        while self.entries.try_send(Entry::Flush(sender.clone())).is_err()
            && started.elapsed() < limit
        {
            std::thread::sleep(limit / 100);
        }
        drop(sender);
        flushed.recv_timeout(limit.saturating_sub(started.elapsed())).ok();
    }
}

fn write_all(queued: &Receiver<Entry>, dropped: &Counter) {
    let mut reported = 0;
    while let Ok(first) = queued.recv() {
        for entry in std::iter::once(first).chain(queued.try_iter()) {
            if let Entry::Line(line) = entry {
                io::stderr().write_all(&line).ok();
            }
        }
        // The queue is empty now, so there is room for this.
        let lines = dropped.get() - reported;
        if lines > 0 {
            tracing::warn!(
                lines,
                "log lines were dropped, because standard error was not read in time"
            );
            reported += lines;
        }
    }
}

impl Write for LogQueue {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        if self.entries.try_send(Entry::Line(line.into())).is_err() {
            self.dropped.inc();
        }
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
