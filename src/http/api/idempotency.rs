//! The `Idempotency-Key` header of the calls that create links.

use axum::{
    body::Bytes,
    extract::{FromRequest, Request},
    http::HeaderName,
};

use crate::{
    Result,
    http::extract::Limited,
    model::{
        account::Caller,
        link::idempotency::{KeyedRequest, malformed_key},
    },
};

static HEADER: HeaderName = HeaderName::from_static("idempotency-key");

#[derive(utoipa::IntoParams)]
#[into_params(parameter_in = Header)]
#[expect(dead_code, reason = "it only describes the header")]
pub(super) struct IdempotencyKey {
    /// Up to 255 ASCII characters, such as a UUID. For 24 hours, the same caller with the same key and
    /// body gets the same links. Another body answers 422.
    #[param(rename = "Idempotency-Key", value_type = Option<String>, nullable = false)]
    key: Option<String>,
}

/// The body of a request to `call` and, if it has the header, what tells its repeats.
pub(super) async fn keyed_body(
    caller: &Caller,
    call: &str,
    request: Request,
) -> Result<(Bytes, Option<KeyedRequest>)> {
    let mut keys = request.headers().get_all(&HEADER).iter();
    let (key, None) = (keys.next().cloned(), keys.next()) else { return Err(malformed_key()) };
    let Limited(body) = Limited::from_request(request, &()).await?;
    let keyed =
        key.map(|key| KeyedRequest::new(caller, key.as_bytes(), call, &body)).transpose()?;
    Ok((body, keyed))
}
