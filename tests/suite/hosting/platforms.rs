//! Ports, secrets, volumes and proxies, as platforms provide them.

use serde_json::json;
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::TcpStream,
};

use super::administrator;
use crate::support::{Client, Database, Process, TestServer, eventually};

async fn failure(database: &Database, variables: &[(&str, &str)]) -> String {
    let output = database.command().arg("list").envs(variables.iter().copied()).output();
    let output = output.await.unwrap();
    assert!(!output.status.success());
    String::from_utf8(output.stderr).unwrap()
}

#[tokio::test]
async fn port_is_served_at_all_addresses_unless_an_address_is_set() {
    let database = Database::sqlite();
    let server = Process::serve(&database, &[("SNOWLINK_LISTEN", ""), ("PORT", "0")]).await;
    let listen: std::net::SocketAddr = server.logged("listen").parse().unwrap();
    assert!(listen.ip().is_unspecified() && listen.port() != 8080, "{listen}");
    let visitor = Client::new(&format!("http://127.0.0.1:{}", listen.port()));
    visitor.post("/api/v1/links", json!({ "url": "example.com" })).await.expect(401);
    let mut check = database.command();
    check.arg("healthcheck").env("PORT", listen.port().to_string());
    assert!(check.output().await.unwrap().status.success());

    let server = Process::serve(&database, &[("PORT", "not used")]).await;
    assert!(server.logged("listen").starts_with("127.0.0.1:"));
    assert!(failure(&database, &[("PORT", "http")]).await.contains("PORT: expected"));
    assert!(!include_str!("../../../Dockerfile").contains("SNOWLINK_LISTEN"));
}

