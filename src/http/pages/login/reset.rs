//! The page behind a one-time link that sets a password.

use askama::Template;
use axum::{response::Response, routing::get};

use crate::{
    Result,
    http::{
        extract::Path,
        pages::{Page, PageRouter, form::Form},
    },
    model::account::User,
};

pub(super) fn routes() -> PageRouter {
    PageRouter::new().route("/-/reset/{token}", get(show).post(finish))
}

#[derive(Template)]
#[template(path = "accounts/reset.html")]
struct Reset<'a> {
    page: &'a Page,
    form: &'a Form,
    user: User,
}

async fn show(page: Page, Path(token): Path<String>, form: Form) -> Result<Response> {
    let user = page.app.accounts.user_to_reset(&token).await?;
    Ok(form.status(page.render(&Reset { page: &page, form: &form, user })))
}

async fn finish(page: Page, Path(token): Path<String>, mut form: Form) -> Result<Response> {
    match page.app.accounts.finish_reset(&token, form.get("password")).await {
        Ok(user) => return page.log_in(&user, "/-/?done=password").await,
        Err(error) => form.refuse(error)?,
    }
    show(page, Path(token), form).await
}
