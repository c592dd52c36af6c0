//! The query of a call by GET, such as `encoding=json&message=%7B%7D`.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use bytes::Bytes;
use http::{HeaderValue, StatusCode};
use percent_encoding::percent_decode_str;

use super::{Format, JSON, PROTO};

/// What a POST would have had in its headers and its body.
pub(super) struct Query {
    pub format: Format,
    pub compression: HeaderValue,
    pub message: Bytes,
}

impl Query {
    /// Other parameters are ignored, as the protocol requires.
    pub(super) fn parse(query: &str) -> Result<Self, (StatusCode, &'static str)> {
        let bad_request = |why| (StatusCode::BAD_REQUEST, why);
        let format = match parameter(query, "encoding").as_deref() {
            Some(b"json") => JSON,
            Some(b"proto") => PROTO,
            _ => {
                let why = "the query must have encoding=json or encoding=proto";
                return Err((StatusCode::UNSUPPORTED_MEDIA_TYPE, why));
            }
        };
        let compression = match parameter(query, "compression") {
            Some(name) if !name.is_empty() => HeaderValue::try_from(name)
                .map_err(|_| bad_request("the query's compression is not a name"))?,
            _ => HeaderValue::from_static("identity"),
        };
        let mut message =
            parameter(query, "message").ok_or(bad_request("the query has no message"))?;
        if parameter(query, "base64").is_some_and(|flag| flag == b"1") {
            // Padding is optional.
            while message.pop_if(|last| *last == b'=').is_some() {}
            message = URL_SAFE_NO_PAD
                .decode(message)
                .map_err(|_| bad_request("the query's message is not in URL-safe base64"))?;
        }
        Ok(Self { format, compression, message: message.into() })
    }
}

/// The value of a parameter, as bytes, since a message need not be text.
fn parameter(query: &str, name: &str) -> Option<Vec<u8>> {
    let value = query.split('&').find_map(|pair| pair.strip_prefix(name)?.strip_prefix('='))?;
    Some(percent_decode_str(&value.replace('+', " ")).collect())
}
