//! Erased clicks go for good, with everything that only they used.

use serde_json::json;
use snowlink::{
    clicks::Visit,
    model::time::{DAY, HOUR, Time},
};

use super::{SMALL_BLOCKS, add_link, is_stored, open_app, stats, visit_at, with_link};
use crate::support::{Database, Process, TestServer, eventually};

#[tokio::test]
async fn erasing_or_deleting_a_link_takes_only_its_clicks() {
    let (server, _) = with_link(&[]).await;
    let others: Vec<_> = (0..40).map(|number| format!("other{number}")).collect();
    for slug in &others {
        server.admin.create(json!({ "url": "example.com", "slug": slug })).await;
        server.anonymous.visit(slug).await.expect(302);
    }
    server.anonymous.visit("a").await.expect(302);
    let total = async || server.admin.get("/api/v1/stats").await.json()["clicks"].clone();

    server.admin.delete("/api/v1/links/a/clicks").await.expect(204);
    assert_eq!(
        [&server.admin.link("a").await["clicks"], &stats(&server).await["clicks"], &total().await],
        [0, 0, 40]
    );
    server.admin.delete("/api/v1/links/other0").await.expect(204);
    assert_eq!(total().await, 39);
    server.app.clicks.expire(Time::now().plus(DAY)).await.unwrap();
    assert_eq!((total().await, server.database.clicks().await), (json!(39), 39));
}

/// Gives each link clicks on days that are open, sealed and merged. Their texts start with a letter
/// that no other's do, since a dictionary leaves out what a text shares with the one before.
async fn click_for_weeks(server: &TestServer, links: &[(i64, &str)]) {
    let now = Time::now();
    for hours in (0..40 * 24).step_by(7) {
        for &(id, word) in links {
            let (page, target) = (format!("{word}://{word}.example/"), format!("{word}:target"));
            let visit = visit_at(now.plus(-hours * HOUR));
            server.app.clicks.record(id, &target, &Visit { referrer: page.as_bytes(), ..visit });
        }
    }
    server.flush().await;
    server.app.clicks.compact(now).await.unwrap();
}

#[tokio::test]
async fn what_only_an_erased_or_deleted_link_used_is_gone_from_the_database() {
    let (server, erased) = with_link(SMALL_BLOCKS).await;
    let (deleted, kept) = (add_link(&server, "b").await, add_link(&server, "c").await);
    click_for_weeks(&server, &[(erased, "xerased"), (deleted, "ydeleted"), (kept, "zkept")]).await;
    let of_kept = async || server.admin.get("/api/v1/links/c/stats").await.json();
    let before = of_kept().await;

    server.admin.delete("/api/v1/links/a/clicks").await.expect(204);
    assert!(!is_stored(&server.database, "xerased").await);
    assert!(is_stored(&server.database, "ydeleted").await);
    server.admin.delete("/api/v1/links/b").await.expect(204);
    server.app.clicks.expire(Time::now()).await.unwrap();
    assert!(!is_stored(&server.database, "ydeleted").await);
    assert!(is_stored(&server.database, "zkept").await);
    assert_eq!(of_kept().await, before);
    assert_eq!(server.admin.get("/api/v1/stats").await.json()["clicks"], before["clicks"]);

    server.anonymous.visit("a").await.expect(302);
    server.flush().await;
    assert_eq!(stats(&server).await["clicks"], 1);
}

#[tokio::test]
async fn the_room_of_erased_clicks_is_used_again() {
    let (server, id) = with_link(&[]).await;
    let mut sizes = Vec::new();
    for round in 0..4 {
        for number in 0..3000 {
            let page = format!("https://a.example/{number}-{round}-{:x<300}", "");
            server.app.clicks.record(
                id,
                "",
                &Visit { referrer: page.as_bytes(), ..visit_at(Time::now()) },
            );
        }
        server.admin.delete("/api/v1/links/a/clicks").await.expect(204);
        if server.database.is_sqlite() {
            sizes.extend(server.database.sql("PRAGMA page_count").await);
        } else {
            server.database.sql("VACUUM click_block_parts").await;
            sizes.extend(
                server.database.sql("SELECT pg_table_size('click_block_parts') / 4096").await,
            );
        }
    }
    // A round's texts alone take 220 pages.
    assert!(sizes[3] < sizes[0] + 220, "{sizes:?}");
}

#[tokio::test(flavor = "multi_thread")]
async fn an_erasure_that_is_killed_half_way_is_finished_at_the_next_start() {
    let database = Database::new().await;
    let key = database.admin_key().await;
    let mut process = Process::serve(&database, &[]).await;
    let admin = process.anonymous.with_key(&key);
    admin.create(json!({ "url": "example.com", "slug": "a" })).await;
    let id = admin.link("a").await["id"].as_str().unwrap().parse().unwrap();
    let app = open_app(&database, SMALL_BLOCKS).await;
    (0..8000).for_each(|_| app.clicks.record(id, "", &visit_at(Time::now())));
    app.clicks.flush().await.unwrap();

    let erasing = admin.request(reqwest::Method::DELETE, "/api/v1/links/a/clicks").send();
    tokio::spawn(erasing);
    eventually("the erasure is under way", async || database.clicks().await < 8000).await;
    process.kill().await;
    assert!(database.clicks().await > 0);
    assert!(database.run(&["stats", "--csv"]).await.ok().contains("total,period,0,0,0"));

    let _process = Process::serve(&database, &[]).await;
    eventually("the erasure is done", async || database.count("click_erasures").await == 0).await;
    assert_eq!(database.count("click_block_parts").await, 0);
}

#[tokio::test]
async fn clicks_that_a_cut_off_node_brings_for_a_deleted_link_stay_gone() {
    for is_code_taken_again in [false, true] {
        let (server, id) = with_link(&[]).await;
        let cut_off = open_app(&server.database, &[]).await;
        for node in [&server.app, &cut_off] {
            node.clicks.record(id, "", &visit_at(Time::now()));
        }
        server.flush().await;
        server.admin.delete("/api/v1/links/a").await.expect(204);
        server.app.clicks.expire(Time::now()).await.unwrap();
        if is_code_taken_again {
            add_link(&server, "a").await;
        }

        cut_off.clicks.flush().await.unwrap();
        assert_eq!(server.admin.get("/api/v1/stats").await.json()["clicks"], 0);
        assert!(server.app.clicks.follow(0, 10).await.unwrap().clicks.is_empty());
        server.app.clicks.expire(Time::now()).await.unwrap();
        for table in ["click_blocks", "link_counts", "click_erasures"] {
            assert_eq!(server.database.count(table).await, 0, "{table}");
        }
    }
}
