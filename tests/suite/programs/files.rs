//! The small files that a domain serves beside its links.

use reqwest::Method;
use serde_json::json;
use snowlink::model::{account::Role, slug::encode_component};

use super::LINKS;
use crate::support::{Reply, TestServer, import};

const FILES: &str = "/api/v1/domains/go.example/files";

async fn with_domain() -> TestServer {
    let server = TestServer::start().await;
    let elsewhere = json!({ "not_found_url": "https://example.com/lost" });
    server.admin.put("/api/v1/domains/go.example", elsewhere).await.expect(200);
    server
}

async fn put(server: &TestServer, path: &str, content: impl Into<reqwest::Body>) -> Reply {
    let call = format!("{FILES}/{}", encode_component(path));
    Reply::to(server.admin.request(Method::PUT, &call).body(content)).await
}

#[tokio::test]
async fn each_file_has_its_type_runs_no_script_and_is_served_by_its_domain_on_every_node() {
    let server = with_domain().await;
    let files = [
        (".well-known/apple-app-site-association", "{\"applinks\": {}}", "application/json"),
        (".well-known/assetlinks.json", "[]\r\n", "application/json"),
        (".well-known/pki-validation/A1.txt", "é", "text/plain; charset=utf-8"),
        ("google12.html", "<script>alert(1)</script>", "text/html; charset=utf-8"),
        ("robots.txt", "User-agent: *\nDisallow: /\n", "text/plain; charset=utf-8"),
    ];
    for (path, content, _) in files {
        put(&server, path, format!("\u{feff}{content}")).await.expect(200);
    }
    let other = server.sibling().await;
    for (path, content, media_type) in files {
        let reply = other.anonymous.with("host", "go.example").visit(path).await.expect(200);
        assert_eq!((&*reply.text, reply.header("content-type")), (content, media_type));
        assert_eq!(reply.header("content-security-policy"), "sandbox; default-src 'none'");
        assert_eq!(reply.header("x-content-type-options"), "nosniff");
        assert_ne!(server.anonymous.visit(path).await.text, content);
    }
    assert_eq!(server.admin.get(FILES).await.json()["files"][3]["path"], "google12.html");
    let stranger = server.anonymous.with("host", "go.example");
    stranger.delete("/google12.html").await.expect(405);

    server.admin.delete(&format!("{FILES}/robots.txt")).await.expect(204);
    let visitor = server.anonymous.with("host", "go.example");
    assert!(visitor.visit("robots.txt").await.text.contains("Disallow: /api/"));
    server.admin.delete("/api/v1/domains/go.example").await.expect(204);
    assert_eq!(server.database.count("served_files").await, 0);
}

#[tokio::test]
async fn a_bad_path_or_content_is_refused() {
    let server = with_domain().await;
    for path in [
        ".well-known/acme-challenge/x",
        ".well-known/../x.txt",
        ".well-known/",
        "a/b.txt",
        "-/static/x.txt",
        "healthz",
        "ROBOTS.TXT",
        "app.js",
        "logo.svg",
    ] {
        put(&server, path, "x").await.expect_problem(422, "path");
    }
    put(&server, ".well-known/assetlinks.json", "[{},]").await.expect_problem(422, "content");
    put(&server, "a.txt", &b"\xff\xfea\0"[..]).await.expect_problem(422, "content");
    put(&server, "a.txt", "x".repeat(65_537)).await.expect(413);
    for number in 0..64 {
        put(&server, &format!("{number}.txt"), "x".repeat(65_536)).await.expect(200);
    }
    put(&server, "a.txt", "x").await.expect_problem(422, "content");
}

#[tokio::test]
async fn neither_a_file_nor_a_link_can_hide_the_other() {
    let server = with_domain().await;
    let link = |slug| json!({ "url": "example.com", "domain": "go.example", "slug": slug });
    server.admin.create(link("Menu.txt")).await;
    put(&server, "menu.txt", "x").await.expect_problem(409, "path");

    put(&server, "proof.txt", "ours").await.expect(200);
    put(&server, ".well-known/proof", "ours").await.expect(200);
    server.admin.post(LINKS, link("PROOF.txt")).await.expect_problem(409, "slug");
    let menu = format!("{LINKS}/Menu.txt?domain=go.example");
    server.admin.patch(&menu, json!({ "slug": "proof.txt" })).await.expect_problem(409, "slug");
    let file = "code,domain,short_url,url,aliases,forward_path\n\
        proof.txt,go.example,,https://example.com/,,\n\
        .well-known,go.example,,https://example.com/,,true\n\
        free,go.example,,https://example.com/,.well-known/proof,\n";
    import(&server.admin, file).await;
    let visitor = server.anonymous.with("host", "go.example");
    assert_eq!(visitor.visit("free").await.location(), "https://example.com/");
    for path in ["proof.txt", ".well-known/proof"] {
        assert_eq!(visitor.visit(path).await.text, "ours");
    }

    server.admin.delete(&menu).await.expect(204);
    put(&server, "menu.txt", "x").await.expect(200);
    visitor.visit("menu.txt").await.expect(200);
}

#[tokio::test]
async fn the_page_adds_and_edits_apart_and_asks_before_it_removes() {
    let server = TestServer::start().await;
    let browser = server.logged_in("chief", Role::Admin).await;
    let served = async || server.anonymous.visit("a.txt").await;
    let (path, content) = (("path", "/a.txt"), ("content", "new"));
    browser.submit("/-/admin/files", &[path, ("content", "1\r\n<2>")]).await.expect(303);
    browser.submit("/-/admin/files", &[path, content]).await.expect(409);
    assert_eq!(served().await.text, "1\n<2>");
    let editor = browser.get("/-/admin/files?edit=yes&path=a.txt").await.text;
    assert!(editor.contains("1\n&#60;2&#62;</textarea>"), "{editor}");

    browser.submit("/-/admin/files", &[path, content, ("edit", "yes")]).await.expect(303);
    browser.submit("/-/admin/files/remove", &[path]).await.expect(200);
    assert_eq!(served().await.text, "new");
    browser.submit("/-/admin/files/remove", &[path, ("confirmed", "yes")]).await.expect(303);
    served().await.expect(404);
}
