//! The calls about shared reports.

use std::sync::Arc;

use axum::{Json, extract::State, http::StatusCode};
use serde::Serialize;
use utoipa::ToSchema;
use utoipa_axum::routes;

use crate::{
    Result,
    app::App,
    http::{
        api::{ApiRouter, Auth},
        extract::{JsonBody, Path},
    },
    statistics::{NewShare, ShareView},
};

pub(super) fn routes() -> ApiRouter {
    ApiRouter::new().routes(routes!(list_shares, create_share)).routes(routes!(end_share))
}

#[derive(Serialize, ToSchema)]
struct Shares {
    shares: Vec<ShareView>,
}

/// List the shared reports
///
/// The caller's own, or everybody's for an administrator; the newest first.
#[utoipa::path(get, path = "/api/v1/shares", tag = "Statistics",
    responses((status = 200, description = "The reports that still work", body = Shares)))]
async fn list_shares(State(app): State<Arc<App>>, Auth(caller): Auth) -> Result<Json<Shares>> {
    Ok(Json(Shares { shares: app.statistics.shares(&caller).await? }))
}

/// Share a report of a link or a tag
///
/// Whoever has its `url` can read it without a login.
#[utoipa::path(post, path = "/api/v1/shares", tag = "Statistics", request_body = NewShare,
    responses((status = 201, description = "The report", body = ShareView)))]
async fn create_share(
    State(app): State<Arc<App>>,
    Auth(caller): Auth,
    JsonBody(new): JsonBody<NewShare>,
) -> Result<(StatusCode, Json<ShareView>)> {
    Ok((StatusCode::CREATED, Json(app.statistics.share(&caller, new).await?)))
}

/// End a shared report
#[utoipa::path(delete, path = "/api/v1/shares/{id}", tag = "Statistics",
    params(("id" = String, Path, description = "The report's ID.")),
    responses((status = 204, description = "Its address no longer works")))]
async fn end_share(
    State(app): State<Arc<App>>,
    Auth(caller): Auth,
    Path(id): Path<i64>,
) -> Result<StatusCode> {
    app.statistics.end_share(&caller, id).await.map(|()| StatusCode::NO_CONTENT)
}
