//! The buttons that act on links: the list's bulk actions, and erasing a link's clicks.

use axum::{response::Response, routing::post};

use super::{Page, PageRouter, confirm::Confirm, form::Form};
use crate::{
    Error, Result,
    http::extract::Path,
    links::{BulkAction, MAX_BULK, unknown},
    model::{account::Scope, link::fields::at_most},
    msg,
};

pub(super) fn routes() -> PageRouter {
    PageRouter::new().route("/-/links/{id}/erase", post(erase)).route("/-/bulk", post(bulk))
}

async fn erase(page: Page, Path(id): Path<i64>, form: Form) -> Result<Response> {
    let link = page.app.links.get_to_edit(&page.caller, id).await?;
    let back = &format!("/-/links/{id}/stats");
    page.caller.require_manager(&link)?;
    let subjects = vec![page.link_label(&link)];
    if let Some(question) =
        (Confirm { page: &page, form: &form, what: "erase", subjects, back }).ask()
    {
        return Ok(question);
    }
    page.app.statistics.erase(&page.caller, &link).await?;
    Ok(page.redirect(&format!("{back}?done=erased")))
}

async fn bulk(page: Page, form: Form) -> Result<Response> {
    page.caller.require(Scope::Write)?;
    let action =
        form.parsed("action")?.ok_or_else(|| Error::invalid("action", msg!("required")))?;
    let ids: Vec<i64> = form.all("link").filter_map(|id| id.parse().ok()).collect();
    at_most("link", ids.len(), MAX_BULK)?;
    let back = Form::parse(form.get("list").as_bytes())?;
    let list = |done| format!("/-/?{}&done={done}", back.query_with(&[]));
    if ids.is_empty() {
        return Ok(page.redirect(&list("nothing-chosen")));
    }
    let links = page.app.links.get_all(&page.caller, &ids).await?;
    if ids.iter().any(|&id| !links.iter().any(|link| link.id == id)) {
        return Err(unknown());
    }
    links.iter().try_for_each(|link| page.caller.require_editor(link))?;
    match action {
        BulkAction::Delete if !form.has("confirmed") => {
            links.iter().try_for_each(|link| page.caller.require_unbanned(link))?;
            return Ok(page.render(&Confirm {
                page: &page,
                what: "delete",
                form: &form,
                subjects: links.iter().map(|link| page.link_label(link)).collect(),
                back: "/-/",
            }));
        }
        BulkAction::Tag | BulkAction::Untag if !form.has("tag") => {
            return Ok(page.redirect(&list("no-tag")));
        }
        _ => {
            page.app
                .links
                .bulk(&page.caller, links, action, form.get(action.argument().unwrap_or_default()))
                .await?
        }
    }
    Ok(page.redirect(&list(if action == BulkAction::Delete { "deleted" } else { "saved" })))
}
