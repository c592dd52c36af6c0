//! `ReadBoard`: the boards in a file.

use super::design::board_message;
use super::{Answer, Job, Reason, Refusal, check, limits};
use crate::formats::board::{self, BoardFile, Form, Overrides};
use crate::solver::pace::Demand;
use crate::v1;

/// The reader words its advice for the command line. Here is each phrase, what it is for a caller
/// of the RPC, and the field that it names. A phrase comes before any that it contains.
const FLAGS: [(&str, &str, &str); 6] = [
    ("add --squares", "set squares", "squares"),
    ("--squares", "squares", "squares"),
    ("add --format", "set form to", "form"),
    ("--format", "form", "form"),
    ("--start", "start", "start"),
    ("default_squares", "default_squares", "default_squares"),
];

pub(crate) fn read_board(
    request: v1::ReadBoardRequest,
) -> Result<Job<impl Answer<v1::ReadBoardResponse>>, Refusal> {
    for (path, bytes) in files(&request) {
        let fact = format_args!("has {} bytes", bytes.len());
        check::within(bytes.len() as u128, limits::BOARD_FILE_BYTES, "", path, fact)?;
    }
    let overrides = Overrides {
        form: form(&request.form)?,
        squares: at_least("squares", request.squares, 1)?,
        start: at_least("start", request.start, 0)?,
        default_squares: at_least("default_squares", request.default_squares, 1)?,
    };
    // Dense code takes the most steps. `tests/estimates.rs` holds the reader to this much memory.
    let length = (request.content.len() + request.more_content.len()) as u64;
    let demand = Demand { steps: 1_000 * length, bytes: 100 * length + (64 << 10) };
    let work = async move {
        let files = files(&request);
        let file = board::parse(&files, overrides);
        file.map(response).map_err(|fault| refusal(files[fault.file].0, &fault.message))
    };
    Ok(Job { demand, work })
}

/// The one or two files, each under the name of its field.
fn files(request: &v1::ReadBoardRequest) -> Vec<(&'static str, &[u8])> {
    let mut files = vec![("content", &request.content[..])];
    if !request.more_content.is_empty() {
        files.push(("more_content", &request.more_content));
    }
    files
}

fn form(name: &str) -> Result<Option<Form>, Refusal> {
    let form = Form::named(name);
    if form.is_none() && !name.is_empty() {
        let fault = format!("is no known form; they are {}", Form::names().join(", "));
        return Err(Refusal::field(Reason::InvalidValue, "form", fault));
    }
    Ok(form)
}

fn at_least(path: &str, value: Option<i32>, least: i32) -> Result<Option<u32>, Refusal> {
    match value {
        Some(value) if value < least => {
            Err(check::invalid(path, value, format_args!("must be at least {least}")))
        }
        _ => Ok(value.map(i32::cast_unsigned)),
    }
}

fn response(file: BoardFile) -> v1::ReadBoardResponse {
    v1::ReadBoardResponse {
        boards: file.boards.iter().map(|loaded| board_message(&loaded.board)).collect(),
        form: file.form.map_or("", Form::name).into(),
        name: file.extras.name.unwrap_or_default(),
        rules: file.extras.rules,
        house_rules: file.extras.house_rules,
        players: file.extras.players.unwrap_or(0),
        pieces: file.extras.pieces,
        notes: file.notes,
    }
}

/// A fault in the field `file`, with fields in place of flags. Those are listed as at fault too.
fn refusal(file: &'static str, message: &str) -> Refusal {
    let mut fields = vec![file];
    let mut pieces: Vec<_> = message.split('`').map(String::from).collect();
    // Every second piece is quoted from the file, and stays as it is.
    for piece in pieces.iter_mut().step_by(2) {
        for (phrase, wording, field) in FLAGS {
            if piece.contains(phrase) && !fields.contains(&field) {
                fields.push(field);
            }
            *piece = piece.replace(phrase, wording);
        }
    }
    fields.into_iter().fold(Refusal::new(Reason::InvalidValue, pieces.join("`")), Refusal::also)
}
