//! Extractors whose refusals are this program's errors, and name the field at fault.

use std::{fmt::Display, time::Duration};

use axum::{
    body::{Body, Bytes},
    extract::{FromRequest, FromRequestParts, Request},
    http::{HeaderMap, header, request::Parts},
};
use futures_util::TryStreamExt;
use serde::{Deserialize, de::DeserializeOwned};

use super::{BODY_TIMEOUT, MAX_BODY_BYTES, peer};
use crate::{Error, Kind, Result, admission, i18n::Message, model::link::fields::at_most, msg};

/// A body is parsed, checked, stored and repeated in the answer, and each step has a copy.
const MEMORY_PER_BODY_BYTE: usize = 4;

/// A body that arrives more slowly than this, in bytes a second, would hold its memory for too long.
const SLOWEST_UPLOAD: u64 = 32 * 1024;

/// More than the largest form has. Each field takes far more memory than its text.
const MAX_FORM_FIELDS: usize = 4096;

/// As an extension of a route: the most that its bodies may hold.
#[derive(Clone, Copy)]
pub struct BodyLimit(pub usize);

/// The whole body, within the route's size limit. A layer that has read it passes it on as an extension.
#[derive(Clone)]
pub struct Limited(pub Bytes);

impl<S: Sync> FromRequest<S> for Limited {
    type Rejection = Error;

    async fn from_request(request: Request, _: &S) -> Result<Self> {
        let (mut parts, body) = request.into_parts();
        if let Some(read) = parts.extensions.remove() {
            return Ok(read);
        }
        let BodyLimit(max) = parts.extensions.get().copied().unwrap_or(BodyLimit(MAX_BODY_BYTES));
        read_body(&parts.headers, body, max).await.map(Self)
    }
}

/// Reads a body of up to `max` bytes, once there is memory for it. A longer one is refused unread.
pub async fn read_body(headers: &HeaderMap, body: Body, max: usize) -> Result<Bytes> {
    let announced = peer::text(headers, header::CONTENT_LENGTH).parse::<usize>().ok();
    let size = announced.unwrap_or(max);
    if size > max {
        return Err(too_large());
    }
    admission::reserve(size * MEMORY_PER_BODY_BYTE).await?;
    // Copied as they come: a chunk keeps the connection's whole buffer alive, however short it is.
    let (mut chunks, mut bytes) =
        (body.into_data_stream(), Vec::with_capacity(announced.unwrap_or(0)));
    let reading = async {
        while let Some(chunk) = chunks.try_next().await.map_err(|_| Error::unreadable_body())? {
            bytes.extend_from_slice(&chunk);
            if bytes.len() > max {
                return Err(too_large());
            }
        }
        Ok(())
    };
    let limit = BODY_TIMEOUT + Duration::from_secs(size as u64 / SLOWEST_UPLOAD);
    tokio::time::timeout(limit, reading).await.map_err(|_| Error::unreadable_body())??;
    Ok(bytes.into())
}

/// The names and values in a form's body or a query string.
pub fn form_fields(bytes: &[u8]) -> Result<impl Iterator<Item = (String, String)>> {
    let fields = url::form_urlencoded::parse(bytes);
    at_most("fields", fields.count(), MAX_FORM_FIELDS, msg!("too-many-fields"))
        .map(|()| fields.into_owned())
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
    let error = Error::new(Kind::Invalid, Message::verbatim(without_rust_types(cause)));
    if field.is_empty() { error } else { error.at(&field.join(".")) }
}

/// serde says what it expected by the name of a Rust type, such as `i64`.
fn without_rust_types(cause: &str) -> String {
    let (found, expected) = cause.rsplit_once("expected ").unwrap_or((cause, ""));
    match expected {
        "i8" | "i16" | "i32" | "i64" => format!("{found}expected a whole number"),
        "u8" | "u16" | "u32" | "u64" | "usize" => {
            format!("{found}expected a whole number that is neither negative nor too large")
        }
        _ if expected.starts_with("struct ") => format!("{found}expected an object"),
        _ if cause == "invalid digit found in string" => {
            "expected a whole number, in digits alone".into()
        }
        _ => cause.into(),
    }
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
