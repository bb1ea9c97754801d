//! The queue of reported links, and the blocklist.

use askama::Template;
use axum::{
    response::Response,
    routing::{get, post},
};

use crate::{
    Result,
    http::{
        extract::Path,
        pages::{Page, PageRouter, form::Form},
    },
    site::ReportedLink,
};

pub(super) fn routes() -> PageRouter {
    PageRouter::new()
        .route("/-/admin/abuse", get(show).post(change_blocklist))
        .route("/-/admin/abuse/{id}", post(decide))
}

#[derive(Template)]
#[template(path = "admin/abuse.html")]
struct Abuse<'a> {
    page: &'a Page,
    form: &'a Form,
    reported: Vec<ReportedLink>,
    blocked: Vec<String>,
}

/// Says how many links a block will stop, and posts the same form again with `confirmed`.
#[derive(Template)]
#[template(path = "admin/block.html")]
struct ConfirmBlock<'a> {
    page: &'a Page,
    field: &'a str,
    hosts: &'a [&'a str],
    links: usize,
}

/// Blocks the hosts in a field of the form, or returns the page that asks first.
async fn block(page: &Page, form: &Form, field: &str) -> Result<Option<Response>> {
    let (site, caller) = (&page.app.site, &page.caller);
    // Not at spaces: each word of a remark would be blocked, as a whole top-level domain.
    let hosts = form.get(field).split([',', '\n']).map(str::trim).filter(|it| !it.is_empty());
    let hosts = &Vec::from_iter(hosts);
    if !form.has("confirmed")
        && let links @ 1.. = site.count_links_to(caller, hosts).await?
    {
        return Ok(Some(page.render(&ConfirmBlock { page, field, hosts, links })));
    }
    site.block_hosts(caller, hosts).await.map(|()| None)
}

async fn show(page: Page, form: Form) -> Result<Response> {
    let reported = page.app.site.reported(&page.caller).await?;
    let blocked = page.app.site.blocked_hosts(&page.caller)?;
    Ok(form.status(page.render(&Abuse { page: &page, form: &form, reported, blocked })))
}

async fn change_blocklist(page: Page, mut form: Form) -> Result<Response> {
    let changed = match form.text("remove") {
        Some(host) => page.app.site.unblock_host(&page.caller, &host).await.map(|()| None),
        None => block(&page, &form, "host").await,
    };
    match changed {
        Ok(question) => return Ok(question.unwrap_or_else(|| saved(&page))),
        Err(error) => form.refuse(error)?,
    }
    show(page, form).await
}

/// Blocking a link's host also bans the link, or its owner would only have to change the target.
async fn decide(page: Page, Path(id): Path<i64>, form: Form) -> Result<Response> {
    let (site, caller) = (&page.app.site, &page.caller);
    if form.has("block")
        && let Some(question) = block(&page, &form, "block").await?
    {
        return Ok(question);
    }
    if form.has("block") || form.has("disable") {
        site.ban(caller, id).await?;
        site.close_settled_reports(caller, id).await?;
    } else {
        site.close_reports(caller, id).await?;
    }
    Ok(saved(&page))
}

fn saved(page: &Page) -> Response {
    page.redirect("/-/admin/abuse?done=saved")
}
