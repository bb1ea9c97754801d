//! The REST API, and the OpenAPI document that is generated from it.

mod appearance;
mod batch;
mod blocklist;
mod clicks;
mod document;
mod domains;
mod files;
mod idempotency;
mod links;
mod reports;
mod stats;
mod transfer;
mod utm_presets;
mod webhooks;

use std::sync::{Arc, LazyLock};

use axum::{
    Router,
    extract::FromRequestParts,
    http::{HeaderValue, Method, StatusCode, Uri, header, request::Parts},
    routing::{any, get},
};
use serde::{Deserialize, de::DeserializeOwned};
use tower_http::set_header::SetResponseHeaderLayer;
use utoipa::{
    OpenApi as _,
    openapi::{
        Content, OpenApi, Ref, ResponseBuilder, Server,
        security::{Http, HttpAuthScheme, SecurityScheme},
    },
};
use utoipa_axum::router::OpenApiRouter;

use super::{
    extract::parse_pairs,
    peer::{self, Peer},
    problem::Problem,
};
use crate::{Error, Kind, Result, admission, app::App, model::account::Caller, msg};

type ApiRouter = OpenApiRouter<Arc<App>>;

#[derive(utoipa::OpenApi)]
#[openapi(
    info(
        title = "Snowlink",
        description = "Send a key as `Authorization: Bearer KEY`. Times are RFC 3339, IDs are \
            strings, unknown fields are refused, and errors are RFC 9457 problem details."
    ),
    security(("key" = [])),
    components(schemas(
        Problem,
        crate::statistics::Interval,
        crate::model::link::query::Sort,
        crate::model::qr::ImageFormat
    ))
)]
struct Root;

fn routes() -> ApiRouter {
    OpenApiRouter::with_openapi(Root::openapi())
        .merge(links::routes())
        .merge(batch::routes())
        .merge(stats::routes())
        .merge(clicks::routes())
        .merge(utm_presets::routes())
        .merge(domains::routes())
        .merge(blocklist::routes())
        .merge(reports::routes())
        .merge(files::routes())
        .merge(appearance::routes())
        .merge(transfer::routes())
        .merge(webhooks::routes())
}

/// The OpenAPI document, without a server address.
pub static DOCUMENT: LazyLock<OpenApi> = LazyLock::new(|| {
    let mut document = routes().into_openapi();
    let bearer = SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer));
    let components = document.components.get_or_insert_default();
    components.add_security_scheme("key", bearer);
    document::drop_null_defaults(components);
    let problem = |status: StatusCode| {
        let content = Content::new(Some(Ref::from_schema_name("Problem")));
        let answer =
            ResponseBuilder::new().description(status.canonical_reason().unwrap_or_default());
        (status.as_str().into(), answer.content("application/problem+json", content).build().into())
    };
    for item in document.paths.paths.values_mut() {
        let operations =
            [&mut item.get, &mut item.post, &mut item.put, &mut item.patch, &mut item.delete];
        for operation in operations.into_iter().flatten() {
            let with_body = if operation.request_body.is_some() { &[400, 413][..] } else { &[] };
            let statuses = [401, 403, 404, 409, 422, 429, 503].iter().chain(with_body);
            let statuses = statuses.filter_map(|&status| StatusCode::from_u16(status).ok());
            operation.responses.responses.extend(statuses.map(problem));
        }
    }
    document
});

pub(super) fn router(app: &Arc<App>) -> Router<Arc<App>> {
    let server =
        Server::new(if app.base_url.path().is_empty() { "/" } else { app.base_url.path() });
    let document = async move || {
        let mut document = DOCUMENT.clone();
        document.servers = Some(vec![server]);
        axum::Json(document)
    };
    let no_store = HeaderValue::from_static("no-store");
    Router::from(routes())
        .route("/api/openapi.json", get(document))
        .method_not_allowed_fallback(async || Error::wrong_method())
        .route("/api/{*unknown}", any(async || Error::not_found(msg!("call-unknown"))))
        .layer(SetResponseHeaderLayer::if_not_present(header::CACHE_CONTROL, no_store))
}

/// A link may have the code `batch`, whose path the router keeps for the call that creates many. For
/// the calls on that link, this is another spelling of the same path.
pub(super) fn path_of_batch_link(method: &Method, uri: &Uri) -> Option<Uri> {
    let is_about_link =
        matches!(*method, Method::GET | Method::HEAD | Method::PATCH | Method::DELETE);
    (is_about_link && uri.path() == "/api/v1/links/batch").then(|| {
        format!("/api/v1/links/%62atch?{}", uri.query().unwrap_or_default()).parse().ok()
    })?
}

/// Whoever the bearer key stands for; anonymous without one. Cookies count for nothing here, so
/// another site cannot borrow a login.
struct Auth(Arc<Caller>);

impl FromRequestParts<Arc<App>> for Auth {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, app: &Arc<App>) -> Result<Self> {
        let caller = match peer::text(&parts.headers, header::AUTHORIZATION).split_once(' ') {
            _ if !parts.headers.contains_key(header::AUTHORIZATION) => {
                Arc::new(Peer::from_request_parts(parts, app).await?.anonymous())
            }
            Some((scheme, key)) if scheme.eq_ignore_ascii_case("bearer") => {
                app.accounts.authenticate_key(key.trim()).await?
            }
            _ => return Err(Error::new(Kind::Unauthenticated, msg!("key-not-bearer"))),
        };
        admission::admit(&caller).await.map(|()| Self(caller))
    }
}

#[derive(Debug, Deserialize, utoipa::IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct InDomain {
    /// The link's domain, if it is not the default one.
    domain: Option<String>,
}

#[derive(Debug, Deserialize, utoipa::IntoParams)]
#[into_params(parameter_in = Path)]
struct Code {
    /// The link's code, or one of its aliases. A slash in it is written `%2F`.
    code: String,
}

/// Reads the pairs with these `names` as one type and the rest as another. serde cannot both
/// flatten a type and refuse unknown fields.
fn split_query<A: DeserializeOwned, B: DeserializeOwned>(
    query: Option<String>,
    names: &[&str],
) -> Result<(A, B)> {
    let (named, rest) = partition_query(&query.unwrap_or_default(), |name| names.contains(&name));
    Ok((parse_pairs(named.as_bytes())?, parse_pairs(rest.as_bytes())?))
}

/// The pairs whose names are `wanted`, and the others, each as a query string.
fn partition_query(query: &str, wanted: impl Fn(&str) -> bool) -> (String, String) {
    let is_wanted = |pair: &&str| wanted(pair.split('=').next().unwrap_or_default());
    let (named, rest): (Vec<_>, Vec<_>) = query.split('&').partition(is_wanted);
    (named.join("&"), rest.join("&"))
}
