//! What takes another path once there are many links.

mod words;

use std::sync::Arc;

use serde_json::{Value, json};
use snowlink::{
    clicks::Visit,
    model::{
        account::{Role, Scope},
        link::{Link, reading::Reading},
        time::Time,
    },
    store::target_hash,
};
use sqlx::{Connection, Executor, SqliteConnection};

use crate::support::{Client, Database, TestServer, eventually};

/// Adds the links 1 to `count` behind the server's back, oldest first. Each has two clicks, and the
/// first `tagged` have the tag `old`.
async fn fill(database: &Database, count: usize, tagged: usize, owner: i64) {
    for statement in [
        format!(
            "WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < {count})
             INSERT INTO url_mappings (id, domain, code, created_at, owner_id, url)
             SELECT i, '', 'c' || i, i, {owner}, 'https://example.com/Page-' || i || '/' FROM n"
        ),
        format!("INSERT INTO link_tags SELECT id, 'old' FROM url_mappings WHERE id <= {tagged}"),
        "INSERT INTO link_counts (link_id, clicks, bots, undetailed) SELECT id, 2, 0, 2 FROM url_mappings".into(),
    ] {
        database.sql(&statement).await;
    }
}

async fn list(client: &Client, query: &str) -> (Vec<String>, Value) {
    let page = client.get(&format!("/api/v1/links?{query}")).await.expect(200).json();
    let codes = page["links"].as_array().unwrap().iter().map(|it| it["code"].as_str().unwrap());
    (codes.map(String::from).collect(), page["next_cursor"].clone())
}

/// The codes that a batch of links to `example.com/NUMBER` gets.
async fn shorten(client: &Client, numbers: std::ops::Range<usize>, reuse: bool) -> Vec<String> {
    let links = numbers.map(|it| json!({ "url": format!("example.com/{it}"), "reuse": reuse }));
    let answer =
        client.post("/api/v1/links/batch", json!({ "links": Vec::from_iter(links) })).await;
    let results = answer.expect(200).json()["results"].take();
    results
        .as_array()
        .unwrap()
        .iter()
        .map(|it| it["link"]["code"].as_str().unwrap().into())
        .collect()
}

#[tokio::test]
async fn filters_find_links_that_lie_far_down_the_list() {
    let server = TestServer::start().await;
    let (owner, other) =
        (server.user("owner", Role::Member).await, server.user("other", Role::Member).await);
    fill(&server.database, 201_000, 10_500, owner.id).await;
    let client = async |user| server.client(Scope::Read, Some(user)).await;
    let (owner, other) = (client(&owner).await, client(&other).await);

    for client in [&server.admin, &owner] {
        assert_eq!(list(client, "q=page-7/").await.0, ["c7"]);
        assert_eq!(list(client, "q=page-200999/&sort=oldest").await.0, ["c200999"]);
        let (first, cursor) = list(client, "tag=old&limit=2").await;
        assert_eq!(first, ["c10500", "c10499"]);
        let next = format!("tag=old&limit=2&cursor={}", cursor.as_str().unwrap());
        assert_eq!(list(client, &next).await.0, ["c10498", "c10497"]);
        assert_eq!(client.get("/api/v1/tags").await.json()["tags"], json!(["old"]));
        assert_eq!(client.get("/api/v1/stats").await.json()["undetailed_clicks"], 402_000);
    }
    assert!(list(&other, "q=page-7/").await.0.is_empty());
    assert_eq!(other.get("/api/v1/tags").await.json()["tags"], json!([]));
}

#[tokio::test]
async fn reuse_follows_edits_however_many_links_came_since() {
    let server = TestServer::start().await;
    let mut codes = Vec::new();
    for start in (0..5000).step_by(1000) {
        codes.extend(shorten(&server.admin, start..start + 1000, false).await);
    }
    // The first hundred swap their targets for 5000 and on, and the next hundred are deleted.
    for (number, code) in codes[..200].iter().enumerate() {
        let (path, url) =
            (format!("/api/v1/links/{code}"), format!("example.com/{}", 5000 + number));
        match number < 100 {
            true => server.admin.patch(&path, json!({ "url": url })).await.expect(200),
            false => server.admin.delete(&path).await.expect(204),
        };
    }
    assert_eq!(server.database.count("link_targets WHERE target_hash IS NOT NULL").await, 4900);
    if server.database.is_sqlite() {
        assert!((1..4900).contains(&server.database.count("sorted_targets").await));
    }
    assert_eq!(shorten(&server.admin, 5000..5100, true).await, codes[..100]);
    assert_eq!(shorten(&server.admin, 200..1200, true).await, codes[200..1200]);
    assert!(shorten(&server.admin, 0..200, true).await.iter().all(|code| !codes.contains(code)));
}

#[tokio::test]
async fn links_stored_before_the_view_of_targets_are_still_reused() {
    let database = Database::new().await;
    database.migrate_to(5).await;
    let link = Link { url: "https://example.com/0".into(), ..Link::default() };
    let columns = "url_mappings (id, domain, code, created_at, target_hash, url)";
    let (hash, url) = (target_hash(&link), &link.url);
    database
        .sql(&format!("INSERT INTO {columns} VALUES (1, '', 'early', 1, {hash}, '{url}')"))
        .await;

    let server = TestServer::on(Arc::new(database), &[]).await;
    assert_eq!(shorten(&server.admin, 0..1, true).await, ["early"]);
}

