//! Follows a link that needs more than a 302 to its target.

use std::{borrow::Cow, sync::Arc};

use axum::{
    body::Body,
    http::{HeaderValue, Method, StatusCode, header},
    response::{IntoResponse, Response},
};
use hyper::body::Incoming;

use super::{NO_STORE, RequestVisitor, redirect, require_visit, uncached};
use crate::{
    Error, Kind, Result,
    app::App,
    clicks::Tokens,
    http::{
        extract::{parse_pairs, read_body},
        pages::visitor as page,
        peer,
    },
    links::{Approach, Verdict},
    model::{
        click::campaign::Campaign,
        conversion::{MarkedClick, with_token},
        link::{Link, routing::Choice, rule::Visitor},
    },
};

/// A permanent redirect would otherwise be kept for good, and the link could never be edited.
const KEEP_AN_HOUR: HeaderValue = HeaderValue::from_static("private, max-age=3600");

/// Room for the longest password, percent-encoded.
const MAX_FORM_BYTES: usize = 16 * 1024;

/// The password or "continue" form.
#[derive(Default, serde::Deserialize)]
#[serde(default)]
struct Gate {
    password: String,
    /// Where the visitor came from. The request's own referrer is the form.
    referrer: String,
    /// Tells this form from every other, ours or not.
    snowlink_form: Option<i64>,
}

/// `rest` is the path to forward, from its slash on.
pub(super) async fn follow(
    app: &Arc<App>,
    visitor: &RequestVisitor<'_>,
    link: &Link,
    usual_location: HeaderValue,
    rest: &str,
    body: Incoming,
) -> Result<Response> {
    let (parts, options) = (visitor.parts, &link.options);
    let gate = match parts.method {
        Method::POST => Box::pin(posted_gate(app, visitor, link, body)).await?,
        _ => None,
    };
    let (submitted, came_from) = (gate.is_some(), gate.as_ref().map(|gate| &*gate.referrer));
    if link.has_gate() || options.redirect_status < 307 {
        require_visit(&parts.method)?;
    }
    let approach = match &gate {
        Some(Gate { password, snowlink_form, .. }) => {
            Approach::Submit { password, address: visitor.address, form: *snowlink_form }
        }
        _ if visitor.is_glance() => Approach::Glance,
        _ => Approach::Open,
    };
    let (status, caching) = match StatusCode::from_u16(options.redirect_status) {
        // A 307 or 308 exists to pass any method on, but must never pass on our own password form.
        _ if submitted => (StatusCode::SEE_OTHER, NO_STORE),
        Ok(status @ (StatusCode::MOVED_PERMANENTLY | StatusCode::PERMANENT_REDIRECT))
            if !link.is_conditional() && !options.track_conversions =>
        {
            (status, KEEP_AN_HOUR)
        }
        status => (status.unwrap_or(StatusCode::FOUND), NO_STORE),
    };

    let verdict = app.links.admit(link, visitor, approach).await?;
    match verdict {
        Verdict::Granted | Verdict::GrantedAgain => {}
        _ if let Some(url) = verdict.fallback(link) => {
            let status = if submitted { status } else { StatusCode::FOUND };
            return Ok((status, uncached(url)).into_response());
        }
        refusal => {
            let referrer = came_from.unwrap_or(peer::text(&parts.headers, header::REFERER));
            return Ok(page::refusal(app, parts, link, refusal, referrer));
        }
    }
    let (choice, url) = visitor.landing(link, rest);
    let mut visit = visitor.visit_to(url.as_bytes());
    if let Some(page) = came_from {
        (visit.confirmed, visit.referrer) = (true, page.as_bytes());
    }
    if matches!(url, Cow::Owned(_)) && visitor.clicks(&visit) {
        let own = Campaign::of(link.target(choice).as_bytes());
        visit.campaign = app.clicks.forwarded.bound(link.id, visit.at, own, visit.campaign);
    }
    if options.track_conversions
        && (visit.confirmed || !(visitor.is_glance() || visitor.client().bot))
    {
        // A form that is sent twice is one click, so both of its tokens get the same mark.
        let form = gate.as_ref().and_then(|gate| gate.snowlink_form);
        visit.mark = Some(Tokens::mark(form.unwrap_or_else(rand::random)));
    }
    let token = |mark| app.clicks.tokens.seal(MarkedClick { link_id: link.id, at: visit.at, mark });
    let marked = visit.mark.and_then(|mark| with_token(&url, &token(mark)));
    let location = match (&marked, &url) {
        (None, Cow::Borrowed(_)) if choice == Choice::Target => usual_location,
        _ => HeaderValue::from_str(marked.as_deref().unwrap_or(&url)).map_err(Error::internal)?,
    };
    if verdict == Verdict::Granted {
        visitor.record(link.id, if options.varies() { link.target(choice) } else { "" }, visit);
    }
    if options.card.is_some()
        && visitor.is_previewer()
        && let Some(card) = page::card(app, parts, link, &url)
    {
        return Ok(card);
    }
    Ok(redirect(status, location, caching))
}

/// Any POST to a link with a gate counts as its form. To another link, only one that says so does: it
/// was opened before the gate was lifted.
async fn posted_gate(
    app: &App,
    visitor: &RequestVisitor<'_>,
    link: &Link,
    body: Incoming,
) -> Result<Option<Gate>> {
    let reading = read_body(&visitor.parts.headers, Body::new(body), MAX_FORM_BYTES);
    let gate = match app.budget.open_tab(visitor.address).run(reading).await {
        Ok(body) => parse_pairs::<Gate>(&body).unwrap_or_default(),
        Err(error) if matches!(error.kind, Kind::TooLarge | Kind::Malformed) => Gate::default(),
        Err(error) => return Err(error),
    };
    Ok((link.has_gate() || gate.snowlink_form.is_some()).then_some(gate))
}
