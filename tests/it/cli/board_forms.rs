//! The forms in which people really keep boards.

use std::path::Path;

use eggladder::v1::{ReadBoardRequest, ReadBoardResponse};
use serde_json::Value;
use tonic::Status;
use tonic_types::StatusExt;

use super::{Run, eggladder, eggladder_in};
use crate::support::server::TestServer;

const SAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/boards");

fn board(args: &str, file: impl AsRef<[u8]>) -> Run {
    Run::of(&mut eggladder(&format!("board - {args}")), file)
}

#[tokio::test]
async fn each_sample_gives_its_board_by_the_command_and_the_rpc() {
    let server = TestServer::start().await;
    let folder = Path::new(SAMPLES);
    let index: Vec<Value> =
        serde_json::from_slice(&std::fs::read(folder.join("index.json")).unwrap()).unwrap();
    for case in index {
        let name = case["file"].as_str().unwrap();
        let content = std::fs::read(folder.join(name)).unwrap();
        let mut request = ReadBoardRequest { content: content.clone(), ..Default::default() };
        let mut flags = "--bare".to_string();
        if case["want"] != "read" {
            assert_eq!(board("", &content).code, Some(2), "{name}");
            request.form = match name {
                "json_xy.json" => "xy",
                "flat_by_square.json" => "by-square-0",
                "yaml.yml" => "yaml",
                _ => continue,
            }
            .into();
            let [squares, start] =
                ["squares", "start"].map(|key| case[key].as_i64().unwrap() as i32);
            (request.squares, request.start) = (Some(squares), Some(start));
            flags += &format!(" --format {} --squares {squares} --start {start}", request.form);
        } else if name == "python_dicts.txt" {
            request.squares = Some(40);
            flags += " --squares 40";
        } else if name == "pair_lists.txt" {
            request.start = Some(1);
            flags += " --start 1";
        }
        assert_eq!(board(&flags, &content).ok(), format!("{}\n", case["min_throws"]), "{name}");
        let got = server.snakes().read_board(request).await.unwrap().into_inner().boards.remove(0);
        let mut jumps: Vec<[i32; 2]> = serde_json::from_value(case["jumps"].clone()).unwrap();
        jumps.sort_unstable();
        assert!(got.jumps.iter().map(|jump| [jump.source, jump.target]).eq(jumps), "{name}");
        assert!(case["squares"] == got.squares && case["start"] == got.start, "{name}");
    }
}

async fn read_board(
    server: &TestServer,
    content: &str,
    set: impl FnOnce(&mut ReadBoardRequest),
) -> Result<ReadBoardResponse, Status> {
    let mut request = ReadBoardRequest { content: content.into(), ..Default::default() };
    set(&mut request);
    Ok(server.snakes().read_board(request).await?.into_inner())
}

/// The size and the jumps of the first board.
fn layout(response: &ReadBoardResponse) -> (i32, Vec<[i32; 2]>) {
    let board = &response.boards[0];
    (board.squares, board.jumps.iter().map(|jump| [jump.source, jump.target]).collect())
}

#[tokio::test]
async fn each_sample_program_gives_its_board_or_is_refused() {
    let server = TestServer::start().await;
    let sample = |name: &str| std::fs::read_to_string(format!("{SAMPLES}/code/{name}")).unwrap();
    for case in serde_json::from_str::<Vec<Value>>(&sample("index.json")).unwrap() {
        let name = case["file"].as_str().unwrap();
        let text = sample(name);
        let squares = case["flags"][1].as_str().map(|squares| squares.parse().unwrap());
        let read = read_board(&server, &text, |request| request.squares = squares).await;
        if ["from_zero.cpp", "offsets.js", "four_columns.csv", "blank_target.yaml"].contains(&name)
        {
            assert!(read.is_err(), "{name}");
            continue;
        }
        let mut jumps: Vec<[i32; 2]> = serde_json::from_value(case["jumps"].clone()).unwrap();
        jumps.sort_unstable();
        let squares = case["squares"].as_i64().unwrap() as i32;
        assert_eq!(layout(&read.expect(name)), (squares, jumps), "{name}");
    }
}

