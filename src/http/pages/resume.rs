//! Keeps a form whose user's login has lapsed, and sends it once they have logged in again.

use askama::Template;
use axum::{response::Response, routing::get};
use serde::{Deserialize, Serialize};

use super::{Page, PageRouter, form::Form};
use crate::{
    Result,
    model::account::UserId,
    submissions::{Key, LIFE, Turn},
};

/// The key is in a cookie, and not in the address, so that nobody can send a user a form of their
/// own making to resume.
const COOKIE: &str = "snowlink_form";

pub(super) fn routes() -> PageRouter {
    PageRouter::new().route("/-/resume", get(resume))
}

#[derive(Serialize, Deserialize)]
struct Waiting {
    user: UserId,
    address: String,
    fields: Vec<u8>,
}

/// Keeps the fields that `user` sent to this page's address, and leads to the login page.
pub(super) async fn put_aside(page: &Page, user: UserId, fields: &[u8]) -> Result<Response> {
    let (key, submissions) = (Key::random(), &page.app.submissions);
    let waiting = Waiting { user, address: page.here.clone(), fields: fields.into() };
    let turn = submissions.begin::<Waiting>(&page.caller, key).await?;
    if !(matches!(turn, Turn::First) && submissions.keep(key, &waiting).await) {
        return Ok(page.redirect("/-/login"));
    }
    let login = page.redirect("/-/login?next=%2F-%2Fresume&done=lapsed");
    Ok(page.set_cookie(login, COOKIE, &key.to_string(), LIFE))
}

#[derive(Template)]
#[template(path = "resume.html")]
struct Resume<'a> {
    page: &'a Page,
    address: &'a str,
    form: &'a Form,
}

async fn resume(page: Page) -> Result<Response> {
    let user = page.require_user()?;
    let waiting = match page.cookie(COOKIE).as_deref().and_then(Key::parse) {
        Some(key) => page.app.submissions.kept::<Waiting>(key).await?,
        None => None,
    };
    let response = match waiting.filter(|waiting| waiting.user == user.id) {
        Some(Waiting { address, fields, .. }) => {
            page.render(&Resume { page: &page, address: &address, form: &Form::parse(&fields)? })
        }
        None => page.redirect("/-/"),
    };
    Ok(page.set_cookie(response, COOKIE, "", 0))
}
