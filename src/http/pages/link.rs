//! The page about one link, and its QR code.

use askama::Template;
use axum::{response::Response, routing::get};
use serde_json::Value;

use super::{Page, PageRouter, form::Form};
use crate::{
    Result,
    http::{extract::Path, qr},
    model::link::{Link, State, history::Edit},
};

pub(super) fn routes() -> PageRouter {
    PageRouter::new().route("/-/links/{id}", get(show)).route("/-/links/{id}/qr", get(qr_code))
}

#[derive(Template)]
#[template(path = "links/link.html")]
struct LinkPage<'a> {
    page: &'a Page,
    link: &'a Link,
    history: Vec<Edit>,
}

impl LinkPage<'_> {
    /// One side of a change in the history.
    fn value(&self, value: &Value) -> String {
        match value {
            Value::Null => "—".into(),
            Value::Bool(on) => self.page.t(if *on { "yes" } else { "no" }),
            Value::String(text) => text.parse().map_or(text.clone(), |time| self.page.time(&time)),
            Value::Array(all) if all.is_empty() => "—".into(),
            Value::Array(all) => Vec::from_iter(all.iter().map(|it| self.value(it))).join(", "),
            other => other.to_string(),
        }
    }
}

async fn show(page: Page, Path(id): Path<i64>) -> Result<Response> {
    let link = page.app.links.get_by_id(&page.caller, id).await?;
    let history = page.app.links.history(&link).await?;
    Ok(page.render(&LinkPage { page: &page, link: &link, history }))
}

async fn qr_code(page: Page, Path(id): Path<i64>, query: Form) -> Result<Response> {
    let link = page.app.links.get_by_id(&page.caller, id).await?;
    qr::response(&link.qr_url(&page.app.base_url), query.parsed("format")?.unwrap_or_default())
}
