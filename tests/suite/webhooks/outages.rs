//! Endpoints that fail, and servers that are killed.

use std::collections::HashSet;

use axum::http::{StatusCode, header};
use serde_json::json;
use snowlink::model::time::{DAY, HOUR, MINUTE, Time};

use super::{CREATED, Hook, PRIVATE, PRIVATE_VARIABLE, Receiver, create_many};
use crate::support::{Database, Process, Reply, TestServer, eventually};

#[tokio::test]
async fn a_failed_delivery_is_retried_with_the_same_id() {
    let (server, hook) = Hook::on_new_server(CREATED).await;
    hook.receiver.answer(|_| StatusCode::INTERNAL_SERVER_ERROR);
    create_many(&server.admin, 1).await;
    hook.until_failing().await;
    assert_eq!(hook.deliveries("state=pending").await[0]["status"], 500);
    hook.receiver.answer(|_| StatusCode::OK);
    hook.until_done().await;

    let requests = hook.receiver.requests();
    assert!(requests.len() > 1 && requests.iter().all(|request| request.id == requests[0].id));
    assert!(hook.read().await["failing_since"].is_null());
}

#[tokio::test]
async fn a_redirect_is_a_failure_and_is_not_followed() {
    let (server, hook) = Hook::on_new_server(CREATED).await;
    let elsewhere = Receiver::start().await;
    let url = elsewhere.url.clone();
    hook.receiver.answer(move |_| axum::response::Redirect::temporary(&url));
    create_many(&server.admin, 1).await;
    hook.until_failing().await;
    assert_eq!(hook.deliveries("").await[0]["status"], 307);
    assert!(elsewhere.requests().is_empty());
}

#[tokio::test]
async fn retry_after_is_obeyed_until_the_endpoint_is_saved_again() {
    let (server, hook) = Hook::on_new_server(CREATED).await;
    let later = Time::now().plus(30 * MINUTE);
    let date = later.timestamp().strftime("%a, %d %b %Y %T GMT").to_string();
    for wait in ["1800".to_owned(), date] {
        hook.receiver.answer(move |_| {
            (StatusCode::TOO_MANY_REQUESTS, [(header::RETRY_AFTER, wait.clone())])
        });
        create_many(&server.admin, 1).await;
        hook.until_failing().await;
        let due = server.database.sql("SELECT due_at FROM webhook_endpoints").await[0];
        assert!(due > later.0 - MINUTE);
        hook.receiver.answer(|_| StatusCode::OK);
        hook.wake().await;
        hook.until_done().await;
    }
}

#[tokio::test]
async fn an_event_that_is_always_refused_holds_up_no_other() {
    let (server, hook) = Hook::on_new_server(CREATED).await;
    hook.receiver.answer(|body| match body["data"]["code"].as_str() {
        Some("refused") => StatusCode::BAD_REQUEST,
        _ => StatusCode::OK,
    });
    server.admin.create(json!({"url": "example.com/a", "slug": "refused"})).await;
    hook.until_failing().await;
    create_many(&server.admin, 40).await;
    eventually("the others arrive", async || hook.receiver.accepted().len() == 40).await;
}

#[tokio::test]
async fn a_silent_endpoint_holds_up_no_other() {
    let (server, silent) = Hook::on_new_server(CREATED).await;
    let other = Hook::add(&server.admin, CREATED).await;
    silent.receiver.stalls.send_replace(true);
    create_many(&server.admin, 40).await;
    other.until_done().await;
    assert_eq!(other.receiver.accepted().len(), 40);
    assert_eq!(silent.read().await["waiting"], 40);
}

/// Fails, and is not tried again for an hour.
async fn kill(hook: &Hook) {
    hook.receiver.answer(|_| StatusCode::GONE);
    create_many(&hook.admin, 1).await;
    hook.until_failing().await;
}

