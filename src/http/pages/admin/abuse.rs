//! The queue of reported links, and the blocklist.

use std::collections::BTreeSet;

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
    model::{account::Scope, link::Link},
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

fn hosts_of(link: &Link) -> BTreeSet<String> {
    link.targets()
        .filter_map(|url| url::Url::parse(url).ok()?.host_str().map(String::from))
        .collect()
}

async fn show(page: Page, form: Form) -> Result<Response> {
    let reported = page.app.site.reported(&page.caller).await?;
    let blocked = page.app.site.blocked_hosts(&page.caller)?;
    Ok(form.status(page.render(&Abuse { page: &page, form: &form, reported, blocked })))
}

async fn change_blocklist(page: Page, mut form: Form) -> Result<Response> {
    let (site, caller) = (&page.app.site, &page.caller);
    let hosts = form.get("host").split([' ', ',', '\t', '\r', '\n']).filter(|it| !it.is_empty());
    let changed = match form.text("remove") {
        Some(host) => site.unblock_host(caller, &host).await,
        None => site.block_hosts(caller, &Vec::from_iter(hosts)).await,
    };
    match changed {
        Ok(()) => return Ok(page.redirect("/-/admin/abuse?done=saved")),
        Err(error) => form.refuse(error)?,
    }
    show(page, form).await
}

async fn decide(page: Page, Path(id): Path<i64>, form: Form) -> Result<Response> {
    let (site, caller) = (&page.app.site, &page.caller);
    caller.require(Scope::Admin)?;
    let link = page.app.links.get_by_id(caller, id).await?;
    if let Some(host) = form.text("block") {
        site.block_hosts(caller, &[&host]).await?;
    }
    site.close_reports(caller, &link, form.has("disable")).await?;
    Ok(page.redirect("/-/admin/abuse?done=saved"))
}
