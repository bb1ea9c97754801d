//! HTTPS with the operator's own certificate, over HTTP/2 and HTTP/1.1, and plain HTTP beside it.

use std::{net::SocketAddr, sync::Arc, time::Duration};

use futures_util::future::join_all;
use reqwest::{Certificate, ClientBuilder, Version};
use rustls::pki_types::{CertificateDer, pem::PemObject};
use serde_json::json;
use snowlink::model::account::{Role, Scope};
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::TcpStream,
};

use super::{administrator, metrics};
use crate::support::{BROWSER, Database, PASSWORD, Reply, TestServer, eventually};

/// A client that finds every test name at `address`, and trusts only `root`.
pub fn trusting(root: &str, address: SocketAddr) -> ClientBuilder {
    let client = snowlink::outbound::client(Duration::from_secs(60)).user_agent(BROWSER).no_proxy();
    let client = client.tls_certs_only([Certificate::from_pem(root.as_bytes()).unwrap()]);
    let names = ["go.test", "two.test", "bad.test", "other.test"];
    names.into_iter().fold(client.tls_info(true), |client, name| client.resolve(name, address))
}

/// A certificate for `go.test` and `two.test`, and its key.
fn new_pair() -> (String, String) {
    let pair = rcgen::generate_simple_self_signed(["go.test".into(), "two.test".into()]).unwrap();
    (pair.cert.pem(), pair.signing_key.serialize_pem())
}

struct Site {
    server: TestServer,
    root: String,
    address: SocketAddr,
}

impl Site {
    async fn start() -> Self {
        let (database, (root, key)) = (Arc::new(Database::new().await), new_pair());
        let files = [database.write_file("cert.pem", &root), database.write_file("key.pem", key)];
        let [cert, key] = files.each_ref().map(|path| path.to_str().unwrap());
        let flags =
            ["--https-listen=127.0.0.1:0", "--base-url=https://go.test", "--tls-cert", cert];
        let more = ["--tls-key", key, "--metrics-listen=127.0.0.1:0"];
        let server = TestServer::on(database, &[&flags[..], &more].concat()).await;
        server.admin.put("/api/v1/domains/two.test", json!({})).await.expect(200);
        Self { address: server.app.settings.https.https_listen.unwrap(), server, root }
    }

    fn client(&self) -> reqwest::Client {
        trusting(&self.root, self.address).build().unwrap()
    }

    /// Sends bytes within TLS, and reads until the server closes the connection.
    async fn stall(&self, protocol: &str, sent: &[u8]) -> Vec<u8> {
        let mut roots = rustls::RootCertStore::empty();
        roots.add(CertificateDer::from_pem_slice(self.root.as_bytes()).unwrap()).unwrap();
        let config = rustls::ClientConfig::builder_with_provider(snowlink::outbound::tls().into());
        let config =
            config.with_safe_default_protocol_versions().unwrap().with_root_certificates(roots);
        let mut config = config.with_no_client_auth();
        config.alpn_protocols.push(protocol.into());
        let socket = TcpStream::connect(self.address).await.unwrap();
        let connector = tokio_rustls::TlsConnector::from(Arc::new(config));
        let mut stream = connector.connect("go.test".try_into().unwrap(), socket).await.unwrap();
        stream.write_all(sent).await.unwrap();
        let mut answer = Vec::new();
        let _ = stream.read_to_end(&mut answer).await;
        answer
    }
}

#[tokio::test]
async fn both_protocols_serve_each_domain_s_links_and_the_pages() {
    let site = Site::start().await;
    site.server.user("member", Role::Member).await;
    for domain in ["go.test", "two.test"] {
        let link = json!({ "url": format!("https://example.com/{domain}"), "slug": "a", "domain": domain });
        site.server.admin.create(link).await;
    }
    let old = trusting(&site.root, site.address).http1_only().build().unwrap();
    for (client, version) in [(site.client(), Version::HTTP_2), (old, Version::HTTP_11)] {
        for domain in ["go.test", "two.test"] {
            let answer = client.get(format!("https://{domain}/a")).send().await.unwrap();
            assert_eq!(answer.version(), version);
            assert_eq!(answer.headers()["location"], format!("https://example.com/{domain}"));
            let log_in = |origin: &str| {
                let form =
                    client.post(format!("https://{domain}/-/login")).header("origin", origin);
                Reply::to(form.form(&[("name", "member"), ("password", PASSWORD)]))
            };
            log_in(&format!("https://{domain}")).await.expect(303);
            log_in("https://other.test").await.expect(403);
        }
        assert!(
            Reply::to(client.head("https://go.test/unknown")).await.expect(404).bytes.is_empty()
        );
        let document = Reply::to(client.get("https://go.test/api/openapi.json")).await.expect(200);
        assert!(document.json()["paths"].is_object());
    }
}

#[tokio::test]
async fn the_limits_hold_over_http2() {
    let site = Site::start().await;
    let (client, key) = (site.client(), site.server.key(Scope::Write, None).await);
    let post = |path: &str| client.post(format!("https://go.test/api/v1/{path}")).bearer_auth(&key);
    let long = json!({ "url": format!("https://example.com/{}", "a".repeat(1000)) });
    Reply::to(post("links/batch").json(&json!({ "links": vec![&long; 1000] }))).await.expect(200);
    Reply::to(post("links").json(&json!({ "url": "a".repeat(70_000) }))).await.expect(413);
    let huge = client.get("https://go.test/a").header("cookie", "x".repeat(129 * 1024));
    assert!(Reply::try_to(huge).await.map_or(true, |reply| reply.status == 431));

    let client = site.client();
    let many = join_all((0..200).map(|_| Reply::to(client.get("https://go.test/healthz")))).await;
    assert!(many.iter().all(|reply| reply.status == 200));
}

