//! The UTM builder and the bookmarklet.

use askama::Template;
use axum::{response::Response, routing::get};

use super::{Page, PageRouter, form::Form};
use crate::{
    Result,
    model::{slug::encode_component, target::with_pairs},
};

const UTM_PARAMETERS: [&str; 5] =
    ["utm_source", "utm_medium", "utm_campaign", "utm_term", "utm_content"];

pub(super) fn routes() -> PageRouter {
    PageRouter::new().route("/-/tools", get(show))
}

#[derive(Template)]
#[template(path = "shortcuts.html")]
struct Shortcuts<'a> {
    page: &'a Page,
    form: &'a Form,
    bookmarklet: String,
}

/// A filled-in builder leads on to the home page, with the tagged address in its form.
async fn show(page: Page, mut form: Form) -> Result<Response> {
    page.require_user()?;
    if form.has("url") {
        let given = UTM_PARAMETERS.into_iter().filter(|name| form.has(name));
        let pairs: Vec<_> = given
            .map(|name| format!("{name}={}", encode_component(form.get(name).trim())))
            .collect();
        match page.app.cache.site().target("url", form.get("url")) {
            Ok(url) => {
                let url = if pairs.is_empty() { url } else { with_pairs(&url, &pairs) };
                return Ok(page.redirect(&format!("/-/?url={}", encode_component(&url))));
            }
            Err(error) => form.refuse(error)?,
        }
    }
    let bookmarklet = format!(
        "javascript:void(open({}+encodeURIComponent(location.href)+'&title='+encodeURIComponent(document.title)))",
        serde_json::json!(format!("{}/-/?url=", page.app.base_url))
    );
    Ok(form.status(page.render(&Shortcuts { page: &page, form: &form, bookmarklet })))
}
