//! A target comes back as it was given, or is refused with its cause.

use serde_json::json;

use crate::support::{TestServer, samples};

const UNCHANGED: &[&str] = &[
    "https://example.com/a%20b",
    "https://example.com/?p=a%2fb%2bc",
    "https://example.com/?q=%25admin",
    "http://example.com?id=28CL",
    "https://example.com/x?",
    "https://example.com/?abc#123",
    "https://example.com/?a+b",
    "https://example.com:7/",
    "https://example.com:443/a/../b/./c//d",
    "HTTPS://Example.com/Path",
    "http://intranet/wiki",
    "http://[2001:DB8::1]:8080/",
    "https://user:p%40ss@example.com/{a}|\"b\"<c>\\d^`%zz",
    "mailto:team@example.com?subject=Hi",
    "tel:112",
];

const ADJUSTED: &[(&str, &str)] = &[
    ("https://tübingen.example/straße?q=ü", "https://xn--tbingen-n2a.example/stra%C3%9Fe?q=%C3%BC"),
    (
        "https://ü:é@例え.example:8443/#日",
        "https://%C3%BC:%C3%A9@xn--r8jz45g.example:8443/#%E6%97%A5",
    ),
    ("  https://example.com/a b\n", "https://example.com/a%20b"),
    ("\u{feff}\u{a0}https://example.com/\r\n", "https://example.com/"),
    ("example.com/page", "https://example.com/page"),
    ("example.com:8443/page", "https://example.com:8443/page"),
    ("example.com/?to=http://a.example", "https://example.com/?to=http://a.example"),
    ("localhost:3000", "https://localhost:3000"),
    ("192.0.2.1:81/x", "https://192.0.2.1:81/x"),
    ("bücher.example", "https://xn--bcher-kva.example"),
];

/// Each with a word that its error must have.
const REFUSED: &[(&str, &str)] = &[
    ("", "Enter"),
    ("https://", "no host"),
    ("https:///example.com", "no host"),
    ("https:page", "https://"),
    ("http:/example.com", "http://"),
    ("https://a.example\\@b.example/", "backslash"),
    ("https://exa mple.com/", "not valid"),
    ("https://example.com:99999/", "port"),
    ("just some words", "not an address"),
    ("word", "not an address"),
    ("1.5", "not an address"),
    ("team@example.com", "not an address"),
    ("/relative", "not an address"),
    ("mailto:", "not an address"),
    ("javascript:void(0)", "not allowed"),
    (" JavaScript:void(0)", "not allowed"),
    ("javascript://example.com/%0Aalert(1)", "not allowed"),
    ("data:text/plain,hello", "not allowed"),
    ("file:///notes.txt", "not allowed"),
    ("ftp://example.com/", "not allowed"),
    ("https://example.com/a\r\nb", "control"),
    ("java\tscript:void(0)", "control"),
    ("https://example.com/\0", "control"),
];

#[tokio::test]
async fn a_target_changes_only_where_it_must() {
    let server = TestServer::start().await;
    for (url, location) in
        UNCHANGED.iter().map(|url| (url, url)).chain(ADJUSTED.iter().map(|it| (&it.0, &it.1)))
    {
        let code = server.admin.create(json!({ "url": url })).await;
        assert_eq!(server.anonymous.visit(&code).await.expect(302).location(), *location);
    }
}

#[tokio::test]
async fn a_bad_target_is_refused_with_its_cause_and_stores_nothing() {
    let server = TestServer::start().await;
    for (url, cause) in REFUSED {
        let detail = server
            .admin
            .post("/api/v1/links", json!({ "url": url }))
            .await
            .expect_problem(422, "url");
        assert!(detail.contains(cause), "{url:?}: {detail}");
    }
    assert_eq!(server.database.count("url_mappings").await, 0);
}

#[tokio::test]
async fn a_printable_ascii_url_comes_back_byte_for_byte() {
    let shape = "(https?|HTTP)://[a-zA-Z][a-zA-Z0-9]{0,9}\\.example(:[0-9]{1,4})?[/?#][!-~]{0,80}";

    let (server, urls) = (TestServer::start().await, samples(300, shape));
    let links = Vec::from_iter(urls.iter().map(|url| json!({ "url": url })));
    let results = server.admin.post("/api/v1/links/batch", json!({ "links": links })).await.json();
    for (position, url) in urls.iter().enumerate() {
        let code = results["results"][position]["link"]["code"].as_str().unwrap();
        assert_eq!(server.anonymous.visit(code).await.location(), url);
    }
}

#[tokio::test]
async fn a_target_may_be_32_kib_also_after_encoding() {
    let server = TestServer::start().await;
    // Random, so that PostgreSQL could not compress it into an index.
    let noise = (0..32 * 1024 - 20).map(|_| rand::random_range('a'..='z'));
    let longest = format!("https://example.com/{}", String::from_iter(noise));
    let code = server.admin.create(json!({ "url": longest, "reuse": true })).await;
    assert_eq!(server.anonymous.visit(&code).await.location(), longest);
    for url in [longest + "a", format!("https://example.com/{}", "é".repeat(6000))] {
        server.admin.post("/api/v1/links", json!({ "url": url })).await.expect_problem(422, "url");
    }
}

#[tokio::test]
async fn a_link_to_one_of_our_own_short_links_is_refused() {
    let server = TestServer::with(&["--base-url", "https://sho.example/s"]).await;
    server.admin.create(json!({ "url": "example.com", "slug": "abc" })).await;
    for url in
        ["https://sho.example/s/abc", "http://SHO.example./s/abc)", "sho.example:443/s/x/../abc"]
    {
        server.admin.post("/api/v1/links", json!({ "url": url })).await.expect_problem(422, "url");
    }
    for url in
        ["https://sho.example/story", "https://sho.example/s/", "https://sho.example:8443/s/abc"]
    {
        server.admin.create(json!({ "url": url })).await;
    }
}

#[tokio::test]
async fn the_allowed_schemes_are_a_setting() {
    let server = TestServer::with(&["--allowed-schemes", "https,com.example.app"]).await;
    let code = server.admin.create(json!({ "url": "com.example.app://open?x=1" })).await;
    assert_eq!(server.anonymous.visit(&code).await.location(), "com.example.app://open?x=1");
    server.admin.post("/api/v1/links", json!({ "url": "http://example.com" })).await.expect(422);
    assert!(snowlink::cli::settings_from(["--allowed-schemes", "https,JavaScript"]).is_err());
}
