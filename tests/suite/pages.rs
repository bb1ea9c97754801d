//! The pages, as a browser without JavaScript uses them.

mod campaigns;
mod domains;
mod editor;
mod list;

use serde_json::json;
use snowlink::model::account::{Role, Scope};

use crate::support::{Client, TestServer};

/// A server with a logged-in administrator, their API client, and the path of one link's page.
async fn with_link(
    flags: &[&str],
    link: serde_json::Value,
) -> (TestServer, Client, Client, String) {
    let server = TestServer::with(flags).await;
    let user = server.user("chief", Role::Admin).await;
    let (browser, api) =
        (server.browser(&user).await, server.client(Scope::Admin, Some(&user)).await);
    let id =
        api.post("/api/v1/links", link).await.expect(201).json()["id"].as_str().unwrap().to_owned();
    (server, browser, api, format!("/-/links/{id}"))
}

#[tokio::test]
async fn the_form_answers_with_the_short_link_and_its_qr_code() {
    let server = TestServer::start().await;
    let page =
        server.anonymous.submit("/", &[("url", "example.com/a"), ("slug", "")]).await.expect(200);
    assert!(page.header("content-security-policy").starts_with("default-src 'none'"));
    let (_, rest) = page.text.split_once(&format!("href=\"{}/", server.anonymous.origin)).unwrap();
    assert_eq!(server.anonymous.visit(&rest[..10]).await.location(), "https://example.com/a");
    assert!(page.text.contains("crispEdges"));
}

#[tokio::test]
async fn a_refused_form_keeps_what_was_typed_and_puts_the_error_beside_its_field() {
    let server = TestServer::start().await;
    let fields = [("url", "example.com/kept"), ("slug", "a?b"), ("password", "also kept")];
    let page = server.anonymous.submit("/", &fields).await.expect(422).text;
    for expected in
        ["value=\"example.com/kept\"", "value=\"also kept\"", "id=\"slug-note\" role=\"alert\">“?”"]
    {
        assert!(page.contains(expected), "{expected}");
    }
    let longest = format!("https://example.com/{}", "%".repeat(32 * 1024 - 20));
    server.anonymous.submit("/", &[("url", &longest)]).await.expect(200);
    server.anonymous.submit("/", &[("url", &"a".repeat(300_000))]).await.expect(413);
}

#[tokio::test]
async fn markup_in_users_text_is_shown_as_text() {
    const MARKUP: &str = "\"'><script>x</script>";
    let url = format!("https://example.com/{MARKUP}");
    let rules = json!([{ "when": { "query": MARKUP }, "url": url }]);
    let link = json!({ "url": url, "slug": "a", "title": MARKUP, "tags": [MARKUP], "rules": rules, "fallback_url": url });
    let (server, browser, api, path) = with_link(&[], link).await;
    api.edit("a", json!({ "title": format!("{MARKUP}!") })).await;
    server.user(MARKUP, Role::Member).await;
    server.anonymous.with("referer", &url).visit("a").await.expect(302);
    server.anonymous.visit(MARKUP).await.expect(404);
    server.flush().await;

    let own = ["", "/edit", "/stats"].map(|page| format!("{path}{page}"));
    let reflected =
        ["/?q=", "/?url=", "/-/stats?referrer=", "/-/report?link=", "/-/admin/cluster?code="];
    let reflected = reflected.map(|start| format!("{start}{MARKUP}"));
    for path in ["/", "/a+", "/-/stats", "/-/admin/users"]
        .map(String::from)
        .iter()
        .chain(&own)
        .chain(&reflected)
    {
        let page = browser.get(path).await.text;
        assert!(page.contains("&#60;script&#62;x") && !page.contains("<script>x"), "{path}");
    }
    let page =
        browser.submit("/", &[("url", "example.com"), ("slug", MARKUP)]).await.expect(422).text;
    assert!(!page.contains("<script>x"));
}

