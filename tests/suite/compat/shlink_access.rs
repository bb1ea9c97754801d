//! Who may call Shlink's API, and from where.

use reqwest::Method;
use serde_json::json;
use snowlink::model::account::{Role, Scope};

use super::{column, read, refused, shlink};
use crate::support::{Client, Reply, TestServer};

/// Every operation that needs a key, with the least scope that it needs.
const OPERATIONS: [(&str, &str, Option<Scope>); 23] = [
    ("GET", "/mercure-info", None),
    ("POST", "/short-urls", Some(Scope::Create)),
    ("GET", "/short-urls/shorten?longUrl=https://example.com/", Some(Scope::Create)),
    ("GET", "/short-urls", Some(Scope::Read)),
    ("GET", "/short-urls/a", Some(Scope::Read)),
    ("GET", "/short-urls/a/redirect-rules", Some(Scope::Read)),
    ("GET", "/short-urls/a/visits", Some(Scope::Read)),
    ("GET", "/tags", Some(Scope::Read)),
    ("GET", "/tags/stats", Some(Scope::Read)),
    ("GET", "/tags/old/visits", Some(Scope::Read)),
    ("GET", "/domains", Some(Scope::Read)),
    ("GET", "/domains/DEFAULT/visits", Some(Scope::Read)),
    ("GET", "/visits", Some(Scope::Read)),
    ("GET", "/visits/non-orphan", Some(Scope::Read)),
    ("PATCH", "/short-urls/a", Some(Scope::Write)),
    ("POST", "/short-urls/a/redirect-rules", Some(Scope::Write)),
    ("DELETE", "/short-urls/a/visits", Some(Scope::Write)),
    ("PUT", "/tags", Some(Scope::Write)),
    ("DELETE", "/tags?tags[]=new", Some(Scope::Write)),
    ("DELETE", "/short-urls/a", Some(Scope::Write)),
    ("GET", "/visits/orphan", Some(Scope::Admin)),
    ("DELETE", "/visits/orphan", Some(Scope::Admin)),
    ("PATCH", "/domains/redirects", Some(Scope::Admin)),
];

/// Sends a body that suits every operation.
async fn call(client: &Client, method: &str, path: &str) -> Reply {
    let body = json!({
        "longUrl": "https://example.com/", "redirectRules": [], "oldName": "old", "newName": "new",
        "domain": "",
    });
    let request = client.request(method.parse().unwrap(), path);
    Reply::to(if matches!(method, "GET" | "DELETE") { request } else { request.json(&body) }).await
}

#[tokio::test]
async fn each_operation_needs_its_scope() {
    let server = TestServer::start().await;
    server.admin.create(json!({"url": "example.com", "slug": "a", "tags": ["old"]})).await;
    let mut clients = Vec::new();
    for &scope in Scope::ALL {
        clients.push(shlink(&server, scope, None).await);
    }
    for (method, path, scope) in OPERATIONS {
        let Some(scope) = scope else { continue };
        let too_weak = match scope {
            Scope::Create => &clients[1..2],
            _ => &clients[..scope as usize],
        };
        for client in too_weak {
            refused(call(client, method, path).await, 403, "forbidden");
        }
        let reply = call(&clients[scope as usize], method, path).await;
        assert!(matches!(reply.status, 200 | 204), "{method} {path}: {}", reply.text);
    }
    refused(clients[0].get("/mercure-info").await, 501, "mercure-not-configured");
}

#[tokio::test]
async fn only_a_key_counts_even_on_a_public_server() {
    let server = TestServer::with(&["--public"]).await;
    let logged_in = server.browser(&server.user("owner", Role::Admin).await).await;
    let wrong = server.anonymous.with("x-api-key", "wrong");
    for (method, path, _) in OPERATIONS {
        let path = format!("/rest/v3{path}");
        refused(call(&logged_in, method, &path).await, 401, "missing-authentication");
        refused(call(&wrong, method, &path).await, 401, "invalid-api-key");
    }
    let key = server.key(Scope::Admin, None).await;
    let in_query = server.anonymous.get(&format!("/rest/v3/short-urls?apiKey={key}")).await;
    refused(in_query, 401, "missing-authentication");
}

