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
    owner.patch(&format!("{LINKS}/first"), json!({ "slug": "old" })).await.expect(200);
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
