//! A program's own names and notes on links, and `expires_in`.

use futures_util::future::join_all;
use reqwest::Method;
use serde_json::{Value, json};
use snowlink::model::{
    account::{Caller, Role, Scope},
    time::Time,
};

use super::{BATCH, LINKS};
use crate::support::{Client, Reply, TestServer};

/// Nothing of this survives a round trip through floating point or a sorted map.
pub const METADATA: &str =
    r#"{"z": 123456789012345678901234567890, "a":[1e999,0.10],"é":"\u0000"}"#;

fn with_id(id: &str) -> Value {
    json!({ "url": "example.com", "external_id": id })
}

pub async fn create_with_metadata(client: &Client, slug: &str, metadata: &str) -> Reply {
    let body = format!(
        r#"{{"url":"example.com","slug":"{slug}","external_id":"id-{slug}","metadata":{metadata}}}"#
    );
    Reply::to(client.request(Method::POST, LINKS).body(body)).await
}

#[tokio::test]
async fn an_external_id_is_unique_for_each_owner_and_finds_its_link() {
    let server = TestServer::with(&["--public=true"]).await;
    let (ana, ben) =
        (server.user("ana", Role::Member).await, server.user("ben", Role::Member).await);
    let writer = server.client(Scope::Write, Some(&ana)).await;
    let code = writer.create(with_id("order 7/中")).await;
    server.client(Scope::Write, Some(&ben)).await.create(with_id("order 7/中")).await;
    writer.create(with_id("ORDER 7/中")).await;

    let repeat = writer.post(LINKS, with_id("order 7/中")).await;
    assert_eq!(repeat.json()["link"]["code"], code);
    assert!(repeat.expect_problem(409, "external_id").contains(&code));
    let blind = server.client(Scope::Create, Some(&ana)).await;
    let repeat = blind.post(LINKS, with_id("order 7/中")).await.expect(409);
    assert!(!repeat.text.contains(&code), "{}", repeat.text);

    let find = format!("{LINKS}?external_id=order+7/%E4%B8%AD");
    let found = writer.get(&find).await.json();
    assert_eq!((&found["links"][0]["code"], &found["links"][1]), (&json!(code), &Value::Null));
    assert_eq!(server.admin.get(&find).await.json()["links"].as_array().unwrap().len(), 2);
    for path in [LINKS, "/api/v1/export"] {
        writer.get(&format!("{path}?external_id=")).await.expect_problem(422, "external_id");
    }
    let other = writer.create(with_id("order-8")).await;
    let found = writer.get(&format!("{LINKS}?q=order-8")).await.json();
    assert_eq!((&found["links"][0]["code"], &found["links"][1]), (&json!(other), &Value::Null));

    writer.create(with_id(&"中".repeat(255))).await;
    for bad in [&"x".repeat(256), "", " x", "a\nb"] {
        writer.post(LINKS, with_id(bad)).await.expect_problem(422, "external_id");
    }
    server.anonymous.post(LINKS, with_id("x")).await.expect_problem(422, "external_id");
    writer.delete(&format!("{LINKS}/{code}")).await.expect(204);
    writer.create(with_id("order 7/中")).await;
}

#[tokio::test]
async fn of_many_racing_creates_with_one_external_id_one_wins() {
    let server = TestServer::start().await;
    let other = server.sibling().await;
    let nodes = [&server, &other].repeat(10);
    let replies = join_all(nodes.iter().map(|it| it.admin.post(LINKS, with_id("x")))).await;
    let count = |status| replies.iter().filter(|reply| reply.status == status).count();
    assert_eq!((count(201), count(409)), (1, 19));

    let batch = json!({ "links": [with_id("y"), with_id("y"), with_id("z")] });
    let results = server.admin.post(BATCH, batch).await.json()["results"].take();
    assert_eq!(results[1]["error"]["link"]["code"], results[0]["link"]["code"]);
    assert_eq!(results[2]["link"]["external_id"], "z");
}

