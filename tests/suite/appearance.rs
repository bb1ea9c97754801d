//! Visitors' pages: the operator's name, logo, colour and links, in the visitor's language.

use reqwest::{Method, multipart};
use serde_json::json;
use snowlink::model::{account::Role, colour::Colour, picture::Picture};

use crate::support::{Client, Reply, TestServer, eventually, for_all, png};

pub async fn put_logo(client: &Client, file: Vec<u8>) -> Reply {
    Reply::to(client.request(Method::PUT, "/api/v1/appearance/logo").body(file)).await
}

/// The address of each kind of page that a visitor can meet.
async fn visitors_pages(server: &TestServer) -> [&'static str; 6] {
    for link in [
        json!({ "url": "example.com", "slug": "off", "disabled": true }),
        json!({ "url": "example.com", "slug": "locked", "password": "secret" }),
        json!({ "url": "example.com", "slug": "soon", "starts_at": "2099-01-01T00:00:00Z" }),
    ] {
        server.admin.create(link).await;
    }
    ["/nothing", "/off", "/locked", "/soon", "/locked+", "/-/report"]
}

#[tokio::test]
async fn every_page_carries_the_operators_look_on_every_node_and_nothing_of_ours() {
    let server = TestServer::start().await;
    let (other, pages) = (server.sibling().await, visitors_pages(&server).await);
    for path in pages {
        let page = server.anonymous.get(path).await;
        assert!(!page.text.contains("Snowlink"), "{path}");
        assert!(!page.text.contains(&format!(">{}<", page.status)), "{path}");
    }
    let browser = server.logged_in("chief", Role::Admin).await;
    let fields = [
        ("name", "<Acme>"),
        ("accent", "#FC0"),
        ("footer_links[1].label", "Privacy"),
        ("footer_links[1].url", "acme.example/privacy"),
    ];
    browser.submit("/-/admin/appearance", &fields).await.expect(303);
    let logo = multipart::Part::bytes(png(1024, 256, [200, 0, 0])).file_name("logo.png");
    let upload = browser.request(Method::POST, "/-/admin/appearance/logo");
    Reply::to(upload.multipart(multipart::Form::new().part("logo", logo))).await.expect(303);

    let has_logo = async || other.anonymous.get("/-/logo.png").await.status == 200;
    eventually("the other node has the logo", has_logo).await;
    for path in pages {
        let page = other.anonymous.get(path).await.text;
        for part in
            ["&#60;Acme&#62;", "/-/logo.png?", "/-/accent/ffcc00", "https://acme.example/privacy"]
        {
            assert!(page.contains(part), "{path} lacks {part}: {page}");
        }
    }
    let css = other.anonymous.get("/-/accent/ffcc00").await.expect(200).text;
    assert!(css.contains("background: #ffcc00; color: #000000"), "{css}");
    let served = Picture::from_png(&other.anonymous.get("/-/logo.png").await.bytes).unwrap();
    assert_eq!((served.width, served.height, served.pixel(9, 9)), (512, 128, [200, 0, 0, 255]));

    server.admin.delete("/api/v1/appearance/logo").await.expect(204);
    server.anonymous.get("/-/logo.png").await.expect(404);
    assert_eq!(server.admin.get("/api/v1/appearance").await.json()["name"], "<Acme>");
}

#[tokio::test]
async fn bad_settings_and_logos_are_refused_by_name() {
    let server = TestServer::start().await;
    let link = |url| json!({ "footer_links": [{ "label": "Help", "url": url }] });
    for (body, field) in [
        (json!({ "accent": "red; }" }), "accent"),
        (json!({ "name": "two\nlines" }), "name"),
        (link("javascript:alert(1)"), "footer_links[0].url"),
    ] {
        server.admin.put("/api/v1/appearance", body).await.expect_problem(422, field);
    }
    let cut_short = png(64, 64, [0; 3])[..50].to_vec();
    for file in [b"<svg/>".to_vec(), cut_short, png(2049, 1, [0; 3])] {
        put_logo(&server.admin, file).await.expect_problem(422, "logo");
    }
    server.anonymous.get("/-/logo.png").await.expect(404);
}

#[test]
fn any_accent_can_be_read_on_any_background() {
    for_all(200, proptest::prelude::any::<([u8; 3], [u8; 3])>(), |(accent, background)| {
        let (accent, background) = (Colour(accent), Colour(background));
        assert!(accent.readable_on(background).contrast(background) >= 4.5);
        assert_eq!(accent.to_string().parse::<Colour>().unwrap(), accent);
    });
}

#[tokio::test]
async fn visitors_get_their_language_and_users_one_that_has_every_page() {
    let server = TestServer::start().await;
    let pages = visitors_pages(&server).await;
    for (asked, tag, report) in [
        ("de-AT,en;q=0.5", "de", "Link melden"),
        ("fr", "fr", "Signaler un lien"),
        ("es-MX", "es", "Denunciar un enlace"),
        ("pt-BR", "pt", "Denunciar um link"),
        ("nl,ja;q=0.8", "ja", "リンクを報告"),
    ] {
        let visitor = server.anonymous.with("accept-language", asked);
        for path in pages {
            let page = visitor.get(path).await.text;
            assert!(page.contains(&format!("lang=\"{tag}\"")) && page.contains(report), "{page}");
        }
        assert!(visitor.get("/-/login").await.text.contains("<html lang=\"en\""));
    }
}

#[tokio::test]
async fn the_bare_address_of_a_private_server_is_a_visitors_page() {
    let server = TestServer::with(&["--public=false"]).await;
    server.user("chief", Role::Admin).await;
    server.admin.put("/api/v1/appearance", json!({ "name": "Acme" })).await.expect(200);
    let page = server.anonymous.with("accept-language", "de").get("/").await.expect(200).text;
    assert!(page.contains("<span>Acme</span>") && page.contains("/-/login\">Anmelden"), "{page}");
    assert!(!page.to_lowercase().contains("snowlink"), "{page}");
}

#[tokio::test]
async fn a_preview_shows_the_slug_as_it_was_typed() {
    let server = TestServer::start().await;
    server.admin.create(json!({ "url": "example.com", "slug": "报告" })).await;
    assert!(server.anonymous.get("/报告+").await.expect(200).text.contains("/报告</p>"));
}

#[tokio::test]
async fn the_logo_is_removed_only_after_a_question() {
    let server = TestServer::start().await;
    let browser = server.logged_in("chief", Role::Admin).await;
    put_logo(&server.admin, png(8, 8, [0; 3])).await;
    for (confirmed, status, logo_status) in [("", 200, 200), ("yes", 303, 404)] {
        let fields = [("confirmed", confirmed)];
        browser.submit("/-/admin/appearance/logo/remove", &fields).await.expect(status);
        server.anonymous.get("/-/logo.png").await.expect(logo_status);
    }
}
