//! The page about one link, its QR code, and the actions on one or many links.

use askama::Template;
use axum::{
    response::Response,
    routing::{get, post},
};
use serde_json::Value;

use super::{Page, PageRouter, form::Form};
use crate::{
    Error, Result,
    http::{extract::Path, qr},
    links::{BulkAction, MAX_BULK},
    model::{
        account::Scope,
        link::{Edit, Link, State},
        link_fields::at_most,
        time::Time,
    },
    msg,
};

pub(super) fn routes() -> PageRouter {
    PageRouter::new()
        .route("/-/links/{id}", get(show))
        .route("/-/links/{id}/qr", get(qr_code))
        .route("/-/links/{id}/erase", post(erase))
        .route("/-/bulk", post(bulk))
}

#[derive(Template)]
#[template(path = "link.html")]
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

/// Asks before something that cannot be undone, and posts the same form again with `confirmed`.
#[derive(Template)]
#[template(path = "confirm.html")]
struct Confirm<'a> {
    page: &'a Page,
    /// The messages are `confirm-` and this.
    what: &'a str,
    links: &'a [Link],
    back: &'a str,
}

async fn erase(page: Page, Path(id): Path<i64>, form: Form) -> Result<Response> {
    let link = page.app.links.get_to_edit(&page.caller, id).await?;
    let back = &format!("/-/links/{id}/stats");
    if !form.has("confirmed") {
        return Ok(page.render(&Confirm { page: &page, what: "erase", links: &[link], back }));
    }
    page.app.analytics.erase(&page.caller, &link).await?;
    Ok(page.redirect(&format!("{back}?done=erased")))
}

async fn bulk(page: Page, form: Form) -> Result<Response> {
    page.caller.require(Scope::Write)?;
    let action =
        form.parsed("action")?.ok_or_else(|| Error::invalid("action", msg!("required")))?;
    let ids: Vec<i64> = form.all("link").filter_map(|id| id.parse().ok()).collect();
    at_most("link", ids.len(), MAX_BULK)?;
    let back = Form::parse(form.get("list").as_bytes());
    let list = |done| format!("/-/?{}&done={done}", back.query_with(&[]));
    if ids.is_empty() {
        return Ok(page.redirect(&list("nothing-chosen")));
    }
    let mut links = Vec::new();
    for id in ids {
        links.push(page.app.links.get_to_edit(&page.caller, id).await?);
    }
    match action {
        BulkAction::Delete if !form.has("confirmed") => {
            return Ok(page.render(&Confirm {
                page: &page,
                what: "delete",
                links: &links,
                back: "/-/",
            }));
        }
        BulkAction::Tag | BulkAction::Untag if !form.has("tag") => {
            return Ok(page.redirect(&list("no-tag")));
        }
        _ => page.app.links.bulk(&page.caller, links, action, Some(form.get("tag"))).await?,
    }
    Ok(page.redirect(&list(if action == BulkAction::Delete { "deleted" } else { "saved" })))
}
