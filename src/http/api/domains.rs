//! The calls about domains.

use std::sync::Arc;

use axum::{Json, extract::State, http::StatusCode};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::{ApiRouter, Auth};
use crate::{
    Result,
    app::App,
    http::extract::{JsonBody, Path},
    model::site::Domain,
};

pub(super) fn routes() -> ApiRouter {
    ApiRouter::new().routes(routes!(list_domains)).routes(routes!(save_domain, remove_domain))
}

#[derive(Serialize, ToSchema)]
struct Domains {
    domains: Vec<Domain>,
}

/// List the domains
#[utoipa::path(get, path = "/api/v1/domains", tag = "Server",
    responses((status = 200, description = "The default domain, then the others", body = Domains)))]
async fn list_domains(State(app): State<Arc<App>>, Auth(caller): Auth) -> Result<Json<Domains>> {
    Ok(Json(Domains { domains: app.site.domains(&caller)? }))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Redirects {
    /// Where the bare domain redirects.
    root_url: Option<String>,
    /// Where an unknown code redirects.
    not_found_url: Option<String>,
}

/// Add a domain, or set its redirects
///
/// Needs the `admin` scope. The base URL's host names the default domain.
#[utoipa::path(put, path = "/api/v1/domains/{name}", tag = "Server", params(("name" = String, Path)),
    request_body = Redirects, responses((status = 200, description = "The domain", body = Domain)))]
async fn save_domain(
    State(app): State<Arc<App>>,
    Auth(caller): Auth,
    Path(name): Path<String>,
    JsonBody(Redirects { root_url, not_found_url }): JsonBody<Redirects>,
) -> Result<Json<Domain>> {
    app.site.save_domain(&caller, &Domain { name, root_url, not_found_url }).await.map(Json)
}

/// Remove a domain that has no links
///
/// Needs the `admin` scope.
#[utoipa::path(delete, path = "/api/v1/domains/{name}", tag = "Server",
    params(("name" = String, Path)), responses((status = 204, description = "Removed")))]
async fn remove_domain(
    State(app): State<Arc<App>>,
    Auth(caller): Auth,
    Path(name): Path<String>,
) -> Result<StatusCode> {
    app.site.remove_domain(&caller, &name).await.map(|()| StatusCode::NO_CONTENT)
}
