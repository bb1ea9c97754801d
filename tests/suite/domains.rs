//! Domains, the blocklist and reports.

use serde_json::json;
use snowlink::model::account::{Role, Scope};

use crate::support::{Client, TestServer, eventually};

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
async fn the_blocklist_stops_old_and_new_links_on_every_node() {
    let server = TestServer::start().await;
    let other = server.sibling().await;
    let rule = json!([{ "when": { "language": "es" }, "url": "https://bad.example/" }]);
    let direct = server.admin.create(json!({ "url": "https://WWW.%62ad.example./x" })).await;
    let by_rule = server.admin.create(json!({ "url": "example.com", "rules": rule })).await;
    let innocent = server.admin.create(json!({ "url": "notbad.example/bad.example" })).await;
    other.anonymous.visit(&direct).await.expect(302);

    server.admin.put("/api/v1/blocklist/Bad.Example", json!(null)).await.expect(204);
    for path in [&direct, &by_rule, &format!("{direct}+")] {
        assert!(server.anonymous.visit(path).await.expect(410).text.contains("blocked"));
    }
    server.anonymous.visit(&innocent).await.expect(302);
    eventually("the other node blocks it", async || {
        other.anonymous.visit(&direct).await.status == 410
    })
    .await;
    server
        .admin
        .post("/api/v1/links", json!({ "url": "a.bad.example:81" }))
        .await
        .expect_problem(422, "url");

    server.admin.delete("/api/v1/blocklist/bad.example").await.expect(204);
    server.anonymous.visit(&direct).await.expect(302);
}

#[tokio::test]
async fn a_report_waits_in_the_queue_until_an_administrator_decides() {
    let server = TestServer::start().await;
    let chief = server.browser(&server.user("chief", Role::Admin).await).await;
    let link = server.admin.post("/api/v1/links", json!({ "url": "bad.example" })).await.json();
    let (short_url, id) = (link["short_url"].as_str().unwrap(), link["id"].as_str().unwrap());
    let report = async |link| {
        server.anonymous.submit("/-/report", &[("link", link), ("reason", "<b>Phishing")]).await
    };
    report("nothing").await.expect(422);
    report(short_url).await.expect(303);
    assert!(chief.get("/-/admin/abuse").await.text.contains("&#60;b&#62;Phishing"));
    assert_eq!(
        server.admin.get("/api/v1/reports").await.json()["reports"][0]["reasons"],
        json!(["<b>Phishing"])
    );

    chief.submit(&format!("/-/admin/abuse/{id}"), &[("disable", "yes")]).await.expect(303);
    server.anonymous.visit(link["code"].as_str().unwrap()).await.expect(410);
    assert_eq!(server.admin.get("/api/v1/reports").await.json()["reports"], json!([]));
}

#[tokio::test]
async fn a_reported_link_shows_all_its_targets_and_its_owner_cannot_lift_its_ban() {
    let server = TestServer::start().await;
    let chief = server.browser(&server.user("chief", Role::Admin).await).await;
    let owner = server.client(Scope::Write, Some(&server.user("owner", Role::Member).await)).await;
    let arm = json!({ "url": "bad.example", "weight": 1 });
    owner.create(json!({ "url": "decoy.example", "slug": "a", "splits": [arm, arm] })).await;
    let preview = server.anonymous.visit("a+").await.text;
    assert!(preview.contains("bad.example") && !preview.contains("decoy.example"));
    server
        .anonymous
        .post("/api/v1/reports", json!({ "link": "a", "reason": "spam" }))
        .await
        .expect(204);
    assert!(chief.get("/-/admin/abuse").await.text.contains("Block bad.example"));

    let path = format!("/-/admin/abuse/{}", owner.link("a").await["id"].as_str().unwrap());
    chief.submit(&path, &[("disable", "yes")]).await.expect(303);
    let set = async |client: &Client, disabled| {
        client.patch("/api/v1/links/a", json!({ "disabled": disabled })).await
    };
    set(&owner, false).await.expect_problem(403, "disabled");
    owner.post("/api/v1/bulk", json!({ "codes": ["a"], "action": "enable" })).await.expect(403);
    owner.delete("/api/v1/links/a").await.expect(403);
    for (client, disabled) in [(&server.admin, false), (&owner, true), (&owner, false)] {
        set(client, disabled).await.expect(200);
    }
}

#[tokio::test]
async fn moving_the_base_url_to_a_registered_domain_hides_no_link() {
    let server = TestServer::start().await;
    server.admin.create(json!({ "url": "example.com", "slug": "a" })).await;
    for name in ["empty.example", "used.example"] {
        server.admin.put(&format!("/api/v1/domains/{name}"), json!({})).await.expect(200);
    }
    server.admin.create(json!({ "url": "example.com", "domain": "used.example" })).await;
    let refusal =
        server.database.run(&["list", "--base-url", "https://used.example"]).await.failure();
    assert!(refusal.contains("SNOWLINK_BASE_URL: used.example is a registered domain"));
    let moved =
        TestServer::on(server.database.clone(), &["--base-url", "https://empty.example"]).await;
    moved.anonymous.with("host", "empty.example").visit("a").await.expect(302);
}
