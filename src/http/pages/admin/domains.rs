//! Domains, with their redirects and their certificates.

use askama::Template;
use axum::{
    response::Response,
    routing::{get, post},
};

use crate::{
    Error, Result,
    certificates::Status,
    http::pages::{Page, PageRouter, form::Form},
    model::{account::Scope, link::query::LinkQuery, site::Domain},
    msg,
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
    if form.has("edit") {
        let domain = edited(&page, &form)?;
        form.set("root_url", domain.root_url.unwrap_or_default());
        form.set("not_found_url", domain.not_found_url.unwrap_or_default());
    }
    render(&page, &form)
}

fn edited(page: &Page, form: &Form) -> Result<Domain> {
    let mut domains = page.app.site.domains(&page.caller)?.into_iter();
    let chosen = domains.find(|domain| form.is("edit", page.domain_label(&domain.name)));
    chosen.ok_or_else(|| Error::not_found(msg!("domain-unknown")))
}

fn render(page: &Page, form: &Form) -> Result<Response> {
    let domains = page.app.site.domains(&page.caller)?;
    let certificates = page.app.certificates.as_ref().map(|it| it.statuses()).unwrap_or_default();
    Ok(form.status(page.render(&Domains { page, form, domains, certificates })))
}

async fn change(page: Page, mut form: Form) -> Result<Response> {
    page.caller.require(Scope::Admin)?;
    let changed =
        if form.has("remove") { remove(&page, &form).await } else { save(&page, &form).await };
    changed.or_else(|error| {
        form.refuse(error)?;
        render(&page, &form)
    })
}

async fn save(page: &Page, form: &Form) -> Result<Response> {
    let (site, caller) = (&page.app.site, &page.caller);
    let domain = |name: &str| Domain {
        name: name.into(),
        root_url: form.text("root_url"),
        not_found_url: form.text("not_found_url"),
    };
    if form.has("edit") {
        site.save_domain(caller, &domain(&page.domain_label(&edited(page, form)?.name))).await?;
    } else {
        site.add_domain(caller, &domain(form.get("name"))).await?;
    }
    Ok(page.redirect("/-/admin/domains?done=saved"))
}

async fn remove(page: &Page, form: &Form) -> Result<Response> {
    let name = form.get("remove");
    let of_domain = LinkQuery { domain: Some(name.into()), limit: Some(1), ..LinkQuery::default() };
    // One that still has links is refused, so there is nothing to ask.
    if page.app.links.list(&page.caller, &of_domain).await?.items.is_empty()
        && let Some(question) =
            page.confirm(form, "remove-domain", vec![name.into()], "/-/admin/domains")
    {
        return Ok(question);
    }
    page.app.site.remove_domain(&page.caller, name).await?;
    Ok(page.redirect("/-/admin/domains?done=removed"))
}

async fn retry(page: Page) -> Result<Response> {
    page.caller.require(Scope::Admin)?;
    if let Some(certificates) = &page.app.certificates {
        certificates.load().await?;
    }
    Ok(page.redirect("/-/admin/domains?done=retrying"))
}
