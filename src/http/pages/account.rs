//! A user's own settings: password, time zone and language.

use askama::Template;
use axum::{
    response::Response,
    routing::{get, post},
};

use super::{
    Page, PageRouter,
    form::Form,
    page::{LANGUAGE_COOKIE, ZONE_COOKIE},
};
use crate::{
    Result,
    i18n::Language,
    model::{
        account::User,
        time::{self, DAY},
    },
};

const YEAR: i64 = 365 * DAY;

pub(super) fn routes() -> PageRouter {
    PageRouter::new()
        .route("/-/account", get(async |page: Page| show(&page, Form::default()).await))
        .route("/-/account/password", post(change_password))
        .route("/-/account/zone", post(choose_zone))
        .route("/-/language", post(choose_language))
}

#[derive(Template)]
#[template(path = "accounts/account.html")]
struct Account<'a> {
    page: &'a Page,
    form: &'a Form,
    user: &'a User,
    zones: Vec<String>,
    /// `None` without single sign-on.
    is_connected: Option<bool>,
}

async fn show(page: &Page, mut form: Form) -> Result<Response> {
    let user = page.require_user()?;
    form.set("tz", page.zone_name());
    let zones = jiff::tz::db().available().map(|name| name.to_string());
    let mut zones: Vec<_> =
        zones.filter(|it| it.contains('/') || it == "UTC" || it == page.zone_name()).collect();
    zones.sort_unstable();
    let is_connected = page.app.sso.is_connected(user).await?;
    Ok(form.status(page.render(&Account { page, form: &form, user, zones, is_connected })))
}

async fn change_password(page: Page, mut form: Form) -> Result<Response> {
    let (user, current, new) = (page.require_user()?, form.get("current"), form.get("password"));
    match page.app.accounts.change_password(user, current, new, page.address).await {
        Ok(token) => Ok(page.with_session(page.redirect("/-/account?done=password"), &token)),
        Err(error) => {
            form.refuse(error)?;
            show(&page, form).await
        }
    }
}

async fn choose_zone(page: Page, form: Form) -> Result<Response> {
    page.require_user()?;
    let zone = time::zone(form.get("tz"))?;
    let name = time::zone_name(&zone);
    Ok(page.set_cookie(page.redirect("/-/account?done=saved"), ZONE_COOKIE, name, YEAR))
}

async fn choose_language(page: Page, form: Form) -> Response {
    let language = Language::from_tag(form.get("language")).unwrap_or_default();
    page.set_cookie(page.redirect_back(form.get("next")), LANGUAGE_COOKIE, language.tag(), YEAR)
}
