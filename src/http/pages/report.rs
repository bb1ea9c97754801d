//! The form with which anybody reports an abusive link.

use askama::Template;
use axum::{http::request::Parts, response::Response, routing::get};

use super::{Page, PageRouter, form::Form};
use crate::{Result, http::peer};

pub(super) fn routes() -> PageRouter {
    PageRouter::new().route("/-/report", get(show).post(report))
}

#[derive(Template)]
#[template(path = "visitor/report.html")]
struct ReportForm<'a> {
    page: &'a Page,
    form: &'a Form,
}

async fn show(page: Page, parts: Parts, form: Form) -> Response {
    let page = Page::for_visitor(&page.app, &parts);
    form.status(page.render(&ReportForm { page: &page, form: &form }))
}

async fn report(page: Page, parts: Parts, mut form: Form) -> Result<Response> {
    match page
        .app
        .site
        .report(&page.caller, peer::host(&parts.headers), form.get("link"), form.get("reason"))
        .await
    {
        Ok(()) => return Ok(page.redirect("/-/report?done=reported")),
        Err(error) => form.refuse(error)?,
    }
    Ok(show(page, parts, form).await)
}
