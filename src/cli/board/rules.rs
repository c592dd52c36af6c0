//! A flag for every rule. A flag that is given wins over the board's file.

use clap::value_parser;

use super::choice;
use crate::v1;
use crate::words::listed;

#[derive(clap::Args)]
#[command(next_help_heading = "Rules")]
#[group(skip)]
pub(super) struct Args {
    /// How many dice are thrown and summed [default: 1]
    #[arg(long, value_name = "N", value_parser = value_parser!(i32).range(1..))]
    dice: Option<i32>,
    /// Each die shows 1 to this [default: 6]
    #[arg(long, value_name = "N", value_parser = value_parser!(i32).range(1..))]
    sides: Option<i32>,
    /// What each die shows, in place of --sides; a repeated face is likelier
    #[arg(long, value_name = "N,...", value_delimiter = ',', conflicts_with = "sides")]
    faces: Vec<i32>,
    /// What a throw past the final square does [default: stay]
    #[arg(long, value_parser = choice(&["stay", "bounce", "win"], "OVERSHOOT", v1::Overshoot::from_str_name))]
    overshoot: Option<v1::Overshoot>,
    /// A jump that ends on another's source takes that one too
    #[arg(long)]
    chain_jumps: bool,
    /// A throw of this total is followed by another in the same turn
    #[arg(long, value_name = "TOTAL", value_parser = value_parser!(i32).range(1..))]
    roll_again_on: Option<i32>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "House rules")]
pub(super) struct HouseArgs {
    /// How many play: 1 to 16 [default: the file's, or one for each of --pieces, or 2]
    #[arg(long, value_name = "N", value_parser = value_parser!(i32).range(1..=16))]
    pub players: Option<i32>,
    /// A piece leaves home only on one of these totals
    #[arg(long, value_name = "TOTAL,...", value_delimiter = ',')]
    enter_on: Vec<i32>,
    /// What the third --roll-again-on total of a turn does, in place of its move: nothing, undo the turn or go home
    #[arg(long, value_name = "PENALTY")]
    #[arg(value_parser = choice(&["void", "undo-turn", "go-home"], "THIRD_REPEAT", v1::ThirdRepeat::from_str_name))]
    third_repeat: Option<v1::ThirdRepeat>,
    /// Stopping on one of these squares costs the next turn
    #[arg(long, value_name = "SQUARE,...", value_delimiter = ',', visible_alias = "miss-turn")]
    miss_turn_squares: Vec<i32>,
    /// Stopping on another piece sends it home
    #[arg(long)]
    capture: bool,
}

impl Args {
    /// The file's rules, with these flags laid over them.
    pub(super) fn over(&self, file: Option<&v1::Rules>) -> v1::Rules {
        let mut rules = file.cloned().unwrap_or_default();
        let dice = rules.dice.get_or_insert_default();
        dice.count = self.dice.unwrap_or(dice.count);
        if self.sides.is_some() || !self.faces.is_empty() {
            dice.sides = self.sides.unwrap_or(0);
            dice.faces.clone_from(&self.faces);
        }
        rules.dice.take_if(|dice| *dice == v1::Dice::default());
        rules.overshoot = self.overshoot.map_or(rules.overshoot, Into::into);
        rules.chain_jumps |= self.chain_jumps;
        rules.roll_again_on = self.roll_again_on.unwrap_or(rules.roll_again_on);
        rules
    }
}

impl HouseArgs {
    /// The file's rules, with these flags laid over them.
    pub(super) fn over(&self, file: Option<&v1::HouseRules>) -> v1::HouseRules {
        let mut rules = file.cloned().unwrap_or_default();
        for (list, flag) in [
            (&mut rules.enter_on, &self.enter_on),
            (&mut rules.miss_turn_squares, &self.miss_turn_squares),
        ] {
            if !flag.is_empty() {
                list.clone_from(flag);
            }
        }
        rules.third_repeat = self.third_repeat.map_or(rules.third_repeat, Into::into);
        rules.capture |= self.capture;
        rules
    }
}

/// The rules on one line.
pub(super) fn describe(rules: &v1::Rules, house: &v1::HouseRules) -> String {
    let v1::Dice { count, sides, faces } = rules.dice.clone().unwrap_or_default();
    let dice = if count > 1 { format!("{count} dice") } else { "1 die".into() };
    let mut parts = Vec::new();
    if faces.is_empty() {
        parts.push(format!("{dice} of 1 to {}", if sides == 0 { 6 } else { sides }));
    } else {
        parts.push(format!("{dice} with faces {faces:?}"));
    }
    let overshoot = match rules.overshoot() {
        v1::Overshoot::Unspecified | v1::Overshoot::Stay => "is wasted",
        v1::Overshoot::Bounce => "bounces back",
        v1::Overshoot::Win => "wins",
    };
    parts.push(format!("a throw past the end {overshoot}"));
    if rules.chain_jumps {
        parts.push("jumps chain".into());
    }
    if rules.roll_again_on != 0 {
        parts.push(format!("a {} throws again", rules.roll_again_on));
    }
    match house.third_repeat() {
        v1::ThirdRepeat::Unspecified => {}
        v1::ThirdRepeat::Void => parts.push("the third is void".into()),
        v1::ThirdRepeat::UndoTurn => parts.push("the third undoes the turn".into()),
        v1::ThirdRepeat::GoHome => parts.push("the third sends you home".into()),
    }
    if !house.enter_on.is_empty() {
        parts.push(format!("enter on {}", listed(&house.enter_on)));
    }
    if !house.miss_turn_squares.is_empty() {
        parts.push(format!("miss a turn on {}", listed(&house.miss_turn_squares)));
    }
    if house.capture {
        parts.push("captures".into());
    }
    parts.join("; ")
}
