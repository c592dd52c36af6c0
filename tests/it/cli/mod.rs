//! The real binary, run as a user would.

mod bisect;
mod bisect_checkouts;
mod bisect_random;
mod board_files;
mod board_forms;
mod matches;
mod metrics;
mod output;
#[cfg(target_os = "linux")]
mod processes;
mod project;
mod search;
mod search_answers;
mod search_commits;
mod search_gate;
mod search_jobs;
mod search_log;
mod search_migration;
mod search_noise;
mod search_numbers;
mod search_outages;
mod search_reports;
mod search_rpc;
mod search_steps;
mod search_verdicts;
mod serve;
mod telemetry;
mod tls;

use std::io::{BufRead, BufReader, Write};
use std::net::SocketAddr;
use std::path::Path;
use std::process::{Child, Command, Stdio};

use rustix::process::{Pid, Signal, kill_process};
use tempfile::TempDir;

/// The binary, with arguments split at spaces.
fn eggladder(args: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_eggladder"));
    command
        .args(args.split_whitespace())
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    command
}

/// The same, in a scratch folder.
fn eggladder_in(folder: &TempDir, args: &str) -> Command {
    let mut command = eggladder(args);
    command.current_dir(folder);
    command
}

/// How a run ended.
#[derive(Debug, PartialEq)]
struct Run {
    code: Option<i32>,
    out: String,
    err: String,
}

impl Run {
    fn of(command: &mut Command, input: impl AsRef<[u8]>) -> Self {
        let mut child = command.spawn().unwrap();
        // The program may end without reading.
        child.stdin.take().unwrap().write_all(input.as_ref()).ok();
        Self::ending(child)
    }

    fn ending(child: Child) -> Self {
        let output = child.wait_with_output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self { code: output.status.code(), out: text(output.stdout), err: text(output.stderr) }
    }

    #[track_caller]
    fn ok(self) -> String {
        assert_eq!(self.code, Some(0), "{self:?}");
        self.out
    }

    /// Checks that it succeeded, and said `words` on standard error.
    #[track_caller]
    fn tells(self, words: &str) -> String {
        assert!(self.err.contains(words), "{self:?} lacks {words:?}");
        self.ok()
    }

    #[track_caller]
    fn fails(self, code: i32, words: &str) {
        assert!(
            self.code == Some(code) && self.out.is_empty() && self.err.contains(words),
            "{self:?} lacks {words:?}"
        );
    }
}

fn run(args: &str) -> Run {
    Run::of(&mut eggladder(args), "")
}

fn signal(child: &Child, signal: Signal) {
    kill_process(Pid::from_child(child), signal).unwrap();
}

fn read(folder: &TempDir, name: impl AsRef<Path>) -> String {
    std::fs::read_to_string(folder.path().join(name)).unwrap_or_default()
}

fn write(folder: &TempDir, name: &str, content: impl AsRef<[u8]>) {
    std::fs::write(folder.path().join(name), content).unwrap();
}

/// `eggladder serve` on a free port. It is killed if dropped.
struct Served {
    child: Option<Child>,
    address: SocketAddr,
    metrics: Option<SocketAddr>,
}

impl Served {
    fn start(command: &mut Command) -> Self {
        let mut child = command.env("EGGLADDER_LISTEN", "127.0.0.1:0").spawn().unwrap();
        let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
        let mut address = || {
            let line = lines.next().expect("it says where it listens").unwrap();
            let word = line.split(' ').nth(2).unwrap();
            word.trim_start_matches("http://").trim_end_matches("/metrics").parse().unwrap()
        };
        let has_metrics = command.get_args().any(|arg| arg == "--metrics-listen");
        Self { child: Some(child), address: address(), metrics: has_metrics.then(address) }
    }

    fn signal(&self, which: Signal) {
        signal(self.child.as_ref().unwrap(), which);
    }

    /// Signals it, and waits for it without blocking the runtime.
    async fn stop(mut self, which: Signal) -> Run {
        self.signal(which);
        let child = self.child.take().unwrap();
        tokio::task::spawn_blocking(|| Run::ending(child)).await.unwrap()
    }
}

impl Drop for Served {
    fn drop(&mut self) {
        if let Some(child) = &mut self.child {
            child.kill().and_then(|()| child.wait()).unwrap();
        }
    }
}
