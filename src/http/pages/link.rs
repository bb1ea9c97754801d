//! The page about one link.

use askama::Template;
use axum::{response::Response, routing::get};

use super::{Page, PageRouter, link_words, stats::last_month::LastMonth};
use crate::{
    Result,
    http::extract::Path,
    model::link::{Link, State, history::Edit, options::Options, rule::Split},
};

pub(super) fn routes() -> PageRouter {
    PageRouter::new().route("/-/links/{id}", get(show))
}

#[derive(Template)]
#[template(path = "links/link.html")]
struct LinkPage<'a> {
    page: &'a Page,
    link: &'a Link,
    history: Vec<Edit>,
    last_month: Option<LastMonth>,
    /// The users to whom it can be handed over.
    heirs: Vec<String>,
}

impl LinkPage<'_> {
    /// How many of the visitors an arm of the split gets.
    fn share_of(&self, arm: &Split) -> String {
        let Options { rules, splits, .. } = &self.link.options;
        let total: f64 = splits.iter().map(|arm| f64::from(arm.weight)).sum();
        let percent = (1000.0 * f64::from(arm.weight) / total).round() / 10.0;
        self.page.t_with(if rules.is_empty() { "arm-share" } else { "arm-share-of-rest" }, percent)
    }
}

async fn show(page: Page, Path(id): Path<i64>) -> Result<Response> {
    let (links, caller) = (&page.app.links, &page.caller);
    let link = links.get_by_id(caller, id).await?;
    let history = links.history(&link).await?;
    let mut heirs =
        if caller.may_manage(&link) { links.teammates(caller).await? } else { Vec::new() };
    heirs.retain(|name| Some(name) != link.owner_name.as_ref());
    let last_month = LastMonth::of(&page, &link).await;
    Ok(page.render(&LinkPage { page: &page, link: &link, history, last_month, heirs }))
}
