//! The page that moves links to another domain.

use askama::Template;
use axum::{response::Response, routing::get};

use crate::{
    Result,
    http::pages::{Page, PageRouter, confirm::Confirm, form::Form},
    model::account::Scope,
    transfer::{MoveReport, MoveRequest},
};

pub(super) fn routes() -> PageRouter {
    PageRouter::new().route("/-/tools/move", get(show).post(submit))
}

#[derive(Template)]
#[template(path = "transfer/move.html")]
struct MovePage<'a> {
    page: &'a Page,
    form: &'a Form,
    domains: Vec<String>,
    report: Option<MoveReport>,
}

fn render(page: &Page, form: &Form, report: Option<MoveReport>) -> Response {
    form.status(page.render(&MovePage { page, form, domains: page.domain_choices(), report }))
}

async fn show(page: Page, mut form: Form) -> Result<Response> {
    page.require_user()?;
    page.caller.require(Scope::Write)?;
    let site = page.app.cache.site().clone();
    let asked = form.text("to").and_then(|to| site.domain_named(Some(&to)).ok());
    let other_than = |name: &str| site.domains.keys().map(String::as_str).find(|it| *it != name);
    let to = asked.or(other_than("")).unwrap_or_default();
    form.set("to", site.domain_label(to));
    if !form.has("from") {
        form.set("from", site.domain_label(other_than(to).unwrap_or_default()));
        if page.app.transfer.has_strays_of(&page.caller, to).await? {
            form.set("imported", "on");
        }
    }
    Ok(render(&page, &form, None))
}

async fn submit(page: Page, mut form: Form) -> Result<Response> {
    page.require_user()?;
    let request = MoveRequest {
        to: form.get("to").into(),
        from: form.text("from"),
        imported: form.has("imported"),
        q: form.text("q"),
        tag: form.text("tag"),
        dry_run: !form.has("confirmed"),
    };
    let report = match page.app.transfer.move_links(&page.caller, request).await {
        Ok(report) if report.dry_run && report.moved > 0 => report,
        Ok(report) => {
            return Ok(render(&page, &form, Some(MoveReport { dry_run: false, ..report })));
        }
        Err(error) => return form.refuse(error).map(|()| render(&page, &form, None)),
    };
    let address = |field, code| format!("{}{}{code}", form.get(field), page.url("/"));
    let examples = report
        .examples
        .iter()
        .map(|code| format!("{} → {}", address("from", code), address("to", code)));
    let mut subjects = Vec::from_iter([page.say(&report.summary())].into_iter().chain(examples));
    subjects.extend((report.moved > report.examples.len() as u64).then(|| "…".into()));
    let back = format!("/-/tools/move?{}", form.query_with(&[("once", "")]));
    Ok(page.render(&Confirm { page: &page, form: &form, what: "move", subjects, back: &back }))
}
