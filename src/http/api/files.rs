//! The calls about the files that a domain serves.

use std::sync::Arc;

use axum::{
    Json,
    extract::{FromRequest, Request, State},
    http::StatusCode,
};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use super::{ApiRouter, Auth};
use crate::{
    Result,
    app::App,
    http::extract::{Limited, Path},
    model::{account::Scope, site::files::ServedFile},
};

pub(super) fn routes() -> ApiRouter {
    ApiRouter::new().routes(routes!(list_files)).routes(routes!(save_file, remove_file))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
struct FileName {
    /// The domain. The base URL's host names the default one.
    name: String,
    /// Such as `robots.txt` or `.well-known%2Fassetlinks.json`: a slash is written `%2F`.
    path: String,
}

#[derive(Serialize, ToSchema)]
struct DomainFile {
    /// Without its first slash.
    path: String,
    /// Follows from the path.
    content_type: &'static str,
    bytes: usize,
}

impl From<ServedFile> for DomainFile {
    fn from(file: ServedFile) -> Self {
        Self { content_type: file.media_type(), bytes: file.content.len(), path: file.path }
    }
}

#[derive(Serialize, ToSchema)]
struct DomainFiles {
    files: Vec<DomainFile>,
}

/// List the files that a domain serves
///
/// Needs the `admin` scope.
#[utoipa::path(get, path = "/api/v1/domains/{name}/files", tag = "Server",
    params(("name" = String, Path)), responses((status = 200, description = "The files", body = DomainFiles)))]
async fn list_files(
    State(app): State<Arc<App>>,
    Auth(caller): Auth,
    Path(name): Path<String>,
) -> Result<Json<DomainFiles>> {
    let files = app.site.files(&caller, &name)?;
    Ok(Json(DomainFiles { files: files.into_iter().map(Into::into).collect() }))
}

/// Serve a file, or replace it
///
/// Needs the `admin` scope. The body is the file itself: UTF-8 text of up to 64 KiB.
#[utoipa::path(put, path = "/api/v1/domains/{name}/files/{path}", tag = "Server", params(FileName),
    request_body(content = inline(super::document::File), content_type = "application/octet-stream"),
    responses((status = 200, description = "The file", body = DomainFile)))]
async fn save_file(
    State(app): State<Arc<App>>,
    Auth(caller): Auth,
    Path(FileName { name, path }): Path<FileName>,
    request: Request,
) -> Result<Json<DomainFile>> {
    caller.require(Scope::Admin)?;
    let Limited(content) = Limited::from_request(request, &()).await?;
    Ok(Json(app.site.save_file(&caller, &name, &path, &content).await?.into()))
}

/// Stop serving a file
///
/// Needs the `admin` scope.
#[utoipa::path(delete, path = "/api/v1/domains/{name}/files/{path}", tag = "Server", params(FileName),
    responses((status = 204, description = "Removed")))]
async fn remove_file(
    State(app): State<Arc<App>>,
    Auth(caller): Auth,
    Path(FileName { name, path }): Path<FileName>,
) -> Result<StatusCode> {
    app.site.remove_file(&caller, &name, &path).await.map(|()| StatusCode::NO_CONTENT)
}
