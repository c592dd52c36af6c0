//! `DesignBoard`, and a board as a message.

use super::play::{Size, checked_match, jump};
use super::{Events, Job, Reason, Refusal, STREAM_BUFFER_BYTES, check, limits};
use crate::solver::pace::{Demand, Pace};
use crate::solver::snakes::{Board, Brief, Design, DesignError, Designer, MatchOptions};
use crate::v1::{self, design_board_response};
use crate::words::JumpCounts;

pub(crate) fn board_message(board: &Board) -> v1::Board {
    let jumps = board.jumps().iter().copied().map(jump).collect();
    v1::Board {
        squares: board.squares().cast_signed(),
        start: board.start().cast_signed(),
        jumps,
        ..v1::Board::default()
    }
}

pub(crate) fn design_board(
    mut request: v1::DesignBoardRequest,
) -> Result<Job<impl Events<v1::DesignBoardResponse>>, Refusal> {
    let blank = checked_match(
        request.r#match.take(),
        &[],
        Size(limits::DESIGN_SQUARES, limits::DESIGN_JUMPS, " for DesignBoard"),
    )?;
    let brief = checked_brief(&request, blank.game().board())?;
    let demand =
        blank.demand(MatchOptions::default()).and(Demand { steps: 0, bytes: STREAM_BUFFER_BYTES });
    let mut designer = Designer::new(blank, brief).map_err(|error| refuse_brief(error, &brief))?;
    let work = async_stream::try_stream! {
        use design_board_response::Event;
        let mut pace = Pace::default();
        let mut best = None;
        while let Some(design) = designer.paced_next(&mut pace).await {
            yield v1::DesignBoardResponse { event: Some(Event::Candidate(candidate(&design))) };
            best = Some(design);
        }
        let best = best.ok_or_else(|| {
            let fault = "gave no board on which every game ends, within the limit on work; change its jumps or its rules";
            Refusal::field(Reason::InvalidValue, "match", fault)
        })?;
        let summary = v1::DesignSummary { candidate: Some(candidate(&best)), met: Some(best.is_met) };
        yield v1::DesignBoardResponse { event: Some(Event::Summary(summary)) };
    };
    Ok(Job { demand, work })
}

/// What is asked for, on top of the jumps that `blank` already has.
fn checked_brief(request: &v1::DesignBoardRequest, blank: &Board) -> Result<Brief, Refusal> {
    let count = |path, value: i32| check::count(path, Some(value.into())).map(|count| count as u32);
    let [ladders, snakes] = match [request.ladders, request.snakes] {
        [0, 0] => suitable_counts(blank),
        [ladders, snakes] => [count("ladders", ladders)?, count("snakes", snakes)?],
    };
    let brief = Brief {
        ladders,
        snakes,
        target_rounds: request.target_rounds,
        long_games: request.long_games.map(|long| (long.rounds.cast_unsigned(), long.probability)),
        min_length: count("min_length", request.min_length)?,
        max_length: match count("max_length", request.max_length)? {
            0 => u32::MAX,
            most => most,
        },
        seed: request.seed.cast_unsigned(),
    };
    let jumps = blank.jumps().len() as u128 + u128::from(brief.ladders) + u128::from(brief.snakes);
    let kept = if blank.jumps().is_empty() { "" } else { " with those kept" };
    let fact = format_args!("and snakes make {jumps} jumps{kept}");
    check::within(jumps, limits::DESIGN_JUMPS, " for DesignBoard", "ladders", fact)
        .map_err(|refusal| refusal.also("snakes"))?;
    if brief.min_length > brief.max_length {
        let fault = format_args!("is {}, but max_length is {}", brief.min_length, brief.max_length);
        return Err(
            Refusal::field(Reason::ConflictingFields, "min_length", fault).also("max_length")
        );
    }
    Ok(brief)
}

/// The ladders and the snakes that fill a board about as the boxed game is filled: one of each for
/// twelve squares, but no more than one of each a row. There is always one of each to move.
fn suitable_counts(blank: &Board) -> [u32; 2] {
    let each = (blank.squares() / 12).min(blank.squares().isqrt());
    let JumpCounts { ladders, snakes } = blank.into();
    [ladders, snakes].map(|kept| each.saturating_sub(kept as u32).max(1))
}

fn candidate(design: &Design) -> v1::Candidate {
    v1::Candidate {
        board: Some(board_message(&design.board)),
        expected_rounds: Some(design.expected_rounds),
        long_game_probability: design.long_game_probability,
    }
}

fn refuse_brief(error: DesignError, brief: &Brief) -> Refusal {
    let (rounds, chance) = brief.long_games.unwrap_or_default();
    match error {
        DesignError::Target => {
            check::invalid("target_rounds", brief.target_rounds, "must be from 1 to 10000")
        }
        DesignError::LongRounds => {
            check::invalid("long_games.rounds", rounds.cast_signed(), "must be from 1 to 100000")
        }
        DesignError::LongChance => {
            check::invalid("long_games.probability", chance, "must be above 0 and at most 1")
        }
        DesignError::Captures => {
            let fault = "is set, but with several players it makes each board too slow to judge; design without it, and then analyse the match";
            Refusal::field(Reason::ConflictingFields, "match.house_rules.capture", fault)
                .also("match.players")
        }
        DesignError::NoRoom => {
            let fault = format_args!(
                "is {} and snakes is {}, but no room was found for so many: each needs two free squares in different rows, at an allowed length",
                brief.ladders, brief.snakes
            );
            Refusal::field(Reason::ConflictingFields, "ladders", fault).also("snakes")
        }
    }
}
