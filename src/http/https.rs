//! What a server that speaks HTTPS itself adds: it answers challenges, and moves pages off plain HTTP.

use std::net::IpAddr;

use axum::{
    http::{Request, StatusCode, header::CACHE_CONTROL},
    response::{IntoResponse, Redirect, Response},
};
use hyper::body::Incoming;

use super::{Frontend, files::IsFile, peer};
use crate::{
    app::App,
    certificates::Certificates,
    model::{slug::is_server_path, target::split_port},
};

const CHALLENGES: &str = "/.well-known/acme-challenge/";

/// Probes and crawlers ask for these, which hold nothing to protect.
const OPEN_PATHS: [&str; 3] = ["healthz", "readyz", "robots.txt"];

impl Frontend {
    pub(super) async fn handle_beside_https(
        &self,
        certificates: &Certificates,
        request: Request<Incoming>,
        socket: IpAddr,
        is_encrypted: bool,
    ) -> Response {
        let (app, headers) = (&*self.app, request.headers());
        if let Some(token) = request.uri().path().strip_prefix(CHALLENGES) {
            return challenge(certificates, peer::host(headers), token).await;
        }
        let is_proxied = self.trusts(socket) && peer::text(headers, "x-forwarded-proto") == "https";
        if is_encrypted || is_proxied {
            return self.answer(request, socket).await;
        }
        let path = self.path(request.uri());
        // A program on this machine has no network to fear, and may not follow a redirect.
        let is_local = socket.is_loopback() && !peer::is_forwarded(app, headers);
        let is_api = ["api/v1/", "rest/", "yourls-api.php"].iter().any(|it| path.starts_with(it));
        if OPEN_PATHS.contains(&path) || (is_api && is_local) {
            return self.answer(request, socket).await;
        }
        let location = secure_url(app, &request);
        let is_page =
            if path.is_empty() { !request.method().is_safe() } else { is_server_path(path) };
        if !is_page {
            // A name such as `go` has no certificate, and a user's login is not sent to it.
            let host = split_port(peer::host(headers)).0;
            let is_bare_name =
                !host.contains(['.', ':']) && !app.cache.site().is_default_host(host);
            // A short link or a bare domain redirects at once, unless it has a page to show.
            let response = self.answer(request, socket).await;

            let stays_here = peer::text(response.headers(), "location").starts_with('/');
            let has_page = match response.status() {
                StatusCode::OK => response.extensions().get::<IsFile>().is_none(),
                StatusCode::NOT_FOUND => is_bare_name,
                _ => false,
            };
            if !has_page && !stays_here {
                return response;
            }
        }
        ([(CACHE_CONTROL, "no-store")], Redirect::permanent(&location)).into_response()
    }
}

async fn challenge(certificates: &Certificates, host: &str, token: &str) -> Response {
    match certificates.challenge(split_port(host).0).await {
        Ok(Some(answer)) if answer.split('.').next() == Some(token) => answer.into_response(),
        Ok(_) => StatusCode::NOT_FOUND.into_response(),
        Err(error) => error.into_response(),
    }
}

/// On a host of ours, whatever the request named.
fn secure_url(app: &App, request: &Request<Incoming>) -> String {
    let site = app.cache.site();
    let host = site.domain_label(&site.domain_for_host(peer::host(request.headers())).name);
    let path = request.uri().path_and_query().map(|it| it.as_str());
    format!("https://{host}{}", path.filter(|it| it.starts_with('/')).unwrap_or("/"))
}
