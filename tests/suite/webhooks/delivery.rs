//! What an endpoint receives.

use std::collections::HashSet;

use futures_util::future::join_all;
use serde_json::{Value, json};
use snowlink::{
    app::App,
    model::{account::Caller, link::fields::LinkFields, time::Time},
    store::Opener,
};

use super::{CREATED, Hook, PRIVATE, create_many};
use crate::support::TestServer;

#[tokio::test]
async fn each_change_to_a_link_arrives_as_the_api_shows_it() {
    let (server, hook) =
        Hook::on_new_server(&["link.created", "link.changed", "link.deleted"]).await;
    let link = json!({
        "url": "example.com/a", "password": "open sesame", "tags": ["a"],
        "expires_at": "2090-01-01T00:00:00Z",
        "rules": [{"when": {"language": "es", "country": "MX"}, "url": "example.com/es"}],
    });
    let code = server.admin.create(link).await;
    let (created, path) = (server.admin.link(&code).await, format!("/api/v1/links/{code}"));
    let changed = server.admin.patch(&path, json!({"title": "New"})).await.expect(200).json();
    server.admin.delete(&path).await.expect(204);

    let requests = hook.receiver.wait_for(3).await;
    for (event, link) in
        [("link.created", &created), ("link.changed", &changed), ("link.deleted", &changed)]
    {
        let request = requests.iter().find(|request| request.body["type"] == event).unwrap();
        assert_eq!(request.body["data"], *link);
        request.body["timestamp"].as_str().unwrap().parse::<Time>().unwrap();
        assert!(!request.text.contains("argon2") && !request.text.contains("password_hash"));
    }
}

#[tokio::test]
async fn an_endpoint_gets_only_the_events_that_it_wants_from_when_it_wants_them() {
    let (server, first) = Hook::on_new_server(CREATED).await;
    let code = server.admin.create(json!({"url": "example.com/a"})).await;
    let second = Hook::add(&server.admin, &["link.deleted"]).await;
    create_many(&server.admin, 1).await;
    server.admin.patch(&second.path, json!({"events": ["link.deleted", "link.created"]})).await;
    server.admin.delete(&format!("/api/v1/links/{code}")).await.expect(204);
    create_many(&server.admin, 1).await;

    for (hook, expected) in [(first, [3, 0]), (second, [1, 1])] {
        hook.until_done().await;
        let requests = hook.receiver.requests();
        let count = |event| requests.iter().filter(|it| it.body["type"] == event).count();
        assert_eq!(["link.created", "link.deleted"].map(count), expected);
    }
}

#[tokio::test]
async fn every_click_arrives_once_in_a_batch() {
    let (server, hook) = Hook::on_new_server(&["clicks.recorded"]).await;
    let code = server.admin.create(json!({"url": "example.com/a"})).await;
    for first in (0..450).step_by(50) {
        let visit = async |number| {
            let visitor = server.anonymous.with("referer", format!("https://a.example/{number}"));
            visitor.visit(&code).await.expect(302);
        };
        join_all((first..first + 50).map(visit)).await;
    }
    server.flush().await;
    hook.until_done().await;

    let requests = hook.receiver.requests();
    let batches: Vec<_> =
        requests.iter().map(|it| it.body["data"]["clicks"].as_array().unwrap()).collect();
    assert!(batches.len() < 450 && batches.iter().all(|batch| batch.len() <= 200));
    let clicks: Vec<&Value> = batches.into_iter().flatten().collect();
    let referrers: HashSet<_> = clicks.iter().map(|click| &click["referrer"]).collect();
    assert_eq!((clicks.len(), referrers.len()), (450, 450));
    assert!(clicks.iter().all(|click| click["code"] == code));
}

#[tokio::test]
async fn a_link_made_on_the_command_line_is_announced() {
    let (server, hook) = Hook::on_new_server(CREATED).await;
    let short_url = server.database.run(&["shorten", "example.com/a"]).await.ok();
    let link = server.admin.link(short_url.rsplit('/').next().unwrap()).await;
    assert_eq!(hook.receiver.wait_for(1).await[0].body["data"], link);
}

#[tokio::test]
async fn a_new_endpoint_gets_the_events_of_a_process_that_has_not_polled_since() {
    let server = TestServer::with(PRIVATE).await;
    let other = App::open(server.app.settings.clone(), Opener::Command).await.unwrap();
    other.ids.borrow_worker().await.unwrap();
    let hook = Hook::add(&server.admin, CREATED).await;
    let fields = LinkFields::for_url("example.com");
    let created = other.links.create(&Caller::operator(), &fields).await.unwrap();
    assert_eq!(hook.receiver.wait_for(1).await[0].body["data"]["code"], created.link.code);
}

#[tokio::test]
async fn a_resent_delivery_has_the_same_id_and_body() {
    let (server, hook) = Hook::on_new_server(CREATED).await;
    create_many(&server.admin, 1).await;
    hook.until_done().await;
    let delivery = &hook.deliveries("state=delivered").await[0];
    assert_eq!((&delivery["status"], &delivery["attempts"]), (&json!(204), &json!(1)));
    hook.resend(delivery).await;

    let requests = hook.receiver.wait_for(2).await;
    assert_eq!((&requests[0].id, &requests[0].text), (&requests[1].id, &requests[1].text));
    assert_eq!(delivery["message_id"], requests[0].id);
    let path = format!("{}/deliveries/{}", hook.path, delivery["id"].as_str().unwrap());
    assert_eq!(server.admin.get(&path).await.expect(200).json()["body"], requests[0].body);
}

#[tokio::test]
async fn nodes_share_the_work_without_repeating_it() {
    let (server, hook) = Hook::on_new_server(CREATED).await;
    let other = TestServer::on(server.database.clone(), PRIVATE).await;
    join_all([&server, &other].repeat(10).into_iter().map(|it| create_many(&it.admin, 10))).await;
    hook.until_done().await;
    let requests = hook.receiver.requests();
    let codes: HashSet<_> = requests.iter().map(|it| &it.body["data"]["code"]).collect();
    assert_eq!((requests.len(), codes.len()), (200, 200));
}

#[tokio::test]
async fn the_latest_deliveries_are_kept_and_paged() {
    let (server, hook) = Hook::on_new_server(CREATED).await;
    create_many(&server.admin, 1000).await;
    create_many(&server.admin, 10).await;
    hook.until_done().await;
    server.app.webhooks.sweep(Time::now()).await.unwrap();
    assert_eq!(server.database.count("outbox").await, 0);

    let page = server.admin.get(&format!("{}/deliveries?limit=990", hook.path)).await.json();
    assert_eq!(page["deliveries"][0]["id"], "1010");
    let rest = hook.deliveries(&format!("cursor={}", page["next_cursor"].as_str().unwrap())).await;
    assert_eq!((rest.len(), &rest[0]["id"]), (10, &json!("20")));
}
