//! Which spellings reach an imported code, and that no import takes visitors from another link.

use serde_json::json;

use super::{assert_remarks, counts, import};
use crate::support::TestServer;

#[tokio::test]
async fn a_code_in_small_letters_matches_in_any_case_unless_it_has_a_rival() {
    let server = TestServer::start().await;
    import(&server.admin, "code,url\nEarlier,example.com\n").await;
    let file = "code,url\nmenu,example.com/m\ncafé,example.com/c\nMixed,example.com/x\n\
        pair,example.com/1\nearlier,example.com/e\nPAIR,example.com/2\n";
    assert_eq!(counts(&import(&server.admin, file).await), [6, 0, 0]);
    for (code, target) in [
        ("Menu", "https://example.com/m"),
        ("CAFÉ", "https://example.com/c"),
        ("mixed", ""),
        ("pair", "https://example.com/1"),
        ("PAIR", "https://example.com/2"),
        ("Pair", ""),
        ("Earlier", "https://example.com"),
        ("EARLIER", ""),
    ] {
        assert_eq!(server.anonymous.visit(code).await.location(), target, "{code}");
    }
}

#[tokio::test]
async fn an_import_never_diverts_the_visitors_of_a_link() {
    let server = TestServer::start().await;
    server.admin.create(json!({"url": "https://example.com/s", "slug": "secret"})).await;
    let docs = json!({"url": "https://example.com/d", "slug": "docs", "forward_path": true});
    server.admin.create(docs).await;
    let file = "code,url\nSecret,example.org\ndocs/intro,example.org\nSECRET,example.com/s\n";
    let report = import(&server.admin, file).await;
    assert_eq!(counts(&report), [0, 1, 2]);
    assert_remarks(&report["refusals"], &[(2, "reach another link"), (3, "reach another link")]);
    assert_eq!(server.anonymous.visit("Secret").await.location(), "https://example.com/s");
    assert_eq!(
        server.anonymous.visit("docs/intro").await.location(),
        "https://example.com/d/intro"
    );
}

#[tokio::test]
async fn codes_that_stood_side_by_side_at_the_source_do_so_here_whichever_came_first() {
    let server = TestServer::start().await;
    import(&server.admin, "code,url\nab,example.com/1\n").await;
    let report = import(&server.admin, "code,url\nab,example.com/1\nAb,example.com/2\n").await;
    assert_eq!(counts(&report), [1, 1, 0]);
    assert_eq!(server.anonymous.visit("Ab").await.location(), "https://example.com/2");
}

#[tokio::test]
async fn only_its_owner_can_put_a_code_in_the_place_of_a_links_pixel() {
    let server = TestServer::start().await;
    let (owner, other) = (server.member("owner").await, server.member("other").await);
    import(&owner, "code,url\npromo,example.com\naB3x,example.com\n").await;
    for importer in [&other, &owner] {
        let report = import(importer, "code,url\npromo/track,example.com\n").await;
        assert_remarks(&report["refusals"], &[(2, "counting pixel")]);
    }
    let link = |slug: &str| json!({"url": "https://example.org/", "slug": slug});
    let own = format!("/api/v1/links/{}", other.create(link("mine")).await);
    for slug in ["promo/track", "Promo/TRACK"] {
        let created = other.post("/api/v1/links", link(slug)).await;
        for reply in [created, other.patch(&own, json!({"slug": slug})).await] {
            assert!(reply.expect_problem(409, "slug").contains("counting pixel"));
        }
    }
    other.create(link("promo/other")).await;
    other.create(link("ab3x/track")).await;
    for path in ["/promo/track", "/aB3x/track"] {
        assert_eq!(server.anonymous.get(path).await.header("content-type"), "image/gif");
    }
    owner.create(link("promo/track")).await;
    assert_eq!(server.anonymous.get("/promo/track").await.location(), "https://example.org/");
}
