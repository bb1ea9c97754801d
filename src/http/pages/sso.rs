//! The way to the OpenID Connect provider, and the way back.

use axum::{
    http::header::CACHE_CONTROL,
    response::{IntoResponse, Redirect, Response},
    routing::get,
};

use super::{Page, PageRouter, form::Form};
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
    let ticket = page.cookie(TICKET_COOKIE);
    let (user, next) = page.app.sso.finish(ticket.as_deref(), callback).await?;
    let response = ([(CACHE_CONTROL, "no-store")], page.log_in(&user, &next).await?);
    Ok(page.set_cookie(response.into_response(), TICKET_COOKIE, "", 0))
}
