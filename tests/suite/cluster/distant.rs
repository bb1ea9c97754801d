//! Work that must take a fixed number of round trips, tried with a database that is 40 ms away.

use std::time::Duration;

use futures_util::{StreamExt, stream};
use serde_json::json;

use super::{daemon::Daemon, hosted::via, relay::Relay, servers};
use crate::support::{Client, Database, Process};

/// An administrator's client, and what must live as long as it is used.
async fn distant_node() -> (Client, (Process, Database, Daemon)) {
    let (postgres, database) = servers::postgres().await;
    let key = database.admin_key().await;
    let relay = Relay::to(postgres.address(), Duration::from_millis(40)).await;
    let node =
        Process::serve(&database, &[("DATABASE_URL", &via(&database, &relay.address))]).await;
    (node.anonymous.with_key(&key), (node, database, postgres))
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL"]
async fn a_crowd_on_a_limited_link_gets_exactly_its_limit_while_creates_go_on() {
    let (admin, _running) = distant_node().await;
    let code = admin.create(json!({ "url": "example.com", "max_clicks": 300 })).await;
    let visit = async |_| admin.visit(&code).await.status;
    let visits = stream::iter(0..400).map(visit).buffer_unordered(100).collect::<Vec<_>>();
    let (statuses, _) = tokio::join!(visits, admin.create(json!({ "url": "example.com" })));
    let count = |status| statuses.iter().filter(|&&it| it == status).count();
    assert_eq!((count(302), count(410)), (300, 100));
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL"]
async fn every_bulk_action_finishes_on_the_most_links_that_it_takes() {
    let (admin, (_node, database, _postgres)) = distant_node().await;
    let codes = Vec::from_iter((0..200).map(|number| format!("link{number}")));
    let links = codes.iter().map(|slug| json!({ "url": "example.com", "slug": slug }));
    admin.post("/api/v1/links/batch", json!({ "links": Vec::from_iter(links) })).await.expect(200);
    for (action, done) in [
        ("tag", "link_tags"),
        ("disable", "url_mappings WHERE disabled"),
        ("delete", "url_mappings WHERE url IS NULL"),
    ] {
        let request = json!({ "codes": codes, "action": action, "tag": "t" });
        admin.post("/api/v1/bulk", request).await.expect(204);
        assert_eq!(database.count(done).await, 200, "{action}");
    }
}
