//! A request's `board` and `rules`, as a game.
//!
//! The solver's constructors hold the rules of the puzzle. Negative numbers reach them as huge ones,
//! which they refuse, and their errors are worded here with the request's own values.

use super::{Reason, Refusal, check, limits};
use crate::solver::snakes::{
    Board, BoardError, Dice, DiceError, Game, Jump, Overshoot, Rules, RulesError,
};
use crate::v1;

/// The most squares of a cycle that a message names.
const NAMED_SQUARES: usize = 12;

pub(super) fn game(board: Option<v1::Board>, rules: Option<v1::Rules>) -> Result<Game, Refusal> {
    let board = self::board(
        board.ok_or_else(|| check::missing("board", "given, with squares or a preset"))?,
    )?;
    let rules = rules.unwrap_or_default();
    let again = rules.roll_again_on;
    let refuse_again = |but| check::invalid("rules.roll_again_on", again, but);
    Game::new(board, self::rules(rules)?).map_err(|error| match error {
        RulesError::Cycle(squares) => refuse_cycle(&squares),
        RulesError::NeverRollsAgain => {
            refuse_again("must be a total that the dice can show, or 0 for none")
        }
        RulesError::AlwaysRollsAgain => {
            refuse_again("the dice always show that total, so no turn would end")
        }
    })
}

/// Refuses a board with more squares than `limit`.
pub(super) fn check_squares(game: &Game, limit: u64, scope: &str) -> Result<(), Refusal> {
    check::at_most("board.squares", game.board().squares().into(), limit, scope)
}

fn refuse_cycle(squares: &[u32]) -> Refusal {
    let named: String =
        squares.iter().take(NAMED_SQUARES).map(|square| format!("{square} -> ")).collect();
    let end = if squares.len() > NAMED_SQUARES {
        format!("... ({} squares)", squares.len())
    } else {
        squares[0].to_string()
    };
    Refusal::field(
        Reason::JumpCycle,
        "board.jumps",
        format_args!("has a cycle, which rules.chain_jumps forbids: {named}{end}"),
    )
}

fn board(board: v1::Board) -> Result<Board, Refusal> {
    let layout =
        match check::known("board.preset", board.preset, "PRESET_CHUTES_AND_LADDERS or unset")? {
            v1::Preset::Unspecified => {
                check::entries("board.jumps", board.jumps.len(), limits::JUMPS, "")?;
                let jump = |jump: &v1::Jump| Jump {
                    source: jump.source.cast_unsigned(),
                    target: jump.target.cast_unsigned(),
                };
                let jumps: Vec<_> = board.jumps.iter().map(jump).collect();
                Board::new(board.squares.cast_unsigned(), &jumps)
                    .map_err(|error| refuse_board(error, &board, board.squares))?
            }
            preset if board.squares != 0 || !board.jumps.is_empty() => {
                let other = if board.squares != 0 { "board.squares" } else { "board.jumps" };
                let fault = format_args!(
                    "is {}, but {other} is set too; give one or the other",
                    preset.as_str_name()
                );
                return Err(
                    Refusal::field(Reason::ConflictingFields, "board.preset", fault).also(other)
                );
            }
            v1::Preset::ChutesAndLadders => Board::chutes_and_ladders(),
        };
    let end = layout.squares().cast_signed();
    layout
        .starting_on(board.start.cast_unsigned())
        .map_err(|error| refuse_board(error, &board, end))
}

fn refuse_board(error: BoardError, board: &v1::Board, end: i32) -> Refusal {
    let off_board = |path: &str, square: i32| match square {
        ..0 => check::invalid(path, square, format_args!("must be from 0 to {end}")),
        _ => check::invalid(path, square, format_args!("the board ends at {end}")),
    };
    match error {
        BoardError::Squares => {
            check::invalid("board.squares", end, "must be at least 1, unless board.preset is set")
        }
        BoardError::Start => off_board("board.start", board.start),
        BoardError::Target(index) => {
            off_board(&format!("board.jumps[{index}].target"), board.jumps[index].target)
        }
        BoardError::Source(index) => {
            let allowed = format_args!("must be at least 1 and below the final square, {end}");
            check::invalid(
                &format!("board.jumps[{index}].source"),
                board.jumps[index].source,
                allowed,
            )
        }
        BoardError::Conflict(first, second) => {
            let v1::Jump { source, target } = board.jumps[second];
            let earlier = board.jumps[first].target;
            let fault = format_args!(
                "sends {source} to {target}, but board.jumps[{first}] sends it to {earlier}; a source has one target"
            );
            Refusal::field(Reason::ConflictingJumps, &format!("board.jumps[{second}]"), fault)
                .also(format!("board.jumps[{first}]"))
        }
    }
}

fn rules(rules: v1::Rules) -> Result<Rules, Refusal> {
    let allowed = "OVERSHOOT_STAY, OVERSHOOT_BOUNCE, OVERSHOOT_WIN or unset";
    Ok(Rules {
        dice: rules.dice.map(dice).transpose()?.unwrap_or_default(),
        overshoot: match check::known("rules.overshoot", rules.overshoot, allowed)? {
            v1::Overshoot::Unspecified | v1::Overshoot::Stay => Overshoot::Stay,
            v1::Overshoot::Bounce => Overshoot::Bounce,
            v1::Overshoot::Win => Overshoot::Win,
        },
        chain_jumps: rules.chain_jumps,
        roll_again_on: match rules.roll_again_on {
            0 => None,
            total => Some(total.cast_unsigned()),
        },
    })
}

fn dice(dice: v1::Dice) -> Result<Dice, Refusal> {
    let count = check::positive_or("rules.dice.count", dice.count.into(), 1)? as u32;
    let sides = check::positive_or("rules.dice.sides", dice.sides.into(), 6)? as u32;
    check::entries("rules.dice.faces", dice.faces.len(), limits::FACES, "")?;
    let made = if dice.faces.is_empty() {
        Dice::new(count, sides)
    } else if dice.sides == 0 {
        Dice::with_faces(
            count,
            dice.faces.iter().map(|&face| face.max(0).cast_unsigned()).collect(),
        )
    } else {
        let fault =
            format_args!("is {sides}, but rules.dice.faces is set too; give one or the other");
        return Err(Refusal::field(Reason::ConflictingFields, "rules.dice.sides", fault)
            .also("rules.dice.faces"));
    };
    made.map_err(|error| match error {
        DiceError::BlankFace(index) => check::invalid(
            &format!("rules.dice.faces[{index}]"),
            dice.faces[index],
            "must be at least 1",
        ),
        DiceError::TooLarge(largest) => {
            let fault = format_args!("can throw {largest}, but the limit is {}", Dice::MAX_THROW);
            Refusal::field(Reason::LimitExceeded, "rules.dice", fault)
        }
        DiceError::Empty => check::invalid("rules.dice", "empty", error),
    })
}
