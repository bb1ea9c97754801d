//! Targets on this server: a page beside the short links is fine, and a loop cannot be closed.

use futures_util::future::join_all;
use serde_json::{Value, json};

use crate::support::{TestServer, import, upload};

const FLAGS: &[&str] = &["--base-url", "https://sho.example"];

fn link(slug: &str, path: &str) -> Value {
    json!({ "slug": slug, "url": format!("https://sho.example/{path}") })
}

async fn refuse(server: &TestServer, link: Value, field: &str) {
    let detail = server.admin.post("/api/v1/links", link).await.expect_problem(422, field);
    assert!(detail.contains("short link"), "{detail}");
}

#[tokio::test]
async fn only_a_real_short_link_is_refused_however_it_is_spelled() {
    let server = TestServer::with(FLAGS).await;
    server.admin.create(link("file", "files/a.pdf")).await;
    server.admin.create(link("preview", "file+")).await;
    server
        .admin
        .create(json!({ "slug": "docs", "url": "example.com", "forward_path": true }))
        .await;
    for path in ["file", "FILE", "%66ile", "file).", "file?a=1#b", "docs/a/b", "new", "x/../new"] {
        refuse(&server, link("new", path), "url").await;
    }
    let rules = json!([{ "when": { "language": "es" }, "url": "http://SHO.example./file" }]);
    refuse(&server, json!({ "url": "example.com", "rules": rules }), "rules[0].url").await;
    refuse(
        &server,
        json!({ "url": "example.com", "fallback_url": "sho.example/file" }),
        "fallback_url",
    )
    .await;
}

#[tokio::test]
async fn no_create_edit_or_rename_closes_a_loop() {
    let server = TestServer::with(FLAGS).await;
    let edit = async |code: &str, fields| {
        server.admin.patch(&format!("/api/v1/links/{code}"), fields).await
    };
    server.admin.create(link("a", "x")).await;
    refuse(&server, link("x", "a"), "url").await;
    edit("a", json!({ "slug": "X" })).await.expect_problem(422, "url");

    server.admin.create(link("b", "y")).await;
    edit("a", json!({ "slug": "y" })).await.expect(200);
    edit("b", json!({ "slug": "x" })).await.expect_problem(422, "url");
    edit("b", json!({ "title": "Other edits still work" })).await.expect(200);

    server.admin.create(link("files", "files/a.pdf")).await;
    edit("files", json!({ "forward_path": true })).await.expect_problem(422, "url");

    // `/go/on` would lead to `/deep/on`, and that back to `/go/on`.
    import(&server.admin, "code,url\ndeep/on,https://sho.example/go/on\n").await;
    refuse(
        &server,
        json!({ "slug": "go", "url": "sho.example/deep", "forward_path": true }),
        "url",
    )
    .await;
}

#[tokio::test]
async fn no_batch_or_import_closes_a_loop() {
    let server = TestServer::with(FLAGS).await;
    let batch = json!({ "links": [link("a", "b"), link("b", "a"), link("c", "files/c.pdf")] });
    let results = server.admin.post("/api/v1/links/batch", batch).await.json();
    assert_eq!(
        [0, 1, 2].map(|at| results["results"][at]["error"].is_object()),
        [true, true, false]
    );

    let file =
        "code,url\nd,https://sho.example/e\ne,https://sho.example/d\nf,https://sho.example/c\n";
    for query in ["dry_run=true", ""] {
        let report = upload(&server.admin, query, file).await.expect(200).json();
        assert_eq!([&report["added"], &report["refused"]], [0, 3]);
    }
    let report = import(&server.admin, "code,url,aliases\ng,https://sho.example/h,h\n").await;
    assert_eq!(report["refusals"][0]["value"], "h");
    server.anonymous.visit("h").await.expect(404);
}

#[tokio::test(flavor = "multi_thread")]
async fn two_nodes_cannot_each_make_half_of_a_loop() {
    let one = TestServer::with(FLAGS).await;
    let other = TestServer::on(one.database.clone(), FLAGS).await;
    for round in 0..20 {
        let (a, b) = (format!("a{round}"), format!("b{round}"));
        let halves = [
            one.admin.post("/api/v1/links", link(&a, &b)),
            other.admin.post("/api/v1/links", link(&b, &a)),
        ];
        let mut statuses = Vec::from_iter(join_all(halves).await.iter().map(|reply| reply.status));
        statuses.sort_unstable();
        assert_eq!(statuses, [201, 422]);
    }
}

#[tokio::test]
async fn a_domain_s_redirects_cannot_lead_round_in_a_circle() {
    let server = TestServer::with(FLAGS).await;
    let save = async |name: &str, redirects| {
        server.admin.put(&format!("/api/v1/domains/{name}"), redirects).await
    };
    for url in ["two.example", "https://two.example/?again"] {
        save("two.example", json!({ "root_url": url })).await.expect_problem(422, "root_url");
    }
    save("two.example", json!({ "root_url": "sho.example/welcome" })).await.expect(200);
    save("sho.example", json!({ "not_found_url": "two.example" }))
        .await
        .expect_problem(422, "not_found_url");
    refuse(&server, json!({ "slug": "welcome", "url": "two.example" }), "url").await;

    server.admin.create(json!({ "slug": "out", "url": "example.com" })).await;
    save("two.example", json!({ "root_url": "sho.example/out" }))
        .await
        .expect_problem(422, "root_url");
}

#[tokio::test]
async fn a_www_name_may_be_another_website_until_a_visitor_comes_by_it() {
    let server = TestServer::with(FLAGS).await;
    let website = "https://www.two.example/";
    let redirects = json!({ "root_url": website, "not_found_url": website });
    server.admin.put("/api/v1/domains/two.example", redirects).await.expect(200);
    for path in ["/", "/unknown"] {
        assert_eq!(
            server.anonymous.with("host", "two.example").get(path).await.location(),
            website
        );
        assert_eq!(server.anonymous.with("host", "WWW.two.example").get(path).await.location(), "");
    }

    let jobs = json!({ "slug": "jobs", "domain": "two.example", "url": "www.two.example/jobs" });
    let refusal = server.admin.post("/api/v1/links", jobs.clone()).await.expect_problem(422, "url");
    assert!(refusal.contains("domain of its own"), "{refusal}");
    server.admin.add_domain("www.two.example").await;
    server.admin.create(jobs).await;
    server.admin.delete("/api/v1/domains/www.two.example").await.expect(204);
    server.anonymous.with("host", "two.example").visit("jobs").await.expect(302);
    server.anonymous.with("host", "www.two.example").visit("jobs").await.expect(409);
}
