//! The calls about how visitors' pages look.

use std::sync::Arc;

use axum::{
    Json,
    body::Body,
    extract::State,
    http::{HeaderMap, StatusCode},
};
use utoipa_axum::routes;

use super::{ApiRouter, Auth};
use crate::{
    Result,
    app::App,
    http::{appearance::read_upload, extract::JsonBody},
    model::{account::Scope, site::Appearance},
};

pub(super) fn routes() -> ApiRouter {
    ApiRouter::new()
        .routes(routes!(read_appearance, save_appearance))
        .routes(routes!(save_logo, remove_logo))
}

/// Read how visitors' pages look
///
/// Needs the `admin` scope.
#[utoipa::path(get, path = "/api/v1/appearance", tag = "Server",
    responses((status = 200, description = "The appearance", body = Appearance)))]
async fn read_appearance(
    State(app): State<Arc<App>>,
    Auth(caller): Auth,
) -> Result<Json<Appearance>> {
    app.site.appearance(&caller).map(Json)
}

/// Set how visitors' pages look
///
/// Needs the `admin` scope. A field that is left out is cleared; the logo stays.
#[utoipa::path(put, path = "/api/v1/appearance", tag = "Server", request_body = Appearance,
    responses((status = 200, description = "The appearance", body = Appearance)))]
async fn save_appearance(
    State(app): State<Arc<App>>,
    Auth(caller): Auth,
    JsonBody(appearance): JsonBody<Appearance>,
) -> Result<Json<Appearance>> {
    app.site.save_appearance(&caller, &appearance).await.map(Json)
}

/// Set the logo
///
/// Needs the `admin` scope. The body is a PNG of up to 1 MiB and 2,048 pixels a side. Anybody can
/// then fetch it from `/-/logo.png`.
#[utoipa::path(put, path = "/api/v1/appearance/logo", tag = "Server",
    request_body(content = inline(super::document::File), content_type = "image/png"),
    responses((status = 204, description = "Set")))]
async fn save_logo(
    State(app): State<Arc<App>>,
    Auth(caller): Auth,
    headers: HeaderMap,
    body: Body,
) -> Result<StatusCode> {
    caller.require(Scope::Admin)?;
    let png = read_upload(&headers, body).await?;
    app.site.save_logo(&caller, png).await.map(|()| StatusCode::NO_CONTENT)
}

/// Remove the logo
///
/// Needs the `admin` scope.
#[utoipa::path(delete, path = "/api/v1/appearance/logo", tag = "Server",
    responses((status = 204, description = "Removed")))]
async fn remove_logo(State(app): State<Arc<App>>, Auth(caller): Auth) -> Result<StatusCode> {
    app.site.remove_logo(&caller).await.map(|()| StatusCode::NO_CONTENT)
}
