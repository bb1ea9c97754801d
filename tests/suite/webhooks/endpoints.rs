//! Who may manage endpoints, and which addresses they may have.

use reqwest::Method;
use serde_json::json;
use snowlink::{
    model::account::{Role, Scope},
    store::Event,
};

use super::{CREATED, Hook, PRIVATE_VARIABLE, Receiver, create_many};
use crate::support::{Database, Process, Reply, TestServer};

#[tokio::test]
async fn only_administrators_reach_webhooks() {
    let (server, hook) = Hook::on_new_server(CREATED).await;
    let member = server.user("member", Role::Member).await;
    let (key, browser) = (server.client(Scope::Write, None).await, server.browser(&member).await);
    let body = json!({"url": hook.receiver.url, "events": CREATED});
    for (method, path) in [
        (Method::GET, ""),
        (Method::POST, ""),
        (Method::GET, "/1"),
        (Method::PATCH, "/1"),
        (Method::DELETE, "/1"),
        (Method::GET, "/1/deliveries"),
        (Method::GET, "/1/deliveries/1"),
        (Method::POST, "/1/deliveries/1/resend"),
    ] {
        for (client, status) in [(&server.anonymous, 401), (&key, 403)] {
            let request = client.request(method.clone(), &format!("/api/v1/webhooks{path}"));
            Reply::to(request.json(&body)).await.expect(status);
        }
    }
    for path in ["", "/1", "/1/deliveries/1"].map(|path| format!("/-/admin/webhooks{path}")) {
        browser.get(&path).await.expect(403);
        browser.submit(&path, &[]).await.expect(403);
        assert!(server.anonymous.get(&path).await.location().starts_with("/-/login"));
    }
    browser.submit("/-/admin/webhooks/1/remove", &[]).await.expect(403);
}

#[tokio::test]
async fn a_bad_endpoint_is_refused_naming_the_field() {
    let (server, hook) = Hook::on_new_server(CREATED).await;
    let url = &hook.receiver.url;
    for (body, field) in [
        (json!({"url": "", "events": CREATED}), "url"),
        (json!({"url": "hook", "events": CREATED}), "url"),
        (json!({"url": url.replace("http", "ftp"), "events": CREATED}), "url"),
        (json!({"url": format!("{url}{}", "a".repeat(2048)), "events": CREATED}), "url"),
        (json!({"url": url, "events": []}), "events"),
        (json!({"url": url, "events": ["link.visited"]}), "events[0]"),
        (json!({"url": url, "events": CREATED, "secret": "mine"}), "secret"),
    ] {
        server.admin.post("/api/v1/webhooks", body.clone()).await.expect_problem(422, field);
        server.admin.patch(&hook.path, body).await.expect_problem(422, field);
    }
    server.admin.patch("/api/v1/webhooks/9", json!({"events": CREATED})).await.expect(404);
    server.admin.get(&format!("{}/deliveries/9", hook.path)).await.expect(404);
    server.admin.get(&format!("{}/deliveries?limit=0", hook.path)).await.expect(422);
}

#[tokio::test]
async fn the_secret_is_shown_once_and_endpoints_are_limited() {
    let (server, hook) = Hook::on_new_server(CREATED).await;
    let new = json!({"url": hook.receiver.url, "events": CREATED});
    for _ in 1..50 {
        let added = server.admin.post("/api/v1/webhooks", new.clone()).await.expect(201).json();
        assert!(added["secret"].as_str().unwrap().starts_with("whsec_"));
    }
    server.admin.post("/api/v1/webhooks", new).await.expect(409);
    assert!(!server.admin.get("/api/v1/webhooks").await.expect(200).text.contains("whsec_"));
}

/// The receiver's own address, in several spellings.
fn spellings(receiver: &Receiver) -> [String; 4] {
    ["127.0.0.1", "localhost", "2130706433", "[::ffff:127.0.0.1]"]
        .map(|host| receiver.url.replace("127.0.0.1", host))
}

#[tokio::test]
async fn a_loopback_endpoint_cannot_be_added_by_default() {
    let (server, receiver) = (TestServer::start().await, Receiver::start().await);
    for url in spellings(&receiver) {
        let reply = server.admin.post("/api/v1/webhooks", json!({"url": url, "events": CREATED}));
        assert!(reply.await.expect_problem(422, "url").contains(PRIVATE_VARIABLE.0));
    }
}

#[tokio::test]
async fn an_endpoint_that_has_become_private_is_not_connected_to() {
    let (server, receiver) = (TestServer::start().await, Receiver::start().await);
    for url in spellings(&receiver) {
        let id = server.app.store.add_endpoint(&url, "whsec_AAAA", &[Event::LinkCreated]).await;
        server.app.cache.catch_up().await;
        let path = format!("/api/v1/webhooks/{}", id.unwrap());
        let hook = Hook { admin: server.admin.clone(), path, receiver: receiver.clone() };
        create_many(&server.admin, 1).await;
        hook.until_failing().await;
        let error = &hook.deliveries("").await[0]["error"];
        assert!(error.as_str().unwrap().contains("is not a public address"), "{error}");
    }
    assert!(receiver.requests().is_empty());
}

#[tokio::test]
async fn a_proxy_in_the_environment_is_not_used() {
    let (database, proxy) = (Database::new().await, Receiver::start().await);
    let variables = [PRIVATE_VARIABLE, ("http_proxy", &proxy.url), ("ALL_PROXY", &proxy.url)];
    let server = Process::serve(&database, &variables).await;
    let admin = server.anonymous.with_key(&database.admin_key().await);
    let hook = Hook::add(&admin, CREATED).await;
    create_many(&admin, 1).await;
    hook.until_done().await;
    assert_eq!((hook.receiver.requests().len(), proxy.requests().len()), (1, 0));
}

#[tokio::test]
async fn the_page_has_a_box_for_every_event_so_that_saving_drops_none() {
    let names = Vec::from_iter(Event::ALL.iter().map(|event| event.name()));
    let (server, _hook) = Hook::on_new_server(&names).await;
    let browser = server.logged_in("chief", Role::Admin).await;
    let page = browser.get("/-/admin/webhooks/1").await.expect(200).text;
    for name in names {
        assert!(page.contains(&format!("aria-describedby=\"{name}-note\" checked")), "{name}");
        assert!(!page.contains(&format!("for=\"{name}\">webhook-")), "{name} has no label");
    }
}
