//! Certificates from Pebble, which checks each name for real and finds all of them on loopback.

use std::{fs, path::PathBuf};

use reqwest::tls::TlsInfo;
use serde_json::json;

use super::https::trusting;
use crate::{
    cluster::{
        daemon::{Daemon, command, free_port},
        servers::certificate,
    },
    support::{Client, Database, PASSWORD, Process, Reply, eventually},
};

struct Authority {
    pebble: Daemon,
    _dns: Daemon,
    /// What its own HTTPS is trusted by, and what its certificates are.
    own_certificate: PathBuf,
    root: String,
    /// Where it looks for a name's answer to each kind of challenge.
    http: String,
    https: String,
}

impl Authority {
    /// Its certificates last `seconds`, and `bad.test` leads to an address where nothing listens.
    async fn start(seconds: u32) -> Self {
        let [control, management, http, https] = [(); 4].map(|()| free_port());
        let dns = Daemon::new("Starting management server", |_, port| {
            command(&format!(
                "pebble-challtestsrv -dns01 127.0.0.1:{port} -management 127.0.0.1:{control}
                 -defaultIPv6= -http01= -https01= -tlsalpn01="
            ))
        });
        let dns = dns.started().await;
        let pebble = Daemon::new("ACME directory available", |folder, port| {
            certificate(folder);
            let config = json!({"pebble": {
                "listenAddress": format!("127.0.0.1:{port}"),
                "managementListenAddress": format!("127.0.0.1:{management}"),
                "certificate": "cert.pem", "privateKey": "key.pem",
                "httpPort": http, "tlsPort": https, "certificateValidityPeriod": seconds,
            }});
            fs::write(folder.join("pebble.json"), config.to_string()).unwrap();
            let mut pebble =
                command(&format!("pebble -config pebble.json -dnsserver {}", dns.address()));
            pebble.envs([("PEBBLE_VA_NOSLEEP", "1"), ("PEBBLE_AUTHZREUSE", "0")]);
            pebble
        });
        let pebble = pebble.started().await;
        let own_certificate = pebble.folder().join("cert.pem");
        let own = fs::read_to_string(&own_certificate).unwrap();
        let client = trusting(&own, ([127, 0, 0, 1], management).into()).build().unwrap();
        let root = || Reply::try_to(client.get(format!("https://127.0.0.1:{management}/roots/0")));
        eventually("Pebble answers", async || root().await.is_ok()).await;
        let record = json!({"host": "bad.test", "addresses": ["127.0.0.2"]});
        Client::new(&format!("http://127.0.0.1:{control}"))
            .post("/add-a", record)
            .await
            .expect(200);
        let [http, https] = [http, https].map(|port| format!("127.0.0.1:{port}"));
        Self { root: root().await.unwrap().text, pebble, _dns: dns, own_certificate, http, https }
    }

    /// A node on ports that the authority does not look at, unless `more` says so.
    async fn node(&self, database: &Database, more: &[(&str, &str)]) -> Process {
        let directory = format!("https://{}/dir", self.pebble.address());
        let usual = [
            ("SNOWLINK_BASE_URL", "https://go.test"),
            ("SNOWLINK_HTTPS_LISTEN", "127.0.0.1:0"),
            ("SNOWLINK_METRICS_LISTEN", "127.0.0.1:0"),
            ("SNOWLINK_ACME_DIRECTORY", &directory),
            ("SNOWLINK_ACME_EMAIL", "operator@example.com"),
            ("SSL_CERT_FILE", self.own_certificate.to_str().unwrap()),
        ];
        Process::serve(database, &[&usual, more].concat()).await
    }

    fn client(&self, node: &Process) -> reqwest::Client {
        trusting(&self.root, node.logged("https").parse().unwrap()).build().unwrap()
    }

    /// The certificate that a node shows for a name, if it is valid and ours.
    async fn shown(&self, node: &Process, name: &str) -> Option<Vec<u8>> {
        let answer = self.client(node).get(format!("https://{name}/healthz")).send().await.ok()?;
        Some(answer.extensions().get::<TlsInfo>()?.peer_certificate()?.to_vec())
    }

