//! The RPCs that analyse a match, and a request's `match` as the solver takes it.

use super::batch::{Batch, ITEM_STEPS};
use super::game::{check_squares, game};
use super::{Answer, Job, Reason, Refusal, check, limits};
use crate::solver::pace::{Demand, Pace};
use crate::solver::snakes::play::WORK;
use crate::solver::snakes::{
    HouseRules, Jump, JumpEffect, Match, MatchAnalysis, MatchError, MatchOptions, Method, Piece,
    ThirdRepeat, Warning,
};
use crate::v1::{self, analyze_match_result};
use crate::words::listed;

/// The steps that a batch may take.
const BATCH_WORK: u64 = 5 * WORK;
/// The room that is kept for each later item of a batch, so that it can at least be refused.
const ITEM_BYTES: usize = 300;
/// The key and the length in front of a nested message, at their longest.
const FRAMING_BYTES: usize = 5;
/// More than any one analysis takes encoded. Its longest part is the list of rounds.
const ANALYSIS_BYTES: usize = 1 << 20;

/// The most squares that an RPC takes, the most jumps, and the words that name it in a refusal,
/// such as " for Render".
pub(super) struct Size(pub u64, pub u64, pub &'static str);

/// A request's `match` and `pieces`.
pub(super) fn checked_match(
    message: Option<v1::Match>,
    pieces: &[v1::Piece],
    size: Size,
) -> Result<Match, Refusal> {
    let message = message.ok_or_else(|| check::missing("match", "given, with a board"))?;
    let game = fresh_match(message, size).map_err(|refusal| refusal.inside("match"))?;
    if pieces.is_empty() {
        return Ok(game);
    }
    let players = game.pieces().len();
    let end = game.game().board().squares();
    let piece = |piece: &v1::Piece| Piece {
        square: piece.square.cast_unsigned(),
        misses_turn: piece.misses_turn,
    };
    // One piece too many is enough to be refused, so the rest of a long list is not copied.
    game.from_position(pieces.iter().take(players + 1).map(piece).collect()).map_err(|error| {
        match error {
            MatchError::Piece(index) => check::invalid(
                &format!("pieces[{index}].square"),
                pieces[index].square,
                format_args!("must be from 0 to under the final square, {end}"),
            ),
            _ => {
                let fault = format_args!(
                    "has {} entries, but match.players is {players}; give one for each, or none",
                    pieces.len()
                );
                Refusal::field(Reason::ConflictingFields, "pieces", fault).also("match.players")
            }
        }
    })
}

fn fresh_match(message: v1::Match, Size(squares, jumps, scope): Size) -> Result<Match, Refusal> {
    let game = game(message.board, message.rules)?;
    check_squares(&game, squares, scope)?;
    check::entries("board.jumps", game.board().jumps().len(), jumps, scope)?;
    let house = message.house_rules.unwrap_or_default();
    let allowed = "THIRD_REPEAT_VOID, THIRD_REPEAT_UNDO_TURN, THIRD_REPEAT_GO_HOME or unset";
    let unsigned = |list: &[i32]| list.iter().map(|number| number.cast_unsigned()).collect();
    let rules = HouseRules {
        third_repeat: match check::known("house_rules.third_repeat", house.third_repeat, allowed)? {
            v1::ThirdRepeat::Unspecified => None,
            v1::ThirdRepeat::Void => Some(ThirdRepeat::Void),
            v1::ThirdRepeat::UndoTurn => Some(ThirdRepeat::UndoTurn),
            v1::ThirdRepeat::GoHome => Some(ThirdRepeat::GoHome),
        },
        enter_on: unsigned(&house.enter_on),
        miss_turn_squares: unsigned(&house.miss_turn_squares),
        capture: house.capture,
    };
    let players = if message.players == 0 { 1 } else { message.players.cast_unsigned() };
    Match::new(game, rules, players).map_err(|error| match error {
        MatchError::EnterOn(index) => check::invalid(
            &format!("house_rules.enter_on[{index}]"),
            house.enter_on[index],
            "must be a total that the dice can show",
        ),
        MatchError::MissTurnSquare(index) => check::invalid(
            &format!("house_rules.miss_turn_squares[{index}]"),
            house.miss_turn_squares[index],
            "must be a square of the board other than home, the final square or a jump's source",
        ),
        MatchError::ThirdRepeat => {
            let fault = "is set, but rules.roll_again_on is not, so nothing can repeat";
            Refusal::field(Reason::ConflictingFields, "house_rules.third_repeat", fault)
                .also("rules.roll_again_on")
        }
        _ => check::invalid(
            "players",
            message.players,
            format_args!("must be from 1 to {}, or 0 for 1", Match::MAX_PLAYERS),
        ),
    })
}

pub(super) fn jump(jump: Jump) -> v1::Jump {
    v1::Jump { source: jump.source.cast_signed(), target: jump.target.cast_signed() }
}

/// A checked `AnalyzeMatch` request.
struct Question {
    game: Match,
    options: MatchOptions,
    /// The sources of jumps to their own square, which a board leaves out.
    idle_jumps: Vec<u32>,
}

impl Question {
    fn new(request: v1::AnalyzeMatchRequest) -> Result<Self, Refusal> {
        let jumps =
            request.r#match.iter().flat_map(|game| &game.board).flat_map(|board| &board.jumps);
        let mut idle_jumps: Vec<_> = jumps
            .filter(|jump| jump.source == jump.target)
            .map(|jump| jump.source.cast_unsigned())
            .collect();
        idle_jumps.sort_unstable();
        idle_jumps.dedup();
        let size = Size(limits::ANALYZE_SQUARES, limits::ANALYZE_JUMPS, " for AnalyzeMatch");
        let game = checked_match(request.r#match, &request.pieces, size)?;
        if request.include_jump_effects {
            let work = game.least_work_for_effects();
            let fact = format_args!("needs at least {work} units of work on this board");
            check::within(work.into(), WORK, "", "include_jump_effects", fact)?;
        }
        let options = MatchOptions {
            distribution: request.include_distribution,
            jump_effects: request.include_jump_effects,
            seed: request.seed.cast_unsigned(),
        };
        Ok(Self { game, options, idle_jumps })
    }

    fn demand(&self) -> Demand {
        self.game.demand(self.options)
    }

    /// The answer, and the steps that it took.
    async fn answer(&self, pace: &mut Pace) -> (v1::AnalyzeMatchResponse, u64) {
        let analysis = self.game.paced_analyze(self.options, pace).await;
        let work = analysis.work;
        let mut response = response(analysis);
        if !self.idle_jumps.is_empty() {
            let message = format!(
                "The jump from {} leads to itself, and does nothing.",
                listed(&self.idle_jumps)
            );
            response.warnings.push(warning("JUMP_TO_ITSELF", &self.idle_jumps, message));
        }
        (response, work)
    }
}

fn warning(reason: &str, squares: &[u32], message: String) -> v1::Warning {
    v1::Warning {
        reason: reason.into(),
        squares: squares.iter().map(|square| square.cast_signed()).collect(),
        message,
    }
}

fn response(analysis: MatchAnalysis) -> v1::AnalyzeMatchResponse {
    let effect = |effect: &JumpEffect| v1::JumpEffect {
        jump: Some(jump(effect.jump)),
        expected_uses: effect.expected_uses,
        rounds_without: effect.rounds_without,
        rounds_without_standard_error: effect.standard_error,
    };
    let suspect = |suspect: &Warning| {
        let reason = match suspect {
            Warning::Traps(_) => "TRAPS",
            Warning::UnreachableJumps(_) => "UNREACHABLE_JUMP",
            Warning::JumpsOntoJumps(_) => "JUMP_ENDS_ON_JUMP",
            Warning::FirstThrowWins(_) => "FIRST_THROW_WINS",
        };
        warning(reason, suspect.squares(), suspect.to_string())
    };
    let (method, win_standard_error, rounds_standard_error) = match analysis.method {
        Method::Exact => (v1::Method::Exact, None, None),
        Method::Simulated { win_standard_error, rounds_standard_error, .. } => {
            (v1::Method::Simulated, Some(win_standard_error), rounds_standard_error)
        }
    };
    v1::AnalyzeMatchResponse {
        win_probabilities: analysis.win_probabilities,
        nobody_wins_probability: analysis.nobody_wins_probability,
        expected_rounds: analysis.expected_rounds,
        median_rounds: analysis.median_rounds.map(u32::cast_signed),
        p90_rounds: analysis.p90_rounds.map(u32::cast_signed),
        p99_rounds: analysis.p99_rounds.map(u32::cast_signed),
        round_probabilities: analysis.round_probabilities,
        tail_probability: analysis.tail_probability,
        jump_effects: analysis.jump_effects.iter().map(effect).collect(),
        method: method.into(),
        win_standard_error,
        rounds_standard_error,
        warnings: analysis.warnings.iter().map(suspect).collect(),
        notes: analysis.notes.iter().map(ToString::to_string).collect(),
    }
}

pub(crate) fn analyze_match(
    request: v1::AnalyzeMatchRequest,
) -> Result<Job<impl Answer<v1::AnalyzeMatchResponse>>, Refusal> {
    let question = Question::new(request)?;
    Ok(Job {
        demand: question.demand(),
        work: async move { Ok(question.answer(&mut Pace::default()).await.0) },
    })
}

pub(crate) fn batch_analyze_match(
    request: v1::BatchAnalyzeMatchRequest,
) -> Result<Job<impl Answer<v1::BatchAnalyzeMatchResponse>>, Refusal> {
    // The work of an analysis shows only as it is done, so none is counted beforehand.
    let batch = Batch::new(request.requests, ("match", 0), Question::new, |_| 0)?;
    let solving =
        batch.items.iter().flatten().map(Question::demand).fold(Demand::default(), Demand::then);
    let response_bytes = limits::RESPONSE_BYTES.min(ANALYSIS_BYTES * batch.items.len());
    // The response is held as messages, and then encoded in a buffer that doubles as it grows.
    let sending = Demand { steps: 0, bytes: 4 * response_bytes as u64 };
    let demand = batch.demand.and(solving).and(sending);
    Ok(Job { demand, work: async move { Ok(answer_batch(batch).await) } })
}

/// Analyses the items in order, until the batch's work or its response is used up.
async fn answer_batch(batch: Batch<Question>) -> v1::BatchAnalyzeMatchResponse {
    use analyze_match_result::Result::{Error, Response};
    let used_up = |what| {
        let fault = format_args!("is left out: the batch's {what} is used up");
        let refusal = Refusal::field(Reason::LimitExceeded, "match", fault);
        Error(refusal.into_item(ITEM_BYTES - 2 * FRAMING_BYTES))
    };
    let mut pace = Pace::default();
    let mut results = Vec::with_capacity(batch.items.len());
    let mut work_left = BATCH_WORK;
    // The bytes left in the response, less those that are kept for the items still to come.
    let mut room = limits::RESPONSE_BYTES - ITEM_BYTES * batch.items.len();
    let mut is_full = false;
    for item in batch.into_items() {
        let mut result = match item {
            Ok(_) if is_full => used_up("response"),
            Ok(_) if work_left == 0 => used_up("limit on work"),
            Ok(question) => {
                let (response, work) = question.answer(&mut pace).await;
                work_left = work_left.saturating_sub(work);
                Response(response)
            }
            Err(error) => Error(error),
        };
        room += ITEM_BYTES;
        if result.encoded_len() + FRAMING_BYTES > room {
            is_full = true;
            result = used_up("response");
        }
        room -= result.encoded_len() + FRAMING_BYTES;
        results.push(v1::AnalyzeMatchResult { result: Some(result) });
        pace.spend(ITEM_STEPS).await;
    }
    v1::BatchAnalyzeMatchResponse { results }
}
