//! Slugs with slashes and emoji.

use serde_json::json;
use snowlink::model::{
    account::{Role, Scope},
    slug::encode_component,
};

use super::LINKS;
use crate::support::{Client, TestServer, import};

async fn add(client: &Client, slug: &str, url: &str, forward_path: bool) -> String {
    client.create(json!({ "url": url, "slug": slug, "forward_path": forward_path })).await
}

#[tokio::test]
async fn every_call_reaches_every_code() {
    let server = TestServer::start().await;
    let (admin, long) = (&server.admin, "🍕".repeat(12));
    let slugs = ["team/hr", "a/stats", "batch", "🍕", "👩‍👩‍👧/❤️", "🇩🇪-1️⃣", "🏴󠁧󠁢󠁳󠁣󠁴󠁿", "go🚀", &long];
    for (number, slug) in slugs.into_iter().enumerate() {
        let url = format!("https://example.com/{number}");
        add(admin, slug, &url, false).await;
        for stuck in ["", ").", "/"] {
            assert_eq!(server.anonymous.visit(&format!("{slug}{stuck}")).await.location(), url);
        }
        server.anonymous.visit(&format!("{slug}+")).await.expect(200);
        let path = format!("{LINKS}/{}", encode_component(slug));
        assert_eq!(admin.patch(&path, json!({ "title": "x" })).await.json()["code"], slug);
        for call in ["", "/stats", "/clicks", "/qr", "/history"] {
            admin.get(&format!("{path}{call}")).await.expect(200);
        }
        admin.delete(&path).await.expect(204);
        server.anonymous.visit(slug).await.expect(410);
    }
    for slug in
        ["/a", "a/", "a//b", "a/../b", "a/.b", ".well-known/x", "api/x", "API/x", "-/x", "#️⃣"]
    {
        admin
            .post(LINKS, json!({ "url": "example.com", "slug": slug }))
            .await
            .expect_problem(422, "slug");
    }
}

#[tokio::test]
async fn an_emoji_is_the_same_with_and_without_its_selector() {
    let server = TestServer::start().await;
    let (admin, url) = (&server.admin, "https://example.com/");
    let refuse = async |slug: &str, status| {
        admin.post(LINKS, json!({ "url": url, "slug": slug })).await.expect_problem(status, "slug");
    };
    for (slug, twin) in [("✈\u{fe0f}", "✈"), ("☕/menu", "☕\u{fe0f}/menu")] {
        add(admin, slug, url, false).await;
        assert_eq!(server.anonymous.visit(twin).await.location(), url);
        refuse(twin, 409).await;
        for word in [slug, twin] {
            let found = admin.get(&format!("{LINKS}?q={word}")).await.json();
            assert_eq!(found["links"][0]["code"], slug);
        }
    }
    // These would take the visitors of `a/` and `a.` from a link `a`.
    for slug in ["a/\u{fe0f}", "a.\u{fe0f}", "\u{fe0f}"] {
        refuse(slug, 422).await;
    }
}

#[tokio::test]
async fn a_slug_below_a_cached_link_wins_in_any_letter_case() {
    let server = TestServer::start().await;
    let lands = async |path: &str| server.anonymous.visit(path).await.location().to_owned();
    add(&server.admin, "Team", "https://example.com/team", true).await;
    assert_eq!(lands("Team/hr").await, "https://example.com/team/hr");
    add(&server.admin, "team/HR", "https://example.com/people", false).await;
    add(&server.admin, "other", "https://example.com/it", false).await;
    server.app.cache.sync().await.unwrap();
    for path in ["Team/hr", "Team/x", "Team/hr", "Team/Hr"] {
        assert_eq!(lands(path).await.ends_with("/people"), path != "Team/x", "{path}");
    }
    server.admin.edit("other", json!({ "slug": "team/it" })).await;
    assert_eq!(lands("Team/it").await, "https://example.com/it");
}

#[tokio::test]
async fn a_stranger_cannot_take_a_path_from_a_link_that_takes_paths() {
    let server = TestServer::start().await;
    let (ana, ben) =
        (server.user("ana", Role::Member).await, server.user("ben", Role::Member).await);
    let owner = server.client(Scope::Write, Some(&ana)).await;
    let stranger = server.client(Scope::Write, Some(&ben)).await;
    add(&owner, "docs", "https://example.com/docs", true).await;
    let below = json!({ "url": "other.example", "slug": "DOCS/login" });
    stranger.post(LINKS, below.clone()).await.expect_problem(409, "slug");
    add(&stranger, "mine", "other.example", false).await;
    stranger.patch(&format!("{LINKS}/mine"), below.clone()).await.expect_problem(409, "slug");
    owner.create(below).await;

    let file = "code,url,forward_path\naB3x,https://example.com/a,true\n";
    import(&owner, file).await;
    add(&stranger, "ab3x/1", "https://other.example", false).await;
    assert_eq!(server.anonymous.visit("aB3x/1").await.location(), "https://example.com/a/1");
}
