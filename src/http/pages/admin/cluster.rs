//! The nodes with their worker ids and leases, the backups, and the ID decoder. The page is called
//! Cluster while several nodes run, and otherwise Server.

use askama::Template;
use axum::{response::Response, routing::get};

use crate::{
    Result,
    http::pages::{Page, PageRouter, form::Form},
    i18n::Message,
    id::Inspection,
    model::{
        account::Scope,
        text,
        time::{HOUR, Time},
    },
    msg,
    store::NodeRecord,
};

pub(super) fn routes() -> PageRouter {
    PageRouter::new().route("/-/admin/cluster", get(show)).route("/-/admin/server", get(show))
}

impl Page {
    /// The last part of the page's path, and of its title's message ID.
    pub fn nodes_tab(&self) -> &'static str {
        if self.app.ids.is_cluster() { "cluster" } else { "server" }
    }
}

#[derive(Template)]
#[template(path = "admin/cluster.html")]
struct Cluster<'a> {
    page: &'a Page,
    form: &'a Form,
    nodes: Vec<NodeRecord>,
    backups: Option<Message>,
    decoded: Option<Inspection>,
}

/// `None` on PostgreSQL, which has backups of its own.
fn backups(page: &Page) -> Option<Message> {
    let state = match page.app.backups.as_ref().map(|backups| backups.latest()) {
        None => msg!("backups-off"),
        Some(None) => msg!("backups-none"),
        Some(Some(at)) => {
            msg!("backups-latest", time = page.time(&at), hours = (Time::now().0 - at.0) / HOUR)
        }
    };
    page.app.store.is_sqlite().then_some(state)
}

/// A message ID, and the class of its badge.
fn condition(node: &NodeRecord) -> (&'static str, &'static str) {
    match node {
        NodeRecord { running: false, .. } => ("node-stopped", ""),
        _ if !node.is_alive() => ("node-silent", "bad"),
        NodeRecord { leased: false, .. } => ("node-unleased", "bad"),
        _ => ("node-leased", "good"),
    }
}

async fn show(page: Page, mut form: Form) -> Result<Response> {
    page.caller.require(Scope::Admin)?;
    let mut decoded = None;
    if let Some(typed) = form.text("code") {
        let inspect = async {
            let (domain, code) = page.app.cache.site().locate(text::line("code", &typed, 2048)?);
            page.app.ids.inspect(&domain, &code).await
        };
        match inspect.await {
            Ok(inspection) => decoded = Some(inspection),
            Err(error) => form.refuse(error)?,
        }
    }
    let (nodes, backups) = (page.app.store.nodes().await?, backups(&page));
    Ok(form.status(page.render(&Cluster { page: &page, form: &form, nodes, backups, decoded })))
}
