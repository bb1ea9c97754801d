//! `/{code}/track`: an invisible picture that counts as a click, as on Shlink.

use axum::{
    http::header,
    response::{IntoResponse, Response},
};

use super::{NO_STORE, RequestVisitor, require_visit};
use crate::{
    Result,
    app::App,
    cache::Route,
    links::{Approach, Resolution, Verdict},
    model::link::reading::Tail,
};

/// A GIF of one transparent pixel: its header, two colours, which of them is clear, and the picture.
const PIXEL: &[u8] = b"GIF89a\x01\0\x01\0\x80\0\0\
    \0\0\0\xff\xff\xff\
    \x21\xf9\x04\x01\0\0\0\0\
    \x2c\0\0\0\0\x01\0\x01\0\0\x02\x02\x44\x01\0\x3b";

/// The picture is the same for any code, so that an old mail shows no broken one. It counts only
/// where a visitor would have been redirected.
pub(super) async fn serve(
    app: &App,
    visitor: &RequestVisitor<'_>,
    domain: &str,
    code: &str,
) -> Result<Response> {
    require_visit(&visitor.parts.method)?;
    let found = app.links.resolve(domain, code).await?;
    if let Resolution::Found(Route { link_id, location, special, blocked, .. }, Tail::Nothing) =
        found
        && !blocked
        && !visitor.is_glance()
    {
        let verdict = match &special {
            Some(special) => app.links.admit(&special.link, visitor, Approach::Open).await?,
            None => Verdict::Granted,
        };
        if verdict == Verdict::Granted {
            visitor.record(link_id, "", visitor.visit_to(location.as_bytes()));
        }
    }
    Ok(([(header::CONTENT_TYPE, "image/gif")], [(header::CACHE_CONTROL, NO_STORE)], PIXEL)
        .into_response())
}
