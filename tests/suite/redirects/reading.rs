//! Which link a path means.

use serde_json::json;

use crate::support::{Client, TestServer, eventually, import};

/// Imports links that each lead to a path named like themselves. A `*` makes one forward paths.
async fn import_codes(client: &Client, codes: &[&str]) {
    let row = |code: &&str| {
        let (forwards, code) = (code.ends_with('*'), code.trim_end_matches('*'));
        format!("{code},https://example.com/to-{},{forwards}\n", code.replace('/', "-"))
    };
    let file = format!("code,url,forward_path\n{}", String::from_iter(codes.iter().map(row)));
    assert_eq!(import(client, file).await["added"], codes.len());
}

async fn landing(server: &TestServer, path: &str) -> String {
    server.anonymous.visit(path).await.location().replace("https://example.com/to-", "")
}

#[tokio::test]
async fn an_exact_code_wins_and_then_the_longest_prefix_that_forwards() {
    let server = TestServer::start().await;
    import_codes(&server.admin, &["docs*", "docs/intro", "docs/api*", "docs/gone"]).await;
    server.admin.delete("/api/v1/links/docs%2Fgone").await.expect(204);
    let cases = [
        ("docs", "docs"),
        ("docs/", "docs/"),
        ("docs/a/b", "docs/a/b"),
        ("docs/intro", "docs-intro"),
        ("docs/intro).", "docs-intro"),
        ("docs/introduction", "docs/introduction"),
        ("docs/intro/more", "docs/intro/more"),
        ("docs/api/v1", "docs-api/v1"),
        ("docs/gone", ""),
    ];
    // The second round is served from the cache.
    for (path, expected) in [cases, cases].concat() {
        assert_eq!(landing(&server, path).await, expected, "{path}");
    }
    assert!(server.anonymous.visit("docs/intro+").await.expect(200).text.contains("to-docs-intro"));
}

#[tokio::test]
async fn a_cached_link_forwards_without_the_database_and_yields_to_a_new_longer_code() {
    let here = TestServer::start().await;
    let there = here.sibling().await;
    import_codes(&here.admin, &["docs*"]).await;
    for node in [&here, &there] {
        assert_eq!(landing(node, "docs/intro").await, "docs/intro");
        assert_eq!(landing(node, "docs/other").await, "docs/other");
        assert_eq!(node.app.metrics.cache_misses.get(), 1);
    }
    let add = async |slug: &str| {
        let url = format!("https://example.com/to-{}", slug.replace('/', "-"));
        here.admin.create(json!({ "url": url, "slug": slug })).await
    };
    add("docs/intro").await;
    assert_eq!(landing(&here, "docs/intro").await, "docs-intro");
    eventually("the other node follows", async || {
        landing(&there, "docs/intro").await == "docs-intro"
    })
    .await;

    let many: Vec<_> = (0..50).map(|number| format!("docs/page{number}")).collect();
    for slug in &many {
        add(slug).await;
    }
    for code in many {
        assert_eq!(landing(&here, "docs/other").await, "docs/other");
        assert_eq!(landing(&here, &code).await, code.replace('/', "-"));
    }
}

#[tokio::test]
async fn whatever_running_text_sticks_to_a_link_is_ignored() {
    let server = TestServer::start().await;
    for slug in ["sale", "sale-", "नमस्ते"] {
        server
            .admin
            .create(json!({ "url": format!("example.com/to-{}", slug.len()), "slug": slug }))
            .await;
    }
    let ends = [
        "/",
        ".",
        ").",
        "%5D",
        "%3F",
        "?a=b",
        "。",
        "%20",
        "%E2%80%8B",
        "%3E",
        "%22",
        "»",
        "）、",
        "।",
        "؟",
        "…",
        "—",
        "'",
        "*",
        "%C2%A0",
        "%0D%0A",
        "%E2%80%8F",
        "❤\u{fe0f}",
        "!!!!!!!!!!!!",
        "。请点击",
        ".%20Then",
        "%3C/a%3E",
    ];
    for end in ends {
        for slug in ["sale", "SALE", "sale-", "नमस्ते"] {
            assert_eq!(
                landing(&server, &format!("{slug}{end}")).await,
                slug.len().to_string(),
                "{slug}{end}"
            );
        }
    }
    assert!(server.anonymous.visit("sale+。").await.expect(200).text.contains("to-4"));
    for path in
        ["salex", "sale_", "sale/more", "sale.txt", "sale%E9", "。", "%00", &"a".repeat(5000)]
    {
        server.anonymous.visit(path).await.expect(404);
    }
}

#[tokio::test]
async fn a_code_keeps_its_own_punctuation_and_a_program_names_one_exactly() {
    let server = TestServer::start().await;
    import_codes(&server.admin, &["wow", "wow!"]).await;
    for (path, expected) in [("wow!", "wow!"), ("wow!).", "wow!"), ("wow).", "wow")] {
        assert_eq!(landing(&server, path).await, expected);
    }
    server.admin.delete("/api/v1/links/wow~").await.expect(404);
}
