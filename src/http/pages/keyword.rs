//! Makes the short links a search engine of the browser, so that `go wiki` opens `/wiki`.

use askama::Template;
use axum::{
    Json,
    http::header::{CACHE_CONTROL, CONTENT_TYPE},
    response::{IntoResponse, Response},
    routing::get,
};

use super::{Page, PageRouter, form::Form};
use crate::{Error, Result, model::slug::encode_component};

pub(super) fn routes() -> PageRouter {
    PageRouter::new()
        .route("/-/opensearch.xml", get(describe))
        .route("/-/go", get(go))
        .route("/-/go/suggestions", get(suggest))
}

#[derive(Template)]
#[template(path = "opensearch.xml")]
struct Description<'a> {
    page: &'a Page,
}

async fn describe(page: Page) -> Result<Response> {
    let xml = Description { page: &page }.render().map_err(Error::internal)?;
    Ok(([(CONTENT_TYPE, "application/opensearchdescription+xml")], xml).into_response())
}

/// What was typed after the keyword, as segments of a path: `bug 12` means `bug/12`.
fn segments(form: &Form) -> impl Iterator<Item = &str> {
    let words = form.get("q").split(|c: char| c == '/' || c.is_whitespace());
    words.filter(|word| !matches!(*word, "" | "." | ".."))
}

/// Leads on to the short link itself, which decides everything else.
async fn go(page: Page, form: Form) -> Response {
    let path = Vec::from_iter(segments(&form).map(encode_component)).join("/");
    page.redirect(&if path.is_empty() { "/-/".into() } else { format!("/{path}") })
}

/// As OpenSearch has it: what was typed, the slugs, a description of each, and their addresses. Without
/// a login there are none.
async fn suggest(page: Page, form: Form) -> Result<Response> {
    let typed = Vec::from_iter(segments(&form)).join("/");
    let links = match page.user {
        Some(_) => page.app.links.similar(&page.caller, "", &typed).await?,
        None => Vec::new(),
    };
    let suggestions = (
        form.get("q"),
        Vec::from_iter(links.iter().map(|link| &link.code)),
        Vec::from_iter(links.iter().map(|link| link.title.as_deref().unwrap_or_default())),
        Vec::from_iter(links.iter().map(|link| link.short_url(&page.app.base_url))),
    );
    let headers = [(CONTENT_TYPE, "application/x-suggestions+json"), (CACHE_CONTROL, "no-store")];
    Ok((headers, Json(suggestions)).into_response())
}
