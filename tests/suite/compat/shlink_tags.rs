//! Tags through Shlink's API.

use serde_json::json;
use snowlink::{
    links::MAX_BULK,
    model::account::{Role, Scope},
};

use super::{column, invalid, read, refused, shlink};
use crate::support::{Client, Reply, TestServer};

async fn rename(client: &Client, old: &str, new: &str) -> Reply {
    client.put("/tags", json!({"oldName": old, "newName": new})).await
}

#[tokio::test]
async fn tags_are_counted_searched_and_sorted() {
    let server = TestServer::start().await;
    for (slug, tags) in [("a", ["news", "50%"]), ("b", ["news", "sport"])] {
        server.admin.create(json!({"url": "example.com", "slug": slug, "tags": tags})).await;
        server.anonymous.with("user-agent", "curl/8").visit(slug).await.expect(302);
    }
    server.anonymous.visit("b").await.expect(302);
    server.flush().await;
    let client = shlink(&server, Scope::Read, None).await;
    for (query, expected) in [
        ("", &["50%", "news", "sport"][..]),
        ("orderBy=tag-DESC", &["sport", "news", "50%"]),
        ("orderBy=shortUrlsCount-DESC", &["news", "50%", "sport"]),
        ("orderBy=nonBotVisits-DESC", &["news", "sport", "50%"]),
        ("searchTerm=S&itemsPerPage=1&page=2", &["sport"]),
        ("searchTerm=%25", &["50%"]),
    ] {
        let found = read(&client, &format!("/tags/stats?{query}")).await;
        assert_eq!(column(&found["tags"], "tag"), expected, "{query}");
        let names = read(&client, &format!("/tags?{query}")).await;
        assert_eq!(names["tags"]["data"], json!(expected), "{query}");
        assert_eq!(names["tags"]["pagination"], found["tags"]["pagination"], "{query}");
    }
    let news = read(&client, "/tags/stats?searchTerm=news").await["tags"].take();
    let visits = json!({"total": 3, "nonBots": 1, "bots": 2});
    assert_eq!(
        news["data"],
        json!([{"tag": "news", "shortUrlsCount": 2, "visitsSummary": visits}])
    );
    assert_eq!(news["pagination"]["totalItems"], 1);
}

#[tokio::test]
async fn renaming_reaches_every_link_and_never_merges() {
    let server = TestServer::start().await;
    let links = vec![json!({"url": "example.com", "tags": ["old"]}); MAX_BULK];
    server.admin.post("/api/v1/links/batch", json!({"links": links})).await.expect(200);
    server.admin.create(json!({"url": "example.com", "slug": "a", "tags": ["old", "other"]})).await;
    let client = shlink(&server, Scope::Write, None).await;
    refused(rename(&client, "missing", "new").await, 404, "tag-not-found");
    refused(rename(&client, "old", "other").await, 409, "tag-conflict");
    invalid(rename(&client, "old", "a,b").await, "newName");

    rename(&client, "old", "Renamed").await.expect(204);
    let tags = read(&client, "/tags/stats").await["tags"].take();
    assert_eq!(column(&tags, "tag"), ["other", "renamed"]);
    assert_eq!(tags["data"][1]["shortUrlsCount"], MAX_BULK + 1);
    assert!(server.admin.get("/api/v1/links/a/history").await.text.contains("renamed"));
}

#[tokio::test]
async fn renaming_and_removing_leave_other_peoples_links_alone() {
    let server = TestServer::start().await;
    let owner = server.client(Scope::Write, Some(&server.user("owner", Role::Member).await)).await;
    for (slug, shared) in [("secret", false), ("team", true)] {
        let link =
            json!({"url": "example.com", "slug": slug, "tags": ["x", "y"], "shared": shared});
        owner.create(link).await;
    }
    let member = shlink(&server, Scope::Write, Some("member")).await;
    refused(rename(&member, "x", "z").await, 403, "forbidden-tag-operation");
    refused(member.delete("/tags?tags[]=x").await, 403, "forbidden-tag-operation");

    let own = json!({"longUrl": "https://example.com/", "customSlug": "own", "tags": ["x", "y"]});
    member.post("/short-urls", own).await.expect(200);
    rename(&member, "x", "z").await.expect(204);
    member.delete("/tags?tags[]=y&tags[]=missing").await.expect(204);
    assert_eq!(server.admin.link("own").await["tags"], json!(["z"]));
    for slug in ["secret", "team"] {
        assert_eq!(server.admin.link(slug).await["tags"], json!(["x", "y"]));
    }
}

#[tokio::test]
async fn a_space_becomes_a_hyphen_and_null_leaves_the_tags() {
    let server = TestServer::start().await;
    server.admin.create(json!({"url": "example.com", "slug": "a", "tags": ["our own"]})).await;
    let client = shlink(&server, Scope::Write, None).await;
    let edit = async |tags| {
        client.patch("/short-urls/a", json!({"tags": tags})).await.expect(200).json()["tags"].take()
    };
    assert_eq!(edit(json!(["our own", "fo o"])).await, json!(["fo-o", "our own"]));
    assert_eq!(edit(json!(null)).await, json!(["fo-o", "our own"]));
    for tag in ["fo+o", "our+own"] {
        let found = read(&client, &format!("/short-urls?tags[]={tag}")).await;
        assert_eq!(column(&found["shortUrls"], "shortCode"), ["a"]);
    }
    assert_eq!(edit(json!([])).await, json!([]));
}

#[tokio::test]
async fn only_the_order_by_all_visits_counts_bots() {
    let server = TestServer::start().await;
    for slug in ["bots", "people"] {
        server.admin.create(json!({"url": "example.com", "slug": slug, "tags": [slug]})).await;
    }
    let bot = server.anonymous.with("user-agent", "curl/8");
    for (visitor, code) in [(&bot, "bots"), (&bot, "bots"), (&server.anonymous, "people")] {
        visitor.visit(code).await.expect(302);
    }
    server.flush().await;
    let client = shlink(&server, Scope::Read, None).await;
    for (order, expected) in [("visits", ["bots", "people"]), ("nonBotVisits", ["people", "bots"])]
    {
        let found = read(&client, &format!("/tags/stats?orderBy={order}-DESC")).await;
        assert_eq!(column(&found["tags"], "tag"), expected);
    }
}
