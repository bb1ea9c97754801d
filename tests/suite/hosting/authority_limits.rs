//! An authority that asks for a pause, which Pebble never does.

use std::sync::Arc;

use axum::{
    Json, Router,
    http::StatusCode,
    routing::{get, post},
};
use hyper_util::rt::TokioIo;
use rustls::{ServerConfig, pki_types::PrivatePkcs8KeyDer};
use serde_json::json;
use snowlink::model::time::{DAY, Time};
use tokio::net::TcpListener;
use tower::ServiceExt;

use crate::support::{Database, Process, eventually};

/// Returns its directory's URL, and the certificate to trust.
async fn busy_authority() -> (String, String) {
    let pair = rcgen::generate_simple_self_signed(["127.0.0.1".into()]).unwrap();
    let key = PrivatePkcs8KeyDer::from(pair.signing_key.serialize_der()).into();
    let config = ServerConfig::builder_with_provider(snowlink::outbound::tls().into());
    let config = config.with_safe_default_protocol_versions().unwrap().with_no_client_auth();
    let config = config.with_single_cert(vec![pair.cert.der().clone()], key).unwrap();
    let tls = tokio_rustls::TlsAcceptor::from(Arc::new(config));

    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("https://{}/", listener.local_addr().unwrap());
    let directory = Json(json!({ "newNonce": url, "newAccount": url, "newOrder": url }));
    let problem = Json(json!({ "type": "urn:ietf:params:acme:error:rateLimited" }));
    let refuse =
        post(async || (StatusCode::TOO_MANY_REQUESTS, [("retry-after", "172800")], problem));
    let answer = get(async || ([("replay-nonce", "a")], directory));
    let router = Router::new().route("/", answer.merge(refuse));
    tokio::spawn(async move {
        while let Ok((stream, _)) = listener.accept().await {
            let stream = TokioIo::new(tls.accept(stream).await.unwrap());
            let service = hyper::service::service_fn(|request| router.clone().oneshot(request));
            let _ =
                hyper::server::conn::http1::Builder::new().serve_connection(stream, service).await;
        }
    });
    (url, pair.cert.pem())
}

#[tokio::test]
async fn the_pause_that_an_authority_asks_for_outlasts_a_restart() {
    let (database, (directory, certificate)) = (Database::new().await, busy_authority().await);
    let roots = database.write_file("roots.pem", certificate);
    let variables = [
        ("SNOWLINK_BASE_URL", "https://go.test"),
        ("SNOWLINK_HTTPS_LISTEN", "127.0.0.1:0"),
        ("SNOWLINK_ACME_DIRECTORY", &directory),
        ("SSL_CERT_FILE", roots.to_str().unwrap()),
    ];
    let later = Time::now().plus(DAY).0;
    let paused = format!("certificates WHERE failure = 'rate-limit' AND due_at > {later}");
    for _ in 0..2 {
        let _node = Process::serve(&database, &variables).await;
        eventually("the pause is recorded", async || database.count(&paused).await == 1).await;
        assert_eq!(database.count("certificates WHERE failures = 1").await, 1);
    }
}
