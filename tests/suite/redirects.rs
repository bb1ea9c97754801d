//! Which requests reach which link, and how they are answered.

mod loops;
mod reading;

use reqwest::Method;
use serde_json::json;

use crate::support::{Reply, TestServer, eventually};

const TARGET: &str = "https://example.com/page";

#[tokio::test]
async fn the_default_redirect_is_a_302_that_is_not_cached() {
    let server = TestServer::start().await;
    let code = server.admin.create(json!({ "url": TARGET })).await;
    let reply = server.anonymous.visit(&code).await.expect(302);
    assert_eq!((reply.location(), reply.header("cache-control")), (TARGET, "no-store"));
    assert_eq!(reply.header("set-cookie"), "");
    assert!(code.len() == 10 && code.bytes().all(|byte| byte.is_ascii_alphanumeric()), "{code}");
}

#[tokio::test]
async fn slugs_take_any_script_and_match_in_any_case_or_composition() {
    let server = TestServer::start().await;
    let spellings = [
        ("안녕하세요", "안녕하세요."),
        ("notes.txt", "NOTES.TXT"),
        ("Café", "cafe\u{301}"),
        ("हिन्दी", "हिन्दी/"),
    ];
    for (slug, other) in spellings {
        let url = format!("{TARGET}/{}", slug.len());
        assert_eq!(server.admin.create(json!({ "url": url, "slug": slug })).await, slug);
        assert_eq!(server.anonymous.visit(slug).await.location(), url);
        assert_eq!(server.anonymous.visit(other).await.location(), url);
    }
    let twin = json!({ "url": TARGET, "slug": "CAFÉ" });
    server.admin.post("/api/v1/links", twin).await.expect_problem(409, "slug");
}

#[tokio::test]
async fn a_code_leads_to_its_own_link_whichever_row_has_the_id_that_it_spells() {
    let server = TestServer::start().await;
    let code = server.admin.create(json!({ "url": TARGET })).await;
    server.database.sql("UPDATE url_mappings SET code = 'moved'").await;
    server.anonymous.visit(&code).await.expect(404);
    server.admin.create(json!({ "url": "https://example.org/", "slug": code })).await;
    assert_eq!(server.anonymous.visit(&code).await.location(), "https://example.org/");
}

#[tokio::test]
async fn generated_codes_are_case_sensitive() {
    let server = TestServer::start().await;
    let code = server.admin.create(json!({ "url": TARGET })).await;
    let swap =
        |c: char| if c.is_lowercase() { c.to_ascii_uppercase() } else { c.to_ascii_lowercase() };
    server.anonymous.visit(&String::from_iter(code.chars().map(swap))).await.expect(404);
}

#[tokio::test]
async fn a_bad_slug_is_refused() {
    let server = TestServer::start().await;
    let too_long = "é".repeat(129);
    let bad = [
        "a?b", "a//b", "a b", "a#b", "a%b", "a+", "<b>", ".a", "a.", "", "-", "API", "healthz",
        &too_long,
    ];
    for slug in bad {
        let reply =
            server.admin.post("/api/v1/links", json!({ "url": TARGET, "slug": slug })).await;
        reply.expect_problem(422, "slug");
    }
    server.admin.create(json!({ "url": TARGET, "slug": "é".repeat(128) })).await;
    assert_eq!(server.database.count("url_mappings").await, 1);
}

#[tokio::test]
async fn an_edit_or_delete_holds_at_once_here_and_soon_on_another_node() {
    let here = TestServer::start().await;
    let there = here.sibling().await;
    there.anonymous.visit("news").await.expect(404);
    here.admin.create(json!({ "url": TARGET, "slug": "news" })).await;
    for node in [&here, &there] {
        assert_eq!(node.anonymous.visit("news").await.location(), TARGET);
    }

    here.admin.edit("news", json!({ "url": "https://example.com/new" })).await;
    let moved =
        async |node: &TestServer| node.anonymous.visit("news").await.location().ends_with("/new");
    assert!(moved(&here).await);
    eventually("the other node follows", async || moved(&there).await).await;

    here.admin.delete("/api/v1/links/news").await.expect(204);
    assert!(here.anonymous.visit("news").await.expect(410).text.contains("was deleted"));
    eventually("the other node follows", async || {
        there.anonymous.visit("news").await.status == 410
    })
    .await;
}

#[tokio::test]
async fn a_node_that_missed_changes_empties_its_cache() {
    let server = TestServer::start().await;
    let code = server.admin.create(json!({ "url": TARGET })).await;
    server.anonymous.visit(&code).await.expect(302);
    server.database.sql("UPDATE url_mappings SET url = 'https://example.com/unannounced'").await;
    server.database.sql("INSERT INTO counters VALUES ('changes', 50) ON CONFLICT (name) DO UPDATE SET value = 50").await;
    let reloaded = async || server.anonymous.visit(&code).await.location().ends_with("unannounced");
    eventually("the link is read again", reloaded).await;
}

