//! HTTP: each handler parses a request, calls one service, and renders the answer.

pub mod api;
mod appearance;
mod assets;
mod budgeted;
mod compat;
mod download;
mod extract;
mod files;
mod https;
mod pages;
mod peer;
mod problem;
mod qr;
mod redirect;
mod setup_faults;

use std::{
    net::IpAddr,
    sync::Arc,
    time::{Duration, Instant},
};

use axum::{
    Router,
    body::Body,
    extract::{MatchedPath, State},
    http::{Method, Request, Uri},
    middleware::{self, Next},
    response::{IntoResponse, Redirect, Response},
    routing::get,
};
use hyper::body::Incoming;
use tower::ServiceExt;
use tower_http::{catch_panic::CatchPanicLayer, timeout::RequestBodyTimeoutLayer};

use self::peer::Peer;
pub use self::peer::client_address;
use crate::{Error, Result, app::App, metrics::Handler, model::slug::is_server_path};

/// The most that a request's body may hold, unless its route says otherwise.
const MAX_BODY_BYTES: usize = 64 * 1024;

/// How long a client may pause while it sends a body.
const BODY_TIMEOUT: Duration = Duration::from_secs(30);

/// Sends short links straight to [`redirect`], past the routing and middleware that only the pages
/// and the APIs need.
pub struct Frontend {
    app: Arc<App>,
    router: Router,
}

impl Frontend {
    pub fn new(app: Arc<App>) -> Result<Self> {
        Ok(Self { router: router(&app)?, app })
    }

    /// The bytes that all connections together may take.
    pub fn connection_memory(&self) -> usize {
        (usize::from(self.app.settings.request_memory_mb) << 20) / 2
    }

    pub fn trusts(&self, socket: IpAddr) -> bool {
        peer::is_trusted(&self.app.settings.trusted_proxies, socket)
    }

    pub async fn handle(
        &self,
        request: Request<Incoming>,
        socket: IpAddr,
        is_encrypted: bool,
    ) -> Response {
        setup_faults::note(&self.app, request.headers(), socket);
        match &self.app.certificates {
            Some(certificates) => {
                Box::pin(self.handle_beside_https(certificates, request, socket, is_encrypted))
                    .await
            }
            None => self.answer(request, socket).await,
        }
    }

    /// What follows the base path and its slash. The base path is optional, so that it does not
    /// matter whether a proxy strips it.
    fn path<'a>(&self, uri: &'a Uri) -> &'a str {
        let full = uri.path();
        self.app.base_url.strip_path(full).unwrap_or(full).strip_prefix('/').unwrap_or("")
    }

    async fn answer(&self, request: Request<Incoming>, socket: IpAddr) -> Response {
        let (started, path) = (Instant::now(), self.path(request.uri()));
        let skip = request.uri().path().len() - path.len();
        let (handler, response) = if path.is_empty() || is_server_path(path) {
            (Handler::App, Box::pin(self.route(request, socket)).await)
        } else {
            (Handler::Redirect, redirect::follow(&self.app, request, skip, socket).await)
        };
        if redirect::declines_prefetch(&response) {
            self.app.metrics.prefetches_declined.inc();
        } else {
            self.app.metrics.observe_request(
                handler,
                response.status().as_u16(),
                started.elapsed(),
            );
        }
        response
    }

    async fn route(&self, mut request: Request<Incoming>, socket: IpAddr) -> Response {
        if !self.app.base_url.path().is_empty()
            && let Some(path) = self.app.base_url.strip_path(request.uri().path())
        {
            let query = request.uri().query().map(|query| format!("?{query}")).unwrap_or_default();
            *request.uri_mut() = Uri::try_from([path, &query].concat()).unwrap_or_default();
        }
        if let Some(uri) = api::path_of_batch_link(request.method(), request.uri()) {
            *request.uri_mut() = uri;
        }
        if request.uri().path() == "/" && matches!(*request.method(), Method::GET | Method::HEAD) {
            let site = self.app.cache.site();
            if let Some(url) =
                site.root_redirect(peer::host(request.headers()), request.uri().path())
            {
                return redirect::uncached(&url);
            }
        }
        let peer = Peer::of(&self.app, request.headers(), socket);
        request.extensions_mut().insert(peer);
        let method = request.method().clone();
        let routed = async {
            let Ok(response) = self.router.clone().oneshot(request.map(Body::new)).await;
            response
        };
        budgeted::answer(&self.app, method, peer.address, routed).await
    }
}

/// Everything but the short links.
pub fn router(app: &Arc<App>) -> Result<Router> {
    let on_panic = |_| Error::internal("a handler panicked").into_response();
    let home = Redirect::to(&format!("{}/-/", app.base_url.path()));
    let mut router = Router::new()
        .route("/healthz", get(async || "ok\n"))
        .route("/readyz", get(ready))
        .route("/-", get(async || home))
        .merge(assets::router())
        .merge(appearance::router())
        .merge(api::router(app))
        .merge(compat::router())
        .merge(pages::router(app)?)
        // As one layer, which axum boxes and clones once for each request instead of twice.
        .layer((CatchPanicLayer::custom(on_panic), RequestBodyTimeoutLayer::new(BODY_TIMEOUT)));
    if tracing::enabled!(tracing::Level::DEBUG) {
        router = router.layer(middleware::from_fn(log));
    }
    Ok(router.with_state(app.clone()))
}

/// A node that answers is ready: without its database it still redirects from its cache, and taking
/// every node out would turn a partial outage into a total one. The body says how things stand.
async fn ready(State(app): State<Arc<App>>) -> impl IntoResponse {
    let database = if app.metrics.database_up.get() == 1 { "up" } else { "down" };
    axum::Json(serde_json::json!({ "ready": true, "database": database }))
}

/// Logs the route's pattern and never the URL, which can hold keys and invitation tokens.
async fn log(request: Request<Body>, next: Next) -> Response {
    let (method, route) = (request.method().clone(), request.extensions().get().cloned());
    let started = Instant::now();
    let response = next.run(request).await;
    let route = route.as_ref().map(MatchedPath::as_str);
    tracing::debug!(%method, route, status = response.status().as_u16(), took = ?started.elapsed());
    response
}