#[tokio::test]
async fn subscripts_that_may_mean_two_things_name_the_form_that_settles_them() {
    let server = TestServer::start().await;
    for (text, form) in [
        ("vector<int> jump(cells, -1);\njump[3] = 19;\njump[24] = 7;", "by-square-0"),
        ("jump[4] = +16; jump[25] = -17;", "offsets"),
    ] {
        let refusal = read_board(&server, text, |_| {}).await.unwrap_err();
        assert!(refusal.message().contains(&format!("set form to {form}")), "{refusal}");
        let read = read_board(&server, text, |request| request.form = form.into()).await;
        assert_eq!(layout(&read.unwrap()), (100, vec![[4, 20], [25, 8]]));
    }
}

#[test]
fn the_judges_settings_are_used_or_said_to_be_passed_over() {
    assert!(board("", "6 5\n4\n1 1\n17 4\n3 22").ok().contains("1 die of 1 to 4"));
    let run = board("--bare", "2\n2 1 2\n2 99\n3\n4\n1 0 0\n");
    assert!(run.err.contains("Passed over `players`, `rolls`."), "{run:?}");
    assert_eq!(run.ok(), "2\n17\n");
}

#[tokio::test]
async fn each_snippet_gives_the_one_board_or_its_refusal() {
    let server = TestServer::start().await;
    let jumps = vec![[3, 22], [17, 4], [28, 84], [54, 34], [98, 79]];
    let snippets = include_str!("../../data/boards/snippets.txt");
    for snippet in snippets.strip_prefix("=== ").unwrap().split("\n=== ") {
        let (wanted, text) = snippet.split_once('\n').unwrap();
        let answer = read_board(&server, text, |_| {}).await;
        if let Ok(squares) = wanted.parse() {
            assert_eq!(layout(&answer.expect(text)), (squares, jumps.clone()), "{text}");
        } else {
            board("", text).fails(2, wanted);
            assert!(!answer.expect_err(text).message().contains("--"), "{text}");
        }
    }
}

#[test]
fn common_keys_give_the_whole_board() {
    for file in [
        r#"{"squares": 30, "snakes": [{"headIndex": 17, "tailIndex": 4}]}"#,
        r#"{"squares": 30, "snakes": [{"startNumber": 17, "endNumber": 4}]}"#,
        r#"{"squares": 30, "snakeHeadIds": [17], "snakeTailIds": [4]}"#,
        "squares = 30\nsnakes = [Snake(start_no=17, end_no=4)]",
        r#"{"noOfCells": 30, "snakes": [[17, 4]]}"#,
        r#"{"noOfRows": 5, "noOfCols": 6, "snakes": [[17, 4]]}"#,
        r#"{"targetScore": 30, "snakes": [[17, 4]]}"#,
        r#"{"squares": 30, "source": "Wikipedia", "snakes": [[17, 4]]}"#,
        r#"{"result": {"payload": {"squares": 30, "snakes": [[17, 4]]}}}"#,
    ] {
        let run = board("", file);
        assert!(run.out.contains("30 squares") && run.out.contains("1 snake."), "{file}: {run:?}");
    }
}

