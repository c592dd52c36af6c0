//! The RPCs that look at a whole board: `Analyze` and `Render`.

use super::game::{check_squares, game};
use super::{Answer, Job, Refusal, check, limits};
use crate::render::{self, Overlay, Sheet};
use crate::solver::pace::{Demand, Pace};
use crate::solver::snakes::{Analysis, AnalysisOptions, Game, SquareAnalysis};
use crate::v1;

pub(crate) fn analyze(
    request: v1::AnalyzeRequest,
) -> Result<Job<impl Answer<v1::AnalyzeResponse>>, Refusal> {
    let game = game(request.board, request.rules)?;
    check_squares(&game, limits::ANALYZE_SQUARES, " for Analyze")?;
    check::entries(
        "board.jumps",
        game.board().jumps().len(),
        limits::ANALYZE_JUMPS,
        " for Analyze",
    )?;
    if request.exact {
        check_squares(&game, limits::EXACT_SQUARES, " with exact")?;
    }
    let players = match u8::try_from(request.players) {
        Ok(players @ (0 | 2..=limits::PLAYERS)) => players,
        _ => {
            return Err(check::invalid(
                "players",
                request.players,
                format_args!("must be from 2 to {}, or 0 for none", limits::PLAYERS),
            ));
        }
    };
    let options =
        AnalysisOptions { players, squares: request.include_squares, exact: request.exact };
    let demand = game.analysis_demand();
    Ok(Job {
        demand,
        work: async move { Ok(report(game.paced_analyze(options, &mut Pace::default()).await)) },
    })
}

fn report(analysis: Analysis) -> v1::AnalyzeResponse {
    let square = |figures: &SquareAnalysis| v1::SquareAnalysis {
        square: Some(figures.square.cast_signed()),
        expected_throws_left: figures.expected_throws_left,
        expected_visits: figures.expected_visits,
    };
    v1::AnalyzeResponse {
        finish_probability: analysis.finish_probability,
        trap_squares: analysis.trap_squares.into_iter().map(u32::cast_signed).collect(),
        expected_throws: analysis.expected_throws,
        expected_turns: analysis.expected_turns,
        turns_std_dev: analysis.turns_std_dev,
        turn_probabilities: analysis.turn_probabilities,
        tail_probability: analysis.tail_probability,
        median_turns: analysis.median_turns.map(u32::cast_signed),
        mode_turns: analysis.mode_turns.map(u32::cast_signed),
        seat_win_probabilities: analysis.seat_win_probabilities,
        squares: analysis.squares.iter().map(square).collect(),
        exact_expected_throws: analysis.exact_expected_throws.unwrap_or_default(),
        notes: analysis.notes.iter().map(ToString::to_string).collect(),
    }
}

pub(crate) fn render(
    request: v1::RenderRequest,
) -> Result<Job<impl Answer<v1::RenderResponse>>, Refusal> {
    let game = game(request.board, request.rules)?;
    check_squares(&game, limits::RENDER_SQUARES, " for Render")?;
    let kind = overlay_kind(request.overlay)?;
    let demand = drawing_demand(&game, kind);
    let work = async move {
        let pace = &mut Pace::default();
        let overlay = overlay(&game, kind, pace).await;
        Ok(v1::RenderResponse {
            svg: render::draw(game.board(), &overlay, &Sheet::default(), pace).await,
        })
    };
    Ok(Job { demand, work })
}

pub(super) fn overlay_kind(number: i32) -> Result<v1::Overlay, Refusal> {
    check::known(
        "overlay",
        number,
        "OVERLAY_PATH, OVERLAY_LEVELS, OVERLAY_VISITS, OVERLAY_NONE or unset",
    )
}

pub(super) fn drawing_demand(game: &Game, kind: v1::Overlay) -> Demand {
    let shapes = u64::from(game.board().squares()) + 4 * game.board().jumps().len() as u64;
    let drawing = Demand { steps: 5_000 * shapes, bytes: 4_000 * shapes };
    if kind == v1::Overlay::Visits { drawing.then(game.analysis_demand()) } else { drawing }
}

pub(super) async fn overlay(game: &Game, kind: v1::Overlay, pace: &mut Pace) -> Overlay {
    match kind {
        v1::Overlay::Unspecified | v1::Overlay::Path => Overlay::path(game, pace).await,
        v1::Overlay::Levels => Overlay::levels(game, pace).await,
        v1::Overlay::Visits => Overlay::visits(game, pace).await,
        v1::Overlay::None => Overlay::default(),
    }
}
