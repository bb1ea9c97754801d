//! What users get for an unknown code, and the browser's search keyword.

use serde_json::{Value, json};
use snowlink::model::account::Role;

use crate::support::{Client, TestServer};

/// A server with a team's links, and the browser of a member who owns none of them.
async fn team() -> (TestServer, Client) {
    let server = TestServer::start().await;
    let owner = server.member("ana").await;
    for slug in ["wiki", "wiki/archive", "team/hr", "Payroll", "🍕", "calendar"] {
        let title = (slug == "calendar").then_some("Public holidays");
        owner
            .create(json!({ "url": "example.com", "slug": slug, "title": title, "shared": true }))
            .await;
    }
    owner.create(json!({ "url": "example.com", "slug": "wiki-secret" })).await;
    owner
        .create(
            json!({ "url": "example.com", "slug": "wiki-off", "shared": true, "disabled": true }),
        )
        .await;
    let browser = server.logged_in("ben", Role::Member).await;
    (server, browser)
}

async fn suggestions(browser: &Client, typed: &str) -> Value {
    let reply = browser.get(&format!("/-/go/suggestions?q={typed}")).await.expect(200);
    assert_eq!(reply.header("content-type"), "application/x-suggestions+json");
    reply.json()[1].take()
}

#[tokio::test]
async fn suggestions_forgive_slips_and_tell_only_what_the_user_may_see() {
    let (server, browser) = team().await;
    for (typed, expected) in [
        ("w", &["wiki", "wiki/archive"][..]),
        ("wkii", &["wiki"]),
        ("wiki+onboarding", &["wiki", "wiki/archive"]),
        ("ayroll", &["Payroll"]),
        ("PAYROL", &["Payroll"]),
        ("hr", &["team/hr"]),
        ("team+it", &["team/hr"]),
        ("holiday", &["calendar"]),
        ("zebra", &[]),
        ("%25", &[]),
        ("a%00", &[]),
        ("", &[]),
    ] {
        assert_eq!(suggestions(&browser, typed).await, json!(expected), "{typed}");
    }
    assert_eq!(suggestions(&server.anonymous, "wiki").await, json!([]));
}

#[tokio::test]
async fn only_a_logged_in_user_is_offered_similar_links_and_only_a_member_the_form() {
    let (server, member) = team().await;
    let page = member.visit("wiki-s").await.expect(404).text;
    assert!(page.contains("href=\"/wiki\"") && !page.contains("secret"), "{page}");
    assert!(page.contains("name=\"slug\" value=\"wiki-s\""));
    let page = member.visit("%3Cb%3E").await.expect(404).text;
    assert!(!page.contains("<b>") && !page.contains("name=\"slug\""));
    let viewer = server.logged_in("vic", Role::Viewer).await;
    let page = viewer.visit("wiki-s").await.expect(404).text;
    assert!(page.contains("href=\"/wiki\"") && !page.contains("name=\"slug\""));

    let lapsed = server.anonymous.with("cookie", "snowlink_session=lapsed");
    let plain = server.anonymous.visit("wiki-s").await.expect(404).text;
    assert!(!plain.contains("wiki"));
    assert_eq!(lapsed.visit("wiki-s").await.text, plain);

    let domain = format!("/api/v1/domains/{}", server.app.base_url.authority());
    server.admin.put(&domain, json!({ "not_found_url": "https://example.com/" })).await.expect(200);
    lapsed.visit("wiki-s").await.expect(302);
    member.visit("wiki-s").await.expect(404);
}

#[tokio::test]
async fn the_keyword_leads_to_the_short_link_and_never_to_another_site() {
    let server = TestServer::with(&["--base-url", "https://go.example/s"]).await;
    let description = server.anonymous.get("/-/opensearch.xml").await;
    assert_eq!(description.header("content-type"), "application/opensearchdescription+xml");
    assert!(description.text.contains("\"https://go.example/s/-/go?q={searchTerms}\""));
    let login = server.anonymous.get("/-/login").await.text;
    assert!(login.contains("href=\"/s/-/opensearch.xml\""));
    for (typed, path) in [
        ("team%2Fhr", "/s/team/hr"),
        ("+bug++PROJ-7%3F", "/s/bug/PROJ-7%3F"),
        ("//other.example", "/s/other.example"),
        ("../%5Cother.example", "/s/%5Cother.example"),
        ("", "/s/-/"),
    ] {
        assert_eq!(server.anonymous.get(&format!("/-/go?q={typed}")).await.location(), path);
    }
}