#[test]
fn a_second_board_or_a_lost_jump_stops_the_read() {
    for (file, words) in [
        ("ladders1 = {3: 22}\nladders2 = {5: 92}", "`ladders2` is given twice"),
        ("snake = {17: 4, 54: 34}\nsnake2 = {97: 4, 60: 2}", "`snake2` is given twice"),
        ("boards = [{3: 22, 17: 4}, {5: 92, 97: 4}]", "several boards"),
        (r#"{"snakes": [[54, 34], {"index": 17, "offset": -13}]}"#, "must be two squares"),
        (r#"{"snakes": {"red": [17, 4], "blue": [54, 34]}}"#, "must be pairs of squares"),
        (r#"{"snakes": [[17, 4]], "startIndex": 1, "endIndex": 30}"#, "`startIndex` is unknown"),
        (r#"{"size": 100, "width": 600, "height": 600, "snakes": [[17, 4]]}"#, "add --squares"),
        ("ladders = {3: 22}\ntraps = json.loads('{\"17\": 4}')", "is not plain data"),
    ] {
        board("", file).fails(2, words);
    }
}

#[tokio::test]
async fn the_rpc_names_its_fields_and_not_flags() {
    let server = TestServer::start().await;
    for (text, words, fields) in [
        ("size = 8\nladders = {3: 22}", "8 x 8; set squares", "content squares"),
        ("3,120", "(the default; squares sets it)", "content squares"),
        ("[0, 0, 7, 0]", "set form to pairs", "content form"),
        ("from,to\n3,--squares", "the target is `--squares`", "content"),
    ] {
        let status = read_board(&server, text, |_| {}).await.unwrap_err();
        assert!(status.message().contains(words), "{status}");
        let violations = status.get_details_bad_request().unwrap().field_violations;
        assert!(violations.iter().map(|one| &one.field).eq(fields.split(' ')), "{violations:?}");
    }
}

#[tokio::test]
async fn a_default_size_gives_way_to_the_file() {
    let server = TestServer::start().await;
    for (text, squares) in [
        ("3,22", Some(64)),
        (r#"{"jumps": [{"source": 3, "target": 22}]}"#, Some(64)),
        ("size = 8\nladders = {3: 22}", Some(64)),
        ("size = 9\nladders = {3: 22}", None),
        ("goal = 30\nladders = {3: 22}", Some(30)),
        ("[[-1,-1],[-1,3]]", Some(4)),
        ("1 1\n3 22\n17 4", Some(100)),
    ] {
        let answer = read_board(&server, text, |request| request.default_squares = Some(64)).await;
        assert_eq!(answer.ok().map(|file| file.boards[0].squares), squares, "{text}");
    }
}

#[tokio::test]
async fn pieces_and_notes_come_back() {
    let server = TestServer::start().await;
    let saved = r#"{"preset": "PRESET_CHUTES_AND_LADDERS", "pieces": [42, 0], "version": 3}"#;
    let file = read_board(&server, saved, |_| {}).await.unwrap();
    assert!(file.pieces.iter().map(|piece| piece.square).eq([42, 0]));
    assert_eq!(file.notes, ["Passed over `version`."]);
    assert!(board("", r#"{"squares": 30, "jumps": [], "pieces": []}"#).ok().contains("30 squares"));
    let run = board("--bare", "snakes.put(17, 4);\nint maxTurns = 50;");
    assert_eq!(run.err, "Read the jumps under `snakes`.\nPassed over `maxTurns`.\n");
}

#[test]
fn the_form_is_told_and_can_be_forced() {
    let counted = "1 1\n3 22\n17 4\n";
    assert!(board("", counted).ok().starts_with("Read as a first row of counts"));
    assert!(board("--json", counted).err.contains("first row of counts"));
    assert!(board("--format table", "2 1\n3 22\n5 9\n17 4\n").ok().contains("2 ladders, 2 snakes"));
    assert!(board("", "2 1\n3 22\n17 4\n5 9\n").ok().starts_with("Read as a table"));
    assert!(board("--format pairs", "[[3,22],[17,4]]").ok().contains("1 ladder, 1 snake"));
    board("--format hackerrank", counted).fails(2, "does not fit --format hackerrank");
}

#[test]
fn a_table_whose_notes_look_like_code_is_still_a_table() {
    for file in
        ["3,22,a=(b)\n17,4,x", "3,22,note:\n17,4,", "(a),3,22\n(b),17,4", "---,3,22\n---,17,4"]
    {
        assert!(board("", file).ok().contains("1 ladder, 1 snake"), "{file}");
    }
}

#[test]
fn several_cases_give_an_answer_each() {
    let cases = "2\n1\n2 100\n0\n0\n6\n2 1\n3 1\n4 1\n5 1\n6 1\n7 1\n";
    assert_eq!(board("--bare", cases).ok(), "1\n-1\n");
    assert_eq!(board("--json", cases).ok().lines().count(), 2);
    board("--svg -", cases).fails(2, "2 cases");
}

#[test]
fn two_files_make_one_board() {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in [
        ("ladders.csv", "3,22\n"),
        ("snakes.txt", "{17: 4}"),
        ("chutes.csv", "\n4,17\n"),
        ("more.csv", "3,9\n"),
    ] {
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    let run = |second: &str| {
        Run::of(&mut eggladder_in(&folder, &format!("board ladders.csv {second}")), "")
    };
    assert!(run("snakes.txt").ok().contains("1 ladder, 1 snake"));
    run("chutes.csv").fails(2, "chutes.csv, line 2: the snake from 4 to 17 climbs");
    run("more.csv").fails(2, "more.csv, line 1: the jump from 3 to 9 gives its source two targets: line 1 of ladders.csv");
}

#[test]
fn what_is_unclear_is_refused_with_advice_about_its_own_form() {
    for (file, words) in [
        ("snake,7,66\n", "the snake from 7 to 66 climbs"),
        (r#"[{"type": "ladder", "from": 9, "to": 2}]"#, "a ladder must climb"),
        ("board_size: 10\nladders:\n  3: 22\n", "10 x 10; add --squares"),
        ("[0, 0, 7, 0]", "add --format pairs"),
        ("ladders = {3: 22}\nwormholes = {5: 9}\n", "line 2: the key `wormholes` is unknown"),
        (
            "ladders = {3: 22}\nladders[5] = 9\n",
            "line 2: `ladders[5] = 9` may belong to a second board",
        ),
        (
            "ladders = {3: 22}\nsnakes = {17: 2 * 2}\n",
            "line 2: `snakes = {17: 2 * 2}` is not plain data",
        ),
        (
            "ladders = {3: 22}\nroll = randint(1, 4)",
            "line 2: `roll = randint(1, 4)` is not plain data, and code is never run; paste only the lines with the jumps",
        ),
        (
            "b = new Board();\nb.addSnake(17, 4);\nb = new Board();\nb.addLadder(3, 22);",
            "line 4: `b.addLadder(3, 22);` may belong to a second board",
        ),
        ("ladders = [range(3, 22)]", "code is never run"),
        ("a: &a [1, 2]\nladders: [*a]\n", "aliases"),
        ("1\n3\n3 22\n1\n17 4\n", "counts fit no known layout"),
        ("1\n2\n3 22\n9 5\n1\n17 4\n", "line 4: the ladder from 9 to 5 goes down"),
        ("```\n3,22\n```\n17,4\n", "line 4: this looks like data"),
        (r#"{"ladders": [], "rules": {"overshot": 2}}"#, "not valid Rules"),
    ] {
        board("", file).fails(2, words);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn huge_nonsense_is_refused_in_bounded_memory() {
    let folder = tempfile::tempdir().unwrap();
    for (start, unit, end) in [
        ("[", &b"1,"[..], "1]"),
        ("{", br#""":1,"#, r#""":1}"#),
        ("", b"1,", ""),
        ("", b"\x80", ""),
        ("", b"[", ""),
        ("a = ", b"(", ""),
    ] {
        let file =
            [start.as_bytes(), &unit.repeat((63 << 20) / unit.len()), end.as_bytes()].concat();
        std::fs::write(folder.path().join("huge"), file).unwrap();
        let mut command = std::process::Command::new("sh");
        command.args([
            "-c",
            r#"ulimit -v 524288; exec "$0" board huge"#,
            env!("CARGO_BIN_EXE_eggladder"),
        ]);
        let output = command.current_dir(&folder).output().unwrap();
        assert_eq!(
            output.status.code(),
            Some(2),
            "{start}{unit:?}: {}",
            String::from_utf8_lossy(&output.stderr)
        );
    }
}
