//! Runs the peers that are written in Python.

use std::io::Write;
use std::process::{Command, Stdio};

use eggladder::solver::snakes::Jump;

pub struct Reply {
    pub answer: f64,
    /// The median that the script measured, without starting Python.
    pub seconds: f64,
}

/// Gives a script of `benches/peers/` its task, and its `input` as JSON.
pub fn ask(script: &str, task: &str, input: &serde_json::Value) -> Reply {
    let mut child = Command::new("python3")
        .args([&format!("benches/peers/{script}"), task])
        // These variables pin OpenBLAS to a slow kernel on some machines.
        .env_remove("OPENBLAS_CORETYPE")
        .env_remove("OPENBLAS_L2_SIZE")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    write!(child.stdin.take().unwrap(), "{input}").unwrap();
    let (answer, seconds) = serde_json::from_slice(&child.wait_with_output().unwrap().stdout)
        .expect("scipy answers; scripts/bench installs it");
    Reply { answer, seconds }
}

/// Jumps as the scripts read them.
pub fn pairs(jumps: &[Jump]) -> Vec<[u32; 2]> {
    jumps.iter().map(|jump| [jump.source, jump.target]).collect()
}
