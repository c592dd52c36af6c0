//! The query of a call by GET, such as `encoding=json&message=%7B%7D`.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use http::header::{CONTENT_ENCODING, CONTENT_LENGTH};
use http::{HeaderValue, StatusCode};
use http_body_util::Full;
use percent_encoding::percent_decode_str;
use tonic::body::Body;

use super::{Format, JSON, PROTO};
use crate::server::Request;

/// Gives a request the headers and the body that a POST would have had. Other parameters are ignored,
/// as the protocol requires.
pub(super) fn move_to_body(request: &mut Request) -> Result<Format, (StatusCode, &'static str)> {
    let query = request.uri().query().unwrap_or_default();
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
    let mut message = parameter(query, "message").ok_or(bad_request("the query has no message"))?;
    if parameter(query, "base64").is_some_and(|flag| flag == b"1") {
        // Padding is optional.
        while message.pop_if(|last| *last == b'=').is_some() {}
        message = URL_SAFE_NO_PAD
            .decode(message)
            .map_err(|_| bad_request("the query's message is not in URL-safe base64"))?;
    }
    request.headers_mut().insert(CONTENT_LENGTH, message.len().into());
    request.headers_mut().insert(CONTENT_ENCODING, compression);
    *request.body_mut() = Body::new(Full::from(message));
    Ok(format)
}

/// The value of a parameter, as bytes, since a message need not be text.
fn parameter(query: &str, name: &str) -> Option<Vec<u8>> {
    let value = query.split('&').find_map(|pair| pair.strip_prefix(name)?.strip_prefix('='))?;
    Some(percent_decode_str(&value.replace('+', " ")).collect())
}
