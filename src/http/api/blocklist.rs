//! The calls about the blocklist.

use std::sync::Arc;

use axum::{Json, extract::State, http::StatusCode};
use serde::Serialize;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::{ApiRouter, Auth};
use crate::{Result, app::App, http::extract::Path};

pub(super) fn routes() -> ApiRouter {
    ApiRouter::new().routes(routes!(list_blocked_hosts)).routes(routes!(
        count_links_to_host,
        block_host,
        unblock_host
    ))
}

#[derive(Serialize, ToSchema)]
struct Blocklist {
    hosts: Vec<String>,
}

/// List the blocked hosts
///
/// Needs the `admin` scope.
#[utoipa::path(get, path = "/api/v1/blocklist", tag = "Server",
    responses((status = 200, description = "The hosts", body = Blocklist)))]
async fn list_blocked_hosts(
    State(app): State<Arc<App>>,
    Auth(caller): Auth,
) -> Result<Json<Blocklist>> {
    Ok(Json(Blocklist { hosts: app.site.blocked_hosts(&caller)? }))
}

#[derive(Serialize, ToSchema)]
struct Stopped {
    /// Not counting those that are blocked already.
    links: usize,
}

/// Count the links that blocking a host would stop
///
/// Needs the `admin` scope. It changes nothing.
#[utoipa::path(get, path = "/api/v1/blocklist/{host}", tag = "Server",
    params(("host" = String, Path)), responses((status = 200, description = "The count", body = Stopped)))]
async fn count_links_to_host(
    State(app): State<Arc<App>>,
    Auth(caller): Auth,
    Path(host): Path<String>,
) -> Result<Json<Stopped>> {
    Ok(Json(Stopped { links: app.site.count_links_to(&caller, &[&host]).await? }))
}

/// Block a host and those below it
///
/// Needs the `admin` scope. Existing links that can lead there stop too.
#[utoipa::path(put, path = "/api/v1/blocklist/{host}", tag = "Server",
    params(("host" = String, Path)), responses((status = 204, description = "Blocked")))]
async fn block_host(
    State(app): State<Arc<App>>,
    Auth(caller): Auth,
    Path(host): Path<String>,
) -> Result<StatusCode> {
    app.site.block_hosts(&caller, &[&host]).await.map(|()| StatusCode::NO_CONTENT)
}

/// Unblock a host
///
/// Needs the `admin` scope.
#[utoipa::path(delete, path = "/api/v1/blocklist/{host}", tag = "Server",
    params(("host" = String, Path)), responses((status = 204, description = "Unblocked")))]
async fn unblock_host(
    State(app): State<Arc<App>>,
    Auth(caller): Auth,
    Path(host): Path<String>,
) -> Result<StatusCode> {
    app.site.unblock_host(&caller, &host).await.map(|()| StatusCode::NO_CONTENT)
}
