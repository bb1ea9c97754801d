//! The nodes with their worker ids and leases, and the ID decoder.

use askama::Template;
use axum::{response::Response, routing::get};

use crate::{
    Result,
    http::pages::{Page, PageRouter, form::Form},
    id::Inspection,
    model::{account::Scope, time::SECOND},
    store::NodeRecord,
};

/// A node reports every ten seconds at most, so after this long it has missed several turns.
const SILENCE: i64 = 35 * SECOND;

pub(super) fn routes() -> PageRouter {
    PageRouter::new().route("/-/admin/cluster", get(show))
}

#[derive(Template)]
#[template(path = "admin/cluster.html")]
struct Cluster<'a> {
    page: &'a Page,
    form: &'a Form,
    nodes: Vec<NodeRecord>,
    decoded: Option<Inspection>,
}

/// A message ID, and the class of its badge.
fn condition(node: &NodeRecord) -> (&'static str, &'static str) {
    match node {
        NodeRecord { running: false, .. } => ("node-stopped", ""),
        _ if node.silent_for > SILENCE => ("node-silent", "bad"),
        NodeRecord { leased: false, .. } => ("node-unleased", "bad"),
        _ => ("node-leased", "good"),
    }
}

async fn show(page: Page, mut form: Form) -> Result<Response> {
    page.caller.require(Scope::Admin)?;
    let mut decoded = None;
    if let Some(text) = form.text("code") {
        let (domain, code) =
            page.app.mirror.site().locate(crate::model::text::line("code", &text, 2048)?);
        match page.app.ids.inspect(&domain, &code).await {
            Ok(inspection) => decoded = Some(inspection),
            Err(error) => form.refuse(error)?,
        }
    }
    let nodes = page.app.store.nodes().await?;
    Ok(form.status(page.render(&Cluster { page: &page, form: &form, nodes, decoded })))
}
