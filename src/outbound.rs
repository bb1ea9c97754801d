//! What every connection that this program opens has in common.

mod address;
pub mod guarded;

use std::time::Duration;

use rustls::crypto::CryptoProvider;
use url::Url;

use crate::{Error, Result, model::site::base_url::is_loopback};

/// The one TLS implementation that is compiled in.
#[expect(
    deprecated,
    reason = "ring has no post-quantum key exchange, but sqlx shares it and it builds anywhere"
)]
pub fn tls() -> CryptoProvider {
    rustls::crypto::ring::default_provider()
}

/// Makes [`tls`] the one that libraries use. Safe to call again.
pub fn install_tls() {
    let _already_installed = tls().install_default();
}

/// An HTTP client that follows no redirects and gives up after `timeout`.
pub fn client(timeout: Duration) -> reqwest::ClientBuilder {
    install_tls();
    reqwest::Client::builder()
        .user_agent(concat!("Snowlink/", env!("CARGO_PKG_VERSION")))
        .redirect(reqwest::redirect::Policy::none())
        .timeout(timeout)
}

/// [`client`], for one service. If that is on this machine, a proxy could not reach it.
pub fn client_for(service: &Url, timeout: Duration) -> reqwest::ClientBuilder {
    let client = client(timeout);
    if service.host_str().is_some_and(is_loopback) { client.no_proxy() } else { client }
}

/// An answer's body, unless it is longer than `max` bytes.
pub async fn body(answer: &mut reqwest::Response, max: usize) -> Result<Vec<u8>> {
    let mut body = Vec::new();
    while let Some(chunk) = answer.chunk().await.map_err(|it| Error::operator(explain(&it)))? {
        if body.len() + chunk.len() > max {
            return Err(Error::operator(format!("the answer is longer than {max} bytes")));
        }
        body.extend(chunk);
    }
    Ok(body)
}

/// An error and its causes, on one short line. HTTP clients leave the telling one for last.
pub fn explain(error: &dyn std::error::Error) -> String {
    let causes = std::iter::successors(Some(error), |error| error.source());
    let text = causes.map(ToString::to_string).collect::<Vec<_>>().join(": ");
    text.chars().filter(|it| !it.is_control()).take(500).collect()
}
