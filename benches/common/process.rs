//! A server in a process of its own, measured through Linux's `/proc`.

use std::io::{BufRead, BufReader};
use std::net::SocketAddr;
use std::process::{Child, Command, Stdio};

use tonic::transport::{Channel, Endpoint};

/// Killed when dropped.
pub struct Process {
    child: Child,
    pub address: SocketAddr,
}

impl Process {
    /// The release binary with default settings, and with its metrics on.
    pub fn eggladder() -> Self {
        let args = ["serve", "--listen", "127.0.0.1:0", "--metrics-listen", "127.0.0.1:0"];
        Self::start(Command::new(env!("CARGO_BIN_EXE_eggladder")).args(args).stderr(Stdio::null()))
    }

    /// Starts a command whose first line is `listening on ADDRESS`.
    pub fn start(command: &mut Command) -> Self {
        let mut child = command.stdout(Stdio::piped()).spawn().unwrap();
        let line = BufReader::new(child.stdout.take().unwrap())
            .lines()
            .next()
            .expect("the server starts")
            .unwrap();
        Self { child, address: line.trim_start_matches("listening on ").parse().unwrap() }
    }

    /// A new connection.
    pub async fn connect(&self) -> Channel {
        Endpoint::from_shared(format!("http://{}", self.address)).unwrap().connect().await.unwrap()
    }

    fn proc_file(&self, name: &str) -> String {
        std::fs::read_to_string(format!("/proc/{}/{name}", self.child.id())).unwrap()
    }

    /// User and system time so far, which Linux reports in hundredths of a second.
    pub fn cpu_seconds(&self) -> f64 {
        let stat = self.proc_file("stat");
        let fields = stat.rsplit_once(") ").unwrap().1.split(' ');
        fields.skip(11).take(2).map(|ticks| ticks.parse::<f64>().unwrap()).sum::<f64>() / 100.0
    }

    /// The most resident memory so far.
    pub fn peak_bytes(&self) -> usize {
        self.status_bytes("VmHWM:")
    }

    pub fn resident_bytes(&self) -> usize {
        self.status_bytes("VmRSS:")
    }

    fn status_bytes(&self, key: &str) -> usize {
        let status = self.proc_file("status");
        let value = status.lines().find_map(|line| line.strip_prefix(key)).unwrap();
        value.trim_end_matches("kB").trim().parse::<usize>().unwrap() << 10
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.child.kill().and_then(|()| self.child.wait()).unwrap();
    }
}

/// The median and the 99th percentile of `calls` made one after another, as a table's cells.
pub async fn latency(calls: usize, mut call: impl AsyncFnMut() -> f64) -> [String; 2] {
    let mut times = Vec::new();
    for _ in 0..calls {
        times.push(call().await);
    }
    [0.5, 0.99].map(|part| super::seconds(super::quantile(&mut times, part)))
}

/// The seconds that a future takes.
pub async fn timed(work: impl Future) -> f64 {
    let started = std::time::Instant::now();
    work.await;
    started.elapsed().as_secs_f64()
}
