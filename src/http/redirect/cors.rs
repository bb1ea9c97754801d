//! Lets a script on any site follow a redirect with `fetch()`, without credentials.

use axum::{
    http::{HeaderValue, Method, StatusCode, header, request::Parts},
    response::{IntoResponse, Response},
};

const ANY: HeaderValue = HeaderValue::from_static("*");

/// The answer to a browser that asks whether it may send a request. It is the same for every path.
pub(super) fn preflight(parts: &Parts) -> Option<Response> {
    let asks = parts.method == Method::OPTIONS
        && parts.headers.contains_key(header::ACCESS_CONTROL_REQUEST_METHOD);
    let allowed = [
        (header::ACCESS_CONTROL_ALLOW_ORIGIN, ANY),
        (header::ACCESS_CONTROL_ALLOW_METHODS, ANY),
        (header::ACCESS_CONTROL_ALLOW_HEADERS, ANY),
        (header::ACCESS_CONTROL_MAX_AGE, HeaderValue::from_static("7200")),
    ];
    asks.then(|| (StatusCode::NO_CONTENT, allowed).into_response())
}

/// Only redirects are opened: a page may show what a logged-in user sees.
pub(super) fn allow(parts: &Parts, response: &mut Response) {
    let status = response.status();
    // A browser may keep a permanent redirect from a visit, and use it for a later `fetch()`.
    let is_kept = matches!(status, StatusCode::MOVED_PERMANENTLY | StatusCode::PERMANENT_REDIRECT);
    if is_kept || (status.is_redirection() && parts.headers.contains_key(header::ORIGIN)) {
        response.headers_mut().insert(header::ACCESS_CONTROL_ALLOW_ORIGIN, ANY);
    }
}
