//! The REST API for links.

use std::collections::HashSet;

use futures_util::future::join_all;
use reqwest::Method;
use serde_json::{Value, json};
use snowlink::{id::base62, model::account::Scope};

use crate::support::{Client, Reply, TestServer};

const LINKS: &str = "/api/v1/links";
const TARGET: &str = "https://example.com/page";

/// Reads a list in pages of two.
async fn codes(client: &Client, query: &str) -> Vec<String> {
    client.codes(&format!("limit=2&{query}")).await
}

#[tokio::test]
async fn a_link_reads_back_as_it_was_made_but_for_its_password() {
    let server = TestServer::start().await;
    let fields = json!({
        "url": TARGET, "slug": "News", "title": " Two\nlines ", "tags": ["B", "a", "b"], "password": "s3cret",
        "expires_at": "2999-01-01T05:30:00+05:30", "max_clicks": 7,
    });
    let made = server.admin.post(LINKS, fields).await.expect(201).json();
    assert_eq!(made, server.admin.link("News").await);
    assert_eq!(made["short_url"], format!("{}/News", server.anonymous.origin));
    assert_eq!([&made["title"], &made["tags"]], [&json!("Two\nlines"), &json!(["a", "b"])]);
    assert_eq!(made["expires_at"], "2999-01-01T00:00:00Z");
    assert!(made["id"].as_str().unwrap().parse::<i64>().unwrap() > 1 << 53);
    assert!(
        made["has_password"] == true
            && !made.to_string().contains("s3cret")
            && !made.to_string().contains("argon")
    );
}

#[tokio::test]
async fn a_bad_body_gets_an_error_that_names_the_field() {
    let server = TestServer::start().await;
    let bad = [
        ("pasword", json!("x")),
        ("password", json!("")),
        ("title", json!(7)),
        ("title", json!("a\0b")),
        ("title", json!("t".repeat(1001))),
        ("tags", json!(["a,b"])),
        ("tags", json!(Vec::from_iter((0..51).map(|it| it.to_string())))),
        ("max_clicks", json!(0)),
        ("code_length", json!(3)),
        ("expires_at", json!("tomorrow")),
        ("expires_at", json!("2030-01-01T00:00:00")),
        ("fallback_url", json!("javascript:1")),
        ("domain", json!("unregistered.example")),
    ];
    for (field, value) in bad {
        server
            .admin
            .post(LINKS, json!({ "url": TARGET, field: value }))
            .await
            .expect_problem(422, field);
    }
    server.admin.post(LINKS, json!({})).await.expect_problem(422, "url");
    let send =
        async |body: String| Reply::to(server.admin.request(Method::POST, LINKS).body(body)).await;
    for body in ["", "[]", "{\"url\":", "{\"url\": \"a.example\"} x", "url=a.example"] {
        assert_eq!(send(body.into()).await.expect(400).json()["code"], "malformed");
    }
    assert_eq!(send(" ".repeat(64 * 1024 + 1)).await.expect(413).json()["code"], "too_large");
    assert_eq!(server.database.count("url_mappings").await, 0);
    send(format!("\u{feff}{{\"url\": \"{TARGET}\"}}")).await.expect(201);
}

#[tokio::test]
async fn an_unknown_call_or_parameter_is_problem_details_too() {
    let server = TestServer::start().await;
    assert_eq!(server.admin.get("/api/v2/links").await.expect(404).json()["code"], "not_found");
    assert_eq!(
        server.admin.put(LINKS, json!({})).await.expect(405).json()["code"],
        "method_not_allowed"
    );
    for (query, field) in
        [("tga=x", "tga"), ("limit=0", "limit"), ("limit=x", "limit"), ("cursor=x", "cursor")]
    {
        server.admin.get(&format!("{LINKS}?{query}")).await.expect_problem(422, field);
    }
}

