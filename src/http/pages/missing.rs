//! What a logged-in user gets for an unknown code: similar links, and a form to make that one.

use std::{net::IpAddr, sync::Arc};

use askama::Template;
use axum::{
    http::{Method, StatusCode, header, request::Parts},
    response::{IntoResponse, Response},
};

use super::{Page, page::SESSION_COOKIE};
use crate::{
    Result, admission,
    app::App,
    http::{budgeted, peer::Peer},
    model::{link::Link, slug::parse_slug},
};

#[derive(Template)]
#[template(path = "missing.html")]
struct Missing<'a> {
    page: &'a Page,
    domain: &'a str,
    code: &'a str,
    similar: Vec<Link>,
    /// Whether the user may make links, and the code can be a slug.
    may_make: bool,
}

/// Whether it is worth asking the database who this is. It costs a visitor one look at the headers.
pub fn may_be_user(parts: &Parts) -> bool {
    let has_login = |cookies: &[u8]| String::from_utf8_lossy(cookies).contains(SESSION_COOKIE);
    parts.method == Method::GET
        && parts.headers.get_all(header::COOKIE).iter().any(|line| has_login(line.as_bytes()))
}

/// `None` for somebody who turns out to be a visitor, or cannot be told from one just now.
pub async fn offer(
    app: &Arc<App>,
    parts: &Parts,
    socket: IpAddr,
    domain: &str,
    code: &str,
) -> Option<Response> {
    let peer = Peer::of(app, &parts.headers, socket);
    let page = Page::for_user(app, parts, peer).await.ok().filter(|page| page.user.is_some())?;
    let show = async {
        let shown = show(&page, domain, code.trim_end_matches('/')).await;
        shown.unwrap_or_else(|error| super::visitor::error_page(&page, &error))
    };
    Some(budgeted::answer(app, Method::GET, peer.address, show).await)
}

async fn show(page: &Page, domain: &str, code: &str) -> Result<Response> {
    admission::admit(&page.caller).await?;
    let similar = page.app.links.similar(&page.caller, domain, code).await?;
    let may_make = page.may_create() && parse_slug(code).is_ok();
    let html = page.render(&Missing { page, domain, code, similar, may_make });
    Ok((StatusCode::NOT_FOUND, html).into_response())
}
