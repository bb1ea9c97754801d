//! The way to the OpenID Connect provider, and the way back.

use axum::{
    http::header::CACHE_CONTROL,
    response::{IntoResponse, Redirect, Response},
    routing::get,
};

use super::{Page, PageRouter, form::Form, visitor::error_page};
use crate::{
    Result,
    http::extract::Query,
    sso::{CALLBACK_PATH, Callback, TICKET_LIFE},
};

const TICKET_COOKIE: &str = "snowlink_sso";

pub(super) fn routes() -> PageRouter {
    PageRouter::new().route("/-/sso/start", get(start)).route(CALLBACK_PATH, get(finish))
}

async fn start(page: Page, form: Form) -> Result<Response> {
    let (url, ticket) = page.app.sso.start(form.get("next")).await?;
    let response = ([(CACHE_CONTROL, "no-store")], Redirect::to(&url)).into_response();
    Ok(page.set_cookie(response, TICKET_COOKIE, &ticket, TICKET_LIFE))
}

async fn finish(page: Page, Query(callback): Query<Callback>) -> Result<Response> {
    let ticket = page.app.sso.ticket_for(&callback, page.cookie(TICKET_COOKIE).as_deref())?;
    let login = async {
        let (user, next) = page.app.sso.finish(ticket, callback).await?;
        page.log_in(&user, &next).await
    };
    // An error that is passed up gets a new response, which would leave the spent ticket in place.
    let response = login.await.unwrap_or_else(|error| error_page(&page, &error));
    let response = ([(CACHE_CONTROL, "no-store")], response).into_response();
    Ok(page.set_cookie(response, TICKET_COOKIE, "", 0))
}
