//! `eggladder match` and `eggladder design`, and the pictures that commands write.

use super::{Run, eggladder, eggladder_in, read, run};

const PRESET: &str = "--preset chutes-and-ladders";

#[test]
fn a_match_is_told_in_rounds_seats_and_jumps() {
    let out = run(&format!("match {PRESET} --pieces 42,67")).ok();
    for words in [
        "Mean rounds           13.9744",
        "Player 2 wins         71.168%  (on 67)",
        "Nobody wins           0.000%",
        "Rounds  Games",
        "Its effect\nLadder 80 to 100",
    ] {
        assert!(out.contains(words), "{out}");
    }
    let ruled = "--roll-again-on 6 --capture --enter-on 1,6 --third-repeat undo-turn --miss-turn 14,44,77 --jump-effects=false";
    assert!(run(&format!("match {PRESET} {ruled}")).ok().contains("26.1320"));
    run(&format!("match {PRESET} --players 3 --pieces 1,2")).fails(2, "one for each");
    run("match --preset ludo").fails(2, "invalid value");
}

#[test]
fn a_match_may_start_on_the_final_square() {
    let out =
        run(&format!("match {PRESET} --start 100 --capture --pieces 1,2 --jump-effects=false"));
    assert!(out.ok().contains("Note: Home is the final square"));
}

#[test]
fn a_jump_with_no_effect_has_no_sign() {
    // A die that shows only even numbers never lands on 3.
    let mut command = eggladder("match - --squares 30 --faces 2,4 --overshoot win");
    let out = Run::of(&mut command, r#"{"3":21,"8":14}"#).ok();
    let row = out.lines().find(|line| line.starts_with("Ladder 3 to 21")).unwrap();
    assert!(row.contains(" never ") && row.ends_with(" 0.00"), "{out}");
}

#[test]
fn the_help_of_design_says_when_captures_are_refused() {
    assert!(run("design --help").ok().contains("Refused with more than one player"));
    run("design --rounds 20 --snakes 2 --capture").fails(2, "capture");
    run("design --squares 30 --rounds 20 --snakes 1 --capture --players 1").ok();
}

#[test]
fn board_says_which_figures_are_a_lone_players() {
    let out = run(&format!("board {PRESET} --analyze --players 3")).ok();
    assert!(
        out.contains("A lone player:\n")
            && out.contains("A game of 3 players:\nMean rounds           21.7281"),
        "{out}"
    );
    assert!(
        run(&format!("board {PRESET} --analyze --players 4 --dice 2"))
            .ok()
            .contains("Nobody wins           1.697%")
    );
}

#[test]
fn a_designed_board_is_read_back_with_its_rules() {
    let folder = tempfile::tempdir().unwrap();
    let run = |args: &str| Run::of(&mut eggladder_in(&folder, args), "");
    let brief = "--squares 60 --ladders 5 --snakes 5 --players 3 --rounds 15 --rarely-over 30:2% --overshoot win --miss-turn 9";
    let designed = run(&format!("design {brief} --title Kid --out kid.json --svg kid.svg"));
    assert!(
        !designed.err.contains("Warning") && read(&folder, "kid.svg").contains("miss a turn"),
        "{designed:?}"
    );
    let analysis: serde_json::Value =
        serde_json::from_str(&run("match kid.json --json").ok()).unwrap();
    assert!(
        designed
            .ok()
            .contains(&format!("lasts {:.2} rounds", analysis["expectedRounds"].as_f64().unwrap()))
    );
    let board = run("board kid.json");
    assert!(
        board.err.contains("house rules")
            && board.out.contains("Board: Kid, 60 squares")
            && board.out.contains("past the end wins")
    );
    assert!(run("board kid.json --overshoot bounce").ok().contains("bounces back"));
    assert!(run("design --squares 20 --snakes 1 --rounds 1").err.contains("was not met"));
}

#[test]
fn a_picture_is_never_written_under_another_formats_name() {
    for command in [
        &format!("board {PRESET}"),
        &format!("match {PRESET}"),
        "design --rounds 9",
        "eggs 2 9 --strategy",
    ] {
        for name in ["kid.pdf", "kid.PNG"] {
            Run::of(&mut eggladder(&format!("{command} --svg {name}")), "")
                .fails(2, "rsvg-convert");
        }
    }
}

#[test]
fn a_plan_for_two_eggs_fits_one_screen() {
    let svg = run("eggs 2 100 --strategy --svg -").ok();
    let picture = roxmltree::Document::parse(&svg).unwrap();
    assert!(picture.root_element().attribute("height").unwrap().parse::<u32>().unwrap() < 800);
    assert!(
        ["Drop from 14", "Try 15 to 26 in turn", "2 eggs, floors 15 to 100", "The answer is 100"]
            .iter()
            .all(|words| svg.contains(words))
    );
    run("eggs 9 50000 --strategy --svg -").fails(2, "too many for a picture");
}