#[tokio::test]
async fn in_a_batch_each_link_succeeds_or_fails_alone_in_order() {
    let server = TestServer::start().await;
    let links = json!([
        { "url": TARGET, "slug": "first" }, { "url": "nonsense" }, { "url": TARGET, "slug": "FIRST" },
        { "url": TARGET, "colour": 1 }, { "url": TARGET, "reuse": true }, { "url": TARGET, "reuse": true },
    ]);
    let results = &server
        .admin
        .post("/api/v1/links/batch", json!({ "links": links }))
        .await
        .expect(200)
        .json()["results"];
    assert_eq!(results[0]["link"]["code"], "first");
    let faults = [1, 2, 3].map(|at| results[at]["error"]["field"].as_str().unwrap());
    assert_eq!(faults, ["url", "slug", "colour"]);
    assert_eq!(results[4]["link"]["id"], results[5]["link"]["id"]);
    assert_eq!(server.database.count("url_mappings").await, 2);

    let huge = json!({ "links": [{ "url": TARGET, "tags": vec!["x"; 20_000] }] });
    assert_eq!(
        server.admin.post("/api/v1/links/batch", huge).await.json()["results"][0]["error"]["code"],
        "too_large"
    );
    let batch = |count| json!({ "links": vec![json!({ "url": TARGET }); count] });
    server.admin.post("/api/v1/links/batch", batch(1001)).await.expect_problem(422, "links");
    server.admin.post("/api/v1/links/batch", batch(1000)).await.expect(200);
    assert_eq!(server.database.count("url_mappings").await, 1002);
}

#[tokio::test]
async fn a_row_that_the_database_refuses_fails_alone() {
    let server = TestServer::start().await;
    server.database.sql("CREATE UNIQUE INDEX one_title ON link_tags (tag)").await;
    let links = json!([{ "url": TARGET, "tags": ["x"] }, { "url": TARGET, "tags": ["x"] }, { "url": TARGET }]);
    let results = server.admin.post("/api/v1/links/batch", json!({ "links": links })).await.json();
    let made = [0, 1, 2].map(|at| results["results"][at]["link"].is_object());
    assert_eq!((made, server.database.count("url_mappings").await), ([true, false, true], 2));
}

async fn race(link: Value) -> Vec<Reply> {
    let one = TestServer::start().await;
    let nodes = [one.sibling().await, one];
    let replies = join_all((0..50).map(|at| nodes[at % 2].admin.post(LINKS, link.clone()))).await;
    assert_eq!(nodes[0].database.count("url_mappings").await, 1);
    assert_eq!(replies.iter().filter(|reply| reply.status == 201).count(), 1);
    replies
}

#[tokio::test(flavor = "multi_thread")]
async fn of_fifty_clients_racing_for_a_slug_one_wins() {
    let replies = race(json!({ "url": TARGET, "slug": "prize" })).await;
    assert_eq!(replies.iter().filter(|reply| reply.status == 409).count(), 49);
}