#[tokio::test]
async fn a_renamed_link_keeps_its_old_codes() {
    let server = TestServer::start().await;
    let first = server.admin.create(json!({ "url": TARGET })).await;
    let mut code = first.clone();
    for slug in ["one", "ONE", "two", "one"] {
        server.anonymous.visit(&code).await.expect(302);
        server.admin.edit(&code, json!({ "slug": slug })).await;
        code = slug.into();
    }
    let mut aliases = vec![&*first, "ONE", "two"];
    aliases.sort_unstable();
    assert_eq!(server.admin.link("TWO").await["aliases"], json!(aliases));

    server.admin.edit("one", json!({ "url": "https://example.com/new" })).await;
    for code in [&*first, "one", "One", "two"] {
        assert_eq!(server.anonymous.visit(code).await.location(), "https://example.com/new");
    }
    let other = server.admin.create(json!({ "url": TARGET })).await;
    let stolen =
        server.admin.patch(&format!("/api/v1/links/{other}"), json!({ "slug": "Two" })).await;
    stolen.expect_problem(409, "slug");

    server.admin.delete("/api/v1/links/two").await.expect(204);
    for code in [&*first, "one", "two"] {
        server.anonymous.visit(code).await.expect(410);
    }
}

#[tokio::test]
async fn a_link_chooses_its_status_and_a_conditional_one_is_never_cached() {
    let server = TestServer::start().await;
    for (status, caching) in
        [(301, "private, max-age=3600"), (307, "no-store"), (308, "private, max-age=3600")]
    {
        let code = server.admin.create(json!({ "url": TARGET, "redirect_status": status })).await;
        assert_eq!(
            server.anonymous.visit(&code).await.expect(status).header("cache-control"),
            caching
        );
        let posted = server.anonymous.post(&format!("/{code}"), json!({})).await;
        posted.expect(status);
        let put = Reply::to(server.anonymous.request(Method::PUT, &format!("/{code}"))).await;
        put.expect(if status > 302 { status } else { 405 });
    }
    let timed =
        json!({ "url": TARGET, "redirect_status": 301, "expires_at": "2999-01-01T00:00:00Z" });
    let code = server.admin.create(timed).await;
    assert_eq!(server.anonymous.visit(&code).await.expect(301).header("cache-control"), "no-store");
    let bad = json!({ "url": TARGET, "redirect_status": 303 });
    server.admin.post("/api/v1/links", bad).await.expect_problem(422, "redirect_status");
}

#[tokio::test]
async fn a_query_and_path_are_forwarded_raw_and_only_on_request() {
    let server = TestServer::start().await;
    let cases = [
        (
            "https://example.com/a?x=%2f#top",
            "?y=a+b%2B&x=2",
            "https://example.com/a?x=2&y=a+b%2B#top",
        ),
        (
            "https://example.com/?a=%2f&&utm%5Fsource=site&b",
            "?utm_source=mail",
            "https://example.com/?a=%2f&&utm_source=mail&b",
        ),
        ("https://example.com/?t=1&u=2&t=3", "?t=4&t=5", "https://example.com/?t=4&t=5&u=2"),
        ("https://example.com/a", "/", "https://example.com/a/"),
        ("https://example.com/a/", "/", "https://example.com/a/"),
        ("https://example.com/a?", "?y", "https://example.com/a?y"),
        ("https://example.com", "/@evil.example/b%20c", "https://example.com/@evil.example/b%20c"),
        ("https://example.com/a/?x=1#top", "/b/?y=2", "https://example.com/a/b/?x=1&y=2#top"),
        ("https://example.com/a", "?qr=1", "https://example.com/a"),
    ];
    for (url, added, location) in cases {
        let link = json!({ "url": url, "forward_query": true, "forward_path": true });
        let code = server.admin.create(link).await;
        assert_eq!(server.anonymous.visit(&format!("{code}{added}")).await.location(), location);
        server.anonymous.visit(&format!("{code}/x%2F..%2F..%2Fadmin")).await.expect(404);
    }
    let code = server.admin.create(json!({ "url": TARGET, "forward_path": true })).await;
    assert_eq!(server.anonymous.visit(&format!("{code}?y=2")).await.location(), TARGET);
}

#[tokio::test]
async fn the_preview_page_shows_the_target_and_is_no_click() {
    let server = TestServer::start().await;
    let code = server.admin.create(json!({ "url": TARGET, "title": "A page" })).await;
    let page = server.anonymous.visit(&format!("{code}+")).await.expect(200).text;
    assert!(page.contains(TARGET) && page.contains("A page"));
    server.anonymous.visit("nothing+").await.expect(404);
    server.flush().await;
    assert_eq!(server.database.clicks().await, 0);
}

