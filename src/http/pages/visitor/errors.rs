//! The error page.

use std::sync::Arc;

use askama::Template;
use axum::{http::request::Parts, response::Response};

use super::NoticePage;
use crate::{
    Error, Kind,
    app::App,
    http::{pages::Page, problem::with_status_of},
};

#[derive(Template)]
#[template(path = "error.html")]
struct ErrorPage<'a> {
    page: &'a Page,
    heading: String,
    text: String,
}

/// A user keeps their menus. Anybody else may be one of the operator's visitors.
pub fn error_page(page: &Page, error: &Error) -> Response {
    let heading = page.t(match error.kind {
        Kind::NotFound | Kind::Gone => "error-not-found",
        Kind::Unauthenticated | Kind::Forbidden => "error-not-allowed",
        Kind::Unavailable => "error-unavailable",
        _ => "error-other",
    });
    let text = page.say(&error.message);
    let html = match page.user {
        Some(_) => page.render(&ErrorPage { page, heading, text }),
        None => page.render(&NoticePage { page, icon: "alert", heading, text }),
    };
    with_status_of(error, html)
}

/// The error page, for a request whose user is not known.
pub fn failure(app: &Arc<App>, parts: &Parts, error: &Error) -> Response {
    error_page(&Page::for_visitor(app, parts), error)
}
