//! The pages. They are rendered on the server and work without JavaScript.

mod account;
mod actions;
mod admin;
mod api_docs;
mod chart;
mod confirm;
mod editor;
mod form;
mod home;
mod join;
mod keys;
mod keyword;
mod link;
mod link_form;
mod link_words;
mod list;
mod login;
pub(super) mod missing;
mod once;
mod page;
mod qr;
mod report;
mod resume;
mod shortcuts;
mod sso;
mod stats;
mod transfer;
pub(super) mod visitor;
mod webhooks;

use std::sync::Arc;

use axum::{
    Extension, Router,
    extract::{Request, State},
    http::Method,
    middleware::{self, Next},
    response::Response,
};
use tower_http::csrf::{CsrfLayer, ProtectionError};

use self::page::Page;
use super::{extract::BodyLimit, peer::Peer};
use crate::{Error, Kind, Result, admission, app::App, model::slug::encode_component, msg};

type PageRouter = Router<Arc<App>>;

/// Percent-encoding can triple the longest target, and the editor sends a link's rules as well.
const MAX_FORM_BYTES: usize = 256 * 1024;

pub(super) fn router(app: &Arc<App>) -> Result<PageRouter> {
    let same_origin = CsrfLayer::new().add_trusted_origin(app.base_url.origin());
    Ok(Router::new()
        .merge(home::routes())
        .merge(link::routes())
        .merge(qr::routes())
        .merge(actions::routes())
        .merge(editor::routes())
        .merge(stats::routes())
        .merge(shortcuts::routes())
        .merge(keys::routes())
        .merge(keyword::routes())
        .merge(account::routes())
        .merge(admin::routes())
        .merge(report::routes())
        .merge(api_docs::routes())
        .merge(login::routes())
        .merge(resume::routes())
        .merge(join::routes())
        .merge(sso::routes())
        .merge(transfer::routes())
        .merge(webhooks::routes())
        .method_not_allowed_fallback(async || Error::wrong_method())
        .fallback(async || Error::not_found(msg!("page-unknown")))
        .layer(middleware::from_fn(once::guard))
        .layer(Extension(BodyLimit(MAX_FORM_BYTES)))
        .layer(same_origin.map_err(Error::internal)?)
        .layer(middleware::from_fn_with_state(app.clone(), frame)))
}

/// Works out who is asking before a handler runs, and turns its errors into pages afterwards.
async fn frame(State(app): State<Arc<App>>, peer: Peer, request: Request, next: Next) -> Response {
    let (mut parts, body) = request.into_parts();
    let page = match Page::for_user(&app, &parts, peer).await {
        Ok(page) => page,
        Err(error) => return visitor::failure(&app, &parts, &error),
    };
    if let Err(error) = admission::admit(&page.caller).await {
        return visitor::error_page(&page, &error);
    }
    let is_get = parts.method == Method::GET;
    parts.extensions.insert(page.clone());
    let response = next.run(Request::from_parts(parts, body)).await;

    if response.extensions().get::<ProtectionError>().is_some() {
        return visitor::error_page(&page, &Error::forbidden(msg!("cross-site")));
    }
    explain(&page, is_get, response)
}

/// Turns a handler's error into a page, or into the way to the login page.
fn explain(page: &Page, is_get: bool, mut response: Response) -> Response {
    match response.extensions_mut().remove::<Error>() {
        Some(error) if error.kind == Kind::Unauthenticated && page.user.is_none() => {
            let back = if is_get { &page.here } else { "/-/" };
            page.redirect(&format!("/-/login?next={}", encode_component(back)))
        }
        Some(error) => visitor::error_page(page, &error),
        None => response,
    }
}
