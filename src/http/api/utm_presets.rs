//! The calls about UTM presets.

use std::sync::Arc;

use axum::{Json, extract::State, http::StatusCode};
use serde::Serialize;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::{ApiRouter, Auth};
use crate::{
    Result,
    app::App,
    http::extract::{JsonBody, Path},
    model::utm::{Utm, UtmPreset},
};

pub(super) fn routes() -> ApiRouter {
    ApiRouter::new()
        .routes(routes!(list_utm_presets))
        .routes(routes!(save_utm_preset, remove_utm_preset))
}

#[derive(Serialize, ToSchema)]
struct UtmPresets {
    presets: Vec<UtmPreset>,
}

/// List the team's UTM presets
#[utoipa::path(get, path = "/api/v1/utm-presets", tag = "Links",
    responses((status = 200, description = "The presets, by name", body = UtmPresets)))]
async fn list_utm_presets(
    State(app): State<Arc<App>>,
    Auth(caller): Auth,
) -> Result<Json<UtmPresets>> {
    Ok(Json(UtmPresets { presets: app.site.utm_presets(&caller).await? }))
}

/// Add a UTM preset, or replace its values
#[utoipa::path(put, path = "/api/v1/utm-presets/{name}", tag = "Links", params(("name" = String, Path)),
    request_body = Utm, responses((status = 200, description = "The preset", body = UtmPreset)))]
async fn save_utm_preset(
    State(app): State<Arc<App>>,
    Auth(caller): Auth,
    Path(name): Path<String>,
    JsonBody(values): JsonBody<Utm>,
) -> Result<Json<UtmPreset>> {
    app.site.save_utm_preset(&caller, &name, &values).await.map(Json)
}

/// Remove a UTM preset
///
/// Links that were made with it stay as they are.
#[utoipa::path(delete, path = "/api/v1/utm-presets/{name}", tag = "Links",
    params(("name" = String, Path)), responses((status = 204, description = "Removed")))]
async fn remove_utm_preset(
    State(app): State<Arc<App>>,
    Auth(caller): Auth,
    Path(name): Path<String>,
) -> Result<StatusCode> {
    app.site.remove_utm_preset(&caller, &name).await.map(|()| StatusCode::NO_CONTENT)
}
