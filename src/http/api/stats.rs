//! The calls about clicks, and what they led to.

mod conversions;
mod shares;

use std::sync::Arc;

use axum::{
    Json,
    extract::{RawQuery, State},
    http::StatusCode,
    response::{IntoResponse, Response},
};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use super::{ApiRouter, Auth, Code, InDomain, partition_query, split_query};
use crate::{
    Result,
    app::App,
    http::extract::{Path, Query, parse_pairs},
    model::{
        account::{Caller, Scope},
        click::{ClickView, dimension::Dimension, filter::DimensionQuery},
        named::named_enum,
    },
    statistics::{Comparison, Stats, StatsQuery, Subject, UnknownCodes},
};

pub(super) fn routes() -> ApiRouter {
    ApiRouter::new()
        .routes(routes!(get_stats))
        .routes(routes!(get_link_stats))
        .routes(routes!(compare_stats))
        .routes(routes!(list_clicks, erase_clicks))
        .routes(routes!(list_unknown_codes))
        .merge(conversions::routes())
        .merge(shares::routes())
}

named_enum! {
    StatsFormat {
        Json = "json",
        Csv = "csv",
    }
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Format {
    /// JSON by default.
    #[param(inline)]
    format: Option<StatsFormat>,
}

/// Reads the parameters with these `names` as `Own`, and all others as a question about clicks.
pub(super) fn parse<Own: DeserializeOwned>(
    query: Option<String>,
    names: &[&str],
) -> Result<(Own, StatsQuery)> {
    let is_dimension = |name: &str| Dimension::named(name).is_some();
    let (dimensions, rest) = partition_query(&query.unwrap_or_default(), is_dimension);
    let (own, query) = split_query(Some(rest), names)?;
    Ok((own, StatsQuery { dimensions: parse_pairs(dimensions.as_bytes())?, ..query }))
}

async fn answer(
    app: &App,
    caller: &Caller,
    subject: Subject<'_>,
    (Format { format }, query): &(Format, StatsQuery),
) -> Result<Response> {
    let filter = app.statistics.filter(caller, subject, query)?;
    let stats = app.statistics.count(&filter).await?;
    Ok(match format {
        Some(StatsFormat::Csv) => stats.to_csv()?.into_response(),
        _ => Json(stats).into_response(),
    })
}

/// Get the statistics of all visible links
#[utoipa::path(get, path = "/api/v1/stats", tag = "Statistics", params(StatsQuery, DimensionQuery, Format),
    responses((status = 200, description = "The statistics",
        content((Stats = "application/json"), ("text/csv")))))]
async fn get_stats(
    State(app): State<Arc<App>>,
    Auth(caller): Auth,
    RawQuery(query): RawQuery,
) -> Result<Response> {
    answer(&app, &caller, Subject::Visible, &parse(query, &["format"])?).await
}

/// Get a link's statistics
#[utoipa::path(get, path = "/api/v1/links/{code}/stats", tag = "Statistics",
    params(Code, StatsQuery, DimensionQuery, Format),
    responses((status = 200, description = "The statistics",
        content((Stats = "application/json"), ("text/csv")))))]
async fn get_link_stats(
    State(app): State<Arc<App>>,
    Auth(caller): Auth,
    Path(Code { code }): Path<Code>,
    RawQuery(query): RawQuery,
) -> Result<Response> {
    let query: (Format, StatsQuery) = parse(query, &["format"])?;
    let link = app.links.get(&caller, query.1.domain.as_deref(), &code).await?;
    answer(&app, &caller, Subject::Link(&link), &query).await
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Compared {
    /// A code or a short link. It may be repeated, and so may `tag`.
    #[serde(default)]
    #[param(required = false)]
    code: Vec<String>,
    #[serde(default)]
    #[param(ignore)]
    tag: Vec<String>,
    /// JSON by default.
    #[param(inline)]
    format: Option<StatsFormat>,
}

/// Compare links or tags
///
/// Each `code` and each `tag` gives one line, and there may be five in all.
#[utoipa::path(get, path = "/api/v1/stats/compare", tag = "Statistics",
    params(Compared, StatsQuery, DimensionQuery),
    responses((status = 200, description = "The lines",
        content((Comparison = "application/json"), ("text/csv")))))]
async fn compare_stats(
    State(app): State<Arc<App>>,
    Auth(caller): Auth,
    RawQuery(query): RawQuery,
) -> Result<Response> {
    let (Compared { code, tag, format }, query) = parse(query, &["code", "tag", "format"])?;
    let comparison = app.statistics.compare(&caller, &code, &tag, &query).await?;
    Ok(match format {
        Some(StatsFormat::Csv) => comparison.to_csv()?.into_response(),
        _ => Json(comparison).into_response(),
    })
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Paging {
    /// 50 by default.
    #[param(minimum = 1, maximum = 1000)]
    limit: Option<usize>,
    /// `next_cursor` of the page before.
    cursor: Option<String>,
}

#[derive(Serialize, ToSchema)]
struct ClickPage {
    clicks: Vec<ClickView>,
    /// Null on the last page.
    next_cursor: Option<String>,
}

/// List a link's single clicks
///
/// Newest first, bots included.
#[utoipa::path(get, path = "/api/v1/links/{code}/clicks", tag = "Statistics",
    params(Code, Paging, StatsQuery, DimensionQuery),
    responses((status = 200, description = "A page of clicks", body = ClickPage)))]
async fn list_clicks(
    State(app): State<Arc<App>>,
    Auth(caller): Auth,
    Path(Code { code }): Path<Code>,
    RawQuery(query): RawQuery,
) -> Result<Json<ClickPage>> {
    let (Paging { limit, cursor }, query): (_, StatsQuery) = parse(query, &["limit", "cursor"])?;
    let link = app.links.get(&caller, query.domain.as_deref(), &code).await?;
    let filter = app.statistics.filter(&caller, Subject::Link(&link), &query)?;
    let page = app.statistics.clicks(&filter, cursor.as_deref(), limit).await?;
    Ok(Json(ClickPage { clicks: page.items, next_cursor: page.next.map(|it| it.to_string()) }))
}

/// Erase a link's clicks and conversions
#[utoipa::path(delete, path = "/api/v1/links/{code}/clicks", tag = "Statistics",
    params(Code, InDomain), responses((status = 204, description = "Erased")))]
async fn erase_clicks(
    State(app): State<Arc<App>>,
    Auth(caller): Auth,
    Path(Code { code }): Path<Code>,
    Query(InDomain { domain }): Query<InDomain>,
) -> Result<StatusCode> {
    caller.require(Scope::Write)?;
    let link = app.links.get(&caller, domain.as_deref(), &code).await?;
    app.statistics.erase(&caller, &link).await.map(|()| StatusCode::NO_CONTENT)
}

/// List the most requested unknown codes
///
/// Needs the `admin` scope.
#[utoipa::path(get, path = "/api/v1/unknown-codes", tag = "Statistics",
    responses((status = 200, description = "The codes", body = UnknownCodes)))]
async fn list_unknown_codes(
    State(app): State<Arc<App>>,
    Auth(caller): Auth,
) -> Result<Json<UnknownCodes>> {
    app.statistics.unknown_codes(&caller).await.map(Json)
}
