//! What a server needs where people host it: HTTPS, platforms' habits and backups.

mod acme;
// Only there does `SSL_CERT_FILE` say which authorities are trusted.
#[cfg(target_os = "linux")]
mod authority_limits;
mod backups;
mod https;
mod platforms;

use snowlink::model::account::Role;

use crate::support::{Client, TestServer};

async fn administrator(server: &TestServer) -> Client {
    server.browser(&server.user("chief", Role::Admin).await).await
}

async fn metrics(server: &TestServer) -> String {
    let address = server.app.settings.metrics_listen.unwrap();
    Client::new(&format!("http://{address}")).get("/metrics").await.text
}
