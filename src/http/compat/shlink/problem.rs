//! Errors as Shlink's clients know them.

use axum::{
    Json,
    body::Body,
    http::{StatusCode, header},
    response::{IntoResponse, Response},
};
use serde_json::{Value, json};

use crate::{Error, Kind, http::problem::status_and_code, i18n::Message, msg};

/// Our fields, under Shlink's names. The others are the same in both, or Shlink's already.
const FIELDS: &[(&str, &str)] = &[
    ("url", "longUrl"),
    ("slug", "customSlug"),
    ("code_length", "shortCodeLength"),
    ("starts_at", "validSince"),
    ("expires_at", "validUntil"),
    ("max_clicks", "maxVisits"),
    ("rules", "redirectRules"),
    ("q", "searchTerm"),
    ("old_tag", "oldName"),
    ("new_tag", "newName"),
    ("name", "domain"),
    ("root_url", "baseUrlRedirect"),
    ("not_found_url", "invalidShortUrlRedirect"),
];

#[derive(Clone)]
struct Subject(Vec<(&'static str, String)>);

/// An error whose body also names what it is about, in those of `members` that have a value.
pub(super) fn about(error: Error, members: [(&'static str, Option<&str>); 2]) -> Response {
    let members = members.into_iter().filter_map(|(name, value)| Some((name, value?.to_owned())));
    let mut response = error.into_response();
    response.extensions_mut().insert(Subject(members.collect()));
    response
}

pub(super) fn no_mercure() -> Response {
    let status = StatusCode::NOT_IMPLEMENTED;
    let body = problem(status, "mercure-not-configured", &msg!("compat-no-mercure"));
    (status, [(header::CONTENT_TYPE, "application/problem+json")], Json(body)).into_response()
}

/// Rewrites the answer to any [`Error`], also an extractor's, in Shlink's terms.
pub(super) async fn restate(mut response: Response) -> Response {
    let Some(error) = response.extensions_mut().remove::<Error>() else { return response };
    let (status, code) = status_and_type(&error);
    let mut body = problem(status, &code, &error.message);
    if code == "invalid-data" {
        body["invalidElements"] = error.field.as_deref().map(shlink_field).into_iter().collect();
    }
    if let Some(Subject(members)) = response.extensions_mut().remove() {
        members.into_iter().for_each(|(name, value)| body[name] = value.into());
    }
    *response.status_mut() = status;
    response.headers_mut().remove(header::WWW_AUTHENTICATE);
    response.headers_mut().remove(header::CONTENT_LENGTH);
    response.map(|_| Body::from(body.to_string()))
}

fn problem(status: StatusCode, code: &str, detail: &Message) -> Value {
    json!({
        "type": format!("https://shlink.io/api/error/{code}"),
        "title": status.canonical_reason(),
        "status": status.as_u16(),
        "detail": detail.to_string(),
    })
}

fn status_and_type(error: &Error) -> (StatusCode, String) {
    let (status, own_code) = status_and_code(error.kind);
    let (status, code) = match (error.kind, error.message.id()) {
        (Kind::Invalid | Kind::Malformed, _) => (StatusCode::BAD_REQUEST, "invalid-data"),
        (Kind::SlugTaken, _) => (StatusCode::BAD_REQUEST, "non-unique-slug"),
        (_, "compat-key-missing") => (status, "missing-authentication"),
        (Kind::Unauthenticated, _) => (status, "invalid-api-key"),
        (_, "link-unknown") => (status, "short-url-not-found"),
        (_, "domain-unknown") => (status, "domain-not-found"),
        (_, "compat-tag-unknown") => (status, "tag-not-found"),
        (_, "compat-tag-taken") => (status, "tag-conflict"),
        (_, "compat-tag-not-yours") => (status, "forbidden-tag-operation"),
        _ => (status, own_code),
    };
    (status, code.replace('_', "-"))
}

/// Turns `rules[2].url` into `redirectRules[2].longUrl`.
fn shlink_field(field: &str) -> String {
    // A rule's conditions are a list there, so a name within them would point at nothing.
    if let Some((rule, _)) = field.split_once(".when") {
        return shlink_field(rule) + ".conditions";
    }
    let rename = |step: &str| {
        let (name, index) = step.split_at(step.find('[').unwrap_or(step.len()));
        [FIELDS.iter().find(|it| it.0 == name).map_or(name, |it| it.1), index].concat()
    };
    field.split('.').map(rename).collect::<Vec<_>>().join(".")
}