#[tokio::test]
async fn a_secret_may_be_in_a_file() {
    let (database, elsewhere) = (Database::new().await, Database::sqlite());
    let file = elsewhere.write_file("url", format!("{}\r\n", database.url));
    let variables = [("DATABASE_URL", ""), ("DATABASE_URL_FILE", file.to_str().unwrap())];
    let run = async |arguments: &[&str]| {
        let output = elsewhere.command().envs(variables).args(arguments).output().await.unwrap();
        String::from_utf8(output.stdout).unwrap()
    };
    run(&["shorten", "example.com"]).await;
    assert_eq!(database.count("url_mappings").await, 1);
    let help = run(&["--help"]).await;
    assert!(help.contains("--database-url") && !help.contains(&database.url));

    assert!(failure(&elsewhere, &variables[1..]).await.contains("DATABASE_URL is set too"));
    for name in ["REDIS_URL_FILE", "SNOWLINK_OIDC_CLIENT_SECRET_FILE"] {
        let refusal = failure(&elsewhere, &[(name, "missing")]).await;
        assert!(refusal.contains(&format!("{name}: cannot read missing")), "{refusal}");
    }
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn the_image_refuses_a_file_that_would_go_with_the_container() {
    assert!(include_str!("../../../Dockerfile").contains("SNOWLINK_REQUIRE_VOLUME=true"));
    // The URL could not be opened in any case, so nothing is ever written there.
    let on_root = [("SNOWLINK_REQUIRE_VOLUME", "true"), ("DATABASE_URL", "sqlite:///etc")];
    assert!(failure(&Database::sqlite(), &on_root).await.contains("/ is on no volume"));

    let volume = tempfile::tempdir_in("/dev/shm").unwrap();
    let url = format!("sqlite://{}/snowlink.db", volume.path().display());
    Database::sqlite().run(&["list", "--require-volume=true", "--database-url", &url]).await.ok();
}

#[tokio::test]
async fn the_chosen_header_tells_visitors_apart_only_from_a_trusted_proxy() {
    for (proxy, target) in
        [("127.0.0.1", "https://example.com/in"), ("192.0.2.9", "https://example.com")]
    {
        let flags = ["--client-ip-header", "Fly-Client-IP", "--trusted-proxies", proxy];
        let server =
            TestServer::with(&[&flags[..], &["--public", "--anonymous-rate=1"]].concat()).await;
        let from = |address: &str| {
            let visitor =
                server.anonymous.with("x-forwarded-for", format!("{address}, 198.51.100.7"));
            visitor.with("fly-client-ip", address)
        };
        let rules =
            json!([{ "when": { "network": "203.0.113.0/24" }, "url": "https://example.com/in" }]);
        let code = server.admin.create(json!({ "url": "example.com", "rules": rules })).await;
        assert_eq!(from("203.0.113.1").visit(&code).await.location(), target);
        assert_eq!(
            from("203.0.113.1, 192.0.2.1").visit(&code).await.location(),
            "https://example.com"
        );

        from("203.0.113.1").create(json!({ "url": "example.com" })).await;
        let second =
            from("203.0.113.2").post("/api/v1/links", json!({ "url": "example.com" })).await;
        second.expect(if proxy == "127.0.0.1" { 201 } else { 429 });
    }
}

#[tokio::test]
async fn the_administrator_is_told_of_a_proxy_that_is_not_trusted() {
    for (flags, is_told) in [(&[][..], true), (&["--trusted-proxies", "127.0.0.1"], false)] {
        let server = TestServer::with(flags).await;
        let browser = administrator(&server).await;
        let page = async || browser.get("/-/admin/users").await.expect(200).text;
        assert!(!page().await.contains("banner bad"));
        server.anonymous.with("x-forwarded-for", "192.0.2.1").visit("any").await.expect(404);
        assert_eq!(page().await.contains("forwarded by 127.0.0.1"), is_told);
    }
}

#[tokio::test]
async fn the_administrator_is_told_when_the_proxy_does_not_send_the_chosen_header() {
    let flags = ["--trusted-proxies", "127.0.0.1", "--client-ip-header", "Fly-ClientIP"];
    let server = TestServer::with(&flags).await;
    let browser = administrator(&server).await;
    for (header, is_told) in [("fly-client-ip", true), ("fly-clientip", false)] {
        let page = browser.with(header, "192.0.2.1").get("/-/admin/users").await.expect(200).text;
        assert_eq!(page.contains("did not send the header"), is_told);
    }
}

#[tokio::test]
async fn the_administrator_is_told_while_no_request_names_the_base_url() {
    let server = TestServer::with(&["--base-url", "https://go.example"]).await;
    let browser = administrator(&server).await;
    assert!(browser.get("/-/admin/domains").await.text.contains("has named the host go.example"));
    server.anonymous.with("host", "Go.Example:443").visit("any").await.expect(404);
    assert!(!browser.get("/-/admin/domains").await.text.contains("banner bad"));
}

#[tokio::test]
async fn the_cluster_page_lists_every_node() {
    let server = TestServer::with(&["--node-name", "first"]).await;
    let _second = TestServer::on(server.database.clone(), &["--node-name", "<second>"]).await;
    Process::serve(&server.database, &[("SNOWLINK_NODE_NAME", "third")]).await.terminate().await;
    eventually("all have reported", async || server.database.count("nodes").await == 3).await;
    let page = administrator(&server).await.get("/-/admin/cluster").await.expect(200).text;
    let row = |name| page.split("<tr>").find(|row| row.contains(name)).unwrap();
    let worker = |name| row(name).split("<td").nth(3).unwrap();
    assert!(row(">first<").contains("badge good") && row("second&").contains("badge good"));
    assert_ne!(worker(">first<"), worker("second&"));
    assert!(row(">third<").to_lowercase().contains("stopped"), "{page}");
}

/// Each is started as its platform would, and visited through the platform's header.
#[tokio::test]
async fn the_recipes_settings_tell_visitors_apart() {
    let (fly, manual) =
        (include_str!("../../../deploy/fly.toml"), include_str!("../../../docs/platforms.md"));
    let section = |name| manual.split("\n## ").find(|it| it.starts_with(name)).unwrap();
    for (recipe, header) in [
        (fly, "fly-client-ip"),
        (section("Railway"), "x-real-ip"),
        (section("Cloudflare"), "cf-connecting-ip"),
    ] {
        let recipe = recipe.replace(" = ", "=").replace('"', "").replace("/data/", "");
        let settings =
            recipe.lines().filter(|it| it.starts_with("SNOWLINK_") && !it.contains("_TLS_"));
        let mut variables = Vec::from_iter(settings.filter_map(|line| line.split_once('=')));
        variables.extend([("SNOWLINK_TRUSTED_PROXIES", "127.0.0.1"), ("SNOWLINK_PUBLIC", "true")]);
        variables.push(("SNOWLINK_ANONYMOUS_RATE", "1"));
        let database = Database::sqlite();
        let server = Process::serve(&database, &variables).await;
        for (address, status) in [("192.0.2.1", 201), ("192.0.2.2", 201), ("192.0.2.1", 429)] {
            let visitor =
                server.anonymous.with("x-forwarded-for", "198.51.100.7").with(header, address);
            visitor.post("/api/v1/links", json!({ "url": "example.com" })).await.expect(status);
        }
    }
}

#[tokio::test]
#[ignore = "waits 75 seconds for the time-outs"]
async fn a_trusted_proxy_s_idle_connection_outlasts_a_visitor_s() {
    let (behind, alone) =
        (TestServer::with(&["--trusted-proxies=127.0.0.1"]).await, TestServer::start().await);
    let mut proxy = TcpStream::connect(behind.app.settings.listen).await.unwrap();
    behind.anonymous.get("/healthz").await.expect(200);
    let mut visitor = TcpStream::connect(alone.app.settings.listen).await.unwrap();
    let mut answer = String::new();
    visitor.read_to_string(&mut answer).await.unwrap();
    proxy.write_all(b"GET /healthz HTTP/1.0\r\n\r\n").await.unwrap();
    proxy.read_to_string(&mut answer).await.unwrap();
    assert!(answer.ends_with("ok\n"), "{answer}");
}
