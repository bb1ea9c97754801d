//! The team's UTM presets, and the bookmarklet.

use askama::Template;
use axum::{response::Response, routing::get};

use super::{Page, PageRouter, form::Form};
use crate::{
    Result,
    model::{
        account::Scope,
        utm::{Utm, UtmPreset},
    },
};

/// The title goes into an address, where each character can take twelve bytes.
const BOOKMARKLET_TITLE_CHARS: usize = 200;

pub(super) fn routes() -> PageRouter {
    PageRouter::new().route("/-/tools", get(show).post(change))
}

#[derive(Template)]
#[template(path = "shortcuts.html")]
struct Shortcuts<'a> {
    page: &'a Page,
    form: &'a Form,
    presets: Vec<UtmPreset>,
    bookmarklet: String,
}

/// `?edit=NAME` puts a preset into the form.
async fn show(page: Page, mut form: Form) -> Result<Response> {
    page.require_user()?;
    if let Some(name) = form.text("edit") {
        let preset = page.app.site.utm_preset(&page.caller, &name).await?;
        preset.values.given().for_each(|(name, value)| form.set(name, value));
    }
    render(&page, &form).await
}

async fn change(page: Page, mut form: Form) -> Result<Response> {
    page.caller.require(Scope::Write)?;
    let (site, caller) = (&page.app.site, &page.caller);
    if let Some(name) = form.text("remove") {
        if let Some(question) = page.confirm(&form, "remove-preset", vec![name.clone()], "/-/tools")
        {
            return Ok(question);
        }
        site.remove_utm_preset(caller, &name).await?;
        return Ok(page.redirect("/-/tools?done=removed"));
    }
    let values = Utm::from_fn(|name| form.text(name));
    let saved = match form.text("edit") {
        Some(name) => site.save_utm_preset(caller, &name, &values).await,
        None => site.add_utm_preset(caller, form.get("name"), &values).await,
    };
    match saved {
        Ok(_) => return Ok(page.redirect("/-/tools?done=saved")),
        Err(error) => form.refuse(error)?,
    }
    render(&page, &form).await
}

async fn render(page: &Page, form: &Form) -> Result<Response> {
    let presets = page.app.site.utm_presets(&page.caller).await?;
    let bookmarklet = format!(
        "javascript:void(open({}+encodeURIComponent(location.href)+'&title='+\
         encodeURIComponent([...document.title].slice(0,{BOOKMARKLET_TITLE_CHARS}).join(''))))",
        serde_json::json!(format!("{}/-/?url=", page.app.base_url))
    );
    Ok(form.status(page.render(&Shortcuts { page, form, presets, bookmarklet })))
}