#[tokio::test]
#[ignore = "waits 75 seconds for the time-outs"]
async fn a_client_that_stalls_within_tls_is_cut_off() {
    const PREFACE: &[u8] = b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n";
    const NO_WINDOW: &[u8] = b"\0\0\x06\x04\0\0\0\0\0\0\x04\0\0\0\0";
    const GET_HEALTH: &[u8] = b"\0\0\x15\x01\x05\0\0\0\x01\x82\x87\x04\x08/healthz\x01\x07go.test";
    let site = Site::start().await;
    let no_handshake = async {
        let _ = TcpStream::connect(site.address).await.unwrap().read(&mut [0]).await;
    };
    let (idle, unread) = ([PREFACE, NO_WINDOW].concat(), [PREFACE, NO_WINDOW, GET_HEALTH].concat());
    let stalls = [("http/1.1", &b"GET /"[..]), ("h2", b""), ("h2", &idle), ("h2", &unread)];
    let stalls = join_all(stalls.map(|(protocol, sent)| site.stall(protocol, sent)));
    let all = async { tokio::join!(stalls, no_handshake).0 };
    let answers = tokio::time::timeout(Duration::from_secs(200), all).await.unwrap();
    assert!(answers[3].len() > answers[2].len(), "the unread answer's head was sent");
}

#[tokio::test]
async fn plain_http_follows_links_at_once_and_moves_pages_to_https() {
    let site = Site::start().await;
    let (admin, plain) = (&site.server.admin, &site.server.anonymous);
    admin.create(json!({ "url": "https://example.com/", "slug": "open" })).await;
    admin.create(json!({ "url": "example.com", "slug": "locked", "password": PASSWORD })).await;
    assert_eq!(plain.visit("open").await.expect(302).location(), "https://example.com/");
    plain.get("/healthz").await.expect(200);
    plain.get("/.well-known/acme-challenge/a").await.expect(404);
    admin.put("/api/v1/domains/go.test/files/proof.json", json!({})).await.expect(200);
    plain.get("/proof.json").await.expect(200);
    plain.with("host", "go").visit("open").await.expect(302);
    for (host, path, secure) in [
        ("go.test", "/", "go.test"),
        ("go.test", "/locked?a=b", "go.test"),
        ("two.test:80", "/-/login?next=/-/", "two.test"),
        ("other.test", "/-/login", "go.test"),
        ("go", "/unknown", "go.test"),
    ] {
        let moved = plain.with("host", host).get(path).await.expect(308);
        assert_eq!(moved.location(), format!("https://{secure}{path}"));
    }
    let distant = admin.with("x-forwarded-for", "192.0.2.1").with("x-forwarded-proto", "https");
    distant.post("/api/v1/links", json!({ "url": "example.com" })).await.expect(308);
}

#[tokio::test]
async fn new_files_are_taken_up_once_they_agree() {
    let mut site = Site::start().await;
    site.server.admin.put("/api/v1/domains/other.test", json!({})).await.expect(200);
    let cookie =
        administrator(&site.server).await.request(Default::default(), "/").build().unwrap();
    let page = async |site: &Site| {
        let request = site.client().get("https://go.test/-/admin/domains");
        Reply::try_to(request.headers(cookie.headers().clone())).await.map(|reply| reply.text)
    };
    assert!(page(&site).await.unwrap().contains("does not cover this name"));
    assert!(metrics(&site.server).await.contains(r#"{domain="go.test",state="valid",cause=""} 1"#));

    let (root, key) = new_pair();
    site.server.database.write_file("cert.pem", &root);
    let says_why = async || page(&site).await.unwrap().contains("the key does not go with");
    eventually("the page tells of the mismatch", says_why).await;
    site.server.database.write_file("key.pem", key);
    site.root = root;
    eventually("the new certificate is shown", async || page(&site).await.is_ok()).await;
}

#[tokio::test]
async fn settings_that_cannot_work_are_refused_by_name() {
    let database = Database::sqlite();
    let (on, base) = ("--https-listen=127.0.0.1:0", "--base-url=https://go.test");
    for (flags, words) in [
        (&[on][..], "SNOWLINK_BASE_URL: HTTPS needs"),
        (&[on, "--base-url=https://127.0.0.1"], "needs a host name"),
        (&[base, "--tls-cert=a", "--tls-key=b"], "SNOWLINK_HTTPS_LISTEN"),
        (&[on, base, "--tls-cert=a"], "SNOWLINK_TLS_KEY"),
        (&[on, base, "--tls-cert=a", "--tls-key=b"], "SNOWLINK_TLS_CERT: cannot read a"),
        (&[on, base, "--tls-cert=snowlink.db", "--tls-key=snowlink.db"], "no certificate"),
        (&[on, base, "--acme-directory=http://127.0.0.1:1"], "SNOWLINK_ACME_DIRECTORY"),
        (
            &[on, base, "--acme-directory=https://127.0.0.1:1", "--acme-email=a"],
            "SNOWLINK_ACME_EMAIL",
        ),
    ] {
        let refusal = database.run(&[&["--listen=127.0.0.1:0"], flags].concat()).await.failure();
        assert!(refusal.contains(words), "{refusal}");
    }
}

#[tokio::test]
async fn plain_http_goes_to_the_address_of_https_unless_it_has_its_own() {
    // No machine has this address, so the refusal shows what was tried.
    for (port, plain) in [(443, "192.0.2.1:80:"), (8443, "192.0.2.1:8080:")] {
        let refusal = Database::sqlite()
            .run(&["serve", "--https-listen", &format!("192.0.2.1:{port}")])
            .await;
        assert!(refusal.failure().contains(&format!("cannot listen on {plain}")));
    }
}
