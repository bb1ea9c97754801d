//! Links are deleted some days after they expire, if the operator asks for that.

use serde_json::{Value, json};
use snowlink::model::{
    account::{Role, Scope},
    time::{DAY, HOUR, Time},
};

use super::{BATCH, LINKS};
use crate::support::{TestServer, eventually};

fn ended(slug: &str, ago: i64) -> Value {
    json!({ "url": "example.com", "slug": slug, "expires_at": Time::now().plus(-ago) })
}

#[tokio::test]
async fn a_purged_code_answers_410_and_never_goes_to_a_stranger() {
    let server = TestServer::start().await;
    let (ana, ben) =
        (server.user("ana", Role::Member).await, server.user("ben", Role::Member).await);
    let owner = server.client(Scope::Write, Some(&ana)).await;
    owner.create(ended("first", 3 * DAY)).await;
    owner.edit("first", json!({ "slug": "old" })).await;
    owner.create(ended("recent", 2 * DAY - HOUR)).await;
    owner.create(json!({ "url": "example.com", "slug": "lasting" })).await;
    owner.link("old").await;

    let _purging = TestServer::on(server.database.clone(), &["--purge-after-days", "2"]).await;
    eventually("it is purged", async || owner.get("/api/v1/links/old").await.status == 404).await;
    assert_eq!(owner.get(LINKS).await.json()["links"].as_array().unwrap().len(), 2);
    let stranger = server.client(Scope::Write, Some(&ben)).await;
    for slug in ["old", "OLD", "first"] {
        server.anonymous.visit(slug).await.expect(410);
        stranger.post(LINKS, ended(slug, 0)).await.expect_problem(409, "slug");
    }
    owner.create(ended("old", 0)).await;
}

#[tokio::test]
async fn a_link_is_not_purged_while_the_feed_has_its_clicks() {
    let server = TestServer::start().await;
    for slug in ["clicked", "backdated", "unclicked"] {
        server.admin.create(json!({ "url": "example.com", "slug": slug })).await;
    }
    server.anonymous.visit("clicked").await.expect(302);
    server.anonymous.visit("backdated").await.expect(302);
    server.flush().await;
    let long_ago = json!({ "expires_at": Time::now().plus(-30 * DAY) });
    server.admin.edit("backdated", long_ago).await;
    let purge_once_expired_for = async |days: i64| {
        let end = Time::now().plus(-days * DAY).0;
        let age = format!("UPDATE url_mappings SET expires_at = {end} WHERE code <> 'backdated'");
        server.database.sql(&age).await;
        server.app.links.purge(Time::now().plus(-DAY)).await.unwrap()
    };
    let in_feed = async || {
        server.admin.get("/api/v1/clicks").await.json()["clicks"].as_array().unwrap().len()
    };
    assert_eq!((purge_once_expired_for(6).await, in_feed().await), (1, 2));
    assert_eq!((purge_once_expired_for(8).await, in_feed().await), (1, 1));
    server.database.sql(&format!("UPDATE link_edits SET at = at - {}", 8 * DAY)).await;
    assert_eq!((purge_once_expired_for(8).await, in_feed().await), (1, 0));
}

#[tokio::test]
async fn thousands_of_links_that_must_wait_hold_up_no_other() {
    let server = TestServer::start().await;
    for life in [60, 60, 61, 62, 63, 64] {
        let batch = vec![json!({ "url": "example.com", "expires_in": life }); 1000];
        server.admin.post(BATCH, json!({ "links": batch })).await.expect(200);
    }
    let click = "INSERT INTO link_counts (link_id, clicks) SELECT id, 1 FROM url_mappings";
    server.database.sql(click).await;
    server.admin.create(json!({ "url": "example.com", "expires_in": 3600 })).await;
    assert_eq!(server.app.links.purge(Time::now().plus(DAY)).await.unwrap(), 1);
}

#[tokio::test]
async fn a_purged_links_shared_report_is_not_kept() {
    let server = TestServer::start().await;
    server.admin.create(ended("old", DAY)).await;
    server.admin.create(json!({ "url": "example.com", "slug": "lasting" })).await;
    for code in ["old", "lasting"] {
        server.admin.post("/api/v1/shares", json!({ "code": code })).await.expect(201);
    }
    server.app.links.purge(Time::now()).await.unwrap();
    server.app.statistics.prune().await.unwrap();
    assert_eq!(server.database.count("shares WHERE code = 'lasting'").await, 1);
    assert_eq!(server.database.count("shares").await, 1);
}

#[tokio::test]
async fn with_steady_traffic_only_the_codes_take_more_room() {
    let server = TestServer::start().await;
    let other = server.sibling().await;
    let url = format!("example.com/{}", "x".repeat(800));
    let batch = json!({ "links": vec![json!({ "url": url, "expires_in": 60 }); 500] });
    let mut sizes = Vec::new();
    for _ in 0..4 {
        server.admin.post(BATCH, batch.clone()).await.expect(200);
        let later = Time::now().plus(DAY);
        let (a, b) = tokio::join!(server.app.links.purge(later), other.app.links.purge(later));
        assert_eq!(a.unwrap() + b.unwrap(), 500);
        if server.database.is_sqlite() {
            let size = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size";
            sizes.extend(server.database.sql(size).await);
        }
    }
    assert_eq!(server.database.count("url_mappings WHERE url IS NULL").await, 2000);
    if let [first, .., last] = sizes[..] {
        assert!((last - first) / 1500 < 400, "{sizes:?}");
    }
}
