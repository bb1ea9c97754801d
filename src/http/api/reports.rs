//! The calls about reported links.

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
    model::{link::view::LinkView, time::Time},
    site::ReportedLink,
};

pub(super) fn routes() -> ApiRouter {
    ApiRouter::new()
        .routes(routes!(report_link, list_reports))
        .routes(routes!(close_reports))
        .routes(routes!(ban_reported_link))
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
