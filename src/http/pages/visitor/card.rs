//! A link's card, as previewers read it.

use std::sync::Arc;

use askama::Template;
use axum::{http::request::Parts, response::Response};

use crate::{
    app::App,
    http::pages::Page,
    model::{
        link::{Link, card::Card},
        target::host_of,
    },
};

/// What goes into a page's head. Nothing in it comes from the link's title or targets.
pub(super) struct CardTags<'a> {
    pub card: &'a Card,
    pub title: String,
    /// Apps may send people here in place of the address that was posted.
    pub url: Option<String>,
}

impl<'a> CardTags<'a> {
    /// `None` if the link has no card. `untitled` stands in for a title that the card lacks.
    pub fn of(app: &App, parts: &Parts, link: &'a Link, untitled: String) -> Option<Self> {
        let card = link.options.card.as_ref()?;
        let is_whole_address = parts.uri.query().is_none() && !link.options.takes_path();
        let url = is_whole_address.then(|| link.short_url(&app.base_url));
        Some(Self { card, title: card.title.clone().unwrap_or(untitled), url })
    }
}

#[derive(Template)]
#[template(path = "visitor/card.html")]
struct CardPage<'a> {
    page: &'a Page,
    tags: CardTags<'a>,
    /// For a person who was taken for a previewer.
    destination: &'a str,
}

/// What a previewer gets in place of the redirect to `destination`, if the link has a card.
pub fn card(app: &Arc<App>, parts: &Parts, link: &Link, destination: &str) -> Option<Response> {
    let tags = CardTags::of(app, parts, link, host_of(destination).unwrap_or_default())?;
    let page = &Page::for_visitor(app, parts);
    Some(page.render(&CardPage { page, tags, destination }))
}
