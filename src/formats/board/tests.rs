//! Seeded properties of the readers. The tests of the binary cover each form and each message.

use std::collections::BTreeMap;

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use super::{Loaded, Overrides};

type Jumps = BTreeMap<u32, u32>;

fn jumps() -> impl Strategy<Value = Jumps> {
    let real = |jumps: Jumps| {
        jumps.into_iter().filter(|(source, target)| source != target).collect::<Jumps>()
    };
    prop::collection::btree_map(1..99u32, 1..=100u32, 1..12)
        .prop_map(real)
        .prop_filter("some jump", |jumps| !jumps.is_empty())
}

/// The error follows the file's name.
fn parse(bytes: &[u8], overrides: Overrides) -> Result<Loaded, String> {
    Ok(super::parse(&[("", bytes)], overrides).map_err(|fault| fault.message)?.boards.remove(0))
}

fn read(bytes: &[u8]) -> Result<Jumps, String> {
    let board = parse(bytes, Overrides::default())?.board;
    assert_eq!(board.squares(), 100);
    Ok(board.jumps().iter().map(|jump| (jump.source, jump.target)).collect())
}

/// Each JSON form of a board.
fn json_forms(jumps: &Jumps) -> [String; 4] {
    let list = |keep: fn(u32, u32) -> bool, show: fn(u32, u32) -> String| {
        jumps
            .iter()
            .filter(|&(&from, &to)| keep(from, to))
            .map(|(&from, &to)| show(from, to))
            .collect::<Vec<_>>()
            .join(",\n")
    };
    let entry = |from, to| format!(r#""{from}": {to}"#);
    let mut rows: Vec<Vec<i64>> = (0..10)
        .map(|row| {
            (1..=10).map(|i| jumps.get(&(10 * row + i)).map_or(-1, |&to| to.into())).collect()
        })
        .collect();
    rows.iter_mut().skip(1).step_by(2).for_each(|row| row.reverse());
    rows.reverse();
    [
        format!(
            r#"{{"jumps": [{}], "squares": "100"}}"#,
            list(|_, _| true, |from, to| format!(r#"{{"target": {to}.0, "source": {from}}}"#))
        ),
        format!("{{{}}}", list(|_, _| true, entry)),
        format!(
            r#"{{"ladders": [{}], "Snakes": {{{}}}}}"#,
            list(|from, to| to > from, |from, to| format!("[{from}, {to}]")),
            list(|from, to| to < from, entry)
        ),
        format!("{rows:?}"),
    ]
}

/// The forms of code, YAML and the puzzle sites.
fn other_forms(jumps: &Jumps) -> Vec<String> {
    let [ladders, snakes] = [true, false]
        .map(|climbs| jumps.iter().filter(|(from, to)| (to > from) == climbs).collect::<Vec<_>>());
    let layouts = [
        ("ladders = {UP}\nCHUTES: dict[int, int] = {DOWN}  # done", "A: B", ", "),
        (
            "const board = {\n ladders: [UP],\n /* é */ 'snakes': [DOWN],\n};",
            "{from: A, to: 'B', id: 7}",
            ",\n",
        ),
        ("GOAL = 100\nLADDERS = [UP]\nSNAKES = (DOWN)", "(A, B),", " "),
        (
            "int[][] ladders = {UP};\nstatic final int[][] snakes = new int[][]{DOWN};",
            "{A, B}",
            ",",
        ),
        ("Here it is:\n```js\nlet ladders = [UP], snakes = [DOWN]\n```\nEnjoy!", "[A, B]", ","),
        ("# A board\nname: Mine\nladders:\nUP\nsnakes:\nDOWN", "  - start: A\n    end: B", "\n"),
        ("board:\n  ladders: {UP}\n  snakes: {DOWN}", "A: B", ", "),
        ("1\nNU\nUP\nND\nDOWN", "A B", "\n"),
        ("1\nNU,ND\nUP\nDOWN", "A,B", " "),
        ("NU ND\nUP\nDOWN", "A B", "\n"),
        ("ND\nDOWN\nNU\nUP\n2\nAnn\nBo", "A\tB", "\n"),
        ("100\n1\nND\nDOWN\nNU\nUP", "A B", "\n"),
    ];
    let write = |(layout, pair, between): (&str, &str, &str)| {
        let show = |(from, to): &(&u32, &u32)| {
            pair.replace('A', &from.to_string()).replace('B', &to.to_string())
        };
        let list = |list: &[_]| list.iter().map(show).collect::<Vec<_>>().join(between);
        let counted = layout
            .replace("NU", &ladders.len().to_string())
            .replace("ND", &snakes.len().to_string());
        counted.replace("UP", &list(&ladders)).replace("DOWN", &list(&snakes))
    };
    layouts.map(write).into()
}

prop_compose! {
    /// A table as someone might save it, a line an entry; the jumps are the last lines.
    fn table()(
        jumps in jumps(),
        delimiter in select(vec![",", ";", "\t", ", ", " ; "]),
        header in prop::option::of(select(vec![["source", "target"], ["From", "To"], ["START", "END"]])),
        order in Just(vec![0, 1, 2, 3]).prop_shuffle(),
        title in select(vec!["", "My board, from start to end", "Exported 2024-01-02;;"]),
        number in select(vec!["#", "#.0", "\"#\"", " # "]),
    ) -> (Jumps, Vec<String>) {
        // A very short first jump may be taken for the board's sides, unless a header says what it is.
        let is_short = jumps.iter().take(1).any(|(from, to)| from.abs_diff(*to) <= 2);
        let header = header.or(is_short.then_some(["from", "to"]));
        let line = |cells: [String; 4]| match header {
            Some(_) => order.iter().map(|&column| cells[column].clone()).collect::<Vec<_>>().join(delimiter),
            None => cells[..2].join(delimiter),
        };
        let mut lines = Vec::new();
        if let Some([source, target]) = header {
            lines.extend([title.into(), String::new(), line([source, target, "id", "note"].map(Into::into)), delimiter.into()]);
        }
        let cell = |value: &u32| number.replace('#', &value.to_string());
        lines.extend(jumps.iter().map(|(from, to)| line([cell(from), cell(to), "7".into(), "café".into()])));
        (jumps, lines)
    }
}

fn saved(text: &str, ending: &str, encoding: u8) -> Vec<u8> {
    let text = text.replace('\n', ending);
    let marked = format!("\u{feff}{text}");
    match encoding {
        0 => text.into_bytes(),
        1 => marked.into_bytes(),
        2 => marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        3 => marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        _ => encoding_rs::WINDOWS_1252.encode(&text).0.into(),
    }
}

/// The first jump, one more pair under `NAME`, and the rest of the file.
const WITH_ANOTHER_PAIR: [&str; 12] = [
    r#"{"ladders": {"2": 99}, "NAME": {"A": B}}"#,
    r#"{"NAME": [[A, B]], "ladders": [[2, 99]]}"#,
    r#"{"jumps": [{"from": 2, "to": 99, "NAME": [A, B]}]}"#,
    "ladders:\n  2: 99\nNAME:\n  - from: A\n    to: B",
    "ladders = {2: 99}\nNAME = {A: B}",
    "ladders.put(2, 99);\nNAME.put(A, B);",
    "ladders.put(2, 99);\nNAME[A] = B;",
    "void setUp() {\n  addLadder(2, 99);\n  NAME(A, B);\n}",
    "val all = listOf(Ladder(2, 99), NAME(A, B))",
    "ladders = [(2, 99)]\nNAME_starts = [A]\nNAME_ends = [B]",
    "NAME A B\nladder 2 99",
    "from,to,NAME from,NAME to\n2,99,A,B",
];
const HARMLESS_NAMES: [&str; 5] = ["id", "color", "version", "players", "imageSize"];
const OTHER_NAMES: [&str; 11] = [
    "snakes",
    "snakesColored",
    "snakeImages",
    "colorfulHoles",
    "playerTraps",
    "mines",
    "jump",
    "extra",
    "nextSquare",
    "board",
    "size",
];

/// All that was made of a file, as text.
fn outcome(text: &str) -> Result<String, String> {
    let file = super::parse(&[("", text.as_bytes())], Overrides::default())
        .map_err(|fault| fault.message)?;
    let board = &file.boards[0].board;
    Ok(format!(
        "{:?} {} {} {:?} {:?}",
        board.jumps(),
        board.squares(),
        board.start(),
        file.extras,
        file.notes
    ))
}

proptest! { #![proptest_config(ProptestConfig { cases: 2_000, rng_seed: RngSeed::Fixed(4), ..ProptestConfig::default() })]

    #[test]
    fn every_spelling_gives_the_same_board((jumps, lines) in table(), ending in select(vec!["\n", "\r\n", "\r"]), encoding in 0..5u8) {
        for text in json_forms(&jumps).into_iter().chain([lines.join("\n")]) {
            prop_assert_eq!(read(&saved(&text, ending, encoding)), Ok(jumps.clone()), "{}", text);
        }
    }

    #[test]
    fn every_other_form_gives_the_same_board(jumps in jumps(), ending in select(vec!["\n", "\r\n"]), encoding in 0..5u8) {
        for text in other_forms(&jumps) {
            prop_assert_eq!(read(&saved(&text, ending, encoding)), Ok(jumps.clone()), "{}", text);
        }
    }

    #[test]
    fn another_pair_is_a_jump_or_is_harmless_or_stops_the_read(
        layout in select(&WITH_ANOTHER_PAIR[..]),
        name in select([&HARMLESS_NAMES[..], &OTHER_NAMES].concat()),
        source in 21..99u32,
        target in 7..21u32,
    ) {
        let text = layout.replace("NAME", "@").replace('A', &source.to_string()).replace('B', &target.to_string()).replace('@', name);
        if let Ok(file) = super::parse(&[("", text.as_bytes())], Overrides::default()) {
            let is_jump = file.boards[0].board.jump_from(source) == Some(target);
            let is_told = file.notes.iter().any(|note| note.starts_with("Passed over"));
            prop_assert!(is_jump || is_told && HARMLESS_NAMES.contains(&name), "{}", text);
        }
    }

    /// A number that is used or is said to be passed over changes the outcome, wherever it is put.
    #[test]
    fn every_number_is_used_or_is_harmless_or_stops_the_read(jumps in jumps(), form: prop::sample::Index, at: prop::sample::Index, gap in select(vec![" ", ",", "\n"])) {
        let forms = [&json_forms(&jumps)[..], &other_forms(&jumps)].concat();
        // Comments, names and the prose around a code block hold no numbers of the board.
        let forms: Vec<_> = forms.iter().filter(|text| !text.contains(['#', '`', 'é']) && !text.contains("Ann")).collect();
        let text = form.get(&forms);
        let (front, back) = text.split_at(at.index(text.len() + 1));
        // Beside a letter, it would be part of a name, and in `[]` part of a type.
        prop_assume!(!front.ends_with('[') || !back.starts_with(']'));
        let beside = [front.trim_end_matches([' ', '"']).chars().last(), back.trim_start_matches([' ', '"']).chars().next()];
        let gap = if beside.into_iter().flatten().any(char::is_alphabetic) { "\n" } else { gap };
        let [one, other] = [73, 74].map(|number| outcome(&format!("{front}{gap}{number}{gap}{back}")));
        prop_assert!(one.is_err() || one != other, "{}{}73{}{}", front, gap, gap, back);
    }

    #[test]
    fn damage_to_other_forms_never_panics(jumps in jumps(), form: prop::sample::Index, at: prop::sample::Index, byte: u8) {
        let mut bytes = form.get(&other_forms(&jumps)).clone().into_bytes();
        bytes.insert(at.index(bytes.len()), byte);
        if let Err(message) = parse(&bytes, Overrides::default()) {
            prop_assert!(message.starts_with([':', ',']), "{}", message);
        }
    }

    #[test]
    fn a_bad_row_is_reported_on_its_line((_, mut lines) in table(), bad in select(vec!["17", "x", "1.5", "\"open\n3"]), ending in select(vec!["\n", "\r\n", "\r"])) {
        lines.extend([String::new(), bad.into()]);
        let error = read(&saved(&lines.join("\n"), ending, 0)).unwrap_err();
        prop_assert!(error.starts_with(&format!(", line {}:", lines.len())), "{}", error);
    }

    #[test]
    fn damage_never_panics_or_drops_rows((jumps, lines) in table(), form in 0..5usize, at: prop::sample::Index, byte: u8) {
        let mut bytes = json_forms(&jumps).get(form).cloned().unwrap_or_else(|| lines.join("\n")).into_bytes();
        bytes.insert(at.index(bytes.len()), byte);
        if let Ok(loaded) = parse(&bytes, Overrides::default()) {
            let kept = jumps.iter().filter(|&(&source, &target)| loaded.board.jump_from(source) == Some(target));
            prop_assert!(kept.count() + 1 >= jumps.len(), "{:?}", String::from_utf8_lossy(&bytes));
        }
    }
}
