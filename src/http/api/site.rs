//! The calls about domains, the blocklist and reported links.

use std::sync::Arc;

use axum::{
    Json,
    extract::State,
    http::{HeaderMap, StatusCode},
};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::{ApiRouter, Auth, Code, InDomain};
use crate::{
    Result,
    app::App,
    http::{
        extract::{JsonBody, Path, Query},
        peer,
    },
    model::{link::view::LinkView, site::Domain, time::Time},
    site::ReportedLink,
};

pub(super) fn routes() -> ApiRouter {
    ApiRouter::new()
        .routes(routes!(list_domains))
        .routes(routes!(save_domain, remove_domain))
        .routes(routes!(list_blocked_hosts))
        .routes(routes!(count_links_to_host, block_host, unblock_host))
        .routes(routes!(report_link, list_reports))
        .routes(routes!(close_reports))
        .routes(routes!(ban_reported_link))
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

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct NewReport {
    /// The short link, or its code in the domain that this request goes to.
    link: String,
    reason: String,
}

/// Report an abusive link
#[utoipa::path(post, path = "/api/v1/reports", tag = "Server", request_body = NewReport,
    security((), ("key" = [])), responses((status = 204, description = "Reported")))]
async fn report_link(
    State(app): State<Arc<App>>,
    Auth(caller): Auth,
    headers: HeaderMap,
    JsonBody(report): JsonBody<NewReport>,
) -> Result<StatusCode> {
    app.site
        .report(&caller, peer::host(&headers), &report.link, &report.reason)
        .await
        .map(|()| StatusCode::NO_CONTENT)
}

#[derive(Serialize, ToSchema)]
struct Report {
    link: LinkView,
    /// If so, `link` has only its code, and the target that was reported.
    deleted: bool,
    /// Where the link led when it was reported, and no longer does.
    former_targets: Vec<String>,
    first_at: Option<Time>,
    reasons: Vec<String>,
}

#[derive(Serialize, ToSchema)]
struct Reports {
    /// The hundred links that have waited longest.
    reports: Vec<Report>,
}

/// List the reported links
///
/// Needs the `admin` scope.
#[utoipa::path(get, path = "/api/v1/reports", tag = "Server",
    responses((status = 200, description = "The queue", body = Reports)))]
async fn list_reports(State(app): State<Arc<App>>, Auth(caller): Auth) -> Result<Json<Reports>> {
    let report = |reported: ReportedLink| Report {
        former_targets: reported.former_targets(),
        deleted: reported.is_deleted,
        link: reported.link.view(&app.cache.site()),
        first_at: reported.reports.first().map(|report| report.at),
        reasons: reported.reports.into_iter().map(|report| report.reason).collect(),
    };
    Ok(Json(Reports {
        reports: app.site.reported(&caller).await?.into_iter().map(report).collect(),
    }))
}

/// Take a link off the queue
///
/// Needs the `admin` scope.
#[utoipa::path(delete, path = "/api/v1/reports/{code}", tag = "Server", params(Code, InDomain),
    responses((status = 204, description = "Closed")))]
async fn close_reports(
    State(app): State<Arc<App>>,
    Auth(caller): Auth,
    Path(Code { code }): Path<Code>,
    Query(InDomain { domain }): Query<InDomain>,
) -> Result<StatusCode> {
    app.site
        .close_reports_of(&caller, domain.as_deref(), &code)
        .await
        .map(|()| StatusCode::NO_CONTENT)
}

/// Ban a link, even a deleted one
///
/// Its owner cannot enable it or take its codes again. Needs the `admin` scope.
#[utoipa::path(post, path = "/api/v1/reports/{code}/ban", tag = "Server", params(Code, InDomain),
    responses((status = 204, description = "Banned")))]
async fn ban_reported_link(
    State(app): State<Arc<App>>,
    Auth(caller): Auth,
    Path(Code { code }): Path<Code>,
    Query(InDomain { domain }): Query<InDomain>,
) -> Result<StatusCode> {
    app.site.ban_code(&caller, domain.as_deref(), &code).await.map(|()| StatusCode::NO_CONTENT)
}
