//! Keys that are held to a rate, a domain or a longest link life, and when keys were last used.

use serde_json::{Value, json};
use snowlink::model::{
    account::{Caller, Role},
    time::{DAY, Time},
};

use super::{BATCH, LINKS};
use crate::support::{Client, TestServer, eventually, upload};

async fn held_to(server: &TestServer, flag: &str, value: &str) -> Client {
    let key = server.database.run(&["key", "create", "--name", "held", flag, value]).await.ok();
    server.anonymous.with_key(&key)
}

fn link() -> Value {
    json!({ "url": "example.com" })
}

#[tokio::test]
async fn a_rate_counts_the_links_of_every_door_and_no_repeat() {
    let server = TestServer::start().await;
    let key = server.database.run(&["key", "create", "--name", "sms", "--rate", "3"]).await.ok();
    let client = server.anonymous.with_key(&key);
    let keyed = client.with("idempotency-key", "k");
    for _ in 0..3 {
        keyed.post(LINKS, link()).await.expect(201);
    }
    let batch = json!({ "links": [link(), link(), link()] });
    let partly = client.post(BATCH, batch.clone()).await.expect(200);
    assert!(partly.header("retry-after").parse::<u32>().unwrap() <= 21);
    assert_eq!(partly.json()["results"][2]["error"]["code"], "rate_limited");

    // A change to any key empties the cache of keys.
    server.app.cache.keys.clear();
    for reply in [client.post(LINKS, link()).await, client.post(BATCH, batch).await] {
        assert!(reply.text.contains("links a minute, which is 3"), "{}", reply.text);
        assert!(!reply.expect(429).header("retry-after").is_empty());
    }
    let shlink = server.anonymous.with("x-api-key", &key);
    shlink
        .post("/rest/v3/short-urls", json!({ "longUrl": "https://example.com" }))
        .await
        .expect(429);
    upload(&client, "", "example.com").await.expect(403);
    keyed.post(LINKS, link()).await.expect(201);
    client.get(LINKS).await.expect(200);
    assert_eq!(server.database.count("url_mappings").await, 3);
}

#[tokio::test]
async fn a_create_that_is_refused_as_a_conflict_counts_towards_the_rate() {
    let server = TestServer::start().await;
    let client = held_to(&server, "--rate", "2").await;
    for status in [201, 409, 429] {
        client.post(LINKS, json!({ "url": "example.com", "slug": "a" })).await.expect(status);
    }
}

#[tokio::test]
async fn a_key_that_is_held_to_a_domain_reaches_no_other() {
    let server = TestServer::start().await;
    for domain in ["sms.example", "other.example"] {
        server.admin.add_domain(domain).await;
    }
    server.admin.create(json!({ "url": "example.com", "slug": "main", "tags": ["main"] })).await;
    server.anonymous.visit("main").await;
    server.flush().await;
    let client = held_to(&server, "--domain", "SMS.example").await;
    let code = client.create(link()).await;
    assert_eq!(client.link(&code).await["domain"], "sms.example");

    let elsewhere = json!({ "url": "example.com", "domain": "other.example" });
    client.post(LINKS, elsewhere).await.expect_problem(403, "domain");
    client.get(&format!("{LINKS}/main")).await.expect(404);
    let default = server.app.base_url.authority();
    client.delete(&format!("{LINKS}/main?domain={default}")).await.expect_problem(403, "domain");
    for path in [LINKS, "/api/v1/tags", "/api/v1/export", "/api/v1/stats"] {
        let text = client.get(path).await.expect(200).text.replace("domain", "");
        assert!(!text.contains("main"), "{path}: {text}");
    }
    let unknown = ["key", "create", "--name", "x", "--domain", "no.example"];
    assert!(server.database.run(&unknown).await.failure().contains("domain"));
}

#[tokio::test]
async fn no_link_of_a_key_outlives_its_longest_life() {
    let server = TestServer::start().await;
    let client = held_to(&server, "--max-life", "2d").await;
    let code = client.create(link()).await;
    let made = client.link(&code).await;
    let time = |field: &str| made[field].as_str().unwrap().parse::<Time>().unwrap();
    assert_eq!(time("expires_at"), time("created_at").plus(2 * DAY));
    client.create(json!({ "url": "example.com", "expires_in": 172_800 })).await;
    let longer = json!({ "url": "example.com", "expires_in": 172_801 });
    client.post(LINKS, longer).await.expect_problem(422, "expires_in");

    let path = format!("{LINKS}/{code}");
    for (field, value) in [("expires_at", Value::Null), ("expires_in", json!(200_000))] {
        client.patch(&path, json!({ field: value })).await.expect_problem(422, field);
    }
    client.patch(&path, json!({ "expires_in": 60 })).await.expect(200);
}

#[tokio::test]
async fn a_key_shows_when_it_was_last_used() {
    let server = TestServer::start().await;
    let client = held_to(&server, "--rate", "5").await;
    let listed = async || {
        let keys = server.database.run(&["key", "list", "--json"]).await.ok();
        serde_json::from_str::<Value>(&keys).unwrap()[1].take()
    };
    assert_eq!(
        (&listed().await["last_used_at"], &listed().await["rate"]),
        (&Value::Null, &json!(5))
    );
    client.get(LINKS).await.expect(200);
    eventually("the use is stored", async || listed().await["last_used_at"].is_string()).await;
}

#[tokio::test]
async fn the_page_sets_limits_and_the_end_of_a_day_and_asks_before_it_revokes() {
    let server = TestServer::start().await;
    let token = server.app.accounts.start_session(&server.user("ana", Role::Member).await).await;
    let cookies = format!("snowlink_session={}; snowlink_zone=Asia/Tokyo", token.unwrap());
    let browser = server.anonymous.with("cookie", cookies);
    let create = async |name: &str, value: &str| {
        let fields = [(name, value), ("name", "sms"), ("scope", "create"), ("max_life", "30")];
        browser.submit("/-/tools/keys", &fields).await
    };
    for (name, bad) in [("rate", "0"), ("max_life", "99999"), ("expires_at", "2020-01-01")] {
        let page = create(name, bad).await.expect(422).text;
        assert!(page.contains(&format!("id=\"{name}-note\" role=\"alert\"")), "{name}");
    }
    assert!(create("expires_at", "2099-03-01").await.text.contains("Link life in days: 30"));
    let keys = async || server.app.accounts.keys(&Caller::operator()).await.unwrap();
    let key = keys().await.pop().unwrap();
    assert_eq!(key.expires_at.unwrap().to_string(), "2099-03-01T14:59:59.999Z");

    let revoke = format!("/-/tools/keys/{}/revoke", key.id);
    let question = browser.submit(&revoke, &[]).await.expect(200).text;
    assert!(question.contains(&key.prefix) && question.contains("cannot be brought back"));
    assert_eq!(keys().await.len(), 2);
    browser.submit(&revoke, &[("confirmed", "yes")]).await.expect(303);
    assert_eq!(keys().await.len(), 1);
}