#[tokio::test]
async fn a_long_write_ahead_log_starts_over_once_no_reader_needs_it() {
    let server = TestServer::on(Arc::new(Database::sqlite()), &[]).await;
    let connect = async || SqliteConnection::connect(&server.database.url).await.unwrap();
    let pages_in_log = async || {
        let look = sqlx::query_as::<_, (i64, i64, i64)>("PRAGMA wal_checkpoint(NOOP)");
        look.fetch_one(&mut connect().await).await.unwrap().1
    };
    let (mut reader, mut writer) = (connect().await, connect().await);
    reader.execute("BEGIN; SELECT * FROM users").await.unwrap();
    let fill = "PRAGMA wal_autocheckpoint = 0; INSERT INTO visitor_salts VALUES (99999, zeroblob(40000000))";
    writer.execute(fill).await.unwrap();
    server.app.store.checkpoint().await.unwrap();
    shorten(&server.admin, 0..1, false).await;
    assert!(pages_in_log().await > 9000);

    reader.execute("ROLLBACK").await.unwrap();
    eventually("the log starts over", async || {
        shorten(&server.admin, 0..1, false).await;
        pages_in_log().await < 1000
    })
    .await;
}

#[tokio::test]
async fn a_page_of_very_long_links_ends_early_or_is_refused() {
    let server = TestServer::start().await;
    fill(&server.database, 300, 0, 0).await;
    server
        .database
        .sql(&format!("UPDATE url_mappings SET url = url || '{}'", "a".repeat(32_000)))
        .await;
    let (first, cursor) = list(&server.admin, "limit=1000").await;
    let (rest, end) =
        list(&server.admin, &format!("limit=1000&cursor={}", cursor.as_str().unwrap())).await;
    assert_eq!((first.len(), rest.len(), end), (261, 39, Value::Null));

    let shlink = server.anonymous.with("x-api-key", server.key(Scope::Admin, None).await);
    shlink.get("/rest/v3/short-urls?itemsPerPage=100").await.expect(200);
    let refusal = shlink.get("/rest/v3/short-urls?itemsPerPage=-1").await.expect(400);
    assert!(refusal.text.contains("8 MiB"));
}

#[tokio::test]
async fn totals_are_exact_when_many_links_get_the_same_clicks_at_once() {
    let server = TestServer::start().await;
    fill(&server.database, 2000, 0, 0).await;
    server.database.sql("DELETE FROM link_counts WHERE link_id > 1900").await;
    let visit = Visit { confirmed: true, ..Visit::at(Time::now()) };
    (1..=2000).chain(1..=700).chain([1]).for_each(|id| server.app.clicks.record(id, "", &visit));
    server.flush().await;
    for (clicks, links) in [(5, 1), (4, 699), (3, 1200), (1, 100)] {
        let with_them = format!("link_counts WHERE clicks = {clicks} AND bots = 0");
        assert_eq!(server.database.count(&with_them).await, links);
    }
}

#[tokio::test]
async fn a_new_server_has_the_busiest_links_ready_and_leaves_room_for_others() {
    let first = TestServer::start().await;
    fill(&first.database, 10_000, 0, 0).await;
    first.database.sql("UPDATE link_counts SET clicks = 9 WHERE link_id = 9999").await;
    let server = TestServer::on(first.database.clone(), &["--cache-mb", "1"]).await;
    let routes = &server.app.cache.routes;
    eventually("the busiest link is cached", async || routes.contains_key("c9999")).await;
    assert_eq!(server.anonymous.visit("c9999").await.location(), "https://example.com/Page-9999/");
    assert_eq!(server.app.metrics.cache_misses.get(), 0);
    assert!(routes.weight() < routes.capacity() / 5 * 4);
}

#[tokio::test]
#[ignore = "needs PostgreSQL, at TEST_POSTGRES_URL"]
async fn many_codes_are_looked_up_one_by_one_before_postgresql_has_analysed_the_table() {
    let url = std::env::var("TEST_POSTGRES_URL").unwrap();
    let server = TestServer::on(Arc::new(Database::postgres(&url).await), &[]).await;
    server.database.sql("ALTER TABLE url_mappings SET (autovacuum_enabled = off)").await;
    fill(&server.database, 20_000, 0, 0).await;
    let codes = Vec::from_iter((1..=200).map(|number| Reading::of_code(&format!("c{number}"))));
    assert!(server.app.store.look_up("", &codes).await.unwrap().iter().all(Option::is_some));

    // A session reports what it has read when it ends.
    server.app.store.close().await;
    let read =
        "SELECT idx_tup_read FROM pg_stat_user_indexes WHERE indexrelname = 'url_mappings_code'";
    eventually("the reads are reported", async || server.database.sql(read).await[0] >= 200).await;
    assert!(server.database.sql(read).await[0] < 20_000);
}