#[tokio::test]
async fn a_base_url_with_a_path_works_everywhere() {
    let flags = ["--base-url", "https://sho.example/s/"];
    let (server, browser, api, path) =
        with_link(&flags, json!({ "url": "example.com", "slug": "x" })).await;
    assert_eq!(api.get("/s/api/v1/links/x").await.json()["short_url"], "https://sho.example/s/x");
    api.post("/api/v1/links", json!({ "url": "example.com", "slug": "s" }))
        .await
        .expect_problem(422, "slug");
    server.anonymous.get("/s/x").await.expect(302);
    assert_eq!(server.anonymous.get("/s/api/openapi.json").await.json()["servers"][0]["url"], "/s");
    assert!(server.anonymous.get("/s/-/stats").await.location().starts_with("/s/-/login"));
    let pages =
        ["", "/", "/-/stats", "/-/tools", "/-/admin/users", "/api/docs", "/nothing", "/x+", &path];
    for page in pages {
        let html = browser.get(&format!("/s{page}")).await.text;
        let addresses =
            ["href=\"/", "src=\"/", "action=\"/"].into_iter().flat_map(|it| html.split(it).skip(1));
        let addresses: Vec<_> =
            addresses.map(|rest| rest.split(['"', '#']).next().unwrap()).collect();
        assert!(
            addresses.len() > 2 && addresses.iter().all(|it| it.starts_with("s/")),
            "{page}: {addresses:?}"
        );
        for asset in addresses.iter().filter(|address| address.contains("/static/")) {
            browser.get(&format!("/{asset}")).await.expect(200);
        }
    }
}

#[tokio::test]
async fn the_language_follows_the_browser_unless_one_is_chosen() {
    let server = TestServer::start().await;
    let chinese = server.anonymous.with("accept-language", "nl, zh-TW;q=0.8, en;q=0.5");
    assert!(chinese.visit("nothing").await.text.contains("链接不存在"));
    // The answer to a form has no address that the switch could come back to.
    let refusal = chinese.submit("/", &[("url", "word")]).await.text;
    assert!(refusal.contains("这不是网址") && !refusal.contains("/-/language"));
    assert!(chinese.get("/").await.text.contains("/-/language"));
    let chosen =
        chinese.submit("/-/language", &[("language", "en"), ("next", "/")]).await.expect(303);
    assert!(
        chinese.with("cookie", chosen.cookie()).get("/").await.text.contains("<html lang=\"en\">")
    );
}

#[tokio::test]
async fn the_reference_page_shows_every_call_of_the_openapi_document() {
    let server = TestServer::start().await;
    let (document, page) = (
        server.anonymous.get("/api/openapi.json").await.json(),
        server.anonymous.get("/api/docs").await.text,
    );
    for (path, methods) in document["paths"].as_object().unwrap() {
        for method in methods.as_object().unwrap().keys() {
            assert!(
                page.contains(&format!("<b>{}</b> {path}<", method.to_uppercase())),
                "{method} {path}"
            );
        }
    }
    for reference in document.to_string().split("#/components/schemas/").skip(1) {
        let name = reference.split('"').next().unwrap();
        assert!(page.contains(&format!("id=\"{name}\"")), "{name} is referred to, but not defined");
    }
}

#[tokio::test]
async fn the_id_decoder_puts_every_refusal_beside_its_field() {
    let (_server, browser, ..) = with_link(&[], json!({ "url": "example.com" })).await;
    for code in ["no+such+code", &"x".repeat(3000)] {
        let page = browser.get(&format!("/-/admin/cluster?code={code}")).await.expect(422).text;
        assert!(page.contains("id=\"code-note\" role=\"alert\""), "{page}");
    }
}

#[tokio::test]
async fn only_a_cluster_has_a_cluster_tab() {
    let server = TestServer::with(&["--node-name", "first"]).await;
    let user = server.user("chief", Role::Admin).await;
    let page = server.browser(&user).await.get("/-/admin/server").await.expect(200).text;
    assert!(!page.to_lowercase().contains("cluster") && page.contains(">Server<"), "{page}");
    let second = TestServer::on(server.database.clone(), &["--node-name", "second"]).await;
    assert!(second.browser(&user).await.get("/-/admin/users").await.text.contains(">Cluster<"));
}