#[tokio::test]
async fn a_dead_endpoint_gets_no_work_for_each_event_and_a_bounded_backlog() {
    let server = TestServer::with(&[PRIVATE, &["--webhook-backlog", "5"]].concat()).await;
    let hook = Hook::add(&server.admin, CREATED).await;
    kill(&hook).await;
    for _ in 0..20 {
        create_many(&server.admin, 1).await;
    }
    server.app.webhooks.sweep(Time::now()).await.unwrap();
    assert_eq!(hook.read().await["waiting"], 21);
    assert_eq!(server.database.count("webhook_deliveries").await, 1);

    server.app.webhooks.sweep(Time::now().plus(2 * HOUR)).await.unwrap();
    let endpoint = hook.read().await;
    assert_eq!((&endpoint["waiting"], &endpoint["dropped"]), (&json!(6), &json!(15)));
    assert_eq!(server.database.count("outbox").await, 5);

    let moved = Receiver::start().await;
    server.admin.patch(&hook.path, json!({"url": moved.url})).await.expect(200);
    hook.until_done().await;
    assert_eq!(moved.accepted().len(), 6);
}

#[tokio::test]
async fn after_three_days_events_are_dropped_and_counted() {
    let (server, hook) = Hook::on_new_server(&["link.created", "clicks.recorded"]).await;
    kill(&hook).await;
    let code = server.admin.create(json!({"url": "example.com/a"})).await;
    server.anonymous.visit(&code).await.expect(302);
    server.flush().await;
    server.app.webhooks.sweep(Time::now().plus(3 * DAY - MINUTE)).await.unwrap();
    assert_eq!(hook.read().await["waiting"], 3);

    server.app.webhooks.sweep(Time::now().plus(3 * DAY + MINUTE)).await.unwrap();
    let endpoint = hook.read().await;
    assert_eq!((&endpoint["waiting"], &endpoint["dropped"]), (&json!(0), &json!(3)));
    assert_eq!(server.database.count("outbox").await, 0);

    hook.receiver.answer(|_| StatusCode::OK);
    hook.resend(&hook.deliveries("state=failed").await[0]).await;
    hook.until_done().await;
    assert_eq!(hook.receiver.accepted().len(), 1);
}

#[tokio::test]
async fn removing_an_endpoint_leaves_nothing_behind() {
    let (server, hook) = Hook::on_new_server(CREATED).await;
    kill(&hook).await;
    create_many(&server.admin, 3).await;
    server.admin.delete(&hook.path).await.expect(204);
    server.admin.delete(&hook.path).await.expect(404);
    server.app.webhooks.sweep(Time::now()).await.unwrap();
    create_many(&server.admin, 1).await;
    for table in ["outbox", "webhook_deliveries", "webhook_subscriptions"] {
        assert_eq!(server.database.count(table).await, 0, "{table}");
    }
}

#[tokio::test]
async fn no_link_event_is_lost_when_the_server_is_killed() {
    let database = Database::new().await;
    let key = database.admin_key().await;
    let mut server = Process::serve(&database, &[PRIVATE_VARIABLE]).await;
    let admin = server.anonymous.with_key(&key);
    let mut hook = Hook::add(&admin, CREATED).await;
    // So the kill finds events in every state: unanswered, queued, in the outbox, and uncommitted.
    hook.receiver.stalls.send_replace(true);
    create_many(&admin, 40).await;
    let unanswered = hook.receiver.wait_for(1).await.remove(0);
    let creating = async {
        let link = json!({"url": "example.com/a"});
        let request = || admin.request(reqwest::Method::POST, "/api/v1/links").json(&link);
        while Reply::try_to(request()).await.is_ok() {}
    };
    let killing = async {
        eventually("links are made", async || database.count("url_mappings").await > 100).await;
        server.kill().await;
    };
    tokio::join!(creating, killing);

    hook.receiver.stalls.send_replace(false);
    let server = Process::serve(&database, &[PRIVATE_VARIABLE]).await;
    hook.admin = server.anonymous.with_key(&key);
    hook.until_done().await;
    let requests = hook.receiver.requests();
    let announced =
        requests.iter().map(|it| it.body["data"]["id"].as_str().unwrap().parse().unwrap());
    let stored = database.sql("SELECT id FROM url_mappings").await;
    assert_eq!(HashSet::<i64>::from_iter(announced), HashSet::from_iter(stored));
    assert!(requests.iter().filter(|request| request.id == unanswered.id).count() > 1);
}
