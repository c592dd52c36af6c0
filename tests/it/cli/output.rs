//! What `eggs` and `board` print.

use std::io::Read;

use eggladder::v1::egg_drop_server::{EggDrop, EggDropServer};
use eggladder::v1::{StreamTableRequest, StreamTableResponse};
use tonic::codegen::BoxStream;
use tonic::transport::server::TcpIncoming;
use tonic::{Request, Response, Status};

use super::{Run, Served, eggladder, eggladder_in, read, run};

const PRESET: &str = "board --preset chutes-and-ladders";

#[test]
#[rustfmt::skip]
fn answers_are_plain_and_the_same_from_a_server() {
    let server = Served::start(&mut eggladder("serve"));
    for (args, words) in [
        ("eggs 2 100", "you need 14 drops in the worst case.\nStart at floor 14. Any floor from 9 to 14"),
        ("eggs 1 0", "With 1 egg and 0 floors, you need 0 drops in the worst case.\n"),
        ("eggs 2 10 --algorithm recursion --json", "{\"minDrops\":\"4\",\"firstDrop\":\"4\",\"firstDropRange\":{\"low\":\"4\",\"high\":\"4\"}}\n"),
        ("eggs 2 --drops 14", "up to 105 floors"),
        ("eggs 99 --drops 99", "more than 9223372036854775807 floors"),
        ("eggs --floors 100 --drops 9", "you need 3 eggs"),
        ("eggs --floors 100 --drops 6 --json", "{\"possible\":false}\n"),
        ("eggs 2 10 --table", "floors  0  1  2  3  4  5  6  7  8  9 10\n            1  0  1  2  3  4  5  6  7  8  9 10\n            2  0  1  2  2"),
        ("eggs 2 3 --table --first-drops --algorithm table", "2  0@0  1@1  2@2  2@2\n"),
        ("eggs 1 1 --table --json", "{\"row\":{\"eggs\":1,\"firstFloor\":\"0\",\"minDrops\":[0,1],\"last\":true}}\n{\"summary\":"),
        ("eggs 2 3 --strategy", "2           go to 1               go to 3\n  1         critical floor is 0   critical floor is 1\n3  "),
        ("eggs 2 3 --strategy --dot -", "drop2 -> drop1 [label=breaks"),
        ("eggs 1 5 --cost-broken 10", "costs 14"),
        (PRESET, "takes 7 throws.\n  1. Roll 1: 0 to 1, up the ladder to 38\n"),
        (&format!("{PRESET} --levels"), "Level 0: 0\nLevel 1: 2 3 5 6 14 38\n"),
        (&format!("{PRESET} --omit-moves --json"), "{\"winnable\":true,\"minThrows\":7}\n"),
        (&format!("{PRESET} --start 99 --dice 2"), "cannot be won"),
        (&format!("{PRESET} --start 99 --faces 2,3 --overshoot bounce"), "Roll 3: 99 to 98 (bounced back), down the snake to 78"),
        (&format!("{PRESET} --start 99 --faces 3 --overshoot win"), "Roll 3: 99 to 100\n"),
        (&format!("{PRESET} --analyze --players 2 --exact --include-squares"), "Mean throws           39.2251\n  exactly             2258"),
        (&format!("{PRESET} --analyze --sides 15 --roll-again-on 6"), "█"),
        (&format!("{PRESET} --analyze --dice 2"), "Warning: not every game ends. Only 63.9067% finish.\nA piece can never finish from 1 trap square: 99."),
        (&format!("{PRESET} --svg - --overlay none"), "</svg>\n"),
    ] {
        let local = run(args);
        assert_eq!(run(&format!("{args} --server {}", server.address)), local);
        assert!(local.code == Some(0) && local.out.contains(words) && local.err.is_empty(), "{args}: {local:?}");
    }
}

#[test]
fn chained_jumps_are_each_named() {
    let out = Run::of(&mut eggladder("board - --chain-jumps"), "1,50\n50,20\n20,100").ok();
    assert!(
        out.ends_with("0 to 1, up the ladder to 50, down the snake to 20, up the ladder to 100\n"),
        "{out}"
    );
}

#[test]
fn files_are_written_beside_the_answer() {
    let folder = tempfile::tempdir().unwrap();
    let out = Run::of(&mut eggladder_in(&folder, &format!("{PRESET} --svg b.svg --json")), "").ok();
    assert!(out.starts_with("{\"winnable\":true") && read(&folder, "b.svg").starts_with("<svg"));
    Run::of(&mut eggladder_in(&folder, &format!("{PRESET} --svg no/b.svg")), "")
        .fails(1, "cannot write no/b.svg");
}

#[test]
fn no_output_overwrites_an_input_or_another_output() {
    let folder = tempfile::tempdir().unwrap();
    let board = "from,to\n3,94\n";
    super::write(&folder, "board.svg", board);
    for args in [
        "board board.svg --svg ./board.svg",
        "match board.svg --svg board.svg",
        "design board.svg --ladders 1 --snakes 1 --rounds 20 --out board.svg",
        "design --ladders 1 --snakes 1 --rounds 20 --out new.svg --svg new.svg",
        "eggs 2 10 --strategy --svg new.svg --dot new.svg",
    ] {
        super::Run::of(&mut super::eggladder_in(&folder, args), "").fails(2, "would overwrite");
    }
    assert_eq!(super::read(&folder, "board.svg"), board);
}

#[test]
fn bad_arguments_exit_2_and_print_no_result() {
    run("eggs 0 10").fails(2, "error: eggs is 0, but must be at least 1\n");
    run("eggs 2 -1 --table").fails(2, "floors is -1");
    run("eggs 2").fails(2, "exactly two");
    run(&format!("{PRESET} --roll-again-on 9 --levels")).fails(2, "roll_again_on is 9");
    run(&format!("{PRESET} --squares 50")).fails(2, "the board ends at 50");
    run("eggs 2 10 --server ftp://127.0.0.1").fails(2, "http://");
}

#[test]
fn a_closed_pipe_ends_quietly() {
    for args in [
        "eggs 20 100000000 --table",
        "eggs 20 100000000 --table --json",
        &format!("{PRESET} --squares 100000000 --levels"),
    ] {
        let mut child = eggladder(args).spawn().unwrap();
        child.stdout.take().unwrap().read_exact(&mut [0; 100]).unwrap();
        assert_eq!(
            Run::ending(child),
            Run { code: Some(0), out: String::new(), err: String::new() }
        );
    }
}

#[test]
fn completions_name_the_flags() {
    assert!(run("completions bash").ok().contains("--max-failures"));
}

/// A server whose table ends OK before its summary.
struct Curt;

#[tonic::async_trait]
impl EggDrop for Curt {
    async fn stream_table(
        &self,
        _: Request<StreamTableRequest>,
    ) -> Result<Response<BoxStream<StreamTableResponse>>, Status> {
        Ok(Response::new(Box::pin(futures_util::stream::empty())))
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_missing_summary_or_server_is_a_failure() {
    let incoming = TcpIncoming::bind("127.0.0.1:0".parse().unwrap()).unwrap();
    let args = format!("eggs 2 10 --table --json --server {}", incoming.local_addr().unwrap());
    let server = tokio::spawn(
        tonic::transport::Server::builder().serve_with_incoming(EggDropServer::new(Curt), incoming),
    );
    run(&args).fails(1, "no summary");
    server.abort();
    server.await.unwrap_err();
    run(&args).fails(1, "cannot reach");
}
