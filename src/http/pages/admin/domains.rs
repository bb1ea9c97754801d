//! Domains, with their redirects and their certificates.

use askama::Template;
use axum::{
    response::Response,
    routing::{get, post},
};

use crate::{
    Result,
    certificates::Status,
    http::pages::{Page, PageRouter, form::Form},
    model::{account::Scope, site::Domain},
};

pub(super) fn routes() -> PageRouter {
    PageRouter::new()
        .route("/-/admin/domains", get(show).post(change))
        .route("/-/admin/certificates", post(retry))
}

#[derive(Template)]
#[template(path = "admin/domains.html")]
struct Domains<'a> {
    page: &'a Page,
    form: &'a Form,
    domains: Vec<Domain>,
    /// Empty unless this server speaks HTTPS itself.
    certificates: Vec<Status>,
}

impl Domains<'_> {
    fn may_retry(&self) -> bool {
        self.certificates.iter().any(|status| status.failure.is_some() && status.due_at.is_some())
    }
}

/// `?edit=NAME` puts a domain into the form.
async fn show(page: Page, mut form: Form) -> Result<Response> {
    page.caller.require(Scope::Admin)?;
    let domains = page.app.site.domains(&page.caller)?;
    let chosen = domains.iter().find(|domain| page.domain_label(&domain.name) == form.get("edit"));
    if let Some(domain) = chosen {
        form.set("name", page.domain_label(&domain.name));
        form.set("root_url", domain.root_url.as_deref().unwrap_or_default());
        form.set("not_found_url", domain.not_found_url.as_deref().unwrap_or_default());
    }
    let certificates = page.app.certificates.as_ref().map(|it| it.statuses()).unwrap_or_default();
    Ok(form.status(page.render(&Domains { page: &page, form: &form, domains, certificates })))
}

async fn change(page: Page, mut form: Form) -> Result<Response> {
    let (site, caller) = (&page.app.site, &page.caller);
    let changed = if form.has("remove") {
        site.remove_domain(caller, form.get("remove")).await
    } else {
        let (root_url, not_found_url) = (form.text("root_url"), form.text("not_found_url"));
        let domain = Domain { name: form.get("name").into(), root_url, not_found_url };
        site.save_domain(caller, &domain).await.map(drop)
    };
    match changed {
        Ok(()) => return Ok(page.redirect("/-/admin/domains?done=saved")),
        Err(error) => form.refuse(error)?,
    }
    show(page, form).await
}

async fn retry(page: Page) -> Result<Response> {
    page.caller.require(Scope::Admin)?;
    if let Some(certificates) = &page.app.certificates {
        certificates.load().await?;
    }
    Ok(page.redirect("/-/admin/domains?done=retrying"))
}
