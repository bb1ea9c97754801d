//! Extractors whose refusals are this program's errors, and name the field at fault.

use std::fmt::Display;

use axum::{
    RequestExt,
    body::{Bytes, HttpBody},
    extract::{FromRequest, FromRequestParts, Request},
    http::{StatusCode, header, request::Parts},
};
use serde::{Deserialize, de::DeserializeOwned};

use super::peer;
use crate::{Error, Kind, Result, i18n::Message, msg};

/// The whole body, within the route's size limit.
pub struct Limited(pub Bytes);

impl<S: Send + Sync> FromRequest<S> for Limited {
    type Rejection = Error;

    async fn from_request(request: Request, state: &S) -> Result<Self> {
        // Limiting a body caps its size hint, so a longer announced length is refused unread.
        let request = request.with_limited_body();
        let announced = peer::text(request.headers(), header::CONTENT_LENGTH).parse::<u64>().ok();
        if announced
            .zip(request.body().size_hint().upper())
            .is_some_and(|(length, max)| length > max)
        {
            return Err(too_large());
        }
        Bytes::from_request(request, state).await.map(Self).map_err(|refusal| {
            match refusal.status() {
                StatusCode::PAYLOAD_TOO_LARGE => too_large(),
                _ => Error::unreadable_body(),
            }
        })
    }
}

pub fn too_large() -> Error {
    Error::new(Kind::TooLarge, msg!("body-too-large"))
}

/// A body that is a JSON object, whatever its `Content-Type` says.
pub struct JsonBody<T>(pub T);

impl<S: Send + Sync, T: DeserializeOwned> FromRequest<S> for JsonBody<T> {
    type Rejection = Error;

    async fn from_request(request: Request, state: &S) -> Result<Self> {
        parse_json(&Limited::from_request(request, state).await?.0).map(Self)
    }
}

pub fn parse_json<'a, T: Deserialize<'a>>(bytes: &'a [u8]) -> Result<T> {
    let malformed =
        |cause: &dyn Display| Error::new(Kind::Malformed, msg!("json-invalid", cause = cause));
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    // serde would also take an array, as the fields in order.
    if !bytes.trim_ascii_start().starts_with(b"{") {
        return Err(malformed(&"expected an object"));
    }
    // Tracking the path costs time, so it is done only to explain a failure.
    serde_json::from_slice(bytes).map_err(|cause| {
        let mut json = serde_json::Deserializer::from_slice(bytes);
        match serde_path_to_error::deserialize::<_, T>(&mut json) {
            Err(error) if cause.is_data() => {
                let position = format!(" at line {} column {}", cause.line(), cause.column());
                invalid_field(error.path(), cause.to_string().trim_end_matches(&position))
            }
            _ => malformed(&cause),
        }
    })
}

/// The query string.
pub struct Query<T>(pub T);

impl<S: Sync, T: DeserializeOwned> FromRequestParts<S> for Query<T> {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self> {
        parse_pairs(parts.uri.query().unwrap_or_default().as_bytes()).map(Self)
    }
}

/// Reads `a=1&b=2`. An optional field that is empty counts as left out, as forms send it so.
pub fn parse_pairs<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    serde_path_to_error::deserialize(serde_html_form::Deserializer::from_bytes(bytes))
        .map_err(|error| invalid_field(error.path(), &error.inner().to_string()))
}

fn invalid_field(path: &serde_path_to_error::Path, cause: &str) -> Error {
    let parent = path.iter().next().map(|_| path.to_string());
    // A missing field is named only in the message.
    let missing = cause.strip_prefix("missing field `").map(|name| name.trim_end_matches('`'));
    let field: Vec<_> = parent.as_deref().into_iter().chain(missing).collect();
    let error = Error::new(Kind::Invalid, Message::verbatim(cause));
    if field.is_empty() { error } else { error.at(&field.join(".")) }
}

/// The path's parameters. One that cannot be read names nothing that exists.
pub struct Path<T>(pub T);

impl<S: Send + Sync, T: DeserializeOwned + Send> FromRequestParts<S> for Path<T> {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self> {
        let parameters = axum::extract::Path::from_request_parts(parts, state).await;
        parameters.map(|it| Self(it.0)).map_err(|_| Error::not_found(msg!("page-unknown")))
    }
}
