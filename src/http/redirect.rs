//! Answers requests for short links. This is the hot path: a cache hit allocates only its response.

mod cors;
mod pixel;
mod special;
mod visitor;

use std::{net::IpAddr, sync::Arc};

use axum::{
    Extension,
    body::Body,
    http::{HeaderValue, Method, Request, StatusCode, header, request::Parts},
    response::{IntoResponse, Response},
};
use hyper::body::Incoming;

use self::visitor::RequestVisitor;
use super::{
    budgeted, files,
    pages::{
        missing,
        visitor::{self as page, Notice},
    },
    peer,
};
use crate::{
    Error, Kind, Result,
    app::App,
    cache::Route,
    links::Resolution,
    model::{
        link::{
            reading::{Tail, decode},
            template::MAX_VALUES_BYTES,
        },
        slug::PIXEL_SUFFIX,
    },
    msg,
};

const NO_STORE: HeaderValue = HeaderValue::from_static("no-store");

/// The code starts `skip` bytes into the request's path.
pub(super) async fn follow(
    app: &Arc<App>,
    request: Request<Incoming>,
    skip: usize,
    socket: IpAddr,
) -> Response {
    let (parts, body) = request.into_parts();
    if let Some(response) = cors::preflight(&parts) {
        return response;
    }
    let visitor = RequestVisitor::new(app, &parts, socket);
    match answer(app, &visitor, socket, &parts.uri.path()[skip..], body).await {
        Ok(mut response) => {
            cors::allow(&parts, &mut response);
            response
        }
        Err(error) if error.kind == Kind::MethodNotAllowed => {
            ([(header::ALLOW, "GET, HEAD, POST")], page::failure(app, &parts, &error))
                .into_response()
        }
        Err(error) => page::failure(app, &parts, &error),
    }
}

async fn answer(
    app: &Arc<App>,
    visitor: &RequestVisitor<'_>,
    socket: IpAddr,
    path: &str,
    body: Incoming,
) -> Result<Response> {
    let parts = visitor.parts;
    let domain = match app.cache.site() {
        site if site.domains.len() == 1 => String::new(),
        site => site.domain_for_host(peer::host(&parts.headers)).name.clone(),
    };
    let (route, tail) = match app.links.resolve(&domain, path).await {
        Ok(Resolution::Found(route, tail)) => (route, tail),
        // A file is looked for only now, so that it can never hide a link.
        _ if let Some(file) = files::serve(app, &parts.headers, path) => {
            return require_visit(&parts.method).map(|()| file);
        }
        Ok(Resolution::Unknown) if let Some(code) = path.strip_suffix(PIXEL_SUFFIX) => {
            return Box::pin(pixel::serve(app, visitor, &domain, code)).await;
        }
        Ok(Resolution::Unknown) if missing::may_be_user(parts) => {
            return Ok(Box::pin(unknown_to_user(app, visitor, socket, &domain, path)).await);
        }
        Ok(Resolution::Unknown) => return Ok(unknown(app, visitor, &domain, path)),
        Ok(Resolution::Deleted) => return Ok(page::notice(app, parts, Notice::Deleted)),
        Err(error) => return Err(error),
    };
    if route.blocked {
        return Ok(page::notice(app, parts, Notice::Blocked));
    }
    let Route { link_id, location, special, .. } = route;
    let rest = match tail {
        Tail::Nothing => "",
        Tail::Path(start) => &path[start..],
        Tail::Preview => return Ok(Box::pin(preview(app, visitor, link_id)).await),
    };
    if visitor.is_prefetch() && parts.method != Method::POST {
        return Ok(decline_prefetch());
    }
    let location = HeaderValue::from_str(&location).map_err(Error::internal)?;
    if is_the_requested_url(&location, parts) {
        return Err(Error::new(Kind::Conflict, msg!("redirect-loop")));
    }
    match special {
        // Boxed, to keep the future of a plain link small: it is copied for each request.
        Some(special) => {
            let options = &special.link.options;
            if options.template && rest.len() > MAX_VALUES_BYTES {
                return Err(Error::not_found(msg!("template-values-too-long")));
            }
            let mut response =
                Box::pin(special::follow(app, visitor, &special.link, location, rest, body))
                    .await?;
            if options.noindex {
                response.headers_mut().insert("x-robots-tag", HeaderValue::from_static("noindex"));
            }
            Ok(response)
        }
        None => {
            require_visit(&parts.method)?;
            visitor.record(link_id, "", visitor.visit_to(location.as_bytes()));
            Ok(redirect(StatusCode::FOUND, location, NO_STORE))
        }
    }
}

