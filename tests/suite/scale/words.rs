//! A search finds the same links with the index of words as it would by reading them all.

use serde_json::json;
use snowlink::model::account::{Role, Scope};

use super::{fill, list};
use crate::support::{TestServer, eventually};

/// The links up to this one are in a section. The rest are too few for another.
const LAST_INDEXED: usize = 2 * 16_384;

async fn indexed_server() -> TestServer {
    let server = TestServer::start().await;
    fill(&server.database, LAST_INDEXED + 100, 0, 0).await;
    index(&server).await;
    assert_eq!(server.database.count("word_sections").await, 2);
    server
}

/// The server does the same meanwhile, as another node would.
async fn index(server: &TestServer) {
    while server.app.store.index_words().await.unwrap() {}
}

/// Asks from both ends of the list, since a search that finds a page at once needs no index.
async fn found(server: &TestServer, words: &str) -> Vec<String> {
    let newest = list(&server.admin, &format!("q={words}")).await.0;
    let mut oldest = list(&server.admin, &format!("q={words}&sort=oldest")).await.0;
    oldest.reverse();
    assert_eq!(newest, oldest, "{words}");
    newest
}

#[tokio::test]
async fn words_are_found_in_every_place_before_and_after_they_are_indexed() {
    let server = indexed_server().await;
    let edits = [
        ("c5", json!({ "title": "Große Übersicht 年度报告" })),
        ("c6", json!({ "url": "https://example.org/Zebra%20Crossing" })),
        ("c7", json!({ "slug": "Giraffe" })),
        ("c8", json!({ "tags": ["okapi"] })),
        ("c9", json!({ "external_id": "order-1" })),
        ("c20000", json!({ "slug": "former-name" })),
        ("former-name", json!({ "slug": "renamed" })),
    ];
    for (code, edit) in edits {
        server.admin.edit(code, edit).await;
    }
    // As from a node whose clock is behind.
    let late = "INSERT INTO url_mappings (id, domain, code, created_at, url)
                VALUES (0, '', 'late', 0, 'https://example.com/tortoise')";
    server.database.sql(late).await;

    let check = async || {
        for (words, code) in [
            ("ÜBERSICHT", "c5"),
            ("报告", "c5"),
            ("zebra+crossing", "c6"),
            ("giraffe", "Giraffe"),
            ("okap", "c8"),
            ("okapi+page-8/", "c8"),
            ("order-1", "c9"),
            ("former-na", "renamed"),
            ("tortoise", "late"),
            ("PAGE-16384/", "c16384"),
            ("page-16385/", "c16385"),
            ("page-32768/", "c32768"),
            ("page-32769/", "c32769"),
            ("example+/page-1/", "c1"),
            ("https://example.com/Page-30001/", "c30001"),
        ] {
            assert_eq!(found(&server, words).await, [code], "{words}");
        }
        for words in ["page-6/", "nothing-at-all", "zebra+giraffe", "qz"] {
            assert!(found(&server, words).await.is_empty(), "{words}");
        }
    };
    check().await;

    let retitle = |first: usize| {
        format!(
            "UPDATE url_mappings SET title_folded = 'same' WHERE id BETWEEN {first} AND {first} + 4999"
        )
    };
    for first in [100, 21_000] {
        server.database.sql(&retitle(first)).await;
        index(&server).await;
    }
    assert_eq!(server.database.count("word_changes").await, 0);
    check().await;
}

#[tokio::test]
async fn the_index_is_used_and_shows_nobody_another_s_links() {
    let server = indexed_server().await;
    let member = server.user("member", Role::Member).await;
    let member = server.client(Scope::Read, Some(&member)).await;
    assert_eq!(found(&server, "page-77/").await, ["c77"]);
    assert!(list(&member, "q=page-77/").await.0.is_empty());
    let shlink = server.anonymous.with("x-api-key", server.key(Scope::Admin, None).await);
    let page = shlink.get("/rest/v3/short-urls?searchTerm=page-777").await.expect(200).json();
    assert_eq!(page["shortUrls"]["pagination"]["totalItems"], 11);

    // Behind the index's back.
    let hide = "UPDATE url_mappings SET url = 'https://example.com/unindexed' WHERE id = 77";
    server.database.sql(hide).await;
    server.database.sql("DELETE FROM word_changes").await;
    assert!(found(&server, "unindexed").await.is_empty());
}

#[tokio::test]
async fn a_server_indexes_words_by_itself() {
    let server = TestServer::start().await;
    fill(&server.database, 16_384, 0, 0).await;
    eventually("a section is indexed", async || server.database.count("word_runs").await == 512)
        .await;
}
