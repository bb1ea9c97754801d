//! Which links an export holds, and whose they are afterwards.

use serde_json::json;
use snowlink::model::account::{Role, Scope};

use super::{assert_remarks, import};
use crate::support::{Client, TestServer};

async fn codes(client: &Client, path: &str) -> String {
    let file = client.get(path).await.expect(200).text;
    file.lines().skip(1).map(|line| line.split(',').next().unwrap()).collect()
}

/// A member's browser, on a server where they own `a` and `b`, and a teammate shares `c`.
async fn team() -> (TestServer, Client) {
    let server = TestServer::start().await;
    let user = server.user("member", Role::Member).await;
    let own = server.client(Scope::Write, Some(&user)).await;
    own.create(json!({"url": "example.com/menu", "slug": "a", "tags": ["print"]})).await;
    own.create(json!({"url": "example.com/map", "slug": "b", "disabled": true})).await;
    let shared = json!({"url": "example.com/menu", "slug": "c", "shared": true});
    server.member("teammate").await.create(shared).await;
    let browser = server.browser(&user).await;
    (server, browser)
}

#[tokio::test]
async fn a_members_download_has_teammates_links_only_on_request_and_follows_filters() {
    let (_server, browser) = team().await;
    for (query, expected) in [
        ("", "ab"),
        ("team=true", "abc"),
        ("q=menu", "a"),
        ("q=menu&team=true", "ac"),
        ("tag=print", "a"),
        ("state=disabled", "b"),
        ("owner=teammate", "c"),
        ("owner=teammate&team=false", ""),
    ] {
        let path = format!("/-/tools/transfer/export?{query}");
        assert_eq!(codes(&browser, &path).await, expected, "{query}");
    }
}

#[tokio::test]
async fn only_an_administrators_import_keeps_owners_and_any_other_says_so() {
    let (_first, browser) = team().await;
    let file = browser.get("/-/tools/transfer/export?team=true").await.bytes;

    let second = TestServer::start().await;
    let own = second.member("member").await;
    assert_remarks(&import(&own, &file).await["changes"], &[(4, "is yours now")]);

    let third = TestServer::start().await;
    third.user("teammate", Role::Member).await;
    let report = import(&third.admin, &file).await;
    assert_remarks(&report["changes"], &[(2, "no such user"), (3, "no such user")]);
    assert_eq!(third.admin.link("c").await["owner"], "teammate");
}