#[tokio::test]
async fn the_preview_page_shows_only_where_this_visitor_would_land_now() {
    let server = TestServer::start().await;
    let rules = json!([
        { "when": { "after": "2999-01-01T00:00:00Z" }, "url": "https://example.com/launch" },
        { "when": { "network": "192.0.2.0/24" }, "url": "https://example.com/office" },
        { "when": { "query": "vip" }, "url": "https://example.com/lounge" },
    ]);
    server.admin.create(json!({ "url": TARGET, "slug": "a", "rules": rules })).await;
    for (path, expected) in [("a+", "page"), ("a+?vip", "lounge")] {
        let page = server.anonymous.visit(path).await.expect(200).text;
        let shown = ["page", "launch", "office", "lounge"]
            .into_iter()
            .filter(|it| page.contains(&format!("example.com/{it}")));
        assert_eq!(Vec::from_iter(shown), [expected]);
    }
    assert!(server.anonymous.visit("a+?vip").await.text.contains("/a?vip\""));
}

#[tokio::test]
async fn another_site_s_form_with_a_password_is_passed_on_by_a_307() {
    let server = TestServer::start().await;
    let code = server.admin.create(json!({ "url": TARGET, "redirect_status": 307 })).await;
    server
        .anonymous
        .submit(&format!("/{code}"), &[("user", "a"), ("password", "b")])
        .await
        .expect(307);
}

#[tokio::test]
async fn a_prefetch_is_declined_and_is_no_error() {
    let server = TestServer::start().await;
    let plain = server.admin.create(json!({ "url": TARGET })).await;
    let permanent = server.admin.create(json!({ "url": TARGET, "redirect_status": 301 })).await;
    for (name, value) in
        [("sec-purpose", "prefetch;prerender"), ("purpose", "prefetch"), ("x-moz", "prefetch")]
    {
        for code in [&plain, &permanent] {
            let reply = server.anonymous.with(name, value).visit(code).await.expect(503);
            assert_eq!((reply.location(), reply.header("cache-control")), ("", "no-store"));
        }
    }
    let metrics = server.app.metrics.render();
    assert!(metrics.contains("snowlink_prefetches_declined_total 6"), "{metrics}");
    assert!(metrics.contains(r#"{handler="redirect",status="5xx"} 0"#), "{metrics}");
}

#[tokio::test]
async fn renaming_costs_the_change_table_and_the_cache_the_same_however_many_aliases_there_are() {
    let here = TestServer::start().await;
    let there = here.sibling().await;
    let name = |number: usize| format!("{number:a<100}");
    let link = json!({ "url": TARGET, "slug": name(0), "redirect_status": 307, "title": "t".repeat(1000) });
    here.admin.create(link).await;
    let path = format!("/api/v1/links/{}", name(0));
    for number in 1..40 {
        here.admin.patch(&path, json!({ "slug": name(number) })).await.expect(200);
    }
    assert_eq!(here.database.count("changes WHERE length(change) > 200").await, 0);
    there.app.cache.sync().await.unwrap();
    there.anonymous.visit(&name(7)).await.expect(307);
    let route = there.app.cache.routes.get(name(7).as_str()).unwrap();
    assert!(route.special.unwrap().link.weight() < 1000);

    here.admin.patch(&path, json!({ "disabled": true })).await.expect(200);
    eventually("the alias follows", async || there.anonymous.visit(&name(7)).await.status == 410)
        .await;
}

#[tokio::test]
async fn a_redirect_says_noindex_if_its_link_does_and_allows_any_origin_that_asks() {
    let server = TestServer::start().await;
    let plain = server.admin.create(json!({ "url": "example.com" })).await;
    let hidden = server.admin.create(json!({ "url": "example.com", "noindex": true })).await;
    assert_eq!(server.anonymous.visit(&hidden).await.expect(302).header("x-robots-tag"), "noindex");
    let visit = server.anonymous.visit(&plain).await;
    assert_eq!(
        [visit.header("x-robots-tag"), visit.header("access-control-allow-origin")],
        ["", ""]
    );

    let script = server.anonymous.with("origin", "https://app.example");
    let preflight = script.with("access-control-request-method", "GET");
    let preflight = Reply::to(preflight.request(Method::OPTIONS, &format!("/{plain}"))).await;
    for reply in [script.visit(&plain).await, script.visit(&hidden).await, preflight.expect(204)] {
        assert_eq!(reply.header("access-control-allow-origin"), "*");
        assert_eq!(reply.header("access-control-allow-credentials"), "");
    }
    assert_eq!(script.visit("unknown").await.header("access-control-allow-origin"), "");
}
