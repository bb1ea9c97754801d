//! The page behind a one-time link that makes a user.

use askama::Template;
use axum::{response::Response, routing::get};

use super::{Page, PageRouter, form::Form};
use crate::{Result, http::extract::Path, store::Invitation};

pub(super) fn routes() -> PageRouter {
    PageRouter::new()
        .route("/-/setup/{token}", get(show).post(accept))
        .route("/-/join/{token}", get(show).post(accept))
}

#[derive(Template)]
#[template(path = "accounts/join.html")]
struct Join<'a> {
    page: &'a Page,
    form: &'a Form,
    invitation: Invitation,
}

async fn show(page: Page, Path(token): Path<String>, form: Form) -> Result<Response> {
    let invitation = page.app.accounts.invitation(&token).await?;
    Ok(form.status(page.render(&Join { page: &page, form: &form, invitation })))
}

async fn accept(page: Page, Path(token): Path<String>, mut form: Form) -> Result<Response> {
    match page.app.accounts.accept_invitation(&token, form.get("name"), form.get("password")).await
    {
        Ok(user) => return page.log_in(&user, "/-/").await,
        Err(error) => form.refuse(error)?,
    }
    show(page, Path(token), form).await
}
