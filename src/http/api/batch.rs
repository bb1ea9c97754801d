//! The calls that act on many links at once.

use std::sync::Arc;

use axum::{
    Extension, Json,
    extract::{Request, State},
    http::{StatusCode, header},
    response::IntoResponse,
};
use serde::{Deserialize, Serialize, de::IgnoredAny};
use serde_json::value::RawValue;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::{
    ApiRouter, Auth,
    idempotency::{IdempotencyKey, keyed_body},
    links::NewLink,
};
use crate::{
    Error, Kind, Result,
    app::App,
    http::{
        MAX_BODY_BYTES,
        extract::{BodyLimit, JsonBody, parse_json, too_large},
        problem::Problem,
    },
    links::{BulkAction, MAX_BATCH, MAX_BULK, unknown},
    model::{
        account::Scope,
        link::{fields::at_most, view::CreatedLink},
    },
    msg,
};

const MAX_BATCH_BYTES: usize = 8 << 20;

pub(super) fn routes() -> ApiRouter {
    let create = ApiRouter::new().routes(routes!(create_links));
    create.layer(Extension(BodyLimit(MAX_BATCH_BYTES))).routes(routes!(bulk))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Batch<'a> {
    /// Up to 1,000, of 64 KiB each and 8 MiB together.
    #[serde(borrow)]
    #[schema(value_type = Vec<NewLink>)]
    links: Vec<&'a RawValue>,
}

/// A [`Batch`] whose links take no memory, so that millions of them can be counted and refused.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Size {
    links: Vec<IgnoredAny>,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
enum BatchResult {
    Link(CreatedLink),
    Error(Problem),
}

#[derive(Serialize, ToSchema)]
struct BatchResults {
    /// In the order of the request.
    results: Vec<BatchResult>,
}

/// Create many links
///
/// Each link succeeds or fails alone. If some are beyond the rate, the answer has `Retry-After`; if
/// all are beyond a key's, it is a 429.
#[utoipa::path(post, path = "/api/v1/links/batch", tag = "Links", request_body = Batch,
    params(IdempotencyKey),
    security((), ("key" = [])),
    responses((status = 200, description = "What became of each", body = BatchResults)))]
async fn create_links(
    State(app): State<Arc<App>>,
    Auth(caller): Auth,
    request: Request,
) -> Result<impl IntoResponse> {
    caller.require(Scope::Create)?;
    let (body, keyed) = keyed_body(&caller, "batch", request).await?;
    at_most("links", parse_json::<Size>(&body)?.links.len(), MAX_BATCH, msg!("too-many-links"))?;
    // Each is parsed only when its turn comes, and the body is freed with the last.
    let links = parse_json::<Batch>(&body)?.links.into_iter();
    let links: Vec<_> = links.map(|link| body.slice_ref(link.get().as_bytes())).collect();
    drop(body);
    let requests = links.into_iter().map(|link| match link.len() > MAX_BODY_BYTES {
        true => Err(too_large()),
        false => parse_json(&link),
    });
    let result = |outcome| match outcome {
        Ok(created) => BatchResult::Link(app.links.created_view(&caller, created)),
        Err(error) => BatchResult::Error(Problem::from(&error)),
    };
    let outcomes = match keyed {
        Some(keyed) => app.links.create_once(&caller, keyed, requests).await?,
        None => app.links.create_many(&caller, requests).await?,
    };
    let waits = Vec::from_iter(outcomes.iter().filter_map(|it| wait_for(it.as_ref().err()?)));
    let is_key_spent = caller.key.is_some() && waits.len() == outcomes.len();
    if let Some(Err(error)) = outcomes.last().filter(|_| is_key_spent) {
        return Err(error.clone());
    }
    let retry_after = waits.last().map(|seconds| [(header::RETRY_AFTER, seconds.to_string())]);
    Ok((retry_after, Json(BatchResults { results: outcomes.into_iter().map(result).collect() })))
}

fn wait_for(error: &Error) -> Option<u64> {
    let Kind::RateLimited { retry_after_seconds } = error.kind else { return None };
    Some(retry_after_seconds)
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Bulk {
    /// Up to 200.
    codes: Vec<String>,
    /// The links' domain, if it is not the default one.
    domain: Option<String>,
    action: BulkAction,
    /// For `tag` and `untag`.
    tag: Option<String>,
    /// For `transfer`: the name of the user to hand the links over to.
    owner: Option<String>,
}

/// Tag, disable, enable, hand over or delete many links
///
/// It is done to all of them or to none.
#[utoipa::path(post, path = "/api/v1/bulk", tag = "Links", request_body = Bulk,
    responses((status = 204, description = "Done")))]
async fn bulk(
    State(app): State<Arc<App>>,
    Auth(caller): Auth,
    JsonBody(bulk): JsonBody<Bulk>,
) -> Result<StatusCode> {
    caller.require(Scope::Write)?;
    at_most("codes", bulk.codes.len(), MAX_BULK, msg!("too-many-links"))?;
    let codes: Vec<_> = bulk.codes.iter().map(String::as_str).collect();
    let domain = caller.domain_meant(bulk.domain.as_deref(), &app.cache.site())?;
    let ids = app.links.ids_of(domain, &codes).await?;
    let links = app.links.get_all(&caller, &Vec::from_iter(ids.iter().flatten().copied())).await?;
    if let Some(position) = ids.iter().position(|&id| !links.iter().any(|link| Some(link.id) == id))
    {
        return Err(unknown().at(&format!("codes[{position}]")));
    }
    let value = if bulk.action == BulkAction::Transfer { bulk.owner } else { bulk.tag };
    app.links.bulk(&caller, links, bulk.action, &value.unwrap_or_default()).await?;
    Ok(StatusCode::NO_CONTENT)
}
