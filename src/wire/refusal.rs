//! The one place where an error becomes a status.

use std::collections::HashMap;
use std::time::Duration;

use prost::Message;
use tonic::metadata::MetadataMap;
use tonic::{Code, Status};
use tonic_types::{ErrorDetails, StatusExt};

use crate::words::Wording;

const DOMAIN: &str = "eggladder";
/// How long a refused caller is asked to wait before it tries this server again.
pub(crate) const RETRY_DELAY: Duration = Duration::from_secs(1);

/// Why a call failed. The names are part of the contract.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Reason {
    MissingField,
    InvalidValue,
    ConflictingFields,
    ConflictingJumps,
    JumpCycle,
    TooManyBreaks,
    ContradictoryHistory,
    LimitExceeded,
    CostOverflow,
    RequestTooLarge,
    MalformedRequest,
    DeadlineExceeded,
    Cancelled,
    Overloaded,
    ShuttingDown,
    Bug,
}

impl Reason {
    fn name_and_code(self) -> (&'static str, Code) {
        match self {
            Self::MissingField => ("MISSING_FIELD", Code::InvalidArgument),
            Self::InvalidValue => ("INVALID_VALUE", Code::InvalidArgument),
            Self::ConflictingFields => ("CONFLICTING_FIELDS", Code::InvalidArgument),
            Self::ConflictingJumps => ("CONFLICTING_JUMPS", Code::InvalidArgument),
            Self::JumpCycle => ("JUMP_CYCLE", Code::InvalidArgument),
            Self::TooManyBreaks => ("TOO_MANY_BREAKS", Code::InvalidArgument),
            Self::ContradictoryHistory => ("CONTRADICTORY_HISTORY", Code::InvalidArgument),
            Self::LimitExceeded => ("LIMIT_EXCEEDED", Code::InvalidArgument),
            Self::CostOverflow => ("COST_OVERFLOW", Code::OutOfRange),
            Self::RequestTooLarge => ("REQUEST_TOO_LARGE", Code::ResourceExhausted),
            Self::MalformedRequest => ("MALFORMED_REQUEST", Code::Internal),
            Self::DeadlineExceeded => ("DEADLINE_EXCEEDED", Code::DeadlineExceeded),
            Self::Cancelled => ("CANCELLED", Code::Cancelled),
            Self::Overloaded => ("OVERLOADED", Code::Unavailable),
            Self::ShuttingDown => ("SHUTTING_DOWN", Code::Unavailable),
            Self::Bug => ("INTERNAL_ERROR", Code::Internal),
        }
    }
}

/// A failed call, or a failed item of a batch.
#[derive(Clone, Debug)]
pub(crate) struct Refusal {
    reason: Reason,
    message: Wording,
    /// The paths of the fields at fault.
    fields: Vec<String>,
}

impl Refusal {
    /// A refusal that is no field's fault.
    pub(crate) fn new(reason: Reason, message: impl Into<String>) -> Self {
        Self::worded(reason, Wording::default().prose(message.into()), Vec::new())
    }

    pub(crate) fn worded(reason: Reason, message: Wording, fields: Vec<String>) -> Self {
        Self { reason, message, fields }
    }

    /// A refusal whose message is the field's path, then `fault`.
    pub(crate) fn field(reason: Reason, path: &str, fault: impl std::fmt::Display) -> Self {
        let message = Wording::default().field(path).prose(format_args!(" {fault}"));
        Self::worded(reason, message, vec![path.into()])
    }

    pub(crate) fn reason(&self) -> Reason {
        self.reason
    }

    /// The message, with `name` saying what each field is called.
    #[cfg(feature = "cli")]
    pub(crate) fn naming(&self, name: impl Fn(&str) -> String) -> String {
        self.message.naming(name)
    }

    /// The same refusal of a message that is the field `parent` of the request.
    pub(crate) fn inside(self, parent: &str) -> Self {
        let fields = self.fields.iter().map(|path| format!("{parent}.{path}")).collect();
        let message = Wording::default().prose(format_args!("{parent}.{}", self.message));
        Self { message, fields, ..self }
    }

    /// Names one more field at fault.
    pub(crate) fn also(mut self, path: impl Into<String>) -> Self {
        self.fields.push(path.into());
        self
    }

    fn to_status(&self, message: &str, description: &str) -> Status {
        let (name, code) = self.reason.name_and_code();
        let mut details = ErrorDetails::with_error_info(name, DOMAIN, HashMap::new());
        for field in &self.fields {
            details.add_bad_request_violation(field, description);
        }
        let mut metadata = MetadataMap::new();
        if code == Code::Unavailable {
            details.set_retry_info(Some(RETRY_DELAY));
            // Retry policies in gRPC clients read only this.
            metadata.insert("grpc-retry-pushback-ms", (RETRY_DELAY.as_millis() as u64).into());
        }
        Status::with_error_details_and_metadata(code, message, details, metadata)
    }

    /// The error of a batch's item, in at most `room` bytes. To fit, it first loses the copy of its
    /// message in the details, and then the end of the message.
    pub(crate) fn into_item(mut self, room: usize) -> tonic_types::Status {
        self.fields.truncate(1);
        let item = |message: &str, description: &str| {
            tonic_types::Status::decode(self.to_status(message, description).details())
                .expect("a status's details are an encoded google.rpc.Status")
        };
        let message = self.message.to_string();
        let whole = item(&message, &message);
        if whole.encoded_len() <= room {
            return whole;
        }
        let mut short = item(&message, "");
        let excess = short.encoded_len().saturating_sub(room);
        short.message.truncate(message.floor_char_boundary(message.len().saturating_sub(excess)));
        short
    }
}

impl From<Refusal> for Status {
    fn from(refusal: Refusal) -> Self {
        let message = refusal.message.to_string();
        refusal.to_status(&message, &message)
    }
}