    async fn serves(&self, node: &Process, name: &str) -> Vec<u8> {
        eventually(&format!("{name} has HTTPS"), async || self.shown(node, name).await.is_some())
            .await;
        self.shown(node, name).await.unwrap()
    }

    fn issued(&self) -> usize {
        self.pebble.log().matches("Issued certificate").count()
    }
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs Pebble"]
async fn nodes_share_one_certificate_for_each_domain_and_a_failing_one_harms_no_other() {
    let (authority, database) = (Authority::start(90 * 86_400).await, Database::new().await);
    database.run_with_input(&["user", "add", "chief"], PASSWORD).await.ok();
    let reachable = [("SNOWLINK_LISTEN", &*authority.http)];
    let mut first = authority.node(&database, &reachable).await;
    let second = authority.node(&database, &[]).await;
    let admin = second.anonymous.with_key(&database.admin_key().await);
    for name in ["bad.test", "two.test"] {
        admin.add_domain(name).await;
    }
    for name in ["go.test", "two.test"] {
        assert_eq!(authority.serves(&first, name).await, authority.serves(&second, name).await);
    }
    assert!(authority.shown(&first, "other.test").await.is_none());

    let metrics = Client::new(&format!("http://{}", second.logged("metrics")));
    let failed = r#"certificate_state{domain="bad.test",state="failed",cause="connection"} 1"#;
    eventually("the failure shows", async || metrics.get("/metrics").await.text.contains(failed))
        .await;
    let browser = authority.client(&second);
    let login =
        browser.post("https://go.test/-/login").form(&[("name", "chief"), ("password", PASSWORD)]);
    let login = Reply::to(login).await.expect(303);
    let page = browser.get("https://go.test/-/admin/domains").header("cookie", login.cookie());
    let page = Reply::to(page).await.expect(200).text;
    assert!(page.contains("could not connect") && page.contains("connection refused"), "{page}");

    first.terminate().await;
    let again = authority.node(&database, &reachable).await;
    assert!(authority.shown(&again, "go.test").await.is_some());
    assert_eq!(authority.issued(), 2);
    assert!(!authority.pebble.log().contains("other.test"));
    assert!(!authority.pebble.log().contains("There are now 2 accounts"));
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs Pebble"]
async fn a_node_answers_the_challenge_of_another_s_order() {
    let (authority, database) = (Authority::start(90 * 86_400).await, Database::new().await);
    // With another base URL, this one never orders for the name itself.
    let other_base =
        [("SNOWLINK_LISTEN", &*authority.http), ("SNOWLINK_BASE_URL", "https://bad.test")];
    let _answering = authority.node(&database, &other_base).await;
    let ordering = authority.node(&database, &[]).await;
    authority.serves(&ordering, "go.test").await;
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs Pebble"]
async fn with_port_80_closed_a_certificate_is_issued_and_renewed_within_tls() {
    let (authority, database) = (Authority::start(45).await, Database::new().await);
    let node = authority.node(&database, &[("SNOWLINK_HTTPS_LISTEN", &authority.https)]).await;
    let first = authority.serves(&node, "go.test").await;
    let is_new = async || authority.shown(&node, "go.test").await.is_some_and(|now| now != first);
    eventually("the certificate is renewed", is_new).await;
    assert_eq!(authority.issued(), 2);
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs Pebble"]
async fn an_authority_that_the_system_does_not_trust_gets_no_order_and_is_tried_ever_more_rarely() {
    let (authority, database) = (Authority::start(3600).await, Database::new().await);
    let stranger = certificate(database.folder());
    let node = authority.node(&database, &[("SSL_CERT_FILE", stranger.to_str().unwrap())]).await;
    let failed_twice = async || database.count("certificates WHERE failures = 2").await == 1;
    eventually("it has failed twice", failed_twice).await;
    let soon = snowlink::model::time::Time::now().plus(30_000).0;
    assert_eq!(database.count(&format!("certificates WHERE retry_from > {soon}")).await, 1);
    assert!(node.log().contains("invalid peer certificate") && authority.issued() == 0);
}