/// A link to itself is refused when it is made, unless it names this server by a host that we cannot
/// know to be ours until a visitor comes by it.
fn is_the_requested_url(location: &HeaderValue, parts: &Parts) -> bool {
    let origin = location.as_bytes().strip_suffix(parts.uri.path().as_bytes());
    origin
        .and_then(|origin| origin.strip_suffix(peer::host(&parts.headers).as_bytes()))
        .is_some_and(|scheme| matches!(scheme, b"http://" | b"https://"))
}

fn unknown(app: &Arc<App>, visitor: &RequestVisitor<'_>, domain: &str, path: &str) -> Response {
    visitor.record_miss(domain, &decode(path));
    let site = app.cache.site();
    let (host, path) = (peer::host(&visitor.parts.headers), visitor.parts.uri.path());
    let elsewhere = site.not_found_redirect(host, path);
    elsewhere.as_deref().map_or_else(|| page::notice(app, visitor.parts, Notice::Unknown), uncached)
}

/// A logged-in user is offered similar links, and a form to make this one.
async fn unknown_to_user(
    app: &Arc<App>,
    visitor: &RequestVisitor<'_>,
    socket: IpAddr,
    domain: &str,
    path: &str,
) -> Response {
    let code = decode(path);
    let offer = missing::offer(app, visitor.parts, socket, domain, &code).await;
    offer
        .inspect(|_| visitor.record_miss(domain, &code))
        .unwrap_or_else(|| unknown(app, visitor, domain, path))
}

/// `/{code}+` shows where this visitor would land now, and nothing of where others would.
async fn preview(app: &Arc<App>, visitor: &RequestVisitor<'_>, link_id: i64) -> Response {
    let show = async {
        match app.links.preview(link_id).await {
            Ok(link) => page::preview(app, visitor.parts, &link, &visitor.landing(&link, "").1),
            Err(error) => page::failure(app, visitor.parts, &error),
        }
    };
    budgeted::answer(app, Method::GET, visitor.address, show).await
}

fn require_visit(method: &Method) -> Result<()> {
    match *method {
        Method::GET | Method::HEAD | Method::POST => Ok(()),
        _ => Err(Error::wrong_method()),
    }
}

fn redirect(status: StatusCode, location: HeaderValue, caching: HeaderValue) -> Response {
    let mut response = Response::new(Body::empty());
    *response.status_mut() = status;
    response.headers_mut().insert(header::LOCATION, location);
    response.headers_mut().insert(header::CACHE_CONTROL, caching);
    response
}

#[derive(Clone)]
struct DeclinedPrefetch;

/// Chromium uses a prefetched redirect whatever its `Cache-Control` says, and the click would never
/// reach us. An error status makes it drop the prefetch, and ask again when the person clicks.
fn decline_prefetch() -> Response {
    let headers = [(header::CACHE_CONTROL, NO_STORE)];
    (StatusCode::SERVICE_UNAVAILABLE, Extension(DeclinedPrefetch), headers).into_response()
}

pub(super) fn declines_prefetch(response: &Response) -> bool {
    response.extensions().get::<DeclinedPrefetch>().is_some()
}

/// A 302 to a stored target, which is no click on any link.
pub(super) fn uncached(url: &str) -> Response {
    match HeaderValue::try_from(url) {
        Ok(location) => redirect(StatusCode::FOUND, location, NO_STORE),
        Err(cause) => Error::internal(cause).into_response(),
    }
}