#[tokio::test(flavor = "multi_thread")]
async fn fifty_clients_racing_to_reuse_a_url_get_one_link() {
    let replies = race(json!({ "url": TARGET, "reuse": true })).await;
    assert_eq!(
        HashSet::<_>::from_iter(replies.iter().map(|it| it.json()["code"].to_string())).len(),
        1
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn creates_that_bring_the_same_new_tag_all_succeed() {
    let one = TestServer::start().await;
    let nodes = [one.sibling().await, one];
    join_all(
        (0..20).map(|at| nodes[at % 2].admin.create(json!({ "url": TARGET, "tags": ["new"] }))),
    )
    .await;
    assert_eq!(codes(&nodes[0].admin, "tag=NEW").await.len(), 20);
}

#[tokio::test]
async fn reuse_finds_only_a_plain_live_link_of_the_same_owner() {
    let server = TestServer::start().await;
    let reuse = || json!({ "url": TARGET, "reuse": true });
    let member = server.member("member").await;
    member.create(reuse()).await;
    server.admin.create(json!({ "url": TARGET, "slug": "named" })).await;
    server.admin.create(json!({ "url": TARGET, "max_clicks": 1 })).await;
    let deleted = server.admin.create(reuse()).await;
    server.admin.delete(&format!("{LINKS}/{deleted}")).await.expect(204);

    let code =
        server.admin.create(json!({ "url": TARGET, "reuse": true, "title": "Private" })).await;
    server.admin.create(json!({ "url": TARGET, "reuse": true, "password": "x" })).await;
    assert_eq!(server.admin.post(LINKS, reuse()).await.expect(200).json()["title"], "Private");
    let blind = server.anonymous.post(LINKS, reuse()).await.expect(200).json();
    assert_eq!(
        blind,
        json!({ "code": code, "url": TARGET, "short_url": format!("{}/{code}", server.admin.origin) })
    );
}

#[tokio::test]
async fn short_codes_retry_until_they_are_free_and_count_no_id_conflict() {
    let server = TestServer::with(&["--code-length", "4"]).await;
    let batch = json!({ "links": vec![json!({ "url": TARGET }); 1000] });
    while server.app.metrics.ids.code_retries.get() == 0 {
        let results = server.admin.post("/api/v1/links/batch", batch.clone()).await.expect(200);
        assert!(!results.text.contains("\"error\""));
    }
    assert_eq!(server.database.count("url_mappings WHERE length(code) <> 4").await, 0);
    assert_eq!(server.app.metrics.ids.conflicts.get(), 0);
    assert_eq!(server.admin.create(json!({ "url": TARGET, "code_length": 7 })).await.len(), 7);
}

#[tokio::test]
async fn lists_page_search_filter_and_sort() {
    let server = TestServer::start().await;
    let links = [
        json!({ "slug": "a", "url": "https://example.com/100%25", "title": "Straße ÜBER", "tags": ["x"] }),
        json!({ "slug": "b", "url": "https://example.com/中文", "tags": ["x", "y"], "disabled": true }),
        json!({ "slug": "c_c", "url": "https://example.com/Report", "expires_at": "2020-01-01T00:00:00Z" }),
        json!({ "slug": "cxc", "url": "https://other.example/report", "starts_at": "2999-01-01T00:00:00Z" }),
        json!({ "slug": "E", "url": "https://example.com/e" }),
    ];
    for link in links {
        server.admin.create(link).await;
    }
    for code in ["a", "E", "a"] {
        server.anonymous.visit(code).await.expect(302);
    }
    server.flush().await;
    let renamed = json!({ "url": "https://bücher.example/e", "slug": "e2" });
    for edit in [renamed, json!({ "slug": "E" })] {
        server.admin.edit("E", edit).await;
    }
    let old_link = format!("q={}/e2", server.admin.origin);
    let pasted = format!("q={}/cxc", server.admin.origin);
    let expected = [
        ("", "E cxc c_c b a"),
        ("sort=oldest", "a b c_c cxc E"),
        ("sort=clicks", "a E cxc c_c b"),
        ("q=über", "a"),
        ("q=中文", "b"),
        ("q=REPORT", "cxc c_c"),
        ("q=report+other", "cxc"),
        ("q=c_c", "c_c"),
        ("q=0%25", "a"),
        ("q='+OR+1=1+--", ""),
        (&pasted, "cxc"),
        (&old_link, "E"),
        ("q=https://bücher.example/e", "E"),
        ("tag=x", "b a"),
        ("tag=x&state=active", "a"),
        ("state=disabled", "b"),
        ("state=ended", "c_c"),
        ("state=scheduled", "cxc"),
    ];
    for (query, wanted) in expected {
        assert_eq!(codes(&server.admin, query).await.join(" "), wanted, "{query}");
    }
    assert_eq!(server.admin.get("/api/v1/tags").await.json(), json!({ "tags": ["x", "y"] }));
}

#[tokio::test]
async fn an_edit_changes_what_it_names_and_is_kept_in_the_history() {
    let server = TestServer::start().await;
    server
        .admin
        .create(
            json!({ "url": TARGET, "slug": "a", "title": "Old", "tags": ["x"], "max_clicks": 3 }),
        )
        .await;
    let path = "/api/v1/links/a";
    let edited = server
        .admin
        .patch(path, json!({ "title": null, "password": "s3cret" }))
        .await
        .expect(200)
        .json();
    assert_eq!(
        [&edited["title"], &edited["tags"], &edited["max_clicks"]],
        [&json!(null), &json!(["x"]), &json!(3)]
    );
    server.admin.patch(path, json!({ "tags": ["x"] })).await.expect(200);
    server
        .admin
        .patch(path, json!({ "title": "New", "url": "no" }))
        .await
        .expect_problem(422, "url");
    server.admin.patch(path, json!({ "reuse": true })).await.expect_problem(422, "reuse");

    let history = server.admin.get("/api/v1/links/a/history").await.json();
    assert_eq!(history["edits"].as_array().unwrap().len(), 1);
    let changes = json!([{ "field": "title", "from": "Old", "to": null }, { "field": "password", "from": false, "to": true }]);
    assert_eq!(history["edits"][0]["changes"], changes);
}

#[tokio::test]
async fn only_its_named_owner_or_an_administrator_takes_a_deleted_code_again() {
    let server = TestServer::start().await;
    let client = async |name| server.member(name).await;
    let (owner, other, nobody) =
        (client("owner").await, client("other").await, server.client(Scope::Write, None).await);
    let link = |slug| json!({ "url": TARGET, "slug": slug });
    for (maker, slug) in [(&owner, "owned"), (&nobody, "unowned")] {
        maker.create(link(slug)).await;
        maker.delete(&format!("{LINKS}/{slug}")).await.expect(204);
        for stranger in [&other, &nobody, &server.anonymous] {
            stranger.post(LINKS, link(slug)).await.expect(409);
        }
    }
    owner.create(link("Owned")).await;
    server.admin.create(link("unowned")).await;
    server.anonymous.visit("owned").await.expect(302);
}

#[tokio::test]
async fn a_bulk_action_does_all_or_nothing() {
    let server = TestServer::start().await;
    for slug in ["a", "b"] {
        server.admin.create(json!({ "url": TARGET, "slug": slug, "tags": ["old"] })).await;
    }
    let bulk = async |codes: &[&str], action: &str, tag: &str| {
        server
            .admin
            .post("/api/v1/bulk", json!({ "codes": codes, "action": action, "tag": tag }))
            .await
    };
    bulk(&["a", "missing"], "delete", "").await.expect_problem(404, "codes[1]");
    let full = Vec::from_iter((0..50).map(|number| number.to_string()));
    server.admin.create(json!({ "url": TARGET, "slug": "full", "tags": full })).await;
    assert!(
        bulk(&["b", "full"], "tag", "extra").await.expect_problem(422, "tags").contains("full")
    );
    for (action, tag) in [("tag", "New"), ("untag", "old"), ("disable", "")] {
        bulk(&["a", "b"], action, tag).await.expect(204);
    }
    let b = server.admin.link("b").await;
    assert_eq!([&b["tags"], &b["state"]], [&json!(["new"]), &json!("disabled")]);
    bulk(&["a", "A", "full"], "delete", "").await.expect(204);
    assert_eq!(codes(&server.admin, "").await, ["b"]);
}

#[tokio::test]
async fn plain_counter_codes_get_past_a_stretch_that_is_taken() {
    let server = TestServer::with(&["--id-scheme", "segment", "--code-style", "plain"]).await;
    let first = base62::decode(&server.admin.create(json!({ "url": TARGET })).await).unwrap();
    let taken =
        (1..=1000).map(|step| format!("({step}, '', '{}', 0)", base62::encode(first + step)));
    let rows = Vec::from_iter(taken).join(", ");
    server
        .database
        .sql(&format!("INSERT INTO url_mappings (id, domain, code, created_at) VALUES {rows}"))
        .await;
    assert!(
        base62::decode(&server.admin.create(json!({ "url": TARGET })).await).unwrap()
            > first + 1000
    );
}

#[tokio::test]
async fn a_value_of_the_wrong_kind_is_explained_without_the_name_of_a_rust_type() {
    let TestServer { admin, .. } = &TestServer::start().await;
    let sale = json!({ "click": "a", "name": "sale", "amount": 49.5 });
    let link = json!({ "url": "example.com", "card": "Spring" });
    for (answer, expected) in [
        (admin.post("/api/v1/conversions", sale).await, "expected a whole number"),
        (admin.post("/api/v1/links", link).await, "expected an object"),
        (admin.get("/api/v1/links?limit=-1").await, "expected a whole number, in digits alone"),
    ] {
        let detail = answer.expect(422).json()["detail"].take();
        assert!(detail.as_str().unwrap().ends_with(expected), "{detail}");
    }
}

#[tokio::test]
async fn a_search_finds_earlier_slugs_tags_and_domains_within_the_other_filters() {
    let server = TestServer::start().await;
    let admin = &server.admin;
    admin.add_domain("brand.example").await;
    admin.create(json!({ "url": TARGET, "slug": "Spring", "tags": ["newsletter"] })).await;
    admin.edit("spring", json!({ "slug": "a" })).await;
    admin.create(json!({ "url": TARGET, "slug": "b", "domain": "brand.example" })).await;

    assert_eq!(codes(admin, "q=sprin").await, ["a"]);
    assert_eq!(codes(admin, "q=LETTER").await, ["a"]);
    assert_eq!(codes(admin, "q=brand").await, ["b"]);
    assert!(codes(admin, "q=letter+brand").await.is_empty());
    let pasted = format!("q={}/spring", admin.origin);
    assert_eq!(codes(admin, &format!("{pasted}&tag=newsletter")).await, ["a"]);
    for other in ["tag=other", "state=disabled", "domain=brand.example", "owner=nobody"] {
        assert!(codes(admin, &format!("{pasted}&{other}")).await.is_empty(), "{other}");
    }
}
