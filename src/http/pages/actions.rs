//! The buttons that act on links: the list's bulk actions, and erasing a link's clicks.

use std::collections::BTreeSet;

use axum::{response::Response, routing::post};

use super::{Page, PageRouter, form::Form, home, link_words::labelled, list, once::ShownAt};
use crate::{
    Error, Result,
    http::extract::Path,
    i18n::Message,
    links::{BulkAction, MAX_BULK},
    model::{
        account::Scope,
        link::{Link, fields::at_most},
    },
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
    if let Some(question) = page.confirm(&form, "erase", subjects, back) {
        return Ok(question);
    }
    page.app.statistics.erase(&page.caller, &link).await?;
    Ok(page.redirect(&format!("{back}?done=erased")))
}

/// A refusal is shown in the list that the form came from, with the same links ticked.
async fn bulk(page: Page, mut form: Form) -> Result<Response> {
    page.caller.require(Scope::Write)?;
    let place = list::place_in(&Form::parse(form.get("list").as_bytes())?);
    let list = format!("/-/?{}", place.query_with(&[]));
    let error = match act(&page, &form, &list).await {
        Err(error) if !error.is_ours() => error,
        answer => return answer,
    };
    // The bar's `tag` and `owner` are what to give the links, and the list's are its filters.
    for name in ["tag", "owner"] {
        form.set(&format!("bulk.{name}"), form.get(name).to_owned());
    }
    place.fields().for_each(|(name, value)| form.set(name, value));
    form.error = Some(error);
    let mut response = home::render_list(&page, &form).await?;
    response.extensions_mut().insert(ShownAt(list));
    Ok(response)
}

async fn act(page: &Page, form: &Form, list: &str) -> Result<Response> {
    let action: BulkAction =
        form.parsed("action")?.ok_or_else(|| Error::invalid("action", msg!("required")))?;
    let links = chosen(page, form).await?;
    links.iter().try_for_each(|link| action.check(&page.caller, link))?;
    let value = action.argument().map_or("", |name| form.get(name));
    if let Some(name) = action.argument().filter(|name| !form.has(name)) {
        return Err(Error::invalid(name, Message::new(format!("bulk-no-{name}"))));
    }

    let own_page = form.has("from_link").then(|| format!("/-/links/{}?", links[0].id));
    let back = own_page.as_deref().unwrap_or(list);
    // Unless they are an administrator, nobody can take a link back.
    let what = match action {
        BulkAction::Delete => Some("delete"),
        BulkAction::Transfer if !page.caller.is_admin() => Some("hand-over"),
        _ => None,
    };
    let heir =
        (action == BulkAction::Transfer).then(|| labelled(page, &page.t("new-owner"), value));
    let subjects = links.iter().map(|link| page.link_label(link)).chain(heir).collect();
    if let Some(question) = what.and_then(|what| page.confirm(form, what, subjects, back)) {
        return Ok(question);
    }
    let done = match action {
        BulkAction::Disable if links.iter().any(|link| page.caller.would_ban(link)) => "ban",
        _ => action.name(),
    };
    page.app.links.bulk(&page.caller, links, action, value).await?;
    // After those two, the link's own page may be gone.
    let next = if what.is_some() { list } else { back };
    let joint = if next.ends_with('?') { "" } else { "&" };
    Ok(page.redirect(&format!("{next}{joint}done=bulk-{done}")))
}

/// The ticked links, of which there is at least one.
async fn chosen(page: &Page, form: &Form) -> Result<Vec<Link>> {
    let ids: BTreeSet<i64> = form.all("link").filter_map(|id| id.parse().ok()).collect();
    at_most("link", ids.len(), MAX_BULK, msg!("too-many-links"))?;
    if ids.is_empty() {
        return Err(Error::invalid("link", msg!("bulk-none-chosen")));
    }
    let links = page.app.links.get_all(&page.caller, &Vec::from_iter(ids.iter().copied())).await?;
    match ids.len() - links.len() {
        0 => Ok(links),
        gone => Err(Error::not_found(msg!("bulk-gone", count = gone))),
    }
}
