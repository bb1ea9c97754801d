//! Logging in and out.

use askama::Template;
use axum::{
    response::Response,
    routing::{get, post},
};

use super::{Page, PageRouter, form::Form, page::SESSION_COOKIE, sso};
use crate::Result;

pub(super) fn routes() -> PageRouter {
    PageRouter::new()
        .route("/-/login", get(show_login).post(log_in))
        .route("/-/logout", post(log_out))
}

#[derive(Template)]
#[template(path = "accounts/login.html")]
struct Login<'a> {
    page: &'a Page,
    form: &'a Form,
    has_users: bool,
    sso_url: Option<String>,
}

async fn show_login(page: Page, form: Form) -> Result<Response> {
    if page.user.is_some() && form.error.is_none() {
        return Ok(page.redirect_back(form.get("next")));
    }
    let has_sso = page.app.settings.sso.oidc_issuer.is_some();
    let sso_url = has_sso.then(|| sso::start_url(&page, form.get("next")));
    let has_users = page.app.accounts.has_users().await?;
    Ok(form.status(page.render(&Login { page: &page, form: &form, has_users, sso_url })))
}

async fn log_in(page: Page, mut form: Form) -> Result<Response> {
    match page
        .app
        .accounts
        .check_password(form.get("name"), form.get("password"), page.address)
        .await
    {
        Ok(user) => return page.log_in(&user, form.get("next")).await,
        Err(error) => form.refuse(error)?,
    }
    show_login(page, form).await
}

async fn log_out(page: Page) -> Result<Response> {
    if let Some(token) = page.cookie(SESSION_COOKIE) {
        page.app.accounts.end_session(&token).await?;
    }
    Ok(page.set_cookie(page.redirect("/-/login"), SESSION_COOKIE, "", 0))
}
