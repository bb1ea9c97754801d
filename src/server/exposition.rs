//! The metrics' own port. What is cheaper to look up than to keep current is set at each scrape.

use std::sync::Arc;

use axum::{Router, http::header::CONTENT_TYPE, routing::get};

use crate::{
    app::App,
    model::time::{SECOND, Time},
};

const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

pub(super) fn router(app: Arc<App>) -> Router {
    let metrics = async move || {
        update(&app);
        ([(CONTENT_TYPE, OPEN_METRICS)], app.metrics.render())
    };
    Router::new().route("/metrics", get(metrics))
}

fn update(app: &App) {
    app.metrics.cache_bytes.set(app.cache.routes.weight());
    let metrics = &app.metrics.hosting;
    if let Some(backups) = &app.backups {
        let age = backups.latest().map(|made_at| (Time::now().0 - made_at.0) / SECOND);
        metrics
            .backup_age
            .get_or_create(&Vec::new())
            .set(age.map_or(f64::INFINITY, |it| it as f64));
    }
    metrics.certificate_state.clear();
    metrics.certificate_expiry.clear();
    for status in app.certificates.iter().flat_map(|it| it.statuses()) {
        let domain = ("domain", status.name.clone());
        let cause = status.failure.as_ref().map_or("", |failure| failure.cause.name());
        let labels =
            vec![domain.clone(), ("state", status.state().into()), ("cause", cause.into())];
        metrics.certificate_state.get_or_create(&labels).set(1);
        if let Some(end) = status.expires_at {
            metrics.certificate_expiry.get_or_create(&vec![domain]).set(end.0 / SECOND);
        }
    }
}
