//! The one mapping from errors to statuses, and their RFC 9457 form.

use std::{num::NonZeroU32, sync::LazyLock};

use axum::{
    Json,
    http::{HeaderValue, StatusCode, header},
    response::{IntoResponse, Response},
};
use governor::{DefaultKeyedRateLimiter, Quota};
use serde::Serialize;

use crate::{Error, Kind, model::link::external_id::LinkName};

/// An error, as RFC 9457 problem details.
#[derive(Debug, Serialize, utoipa::ToSchema)]
pub struct Problem {
    /// Always `about:blank`; see `code`.
    pub r#type: &'static str,
    pub title: &'static str,
    pub status: u16,
    /// Stable, for programs to act on.
    #[schema(example = "invalid")]
    pub code: &'static str,
    /// The cause, for people.
    pub detail: String,
    /// The field at fault, such as `url` or `rules[2].when.language`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub field: Option<String>,
    /// For an `external_id` that is taken: the link that has it, if the caller may read that.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub link: Option<LinkName>,
}

pub fn status_and_code(kind: Kind) -> (StatusCode, &'static str) {
    match kind {
        Kind::Malformed => (StatusCode::BAD_REQUEST, "malformed"),
        Kind::Unauthenticated => (StatusCode::UNAUTHORIZED, "unauthenticated"),
        Kind::Forbidden => (StatusCode::FORBIDDEN, "forbidden"),
        Kind::NotFound => (StatusCode::NOT_FOUND, "not_found"),
        Kind::MethodNotAllowed => (StatusCode::METHOD_NOT_ALLOWED, "method_not_allowed"),
        Kind::SlugTaken => (StatusCode::CONFLICT, "slug_taken"),
        Kind::Conflict => (StatusCode::CONFLICT, "conflict"),
        Kind::Gone => (StatusCode::GONE, "gone"),
        Kind::TooLarge => (StatusCode::PAYLOAD_TOO_LARGE, "too_large"),
        Kind::Invalid => (StatusCode::UNPROCESSABLE_ENTITY, "invalid"),
        Kind::RateLimited { .. } => (StatusCode::TOO_MANY_REQUESTS, "rate_limited"),
        Kind::Internal => (StatusCode::INTERNAL_SERVER_ERROR, "internal"),
        Kind::Unavailable => (StatusCode::SERVICE_UNAVAILABLE, "unavailable"),
    }
}

impl From<&Error> for Problem {
    fn from(error: &Error) -> Self {
        let (status, code) = status_and_code(error.kind);
        Self {
            r#type: "about:blank",
            title: status.canonical_reason().unwrap_or_default(),
            status: status.as_u16(),
            code,
            detail: error.message.to_string(),
            field: error.field.as_deref().map(String::from),
            link: error.cause().cloned(),
        }
    }
}

/// Gives a response of any format the status and headers of an error, and logs the cause if the
/// fault is ours.
pub fn with_status_of(error: &Error, response: impl IntoResponse) -> Response {
    // In an outage every request fails alike.
    static LOG_BUDGET: LazyLock<DefaultKeyedRateLimiter<u16>> = LazyLock::new(|| {
        let burst = NonZeroU32::MIN.saturating_add(19);
        DefaultKeyedRateLimiter::keyed(Quota::per_second(NonZeroU32::MIN).allow_burst(burst))
    });

    let (status, _) = status_and_code(error.kind);
    if error.is_ours() && LOG_BUDGET.check_key(&status.as_u16()).is_ok() {
        tracing::error!(%error, "a request failed");
    }
    let mut response = (status, response).into_response();
    let retry_after = match error.kind {
        Kind::RateLimited { retry_after_seconds } => Some(retry_after_seconds),
        Kind::Unavailable => Some(1),
        _ => None,
    };
    response.headers_mut().extend(retry_after.map(|it| (header::RETRY_AFTER, it.into())));
    response
}

/// Problem details. The error rides along as an extension, for the pages to render in their way.
impl IntoResponse for Error {
    fn into_response(self) -> Response {
        let json =
            ([(header::CONTENT_TYPE, "application/problem+json")], Json(Problem::from(&self)));
        let mut response = with_status_of(&self, json);
        if self.kind == Kind::Unauthenticated {
            response
                .headers_mut()
                .insert(header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
        }
        response.extensions_mut().insert(self);
        response
    }
}
