//! Owners, links that the team edits, and handing links over.

use serde_json::{Value, json};
use snowlink::model::account::{Caller, Role, Scope};

use crate::support::{Client, TestServer};

const URL: &str = "https://example.com/";

async fn codes(client: &Client, query: &str) -> Vec<String> {
    client.codes(&format!("sort=oldest&{query}")).await
}

fn sharing(link: &Value) -> (bool, bool) {
    (link["shared"].as_bool().unwrap(), link["team_edit"].as_bool().unwrap())
}

#[tokio::test]
async fn a_link_names_its_owner_and_lists_filter_by_it() {
    let server = TestServer::start().await;
    let (first, second) = (server.member("First").await, server.member("second").await);
    let made = first.post("/api/v1/links", json!({ "url": URL, "slug": "a" })).await.json();
    assert_eq!(made["owner"], "First");
    first.create(json!({ "url": URL, "slug": "b", "shared": true })).await;
    server.admin.create(json!({ "url": URL, "slug": "c" })).await;
    server.admin.create(json!({ "url": URL, "slug": "d", "owner": "second" })).await;
    assert_eq!(server.admin.link("c").await["owner"], Value::Null);

    assert_eq!(codes(&server.admin, "owner=first").await, ["a", "b"]);
    assert_eq!(codes(&second, "owner=first").await, ["b"]);
    assert_eq!(codes(&second, "owner=second").await, ["d"]);
    assert!(codes(&second, "owner=nobody").await.is_empty());
    let for_another = json!({ "url": URL, "owner": "first", "reuse": true });
    second.post("/api/v1/links", for_another).await.expect_problem(403, "owner");
    for format in ["csv", "jsonl"] {
        assert!(first.get(&format!("/api/v1/export?format={format}")).await.text.contains("First"));
    }
}

#[tokio::test]
async fn the_team_edits_a_link_but_only_its_owner_disposes_of_it() {
    let server = TestServer::start().await;
    let (owner, other) = (server.member("owner").await, server.member("other").await);
    let viewer = server.user("viewer", Role::Viewer).await;
    let viewer = server.client(Scope::Read, Some(&viewer)).await;
    owner.create(json!({ "url": URL, "slug": "a", "team_edit": true })).await;
    assert_eq!(sharing(&viewer.link("a").await), (true, true));

    let path = "/api/v1/links/a";
    let edit = json!({ "url": "example.org", "shared": true, "team_edit": true, "owner": "owner" });
    assert_eq!(other.patch(path, edit.clone()).await.expect(200).json()["owner"], "owner");
    viewer.patch(path, edit.clone()).await.expect(403);
    server.client(Scope::Write, None).await.patch(path, edit.clone()).await.expect(404);
    for (field, value) in
        [("shared", json!(false)), ("team_edit", json!(false)), ("owner", json!("other"))]
    {
        other.patch(path, json!({ field: value })).await.expect_problem(403, field);
    }
    other.delete(path).await.expect(403);
    other.delete("/api/v1/links/a/clicks").await.expect(403);
    for action in ["delete", "transfer"] {
        let bulk = json!({ "codes": ["a"], "action": action, "owner": "other" });
        other.post("/api/v1/bulk", bulk).await.expect(403);
    }

    assert_eq!(
        sharing(&owner.patch(path, json!({ "team_edit": false })).await.json()),
        (true, false)
    );
    other.patch(path, edit).await.expect(403);
    owner.patch(path, json!({ "team_edit": true })).await.expect(200);
    assert_eq!(
        sharing(&owner.patch(path, json!({ "shared": false })).await.json()),
        (false, false)
    );
}

#[tokio::test]
async fn new_links_are_shared_as_the_server_says_unless_their_maker_says_otherwise() {
    for (default, expected) in
        [("private", (false, false)), ("view", (true, false)), ("edit", (true, true))]
    {
        let server = TestServer::with(&["--default-sharing", default]).await;
        let client = server.member("member").await;
        client.create(json!({ "url": URL, "slug": "a" })).await;
        client.create(json!({ "url": URL, "slug": "b", "shared": false })).await;
        server.anonymous.create(json!({ "url": URL, "slug": "c" })).await;
        assert_eq!(sharing(&client.link("a").await), expected);
        assert_eq!(codes(&server.member("other").await, "").await.len(), usize::from(expected.0));
    }
}

#[tokio::test]
async fn a_link_changes_hands_with_its_statistics_and_earlier_codes() {
    let server = TestServer::start().await;
    let (first, second) = (server.member("first").await, server.member("second").await);
    first.create(json!({ "url": URL, "slug": "old" })).await;
    first.edit("old", json!({ "slug": "new" })).await;
    server.anonymous.visit("new").await.expect(302);
    server.flush().await;

    let path = "/api/v1/links/new";
    first.patch(path, json!({ "owner": "nobody" })).await.expect_problem(422, "owner");
    assert_eq!(first.patch(path, json!({ "owner": "SECOND" })).await.json()["owner"], "second");
    first.get(path).await.expect(404);
    assert_eq!(first.get("/api/v1/stats").await.json()["clicks"], 0);
    assert_eq!(second.get("/api/v1/stats").await.json()["clicks"], 1);
    let history = second.get("/api/v1/links/new/history").await.json();
    assert_eq!(
        history["edits"][0]["changes"],
        json!([{ "field": "owner", "from": "first", "to": "second" }])
    );

    second.delete(path).await.expect(204);
    first.post("/api/v1/links", json!({ "url": URL, "slug": "old" })).await.expect(409);
    second.create(json!({ "url": URL, "slug": "old" })).await;
    let bulk = json!({ "codes": ["old"], "action": "transfer", "owner": "first" });
    second.post("/api/v1/bulk", bulk).await.expect(204);
    assert_eq!(first.link("old").await["owner"], "first");
}

#[tokio::test]
async fn all_of_a_users_links_are_handed_over_however_many() {
    let server = TestServer::start().await;
    let (leaver, heir) =
        (server.user("leaver", Role::Member).await, server.user("heir", Role::Member).await);
    let first = server.client(Scope::Write, Some(&leaver)).await;
    let second = server.client(Scope::Write, Some(&heir)).await;
    first
        .post("/api/v1/links/batch", json!({ "links": vec![json!({ "url": URL }); 450] }))
        .await
        .expect(200);
    first.create(json!({ "url": URL, "slug": "gone" })).await;
    first.delete("/api/v1/links/gone").await.expect(204);
    let (links, operator) = (&server.app.links, &Caller::operator());
    server.app.accounts.set_disabled(operator, leaver.id, true).await.unwrap();

    assert!(links.transfer(&Caller::user(&heir), &leaver, &heir).await.is_err());
    assert_eq!(links.transfer(operator, &leaver, &heir).await.unwrap(), 450);
    assert_eq!(Vec::from_iter(links.counts_by_owner(operator).await.unwrap()), [(heir.id, 450)]);
    second.create(json!({ "url": URL, "slug": "gone" })).await;
    second
        .patch("/api/v1/links/gone", json!({ "owner": "leaver" }))
        .await
        .expect_problem(422, "owner");
}
