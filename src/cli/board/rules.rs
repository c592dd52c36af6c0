//! A flag for every rule.

use std::fmt;

use clap::value_parser;

use crate::v1;

#[derive(clap::Args)]
#[command(next_help_heading = "Rules")]
#[group(skip)]
pub(super) struct Args {
    /// How many dice are thrown and summed
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = value_parser!(i32).range(1..))]
    dice: i32,
    /// Each die shows 1 to this
    #[arg(long, value_name = "N", default_value_t = 6, value_parser = value_parser!(i32).range(1..))]
    sides: i32,
    /// What each die shows, in place of --sides; a repeated face is likelier
    #[arg(long, value_name = "N,...", value_delimiter = ',', conflicts_with = "sides")]
    faces: Vec<i32>,
    /// What a throw past the final square does
    #[arg(long, default_value = "stay")]
    overshoot: Overshoot,
    /// A jump that ends on another's source takes that one too
    #[arg(long)]
    chain_jumps: bool,
    /// A throw of this total is followed by another in the same turn
    #[arg(long, value_name = "TOTAL", value_parser = value_parser!(i32).range(1..))]
    roll_again_on: Option<i32>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Overshoot {
    Stay,
    Bounce,
    Win,
}

impl Args {
    pub(super) fn message(&self) -> v1::Rules {
        let sides = if self.faces.is_empty() { self.sides } else { 0 };
        v1::Rules {
            dice: Some(v1::Dice { count: self.dice, sides, faces: self.faces.clone() }),
            overshoot: i32::from(match self.overshoot {
                Overshoot::Stay => v1::Overshoot::Stay,
                Overshoot::Bounce => v1::Overshoot::Bounce,
                Overshoot::Win => v1::Overshoot::Win,
            }),
            chain_jumps: self.chain_jumps,
            roll_again_on: self.roll_again_on.unwrap_or(0),
        }
    }
}

impl fmt::Display for Args {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.dice, if self.dice == 1 { "die" } else { "dice" })?;
        if self.faces.is_empty() {
            write!(f, " of 1 to {}", self.sides)?
        } else {
            write!(f, " with faces {:?}", self.faces)?
        }
        f.write_str(match self.overshoot {
            Overshoot::Stay => "; a throw past the end is wasted",
            Overshoot::Bounce => "; a throw past the end bounces back",
            Overshoot::Win => "; a throw past the end wins",
        })?;
        if self.chain_jumps {
            f.write_str("; jumps chain")?;
        }
        self.roll_again_on.map_or(Ok(()), |total| write!(f, "; a {total} throws again"))
    }
}
