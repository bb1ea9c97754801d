//! Answers requests for short links. This is the hot path: a cache hit allocates only its response.

mod visitor;

use std::{borrow::Cow, net::IpAddr, sync::Arc};

use axum::{
    Extension,
    body::Body,
    http::{HeaderValue, Method, Request, StatusCode, header},
    response::{IntoResponse, Response},
};
use hyper::body::Incoming;
use percent_encoding::percent_decode_str;

use self::visitor::RequestVisitor;
use super::{
    BODY_TIMEOUT,
    extract::parse_pairs,
    pages::visitor::{
        Notice, {self as page},
    },
    peer,
};
use crate::{
    Error, Kind, Result,
    app::App,
    cache::Route,
    links::{Admission, Approach, Resolution},
    model::{
        link::{Link, State, routing::Choice},
        slug::without_trailing_punctuation,
    },
};

const NO_STORE: HeaderValue = HeaderValue::from_static("no-store");

/// A permanent redirect would otherwise be kept for good, and the link could never be edited.
const KEEP_AN_HOUR: HeaderValue = HeaderValue::from_static("private, max-age=3600");

/// Room for the longest password, percent-encoded.
const MAX_FORM_BYTES: usize = 16 * 1024;

/// The code starts `skip` bytes into the request's path.
pub(super) async fn follow(
    app: &Arc<App>,
    request: Request<Incoming>,
    skip: usize,
    socket: IpAddr,
) -> Response {
    let (parts, body) = request.into_parts();
    let visitor = RequestVisitor::new(app, &parts, socket);
    match answer(app, &visitor, &parts.uri.path()[skip..], body).await {
        Ok(response) => response,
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
    path: &str,
    body: Incoming,
) -> Result<Response> {
    let parts = visitor.parts;
    let domain = match app.cache.site() {
        site if site.domains.len() == 1 => String::new(),
        site => site.domain_for_host(peer::host(&parts.headers)).name.clone(),
    };
    let (route, rest) = match resolve(app, &domain, path).await? {
        (Resolution::Found(route), rest) => (route, rest),
        (Resolution::Deleted, _) => return Ok(page::notice(app, parts, Notice::Deleted)),
        (Resolution::Unknown, _) => return Box::pin(unknown(app, visitor, &domain, path)).await,
    };
    if route.blocked {
        return Ok(page::notice(app, parts, Notice::Blocked));
    }
    let Route { link_id, location, special, .. } = route;
    match special {
        // Boxed, to keep the future of a plain link small: it is copied for each request.
        Some(link) => Box::pin(follow_special(app, visitor, &link, location, rest, body)).await,
        None => {
            require_visit(&parts.method)?;
            if visitor.is_prefetch() {
                return Ok(decline_prefetch());
            }
            visitor.record(link_id, "", None);
            Ok(redirect(StatusCode::FOUND, location, NO_STORE))
        }
    }
}

/// Finds the link that a path means, and what follows its code if the link forwards that.
async fn resolve<'a>(app: &App, domain: &str, path: &'a str) -> Result<(Resolution, &'a str)> {
    let decode = |text| percent_decode_str(text).decode_utf8_lossy();
    if let Some((code, rest)) = path.split_once('/')
        && !rest.is_empty()
        && !climbs(&decode(rest))
        && let Resolution::Found(route) = Box::pin(app.links.resolve(domain, &decode(code))).await?
        && route.special.as_ref().is_some_and(|link| link.routing.forward_path)
    {
        return Ok((Resolution::Found(route), rest));
    }
    Ok((app.links.resolve(domain, &decode(path)).await?, ""))
}

/// Whether a forwarded path could lead out of the target's own.
fn climbs(path: &str) -> bool {
    path.split(['/', '\\']).any(|segment| segment == "..")
}

