//! Each form of board file, and each way that one can be wrong.

use super::{Run, eggladder, eggladder_in};
use crate::support::published;

fn board(args: &str, file: impl AsRef<[u8]>) -> Run {
    Run::of(&mut eggladder(&format!("board - {args}")), file)
}

#[test]
fn every_form_gives_the_same_board() {
    let levels =
        |file: &[u8]| board("--squares 100 --start 0 --levels --exhaustive --json", file).ok();
    let clean =
        levels(br#"{"squares":100,"jumps":[{"source":3,"target":22},{"source":17,"target":4}]}"#);
    assert!(clean.contains("[1,2,4,5,6,22]"));
    for file in [
        r#"{"3":22,"17":4}"#,
        r#"{"ladders":[[3,22]],"snakes":{"17":4}}"#,
        "3,22\n17,4",
        "3 22\n17   4\n",
        "ladder,3,22\nsnake,17,4",
        "3: 22,\n17: 4,",
        "Snake{Head: 17, Tail: 4},\nnew Ladder { From = 3, To = 22 },",
        "Ladder: 3 22\nSnake: 17 4",
        "3,22,1;2;3\n17,4,4;5;6",
        "3;22;1,2,3\n17;4;4,5,6",
        "# my board\nfrom\tto\n3\t22\n17\t4\n",
        "\u{feff}sep=;\r\nFrom start to end;;\r\n\r\n Note ; END ; Start \r\n\"a;\r\nb\";22,0;3\r\n;;\r\n;4.0;17\r\n",
    ] {
        assert_eq!(levels(file.as_bytes()), clean, "{file}");
        let utf16: Vec<u8> =
            format!("\u{feff}{file}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        assert_eq!(levels(&utf16), clean, "{file}");
    }
    assert_eq!(levels(b"Caf\xe9\nfrom,to\n3,22\n17,4"), clean, "a title in a Windows code page");
}

#[test]
fn published_grids_and_boards_give_their_answers() {
    let mut grids = 0;
    for case in published("boards") {
        let as_message = board("--levels --exhaustive --json", case["board"].to_string()).ok();
        if let Some(grid) = case.get("grid") {
            assert_eq!(board("--levels --exhaustive --json", grid.to_string()).ok(), as_message);
            let expected = if case["published"]["winnable"] == false {
                "cannot be won"
            } else {
                "takes 4 throws"
            };
            assert!(board("", grid.to_string()).ok().contains(expected));
            grids += 1;
        }
    }
    assert_eq!(grids, 2);
}

#[test]
fn the_output_says_which_size_and_start_were_used() {
    for (args, file, words) in [
        ("", "3,22", "100 squares (the default), start 0 (the default), 1 ladder, 0 snakes"),
        ("--squares 30 --start 1", "3,22", "30 squares (from --squares), start 1 (from --start)"),
        ("", "[[-1,-1],[-1,3]]", "4 squares (from the grid), start 1 (a grid's default)"),
        (
            "",
            r#"{"preset":"PRESET_CHUTES_AND_LADDERS","start":2}"#,
            "100 squares (the preset), start 2 (from the file), 9 ladders",
        ),
        (
            "",
            r#"{"squares":9,"jumps":[{"source":5}]}"#,
            "9 squares (from the file), start 0 (the default), 0 ladders, 1 snake",
        ),
    ] {
        let out = board(args, file).ok();
        assert!(out.contains(words), "{out}");
    }
}

#[test]
#[rustfmt::skip]
fn faults_name_the_file_the_line_and_the_cause() {
    let folder = tempfile::tempdir().unwrap();
    for (file, words) in [
        ("", ": it is empty"),
        ("PK\x03\x04\x14\0", ": it is not text; save it in UTF-8, and a workbook as CSV"),
        ("{\"squares\":9,\n\"jumsp\":[]}", ", line 2: the key `jumsp` is unknown"),
        ("{\"squares\":9,\"jumps\":[\n{\"source\":2,\"traget\":4}]}", ", line 2: the key `traget` is unknown"),
        ("{\"snakes\":{},\n\"snakes\":{}}", ", line 2: the key `snakes` is given twice"),
        ("{\"jumps\":[]}", ", line 1: the board has no size"),
        ("{\"3\":22,\n\n\"3\":9}", ", line 3: the jump from 3 to 9 gives its source two targets: line 1 sends it to 22"),
        ("{\"3\":22,\n\"squares\":30}", ", line 2: a jump's source is `squares`"),
        ("{\"3\":22,\n\"4\":}", ", line 2: not valid JSON"),
        ("{\"snakes\":[\n[4,17]]}", ", line 2: the snake from 4 to 17 climbs"),
        ("{\"ladders\":{\"17\":4}}", ", line 1: the ladder from 17 to 4 goes down"),
        ("{\"ladders\":[[17]]}", ", line 1: a jump is `[17]`"),
        ("[[3,22],[17,4]]", ", line 1: the cell of square 3 is `22`, but must be -1, or from 1 to 4; a JSON array is always a square grid"),
        ("[[-1,-1],\n[-1]]", ", line 2: row 2 is not a list of 2 numbers"),
        ("from,to\n\n3,22\n17\n", ", line 4: the row is cut short: it has no target"),
        ("sorce,target\n3,22", ", line 1: `sorce,target` is neither a jump"),
        ("5,8\nfrom,to\n3,22", ", line 1: this row of numbers stands above the header"),
        ("from,to\n1,000,22", ", line 2: the row has 3 cells, but the header has 2"),
        ("from;to\n3;1.000", ", line 2: the target is `1.000`, which could mean thousands or a fraction"),
        ("from,to\n#REF!,#REF!", ", line 2: the source is `#REF!`"),
        ("from,to\n3,22.5", ", line 2: the target is `22.5`, but must be a whole number"),
        ("from,to\n3,\x1b[2J", ", line 2: the target is `\u{fffd}[2J`"),
        ("from,to,start,end\n1,2,3,4", ", line 1: the header has more than one pair"),
        ("1,3,22\n2,17,4", ", line 1: the row has more than two numbers"),
        ("4 3\n2 9\n11 5", ", line 1: this row may be the board's sides"),
        ("30 2\n3 22\n17 4", ", line 1: this row may be the board's size and its number of jumps"),
        ("from,to,note\n3,22,\"open\n17,4,x", ", line 2: a quote opens here"),
        ("3,22\n5,120", ", line 2: the jump from 5 to 120 leaves the board: the board ends at 100 (the default; --squares sets it)"),
        (&"3,22\n".repeat(250_001), ", line 250001: a board may have at most 250000 jumps"),
    ] {
        std::fs::write(folder.path().join("my.board"), file).unwrap();
        Run::of(&mut eggladder_in(&folder, "board my.board"), "").fails(2, &format!("error: my.board{words}"));
    }
    Run::of(&mut eggladder_in(&folder, "board absent"), "").fails(2, "cannot read absent");
    Run::of(&mut eggladder("board /dev/zero"), "").fails(2, "at most 64 MiB");
}
