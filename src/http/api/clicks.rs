//! The calls that hand single clicks to other programs.

use std::sync::Arc;

use axum::{
    Json,
    body::Body,
    extract::{RawQuery, State},
    response::IntoResponse,
};
use serde::Deserialize;
use utoipa_axum::routes;

use super::{ApiRouter, Auth, stats::parse};
use crate::{
    Result,
    app::App,
    http::extract::Query,
    model::{click::filter::DimensionQuery, export::ExportFormat},
    statistics::{ClickFeed, FeedQuery, StatsQuery, Subject},
};

pub(super) fn routes() -> ApiRouter {
    ApiRouter::new().routes(routes!(follow_clicks)).routes(routes!(export_clicks))
}

/// Follow all visible clicks
///
/// Oldest first, bots included. Ask again with `next_cursor`, on any node, to miss no click and repeat
/// none.
#[utoipa::path(get, path = "/api/v1/clicks", tag = "Statistics", params(FeedQuery),
    responses((status = 200, description = "The next clicks", body = ClickFeed),
        (status = 410, description = "Retention has deleted clicks after the cursor",
            body = crate::http::problem::Problem, content_type = "application/problem+json")))]
async fn follow_clicks(
    State(app): State<Arc<App>>,
    Auth(caller): Auth,
    Query(query): Query<FeedQuery>,
) -> Result<Json<ClickFeed>> {
    app.statistics.feed(&caller, &query).await.map(Json)
}

#[derive(Deserialize, utoipa::IntoParams)]
#[into_params(parameter_in = Query)]
struct Export {
    /// `csv` by default.
    #[param(inline)]
    format: Option<ExportFormat>,
    /// Only the clicks of the link with this code.
    code: Option<String>,
}

/// Export single clicks
///
/// Streams the clicks of any range, in no particular order, with the fields that they have in the feed.
#[utoipa::path(get, path = "/api/v1/clicks/export", tag = "Statistics",
    params(Export, StatsQuery, DimensionQuery),
    responses((status = 200, description = "The clicks",
        content((String = "text/csv"), (String = "application/jsonl")))))]
async fn export_clicks(
    State(app): State<Arc<App>>,
    Auth(caller): Auth,
    RawQuery(query): RawQuery,
) -> Result<impl IntoResponse> {
    let (Export { format, code }, query): (_, StatsQuery) = parse(query, &["format", "code"])?;
    let link = match code {
        Some(code) => Some(app.links.get(&caller, query.domain.as_deref(), &code).await?),
        None => None,
    };
    let subject = link.as_ref().map_or(Subject::Visible, Subject::Link);
    let (filter, format) =
        (app.statistics.filter(&caller, subject, &query)?, format.unwrap_or_default());
    let lines = app.statistics.export(&filter, format).await?;
    Ok((format.download_headers("clicks"), Body::from_stream(lines)))
}