/// No link has this code: it may be a request for a preview, or it is a miss.
async fn unknown(
    app: &Arc<App>,
    visitor: &RequestVisitor<'_>,
    domain: &str,
    path: &str,
) -> Result<Response> {
    let code = percent_decode_str(path).decode_utf8_lossy();
    if let Some(code) = without_trailing_punctuation(&code).strip_suffix('+') {
        return match app.links.preview(domain, code).await {
            Ok(link) => Ok(page::preview(app, visitor.parts, &link)),
            Err(error) if error.kind == Kind::Gone => {
                Ok(page::notice(app, visitor.parts, Notice::Deleted))
            }
            Err(error) if error.kind == Kind::NotFound => {
                Ok(page::notice(app, visitor.parts, Notice::Unknown))
            }
            Err(error) => Err(error),
        };
    }
    visitor.record_miss(domain, &code);
    let site = app.cache.site();
    let elsewhere = site.domains.get(domain).and_then(|domain| site.not_found_redirect(domain));
    Ok(elsewhere.map_or_else(|| page::notice(app, visitor.parts, Notice::Unknown), uncached))
}

async fn follow_special(
    app: &Arc<App>,
    visitor: &RequestVisitor<'_>,
    link: &Link,
    usual_location: HeaderValue,
    rest: &str,
    body: Incoming,
) -> Result<Response> {
    let (parts, routing) = (visitor.parts, &link.routing);
    // A 307 or 308 exists to pass any method on, but must never pass on our own password form.
    let gate = match parts.method {
        Method::POST => Box::pin(posted_gate(body)).await.or(link.is_guarded().then(Gate::default)),
        _ => None,
    };
    let (submitted, came_from) = (gate.is_some(), gate.as_ref().map(|gate| &*gate.referrer));
    if link.is_guarded() || routing.redirect_status < 307 {
        require_visit(&parts.method)?;
    }
    let approach = match &gate {
        Some(Gate { password, .. }) => Approach::Submit { password, address: visitor.address },
        _ if visitor.is_glance() => Approach::Glance,
        _ => Approach::Open,
    };
    let (status, caching) = match StatusCode::from_u16(routing.redirect_status) {
        _ if submitted => (StatusCode::SEE_OTHER, NO_STORE),
        Ok(status @ (StatusCode::MOVED_PERMANENTLY | StatusCode::PERMANENT_REDIRECT))
            if !link.is_conditional() =>
        {
            (status, KEEP_AN_HOUR)
        }
        status => (status.unwrap_or(StatusCode::FOUND), NO_STORE),
    };

    match app.links.admit(link, visitor, approach).await? {
        Admission::Granted => {}
        Admission::Closed(State::Ended) if let Some(url) = &routing.fallback_url => {
            let status = if submitted { status } else { StatusCode::FOUND };
            return Ok((status, uncached(url)).into_response());
        }
        refusal => {
            let referrer = came_from.unwrap_or(peer::text(&parts.headers, header::REFERER));
            return Ok(page::refusal(app, parts, link, refusal, referrer));
        }
    }
    if visitor.is_prefetch() && !submitted {
        return Ok(decline_prefetch());
    }
    let choice = routing.choose(visitor, || visitor.lot(link.id));
    let target = link.target(choice);
    let location = match routing.forward(target, rest, parts.uri.query().unwrap_or_default()) {
        Cow::Borrowed(_) if choice == Choice::Target => Ok(usual_location),
        url => HeaderValue::from_str(&url),
    };
    let location = location.map_err(Error::internal)?;
    visitor.record(link.id, if routing.varies() { target } else { "" }, came_from);
    Ok(redirect(status, location, caching))
}

/// The password or "continue" form.
#[derive(Default, serde::Deserialize)]
struct Gate {
    password: String,
    /// Where the visitor came from. The request's own referrer is the form.
    #[serde(default)]
    referrer: String,
}

async fn posted_gate(body: Incoming) -> Option<Gate> {
    let reading = axum::body::to_bytes(Body::new(body), MAX_FORM_BYTES);
    parse_pairs(&tokio::time::timeout(BODY_TIMEOUT, reading).await.ok()?.ok()?).ok()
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
