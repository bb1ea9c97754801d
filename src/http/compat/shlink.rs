//! Shlink's REST API: its routes, and the calls that concern no link.

mod domains;
mod links;
mod lists;
mod problem;
mod request;
mod rules;
mod tags;
mod visits;

use std::{sync::Arc, time::Duration};

use axum::{
    Json, Router,
    extract::State,
    http::{Method, StatusCode, Uri, header},
    middleware,
    response::{IntoResponse, Redirect, Response},
    routing::{any, get, patch},
};
use serde_json::{Value, json};
use tower_http::cors::{AllowHeaders, Any, CorsLayer};

use self::request::Key;
use crate::{Error, app::App, model::time::Time, msg};

/// The Shlink release whose API this is. Clients turn features on by it.
const VERSION: &str = "5.1.0";

const PREFIXES: [&str; 3] = ["/rest/v1", "/rest/v2", "/rest/v3"];

pub(super) fn router() -> Router<Arc<App>> {
    let calls = Router::new()
        .route("/short-urls", get(links::list).post(links::create))
        .route("/short-urls/shorten", get(links::shorten))
        .route("/short-urls/{code}", get(links::show).patch(links::edit).delete(links::delete))
        .route("/short-urls/{code}/redirect-rules", get(rules::show).post(rules::replace))
        .route("/short-urls/{code}/visits", get(visits::of_link).delete(visits::erase))
        .route("/tags", get(tags::list).put(tags::rename).delete(tags::remove))
        .route("/tags/stats", get(tags::stats))
        .route("/tags/{tag}/visits", get(visits::of_tag))
        .route("/domains", get(domains::list))
        .route("/domains/redirects", patch(domains::edit))
        .route("/domains/{domain}/visits", get(visits::of_domain))
        .route("/visits", get(visits::overview))
        .route("/visits/non-orphan", get(visits::of_all))
        .route("/visits/orphan", get(visits::orphans).delete(visits::erase_orphans))
        .route("/mercure-info", get(async |_: Key| problem::no_mercure()))
        .route("/health", get(health));
    // Any page may call, because only a key counts here, and a browser never adds one by itself.
    let cors = CorsLayer::new()
        .allow_origin(Any)
        .allow_methods([Method::GET, Method::POST, Method::PUT, Method::PATCH, Method::DELETE])
        .allow_headers(AllowHeaders::mirror_request())
        .max_age(Duration::from_secs(3600));
    PREFIXES
        .iter()
        .fold(Router::new(), |router, prefix| router.nest(prefix, calls.clone()))
        .route("/rest/health", get(health))
        .method_not_allowed_fallback(async || Error::wrong_method())
        .route("/rest/", any(unknown))
        .route("/rest/{*unknown}", any(unknown))
        .layer(middleware::map_response(problem::restate))
        .layer(cors)
}

async fn health(State(app): State<Arc<App>>) -> Response {
    let (code, status) = match app.store.ping().await {
        Ok(()) => (StatusCode::OK, "pass"),
        Err(_) => (StatusCode::SERVICE_UNAVAILABLE, "fail"),
    };
    let home = app.base_url.to_string();
    let links = json!({ "about": format!("{home}/api/docs"), "project": home });
    let body = json!({ "status": status, "version": VERSION, "links": links });
    (code, [(header::CONTENT_TYPE, "application/health+json")], Json(body)).into_response()
}

async fn unknown(State(app): State<Arc<App>>, uri: Uri) -> Response {
    match with_code_encoded(uri.path()) {
        Some(path) => {
            let query = uri.query().map(|query| format!("?{query}")).unwrap_or_default();
            Redirect::temporary(&[app.base_url.path(), &path, &query].concat()).into_response()
        }
        None => Error::not_found(msg!("compat-call-unknown")).into_response(),
    }
}

/// An imported code may have slashes, which clients do not encode and a route cannot match.
fn with_code_encoded(path: &str) -> Option<String> {
    let (prefix, rest) = path.split_once("/short-urls/").filter(|it| PREFIXES.contains(&it.0))?;
    let code = ["/visits", "/redirect-rules"].iter().find_map(|call| rest.strip_suffix(call));
    let (code, call) = rest.split_at(code.unwrap_or(rest).len());
    code.contains('/').then(|| format!("{prefix}/short-urls/{}{call}", code.replace('/', "%2F")))
}

/// A time as Shlink writes it. Some clients read neither fractions nor `Z`.
fn date(time: Time) -> String {
    time.timestamp().strftime("%Y-%m-%dT%H:%M:%S+00:00").to_string()
}

fn visits_summary(people: i64, bots: i64) -> Value {
    json!({ "total": people.saturating_add(bots), "nonBots": people, "bots": bots })
}
