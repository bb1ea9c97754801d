//! The way to the OpenID Connect provider, and the way back.

use axum::{
    http::{
        HeaderMap,
        header::{CACHE_CONTROL, ORIGIN},
    },
    response::{IntoResponse, Redirect, Response},
    routing::{get, post},
};

use super::{Page, PageRouter, form::Form, page::SESSION_COOKIE, visitor::error_page};
use crate::{
    Result,
    http::{extract::Query, peer},
    model::slug::encode_component,
    sso::{Arrival, CALLBACK_PATH, Callback, Departure, Login, TICKET_LIFE},
};

const TICKET_COOKIE: &str = "snowlink_sso";

pub(super) fn routes() -> PageRouter {
    PageRouter::new()
        .route("/-/sso/start", get(start))
        .route("/-/account/sso", post(connect))
        .route(CALLBACK_PATH, get(finish))
}

/// The provider sends people back to the base URL, so their ticket must be a cookie of that host.
pub(super) fn start_url(page: &Page, next: &str) -> String {
    format!("{}/-/sso/start?next={}", page.app.base_url, encode_component(next))
}

async fn start(page: Page, headers: HeaderMap, form: Form) -> Result<Response> {
    if !page.app.cache.site().domain_for_host(peer::host(&headers)).name.is_empty() {
        return Ok(Redirect::to(&start_url(&page, form.get("next"))).into_response());
    }
    Ok(depart(&page, &page.app.sso.start(form.get("next"), None).await?))
}

async fn connect(page: Page, headers: HeaderMap) -> Result<Response> {
    let (user, token) = (page.require_user()?, page.cookie(SESSION_COOKIE).unwrap_or_default());
    if !["", page.app.base_url.origin()].contains(&peer::text(&headers, ORIGIN)) {
        return Ok(Redirect::to(&format!("{}/-/account", page.app.base_url)).into_response());
    }
    let login = Some(Login { user, token: &token });
    Ok(depart(&page, &page.app.sso.start("/-/account?done=connected", login).await?))
}

fn depart(page: &Page, departure: &Departure) -> Response {
    let response = ([(CACHE_CONTROL, "no-store")], Redirect::to(&departure.url)).into_response();
    page.set_cookie(response, TICKET_COOKIE, &departure.ticket, TICKET_LIFE)
}

async fn finish(page: Page, Query(callback): Query<Callback>) -> Result<Response> {
    let ticket = page.app.sso.ticket_for(&callback, page.cookie(TICKET_COOKIE).as_deref())?;
    let token = page.cookie(SESSION_COOKIE).unwrap_or_default();
    let login = page.user.as_ref().map(|user| Login { user, token: &token });
    let response = match page.app.sso.finish(ticket, callback, login).await {
        Ok(Arrival::Again(departure)) => return Ok(depart(&page, &departure)),
        Ok(Arrival::SignedOn { user, next }) => page.log_in(&user, &next).await,
        Ok(Arrival::Connected { next }) => Ok(page.redirect_back(&next)),
        Err(error) => Err(error),
    };
    // An error that is passed up gets a new response, which would leave the spent ticket in place.
    let response = response.unwrap_or_else(|error| error_page(&page, &error));
    let response = ([(CACHE_CONTROL, "no-store")], response).into_response();
    Ok(page.set_cookie(response, TICKET_COOKIE, "", 0))
}
