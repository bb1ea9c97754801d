//! The page that edits a link, with its rules and the box that tries them.

use askama::Template;
use axum::{response::Response, routing::get};

use super::{
    Page, PageRouter,
    form::Form,
    link_form::{self, RULES, SPLITS},
};
use crate::{
    Error, Kind, Result,
    http::extract::Path,
    model::{
        click::client::{Browser, Device, System},
        link::{
            Link,
            routing::{Choice, REDIRECT_STATUSES},
        },
    },
    msg,
};

pub(super) fn routes() -> PageRouter {
    PageRouter::new().route("/-/links/{id}/edit", get(show).post(submit))
}

#[derive(Template)]
#[template(path = "links/editor.html")]
struct Editor<'a> {
    page: &'a Page,
    form: &'a Form,
    link: &'a Link,
    /// The filled rows. The page adds blank ones.
    rules: Vec<Vec<String>>,
    splits: usize,
    landing: Option<(Choice, Vec<String>)>,
}

impl Editor<'_> {
    /// Whether a rule holds the error, and so must be shown open.
    fn is_at_fault(&self, position: usize) -> bool {
        let field = self.form.error.as_ref().and_then(|error| error.field.as_deref());
        field.is_some_and(|field| field.starts_with(&RULES.field(position, "")))
    }

    /// A rule's conditions, in a few words.
    fn summary(&self, position: usize) -> String {
        let given = self.rules[position][1..].iter().filter(|cell| !cell.is_empty());
        given.map(String::as_str).collect::<Vec<_>>().join(" · ")
    }
}

async fn show(page: Page, Path(id): Path<i64>) -> Result<Response> {
    let link = page.app.links.get_to_edit(&page.caller, id).await?;
    Ok(render(&page, &link_form::filled(&link, &page), &link, None))
}

/// Only `save` stores anything. The other buttons redraw the form, so that it needs no script.
async fn submit(page: Page, Path(id): Path<i64>, mut form: Form) -> Result<Response> {
    let link = page.app.links.get_to_edit(&page.caller, id).await?;
    let (mut rules, splits) = (RULES.read(&form), SPLITS.read(&form));
    let position = |button| form.get(button).parse().ok().filter(|&at: &usize| at < rules.len());
    match (position("remove"), position("raise")) {
        (Some(at), _) => drop(rules.remove(at)),
        (_, Some(at)) => rules.swap(at, at.saturating_sub(1)),
        _ => {}
    }
    RULES.write(&mut form, rules);
    SPLITS.write(&mut form, splits);

    let mut landing = None;
    let outcome = if form.has("try") {
        try_rules(&page, &form, &link).map(|found| landing = Some(found))
    } else if ["remove", "raise", "more"].iter().any(|button| form.has(button)) {
        Ok(())
    } else if form.text("version").is_some_and(|seen| seen != link_form::version(&link)) {
        // The form sends every field, and would silently undo the other edit.
        form.set("version", link_form::version(&link));
        Err(Error::new(Kind::Conflict, msg!("edited-meanwhile")))
    } else {
        let save = async {
            page.app.links.edit(&page.caller, &link, &link_form::edit(&form, &page, &link)?).await
        };
        match save.await {
            Ok(_) => return Ok(page.redirect(&format!("/-/links/{id}?done=saved"))),
            Err(error) => Err(error),
        }
    };
    outcome.or_else(|error| form.refuse(error))?;
    Ok(render(&page, &form, &link, landing))
}

/// Tries the rules as they stand in the form, saved or not.
fn try_rules(page: &Page, form: &Form, link: &Link) -> Result<(Choice, Vec<String>)> {
    let mut edited = link.clone();
    link_form::edit(form, page, link)?.apply(&mut edited, &page.app.cache.site())?;
    Ok(edited.landing(&link_form::described_visitor(form, page)?))
}

fn render(
    page: &Page,
    form: &Form,
    link: &Link,
    landing: Option<(Choice, Vec<String>)>,
) -> Response {
    let (rules, splits) = (RULES.read(form), SPLITS.read(form).len());
    form.status(page.render(&Editor { page, form, link, rules, splits, landing }))
}