#[tokio::test]
async fn a_member_sees_own_and_shared_links_and_edits_only_their_own() {
    let server = TestServer::start().await;
    let owner = server.client(Scope::Write, Some(&server.user("owner", Role::Member).await)).await;
    for (slug, shared) in [("secret", false), ("team", true)] {
        let link = json!({"url": "example.com", "slug": slug, "tags": [slug], "shared": shared});
        owner.create(link).await;
        server.anonymous.visit(slug).await.expect(302);
        server.anonymous.with("user-agent", "curl/8").visit(slug).await.expect(302);
    }
    server.anonymous.visit("missing").await.expect(404);
    server.flush().await;

    let member = shlink(&server, Scope::Write, Some("member")).await;
    assert_eq!(column(&read(&member, "/short-urls").await["shortUrls"], "shortCode"), ["team"]);
    assert_eq!(read(&member, "/tags").await["tags"]["data"], json!(["team"]));
    let visits = read(&member, "/visits").await["visits"].take();
    assert_eq!(visits["nonOrphanVisits"], json!({"total": 2, "nonBots": 1, "bots": 1}));
    assert_eq!(visits["orphanVisits"]["total"], 0);
    for path in ["/visits/non-orphan", "/domains/DEFAULT/visits"] {
        assert_eq!(read(&member, path).await["visits"]["pagination"]["totalItems"], 2);
    }
    refused(member.get("/tags/secret/visits").await, 404, "tag-not-found");
    for (method, path, scope) in OPERATIONS.iter().filter(|it| it.1.starts_with("/short-urls/a")) {
        let on = async |slug| call(&member, method, &path.replace("/a", slug)).await;
        refused(on("/secret").await, 404, "short-url-not-found");
        on("/team").await.expect(if *scope == Some(Scope::Read) { 200 } else { 403 });
    }
}

#[tokio::test]
async fn any_page_may_call_with_a_key_but_never_with_credentials() {
    let server = TestServer::start().await;
    let page = server.anonymous.with("origin", "https://app.example");
    let asking = page
        .with("access-control-request-method", "PATCH")
        .with("access-control-request-headers", "content-type,x-api-key");
    let preflight = Reply::to(asking.request(Method::OPTIONS, "/rest/v3/short-urls/a")).await;
    assert!(preflight.header("access-control-allow-methods").contains("PATCH"));
    assert_eq!(preflight.header("access-control-allow-headers"), "content-type,x-api-key");
    for reply in [preflight.expect(200), page.get("/rest/v3/tags").await.expect(401)] {
        assert_eq!(reply.header("access-control-allow-origin"), "*");
        assert_eq!(reply.header("access-control-allow-credentials"), "");
        assert_eq!(reply.header("cache-control"), "no-store");
    }
    for path in ["/api/v1/links", "/yourls-api.php", "/-/login", "/-/missing"] {
        assert_eq!(page.get(path).await.header("access-control-allow-origin"), "", "{path}");
    }
}

#[tokio::test]
async fn every_version_answers_also_under_a_base_path() {
    let server = TestServer::with(&["--base-url", "https://sho.rt/s"]).await;
    let client = server.anonymous.with("x-api-key", server.key(Scope::Write, None).await);
    for version in 1..=3 {
        let link = json!({"longUrl": "https://example.com/", "customSlug": format!("v{version}")});
        let link = client.post(&format!("/s/rest/v{version}/short-urls"), link).await.expect(200);
        assert_eq!(link.json()["shortUrl"], format!("https://sho.rt/s/v{version}"));
    }
    for path in ["/s/rest/health", "/s/rest/v3/health"] {
        assert_eq!(read(&server.anonymous, path).await["status"], "pass");
    }
    for path in ["/s/rest/", "/s/rest/v4/tags", "/s/rest/v3/missing", "/s/rest/v3"] {
        refused(client.get(path).await, 404, "not-found");
    }
    refused(client.delete("/s/rest/v3/domains").await, 405, "method-not-allowed");
}

#[tokio::test]
async fn health_fails_without_the_database() {
    let server = TestServer::start().await;
    server.app.store.close().await;
    assert_eq!(server.anonymous.get("/rest/health").await.expect(503).json()["status"], "fail");
}
