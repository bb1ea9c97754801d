//! The files in `static/`, compiled into the program.

use std::sync::{Arc, LazyLock};

use axum::{
    Router,
    extract::{RawQuery, State},
    http::{
        HeaderMap,
        header::{CACHE_CONTROL, CONTENT_TYPE},
    },
    response::{IntoResponse, Response},
    routing::get,
};
use sha2::{Digest, Sha256};

use super::{extract::Path, files};
use crate::{Error, Result, app::App, model::site::files::ROBOTS, msg};

/// The `Cache-Control` of an address that changes with its content.
pub const KEEP_FOR_GOOD: &str = "public, max-age=31536000, immutable";

#[derive(rust_embed::Embed)]
#[folder = "static"]
struct Files;

/// A query string that changes whenever any file does, so that browsers may keep them for good.
pub static VERSION: LazyLock<String> = LazyLock::new(|| {
    let hashes = Files::iter().filter_map(|name| Some(Files::get(&name)?.metadata.sha256_hash()));
    let hash = hashes.fold(Sha256::new(), Sha256::chain_update).finalize();
    format!("v={:02x}{:02x}{:02x}{:02x}", hash[0], hash[1], hash[2], hash[3])
});

pub fn router() -> Router<Arc<App>> {
    let by_name = async |Path(name): Path<String>, RawQuery(query): RawQuery| file(&name, query);
    Router::new()
        .route("/-/static/{name}", get(by_name))
        .route("/favicon.ico", get(async || file("favicon.svg", None)))
        .route("/robots.txt", get(robots))
}

/// The domain's own, if it has one.
async fn robots(State(app): State<Arc<App>>, headers: HeaderMap) -> Result<Response> {
    files::serve(&app, &headers, ROBOTS).map_or_else(|| file(ROBOTS, None), Ok)
}

fn file(name: &str, query: Option<String>) -> Result<Response> {
    let file = Files::get(name).ok_or_else(|| Error::not_found(msg!("page-unknown")))?;
    let current = query.as_ref() == Some(&*VERSION);
    let caching = if current { KEEP_FOR_GOOD } else { "public, max-age=3600" };
    let media_type = file.metadata.mimetype().to_owned();
    Ok(([(CONTENT_TYPE, &*media_type), (CACHE_CONTROL, caching)], file.data).into_response())
}
