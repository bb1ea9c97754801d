//! Serves the files that an administrator has given a domain.

use axum::{
    Extension,
    http::{HeaderMap, header},
    response::{IntoResponse, Response},
};

use super::peer;
use crate::app::App;

/// Marks a response that is sent as it is, also over plain HTTP: those who verify a domain follow no
/// redirect.
#[derive(Clone)]
pub(super) struct IsFile;

/// The file at `path`, which lacks its first slash, of the domain that the request goes to.
pub(super) fn serve(app: &App, request: &HeaderMap, path: &str) -> Option<Response> {
    let site = app.cache.site();
    let file = site.files.get(&site.domain_for_host(peer::host(request)).name, path)?;
    let headers = [
        (header::CONTENT_TYPE, file.media_type()),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        // A document gets no origin, runs no script, loads nothing, and cannot refresh to elsewhere.
        (header::CONTENT_SECURITY_POLICY, "sandbox; default-src 'none'"),
        (header::CACHE_CONTROL, "no-cache"),
    ];
    Some((Extension(IsFile), headers, file.content.clone()).into_response())
}