#[tokio::test]
async fn an_edit_or_a_hand_over_that_would_repeat_an_external_id_changes_nothing() {
    let server = TestServer::start().await;
    let (ana, ben) =
        (server.user("ana", Role::Member).await, server.user("ben", Role::Member).await);
    server.user("cho", Role::Member).await;
    let of_ana = server.client(Scope::Write, Some(&ana)).await;
    let (free, twin) = (of_ana.create(with_id("free")).await, of_ana.create(with_id("x")).await);
    let bens = server.client(Scope::Write, Some(&ben)).await.create(with_id("x")).await;

    let edit = of_ana.patch(&format!("{LINKS}/{free}"), json!({ "external_id": "x" })).await;
    assert!(edit.expect_problem(409, "external_id").contains(&twin));
    let one = server.admin.patch(&format!("{LINKS}/{twin}"), json!({ "owner": "ben" })).await;
    assert!(one.expect_problem(409, "owner").contains("“x”"));
    let both = json!({ "codes": [twin, bens], "action": "transfer", "owner": "cho" });
    server.admin.post("/api/v1/bulk", both).await.expect_problem(409, "owner");
    let all = server.app.links.transfer(&Caller::operator(), &ana, &ben).await;
    assert!(all.unwrap_err().to_string().contains(&twin));
    assert_eq!(of_ana.link(&free).await["owner"], "ana");

    of_ana.patch(&format!("{LINKS}/{twin}"), json!({ "external_id": null })).await.expect(200);
    assert_eq!(server.app.links.transfer(&Caller::operator(), &ana, &ben).await.unwrap(), 2);
}

#[tokio::test]
async fn a_hand_over_tells_a_member_nothing_of_the_new_owners_external_ids() {
    let server = TestServer::start().await;
    let (ana, ben) =
        (server.user("ana", Role::Member).await, server.user("ben", Role::Member).await);
    server.client(Scope::Write, Some(&ben)).await.create(with_id("used")).await;
    let of_ana = server.client(Scope::Write, Some(&ana)).await;
    for id in ["used", "unused"] {
        let code = of_ana.create(with_id(id)).await;
        let path = format!("{LINKS}/{code}");
        let bulk = json!({ "codes": [code], "action": "transfer", "owner": "ben" });
        of_ana.post("/api/v1/bulk", bulk).await.expect_problem(403, "owner");
        of_ana.patch(&path, json!({ "owner": "ben" })).await.expect_problem(403, "owner");
        of_ana.patch(&path, json!({ "owner": "ben", "external_id": null })).await.expect(200);
    }
}

#[tokio::test]
async fn a_repeated_conversion_tells_a_member_nothing_of_a_private_links_orders() {
    let server = TestServer::start().await;
    let ana = server.client(Scope::Write, Some(&server.user("ana", Role::Member).await)).await;
    let ben = server.client(Scope::Write, Some(&server.user("ben", Role::Member).await)).await;
    let order = async |shared: bool| {
        let link = json!({ "url": "example.com", "track_conversions": true, "shared": shared });
        let visit = server.anonymous.visit(&ana.create(link).await).await;
        let token = visit.location().rsplit_once('=').unwrap().1;
        json!({ "click": token, "name": "purchase", "external_id": "7" })
    };
    let (private, shared) = (order(false).await, order(true).await);
    for (client, order, status, id) in [
        (&ana, &private, 201, "1"),
        (&ben, &shared, 201, "2"),
        (&ben, &shared, 200, "2"),
        (&ana, &shared, 200, "1"),
    ] {
        let receipt = client.post("/api/v1/conversions", order.clone()).await.expect(status);
        assert_eq!(receipt.json()["id"], id);
    }
}

