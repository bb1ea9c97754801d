//! Who may shorten without a key, and what keys reach.

use serde_json::json;
use snowlink::{
    accounts::NewKey,
    model::{
        account::{Caller, Role, Scope},
        time::{DAY, Time},
    },
};

use crate::support::{Client, TestServer, eventually};

async fn shorten(client: &Client) -> u16 {
    client.post("/api/v1/links", json!({ "url": "https://example.com/" })).await.status
}

#[tokio::test]
async fn by_default_only_a_visitor_on_this_machine_may_shorten() {
    let local = TestServer::start().await;
    assert_eq!(shorten(&local.anonymous).await, 201);
    assert_eq!(shorten(&local.anonymous.with("origin", "http://localhost:3000")).await, 201);
    let foreign = [
        ("host", "sho.example"),
        ("origin", "https://other.example"),
        ("origin", "null"),
        ("x-forwarded-for", "127.0.0.1"),
        ("forwarded", "for=127.0.0.1"),
    ];
    for (name, value) in foreign {
        assert_eq!(shorten(&local.anonymous.with(name, value)).await, 401, "{name}");
    }
    for flags in [
        ["--base-url", "https://sho.example"],
        ["--trusted-proxies", "192.0.2.1"],
        ["--public=false", "serve"],
    ] {
        let closed = TestServer::with(&flags).await;
        assert_eq!(shorten(&closed.anonymous).await, 401, "{flags:?}");
        let page = closed.anonymous.submit("/", &[("url", "example.com")]).await.expect(403).text;
        assert!(page.contains("Log in") && page.contains("SNOWLINK_PUBLIC"));
        assert_eq!(closed.database.count("url_mappings").await, 0);
    }
}

#[tokio::test]
async fn anonymous_callers_are_limited_by_an_address_that_they_cannot_forge() {
    let server = TestServer::with(&["--public", "--anonymous-rate", "2"]).await;
    let mut statuses = Vec::new();
    for forged in ["192.0.2.1", "192.0.2.2", "192.0.2.3"] {
        statuses.push(shorten(&server.anonymous.with("x-forwarded-for", forged)).await);
    }
    assert_eq!(statuses, [201, 201, 429]);
    let refused = server.anonymous.submit("/", &[("url", "example.com")]).await.expect(429);
    assert!(refused.header("retry-after").parse::<u32>().unwrap() > 0);
    let batch = server
        .anonymous
        .post("/api/v1/links/batch", json!({ "links": [{ "url": "a.example" }] }))
        .await;
    assert_eq!(batch.json()["results"][0]["error"]["code"], "rate_limited");
    assert_eq!(shorten(&server.admin).await, 201);
}

#[tokio::test]
async fn behind_a_trusted_proxy_each_subscriber_has_an_allowance() {
    let flags =
        ["--public", "--anonymous-rate", "1", "--trusted-proxies", "127.0.0.1,198.51.100.0/24"];
    let server = TestServer::with(&flags).await;
    let cases = [
        ("192.0.2.1", 201),
        ("192.0.2.2:4711", 201),
        ("203.0.113.9, 192.0.2.1, 198.51.100.7", 429),
        ("2001:db8::1", 201),
        ("2001:db8::2", 429),
        ("2001:db8:0:1::1", 201),
    ];
    for (chain, status) in cases {
        assert_eq!(
            shorten(&server.anonymous.with("x-forwarded-for", chain)).await,
            status,
            "{chain}"
        );
    }
}

#[tokio::test]
async fn a_wrong_key_is_refused_even_where_none_is_needed() {
    let server = TestServer::start().await;
    for header in ["Bearer snl_wrong", "Basic YTpi", "Bearer"] {
        let reply =
            server.anonymous.with("authorization", header).get("/api/v1/links").await.expect(401);
        assert_eq!(reply.header("www-authenticate"), "Bearer");
        assert_eq!(shorten(&server.anonymous.with("authorization", header)).await, 401);
    }
}

#[tokio::test]
async fn lists_and_statistics_hold_only_what_the_caller_may_see() {
    let server = TestServer::start().await;
    let client =
        async |name, role| server.client(Scope::Read, Some(&server.user(name, role).await)).await;
    let owner = server.member("owner").await;
    let links = [(&owner, "own", false), (&owner, "team", true), (&server.admin, "unowned", false)];
    for (maker, slug, shared) in links {
        maker
            .create(json!({ "url": "example.com", "slug": slug, "shared": shared, "tags": [slug] }))
            .await;
        server.anonymous.visit(slug).await.expect(302);
    }
    server.flush().await;
    let expected = [
        (server.admin.clone(), vec!["own", "team", "unowned"]),
        (owner.clone(), vec!["own", "team"]),
        (client("viewer", Role::Viewer).await, vec!["team"]),
        (client("chief", Role::Admin).await, vec!["team"]),
        (server.client(Scope::Read, None).await, vec!["unowned"]),
    ];
    for (client, seen) in expected {
        assert_eq!(client.codes("sort=oldest").await, seen);
        assert_eq!(client.get("/api/v1/tags").await.json()["tags"], json!(seen));
        assert_eq!(client.get("/api/v1/stats").await.json()["clicks"], seen.len());
    }
}

#[tokio::test]
async fn a_key_is_stored_hashed_and_stops_when_revoked_or_expired() {
    let server = TestServer::start().await;
    let (other, accounts, operator) =
        (server.sibling().await, &server.app.accounts, &Caller::operator());
    let new =
        |expires_at| NewKey { name: "script", scopes: &[Scope::Write], user: None, expires_at };
    let (key, secret) = accounts.create_key(operator, new(None)).await.unwrap();
    assert_eq!(
        server
            .database
            .count(&format!("api_keys WHERE prefix = '{}' AND length(key_hash) = 32", &secret[..8]))
            .await,
        1
    );
    let [here, there] = [&server, &other].map(|node| node.anonymous.with_key(&secret));
    assert_eq!([shorten(&here).await, shorten(&there).await], [201, 201]);
    accounts.revoke_key(operator, key.id).await.unwrap();
    assert_eq!(shorten(&here).await, 401);
    eventually("the other node refuses the key", async || shorten(&there).await == 401).await;

    let (_, lasting) =
        accounts.create_key(operator, new(Some(Time::now().plus(DAY)))).await.unwrap();
    assert_eq!(shorten(&server.anonymous.with_key(&lasting)).await, 201);
    let (_, secret) =
        accounts.create_key(operator, new(Some(Time::now().plus(500)))).await.unwrap();
    eventually("the key expires", async || {
        shorten(&server.anonymous.with_key(&secret)).await == 401
    })
    .await;
}

#[tokio::test]
async fn a_key_never_has_more_rights_than_its_user_has_now() {
    let server = TestServer::start().await;
    let (user, accounts, operator) =
        (server.user("member", Role::Member).await, &server.app.accounts, &Caller::operator());
    let too_much =
        NewKey { name: "x", scopes: &[Scope::Admin], user: Some(&user), expires_at: None };
    assert!(accounts.create_key(operator, too_much).await.is_err());

    let client = server.client(Scope::Write, Some(&user)).await;
    assert_eq!(shorten(&client).await, 201);
    accounts.set_role(operator, user.id, Role::Viewer).await.unwrap();
    assert_eq!(shorten(&client).await, 403);
    client.get("/api/v1/links").await.expect(200);
    accounts.set_disabled(operator, user.id, true).await.unwrap();
    client.get("/api/v1/links").await.expect(401);
}
