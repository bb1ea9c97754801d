//! The page for uploading and downloading links.

use askama::Template;
use axum::{
    body::{Body, Bytes},
    extract::{DefaultBodyLimit, FromRequest, Multipart, Request},
    http::header,
    response::{IntoResponse, Response},
    routing::get,
};
use futures_util::{StreamExt, stream};

use super::{Page, PageRouter, form::Form};
use crate::{
    Error, Result,
    http::{extract::Query, peer},
    model::account::Scope,
    msg,
    transfer::{
        DateOrder, ExportFormat, ExportOptions, ImportOptions, ImportSummary, MAX_UPLOAD_BYTES,
        admit_upload, spool,
    },
};

const OPTIONS: [&str; 4] = ["dry_run", "date_order", "encoding", "tz"];
const MAX_OPTION_BYTES: usize = 256;

pub(super) fn routes() -> PageRouter {
    // With room for the other fields, so that it is the file's own limit that speaks.
    let limit = DefaultBodyLimit::max(MAX_UPLOAD_BYTES + (1 << 20));
    PageRouter::new()
        .route("/-/tools/transfer", get(show).post(upload).layer(limit))
        .route("/-/tools/transfer/export", get(download))
}

#[derive(Template)]
#[template(path = "transfer.html")]
struct Transfer<'a> {
    page: &'a Page,
    form: &'a Form,
    may_import: bool,
    /// Whether the folded options hold a value or an error.
    options_open: bool,
    report: Option<ImportSummary>,
}

fn render(page: &Page, form: &Form, report: Option<ImportSummary>) -> Response {
    let may_import = page.caller.may(Scope::Write);
    let options_open =
        OPTIONS[1..].iter().any(|name| form.has(name) || form.error_at(page, name).is_some());
    form.status(page.render(&Transfer { page, form, may_import, options_open, report }))
}

async fn show(page: Page) -> Result<Response> {
    page.require_user()?;
    Ok(render(&page, &Form::default(), None))
}

async fn upload(page: Page, request: Request) -> Result<Response> {
    page.require_user()?;
    let mut form = Form::default();
    let report = match import(&page, request, &mut form).await {
        Ok(report) => Some(report),
        Err(error) => form.refuse(error).map(|()| None)?,
    };
    Ok(render(&page, &form, report))
}

async fn import(page: &Page, request: Request, form: &mut Form) -> Result<ImportSummary> {
    fn unreadable<E>(_: E) -> Error {
        Error::unreadable_body()
    }
    admit_upload(&page.caller, peer::text(request.headers(), header::CONTENT_LENGTH)).await?;
    let mut parts = Multipart::from_request(request, &()).await.map_err(unreadable)?;
    let mut file = None;
    while let Some(mut part) = parts.next_field().await.map_err(unreadable)? {
        if part.name() == Some("file") {
            file = Some(spool(part).await?);
        } else if let Some(name) = OPTIONS.into_iter().find(|name| part.name() == Some(name)) {
            let mut value = Vec::new();
            while let Some(chunk) = part.chunk().await.map_err(unreadable)? {
                value.extend(chunk.iter().take(MAX_OPTION_BYTES - value.len()));
            }
            form.set(name, String::from_utf8_lossy(&value).trim());
        }
    }
    let options = ImportOptions {
        dry_run: form.has("dry_run"),
        date_order: form.parsed("date_order")?,
        encoding: form.text("encoding"),
        tz: form.text("tz"),
        trusted: false,
    };
    let file = file.ok_or_else(|| Error::invalid("file", msg!("import-empty")))?;
    page.app.transfer.import(&page.caller, file, &options, |_| ()).await
}

async fn download(page: Page, Query(options): Query<ExportOptions>) -> Result<Response> {
    page.require_user()?;
    let format = options.format.unwrap_or_default();
    // Excel reads a CSV file as UTF-8 only if it has a byte-order mark.
    let mark = (format == ExportFormat::Csv).then(|| Ok(Bytes::from("\u{feff}")));
    let chunks = stream::iter(mark).chain(page.app.transfer.export(&page.caller, options).await?);
    let no_store = [(header::CACHE_CONTROL, "no-store")];
    Ok((format.download_headers(), no_store, Body::from_stream(chunks)).into_response())
}
