//! Which pages a browser may call from.

use http::HeaderValue;
use http::header::{HOST, ORIGIN};

use crate::server::Request;

/// Whether `request` comes from the page itself, from a `listed` origin, or from no page at all.
pub(super) fn may_call(request: &Request, listed: &[HeaderValue]) -> bool {
    // A browser sets this header itself, and it stays true behind a proxy that changes `Host`.
    let site = request.headers().get("sec-fetch-site").map(HeaderValue::as_bytes);
    match request.headers().get(ORIGIN) {
        _ if site == Some(b"same-origin") => true,
        Some(origin) => {
            is_own(origin, request)
                || listed.iter().any(|listed| without_default_port(listed) == origin.as_bytes())
        }
        // Another site's image or frame makes a GET with no origin.
        None => !matches!(site, Some(b"cross-site" | b"same-site")),
    }
}

/// Whether `origin` is the host that the request was sent to. A proxy may have changed the scheme.
fn is_own(origin: &HeaderValue, request: &Request) -> bool {
    let theirs = origin.to_str().ok().and_then(|origin| origin.split_once("://"));
    let host = match request.uri().authority() {
        Some(authority) => Some(authority.as_str()),
        None => request.headers().get(HOST).and_then(|host| host.to_str().ok()),
    };
    host.zip(theirs).is_some_and(|(host, (_scheme, theirs))| host.eq_ignore_ascii_case(theirs))
}

/// Browsers leave a scheme's default port out of the origin that they send.
fn without_default_port(origin: &HeaderValue) -> &[u8] {
    let bytes = origin.as_bytes();
    let port: &[u8] = if bytes.starts_with(b"https:") { b":443" } else { b":80" };
    bytes.strip_suffix(port).unwrap_or(bytes)
}
