//! Which pages a browser may call from.

use http::HeaderValue;
use http::header::{HOST, ORIGIN};

use crate::server::Request;

/// The origins that may call, besides the page's own.
pub(super) struct Origins(Vec<HeaderValue>);

impl Origins {
    pub(super) fn new(listed: &[HeaderValue]) -> Self {
        Self(listed.iter().map(without_default_port).collect())
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether `request` comes from the page itself, from a listed origin, or from no page at all.
    pub(super) fn allow(&self, request: &Request) -> bool {
        // A browser sets this header itself, and it stays true behind a proxy that changes `Host`.
        let site = request.headers().get("sec-fetch-site").map(HeaderValue::as_bytes);
        if site == Some(b"same-origin") {
            return true;
        }
        match request.headers().get(ORIGIN) {
            Some(origin) => self.0.contains(origin) || is_own(origin, request),
            // Another site's image or frame makes a GET with no origin.
            None => !matches!(site, Some(b"cross-site" | b"same-site")),
        }
    }
}

/// Whether `origin` is the host that the request was sent to. A proxy may have changed the scheme.
fn is_own(origin: &HeaderValue, request: &Request) -> bool {
    let Some((_scheme, theirs)) = origin.to_str().ok().and_then(|origin| origin.split_once("://"))
    else {
        return false;
    };
    let host = match request.uri().authority() {
        Some(authority) => Some(authority.as_str()),
        None => request.headers().get(HOST).and_then(|host| host.to_str().ok()),
    };
    host.is_some_and(|host| host.eq_ignore_ascii_case(theirs))
}

/// Browsers leave a scheme's default port out of the origin that they send.
fn without_default_port(origin: &HeaderValue) -> HeaderValue {
    let bytes = origin.as_bytes();
    let port: &[u8] = if bytes.starts_with(b"https:") { b":443" } else { b":80" };
    let short = bytes.strip_suffix(port).and_then(|short| HeaderValue::from_bytes(short).ok());
    short.unwrap_or_else(|| origin.clone())
}
