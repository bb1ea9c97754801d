//! The operator's logo and accent colour, as files for the pages that visitors see.

use std::sync::Arc;

use axum::{
    Router,
    body::{Body, Bytes},
    extract::{RawQuery, State},
    http::{
        HeaderMap,
        header::{CACHE_CONTROL, CONTENT_TYPE},
    },
    response::{IntoResponse, Response},
    routing::get,
};

use super::{
    assets::KEEP_FOR_GOOD,
    extract::{Path, read_body},
};
use crate::{Error, Kind, Result, app::App, model::colour::Colour, msg};

pub const LOGO_PATH: &str = "/-/logo.png";

const MAX_UPLOAD_BYTES: usize = 1 << 20;

/// The background that is hardest to read on in each theme of `app.css`: light, then dark.
const BACKGROUNDS: [Colour; 2] = [Colour([0xed, 0xf1, 0xf8]), Colour([0x1f, 0x28, 0x39])];

pub(super) fn router() -> Router<Arc<App>> {
    Router::new().route(LOGO_PATH, get(logo)).route("/-/accent/{colour}", get(accent))
}

async fn logo(State(app): State<Arc<App>>, RawQuery(version): RawQuery) -> Result<Response> {
    let logo = app.cache.site().logo.clone().ok_or_else(|| Error::not_found(msg!("logo-none")))?;
    let caching = if version == Some(logo.version) { KEEP_FOR_GOOD } else { "no-cache" };
    Ok(([(CONTENT_TYPE, "image/png"), (CACHE_CONTROL, caching)], logo.png).into_response())
}

/// Buttons get the very colour. Text gets the nearest shade of it that can be read in each theme.
async fn accent(Path(colour): Path<Colour>) -> Response {
    let [light, dark] = BACKGROUNDS.map(|background| {
        let soft = background.under(colour, 28);
        let worst = std::cmp::max_by(soft, background, |one, other| {
            let ink = background.ink();
            other.contrast(ink).total_cmp(&one.contrast(ink))
        });
        format!(":root {{ --accent: {}; --accent-soft: {soft}; }}", colour.readable_on(worst))
    });
    let css = format!(
        "{light}\n@media screen and (prefers-color-scheme: dark) {{ {dark} }}\n\
         button.primary, .button.primary {{ background: {colour}; color: {}; }}\n",
        colour.ink()
    );
    ([(CONTENT_TYPE, "text/css"), (CACHE_CONTROL, KEEP_FOR_GOOD)], css).into_response()
}

/// The body of a request that brings a new logo.
pub(super) async fn read_upload(headers: &HeaderMap, body: Body) -> Result<Bytes> {
    read_body(headers, body, MAX_UPLOAD_BYTES).await.map_err(|error| match error.kind {
        Kind::TooLarge => error.saying(msg!("logo-too-large")).at("logo"),
        _ => error,
    })
}
