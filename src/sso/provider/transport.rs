//! Carries the library's requests to the provider: over TLS, without redirects, and within bounds.

use std::time::Duration;

use futures_util::future::BoxFuture;
use openidconnect::{AsyncHttpClient, HttpRequest, HttpResponse};
use reqwest::StatusCode;
use tokio::sync::OnceCell;
use url::Url;

use crate::{Error, Result, model::site::base_url::is_loopback, outbound};

const TIMEOUT: Duration = Duration::from_secs(10);
const MAX_ANSWER_BYTES: usize = 1 << 20;

pub(super) struct Transport {
    issuer: Url,
    /// Made at the first request, because it reads the system's certificates.
    client: OnceCell<reqwest::Client>,
}

impl Transport {
    pub fn new(issuer: &Url) -> Self {
        Self { issuer: issuer.clone(), client: OnceCell::new() }
    }

    async fn send(&self, request: HttpRequest) -> Result<HttpResponse> {
        let explain = |error| Error::operator(outbound::explain(&error));
        let build = async || outbound::client_for(&self.issuer, TIMEOUT).build();
        let client = self.client.get_or_try_init(build).await.map_err(explain)?;
        let request = reqwest::Request::try_from(request).map_err(explain)?;
        require_tls(request.url())?;
        let mut answer = client.execute(request).await.map_err(explain)?;
        // An outage is not a refusal, and should not be reported as one.
        let status = answer.status();
        if status.is_server_error() || status == StatusCode::TOO_MANY_REQUESTS {
            return Err(Error::operator(format!("{} answers {status}", answer.url())));
        }
        let mut response = HttpResponse::new(outbound::body(&mut answer, MAX_ANSWER_BYTES).await?);
        *response.status_mut() = status;
        *response.headers_mut() = answer.headers().clone();
        Ok(response)
    }
}

impl<'c> AsyncHttpClient<'c> for Transport {
    type Error = Error;
    type Future = BoxFuture<'c, Result<HttpResponse>>;

    fn call(&'c self, request: HttpRequest) -> Self::Future {
        Box::pin(self.send(request))
    }
}

/// Plain HTTP is good enough only within this machine.
pub(super) fn require_tls(url: &Url) -> Result<()> {
    let is_local = url.host_str().is_some_and(is_loopback);
    let is_safe = url.scheme() == "https" || (url.scheme() == "http" && is_local);
    is_safe.then_some(()).ok_or_else(|| Error::operator(format!("{url} must use https")))
}
