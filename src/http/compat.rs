//! Other shorteners' APIs, as thin adapters over the same services and permissions.

mod shlink;
mod yourls;

use std::sync::Arc;

use axum::{
    Router,
    http::{HeaderValue, header},
};
use tower_http::set_header::SetResponseHeaderLayer;

use crate::app::App;

pub(super) fn router() -> Router<Arc<App>> {
    let always =
        |name, value| SetResponseHeaderLayer::overriding(name, HeaderValue::from_static(value));
    shlink::router()
        .merge(yourls::router())
        .layer(always(header::CACHE_CONTROL, "no-store"))
        .layer(always(header::X_CONTENT_TYPE_OPTIONS, "nosniff"))
}
