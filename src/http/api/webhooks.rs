//! The calls about webhooks and their deliveries.

use std::sync::Arc;

use axum::{Json, extract::State, http::StatusCode};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::{ApiRouter, Auth};
use crate::{
    Error, Result,
    app::App,
    http::extract::{JsonBody, Path, Query},
    store::{Delivery, Endpoint, Event},
    webhooks::{DeliveryQuery, EndpointChange},
};

pub(super) fn routes() -> ApiRouter {
    ApiRouter::new()
        .routes(routes!(list_webhooks, add_webhook))
        .routes(routes!(get_webhook, change_webhook, remove_webhook))
        .routes(routes!(list_deliveries))
        .routes(routes!(get_delivery))
        .routes(routes!(resend_delivery))
}

#[derive(Serialize, ToSchema)]
struct Webhooks {
    webhooks: Vec<Endpoint>,
}

/// List the webhooks
///
/// Needs the `admin` scope.
#[utoipa::path(get, path = "/api/v1/webhooks", tag = "Webhooks",
    responses((status = 200, description = "The webhooks", body = Webhooks)))]
async fn list_webhooks(State(app): State<Arc<App>>, Auth(caller): Auth) -> Result<Json<Webhooks>> {
    Ok(Json(Webhooks { webhooks: app.webhooks.list(&caller).await? }))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct NewWebhook {
    url: String,
    #[schema(min_items = 1)]
    events: Vec<Event>,
}

#[derive(Serialize, ToSchema)]
struct AddedWebhook {
    #[serde(flatten)]
    webhook: Endpoint,
    /// What the requests are signed with. It is not shown again.
    secret: String,
}

/// Add a webhook
///
/// Needs the `admin` scope. It gets the events on all links, signed in the Standard Webhooks format.
#[utoipa::path(post, path = "/api/v1/webhooks", tag = "Webhooks", request_body = NewWebhook,
    responses((status = 201, description = "The webhook and its secret", body = AddedWebhook)))]
async fn add_webhook(
    State(app): State<Arc<App>>,
    Auth(caller): Auth,
    JsonBody(new): JsonBody<NewWebhook>,
) -> Result<(StatusCode, Json<AddedWebhook>)> {
    let (webhook, secret) = app.webhooks.add(&caller, &new.url, &new.events).await?;
    Ok((StatusCode::CREATED, Json(AddedWebhook { webhook, secret })))
}

/// Read a webhook
///
/// Needs the `admin` scope.
#[utoipa::path(get, path = "/api/v1/webhooks/{id}", tag = "Webhooks", params(("id" = String, Path)),
    responses((status = 200, description = "The webhook", body = Endpoint)))]
async fn get_webhook(
    State(app): State<Arc<App>>,
    Auth(caller): Auth,
    Path(id): Path<i64>,
) -> Result<Json<Endpoint>> {
    app.webhooks.get(&caller, id).await.map(Json)
}

/// Change a webhook
///
/// Needs the `admin` scope. Whatever is waiting for it is tried at once.
#[utoipa::path(patch, path = "/api/v1/webhooks/{id}", tag = "Webhooks",
    params(("id" = String, Path)), request_body = EndpointChange,
    responses((status = 200, description = "The webhook", body = Endpoint)))]
async fn change_webhook(
    State(app): State<Arc<App>>,
    Auth(caller): Auth,
    Path(id): Path<i64>,
    JsonBody(change): JsonBody<EndpointChange>,
) -> Result<Json<Endpoint>> {
    app.webhooks.change(&caller, id, change).await.map(Json)
}

/// Remove a webhook
///
/// Needs the `admin` scope. Its deliveries, and the events that were waiting for it, go too.
#[utoipa::path(delete, path = "/api/v1/webhooks/{id}", tag = "Webhooks",
    params(("id" = String, Path)), responses((status = 204, description = "Removed")))]
async fn remove_webhook(
    State(app): State<Arc<App>>,
    Auth(caller): Auth,
    Path(id): Path<i64>,
) -> Result<StatusCode> {
    app.webhooks.remove(&caller, id).await.map(|()| StatusCode::NO_CONTENT)
}

#[derive(Serialize, ToSchema)]
struct DeliveryPage {
    deliveries: Vec<Delivery>,
    next_cursor: Option<String>,
}

/// List a webhook's deliveries
///
/// Needs the `admin` scope.
#[utoipa::path(get, path = "/api/v1/webhooks/{id}/deliveries", tag = "Webhooks",
    params(("id" = String, Path), DeliveryQuery),
    responses((status = 200, description = "One page, newest first", body = DeliveryPage)))]
async fn list_deliveries(
    State(app): State<Arc<App>>,
    Auth(caller): Auth,
    Path(id): Path<i64>,
    Query(query): Query<DeliveryQuery>,
) -> Result<Json<DeliveryPage>> {
    let page = app.webhooks.deliveries(&caller, id, &query).await?;
    let next_cursor = page.next.map(|cursor| cursor.to_string());
    Ok(Json(DeliveryPage { deliveries: page.items, next_cursor }))
}

#[derive(Serialize, ToSchema)]
struct DeliveryWithBody {
    #[serde(flatten)]
    delivery: Delivery,
    /// What the endpoint receives.
    #[schema(value_type = Object)]
    body: Box<RawValue>,
}

/// Read a delivery
///
/// Needs the `admin` scope.
#[utoipa::path(get, path = "/api/v1/webhooks/{id}/deliveries/{delivery}", tag = "Webhooks",
    params(("id" = String, Path), ("delivery" = String, Path)),
    responses((status = 200, description = "The delivery and its body", body = DeliveryWithBody)))]
async fn get_delivery(
    State(app): State<Arc<App>>,
    Auth(caller): Auth,
    Path((id, delivery)): Path<(i64, i64)>,
) -> Result<Json<DeliveryWithBody>> {
    let (delivery, body) = app.webhooks.delivery(&caller, id, delivery).await?;
    let body = RawValue::from_string(body).map_err(Error::internal)?;
    Ok(Json(DeliveryWithBody { delivery, body }))
}

/// Send a delivery again
///
/// Needs the `admin` scope. It keeps its `webhook-id`.
#[utoipa::path(post, path = "/api/v1/webhooks/{id}/deliveries/{delivery}/resend", tag = "Webhooks",
    params(("id" = String, Path), ("delivery" = String, Path)),
    responses((status = 202, description = "The delivery, queued", body = Delivery)))]
async fn resend_delivery(
    State(app): State<Arc<App>>,
    Auth(caller): Auth,
    Path((id, delivery)): Path<(i64, i64)>,
) -> Result<(StatusCode, Json<Delivery>)> {
    Ok((StatusCode::ACCEPTED, Json(app.webhooks.resend(&caller, id, delivery).await?)))
}
