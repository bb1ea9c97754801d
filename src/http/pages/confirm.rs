//! Asks before something that cannot be undone.

use askama::Template;
use axum::response::Response;

use super::{Page, form::Form};

/// A page that says what will be lost, and whose button sends `form` again, confirmed.
#[derive(Template)]
#[template(path = "confirm.html")]
pub struct Confirm<'a> {
    pub page: &'a Page,
    pub form: &'a Form,
    /// The messages are `confirm-WHAT`, `confirm-WHAT-text` and `confirm-WHAT-button`.
    pub what: &'a str,
    /// What it would be done to, a line for each.
    pub subjects: Vec<String>,
    /// The path that Cancel leads to.
    pub back: &'a str,
}

impl Page {
    /// The [`Confirm`] page, unless `form` is the answer to it.
    pub fn confirm(
        &self,
        form: &Form,
        what: &str,
        subjects: Vec<String>,
        back: &str,
    ) -> Option<Response> {
        let question = Confirm { page: self, form, what, subjects, back };
        (!form.has("confirmed")).then(|| self.render(&question))
    }
}
