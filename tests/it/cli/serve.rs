//! `eggladder serve` and `eggladder health` as processes.

use std::process::{Command, Stdio};

use futures_util::future::try_join_all;
use rustix::process::Signal;

use super::{Run, Served, eggladder, run};
use crate::support::server::{cheap_call, endpoint, http_get};
use crate::support::{PATIENCE, eventually};

#[tokio::test]
async fn either_signal_drains_and_exits_0() {
    for signal in [Signal::TERM, Signal::INT] {
        let server = Served::start(&mut eggladder("serve"));
        assert_eq!(run(&format!("health --server http://{}", server.address)).ok(), "SERVING\n");
        let ended = server.stop(signal).await;
        assert!(
            ended.code == Some(0)
                && ended.err.contains("stopped")
                && !ended.err.contains("finished"),
            "{ended:?}"
        );
    }
}

#[tokio::test]
async fn health_fails_while_draining_and_a_second_signal_stops_at_once() {
    let server = Served::start(eggladder("serve").env("EGGLADDER_DRAIN_DELAY", "3600"));
    let health = format!("health --server {}", server.address);
    server.signal(Signal::TERM);
    eventually("NOT_SERVING", async || run(&health).code != Some(0)).await;
    run(&health).fails(1, "NOT_SERVING");
    assert_eq!(server.stop(Signal::TERM).await.code, Some(0));
}

#[test]
fn a_port_in_use_is_a_one_line_error() {
    let taken = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let address = taken.local_addr().unwrap();
    let ended = run(&format!("serve --listen {address}"));
    assert_eq!(ended.err.lines().count(), 1);
    ended.fails(1, &format!("cannot listen on {address}: Address already in use"));
    // That socket accepts and never speaks.
    run(&format!("health --server {address} --timeout 0.2")).fails(1, "no answer");
}

#[test]
fn bad_flags_are_refused() {
    for args in [
        "--shutdown-grace nan",
        "--max-calls 0",
        "--log-level verbose",
        "--grpc-web-origins *",
        "--grpc-web-origins https://a.example/app",
    ] {
        Run::of(&mut eggladder(&format!("serve {args}")), "").fails(2, "invalid value");
    }
}

#[tokio::test]
async fn out_of_file_descriptors_it_backs_off_and_recovers() {
    let mut command = Command::new("sh");
    command.args([
        "-c",
        r#"ulimit -n 40; exec "$0" serve --threads 1"#,
        env!("CARGO_BIN_EXE_eggladder"),
    ]);
    let mut server =
        Served::start(command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()));
    let started = std::time::Instant::now();
    let sockets: Vec<_> =
        (0..60).map(|_| std::net::TcpStream::connect(server.address).unwrap()).collect();
    let log = std::io::BufReader::new(server.child.as_mut().unwrap().stderr.take().unwrap());
    // A loop that spins would log these at once; the pauses put a floor under the time.
    assert_eq!(
        std::io::BufRead::lines(log)
            .filter(|line| line.as_ref().unwrap().contains("cannot accept"))
            .take(4)
            .count(),
        4
    );
    assert!(started.elapsed().as_millis() >= 300);
    drop(sockets);
    assert_eq!(cheap_call(endpoint(server.address).connect_lazy()).await.unwrap(), 4);
}

#[tokio::test]
async fn an_unread_log_loses_lines_and_blocks_neither_calls_nor_the_exit() {
    let mut server = Served::start(&mut eggladder(
        "serve --log-level eggladder=debug --metrics-listen 127.0.0.1:0",
    ));
    let _unread = server.child.as_mut().unwrap().stderr.take();
    let channel = endpoint(server.address).connect_lazy();
    for _ in 0..100 {
        let calls = try_join_all((0..100).map(|_| cheap_call(channel.clone())));
        tokio::time::timeout(PATIENCE, calls).await.expect("calls go on").unwrap();
    }
    let page = http_get(server.metrics.unwrap(), "/metrics").await;
    let dropped =
        page.lines().find_map(|line| line.strip_prefix("eggladder_dropped_log_lines_total "));
    assert!(dropped.unwrap().parse::<u32>().unwrap() > 0);
    assert_eq!(server.stop(Signal::TERM).await.code, Some(0));
}

#[tokio::test]
async fn a_hangup_does_not_stop_it() {
    let server = Served::start(&mut eggladder("serve"));
    server.signal(Signal::HUP);
    assert_eq!(cheap_call(endpoint(server.address).connect_lazy()).await.unwrap(), 4);
    assert_eq!(server.stop(Signal::TERM).await.code, Some(0));
}

#[tokio::test]
async fn a_low_limit_on_open_files_is_raised_or_else_warned_of() {
    for (limit, can_raise) in [("-Sn 40", true), ("-n 40", false)] {
        let mut command = Command::new("sh");
        let script =
            format!(r#"ulimit {limit}; exec "$0" serve --threads 1 --max-connections 100"#);
        command.args(["-c", &script, env!("CARGO_BIN_EXE_eggladder")]);
        let server = Served::start(
            command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()),
        );
        if can_raise {
            let channels: Vec<_> =
                (0..90).map(|_| endpoint(server.address).connect_lazy()).collect();
            let calls = try_join_all(channels.iter().cloned().map(cheap_call));
            tokio::time::timeout(PATIENCE, calls).await.expect("all are accepted").unwrap();
        }
        assert_eq!(server.stop(Signal::TERM).await.err.contains("ulimit -n"), !can_raise);
    }
}
