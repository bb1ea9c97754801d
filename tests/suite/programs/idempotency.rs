//! A create with an `Idempotency-Key` can be sent again.

use std::collections::BTreeSet;

use futures_util::future::join_all;
use reqwest::Method;
use serde_json::{Value, json};
use snowlink::model::{
    account::{Role, Scope},
    time::{HOUR, Time},
};

use super::{BATCH, LINKS};
use crate::support::{Database, Process, Reply, TestServer, eventually};

const KEY: &str = "idempotency-key";

fn link() -> Value {
    json!({ "url": "example.com", "expires_in": 3600 })
}

#[tokio::test]
async fn a_repeat_gets_the_first_answer_for_a_day_and_another_body_is_refused() {
    let server = TestServer::start().await;
    let client = server.admin.with(KEY, "one");
    let body =
        json!({ "url": "example.com", "slug": "a", "external_id": "x", "password": "secret" });
    let first = client.post(LINKS, body.clone()).await.expect(201).text;
    server.admin.edit("a", json!({ "title": "Later" })).await;
    server.admin.put("/api/v1/blocklist/example.com", json!({})).await.expect(204);
    let blocked = client.post(LINKS, body.clone()).await.expect(201).json();
    assert_eq!(blocked["state"], "blocked");
    server.admin.delete("/api/v1/blocklist/example.com").await.expect(204);
    let quoted = server.admin.with(KEY, "\"one\"");
    assert_eq!(quoted.post(LINKS, body.clone()).await.expect(201).text, first);
    assert_eq!(server.database.count("receipts WHERE link LIKE '%argon%'").await, 0);

    client.post(LINKS, link()).await.expect_problem(422, "Idempotency-Key");
    client.post(BATCH, json!({ "links": [body] })).await.expect_problem(422, "Idempotency-Key");
    let stranger = server.client(Scope::Admin, None).await.with(KEY, "one");
    stranger.post(LINKS, link()).await.expect(201);
    for bad in ["", "\"\"", "é", &"k".repeat(256)] {
        server
            .admin
            .with(KEY, bad)
            .post(LINKS, link())
            .await
            .expect_problem(400, "Idempotency-Key");
    }

    server.app.store.prune_receipts(Time::now().plus(23 * HOUR)).await.unwrap();
    client.post(LINKS, link()).await.expect(422);
    server.app.store.prune_receipts(Time::now().plus(25 * HOUR)).await.unwrap();
    client.post(LINKS, link()).await.expect(201);
}

#[tokio::test]
async fn concurrent_repeats_on_two_nodes_make_each_link_once() {
    let server = TestServer::start().await;
    let (other, key) = (server.sibling().await, server.key(Scope::Create, None).await);
    let batch = json!({ "links": [link(), { "url": "example.com", "slug": "b" }, link()] });
    for (path, body) in [(LINKS, link()), (BATCH, batch)] {
        let clients = [&server, &other].map(|it| it.anonymous.with_key(&key).with(KEY, path));
        let replies =
            join_all(clients.iter().cycle().take(40).map(|it| it.post(path, body.clone())));
        let answers = replies.await.into_iter().map(|reply| {
            assert!(!reply.text.contains("\"status\""), "{}", reply.text);
            // Each node has its own base URL.
            let ids =
                reply.text.split("\"id\":").skip(1).map(|rest| rest.split(',').next().unwrap());
            String::from_iter(ids)
        });
        assert_eq!(BTreeSet::from_iter(answers).len(), 1);
    }
    assert_eq!(server.database.count("url_mappings").await, 4);

    let client = server.admin.with(KEY, "contested");
    let bodies = (0..20).map(|number| json!({ "url": format!("example.com/{number}") }));
    let replies = join_all(bodies.map(|body| client.post(LINKS, body))).await;
    let count = |status| replies.iter().filter(|reply| reply.status == status).count();
    assert_eq!((count(201), count(422)), (1, 19));
}

#[tokio::test]
async fn a_repeated_batch_keeps_what_was_made_and_tries_the_rest_again() {
    let server = TestServer::start().await;
    let reused = server.admin.create(json!({ "url": "example.com/r" })).await;
    let late = json!({ "url": "example.com", "domain": "late.example" });
    let batch = json!({ "links": [link(), late, { "url": "example.com/r", "reuse": true }] });
    let client = server.admin.with(KEY, "k");
    let first = client.post(BATCH, batch.clone()).await.json()["results"].take();
    assert_eq!(first[1]["error"]["field"], "domain");

    server.admin.add_domain("late.example").await;
    server.admin.delete(&format!("{LINKS}/{reused}")).await.expect(204);
    let second = client.post(BATCH, batch).await.json()["results"].take();
    assert_eq!((&first[0], &first[2]), (&second[0], &second[2]));
    assert_eq!(second[1]["link"]["domain"], "late.example");
}

#[tokio::test]
async fn retries_after_a_kill_in_the_middle_make_each_link_once() {
    let database = Database::new().await;
    let key = database.admin_key().await;
    let send_all = async |origin: crate::support::Client| {
        let send = async |number: usize| {
            let client = origin.with_key(&key).with(KEY, number.to_string());
            let batch = json!({ "links": vec![link(); 50] });
            let reply =
                Reply::try_to(client.request(Method::POST, BATCH).json(&batch)).await.ok()?;
            Some(reply.expect(200).json()["results"][49]["link"]["id"].clone())
        };
        let mut answers = Vec::new();
        for round in 0..10 {
            answers.extend(join_all((0..4).map(|number| send(4 * round + number))).await);
        }
        answers
    };
    let mut process = Process::serve(&database, &[]).await;
    let sending = send_all(process.anonymous.clone());
    let killing = async {
        eventually("some are stored", async || database.count("url_mappings").await > 0).await;
        process.kill().await;
    };
    let (before, ()) = tokio::join!(sending, killing);

    let process = Process::serve(&database, &[]).await;
    let after = send_all(process.anonymous.clone()).await;
    assert!(before.iter().zip(&after).all(|(before, after)| before.is_none() || before == after));
    assert_eq!(database.count("url_mappings").await, 2000);
}

#[tokio::test]
async fn a_users_keys_share_their_requests_unless_they_are_held_to_different_domains() {
    let server = TestServer::start().await;
    server.user("ana", Role::Member).await;
    for domain in ["sms.example", "mail.example"] {
        server.admin.add_domain(domain).await;
    }
    let mut links = Vec::new();
    for domain in ["sms.example", "mail.example", "sms.example"] {
        let command = ["key", "create", "--name", "held", "--user", "ana", "--domain", domain];
        let client = server.anonymous.with_key(&server.database.run(&command).await.ok());
        let made = client.with(KEY, "shipped-1042").post(LINKS, link()).await.expect(201).json();
        assert_eq!(made["domain"], domain);
        links.push(made);
    }
    assert_eq!(links[0], links[2]);
}
