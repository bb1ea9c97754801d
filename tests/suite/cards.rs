//! What chat and social apps are shown of a link.

use serde_json::{Value, json};

use crate::support::{BROWSER, Client, Reply, TestServer};

const PREVIEWERS: [&str; 10] = [
    "facebookexternalhit/1.1 (+http://www.facebook.com/externalhit_uatext.php)",
    "Twitterbot/1.0",
    "Discourse Forum Onebox v3.3.0",
    "Mozilla/5.0 (compatible; Yahoo Link Preview; https://help.yahoo.com/)",
    "Slackbot-LinkExpanding 1.0 (+https://api.slack.com/robots)",
    "Mozilla/5.0 (compatible; Discordbot/2.0; +https://discordapp.com)",
    "TelegramBot (like TwitterBot)",
    "WhatsApp/2.23.20.0 A",
    "LinkedInBot/1.0 (compatible; Mozilla/5.0; Apache-HttpClient +http://www.linkedin.com)",
    "Mozilla/5.0 (Macintosh; Intel Mac OS X 10_11_1) AppleWebKit/601.2.4 (KHTML, like Gecko) \
     Version/9.0.1 Safari/601.2.4 facebookexternalhit/1.1 Facebot Twitterbot/1.0",
];

fn card() -> Value {
    json!({ "title": "Spring \"sale\"", "description": "<b>Half</b> price", "image": "https://example.com/a.png" })
}

async fn preview(client: &Client, code: &str) -> Reply {
    client.with("user-agent", PREVIEWERS[0]).visit(code).await
}

#[tokio::test]
async fn previewers_get_the_card_and_everybody_else_the_redirect() {
    let server = TestServer::start().await;
    let code = server.admin.create(json!({ "url": "example.com/sale", "card": card() })).await;
    for agent in PREVIEWERS {
        let page = server.anonymous.with("user-agent", agent).visit(&code).await;
        assert_eq!((page.status, page.header("cache-control")), (200, "no-store"), "{agent}");
        for tag in [
            r#"property="og:title" content="Spring &#34;sale&#34;""#,
            r#"property="og:description" content="&#60;b&#62;Half&#60;/b&#62; price""#,
            r#"property="og:image" content="https://example.com/a.png""#,
            r#"content="summary_large_image""#,
        ] {
            assert!(page.text.contains(tag), "{tag}");
        }
    }
    let in_app = "Mozilla/5.0 (iPhone; CPU iPhone OS 18_1 like Mac OS X) AppleWebKit/605.1.15 \
                  (KHTML, like Gecko) Mobile/15E148 [Pinterest/iOS]";
    let crawler = "Mozilla/5.0 (compatible; Googlebot/2.1; +http://www.google.com/bot.html)";
    for agent in [BROWSER, in_app, crawler, "curl/8.5.0"] {
        let reply = server.anonymous.with("user-agent", agent).visit(&code).await;
        assert_eq!(reply.location(), "https://example.com/sale", "{agent}");
    }
    server.flush().await;
    assert_eq!(server.admin.link(&code).await["clicks"], 2);
}

#[tokio::test]
async fn a_guarded_links_card_gives_nothing_else_away_and_uses_no_click() {
    let server = TestServer::start().await;
    for (guard, value) in
        [("password", json!("word")), ("max_clicks", json!(1)), ("confirm", json!(true))]
    {
        let card = json!({ "description": "For you" });
        let link =
            json!({ "url": "secret.example/a", "title": "secret", "card": card, guard: value });
        let code = server.admin.create(link).await;
        let page = preview(&server.anonymous, &code).await.expect(200);
        assert!(page.text.contains(r#"og:description" content="For you""#), "{guard}");
        assert!(!page.text.contains("secret") && page.location().is_empty(), "{guard}");
        assert_eq!(server.admin.link(&code).await["state"], "active");
    }
}

#[tokio::test]
async fn a_link_that_does_not_redirect_shows_no_card() {
    let server = TestServer::start().await;
    for (field, value) in [("disabled", json!(true)), ("starts_at", json!("2099-01-01T00:00:00Z"))]
    {
        let code = server
            .admin
            .create(json!({ "url": "example.com", "card": card(), field: value }))
            .await;
        assert!(!preview(&server.anonymous, &code).await.text.contains("Spring"), "{field}");
    }
}

#[tokio::test]
async fn a_card_is_checked_kept_by_other_edits_and_cleared() {
    let server = TestServer::start().await;
    let code = server.admin.create(json!({ "url": "example.com", "card": card() })).await;
    let edit = async |fields| server.admin.patch(&format!("/api/v1/links/{code}"), fields).await;
    for (part, value) in [
        ("title", "x".repeat(201)),
        ("description", "x".repeat(1001)),
        ("image", "javascript:alert(1)".into()),
        ("image", "mailto:a@example.com".into()),
    ] {
        edit(json!({ "card": { part: value } })).await.expect_problem(422, &format!("card.{part}"));
    }
    assert_eq!(edit(json!({ "title": "New" })).await.json()["card"], card());
    edit(json!({ "card": { "description": "Only this" } })).await.expect(200);
    assert!(
        preview(&server.anonymous, &code).await.text.contains(r#"og:title" content="example.com""#)
    );
    for nothing in [json!({ "title": " " }), Value::Null] {
        edit(json!({ "card": card() })).await.expect(200);
        assert_eq!(edit(json!({ "card": nothing })).await.json()["card"], Value::Null);
        preview(&server.anonymous, &code).await.expect(302);
    }
}
