//! Whatever links there are, exporting and importing them gives the same links.

use proptest::{
    collection::vec, option, prelude::*, sample::select, strategy::ValueTree,
    test_runner::TestRunner,
};
use serde_json::{Value, json};
use snowlink::model::{
    account::Caller,
    link::{
        Link,
        options::{OPTIONS, Options},
        query::LinkQuery,
    },
};

use super::import;
use crate::support::{Client, TestServer};

const LINKS: usize = 150;

fn text() -> impl Strategy<Value = String> {
    let pieces = [
        "=1+1",
        "+",
        "-",
        "@",
        "'",
        "''",
        "\"",
        ",",
        ";",
        "|",
        "\t",
        "\n",
        "\r\n",
        " ",
        "中文",
        "é",
        "😀",
        "\\",
        "[\"a\"]",
        "null",
        "0",
        "url",
        "https://example.com/",
    ];
    vec(select(pieces.to_vec()), 1..5).prop_map(|pieces| pieces.concat())
}

fn new_link() -> impl Strategy<Value = Value> {
    let tag = text().prop_map(|it| it.replace([',', '\t', '\n', '\r'], "_").replace(' ', "s"));
    let time = |years: &str| {
        proptest::string::string_regex(&format!("{years}-0[1-9]-1[0-9]T10:20:30\\.[0-9]{{3}}Z"))
            .unwrap()
    };
    let routing = select(vec![
        json!({}),
        json!({"forward_query": true, "redirect_status": 308, "fallback_url": "mailto:a@example.com"}),
        json!({"rules": [{"when": {"language": "es", "query": "a=\"b\""}, "url": "example.com/es"}]}),
        json!({"splits": [{"url": "a.example", "weight": 1}, {"url": "b.example", "weight": 3}]}),
        json!({"domain": "go.example", "shared": true, "forward_path": true}),
        json!({"disabled": true}),
        json!({"max_clicks": 5}),
        json!({"max_clicks": 1, "confirm": true}),
        json!({"team_edit": true, "noindex": true, "track_conversions": true}),
        json!({"card": {"title": "=A \"card\"", "description": "Two\nlines", "image": "https://example.com/a.png"}}),
        json!({"external_id": "-order, 7", "metadata": {"customer": 77, "notes": ["=1", "é\n"]}}),
        json!({"template": true, "url": "https://example.com/{1}?q={path}", "fallback_url": "example.org"}),
    ]);
    let parts = (
        "[a-z=,;'\"|%&#中 ]{0,12}",
        option::of("[-_]?[a-zA-Z0-9文]{1,3}"),
        option::of(text()),
        vec(tag, 0..3),
        option::weighted(0.2, time("202[0-5]")),
        option::weighted(0.2, time("209[0-9]")),
        option::weighted(0.03, "[a-z]{4}"),
        routing,
    );
    parts.prop_map(|(path, slug, title, tags, starts_at, expires_at, password, more)| {
        let mut link = json!({"url": format!("https://example.com/?{path}"), "slug": slug, "title": title,
            "tags": tags, "starts_at": starts_at, "expires_at": expires_at, "password": password});
        link.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        link
    })
}

/// A server with the users and domains that the links need, and a client for one of the users.
async fn prepared() -> (TestServer, Client) {
    let server = TestServer::start().await;
    server.admin.add_domain("go.example").await;
    let member = server.member("member").await;
    (server, member)
}

/// A server with seeded random links, of which some were visited, renamed or deleted.
async fn populated() -> TestServer {
    let (server, member) = prepared().await;
    let mut runner = TestRunner::deterministic();
    for at in 0..LINKS {
        let mut link = new_link().new_tree(&mut runner).unwrap().current();
        if let Some(slug) = link["slug"].as_str() {
            link["slug"] = format!("{slug}_{at}").into();
        }
        if let Some(id) = link["external_id"].as_str() {
            link["external_id"] = format!("{id}_{at}").into();
        }
        let domain = link["domain"].as_str().unwrap_or("").to_owned();
        let code = if at % 2 == 0 { &member } else { &server.admin }.create(link).await;
        let path = format!("/api/v1/links/{code}?domain={domain}");
        server.anonymous.visit(&code).await;
        if at % 5 == 0 {
            server.admin.patch(&path, json!({"slug": format!("New-{at}")})).await.expect(200);
        }
        if at % 15 == 0 {
            server.admin.delete(&path).await.expect(204);
        }
    }
    server.flush().await;
    server
}

async fn links(server: &TestServer) -> Vec<Link> {
    let query = LinkQuery { limit: Some(LINKS), ..LinkQuery::default() };
    let mut links = server.app.links.list(&Caller::operator(), &query).await.unwrap().items;
    links.sort_by_key(|link| link.code.clone());
    links.into_iter().map(|link| Link { id: 0, ..link }).collect()
}

#[track_caller]
fn assert_same(before: &[Link], after: &[Link]) {
    before.iter().zip(after).for_each(|(before, after)| assert_eq!(before, after));
    assert_eq!(before.len(), after.len());
}

#[tokio::test]
async fn the_commands_json_lines_loses_nothing() {
    let (first, (second, _)) = (populated().await, prepared().await);
    let export = first.database.run(&["export", "--format", "jsonl"]).await.ok();
    for _ in 0..2 {
        second.database.run_with_input(&["import", "-"], &export).await.ok();
    }
    let before = links(&first).await;
    assert!(before.iter().any(|link| link.password_hash.is_some()));
    assert!(before.iter().any(|link| link.used_clicks > 0));
    for option in OPTIONS.iter().map(|option| option.name) {
        let is_set = |link: &Link| json!(link.options)[option] != json!(Options::default())[option];
        assert!(before.iter().any(is_set), "no link has `{option}`");
    }
    assert_same(&before, &links(&second).await);
    for rows in [
        "url_mappings",
        "url_mappings WHERE folded IS NOT NULL",
        "url_mappings WHERE owner_id IS NULL",
    ] {
        assert_eq!(first.database.count(rows).await, second.database.count(rows).await, "{rows}");
    }
    assert_eq!(
        second.database.run(&["export", "--json"]).await.ok().lines().count(),
        export.lines().count()
    );
    assert_eq!(
        second.anonymous.visit("new-0").await.status,
        first.anonymous.visit("new-0").await.status
    );
}

#[tokio::test]
async fn the_other_exports_keep_all_but_passwords() {
    let first = populated().await;
    let without_secrets = |link: Link| Link {
        disabled: link.disabled || link.password_hash.is_some(),
        password_hash: None,
        ..link
    };
    let expected: Vec<_> = links(&first).await.into_iter().map(without_secrets).collect();
    for format in ["csv", "jsonl"] {
        let export = first.admin.get(&format!("/api/v1/export?format={format}")).await.expect(200);
        let (second, _) = prepared().await;
        let report = import(&second.admin, &export.bytes).await;
        assert_eq!((&report["source"], &report["refusals"]), (&json!("snowlink"), &json!([])));
        assert_same(&expected, &links(&second).await);
        if format == "csv" {
            let rows = csv::Reader::from_reader(export.bytes.as_slice()).into_records();
            let cells: Vec<String> = rows
                .flat_map(|row| row.unwrap().iter().map(String::from).collect::<Vec<_>>())
                .collect();
            assert!(cells.iter().any(|cell| cell.starts_with("'=1+1")));
            assert!(!cells.iter().any(|cell| cell.starts_with(['=', '+', '-', '@'])));
        }
    }
}
