//! Targets whose placeholders take the segments after the code.

use proptest::{collection::vec, sample::select};
use serde_json::json;
use snowlink::model::link::options::Options;
use url::Url;

use super::LINKS;
use crate::support::{TestServer, for_all};

#[tokio::test]
async fn each_value_is_encoded_for_the_place_where_it_lands() {
    let server = TestServer::start().await;
    for (target, path, expected) in [
        ("/browse/{1}", "/PROJ-7", "/browse/PROJ-7"),
        ("/{2}/{1}/{3}", "/a//b", "/b/a/"),
        ("/wiki/{path}", "/a b/中/", "/wiki/a%20b/%E4%B8%AD/"),
        ("/?q={path}&x=1", "/a&b=c/d+e%23", "/?q=a%26b%3Dc%2Fd%2Be%23&x=1"),
        ("/{1}", "/a%2Fb%3F%FF", "/a%2Fb%3F%FF"),
        ("/app#/{path}", "/a/b", "/app#/a/b"),
        ("/{1}/{0}{x}", "/{2}/b", "/%7B2%7D/{0}{x}"),
        ("/a/{1}.{2}./b", "", "/a/b"),
        ("/browse/{1}", "", "/browse/"),
    ] {
        let link = json!({ "url": format!("https://t.example{target}"), "template": true });
        let code = server.admin.create(link).await;
        for _cached in [false, true] {
            let reply = server.anonymous.visit(&format!("{code}{path}")).await;
            assert_eq!(reply.location(), format!("https://t.example{expected}"));
        }
    }
}

#[tokio::test]
async fn without_a_segment_the_visitor_goes_to_the_fallback() {
    let server = TestServer::start().await;
    let (url, home) = ("https://t.example/{1}", "https://t.example/home");
    let link = json!({ "url": url, "slug": "bug", "template": true, "fallback_url": home });
    server.admin.create(link).await;
    for (path, expected) in [("bug", home), ("bug/", home), ("BUG/7", "https://t.example/7")] {
        assert_eq!(server.anonymous.visit(path).await.location(), expected);
    }
    for path in ["bug/a%2F..%2Fb", &format!("bug/{}", "x".repeat(3000))] {
        server.anonymous.visit(path).await.expect(404);
    }
    server.admin.edit("bug", json!({ "template": false })).await;
    assert_eq!(server.anonymous.visit("bug").await.location(), url);
    server.anonymous.visit("bug/7").await.expect(404);
}

#[tokio::test]
async fn a_placeholder_that_could_choose_the_host_is_refused() {
    let server = TestServer::with(&["--allowed-schemes", "http,https,mailto,app"]).await;
    let (own, many) =
        (format!("{}/{{1}}", server.admin.origin), format!("t.example/{}", "{1}".repeat(17)));
    for url in [
        "https://{1}.example/",
        "https://t.example{path}",
        "https://t.example:{1}/",
        "https://{1}@t.example/",
        "{1}://t.example/",
        "mailto:{1}",
        "app:/{2}/{1}",
        &own,
        &many,
    ] {
        let link = json!({ "url": url, "template": true });
        server.admin.post(LINKS, link).await.expect_problem(422, "url");
    }
    let rules = json!([{ "when": { "language": "de" }, "url": "https://{1}@t.example/" }]);
    let code = server
        .admin
        .create(json!({ "url": "mailto:a@t.example?subject={1}", "rules": rules }))
        .await;
    let edit = server.admin.patch(&format!("{LINKS}/{code}"), json!({ "template": true })).await;
    edit.expect_problem(422, "rules[0].url");
}

#[tokio::test]
async fn a_placeholder_that_would_never_be_filled_is_refused() {
    let server = TestServer::start().await;
    for (field, url) in [("url", "t.example/%7B1%7D"), ("fallback_url", "t.example/{path}")] {
        let mut link = json!({ "url": "t.example/{1}", "template": true });
        link[field] = url.into();
        server.admin.post(LINKS, link).await.expect_problem(422, field);
    }
}

#[test]
fn no_value_changes_the_host_or_climbs() {
    let own = select(&["{1}", "{2}", "{path}", ".", "%2", "%2e", "/", "x", "?", "#"][..]);
    let typed =
        select(&["/", ".", "e", "%2e", "%2F", "%5C", "\\", "@", ":", "%3F", "%0A", "%", "é"][..]);
    let options = Options { template: true, ..Options::default() };
    for_all(4096, (vec(own, 1..5), vec(typed, 0..6)), |(own, typed)| {
        let target = format!("https://t.example/base/{}", own.concat());
        let stays =
            |url: &str| Url::parse(url).unwrap().as_str().starts_with("https://t.example/base/");
        let own_climbs =
            own.concat().split(['/', '?', '#']).any(|it| it.replace("%2e", ".") == "..");
        let filled = options.forward(&target, &format!("/{}", typed.concat()), "");
        assert!(own_climbs || stays(&filled), "{target} became {filled}");
    });
}
