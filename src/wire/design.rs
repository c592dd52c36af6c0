//! The RPCs that make a board, print one and read one.

use super::play::{Size, checked_match, jump};
use super::{Answer, Events, Job, Reason, Refusal, STREAM_BUFFER_BYTES, analysis, check, limits};
use crate::formats::board::{self, Form, Overrides};
use crate::render::{self, Paper, Sheet};
use crate::solver::pace::{Demand, Pace};
use crate::solver::snakes::{Board, Brief, Design, DesignError, Designer, MatchOptions};
use crate::v1::{self, design_board_response};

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
    request: v1::DesignBoardRequest,
) -> Result<Job<impl Events<v1::DesignBoardResponse>>, Refusal> {
    let blank = checked_match(
        request.r#match,
        &[],
        Size(limits::DESIGN_SQUARES, limits::DESIGN_JUMPS, " for DesignBoard"),
    )?;
    let count = |path, value: i32| check::count(path, Some(value.into())).map(|count| count as u32);
    let brief = Brief {
        ladders: count("ladders", request.ladders)?,
        snakes: count("snakes", request.snakes)?,
        target_rounds: request.target_rounds,
        long_games: request.long_games.map(|long| (long.rounds.cast_unsigned(), long.probability)),
        min_length: count("min_length", request.min_length)?,
        max_length: Some(count("max_length", request.max_length)?)
            .filter(|&most| most > 0)
            .unwrap_or(u32::MAX),
        seed: request.seed.cast_unsigned(),
    };
    let jumps = blank.game().board().jumps().len() as u128
        + u128::from(brief.ladders)
        + u128::from(brief.snakes);
    let fact = format_args!("and snakes make {jumps} jumps with those kept");
    check::within(jumps, limits::DESIGN_JUMPS, " for DesignBoard", "ladders", fact)
        .map_err(|refusal| refusal.also("snakes"))?;
    if brief.min_length > brief.max_length {
        let fault = format_args!("is {}, but max_length is {}", brief.min_length, brief.max_length);
        return Err(
            Refusal::field(Reason::ConflictingFields, "min_length", fault).also("max_length")
        );
    }

    let demand =
        blank.demand(MatchOptions::default()).and(Demand { steps: 0, bytes: STREAM_BUFFER_BYTES });
    let mut designer = Designer::new(blank, brief).map_err(|error| refuse_brief(error, &brief))?;
    let work = async_stream::try_stream! {
        use design_board_response::Event;
        let (mut pace, mut best) = (Pace::default(), None);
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

pub(crate) fn render_match(
    request: v1::RenderMatchRequest,
) -> Result<Job<impl Answer<v1::RenderMatchResponse>>, Refusal> {
    let game = checked_match(
        request.r#match,
        &request.pieces,
        Size(limits::RENDER_SQUARES, limits::JUMPS, " for RenderMatch"),
    )?;
    let kind = match analysis::overlay_kind(request.overlay)? {
        v1::Overlay::Unspecified => v1::Overlay::None,
        kind => kind,
    };
    let house = game.house_rules();
    let ignored = [
        ("enter_on", !house.enter_on.is_empty()),
        ("third_repeat", house.third_repeat.is_some()),
        ("capture", kind == v1::Overlay::Visits && game.players_interact()),
    ];
    if let Some((rule, _)) =
        ignored.into_iter().find(|&(_, is_set)| is_set && kind != v1::Overlay::None)
    {
        let path = format!("match.house_rules.{rule}");
        let fault = format_args!(
            "is {}, which cannot follow {path}; leave one of them unset",
            kind.as_str_name()
        );
        return Err(Refusal::field(Reason::ConflictingFields, "overlay", fault).also(path));
    }
    let title = request.title;
    let length = title.chars().count();
    check::within(
        length as u128,
        limits::TITLE_CHARACTERS,
        "",
        "title",
        format_args!("has {length} characters"),
    )?;
    if let Some(odd) =
        title.chars().find(|&c| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}'))
    {
        return Err(Refusal::field(
            Reason::InvalidValue,
            "title",
            format_args!("holds {}, but must be one line of text", odd.escape_unicode()),
        ));
    }
    let paper =
        match check::known("paper", request.paper, "PAPER_A4, PAPER_A3, PAPER_LETTER or unset")? {
            v1::Paper::Unspecified => None,
            v1::Paper::A4 => Some(Paper::A4),
            v1::Paper::A3 => Some(Paper::A3),
            v1::Paper::Letter => Some(Paper::LETTER),
        };

    let (demand, has_pieces) =
        (analysis::drawing_demand(game.game(), kind), !request.pieces.is_empty());
    let work = async move {
        let pace = &mut Pace::default();
        let overlay = analysis::overlay(game.game(), kind, pace).await;
        let pieces = if has_pieces { game.pieces() } else { &[] };
        let sheet = Sheet {
            game: Some(&game),
            pieces,
            title: &title,
            paper,
            omits_legend: request.omit_legend,
        };
        Ok(v1::RenderMatchResponse {
            svg: render::draw(game.game().board(), &overlay, &sheet, pace).await,
        })
    };
    Ok(Job { demand, work })
}

pub(crate) fn read_board(
    request: v1::ReadBoardRequest,
) -> Result<Job<impl Answer<v1::ReadBoardResponse>>, Refusal> {
    let files = [("content", request.content), ("more_content", request.more_content)];
    for (path, bytes) in &files {
        check::within(
            bytes.len() as u128,
            limits::BOARD_FILE_BYTES,
            "",
            path,
            format_args!("has {} bytes", bytes.len()),
        )?;
    }
    let at_least = |path, value: Option<i32>, least| {
        let check = |value: i32| {
            u32::try_from(value).ok().filter(|&value| value >= least).ok_or_else(|| {
                check::invalid(path, value, format_args!("must be at least {least}"))
            })
        };
        value.map(check).transpose()
    };
    let form = Form::named(&request.form);
    if form.is_none() && !request.form.is_empty() {
        let fault =
            format_args!("is no known form; they are {}", Form::ALL.map(Form::name).join(", "));
        return Err(Refusal::field(Reason::InvalidValue, "form", fault));
    }
    let overrides = Overrides {
        squares: at_least("squares", request.squares, 1)?,
        start: at_least("start", request.start, 0)?,
        form,
    };

    let length: u64 = files.iter().map(|(_, bytes)| bytes.len() as u64).sum();
    let work = async move {
        let given: Vec<_> = files
            .iter()
            .filter(|(path, bytes)| *path == "content" || !bytes.is_empty())
            .map(|(path, bytes)| (*path, &bytes[..]))
            .collect();
        let file = board::parse(&given, overrides).map_err(|fault| {
            Refusal::new(Reason::InvalidValue, fault.message).also(given[fault.file].0)
        })?;
        Ok(v1::ReadBoardResponse {
            boards: file.boards.iter().map(|loaded| board_message(&loaded.board)).collect(),
            form: file.form.map_or("", Form::name).into(),
            name: file.extras.name.unwrap_or_default(),
            rules: file.extras.rules,
            house_rules: file.extras.house_rules,
            players: file.extras.players.unwrap_or(0),
        })
    };
    Ok(Job { demand: Demand { steps: 200 * length, bytes: 100 * length + (64 << 10) }, work })
}
