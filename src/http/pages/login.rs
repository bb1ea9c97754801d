//! Logging in and out.

mod reset;
mod two_step;

use askama::Template;
use axum::{
    response::Response,
    routing::{get, post},
};

use super::{Page, PageRouter, form::Form, page::SESSION_COOKIE, sso};
use crate::{
    Result,
    accounts::{NewLogin, PENDING_LIFE, SESSION_LIFE},
    model::{account::User, slug::encode_component},
};

pub(super) const PENDING_COOKIE: &str = "snowlink_pending";
const SECOND_STEP_PATH: &str = "/-/login/code";

pub(super) fn routes() -> PageRouter {
    PageRouter::new()
        .route("/-/login", get(show_login).post(log_in))
        .route("/-/logout", post(log_out))
        .merge(reset::routes())
        .merge(two_step::routes())
}

impl Page {
    /// Logs in a user who has passed the first step, and goes on to `next` by way of any second.
    pub(super) async fn log_in(&self, user: &User, next: &str) -> Result<Response> {
        Ok(match self.app.accounts.begin_login(user).await? {
            NewLogin::Whole(token) => self.with_session(self.redirect_back(next), &token),
            NewLogin::Pending(token) => {
                let onward = self.redirect(&with_next(SECOND_STEP_PATH, next));
                self.set_cookie(onward, PENDING_COOKIE, &token, PENDING_LIFE)
            }
        })
    }

    pub(super) fn with_session(&self, response: Response, token: &str) -> Response {
        self.set_cookie(response, SESSION_COOKIE, token, SESSION_LIFE)
    }
}

fn with_next(path: &str, next: &str) -> String {
    format!("{path}?next={}", encode_component(next))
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
