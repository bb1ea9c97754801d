//! The calls that import, export and move links.

use std::sync::Arc;

use axum::{
    Json,
    body::Body,
    extract::State,
    http::{HeaderMap, header},
    response::IntoResponse,
};
use utoipa_axum::routes;

use super::{ApiRouter, Auth};
use crate::{
    Error, Kind, Result,
    app::App,
    http::{
        extract::{JsonBody, Query},
        peer,
    },
    msg,
    transfer::{
        ExportOptions, ImportOptions, ImportSummary, MoveReport, MoveRequest, admit_upload, spool,
    },
};

pub(super) fn routes() -> ApiRouter {
    ApiRouter::new()
        .routes(routes!(import_links))
        .routes(routes!(export_links))
        .routes(routes!(move_links))
}

/// Import a file of links
///
/// Needs the `write` scope. The body is the file itself, up to 256 MiB: another shortener's export,
/// ours, a YOURLS dump or click log, a table with a URL column as CSV, `.xlsx` or `.ods`, or a list of
/// URLs. Text may be gzipped. The links belong to the key's user. Check the report's `complete`.
#[utoipa::path(post, path = "/api/v1/import", tag = "Links", params(ImportOptions),
    request_body(content = inline(super::document::File), content_type = "application/octet-stream"),
    responses((status = 200, description = "The report, also if some rows were not taken", body = ImportSummary)))]
async fn import_links(
    State(app): State<Arc<App>>,
    Auth(caller): Auth,
    Query(options): Query<ImportOptions>,
    headers: HeaderMap,
    body: Body,
) -> Result<Json<ImportSummary>> {
    admit_upload(&caller, peer::text(&headers, header::CONTENT_LENGTH)).await?;
    if peer::text(&headers, header::CONTENT_TYPE).starts_with("multipart/") {
        return Err(Error::new(Kind::Malformed, msg!("import-not-a-form")));
    }
    let file = spool(body.into_data_stream()).await?;
    app.transfer.import(&caller, file, &options, &|_| ()).await.map(Json)
}

/// Export links
///
/// Needs the `read` scope. Streams every link that the key may see, without password hashes.
#[utoipa::path(get, path = "/api/v1/export", tag = "Links", params(ExportOptions),
    responses((status = 200, description = "The links",
        content((String = "text/csv"), (String = "application/jsonl")))))]
async fn export_links(
    State(app): State<Arc<App>>,
    Auth(caller): Auth,
    Query(options): Query<ExportOptions>,
) -> Result<impl IntoResponse> {
    let headers = options.format.unwrap_or_default().download_headers("links");
    Ok((headers, Body::from_stream(app.transfer.export(&caller, options).await?)))
}

/// Move links to another domain
///
/// Needs the `write` scope. Moves the key's own links, or all for an `admin` key, with their aliases,
/// clicks and history. Their old addresses stop working.
#[utoipa::path(post, path = "/api/v1/move", tag = "Links", request_body = MoveRequest,
    responses((status = 200, description = "The report, also if some links had to stay", body = MoveReport)))]
async fn move_links(
    State(app): State<Arc<App>>,
    Auth(caller): Auth,
    JsonBody(request): JsonBody<MoveRequest>,
) -> Result<Json<MoveReport>> {
    app.transfer.move_links(&caller, request).await.map(Json)
}
