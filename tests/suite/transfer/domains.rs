//! Domains that an import registers, and links that move between domains.

use serde_json::{Value, json};

use super::{assert_fields, assert_remarks, counts, has_note, import, upload};
use crate::support::{Client, TestServer};

const FILE: &str = "short url,url\nhttps://go.example/menu,https://example.com/m\n";

async fn register(server: &TestServer) -> Client {
    server.admin.add_domain("go.example").await;
    server.anonymous.with("host", "go.example")
}

async fn move_links(client: &Client, request: Value) -> Value {
    client.post("/api/v1/move", request).await.expect(200).json()
}

#[tokio::test]
async fn an_administrators_import_registers_domains_on_request() {
    let server = TestServer::start().await;
    let file = format!("{FILE}b.example/menu,example.com/b\nbit.ly/x,example.com/x\n");
    let query = "register_domains=true";
    upload(&server.member("member").await, query, &file).await.expect(403);
    let dry = upload(&server.admin, &format!("{query}&dry_run=true"), &file).await.json();
    assert_eq!(server.database.count("domains WHERE name <> ''").await, 0);

    let report = upload(&server.admin, query, &file).await.expect(200).json();
    for report in [dry, report] {
        let expected = json!({"added": 3, "registered_domains": ["b.example", "go.example"],
            "unregistered_domains": ["bit.ly"]});
        assert_fields(&report, expected);
    }
    let reply = server.anonymous.with("host", "b.example").visit("menu").await;
    assert_eq!(reply.location(), "https://example.com/b");
}

#[tokio::test]
async fn registering_is_advised_only_where_it_can_be_done() {
    let server = TestServer::start().await;
    let advice =
        async |client: &Client, file: &str| upload(client, "dry_run=true", file).await.json();
    assert!(has_note(&advice(&server.admin, FILE).await, "register_domains=true"));
    assert!(has_note(&advice(&server.member("member").await, FILE).await, "ask an administrator"));
    let bitly = advice(&server.admin, &FILE.replace("go.example", "bit.ly")).await;
    assert!(!has_note(&bitly, "register_domains"), "{bitly}");
}

#[tokio::test]
async fn links_that_came_before_their_domain_are_moved_and_never_doubled() {
    let server = TestServer::start().await;
    import(&server.admin, FILE).await;
    let visitor = register(&server).await;
    assert_remarks(&import(&server.admin, FILE).await["refusals"], &[(2, "Move it to go.example")]);

    let report = upload(&server.admin, "register_domains=true", FILE).await.json();
    assert_eq!(counts(&report), [0, 1, 0]);
    assert_remarks(&report["changes"], &[(2, "moves to go.example")]);
    assert_eq!(visitor.visit("menu").await.location(), "https://example.com/m");
    assert_eq!(server.database.count("url_mappings").await, 1);
}

#[tokio::test]
async fn a_link_moves_with_its_aliases_and_clicks_and_leaves_its_old_address() {
    let server = TestServer::start().await;
    let visitor = register(&server).await;
    server.admin.create(json!({"url": "example.com", "slug": "old", "tags": ["go"]})).await;
    server.admin.create(json!({"url": "example.com", "slug": "stays"})).await;
    server.admin.edit("old", json!({"slug": "new"})).await;
    for code in ["old", "new"] {
        server.anonymous.visit(code).await.expect(302);
    }
    server.flush().await;

    let dry =
        move_links(&server.admin, json!({"to": "go.example", "tag": "go", "dry_run": true})).await;
    assert_fields(&dry, json!({"moved": 1, "left": 0}));
    visitor.visit("new").await.expect(404);
    move_links(&server.admin, json!({"to": "go.example", "tag": "go"})).await;
    assert_eq!(server.admin.link("new?domain=go.example").await["clicks"], 2);
    for code in ["old", "new"] {
        visitor.visit(code).await.expect(302);
        server.anonymous.visit(code).await.expect(404);
    }
    server.anonymous.visit("stays").await.expect(302);
}

#[tokio::test]
async fn a_link_stays_if_its_code_reaches_another_there_or_it_is_not_the_callers() {
    let server = TestServer::start().await;
    let (visitor, member) = (register(&server).await, server.member("member").await);
    let there = json!({"url": "https://example.org/", "slug": "menu", "domain": "go.example"});
    server.admin.create(there).await;
    server.admin.create(json!({"url": "example.com", "slug": "team", "team_edit": true})).await;
    import(&member, "code,url\nMenu,example.com\nfree,example.com\n").await;

    let report = move_links(&member, json!({"to": "go.example"})).await;
    assert_fields(&report, json!({"moved": 1, "left": 1}));
    assert_eq!(report["refusals"][0]["code"], "Menu");
    assert_eq!(visitor.visit("Menu").await.location(), "https://example.org/");
    server.anonymous.visit("team").await.expect(302);
    member.post("/api/v1/move", json!({"to": "other.example"})).await.expect_problem(422, "to");
}

#[tokio::test]
async fn the_command_moves_only_what_was_imported_from_the_domain() {
    let server = TestServer::start().await;
    import(&server.admin, format!("{FILE}https://b.example/map,https://example.com/p\n")).await;
    register(&server).await;
    let to = ["move", "--to", "go.example"];
    assert!(server.database.run(&to).await.failure().contains("--imported"));
    let moved = server.database.run(&[&to[..], &["--imported"]].concat()).await.ok();
    assert_eq!(moved, "1 moved, 0 not moved.");
    assert_eq!(server.database.count("url_mappings WHERE code = 'menu' AND domain <> ''").await, 1);
}
