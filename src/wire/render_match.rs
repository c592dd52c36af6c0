//! `RenderMatch`: a game as a picture to print.

use super::play::{Size, checked_match};
use super::{Answer, Job, Reason, Refusal, analysis, check, limits};
use crate::render::{self, Paper, Sheet};
use crate::solver::pace::Pace;
use crate::solver::snakes::Match;
use crate::v1;

pub(crate) fn render_match(
    request: v1::RenderMatchRequest,
) -> Result<Job<impl Answer<v1::RenderMatchResponse>>, Refusal> {
    let game = checked_match(
        request.r#match,
        &request.pieces,
        Size(limits::RENDER_SQUARES, limits::JUMPS, " for RenderMatch"),
    )?;
    let kind = checked_overlay(request.overlay, &game)?;
    check_title(&request.title)?;
    let paper =
        match check::known("paper", request.paper, "PAPER_A4, PAPER_A3, PAPER_LETTER or unset")? {
            v1::Paper::Unspecified => None,
            v1::Paper::A4 => Some(Paper::A4),
            v1::Paper::A3 => Some(Paper::A3),
            v1::Paper::Letter => Some(Paper::LETTER),
        };

    let demand = analysis::drawing_demand(game.game(), kind);
    let has_pieces = !request.pieces.is_empty();
    let work = async move {
        let pace = &mut Pace::default();
        let overlay = analysis::overlay(game.game(), kind, pace).await;
        let sheet = Sheet {
            game: Some(&game),
            pieces: if has_pieces { game.pieces() } else { &[] },
            title: &request.title,
            paper,
            omits_legend: request.omit_legend,
        };
        let svg = render::draw(game.game().board(), &overlay, &sheet, pace).await;
        Ok(v1::RenderMatchResponse { svg })
    };
    Ok(Job { demand, work })
}

/// Overlays are worked out for one player under the base rules, so some house rules would make them wrong.
fn checked_overlay(overlay: i32, game: &Match) -> Result<v1::Overlay, Refusal> {
    let kind = analysis::overlay_kind(overlay)?;
    let house = game.house_rules();
    let rule = match kind {
        v1::Overlay::Unspecified | v1::Overlay::None => return Ok(v1::Overlay::None),
        _ if !house.enter_on.is_empty() => "enter_on",
        _ if house.third_repeat.is_some() => "third_repeat",
        v1::Overlay::Visits if game.players_interact() => "capture",
        _ => return Ok(kind),
    };
    let path = format!("match.house_rules.{rule}");
    let name = kind.as_str_name();
    let fault = format_args!("is {name}, which cannot follow {path}; leave one of them unset");
    Err(Refusal::field(Reason::ConflictingFields, "overlay", fault).also(path))
}

fn check_title(title: &str) -> Result<(), Refusal> {
    let length = title.chars().count();
    let fact = format_args!("has {length} characters");
    check::within(length as u128, limits::TITLE_CHARACTERS, "", "title", fact)?;
    // XML has no place for U+FFFE and U+FFFF.
    let is_odd = |c: &char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}');
    let Some(odd) = title.chars().find(is_odd) else { return Ok(()) };
    let fault = format!("holds {}, but must be one line of text", odd.escape_unicode());
    Err(Refusal::field(Reason::InvalidValue, "title", fault))
}
