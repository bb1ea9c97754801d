//! What every connection that this program opens has in common.

mod address;
pub mod guarded;

use std::time::Duration;

use rustls::crypto::CryptoProvider;
use url::Url;

use crate::{
    Error, Result,
    model::{
        site::base_url::is_loopback,
        time::{SECOND, Time},
    },
};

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
    // The URL may hold a token.
    let failed = |cause: reqwest::Error| Error::operator(explain(&cause.without_url()));
    let mut body = Vec::new();
    while let Some(chunk) = answer.chunk().await.map_err(failed)? {
        if body.len() + chunk.len() > max {
            return Err(Error::operator(format!("the answer is longer than {max} bytes")));
        }
        body.extend(chunk);
    }
    Ok(body)
}

/// How many milliseconds an answer asks us to wait. `Retry-After` holds seconds or a date.
pub fn retry_after(answer: &reqwest::Response) -> Option<i64> {
    let text = answer.headers().get(reqwest::header::RETRY_AFTER)?.to_str().ok()?;
    let wait = match text.parse::<i64>() {
        Ok(seconds) => seconds.saturating_mul(SECOND),
        Err(_) => Time::from(jiff::fmt::rfc2822::parse(text).ok()?.timestamp()).0 - Time::now().0,
    };
    Some(wait.max(0))
}

/// An error and its causes, on one short line. HTTP clients leave the telling one for last.
pub fn explain(error: &dyn std::error::Error) -> String {
    let causes = std::iter::successors(Some(error), |error| error.source());
    let text = causes.map(ToString::to_string).collect::<Vec<_>>().join(": ");
    text.chars().filter(|it| !it.is_control()).take(500).collect()
}
