//! Domains and their redirects.

use serde_json::json;

use crate::support::TestServer;

#[tokio::test]
async fn each_domain_has_its_own_codes_and_redirects() {
    let server = TestServer::with(&["--base-url", "https://sho.example"]).await;
    let redirects = json!({ "root_url": "example.com/home", "not_found_url": "example.com/lost" });
    server.admin.put("/api/v1/domains/Go.Example", redirects).await.expect(200);
    server
        .admin
        .create(json!({ "url": "example.com/default", "slug": "x", "domain": "sho.example" }))
        .await;
    server
        .admin
        .create(json!({ "url": "example.com/go", "slug": "x", "domain": "go.example" }))
        .await;

    let visits = [
        ("GO.example:8080", "/x", "go"),
        ("www.go.example", "/x", "go"),
        ("go.example", "/", "home"),
        ("go.example", "/y", "lost"),
        ("sho.example", "/x", "default"),
        ("unregistered.example", "/x", "default"),
    ];
    for (host, path, landing) in visits {
        let reply = server.anonymous.with("host", host).get(path).await;
        assert_eq!(reply.location(), format!("https://example.com/{landing}"));
    }
    server.anonymous.visit("y").await.expect(404);
    assert_eq!(server.admin.link("x?domain=go.example").await["short_url"], "https://go.example/x");
    assert_eq!(
        server.admin.get("/api/v1/links?domain=go.example").await.json()["links"][1],
        json!(null)
    );
    server
        .admin
        .post("/api/v1/links", json!({ "url": "go.example/x" }))
        .await
        .expect_problem(422, "url");
    let looping = json!({ "not_found_url": "new.example/lost" });
    server
        .admin
        .put("/api/v1/domains/new.example", looping)
        .await
        .expect_problem(422, "not_found_url");

    server.admin.delete("/api/v1/domains/go.example").await.expect(409);
    server.admin.delete("/api/v1/links/x?domain=go.example").await.expect(204);
    server.admin.delete("/api/v1/domains/go.example").await.expect(204);
    server.anonymous.visit("x").await.expect(302);
}

#[tokio::test]
async fn moving_the_base_url_to_a_registered_domain_hides_no_link() {
    let server = TestServer::start().await;
    server.admin.create(json!({ "url": "example.com", "slug": "a" })).await;
    for name in ["empty.example", "used.example"] {
        server.admin.add_domain(name).await;
    }
    server.admin.create(json!({ "url": "example.com", "domain": "used.example" })).await;
    let refusal =
        server.database.run(&["list", "--base-url", "https://used.example"]).await.failure();
    assert!(refusal.contains("SNOWLINK_BASE_URL: used.example is a registered domain"));
    let moved =
        TestServer::on(server.database.clone(), &["--base-url", "https://empty.example"]).await;
    moved.anonymous.with("host", "empty.example").visit("a").await.expect(302);
}

#[tokio::test]
async fn a_www_name_that_is_a_domain_itself_keeps_its_own_links() {
    let server = TestServer::with(&["--base-url", "https://www.one.example"]).await;
    for domain in ["one.example", "two.example", "www.two.example"] {
        server.admin.add_domain(domain).await;
    }
    for domain in ["one.example", "www.one.example", "two.example", "www.two.example"] {
        let url = format!("https://example.com/{domain}");
        server.admin.create(json!({ "url": url, "slug": "sale", "domain": domain })).await;
        assert_eq!(server.anonymous.with("host", domain).visit("sale").await.location(), url);
    }
}

#[tokio::test]
async fn a_domain_s_redirects_stop_when_their_host_is_blocked() {
    let server = TestServer::start().await;
    let redirects = json!({ "root_url": "bad.example", "not_found_url": "bad.example/lost" });
    server.admin.put("/api/v1/domains/two.example", redirects).await.expect(200);
    let visitor = server.anonymous.with("host", "two.example");
    let statuses = async || [visitor.get("/").await.status, visitor.get("/nothing").await.status];
    assert_eq!(statuses().await, [302, 302]);
    server.admin.put("/api/v1/blocklist/bad.example", json!(null)).await.expect(204);
    assert_eq!(statuses().await, [200, 404]);
}