#[tokio::test]
async fn metadata_comes_back_as_it_was_given_everywhere() {
    let server = TestServer::start().await;
    let admin = &server.admin;
    assert!(create_with_metadata(admin, "a", METADATA).await.expect(201).text.contains(METADATA));
    admin.patch(&format!("{LINKS}/a"), json!({ "title": "New" })).await.expect(200);
    for path in [LINKS, "/api/v1/links/a", "/api/v1/export?format=jsonl"] {
        assert!(admin.get(path).await.text.contains(METADATA), "{path}");
    }
    assert!(server.database.run(&["list", "--json"]).await.ok().contains(METADATA));
    for format in ["csv", "jsonl"] {
        let file = admin.get(&format!("/api/v1/export?format={format}")).await.text;
        let other = TestServer::start().await;
        Reply::to(other.admin.request(Method::POST, "/api/v1/import").body(file)).await.expect(200);
        let found = other.admin.get(&format!("{LINKS}?external_id=id-a")).await.text;
        assert!(found.contains(METADATA), "{format}: {found}");
    }

    let spread = create_with_metadata(admin, "b", "{\r\n \"a\": 1\n}").await;
    assert!(spread.text.contains(r#"{ "a": 1}"#), "{}", spread.text);
    let sized = |bytes: usize| format!(r#"{{"a":"{}"}}"#, "x".repeat(bytes - 8));
    create_with_metadata(admin, "c", &sized(4096)).await.expect(201);
    for bad in [&sized(4097), "[1]", "\"{}\"", "7"] {
        create_with_metadata(admin, "d", bad).await.expect_problem(422, "metadata");
    }
    let cleared = admin.patch(&format!("{LINKS}/a"), json!({ "metadata": null })).await;
    assert_eq!(cleared.json()["metadata"], Value::Null);
}

#[tokio::test]
async fn metadata_that_would_stop_another_readers_parser_is_refused() {
    let server = TestServer::start().await;
    let nested = |depth: usize| {
        let (open, close) = ("[".repeat(depth - 1), "]".repeat(depth - 1));
        format!(r#"{{"a":[{{}}],"b\\":"\"[[[\ud83c\udf55","c":{open}{close}}}"#)
    };
    create_with_metadata(&server.admin, "a", &nested(32)).await.expect(201);
    for (bad, cause) in [
        (&*nested(33), "32 levels"),
        (r#"{"name":"Ana \ud83c"}"#, "surrogate"),
        (r#"{"\udf55":1}"#, "surrogate"),
    ] {
        let refusal = create_with_metadata(&server.admin, "b", bad).await;
        assert!(refusal.expect_problem(422, "metadata").contains(cause), "{bad}");
    }
}

#[tokio::test]
async fn a_link_with_an_external_id_or_metadata_is_never_reused() {
    let server = TestServer::start().await;
    for extra in [("external_id", json!("x")), ("metadata", json!({})), ("title", json!("x"))] {
        server.admin.create(json!({ "url": "example.com", "reuse": true, extra.0: extra.1 })).await;
    }
    server.admin.create(json!({ "url": "example.com", "reuse": true, "external_id": "y" })).await;
}

#[tokio::test]
async fn expires_in_counts_seconds_from_now() {
    let server = TestServer::start().await;
    let code = server.admin.create(json!({ "url": "example.com", "expires_in": 90 })).await;
    let life = |link: Value| {
        let time = |field: &str| link[field].as_str().unwrap().parse::<Time>().unwrap().0;
        time("expires_at") - time("created_at")
    };
    assert_eq!(life(server.admin.link(&code).await), 90_000);
    let edited = server.admin.patch(&format!("{LINKS}/{code}"), json!({ "expires_in": 900 })).await;
    assert!(life(edited.json()) >= 900_000);
    for bad in [json!(0), json!(-1), json!(1.5), json!(i64::MAX), json!("60")] {
        let link = json!({ "url": "example.com", "expires_in": bad });
        server.admin.post(LINKS, link).await.expect_problem(422, "expires_in");
    }
    let both =
        json!({ "url": "example.com", "expires_in": 5, "expires_at": "2999-01-01T00:00:00Z" });
    server.admin.post(LINKS, both).await.expect_problem(422, "expires_in");
}
