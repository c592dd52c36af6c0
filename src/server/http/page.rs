//! The page, whose files in `web/` are built into the binary.

use http::header::{
    CACHE_CONTROL, CONTENT_SECURITY_POLICY, REFERRER_POLICY, X_CONTENT_TYPE_OPTIONS,
};
use http::{HeaderValue, StatusCode};
use http_body_util::Full;
use tonic::body::Body;

use super::connect::with_type;
use crate::server::Response;

/// Nothing inline and nothing from elsewhere. The picture to print and the search's plot are blobs.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src 'self' blob:; \
                      base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'";

macro_rules! files {
    ($($name:literal),* $(,)?) => {
        &[$(($name, include_bytes!(concat!(env!("CARGO_MANIFEST_DIR"), "/web/", $name)))),*]
    };
}

const FILES: &[(&str, &[u8])] = files![
    "index.html",
    "style.css",
    "icon.svg",
    "board-figures.js",
    "board-files.js",
    "board-state.js",
    "board-streams.js",
    "board-view.js",
    "board.js",
    "digits.js",
    "dom.js",
    "egg-game.js",
    "egg-plan.js",
    "egg-table.js",
    "eggs.js",
    "fields.js",
    "hands.js",
    "jobs.js",
    "main.js",
    "rpc.js",
    "screen.js",
    "search-answer.js",
    "search-files.js",
    "search-log.js",
    "search-request.js",
    "search-state.js",
    "search.js",
    "work.js",
];

pub(super) fn file(path: &str) -> Option<Response> {
    let wanted = if path == "/" { "index.html" } else { path.strip_prefix('/')? };
    let &(name, content) = FILES.iter().find(|file| file.0 == wanted)?;
    let content_type = match name.rsplit('.').next()? {
        "html" => "text/html; charset=utf-8",
        "css" => "text/css; charset=utf-8",
        "svg" => "image/svg+xml",
        _ => "text/javascript; charset=utf-8",
    };
    let mut response = with_type(
        StatusCode::OK,
        content_type,
        Body::new(Full::new(bytes::Bytes::from_static(content))),
    );
    let headers = [
        (CONTENT_SECURITY_POLICY, POLICY),
        (X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (CACHE_CONTROL, "no-cache"),
        (REFERRER_POLICY, "no-referrer"),
    ];
    response
        .headers_mut()
        .extend(headers.map(|(name, value)| (name, HeaderValue::from_static(value))));
    Some(response)
}
