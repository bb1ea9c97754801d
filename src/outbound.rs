//! What every connection that this program opens has in common.

use std::time::Duration;

/// Chooses the one TLS implementation that is compiled in. Safe to call again.
#[expect(
    deprecated,
    reason = "ring has no post-quantum key exchange, but sqlx shares it and it builds anywhere"
)]
pub fn install_tls() {
    let _already_installed = rustls::crypto::ring::default_provider().install_default();
}

/// An HTTP client that follows no redirects and gives up after `timeout`.
pub fn client(timeout: Duration) -> reqwest::ClientBuilder {
    install_tls();
    reqwest::Client::builder()
        .user_agent(concat!("Snowlink/", env!("CARGO_PKG_VERSION")))
        .redirect(reqwest::redirect::Policy::none())
        .timeout(timeout)
}
