//! The page for uploading links, and for downloading links and clicks.

mod clicks;
mod moving;
mod report;
mod upload;

use askama::Template;
use axum::{
    body::{Body, Bytes},
    extract::{DefaultBodyLimit, FromRequest, Multipart, Request},
    http::header,
    response::{IntoResponse, Response},
    routing::get,
};
use futures_util::{Stream, StreamExt, stream};

use super::{
    Page, PageRouter,
    form::Form,
    list::{Chip, chips},
};
use crate::{
    Error, Result,
    http::{extract::Query, peer},
    model::{account::Scope, export::ExportFormat},
    msg,
    submissions::Key,
    transfer::{ExportOptions, MAX_UPLOAD_BYTES, admit_upload, spool},
};

const PATH: &str = "/-/tools/transfer";

pub(super) fn routes() -> PageRouter {
    // With room for the form's own lines, so that it is the file's limit that speaks.
    let limit = DefaultBodyLimit::max(MAX_UPLOAD_BYTES + (1 << 20));
    PageRouter::new()
        .route("/-/tools/transfer", get(show).post(receive).layer(limit))
        .route("/-/tools/transfer/export", get(download))
        .merge(clicks::routes())
        .merge(upload::routes())
        .merge(moving::routes())
}

#[derive(Template)]
#[template(path = "transfer/start.html")]
struct Start<'a> {
    page: &'a Page,
    form: &'a Form,
    may_import: bool,
    /// Those of the list of links, if the user came from there.
    filters: Vec<Chip>,
}

fn render(page: &Page, form: &Form) -> Response {
    let (may_import, filters) = (page.caller.may(Scope::Write), chips(page, form));
    form.status(page.render(&Start { page, form, may_import, filters }))
}

async fn show(page: Page, form: Form) -> Result<Response> {
    page.require_user()?;
    Ok(render(&page, &form))
}

async fn receive(page: Page, request: Request) -> Result<Response> {
    page.require_user()?;
    let mut form = Form::default();
    match keep(&page, request).await {
        Ok(key) => Ok(page.redirect(&upload::path(key))),
        Err(error) => form.refuse(error).map(|()| render(&page, &form)),
    }
}

async fn keep(page: &Page, request: Request) -> Result<Key> {
    fn unreadable<E>(_: E) -> Error {
        Error::unreadable_body()
    }
    admit_upload(&page.caller, peer::text(request.headers(), header::CONTENT_LENGTH)).await?;
    let mut parts = Multipart::from_request(request, &()).await.map_err(unreadable)?;
    while let Some(part) = parts.next_field().await.map_err(unreadable)? {
        if part.name() == Some("file") {
            let name = part.file_name().unwrap_or_default().to_owned();
            let file = spool(part).await?;
            if file.metadata()?.len() > 0 {
                return page.app.transfer.keep_upload(&page.caller, &name, file).await;
            }
        }
    }
    Err(Error::invalid("file", msg!("import-empty")))
}

async fn download(page: Page, Query(mut options): Query<ExportOptions>) -> Result<Response> {
    page.require_user()?;
    // Somebody who imports the file elsewhere would own whatever is in it.
    let is_own_work = page.caller.may(Scope::Write) && !page.caller.is_admin();
    options.team.get_or_insert(!is_own_work || options.owner.is_some());
    let format = options.format.unwrap_or_default();
    Ok(file("links", format, page.app.transfer.export(&page.caller, options).await?))
}

/// A download of `what`, such as `links`.
fn file(
    what: &str,
    format: ExportFormat,
    chunks: impl Stream<Item = Result<Bytes>> + Send + 'static,
) -> Response {
    // Excel reads a CSV file as UTF-8 only if it has a byte-order mark.
    let mark = (format == ExportFormat::Csv).then(|| Ok(Bytes::from("\u{feff}")));
    let body = Body::from_stream(stream::iter(mark).chain(chunks));
    let no_store = [(header::CACHE_CONTROL, "no-store")];
    (format.download_headers(what), no_store, body).into_response()
}
